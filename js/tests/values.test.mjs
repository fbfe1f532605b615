import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as jmend from "jmend";
import * as core from "jmend/core";
import { JSONRepairError, jsonrepair } from "jmend/jsonrepair";
import * as valibot from "valibot";
import { z } from "zod";

const { gate, parse, repair, Refused, NoValue, Stream } = jmend;
const CUT = '{"run": "rm -r build/cache';

test("an outcome is what the command prints", () => {
  const rows = ["gate", "guesses", "reported-replies", "languages/held-out"].flatMap((name) =>
    readFileSync(`corpus/${name}.jsonl`, "utf8").trim().split("\n"),
  );
  const texts = rows
    .map((row) => JSON.parse(row).input)
    .filter((text) => text?.isWellFormed() && text.length < 5000);
  assert.ok(texts.length > 1000);
  for (const text of texts.filter((_, place) => place % 3 === 0)) {
    const printed = parse(spawnSync("target/debug/jmend", ["--json"], { input: text }).stdout);
    const index = (at) => Buffer.from(text).subarray(0, at).toString().length;
    for (const note of ["records", "findings", "objections", "notices"].flatMap(
      (key) => printed[key] ?? [],
    )) {
      Object.assign(note, { start: index(note.start), end: index(note.end) });
    }
    for (const entry of [jmend, core]) {
      const { json, ...outcome } = entry.repair(text);
      assert.deepEqual(outcome, printed, text);
      assert.deepEqual(json === null ? null : parse(json), printed.value);
    }
  }
});

for (const [name, entry] of Object.entries({ jmend, core })) {
  test(`${name}: parse guesses, and gate does not`, () => {
    assert.deepEqual(entry.parse(CUT), { run: "rm -r build/cache" });
    assert.deepEqual(entry.gate("Sure:\n```\n{'a': True,}\n```"), { a: true });
    assert.throws(
      () => entry.gate(CUT),
      (error) =>
        error instanceof Refused &&
        /cut off at \/run/.test(error.feedback) &&
        error.outcome.value === null &&
        error.outcome.json === null,
    );
    assert.deepEqual(entry.gate(CUT, undefined, { allow: ["cut-off"] }), {
      run: "rm -r build/cache",
    });
    assert.throws(() => entry.parse("Hello."), NoValue);
    assert.equal(entry.repair("Hello.").verdict, "reject");
  });

  test(`${name}: bad settings and limits say what is wrong`, () => {
    assert.throws(() => entry.gate("1", null, { denny: ["prose"] }), /no option "denny"/);
    assert.throws(() => entry.gate("1", null, { deny: ["proze"] }), {
      name: "TypeError",
      message: /proze/,
    });
    assert.throws(() => entry.gate("1", null, { allow: ["prose"], deny: ["prose"] }), /both/);
    assert.throws(() => entry.gate("1", null, { maxDepth: -1 }), /whole number/);
    assert.throws(() => entry.gate(null), /not null/);
    assert.throws(() => entry.parse("[".repeat(2000)), { name: "RangeError", message: /1024/ });
    assert.throws(() => entry.repair("[1, 2]", null, { maxBytes: 3 }), RangeError);
  });

  test(`${name}: values are plain and exact`, () => {
    const value = entry.gate(
      '{"__proto__": {"a/b": [9007199254740993, 9007199254740991, 1.0000000000000001]},}',
    );
    assert.deepEqual(Object.entries(value), [
      ["__proto__", { "a/b": [9007199254740993n, 9007199254740991, 1] }],
    ]);
    assert.equal(Object.getPrototypeOf(value), Object.prototype);
    assert.equal(entry.gate("-12345678901234567890"), -12345678901234567890n);
    assert.equal(entry.repair(`["${"x".repeat(70_000)}",]`).value[0].length, 70_000);
  });

  test(`${name}: spans index the string, and half a pair is lossy`, () => {
    const text = '{"😀é\ud800": [1,]}';
    const spans = entry
      .repair(text)
      .records.map(({ start, end, exactness }) => [text.slice(start, end), exactness]);
    assert.deepEqual(spans, [
      ["\ud800", "lossy"],
      [",", "cosmetic"],
    ]);
  });

  test(`${name}: a stream in single units gives what the whole text gives`, () => {
    for (const text of [
      'Here:\n{"__proto__": {"a~/": "😀b"}, n: [12345678901234567890, [], {}],}',
      '["a\ud83d',
      '{"a": 1} No, I mean {"b": [2]}',
    ]) {
      const events = [];
      const stream = new entry.Stream(undefined, { onEvent: (event) => events.push(event) });
      for (const unit of text.split("")) stream.feed(unit);
      assert.deepEqual(stream.finish(), entry.repair(text));
      assert.deepEqual(stream.value, entry.parse(text));
      assert.deepEqual(events.at(-1), { event: "end", verdict: stream.finish().verdict });
      assert.throws(() => stream.feed("x"), /finished/);
    }
  });
}

test("a long text is repaired as a short one is", () => {
  const text = `é😀:\n{'a\ud800': [${'"ü😀", '.repeat(3000)}1,], b: "c`;
  assert.equal(jsonrepair(text), repair(text).json);
});

test("a stream's events are the command's", () => {
  const [text, events] = ["{title: 'Tides', 'a/b': [12, {c: 1", []];
  const stream = new Stream(null, { onEvent: (event) => events.push(event) });
  stream.feed(text);
  stream.finish();
  const printed = execFileSync("target/debug/jmend", ["--events", "--quiet"], {
    input: text,
    encoding: "utf8",
  });
  assert.deepEqual(events, printed.trim().split("\n").map(JSON.parse));
});

