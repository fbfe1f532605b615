"""The gate as a LangChain middleware: `create_agent(model, tools, middleware=[Gate()])`."""

from __future__ import annotations

import json
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.structured_output import AutoStrategy, OutputToolBinding, ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.function_calling import convert_to_openai_tool

from jmend._errors import Refused
from jmend._frameworks import Ending, Ruling, judge
from jmend._keywords import Options
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Gate"]

_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_LIMITS = ("max_completion_tokens", "max_output_tokens", "max_tokens", "num_predict")
_CALL_BLOCKS = ("function_call", "tool_use", "tool_call", "invalid_tool_call", "tool_call_chunk")


class Gate(AgentMiddleware[Any, Any, Any]):
    """Repairs what is cosmetic in each tool call, and runs none of a reply unless all of them pass.

    A refusal goes to the model as the calls' results, and it is asked again up to `retries` times
    in a row. After that, `jmend.Refused` is raised.
    """

    def __init__(self, *, retries: int = 3, **options: Unpack[Options]) -> None:
        self._retries, self._options = retries, options

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        step = _Step(request, self._retries, self._options)
        while True:
            with _listening() as heard:
                response = handler(step.request())
            if approved := step.take(response, heard):
                return approved

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        step = _Step(request, self._retries, self._options)
        while True:
            with _listening() as heard:
                response = await handler(step.request())
            if approved := step.take(response, heard):
                return approved


class _Heard(BaseCallbackHandler):
    """Collects streamed calls as they were written. LangChain closes a cut one before it is seen."""

    run_inline = True

    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        self.token_limit: int | None = None

    def on_chat_model_start(self, *_: Any, **given: Any) -> None:
        settings = given.get("invocation_params") or {}
        limit = (given.get("metadata") or {}).get("ls_max_tokens")
        self.calls, self.token_limit = [], next(filter(None, map(settings.get, _LIMITS)), limit)

    def on_llm_new_token(self, *_: Any, chunk: Any = None, **__: Any) -> None:
        for part in getattr(getattr(chunk, "message", None), "tool_call_chunks", ()):
            index, call_id = part.get("index"), part.get("id")
            earlier = (each for each in reversed(self.calls) if each["index"] == index)
            call = None if index is None else next(earlier, None)
            if call is None or call_id and call["id"] not in (None, call_id):
                call = {"index": index, "id": None, "parts": []}
                self.calls.append(call)
            call["id"] = call["id"] or call_id or None
            call["parts"].append(part.get("args") or "")

    def arguments(self, call: Any) -> str | None:
        """What was streamed for a call. Of several with one id or none, a broken one stops all."""
        texts = [
            "".join(each["parts"]) for each in self.calls if each["id"] == (call["id"] or None)
        ]
        if len(texts) > 1:
            return None if all(map(_is_json, texts)) else "".join(texts)
        return texts[0] if texts else None


_HEARD: ContextVar[_Heard | None] = ContextVar("jmend_heard", default=None)
register_configure_hook(_HEARD, inheritable=False)


@contextmanager
def _listening() -> Iterator[_Heard]:
    heard = _Heard()
    token = _HEARD.set(heard)
    try:
        yield heard
    finally:
        _HEARD.reset(token)


