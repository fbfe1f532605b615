"""One judge behind every door: the same verdict for a text, and the same approval for calls."""

import dataclasses
import datetime
import decimal
import itertools
import json
import subprocess
from typing import Annotated

import jmend
import openai
import pydantic
import pydantic_ai
import pytest
from conftest import ROOT
from langchain.agents import create_agent
from langchain_core.tools import StructuredTool
from langchain_openai import ChatOpenAI
from proxied import proxying
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from replies import chat
from scripted import Raw, Say, serving

CASES = json.loads((ROOT / "corpus/door-calls.json").read_text())
SCHEMA, LIMIT = CASES["schema"], CASES["limit"]
TOOLS = [{"type": "function", "function": {"name": "remove", "parameters": SCHEMA}}]
TASK = [{"role": "user", "content": "Tidy up."}]
# How `Calls` and the gates in front of an agent are each given the same strictness.
STRICTNESS = {"loose": ({"allow": "loose-fit"}, {}), "exact": ({}, {"deny": "loose-fit"})}


def passed(work):
    try:
        return [work()]
    except jmend.Error:
        return None


def streamed(text, options):
    stream = jmend.Stream(**options)
    stream.feed(text)
    return stream.result()


def test_each_function_gives_the_verdict_of_the_library(root):
    cases = subprocess.check_output([root / "target/debug/door_cases"]).splitlines()
    assert len(cases) > 1000
    for case in map(json.loads, cases):
        text, options = case["text"], {key: case[key] for key in ("allow", "deny") if case[key]}
        expected = case["passed"] and [json.loads(case["passed"])]
        body = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
        doors = [
            lambda: jmend.gate(text, **options),  # noqa: B023
            lambda: jmend.gate(body, provider="auto", **options),  # noqa: B023
            lambda: streamed(text, options),  # noqa: B023
        ]
        assert [passed(door) for door in doors] == [expected] * len(doors), case


def response(turn, ending):
    body = chat(Say(calls=[("remove", raw) for raw in turn], tokens=ending["tokens"]), 0, False)
    body["choices"][0]["finish_reason"] = ending["reason"]
    return body


def script(body):
    return Raw((json.dumps(body).encode(),)), Say("Done.")


def by_calls(body, options):
    calls = jmend.Calls({"tools": TOOLS, "max_tokens": LIMIT}, **options)
    calls.feed(body)
    judged = calls.finish()
    asks_for_less = any("write less" in (call.feedback or "") for call in judged.calls)
    return [call.arguments for call in judged.approved or []], asks_for_less


def by_langchain(body, options):
    ran = []
    tool = StructuredTool(
        name="remove", description="", args_schema=SCHEMA, func=lambda **given: ran.append(given)
    )
    with serving(*script(body)) as server:
        model = ChatOpenAI(model="m", base_url=server.url, api_key="made-up", max_tokens=LIMIT)
        agent = create_agent(model, [tool], middleware=[jmend.langchain.Gate(**options)])
        agent.invoke({"messages": TASK}, {"max_concurrency": 1})
    return ran, any("write less" in answer for answer in server.answers)


def pydantic_agent(server, options=None, **more):
    model = OpenAIChatModel("m", provider=OpenAIProvider(base_url=server.url, api_key="made-up"))
    gate = jmend.pydantic_ai.Gate(**options or {})
    return pydantic_ai.Agent(
        model, capabilities=[gate], model_settings={"max_tokens": LIMIT}, **more
    )


def by_pydantic_ai(body, options):
    ran = []
    tool = pydantic_ai.Tool.from_schema(
        lambda **given: ran.append(given), "remove", "", SCHEMA, sequential=True
    )
    with serving(*script(body)) as server:
        try:
            pydantic_agent(server, options, tools=[tool], retries=3).run_sync("Tidy up.")
        except pydantic_ai.UnexpectedModelBehavior:
            assert body["choices"][0]["finish_reason"] in ("weird_abort", "content_filter")
    return ran, any("write less" in answer for answer in server.answers)


@pytest.mark.parametrize("strictness", STRICTNESS)
def test_every_gate_approves_the_same_calls(strictness):
    for_calls, for_agents = STRICTNESS[strictness]
    bodies = [response(*case) for case in itertools.product(CASES["turns"], CASES["endings"])]
    expected = [by_calls(body, for_calls) for body in bodies]
    assert sum(bool(approved) for approved, _ in expected) == {"loose": 14, "exact": 6}[strictness]
    for body, wanted in zip(bodies, expected, strict=True):
        # Of a whole response, LangChain does not keep where a call stood that it could not parse.
        ran, asks_for_less = by_langchain(body, for_agents)
        assert (sorted(ran, key=lambda call: call["path"]), asks_for_less) == wanted, body
        assert by_pydantic_ai(body, for_agents) == wanted, body

    flags = [f"--{flag}={rule}" for flag, rule in for_agents.items()]
    with (
        serving(*(script(body)[0] for body in bodies)) as server,
        proxying(server.url, "--retries=0", *flags) as proxy,
    ):
        client = openai.OpenAI(base_url=proxy.url, api_key="made-up", max_retries=0)
        for body, wanted in zip(bodies, expected, strict=True):
            reply = client.chat.completions.create(
                model="m", messages=TASK, tools=TOOLS, max_tokens=LIMIT
            )
            calls = [call.function for call in reply.choices[0].message.tool_calls or []]
            ran = [json.loads(call.arguments) for call in calls if call.name == "remove"]
            assert ran == wanted[0], body
            # After a filter the provider's own ending says why, and there is no stand-in.
            if reply.choices[0].finish_reason != "content_filter":
                assert any("write less" in call.arguments for call in calls) == wanted[1], body


