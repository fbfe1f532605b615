"""What the adapters share: a framework's calls are put back into a response, and gated as that."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from jmend import _files
from jmend._calls import Call, Calls
from jmend._keywords import Options
from jmend._tools import Tools


@dataclass(frozen=True)
class Ending:
    """What a framework knows of how a response ended."""

    reason: str | None
    used_tokens: int | None
    token_limit: int | None


@dataclass(frozen=True)
class Ruling:
    """A call as it goes into the history. It has feedback unless it may run."""

    call: Call
    arguments: str
    feedback: str | None

    @property
    def is_changed(self) -> bool:
        return self.call.verdict != "accept"


def judge(
    calls: Sequence[tuple[str | None, Any]],
    tools: Sequence[Any],
    ending: Ending,
    options: Options,
) -> list[Ruling]:
    """`calls` has each one's name, and its arguments as text or as they were parsed."""
    texts = [raw if isinstance(raw, str) else _files.dumps(raw) for _, raw in calls]
    entries = [
        {"id": str(index), "function": {"name": name or "unnamed", "arguments": text}}
        for index, ((name, _), text) in enumerate(zip(calls, texts, strict=True))
    ]
    # Not every model of a framework gives a reason, so only an empty call needs one.
    is_ended = ending.reason is not None or texts[-1].strip()
    choice = {
        "message": {"tool_calls": entries},
        "finish_reason": "tool_calls" if is_ended else None,
        "native_finish_reason": ending.reason,
    }
    request = {"tools": loosened(tools), "max_tokens": ending.token_limit}
    reader = Calls(Tools(request) if tools else None, **options)
    reader.feed({"choices": [choice], "usage": {"completion_tokens": ending.used_tokens}})
    response = reader.finish()
    turn, *answers = response.messages({call.id: "" for call in response.calls})
    return [
        Ruling(call, written["function"]["arguments"], answer["content"] or None)
        for call, written, answer in zip(response.calls, turn["tool_calls"], answers, strict=True)
    ]


def loosened(schema: Any) -> Any:
    """Without formats and patterns, on which the framework's own validation has the last word."""
    if isinstance(schema, list | tuple):
        return [loosened(item) for item in schema]
    if not isinstance(schema, Mapping):
        return schema
    return {
        key: value if key in ("const", "enum", "default") else loosened(value)
        for key, value in schema.items()
        if not (key in ("format", "pattern") and isinstance(value, str))
    }
