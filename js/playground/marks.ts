/** The reply, with each repair and finding marked in place. */

import { byId, element, shortened } from "./dom.js";
import { itemIdOf, KINDS, kindOf, labelOf, type Note } from "./notes.js";

/** About how many characters are shown in all, and at least between two marks. */
const MOST_SHOWN = 20_000;
const LEAST_BETWEEN = 120;

export function marked(text: string, notes: Note[]): (Node | string)[] {
  const placed = notes.map((note) => narrowed(text, note));
  const ends = placed.flatMap(({ start, end }) => [start, end]);
  // Spans may overlap, so the text is cut at every edge.
  const edges = [...new Set([0, text.length, ...ends])].sort((a, b) => a - b);
  const isLong = text.length > MOST_SHOWN;
  const longestPiece = isLong ? Math.max(LEAST_BETWEEN, MOST_SHOWN / edges.length) : text.length;
  return edges.flatMap((from, place) => {
    const added = placed.filter(({ start, end }) => start === from && end === from);
    const covering = placed.filter(({ start, end }) => start <= from && from < end);
    const piece = shortened(text.slice(from, edges[place + 1] ?? from), longestPiece);
    return [...added.map(addition), ...(covering.length > 0 ? [mark(covering, piece)] : piece)];
  });
}

/** A finding about a whole container is marked at its bracket, so that it hides no other mark. */
function narrowed(text: string, note: Note): Note {
  const isOfContainer =
    kindOf(note) === "finding" && note.end > note.start && /[[{]/.test(text.charAt(note.start));
  return isOfContainer ? { ...note, end: note.start + 1 } : note;
}

function addition(note: Note): HTMLElement {
  const made = mark([note], []);
  made.dataset.added = ("replacement" in note && note.replacement) || "!";
  return made;
}

function mark(notes: Note[], piece: (Node | string)[]): HTMLElement {
  const gravest = KINDS.find((kind) => notes.some((note) => kindOf(note) === kind));
  const made = element("mark", gravest ?? "", ...piece);
  made.title = notes.map((note) => `${labelOf(note)}: ${note.message}`).join("\n");
  made.tabIndex = 0;
  made.setAttribute("aria-describedby", notes.map(itemIdOf).join(" "));
  made.addEventListener("focus", () => byId("pointed").replaceChildren(...notes.map(told)));
  made.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && notes[0]) byId(itemIdOf(notes[0])).focus();
  });
  return made;
}

/** What a mark says, with the way to its rule in the list. */
function told(note: Note): HTMLElement {
  const rule = element("button", kindOf(note), labelOf(note));
  rule.addEventListener("click", () => byId(itemIdOf(note)).focus());
  return element("p", "", rule, note.message);
}
