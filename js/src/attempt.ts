import type { Ending, Generated, Params } from "./ai-types.js";
import { type Refused, refusal } from "./errors.js";
import { placed } from "./order.js";
import type { Draft, Judged, Step } from "./step.js";
import type { Outcome } from "./types.js";

type Content = Generated["content"][number];

/** Hears the verdict on each call, and on structured output, which has no tool. */
export type Listener = (outcome: Outcome, tool: string | null) => void;

/** One response of a model of the AI SDK, and the verdict on it. */
export class Attempt {
  readonly step: Step;
  /** The gate may change the text. */
  readonly holdsText: boolean;
  readonly #params: Params;
  readonly #onOutcome: Listener | undefined;
  #said = "";
  /** Why its structured output was refused. A refused call goes on as a stand-in. */
  refused: Refused | undefined;
  /** Calls were refused too often in a row, so it is not asked again. */
  isFinal = false;

  constructor(step: Step, params: Params, holdsText: boolean, onOutcome: Listener | undefined) {
    this.step = step;
    this.holdsText = holdsText;
    this.#params = params;
    this.#onOutcome = onOutcome;
  }

  whole(result: Generated): Generated {
    const parts = result.content.map((part): Content | Draft => {
      if (part.type === "tool-call" && !part.providerExecuted) return { call: part };
      return part.type === "text" ? { ...part, text: this.text(part.text) } : part;
    });
    const drafts = parts.filter((part): part is Draft => !("type" in part));
    const { text, calls, finishReason } = this.judge(drafts, result);
    const content = placed<Content>(parts, calls, ({ call }) => [call]);
    const last = content.findLast((part) => part.type === "text");
    if (last) last.text += text;
    return {
      ...result,
      content: content.filter((part) => !this.holdsText || part.type !== "text" || part.text),
      finishReason,
      warnings: [...(result.warnings ?? []), ...this.warnings()],
    };
  }

  /** Takes more text, and gives what may go out now. */
  text(delta: string): string {
    this.#said += delta;
    const released = this.step.text(delta);
    return this.holdsText ? released : delta;
  }

  judge(drafts: Draft[], ending: Ending | undefined): Judged {
    const judged = this.step.end(drafts, ending);
    for (const { tool, report } of judged.rulings)
      this.#onOutcome?.({ ...report, json: null }, tool);
    this.isFinal = judged.hasCalls && judged.endsRun;
    if (judged.refusal && (this.isFinal || !judged.hasCalls))
      this.refused = refusal(judged.refusal);
    return judged;
  }

  warnings(): Generated["warnings"] {
    return this.step.warnings.map((message) => ({ type: "other", message }));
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
}