class Path(pydantic.BaseModel):
    path: str


@pytest.mark.parametrize(
    "kind", [Path, pydantic_ai.NativeOutput(Path), pydantic_ai.PromptedOutput(Path)]
)
@pytest.mark.parametrize("ending", [{"is_cut": True}, {"tokens": LIMIT}])
def test_structured_output_in_pydantic_ai_heeds_the_end(kind, ending):
    def say(path, **how):
        value = json.dumps({"path": path})
        return Say(calls=[("final_result", value)], **how) if kind is Path else Say(value, **how)

    with serving(say("build/ca", **ending), say("build/cache")) as server:
        assert pydantic_agent(server, output_type=kind).run_sync("Go.").output.path == "build/cache"
    with serving(say("build/ca", **ending), say("build/cache")) as server:
        agent = pydantic_agent(server, output_type=kind)
        with pytest.raises(pydantic_ai.UnexpectedModelBehavior):
            agent.run_stream_sync("Go.").get_output()
        assert agent.run_stream_sync("Go.").get_output().path == "build/cache"


def model(kind, **field):
    return pydantic.create_model("Bill", total=(kind, pydantic.Field(**field)), copies=(int, 3))


@dataclasses.dataclass
class Parsed:
    total: str

    def __post_init__(self):
        self.total = float(self.total)


@pytest.mark.parametrize(
    ("kind", "written", "source"),
    [
        (model(float), '"1.200"', "Summe 1.200 EUR"),
        (model(int), '"1.000"', "Summe 1.000 EUR"),
        (model(decimal.Decimal), '"1.200"', "Summe 1.200 EUR"),
        (model(list[float]), '["1.200"]', "Summe 1.200 EUR"),
        (model(set[float]), '["1.200", "1.200"]', "Summe 1.200 EUR"),
        (
            model(float, validation_alias=pydantic.AliasChoices("total", "sum")),
            '"1.200"',
            "1.200 EUR",
        ),
        (pydantic.TypeAdapter(dict[str, float]), '"1.200"', "Summe 1.200 EUR"),
        (Parsed, '"1.200"', "Summe 1.200 EUR"),
        (model(float), '"NaN"', "Total 5"),
        (model(float), '"-inf"', "Total 5"),
        (model(int), "true", "Total 5"),
        (model(datetime.datetime), "20260303", "Nr. 20260303"),
    ],
)
def test_the_source_check_sees_what_a_type_makes_of_a_value(kind, written, source):
    with pytest.raises(jmend.Invalid) as raised:
        jmend.gate(f'{{"total": {written}}}', kind, source=source, locale="de-DE", no_coerce=True)
    assert raised.value.outcome.objections[0].path.startswith("/total")


def test_a_conversion_that_the_source_bears_out_passes():
    thousands = pydantic.BeforeValidator(lambda text: float(text.removesuffix("k")) * 1000)
    for kind, written, source, value in [
        (Annotated[float, thousands], '"1.2k"', "Summe 1.200 EUR", 1200),
        (decimal.Decimal, '"1200.50"', "Summe 1.200,50 EUR", decimal.Decimal("1200.50")),
        (datetime.datetime, '"2026-03-03"', "am 03.03.2026", datetime.datetime(2026, 3, 3)),
        (pydantic.SecretStr, '"k-42"', "Code k-42", pydantic.SecretStr("k-42")),
    ]:
        bill = jmend.gate(
            f'{{"total": {written}, "x": null}}', model(kind), source=source, locale="de-DE"
        )
        assert (bill.total, bill.copies) == (value, 3)


def test_a_tools_type_is_held_to_the_source_too():
    tools = jmend.Tools([model(float)])
    given = {"source": "Summe 1.200 EUR", "locale": "de-DE"}
    with pytest.raises(jmend.Refused, match="is 1200"):
        tools.gate("Bill", '{"total": "1.200"}', no_coerce=True, **given)
    assert tools.gate("Bill", '{"total": "1.200"}', **given).parsed.total == 1200


def test_options_in_the_wrong_place_are_errors():
    for options in {"source": "Total 5"}, {"schema": {"type": "object"}, "source": "Total 5"}:
        with pytest.raises(jmend.SetupError, match="is an option"):
            jmend.gate('{"total": 999}', options)
    for make in jmend.langchain.Gate, jmend.pydantic_ai.Gate, jmend.Calls, jmend.Stream:
        with pytest.raises(TypeError, match="alow"):
            make(alow="cut-off")


def test_a_retry_with_no_task_invents_nothing():
    for text, kind in ('{"run": "rm -r build/ca', None), ("No bill.", Path), ("{}", Path):
        with pytest.raises(jmend.Refused, match="prompt"):
            jmend.gate(text, kind, retry_with=pytest.fail)


def test_a_retry_that_is_no_response_is_a_failed_attempt():
    cut = {"choices": [{"message": {"content": '{"n": 1'}, "finish_reason": "length"}]}
    error = {"detail": "Internal Server Error"}
    for reply in error, json.dumps(error):
        with pytest.raises(jmend.Refused, match="not a provider's response"):
            jmend.gate(
                cut, provider="auto", prompt="Count.", retry_with=lambda _, reply=reply: reply
            )
