import assert from "node:assert/strict";
import { test } from "node:test";
import { generateText, isStepCount, Output, streamText, tool, wrapLanguageModel } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV4 } from "ai/test";
import { Refused } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";
import { jsonrepair } from "jsonrepair";
import { z } from "zod";

const [GOOD, CUT, CLOSED] = [
  '{"path": "build/cache"}',
  '{"path": "build/ca',
  '{"path": "build/ca"}',
];
const SIGNED = { google: { thoughtSignature: "c2ln" } };
const schema = z.object({ path: z.string(), depth: z.int().optional() });
const DONE = { text: "Done." };

function generated(
  { text, calls = [], reason = calls.length ? "tool-calls" : "stop", tokens = 5 },
  turn,
) {
  const made = calls.map((input, place) => ({
    type: "tool-call",
    toolCallId: `${turn}.${place}`,
    toolName: "remove",
    input,
    providerMetadata: SIGNED,
  }));
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: tokens } };
  return {
    content: [...(text ? [{ type: "text", text }] : []), ...made],
    finishReason: { unified: reason, raw: undefined },
    usage,
    warnings: [],
  };
}

function parts(say, turn) {
  const { content, finishReason, usage } = generated(say, turn);
  const each = content.flatMap((part) => {
    const [kind, id] = part.type === "text" ? ["text", "t"] : ["tool-input", part.toolCallId];
    const deltas = (part.text ?? part.input)
      .match(/.{1,3}/gs)
      .map((delta) => ({ type: `${kind}-delta`, id, delta }));
    const ends = say.breaks
      ? []
      : [{ type: `${kind}-end`, id }, ...(kind === "text" ? [] : [part])];
    return [{ type: `${kind}-start`, id, toolName: part.toolName }, ...deltas, ...ends];
  });
  return [
    { type: "stream-start", warnings: [] },
    ...each,
    ...(say.reason === null ? [] : [{ type: "finish", finishReason, usage }]),
  ];
}

/** Runs an agent, which also has the documented repair hook, on a script of replies. */
async function run(streams, script, options, settings) {
  const [ran, prompts] = [[], []];
  const next = ({ prompt }) => [script[prompts.push(prompt) - 1], prompts.length];
  const model = new MockLanguageModelV4({
    doGenerate: async (params) => generated(...next(params)),
    doStream: async (params) => ({ stream: convertArrayToReadableStream(parts(...next(params))) }),
  });
  const result = await (streams ? streamText : generateText)({
    model: wrapLanguageModel({ model, middleware: jmendMiddleware(options) }),
    prompt: "Tidy up.",
    maxOutputTokens: 100,
    tools: { remove: tool({ inputSchema: schema, execute: async (input) => ran.push(input) }) },
    repairToolCall: async ({ toolCall }) => ({ ...toolCall, input: jsonrepair(toolCall.input) }),
    stopWhen: isStepCount(5),
    onError: () => {},
    ...settings,
  });
  if (streams) await result.consumeStream();
  const answers = (prompts[1] ?? [])
    .filter(({ role }) => role === "tool")
    .flatMap(({ content }) => content.map(({ output }) => output.value));
  return { result, ran, prompts, answers };
}

