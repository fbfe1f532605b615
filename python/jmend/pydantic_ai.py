"""The gate as a Pydantic AI capability: `Agent(model, capabilities=[Gate()])`."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

from pydantic_ai import ModelRetry, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelResponse, ToolCallPart

import jmend
from jmend._frameworks import Ending, Ruling, judge, loosened
from jmend._keywords import Options

if TYPE_CHECKING:
    from pydantic_ai.models import ModelRequestContext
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
        self._options = options

    async def after_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        response: ModelResponse,
    ) -> ModelResponse:
        calls = [part for part in response.parts if isinstance(part, ToolCallPart)]
        if not calls:
            return response
        reasons = [(response.provider_details or {}).get("finish_reason"), response.finish_reason]
        reason = "length" if "length" in reasons else next(filter(None, reasons), None)
        limit = (request_context.model_settings or {}).get("max_tokens")
        ending = Ending(reason, response.usage.output_tokens, limit)
        tools = request_context.model_request_parameters.tool_defs.values()
        rulings = self._judge(calls, [*tools], ending)
        ruled = dict(zip(map(id, calls), rulings, strict=True))
        parts = [_rewritten(part, ruled.get(id(part))) for part in response.parts]
        feedback = {call.tool_call_id: ruled[id(call)].feedback for call in calls}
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
        schema = loosened(output_context.object_def.json_schema)
        outcome = jmend.repair(output, schema, **self._options)
        if not outcome.is_accepted:
            raise ModelRetry(outcome.feedback or "")
        return outcome.json

    def _passed(
        self, ctx: RunContext[Any], call: ToolCallPart, tool: ToolDefinition, args: Any
    ) -> Any:
        last = next((m for m in reversed(ctx.messages) if isinstance(m, ModelResponse)), None)
        known = (last and last.metadata or {}).get(_RULINGS, {})
        if call.tool_call_id in known:
            feedback = known[call.tool_call_id]
        else:
            # A streamed output is validated before its response is over.
            alone = dataclasses.replace(call, args=args)
            [ruling] = self._judge([alone], [tool], Ending("stop", None, None))
            feedback, args = ruling.feedback, ruling.arguments
        if feedback:
            raise ModelRetry(feedback)
        return args

    def _judge(
        self, calls: list[ToolCallPart], tools: list[ToolDefinition], ending: Ending
    ) -> list[Ruling]:
        listed = [{"name": t.name, "input_schema": t.parameters_json_schema} for t in tools]
        written = [(call.tool_name, "" if call.args is None else call.args) for call in calls]
        return judge(written, listed, ending, self._options)


def _rewritten(part: Any, ruling: Ruling | None) -> Any:
    if ruling is None or not ruling.is_changed:
        return part
    # With its item's id, OpenAI Responses would use its stored copy.
    return dataclasses.replace(part, tool_name=ruling.call.name, args=ruling.arguments, id=None)
