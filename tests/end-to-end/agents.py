"""Codex and OpenCode, as they are published, through `jmend serve` to the scripted server."""

import json
import os
import subprocess

import pytest
from proxied import KEY, proxying
from scripted import Say, serving

CODEX = """
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false, daemon_auto_start = false, daemon_updates = false }
model_providers.mock = { name = "mock", base_url = "URL", env_key = "MOCK_KEY", wire_api = "responses" }
"""
QUIET = ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]
AGENTS = {
    "codex": ("exec_command", "cmd"),
    "@ai-sdk/openai-compatible": ("bash", "command"),
    "@ai-sdk/anthropic": ("bash", "command"),
    "@ai-sdk/openai": ("bash", "command"),
}


def start(agent, url, home):
    """OpenCode is named by the package that it speaks through."""
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "DO_NOT_TRACK": "1", "MOCK_KEY": KEY}
    if agent == "codex":
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(CODEX.replace("URL", url))
        return "codex exec --skip-git-repo-check --ephemeral -s workspace-write go", env
    provider = {"npm": agent, "options": {"baseURL": url, "apiKey": KEY}, "models": {"mock": {}}}
    config = {
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
        "provider": {"mock": provider},
    }
    env |= {f"OPENCODE_DISABLE_{name}": "1" for name in QUIET}
    return "opencode run --pure --title t -m mock/mock go", env | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config)
    }


def run(agent, script, folder, *flags):
    """Gives how the agent ended, the server, and the files that its commands made."""
    (home := folder / "home").mkdir()
    (work := folder / "work").mkdir()
    with serving(*script) as server, proxying(server.url, "--in-text", *flags) as proxy:
        command, env = start(agent, f"{proxy.url}/v1", home)
        ran = subprocess.run(
            command.split(),
            check=False,
            cwd=work,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
    print(
        f"\n{agent}: exit {ran.returncode} after {len(server.requests)} requests\n{proxy.log}",
        end="",
    )
    return ran, server, sorted(file.name for file in work.iterdir() if file.is_file())


def touch(agent, name):
    tool, key = AGENTS[agent]
    return tool, json.dumps({key: f"touch {name}"})


@pytest.mark.parametrize("agent", AGENTS)
def test_sloppy_calls_run_at_once_and_cut_ones_never(agent, tmp_path):
    tool, quoted = touch(agent, "quoted")
    written = f'<tool_call>\n{{"name": "{tool}", "arguments": {touch(agent, "written")[1]}}}\n</tool_call>'
    cut = Say(calls=[(tool, touch(agent, "cut_short")[1][:-5])])
    script = [
        Say(calls=[(tool, quoted.replace('"', "'"))]),
        Say(f"Next.\n{written}"),
        cut,
        Say(calls=[touch(agent, "closed_by_server")], is_cut=True),
        Say(calls=[touch(agent, "after_refusal")]),
        cut,
        Say(calls=[touch(agent, "retried")]),
        Say("Done."),
    ]
    ran, server, files = run(agent, script, tmp_path)
    # The server answers 400 to a history with invalid arguments or an unanswered call.
    assert (ran.returncode, len(server.requests)) == (0, len(script)), ran.stderr
    assert files == ["after_refusal", "quoted", "retried", "written"]
    assert "Done." in ran.stdout and "jmend_refused_cut_off" in server.answers[2]


@pytest.mark.parametrize("agent", AGENTS)
def test_a_model_that_never_learns_ends_in_one_error(agent, tmp_path):
    tool, arguments = touch(agent, "cut_short")
    ran, server, files = run(
        agent, [Say(calls=[(tool, arguments[:-5])])] * 9, tmp_path, "--retries", "0"
    )
    assert (ran.returncode, len(server.requests), files) == (1, 4, []), ran.stderr
    assert "cut off" in ran.stderr
