"""Whole agents against the scripted server: by hand with each SDK, and in each framework."""

import asyncio
import json
import os
import subprocess
import sys
from itertools import product

import agents
import anthropic
import jmend
import openai
import pydantic
import pydantic_ai
import pytest
import replies
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider
from scripted import PROTOCOLS, Say, framed, serving

LIMIT = 2000
GOOD, SLOPPY = ("remove", '{"path": "build/cache"}'), ("remove", "{'path': 'build/cache'}")
CUT, CLOSED = ("remove", '{"path": "build/ca'), ("remove", '{"path": "build/ca"}')
AGAIN, DONE = Say(calls=[GOOD]), Say("Done.")
REFUSED = {
    "cut": Say(calls=[CUT], is_cut=True),
    "cut, with a normal end": Say(calls=[CUT]),
    "closed by the server": Say(calls=[CLOSED], is_cut=True),
    "closed at the limit, with a normal end": Say(calls=[CLOSED], tokens=LIMIT),
    "one bad call of two": Say(
        "Both.", [("remove", '{"path": "a"}'), ("remove", '{"force": true}')]
    ),
}
TASK = [{"role": "user", "content": "Tidy up."}]


class Answer(pydantic.BaseModel):
    path: str


def recorder():
    removed = []

    def remove(path: str, force: bool = False) -> str:
        """Removes a file."""
        removed.append(path)
        return f"removed {path}"

    return remove, removed


def by_hand(server, protocol, streams, tool):
    tools, history = jmend.Tools([tool]), list(TASK)
    settings = {"base_url": server.url, "api_key": "made-up", "max_retries": 0}
    create, key, limit = {
        "openai-chat": (openai.OpenAI(**settings).chat.completions, "messages", "max_tokens"),
        "openai-responses": (openai.OpenAI(**settings).responses, "input", "max_output_tokens"),
        "anthropic": (anthropic.Anthropic(**settings).messages, "messages", "max_tokens"),
    }[protocol]
    while True:
        request = {"model": "m", key: history, limit: LIMIT, "tools": tools.spec(protocol)}
        calls, reply = jmend.Calls(request), create.create(**request, stream=streams)
        for event in reply if streams else [reply]:
            calls.feed(event)
        response = calls.finish()
        if response.approved == []:
            return response.text
        history += response.messages({c.id: tool(**c.parsed) for c in response.approved or []})


def langchain_agent(server, protocol, tools, **more):
    settings = {"model": "m", "base_url": server.url, "api_key": "made-up", "max_tokens": LIMIT}
    if protocol == "anthropic":
        model = ChatAnthropic(**settings)
    else:
        model = ChatOpenAI(**settings, use_responses_api=protocol == "openai-responses")
    return create_agent(model, tools, middleware=[jmend.langchain.Gate()], **more)


def in_langchain(server, protocol, streams, tool):
    agent = langchain_agent(server, protocol, [tool])
    modes = ["values", "messages"] if streams else ["values"]
    states = [
        s for mode, s in agent.stream({"messages": TASK}, stream_mode=modes) if mode == "values"
    ]
    return states[-1]["messages"][-1].text


def in_async_langchain(server, protocol, streams, tool):
    async def run():
        agent, modes = langchain_agent(server, protocol, [tool]), ["values", "messages"]
        events = agent.astream({"messages": TASK}, stream_mode=modes[: 1 + streams])
        return [state async for mode, state in events if mode == "values"][-1]

    return asyncio.run(run())["messages"][-1].text


def pydantic_agent(server, protocol, **more):
    settings = {"base_url": server.url, "api_key": "made-up"}
    if protocol == "anthropic":
        model = AnthropicModel("m", provider=AnthropicProvider(**settings))
    else:
        kind = OpenAIChatModel if protocol == "openai-chat" else OpenAIResponsesModel
        profile = {"openai_supports_encrypted_reasoning_content": True}
        model = kind("m", provider=OpenAIProvider(**settings), profile=profile)
    gate, limit = jmend.pydantic_ai.Gate(), {"max_tokens": LIMIT}
    return pydantic_ai.Agent(model, capabilities=[gate], model_settings=limit, **more)


def in_pydantic_ai(server, protocol, streams, tool):
    async def watch(_, events):
        async for _ in events:
            pass

    agent = pydantic_agent(server, protocol, tools=[tool])
    return agent.run_sync("Tidy up.", event_stream_handler=watch if streams else None).output


