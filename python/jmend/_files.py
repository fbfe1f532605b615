"""Arguments that may be given as a file, as text or as Python objects."""

from __future__ import annotations

import base64
import dataclasses
import enum
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jmend._errors import SetupError


def read(source: str | os.PathLike[str]) -> str:
    """A path stands for its file, and a `str` for itself."""
    if isinstance(source, str):
        return source
    content = Path(source).read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise SetupError(f"cannot read {source}: {error}") from None


def definition(source: Any) -> tuple[str | bytes, Path | None]:
    """The JSON of a schema or a list of tools, and the file that it came from."""
    if isinstance(source, os.PathLike):
        return read(source), Path(source)
    return (source if isinstance(source, str | bytes) else dumps(source)), None


def dumps(value: Any, ensure_ascii: bool = True) -> str:
    """As JSON. The SDKs' objects are Pydantic models, and their dicts can hold bytes and dates."""
    return json.dumps(value, default=_plain, ensure_ascii=ensure_ascii)


def as_chunk(chunk: object) -> tuple[str | bytes | bytearray | memoryview, bool]:
    """A piece of a stream as text, and whether it is an event that a client has parsed."""
    if isinstance(chunk, (str, bytes, bytearray, memoryview)):
        return chunk, False
    if not isinstance(chunk, Mapping) and not hasattr(chunk, "model_dump"):
        raise TypeError(f"feed takes text, bytes, a dict or an event, not {type(chunk).__name__}")
    return dumps(chunk), True


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(by_alias=True, warnings=False)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, enum.Enum):
        return value.value
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
