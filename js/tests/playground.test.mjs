import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { after, test as nodeTest } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const FILE = "target/playground/index.html";
const onPath = (name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name));
const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"].flatMap(onPath).find(existsSync);
const ADVICE =
  "The playground's tests need Chromium. Run `make chromium` on Debian, or name a browser in CHROMIUM.";
const test = (name, body) => nodeTest(name, { skip: executablePath ? false : ADVICE }, body);

execFileSync(process.execPath, ["js/playground/build.mjs", FILE]);
const browser = executablePath && (await chromium.launch({ executablePath }));
after(() => browser?.close());

/** Fails its test on any error in the page, and on any request. */
async function open(
  context,
  url = pathToFileURL(FILE).href,
  viewport = { width: 1280, height: 860 },
) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await browser.newPage({ viewport, permissions });
  page.setDefaultTimeout(60_000);
  const troubles = [];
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

const ROWS = Array.from(
  { length: 120 },
  (_, id) => `{'id': ${id}, 'name': 'C1', 'active': True, 'note': 'x'},`,
).join("\n");
const LONG = JSON.stringify({ rows: Array(40_000).fill("これは長い返信の一行です。とても長い。") });

/** `fill` types, which takes a minute for a long text. */
function paste(page, text) {
  return page.locator("#reply").evaluate((box, pasted) => {
    box.value = pasted;
    box.dispatchEvent(new Event("input"));
  }, text);
}

const copied = (page) => page.evaluate(() => navigator.clipboard.readText());

test("every cut that the page makes is refused", async (context) => {
  const page = await open(context);
  const cuts = [
    ["```json\n12345\n```", 10],
    ["12345", 3],
    ['{"amount": 900}\n\nWait, that is wrong.', 17],
  ];
  for (const [text, at] of cuts) {
    await page.fill("#reply", text);
    await page.fill("#cut", String(at));
    assert.equal(await page.textContent("#title"), "Refused", text);
    assert.match(await page.textContent("#why"), /cut off/);
    assert.ok(await page.isHidden("#allowing"));
  }
});

test("the value and the feedback can be taken out", async (context) => {
  const page = await open(context);
  await page.getByRole("button", { name: "Copy the feedback" }).click();
  await page.getByText("Copied the feedback.").waitFor();
  assert.equal(await copied(page), await page.textContent("#feedback"));

  await page.fill("#reply", "{'id': 12345678901234567890123,}");
  const json = '{"id": 12345678901234567890123}';
  await page.getByRole("button", { name: "Copy the value" }).click();
  await page.getByText("Copied the value.").waitFor();
  assert.equal(await copied(page), json);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(download.suggestedFilename(), "value.json");
  assert.equal(readFileSync(await download.path(), "utf8"), `${json}\n`);
  await page.press("#value", "ControlOrMeta+a");
  assert.equal(await page.evaluate(() => String(getSelection())), json);
});

test("the repair that refused is shown after a thousand others", async (context) => {
  const page = await open(context);
  await page.fill("#reply", `[${ROWS.slice(0, -5)}`);
  assert.deepEqual(await page.locator("ul.lossy b").allTextContents(), ["R030 cut-off"]);
  assert.equal(await page.locator("#marked mark.lossy").count(), 1);
  assert.match(await page.textContent("#reasons"), /556 more repairs are not shown/);
});

test("an example destroys no pasted text", async (context) => {
  const page = await open(context);
  const pick = (name) => page.getByRole("button", { name, exact: true }).click();
  await page.fill("#reply", "[1, 2]");
  await pick("Second thoughts");
  await pick("An unescaped quote");
  for (let undone = 0; undone < 3; undone++) {
    await page.press("#reply", "ControlOrMeta+z");
    assert.equal(await page.inputValue("#reply"), "[1, 2]");
  }
  await page.fill("#reply", "[3]");
  await pick("Second thoughts");
  await pick("Your input");
  assert.equal(await page.inputValue("#reply"), "[1, 2]");
  await pick("Your input 2");
  assert.equal(await page.inputValue("#reply"), "[3]");
});

