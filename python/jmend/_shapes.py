"""A JSON Schema for a dataclass or a TypedDict, and a way to build one, without Pydantic."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import types
import typing
import uuid
from collections import abc
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, TypeAlias, Union

from jmend._errors import SetupError

# Takes a value and its path.
Build: TypeAlias = Callable[[Any, str], Any]
Shape: TypeAlias = tuple[dict[str, Any], Build]

_SCALARS = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
_FORMATS: dict[Any, tuple[str, Callable[[str], Any]]] = {
    datetime.date: ("date", datetime.date.fromisoformat),
    datetime.datetime: (
        "date-time",
        lambda text: datetime.datetime.fromisoformat(text.upper().replace("Z", "+00:00")),
    ),
    uuid.UUID: ("uuid", uuid.UUID),
}
_LISTS = {list: list, abc.Sequence: list, set: set, frozenset: frozenset, tuple: tuple}


class Unsupported(SetupError):
    """A type that only Pydantic can describe, if anything can."""


class Mismatch(ValueError):
    """A type refused a value."""

    def __init__(self, path: str, message: str) -> None:
        super().__init__(message)
        self.path = path


def describe(kind: Any) -> Shape:
    describer = _Describer()
    schema, build = describer.shape(kind)
    return {**schema, "$defs": describer.definitions}, build


def step(key: object) -> str:
    """One more part of a JSON Pointer."""
    return "/" + str(key).replace("~", "~0").replace("/", "~1")


class _Describer:
    def __init__(self) -> None:
        self.definitions: dict[str, Any] = {}
        self._records: dict[type, Shape] = {}

    def shape(self, kind: Any) -> Shape:
        origin, arguments = typing.get_origin(kind) or kind, typing.get_args(kind)
        if kind is Any or kind is object:
            return {}, lambda value, _: value
        if qualifier(kind) or origin is Annotated and _are_only_notes(arguments[1:]):
            schema, build = self.shape(arguments[0])
            notes = {"description": " ".join(arguments[1:])} if origin is Annotated else {}
            return {**schema, **notes}, build
        if hasattr(kind, "__supertype__"):
            return self.shape(kind.__supertype__)
        if origin in (Union, types.UnionType):
            return self._union(arguments)
        if origin is Literal:
            return _choice(arguments)
        if kind is None or origin in _SCALARS:
            return _scalar(kind or type(None))
        if origin in _FORMATS:
            name, parse = _FORMATS[origin]
            return {"type": "string", "format": name}, _checked(str, lambda text, _: parse(text))
        if origin in _LISTS:
            return self._list(_LISTS[origin], arguments)
        if origin in (dict, abc.Mapping) and arguments[:1] in ((), (str,)):
            return self._mapping(arguments[1] if arguments else Any)
        if isinstance(kind, type) and not hasattr(kind, "__pydantic_validator__"):
            if issubclass(kind, enum.Enum):
                return _choice(tuple(kind))
            if dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__"):
                return self._record(kind)
        raise Unsupported(f"cannot make a schema of {kind!r}; import pydantic, or pass a dict")

    def _union(self, kinds: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(kind) for kind in kinds]

        def build(value: Any, path: str) -> Any:
            if type(value) in _SCALARS and type(value) in kinds:
                return value
            faults = []
            for _, branch in shapes:
                try:
                    return branch(value, path)
                except Mismatch as fault:
                    faults.append(fault)
            raise max(faults, key=lambda fault: (len(fault.path), str(fault) != _WRONG_KIND))

        return {"anyOf": [schema for schema, _ in shapes]}, build

    def _list(self, make: type, kinds: tuple[Any, ...]) -> Shape:
        is_fixed = make is tuple and bool(kinds) and kinds[-1] is not Ellipsis
        shapes = [self.shape(kind) for kind in (kinds if is_fixed else kinds[:1] or (Any,))]
        schema: dict[str, Any] = {"items": shapes[0][0]}
        if make in (set, frozenset):
            schema["uniqueItems"] = True
        if is_fixed:
            schema = {"prefixItems": [s for s, _ in shapes], "items": False, "minItems": len(kinds)}

        def build(items: list[Any], path: str) -> Any:
            each = zip(shapes if is_fixed else shapes * len(items), items, strict=True)
            return make(inner(item, path + step(i)) for i, ((_, inner), item) in enumerate(each))

        return {"type": "array", **schema}, _checked(list, build)

    def _mapping(self, kind: Any) -> Shape:
        schema, inner = self.shape(kind)

        def build(members: dict[str, Any], path: str) -> Any:
            return {key: inner(value, path + step(key)) for key, value in members.items()}

        return {"type": "object", "additionalProperties": schema}, _checked(dict, build)

    def _record(self, kind: type) -> Shape:
        if kind in self._records:
            return self._records[kind]
        fields = fields_of(kind)
        defaults = [field.default for field in getattr(kind, "__dataclass_fields__", {}).values()]
        if any(type(default).__name__ == "FieldInfo" for default in defaults):
            raise Unsupported(f"{kind!r} has a Field, which only Pydantic can read")
        required = [key for key, (_, is_required) in fields.items() if is_required]
        shapes: dict[str, Shape] = {}

        def build(members: dict[str, Any], path: str) -> Any:
            if not shapes.keys() >= members.keys() >= set(required):
                raise Mismatch(path, _WRONG_KIND)
            return kind(**{key: shapes[key][1](members[key], path + step(key)) for key in members})

        # It is known before its fields are, since one of them may be of this very type.
        name = f"{kind.__name__.encode('ascii', 'ignore').decode()}{len(self._records)}"
        self._records[kind] = {"$ref": f"#/$defs/{name}"}, _checked(dict, build)
        shapes.update((key, self.shape(hint)) for key, (hint, _) in fields.items())
        self.definitions[name] = {
            "type": "object",
            "properties": {key: schema for key, (schema, _) in shapes.items()},
            "required": required,
            "additionalProperties": False,
        }
        return self._records[kind]


_WRONG_KIND = "the value is not of this type"


def fields_of(kind: Any) -> Mapping[str, tuple[Any, bool]]:
    """Each field's type, and whether it is required."""
    try:
        hints = typing.get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)
    except NameError as error:
        raise Unsupported(f"cannot make a schema of {kind!r}: {error}") from None
    if dataclasses.is_dataclass(kind):
        return {
            field.name: (hints[field.name], field.default is field.default_factory)
            for field in dataclasses.fields(kind)
            if field.init
        }
    # With postponed annotations, `__required_keys__` has not seen these two.
    marks = {"Required": True, "NotRequired": False}
    return {
        key: (hint, marks.get(qualifier(hint), key in kind.__required_keys__))
        for key, hint in hints.items()
    }


