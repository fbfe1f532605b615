/** A drop-in for the package `jsonrepair`. Like that, it guesses silently. */

import { NoValue } from "./errors.js";
import { bestJson } from "./values.js";

export class JSONRepairError extends Error {
  position: number;

  constructor(message: string, position: number) {
    super(`${message} at position ${position}`);
    this.position = position;
  }
}

export function jsonrepair(text: string): string {
  try {
    return bestJson(text);
  } catch (error) {
    if (error instanceof NoValue) throw new JSONRepairError("No JSON value found", text.length);
    throw error instanceof RangeError ? new JSONRepairError(error.message, 0) : error;
  }
}
