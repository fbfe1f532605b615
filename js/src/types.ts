/** The public types. */

export type Verdict = "accept" | "accept_after_repair" | "review" | "reject";

/** Text, or its bytes in UTF-8. */
export type Text = string | Uint8Array;

/** A reply as text, or an SDK's response object, whose end is heeded. */
export type Reply = Text | object;

/** A finding, or a notice. `start` and `end` index the string that was given. */
export interface Finding {
  code: string;
  name: string;
  start: number;
  end: number;
  line: number;
  column: number;
  /** A JSON Pointer into the value. */
  path: string;
  message: string;
}

/** One repair. */
export interface RepairRecord extends Finding {
  exactness: "cosmetic" | "lossy";
  stage: "syntax" | "schema";
  replacement: string;
}

/** A verdict with its reasons, as `jmend --json` prints them. */
export interface Report {
  verdict: Verdict;
  /** False if the reply was cut off. */
  complete: boolean;
  /** The first 1,000. `omitted` counts the others. */
  records: RepairRecord[];
  omitted: number;
  findings: Finding[];
  notices?: Finding[];
  /** The records and findings that the gate refuses for. */
  objections: (Finding | RepairRecord)[];
  /** What to tell the model. Null if the gate passes the value. */
  feedback: string | null;
  /** The narrowest flag that would pass it, such as `--allow omitted-code@edit/code`. */
  flag?: string;
  /** Where a cut array stopped. */
  resume: { path: string; count: number; last: unknown } | null;
  /** Each reply, if the model was asked again. One that could not be had or used has an `error`. */
  attempts?: (Partial<Report> & { error?: string })[];
}

export interface Outcome extends Report {
  /** The best reading, as strict JSON. Null if there is none, and in a refusal. */
  json: string | null;
  value: unknown;
}

/** A rule is a code or a name, and may have a scope: `R030`, `omitted-code@edit_file/code`. */
export interface CoreOptions {
  /** Lossy rules and findings to count as cosmetic. */
  allow?: readonly string[];
  /** Cosmetic rules to count as lossy. */
  deny?: readonly string[];
  maxDepth?: number;
  maxBytes?: number;
}

export interface SchemaOptions extends CoreOptions {
  /** Lossy schema repairs to switch on. */
  coerce?: readonly string[];
  /** The schema only validates. */
  noCoerce?: boolean;
}

export interface Options extends SchemaOptions {
  /** The text that the value's numbers, dates and identifiers must be in. */
  source?: string;
  /** How the source writes its numbers and dates, as a BCP 47 tag. */
  locale?: string;
  /** The entries of a checks file, or its contents. */
  checks?: string | readonly object[];
  /** The text is a provider's response in this format, or in any for `auto`. */
  provider?: string;
}

export interface RetryOptions {
  /** Takes a prompt, and gives the model's next reply. */
  retryWith?: (prompt: string) => Reply | null | PromiseLike<Reply | null>;
  /** How many more times to ask. Once by default. */
  retries?: number;
  /** What the model was asked first. Without it or a source, a cut reply is not asked for again. */
  prompt?: string;
}

/** A change to a stream's value, as `jmend --events` prints it. */
export type StreamEvent =
  | { event: "set"; path: string; value: unknown }
  | { event: "append"; path: string; text: string }
  | { event: "close"; path: string }
  | { event: "end"; verdict: Verdict };

export interface StreamOptions {
  onEvent?: (event: StreamEvent) => void;
}

/** The part of https://standardschema.dev that jmend uses. */
export interface StandardSchema<Output = unknown, Input = unknown> {
  readonly "~standard": {
    readonly validate: (value: unknown) => unknown;
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
  };
}

/** A JSON Schema or its text, or a schema of Zod, ArkType, Valibot or their like. */
export type Schema = StandardSchema | object | boolean | string;

/** What a value that passes `S` is. */
export type Output<S> = S extends StandardSchema<infer T> ? T : unknown;

/** What has arrived of a value for `S`. It is as the model wrote it, before any transform. */
export type PartialOf<S> = S extends StandardSchema<unknown, infer T> ? DeepPartial<T> : unknown;

export type DeepPartial<T> = T extends readonly (infer Item)[]
  ? DeepPartial<Item>[]
  : T extends object
    ? { [Key in keyof T]?: DeepPartial<T[Key]> }
    : T;