for (const streams of [false, true]) {
  const form = streams ? "streamed" : "whole";

  test(`${form}: a repairable call runs once, on the right value`, async () => {
    const verdicts = [];
    const onOutcome = ({ verdict }, name) => verdicts.push([name, verdict]);
    const { ran, prompts, result } = await run(
      streams,
      [{ text: "On it.", calls: ["{'path': 'a', depth: '2',}", GOOD] }, DONE],
      { onOutcome },
    );
    assert.deepEqual(ran, [{ path: "a", depth: 2 }, { path: "build/cache" }]);
    assert.deepEqual(verdicts, [
      ["remove", "accept_after_repair"],
      ["remove", "accept"],
    ]);
    const [text, call] = prompts[1][1].content;
    assert.deepEqual(
      [text.text, call.toolCallId, call.providerOptions, await result.text],
      ["On it.", "1.0", SIGNED, "Done."],
    );
  });

  test(`${form}: a cut call never runs, whatever the finish reason`, async () => {
    const reasons = [
      "tool-calls",
      "stop",
      "length",
      "content-filter",
      "error",
      "interrupted",
      "other",
    ];
    const cuts = [
      ...reasons.map((reason) => ({ calls: [GOOD, CUT], reason })),
      ...reasons.slice(2).map((reason) => ({ calls: [CLOSED], reason })),
      { calls: [CLOSED], tokens: 100 },
      ...(streams
        ? [
            { calls: [CLOSED], reason: null },
            { calls: [CLOSED], breaks: true },
          ]
        : []),
    ];
    for (const cut of cuts) {
      const { ran, prompts } = await run(streams, [cut, DONE]);
      assert.ok(ran.length === 0 && prompts.length > 0, JSON.stringify(cut));
    }
  });

  test(`${form}: the model gets the feedback, and goes on`, async () => {
    for (const [refused, feedback] of [
      [{ calls: [CUT] }, /^The call was not run. .*cut off at \/path/],
      [{ calls: [CLOSED], reason: "length" }, /cut off/],
      [{ calls: [GOOD, '{"path": "a", "depth": 2.5}'] }, /At \/depth/],
    ]) {
      const { ran, answers, prompts } = await run(streams, [refused, { calls: [GOOD] }, DONE]);
      assert.deepEqual(
        [ran, prompts[1][1].content[0].providerOptions],
        [[{ path: "build/cache" }], SIGNED],
      );
      assert.match(answers[0], feedback);
    }
  });

  test(`${form}: calls are lifted out of the text`, async () => {
    const written = `On it.\n<tool_call>{"name": "remove", "arguments": ${GOOD}}</tool_call>`;
    const { ran, prompts } = await run(streams, [{ text: written }, DONE], { inText: true });
    assert.deepEqual([ran, prompts[1][1].content[0].text], [[{ path: "build/cache" }], "On it.\n"]);
    assert.deepEqual(
      (await run(streams, [{ text: written.slice(0, -18) }, DONE], { inText: true })).ran,
      [],
    );
    assert.equal(
      await (await run(streams, [{ text: "a <too" }], { inText: true })).result.text,
      "a <too",
    );
    assert.equal(await (await run(streams, [{ text: written }])).result.text, written);
  });

  test(`${form}: structured output is repaired, asked for again, or refused`, async () => {
    const errors = [];
    const settings = {
      tools: undefined,
      output: Output.object({ schema }),
      onError: ({ error }) => errors.push(error),
    };
    const output = async (...texts) =>
      (
        await run(
          streams,
          texts.map((text) => ({ text })),
          {},
          settings,
        )
      ).result.output;
    assert.deepEqual(await output("```json\n{path: 'a', depth: '2'}\n```"), {
      path: "a",
      depth: 2,
    });
    assert.deepEqual(await output(CUT, GOOD), { path: "build/cache" });
    await assert.rejects(
      output(CUT, CUT),
      (error) => (streams ? errors[0] : error) instanceof Refused,
    );
    const { prompts } = await run(streams, [{ text: CUT }, { text: GOOD }], {}, settings);
    assert.match(prompts[1].at(-1).content[0].text, /cut off at \/path/);
  });
}

const SETTINGS = { prompt: [], tools: [{ type: "function", name: "remove", inputSchema: {} }] };

async function through(script, params = SETTINGS) {
  const model = new MockLanguageModelV4({
    doStream: async () => ({ stream: convertArrayToReadableStream(script.shift()) }),
    doGenerate: async () => script.shift(),
  });
  const gated = wrapLanguageModel({ model, middleware: jmendMiddleware() });
  if (!Array.isArray(script[0])) return (await gated.doGenerate(params)).content;
  const sent = [];
  for await (const part of (await gated.doStream(params)).stream) sent.push(part);
  return sent;
}

test("reasoning and calls keep their order", async () => {
  const result = generated({ calls: [GOOD, "{path: 'b'}"] }, 1);
  const [first, second] = result.content;
  const thought = { type: "reasoning", text: "Hm." };
  const whole = await through([{ ...result, content: [thought, first, thought, second] }]);
  assert.deepEqual(
    whole.map(({ type }) => type),
    ["reasoning", "tool-call", "reasoning", "tool-call"],
  );

  const thinking = ["start", "end"].map((phase) => ({ type: `reasoning-${phase}`, id: "r" }));
  const given = [...thinking, first, ...thinking, second, { ...result, type: "finish" }];
  const sent = (await through([given])).filter(({ type }) => !type.startsWith("tool-input"));
  assert.deepEqual(
    sent.map(({ type }) => type),
    given.map(({ type }) => type),
  );
});

test("every part that is opened is closed, and only the reply that passes is pointed to", async () => {
  const stored = (id, say) =>
    parts(say, 1).map((part) => ({ ...part, providerMetadata: { openai: { itemId: id } } }));
  const broken = [
    { type: "reasoning-start", id: "r" },
    ...stored("refused", { text: CUT, breaks: true }),
  ];
  const sent = await through([broken, stored("passed", { text: GOOD })], {
    prompt: [],
    responseFormat: { type: "json" },
  });
  const edges = sent.filter(({ type }) => /^(text|reasoning)-(start|end)/.test(type));
  assert.deepEqual(
    edges.map(({ type, providerMetadata }) => [type, providerMetadata?.openai.itemId]),
    [
      ["reasoning-start", undefined],
      ["text-start", undefined],
      ["reasoning-end", undefined],
      ["text-end", "passed"],
    ],
  );
});
