/** The module with schemas and calls, and the settings that it takes. */

import { Engine } from "./engine.js";
import * as glue from "./generated/full.js";
import { compiled } from "./generated/full-module.js";
import { stringify } from "./json.js";
import { CORE_OPTIONS } from "./module.js";
import { isStandard } from "./standard.js";

/** @internal */
export const engine = /* @__PURE__ */ new Engine(glue, compiled, () =>
  glue.seed_ids(Math.random() * 2 ** 32),
);
/** @internal */
export const SCHEMA_OPTIONS = [...CORE_OPTIONS, "coerce", "noCoerce"];

/** @internal */
export function started(): typeof glue {
  engine.start();
  return glue;
}

/** The library's `Settings`, as JSON. */
function settings(options: object): string {
  const snake = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  const members = Object.entries(options).map(([name, value]) => [snake(name), value ?? undefined]);
  // WebAssembly has no clock.
  const local = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000);
  const today =
    "checks" in options || "source" in options ? local.toISOString().slice(0, 10) : undefined;
  return stringify({ ...Object.fromEntries(members), today });
}

/** @internal */
export function configured(options: object, schema?: unknown, tools?: unknown): glue.Gate {
  const given = [settings(options), definition(schema), definition(tools)] as const;
  return engine.cached(given.join("\n"), () => glue.Gate.configured(...given));
}

/** A Standard Schema inside an object would turn into JSON that allows anything. */
function definition(given: unknown): string | undefined {
  if (given == null || typeof given === "string") return given ?? undefined;
  return stringify(given, (key, value) => {
    if (key !== "" && isStandard(value))
      throw new TypeError(`give the schema itself, and not an object that has it under "${key}"`);
  });
}
