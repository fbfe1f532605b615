/** The gate as a middleware for AI SDK 7. */

import type { LanguageModelMiddleware } from "ai";
import type { Params, Part, Usage } from "./ai-types.js";
import { Attempt, type Listener } from "./attempt.js";
import { configured, SCHEMA_OPTIONS, started } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import { checked } from "./module.js";
import { OutputText } from "./output-text.js";
import { Step } from "./step.js";
import { Streamed } from "./streamed.js";
import type { SchemaOptions } from "./types.js";

export interface MiddlewareOptions extends SchemaOptions {
  /** Turn calls that the model wrote in its text into real calls. */
  inText?: boolean;
  /** How many more times to ask for structured output that is refused. Once by default. */
  retries?: number;
  onOutcome?: Listener;
}

/** It keeps the tools that it has compiled, and is made again if its instance is gone. */
function agentGate(settings: object): () => glue.AgentGate {
  let compiled = configured(settings);
  let gate = compiled.for_agent();
  return () => {
    const current = configured(settings);
    if (current !== compiled) {
      compiled = current;
      gate = current.for_agent();
    }
    return gate;
  };
}

export function jmendMiddleware(options?: MiddlewareOptions): LanguageModelMiddleware {
  const {
    retries = started().AgentGate.default_retries(),
    onOutcome,
    ...settings
  } = checked(options, [...SCHEMA_OPTIONS, "inText", "retries", "onOutcome"]);
  const gate = agentGate({ ...settings, schemaPerInput: true });

  const begin = (params: Params): Attempt => {
    const holdsText = settings.inText === true || params.responseFormat?.type === "json";
    return new Attempt(new Step(gate(), params), params, holdsText, onOutcome);
  };

  return {
    specificationVersion: "v4",

    transformParams: async ({ params }) => ({ ...params, prompt: withFeedback(params.prompt) }),

    async wrapGenerate({ doGenerate, params, model }) {
      let [attempt, result] = [begin(params), await doGenerate()];
      let usage: Usage | undefined;
      for (let left = retries; ; left--) {
        const judged = attempt.whole(result);
        usage = total(usage, result.usage);
        if (!attempt.refused) return { ...judged, usage };
        if (left <= 0 || attempt.isFinal) throw attempt.refused;
        const again = attempt.again();
        [attempt, result] = [begin(again), await model.doGenerate(again)];
      }
    },

    async wrapStream({ doStream, params, model }) {
      const first = await doStream();
      let reader = first.stream.getReader();

      async function* gated(): AsyncGenerator<Part> {
        let attempt = begin(params);
        let usage: Usage | undefined;
        const preview = attempt.step.preview();
        const output = preview && new OutputText(preview);
        for (let left = retries; ; left--) {
          const streamed = new Streamed(attempt, output);
          for (let next = await reader.read(); !next.done; next = await reader.read()) {
            const isRepeated = next.value.type === "stream-start" && left < retries;
            if (!isRepeated) yield* streamed.take(next.value);
          }
          yield* streamed.last();
          const { refused, isFinal } = attempt;
          if (streamed.finish) usage = total(usage, streamed.finish.usage);
          if (!refused || left <= 0 || isFinal) {
            if (refused)
              yield* [...(output?.abandon() ?? []), { type: "error", error: refused } as const];
            if (streamed.finish && usage) yield { ...streamed.finish, usage };
            return;
          }
          const again = attempt.again();
          attempt = begin(again);
          output?.startAgain(attempt.step.preview());
          reader = (await model.doStream(again)).stream.getReader();
        }
      }

      const parts = gated();
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const { done, value } = await parts.next();
          if (done) controller.close();
          else controller.enqueue(value);
        },
        cancel: (reason) => reader.cancel(reason),
      });
      return { ...first, stream };
    },
  };
}

/** Every request is billed. `raw` is in the provider's own terms, and stays the last one's. */
function total(earlier: Usage | undefined, latest: Usage): Usage {
  if (!earlier) return latest;
  return {
    ...latest,
    inputTokens: added(earlier.inputTokens, latest.inputTokens),
    outputTokens: added(earlier.outputTokens, latest.outputTokens),
  };
}

function added<Counts extends Record<string, number | undefined>>(a: Counts, b: Counts): Counts {
  const sums: Record<string, number | undefined> = { ...b };
  for (const [kind, count] of Object.entries(a)) {
    if (count !== undefined) sums[kind] = count + (b[kind] ?? 0);
  }
  return sums as Counts;
}

/** The SDK answers a stand-in as an unknown tool. The model gets the feedback in place of that. */
function withFeedback(prompt: Params["prompt"]): Params["prompt"] {
  const [standIn, feedback] = [started().AgentGate.stand_in(), new Map<string, string>()];
  return prompt.map((message) => {
    for (const part of message.role === "assistant" ? message.content : []) {
      const told =
        part.type === "tool-call" &&
        part.toolName.startsWith(standIn) &&
        Object(part.input).feedback;
      if (typeof told === "string" && "toolCallId" in part) feedback.set(part.toolCallId, told);
    }
    if (message.role !== "tool") return message;
    const content = message.content.map((part) => {
      const value = part.type === "tool-result" ? feedback.get(part.toolCallId) : undefined;
      return value === undefined
        ? part
        : { ...part, output: { type: "error-text" as const, value } };
    });
    return { ...message, content };
  });
}