def sdk_agent(server, protocol, **more):
    client = openai.AsyncOpenAI(base_url=server.url, api_key="made-up", max_retries=0)
    is_chat = protocol == "openai-chat"
    model = agents.OpenAIChatCompletionsModel if is_chat else agents.OpenAIResponsesModel
    gate, limit = (
        jmend.openai_agents.Gate(model("m", client)),
        agents.ModelSettings(max_tokens=LIMIT),
    )
    return agents.Agent("tidier", model=gate, model_settings=limit, **more)


def run_in_sdk(agent, streams, **more):
    async def run():
        if not streams:
            return await agents.Runner.run(agent, "Tidy up.", **more)
        result = agents.Runner.run_streamed(agent, "Tidy up.", **more)
        async for _ in result.stream_events():
            pass
        return result

    return asyncio.run(run())


def in_agents_sdk(server, protocol, streams, tool):
    agent = sdk_agent(server, protocol, tools=[agents.function_tool(tool)])
    return run_in_sdk(agent, streams).final_output


every_way = pytest.mark.parametrize(
    ("agent", "protocol", "streams"),
    [
        (agent, protocol, streams)
        for agent in (by_hand, in_langchain, in_async_langchain, in_pydantic_ai, in_agents_sdk)
        for protocol in PROTOCOLS
        for streams in (False, True)
        if (agent, protocol) != (in_agents_sdk, "anthropic")
    ],
)
each_sdk_model = pytest.mark.parametrize(
    ("protocol", "streams"), [*product(["openai-chat", "openai-responses"], [False, True])]
)


@every_way
@pytest.mark.parametrize("call", [GOOD, SLOPPY])
def test_a_good_or_sloppy_call_runs_once_with_no_extra_request(agent, protocol, streams, call):
    tool, removed = recorder()
    with serving(Say("On it.", [call]), DONE) as server:
        assert agent(server, protocol, streams, tool) == "Done."
    assert removed == ["build/cache"] and server.calls == [{"path": "build/cache"}]
    assert [bool(request.get("stream")) for request in server.requests] == [streams] * 2


@every_way
@pytest.mark.parametrize("fault", REFUSED)
def test_a_refused_reply_runs_nothing_and_the_model_is_asked_again(agent, protocol, streams, fault):
    if (fault, protocol, streams) == ("cut, with a normal end", "anthropic", False):
        pytest.skip("a whole response of this format cannot hold an unclosed call")
    tool, removed = recorder()
    with serving(REFUSED[fault], AGAIN, DONE) as server:
        assert agent(server, protocol, streams, tool) == "Done."
    assert removed == ["build/cache"]
    assert str(server.requests[1]).count("not run") >= len(REFUSED[fault].calls)


@pytest.mark.filterwarnings("ignore:.*stream_events")
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_langchain_with_its_event_stream(protocol):
    tool, removed = recorder()
    with serving(Say(calls=[CUT]), Say(calls=[SLOPPY]), DONE) as server:
        run = langchain_agent(server, protocol, [tool]).stream_events(
            {"messages": TASK}, version="v3"
        )
        assert [str(message.text) for message in run.messages][-1] == "Done."
    assert removed == ["build/cache"] and server.requests[0]["stream"]


def test_langchain_keeps_a_repaired_call_in_its_place():
    tool, _ = recorder()
    with serving(Say(calls=[SLOPPY, ("remove", '{"path": "b"}')]), DONE) as server:
        in_langchain(server, "openai-responses", False, tool)
    assert server.calls == [{"path": "build/cache"}, {"path": "b"}]


def test_langchain_raises_once_its_retries_are_spent():
    tool, removed = recorder()
    with serving(*[Say(calls=[CUT])] * 4) as server, pytest.raises(jmend.Refused) as raised:
        in_langchain(server, "openai-chat", True, tool)
    assert not removed and "cut off at /path" in raised.value.feedback


@pytest.mark.parametrize("streams", [False, True])
def test_structured_output_in_langchain(streams):
    with serving(*(Say(calls=[("Answer", call[1])]) for call in (CUT, SLOPPY))) as server:
        agent = langchain_agent(server, "openai-chat", [], response_format=ToolStrategy(Answer))
        events = agent.stream({"messages": TASK}, stream_mode=["values", "messages"][: 1 + streams])
        last = [state for mode, state in events if mode == "values"][-1]
    assert last["structured_response"] == Answer(path="build/cache")


def test_structured_output_in_pydantic_ai():
    as_calls = [Say(calls=[("final_result", call[1])]) for call in (CUT, SLOPPY)]
    as_text = [Say(f"Here:\n{call[1]}") for call in (CUT, SLOPPY)]
    for script, kind in (as_calls, Answer), (as_text, pydantic_ai.PromptedOutput(Answer)):
        with serving(*script) as server:
            agent = pydantic_agent(server, "openai-chat", output_type=kind)
            assert agent.run_sync("Go.").output == Answer(path="build/cache")


