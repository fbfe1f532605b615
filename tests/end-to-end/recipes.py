"""Runs the recipes of `docs/python.md` in their frameworks. `make recipes` installs those."""

import asyncio
from pathlib import Path

import dspy
import mcp
import pytest
from scripted import Say, serving

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()
CUT, SLOPPY = '{"path": "build/ca', "{'path': 'build/cache'}"


def recipe(heading, name):
    names = {}
    exec(PAGE.partition(f"### {heading}\n\n```python")[2].partition("```")[0], names)  # noqa: S102
    return names[name]


def remove(path: str) -> str:
    """Removes a file."""
    return f"removed {path}"


def test_dspy():
    def predict(text):
        with serving(Say(text), Say(text)) as server:
            model = dspy.LM("openai/m", api_base=server.url, api_key="made-up", cache=False)
            with dspy.context(lm=model, adapter=recipe("DSPy", "GatedAdapter")()):
                return dspy.Predict("task -> path")(task="Tidy up.").path

    assert predict(SLOPPY) == "build/cache"
    with pytest.raises(ValueError, match="cut off at /path"):
        predict(CUT)


def test_an_mcp_server():
    async def use():
        async with mcp.Client(recipe("An MCP server", "gated_server")(remove)) as client:
            assert (await client.list_tools()).tools[0].description == "Removes a file."
            return [await client.call_tool("remove", given) for given in ({"Path": "a"}, {})]

    passed, refused = asyncio.run(use())
    assert passed.content[0].text == "removed a" and refused.is_error
