/** The gate as a middleware for AI SDK 7. */

import type { LanguageModelMiddleware } from "ai";
import type { Params, Part } from "./ai-types.js";
import { Attempt, type Listener } from "./attempt.js";
import { checked } from "./engine.js";
import { configured, SCHEMA_OPTIONS, started } from "./full-engine.js";
import { Step } from "./step.js";
import type { SchemaOptions } from "./types.js";

export interface MiddlewareOptions extends SchemaOptions {
  /** Turn calls that the model wrote in its text into real calls. */
  inText?: boolean;
  /** How many more times to ask for structured output that is refused. Once by default. */
  retries?: number;
  onOutcome?: Listener;
}

export function jmendMiddleware(options?: MiddlewareOptions): LanguageModelMiddleware {
  const {
    retries = started().AgentGate.default_retries(),
    onOutcome,
    ...settings
  } = checked(options, [...SCHEMA_OPTIONS, "inText", "retries", "onOutcome"]);
  const gate = configured({ ...settings, schemaPerInput: true }).for_agent();

  const begin = (params: Params): Attempt => {
    const holdsText = settings.inText === true || params.responseFormat?.type === "json";
    return new Attempt(new Step(gate, params), params, holdsText, onOutcome);
  };

  return {
    specificationVersion: "v4",

    transformParams: async ({ params }) => ({ ...params, prompt: withFeedback(params.prompt) }),

    async wrapGenerate({ doGenerate, params, model }) {
      let [attempt, result] = [begin(params), await doGenerate()];
      for (let left = retries; ; left--) {
        const judged = attempt.whole(result);
        if (!attempt.refused) return judged;
        if (left <= 0 || attempt.isFinal) throw attempt.refused;
        const again = attempt.again();
        [attempt, result] = [begin(again), await model.doGenerate(again)];
      }
    },

    async wrapStream({ doStream, params, model }) {
      const first = await doStream();
      let [attempt, reader, left] = [begin(params), first.stream.getReader(), retries];
      const next = async (): Promise<Part[] | undefined> => {
        const { done, value } = await reader.read();
        if (!done)
          return value.type === "stream-start" && left < retries ? [] : attempt.take(value);
        if (attempt.isOver) return undefined;
        const parts = attempt.last();
        if (!attempt.refused) return parts;
        if (left-- <= 0 || attempt.isFinal)
          return [{ type: "error", error: attempt.refused }, ...parts];
        const again = attempt.again();
        [attempt, reader] = [begin(again), (await model.doStream(again)).stream.getReader()];
        return [];
      };
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          let parts = await next();
          while (parts?.length === 0) parts = await next();
          if (!parts) controller.close();
          for (const part of parts ?? []) controller.enqueue(part);
        },
        cancel: (reason) => reader.cancel(reason),
      });
      return { ...first, stream };
    },
  };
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
