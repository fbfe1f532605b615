"""A small agent with one tool, made with the OpenAI Agents SDK or with smolagents.

Usage: sdk_agent.py chat|responses|stored|smolagents [stream]
"""

import asyncio
import os
import sys
from pathlib import Path


def bash(command: str) -> str:
    """Runs a command.

    Args:
        command: Only `touch FILE` is known.
    """
    Path(Path(command.split()[-1]).name).touch()
    return "done"


async def with_agents_sdk(kind, streams):
    import agents

    agents.set_tracing_disabled(True)
    agents.set_default_openai_api("chat_completions" if kind == "chat" else "responses")
    agent = agents.Agent("a", tools=[agents.function_tool(bash)], model="mock")
    settings = {"auto_previous_response_id": kind == "stored"}
    if not streams:
        return (await agents.Runner.run(agent, "go", **settings)).final_output
    result = agents.Runner.run_streamed(agent, "go", **settings)
    async for _ in result.stream_events():
        pass
    return result.final_output


def with_smolagents():
    import smolagents

    model = smolagents.OpenAIServerModel("mock", api_base=os.environ["OPENAI_BASE_URL"])
    return smolagents.ToolCallingAgent([smolagents.tool(bash)], model, verbosity_level=-1).run("go")


kind, *rest = sys.argv[1:]
print(with_smolagents() if kind == "smolagents" else asyncio.run(with_agents_sdk(kind, bool(rest))))
