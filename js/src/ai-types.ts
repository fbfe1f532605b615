/** The parts of the AI SDK's types that the middleware handles. */

import type { LanguageModelMiddleware } from "ai";

type Wrapped<Name extends "wrapGenerate" | "wrapStream"> = NonNullable<
  LanguageModelMiddleware[Name]
>;
export type Params = Parameters<Wrapped<"wrapGenerate">>[0]["params"];
export type Generated = Awaited<ReturnType<Wrapped<"wrapGenerate">>>;
export type Part =
  Awaited<ReturnType<Wrapped<"wrapStream">>>["stream"] extends ReadableStream<infer P> ? P : never;
export type ToolCall = Extract<Part, { type: "tool-call" }>;
export type Ending = Pick<Generated, "finishReason" | "usage">;
export type TextPart = Extract<Part, { type: `text-${string}` }>;
export type Finish = Extract<Part, { type: "finish" }>;
export type Usage = Generated["usage"];
