"""Tools, from any provider's list or from types and functions."""

from __future__ import annotations

import copy
import dataclasses
import functools
import inspect
import typing
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from jmend import _builders, _docstrings, _files, _native
from jmend._errors import SetupError
from jmend._options import Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jmend._calls import Call
    from jmend._keywords import Options


class Tools:
    """Compiled tools: any provider's tool list, a request body, or an MCP `tools/list` result.

    A list may also hold Pydantic models, dataclasses and typed functions. Each is a tool of its own
    name, described by its docstring.
    """

    def __init__(self, tools: Any) -> None:
        self._definition = tools
        self._builders: dict[str, _builders.Builder] = {}
        if callable(tools) or isinstance(tools, list | tuple):
            tools = [self._entry(tool) for tool in ([tools] if callable(tools) else tools)]
        json, path = _files.definition(tools)
        self._native = _native.Tools(json, path) if path else _compile(json, None)
        for warning in self._native.warnings():
            warnings.warn(f"jmend: {warning}", RuntimeWarning, stacklevel=2)

    def spec(self, provider: str) -> list[Any]:
        """The list to send as `tools`, for a provider such as "openai-chat" or "anthropic"."""
        listed: list[Any] = _native.parse(self._native.spec(provider))
        return listed

    def gate(self, name: str, arguments: Any, **options: Unpack[Options]) -> Call:
        """One call that came by itself, as an MCP server has it. Raises `Refused` unless it passes."""
        from jmend._calls import gate_one

        return gate_one(name, arguments, Settings(None, options, tools=self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Tools, (self._definition,)

    def _entry(self, tool: Any) -> Any:
        if not callable(tool):
            return tool
        entry, builder = _described(tool)
        self._builders[entry["name"]] = builder
        return entry


_compile = functools.lru_cache(maxsize=64)(_native.Tools)


@functools.lru_cache(maxsize=1024)
def _described(tool: Any) -> tuple[dict[str, Any], _builders.Builder]:
    named = tool.func if isinstance(tool, functools.partial) else tool
    if not hasattr(named, "__name__"):
        raise SetupError(f"cannot make a tool of {tool!r}: it has no __name__")
    builder = _builders.of_type(tool) if isinstance(tool, type) else _of_function(tool, named)
    # A dataclass with no docstring is given its signature for one.
    is_made_up = (named.__doc__ or "").startswith(f"{named.__name__}(")
    description, notes = _docstrings.read(None if is_made_up else named.__doc__)
    schema = _with_object_at_root(builder.schema())
    if schema.get("type") != "object":
        raise SetupError(f"cannot make a tool of {tool!r}: its arguments are not an object")
    for key, inner in schema.setdefault("properties", {}).items():
        if key in notes:
            inner.setdefault("description", notes[key])
    described = {"description": description} if description else {}
    return {"name": named.__name__, **described, "input_schema": schema}, builder


def _with_object_at_root(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Providers take no `$ref` there. The tool itself has the title and the description."""
    rest = copy.deepcopy(dict(schema))
    definitions = rest.pop("$defs", {})
    if reference := rest.pop("$ref", None):
        name = reference.rpartition("/")[2]
        is_recursive = f'"{reference}"' in _files.dumps(definitions)
        rest |= copy.deepcopy(definitions[name]) if is_recursive else definitions.pop(name)
    root = {key: value for key, value in rest.items() if key not in ("title", "description")}
    return {**root, "$defs": definitions} if definitions else root


def _of_function(function: Any, named: Any) -> _builders.Builder:
    """Builds the keywords to call it with."""
    try:
        hints = typing.get_type_hints(named, include_extras=True)
    except NameError as error:
        raise SetupError(f"cannot make a tool of {named.__name__}: {error}") from None
    bound = function.keywords if isinstance(function, functools.partial) else {}
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name not in bound]
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise SetupError(f"cannot make a tool of {named.__name__}: {parameter} has no keyword")
    fields = [(each.name, hints.get(each.name, Any), _field(each.default)) for each in parameters]
    forbids = {"__pydantic_config__": {"extra": "forbid"}}
    keywords = dataclasses.make_dataclass(named.__name__, fields, kw_only=True, namespace=forbids)
    builder = _builders.of_type(keywords)
    return dataclasses.replace(builder, build=lambda *given: dict(vars(builder.build(*given))))


def _field(default: Any) -> Any:
    if default is inspect.Parameter.empty:
        return dataclasses.field()
    if type(default).__hash__ is None:
        return dataclasses.field(default_factory=lambda: copy.deepcopy(default))
    return dataclasses.field(default=default)
