"""`Calls`, fed by the official clients from a loopback server that replays the recordings."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import anthropic
import jmend
import openai
import pytest

MESSAGES = [{"role": "user", "content": "Hello"}]
# These end in `[DONE]` alone, which the client keeps to itself.
NO_REASON = {"snowflake-no-finish", "openrouter-repeated-name-no-finish"}


class Replay(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        recording = self.server.recording
        is_stream = recording.suffix == ".sse"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
        self.end_headers()
        self.wfile.write(recording.read_bytes() + b"\n\n")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Replay) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def asker(provider, port):
    settings = {"base_url": f"http://127.0.0.1:{port}", "api_key": "none", "max_retries": 0}
    if provider == "anthropic":
        messages = anthropic.Anthropic(**settings).messages
        return lambda **more: messages.create(model="m", max_tokens=9, messages=MESSAGES, **more)
    client = openai.OpenAI(**settings)
    if provider == "openai-chat":
        return lambda **more: client.chat.completions.create(model="m", messages=MESSAGES, **more)
    return lambda **more: client.responses.create(model="m", input="Hello", **more)


@pytest.mark.parametrize("provider", ["anthropic", "openai-chat", "openai-responses"])
def test_the_official_clients_stream_into_calls(corpora, server, provider):
    ask, folder = asker(provider, server.server_port), corpora / "recordings" / provider
    recordings = [*folder.glob("*.sse"), *folder.glob("*-whole.json")]
    assert len(recordings) >= 10
    for server.recording in recordings:
        name, calls, text = server.recording.stem, jmend.Calls(), ""
        expected = json.loads(server.recording.with_suffix(".expect.json").read_bytes())
        try:
            for event in ask(stream=True) if server.recording.suffix == ".sse" else [ask()]:
                text += calls.feed(event)
        except openai.APIError:
            assert expected["end"] == "error" and calls.finish().approved is None, name
            continue
        response = calls.finish()
        assert response.end == ("cut_off" if name in NO_REASON else expected["end"]), name
        assert response.text == text == expected["text"], name
        if response.end == "complete":
            approved = zip(response.approved, expected["calls"], strict=True)
            for call, wanted in approved:
                assert (call.name, call.arguments) == (wanted["name"], wanted["arguments"]), name
                assert call.id == wanted["id"] if wanted["id"] else call.id, name
        else:
            assert response.approved is None and all(call.feedback for call in response.calls), name


def test_bytes_dicts_and_tools(root):
    examples = root / "examples/calls"
    calls = jmend.Calls(examples / "tools.json")
    calls.feed((examples / "whole.sse").read_bytes())
    [call] = calls.finish().approved
    assert (call.arguments["force"], call.records[0].stage) == (False, "schema")

    calls = jmend.Calls([{"name": "remove"}], provider="ollama")
    calls.feed({"message": {"tool_calls": [{"function": {"name": "remov"}}]}, "done": True})
    response = calls.finish()
    assert response.approved is None and '"remove"' in response.calls[0].feedback

    calls = jmend.Calls(in_text=True)
    calls.feed("[f(a=1)]")
    assert calls.finish().approved[0].arguments == {"a": 1}
