"""Tools from types and functions, and Pydantic's last word."""

import dataclasses
import datetime as dt
import json
import pickle
from typing import Annotated, Literal

import jmend
import openai.types.chat
import pydantic
import pytest
from pydantic import AliasChoices, BaseModel, Field
from replies import chat
from scripted import Say


class Remove(BaseModel):
    """Removes a file."""

    path: str = Field(description="Relative to the project.")

    @pydantic.field_validator("path")
    @classmethod
    def _is_inside(cls, path, info):
        if path == "crash":
            raise RuntimeError("a bug")
        if path.startswith((info.context or {}).get("outside", "/")):
            raise ValueError("stay inside the project")
        return path


@dataclasses.dataclass
class Wait:
    seconds: int


def weather(city: str, unit: Literal["C", "F"] = "C", day: dt.date | None = None):
    """Gets the weather.

    Args:
        city: Its name,
            in English.
        unit (str): The scale.

    Returns:
        city: Not an argument.
    """


TOOLS = jmend.Tools([Remove, Wait, weather, {"name": "ping", "inputSchema": {"type": "object"}}])


def read(*calls, text="", **options):
    reader = jmend.Calls(TOOLS, **options)
    reader.feed(chat(Say(text, calls), 1, streams=False))
    return reader.finish()


def completion(say):
    return openai.types.chat.ChatCompletion(**chat(say, 1, streams=False))


def test_each_kind_of_tool_is_described():
    remove, wait, forecast, ping = TOOLS.spec("anthropic")
    assert (remove["name"], remove["description"]) == ("Remove", "Removes a file.")
    assert remove["input_schema"]["properties"]["path"]["description"] == "Relative to the project."
    assert "description" not in wait and wait["input_schema"]["required"] == ["seconds"]
    assert forecast["description"] == "Gets the weather." and ping["name"] == "ping"
    schema = forecast["input_schema"]
    assert (list(schema["properties"]), schema["required"]) == (["city", "unit", "day"], ["city"])
    assert schema["properties"]["city"] == {
        "type": "string",
        "description": "Its name, in English.",
    }
    with pytest.raises(jmend.SetupError, match="openai-chat"):
        TOOLS.spec("openai")


@pytest.mark.parametrize(
    "notes",
    [
        ":param int n: How\n    many.\n:returns: Rows.",
        "Parameters\n----------\nn : int\n    How many.",
    ],
)
def test_other_styles_of_docstring(notes):
    def rows(n: int): ...

    rows.__doc__ = f"Lists rows.\n\n{notes}"
    [tool] = jmend.Tools([rows]).spec("anthropic")
    assert tool["description"] == "Lists rows."
    assert tool["input_schema"]["properties"]["n"]["description"] == "How many."


def test_a_call_is_parsed_as_its_tools_type():
    calls = [("Remove", "{path: 'a'}"), ("Wait", '{"seconds": "3"}'), ("ping", "")]
    response = read(*calls, ("weather", '{"city": "Oslo", "day": "2026-03-03"}'))
    keywords = {"city": "Oslo", "unit": "C", "day": dt.date(2026, 3, 3)}
    assert [call.parsed for call in response.approved] == [Remove(path="a"), Wait(3), {}, keywords]
    assert response.calls[0].raw == "{path: 'a'}"
    assert pickle.loads(pickle.dumps(response)).approved[1].parsed == Wait(3)


def test_a_function_may_have_pydantic_types_and_fields():
    def clean(
        target: Remove, most: int = Field(3, le=5), tag: Annotated[str, Field(min_length=2)] = "ab"
    ): ...

    tools = jmend.Tools([clean])
    parsed = tools.gate("clean", {"target": {"path": "a"}}).parsed
    assert parsed == {"target": Remove(path="a"), "most": 3, "tag": "ab"}
    for wrong in {"most": 6}, {"tag": "a"}, {"other": 1}:
        with pytest.raises(jmend.Refused, match=next(iter(wrong))):
            tools.gate("clean", {"target": {"path": "a"}, **wrong})


