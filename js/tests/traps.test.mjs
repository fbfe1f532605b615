import assert from "node:assert/strict";
import { test } from "node:test";
import { gate, parse, Refused, Stream } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";

const SCHEMA = { type: "array", items: { $ref: "#" } };
const DEEP = `${"[".repeat(100)}${"]".repeat(100)}`;

/** Calls `work` at the end of the stack, then with more and more room. Gives how often it trapped. */
function trapsIn(work) {
  const thrown = [];
  let hasWorked = false;
  const descend = () => {
    try {
      descend();
    } catch {
      // The stack is full.
    }
    if (hasWorked) return;
    try {
      work();
      hasWorked = true;
    } catch (error) {
      thrown.push(error);
    }
  };
  work();
  descend();
  return thrown.filter((error) => error.stack.includes("wasm://")).length;
}

test("a trap leaves later calls as they were", async () => {
  const middleware = jmendMiddleware();
  const open = new Stream(SCHEMA);
  const works = [() => gate(DEEP, SCHEMA), () => parse("{a: 1 b: 2}")];
  for (const work of works) assert.ok(trapsIn(work) > 0);

  assert.throws(() => open.feed("["), /previous Wasm instance/);
  assert.deepEqual(gate("[[],]", SCHEMA), [[]]);
  assert.throws(() => gate("[[1]]", SCHEMA), Refused);
  assert.deepEqual(parse("{a: 1 b: 2}"), { a: 1, b: 2 });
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
