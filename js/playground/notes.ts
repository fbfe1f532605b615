/** An outcome's repairs and findings, as the page tells them apart. */

import { started } from "../src/full-engine.js";
import type { Finding, Outcome, RepairRecord } from "../src/index.js";

export type Note = Finding | RepairRecord;

/** The gravest is first. */
export const KINDS = ["lossy", "finding", "cosmetic"] as const;
export type Kind = (typeof KINDS)[number];

export const kindOf = (note: Note): Kind => ("exactness" in note ? note.exactness : "finding");
export const labelOf = (note: Note): string => `${note.code} ${note.name}`;
export const itemIdOf = (note: Note): string => `${kindOf(note)}-${note.code}`;
export const explanationOf = (note: Note): string =>
  started().explain(note.code).replaceAll("`", "");

/** The records stop at 1,000, so one that refused may be only among the objections. */
export function notesOf({ records, findings, notices = [], objections }: Outcome): Note[] {
  const listed = [...records, ...findings, ...notices];
  const keyOf = ({ code, start, end, message }: Note) => [code, start, end, message].join();
  const known = new Set(listed.map(keyOf));
  return [...listed, ...objections.filter((note) => !known.has(keyOf(note)))];
}
