/** What a schema made of a value, as JSON for the source check. */

import { stringify } from "./json.js";

export function asJson(value: unknown): string {
  if (value instanceof Date) return Number.isNaN(value.getTime()) ? "1e999" : localTime(value);
  if (typeof value === "number" && !Number.isFinite(value)) return "1e999";
  if (typeof value !== "object" || value === null) return stringify(value);
  if (Array.isArray(value) || value instanceof Set) return `[${Array.from(value, asJson)}]`;
  const members = value instanceof Map ? [...value] : Object.entries(value);
  const isPlain = [Object.prototype, Map.prototype, null].includes(Object.getPrototypeOf(value));
  if (!isPlain && members.length === 0) return "null";
  return `{${members.map(([key, inner]) => `${JSON.stringify(String(key))}:${asJson(inner)}`)}}`;
}

/** `new Date("3 April 2026")` is that day on the local clock, and may be another in UTC. */
function localTime(date: Date): string {
  const minutes = -date.getTimezoneOffset();
  const clock = new Date(date.getTime() + minutes * 60_000).toISOString().slice(0, -"Z".length);
  const offset = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return `"${clock}${minutes < 0 ? "-" : "+"}${offset}"`;
}
