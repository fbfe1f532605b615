/** The best reading of a text, from the smallest module, which knows nothing of verdicts. */

import { bytesOf } from "./bytes.js";
import * as glue from "./generated/values.js";
import { compiled } from "./generated/values-module.js";
import { CORE_OPTIONS, checked, Module } from "./module.js";
import type { CoreOptions, Text } from "./types.js";

const values = new Module(glue, compiled);

/** @internal */
export function bestJson(text: Text, options?: CoreOptions): string {
  const gate = values.plain(options);
  const best = values.attempt(() => gate.best(bytesOf(text), typeof text === "string"));
  if (!best.startsWith("!")) return best;
  let [json, at] = ["", 0];
  for (const [kept, skipped, added] of JSON.parse(best.slice(1)) as [number, number, string][]) {
    json += `${text.slice(at, at + kept)}${added}`;
    at += kept + skipped;
  }
  return `${json}${text.slice(at)}`;
}

/** The best reading, guesses and all. Throws `NoValue` if there is none. */
export function parse(text: Text, options?: CoreOptions): unknown {
  return values.value(bestJson(text, checked(options, CORE_OPTIONS)));
}
