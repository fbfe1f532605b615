"""The gate as a LangChain middleware: `create_agent(model, tools, middleware=[Gate()])`."""

from __future__ import annotations

import json
import re
import uuid
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import dropwhile
from typing import TYPE_CHECKING, Any

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
from langchain.agents.structured_output import AutoStrategy, OutputToolBinding, ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from langchain_core.tracers.context import register_configure_hook
from langchain_core.utils.function_calling import convert_to_openai_tool

from jmend import _native
from jmend._errors import Refused
from jmend._frameworks import AgentGate, Answer, Conclusion, Ending, RawCall, as_text
from jmend._keywords import Options

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Gate"]

_REASONS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "status")
_ROLES = {"human": "user", "tool": "tool"}
_CALL_BLOCKS = ("function_call", "tool_use", "tool_call", "invalid_tool_call", "tool_call_chunk")


class Gate(AgentMiddleware[Any, Any, Any]):
    """Repairs what is cosmetic in each tool call, and runs none of a reply unless all of them pass.

    A refusal goes to the model as the calls' results, and it is asked again up to `retries` times
    in a row. After that, `jmend.Refused` is raised.
    """

    def __init__(
        self, *, retries: int = _native.MOST_REFUSED_TURNS, **options: Unpack[Options]
    ) -> None:
        self._retries, self._gate = retries, AgentGate(options)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        step = _Step(request, self._retries, self._gate)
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
        step = _Step(request, self._retries, self._gate)
        while True:
            with _listening() as heard:
                response = await handler(step.request())
            if approved := step.take(response, heard):
                return approved


class _Heard(BaseCallbackHandler):
    """Collects streamed calls as they were written. LangChain closes a cut one before it is seen."""

    run_inline = True

    def __init__(self) -> None:
        self.pieces: list[tuple[int | None, RawCall]] = []
        self.settings: dict[str, Any] = {}

    def on_chat_model_start(self, *_: Any, **given: Any) -> None:
        self.pieces = []
        settings = {"max_tokens": (given.get("metadata") or {}).get("ls_max_tokens")}
        settings |= {k: v for k, v in (given.get("invocation_params") or {}).items() if v}
        self.settings = {key: value for key, value in settings.items() if isinstance(value, int)}

    def on_llm_new_token(self, *_: Any, chunk: Any = None, **__: Any) -> None:
        for part in getattr(getattr(chunk, "message", None), "tool_call_chunks", ()):
            piece = RawCall(
                id=part.get("id") or None,
                name=part.get("name") or "",
                arguments=part.get("args") or "",
            )
            self.pieces.append((part.get("index"), piece))

    def in_order(self, message: AIMessage) -> list[Any]:
        """LangChain lists the calls that it could not parse last. A stream or the content has their order."""
        blocks = [block for block in message.content if isinstance(block, dict)]
        ids: list[Any] = [piece["id"] for _, piece in self.pieces if piece["id"]]
        ids += [block.get("call_id", block.get("id")) for block in blocks]
        calls: list[Any] = [*message.tool_calls, *message.invalid_tool_calls]
        return sorted(
            calls, key=lambda call: ids.index(call["id"]) if call["id"] in ids else len(ids)
        )

    def as_written(self, calls: list[Any], message: AIMessage) -> list[RawCall]:
        streamed = _native.join_calls(json.dumps(self.pieces))
        blocks = [block for block in message.content if isinstance(block, dict)]
        kept = {block["call_id"]: block.get("arguments") for block in blocks if "call_id" in block}

        def written(call: Any) -> RawCall:
            own = [
                (text, is_whole) for at, text, is_whole in streamed if at == (call["id"] or None)
            ]
            # Of several with one id or none, a broken one stops all.
            broken = [text for text, _ in own if len(own) == 1 or not _is_json(text)]
            texts = [*broken, kept.get(call["id"]), call["args"], ""]
            arguments = as_text(next(text for text in texts if text is not None))
            is_open = not all(is_whole for _, is_whole in own)
            return RawCall(
                id=call["id"], name=call["name"] or "", arguments=arguments, is_open=is_open
            )

        return [written(call) for call in calls]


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

    def __init__(self, request: ModelRequest[Any], retries: int, gate: AgentGate) -> None:
        self._first, self._retries, self._gate = request, retries, gate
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
            calls = heard.in_order(message)
            conclusion = self._judge(calls, message, heard)
            answers = conclusion.answers
            message = _rewritten(message, [(calls[at], answer) for at, answer in answers.items()])
            if conclusion.refusal:
                self._refuse(message, conclusion)
                return None
            if any(each.is_changed and each.name in self._outputs for each in answers.values()):
                return self._with_output(message)
        return ModelResponse([*self._refused, message, *rest], response.structured_response)

    def _judge(self, calls: list[Any], message: AIMessage, heard: _Heard) -> Conclusion:
        tools = [*self._first.tools, *(output.tool for output in self._outputs.values())]
        listed = [
            tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in tools
        ]
        said = [
            {"role": _ROLES[each.type], "content": str(each.text)}
            for each in self._first.messages
            if each.type in _ROLES
        ]
        request = {**heard.settings, "tools": listed, "messages": said}
        written = heard.as_written(calls, message)
        return self._gate.judge(request, str(message.text), written, _ending(message), self._takes)

    def _takes(self, name: str, arguments: dict[str, Any]) -> bool:
        tools = (tool for tool in self._first.tools if not isinstance(tool, dict))
        model = next((tool.args_schema for tool in tools if tool.name == name), None)
        validate = getattr(model, "model_validate", None)
        return validate is not None and validate(arguments) is not None

    def _refuse(self, message: AIMessage, conclusion: Conclusion) -> None:
        self._retries -= 1
        if self._retries < 0 and conclusion.refusal:
            raise Refused(f"refused a call: {conclusion.refusal._reason}", conclusion.refusal)
        self._refused.append(message)
        for call, answer in zip(message.tool_calls, conclusion.answers.values(), strict=True):
            self._refused.append(_answer(call, answer.feedback or "", "error"))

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


