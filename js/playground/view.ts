/** Shows an outcome. All text goes in as text nodes, so none of it can become markup. */

import { started } from "../src/full-engine.js";
import type { Finding, Outcome, RepairRecord, Verdict } from "../src/index.js";

type Note = Finding | RepairRecord;
type Kind = "lossy" | "finding" | "cosmetic";

const VERDICTS: Record<Verdict, [tone: string, title: string, why: string]> = {
  accept: [
    "pass",
    "Safe to act on",
    "It is strict JSON, and nothing in it gives reason for doubt.",
  ],
  accept_after_repair: [
    "pass",
    "Repaired, and safe to act on",
    "Every repair has only one sensible reading.",
  ],
  review: ["lossy", "Refused", "Acting on this would be a guess."],
  reject: ["lossy", "Refused", "The reply holds no value."],
};
const HEADINGS: Record<Kind, string> = {
  lossy: "Lossy repairs: a guess or a loss",
  finding: "Findings: reasons for doubt",
  cosmetic: "Cosmetic repairs: only one reading",
};
const KINDS = Object.keys(HEADINGS) as Kind[];
const MOST_PER_RULE = 5;

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const kindOf = (note: Note): Kind => ("exactness" in note ? note.exactness : "finding");
const label = (note: Note) => `${note.code} ${note.name}`;

function showBanner(tone: string, title: string, why: string, name = ""): void {
  byId("verdict").className = tone;
  for (const [id, text] of Object.entries({ title, why, name })) byId(id).textContent = text;
}

function showText(
  marked: (Node | string)[],
  valueTitle: string,
  value: string,
  feedback: string | null = null,
): void {
  const pieces = document.createDocumentFragment();
  for (const piece of marked) pieces.append(piece);
  byId("marked").replaceChildren(pieces);
  byId("value-title").textContent = valueTitle;
  byId("value").textContent = value;
  byId("told").hidden = feedback === null;
  byId("feedback").textContent = feedback;
  byId("reasons").replaceChildren();
}

export function showMessage(tone: string, title: string, why: string): void {
  showBanner(tone, title, why);
  showText([], "Value", "");
}

export function showArriving(text: string, value: unknown): void {
  showBanner("", "Arriving", "A value can be shown at once. The verdict needs the end.");
  const json = JSON.stringify(
    value,
    (_, inner) => (typeof inner === "bigint" ? String(inner) : inner),
    2,
  );
  showText([text], "Value so far", json ?? "");
}

export function showOutcome(text: string, unsent: string, outcome: Outcome): void {
  const [tone, title, why] = VERDICTS[outcome.verdict];
  const notes = [...outcome.records, ...outcome.findings, ...(outcome.notices ?? [])];
  const valueTitle =
    outcome.verdict === "review" ? "Best reading, which the gate withholds" : "Value";
  showBanner(tone, title, why, outcome.verdict);
  showText(
    [...marks(text, notes), element("span", "unsent", unsent)],
    valueTitle,
    outcome.json?.trim() ?? "",
    outcome.feedback,
  );
  byId("reasons").append(
    ...KINDS.flatMap((kind) =>
      reasons(
        kind,
        notes.filter((note) => kindOf(note) === kind),
      ),
    ),
  );
}

/** Spans may overlap, so the text is cut at every edge. A piece takes the gravest kind that covers it. */
function marks(text: string, notes: Note[]): (Node | string)[] {
  const edges = [
    ...new Set([0, text.length, ...notes.flatMap(({ start, end }) => [start, end])]),
  ].sort((a, b) => a - b);
  const mark = (covering: Note[], piece: string) => {
    const made = element(
      "mark",
      KINDS.find((kind) => covering.some((note) => kindOf(note) === kind)) ?? "",
      piece,
    );
    made.title = covering.map((note) => `${label(note)}: ${note.message}`).join("\n");
    return made;
  };
  return edges.flatMap((from, place) => {
    const added = notes
      .filter(({ start, end }) => start === from && end === from)
      .map((note) => {
        const made = mark([note], "");
        made.dataset.added = ("replacement" in note && note.replacement) || "!";
        return made;
      });
    const covering = notes.filter(({ start, end }) => start <= from && from < end);
    const piece = text.slice(from, edges[place + 1] ?? from);
    return [...added, covering.length > 0 ? mark(covering, piece) : piece];
  });
}

function reasons(kind: Kind, notes: Note[]): Node[] {
  const items = [...new Set(notes.map(label))].map((rule) => {
    const uses = notes.filter((note) => label(note) === rule);
    const [shown, places] = [
      uses.slice(0, MOST_PER_RULE),
      new Set(uses.map(({ path, line }) => path || `line ${line}`)),
    ];
    const where =
      [...places].slice(0, MOST_PER_RULE).join(", ") + (places.size > MOST_PER_RULE ? ", …" : "");
    const messages = [...new Set(shown.map(({ message }) => message))].map((message) =>
      element("p", "", message),
    );
    const explanation = started()
      .explain(uses[0]?.code ?? "")
      .replaceAll("`", "");
    return element(
      "li",
      "",
      element("b", "", rule),
      element("code", "", where),
      ...messages,
      element("p", "", explanation),
    );
  });
  return items.length > 0 ? [element("h2", "", HEADINGS[kind]), element("ul", kind, ...items)] : [];
}
