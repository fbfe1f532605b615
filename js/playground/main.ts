/** The playground's controls. */

import { repair, Stream } from "../src/index.js";
import { EXAMPLES, type Input } from "./examples.js";
import { byId, element, showArriving, showMessage, showOutcome } from "./view.js";

const TICK_MS = 35;
/** A replay takes at most this many ticks, however long the reply is. */
const MOST_TICKS = 150;

const [reply, schema] = [byId<HTMLTextAreaElement>("reply"), byId<HTMLTextAreaElement>("schema")];
const [cut, play] = [byId<HTMLInputElement>("cut"), byId("play")];
let replaying: number | undefined;

function moveCut(to: number): void {
  cut.max = String(reply.value.length);
  // Not between the halves of a character.
  cut.value = String(/^[\udc00-\udfff]/.test(reply.value.slice(to, to + 1)) ? to + 1 : to);
  byId("position").textContent = `${cut.value} of ${cut.max}`;
}

function judge(): void {
  clearInterval(replaying);
  replaying = undefined;
  play.textContent = "Replay as a stream";
  byId("shared").textContent = "";
  for (const button of byId("examples").children) {
    const example = EXAMPLES[button.textContent];
    button.ariaPressed = String(example?.reply === reply.value && example.schema === schema.value);
  }
  const [sent, unsent] = [
    reply.value.slice(0, cut.valueAsNumber),
    reply.value.slice(cut.valueAsNumber),
  ];
  try {
    if (reply.value === "") showMessage("", "Paste a reply", "Or pick one of the examples.");
    // The library reads the schema's text itself, so a comment in it is no obstacle.
    else showOutcome(sent, unsent, repair(sent, schema.value.trim() || undefined));
  } catch (error) {
    showMessage(
      "finding",
      "Cannot be judged",
      error instanceof Error ? error.message : String(error),
    );
  }
}

function load(input: Input, cutAt = input.reply.length): void {
  reply.value = input.reply;
  schema.value = input.schema;
  moveCut(cutAt);
  judge();
}

function replay(): void {
  const [stream, step] = [new Stream(), Math.ceil(reply.value.length / MOST_TICKS)];
  moveCut(0);
  play.textContent = "Cut it here";
  replaying = setInterval(() => {
    const from = cut.valueAsNumber;
    moveCut(from + step);
    stream.feed(reply.value.slice(from, cut.valueAsNumber));
    if (cut.value === cut.max) judge();
    else showArriving(reply.value.slice(0, cut.valueAsNumber), stream.value);
  }, TICK_MS);
}

/** A browser sends no fragment to any server. */
async function share(): Promise<void> {
  const fields = new URLSearchParams({ reply: reply.value, schema: schema.value, cut: cut.value });
  history.replaceState(null, "", `#${fields}`);
  try {
    await navigator.clipboard.writeText(location.href);
    byId("shared").textContent = "Copied.";
  } catch {
    byId("shared").textContent = "The link is in the address bar.";
  }
}

function loadLink(): void {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [linked, cutAt] = [fields.get("reply"), Number.parseInt(fields.get("cut") ?? "", 10)];
  if (linked === null) load(Object.values(EXAMPLES)[0] as Input);
  else load({ reply: linked, schema: fields.get("schema") ?? "" }, cutAt >= 0 ? cutAt : undefined);
}

for (const [name, example] of Object.entries(EXAMPLES)) {
  const button = element("button", "", name);
  button.addEventListener("click", () => load(example));
  byId("examples").append(button);
}
reply.addEventListener("input", () => {
  moveCut(reply.value.length);
  judge();
});
cut.addEventListener("input", () => {
  moveCut(cut.valueAsNumber);
  judge();
});
schema.addEventListener("input", judge);
play.addEventListener("click", () => (replaying === undefined ? replay() : judge()));
byId("share").addEventListener("click", share);
addEventListener("hashchange", loadLink);
loadLink();
