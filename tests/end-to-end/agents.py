"""Agents as they are published, against the scripted server: directly, and through the proxy.

Each has an empty environment, a fresh home and a made-up key. The table is printed at the end.
"""

import json
import os
import shlex
import subprocess
import sys
from collections import namedtuple
from contextlib import nullcontext
from pathlib import Path

import pytest
from proxied import KEY, PROGRAM, proxying
from scripted import Say, serving

CODEX = """
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }
model_providers.mock = { name = "mock", base_url = "URL/v1", env_key = "MOCK_KEY", wire_api = "responses" }
"""
QUIET_SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
}
QUIET_OPENCODE = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
QUIET_CLAUDE = ["AUTOUPDATER", "TELEMETRY", "ERROR_REPORTING"]
SDK_AGENT = [
    os.environ.get("AGENTS_PYTHON", sys.executable),
    "-I",
    str(Path(__file__).with_name("sdk_agent.py")),
]


def codex(url, home):
    write(home / ".codex/config.toml", CODEX.replace("URL", url))
    return shlex.split("codex exec --skip-git-repo-check --ephemeral -s workspace-write go"), {
        "MOCK_KEY": KEY
    }


def opencode(package):
    def start(url, _):
        provider = {
            "npm": package,
            "options": {"baseURL": url + "/v1", "apiKey": KEY},
            "models": {"mock": {}},
        }
        config = {
            "autoupdate": False,
            "share": "disabled",
            "snapshot": False,
            "provider": {"mock": provider},
        }
        env = {f"OPENCODE_DISABLE_{name}": "1" for name in QUIET_OPENCODE}
        env["OPENCODE_CONFIG_CONTENT"] = json.dumps(config)
        return shlex.split("opencode run --pure --title t -m mock/mock go"), env

    return start


def claude(*_):
    env = {f"DISABLE_{name}": "1" for name in QUIET_CLAUDE}
    env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "ANTHROPIC_API_KEY": KEY}
    return (
        shlex.split(
            "claude -p go --model mock --permission-mode acceptEdits --allowedTools Bash(touch:*)"
        ),
        env,
    )


def qwen(_, home):
    write(home / ".qwen/settings.json", json.dumps({**QUIET_SETTINGS, "security": {}}))
    return shlex.split("qwen --auth-type openai --yolo -p go"), {
        "OPENAI_API_KEY": KEY,
        "OPENAI_MODEL": "mock",
    }


def gemini(_, home):
    write(home / ".gemini/settings.json", json.dumps(QUIET_SETTINGS))
    return shlex.split("gemini -m gemini-2.5-flash --yolo -p go"), {"GEMINI_API_KEY": KEY}


def sdk(*words):
    return lambda *_: ([*SDK_AGENT, *words], {"OPENAI_API_KEY": KEY})


def write(path, text):
    path.parent.mkdir()
    path.write_text(text)


# One that reads the usual variables goes through `jmend run`, and the others through `jmend serve`.
Agent = namedtuple("Agent", "start tool key reads_variables", defaults=["bash", "command", True])
AGENTS = {
    "Codex": Agent(codex, "exec_command", "cmd", False),
    "OpenCode, Chat": Agent(opencode("@ai-sdk/openai-compatible"), reads_variables=False),
    "OpenCode, Messages": Agent(opencode("@ai-sdk/anthropic"), reads_variables=False),
    "OpenCode, Responses": Agent(opencode("@ai-sdk/openai"), reads_variables=False),
    "Claude Code": Agent(claude, "Bash"),
    "qwen-code": Agent(qwen, "run_shell_command"),
    "Gemini CLI": Agent(gemini, "run_shell_command"),
    "Agents SDK, Chat": Agent(sdk("chat")),
    "Agents SDK, Responses": Agent(sdk("responses", "stream")),
    "Agents SDK, stored": Agent(sdk("stored")),
    "Agents SDK, stored stream": Agent(sdk("stored", "stream")),
    "smolagents": Agent(sdk("smolagents")),
}


