"""Gives the parts of a value that is still arriving the attributes of their types, with no validation."""

from __future__ import annotations

import dataclasses
import re
import types
import typing
from collections import abc
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, Union

from jmend import _schema, _shapes

_new, _set = object.__new__, object.__setattr__


class Shape:
    """The types that a part of the value may have."""

    def __init__(self, kinds: Iterable[Any]) -> None:
        self._kinds = [each for kind in kinds for each in _alternatives(kind)]
        self._records = [_record(kind) for kind in self._kinds if _has_fields(kind)]
        self._children: dict[str | None, Shape | None] = {}

    def child(self, key: str | None) -> Shape | None:
        """That of a member or, with no key, of an item."""
        known = key if key is None or self._records else ""
        if known not in self._children:
            kinds = [inner for kind in self._kinds for inner in _inner_kinds(kind, key)]
            self._children[known] = Shape(kinds) if kinds else None
        return self._children[known]

    def maker(self, is_dict: bool) -> Callable[[Any], Any] | None:
        """What turns a dict or a list into this shape, unless it stays as it is."""
        for record in self._records:
            if record.is_root:
                inner = Shape([record.hints["root"]]).maker(is_dict) or (lambda value: value)
                return lambda value: record.make({"root": inner(value)})
        if not is_dict or not self._records:
            return None
        return self._records[0].make if len(self._records) == 1 else self._make_likeliest

    def field_of(self, key: str | None) -> str | None:
        """The one entry of an instance's `__dict__` that changes with this member, if it is so simple."""
        record, *others = self._records
        is_simple = not (others or record.is_root or record.has_slots)
        return record.name_of(key) if key and is_simple else None

    @cached_property
    def root_types(self) -> tuple[type, ...]:
        """What a whole value is an instance of. Brackets in the words before it may be something else."""
        kinds = tuple(record.kind for record in self._records)
        return kinds if len(kinds) == len(self._kinds) else (object,)

    def _make_likeliest(self, members: dict[str, Any]) -> Any:
        return max(self._records, key=lambda record: record.likeness(members)).make(members)


class _Record:
    """A Pydantic model or a dataclass."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        self._is_model = hasattr(kind, "model_fields")
        self.is_root = getattr(kind, "__pydantic_root_model__", False)
        described = getattr(kind, "__pydantic_fields__", None)
        if described is None:
            self.hints = {key: hint for key, (hint, _) in _shapes.fields_of(kind).items()}
        else:
            self.hints = {name: field.annotation for name, field in described.items()}
        keys = {name: name for name in self.hints}
        for name, field in (described or {}).items():
            aliases = getattr(field.validation_alias, "choices", [field.validation_alias])
            keys |= {alias: name for alias in aliases if isinstance(alias, str)}
        self._names = {_folded(key): name for key, name in keys.items()} | keys
        self._blank = dict.fromkeys(self.hints)
        self.has_slots = not self._is_model and any("__slots__" in vars(c) for c in kind.__mro__)

    def name_of(self, key: str) -> str | None:
        return self._names.get(key) or self._names.get(_folded(key))

    def make(self, members: dict[str, Any]) -> Any:
        fields = self._blank | members
        if len(fields) > len(self._blank):
            named = {self.name_of(key): value for key, value in members.items()}
            members = {name: value for name, value in named.items() if name}
            fields = self._blank | members
        made = _new(self.kind)
        if self.has_slots:
            for name, value in fields.items():
                _set(made, name, value)
            return made
        _set(made, "__dict__", fields)
        if self._is_model:
            _set(made, "__pydantic_fields_set__", {*members})
            _set(made, "__pydantic_extra__", None)
            _set(made, "__pydantic_private__", None)
        return made

    def likeness(self, members: dict[str, Any]) -> tuple[bool, int]:
        """Whether no tag among the members rules it out, and how many of them it has."""
        hints = {key: self.hints[name] for key in members if (name := self.name_of(key))}
        tags = [key for key, hint in hints.items() if typing.get_origin(hint) is Literal]
        return all(members[key] in typing.get_args(hints[key]) for key in tags), len(hints)


_record = lru_cache(maxsize=1024)(_Record)


def shape_of(schema: Any) -> Shape | None:
    """None for a schema that is no type."""
    definition = schema._definition if isinstance(schema, _schema.Schema) else schema
    if definition is None or _schema.is_json(definition):
        return None
    # A `TypeAdapter` shows its type in no other way.
    return Shape([getattr(definition, "_type", definition)])


def _alternatives(kind: Any) -> list[Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (Union, types.UnionType):
        return [each for argument in arguments for each in _alternatives(argument)]
    if origin is Annotated or _shapes.qualifier(kind):
        return _alternatives(arguments[0])
    alias = getattr(kind, "__value__", None) or getattr(kind, "__supertype__", None)
    return _alternatives(alias) if alias else [kind]


def _has_fields(kind: Any) -> bool:
    is_class = isinstance(kind, type) and typing.get_origin(kind) is None
    return is_class and (hasattr(kind, "__pydantic_fields__") or dataclasses.is_dataclass(kind))


def _inner_kinds(kind: Any, key: str | None) -> list[Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if _has_fields(kind):
        record = _record(kind)
        if record.is_root:
            roots = _alternatives(record.hints["root"])
            return [inner for root in roots for inner in _inner_kinds(root, key)]
        name = key and record.name_of(key)
        return [record.hints[name]] if name else []
    if hasattr(kind, "__required_keys__"):
        return [hint for name, (hint, _) in _shapes.fields_of(kind).items() if name == key]
    if isinstance(origin, type) and issubclass(origin, abc.Mapping):
        return [] if key is None else list(arguments[1:])
    return [argument for argument in arguments if argument is not ...] if key is None else []


def _folded(key: str) -> str:
    return re.sub(r"[\s_-]", "", key).lower()
