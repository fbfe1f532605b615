/** `tsc` fails if a result does not have its schema's type. */

import { wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { gate, Stream } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";
import { z } from "zod";

const schema = z.object({ on: z.string().transform((day) => new Date(day)) });
export const dates: Date[] = [gate("", schema).on, new Stream(schema).result().on];
// @ts-expect-error With no Standard Schema, nothing is known of the value.
gate("", { type: "object" }).on;
wrapLanguageModel({ model: new MockLanguageModelV4(), middleware: jmendMiddleware() });
