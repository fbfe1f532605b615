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

  static override [Symbol.hasInstance](error: unknown): boolean {
    // A deferred refusal takes its class when it is first read.
    const isRejection = error instanceof Refused && error.outcome.verdict === "reject";
    // biome-ignore lint/complexity/noThisInStatic: it may be a subclass
    return isRejection && super[Symbol.hasInstance](error);
  }
}

export function refusal(judged: Outcome, options?: ErrorOptions): Refused {
  const outcome = { ...judged, value: null, json: null };
  return new (outcome.verdict === "reject" ? NoValue : Refused)(outcome, options);
}

/** The properties that rest on a refusal's reasons, and whether each is enumerable. */
const REASONED = Object.entries({ name: true, feedback: true, outcome: true, message: false });

/** A refusal that calls `judge` when it is first read, since many are only caught. */
export function deferredRefusal(judge: () => Outcome): Refused {
  const error = Reflect.construct(Error, [], Refused);
  const settled = () => {
    const known = refusal(judge());
    for (const [name, enumerable] of REASONED) {
      const value = Reflect.get(known, name);
      Reflect.defineProperty(error, name, { value, enumerable, writable: true });
    }
    Reflect.setPrototypeOf(error, Reflect.getPrototypeOf(known));
    return error;
  };
  for (const [name, enumerable] of REASONED) {
    // A sealed error cannot be settled.
    const get = () => Reflect.get(Object.isSealed(error) ? refusal(judge()) : settled(), name);
    const set = (value: unknown) => Reflect.set(settled(), name, value);
    Object.defineProperty(error, name, { get, set, enumerable, configurable: true });
  }
  return error as Refused;
}
