"""A model server on loopback. It answers from a script, and checks each history as a real one would."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROTOCOLS = ["openai-chat", "openai-responses", "anthropic"]
STREAM = (("Content-Type", "text/event-stream"),)
THOUGHT, SIGNATURE = "Let me think.", "c2lnbmVk"


@dataclass
class Say:
    """One reply. A call is its name and the text of its arguments."""

    text: str = ""
    calls: tuple = ()
    is_cut: bool = False
    tokens: int = 5
    # "early" stops before the end signal, and "broken" breaks the connection there.
    stops: str = ""


@dataclass
class Raw:
    """A response as it is, in pieces. A piece may be a function, to wait in."""

    pieces: tuple
    status: int = 200
    headers: tuple = (("Content-Type", "application/json"),)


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
    ]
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
        for each in pieces(item.get("arguments", "")):
            events.append(("function_call_arguments.delta", {**at, "delta": each}))
        events.append(("output_item.done", {**at, "item": item}))
    events.append((status, {"response": whole}))
    return [
        {"type": f"response.{name}", "sequence_number": n, **body}
        for n, (name, body) in enumerate(events)
    ]


def anthropic(say, turn, streams):
    blocks = [{"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}]
    blocks += [{"type": "text", "text": say.text}] if say.text else []
    for n, (name, raw) in enumerate(say.calls):
        blocks.append({"type": "tool_use", "id": f"call_{turn}_{n}", "name": name, "input": raw})
    reason = "max_tokens" if say.is_cut else "tool_use" if say.calls else "end_turn"
    usage = {"input_tokens": 1, "output_tokens": say.tokens}
    head = {"id": f"m{turn}", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    if not streams:
        # A whole response has objects, so this server closes what is cut.
        for block in blocks[len(blocks) - len(say.calls) :]:
            raw = block["input"].replace("'", '"')
            block["input"] = json.loads(raw if raw.endswith("}") else raw + '"}')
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


def check_chat(request):
    """Each of these gives the calls as (id, arguments), and the answers by id."""
    messages = request["messages"]
    calls = [call for message in messages for call in message.get("tool_calls") or ()]
    answers = {m["tool_call_id"]: m["content"] for m in messages if m["role"] == "tool"}
    return [(call["id"], call["function"]["arguments"]) for call in calls], answers


def check_responses(request):
    items = [] if isinstance(request["input"], str) else request["input"]

    def of_type(kind):
        return [item for item in items if item.get("type") == kind]

    calls = [(call["call_id"], call["arguments"]) for call in of_type("function_call")]
    reasoned = [each.get("encrypted_content") for each in of_type("reasoning")]
    turns = {call_id.split("_")[1] for call_id, _ in calls if call_id.startswith("call_")}
    assert reasoned.count(SIGNATURE) >= len(turns), "a call lost its reasoning"
    return calls, {item["call_id"]: item["output"] for item in of_type("function_call_output")}


def check_anthropic(request):
    turns = [m["content"] for m in request["messages"] if isinstance(m["content"], list)]
    for turn in (turn for turn in turns if any(b["type"] == "tool_use" for b in turn)):
        assert turn[0] == {"type": "thinking", "thinking": THOUGHT, "signature": SIGNATURE}, turn
    blocks = [block for turn in turns for block in turn]
    assert all(block["text"] for block in blocks if block["type"] == "text"), "an empty text"
    calls = [
        (block["id"], json.dumps(block["input"])) for block in blocks if block["type"] == "tool_use"
    ]
    return calls, {b["tool_use_id"]: b["content"] for b in blocks if b["type"] == "tool_result"}


ROUTES = {
    "completions": (chat, check_chat),
    "responses": (responses, check_responses),
    "messages": (anthropic, check_anthropic),
}


def framed(say, body):
    if not isinstance(body, list):
        whole = json.dumps(body).encode()
        return Raw([whole[: -9 if say.stops else None]])
    if say.stops:
        body = body[: -2 if body[-1].get("type") == "message_stop" else -1]
    events = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in body
    ]
    events += [] if "type" in body[0] or say.stops else ["data: [DONE]\n\n"]
    return Raw([event.encode() for event in events], headers=STREAM)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.received.append((self.path, self.headers, body))
        say = server.script[len(server.received) - 1 :][:1]
        if say and isinstance(say[0], Raw):
            return self.answer(say[0])
        request = json.loads(body)
        write, check = ROUTES[self.path.partition("?")[0].rpartition("/")[2]]
        server.requests.append(request)
        try:
            calls, answers = check(request)
            server.calls = [json.loads(raw) for _, raw in calls if server.checks_arguments]
            assert all(isinstance(arguments, dict) for arguments in server.calls), calls
            assert [call_id for call_id, _ in calls] == list(answers), (calls, answers)
            (say,) = say
        except (AssertionError, LookupError, ValueError) as fault:
            error = {"error": {"message": f"bad history: {fault!r}"}}
            return self.answer(Raw([json.dumps(error).encode()], 400))
        server.answers = [*map(str, answers.values())]
        body = write(say, len(server.requests), request.get("stream"))
        self.answer(framed(say, body), breaks=say.stops == "broken")

    do_GET = do_POST

    def answer(self, raw, breaks=False):
        self.send_response(raw.status)
        for name, value in (
            *raw.headers,
            ("Transfer-Encoding", "chunked"),
            ("Connection", "close"),
        ):
            self.send_header(name, value)
        self.end_headers()
        for piece in raw.pieces:
            if callable(piece):
                piece(self)
            else:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"" if breaks else b"0\r\n\r\n")

    def log_message(self, *_):
        pass


@contextmanager
def serving(*script, tls=None):
    """The server keeps what it `received`, its `requests`, and the last `calls` and `answers`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests, server.checks_arguments = script, [], True
        server.received = []
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
