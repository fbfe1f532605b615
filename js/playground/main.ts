/** The playground's controls. */

import { repair, Stream } from "../src/index.js";
import { byId, counted, element, isInsideCharacter, setText } from "./dom.js";
import { EXAMPLES, type Input } from "./examples.js";
import { dropLink, linked, type State, share, store, stored } from "./keeping.js";
import { addSwitches, allowed, clearSwitches } from "./switches.js";
import { offerTaking } from "./taking.js";
import { showArriving, showMessage, showOutcome } from "./view.js";

const TICK_MS = 35;
/** A replay takes at most this many ticks, however long the reply is. */
const MOST_TICKS = 150;
/** A longer reply is judged once the typing pauses. */
const LONG_REPLY = 50_000;
const PAUSE_MS = 300;

const reply = byId<HTMLTextAreaElement>("reply");
const schema = byId<HTMLTextAreaElement>("schema");
const cut = byId<HTMLInputElement>("cut");
const play = byId("play");

/** The examples, and then each input of the user's that one replaced. */
const choices = new Map<HTMLButtonElement, Input>();
/** The user's input, until what replaced it is edited. */
let replaced: State | undefined;
let cutAt = 0;
let replaying: number | undefined;
let waiting: number | undefined;

const current = (): State => ({ reply: reply.value, schema: schema.value, cut: cutAt });
const isCurrent = (input: Input) => input.reply === reply.value && input.schema === schema.value;

/** It goes on past the middle of a character, in the direction that it came from. */
function moveCut(to: number): void {
  const step = to < cutAt ? -1 : 1;
  cutAt = Math.min(isInsideCharacter(reply.value, to) ? to + step : to, reply.value.length);
  cut.max = String(reply.value.length);
  cut.value = String(cutAt);
  setText("position", `${counted(cutAt)} of ${counted(reply.value.length)}`);
}

/** What a provider sends at its token limit. Only that shows that `12` was to be `12345`. */
function cutResponse(content: string): object {
  return { choices: [{ message: { role: "assistant", content }, finish_reason: "length" }] };
}

function judge(): void {
  if (reply.value === "") {
    showMessage({ tone: "", title: "Paste a reply", why: "Or pick one of the examples." });
    return;
  }
  const text = { sent: reply.value.slice(0, cutAt), unsent: reply.value.slice(cutAt) };
  const isCut = text.unsent !== "";
  // The library reads the schema's text itself, so a comment in it is no obstacle.
  const schemaText = schema.value.trim() === "" ? undefined : schema.value;
  try {
    const given = isCut ? cutResponse(text.sent) : text.sent;
    const outcome = repair(given, schemaText, { allow: allowed() });
    showOutcome(outcome, text, allowed());
    const mayPass = !isCut && outcome.json !== null;
    const refusing = mayPass ? outcome.objections.map(({ name }) => name) : [];
    addSwitches(refusing, schemaText !== undefined);
  } catch (error) {
    const why = error instanceof Error ? error.message : String(error);
    showMessage({ tone: "finding", title: "Cannot be judged", why });
  }
}

/** Drops all that was said of the input before. */
function reset(): void {
  clearInterval(replaying);
  clearTimeout(waiting);
  replaying = undefined;
  play.textContent = "Replay as a stream";
  setText("shared", "");
  clearSwitches();
  for (const [button, input] of choices) button.ariaPressed = String(isCurrent(input));
}

function changed(): void {
  dropLink();
  reset();
  if (reply.value.length <= LONG_REPLY) {
    judge();
    return;
  }
  showMessage({ tone: "", title: "Reading", why: "A long reply is judged when you pause." });
  waiting = setTimeout(judge, PAUSE_MS);
}

function addChoice(name: string, input: Input): void {
  const button = element("button", "", name);
  button.addEventListener("click", () => {
    dropLink();
    load({ ...input, cut: input.reply.length });
  });
  choices.set(button, input);
  byId("examples").append(button);
}

function keepOwnInput(): void {
  if (reply.value === "" && schema.value === "") return;
  if (Object.values(EXAMPLES).some(isCurrent)) return;
  replaced = current();
  if ([...choices.values()].some(isCurrent)) return;
  const number = choices.size - Object.keys(EXAMPLES).length + 1;
  addChoice(number === 1 ? "Your input" : `Your input ${number}`, replaced);
}

function load(state: State): void {
  keepOwnInput();
  for (const [box, text] of [
    [reply, state.reply],
    [schema, state.schema],
  ] as const) {
    // Taking a box out of the page ends its undo history, which would glue old text to the new.
    box.parentNode?.insertBefore(box, box.nextSibling);
    box.value = text;
  }
  moveCut(state.cut);
  reset();
  judge();
}

function undoLoad(this: HTMLElement, event: KeyboardEvent): void {
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  if (!isUndo || replaced === undefined) return;
  event.preventDefault();
  load(replaced);
  replaced = undefined;
  this.focus();
}

function replay(): void {
  reset();
  const stream = new Stream();
  const text = reply.value;
  const step = Math.ceil(text.length / MOST_TICKS);
  moveCut(0);
  play.textContent = "Cut it here";
  showArriving("", undefined);
  replaying = setInterval(() => {
    const from = cutAt;
    moveCut(from + step);
    try {
      stream.feed(text.slice(from, cutAt));
    } catch {
      // It is past a limit, and judging all of it will say which.
      moveCut(text.length);
    }
    if (cutAt === text.length) endReplay();
    else showArriving(text.slice(0, cutAt), stream.value);
  }, TICK_MS);
}

function endReplay(): void {
  if (cutAt < reply.value.length) dropLink();
  reset();
  judge();
}

for (const [name, example] of Object.entries(EXAMPLES)) addChoice(name, example);
for (const box of [reply, schema]) {
  box.addEventListener("keydown", undoLoad);
  box.addEventListener("input", () => {
    replaced = undefined;
    if (box === reply) moveCut(reply.value.length);
    changed();
  });
}
cut.addEventListener("input", () => {
  moveCut(cut.valueAsNumber);
  changed();
});
play.addEventListener("click", ({ detail: clicks }) => {
  if (clicks > 1) return;
  if (replaying === undefined) replay();
  else endReplay();
});
byId("switches").addEventListener("change", judge);
byId("share").addEventListener("click", async () => setText("shared", await share(current())));
offerTaking();

addEventListener("hashchange", () => {
  const state = linked();
  if (state) load(state);
});
addEventListener("beforeunload", (event) => {
  // The browser then asks before it leaves.
  if (!store(current()) && !Object.values(EXAMPLES).some(isCurrent)) event.preventDefault();
});
// A phone may leave without that event.
addEventListener("pagehide", () => store(current()));

const [first] = Object.values(EXAMPLES) as [Input];
load(linked() ?? stored() ?? { ...first, cut: first.reply.length });