test("a long reply is shown in part, copied whole, and has no link", async (context) => {
  const page = await open(context);
  await paste(page, LONG);
  await page.getByText("Safe to act on", { exact: true }).waitFor();
  assert.ok((await page.textContent("#result")).length < 50_000);
  assert.match(await page.textContent("#value"), /characters not shown/);
  await page.press("#value", "ControlOrMeta+a");
  await page.press("#value", "ControlOrMeta+c");
  assert.equal(await copied(page), LONG);
  await page.click("#share");
  await page.getByText("too long for a link").waitFor();
  assert.doesNotMatch(page.url(), /#/);

  const titleAfterKey = await page.locator("#reply").evaluate((box) => {
    box.dispatchEvent(new Event("input"));
    return document.getElementById("title").textContent;
  });
  assert.equal(titleAfterKey, "Reading");
});

test("a phone shows the verdict at once", async (context) => {
  const page = await open(context, undefined, { width: 320, height: 568 });
  await page.getByRole("button", { name: "Chatty and sloppy" }).click();
  const verdict = await page.locator("#verdict").boundingBox();
  assert.ok(verdict.y + verdict.height < 568);
  assert.ok((await page.locator("#name").boundingBox()).height < 25);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  assert.match(await page.textContent("header"), /JSON/);
});

test("a reload keeps the edits after a link", async (context) => {
  const page = await open(context, `${pathToFileURL(FILE)}#reply=%5B1%5D`);
  assert.equal(await page.inputValue("#reply"), "[1]");
  await page.fill("#reply", "[2]");
  await page.reload();
  assert.equal(await page.inputValue("#reply"), "[2]");
});

test("the cut passes an emoji in both directions", async (context) => {
  const page = await open(context);
  await page.fill("#reply", '"😀"');
  const places = [];
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowRight"]) {
    await page.press("#cut", key);
    places.push(await page.inputValue("#cut"));
  }
  assert.deepEqual(places, ["3", "1", "0", "1", "3"]);
});

test("each schema error has its place, and hides no other mark", async (context) => {
  const page = await open(context);
  await page.getByRole("button", { name: "A schema error" }).click();
  await page.fill("#reply", '{"seats": 0, "cabin": "first",}');
  assert.equal(await page.textContent("#why"), "The value does not fit the schema.");
  const marks = (kind) => page.locator(`#marked mark.${kind}`).allTextContents();
  assert.deepEqual(
    [await marks("finding"), await marks("cosmetic")],
    [["{", "0", '"first"'], [","]],
  );
  assert.deepEqual(await page.locator("ul.finding p:not(.more)").allTextContents(), [
    'the whole valuethe required key "city" is missing',
    "/seatsfound 0, expected at least 1",
    '/cabinfound "first", expected one of "economy", "business"',
  ]);
});

test("a mark explains itself by keyboard, and leads to its rule", async (context) => {
  const page = await open(context);
  await page.fill("#reply", "[1,]");
  await page.press("#marked", "Tab");
  assert.match(await page.textContent("#pointed"), /R001 trailing-comma.*removed a comma/);
  await page.keyboard.press("Enter");
  assert.match(await page.textContent("li:focus"), /adds no item/);
});

test("a replay survives a double click, keeps long integers, and says little", async (context) => {
  const page = await open(context);
  await page.fill("#reply", `[12345678901234567890123, "${"x".repeat(100)}"]`);
  await page.locator("#verdict").evaluate((banner) => {
    window.rewrites = 0;
    const observer = new MutationObserver(() => window.rewrites++);
    observer.observe(banner, { childList: true, subtree: true });
  });
  await page.dblclick("#play");
  await page.locator("#value").getByText('[12345678901234567890123,"x').waitFor();
  await page.getByText("Safe to act on", { exact: true }).waitFor();
  assert.equal(await page.evaluate(() => window.rewrites), 2);
});

test("a switch does what its command line does", async (context) => {
  const page = await open(context);
  const [reply, schema] = ['{"a": 1 "a": 2}', '{"required": ["a"]}'];
  await page.fill("#reply", reply);
  await page.fill("#schema", schema);
  const cwd = dirname(FILE);
  writeFileSync(join(cwd, "reply.txt"), reply);
  writeFileSync(join(cwd, "schema.json"), schema);
  const run = async () => {
    const [, ...flags] = (await page.textContent("#command")).split(" ");
    return spawnSync(resolve("target/debug/jmend"), flags, { cwd, encoding: "utf8" });
  };
  for (const name of ["Allow missing-comma", "Allow duplicate-key"]) {
    assert.deepEqual([await page.textContent("#title"), (await run()).stdout], ["Refused", ""]);
    await page.getByRole("switch", { name }).check();
  }
  assert.equal(await page.textContent("#title"), "Passed, since you allowed it");
  assert.equal((await run()).stdout.trim(), await page.textContent("#value"));

  await page.fill("#reply", '{"a": 1 "b": 2}');
  assert.equal(await page.textContent("#title"), "Refused");
});
