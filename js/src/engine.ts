/** What both modules offer, and how their answers become outcomes. */

import { bytesOf, fromBase64 } from "./bytes.js";
import { refusal } from "./errors.js";
import { parseExactly } from "./json.js";
import type { CoreOptions, Outcome, Text } from "./types.js";

export interface NativeLive {
  feed(chunk: Uint8Array): string;
  /** The core module reads no responses. */
  feed_response?(chunk: Uint8Array, isEvent: boolean): string;
  finish(): string;
}

export interface NativeGate {
  best(input: Uint8Array, maySplice: boolean): string;
  gate(input: Uint8Array): string;
  repair(input: Uint8Array): string;
  live(hasCloses: boolean): NativeLive;
  free(): void;
}

interface Glue<Gate> {
  initSync(source: { module: BufferSource | WebAssembly.Module }): unknown;
  long_integers(json: Uint8Array): string;
  Gate: { plain(allow: string, deny: string, maxDepth?: number, maxBytes?: number): Gate };
}

/** Compiled settings, and what becomes of a value that passes them. */
export interface Prepared<Gate = NativeGate> {
  gate: Gate;
  /** Throws what a validator threw meanwhile. */
  settle?(): void;
  /** The value as its schema gives it, if that transforms it. */
  result?(value: unknown): unknown;
  /** Frees what was made for this use alone. */
  release?(): void;
}

export const CORE_OPTIONS = ["allow", "deny", "maxDepth", "maxBytes"];
const MOST_CACHED = 64;
/** Past this length, a caller that wants only the text is spared building the value. */
const LONG = 1 << 16;

export class Engine<Gate extends NativeGate> {
  readonly #glue: Glue<Gate>;
  readonly #gates = new Map<string, Gate>();
  #module: string | WebAssembly.Module | undefined;

  constructor(glue: Glue<Gate>, module: string | WebAssembly.Module) {
    this.#glue = glue;
    this.#module = module;
  }

  /** On first use, so that an import costs nothing. */
  start(): void {
    const module = this.#module;
    if (module === undefined) return;
    this.#glue.initSync({ module: typeof module === "string" ? fromBase64(module) : module });
    this.#module = undefined;
  }

  cached(key: string, compile: () => Gate): Gate {
    let gate = this.#gates.get(key);
    if (gate) return gate;
    this.start();
    gate = usable(compile);
    this.#gates.set(key, gate);
    for (const [oldest, unused] of this.#gates) {
      if (this.#gates.size <= MOST_CACHED) break;
      this.#gates.delete(oldest);
      unused.free();
    }
    return gate;
  }

  plain({ allow = [], deny = [], maxDepth, maxBytes }: CoreOptions = {}): Gate {
    const [allowed, denied] = [String(allow), String(deny)];
    const compile = () => this.#glue.Gate.plain(allowed, denied, maxDepth, maxBytes);
    return this.cached(`${allowed};${denied};${maxDepth};${maxBytes}`, compile);
  }

  value(json: string): unknown {
    return parseExactly(json, (text) => this.#glue.long_integers(bytesOf(text)));
  }

  /** Reads an answer: see `wasm/src/answer.rs`. */
  outcome(answer: string): Outcome {
    const end = answer.indexOf("\n");
    const outcome = this.value(end < 0 ? answer : answer.slice(0, end)) as Outcome & {
      error?: string;
      isLimit?: boolean;
    };
    if (outcome.error)
      throw outcome.isLimit ? new RangeError(outcome.error) : new TypeError(outcome.error);
    const json = end < 0 ? null : answer.slice(end + 1);
    outcome.json = json;
    if (json === null || json.length < LONG) {
      outcome.value = json === null ? null : this.value(json);
      return outcome;
    }
    const keep = (value: unknown) =>
      Object.defineProperty(outcome, "value", { value, writable: true }).value;
    return Object.defineProperty(outcome, "value", {
      get: () => keep(this.value(json)),
      set: keep,
    });
  }

  /** For a native call that throws an answer. */
  attempt<T>(work: () => T): T {
    try {
      return work();
    } catch (thrown) {
      throw typeof thrown === "string" ? refusal(this.outcome(thrown)) : thrown;
    }
  }

  best(text: Text, gate: NativeGate): string {
    const best = this.attempt(() => gate.best(bytesOf(text), typeof text === "string"));
    if (!best.startsWith("!")) return best;
    let [json, at] = ["", 0];
    for (const [kept, skipped, added] of JSON.parse(best.slice(1)) as [number, number, string][]) {
      json += `${text.slice(at, at + kept)}${added}`;
      at += kept + skipped;
    }
    return `${json}${text.slice(at)}`;
  }

  repair(text: Text, prepared: Prepared): Outcome {
    return this.outcome(using(prepared, (gate) => gate.repair(bytesOf(text))));
  }

  gate(text: Text, prepared: Prepared): unknown {
    const json = this.attempt(() => using(prepared, (gate) => gate.gate(bytesOf(text))));
    return resultOf(this.value(json), prepared);
  }
}

function using<T>(prepared: Prepared, work: (gate: NativeGate) => T): T {
  try {
    return work(prepared.gate);
  } finally {
    prepared.release?.();
    prepared.settle?.();
  }
}

export function resultOf(value: unknown, prepared: Prepared): unknown {
  return prepared.result ? prepared.result(value) : value;
}

/** Settings that cannot be used are the caller's mistake. */
export function usable<T>(compile: () => T): T {
  try {
    return compile();
  } catch (error) {
    const isOurs = error instanceof Error && error.constructor === Error;
    throw isOurs ? new TypeError(error.message) : error;
  }
}

/** A misspelt option must not leave the gate more open than was meant. */
export function checked<T extends object>(options: T | undefined, known: readonly string[]): T {
  if (options != null && typeof options !== "object")
    throw new TypeError("the options must be an object");
  for (const [name, value] of Object.entries(options ?? {})) {
    if (!known.includes(name))
      throw new TypeError(
        `there is no option ${JSON.stringify(name)} here; the options are ${known.join(", ")}`,
      );
    const isCount = name.startsWith("max") || name === "retries";
    if (isCount && value !== undefined && value !== Number(value) >>> 0) {
      throw new TypeError(`${name} must be a whole number from 0 to 2^32 - 1`);
    }
  }
  return options ?? ({} as T);
}
