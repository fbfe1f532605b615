"""The gate as a model of the OpenAI Agents SDK: `Agent(name, model=Gate(model))`."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any

from agents import Model, ModelBehaviorError, ModelResponse, MultiProvider

from jmend import _native
from jmend._frameworks import AgentGate
from jmend._keywords import Options
from jmend.openai_agents import _events
from jmend.openai_agents._ending import Heard
from jmend.openai_agents._turn import Turn

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Gate"]

_REQUEST = inspect.signature(Model.get_response)


class Gate(Model):
    """Repairs what is cosmetic in tool calls and structured output, and refuses any guess.

    No call of a reply runs unless all of them pass. A refusal goes to the model, which is asked again
    up to `retries` times in a row. After that, `jmend.Refused` is raised.
    """

    def __init__(
        self,
        model: Model | str,
        *,
        retries: int = _native.MOST_REFUSED_TURNS,
        **options: Unpack[Options],
    ) -> None:
        self.wrapped = MultiProvider().get_model(model) if isinstance(model, str) else model
        self._retries, self._gate = retries, AgentGate(options)

    async def get_response(self, *positional: Any, **keywords: Any) -> ModelResponse:
        turn = self._turn(positional, keywords)
        while True:
            heard = Heard(self.wrapped)
            response: ModelResponse
            try:
                response = await heard.model.get_response(*turn.positional(), **turn.keywords())
            except ModelBehaviorError:
                if heard.cut is None or not turn.is_gated(heard.cut.output):
                    raise
                response = _events.model_response(heard.cut)
            if (output := turn.take(response, heard.ending(response))) is not None:
                return dataclasses.replace(response, output=output, usage=turn.usage)

    async def stream_response(self, *positional: Any, **keywords: Any) -> AsyncIterator[Any]:
        turn = self._turn(positional, keywords)
        while True:
            heard, calls = Heard(self.wrapped), _events.HeldCalls()
            events: Any = heard.model.stream_response(*turn.positional(), **turn.keywords())
            last = None
            async with aclosing(events):
                async for event in events:
                    if event.type in _events.ENDS and turn.is_gated(calls.output(event.response)):
                        last = event
                        break
                    if not calls.hold(event):
                        yield event
            if last is None:
                return
            heard.note(last.response)
            response = _events.model_response(last.response, calls.output(last.response))
            if (output := turn.take(response, heard.ending(response))) is not None:
                for event in _events.ending(last, output, turn.usage):
                    yield event
                return

    def _turn(self, positional: tuple[Any, ...], keywords: dict[str, Any]) -> Turn:
        request = _REQUEST.bind_partial(self, *positional, **keywords).arguments
        del request["self"]
        return Turn(request, self._retries, self._gate)

    def __getattribute__(self, name: str) -> Any:
        """`Model` has defaults for much that the wrapped model knows better, such as how to close."""
        is_inherited = name in vars(Model) and name not in vars(Gate) and not name.startswith("__")
        # The runner tells a model of its dispatch by its identity, which the wrapped one lacks.
        if is_inherited and name != "_reports_dispatch":
            return getattr(self.wrapped, name)
        return super().__getattribute__(name)
