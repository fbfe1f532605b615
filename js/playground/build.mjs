// Writes the playground as one page, to the file that is named. The package must be built first.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const bundle = (name) =>
  buildSync({ entryPoints: [beside(name)], bundle: true, minify: true, write: false })
    .outputFiles[0].text;
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const [SCRIPT, STYLE] = [bundle("main.ts"), bundle("style.css")];
// The browser then holds the page to its promise: it can send nothing, and runs no other script.
const POLICY = `default-src 'none'; img-src data:; style-src ${hash(STYLE)}; script-src ${hash(SCRIPT)} 'wasm-unsafe-eval'`;
const page = readFileSync(beside("index.html"), "utf8").replace(
  /POLICY|STYLE|SCRIPT/g,
  (name) => ({ POLICY, STYLE, SCRIPT })[name],
);
mkdirSync(dirname(process.argv[2]), { recursive: true });
writeFileSync(process.argv[2], page);
