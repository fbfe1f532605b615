/** Structured output from the real clients, against the scripted server. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { promisify } from "node:util";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, Output, streamText, wrapLanguageModel } from "ai";
import { transformSync } from "esbuild";
import { gate, gateAsync, Refused, Stream } from "jmend";
import { jmendMiddleware } from "jmend/ai-sdk";
import OpenAI from "openai";
import { z } from "zod";
import { serving } from "./scripted.mjs";

const Line = z.object({ item: z.string(), price: z.number() });
const Invoice = z.object({ vendor: z.string(), lines: z.array(Line) });
const INVOICE = { vendor: "Acme Office Supply", lines: [{ item: "Paper", price: 4.5 }] };
const WHOLE = JSON.stringify(INVOICE);
const REPAIRED =
  "```json\n{vendor: 'Acme Office Supply', lines: [{item: 'Paper', price: '4.5'},]}\n```";
const CUTS = [WHOLE, WHOLE.slice(0, -10)];
const messages = [{ role: "user", content: "Read it." }];

const settings = (baseURL) => ({ baseURL, apiKey: "made-up", maxRetries: 0 });
const CLIENTS = {
  "OpenAI Chat": (url, stream) =>
    new OpenAI(settings(url)).chat.completions.create({ model: "m", messages, stream }),
  "OpenAI Responses": (url, stream) =>
    new OpenAI(settings(url)).responses.create({ model: "m", input: messages, stream }),
  Anthropic: (url, stream) =>
    new Anthropic(settings(url)).messages.create({ model: "m", max_tokens: 99, messages, stream }),
};
const byFetch = (url) =>
  fetch(`${url}/completions`, { method: "POST", body: JSON.stringify({ messages, stream: true }) });
const FORMS = {
  text: (text) => ({ text: `Here it is.\n${text}` }),
  call: (text) => ({ text: "Here it is.", calls: [["invoice", text]] }),
};

async function all(items) {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

for (const [client, ask] of Object.entries({ ...CLIENTS, fetch: byFetch })) {
  for (const [form, say] of Object.entries(FORMS)) {
    test(`${client}: a value that streams as ${form} fills in, and its end is heeded`, async () => {
      const script = [
        say(WHOLE),
        say(REPAIRED),
        ...CUTS.map((cut) => ({ ...say(cut), is_cut: true })),
      ];
      await serving(script, async (url) => {
        for (const { is_cut: isCut } of script) {
          const stream = new Stream(Invoice);
          const partials = await all(stream.partials(await ask(url, true)));
          assert.ok(partials.every(({ vendor }) => INVOICE.vendor.startsWith(vendor ?? "")));
          assert.equal(partials.at(-1).vendor, INVOICE.vendor);
          if (isCut) assert.throws(() => stream.result(), Refused);
          else assert.deepEqual([partials.at(-1), stream.result()], [INVOICE, INVOICE]);
        }
      });
    });
  }
}

for (const [client, ask] of Object.entries(CLIENTS)) {
  test(`${client}: a response object stands for its text`, async () => {
    const cut = { text: WHOLE, is_cut: true };
    await serving([{ text: WHOLE }, { text: REPAIRED }, cut, cut, { text: WHOLE }], async (url) => {
      const retryWith = () => ask(url, false);
      assert.deepEqual(gate(await retryWith(), Invoice), INVOICE);
      assert.deepEqual(gate(await retryWith(), Invoice), INVOICE);
      await assert.rejects(gateAsync(await retryWith(), Invoice), Refused);
      const options = { prompt: "Read it.", retryWith };
      assert.deepEqual(await gateAsync(await retryWith(), Invoice, options), INVOICE);
    });
  });
}

function models(baseURL, options) {
  const provider = { name: "m", baseURL, apiKey: "made-up", supportsStructuredOutputs: true };
  const plain = createOpenAICompatible(provider)("m");
  return [plain, wrapLanguageModel({ model: plain, middleware: jmendMiddleware(options) })];
}

const streamed = (model, output, onError = () => {}) =>
  streamText({ model, prompt: "Read it.", output, onError });
const asInvoice = Output.object({ schema: Invoice });

test("the AI SDK gives the same partials with the middleware as without", async () => {
  await serving([{ text: WHOLE }, { text: WHOLE }, { text: REPAIRED }], async (url) => {
    const [plain, gated] = models(url);
    const wanted = await all(streamed(plain, asInvoice).partialOutputStream);
    const partials = await all(streamed(gated, asInvoice).partialOutputStream);
    // A number is shown once it is whole.
    const isWhole = ({ lines }) => [undefined, 4.5].includes(lines?.[0]?.price);
    assert.deepEqual(partials, wanted.filter(isWhole));
    const repaired = streamed(gated, asInvoice);
    assert.ok((await all(repaired.partialOutputStream)).length > 8);
    assert.deepEqual(await repaired.output, INVOICE);
  });
});

test("the AI SDK gives each element as it comes, and never a cut one", async () => {
  const lines =
    "{elements: [{item: 'a', price: '1'}, {item: 'b', price: 2}, {item: 'c', price: 30}]}";
  await serving([{ text: lines }, { text: lines.slice(0, -4), is_cut: true }], async (url) => {
    const read = () => streamed(models(url, { retries: 0 })[1], Output.array({ element: Line }));
    const whole = read();
    assert.deepEqual(
      (await all(whole.elementStream)).map(({ price }) => price),
      [1, 2, 30],
    );
    assert.equal((await whole.output).length, 3);
    const cut = read();
    assert.deepEqual(
      (await all(cut.elementStream)).map(({ price }) => price),
      [1],
    );
    await assert.rejects(cut.output);
  });
});

test("the AI SDK's output is the gated value or an error, and usage counts every request", async () => {
  for (const text of CUTS) {
    const cut = { text: text.replace("Acme", "Other"), is_cut: true };
    await serving([cut, { text: WHOLE }, cut, { text: WHOLE }, cut, cut], async (url) => {
      const [, model] = models(url);
      const whole = await generateText({ model, prompt: "Read it.", output: asInvoice });
      assert.deepEqual([whole.output, whole.totalUsage.outputTokens], [INVOICE, 10]);
      const retried = streamed(model, asInvoice);
      assert.deepEqual(
        [await retried.output, (await retried.totalUsage).outputTokens],
        [INVOICE, 10],
      );
      const errors = [];
      await assert.rejects(streamed(model, asInvoice, ({ error }) => errors.push(error)).output);
      assert.ok(errors[0] instanceof Refused);
    });
  }
});

test("the page opens with an example that runs and is typed", async () => {
  const [, code] = /^```\w+\n(.*?)^```/ms.exec(readFileSync("docs/javascript.md", "utf8"));
  const run = promisify(execFile);
  mkdirSync("target/example", { recursive: true });
  writeFileSync("target/example/page.mjs", transformSync(code, { loader: "ts" }).code);
  const reply = { text: '{"vendor": "Acme Supply", "total": "42.5",}' };
  const { stdout } = await serving([reply, { ...reply, is_cut: true }, reply], (url) => {
    const env = { ...process.env, OPENAI_BASE_URL: url, OPENAI_API_KEY: "made-up" };
    return run(process.execPath, ["target/example/page.mjs"], { env });
  });
  assert.match(stdout, /^undefined\n.*\nAcme\n.*\n42.5 42.5\n$/s);

  const check = (source) => {
    writeFileSync("target/example/page.ts", source);
    const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext".split(" ");
    return run("node_modules/.bin/tsc", [...flags, "target/example/page.ts"]);
  };
  await check(code);
  const misspelt = check(code.replace("partial.vendor", "partial.vendr"));
  await assert.rejects(misspelt, ({ stdout }) => stdout.includes("'vendr' does not exist"));
});
