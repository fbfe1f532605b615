/** The list of rules that fired, each with its places and its explanation. */

import type { Outcome } from "../src/index.js";
import { counted, element } from "./dom.js";
import { explanationOf, itemIdOf, KINDS, type Kind, kindOf, labelOf, type Note } from "./notes.js";

const HEADINGS: Record<Kind, string> = {
  lossy: "Lossy repairs: a guess or a loss",
  finding: "Findings: reasons for doubt",
  cosmetic: "Cosmetic repairs: only one reading",
};
const MOST_MESSAGES = 10;
const MOST_PLACES = 5;

export function reasons(outcome: Outcome, notes: Note[]): Node[] {
  const lists = KINDS.flatMap((kind) => {
    const ofKind = notes.filter((note) => kindOf(note) === kind);
    const items = [...grouped(ofKind, labelOf).values()].map(item);
    if (items.length === 0) return [];
    return [element("h2", "", HEADINGS[kind]), element("ul", kind, ...items)];
  });
  const listed = notes.filter((note) => kindOf(note) !== "finding").length;
  const unlisted = outcome.records.length + outcome.omitted - listed;
  if (unlisted <= 0) return lists;
  return [...lists, element("p", "more", `${counted(unlisted)} more repairs are not shown.`)];
}

type Group = [Note, ...Note[]];

function grouped(notes: Note[], keyOf: (note: Note) => string): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const note of notes) {
    const group = groups.get(keyOf(note));
    if (group) group.push(note);
    else groups.set(keyOf(note), [note]);
  }
  return groups;
}

function item(uses: Group): HTMLElement {
  const [first] = uses;
  const messages = [...grouped(uses, (note) => note.message)];
  const lines = messages
    .slice(0, MOST_MESSAGES)
    .map(([message, alike]) => element("p", "", element("code", "", placesOf(alike)), message));
  if (messages.length > MOST_MESSAGES)
    lines.push(element("p", "more", `and ${counted(messages.length - MOST_MESSAGES)} more`));
  const explanation = element("p", "more", explanationOf(first));
  const made = element("li", "", element("b", "", labelOf(first)), ...lines, explanation);
  made.id = itemIdOf(first);
  made.tabIndex = -1;
  return made;
}

function placesOf(notes: Note[]): string {
  const places = [...new Set(notes.map(placeOf))];
  return places.slice(0, MOST_PLACES).join(", ") + (places.length > MOST_PLACES ? ", …" : "");
}

function placeOf(note: Note): string {
  if (note.path !== "") return note.path;
  return kindOf(note) === "finding" ? "the whole value" : `line ${note.line}`;
}