def test_a_validation_error_is_feedback_and_any_other_propagates():
    response = read(("Remove", '{"path": "../a"}'), context={"outside": ".."})
    assert response.approved is None and response.calls[0].parsed is None
    assert "At /path: Value error, stay inside" in response.messages()[1]["content"]
    with pytest.raises(RuntimeError, match="a bug"):
        read(("Remove", '{"path": "crash"}'))


def test_every_approved_call_has_an_id_of_its_own_and_needs_a_result():
    written = '<tool_call>{"name": "Wait", "arguments": {"seconds": 1}}</tool_call>'
    response = read(text=written * 2, in_text=True)
    first, second = (call.id for call in response.approved)
    answers = response.messages({first: "é", second: {"é": Wait(1)}})[1:]
    assert [answer["content"] for answer in answers] == ["é", '{"é": {"seconds": 1}}']
    with pytest.raises(KeyError, match="Wait"):
        response.messages({first: ""})


@pytest.mark.parametrize("in_text", [False, True])
def test_partial_calls_grow(in_text):
    arguments = json.dumps({"city": "Oslo, in Norway"})
    written = f'On it.<tool_call>{{"name": "weather", "arguments": {arguments}}}</tool_call>'
    say = Say(written) if in_text else Say("On it.", [("weather", arguments)])
    calls, seen = jmend.Calls(TOOLS, in_text=in_text), []
    for chunk in chat(say, 1, streams=True):
        calls.feed(chunk)
        seen += [(call.name, call.arguments.get("city", "")) for call in calls.partial]
        assert "On it.".startswith(calls.shown)
    assert len(set(seen)) > 3 and seen[-1] == ("weather", "Oslo, in Norway")
    assert calls.finish().approved and calls.shown == "On it."


class Event(BaseModel):
    at: dt.datetime
    time: dt.time
    length: dt.timedelta
    word: str = Field(pattern=r"^\w+$")
    user_name: str = Field("", validation_alias=AliasChoices("userName", "user_name"))
    seats: int = Field(validation_alias=AliasChoices("places", "seats"))
    is_free: bool = False


def test_a_model_takes_its_own_dump_and_the_schema_still_guides():
    at = dt.datetime.fromisoformat("2026-03-03T09:30")
    length = dt.timedelta(days=-1, seconds=1.5)
    event = Event(at=at, time=at.time(), length=length, word="größe", userName="a", places=2)
    dumped = event.model_dump_json()
    assert jmend.gate(dumped, Event) == event and jmend.repair(dumped, Event).verdict == "accept"
    assert jmend.gate(dumped.replace('"is_free":false', '"isFree":true'), Event).is_free


def test_an_adapter_a_context_and_the_field_that_failed():
    adapter = pydantic.TypeAdapter(list[Remove])
    assert jmend.gate("[{path: '/a'}]", adapter, context={"outside": ".."}) == [
        Remove.model_construct(path="/a")
    ]
    for text in "[{path: 'a'}, {path: '/secret'}]", "[{path: 'a'}, {}]":
        with pytest.raises(jmend.Invalid, match="first at /1/path") as raised:
            jmend.gate(text, adapter)
        assert "secret" not in str(raised.value)


def test_an_sdks_response_is_gated_with_its_end_and_so_is_a_retrys():
    cut, whole = (completion(Say('{"path": "a"}', is_cut=is_cut)) for is_cut in (True, False))
    assert jmend.gate(whole, Remove) == Remove(path="a")
    assert jmend.gate(completion(Say(calls=[("f", "{path: 'a'}")])), Remove) == Remove(path="a")
    for reply in cut, cut.model_dump_json():
        with pytest.raises(jmend.Refused, match="abnormal-end"):
            jmend.gate(cut, Remove, prompt="Tidy up.", retry_with=lambda _, reply=reply: reply)
    assert jmend.gate('{"path": "b', prompt="Tidy up.", retry_with=lambda _: whole) == {"path": "a"}


def test_a_stream_gives_an_instance_or_refuses():
    stream = jmend.Stream(Remove)
    stream.feed("{path: 'a'}")
    assert stream.finish().is_accepted and stream.result() == Remove(path="a")
    stream = jmend.Stream[Remove](Remove)
    stream.feed('{"path": "build/ca')
    with pytest.raises(jmend.Refused, match="cut-off"):
        stream.result()
