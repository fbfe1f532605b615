"""What the adapters share: the proxy's gate, for the calls that a framework has read."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from jmend import _files, _native
from jmend._options import Settings
from jmend._outcome import Outcome

# Whether the tool of this name takes these arguments. It may also raise, if not.
Validate = Callable[[str, dict[str, Any]], bool]


class RawCall(TypedDict, total=False):
    id: str | None
    name: str
    arguments: str
    is_open: bool
    is_free_text: bool
    is_validated: bool


class Ending(TypedDict):
    """What a framework knows of how a response ended."""

    reason: str | None
    native_reason: str | None
    used_tokens: int | None
    reasoning_tokens: int | None


@dataclass(frozen=True)
class Answer:
    """A call as it goes into the history. It has feedback unless it may run."""

    name: str
    arguments: str
    feedback: str | None
    is_changed: bool


@dataclass(frozen=True)
class Conclusion:
    # By the places of their calls. A copy of an earlier call has none.
    answers: dict[int, Answer]
    # The value, if the request asks for JSON and that passes.
    text: str
    refusal: Outcome | None


class AgentGate:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._native = _native.AgentGate(Settings(None, options, schema_per_input=True).native)

    def __reduce__(self) -> tuple[Any, ...]:
        return AgentGate, (self._options,)

    def judge(
        self,
        request: Mapping[str, Any],
        text: str,
        calls: Sequence[RawCall],
        ending: Ending,
        validate: Validate | None = None,
    ) -> Conclusion:
        """`request` has the tools, the messages, the format and the token limit, under any
        provider's keys. A tool's own validator has the last word on what fits its schema."""
        told = self._told(request, text, calls, ending)
        misfits = [each for each in told["answers"] if each["only_misfits"]]
        taken = {each["origin"] for each in misfits if validate and _takes(validate, each)}
        if taken:
            calls = [{**call, "is_validated": at in taken} for at, call in enumerate(calls)]
            told = self._told(request, text, calls, ending)
        # A call that stands only in the text has no result of its own to carry its feedback.
        notes = [each["feedback"] for each in told["answers"] if each["origin"] is None]
        answers = {
            each["origin"]: Answer(
                name=each["name"] or "unnamed",
                arguments=each["arguments"],
                feedback=each["feedback"] and " ".join([each["feedback"], *notes]),
                is_changed=each["verdict"] != "accept",
            )
            for each in told["answers"]
            if each["origin"] is not None
        }
        refusal = told["refusal"] and Outcome(None, json.dumps(told["refusal"]))
        return Conclusion(answers, told["text"], refusal)

    def _told(self, *given: Any) -> Any:
        warned, told = self._native.judge(*map(_files.dumps, given))
        for warning in warned:
            warnings.warn(f"jmend: {warning}", RuntimeWarning, stacklevel=2)
        return json.loads(told)


def _takes(validate: Validate, answer: Mapping[str, Any]) -> bool:
    try:
        return validate(answer["name"], json.loads(answer["arguments"]))
    except Exception:  # noqa: BLE001 - whatever the validator raises, it does not take them
        return False


def as_text(arguments: Any) -> str:
    """Some providers send the arguments parsed."""
    return arguments if isinstance(arguments, str) else _files.dumps(arguments)
