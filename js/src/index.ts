/** Repairs the JSON that language models write, records every repair, and gates what is safe to act on. */

import { CORE_OPTIONS, checked, type Prepared } from "./engine.js";
import { configured, engine, SCHEMA_OPTIONS } from "./full-engine.js";
import { isStandard, jsonSchemaOf, Validators } from "./standard.js";
import { BaseStream } from "./stream.js";
import type {
  CoreOptions,
  Options,
  Outcome,
  Output,
  Schema,
  StreamOptions,
  Text,
} from "./types.js";

export {
  type Call,
  Calls,
  type CallsOptions,
  type CallsResponse,
  type PartialCall,
} from "./calls.js";
export { NoValue, Refused } from "./errors.js";
export type {
  Finding,
  Options,
  Outcome,
  Output,
  RepairRecord,
  Report,
  Schema,
  StreamEvent,
  Text,
  Verdict,
} from "./types.js";

const CHECK_OPTIONS = [...SCHEMA_OPTIONS, "source", "locale", "checks"];
const OPTIONS = [...CHECK_OPTIONS, "provider"];

function prepare(schema: Schema | null | undefined, options: Options): Prepared {
  if (schema == null && Object.keys(options).every((name) => CORE_OPTIONS.includes(name)))
    return { gate: engine.plain(options) };
  if (!isStandard(schema)) return { gate: configured(options, schema) };
  const isChecked = options.source != null || options.checks != null;
  const validators = new Validators(
    new Map([["", schema]]),
    (json) => engine.value(json),
    isChecked,
  );
  const gate = configured(options, jsonSchemaOf(schema)).validated(validators, [""]);
  return {
    gate,
    settle: () => validators.settle(),
    result: (value) => validators.result("", value),
    release: () => gate.free(),
  };
}

/** The best reading, guesses and all. Throws `NoValue` if there is none. */
export function parse(text: Text, options?: CoreOptions): unknown {
  return engine.value(engine.best(text, engine.plain(checked(options, CORE_OPTIONS))));
}

/** The value, if no guess was needed and it fits the schema. Otherwise throws `Refused`. */
export function gate<S extends Schema | null | undefined = undefined>(
  text: Text,
  schema?: S,
  options?: Options,
): Output<S> {
  return engine.gate(text, prepare(schema, checked(options, OPTIONS))) as Output<S>;
}

/** The best reading, with the verdict and every repair. */
export function repair(text: Text, schema?: Schema | null, options?: Options): Outcome {
  return engine.repair(text, prepare(schema, checked(options, OPTIONS)));
}

export class Stream<S extends Schema | null | undefined = undefined> extends BaseStream<Output<S>> {
  constructor(schema?: S, options?: Omit<Options, "provider"> & StreamOptions) {
    const { onEvent, ...rest } = checked(options, [...CHECK_OPTIONS, "onEvent"]);
    super(engine, prepare(schema, rest), onEvent);
  }
}
