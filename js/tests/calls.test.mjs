import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Calls } from "jmend";
import { z } from "zod";

const example = (name) => readFileSync(`examples/calls/${name}`);
const delta = (fields, reason) => ({ choices: [{ delta: fields, finish_reason: reason }] });
const call = (index, name, input) =>
  delta({ tool_calls: [{ index, function: { name, arguments: input } }] });

test("a response is what the command prints, and a cut one approves nothing", () => {
  const read = (name) => {
    const calls = new Calls(JSON.parse(example("tools.json")));
    for (const byte of example(name)) calls.feed(Uint8Array.of(byte));
    return calls.finish();
  };
  const printed = execFileSync(
    "target/debug/jmend",
    ["calls", "--tools", "examples/calls/tools.json"],
    {
      input: example("whole.sse"),
      encoding: "utf8",
    },
  );
  const approved = read("whole.sse").approved.map(({ id, name, arguments: given }) => ({
    id,
    name,
    arguments: given,
  }));
  assert.deepEqual(approved, printed.trim().split("\n").map(JSON.parse));
  const cut = read("cut.sse");
  assert.deepEqual([cut.end, cut.approved, cut.calls[0].arguments], ["cut_off", null, null]);
  assert.equal(cut.messages().at(-1).content, cut.calls[0].feedback);
  assert.throws(() => new Calls().finish(), {
    name: "TypeError",
    message: /not a provider's response/,
  });
});

test("tools may have Standard Schemas, and the history answers each call", () => {
  const inputSchema = z.object({
    path: z
      .string()
      .refine((path) => path !== "/", "not the root")
      .transform((path) => path.split("/")),
  });
  const finish = (...inputs) => {
    const calls = new Calls([{ name: "remove", inputSchema }]);
    for (const [index, input] of inputs.entries()) calls.feed(call(index, "Remove", input));
    calls.feed(delta({}, "tool_calls"));
    return calls.finish();
  };
  const response = finish("{path: 'a/b'}", '{"path": "c"}');
  assert.deepEqual(
    response.approved.map(({ name, parsed }) => [name, parsed.path]),
    [
      ["remove", ["a", "b"]],
      ["remove", ["c"]],
    ],
  );
  const [one, other] = response.approved.map(({ id }) => id);
  assert.deepEqual(
    response
      .messages({ [one]: "$& gone", [other]: { freed: 2n } })
      .slice(1)
      .map(({ content }) => content),
    ["$& gone", '{"freed":2}'],
  );
  assert.throws(() => response.messages({ [one]: "" }), /no result/);
  const refused = finish("{path: 'a'}", '{"path": "/"}');
  assert.equal(refused.approved, null);
  assert.match(refused.calls[1].feedback, /At \/path: not the root/);
});

test("calls and text can be shown while they arrive", () => {
  const calls = new Calls(null, { inText: true });
  calls.feed(delta({ content: "<think>Hm.</think>On it. <tool_c" }));
  calls.feed(call(0, "write", '{"text": "Once up'));
  const before = calls.partial;
  calls.feed(call(0, undefined, "on"));
  assert.deepEqual(
    [before, calls.partial].map(([each]) => each.arguments.text),
    ["Once up", "Once upon"],
  );
  assert.equal(calls.shown, "On it. ");
});

test("the conversation is evidence, and a refusal names its flag", () => {
  const tools = [{ name: "type", inputSchema: {} }];
  const call = { function: { name: "type", arguments: '{"it": "<EMAIL>"}' } };
  const finished = (options) => {
    const calls = new Calls(tools, options);
    calls.feed({ choices: [{ message: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
    return calls.finish();
  };
  assert.equal(finished().calls[0].flag, "--allow only-placeholders@type/it");
  assert.ok(finished({ allow: ["only-placeholders@type/it"] }).approved);
  assert.ok(finished({ messages: [{ role: "user", content: "Type <EMAIL>." }] }).approved);
});

test("a schema that cannot be compiled costs only its own tool", (context) => {
  const warn = context.mock.method(console, "warn", () => {});
  const calls = new Calls([{ name: "odd", inputSchema: { type: "text" } }]);
  const call = { function: { name: "odd", arguments: "{}" } };
  calls.feed({ choices: [{ message: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
  assert.ok(calls.finish().approved);
  assert.match(warn.mock.calls[0].arguments[0], /the tool "odd"/);
});
