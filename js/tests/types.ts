/** `tsc` fails if a result does not have its schema's type. */

import { wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { Calls, gate, gateAsync, Stream } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";
import { z } from "zod";

const schema = z.object({ on: z.string().transform((day) => new Date(day)) });
export const dates: Date[] = [gate("", schema).on, new Stream(schema).result().on];
// @ts-expect-error With no Standard Schema, nothing is known of the value.
gate("", { type: "object" }).on;
wrapLanguageModel({ model: new MockLanguageModelV4(), middleware: jmendMiddleware() });

export const later: Promise<{ on: Date }> = gateAsync("", schema, { retryWith: async () => "" });

const nested = new Stream(z.object({ lines: z.array(z.object({ item: z.string() })) }));
export const item: string | undefined = nested.snapshot()?.lines?.[0]?.item;
// @ts-expect-error It may not have arrived.
nested.snapshot()?.lines.length;

const calls = new Calls([
  { name: "book", inputSchema: schema },
  { type: "function", function: { name: "count", parameters: z.object({ n: z.int() }) } },
]);
for (const call of calls.finish().approved ?? []) {
  if (call.name === "book") dates.push(call.parsed.on);
  // @ts-expect-error That is the other tool's.
  else dates.push(call.parsed.on, new Date(call.parsed.n));
}
