import type { Outcome } from "./types.js";

/** The gate does not pass the value. `feedback` is ready to send to the model. */
export class Refused extends Error {
  override name = "Refused";
  readonly feedback: string;
  /** The reasons. It never holds the value. */
  readonly outcome: Outcome;

  constructor(outcome: Outcome, options?: ErrorOptions) {
    const feedback = outcome.feedback ?? "refused";
    const advice = outcome.flag ? ` (if that is as meant, give ${outcome.flag})` : "";
    super(feedback + advice, options);
    this.feedback = feedback;
    this.outcome = outcome;
  }
}

/** The text holds no value at all. */
export class NoValue extends Refused {
  override name = "NoValue";
}

export function refusal(judged: Outcome, options?: ErrorOptions): Refused {
  const outcome = { ...judged, value: null, json: null };
  return new (outcome.verdict === "reject" ? NoValue : Refused)(outcome, options);
}
