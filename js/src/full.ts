/** The functions that take a schema. */

import { asText, isParsed } from "./bytes.js";
import { type Prepared, resultOf } from "./engine.js";
import { refusal } from "./errors.js";
import { configured, engine, SCHEMA_OPTIONS } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import { CORE_OPTIONS, checked } from "./module.js";
import { Conversation } from "./retry.js";
import { isStandard, jsonSchemaOf, Validators } from "./standard.js";
import { BaseStream } from "./stream.js";
import type {
  Options,
  Outcome,
  Output,
  PartialOf,
  Reply,
  RetryOptions,
  Schema,
  StreamOptions,
} from "./types.js";

const OPTIONS = [...SCHEMA_OPTIONS, "source", "locale", "checks", "provider"];
const ASYNC_OPTIONS = [...OPTIONS, "retryWith", "retries", "prompt"];

type OptionalSchema = Schema | null | undefined;

function isPlain(schema: OptionalSchema, options: Options): boolean {
  return schema == null && Object.keys(options).every((name) => CORE_OPTIONS.includes(name));
}

function prepare(
  schema: OptionalSchema,
  options: Options,
): Prepared<glue.Gate> & { validators?: Validators } {
  if (isPlain(schema, options)) return { gate: engine.plain(options) };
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
    validators,
    settle: () => validators.settle(),
    result: (value) => validators.result("", value),
    release: () => gate.free(),
  };
}

/** The value, if no guess was needed and it fits the schema. Otherwise throws `Refused`. */
export function gate<S extends OptionalSchema = undefined>(
  reply: Reply,
  schema?: S,
  options?: Options,
): Output<S> {
  const settings = forReply(reply, checked(options, OPTIONS));
  if (isPlain(schema, settings)) return engine.gatePlain(asText(reply), settings) as Output<S>;
  return engine.gate(asText(reply), prepare(schema, settings)) as Output<S>;
}

/** The best reading, with the verdict and every repair. */
export function repair(reply: Reply, schema?: Schema | null, options?: Options): Outcome {
  return engine.repair(asText(reply), prepare(schema, forReply(reply, checked(options, OPTIONS))));
}

/** Like `gate`. It can ask the model again, and waits for asynchronous refinements. */
export async function gateAsync<S extends OptionalSchema = undefined>(
  reply: Reply,
  schema?: S,
  options?: Options & RetryOptions,
): Promise<Output<S>> {
  const { outcome, prepared, failure } = await converse(reply, schema, options, true);
  if (outcome.feedback !== null) throw refusal(outcome, failure);
  return resultOf(outcome.value, prepared) as Output<S>;
}

/** Like `repair`. It can ask the model again, and waits for asynchronous refinements. */
export async function repairAsync(
  reply: Reply,
  schema?: Schema | null,
  options?: Options & RetryOptions,
): Promise<Outcome> {
  return (await converse(reply, schema, options, false)).outcome;
}

async function converse(
  first: Reply,
  schema: OptionalSchema,
  options: (Options & RetryOptions) | undefined,
  gates: boolean,
) {
  const given = checked(options, ASYNC_OPTIONS);
  const { retryWith, retries: _retries, prompt: _prompt, ...settings } = given;
  if (retryWith != null && typeof retryWith !== "function")
    throw new TypeError("retryWith must be a function");
  const conversation = new Conversation(first, given);
  const prepared = prepare(schema, forReply(first, settings));
  const gate = prepared.gate.copy();
  prepared.release?.();
  try {
    const outcome = await conversation.outcome(gate, gates, prepared.validators);
    return { outcome, prepared, failure: conversation.failure };
  } finally {
    gate.free();
  }
}

function forReply(reply: Reply, options: Options): Options {
  return isParsed(reply) ? { ...options, provider: options.provider ?? "auto" } : options;
}

export class Stream<S extends OptionalSchema = undefined> extends BaseStream<
  Output<S>,
  PartialOf<S>
> {
  constructor(schema?: S, options?: Options & StreamOptions) {
    const { onEvent, ...settings } = checked(options, [...OPTIONS, "onEvent"]);
    const { type } = Object(isStandard(schema) ? jsonSchemaOf(schema) : schema);
    const readsResponse = settings.provider != null;
    super(engine, prepare(schema, settings), { onEvent, readsResponse, rootType: type });
  }
}