def test_a_streamed_output_in_pydantic_ai_is_never_a_guess():
    def final(*calls):
        with serving(*(Say(calls=[("final_result", call[1])]) for call in calls)) as server:
            agent = pydantic_agent(server, "openai-chat", output_type=Answer)
            return agent.run_stream_sync("Go.").get_output()

    assert final(SLOPPY) == Answer(path="build/cache")
    with pytest.raises(pydantic_ai.UnexpectedModelBehavior):
        final(CUT, CUT)


@each_sdk_model
def test_the_agents_sdk_runs_tools_as_it_does_with_no_gate(protocol, streams):
    @agents.function_tool
    async def save(context: agents.RunContextWrapper[str], path: str, mode: int | None = None):
        """Saves a file."""
        return f"{context.context} saved {path}"

    @agents.function_tool
    def fail() -> str:
        """Fails."""
        raise OSError("the disk is full")

    with serving(Say(calls=[("save", "{path: 'a'}"), ("fail", "")]), DONE) as server:
        result = run_in_sdk(sdk_agent(server, protocol, tools=[save, fail]), streams, context="I")
    assert result.final_output == "Done."
    assert server.answers[0] == "I saved a" and "error" in server.answers[1]


@each_sdk_model
def test_structured_output_in_the_agents_sdk(protocol, streams):
    script = Say(CLOSED[1], is_cut=True), Say(CUT[1]), Say(f"Here:\n{SLOPPY[1]}")
    with serving(*script) as server:
        result = run_in_sdk(sdk_agent(server, protocol, output_type=Answer), streams)
    assert result.final_output == Answer(path="build/cache")
    assert result.context_wrapper.usage.output_tokens == 15
    assert "cut off at /path" in str(server.requests[-1])


@each_sdk_model
def test_the_agents_sdk_raises_once_its_retries_are_spent(protocol, streams):
    tool, removed = recorder()
    with serving(*[Say(calls=[CUT])] * 4) as server, pytest.raises(jmend.Refused) as raised:
        in_agents_sdk(server, protocol, streams, tool)
    assert not removed and "cut off at /path" in raised.value.feedback


@each_sdk_model
def test_a_handoff_in_the_agents_sdk_passes(protocol, streams):
    with serving(Say(calls=[("transfer_to_expert", "{}")]), DONE) as server:
        expert = sdk_agent(server, protocol).clone(name="expert")
        result = run_in_sdk(sdk_agent(server, protocol, handoffs=[expert]), streams)
    assert (result.last_agent.name, result.final_output) == ("expert", "Done.")


def test_the_agents_sdk_goes_on_from_a_stored_refusal():
    tool, removed = recorder()
    script = [Say(calls=[CUT]), AGAIN, DONE]
    raws = [framed(say, replies.responses(say, turn, False)) for turn, say in enumerate(script, 1)]
    with serving(*raws) as server:
        agent = sdk_agent(server, "openai-responses", tools=[agents.function_tool(tool)])
        run_in_sdk(agent, False, previous_response_id="resp_0")
    asked = [json.loads(body) for _, _, body in server.received]
    assert [each["previous_response_id"] for each in asked] == ["resp_0", "resp_1", "resp_2"]
    assert [item["call_id"] for each in asked[1:] for item in each["input"]] == [
        "call_1_0",
        "call_2_0",
    ]
    assert removed == ["build/cache"]


@pytest.mark.parametrize(
    "example", ["examples/python/agent.py", "target/debug/examples/streaming_agent"]
)
def test_the_example_agents(root, example):
    command = [sys.executable, example] if example.endswith(".py") else [root / example]
    with serving(Say("<think>Hm.</think>On it. ", [CUT]), Say(calls=[SLOPPY]), DONE) as server:
        settings = {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "made-up"}
        environment = os.environ | settings | {"PYTHONPATH": str(root / "python")}
        shown = subprocess.check_output(
            [*command, "Tidy up."], cwd=root, env=environment, text=True
        )
    assert shown == "On it. Done." and server.answers[1] == "would remove build/cache"


def test_the_package_imports_no_framework(root):
    code = "import sys, jmend; print(*{'pydantic', 'langchain', 'agents'} & set(sys.modules))"
    environment = os.environ | {"PYTHONPATH": str(root / "python")}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment) == b"\n"
