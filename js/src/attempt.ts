import type { Ending, Generated, Params, Part } from "./ai-types.js";
import { type Refused, refusal } from "./errors.js";
import type { Draft, Judged, Step } from "./step.js";
import type { Outcome } from "./types.js";

/** Hears the verdict on each call, and on structured output, which has no tool. */
export type Listener = (outcome: Outcome, tool: string | null) => void;

/** One response of a model of the AI SDK, whole or in parts. */
export class Attempt {
  readonly #step: Step;
  readonly #params: Params;
  readonly #holdsText: boolean;
  readonly #onOutcome: Listener | undefined;
  readonly #drafts: Draft[] = [];
  /** The calls that have started and not yet come whole, by their ids. */
  readonly #started = new Map<string, Draft>();
  /** The end of the last text part, which waits for the rest of its text. */
  #textEnd: Extract<Part, { type: "text-end" }> | undefined;
  #finish: Extract<Part, { type: "finish" }> | undefined;
  #hasFailed = false;
  #said = "";
  isOver = false;
  /** Why its structured output was refused. A refused call goes on as a stand-in. */
  refused: Refused | undefined;
  /** Calls were refused too often in a row, so it is not asked again. */
  isFinal = false;

  constructor(step: Step, params: Params, holdsText: boolean, onOutcome: Listener | undefined) {
    this.#step = step;
    this.#params = params;
    this.#holdsText = holdsText;
    this.#onOutcome = onOutcome;
  }

  whole(result: Generated): Generated {
    const content: Generated["content"] = [];
    for (const part of result.content) {
      if (part.type === "tool-call" && !part.providerExecuted) this.#drafts.push({ call: part });
      else content.push(part.type === "text" ? { ...part, text: this.#text(part.text) } : part);
    }
    const { text, calls, finishReason } = this.#judge(result);
    const last = content.findLast((part) => part.type === "text");
    if (last) last.text += text;
    const kept = content.filter(
      (part) => !(this.#holdsText && part.type === "text" && part.text === ""),
    );
    return {
      ...result,
      content: [...kept, ...calls],
      finishReason,
      warnings: [...(result.warnings ?? []), ...this.#warnings()],
    };
  }

  /** Gives what may go out now. */
  take(part: Part): Part[] {
    const draft = "id" in part && part.id !== undefined ? this.#started.get(part.id) : undefined;
    switch (part.type) {
      case "stream-start":
        return [{ ...part, warnings: [...part.warnings, ...this.#warnings()] }];
      case "text-start":
        return [...this.#endText(""), part];
      case "text-delta": {
        const delta = this.#text(part.delta);
        return delta || !this.#holdsText ? [{ ...part, delta }] : [];
      }
      case "text-end":
        if (!this.#holdsText) return [part];
        return this.#endText("", part);
      case "tool-input-start": {
        if (part.providerExecuted) return [part];
        const call = {
          type: "tool-call",
          toolCallId: part.id,
          toolName: part.toolName,
          input: "",
        } as const;
        this.#started.set(part.id, { call, isText: part.inputEncoding === "text" });
        return [];
      }
      case "tool-input-delta":
        if (draft) draft.call.input += part.delta;
        return draft ? [] : [part];
      case "tool-input-end":
        return draft ? [] : [part];
      case "tool-call":
        if (part.providerExecuted) return [part];
        this.#drafts.push({ ...this.#started.get(part.toolCallId), call: part });
        this.#started.delete(part.toolCallId);
        return [];
      case "finish":
        this.#finish = part;
        return [];
      default:
        this.#hasFailed ||= part.type === "error";
        return [part];
    }
  }

  /** Gives what waited for the end of the stream. */
  last(): Part[] {
    this.isOver = true;
    const finish = this.#finish;
    // The model's own error ends the step, and nothing of it may run.
    if (this.#hasFailed) return [...this.#endText(""), ...(finish ? [finish] : [])];
    for (const draft of this.#started.values()) this.#drafts.push({ ...draft, isOpen: true });
    const { text, calls, finishReason } = this.#judge(finish);
    const streamed = calls.flatMap((call): Part[] => {
      const { toolCallId: id, toolName, input, dynamic, providerMetadata } = call;
      const inputEncoding = this.#drafts.find((draft) => draft.call.toolCallId === id)?.isText
        ? "text"
        : undefined;
      return [
        { type: "tool-input-start", id, toolName, dynamic, providerMetadata, inputEncoding },
        { type: "tool-input-delta", id, delta: input },
        { type: "tool-input-end", id },
        call,
      ];
    });
    return [...this.#endText(text), ...streamed, ...(finish ? [{ ...finish, finishReason }] : [])];
  }

  /** The same request, with this reply and the feedback on it. */
  again(): Params {
    const said = this.#said
      ? [{ role: "assistant", content: [{ type: "text", text: this.#said }] }]
      : [];
    const feedback = {
      role: "user",
      content: [{ type: "text", text: this.refused?.feedback ?? "" }],
    };
    return {
      ...this.#params,
      prompt: [...this.#params.prompt, ...said, feedback] as Params["prompt"],
    };
  }

  #text(delta: string): string {
    this.#said += delta;
    const released = this.#step.text(delta);
    return this.#holdsText ? released : delta;
  }

  /** Ends the text part that waits, after `rest`. `next` waits in its place. */
  #endText(rest: string, next?: Extract<Part, { type: "text-end" }>): Part[] {
    const [end, id] = [this.#textEnd, this.#textEnd?.id ?? "jmend"];
    this.#textEnd = next;
    if (!rest) return end ? [end] : [];
    const delta: Part = { type: "text-delta", id, delta: rest };
    return end ? [delta, end] : [{ type: "text-start", id }, delta, { type: "text-end", id }];
  }

  #judge(ending: Ending | undefined): Judged {
    const judged = this.#step.end(this.#drafts, ending);
    for (const { tool, report } of judged.rulings)
      this.#onOutcome?.({ ...report, json: null }, tool);
    const hasCalls = judged.rulings.some(({ tool }) => tool !== null);
    this.isFinal = hasCalls && judged.endsRun;
    if (judged.refusal && (this.isFinal || !hasCalls)) this.refused = refusal(judged.refusal);
    return judged;
  }

  #warnings(): Generated["warnings"] {
    return this.#step.warnings.map((message) => ({ type: "other", message }));
  }
}
