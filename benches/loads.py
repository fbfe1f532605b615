"""`jmend.loads` beside `json_repair` and `jiter`. `docs/benchmarks.md` has the figures."""

import json
import os
import statistics
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import jiter
import jmend
import json_repair

Parser = Callable[[Any], object]


def rows(name: str) -> list[Any]:
    path = Path(os.environ["JMEND_CORPORA"], "model-output", name)
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def seconds(parse: Parser, texts: Sequence[object]) -> float:
    def parse_all() -> None:
        for text in texts:
            try:
                parse(text)
            except ValueError:
                pass

    return timeit.timeit(parse_all, number=1)


def compare(name: str, rival: Parser, texts: Sequence[object], rounds: int) -> None:
    """The two take turns, so that both see the same load on the machine."""
    turns = [(seconds(jmend.loads, texts), seconds(rival, texts)) for _ in range(rounds)]
    ours, theirs = (statistics.median(times) for times in zip(*turns, strict=True))
    print(f"{name}: jmend {ours * 1e3:.3f} ms, rival {theirs * 1e3:.3f} ms, {theirs / ours:.2f}x")


if __name__ == "__main__":
    replies = [row["text"] for row in rows("model-replies.jsonl")]
    compare("real replies, against json_repair.loads", json_repair.loads, replies, 7)
    calls = [json.dumps(row["arguments"]).encode() for row in rows("tool-calls.jsonl")]
    compare("valid tool calls, against jiter.from_json", jiter.from_json, calls, 1001)
