"""What a type made of a value, as JSON for the source check."""

from __future__ import annotations

import dataclasses
import datetime
import decimal
import enum
import json
from collections.abc import Mapping
from typing import Any


def as_json(value: Any) -> str:
    """A type's own serializers are passed over, since the caller gets the attributes."""
    if isinstance(value, enum.Enum):
        return as_json(value.value)
    if isinstance(value, float | decimal.Decimal):
        return str(value) if decimal.Decimal(value).is_finite() else "1e999"
    if isinstance(value, str | int):
        return json.dumps(value)
    if isinstance(value, datetime.date):
        return json.dumps(value.isoformat())
    if isinstance(value, list | tuple | set | frozenset):
        return "[" + ",".join(map(as_json, value)) + "]"
    if hasattr(value, "__pydantic_root_model__") and value.__pydantic_root_model__:
        return as_json(value.root)
    members = _members(value)
    if members is None:
        return "null"
    pairs = (f"{json.dumps(str(key))}:{as_json(inner)}" for key, inner in members.items())
    return "{" + ",".join(pairs) + "}"


def _members(value: Any) -> Mapping[Any, Any] | None:
    """Under the keys that the model writes, where those are known."""
    if isinstance(value, Mapping):
        return value
    if hasattr(value, "model_fields_set"):
        aliases = {name: each.validation_alias for name, each in type(value).model_fields.items()}
        keys = {name: alias for name, alias in aliases.items() if isinstance(alias, str)}
        given = value.model_fields_set
        return {keys.get(name, name): inner for name, inner in value if name in given}
    if dataclasses.is_dataclass(value):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return None
