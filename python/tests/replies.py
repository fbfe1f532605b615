"""A scripted reply in each provider's format: whole, or as its events."""

import base64
import json

THOUGHT, SIGNATURE = "Let me think.", "c2lnbmVk"
REDACTED = b"\x00sealed"


def pieces(text):
    return [text[at : at + 4] for at in range(0, len(text), 4)]


def chat(say, turn, streams):
    calls = [
        {"id": f"call_{turn}_{n}", "type": "function", "function": {"name": name, "arguments": raw}}
        for n, (name, raw) in enumerate(say.calls)
    ]
    reason = "length" if say.is_cut else "tool_calls" if calls else "stop"
    usage = {"prompt_tokens": 1, "completion_tokens": say.tokens, "total_tokens": say.tokens + 1}
    head = {"id": f"c{turn}", "created": 1, "model": "m", "object": "chat.completion"}
    if not streams:
        message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
        choice = {"index": 0, "message": message, "finish_reason": reason}
        return {**head, "choices": [choice], "usage": usage}
    deltas = [{"role": "assistant"}, *({"content": piece} for piece in pieces(say.text))]
    for index, call in enumerate(calls):
        function = call["function"]
        parts = [{**call, "function": {**function, "arguments": ""}}]
        parts += [{"function": {"arguments": piece}} for piece in pieces(function["arguments"])]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    head["object"] += ".chunk"
    last = {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}
    return [*({**head, "choices": [choice]} for choice in choices), {**head, **last}]


def responses(say, turn, streams):
    items = [
        {"type": "reasoning", "id": f"rs_{turn}", "summary": [], "encrypted_content": SIGNATURE}
    ] * say.thinks
    if say.text:
        part = {"type": "output_text", "text": say.text, "annotations": []}
        message = {"type": "message", "id": f"msg_{turn}", "role": "assistant", "content": [part]}
        items.append({**message, "status": "completed"})
    for n, (name, raw) in enumerate(say.calls):
        ids = {"id": f"fc_{turn}_{n}", "call_id": f"call_{turn}_{n}", "status": "completed"}
        items.append({"type": "function_call", **ids, "name": name, "arguments": raw})
    usage = {"input_tokens": 1, "output_tokens": say.tokens, "total_tokens": say.tokens + 1}
    usage |= {"input_tokens_details": {"cached_tokens": 0}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 0}}
    head = {"id": f"resp_{turn}", "object": "response", "created_at": 1, "model": "m", "tools": []}
    status = "incomplete" if say.is_cut else "completed"
    why = {"reason": "max_output_tokens"} if say.is_cut else None
    whole = {**head, "status": status, "incomplete_details": why, "output": items, "usage": usage}
    if not streams:
        return whole
    events = [("created", {"response": {**head, "status": "in_progress", "output": []}})]
    for index, item in enumerate(items):
        at = {"output_index": index, "item_id": item["id"]}
        empty = {key: type(item[key])() for key in item.keys() & {"arguments", "content"}}
        events.append(("output_item.added", {**at, "item": {**item, **empty}}))
        if item["type"] == "message":
            at["content_index"] = 0
            events.append(("content_part.added", {**at, "part": {**part, "text": ""}}))
            events += [("output_text.delta", {**at, "delta": each}) for each in pieces(say.text)]
            events.append(("output_text.done", {**at, "text": say.text}))
        for each in pieces(item.get("arguments", "")):
            events.append(("function_call_arguments.delta", {**at, "delta": each}))
        events.append(("output_item.done", {**at, "item": item}))
    events.append((status, {"response": whole}))
    return [
        {"type": f"response.{name}", "sequence_number": n, **body}
        for n, (name, body) in enumerate(events)
    ]


