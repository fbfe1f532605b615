"""Tool lists and histories, through each provider's own SDK to a server that is strict with them."""

import json
import warnings
from typing import Annotated, Literal

import botocore.session
import jmend
import ollama
import pydantic
import pydantic_ai
import pytest
from google import genai
from replies import anthropic, bedrock, chat
from scripted import PROTOCOLS, Say, serving
from test_agents import (
    AGAIN,
    CLOSED,
    DONE,
    LIMIT,
    SLOPPY,
    TASK,
    by_hand,
    in_langchain,
    in_pydantic_ai,
    langchain_agent,
    pydantic_agent,
    recorder,
)


def ask_gemini(server, streams, tools, history):
    client = genai.Client(api_key="made-up", http_options={"base_url": server.url})
    said = [{"role": "user", "parts": [{"text": "Tidy up."}]}, *history]
    request = {"model": "m", "contents": said, "config": {"tools": tools}}
    if streams:
        return list(client.models.generate_content_stream(**request))
    return [client.models.generate_content(**request)]


def ask_ollama(server, streams, tools, history):
    reply = ollama.Client(server.url).chat("m", [*TASK, *history], tools=tools, stream=streams)
    return list(reply) if streams else [reply]


def ask_bedrock(server, streams, tools, history):
    keys = {"aws_access_key_id": "made-up", "aws_secret_access_key": "made-up"}
    client = botocore.session.Session().create_client(
        "bedrock-runtime", "us-east-1", endpoint_url=server.url, **keys
    )
    said = [{"role": "user", "content": [{"text": "Tidy up."}]}, *history]
    request = {"modelId": "m", "messages": said, "toolConfig": {"tools": tools}}
    if streams:
        return list(client.converse_stream(**request)["stream"])
    return [client.converse(**request)]


SDKS = {"gemini": ask_gemini, "ollama": ask_ollama, "bedrock": ask_bedrock}


def run(server, provider, streams, tools, tool):
    history = []
    while True:
        calls = jmend.Calls(tools)
        for event in SDKS[provider](server, streams, tools.spec(provider), history):
            calls.feed(event)
        response = calls.finish()
        if response.approved == []:
            return response.text
        history += response.messages({c.id: tool(**c.parsed) for c in response.approved or []})


each_sdk = pytest.mark.parametrize("provider", SDKS)
both_ways = pytest.mark.parametrize("streams", [False, True])
ODD_NAMES = ["remove<|channel|>x y", "r" * 97, "2nd"]


@each_sdk
@both_ways
def test_a_history_of_refusals_goes_through_the_sdk(provider, streams):
    tool, removed = recorder()
    unknown = Say("Hm.", [(name, "{}") for name in ODD_NAMES])
    with serving(Say(calls=[CLOSED], is_cut=True), unknown, AGAIN, DONE) as server:
        assert run(server, provider, streams, jmend.Tools([tool]), tool) == "Done."
    assert removed == ["build/cache"] and sum("not run" in it for it in server.answers) == 4


@pytest.mark.parametrize("agent", [by_hand, in_langchain, in_pydantic_ai])
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_refused_name_is_one_that_the_provider_takes(agent, protocol):
    tool, removed = recorder()
    with serving(Say(calls=[(ODD_NAMES[0], "{}")]), Say(calls=[SLOPPY]), DONE) as server:
        assert agent(server, protocol, False, tool) == "Done."
    assert removed == ["build/cache"]


@each_sdk
def test_a_tool_that_the_provider_would_reject_is_renamed_and_read_back(provider):
    names = ["files.read/v2", "files_read_v2", "x" * 80]
    tools = jmend.Tools([{"name": name, "description": "", "inputSchema": {}} for name in names])
    with serving(DONE) as server:
        SDKS[provider](server, False, tools.spec(provider), [])
    sent = [tool["name"] for tool in tools.spec("anthropic")]
    assert [tools.gate(name, {}).name for name in sent] == names and sent[1] == names[1]


