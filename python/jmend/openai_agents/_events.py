"""The SDK's stream, whose events are those of OpenAI Responses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from agents import ModelResponse, Usage
from openai.types import responses

from jmend.openai_agents._turn import CALLS

ENDS = ("response.completed", "response.incomplete")
_CALL_PIECES = ("response.function_call_arguments.", "response.custom_tool_call_input.")


class HeldCalls:
    """No event of a call goes out before its verdict."""

    def __init__(self) -> None:
        self._done: dict[int, Any] = {}

    def hold(self, event: Any) -> bool:
        item = getattr(event, "item", None)
        if event.type == "response.output_item.done":
            self._done[event.output_index] = item
        return event.type.startswith(_CALL_PIECES) or getattr(item, "type", None) in CALLS

    def output(self, response: Any) -> list[Any]:
        """Some servers do not repeat the items in their last event."""
        return list(response.output or (self._done[index] for index in sorted(self._done)))


def model_response(response: Any, output: list[Any] | None = None) -> ModelResponse:
    counts = response.usage
    usage = Usage(requests=1)
    if counts:
        usage = Usage(
            requests=1,
            input_tokens=counts.input_tokens,
            output_tokens=counts.output_tokens,
            total_tokens=counts.total_tokens,
            input_tokens_details=counts.input_tokens_details,
            output_tokens_details=counts.output_tokens_details,
        )
    return ModelResponse(output or response.output, usage, response.id)


def ending(last: Any, output: list[Any], usage: Usage) -> Iterator[Any]:
    """The calls that pass, and then `last` with the output and the usage of the whole turn."""
    number = last.sequence_number
    for index, item in enumerate(output):
        if item.type in CALLS:
            at: dict[str, Any] = {"item": item, "output_index": index, "sequence_number": number}
            yield responses.ResponseOutputItemAddedEvent(type="response.output_item.added", **at)
            yield responses.ResponseOutputItemDoneEvent(type="response.output_item.done", **at)
    update: dict[str, Any] = {"output": output, "status": "completed"}
    if usage.requests > 1:
        update["usage"] = responses.ResponseUsage(
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            total_tokens=usage.total_tokens,
            input_tokens_details=usage.input_tokens_details,
            output_tokens_details=usage.output_tokens_details,
        )
    response = last.response.model_copy(update=update)
    if last.type == "response.completed":
        yield last.model_copy(update={"response": response})
    else:
        yield responses.ResponseCompletedEvent(
            type="response.completed", response=response, sequence_number=number
        )
