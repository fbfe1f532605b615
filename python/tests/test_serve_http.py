"""`jmend serve` as an HTTP server: timing, limits, what it refuses, and what it records."""

import gzip
import http.client
import json
import os
import socket
import ssl
import subprocess
import threading
import zlib
from contextlib import closing
from urllib.parse import urlsplit

import pytest
import trustme
from proxied import KEY, PROGRAM, SCHEMA, TASK, ask, proxying
from scripted import ROUTES, STREAM, Raw, Say, framed, serving

CHAT = "/v1/chat/completions"
REQUEST = json.dumps(
    {"model": "m", "messages": [], "tools": [{"name": "remove", "parameters": SCHEMA}]}
)
SLOPPY = Say("Hello there.", [("remove", "{'path': 'a'}")])


def send(proxy, path=CHAT, body=REQUEST, headers=(), method="POST"):
    connection = http.client.HTTPConnection(urlsplit(proxy.url).netloc, timeout=20)
    connection.request(method, path, body, {"Connection": "close", **dict(headers)})
    return connection.getresponse()


def pieces(say, route="completions", streams=True):
    return framed(say, ROUTES[route][0](say, 1, streams)).pieces


def read_until(response, wanted):
    seen = b""
    while wanted not in seen:
        line = response.readline()
        assert line, seen
        seen += line
    return seen


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        (CHAT, b": keep-alive"),
        ("/v1/messages?beta=true", b"event: ping"),
        ("/v1/responses", b"event: response.in_progress"),
    ],
)
def test_text_comes_at_once_and_calls_wait_behind_signs_of_life(path, sign):
    go_on = threading.Event()
    *before, one, other = pieces(SLOPPY, urlsplit(path).path.rpartition("/")[2])
    script = Raw([*before, lambda _: go_on.wait(20), one, other], headers=STREAM)
    flags = ("--in-text", "--keep-alive", "0.05", "--stall-timeout", "0.1")
    with serving(script) as server, proxying(server.url, *flags) as proxy:
        response = send(proxy, path)
        early = read_until(response, b'ere."') + b"".join(
            read_until(response, sign) for _ in range(5)
        )
        go_on.set()
        assert b"remove" not in early and b"remove" in response.read()
        assert response.headers["X-Accel-Buffering"] == "no" and server.received[0][0] == path


def test_other_requests_pass_through_untouched():
    moved = Raw([b"elsewhere"], 307, (("Location", "/v2"), ("X-Own", "1")))
    with serving(moved, moved) as server, proxying(server.url + "/api/") as proxy:
        for path in ("/v1/messages/count_tokens?a=%20b", CHAT):
            response = send(proxy, path, b"\xff not JSON", {"anthropic-beta": "x"})
            assert (response.status, response.headers["X-Own"], response.read()) == (
                307,
                "1",
                b"elsewhere",
            )
            sent_to, headers, body = server.received[-1]
            assert (sent_to, headers["anthropic-beta"], body) == (
                "/api" + path,
                "x",
                b"\xff not JSON",
            )
            assert headers["Host"] == urlsplit(server.url).netloc
        assert len(server.received) == 2


def test_what_would_escape_the_gate_is_refused():
    with (
        serving(*[Raw(pieces(SLOPPY, streams=False))] * 2) as server,
        proxying(server.url) as proxy,
    ):
        for path, headers, status in [
            (CHAT, {"Host": "example.test"}, 403),
            (CHAT, {"Host": "127.0.0.1.example.test"}, 403),
            (CHAT, {"Origin": "https://example.test"}, 403),
            (CHAT, {"Origin": "null"}, 403),
            (server.url + CHAT, {}, 400),
            ("/v1/chat/completions/x/%2e%2E", {}, 400),
            ("/v1/responses", {"Upgrade": "WebSocket", "Connection": "Upgrade"}, 426),
            (CHAT, {"Content-Encoding": "zstd"}, 415),
        ]:
            response = send(proxy, path, headers=headers)
            assert response.status == status and json.load(response)["error"]["message"], headers
        assert not server.received
        for path in ("/v1//chat/completions/", "/v1/Chat/%63ompletions"):
            assert (
                b"'path'"
                not in send(proxy, path, headers={"Origin": "http://localhost:3000"}).read()
            )


def test_compressed_bodies_are_read():
    packer = zlib.compressobj(wbits=31)
    packed = [packer.compress(each) + packer.flush(zlib.Z_SYNC_FLUSH) for each in pieces(SLOPPY)]
    script = Raw([*packed, packer.flush()], headers=(*STREAM, ("Content-Encoding", "gzip")))
    with serving(script) as server, proxying(server.url) as proxy:
        body = gzip.compress(REQUEST.replace('"string"', '"integer"').encode())
        response = send(
            proxy,
            body=body,
            headers={"Content-Encoding": "gzip", "Accept-Encoding": "zstd, gzip, br"},
        )
        assert b"jmend_refused_arguments_do_not_fit_at_path" in response.read()
        assert server.received[0][1]["Accept-Encoding"] == "gzip" and server.received[0][2] == body


