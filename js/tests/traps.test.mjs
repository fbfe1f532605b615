import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { gate, parse, Refused, Stream } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";

// 32 MiB. No module has started yet.
setFlagsFromString("--wasm-max-mem-pages=512");

const SCHEMA = { type: "array", items: { $ref: "#" } };
const quoted = (length) => `['${"x".repeat(length)}']`;

for (const read of [gate, parse]) {
  test(`${read.name} has all its memory again after it ran out`, () => {
    // The input fits and the output does not, so the trap comes while memory is held.
    for (let time = 0; time < 3; time++)
      assert.throws(() => read(quoted(20_000_000)), WebAssembly.RuntimeError);
    assert.equal(read(quoted(6_000_000))[0].length, 6_000_000);
  });
}

test("a trap ends an open stream, and leaves schemas and the middleware working", async () => {
  const middleware = jmendMiddleware();
  const open = new Stream(SCHEMA);
  assert.deepEqual(gate("[[],]", SCHEMA), [[]]);
  assert.throws(() => gate(quoted(20_000_000), SCHEMA), WebAssembly.RuntimeError);

  assert.deepEqual(gate("[[],]", SCHEMA), [[]]);
  assert.throws(() => gate("[[1]]", SCHEMA), Refused);
  assert.throws(() => open.feed("["), /previous Wasm instance/);
  const result = {
    content: [{ type: "text", text: "Hello." }],
    finishReason: { unified: "stop" },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  };
  const params = { prompt: [] };
  const generated = await middleware.wrapGenerate({ doGenerate: async () => result, params });
  assert.deepEqual(generated.content, result.content);
});
