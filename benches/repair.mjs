// The JavaScript package beside its rivals, in one run. Each figure is the rival's time over jmend's.

import { readFileSync } from "node:fs";
import { gate, repair, Stream } from "jmend/core";
import { jsonrepair as dropIn } from "jmend/jsonrepair";
import { jsonrepair } from "jsonrepair";
import { parse } from "partial-json";

const corpus = (name) => readFileSync(`${process.env.JMEND_CORPORA}/${name}`, "utf8");
const twitter = corpus("speed/twitter.json");
const replies = corpus("model-output/model-replies.jsonl")
  .trim()
  .split("\n")
  .map((row) => JSON.parse(row).text);
const value = JSON.stringify(JSON.parse(twitter).statuses).slice(0, 100_000);
const chunks = value.match(/.{1,4}/gsu);

/** The median of the rounds that fit in three seconds, or of one. */
function time(work) {
  const [times, end] = [[], performance.now() + 3000];
  while (performance.now() < end) {
    const start = performance.now();
    work();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const failures = new Map();
const each = (texts, mend) => () => {
  let failed = 0;
  for (const text of texts) {
    try {
      mend(text);
    } catch (error) {
      if (error instanceof TypeError && mend !== jsonrepair) throw error;
      failed++;
    }
  }
  failures.set(mend, failed);
};

function feedback(text) {
  try {
    gate(text);
  } catch (error) {
    return error.feedback;
  }
}

function compare(name, rival, ours) {
  const [theirs, own] = [time(rival), time(ours)];
  console.log(
    `${name}: ${(theirs / own).toFixed(2)} times (${theirs.toFixed(1)} ms against ${own.toFixed(1)} ms)`,
  );
}

for (const [name, texts] of Object.entries({
  "twitter in a fence": [`\`\`\`json\n${twitter}\n\`\`\``],
  "600 real replies": replies,
})) {
  compare(`${name}, drop-in`, each(texts, jsonrepair), each(texts, dropIn));
  compare(`${name}, repair with its verdict`, each(texts, jsonrepair), each(texts, repair));
  console.log(
    `  jsonrepair gives up on ${failures.get(jsonrepair)}, and the drop-in on ${failures.get(dropIn)}`,
  );
}
compare("600 real replies, gate", each(replies, jsonrepair), each(replies, gate));
compare("600 real replies, gate and feedback", each(replies, jsonrepair), each(replies, feedback));
compare(
  "100 KB in chunks of 4, against partial-json on each prefix",
  () => chunks.reduce((prefix, chunk) => (parse(prefix + chunk) ?? true) && prefix + chunk, ""),
  () => {
    const stream = new Stream();
    for (const chunk of chunks) stream.feed(chunk);
    stream.finish();
  },
);