def test_geminis_own_tool_stays_beside_its_functions():
    tools = jmend.Tools([{"functionDeclarations": [{"name": "ls"}], "googleSearch": {}}])
    with serving(DONE) as server:
        ask_gemini(server, False, tools.spec("gemini"), [])
    assert sorted(map(list, server.requests[0]["tools"])) == [
        ["functionDeclarations"],
        ["googleSearch"],
    ]


@both_ways
def test_a_malformed_call_of_gemini_gets_feedback(streams):
    tool, _ = recorder()
    with serving(Say(reason="MALFORMED_FUNCTION_CALL"), DONE) as server:
        assert run(server, "gemini", streams, jmend.Tools([tool]), tool) == "Done."
    assert "could not read it" in server.requests[1]["contents"][-1]["parts"][0]["text"]


class Box(pydantic.BaseModel):
    width: int


def test_ollamas_sdk_keeps_the_types():
    def pack(
        box: Box, more: list[Box], note: str | None = None, how: Literal[1, 2] | None = None
    ): ...

    tools = jmend.Tools([pack, {"name": "any", "inputSchema": {"properties": {"it": True}}}])
    with serving(DONE) as server:
        ask_ollama(server, False, tools.spec("ollama"), [])
    sent = server.requests[0]["tools"][0]["function"]["parameters"]["properties"]
    assert sent["box"]["type"] == "object" and '"width"' in sent["box"]["description"]
    assert sent["more"]["items"]["required"] == ["width"] and sent["how"]["enum"] == [1, 2]
    assert sent["note"]["type"] == ["string", "null"]


def history(*events):
    calls = jmend.Calls()
    for event in events:
        calls.feed(event)
    return calls.finish().messages()


def test_a_paused_turn_goes_back_as_it_is():
    paused = anthropic(Say("Searching.", reason="pause_turn"), 1, False)
    paused["content"].append({"type": "server_tool_use", "id": "s", "name": "search", "input": {}})
    assert history(paused) == [{"role": "assistant", "content": paused["content"]}]


def test_a_spoken_answer_goes_back_as_its_id():
    spoken = chat(Say(), 1, False)
    spoken["choices"][0]["message"]["audio"] = {"id": "a1", "data": "AAAA", "transcript": "Hi."}
    assert history(spoken) == [{"role": "assistant", "content": None, "audio": {"id": "a1"}}]


def test_bedrocks_hosted_tools_and_citations_are_kept():
    use = {"toolUseId": "s", "name": "search", "type": "server_tool_use"}
    result, citation = {"toolUseId": "s", "type": "search_result"}, {"title": "Almanac"}
    blocks = [
        {"toolUse": {**use, "input": {"q": "tides"}}},
        {"toolResult": {**result, "content": [{"text": "High at 6."}]}},
        {"citationsContent": {"citations": [citation], "content": [{"text": "At 6."}]}},
    ]
    streamed = [
        ({"toolUse": use}, [{"toolUse": {"input": part}} for part in ('{"q":', '"tides"}')]),
        ({"toolResult": result}, [{"toolResult": [{"text": "High at 6."}]}]),
        ({}, [{"citation": citation}, {"text": "At "}, {"text": "6."}]),
    ]
    first, *_, stop, usage = bedrock(Say(), 1, True)
    events = [first]
    for index, (start, deltas) in enumerate(streamed):
        at = {"contentBlockIndex": index}
        events += [{"contentBlockStart": {**at, "start": start}}] if start else []
        events += [{"contentBlockDelta": {**at, "delta": delta}} for delta in deltas]
        events.append({"contentBlockStop": at})
    turn = {"role": "assistant", "content": blocks}
    assert history(*events, stop, usage) == [turn]
    assert history({"output": {"message": turn}, "stopReason": "end_turn"}) == [turn]


@pytest.mark.parametrize("agent", [by_hand, in_langchain, in_pydantic_ai])
def test_usage_far_above_the_limit_is_no_cut(agent):
    tool, removed = recorder()
    with serving(Say(calls=[SLOPPY], tokens=4 * LIMIT), DONE) as server:
        assert agent(server, "openai-chat", False, tool) == "Done."
    assert removed == ["build/cache"]


