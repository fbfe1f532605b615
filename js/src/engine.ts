/** A module that gives verdicts. */

import { bytesOf } from "./bytes.js";
import { deferredRefusal } from "./errors.js";
import { Module } from "./module.js";
import type { CoreOptions, Outcome, Text } from "./types.js";

export interface NativeLive {
  feed(chunk: Uint8Array): string;
  /** The core module reads no responses. */
  feed_response?(chunk: Uint8Array, isEvent: boolean): string;
  finish(): string;
}

export interface NativeGate {
  passed(input: Uint8Array): string | undefined;
  gate(input: Uint8Array): string;
  repair(input: Uint8Array): string;
  live(hasCloses: boolean): NativeLive;
  free(): void;
}

/** Compiled settings, and what becomes of a value that passes them. */
export interface Prepared<Gate = NativeGate> {
  gate: Gate;
  /** Throws what a validator threw meanwhile. */
  settle?(): void;
  /** The value as its schema gives it, if that transforms it. */
  result?(value: unknown): unknown;
  /** Frees what was made for this use alone. */
  release?(): void;
}

export class Engine<Gate extends NativeGate> extends Module<Gate> {
  repair(text: Text, prepared: Prepared): Outcome {
    return this.outcome(using(prepared, (gate) => gate.repair(bytesOf(text))));
  }

  gate(text: Text, prepared: Prepared): unknown {
    const json = this.attempt(() => using(prepared, (gate) => gate.gate(bytesOf(text))));
    return resultOf(this.value(json), prepared);
  }

  /** With no schema, a text can be judged again, so the reasons wait until someone reads them. */
  gatePlain(text: Text, options: CoreOptions): unknown {
    const gate = this.plain(options);
    if (typeof text !== "string") return this.gate(text, { gate });
    const json = this.attempt(() => gate.passed(bytesOf(text)));
    if (json !== undefined) return this.value(json);
    const { allow = [], deny = [] } = options;
    const asGiven = { ...options, allow: [allow].flat(), deny: [deny].flat() };
    throw deferredRefusal(() => this.repair(text, { gate: this.plain(asGiven) }));
  }
}

function using<T>(prepared: Prepared, work: (gate: NativeGate) => T): T {
  try {
    return work(prepared.gate);
  } finally {
    prepared.release?.();
    prepared.settle?.();
  }
}

export function resultOf(value: unknown, prepared: Prepared): unknown {
  return prepared.result ? prepared.result(value) : value;
}
