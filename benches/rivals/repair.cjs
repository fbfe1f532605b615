// Runs jsonrepair for the accuracy benchmark: one JSON string in and one out, a line each.

const { readFileSync } = require("node:fs");
const { jsonrepair } = require("jsonrepair");

for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  let repaired = "";
  try {
    repaired = jsonrepair(JSON.parse(line));
  } catch {
    // Giving up counts as a miss.
  }
  console.log(JSON.stringify(repaired));
}
