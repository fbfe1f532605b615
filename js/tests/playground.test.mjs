import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const FILE = "target/playground/index.html";
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
assert.ok(
  executablePath,
  "the playground's tests need Chromium: put it on the PATH, or name it in CHROMIUM",
);

execFileSync(process.execPath, ["js/playground/build.mjs", FILE]);
const browser = await chromium.launch({ executablePath });
after(() => browser.close());

/** Fails its test on any error in the page, and on any request. */
async function open(
  context,
  url = pathToFileURL(FILE).href,
  viewport = { width: 1280, height: 860 },
) {
  const [page, troubles] = [await browser.newPage({ viewport }), []];
  page.on("pageerror", (error) => troubles.push(error));
  page.on("console", (message) => troubles.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || troubles.push(request.url()));
  context.after(() => page.close().then(() => assert.deepEqual(troubles, [])));
  await page.goto(url);
  return page;
}

test("a repair is marked and explained", async (context) => {
  const page = await open(context);
  await page.fill("#reply", '{"é😀": [1, 2,]}');
  assert.equal(await page.textContent("#name"), "accept_after_repair");
  assert.equal(await page.textContent("#value"), '{"é😀": [1, 2]}');
  assert.deepEqual(await page.locator("#marked mark.cosmetic").allTextContents(), [","]);
  assert.match(await page.textContent("ul.cosmetic"), /R001 trailing-comma.*adds no item/);
  assert.ok(await page.isHidden("#feedback"));
});

test("a refusal has its feedback, and lossy repairs apart", async (context) => {
  const page = await open(context);
  assert.equal(await page.textContent("#title"), "Refused");
  assert.match(await page.textContent("#feedback"), /cut off at \/run/);
  assert.deepEqual(await page.locator("ul.lossy b").allTextContents(), ["R030 cut-off"]);
  if (process.env.PICTURE) await page.screenshot({ path: process.env.PICTURE });
});

test("only the examples that claim to pass do", async (context) => {
  const page = await open(context);
  const verdicts = {
    "Chatty and sloppy": "accept_after_repair",
    "An unescaped quote": "review",
    "Fitted to a schema": "accept_after_repair",
    "Second thoughts": "review",
  };
  for (const [name, verdict] of Object.entries(verdicts)) {
    await page.getByRole("button", { name }).press("Enter");
    assert.equal(await page.textContent("#name"), verdict, name);
  }
});

test("a schema error and a broken schema are told apart", async (context) => {
  const page = await open(context);
  await page.getByRole("button", { name: "A schema error" }).press("Enter");
  assert.match(await page.textContent("#feedback"), /At \/seats: found 2.7/);
  assert.deepEqual(await page.locator("#marked mark.finding").allTextContents(), [
    "2.7",
    '"first"',
  ]);
  await page.fill("#schema", '{"type": "whole"}');
  assert.match(await page.textContent("#why"), /cannot use the schema/);
});

test("markup stays text", async (context) => {
  const [page, text] = [
    await open(context),
    "{'<img src=x onerror=alert(1)>': '</pre><script>alert(2)</script><b>",
  ];
  await page.fill("#reply", text);
  assert.equal(await page.textContent("#marked"), text);
  assert.equal(await page.locator("main img, main script, pre b").count(), 0);
});

test("the text can be replayed, and cut by keyboard", async (context) => {
  const page = await open(context);
  await page.fill("#reply", '{"run": "rm -r build/cache"}');
  await page.getByRole("button", { name: "Replay" }).press("Enter");
  await page.getByText("Value so far").waitFor();
  await page.getByText("Safe to act on", { exact: true }).waitFor();
  for (let step = 0; step < 5; step++) await page.press("#cut", "ArrowLeft");
  assert.deepEqual(
    [await page.textContent("#name"), await page.textContent("#value")],
    ["review", '{"run": "rm -r build/ca"}'],
  );
});

test("the link holds the input, and the page fits a phone", async (context) => {
  const [page, text] = [await open(context), `{"a": "é & # % +\n😀${"x".repeat(200)}"}`];
  await page.fill("#reply", text);
  await page.fill("#schema", '{"required": ["b"]}');
  await page.click("#share");
  await page.waitForURL(/#reply=/);
  const phone = await open(context, page.url(), { width: 360, height: 700 });
  assert.equal(await phone.inputValue("#reply"), text);
  assert.match(await phone.textContent("#feedback"), /"b" is missing/);
  assert.equal(await phone.evaluate(() => document.documentElement.scrollWidth), 360);
});
