"""The gate as a Pydantic AI capability: `Agent(model, capabilities=[Gate()])`."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_ai import ModelRetry, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models.wrapper import WrapperModel

from jmend._frameworks import AgentGate, Answer, Conclusion, Ending, RawCall, as_text
from jmend._keywords import Options

if TYPE_CHECKING:
    from pydantic_ai.models import Model, ModelRequestContext, StreamedResponse
    from pydantic_ai.output import OutputContext
    from pydantic_ai.tools import ToolDefinition
    from typing_extensions import Unpack

__all__ = ["Gate"]

# In a response's metadata: the feedback on each of its calls, or None. It is kept there so that a
# refused call is still refused in a run that goes on from a stored history.
_RULINGS = "jmend"


class Gate(AbstractCapability[Any]):
    """Repairs what is cosmetic in tool calls and structured output, and refuses any guess.

    No call of a reply runs unless all of them pass. Feedback goes to the model as a `ModelRetry`,
    within the agent's own retries.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__()
        self._gate = AgentGate(options)
        # The run's latest model, which has heard how its response ended.
        self._model: _Listening | None = None

    async def for_run(self, ctx: RunContext[Any]) -> Gate:
        return copy.copy(self)

    def get_wrapper_model(self, model: Model) -> Model:
        self._model = _Listening(model)
        return self._model

    async def after_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        response: ModelResponse,
    ) -> ModelResponse:
        calls = response.tool_calls
        if not calls:
            return response
        tools = request_context.model_request_parameters.tool_defs.values()
        answers = self._judge(ctx, response, {"tools": [*map(_listed, tools)]}, calls).answers
        answered = {id(calls[at]): answer for at, answer in answers.items()}
        parts = [
            _rewritten(part, answered[id(part)]) if isinstance(part, ToolCallPart) else part
            for part in response.parts
            if id(part) in answered or not isinstance(part, ToolCallPart)
        ]
        feedback = {calls[at].tool_call_id: answer.feedback for at, answer in answers.items()}
        metadata = {**(response.metadata or {}), _RULINGS: feedback}
        return dataclasses.replace(response, parts=parts, metadata=metadata)

    async def before_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any
    ) -> Any:
        return self._passed(ctx, call, tool_def, args)

    async def before_output_validate(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any
    ) -> Any:
        call, tool = output_context.tool_call, output_context.tool_def
        if ctx.partial_output:
            return output
        if call and tool:
            return self._passed(ctx, call, tool, output)
        if output_context.object_def is None or not isinstance(output, str):
            return output
        wanted = {"type": "json_schema", "schema": output_context.object_def.json_schema}
        conclusion = self._judge(ctx, self._latest(ctx), {"response_format": wanted}, [], output)
        if conclusion.refusal:
            raise ModelRetry(conclusion.refusal.feedback or "")
        return conclusion.text

    def _passed(
        self, ctx: RunContext[Any], call: ToolCallPart, tool: ToolDefinition, args: Any
    ) -> Any:
        stored = _last_response(ctx)
        known = (stored and stored.metadata or {}).get(_RULINGS, {})
        if call.tool_call_id in known:
            feedback = known[call.tool_call_id]
        else:
            # A streamed output is validated before its response is in the history.
            alone = dataclasses.replace(call, args=args)
            response = self._latest(ctx)
            is_its_own = response and call.tool_call_id in _ids(response)
            request = {"tools": [_listed(tool)]}
            answer = self._judge(ctx, response if is_its_own else None, request, [alone]).answers[0]
            feedback, args = answer.feedback, answer.arguments
        if feedback:
            raise ModelRetry(feedback)
        return args

    def _latest(self, ctx: RunContext[Any]) -> ModelResponse | None:
        stream = self._model and self._model.stream
        return stream.get() if stream else _last_response(ctx)

    def _judge(
        self,
        ctx: RunContext[Any],
        response: ModelResponse | None,
        request: dict[str, Any],
        calls: list[ToolCallPart],
        text: str | None = None,
    ) -> Conclusion:
        """With no `response`, the call comes from the program itself, which vouches for it."""
        written = [
            RawCall(
                id=call.tool_call_id,
                name=call.tool_name,
                arguments="" if call.args is None else as_text(call.args),
            )
            for call in calls
        ]
        request["max_tokens"] = self._model and self._model.token_limit
        request["messages"] = _said(ctx)
        if response is None:
            ending = Ending(
                reason="stop", native_reason=None, used_tokens=None, reasoning_tokens=None
            )
        else:
            ending, text = _ending(response, self._model), text or response.text
        return self._gate.judge(request, text or "", written, ending, partial(_takes, ctx))


