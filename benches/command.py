"""The command's start, rate and memory. `docs/benchmarks.md` has the figures."""

import gzip
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MB = 1_000_000

DOCUMENTS = {
    "a trailing comma in each row": (b"[", b'{"id": 1, "tags": ["a", "b",]},\n', b"1]"),
    "a raw tab at every byte": (b'["', b"\t", b'"]'),
    "invalid UTF-8 at every other byte": (b'["', b"a\xff", b'"]'),
    "values back to back": (b"", b"{}[1]", b""),
    "only closers": (b"[1]", b"]}", b""),
}
ROWS = {
    "ordinary rows": b'{"id": 1, "text": "Sure: {item: \'lamp\', count: 2, gift: True,}"}\n',
    "cut rows": b'{"id": 1, "text": "{\\"item\\": \\"lamp\\", \\"count\\": [2"}\n',
    "lines that are no JSON": b"not a row at all\n",
    "one line with no end": b"x",
}


def run(*command: object) -> tuple[float, float]:
    """The seconds that it takes, and its peak memory in MiB, as GNU time reports it."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        timed = ["/usr/bin/time", "--quiet", "--format=%M", f"--output={report.name}"]
        quiet = subprocess.DEVNULL
        subprocess.run([*timed, *map(str, command)], check=False, stdout=quiet, stderr=quiet)
        return time.perf_counter() - start, int(report.read()) / 1024


def bare_run(jmend: str, path: Path) -> float:
    """The seconds that it takes, with no other program between."""
    start = time.perf_counter()
    subprocess.run([jmend, path], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def write(path: Path, start: bytes, part: bytes, end: bytes, size: int) -> float:
    return path.write_bytes(start + part * (size // len(part)) + end) / MB


def row_formats(jmend: str, path: Path) -> None:
    for count in (100_000, 1_000_000):
        table = b"id,text\n" + b'1,"Sure: {item: lamp, count: 2}"\n' * count
        lines = gzip.compress(ROWS["ordinary rows"] * count)
        for suffix, contents in {".csv": table, ".jsonl.gz": lines}.items():
            file = path.with_suffix(suffix)
            file.write_bytes(contents)
            seconds, memory = run(jmend, "batch", file, "--dead-letter", os.devnull)
            print(f"batch, {count:,} rows as {suffix}: {seconds:.1f} s, {memory:.0f} MiB")


def line_items(jmend: str, path: Path) -> None:
    """The run has the items in another order, and one in ten of them is wrong."""
    rng, key = random.Random(1), path.with_name("items.jsonl")
    with key.open("w") as keys, path.open("w") as runs:
        for row in range(1000):
            items = [
                {"sku": f"A-{at}", "count": rng.randint(1, 9), "price": rng.randint(1, 9999) / 100}
                for at in range(200)
            ]
            print(json.dumps({"id": row, "lines": items}), file=keys)
            for item in rng.sample(items, 20):
                item["price"] = 0
            rng.shuffle(items)
            print(json.dumps({"id": row, "value": {"lines": items}}), file=runs)
    seconds, memory = run(jmend, "score", "--key", key, path)
    print(f"score, 1,000 documents of 200 items: {seconds:.1f} s, {memory:.0f} MiB")


def main(jmend: str, path: Path) -> None:
    path.write_text('{"a": 1,}')
    turns = [(run(jmend, path)[0], run("cat", path)[0]) for _ in range(500)]
    ours, cats = (statistics.median(times) for times in zip(*turns, strict=True))
    print(f"start: {(ours - cats) * 1e3:.2f} ms more than cat")

    path.write_text("{}")
    reply = Path(__file__).parent.parent / "examples/reply.txt"
    turns = [(bare_run(jmend, reply), bare_run(jmend, path)) for _ in range(500)]
    chatty, empty = (statistics.median(times) for times in zip(*turns, strict=True))
    print(f"examples/reply.txt: {chatty / empty:.2f} times as long as {{}}")

    twitter = Path(os.environ["JMEND_CORPORA"], "speed/twitter.json").read_bytes()
    for name, parts in {"copies of twitter": (b"[", twitter + b",", b"1]"), **DOCUMENTS}.items():
        size = write(path, *parts, 200 * MB)
        seconds, memory = min(run(jmend, path) for _ in range(3 if "twitter" in name else 1))
        print(f"200 MB, {name}: {size / seconds:.0f} MB/s, {memory:.0f} MiB")

    # A file that does not start with a row would be refused at once.
    for name, row in ROWS.items():
        rates = [
            write(path, ROWS["ordinary rows"], row, b"", size)
            / run(jmend, "batch", path, "--dead-letter", os.devnull)[0]
            for size in (MB, 10 * MB)
        ]
        print(f"batch, {name}: {rates[0]:.0f} MB/s at 1 MB, {rates[1]:.0f} MB/s at 10 MB")

    rows = [{"id": row} | {f"f{at}": f"v {row * at}" for at in range(10)} for row in range(100_000)]
    key = path.with_name("key.jsonl")
    key.write_text("\n".join(map(json.dumps, rows)))
    path.write_text("\n".join(json.dumps({"id": row.pop("id"), "value": row}) for row in rows))
    seconds, memory = run(jmend, "score", "--key", key, path)
    print(f"score, 100,000 rows of 10 fields: {seconds:.1f} s, {memory:.0f} MiB")
    row_formats(jmend, path)
    line_items(jmend, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1], Path(folder, "input"))
