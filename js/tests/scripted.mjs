/** The scripted model server of the Python tests. */

import { spawn } from "node:child_process";
import { once } from "node:events";

const SERVE = `
import json, sys
from scripted import Say, serving
with serving(*(Say(**say) for say in json.loads(sys.argv[1]))) as server:
    print(server.url, flush=True)
    sys.stdin.read()
`;

/** Each reply of `script` has the fields of a `Say`. `use` gets the server's URL. */
export async function serving(script, use) {
  const server = spawn("python3", ["-c", SERVE, JSON.stringify(script)], {
    cwd: "python/tests",
    stdio: ["pipe", "pipe", "inherit"],
  });
  try {
    return await use(String(await once(server.stdout, "data")).trim());
  } finally {
    server.stdin.end();
  }
}
