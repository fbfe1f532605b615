/** Keeps the parts of a response in their order, though its calls wait for the gate. */

import type { Part } from "./ai-types.js";
import type { Draft, Sent } from "./step.js";

/** They say nothing of the content, so they never wait. */
const ASIDES = ["stream-start", "response-metadata", "raw", "error"];
const PIECE = /^(text|reasoning)-(start|delta|end)$/;

/** Each draft becomes what the gate made of it. A call that has no draft goes last. */
export function placed<P extends { type: string }>(
  parts: readonly (P | Draft)[],
  calls: readonly Sent[],
  write: (sent: Sent) => P[],
): P[] {
  const byDraft = new Map(calls.map((sent) => [sent.draft, sent]));
  const inPlace = parts.flatMap((part) => {
    if ("type" in part) return [part];
    const sent = byDraft.get(part);
    return sent ? write(sent) : [];
  });
  return [...inPlace, ...calls.filter(({ draft }) => !draft).flatMap(write)];
}

/** The parts of one stream. What starts after a call waits with it. */
export class Order {
  readonly #waiting: (Part | Draft)[] = [];
  /** Each open text and reasoning, with the part that would close it. */
  readonly #open = new Map<string, { end: Part; waits: boolean }>();

  addCall(draft: Draft): void {
    this.#waiting.push(draft);
  }

  /** Gives those of `parts` that may go out now. */
  add(parts: readonly Part[]): Part[] {
    const now: Part[] = [];
    for (const part of parts) (this.#mustWait(part) ? this.#waiting : now).push(part);
    return now;
  }

  /** Gives all that waited, and closes what is open. */
  end(calls: readonly Sent[]): Part[] {
    const unclosed = [...this.#open.values()].map(({ end }) => end);
    return [...placed(this.#waiting, calls, streamed), ...unclosed];
  }

  #mustWait(part: Part): boolean {
    const isAfterCall = this.#waiting.length > 0;
    const [, kind, phase] = PIECE.exec(part.type) ?? [];
    if (!kind || !("id" in part)) return isAfterCall && !ASIDES.includes(part.type);
    const key = `${kind} ${part.id}`;
    if (phase === "start") {
      const end = { type: `${kind}-end`, id: part.id } as Part;
      this.#open.set(key, { end, waits: isAfterCall });
    }
    const waits = this.#open.get(key)?.waits ?? isAfterCall;
    if (phase === "end") this.#open.delete(key);
    return waits;
  }
}

function streamed({ call, draft }: Sent): Part[] {
  const { toolCallId: id, toolName, input, dynamic, providerMetadata } = call;
  const inputEncoding = draft?.isText ? "text" : undefined;
  return [
    { type: "tool-input-start", id, toolName, dynamic, providerMetadata, inputEncoding },
    { type: "tool-input-delta", id, delta: input },
    { type: "tool-input-end", id },
    call,
  ];
}
