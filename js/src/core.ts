/** jmend without schemas and calls, in a far smaller module. */

import { engine } from "./core-engine.js";
import { CORE_OPTIONS, checked } from "./module.js";
import { BaseStream } from "./stream.js";
import type { CoreOptions, Outcome, StreamOptions, Text } from "./types.js";
import { parse as parseValue } from "./values.js";

export { NoValue, Refused } from "./errors.js";
export type {
  CoreOptions as Options,
  Finding,
  Outcome,
  RepairRecord,
  Report,
  StreamEvent,
  Text,
  Verdict,
} from "./types.js";

/** The options may also stand after a missing schema, so that code can move between the two entries. */
type Rest<T> = [options?: T] | [schema: undefined | null, options?: T];

function given<T extends object>([first, second]: Rest<T>, known = CORE_OPTIONS): T {
  if (
    first != null &&
    (second !== undefined || typeof first !== "object" || "~standard" in first || "type" in first)
  ) {
    throw new TypeError('"jmend/core" takes no schema; import from "jmend"');
  }
  return checked(first ?? second, known);
}

/** The best reading, guesses and all. Throws `NoValue` if there is none. */
export function parse(text: Text, ...rest: Rest<CoreOptions>): unknown {
  return parseValue(text, given(rest));
}

/** The value, if no guess was needed. Otherwise throws `Refused`. */
export function gate(text: Text, ...rest: Rest<CoreOptions>): unknown {
  return engine.gatePlain(text, given(rest));
}

/** The best reading, with the verdict and every repair. */
export function repair(text: Text, ...rest: Rest<CoreOptions>): Outcome {
  return engine.repair(text, { gate: engine.plain(given(rest)) });
}

export class Stream extends BaseStream<unknown> {
  constructor(...rest: Rest<CoreOptions & StreamOptions>) {
    const options = given(rest, [...CORE_OPTIONS, "onEvent"]);
    super(engine, { gate: engine.plain(options) }, { onEvent: options.onEvent });
  }
}