def anthropic(say, turn, streams):
    blocks = [{"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}] * say.thinks
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    for n, (name, raw) in enumerate(say.calls):
        blocks.append({"type": "tool_use", "id": f"call_{turn}_{n}", "name": name, "input": raw})
    reason = "max_tokens" if say.is_cut else "tool_use" if say.calls else "end_turn"
    reason = say.reason or reason
    usage = {"input_tokens": 1, "output_tokens": say.tokens}
    head = {"id": f"m{turn}", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    if not streams:
        for block in blocks[len(blocks) - len(say.calls) :]:
            block["input"] = closed(block["input"])
        return {**head, "content": blocks, "stop_reason": reason}
    start = {**head, "content": [], "usage": {**usage, "output_tokens": 0}}
    events = [{"type": "message_start", "message": start}]
    streamed = ["thinking", "signature", "text"]
    for index, block in enumerate(blocks):
        empty = {key: "" for key in streamed if key in block}
        opened = {**block, **(empty or {"input": {}})}
        events.append({"type": "content_block_start", "index": index, "content_block": opened})
        deltas = [{"type": f"{key}_delta", key: block[key]} for key in empty]
        for each in pieces(block.get("input", "")):
            deltas.append({"type": "input_json_delta", "partial_json": each})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    return [*events, ending, {"type": "message_stop"}]


def closed(raw):
    """A format with objects for arguments cannot hold a cut, so its server closes that."""
    raw = raw.replace("'", '"')
    return json.loads(raw if raw.endswith("}") else raw + '"}')


def gemini(say, turn, streams):
    parts = [{"text": THOUGHT, "thought": True}] * say.thinks
    parts += [{"text": piece} for piece in (pieces(say.text) if streams else [say.text]) if piece]
    for n, (name, raw) in enumerate(say.calls):
        signed = {} if n else {"thoughtSignature": SIGNATURE}
        parts.append({"functionCall": {"name": name, "args": closed(raw)}, **signed})
    usage = {"promptTokenCount": 1, "candidatesTokenCount": say.tokens}

    def response(parts, **ending):
        content = {"content": {"role": "model", "parts": parts}} if parts else {}
        return {"responseId": f"r{turn}", "candidates": [{**content, **ending}]}

    reason = say.reason or ("MAX_TOKENS" if say.is_cut else "STOP")
    parts = [] if reason == "MALFORMED_FUNCTION_CALL" else parts
    last = response(parts[-1:] if streams else parts, finishReason=reason)
    last["usageMetadata"] = usage
    if say.stops and streams:
        return [*(response([part]) for part in parts), last]
    return [*(response([part]) for part in parts[:-1]), last] if streams else last


def ollama(say, turn, streams):
    calls = [{"function": {"name": name, "arguments": closed(raw)}} for name, raw in say.calls]
    ending = {"done": True, "done_reason": "length" if say.is_cut else "stop"}
    ending |= {"prompt_eval_count": 1, "eval_count": say.tokens}
    thought = {"thinking": THOUGHT} if say.thinks else {}

    def response(ending=None, **message):
        message = {"role": "assistant", "content": "", **message}
        return {"model": "m", "message": message, **(ending or {"done": False})}

    if not streams:
        listed = {"tool_calls": calls} if calls else {}
        return response(ending, content=say.text, **thought, **listed)
    texts = [response(content=piece) for piece in pieces(say.text)]
    made = [response(tool_calls=[call]) for call in calls]
    return [response(**thought), *texts, *made, response(ending)]


def bedrock(say, turn, streams):
    reason = "max_tokens" if say.is_cut else "tool_use" if say.calls else "end_turn"
    usage = {"usage": {"inputTokens": 1, "outputTokens": say.tokens, "totalTokens": 6}}
    starts = [{"toolUseId": f"call_{turn}_{n}", "name": c[0]} for n, c in enumerate(say.calls)]

    def sealed(blob):
        return {"reasoningContent": {"redactedContent": base64.b64encode(blob).decode()}}

    if not streams:
        signed = {"reasoningText": {"text": "", "signature": SIGNATURE}}
        blocks = [{"reasoningContent": signed}, sealed(REDACTED)]
        blocks += [{"text": say.text}] if say.text else []
        for start, (_, raw) in zip(starts, say.calls, strict=True):
            blocks.append({"toolUse": {**start, "input": closed(raw)}})
        message = {"role": "assistant", "content": blocks}
        return {"output": {"message": message}, "stopReason": reason, **usage}
    blocks = [(None, [{"reasoningContent": {"signature": SIGNATURE}}])]
    blocks.append((None, [sealed(REDACTED[:1]), sealed(REDACTED[1:])]))
    blocks.append((None, [{"text": piece} for piece in pieces(say.text)]))
    for start, (_, raw) in zip(starts, say.calls, strict=True):
        blocks.append((start, [{"toolUse": {"input": piece}} for piece in pieces(raw)]))
    events = [{"messageStart": {"role": "assistant"}}]
    for index, (start, deltas) in enumerate(blocks):
        at = {"contentBlockIndex": index}
        events += [{"contentBlockStart": {**at, "start": {"toolUse": start}}}] if start else []
        events += [{"contentBlockDelta": {**at, "delta": delta}} for delta in deltas]
        events.append({"contentBlockStop": at})
    return [*events, {"messageStop": {"stopReason": reason}}, {"metadata": usage}]
