"""What each provider requires of a request: names, pairs, ids and signatures.

Each check takes the request, and whether the model always reasons. That for Responses takes the replies
that were given so far instead. It gives the calls as (id, arguments), and the answers by id.
"""

import base64
import json
import re
from itertools import pairwise

from replies import REDACTED, SIGNATURE, THOUGHT

NAME, GEMINI_NAME = r"[a-zA-Z0-9_-]{1,64}", r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}"


def named(holders, pattern=NAME):
    for holder in holders:
        assert re.fullmatch(pattern, holder["name"]), f"the name {holder['name']!r}"
    return holders


def under(key, holders):
    return [holder[key] for holder in holders if key in holder]


def chat(request, _):
    messages = request["messages"]
    calls = [call for message in messages for call in message.get("tool_calls") or ()]
    named(under("function", [*calls, *request.get("tools", ())]))
    answers = {m["tool_call_id"]: m["content"] for m in messages if m["role"] == "tool"}
    return [(call["id"], call["function"]["arguments"]) for call in calls], answers


def responses(request, given):
    items = [] if isinstance(request["input"], str) else request["input"]

    def of_type(kind, holders=items):
        return [item for item in holders if item.get("type") == kind]

    calls = named(of_type("function_call"))
    named(of_type("function", request.get("tools", ())))
    led_to = {
        item["id"]: after["id"]
        for reply in given
        for item, after in pairwise(reply["output"])
        if item["type"] == "reasoning"
    }
    ids = [item.get("id") for item in items]
    for item, after in pairwise([*ids, None]):
        assert led_to.get(item, after) == after, f"{item} came without its following item"
    for reasoning, item in led_to.items():
        assert item not in ids or reasoning in ids, f"{item} came without its reasoning"
    assert all(each.get("encrypted_content") == SIGNATURE for each in of_type("reasoning"))
    answers = {item["call_id"]: item["output"] for item in of_type("function_call_output")}
    stored = [each for each in given if each["id"] == request.get("previous_response_id")]
    assert stored or not request.get("previous_response_id"), "no such response"
    own = [
        (call["call_id"], "{}")
        for each in stored
        for call in of_type("function_call", each["output"])
    ]
    return own + [(call["call_id"], call["arguments"]) for call in calls], answers


def anthropic(request, thinks):
    turns = [m["content"] for m in request["messages"] if isinstance(m["content"], list)]
    for turn in (turn for turn in turns if thinks and any(b["type"] == "tool_use" for b in turn)):
        assert turn[0] == {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}, turn
    for schema in under("input_schema", named(request.get("tools", ()))):
        assert schema.get("type") == "object", schema
    blocks = [block for turn in turns for block in turn]
    assert all(block["text"] for block in blocks if block["type"] == "text"), "an empty text"
    calls = named([block for block in blocks if block["type"] == "tool_use"])
    answers = {b["tool_use_id"]: b["content"] for b in blocks if b["type"] == "tool_result"}
    return [(call["id"], json.dumps(call["input"])) for call in calls], answers


def by_place(calls, answers):
    """Calls with no ids pair up with their answers by name and order."""
    assert [name for name, _ in calls] == [name for name, _ in answers], (calls, answers)
    numbered = [(place, json.dumps(arguments)) for place, (_, arguments) in enumerate(calls)]
    return numbered, dict(enumerate(answer for _, answer in answers))


def gemini(request, _):
    for listed in under("functionDeclarations", request.get("tools", ())):
        named(listed, GEMINI_NAME)
    for turn in request["contents"]:
        assert turn["parts"], "an empty turn"
        first = next((part for part in turn["parts"] if "functionCall" in part), None)
        assert not first or first.get("thoughtSignature"), "a call lost its signature"
    parts = [part for turn in request["contents"] for part in turn["parts"]]
    calls, answers = (
        named(under(k, parts), GEMINI_NAME) for k in ("functionCall", "functionResponse")
    )
    return by_place(
        [(call["name"], call["args"]) for call in calls],
        [(answer["name"], answer["response"]) for answer in answers],
    )


def ollama(request, _):
    messages = request["messages"]
    calls = under("function", [call for m in messages for call in m.get("tool_calls") or ()])
    return by_place(
        [(call["name"], call["arguments"]) for call in calls],
        [(m["tool_name"], m["content"]) for m in messages if m["role"] == "tool"],
    )


def bedrock(request, _):
    named(under("toolSpec", request.get("toolConfig", {}).get("tools", ())))
    sealed = {"redactedContent": base64.b64encode(REDACTED).decode()}
    for turn in (m["content"] for m in request["messages"] if m["role"] == "assistant"):
        signed = {"reasoningText": {"text": "", "signature": SIGNATURE}}
        assert under("reasoningContent", turn) == [signed, sealed], turn
    blocks = [block for message in request["messages"] for block in message["content"]]
    results = under("toolResult", blocks)
    assert not under("status", results), "this model takes no status"
    calls = [
        (call["toolUseId"], json.dumps(call["input"])) for call in named(under("toolUse", blocks))
    ]
    return calls, {result["toolUseId"]: result["content"] for result in results}
