/** The tool calls in a provider's response. */

import { Chunks, isParsed } from "./bytes.js";
import { configured, engine, SCHEMA_OPTIONS } from "./full-engine.js";
import type * as glue from "./generated/full.js";
import { mark, stringify } from "./json.js";
import { checked } from "./module.js";
import { isStandard, jsonSchemaOf, Validators } from "./standard.js";
import { BaseStream } from "./stream.js";
import type { Output, Reply, Report, SchemaOptions, StandardSchema } from "./types.js";

export interface CallsOptions extends SchemaOptions {
  /** Also read calls that are written in the text. */
  inText?: boolean;
  /** Require this format. */
  provider?: string;
  /** The conversation so far. A marker that the user gave, or that the model read, is no finding. */
  messages?: readonly unknown[];
}

/** One call. Its spans index `raw`. If it is refused, its `feedback` is its result. */
export interface Call extends Report {
  id: string;
  name: string;
  namespace?: string;
  /** Null unless it passes. */
  arguments: Record<string, unknown> | null;
  /** The arguments as the tool's Standard Schema gives them, or else as they are. */
  parsed: unknown;
  /** What the model wrote, for a log. */
  raw: string;
}

/** A call that passes. Its `name` tells the type of `parsed`, for the tools with Standard Schemas. */
export type Approved<Tools> = Tools extends readonly (infer Tool)[]
  ? CallTo<Tool>
  : Tools extends { tools: infer List }
    ? Approved<List>
    : Call;

type CallTo<Tool> = Tool extends { function: infer Inner extends object }
  ? CallTo<Inner>
  : Tool extends { name: infer Name extends string }
    ? Call & { name: Name; parsed: ParsedBy<Extract<Tool[keyof Tool], StandardSchema>> }
    : Call;

type ParsedBy<S> = [S] extends [never] ? unknown : Output<S>;

/** A call that is still arriving. It has not been judged, so it is only for display. */
export interface PartialCall {
  id: string | null;
  name: string;
  arguments: unknown;
}

export interface CallsResponse<Tools = unknown> {
  provider: string | null;
  end: "complete" | "cut_off" | "refused" | "error";
  reason: string | null;
  text: string;
  calls: Call[];
  /** The calls to run: all of them, or null. */
  approved: Approved<Tools>[] | null;
  /** What to add to the history. It takes the result of each approved call, by its id. */
  messages(results?: Record<string, unknown>): unknown[];
}

type Growth = [
  id: string | null,
  name: string,
  revision: number,
  length: number,
  isNew: boolean,
  more: string,
];
type Finished = [
  response: Omit<CallsResponse, "approved"> & { approved: boolean },
  raws: string[],
  shown: string,
  messages: string,
];

/** Reads a provider's response, streamed or whole, and gates each tool call in it. */
export class Calls<const Tools extends object | string | null = object | string | null> {
  readonly #chunks = new Chunks();
  readonly #validators: Validators;
  #native: glue.Calls | undefined;
  #growing: { told: [revision: number, length: number]; stream: BaseStream<unknown> }[] = [];
  #last = { shown: "", partial: [] as PartialCall[] };

  /** `tools` is any provider's list, or a whole request. A schema in it may be a Standard Schema. */
  constructor(tools?: Tools, options?: CallsOptions) {
    const schemas = new Map<string, StandardSchema>();
    const names = [...SCHEMA_OPTIONS, "inText", "provider", "messages"];
    const { messages, ...settings } = checked(options, names);
    const listed = described(tools, "", schemas);
    this.#validators = new Validators(schemas, (json) => engine.value(json));
    const gate = configured(settings, null, listed).validated(this.#validators, [
      ...schemas.keys(),
    ]);
    this.#native = gate.calls(messages && stringify(messages));
    gate.free();
  }

  /** Takes raw text or bytes, or an event that a client has parsed. Returns the text that it adds. */
  feed(chunk: Reply): string {
    const bytes = this.#chunks.next(chunk);
    return engine.attempt(() => this.#open().feed(bytes, isParsed(chunk)));
  }

  /** The text so far with no markup and no reasoning, fit for a screen. */
  get shown(): string {
    return this.#native?.shown() ?? this.#last.shown;
  }

  /** Each call's name and arguments so far. */
  get partial(): PartialCall[] {
    if (!this.#native) return this.#last.partial;
    const growth = JSON.parse(
      this.#native.partial(Float64Array.from(this.#growing.flatMap(({ told }) => told))),
    ) as Growth[];
    this.#growing = growth.map(([, , revision, length, isNew, more], place) => {
      const stream =
        (isNew ? undefined : this.#growing[place]?.stream) ??
        new BaseStream(engine, { gate: engine.plain() });
      stream.feed(more);
      return { told: [revision, length], stream };
    });
    return growth.map(([id, name], place) => ({
      id,
      name,
      arguments: this.#growing[place]?.stream.snapshot() ?? {},
    }));
  }

  /** Ends the input. Nothing is known of the calls' verdicts before this. */
  finish(): CallsResponse<Tools> {
    const [native, rest, placeholder] = [this.#open(), this.#chunks.rest(), mark()];
    if (rest.length > 0) this.feed(rest);
    this.#native = undefined;
    const [response, raws, shown, messages] = engine.value(
      engine.attempt(() => native.finish(placeholder)),
    ) as Finished;
    this.#validators.settle();
    const calls = response.calls.map((call, place) => {
      const parsed = call.arguments && this.#validators.result(call.name, call.arguments);
      return { ...call, parsed, raw: raws[place] ?? "" };
    });
    this.#last = {
      shown,
      partial: calls.map(({ id, name, arguments: given }) => ({
        id,
        name,
        arguments: given ?? {},
      })),
    };
    const answered = (results: Record<string, unknown> = {}) =>
      engine.value(
        messages.replace(new RegExp(`"${placeholder}(\\d+)"`, "g"), (_, place) => {
          const { id, name } = calls[Number(place)] as Call;
          if (!Object.hasOwn(results, id))
            throw new TypeError(`there is no result for the call to ${name} with the id ${id}`);
          return JSON.stringify(
            typeof results[id] === "string" ? results[id] : stringify(results[id]),
          );
        }),
      ) as unknown[];
    const approved = response.approved ? (calls as Approved<Tools>[]) : null;
    return { ...response, calls, approved, messages: answered };
  }

  #open(): glue.Calls {
    if (!this.#native) throw new TypeError("the response has finished");
    return this.#native;
  }
}

/** `tools` with JSON Schemas in place of Standard Schemas, which go into `schemas` by their tools' names. */
function described(tools: unknown, name: string, schemas: Map<string, StandardSchema>): unknown {
  if (isStandard(tools)) {
    if (!name) throw new TypeError("give each tool a name, as in [{ name, inputSchema }]");
    if (schemas.has(name)) throw new TypeError(`two tools with Standard Schemas are named ${name}`);
    schemas.set(name, tools);
    return jsonSchemaOf(tools);
  }
  if (typeof tools !== "object" || tools === null) return tools;
  if (Array.isArray(tools)) return tools.map((each) => described(each, "", schemas));
  const own = "name" in tools && typeof tools.name === "string" ? tools.name : "";
  return Object.fromEntries(
    Object.entries(tools).map(([key, inner]) => [key, described(inner, own, schemas)]),
  );
}
