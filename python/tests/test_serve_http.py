"""`jmend serve` as an HTTP server: timing, limits, what it refuses, and what it records."""

import gzip
import http.client
import json
import os
import socket
import sqlite3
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
        ("/api/chat", b'"content":""'),
    ],
)
def test_text_comes_at_once_and_calls_wait_behind_signs_of_life(path, sign):
    go_on = threading.Event()
    write, _, frame = ROUTES[urlsplit(path).path.rpartition("/")[2]]
    whole = framed(SLOPPY, write(SLOPPY, 1, True), frame)
    *before, one, other = whole.pieces
    script = Raw([*before, lambda _: go_on.wait(20), one, other], headers=whole.headers)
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
    answer = Raw([b"as it is"], 404, (("X-Own", "1"), ("Proxy-Authenticate", "Basic")))
    with serving(answer, answer) as server, proxying(server.url + "/llm/") as proxy:
        for path in ("/v1/messages/count_tokens?a=%20b", CHAT):
            response = send(proxy, path, b"\xff not JSON", {"anthropic-beta": "x"})
            assert (response.status, response.headers["X-Own"]) == (404, "1")
            assert response.read() == b"as it is" and "Proxy-Authenticate" not in response.headers
            sent_to, headers, body = server.received[-1]
            assert (sent_to, body) == ("/llm" + path, b"\xff not JSON")
            assert (headers["anthropic-beta"], headers["Via"]) == ("x", "1.1 jmend")
            assert headers["Host"] == urlsplit(server.url).netloc


def test_a_redirect_never_leads_round_the_gate():
    with serving() as server, proxying(server.url + "/v1") as proxy:
        for location, status, target in [
            (server.url + CHAT, 307, CHAT),
            ("/v1/messages?a", 307, "/v1/messages?a"),
            ("/v1/elsewhere", 502, None),
            ("https://example.test" + CHAT, 502, None),
        ]:
            server.script, server.received = [Raw([], 307, (("Location", location),))], []
            response = send(proxy, CHAT + "/")
            assert (response.status, response.headers["Location"]) == (status, target)
            assert server.received[0][0] == CHAT + "/"


def test_tools_on_a_path_that_is_not_gated_need_a_flag():
    batch = json.dumps({"requests": [{"params": json.loads(REQUEST)}]})
    paths = {
        "/model/m/converse": REQUEST,
        "/v1/messages/batches": batch,
        "/v1internal:generateContent": REQUEST,
    }
    with serving(*[Raw([b"{}"])] * 9) as server:
        with proxying(server.url) as proxy:
            for path, body in paths.items():
                response = send(proxy, path, body)
                assert response.status == 400 and f"--ungated {path}" in response.read().decode()
            assert not server.received
            for path in ("/v1/messages/count_tokens", "/v1beta/models/m:countTokens"):
                assert send(proxy, path).status == 200
            assert send(proxy, "/v1/embeddings", '{"input": "tools", "tools": []}').status == 200
        assert "--ungated /model/m/converse" in proxy.log
        for flags in (["--ungated", "/model/*/converse"], ["--observe"]):
            with proxying(server.url, *flags) as proxy:
                assert send(proxy, "/model/m/converse").status == 200


@pytest.mark.parametrize(
    ("path", "route"),
    [
        ("/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict", "messages"),
        (
            "/v1/projects/p/locations/l/publishers/google/models/m:generateContent",
            "generateContent",
        ),
        ("/v1beta/models/m:streamGenerateContent", "generateContent"),
    ],
)
def test_vertex_and_a_stream_in_a_list_are_gated(path, route):
    cut = Say("On it.", [("remove", '{"path": "build/ca"}')], is_cut=True)
    reply = json.dumps(ROUTES[route][0](cut, 1, "stream" in path)).encode()
    with (
        serving(Raw([reply[:50], reply[50:]])) as server,
        proxying(server.url, "--retries", "0") as proxy,
    ):
        got = json.load(send(proxy, path))
    assert isinstance(got, list) == ("stream" in path)
    assert "jmend_refused_cut_off" in json.dumps(got) and "build/ca" not in json.dumps(got)


