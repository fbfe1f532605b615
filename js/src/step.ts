/** One response of the AI SDK on its way through the proxy's gate. */

import type { Ending, Generated, Params, ToolCall } from "./ai-types.js";
import { bytesOf } from "./bytes.js";
import { engine } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import { stringify } from "./json.js";
import type { Outcome } from "./types.js";

/** A call as the model made it. */
export interface Draft {
  call: ToolCall;
  /** Its input is free text. */
  isText?: boolean;
  /** It was streamed, and its end has not come. */
  isOpen?: boolean;
}

interface Conclusion {
  /** What had been held back of the text. */
  text: string;
  /** Structured output has no tool. */
  rulings: { tool: string | null; report: Outcome }[];
  /** Null if the run is to end. */
  calls: { origin: number | null; id: string; name: string; arguments: string }[] | null;
  refusal: Outcome | null;
}

/** A call that goes on to the SDK. A stand-in and a call from the text have no draft. */
export interface Sent {
  call: ToolCall;
  draft?: Draft;
}

export interface Judged extends Omit<Conclusion, "calls"> {
  calls: Sent[];
  /** The model made any, whether or not they pass. */
  hasCalls: boolean;
  endsRun: boolean;
  finishReason: Generated["finishReason"];
}

/** Of the history, the gate needs the words, the results, and which tools were called. */
function needed(part: Exclude<Params["prompt"][number]["content"], string>[number]): object[] {
  if (part.type === "tool-call") return [{ type: "tool_use", name: part.toolName }];
  if (part.type === "text") return [{ type: "text", text: part.text }];
  const isRead = part.type === "tool-result" && ["text", "json"].includes(part.output.type);
  return isRead ? [{ type: "tool_result", content: part.output }] : [];
}

function request({ tools = [], toolChoice, responseFormat, maxOutputTokens, prompt }: Params) {
  const messages = prompt.map(({ role, content }) => ({
    role,
    content: typeof content === "string" ? [] : content.flatMap(needed),
  }));
  return {
    tools: tools.map((tool) =>
      tool.type === "function"
        ? { name: tool.name, description: tool.description, input_schema: tool.inputSchema }
        : { type: "custom", name: tool.name },
    ),
    tool_choice:
      toolChoice?.type === "tool" ? { type: "tool", name: toolChoice.toolName } : toolChoice?.type,
    response_format: responseFormat,
    maxOutputTokens,
    messages,
  };
}

export class Step {
  readonly #native: glue.AgentStep;
  readonly warnings: string[];

  constructor(gate: glue.AgentGate, params: Params) {
    this.#native = gate.step(bytesOf(stringify(request(params))));
    this.warnings = this.#native.warnings();
  }

  /** Undefined unless the request asks for JSON. */
  preview(): glue.Preview | undefined {
    return this.#native.preview();
  }

  /** Gives what may go out of the text so far. */
  text(delta: string): string {
    return this.#native.add_text(JSON.stringify(delta));
  }

  /** With no `ending`, the response was cut. */
  end(drafts: Draft[], ending: Ending | undefined): Judged {
    const { unified, raw } = ending?.finishReason ?? {};
    const written = drafts.map(({ call, isText, isOpen }) => ({
      id: call.toolCallId,
      name: call.toolName,
      arguments: call.input,
      is_open: isOpen,
      is_free_text: isText,
    }));
    const ended = {
      reason: unified,
      native_reason: raw,
      used_tokens: ending?.usage.outputTokens?.total,
      reasoning_tokens: ending?.usage.outputTokens?.reasoning,
    };
    const told = engine.attempt(() => this.#native.end(stringify(written), stringify(ended)));
    const conclusion = engine.value(told) as Conclusion;
    const calls = (conclusion.calls ?? []).map(({ origin, id, name, arguments: input }) => {
      const draft = origin === null ? undefined : drafts[origin];
      if (draft?.isText) return { call: draft.call, draft };
      // A stand-in keeps the signature or the item's id that rides on the first call.
      const first = drafts[0]?.isText ? undefined : drafts[0]?.call;
      const made = { type: "tool-call", providerMetadata: first?.providerMetadata } as const;
      return { call: { ...(draft?.call ?? made), toolCallId: id, toolName: name, input }, draft };
    });
    const hasOwnCall = conclusion.calls?.some(({ origin }) => origin === null);
    return {
      ...conclusion,
      calls,
      hasCalls: conclusion.rulings.some(({ tool }) => tool !== null),
      endsRun: conclusion.calls === null,
      finishReason: { unified: hasOwnCall ? "tool-calls" : (unified ?? "other"), raw },
    };
  }
}
