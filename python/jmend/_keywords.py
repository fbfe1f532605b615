"""The keywords that every function with a gate takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypedDict

Text: TypeAlias = str | bytes | bytearray | memoryview


class Options(TypedDict, total=False):
    """The command's flags of the same names. A `str` is the text itself, and a path its file."""

    allow: str | Iterable[str]
    deny: str | Iterable[str]
    no_coerce: bool
    coerce: str | Iterable[str]
    source: str | os.PathLike[str] | None
    locale: str | None
    checks: str | os.PathLike[str] | Iterable[Any] | None
    max_depth: int | None
    max_bytes: int | None
    context: Any


class CallsOptions(Options, total=False):
    """With the index of the choice to read, in a response that has several."""

    choice: int


class StreamOptions(Options, total=False):
    """With `provider`, which is the command's `--from`."""

    provider: str | None


class ReplyOptions(StreamOptions, total=False):
    """With those for a whole reply."""

    retry_with: Callable[[str], Any] | None
    retries: int
    prompt: str | os.PathLike[str] | None
