// Builds the package into js/dist.

import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateRawSync, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
const MODULES = {
  values: { profile: "wasm", features: "" },
  core: { profile: "wasm", features: "core" },
  full: { profile: "wasm-small", features: "full" },
};
const [GENERATED, DIST] = ["js/src/generated", "js/dist"];

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
process.env.CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS = "-C target-feature=+simd128";

// Standard output is npm's: `npm pack` prints its file's name there.
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", 2, 2] });
const read = (program, ...args) =>
  execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", 2] }).trim();
const tool = (script, ...args) => run(process.execPath, join("node_modules", script), ...args);

function ensureTarget() {
  try {
    if (!existsSync(read("rustc", "--print", "target-libdir", "--target", TARGET)))
      run("rustup", "target", "add", TARGET);
  } catch (cause) {
    throw new Error(`building jmend from source needs Rust, with the target ${TARGET}`, { cause });
  }
}

function buildModule(name, { profile, features }) {
  const folder = JSON.parse(
    read("cargo", "metadata", "--no-deps", "--format-version", "1"),
  ).target_directory;
  run(
    "cargo",
    "build",
    "--locked",
    "--package",
    "jmend-wasm",
    "--target",
    TARGET,
    "--profile",
    profile,
    "--features",
    features,
  );
  const built = join(folder, TARGET, profile, "jmend_wasm.wasm");
  run(
    "cargo",
    "run",
    "--quiet",
    "--locked",
    "--package",
    "jmend-bindgen",
    "--",
    built,
    GENERATED,
    name,
  );
  const module = readFileSync(`${GENERATED}/${name}_bg.wasm`);
  // In a script it survives every bundler. As a file of its own it would not. It is deflated first,
  // since Base64 hides its repeats from gzip.
  const deflated = deflateRawSync(module, { level: 9, memLevel: 9 });
  writeFileSync(
    `${GENERATED}/${name}-module.js`,
    `export const compiled = "${deflated.toString("base64")}";\n`,
  );
  writeFileSync(
    `${GENERATED}/${name}-module.d.ts`,
    "export declare const compiled: string | WebAssembly.Module;\n",
  );
  console.error(
    `${name}: ${module.length} bytes of WebAssembly, ${gzipSync(module, { level: 9 }).length} gzipped`,
  );
}

/** One function of fflate, so that the package needs no other. */
function buildInflate() {
  buildSync({
    stdin: { contents: 'export { inflateSync } from "fflate";', resolveDir: "." },
    bundle: true,
    format: "esm",
    banner: { js: `/*! fflate\n${readFileSync("node_modules/fflate/LICENSE", "utf8")}\n*/` },
    outfile: `${GENERATED}/inflate.js`,
  });
  writeFileSync(
    `${GENERATED}/inflate.d.ts`,
    "export declare function inflateSync(deflated: Uint8Array): Uint8Array<ArrayBuffer>;\n",
  );
}

function buildScripts(folder, format) {
  const entryPoints = ["js/src", GENERATED].flatMap((from) =>
    readdirSync(from)
      .filter((file) => /(?<!\.d)\.[jt]s$/.test(file))
      .map((file) => join(from, file)),
  );
  const platform = format === "cjs" ? "node" : "neutral";
  buildSync({
    entryPoints,
    outdir: `${DIST}/${folder}`,
    format,
    platform,
    target: "es2022",
    logLevel: "error",
  });
}

ensureTarget();
for (const folder of [GENERATED, DIST]) rmSync(folder, { recursive: true, force: true });
mkdirSync(GENERATED);
for (const [name, build] of Object.entries(MODULES)) buildModule(name, build);
buildInflate();

buildScripts("esm", "esm");
tool("typescript/bin/tsc", "--project", "js/tsconfig.types.json", "--outDir", `${DIST}/esm`);
cpSync(`${DIST}/esm`, `${DIST}/cjs`, { recursive: true });
buildScripts("cjs", "cjs");
writeFileSync(`${DIST}/cjs/package.json`, '{ "type": "commonjs", "sideEffects": false }\n');

// Workers run only modules that were compiled in advance.
buildScripts("workerd", "esm");
for (const name of Object.keys(MODULES)) {
  cpSync(`${GENERATED}/${name}_bg.wasm`, `${DIST}/workerd/generated/${name}.wasm`);
  writeFileSync(
    `${DIST}/workerd/generated/${name}-module.js`,
    `export { default as compiled } from "./${name}.wasm";\n`,
  );
}