def test_a_desktop_app_and_a_container_come_in_by_flags():
    app, container = {"Origin": "app://obsidian.md"}, {"Host": "host.docker.internal:8377"}
    with serving(*[SLOPPY] * 4) as server:
        with proxying(server.url) as proxy:
            assert [send(proxy, headers=each).status for each in (app, container)] == [403, 403]
            assert send(proxy, headers={"Host": "app.localhost"}).status == 200
            assert send(proxy, proxy.url + CHAT).status == 200
        flags = [word for line in proxy.log.splitlines()[:2] for word in line.split()[-2:]]
        assert flags == ["--allow-origin", app["Origin"], "--allow-host", "host.docker.internal"]
        with proxying(server.url, *flags) as proxy:
            assert [send(proxy, headers=each).status for each in (app, container)] == [200, 200]
            assert send(proxy, headers={"Origin": "app://other"}).status == 403


@pytest.mark.parametrize("odd", ['"\\ud83d"', "1e999", "NaN", "[" * 200 + "]" * 200], ids=len)
def test_one_odd_value_in_a_request_switches_no_check_off(odd):
    other = f'{{"name": "other", "description": {odd}}}, '
    body = REQUEST.replace('"tools": [', f'"max_tokens": 9.0, "tools": [{other}')
    script = [Say(calls=[("remove", "{}")]), Say(calls=[("remove", '{"path": "a"}')], tokens=9)]
    with serving(*script) as server, proxying(server.url, "--retries", "0") as proxy:
        assert b"jmend_refused_arguments_do_not_fit" in send(proxy, body=body).read()
        assert b"jmend_refused_cut_off" in send(proxy, body=body).read()


def test_usage_is_asked_for_unseen_unless_the_server_rejects_that():
    body = json.dumps({**json.loads(REQUEST), "stream": True, "max_tokens": 5})
    *events, last, done = pieces(Say("Hi.", [("remove", '{"path": "a"}')]))
    ending = last.replace(b'"usage"', b'"other"')
    usage = b'data: {"choices": [], "usage": {"completion_tokens": 5}}\n\n'
    script = [
        Raw([*events, ending, usage, done], headers=STREAM),
        Raw([b"{}"], 422),
        *[Raw([*events, ending, done], headers=STREAM)] * 2,
    ]
    with serving(*script) as server, proxying(server.url) as proxy:
        cut, *others = [send(proxy, body=body).read() for _ in range(3)]
    assert b"jmend_refused_cut_off" in cut and b"usage" not in cut
    assert all(b'"name":"remove"' in each for each in others)
    assert [b"include_usage" in sent for *_, sent in server.received] == [True, True, False, False]
    assert "rejects stream_options" in proxy.log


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
            (CHAT, {"Content-Encoding": "br"}, 415),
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


def test_a_request_in_zstd_is_read():
    def frame(part):
        """One block with no compression (RFC 8878, section 3.1.1)."""
        return b"\x28\xb5\x2f\xfd\x00\x58" + (len(part) << 3 | 1).to_bytes(3, "little") + part

    request = REQUEST.replace('"string"', '"integer"').encode()
    body = frame(request[:30]) + frame(request[30:])
    script = Raw(pieces(SLOPPY), headers=(*STREAM, ("Content-Digest", "sha-256=:AA==:")))
    with serving(script) as server, proxying(server.url) as proxy:
        response = send(proxy, body=body, headers={"Content-Encoding": "zstd"})
        assert b"jmend_refused_arguments_do_not_fit_at_path" in response.read()
        assert server.received[0][2] == body and "Content-Digest" not in response.headers
        assert send(proxy, body=body[:-9], headers={"Content-Encoding": "zstd"}).status == 400


