"""The proxy's cost, beside the same load straight to the server: delay, open streams and growth.

The server and the clients share this process and its clock. Linux only, for the memory figures.
"""

import asyncio
import json
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EVENTS, STREAMS, REQUESTS, CLIENTS = 5000, 1000, 100_000, 16
# A long reply of 55 KB, and how often it is sent.
LONG_EVENTS, LONG_REPLIES = 10_000, 40
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
TOOLS = [
    {
        "type": "function",
        "function": {"name": f"tool_{n}", "description": "Words. " * 60, "parameters": SCHEMA},
    }
    for n in range(20)
]
WORDS = [
    "The ",
    "list ",
    "`a[0]` ",
    "is ",
    "short, ",
    "so ",
    "x < 3 ",
    "holds.\n",
    "It ",
    "ends ",
    "here. ",
]
CALL = {"index": 0, "id": "a", "function": {"name": "tool_0", "arguments": "{'path': 'a'}"}}
END = b"0\r\n\r\n"


def chunk(delta: dict[str, object], reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    head = {"id": "chatcmpl-a1b2c3d4", "object": "chat.completion.chunk", "model": "qwen3-coder"}
    return piece(json.dumps({**head, "created": time.perf_counter_ns(), "choices": [choice]}))


def piece(data: str) -> bytes:
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


class Server:
    """Sends `events` text events with a `pause` before each, waits for `go_on`, and ends in a call."""

    def __init__(self) -> None:
        self.events, self.pause, self.go_on = 0, 0.0, asyncio.Event()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while await reader.read(1):
            length = re.search(rb"(?i)content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))
            await reader.readexactly(int(length[1]) if length else 0)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
            )
            for number in range(self.events):
                await asyncio.sleep(self.pause)
                writer.write(chunk({"content": WORDS[number % len(WORDS)]}))
            await self.go_on.wait()
            writer.write(
                chunk({"tool_calls": [CALL]}) + chunk({}, "tool_calls") + piece("[DONE]") + END
            )
        writer.close()


def request(number: int = 0) -> bytes:
    """One in a hundred has tools that no other has, to keep the cache turning over."""
    own = [{"type": "function", "function": {"name": f"own_{number}"}}] * (number % 100 == 1)
    body = json.dumps(
        {
            "model": "m",
            "stream": True,
            "tools": TOOLS + own,
            "messages": [{"role": "user", "content": "Words. " * 1000}],
        }
    )
    return f"POST /v1/chat/completions HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


async def delays(port: int) -> str:
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(request())
    micros = []
    while b"[DONE]" not in (line := await reader.readline()):
        now = time.perf_counter_ns()
        if b'"content"' in line:
            micros.append((now - json.loads(line.removeprefix(b"data: "))["created"]) / 1000)
    writer.close()
    cuts = statistics.quantiles(micros, n=100)
    return f"median {cuts[49]:.0f} us, 99th percentile {cuts[98]:.0f} us, of {len(micros)} events"


async def open_streams(port: int, server: Server, pid: int) -> str:
    start, streams = time.perf_counter(), []
    server.go_on.clear()
    for _ in range(STREAMS):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(request())
        await reader.readuntil(b"here. ")
        streams.append((reader, writer))
    held = memory(pid)
    server.go_on.set()
    for reader, writer in streams:
        assert b"tool_0" in await reader.readuntil(b"\r\n" + END)
        writer.close()
    return f"{time.perf_counter() - start:.1f} s; the proxy holds {held} MiB"


async def many_requests(port: int, pid: int) -> str:
    numbers, held, start, usual = iter(range(1, REQUESTS + 1)), [], time.perf_counter(), request()

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for number in numbers:
            writer.write(request(number) if number % 100 == 1 else usual)
            assert b"tool_0" in await reader.readuntil(b"\r\n" + END)
            if number % (REQUESTS // 5) == 0:
                held.append(memory(pid))
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return f"{REQUESTS / (time.perf_counter() - start):.0f} a second; the proxy holds {held} MiB after each fifth"


def memory(pid: int) -> int:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() >> 20


@contextmanager
def proxying(command: list[str], upstream: int, *flags: str) -> Iterator[tuple[int, int]]:
    """Gives the proxy's port and its process."""
    where = ["--upstream", f"http://127.0.0.1:{upstream}", "--listen", "127.0.0.1:0"]
    with subprocess.Popen([*command, "serve", *where, *flags], stderr=subprocess.PIPE) as proxy:
        assert proxy.stderr
        port = int(proxy.stderr.readline().rpartition(b":")[2])
        subprocess.Popen(["cat"], stdin=proxy.stderr, stdout=subprocess.DEVNULL)
        try:
            yield port, proxy.pid
        finally:
            proxy.terminate()


async def one_reply(port: int) -> None:
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=1 << 26)
    writer.write(request())
    assert b"tool_0" in await reader.readuntil(b"\r\n" + END)
    writer.close()


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


async def cost_of_in_text(program: str, server: Server, direct: int) -> str:
    server.events, server.pause, spent = LONG_EVENTS, 0, [0.0, 0.0]
    with proxying([program], direct) as plain, proxying([program], direct, "--in-text") as in_text:
        for turn in range(2 * LONG_REPLIES):
            port, pid = [plain, in_text][turn % 2]
            before = cpu_seconds(pid)
            await one_reply(port)
            spent[turn % 2] += (cpu_seconds(pid) - before) * 1000 / LONG_REPLIES
    return f"{spent[0]:.1f} ms of CPU, and {spent[1] / spent[0]:.2f} times that with --in-text"


async def instructions(program: str, server: Server, direct: int, *flags: str) -> int:
    """For each text event, in the whole process. The pause makes each arrive by itself."""
    totals, counts = [], [200, 1200]
    for count in counts:
        server.events, server.pause = count, 0.003
        with tempfile.NamedTemporaryFile("r") as out:
            tool = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={out.name}"]
            with proxying([*tool, program], direct, *flags) as (port, _):
                await one_reply(port)
                await one_reply(port)
            totals.append(int(re.findall(r"summary: (\d+)", Path(out.name).read_text())[0]))
    return (totals[1] - totals[0]) // (2 * (counts[1] - counts[0]))


async def main(program: str) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    server = Server()
    server.go_on.set()
    listener = await asyncio.start_server(server.serve, "127.0.0.1", 0, backlog=STREAMS)
    direct = listener.sockets[0].getsockname()[1]
    with proxying([program], direct, "--in-text") as (proxied, pid):
        for name, port in {"direct": direct, "proxied": proxied}.items():
            server.events, server.pause = EVENTS, 0.002
            print(f"a text event, {name}: {await delays(port)}", flush=True)
            server.events, server.pause = len(WORDS), 0
            print(f"{REQUESTS} requests, {name}: {await many_requests(port, pid)}", flush=True)
            print(f"{STREAMS} open streams, {name}: {await open_streams(port, server, pid)}")
    print(f"a long reply: {await cost_of_in_text(program, server, direct)}", flush=True)
    for flags in [(), ("--in-text",)] if shutil.which("valgrind") else []:
        count = await instructions(program, server, direct, *flags)
        print(f"instructions for a text event, with the flags {list(flags)}: {count}")
    await asyncio.sleep(0.1)


asyncio.run(main(sys.argv[1]))
