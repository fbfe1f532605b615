import type { Finish, Part, TextPart } from "./ai-types.js";
import type { Attempt } from "./attempt.js";
import { Order } from "./order.js";
import type { OutputText } from "./output-text.js";
import type { Draft } from "./step.js";

type TextEnd = Extract<Part, { type: "text-end" }>;

/** An attempt that comes in parts. */
export class Streamed {
  readonly attempt: Attempt;
  /** Where the text goes, if the request asks for JSON. */
  readonly #output: OutputText | undefined;
  readonly #order = new Order();
  readonly #drafts: Draft[] = [];
  /** The calls that have started and not yet come whole, by their ids. */
  readonly #started = new Map<string, Draft>();
  /** The text part that the rest of the text belongs to. Its end waits for that. */
  #lastText: TextEnd | undefined;
  #hasFailed = false;
  finish: Finish | undefined;

  constructor(attempt: Attempt, output: OutputText | undefined) {
    this.attempt = attempt;
    this.#output = output;
  }

  /** Gives what may go out now. */
  take(part: Part): Part[] {
    switch (part.type) {
      case "stream-start":
        return [{ ...part, warnings: [...part.warnings, ...this.attempt.warnings()] }];
      case "text-start":
      case "text-delta":
      case "text-end":
        return this.#takeText(part);
      case "finish":
        this.finish = part;
        return [];
      default:
        this.#hasFailed ||= part.type === "error";
        return this.#takeIfCall(part) ? [] : this.#order.add([part]);
    }
  }

  /** Gives what waited for the end of the stream, but for `finish`. Refused output stays open. */
  last(): Part[] {
    // The model's own error ends the step, and nothing of it may run.
    if (this.#hasFailed)
      return [...(this.#output?.abandon() ?? this.#endText("")), ...this.#order.end([])];
    for (const draft of this.#started.values()) {
      draft.isOpen = true;
      this.#addCall(draft);
    }
    const { text, calls, hasCalls, finishReason } = this.attempt.judge(this.#drafts, this.finish);
    this.finish &&= { ...this.finish, finishReason };
    const output = this.attempt.refused ? [] : this.#output?.end(text, !hasCalls);
    return [...(output ?? this.#endText(text)), ...this.#order.end(calls)];
  }

  #takeText(part: TextPart): Part[] {
    const delta = part.type === "text-delta" ? this.attempt.text(part.delta) : "";
    if (this.#output) return this.#output.take(part);
    if (!this.attempt.holdsText) return this.#order.add([part]);
    if (part.type === "text-delta") return delta ? this.#order.add([{ ...part, delta }]) : [];
    const earlier = this.#lastText ? [this.#lastText] : [];
    this.#lastText = part.type === "text-end" ? part : undefined;
    return this.#order.add(part.type === "text-end" ? earlier : [...earlier, part]);
  }

  /** Ends the last text part, after `rest`. */
  #endText(rest: string): Part[] {
    const id = this.#lastText?.id ?? "jmend";
    const more: Part[] = rest ? [{ type: "text-delta", id, delta: rest }] : [];
    if (this.#lastText) return this.#order.add([...more, this.#lastText]);
    return rest
      ? this.#order.add([{ type: "text-start", id }, ...more, { type: "text-end", id }])
      : [];
  }

  /** Keeps the part if it belongs to a call that the SDK would run. */
  #takeIfCall(part: Part): boolean {
    if ("providerExecuted" in part && part.providerExecuted) return false;
    switch (part.type) {
      case "tool-input-start": {
        const { id: toolCallId, toolName, inputEncoding } = part;
        const call = { type: "tool-call", toolCallId, toolName, input: "" } as const;
        this.#started.set(toolCallId, { call, isText: inputEncoding === "text" });
        return true;
      }
      case "tool-input-delta": {
        const draft = this.#started.get(part.id);
        if (draft) draft.call.input += part.delta;
        return draft !== undefined;
      }
      case "tool-input-end":
        return this.#started.has(part.id);
      case "tool-call":
        this.#addCall({ ...this.#started.get(part.toolCallId), call: part });
        this.#started.delete(part.toolCallId);
        return true;
      default:
        return false;
    }
  }

  #addCall(draft: Draft): void {
    this.#drafts.push(draft);
    this.#order.addCall(draft);
  }
}
