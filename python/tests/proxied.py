"""`jmend serve` as a process, and the real clients in front of it."""

import json
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import anthropic
import ollama
import openai
from google import genai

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
ERRORS = (openai.APIError, anthropic.APIError, ollama.ResponseError, genai.errors.APIError)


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
        "cut": "length max_tokens incomplete MAX_TOKENS",
        "normal": "stop tool_calls end_turn tool_use completed STOP",
    }
    end = next((end for end, reasons in ends.items() if reason in reasons.split()), reason)
    return Got(
        text,
        [(name, value(raw)) for _, name, raw in calls],
        end,
        [call[0] for call in calls],
        whole,
    )


def status_of(error):
    return getattr(error, "status_code", None) or error.code


def value(raw):
    try:
        return json.loads(raw or "{}") if isinstance(raw, str) else raw
    except ValueError:
        return raw


def ask(protocol, url, streams, tools=TOOLS, schema=None, history=()):
    """Through the SDK's stream helper, if it streams."""
    client = {"api_key": KEY, "max_retries": 0, "timeout": 30}
    if protocol == "gemini":
        return ask_gemini(url, streams, tools, schema, history)
    history = [{"role": "user", "content": TASK}, *history]
    if protocol == "ollama":
        return ask_ollama(ollama.Client(url, timeout=30), streams, tools, schema, history)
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
        with api.stream(**request, stream_options={"include_usage": True}) as stream:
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
    request["store"] = False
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


def ask_ollama(client, streams, tools, schema, history):
    listed = [
        {"type": "function", "function": {"name": name, "parameters": each}}
        for name, each in tools.items()
    ]
    options = {"num_predict": LIMIT}
    answer = client.chat("m", history, tools=listed, format=schema, options=options, stream=streams)
    parts = list(answer) if streams else [answer]
    text, thinking = (
        "".join(part.message.get(key) or "" for part in parts) for key in ("content", "thinking")
    )
    functions = [call.function for part in parts for call in part.message.tool_calls or ()]
    calls = [(None, function.name, dict(function.arguments)) for function in functions]
    whole = {"thinking": thinking, "usage": parts[-1].model_dump(exclude={"message"})}
    return got(text, calls, parts[-1].done_reason, whole)


def ask_gemini(url, streams, tools, schema, history):
    listed = [{"name": name, "parameters_json_schema": each} for name, each in tools.items()]
    config = {
        "max_output_tokens": LIMIT,
        "tools": [{"function_declarations": listed}] if tools else None,
    }
    if schema:
        config |= {"response_mime_type": "application/json", "response_json_schema": schema}
    contents = [{"role": "user", "parts": [{"text": TASK}]}, *history]
    with genai.Client(api_key=KEY, http_options={"base_url": url, "timeout": 30_000}) as client:
        generate = (
            client.models.generate_content_stream if streams else client.models.generate_content
        )
        answer = generate(model="m", contents=contents, config=config)
        chunks = [
            each.model_dump(mode="json", exclude_none=True)
            for each in (answer if streams else [answer])
        ]
    candidates = [each for chunk in chunks for each in chunk.get("candidates", ())]
    parts = [part for each in candidates for part in each.get("content", {}).get("parts", ())]
    text, thinking = (
        "".join(part.get("text", "") for part in parts if part.get("thought", False) == thought)
        for thought in (False, True)
    )
    functions = [part["function_call"] for part in parts if "function_call" in part]
    calls = [(call.get("id"), call.get("name"), call.get("args", {})) for call in functions]
    signatures = [part["thought_signature"] for part in parts if "thought_signature" in part]
    whole = {
        "thinking": thinking,
        "signature": signatures,
        "usage": chunks[-1].get("usage_metadata"),
    }
    return got(text, calls, candidates[-1].get("finish_reason") if candidates else None, whole)
