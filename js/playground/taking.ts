/** The ways to take a result out of the page. */

import { byId, element, setText } from "./dom.js";
import { shown } from "./view.js";

const json = (): string => shown?.json?.trim() ?? "";

async function copy(what: string, text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    setText("taken", `Copied the ${what}.`);
  } catch {
    setText("taken", "The browser does not let this page copy.");
  }
}

function download(): void {
  const link = element("a", "");
  link.href = URL.createObjectURL(new Blob([`${json()}\n`], { type: "application/json" }));
  link.download = shown?.feedback === null ? "value.json" : "refused-value.json";
  link.click();
  URL.revokeObjectURL(link.href);
}

function selectOnlyItself(this: HTMLElement, event: KeyboardEvent): void {
  if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  getSelection()?.selectAllChildren(this);
}

/** A long value is shown with a gap, which must not go into a copy of all of it. */
function copyWholeValue(event: ClipboardEvent): void {
  const box = byId("value");
  const range = getSelection()?.rangeCount ? getSelection()?.getRangeAt(0) : undefined;
  if (shown === undefined || range?.toString() !== box.textContent) return;
  event.preventDefault();
  event.clipboardData?.setData("text/plain", json());
}

export function offerTaking(): void {
  byId("copy-value").addEventListener("click", () => copy("value", json()));
  byId("copy-feedback").addEventListener("click", () => copy("feedback", shown?.feedback ?? ""));
  byId("download").addEventListener("click", download);
  byId("value").addEventListener("copy", copyWholeValue);
  for (const id of ["marked", "value", "feedback", "command"])
    byId(id).addEventListener("keydown", selectOnlyItself);
}
