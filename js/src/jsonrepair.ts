/** A drop-in for the package `jsonrepair`. Like that, it guesses silently. */

import { engine } from "./core-engine.js";
import { NoValue } from "./errors.js";

export class JSONRepairError extends Error {
  position: number;

  constructor(message: string, position: number) {
    super(`${message} at position ${position}`);
    this.position = position;
  }
}

export function jsonrepair(text: string): string {
  try {
    return engine.best(text, engine.plain());
  } catch (error) {
    if (error instanceof NoValue) throw new JSONRepairError("No JSON value found", text.length);
    throw error instanceof RangeError ? new JSONRepairError(error.message, 0) : error;
  }
}