test("snapshots never change, and share what is finished", () => {
  const stream = new Stream();
  stream.feed('{"done": {"a": 1}, "rows": [{"b": 2}, {"c": "x');
  const first = stream.snapshot();
  assert.equal(stream.snapshot(), first);
  stream.feed('y"}, 3]');
  const second = stream.snapshot();
  assert.deepEqual(
    [first.rows, second.rows],
    [
      [{ b: 2 }, { c: "x" }],
      [{ b: 2 }, { c: "xy" }, 3],
    ],
  );
  assert.ok(first !== second && first.done === second.done && first.rows[0] === second.rows[0]);
});

test("abandoned streams are freed", () => {
  const script = `
    const { Stream } = require("jmend/core");
    const text = '["' + "x".repeat(100_000), sizes = [];
    (async () => {
      for (let round = 0; round < 12; round++) {
        for (let count = 0; count < 20; count++) new Stream().feed(text);
        gc();
        await new Promise((done) => setTimeout(done, 10));
        sizes.push(process.memoryUsage().external);
      }
      console.log((sizes[11] - sizes[3]) >> 20);
    })();`;
  // With no freeing it would be 48 MiB.
  assert.ok(
    Number(
      execFileSync(process.execPath, ["--expose-gc", "--input-type=commonjs", "--eval", script]),
    ) < 16,
  );
});

test("a JSON Schema guides the repair", () => {
  const schema = {
    type: "object",
    properties: { seats: { type: "integer" } },
    required: ["seats"],
  };
  const text = 'Résultat :\n```json\n{"seats": "2"}\n```';
  const { start, end } = repair(text, schema).records.at(-1);
  assert.deepEqual(
    [gate(text, schema), text.slice(start, end).includes('"')],
    [{ seats: 2 }, true],
  );
  assert.throws(() => gate('{"seats": 2.7}', schema), /At \/seats: found 2.7/);
  assert.throws(() => gate("1", { type: "whole" }), TypeError);
  assert.throws(() => core.gate("1", schema), /takes no schema/);
  assert.throws(() => gate('{"seats": 3}', schema, { source: "Two seats, 2 bags" }), /source/);
});

test("a Standard Schema refines and transforms", () => {
  const schema = z.object({
    seats: z.int().refine((seats) => seats % 2 === 0, "seats come in pairs"),
    on: z.iso.date().transform((day) => new Date(day)),
  });
  const text = '{"Seats": "2", "on": "2026-03-03"}';
  assert.deepEqual(gate(text, schema), { seats: 2, on: new Date("2026-03-03") });
  assert.throws(() => gate(text.replace('"2"', "3"), schema), /At \/seats: seats come in pairs/);
  const stream = new Stream(schema);
  stream.feed(text);
  assert.deepEqual(stream.result(), gate(text, schema));
});

test("a Standard Schema needs no JSON Schema, and cannot pass by throwing or waiting", () => {
  const rows = valibot.array(valibot.object({ n: valibot.number() }));
  assert.deepEqual(gate("[{n: 1}]", rows), [{ n: 1 }]);
  assert.throws(() => gate('[{n: "x"}]', rows), /At \/0\/n/);
  assert.throws(() => gate("{}", z.object({ at: z.date() })), Refused);
  assert.throws(
    () =>
      gate(
        "1",
        z.number().refine(async () => false),
      ),
    /asynchronously/,
  );
  const own = (validate) => ({ "~standard": { validate } });
  assert.throws(
    () =>
      gate(
        "1",
        own(() => assert.fail("broken")),
      ),
    /broken/,
  );
  assert.throws(
    () =>
      gate(
        "1",
        own(() => ({ value: 1, issues: [] })),
      ),
    Refused,
  );
  assert.equal(
    gate(
      "1",
      own(() => ({ value: gate("2") })),
    ),
    2,
  );
});

test("the drop-in has the shapes of jsonrepair", () => {
  assert.equal(jsonrepair("{name: 'John'"), '{"name": "John"}');
  assert.throws(
    () => jsonrepair(""),
    (error) =>
      error instanceof JSONRepairError &&
      error.position === 0 &&
      /at position 0$/.test(error.message),
  );
});

test("import and require give the same classes, and only the pinned names", () => {
  const required = createRequire(import.meta.url);
  assert.equal(required("jmend").Refused, core.Refused);
  const names = (entry) => Object.keys(required(entry)).sort().join(" ");
  assert.deepEqual(["jmend", "jmend/core", "jmend/jsonrepair", "jmend/ai-sdk"].map(names), [
    "Calls NoValue Refused Stream gate gateAsync parse repair repairAsync",
    "NoValue Refused Stream gate parse repair",
    "JSONRepairError jsonrepair",
    "jmendMiddleware",
  ]);
});

test("a refusal is the same whichever part of it is read first", () => {
  const thrown = (input) => {
    try {
      gate(input);
    } catch (error) {
      return error;
    }
  };
  const reads = [
    (error) => error instanceof NoValue,
    (error) => [error.name, error.message, error.feedback],
    (error) => error.stack.split("\n")[0],
    (error) => JSON.stringify(error),
    (error) => Object.freeze(error).outcome,
  ];
  for (const text of ['{"a": 1 "b": 2}', '{"a": "cut', "Use {your name} here."]) {
    // Bytes may change later, so their reasons are never put off.
    const bytes = new TextEncoder().encode(text);
    assert.ok(thrown(text) instanceof Refused);
    for (const read of reads) assert.deepEqual(read(thrown(text)), read(thrown(bytes)));
  }
  assert.throws(() => gate(`{"a" 1, "b": ${"[".repeat(2000)}`), RangeError);
});
