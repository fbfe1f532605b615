/** Standard Schemas: their JSON Schema guides the repair, and their own `validate` has the last word. */

import { asJson } from "./converted.js";
import { pointer, stringify } from "./json.js";
import type { StandardSchema } from "./types.js";

interface Issue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[];
}

interface Converting {
  jsonSchema?: { input(options: { target: string; libraryOptions: object }): object };
}

const converted = new WeakMap<object, object>();

export function isStandard(schema: unknown): schema is StandardSchema {
  return Object(schema) === schema && "~standard" in (schema as object);
}

/** That of what the model writes. A schema that cannot give one allows anything here. */
export function jsonSchemaOf(schema: StandardSchema): object {
  let json = converted.get(schema);
  if (json) return json;
  try {
    const options = { target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } };
    json = { ...(schema["~standard"] as Converting).jsonSchema?.input(options) };
  } catch {
    json = {};
  }
  converted.set(schema, json);
  return json;
}

interface Validated {
  value?: unknown;
  issues?: readonly Issue[];
}

/** The engine calls these, by the tool's name. Nothing may be thrown through it. */
export class Validators {
  readonly #schemas: ReadonlyMap<string, StandardSchema>;
  readonly #parse: (json: string) => unknown;
  /** What each value's schema said of it, by its tool and its JSON. */
  readonly #known = new Map<string, Validated>();
  /** The validations that have not ended. Their values counted as invalid. */
  readonly #pending = new Map<string, Promise<Validated>>();
  /** A source or checks are to see what a value became. */
  readonly #isChecked: boolean;
  #thrown: { error: unknown } | undefined;

  constructor(
    schemas: ReadonlyMap<string, StandardSchema>,
    parse: (json: string) => unknown,
    isChecked = false,
  ) {
    this.#schemas = schemas;
    this.#parse = parse;
    this.#isChecked = isChecked;
  }

  check(tool: string, json: string): string {
    try {
      const validated = this.#validate(tool, this.#parse(json));
      if (!validated) return "";
      const { value, issues } = validated;
      if (!issues) return JSON.stringify([null, this.#isChecked ? asJson(value) : null]);
      const faults = Array.from(issues, ({ message, path = [] }) => [
        pointer(Array.from(path, (step) => (typeof step === "object" ? step.key : step))),
        message,
      ]);
      return JSON.stringify([faults, null]);
    } catch (error) {
      this.#thrown ??= { error };
      return "";
    }
  }

  /** `value` as the tool's schema gave it back. It gave nothing if `allow` let its errors pass. */
  result(tool: string, value: unknown): unknown {
    const validated = this.#schemas.has(tool) && this.#known.get(stringify([tool, value]));
    return validated && !validated.issues ? validated.value : value;
  }

  /** For a caller that cannot wait. Throws what a validator threw. */
  settle(): void {
    if (this.#thrown) throw this.#thrown.error;
    if (this.#pending.size > 0)
      throw new TypeError("the schema validates asynchronously, so only gateAsync can wait for it");
  }

  /** Waits for the validations that have not ended. If there were any, the work must be done again. */
  async catchUp(): Promise<boolean> {
    const pending = [...this.#pending];
    this.#pending.clear();
    this.settle();
    for (const [key, validation] of pending) this.#known.set(key, await validation);
    return pending.length > 0;
  }

  #validate(tool: string, value: unknown): Validated | undefined {
    const key = stringify([tool, value]);
    if (this.#known.has(key) || this.#pending.has(key)) return this.#known.get(key);
    const validated = this.#schemas.get(tool)?.["~standard"].validate(value) as Validated;
    if (validated instanceof Promise) {
      // A caller that cannot wait never looks at it.
      validated.catch(() => {});
      this.#pending.set(key, validated);
      return undefined;
    }
    this.#known.set(key, validated);
    return validated;
  }
}
