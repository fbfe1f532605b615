"""Scoring runs against an answer key."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from jmend import _files, _native
from jmend._errors import SetupError
from jmend._keywords import Options
from jmend._options import Settings, names

if TYPE_CHECKING:
    from typing_extensions import Unpack

FilePath: TypeAlias = "str | os.PathLike[str]"
Rows: TypeAlias = "FilePath | Iterable[Mapping[str, Any]]"


def score(
    key: Rows,
    runs: FilePath | Sequence[FilePath] | Mapping[str, Rows],
    *,
    schema: Any = None,
    id: str = "id",
    ignore: str | Iterable[str] = (),
    bar: float | Fraction = Fraction(19, 20),
    max_spurious: int = 0,
    allow_skip: bool = False,
    as_set: str | Iterable[str] = (),
    dates: Literal["day-first", "month-first"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    normalise: FilePath | None = None,
    html: FilePath | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """What `jmend score --json` prints. The key and each run are a file's name, or rows as dicts."""
    if not isinstance(runs, Mapping):
        paths = [runs] if isinstance(runs, str | os.PathLike) else runs
        uses = Counter(Path(path).name for path in paths)
        runs = {
            Path(path).name if uses[Path(path).name] == 1 else str(path): path for path in paths
        }
    if dates not in (None, "day-first", "month-first") or decimal not in (None, "point", "comma"):
        raise SetupError("dates is day-first or month-first, and decimal is point or comma")
    choices = {
        "id": id,
        "ignore": names(ignore),
        "bar": Fraction(bar).limit_denominator(10**6).as_integer_ratio(),
        "max_spurious": max_spurious,
        "allow_skip": allow_skip,
        "as_set": names(as_set),
        "day_first": dates and dates == "day-first",
        "decimal_comma": decimal and decimal == "comma",
        "rules": "" if normalise is None else _files.read(Path(normalise)),
        "html": html is not None,
    }
    settings = Settings(schema, options, source_per_input=True)
    texts = [(name, _text(run)) for name, run in runs.items()]
    json, page = _native.score(settings.native, _key(key), texts, choices)
    settings.native.check()
    if html is not None and page is not None:
        partial = Path(f"{html}.partial")
        partial.write_text(page, encoding="utf-8")
        partial.replace(html)
    scores: dict[str, Any] = _native.parse(json)
    return scores


def _text(rows: Rows) -> str:
    if isinstance(rows, str | os.PathLike):
        return _files.read(Path(rows))
    return "\n".join(map(_files.dumps, rows))


def _key(key: Rows) -> str | bytes:
    if isinstance(key, str | os.PathLike) and Path(key).suffix.lower() == ".xlsx":
        return Path(key).read_bytes()
    return _text(key)