def run_framework(framework, server, tools, prompt="Go."):
    if framework == "langchain":
        said = [{"role": "user", "content": prompt}]
        langchain_agent(server, "openai-chat", tools).invoke({"messages": said})
    else:
        pydantic_agent(server, "openai-chat", tools=tools).run_sync(prompt)


each_framework = pytest.mark.parametrize("framework", ["langchain", "pydantic-ai"])


def from_schema(framework, function, schema):
    from langchain_core.tools import StructuredTool

    name = function.__name__
    if framework == "langchain":
        return StructuredTool(name=name, description="A tool.", func=function, args_schema=schema)
    return pydantic_ai.Tool.from_schema(function, name, "A tool.", schema)


@each_framework
def test_a_schema_that_cannot_be_compiled_costs_only_its_tool(framework):
    def odd(**_): ...

    tool, removed = recorder()
    schema = {"type": "object", "properties": {"a": {"type": "string", "pattern": "("}}}
    with serving(AGAIN, DONE) as server, pytest.warns(RuntimeWarning, match='"odd"'):
        run_framework(framework, server, [tool, from_schema(framework, odd, schema)])
    assert removed == ["build/cache"]
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        assert jmend.Tools([{"name": "odd", "inputSchema": schema}]).gate("odd", {}).is_accepted
    assert len(warned) == 1


@each_framework
def test_a_gate_passes_what_the_tools_own_validator_takes_and_no_more(framework):
    got = []

    def tag(names: Annotated[list[str], pydantic.BeforeValidator(lambda it: it.split(","))]):
        """Tags it."""
        got.append(names)

    def mark(at=None):
        got.append(at)

    schema = {"type": "object", "properties": {"at": {"type": "integer"}}}
    tools = [tag, from_schema(framework, mark, schema)]
    calls = [("tag", '{"names": "a,b"}'), ("mark", '{"at": "x"}'), ("mark", '{"at": null}')]
    with serving(*(Say(calls=[call]) for call in calls), DONE) as server:
        run_framework(framework, server, tools)
    assert got == [["a", "b"], None]


@each_framework
def test_a_gate_knows_the_descriptions_and_the_conversation(framework):
    got, body = [], "setUp()\n// ... existing code ...\n"

    def read() -> str:
        """Reads the file."""
        return body

    def write(content: str):
        """Writes the file."""
        got.append(content)

    def merge(content: str):
        """Merges. Use // ... existing code ... for what stays."""
        got.append(content)

    arguments, note = json.dumps({"content": body}), json.dumps({"content": "[truncated]"})
    calls = [("merge", arguments), ("write", arguments), ("read", "{}"), ("write", arguments)]
    with serving(*(Say(calls=[call]) for call in [*calls, ("write", note)]), DONE) as server:
        run_framework(framework, server, [read, write, merge], "Then write [truncated] there.")
    assert got == [body, body, "[truncated]"] and "not run" in server.answers[1]


def test_calls_takes_the_conversation_and_a_refusal_names_its_flag():
    tools = jmend.Tools([{"name": "type", "inputSchema": {}}])
    calls = jmend.Calls(tools, messages=[{"role": "user", "content": "Type <EMAIL>."}])
    calls.feed(chat(Say(calls=[("type", '{"it": "<EMAIL>"}')]), 1, False))
    assert calls.finish().approved
    with pytest.raises(jmend.Refused, match="--allow only-placeholders@type/it") as refusal:
        tools.gate("type", {"it": "<EMAIL>"})
    assert "--allow" not in refusal.value.feedback
    assert tools.gate("type", {"it": "<EMAIL>"}, allow="only-placeholders@type/it").is_accepted


def test_a_misspelt_key_never_runs_a_tool_on_its_default():
    class Remove(pydantic.BaseModel):
        path: str = ""
        dry_run: bool = False

    with pytest.raises(jmend.Refused, match='write "dry_run"'):
        jmend.Tools([Remove]).gate("Remove", '{"path": "a", "dry_runn": true}')
    for text in '{"removals": [{"path": "a"}]}', '{"error": "cannot read the file"}':
        with pytest.raises(jmend.Refused, match="no-declared-key"):
            jmend.gate(text, Remove)
