"""A call's keywords, compiled for the native half."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from jmend import _files, _native, _schema
from jmend._keywords import Options

T = TypeVar("T")


class Settings:
    """The keywords of one call, compiled."""

    def __init__(
        self,
        schema: Any,
        options: Mapping[str, Any],
        known: Any = Options,
        *,
        gates: bool = False,
        tools: _native.Tools | None = None,
        **fixed: object,
    ) -> None:
        for name in options.keys() - known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        compiled = None if schema is None else _schema.compiled(schema)
        builder = compiled._builder if compiled else None
        self._validator = _schema.Validator(builder, options.get("context")) if builder else None
        plain = {
            **{name: names(options.get(name)) for name in ("allow", "deny", "coerce")},
            **{name: _contents(options.get(name)) for name in ("source", "checks", "prompt")},
            **{
                name: options.get(name) for name in ("max_depth", "max_bytes", "provider", "locale")
            },
            "no_coerce": options.get("no_coerce", False),
            "choice": options.get("choice", 0),
            "retries": options.get("retries", 1),
            "for_execution": gates,
            "in_text": False,
            "source_per_input": False,
            **fixed,
        }
        validator = self._validator.native if self._validator else None
        native = compiled._native if compiled else None
        self.native = _native.Options(plain, native, tools, validator)

    def checked(self, result: T) -> T:
        """Raises what a validator raised by a fault of its own, and not of the value."""
        self.native.check()
        return result

    def instance(self, json: str) -> Any:
        """The value as the schema's type, if that is one."""
        return self._validator.take(json) if self._validator else _native.parse(json)


def _contents(source: str | os.PathLike[str] | None) -> str | None:
    return None if source is None else _files.read(source)


def names(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())
