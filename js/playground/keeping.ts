/** Keeps an input in a link, and across a reload. A browser sends no fragment to any server. */

import type { Input } from "./examples.js";

export interface State extends Input {
  /** Where the reply is cut. */
  cut: number;
}

/** Firefox opens no longer address. */
const LONGEST_LINK = 1 << 20;
const STORED_AS = "jmend-input";

function written({ reply, schema, cut }: State): string {
  return String(new URLSearchParams({ reply, schema, cut: String(cut) }));
}

function read(text: string): State | undefined {
  const fields = new URLSearchParams(text);
  const reply = fields.get("reply");
  if (reply === null) return undefined;
  const cut = Number.parseInt(fields.get("cut") ?? "", 10);
  return { reply, schema: fields.get("schema") ?? "", cut: cut >= 0 ? cut : reply.length };
}

export const linked = (): State | undefined => read(location.hash.slice(1));

/** Gives what to tell the user. */
export async function share(state: State): Promise<string> {
  const link = new URL(`#${written(state)}`, location.href).href;
  if (link.length > LONGEST_LINK) return "This input is too long for a link.";
  history.replaceState(null, "", link);
  try {
    await navigator.clipboard.writeText(link);
    return "Copied.";
  } catch {
    return "The link is in the address bar.";
  }
}

/** After an edit, the address would bring back the older input. */
export function dropLink(): void {
  if (location.hash !== "") history.replaceState(null, "", location.href.split("#")[0]);
}

/** For this tab only. Gives false if the storage is full or switched off. */
export function store(state: State): boolean {
  try {
    sessionStorage.removeItem(STORED_AS);
    sessionStorage.setItem(STORED_AS, JSON.stringify(state));
    return true;
  } catch {
    return false;
  }
}

export function stored(): State | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}
