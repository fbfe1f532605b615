"""`jmend serve` as a process, and the real clients in front of it."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import anthropic
import openai

PROGRAM = os.environ.get("JMEND", Path(__file__).parents[2] / "target/debug/jmend")
KEY, TASK, LIMIT = "made-up-key", "Tidy up, in secret.", 2000
SCHEMA = {
    "type": "object",
    "properties": {
        "path": {"type": "string"},
        "dry_run": {"type": "boolean"},
        "since": {"type": "string", "format": "date"},
    },
    "required": ["path"],
    "additionalProperties": False,
}
TOOLS = {"remove": SCHEMA}
ERRORS = (openai.APIError, anthropic.APIError)


@contextmanager
def proxying(upstream, *flags, env=None):
    """The proxy has a `url` and a `process`, and its `log` once it has stopped."""
    command = [PROGRAM, "serve", "--upstream", upstream, "--listen", "127.0.0.1:0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        first = process.stderr.readline()
        assert first.startswith("listening on http://127.0.0.1:"), first
        proxy = SimpleNamespace(url=first.split()[-1], process=process)
        try:
            yield proxy
        finally:
            process.terminate()
            proxy.log = process.stderr.read()
    assert process.returncode == 0, proxy.log


@dataclass
class Got:
    """What a client made of a response. `end` is `normal`, `cut`, or the provider's word."""

    text: str
    calls: list
    end: str
    ids: list
    whole: dict


def got(text, calls, reason, whole):
    ends = {
        "cut": "length max_tokens incomplete",
        "normal": "stop tool_calls end_turn tool_use completed",
    }
    end = next((end for end, reasons in ends.items() if reason in reasons.split()), reason)
    return Got(
        text,
        [(name, value(raw)) for _, name, raw in calls],
        end,
        [call[0] for call in calls],
        whole,
    )


def value(raw):
    try:
        return json.loads(raw or "{}") if isinstance(raw, str) else raw
    except ValueError:
        return raw


def ask(protocol, url, streams, tools=TOOLS, schema=None, history=()):
    """Through the SDK's stream helper, if it streams."""
    client = {"api_key": KEY, "max_retries": 0, "timeout": 30}
    history = [{"role": "user", "content": TASK}, *history]
    if protocol == "anthropic":
        api = anthropic.Anthropic(base_url=url, **client).messages
        return ask_anthropic(api, streams, tools, schema, history)
    api = openai.OpenAI(base_url=f"{url}/v1", **client)
    if protocol == "openai-chat":
        return ask_chat(api.chat.completions, streams, tools, schema, history)
    return ask_responses(api.responses, streams, tools, schema, history)


def ask_chat(api, streams, tools, schema, history):
    listed = [
        {"type": "function", "function": {"name": name, "parameters": each}}
        for name, each in tools.items()
    ]
    request = {"model": "m", "messages": history, "max_tokens": LIMIT} | (
        {"tools": listed} if tools else {}
    )
    if schema:
        request["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "a", "schema": schema},
        }
    if streams:
        with api.stream(**request) as stream:
            whole = stream.until_done().current_completion_snapshot
    else:
        whole = api.create(**request)
    message = whole.choices[0].message
    calls = [
        (call.id, call.function.name, call.function.arguments)
        for call in getattr(message, "tool_calls", None) or ()
    ]
    return got(
        getattr(message, "content", None) or "",
        calls,
        whole.choices[0].finish_reason,
        whole.model_dump(warnings=False),
    )


def ask_responses(api, streams, tools, schema, history):
    listed = [
        {"type": "function", "name": name, "parameters": each} for name, each in tools.items()
    ]
    request = {"model": "m", "input": history, "max_output_tokens": LIMIT, "tools": listed}
    if schema:
        request["text"] = {"format": {"type": "json_schema", "name": "a", "schema": schema}}
    if streams:
        with api.stream(**request) as stream:
            events = list(stream)
        whole = events[-1].response
        said = "".join(
            event.delta for event in events if event.type == "response.output_text.delta"
        )
        items = [event.item for event in events if event.type == "response.output_item.done"]
        whole.output = whole.output or items
        assert said == whole.output_text
        assert [item.type for item in items] == [item.type for item in whole.output]
    else:
        whole = api.create(**request)
    calls = [
        (item.call_id, item.name, item.arguments)
        for item in whole.output
        if item.type == "function_call"
    ]
    return got(whole.output_text, calls, whole.status, whole.model_dump(warnings=False))


def ask_anthropic(api, streams, tools, schema, history):
    listed = [{"name": name, "input_schema": each} for name, each in tools.items()]
    request = {"model": "m", "messages": history, "max_tokens": LIMIT, "tools": listed}
    if schema:
        request["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    if streams:
        with api.stream(**request) as stream:
            whole = stream.get_final_message()
    else:
        whole = api.create(**request)
    text = "".join(block.text for block in whole.content if block.type == "text")
    calls = [
        (block.id, block.name, block.input) for block in whole.content if block.type == "tool_use"
    ]
    return got(text, calls, whole.stop_reason, whole.model_dump(warnings=False))
