/** What every WebAssembly module offers, and how its answers become outcomes. */

import { bytesOf } from "./bytes.js";
import { refusal } from "./errors.js";
import { inflateSync } from "./generated/inflate.js";
import { parseExactly } from "./json.js";
import { Traps } from "./traps.js";
import type { CoreOptions, Outcome } from "./types.js";

interface Glue<Gate> {
  initSync(source: { module: BufferSource | WebAssembly.Module }): unknown;
  __wbg_reset_state(): void;
  long_integers(json: Uint8Array): string;
  Gate: { plain(allow: string, deny: string, maxDepth?: number, maxBytes?: number): Gate };
}

export const CORE_OPTIONS = ["allow", "deny", "maxDepth", "maxBytes"];
const MOST_CACHED = 64;
/** Past this length, a caller that wants only the text is spared building the value. */
const LONG = 1 << 16;

export class Module<Gate extends { free(): void }> {
  readonly #glue: Glue<Gate>;
  readonly #gates = new Map<string, Gate>();
  readonly #traps = new Traps(() => this.#renew());
  readonly #onInstance: (() => void) | undefined;
  #module: string | WebAssembly.Module | undefined;

  /** `onInstance` sets up each new instance. */
  constructor(glue: Glue<Gate>, module: string | WebAssembly.Module, onInstance?: () => void) {
    this.#glue = glue;
    this.#module = module;
    this.#onInstance = onInstance;
  }

  /** On first use, so that an import costs nothing. */
  start(): void {
    this.#traps.renewIfTrapped();
    const module = this.#module;
    if (module === undefined) return;
    this.#glue.initSync({ module: typeof module === "string" ? unpacked(module) : module });
    this.#traps.watch(this.#glue);
    this.#onInstance?.();
    this.#module = undefined;
  }

  #renew(): void {
    this.#gates.clear();
    this.#glue.__wbg_reset_state();
    this.#onInstance?.();
  }

  cached(key: string, compile: () => Gate): Gate {
    this.start();
    let gate = this.#gates.get(key);
    if (gate) return gate;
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
    return parseExactly(json, (text) =>
      this.#traps.watched(this.#glue.long_integers)(bytesOf(text)),
    );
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
}

function unpacked(base64: string): Uint8Array<ArrayBuffer> {
  const binary = atob(base64);
  const deflated = new Uint8Array(binary.length);
  for (let at = 0; at < deflated.length; at++) deflated[at] = binary.charCodeAt(at);
  return inflateSync(deflated);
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
