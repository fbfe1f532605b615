/** Structured output as one streamed text part, however many requests it takes. */

import type { Part, TextPart } from "./ai-types.js";
import { Chunks } from "./bytes.js";
import type * as glue from "./generated/full.js";

const ID = "jmend-output";

/** The SDK makes partials of what goes out. That cannot be parsed whole until the gate has closed it. */
export class OutputText {
  #preview: glue.Preview;
  #chunks = new Chunks();
  #isOpen = false;
  #hasSent = false;
  /** An earlier reply's text has gone out, so this one's waits to be written as changes to it. */
  #isOvertaken = false;
  /** It may point to the stored message, so only that of the reply which passes goes out. */
  #metadata: TextPart["providerMetadata"];

  constructor(preview: glue.Preview) {
    this.#preview = preview;
  }

  /** Gives what may go out now. */
  take(part: TextPart): Part[] {
    this.#metadata = part.providerMetadata ?? this.#metadata;
    const isShown = part.type === "text-delta" && !this.#isOvertaken;
    return this.#write(isShown ? this.#preview.push(this.#chunks.next(part.delta)) : "");
  }

  /** The reply was refused, and another is coming. */
  startAgain(preview = this.#preview): void {
    this.#metadata = undefined;
    this.#chunks = new Chunks();
    this.#isOvertaken = this.#hasSent;
    if (!this.#hasSent) this.#preview = preview;
  }

  /** Closes it with the gate's value or, in a step with calls, with the text as it was. */
  end(text: string, isValue: boolean): Part[] {
    const rest = this.#preview.rest(text);
    if (rest === undefined && isValue) {
      const error = new Error(`the output that has streamed cannot be changed into ${text}`);
      return [...this.abandon(), { type: "error", error }];
    }
    const last = text ? this.#write(rest ?? text) : [];
    const end: Part = { type: "text-end", id: ID, providerMetadata: this.#metadata };
    return this.#isOpen ? [...last, end] : [];
  }

  /** Closes it with no value. */
  abandon(): Part[] {
    return this.#isOpen ? [{ type: "text-end", id: ID }] : [];
  }

  #write(delta: string): Part[] {
    const parts: Part[] = this.#isOpen ? [] : [{ type: "text-start", id: ID }];
    if (delta) parts.push({ type: "text-delta", id: ID, delta });
    this.#isOpen = true;
    this.#hasSent ||= delta !== "";
    return parts;
  }
}
