"""Typed partials beside Pydantic's partial mode on each prefix. `docs/benchmarks.md` has the figures."""

import json
import timeit
from contextlib import suppress
from functools import partial

import jmend
import pydantic

SIZE, CHUNK = 100_000, 4


class Row(pydantic.BaseModel):
    item: str = ""
    count: int = 0


class Document(pydantic.BaseModel):
    text: str = ""
    rows: list[Row] = []


def one_line(size: int) -> str:
    return json.dumps({"text": "Some words. " * (size // 12)})


def lines_of_text(size: int) -> str:
    return json.dumps(
        {"text": "A line of a few words, as in a letter or in a file of code.\n" * (size // 61)}
    )


def records(size: int) -> str:
    return json.dumps({"rows": [{"item": "Paper, 500 sheets", "count": 12}] * (size // 44)})


def by_jmend(text: str) -> None:
    stream = jmend.Stream(Document)
    for shown in stream.partials(text[at : at + CHUNK] for at in range(0, len(text), CHUNK)):
        _ = shown.text, shown.rows
    stream.result()


def by_pydantic(text: str) -> None:
    adapter = pydantic.TypeAdapter(Document)
    for end in range(CHUNK, len(text) + CHUNK, CHUNK):
        with suppress(pydantic.ValidationError):
            adapter.validate_json(text[:end], experimental_allow_partial="trailing-strings")


def seconds(text: str) -> float:
    return sorted(timeit.repeat(partial(by_jmend, text), number=1, repeat=5))[2]


if __name__ == "__main__":
    for make in (one_line, lines_of_text, records):
        ours, larger = seconds(make(SIZE)), seconds(make(10 * SIZE))
        theirs = timeit.timeit(partial(by_pydantic, make(SIZE)), number=1)
        print(
            f"partials of {make.__name__}: jmend {ours * 1e3:.0f} ms, Pydantic {theirs * 1e3:.0f} ms, "
            f"{theirs / ours:.1f}x; ten times the value takes {larger / ours:.1f} times as long"
        )
