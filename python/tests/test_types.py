"""Types as schemas."""

import dataclasses
import datetime
import enum
import pickle
import subprocess
import sys
from typing import Annotated, Literal, TypedDict

import jmend
import pydantic
import pytest


class Colour(enum.Enum):
    RED = "red"


class Stop(TypedDict, total=False):
    day: datetime.date
    place: tuple[float, float]


@dataclasses.dataclass
class Trip:
    seats: int
    colour: Colour | None = None
    stops: list[Stop] = dataclasses.field(default_factory=list)
    back: "Trip | None" = None
    kind: Literal["rail", 2] = "rail"

    def __post_init__(self):
        if self.seats > 9:
            raise ValueError("at most 9 seats")


class Order(pydantic.BaseModel):
    count: int
    tags: list[str] = []

    @pydantic.field_validator("count")
    @classmethod
    def even(cls, count):
        assert count % 2 == 0, "they come in pairs"
        return 10 // (count - 4) and count


def feedback(text, kind):
    with pytest.raises(jmend.Invalid) as refusal:
        jmend.gate(text, kind)
    return refusal.value.feedback


def test_a_dataclass_is_built_through_its_nested_types():
    text = "{seats: '2', colour: 'Red', stops: [{day: 'May 3, 2026', place: [1, 2.5]}], back: {seats: 1}}"
    stop = {"day": datetime.date(2026, 5, 3), "place": (1.0, 2.5)}
    assert jmend.gate(text, Trip) == Trip(2, Colour.RED, [stop], Trip(1))
    assert jmend.gate("[{}]", list[Stop]) == [{}]
    assert jmend.loads("{seats: '2'}", Trip) == {"seats": 2}


def test_a_types_own_errors_become_feedback():
    assert "At /back: at most 9 seats" in feedback("{seats: 1, back: {seats: 10}}", Trip)
    assert '"seats"' in feedback("{seets: 1}", Trip)
    assert "plain digits" in feedback("1e30", int)
    assert "At /count: Assertion failed, they come in pairs" in feedback("{count: 3}", Order)
    assert jmend.gate("{count: '2'}", Order) == Order(count=2)
    assert jmend.gate("[{count: 2}]", list[Order]) == [Order(count=2)]
    assert "At /0" in feedback("[0]", list[Annotated[int, pydantic.Field(gt=0)]])


def test_a_bug_in_a_validator_is_raised_as_it_is():
    with pytest.raises(ZeroDivisionError):
        jmend.gate("{count: 4}", Order)


def test_a_type_is_compiled_once_and_a_dict_that_changes_again():
    class Counted(pydantic.BaseModel):
        @classmethod
        def __get_pydantic_json_schema__(cls, schema, handler):
            compilations.append(cls)
            return handler(schema)

    compilations, schema = [], {"type": "integer"}
    assert jmend.gate("{}", Counted) == jmend.gate("{}", Counted) and len(compilations) == 1
    assert jmend.gate("1", schema) == 1
    schema["type"] = "null"
    assert feedback("1", schema)
    assert jmend.gate("{seats: 1}", pickle.loads(pickle.dumps(jmend.Schema(Trip)))) == Trip(1)


def test_pydantic_is_optional(root):
    script = """
import dataclasses, sys, jmend
Point = dataclasses.make_dataclass("Point", [("x", int)])
assert jmend.gate("{x: 1}", Point) == Point(1) and "pydantic" not in sys.modules
jmend.Schema(complex)
"""
    ran = subprocess.run(
        [sys.executable, "-c", script], check=False, cwd=root / "python", capture_output=True
    )
    assert b"cannot make a schema of <class 'complex'>" in ran.stderr
