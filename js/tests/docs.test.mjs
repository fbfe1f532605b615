import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("each example prints the comments that end it", () => {
  const pages = ["README.md", "docs/javascript.md"].map((page) => readFileSync(page, "utf8"));
  const examples = [...pages.join("").matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  assert.ok(examples.length >= 4);
  for (const code of examples) {
    const printed = execFileSync(process.execPath, ["--input-type=module"], {
      input: code,
      encoding: "utf8",
    });
    assert.equal(
      printed,
      code
        .match(/^\/\/ .*\n/gm)
        .join("")
        .replaceAll("// ", ""),
    );
  }
});
