/** Text as the engine takes it. */

import { stringify } from "./json.js";
import type { Reply, Text } from "./types.js";

const encoder = new TextEncoder();
const LONE_SURROGATE = /\p{Surrogate}/u;
const INVALID_BYTE = 0xff;
const MOST_SCRATCH = 4 << 20;
let scratch = new Uint8Array(0);

/**
 * The bytes are good until the next call. `TextEncoder` would replace a lone surrogate silently;
 * as an invalid byte, it is recorded.
 */
export function bytesOf(text: Text): Uint8Array {
  if (typeof text !== "string") {
    if (ArrayBuffer.isView(text))
      return new Uint8Array(text.buffer, text.byteOffset, text.byteLength);
    throw new TypeError(
      `the text must be a string or a Uint8Array, not ${text === null ? "null" : typeof text}`,
    );
  }
  const room = 3 * text.length + 1;
  if (scratch.length < room && room <= MOST_SCRATCH) scratch = new Uint8Array(2 * room);
  const bytes = scratch.length < room ? new Uint8Array(room) : scratch;
  let length = 0;
  for (const piece of text.isWellFormed?.() ? [text] : text.split(LONE_SURROGATE)) {
    length += encoder.encodeInto(piece, bytes.subarray(length)).written;
    bytes[length++] = INVALID_BYTE;
  }
  return bytes.subarray(0, length - 1);
}

/** Whether it is a response or an event that a client has parsed. */
export function isParsed(reply: unknown): reply is object {
  return typeof reply === "object" && reply !== null && !ArrayBuffer.isView(reply);
}

export function asText(reply: Reply): Text {
  if (!isParsed(reply)) return reply;
  if ("then" in reply) throw new TypeError("the reply is a promise; await it first");
  return stringify(reply);
}

/** Keeps the first half of a surrogate pair until the next chunk shows whether it has a second. */
export class Chunks {
  #half = "";

  next(chunk: Reply): Uint8Array {
    if (isParsed(chunk)) return bytesOf(asText(chunk));
    if (typeof chunk !== "string") {
      const bytes = bytesOf(chunk);
      return this.#half ? Uint8Array.from([...this.rest(), ...bytes]) : bytes;
    }
    const text = this.#half + chunk;
    this.#half = text.charCodeAt(text.length - 1) >> 10 === 0xd800 >> 10 ? text.slice(-1) : "";
    return bytesOf(this.#half ? text.slice(0, -1) : text);
  }

  rest(): Uint8Array {
    const half = this.#half;
    this.#half = "";
    return bytesOf(half);
  }
}