class _Listening(WrapperModel):
    """Keeps the request's limit and its stream, which no hook is shown."""

    stream: StreamedResponse | None = None
    token_limit: int | None = None

    async def request(
        self, messages: Any, model_settings: Any, model_request_parameters: Any
    ) -> ModelResponse:
        self._note(model_settings)
        return await super().request(messages, model_settings, model_request_parameters)

    @asynccontextmanager
    async def request_stream(
        self,
        messages: Any,
        model_settings: Any,
        model_request_parameters: Any,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[StreamedResponse]:
        self._note(model_settings)
        request = messages, model_settings, model_request_parameters, run_context
        async with super().request_stream(*request) as self.stream:
            yield self.stream

    def _note(self, settings: Any) -> None:
        self.token_limit = {**(self.settings or {}), **(settings or {})}.get("max_tokens")


def _last_response(ctx: RunContext[Any]) -> ModelResponse | None:
    return next((each for each in reversed(ctx.messages) if isinstance(each, ModelResponse)), None)


def _said(ctx: RunContext[Any]) -> list[dict[str, Any]]:
    """The user's words and the tools' results."""
    said: list[dict[str, Any]] = []
    for part in (part for message in ctx.messages for part in message.parts):
        if isinstance(part, UserPromptPart):
            pieces = [part.content] if isinstance(part.content, str) else part.content
            said.append({"role": "user", "content": [it for it in pieces if isinstance(it, str)]})
        elif isinstance(part, ToolReturnPart):
            said.append({"role": "tool", "content": part.model_response_str()})
    return said


def _takes(ctx: RunContext[Any], name: str, arguments: dict[str, Any]) -> bool:
    tools = ctx.tool_manager and ctx.tool_manager.tools or {}
    validator = tools[name].args_validator
    try:
        # A tool that is only a schema, as an MCP server's is, has a validator that takes anything.
        validator.validate_python({"": None})
    except ValueError:
        validator.validate_python(arguments, context=ctx.validation_context)
        return True
    return False


def _ids(response: ModelResponse) -> list[str]:
    return [call.tool_call_id for call in response.tool_calls]


def _listed(tool: ToolDefinition) -> dict[str, Any]:
    return {
        "name": tool.name,
        "description": tool.description,
        "input_schema": tool.parameters_json_schema,
    }


def _ending(response: ModelResponse, model: Model | None) -> Ending:
    native = (response.provider_details or {}).get("finish_reason")
    is_made_up = native is None and _makes_up_reasons(model)
    reason = None if is_made_up else response.finish_reason or native
    return Ending(
        reason=reason,
        native_reason=native,
        used_tokens=response.usage.output_tokens,
        reasoning_tokens=response.usage.details.get("reasoning_tokens"),
    )


def _makes_up_reasons(model: Any) -> bool:
    """Where a server of OpenAI Chat gives no reason, Pydantic AI reports a normal one."""
    inner = [model.wrapped] if isinstance(model, WrapperModel) else getattr(model, "models", [])
    is_chat = any(kind.__name__ == "OpenAIChatModel" for kind in type(model).__mro__)
    return is_chat or any(map(_makes_up_reasons, inner))


def _rewritten(part: ToolCallPart, answer: Answer) -> ToolCallPart:
    if not answer.is_changed:
        return part
    return dataclasses.replace(part, tool_name=answer.name, args=answer.arguments)
