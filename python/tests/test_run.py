"""`jmend run`: a command with the proxy in front of it. All four variables always name loopback."""

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys

import pytest
from proxied import PROGRAM
from scripted import Say, serving

CLIENT = """
import json, os, sys, proxied
protocol, variable = sys.argv[1:]
print(json.dumps(proxied.ask(protocol, os.environ[variable].removesuffix("/v1"), True).calls))
"""
WAITS = """
import signal, sys, time
heard = []
signal.signal(signal.SIGINT, lambda *_: heard.append(1))
signal.alarm(30)
print("ready", flush=True)
while not heard:
    time.sleep(0.01)
time.sleep(0.3)
sys.exit(40 + len(heard))
"""
VARIABLES = {
    "openai-chat": "OPENAI_BASE_URL",
    "anthropic": "ANTHROPIC_BASE_URL",
    "ollama": "OLLAMA_HOST",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
}
WRITTEN = '<tool_call>{"name": "remove", "arguments": {"path": "a"}}</tool_call>'


@pytest.fixture
def idle():
    with serving() as server:
        yield server
    assert not server.received


@pytest.fixture
def env(idle, root):
    own = {"PATH": os.environ["PATH"], "PYTHONPATH": str(root / "python/tests")}
    return own | dict.fromkeys(VARIABLES.values(), idle.url)


def run(env, *words):
    command = [PROGRAM, "run", *words]
    return subprocess.run(
        command, env=env, capture_output=True, text=True, check=False, input="typed"
    )


@pytest.mark.parametrize("protocol", VARIABLES)
def test_the_readmes_line_leads_each_variable_to_its_earlier_value(protocol, env, root, tmp_path):
    flags = re.search(r"^jmend run (.*) -- ", (root / "README.md").read_text(), re.MULTILINE)[
        1
    ].split()
    variable, log = VARIABLES[protocol], tmp_path / "log"
    with serving(Say(WRITTEN)) as server:
        earlier = {"openai-chat": server.url + "/v1", "ollama": f"0.0.0.0:{server.server_port}"}
        env[variable] = earlier.get(protocol, server.url)
        ran = run(env, *flags, "--log", log, "--", sys.executable, "-c", CLIENT, protocol, variable)
    assert json.loads(ran.stdout) == [["remove", {"path": "a"}]]
    assert (
        ran.stderr
        == "jmend: gated the calls of 1 request: 0 passed, 0 repaired, 1 lifted from text, 0 refused\n"
    )
    assert "lifted a call" in log.read_text()


def test_the_summary_tells_of_a_refusal(env):
    with serving(Say("On it.", [("remove", "{}")])) as server:
        ran = run(
            env,
            "--upstream",
            server.url,
            sys.executable,
            "-c",
            CLIENT,
            "anthropic",
            "ANTHROPIC_BASE_URL",
        )
    assert 'refused a call to "remove"' in ran.stderr and "1 refused" in ran.stderr


def test_the_streams_and_the_exit_status_are_the_commands(env):
    ran = run(env, "sh", "-c", "cat; exit 7", "--config", "x")
    assert (ran.returncode, ran.stdout) == (7, "typed") and "no request came" in ran.stderr
    assert run(env, "--", "no-such-agent").returncode == 127
    assert run(env, "--", "sh", "-c", "kill $$").returncode == -signal.SIGTERM
    ran = run(env | {"OLLAMA_HOST": "ftp://a"}, "true")
    assert ran.returncode == 2 and "OLLAMA_HOST" in ran.stderr


def test_it_runs_where_the_sessions_leader_is_out_of_sight(env):
    """As under `docker exec`, where the session's id reads as 0."""
    contained = ["unshare", "--user", "--map-root-user", "--pid", "--fork"]
    if not shutil.which("unshare") or subprocess.run([*contained, "true"], check=False).returncode:
        pytest.skip("this system gives no namespace for processes")
    command = [*contained, PROGRAM, "run", "sh", "-c", "exit 7"]
    assert subprocess.run(command, env=env, check=False).returncode == 7


def test_the_command_reaches_jmend_past_any_proxy(env, idle):
    env |= {"HTTP_PROXY": idle.url, "no_proxy": "a.test"}
    assert run(env, "sh", "-c", "echo $NO_PROXY").stdout == "a.test,127.0.0.1\n"


@pytest.mark.parametrize("is_typed", [False, True])
def test_an_interrupt_reaches_the_command_once(env, is_typed):
    keyboard, terminal = pty.openpty()
    # A shell's background job ignores the signal, and jmend would leave it so.
    in_foreground = ["env", "--default-signal=INT", "setsid", "--ctty"]
    command = [*in_foreground, PROGRAM, "run", sys.executable, "-c", WAITS]
    with subprocess.Popen(command, env=env, stdin=terminal, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        if is_typed:
            os.write(keyboard, b"\x03")
        else:
            process.send_signal(signal.SIGINT)
        assert process.wait(20) == 41
    os.close(keyboard)
    os.close(terminal)