def test_the_environments_proxy_is_used_but_not_for_loopback(tmp_path):
    tls, authority = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), trustme.CA()
    authority.issue_cert("model.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with serving(SLOPPY, SLOPPY) as middle, serving(SLOPPY) as near:
        middle.tunnel_tls, url = tls, middle.url.replace("//", "//user:pass@")
        env = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        for upstream in ("http://model.test", "https://model.test", near.url):
            with proxying(upstream, env=env) as proxy:
                assert b"remove" in send(proxy).read()
    (forwarded, headers, _), (tunnelled, inner, _) = middle.received
    assert (forwarded, tunnelled) == ("http://model.test" + CHAT, CHAT)
    assert middle.tunnels == [("model.test:443", headers["Proxy-Authorization"])]
    assert "Proxy-Authorization" not in inner and len(near.received) == 1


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


@pytest.mark.parametrize(
    ("name", "statuses"), [("llama.cpp", [200] * 3), ("other", [200, 502, 200])]
)
def test_no_request_is_sent_twice_to_a_server_that_closes_unannounced(name, statuses):
    received = []

    def serve(connection):
        with connection:
            received.append(connection.recv(9999))
            connection.sendall(
                b"HTTP/1.1 200 OK\r\nServer: %s\r\nContent-Length: 0\r\n\r\n" % name.encode()
            )
            received.append(connection.recv(9999))

    def accept(listener):
        for _ in range(statuses.count(200)):
            threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener,), daemon=True).start()
        with proxying(f"http://127.0.0.1:{listener.getsockname()[1]}") as proxy:
            assert [send(proxy, "/v1/batches", "").status for _ in statuses] == statuses
    assert sum(each.startswith(b"POST") for each in received) == len(statuses)


def test_past_the_bound_on_memory_a_request_waits_or_gets_503():
    go_on, large = threading.Event(), REQUEST + " " * 1_000_000
    *start, last = pieces(SLOPPY)
    slow = Raw([*start, lambda _: go_on.wait(20), last], headers=STREAM)
    flags = ("--max-memory-bytes", "4000000", "--stall-timeout", "1")
    with serving(slow, SLOPPY, SLOPPY) as server, proxying(server.url, *flags) as proxy:
        first, second = send(proxy, body=large), send(proxy, body=large)
        assert (first.status, second.status) == (
            200,
            503,
        ) and b"--max-memory-bytes" in second.read()
        assert send(proxy).status == 200
        threading.Timer(0.2, go_on.set).start()
        assert send(proxy, body=large).status == 200


def test_a_locked_ledger_and_an_unread_log_hold_up_nobody(tmp_path):
    many = Say(calls=[("remove", f"{{'path': 'a{n}'}}") for n in range(900)])
    reply, ledger = Raw(pieces(many, streams=False)), tmp_path / "runs.db"
    with (
        serving(*[reply] * 3) as server,
        proxying(server.url, "--ledger", ledger) as proxy,
        closing(sqlite3.connect(ledger, isolation_level=None)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        assert all(b"a899" in send(proxy).read() for _ in range(3))
    assert proxy.log.count("repaired a call") == 2700
    assert (
        json.loads(subprocess.check_output([PROGRAM, "ledger", "--json", ledger]))["runs"][0][
            "rows"
        ]
        == 3
    )


def test_a_reply_of_too_many_calls_or_of_none_is_still_answered():
    script = [
        Raw(pieces(Say("<function=remove></function>" * 1001), streams=False)),
        Raw([b'data: {"choices": [{"delta": {"content": ""}}]}\n\n'], headers=STREAM),
    ]
    with serving(*script) as server, proxying(server.url, "--in-text", "--retries", "0") as proxy:
        message = json.load(send(proxy))["choices"][0]["message"]
        assert message["content"] is None and "more than 1000 calls" in str(message["tool_calls"])
        assert send(proxy).status == 200


def test_a_capture_is_private_and_can_be_gated_again(tmp_path):
    bad = Say(calls=[("remove", f'{{"path": "a {KEY}", "dry_run": 7}}')])
    with (
        serving(bad, SLOPPY) as server,
        proxying(server.url, "--capture", tmp_path / "kept") as proxy,
    ):
        ask("openai-chat", proxy.url, True)
    (file,) = (tmp_path / "kept").iterdir()
    kept = json.loads(file.read_text())
    assert file.stat().st_mode & 0o777 == 0o600 and str(file) in proxy.log
    assert kept["raw"] == [{"name": "remove", "arguments": '{"path": "a REDACTED", "dry_run": 7}'}]
    assert not kept["outcome"]["approved"] and TASK not in file.read_text()
    command = [PROGRAM, "calls", file, "--tools", file]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ran.returncode == 5 and "/dry_run" in ran.stderr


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
    role, text, *rest = pieces(SLOPPY)
    with (
        serving(Raw([role, text, lambda _: go_on.wait(20), *rest], headers=STREAM)) as server,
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
    assert 'jmend_discarded_tokens_total{kind="output"} 10' in metrics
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
