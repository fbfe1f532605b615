"""Typed values while they stream: from text, and from real clients against the scripted server."""

import asyncio
import copy
import dataclasses
import json
import os
import re
import subprocess
import sys
from itertools import pairwise
from typing import Literal

import anthropic
import jmend
import openai
import pydantic
import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from scripted import PROTOCOLS, Say, serving


class Line(pydantic.BaseModel):
    item: str
    price: float


class Invoice(pydantic.BaseModel):
    vendor: str
    lines: list[Line]


WHOLE = '{"vendor": "Acme Office Supply", "lines": [{"item": "Paper", "price": 4.5}]}'
REPAIRED = "```json\n{vendor: 'Acme Office Supply', lines: [{item: 'Paper', price: '4.5'},]}\n```"
INVOICE = Invoice.model_validate_json(WHOLE)
TASK = [{"role": "user", "content": "Read it."}]


def pieces(text, size=3):
    return [text[at : at + size] for at in range(0, len(text), size)]


def ask(server, protocol, streams=True, is_async=False):
    settings = {"base_url": server.url, "api_key": "made-up", "max_retries": 0}
    if protocol == "anthropic":
        client = (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(**settings)
        return client.messages.create(model="m", max_tokens=99, messages=TASK, stream=streams)
    client = (openai.AsyncOpenAI if is_async else openai.OpenAI)(**settings)
    if protocol == "openai-chat":
        return client.chat.completions.create(model="m", messages=TASK, stream=streams)
    return client.responses.create(model="m", input=TASK, stream=streams)


def langchain_model(server, protocol):
    settings = {"model": "m", "base_url": server.url, "api_key": "made-up"}
    if protocol == "anthropic":
        return ChatAnthropic(**settings)
    return ChatOpenAI(**settings, use_responses_api=protocol == "openai-responses")


def by_sdk(server, protocol, stream):
    return list(stream.partials(ask(server, protocol)))


def by_async_sdk(server, protocol, stream):
    async def read():
        return [each async for each in stream.partials(await ask(server, protocol, is_async=True))]

    return asyncio.run(read())


def by_langchain(server, protocol, stream):
    return list(stream.partials(langchain_model(server, protocol).stream("Read it.")))


def as_text(text, **ending):
    return Say(f"Here it is.\n{text}", **ending)


def as_call(text, **ending):
    return Say("Here it is.", [("invoice", text)], **ending)


every_way = pytest.mark.parametrize(
    ("read", "protocol", "say"),
    [
        (read, protocol, say)
        for read in (by_sdk, by_async_sdk, by_langchain)
        for protocol in PROTOCOLS
        for say in (as_text, as_call)
    ],
)


@every_way
@pytest.mark.parametrize("text", [WHOLE, REPAIRED])
def test_a_value_fills_in_and_then_passes(read, protocol, say, text):
    stream = jmend.Stream(Invoice)
    with serving(say(text)) as server:
        partials = read(server, protocol, stream)
    vendors = [partial.vendor for partial in partials if partial.vendor]
    assert all(INVOICE.vendor.startswith(vendor) for vendor in vendors)
    assert len(set(vendors)) > 3 or protocol == "anthropic" and say is as_text
    assert partials[-1] == stream.result() == INVOICE


@every_way
@pytest.mark.parametrize("text", [WHOLE, WHOLE[:-10]])
def test_a_cut_reply_is_shown_and_refused(read, protocol, say, text):
    stream = jmend.Stream(Invoice)
    with serving(say(text, is_cut=True)) as server:
        assert read(server, protocol, stream)[-1].vendor == INVOICE.vendor
    with pytest.raises(jmend.Refused, match="cut off|token limit"):
        stream.result()


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_langchain_message_is_a_response(protocol):
    with serving(Say(WHOLE), Say(REPAIRED), Say(WHOLE, is_cut=True)) as server:
        model = langchain_model(server, protocol)
        assert jmend.gate(model.invoke("Read it."), Invoice) == INVOICE
        assert jmend.gate(model.invoke("Read it."), Invoice) == INVOICE
        with pytest.raises(jmend.Refused, match="cut off|token limit"):
            jmend.gate(model.invoke("Read it."), Invoice)


def test_two_calls_are_no_one_value():
    stream = jmend.Stream(Invoice)
    with serving(Say(calls=[("invoice", WHOLE), ("invoice", WHOLE.replace("4.5", "9"))])) as server:
        by_sdk(server, "openai-chat", stream)
    with pytest.raises(jmend.Refused):
        stream.result()


def test_a_partial_never_changes_and_shares_what_is_finished():
    value = {"text": "word " * 400, "rows": [{"n": n, "tags": ["a", "b"]} for n in range(80)]}
    seen = [
        (each, copy.deepcopy(each)) for each in jmend.Stream().partials(pieces(json.dumps(value)))
    ]
    assert all(kept == as_it_was for kept, as_it_was in seen) and seen[-1][0] == value
    assert all(a != b for (a, _), (b, _) in pairwise(seen))
    assert seen[-1][0]["rows"][0] is seen[-200][0]["rows"][0]


def test_partials_that_are_let_go_are_the_same():
    text = json.dumps({"rows": [{"n": n, "text": "word " * (n * 3)} for n in range(80)]})
    kept = [json.dumps(each) for each in list(jmend.Stream().partials(pieces(text, 7)))]
    assert [json.dumps(each) for each in jmend.Stream().partials(pieces(text, 7))] == kept


def test_instances_that_are_let_go_are_the_same():
    chunks = pieces(
        json.dumps({"vendor": "Acme " * 9, "lines": [{"item": "a" * 40, "price": 1}] * 40})
    )
    kept = [repr(each) for each in list(jmend.Stream(Invoice).partials(chunks))]
    assert [repr(each) for each in jmend.Stream(Invoice).partials(chunks)] == kept
    assert [*map(repr, [vars(each) for each in jmend.Stream(Invoice).partials(chunks)])] == [
        repr(vars(each)) for each in list(jmend.Stream(Invoice).partials(chunks))
    ]


def test_dataclasses_aliases_and_unions_have_their_attributes():
    @dataclasses.dataclass(frozen=True, slots=True)
    class Cat:
        kind: Literal["cat"]
        lives: int

    @dataclasses.dataclass
    class Dog:
        kind: Literal["dog"]
        tricks: list[str]

    class Home(pydantic.BaseModel):
        pets_by_name: dict[str, Cat | Dog] = pydantic.Field(alias="pets")

    text = (
        '{"pets": {"Tom": {"kind": "cat", "lives": "many"}, "Rex": {"kind": "dog", "tricks": ["si'
    )
    first, *_, last = jmend.Stream(Home).partials(text)
    assert first.pets_by_name is None
    assert last.pets_by_name == {"Tom": Cat("cat", "many"), "Rex": Dog("dog", ["si"])}


def test_checks_may_be_data():
    checks = [{"path": "/lines/*/price", "near": ["price"]}]
    with pytest.raises(jmend.Refused, match=r"/lines/0/price.*4\.5"):
        jmend.gate(WHOLE, Invoice, source="Paper, from Acme Office Supply: 4.5 kg", checks=checks)
    with pytest.raises(jmend.SetupError, match="nearr"):
        jmend.gate(WHOLE, Invoice, checks=[{"path": "/vendor", "nearr": ["a"]}])


def test_an_exception_says_what_is_wrong():
    schema = {"properties": {"seats": {"type": "integer"}}}
    for refuse in (jmend.gate, jmend.loads):
        with pytest.raises(jmend.Refused, match=r'(?s)/seats.*(integer.*"many"|"many".*integer)'):
            refuse('{"seats": "many"}', schema)


def test_the_page_opens_with_an_example_that_runs_and_is_typed(root, tmp_path):
    code = re.search(r"(?s)```\w+\n(.*?)```", (root / "docs/python.md").read_text())[1]
    example = tmp_path / "example.py"
    example.write_text(code)

    def run(*command, **variables):
        environment = os.environ | {"PYTHONPATH": str(root / "python"), **variables}
        ran = subprocess.run(
            command, cwd=root, env=environment, capture_output=True, text=True, check=False
        )
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    with serving(Say('{"vendor": "Acme Supply", "total": "42.5",}')) as server:
        shown = run(sys.executable, example, OPENAI_BASE_URL=server.url, OPENAI_API_KEY="made-up")
    assert shown.startswith("None\n") and "\nAcme\n" in shown and shown.endswith("\n42.5\n")
    example.write_text(f"{code}\nfrom typing import assert_type\nassert_type(invoice, Invoice)\n")
    run(sys.executable, "-m", "mypy", example, MYPYPATH=str(root / "python"))
    run(root / "node_modules/.bin/pyright", "--pythonpath", sys.executable, example)