def test_an_https_upstream_must_be_trusted(tmp_path):
    tls, authority = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), trustme.CA()
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with serving(SLOPPY, tls=tls) as server:
        for trusted, status in [(trustme.CA(), 502), (authority, 200)]:
            trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
            with proxying(
                server.url, env={**os.environ, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
            ) as proxy:
                response = send(proxy)
                assert (response.status, b"certificate" in response.read()) == (
                    status,
                    status == 502,
                )


def test_an_upstream_that_is_down_is_an_error_in_each_protocol():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with proxying(f"http://127.0.0.1:{closed.getsockname()[1]}") as proxy:
            for path in (CHAT, "/v1/messages"):
                response = send(proxy, path)
                error = json.load(response)
                assert response.status == 502 and "gave no answer" in error["error"]["message"]
                assert ("type" in error) == (path != CHAT)


def test_a_connection_that_the_server_closes_unannounced_costs_no_request():
    def serve(listener):
        for _ in range(2):
            with listener.accept()[0] as connection:
                connection.recv(9999)
                connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
                connection.recv(9999)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        with proxying(f"http://127.0.0.1:{listener.getsockname()[1]}") as proxy:
            for _ in range(2):
                assert send(proxy, "/v1/models", None, method="GET").read() == b"ok"


def test_each_limit_names_its_flag():
    go_on = threading.Event()
    long = Raw(pieces(Say("Hi.", [("remove", "x" * 9000)])), headers=STREAM)
    silent = Raw([pieces(SLOPPY)[0], lambda _: go_on.wait(20)], headers=STREAM)
    flags = "--max-request-bytes 999 --max-held-bytes 9999 --stall-timeout 0.2 --upstream-timeout 1"
    with serving(long, silent) as server, proxying(server.url, *flags.split()) as proxy:
        response = send(proxy, body=b" " * 5_000_000)
        assert response.status == 413 and b"--max-request-bytes" in response.read()
        response = send(
            proxy, body=gzip.compress(b" " * 9999), headers={"Content-Encoding": "gzip"}
        )
        assert response.status == 413
        response = send(proxy, body=b"{", headers={"Content-Length": "9"})
        assert response.status == 408 and b"--stall-timeout" in response.read()
        assert b"--max-held-bytes" in send(proxy).read()
        assert b"--upstream-timeout" in send(proxy).read()
        go_on.set()


def test_the_upstream_is_cancelled_when_the_client_leaves():
    cancelled = threading.Event()
    script = Raw(
        [*pieces(SLOPPY)[:2], lambda handler: handler.rfile.read() or cancelled.set()],
        headers=STREAM,
    )
    with serving(script) as server, proxying(server.url) as proxy:
        with closing(send(proxy)) as response:
            read_until(response, b"Hell")
        assert cancelled.wait(20)


def test_an_open_stream_ends_well_after_sigterm():
    go_on = threading.Event()
    first, *rest = pieces(SLOPPY)
    with (
        serving(Raw([first, lambda _: go_on.wait(20), *rest], headers=STREAM)) as server,
        proxying(server.url) as proxy,
    ):
        response = send(proxy)
        proxy.process.terminate()
        with pytest.raises(subprocess.TimeoutExpired):
            proxy.process.wait(0.3)
        go_on.set()
        assert response.read().endswith(b"[DONE]\n\n") and proxy.process.wait(20) == 0


def test_the_ledger_and_the_metrics_tell_what_failed(tmp_path):
    bad, ledger = Say(calls=[("remove", '{"path": ["hunter2"]}')]), tmp_path / "runs.db"
    with (
        serving(bad, bad, bad, SLOPPY) as server,
        proxying(server.url, "--ledger", ledger) as proxy,
    ):
        for _ in range(2):
            ask("openai-chat", proxy.url, True)
        assert json.load(send(proxy, "/jmend/health", None, method="GET")) == {"status": "ok"}
        metrics = send(proxy, "/jmend/metrics", None, method="GET").read().decode()
    assert 'jmend_requests_total{protocol="openai-chat"} 2' in metrics
    assert 'jmend_rules_total{rule="schema"} 3' in metrics
    shown = json.loads(subprocess.check_output([PROGRAM, "ledger", "--json", ledger]))
    ((run,), (failure,)) = shown["runs"], shown["failures"]
    assert (run["rows"], run["retried"], run["saved"]) == (2, 2, 1) and run["finished"]
    assert [failure[key] for key in ("tool", "name", "path", "rows", "dead")] == [
        "remove",
        "schema",
        "/path",
        2,
        1,
    ]
    assert "remove  F010 schema  /path" in subprocess.check_output(
        [PROGRAM, "ledger", ledger], text=True
    )
    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir()) + proxy.log.encode()
    assert not any(secret.encode() in stored for secret in (KEY, TASK, "hunter2"))


def test_a_file_named_serve_does_not_hide_the_proxy(tmp_path):
    (tmp_path / "serve").write_text("{a: 1}")
    command = [PROGRAM, "serve", "--listen", "127.0.0.1:0"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert ran.returncode == 2 and "--upstream" in ran.stderr
