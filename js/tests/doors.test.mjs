// One judge behind every door: the same verdict for a text, and the same approval for calls.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { generateText, isStepCount, jsonSchema, tool, wrapLanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import * as full from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";
import * as core from "jmend/core";
import { z } from "zod";

const { Calls, gate, Refused } = full;
const { schema, limit, turns, endings } = JSON.parse(readFileSync("corpus/door-calls.json"));
const UNIFIED = {
  tool_calls: "tool-calls",
  stop: "stop",
  length: "length",
  content_filter: "content-filter",
};

function passed(work) {
  try {
    return [work()];
  } catch (error) {
    if (error.name === "Refused" || error.name === "NoValue" || error instanceof RangeError)
      return null;
    throw error;
  }
}

test("each function gives the verdict of the library", () => {
  const cases = execFileSync("target/debug/door_cases", { encoding: "utf8", maxBuffer: 1 << 26 });
  for (const line of cases.trimEnd().split("\n")) {
    const { text, allow, deny, passed: json } = JSON.parse(line);
    const [options, expected] = [{ allow, deny }, json && [core.parse(json)]];
    const body = JSON.stringify({
      choices: [{ message: { content: text }, finish_reason: "stop" }],
    });
    const stream = new full.Stream(null, options);
    stream.feed(text);
    const doors = [
      () => gate(text, null, options),
      () => core.gate(text, options),
      () => gate(body, null, { ...options, provider: "auto" }),
      () => stream.result(),
    ];
    for (const door of doors) assert.deepEqual(passed(door), expected, line);
  }
});

function byCalls(turn, { reason, tokens }, options) {
  const calls = new Calls(
    { tools: [{ name: "remove", parameters: schema }], max_tokens: limit },
    options,
  );
  const made = turn.map((input) => ({ function: { name: "remove", arguments: input } }));
  const choice = { message: { tool_calls: made }, finish_reason: reason };
  calls.feed({ choices: [choice], usage: { completion_tokens: tokens } });
  const response = calls.finish();
  return [
    (response.approved ?? []).map((call) => call.arguments),
    response.calls.some(({ feedback }) => feedback?.includes("write less")),
  ];
}

function generated(turn, { reason, tokens }) {
  return {
    content: turn.map((input, place) => ({
      type: "tool-call",
      toolCallId: `c${place}`,
      toolName: "remove",
      input,
    })),
    finishReason: { unified: UNIFIED[reason] ?? "other", raw: reason ?? undefined },
    usage: { inputTokens: { total: 1 }, outputTokens: { total: tokens } },
    warnings: [],
  };
}

async function byMiddleware(turn, ending, options, steps = 1) {
  const [ran, feedback] = [[], []];
  const onOutcome = (outcome) => feedback.push(outcome.feedback);
  await generateText({
    model: wrapLanguageModel({
      model: new MockLanguageModelV4({ doGenerate: async () => generated(turn, ending) }),
      middleware: jmendMiddleware({ ...options, onOutcome }),
    }),
    prompt: "Tidy up.",
    maxOutputTokens: limit,
    tools: {
      remove: tool({ inputSchema: jsonSchema(schema), execute: async (input) => ran.push(input) }),
    },
    stopWhen: isStepCount(steps),
  });
  return [ran, feedback.some((text) => text?.includes("write less"))];
}

test("the middleware approves the calls that Calls does, at the same strictness", async () => {
  for (const [forCalls, forAgents] of [
    [{ allow: ["loose-fit"] }, {}],
    [{}, { deny: ["loose-fit"] }],
  ]) {
    for (const [turn, ending] of turns.flatMap((turn) => endings.map((ending) => [turn, ending]))) {
      const [expected, asksForLess] = byCalls(turn, ending, forCalls);
      const [ran, toldLess] = await byMiddleware(turn, ending, forAgents);
      assert.deepEqual(ran, expected, JSON.stringify([turn, ending]));
      // The SDK has one word for a reason that is unknown and for none.
      if (ending.reason !== null)
        assert.equal(toldLess, asksForLess, JSON.stringify([turn, ending]));
    }
  }
});

test("a fourth refused step in a row ends the run", async () => {
  await byMiddleware(['{"path": "a'], endings[0], {}, 3);
  await assert.rejects(byMiddleware(['{"path": "a'], endings[0], {}, 4), Refused);
});

const german = { source: "Summe 1.200 EUR, Datum 03/04/2026, 14:30", locale: "de-DE" };

test("the source check sees what a schema makes of a value", () => {
  for (const [text, kind] of [
    ['{"n": "1.200"}', z.object({ n: z.coerce.number() })],
    ['{"n": true}', z.object({ n: z.coerce.number() })],
    ['{"n": "none"}', z.object({ n: z.string().transform(Number) })],
    ['{"d": "03/04/2026"}', z.object({ d: z.coerce.date() })],
    ['{"n": "1.200"}', z.object({ n: z.string() }).transform(({ n }) => ({ total: Number(n) }))],
  ]) {
    assert.throws(() => gate(text, kind, { ...german, noCoerce: true }), Refused, text);
  }
  assert.deepEqual(gate('{"n": "1.200"}', z.object({ n: z.coerce.number() }), german), { n: 1200 });
});

test("a conversion that the source bears out passes, in any time zone", () => {
  const kind = z.object({ n: z.coerce.number(), d: z.coerce.date(), copies: z.int().default(7) });
  const zone = process.env.TZ;
  for (process.env.TZ of ["UTC", "America/New_York", "Asia/Kolkata"]) {
    for (const d of ["2026-04-03", "3 April 2026", "2026-04-03T14:30:00", "2026-04-03T14:30:00Z"]) {
      const value = gate(JSON.stringify({ n: "1200", d }), kind, german);
      assert.deepEqual(value, { n: 1200, d: new Date(d), copies: 7 });
    }
  }
  if (zone === undefined) delete process.env.TZ;
  else process.env.TZ = zone;
});

test("options in the place of a schema are an error", () => {
  const total = z.object({ total: z.number() });
  for (const options of [
    { schema: total },
    { name: "bill", schema: total },
    { type: "object", properties: { total: z.number() } },
    { schema: { type: "object" }, source: "Total 5" },
    { allow: ["cut-off"] },
  ]) {
    assert.throws(() => gate('{"total": 999}', options), TypeError);
    assert.throws(() => new full.Stream(options), TypeError);
  }
  assert.throws(() => gate("{}", null, "strict"), TypeError);
});