def qualifier(kind: Any) -> str:
    name = getattr(typing.get_origin(kind), "_name", "")
    return name if name in ("Required", "NotRequired", "ReadOnly") else ""


def _are_only_notes(metadata: tuple[Any, ...]) -> bool:
    """Anything else may be a constraint, which must not be passed over."""
    return all(isinstance(note, str) for note in metadata)


def _scalar(kind: type) -> Shape:
    def build(value: Any, path: str) -> Any:
        if type(value) is kind:
            return value
        is_number = {kind, type(value)} == {int, float}
        if is_number and abs(value) < 2**53 and value == int(value):
            return kind(value)
        if is_number and kind is float:
            return value
        raise Mismatch(path, "write the integer in plain digits" if is_number else _WRONG_KIND)

    return {"type": _SCALARS[kind]}, build


def _choice(choices: tuple[Any, ...]) -> Shape:
    listed = [choice.value if isinstance(choice, enum.Enum) else choice for choice in choices]

    def build(value: Any, path: str) -> Any:
        for written, choice in zip(listed, choices, strict=True):
            if written == value and isinstance(written, bool) == isinstance(value, bool):
                return choice
        raise Mismatch(path, _WRONG_KIND)

    # Some providers refuse an enum with no type.
    typed = {"type": "string"} if all(isinstance(each, str) for each in listed) else {}
    return {**typed, "enum": listed}, build


def _checked(kind: type, build: Build) -> Build:
    """Takes only values of `kind`, and gives a path to whatever the type's own code refuses."""

    def checked(value: Any, path: str) -> Any:
        if not isinstance(value, kind):
            raise Mismatch(path, _WRONG_KIND)
        try:
            return build(value, path)
        except Mismatch:
            raise
        except (ValueError, AssertionError) as error:
            raise Mismatch(path, str(error)) from error

    return checked
