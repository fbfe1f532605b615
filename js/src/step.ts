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

export interface Judged extends Omit<Conclusion, "calls"> {
  calls: ToolCall[];
  endsRun: boolean;
  finishReason: Generated["finishReason"];
}

function request({ tools = [], toolChoice, responseFormat, maxOutputTokens, prompt }: Params) {
  // Of the history, the gate needs only which tools were called since the user last spoke.
  const messages = prompt.map(({ role, content }) => ({
    role,
    content: (typeof content === "string" ? [] : content).flatMap((part) =>
      part.type === "tool-call" ? [{ type: "tool_use", name: part.toolName }] : [],
    ),
  }));
  return {
    tools: tools.map((tool) =>
      tool.type === "function"
        ? { name: tool.name, input_schema: tool.inputSchema }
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
    };
    const told = engine.attempt(() => this.#native.end(stringify(written), stringify(ended)));
    const conclusion = engine.value(told) as Conclusion;
    const calls = (conclusion.calls ?? []).map(({ origin, id, name, arguments: input }) => {
      const draft = origin === null ? undefined : drafts[origin];
      if (draft?.isText) return draft.call;
      // A stand-in keeps the signature that rides on the first call.
      const made = { type: "tool-call", providerMetadata: signature(drafts[0]) } as const;
      return { ...(draft?.call ?? made), toolCallId: id, toolName: name, input };
    });
    const hasOwnCall = conclusion.calls?.some(({ origin }) => origin === null);
    return {
      ...conclusion,
      calls,
      endsRun: conclusion.calls === null,
      finishReason: { unified: hasOwnCall ? "tool-calls" : (unified ?? "other"), raw },
    };
  }
}

/** Without the id of an item that the provider has stored, or that would be sent in place of the stand-in. */
function signature(draft: Draft | undefined): ToolCall["providerMetadata"] {
  const providers = Object.entries(draft?.call.providerMetadata ?? {});
  const kept = providers.filter(([, metadata]) => "thoughtSignature" in metadata);
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
