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

/** The engine calls these, by the tool's name. Nothing may be thrown through it. */
export class Validators {
  readonly #schemas: ReadonlyMap<string, StandardSchema>;
  readonly #parse: (json: string) => unknown;
  /** What each valid value became, by its tool and its JSON. */
  readonly #results = new Map<string, unknown>();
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
      const given = this.#parse(json);
      const key = stringify([tool, given]);
      const result = this.#schemas.get(tool)?.["~standard"].validate(given);
      if (result instanceof Promise) {
        result.catch(() => {});
        throw new TypeError("the schema validates asynchronously, and the gate cannot wait for it");
      }
      const { value, issues } = result as { value?: unknown; issues?: readonly Issue[] };
      if (!issues) {
        this.#results.set(key, value);
        return JSON.stringify([null, this.#isChecked ? asJson(value) : null]);
      }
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
    const key = this.#schemas.has(tool) ? stringify([tool, value]) : "";
    return this.#results.has(key) ? this.#results.get(key) : value;
  }

  settle(): void {
    if (this.#thrown) throw this.#thrown.error;
  }
}
