/** Repairs the JSON that language models write, records every repair, and gates what is safe to act on. */

export {
  type Approved,
  type Call,
  Calls,
  type CallsOptions,
  type CallsResponse,
  type PartialCall,
} from "./calls.js";
export { NoValue, Refused } from "./errors.js";
export { gate, gateAsync, repair, repairAsync, Stream } from "./full.js";
export type {
  Finding,
  Options,
  Outcome,
  Output,
  PartialOf,
  RepairRecord,
  Reply,
  Report,
  RetryOptions,
  Schema,
  StreamEvent,
  Text,
  Verdict,
} from "./types.js";
export { parse } from "./values.js";
