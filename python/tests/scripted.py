"""A model server on loopback. It answers from a script, and checks each history as a real one would."""

import json
import re
import struct
import threading
import zlib
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import histories
import replies

PROTOCOLS = ["openai-chat", "openai-responses", "anthropic"]
STREAM = (("Content-Type", "text/event-stream"),)


@dataclass
class Say:
    """One reply. A call is its name and the text of its arguments."""

    text: str = ""
    calls: tuple = ()
    is_cut: bool = False
    tokens: int = 5
    # "early" stops before the end signal, and "broken" breaks the connection there.
    stops: str = ""
    # The provider's own reason, in place of the usual one.
    reason: str = ""
    # It reasons first, in the formats that show that.
    thinks: bool = True


@dataclass
class Raw:
    """A response as it is, in pieces. A piece may be a function, to wait in."""

    pieces: tuple
    status: int = 200
    headers: tuple = (("Content-Type", "application/json"),)


def as_events(body):
    events = [
        (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
        for event in body
    ]
    return [event.encode() for event in events], STREAM


def as_lines(body):
    lines = [f"{json.dumps(event)}\n".encode() for event in body]
    return lines, (("Content-Type", "application/x-ndjson"),)


def as_frames(body):
    """Amazon's event stream."""

    def frame(kind, payload):
        named = {":message-type": "event", ":event-type": kind}.items()
        head = b"".join(
            struct.pack(f">B{len(k)}sBH{len(v)}s", len(k), k.encode(), 7, len(v), v.encode())
            for k, v in named
        )
        payload = json.dumps(payload).encode()
        start = struct.pack(">II", len(head) + len(payload) + 16, len(head))
        framed = start + struct.pack(">I", zlib.crc32(start)) + head + payload
        return framed + struct.pack(">I", zlib.crc32(framed))

    frames = [frame(*member) for event in body for member in event.items()]
    return frames, (("Content-Type", "application/vnd.amazon.eventstream"),)


# By the end of a path.
ROUTES = {
    "completions": (replies.chat, histories.chat, as_events),
    "responses": (replies.responses, histories.responses, as_events),
    "messages": (replies.anthropic, histories.anthropic, as_events),
    "rawPredict": (replies.anthropic, histories.anthropic, as_events),
    "generateContent": (replies.gemini, histories.gemini, as_events),
    "streamGenerateContent": (replies.gemini, histories.gemini, as_events),
    "chat": (replies.ollama, histories.ollama, as_lines),
    "converse": (replies.bedrock, histories.bedrock, as_frames),
    "converse-stream": (replies.bedrock, histories.bedrock, as_frames),
}


def framed(say, body, frame=as_events):
    if not isinstance(body, list):
        whole = json.dumps(body).encode()
        return Raw([whole[: -9 if say.stops else None]])
    is_chat = "choices" in body[0]
    if say.stops:
        body = body[: -2 if body[-1].get("type") == "message_stop" else -1]
    events, headers = frame(body)
    return Raw(events + [b"data: [DONE]\n\n"] * (is_chat and not say.stops), headers=headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if server.chats_aside and not re.search(rb'"tools": ?\[\{"', body):
            return self.answer_aside(body)
        server.received.append((self.path, self.headers, body))
        say = server.script[len(server.received) - 1 :][:1]
        if say and isinstance(say[0], Raw):
            return self.answer(say[0])
        request = json.loads(body)
        route = re.split("[/:]", self.path.partition("?")[0])[-1]
        write, check, frame = ROUTES[route]
        server.requests.append(request)
        try:
            thinks = all(getattr(each, "thinks", True) for each in server.script)
            calls, answers = check(request, server.given if route == "responses" else thinks)
            server.calls = [json.loads(raw) for _, raw in calls if server.checks_arguments]
            assert all(isinstance(arguments, dict) for arguments in server.calls), calls
            assert [call_id for call_id, _ in calls] == list(answers), (calls, answers)
            (say,) = say
        except (AssertionError, LookupError, ValueError) as fault:
            error = {"error": {"message": f"bad history: {fault!r}"}}
            return self.answer(Raw([json.dumps(error).encode()], 400))
        server.answers = [*map(str, answers.values())]
        if route == "responses":
            server.given.append(write(say, len(server.requests), False))
        body = write(say, len(server.requests), request.get("stream") or "stream" in route)
        self.answer(framed(say, body, frame), breaks=say.stops == "broken")

    do_GET = do_POST

    def answer_aside(self, body):
        """An agent also asks for titles and the like, with no tools. That takes nothing from the script."""
        route = re.split("[/:]", self.path.partition("?")[0])[-1]
        if route not in ROUTES:
            return self.answer(Raw([b"{}"], 404))
        write, _, frame = ROUTES[route]
        say = Say("{}", thinks=False)
        self.answer(
            framed(say, write(say, 0, json.loads(body).get("stream") or "stream" in route), frame)
        )

    def do_CONNECT(self):
        """As a proxy whose tunnel ends in this server itself."""
        self.server.tunnels.append((self.path, self.headers["Proxy-Authorization"]))
        self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        with self.server.tunnel_tls.wrap_socket(self.connection, server_side=True) as inside:
            Handler(inside, self.client_address, self.server)
        self.close_connection = True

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
        server.received, server.given, server.tunnels, server.chats_aside = [], [], [], False
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
