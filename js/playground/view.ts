/** Shows a verdict, and all that goes with it. */

import type { Outcome } from "../src/index.js";
import { stringify } from "../src/json.js";
import { byId, element, setText, shortened } from "./dom.js";
import { marked } from "./marks.js";
import { notesOf } from "./notes.js";
import { reasons } from "./reasons.js";

interface Banner {
  tone: "" | "pass" | "lossy" | "finding";
  title: string;
  why: string;
}

/** In characters. Copy and Download give all of it. */
const MOST_SHOWN = 20_000;
const MOST_SHOWN_IN_REPLAY = 2_000;

/** The outcome that is shown. */
export let shown: Outcome | undefined;

function bannerOf(outcome: Outcome, allowed: string[]): Banner {
  if (outcome.feedback !== null) return { tone: "lossy", title: "Refused", why: cause(outcome) };
  if (allowed.length > 0) {
    const why = `The gate would refuse it for ${allowed.join(", ")}.`;
    return { tone: "finding", title: "Passed, since you allowed it", why };
  }
  if (outcome.verdict === "accept") {
    const why = "It is strict JSON, and nothing in it gives reason for doubt.";
    return { tone: "pass", title: "Safe to act on", why };
  }
  const why = "Every repair has only one sensible reading.";
  return { tone: "pass", title: "Repaired, and safe to act on", why };
}

function cause({ verdict, complete, objections }: Outcome): string {
  if (verdict === "reject") return "The reply holds no value.";
  if (!complete) return "The reply is cut off, and its rest is unknown.";
  if (objections.every(({ name }) => name === "schema"))
    return "The value does not fit the schema.";
  return "Acting on this would be a guess.";
}

function showBanner({ tone, title, why }: Banner, verdict = ""): void {
  byId("verdict").className = tone;
  setText("title", title);
  setText("why", why);
  setText("name", verdict);
}

function showValue(title: string, json: string, most: number): void {
  setText("value-title", title);
  byId("value").replaceChildren(...shortened(json, most));
}

function setOutcome(outcome: Outcome | undefined): void {
  shown = outcome;
  byId("takes").hidden = outcome?.json == null;
  byId("told").hidden = outcome?.feedback == null;
  setText("feedback", outcome?.feedback ?? "");
  setText("taken", "");
  byId("pointed").replaceChildren();
  byId("reasons").replaceChildren();
}

export function showMessage(banner: Banner): void {
  setOutcome(undefined);
  showBanner(banner);
  byId("marked").replaceChildren();
  showValue("Value", "", MOST_SHOWN);
}

export function showArriving(text: string, value: unknown): void {
  setOutcome(undefined);
  const why = "A value can be shown at once. The verdict needs the end.";
  showBanner({ tone: "", title: "Arriving", why });
  byId("marked").replaceChildren(...shortened(text, MOST_SHOWN_IN_REPLAY));
  showValue("Value so far", value === undefined ? "" : stringify(value), MOST_SHOWN_IN_REPLAY);
}

export function showOutcome(
  outcome: Outcome,
  text: { sent: string; unsent: string },
  allowed: string[],
): void {
  setOutcome(outcome);
  showBanner(bannerOf(outcome, allowed), outcome.verdict);
  const notes = notesOf(outcome);
  const unsent = element("span", "unsent", ...shortened(text.unsent, MOST_SHOWN));
  byId("marked").replaceChildren(...marked(text.sent, notes), unsent);
  const title = outcome.verdict === "review" ? "Best reading, which the gate withholds" : "Value";
  showValue(title, outcome.json?.trim() ?? "", MOST_SHOWN);
  byId("reasons").append(...reasons(outcome, notes));
}
