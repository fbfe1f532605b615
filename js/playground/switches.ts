/** A switch for each rule that refused, which does what `--allow` does. */

import { byId, element } from "./dom.js";

const switches = (): HTMLInputElement[] => [...byId("switches").querySelectorAll("input")];

export function allowed(): string[] {
  return switches()
    .filter((each) => each.checked)
    .map((each) => each.value);
}

export function clearSwitches(): void {
  byId("switches").replaceChildren();
  byId("allowing").hidden = true;
}

/** Those that are there stay, so that one can be switched back. */
export function addSwitches(rules: string[], hasSchema: boolean): void {
  const known = switches().map((each) => each.value);
  for (const rule of new Set(rules)) {
    if (known.includes(rule)) continue;
    const box = Object.assign(element("input", ""), { type: "checkbox", role: "switch" });
    box.value = rule;
    byId("switches").append(element("label", "", box, `Allow ${rule}`));
  }
  byId("allowing").hidden = switches().length === 0;
  byId("command").textContent = commandLine(allowed(), hasSchema);
}

function commandLine(rules: string[], hasSchema: boolean): string {
  const allow = rules.length > 0 ? ` --allow ${rules.join(",")}` : "";
  const schema = hasSchema ? " --schema schema.json" : "";
  return `jmend --for-execution${allow}${schema} reply.txt`;
}
