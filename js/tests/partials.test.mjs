import assert from "node:assert/strict";
import { test } from "node:test";
import { gate, gateAsync, Refused, repairAsync, Stream } from "jmend";
import * as core from "jmend/core";
import { z } from "zod";

const pieces = (text, size = 5) => text.match(new RegExp(`.{1,${size}}`, "gs"));
const ROWS = Array.from({ length: 300 }, (_, n) => ({ n: String(n), tags: ["a"] }));

test("a partial never changes, whenever it is read", () => {
  const schema = { properties: { rows: { items: { properties: { n: { type: "integer" } } } } } };
  for (const value of [{ rows: ROWS, after: "text" }, { outer: [{ rows: ROWS }] }, ROWS]) {
    const chunks = pieces(JSON.stringify(value));
    const atOnce = Array.from(new Stream(schema).partials(chunks), (each) => JSON.stringify(each));
    const stream = new Stream(schema);
    const later = [...stream.partials(chunks)];
    assert.deepEqual(
      later.map((each) => JSON.stringify(each)),
      atOnce,
    );
    assert.ok(atOnce.every((json, at) => json !== atOnce[at - 1]));
    assert.deepEqual(structuredClone(later.at(-1)), stream.finish().value);
  }
});

test("a partial shares each branch that has not changed", () => {
  const partials = [...new core.Stream().partials(pieces(JSON.stringify({ rows: ROWS }), 3))];
  for (const [at, { rows = [] }] of partials.slice(1).entries()) {
    const before = partials[at].rows ?? [];
    const place = before.length - 1;
    const isEqual = JSON.stringify(before[place]) === JSON.stringify(rows[place]);
    assert.equal(before[place] === rows[place], isEqual);
  }
});

test("partials skip brackets in the words before, and a cut number", () => {
  const stream = new Stream(z.object({ a: z.number(), b: z.number() }));
  assert.deepEqual([...stream.partials('See [1]: {"a": 1, "b": 2')], [{}, { a: 1 }]);
  assert.throws(() => stream.result(), Refused);
});

test("partials say what they cannot read", () => {
  assert.throws(() => new Stream().partials(Promise.resolve([])), /await/);
  assert.throws(() => new core.Stream().feed({ choices: [] }), /import from "jmend"/);
  assert.throws(() => gate(Promise.resolve("1")), /await/);
  return assert.rejects(async () => {
    for await (const partial of new Stream().partials(new Response("{}", { status: 500 })))
      assert.fail(partial);
  }, /500/);
});

test("gateAsync waits for a refinement, runs it once for a value, and asks again", async () => {
  const [checked, prompts] = [[], []];
  const isFree = async (name) => checked.push(name) && name !== "root";
  const schema = z.object({ name: z.string().refine(isFree, "that name is taken") });
  const retryWith = async (prompt) => prompts.push(prompt) && "{name: 'ada'}";
  const options = { prompt: "Pick a name.", retryWith };
  assert.deepEqual(await gateAsync('{"name": "root"}', schema, options), { name: "ada" });
  assert.match(prompts.join("|"), /^[^|]*Pick a name[^|]*that name is taken[^|]*$/);
  // Zod first tries each synchronously.
  assert.deepEqual(checked, ["root", "root", "ada", "ada"]);
  await assert.rejects(gateAsync('{"name": "root"}', schema), /that name is taken/);
});

test("retries are counted, and a client's error is the cause", async () => {
  let asked = 0;
  const options = { prompt: "Count.", retries: 3, retryWith: () => `[${++asked}` };
  const outcome = await repairAsync('{"n": 1', null, options);
  assert.deepEqual([asked, outcome.attempts.length, outcome.verdict], [3, 4, "review"]);
  const cause = new Error("offline");
  const failing = gateAsync("[1", null, {
    prompt: "Count.",
    retryWith: () => Promise.reject(cause),
  });
  await assert.rejects(failing, (error) => error instanceof Refused && error.cause === cause);
  await assert.rejects(gateAsync("1", null, { retries: -1 }), TypeError);
});

test("checks may be data, and an error says what is wrong", () => {
  assert.throws(
    () => gate('{"n": 2, "price": 4.5}', null, { checks: [{ path: "/price", sum_of: ["/n"] }] }),
    /\/price.*4\.5/,
  );
  assert.throws(
    () => gate('{"seats": "many"}', z.object({ seats: z.int() })),
    /\/seats.*expected number, received string/,
  );
});
