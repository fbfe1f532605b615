// What one import adds to a Vite build. The argument is a folder with Vite and the packed package installed.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const IMPORTS = [
  ["jsonrepair", "jmend/jsonrepair"],
  ["parse", "jmend"],
  ["parse", "jmend/core"],
  ["gate", "jmend/core"],
  ["gate", "jmend"],
];

process.chdir(process.argv[2]);
writeFileSync("index.html", '<script type="module" src="./page.mjs"></script>');
for (const [name, entry] of IMPORTS) {
  writeFileSync(
    "page.mjs",
    `import { ${name} } from "${entry}"; console.log(${name}(document.title));`,
  );
  execFileSync("node_modules/.bin/vite", ["build", "--logLevel", "error"]);
  const script = Buffer.concat(
    readdirSync("dist/assets").map((file) => readFileSync(`dist/assets/${file}`)),
  );
  const [plain, gzipped] = [script, gzipSync(script)].map(({ length }) =>
    Math.round(length / 1000),
  );
  console.log(`${name} from "${entry}": ${plain} KB, ${gzipped} KB gzipped`);
}
