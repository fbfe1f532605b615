"""A call's keywords, compiled for the native half."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

from jmend import _files, _native, _schema
from jmend._keywords import Options

if TYPE_CHECKING:
    from jmend._tools import Tools

T = TypeVar("T")

_AS_GIVEN = ("no_coerce", "locale", "max_depth", "max_bytes", "provider", "choice")

_compiled_once = lru_cache(maxsize=64)(_native.Options)


class Settings:
    """The keywords of one call, compiled."""

    def __init__(
        self,
        schema: Any,
        options: Mapping[str, Any],
        known: Any = Options,
        *,
        tools: Tools | None = None,
        **fixed: object,
    ) -> None:
        for name in options.keys() - known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {name!r}")
        given = {name: value for name, value in options.items() if value is not None}
        compiled = None if schema is None else _schema.compiled(schema)
        builders: dict[str | None, Any] = dict(tools._builders.items()) if tools else {}
        if compiled and compiled._builder:
            builders[None] = compiled._builder
        is_checked = "source" in given or "checks" in given
        self._validators = {
            tool: _schema.Validator(builder, given.get("context"), is_checked)
            for tool, builder in builders.items()
        }
        # A source may be long, and is seldom given twice.
        compile_options = _native.Options if is_checked else _compiled_once
        self.native = compile_options(
            _as_json(given, fixed),
            compiled._native if compiled else None,
            tools._native if tools else None,
        )
        if self._validators:
            validators = {tool: validator.native for tool, validator in self._validators.items()}
            self.native = self.native.validated(validators)

    def checked(self, result: T) -> T:
        """Raises what a validator raised by a fault of its own, and not of the value."""
        self.native.check()
        return result

    def instance(self, json: str, tool: str | None = None) -> Any:
        """The value as the type of the schema or of the tool, if that has one."""
        validator = self._validators.get(tool)
        return validator.take(json) if validator else _native.parse(json)


def _as_json(given: Mapping[str, Any], fixed: Mapping[str, object]) -> str:
    if not given and not fixed:
        return "{}"
    settings = {
        **{name: given[name] for name in _AS_GIVEN if name in given},
        **{name: names(given[name]) for name in ("allow", "deny", "coerce") if name in given},
        "source": contents(given["source"]) if "source" in given else None,
        "checks": _checks(given["checks"]) if "checks" in given else None,
    }
    return _files.dumps({**settings, **fixed})


def contents(source: str | os.PathLike[str] | None) -> str:
    return "" if source is None else _files.read(source)


def names(given: str | Iterable[str] | None) -> list[str]:
    return [given] if isinstance(given, str) else list(given or ())


def _checks(given: Any) -> Any:
    """A file or its text, or a list of its entries. An entry may be a dict, a dataclass or a model."""
    if isinstance(given, str | os.PathLike):
        return _files.read(given)
    if isinstance(given, Mapping):
        return given
    return [vars(each) if isinstance(each, SimpleNamespace) else each for each in given]
