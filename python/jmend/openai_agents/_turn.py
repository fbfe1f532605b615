"""One turn of an agent, with the replies that were refused in it."""

from __future__ import annotations

import dataclasses
from typing import Any

from agents import CustomTool, FunctionTool, ItemHelpers, ModelResponse, Usage

from jmend._errors import Refused
from jmend._frameworks import AgentGate, Answer, Conclusion, Ending, RawCall

CALLS = ("function_call", "custom_tool_call")
# The items that ask nothing of the runner: words, and the records of the provider's own tools.
_SETTLED = (
    "message",
    "reasoning",
    "web_search_call",
    "file_search_call",
    "code_interpreter_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
)
# A model may give these parameters other names.
_POSITIONAL = (
    "system_instructions",
    "input",
    "model_settings",
    "tools",
    "output_schema",
    "handoffs",
    "tracing",
)


class Turn:
    def __init__(self, request: dict[str, Any], retries: int, gate: AgentGate) -> None:
        self._request, self._retries, self._gate = request, retries, gate
        self._asked = _asked(request)
        self.usage = Usage()

    def positional(self) -> list[Any]:
        return [self._request[name] for name in _POSITIONAL]

    def keywords(self) -> dict[str, Any]:
        return {name: value for name, value in self._request.items() if name not in _POSITIONAL}

    def is_gated(self, output: list[Any]) -> bool:
        """Whether it has calls, or is to be the structured output."""
        if any(item.type in CALLS for item in output):
            return True
        is_final = all(item.type in _SETTLED for item in output)
        return "response_format" in self._asked and is_final and bool(_text(output))

    def take(self, response: ModelResponse, ending: Ending) -> list[Any] | None:
        """The output to go on with, or None if the model must be asked again."""
        self.usage.add(response.usage)
        output = response.output
        if not self.is_gated(output):
            return output
        calls = [item for item in output if item.type in CALLS]
        conclusion = self._gate.judge(self._asked, _text(output), [*map(_raw, calls)], ending)
        answers = {id(calls[at]): answer for at, answer in conclusion.answers.items()}
        output = [
            _rewritten(item, answers[id(item)]) if item.type in CALLS else item
            for item in output
            if item.type not in CALLS or id(item) in answers
        ]
        if conclusion.refusal:
            self._ask_again(dataclasses.replace(response, output=output), conclusion)
            return None
        return output if calls else _with_text(output, conclusion.text)

    def _ask_again(self, refused: ModelResponse, conclusion: Conclusion) -> None:
        assert conclusion.refusal
        self._retries -= 1
        if self._retries < 0:
            raise Refused(f"refused a reply: {conclusion.refusal._reason}", conclusion.refusal)
        calls: list[Any] = [item for item in refused.output if item.type in CALLS]
        feedback: list[Any] = [
            {"type": f"{call.type}_output", "call_id": call.call_id, "output": answer.feedback}
            for call, answer in zip(calls, conclusion.answers.values(), strict=True)
        ] or [{"role": "user", "content": conclusion.refusal.feedback}]
        if self._request.get("conversation_id") and refused.response_id:
            self._request["input"] = feedback
        elif self._request.get("previous_response_id") and refused.response_id:
            self._request |= {"input": feedback, "previous_response_id": refused.response_id}
        else:
            kept = [item for item in refused.output if item.type in CALLS + _SETTLED]
            said = dataclasses.replace(refused, output=kept).to_input_items()
            earlier = ItemHelpers.input_to_new_input_list(self._request["input"])
            self._request["input"] = [*earlier, *said, *feedback]


def _asked(request: dict[str, Any]) -> dict[str, Any]:
    """The request under the keys that the gate reads."""
    tools = [
        _listed(tool.qualified_name, tool.description, tool.params_json_schema)
        for tool in request["tools"]
        if isinstance(tool, FunctionTool)
    ]
    tools += [
        _listed(handoff.tool_name, handoff.tool_description, handoff.input_json_schema)
        for handoff in request["handoffs"]
    ]
    tools += [
        {"type": "custom", "name": tool.name}
        for tool in request["tools"]
        if isinstance(tool, CustomTool)
    ]
    asked = {
        "tools": tools,
        "input": ItemHelpers.input_to_new_input_list(request["input"]),
        "max_tokens": request["model_settings"].max_tokens,
    }
    wanted = request["output_schema"]
    if wanted and not wanted.is_plain_text():
        asked["response_format"] = {"type": "json_schema", "schema": _lax(wanted.json_schema())}
    return asked


def _listed(name: str, description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "description": description, "input_schema": _lax(schema)}


def _lax(schema: Any) -> Any:
    """The SDK's strict schemas require every key, though it runs a call that leaves out an optional one."""
    if isinstance(schema, list):
        return [_lax(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    lax = {key: _lax(value) for key, value in schema.items()}
    properties, required = lax.get("properties"), lax.get("required")
    if isinstance(properties, dict) and isinstance(required, list):
        lax["required"] = [key for key in required if not _is_optional(properties.get(key))]
    return lax


def _is_optional(schema: Any) -> bool:
    """A strict schema keeps each default but None."""
    if not isinstance(schema, dict):
        return False
    return "default" in schema or {"type": "null"} in schema.get("anyOf", ())


def _raw(call: Any) -> RawCall:
    namespace = getattr(call, "namespace", None)
    return RawCall(
        id=call.call_id,
        name=f"{namespace}.{call.name}" if namespace and namespace != call.name else call.name,
        arguments=getattr(call, "arguments", "") or "",
        is_open=getattr(call, "status", None) in ("incomplete", "in_progress"),
        is_free_text=call.type == "custom_tool_call",
    )


def _rewritten(call: Any, answer: Answer) -> Any:
    if call.type != "function_call":
        return call
    name = answer.name.removeprefix(f"{getattr(call, 'namespace', None)}.")
    return call.model_copy(update={"name": name, "arguments": answer.arguments})


def _last_message(output: list[Any]) -> Any:
    return next((item for item in reversed(output) if item.type == "message"), None)


def _text(output: list[Any]) -> str:
    message = _last_message(output)
    return "".join(getattr(part, "text", "") for part in message.content) if message else ""


def _with_text(output: list[Any], text: str) -> list[Any]:
    message = _last_message(output)
    first = next(part for part in message.content if hasattr(part, "text"))
    changed = message.model_copy(update={"content": [first.model_copy(update={"text": text})]})
    return [changed if item is message else item for item in output]
