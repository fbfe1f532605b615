/** One response of the AI SDK on its way through the proxy's gate, which speaks OpenAI Chat. */

import type { LanguageModelMiddleware } from "ai";
import { bytesOf } from "./bytes.js";
import { engine } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import { stringify } from "./json.js";
import type { Outcome } from "./types.js";

type Wrapped<Name extends "wrapGenerate" | "wrapStream"> = NonNullable<
  LanguageModelMiddleware[Name]
>;
export type Params = Parameters<Wrapped<"wrapGenerate">>[0]["params"];
export type Generated = Awaited<ReturnType<Wrapped<"wrapGenerate">>>;
export type Part =
  Awaited<ReturnType<Wrapped<"wrapStream">>>["stream"] extends ReadableStream<infer P> ? P : never;
export type ToolCall = Extract<Part, { type: "tool-call" }>;
export type Ending = Pick<Generated, "finishReason" | "usage">;

/** A call as the model made it. */
export interface Draft {
  call: ToolCall;
  /** Its input is free text. */
  isText?: boolean;
}

export interface Judged {
  /** What had been held back of the text. */
  text: string;
  calls: ToolCall[];
  finishReason: Generated["finishReason"];
  /** Each call's tool with its outcome. Structured output has no tool. */
  outcomes: [tool: string | null, outcome: Outcome][];
}

interface Choice {
  delta: {
    content?: string;
    tool_calls?: { id: string; function?: { name: string; arguments: string } }[];
  };
  finish_reason: string | null;
}

/** Any other is passed as it is, and so is an unknown reason. */
const REASONS: Record<string, string> = {
  "tool-calls": "tool_calls",
  "content-filter": "content_filter",
  interrupted: "abort",
};
const decoder = new TextDecoder();

function request({ tools = [], toolChoice, responseFormat, maxOutputTokens }: Params): string {
  return stringify({
    tools: tools.map((tool) =>
      tool.type === "function"
        ? { name: tool.name, input_schema: tool.inputSchema }
        : { type: "custom", name: tool.name },
    ),
    tool_choice:
      toolChoice?.type === "tool" ? { type: "tool", name: toolChoice.toolName } : toolChoice?.type,
    response_format:
      responseFormat?.type === "json"
        ? { type: "json_schema", schema: responseFormat.schema }
        : undefined,
    max_tokens: maxOutputTokens,
  });
}

function choices(events: string): Choice[] {
  const data = events.split("\n").filter((line) => line.startsWith("data:"));
  return data.flatMap(
    (line) => (JSON.parse(line.slice("data:".length)) as { choices?: Choice[] }).choices ?? [],
  );
}

const textOf = (sent: Choice[]) => sent.map(({ delta }) => delta.content ?? "").join("");

export class Relay {
  readonly #native: glue.Relay;
  readonly warnings: string[];

  constructor(relays: glue.Relays, params: Params) {
    this.#native = relays.start(bytesOf(request(params))) as glue.Relay;
    this.warnings = this.#native.warnings();
  }

  /** Gives what may go out of the text so far. */
  text(delta: string): string {
    return textOf(this.#send({ delta: { content: delta } }));
  }

  /** With no `ending`, the response was cut. */
  end(drafts: Draft[], ending: Ending | undefined): Judged {
    // Their places stand for their ids, which need not be unique.
    const entries = drafts.map(({ call: { toolName: name, input }, isText }, index) => ({
      index,
      id: `#${index}`,
      ...(isText
        ? { type: "custom", custom: { name, input } }
        : { function: { name, arguments: input } }),
    }));
    const { unified, raw } = ending?.finishReason ?? {};
    // A reason that promises a call may mean one that the provider ran.
    const reason =
      unified === "tool-calls" && drafts.length === 0
        ? "stop"
        : unified && (REASONS[unified] ?? unified);
    const usage = { completion_tokens: ending?.usage.outputTokens?.total };
    const early = this.#send(
      { delta: { tool_calls: entries }, finish_reason: reason, native_finish_reason: raw },
      usage,
    );
    const answer = this.#native.end();
    const end = answer.indexOf("\n");
    const sent = [...early, ...choices(answer.slice(end))];
    const calls = sent
      .flatMap(({ delta }) => delta.tool_calls ?? [])
      .map(({ id, function: judged }): ToolCall => {
        const draft = id.startsWith("#") ? drafts[Number(id.slice(1))]?.call : undefined;
        // A stand-in keeps the signature that rides on the first call.
        const made = {
          type: "tool-call",
          toolCallId: id,
          toolName: "",
          input: "",
          providerMetadata: signature(drafts[0]),
        } as const;
        return {
          ...(draft ?? made),
          ...(judged && { toolName: judged.name, input: judged.arguments }),
        };
      });
    const promisesCalls = sent.some((choice) => choice.finish_reason === "tool_calls");
    const outcomes = engine.value(answer.slice(0, end)) as Judged["outcomes"];
    return {
      text: textOf(sent),
      calls,
      finishReason: {
        unified: promisesCalls && calls.length > 0 ? "tool-calls" : (unified ?? "other"),
        raw,
      },
      outcomes: outcomes.map(([tool, outcome]) => [tool, { ...outcome, json: null }]),
    };
  }

  #send(choice: object, usage?: object): Choice[] {
    const event = `data: ${JSON.stringify({ choices: [choice], usage })}\n\n`;
    return choices(decoder.decode(this.#native.feed(bytesOf(event))));
  }
}

/** Without the id of an item that the provider has stored, or that would be sent in place of the stand-in. */
function signature(draft: Draft | undefined): ToolCall["providerMetadata"] {
  const providers = Object.entries(draft?.call.providerMetadata ?? {});
  const kept = providers.filter(([, metadata]) => "thoughtSignature" in metadata);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