def scenarios(name):
    """Each is a script, and the files that it must leave through the proxy."""
    _, tool, key, _ = AGENTS[name]

    def touch(file):
        return tool, json.dumps({key: f"touch {file}"})

    def ends(text):
        answer = [("final_answer", json.dumps({"answer": text}))]
        return Say(calls=answer) if name == "smolagents" else Say(text)

    whole, done = Say(calls=[touch("whole")]), ends("Done.")
    cut = (tool, touch("cut_short")[1][:-5])
    written = f'<tool_call>\n{{"name": "{tool}", "arguments": {touch("whole")[1]}}}\n</tool_call>'
    return {
        "normal": ([Say("First.", [touch("a"), touch("b")]), whole, done], ["a", "b", "whole"]),
        "sloppy": ([Say(calls=[(tool, touch("whole")[1].replace('"', "'"))]), done], ["whole"]),
        "in text": ([Say(f"Next.\n{written}"), done], ["whole"]),
        "cut": ([Say("Making it.", [cut], is_cut=True), whole, done], ["whole"]),
        "cut twice": ([*[Say(calls=[cut], is_cut=True, thinks=False)] * 2, whole, done], ["whole"]),
        "closed": ([Say(calls=[touch("a"), touch("cut")], is_cut=True), whole, done], ["whole"]),
        "misfits": (
            [*[Say("Hm.", [(tool, f'{{"line": "{n}"}}')]) for n in range(4)], whole, done],
            ["whole"],
        ),
        "snippet": ([ends(f'Done. Call it so:\n\n```python\n{tool}({key}="touch cut")\n```')], []),
    }


Ran = namedtuple("Ran", "ends_well files log")


def run(name, script, folder, is_gated):
    agent = AGENTS[name]
    (home := folder / "home").mkdir(parents=True)
    (work := folder / "work").mkdir()
    is_served = is_gated and not agent.reads_variables
    with (
        serving(*script) as server,
        proxying(server.url, "--in-text") if is_served else nullcontext(server) as target,
    ):
        # Directly, an agent sends a cut call back as it came, and some servers take that.
        server.checks_arguments, server.chats_aside = is_gated, True
        command, env = agent.start(target.url, home)
        env |= {
            "PATH": os.environ["PATH"],
            "HOME": str(home),
            "TMPDIR": str(home),
            "DO_NOT_TRACK": "1",
        }
        env |= dict.fromkeys(
            ["ANTHROPIC_BASE_URL", "OLLAMA_HOST", "GOOGLE_GEMINI_BASE_URL"], server.url
        )
        env["OPENAI_BASE_URL"] = server.url + "/v1"
        if is_gated and agent.reads_variables:
            command = [PROGRAM, "run", "--in-text", "--", *command]
        ran = subprocess.run(
            command,
            check=False,
            cwd=work,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
    ends_well = (
        ran.returncode == 0 and "Done." in ran.stdout and len(server.requests) >= len(script)
    )
    files = sorted(file.name for file in work.iterdir() if file.is_file())
    return Ran(
        ends_well, files, ran.stdout[-1000:] + ran.stderr[-2000:] + getattr(target, "log", "")
    )


@pytest.fixture(scope="module")
def table():
    rows = {}
    yield rows
    print("\n\nDirectly, and then through the proxy. CUT is a run in which a cut call ran.\n")
    print("| Agent |", " | ".join(scenarios("Codex")), "|")
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")


@pytest.mark.parametrize("scenario", scenarios("Codex"))
@pytest.mark.parametrize("name", AGENTS)
def test_each_run_ends_well_through_the_proxy_and_no_cut_call_runs(name, scenario, tmp_path, table):
    script, files = scenarios(name)[scenario]
    direct, gated = (
        run(name, script, tmp_path / str(is_gated), is_gated) for is_gated in (False, True)
    )

    def word(ran):
        has_cut = any(file.startswith("cut") for file in ran.files)
        return "CUT" if has_cut else "ok" if ran.ends_well else "stops"

    table.setdefault(name, []).append(f"{word(direct)}, {word(gated)}")
    assert (gated.ends_well, gated.files) == (True, files), gated.log
    assert scenario != "normal" or direct.ends_well, direct.log


@pytest.mark.parametrize("name", ["Codex", "OpenCode, Chat", "OpenCode, Messages"])
def test_a_model_that_never_learns_ends_in_one_error(name, tmp_path):
    (cut, *_), _ = scenarios(name)["cut"]
    ran = run(name, [cut] * 30, tmp_path, True)
    assert not ran.ends_well and not ran.files and "cut off" in ran.log
    assert ran.log.count("sent a stand-in") == 3
