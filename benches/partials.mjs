// Partials beside the AI SDK's `parsePartialJson` on each prefix.

import { parsePartialJson } from "ai";
import { Stream } from "jmend";

const SIZE = 100_000;
const rows = (size) => Array(Math.floor(size / 40)).fill({ item: "Paper, 500 sheets", count: 12 });
const VALUES = {
  "one string": (size) => ({ text: "Some words. ".repeat(size / 12) }),
  records: (size) => ({ rows: rows(size) }),
  "records, as the root": rows,
};
const chunksOf = (value) => JSON.stringify(value).match(/.{1,4}/g);

async function byJmend(chunks) {
  const stream = new Stream();
  for await (const _partial of stream.partials(chunks));
  stream.result();
}

async function bySdk(chunks) {
  let prefix = "";
  for (const chunk of chunks) {
    prefix += chunk;
    await parsePartialJson(prefix);
  }
}

async function median(rounds, read, chunks) {
  const times = [];
  while (times.length < rounds) {
    const start = performance.now();
    await read(chunks);
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[rounds >> 1];
}

for (const [name, make] of Object.entries(VALUES)) {
  const ours = await median(7, byJmend, chunksOf(make(SIZE)));
  const larger = await median(3, byJmend, chunksOf(make(10 * SIZE)));
  const theirs = await median(1, bySdk, chunksOf(make(SIZE)));
  console.log(
    `partials of ${name}: jmend ${ours.toFixed(0)} ms, the AI SDK ${theirs.toFixed(0)} ms, ` +
      `${(theirs / ours).toFixed(1)}x; ten times the value takes ${(larger / ours).toFixed(1)} times as long`,
  );
}