def _ending(message: AIMessage) -> Ending:
    said = message.response_metadata
    reasons = [(said.get("incomplete_details") or {}).get("reason"), *map(said.get, _REASONS)]
    # LangChain joins a stream's strings, so a reason that was sent twice reads "stopstop".
    reason = re.sub(r"^(.+?)\1+$", r"\1", str(next(filter(None, reasons), "")))
    usage = message.usage_metadata
    return Ending(
        reason=reason,
        native_reason=said.get("native_finish_reason"),
        used_tokens=usage["output_tokens"] if usage else None,
        reasoning_tokens=usage.get("output_token_details", {}).get("reasoning") if usage else None,
    )


def _rewritten(message: AIMessage, answered: list[tuple[Any, Answer]]) -> AIMessage:
    """A changed call is taken out of the content, and each provider writes it again from the list.
    An item of OpenAI Responses stays, since the reasoning before it points to its id."""
    tool_calls = [
        {
            "type": "tool_call",
            "id": call["id"] or uuid.uuid4().hex[:9],
            "name": answer.name,
            "args": json.loads(answer.arguments),
        }
        for call, answer in answered
    ]
    # Those after it go too, or it would be written behind them.
    changed = {call["id"] for call, _ in dropwhile(lambda pair: not pair[1].is_changed, answered)}

    by_id = {call["id"]: call for call in tool_calls}

    def renewed(block: Any) -> list[Any]:
        is_call = isinstance(block, dict) and block.get("type") in _CALL_BLOCKS
        call_id = block.get("call_id", block.get("id")) if is_call else None
        if not is_call or call_id not in changed:
            return [block]
        call, extras = by_id.get(call_id), block.get("extras", {})
        if call and block["type"] == "function_call":
            return [{**block, "name": call["name"], "arguments": json.dumps(call["args"])}]
        if call and "item_id" in extras:
            return [{**call, "extras": {key: extras[key] for key in extras.keys() - {"arguments"}}}]
        return []

    update: dict[str, Any] = {"tool_calls": tool_calls, "invalid_tool_calls": []}
    if changed and isinstance(message.content, list):
        update["content"] = [new for block in message.content for new in renewed(block)]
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
