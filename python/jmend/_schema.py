"""Schemas, from JSON or from a type."""

from __future__ import annotations

import os
import re
from collections import OrderedDict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from jmend import _builders, _converted, _files, _native

# A column of values is validated too, and none of those is ever taken.
_MOST_KEPT = 64


class Schema:
    """A compiled schema.

    It is made from a dict, JSON text, a path, a Pydantic model or `TypeAdapter`, a dataclass or a
    TypedDict. A tool definition or a `response_format` wrapper stands for the schema in it.
    """

    def __init__(self, schema: Any) -> None:
        self._definition = schema
        self._builder = None if is_json(schema) else _builders.of_type(schema)
        written = self._builder.guide() if self._builder else schema
        self._native = _native.Schema(*_files.definition(written))

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, (self._definition,)


def compiled(schema: Any) -> Schema:
    """Compiles each type and each JSON text once. A file may have changed, so it is read again."""
    if isinstance(schema, Schema):
        return schema
    if isinstance(schema, os.PathLike):
        text = _files.read(schema)
        # So may a file that it refers to.
        refers = re.search(r"""\$ref["']?\s*:\s*["'][^#]""", text)
        return Schema(Path(schema)) if refers else _cached(text)
    return _cached(_files.definition(schema)[0] if is_json(schema) else schema)


_cached = lru_cache(maxsize=1024)(Schema)


def is_json(schema: Any) -> bool:
    return isinstance(schema, Mapping | list | bool | str | bytes | os.PathLike)


class Validator:
    """A type's own validation, for one run. It keeps what it built, so that it runs only once."""

    def __init__(self, builder: _builders.Builder, context: Any, is_checked: bool) -> None:
        self._builder, self._context, self._is_checked = builder, context, is_checked
        self._built: OrderedDict[str, Any] = OrderedDict()

    @property
    def native(self) -> _native._Validator:
        return self._validate, self._builder.has_last_word

    def take(self, json: str) -> Any:
        if json not in self._built:
            # A call's arguments come back compact.
            built = self._built.items()
            self._built = OrderedDict((_native.reformat(text, None), each) for text, each in built)
            json = _native.reformat(json, None)
        if json in self._built:
            return self._built.pop(json)
        return self._builder.build(json, self._context)

    def _validate(self, json: str) -> tuple[_builders.Faults, str | None]:
        """The faults, and what the value became if a source or checks are to see that."""
        try:
            built = self._builder.build(json, self._context)
        except ValueError as error:
            return _builders.faults_of(error), None
        self._built[json] = built
        if len(self._built) > _MOST_KEPT:
            self._built.popitem(last=False)
        return [], _converted.as_json(built) if self._is_checked else None