class _Step:
    """One step of the agent, with the replies that were refused in it."""

    def __init__(self, request: ModelRequest[Any], retries: int, options: Options) -> None:
        self._first, self._retries, self._options = request, retries, options
        self._refused: list[AnyMessage] = []
        strategy = request.response_format
        strategy = ToolStrategy(strategy.schema) if isinstance(strategy, AutoStrategy) else strategy
        specs = strategy.schema_specs if isinstance(strategy, ToolStrategy) else []
        self._outputs = {spec.name: OutputToolBinding.from_schema_spec(spec) for spec in specs}

    def request(self) -> ModelRequest[Any]:
        return self._first.override(messages=[*self._first.messages, *self._refused])

    def take(self, response: ModelResponse[Any], heard: _Heard) -> ModelResponse[Any] | None:
        """The response to go on with, or None if the model must be asked again."""
        message, *rest = response.result
        if isinstance(message, AIMessage) and (message.tool_calls or message.invalid_tool_calls):
            rulings, message = self._judged(message, heard)
            if any(ruling.feedback for ruling in rulings):
                self._refuse(message, rulings)
                return None
            if any(ruling.is_changed and ruling.call.name in self._outputs for ruling in rulings):
                return self._with_output(message)
        return ModelResponse([*self._refused, message, *rest], response.structured_response)

    def _judged(self, message: AIMessage, heard: _Heard) -> tuple[list[Ruling], AIMessage]:
        calls: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
        tools = [*self._first.tools, *(output.tool for output in self._outputs.values())]
        listed = [
            tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in tools
        ]
        said = message.response_metadata
        reasons = [(said.get("incomplete_details") or {}).get("reason"), *map(said.get, _REASONS)]
        used = message.usage_metadata["output_tokens"] if message.usage_metadata else None
        ending = Ending(next(filter(None, reasons), None), used, heard.token_limit)
        written = [(call["name"], _as_written(call, message, heard)) for call in calls]
        rulings = judge(written, listed, ending, self._options)
        return rulings, _rewritten(message, calls, rulings)

    def _refuse(self, message: AIMessage, rulings: list[Ruling]) -> None:
        self._retries -= 1
        if self._retries < 0:
            call = next((each.call for each in rulings if each.call.feedback), rulings[0].call)
            outcome = Outcome(None, None)
            outcome._fields = call._fields
            raise Refused(f"refused the call to {call.name}: {call.feedback}", outcome)
        self._refused.append(message)
        for listed, ruling in zip(message.tool_calls, rulings, strict=True):
            self._refused.append(_answer(listed, ruling.feedback or "", "error"))

    def _with_output(self, message: AIMessage) -> ModelResponse[Any]:
        """LangChain has parsed a structured response before it was repaired, if at all."""
        calls = [call for call in message.tool_calls if call["name"] in self._outputs]
        try:
            if len(calls) > 1:
                raise ValueError("Give only one structured response.")
            output = self._outputs[calls[0]["name"]].parse(calls[0]["args"])
            answers = [_answer(calls[0], f"Returning structured response: {output}", "success")]
        except ValueError as error:
            output, answers = None, [_answer(call, str(error), "error") for call in calls]
        return ModelResponse([*self._refused, message, *answers], output)


def _as_written(call: Any, message: AIMessage, heard: _Heard) -> Any:
    blocks = (block for block in message.content if isinstance(block, dict))
    kept = (block.get("arguments") for block in blocks if block.get("call_id", "") == call["id"])
    return next((raw for raw in (heard.arguments(call), *kept) if raw is not None), call["args"])


def _rewritten(message: AIMessage, calls: list[Any], rulings: list[Ruling]) -> AIMessage:
    """A changed call is taken out of the content, and each provider writes it again from the list."""
    tool_calls = [
        {
            "type": "tool_call",
            "id": call["id"] or uuid.uuid4().hex[:9],
            "name": ruling.call.name,
            "args": json.loads(ruling.arguments),
        }
        for call, ruling in zip(calls, rulings, strict=True)
    ]
    changed = {call["id"] for call, each in zip(calls, rulings, strict=True) if each.is_changed}

    def is_stale(block: Any) -> bool:
        is_call = isinstance(block, dict) and block.get("type") in _CALL_BLOCKS
        return is_call and block.get("call_id", block.get("id")) in changed

    update: dict[str, Any] = {"tool_calls": tool_calls, "invalid_tool_calls": []}
    if changed and isinstance(message.content, list):
        update["content"] = [block for block in message.content if not is_stale(block)]
    if changed:
        extras = message.additional_kwargs
        update["additional_kwargs"] = {key: extras[key] for key in extras.keys() - {"tool_calls"}}
    return message.model_copy(update=update)


def _answer(call: Any, text: str, status: str) -> ToolMessage:
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status=status)


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
