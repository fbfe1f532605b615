"""How a response ended. The SDK drops that, or raises and drops the response."""

from __future__ import annotations

import copy
from collections.abc import AsyncIterator, Awaitable, Callable
from types import SimpleNamespace
from typing import Any

from agents import Model, ModelResponse, OpenAIResponsesModel, OpenAIResponsesWSModel

from jmend._frameworks import Ending

# Where the SDK's models for OpenAI Chat, LiteLLM and any-llm get their client's answer.
_FETCHES = ("_fetch_response", "_fetch_chat_response")

_Fetch = Callable[..., Awaitable[Any]]


class Heard:
    """Listens to one request. It is to be made with `model`, a copy, since runs may share the original."""

    def __init__(self, model: Model) -> None:
        self.model: Any = model
        # A response of OpenAI Responses that is incomplete.
        self.cut: Any = None
        self._reason: str | None = None
        self._native_reason: str | None = None
        self._is_chat = False
        if isinstance(model, OpenAIResponsesWSModel):
            # A copy would not share its socket.
            self._reason = "completed"
        elif isinstance(model, OpenAIResponsesModel):
            self._listen_to_responses()
        elif fetches := [name for name in _FETCHES if hasattr(model, name)]:
            self.model = copy.copy(model)
            for name in fetches:
                setattr(self.model, name, self._listening(getattr(self.model, name)))

    def note(self, response: Any) -> None:
        """Takes a response of OpenAI Responses. For Chat, the SDK makes one up that is always complete."""
        if not self._is_chat:
            why = getattr(response.incomplete_details, "reason", None)
            self._reason = why or response.status
            self.cut = response if response.status == "incomplete" else None

    def ending(self, response: ModelResponse) -> Ending:
        statuses = {getattr(item, "status", None) for item in response.output}
        is_said_whole = not self._is_chat and statuses - {None} == {"completed"}
        return Ending(
            reason=self._reason or ("completed" if is_said_whole else None),
            native_reason=self._native_reason,
            used_tokens=response.usage.output_tokens,
            reasoning_tokens=response.usage.output_tokens_details.reasoning_tokens,
        )

    def _listen_to_responses(self) -> None:
        client = self.model._get_client()

        async def create(**request: Any) -> Any:
            response = await client.responses.create(**request)
            if not request.get("stream"):
                self.note(response)
            return response

        listening = _Overlay(client, responses=_Overlay(client.responses, create=create))
        self.model = copy.copy(self.model)
        self.model._get_client = lambda: listening

    def _listening(self, fetch: _Fetch) -> _Fetch:
        async def listen(*positional: Any, **keywords: Any) -> Any:
            self._is_chat = True
            fetched = await fetch(*positional, **keywords)
            if not isinstance(fetched, tuple):
                self._note_chat(fetched)
                return fetched
            start, chunks = fetched
            return start, _Chunks(chunks, self._note_chat)

        return listen

    def _note_chat(self, chunk: Any) -> None:
        for choice in getattr(chunk, "choices", None) or ():
            if not choice.index and choice.finish_reason:
                self._reason = choice.finish_reason
                self._native_reason = getattr(choice, "native_finish_reason", None)


class _Overlay(SimpleNamespace):
    """An object with some of its attributes replaced."""

    def __init__(self, under: Any, **replaced: Any) -> None:
        super().__init__(_under=under, **replaced)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._under, name)


class _Chunks(_Overlay):
    """A client's stream, of which `note` sees each chunk."""

    def __init__(self, chunks: Any, note: Callable[[Any], None]) -> None:
        super().__init__(chunks, _note=note)

    async def __aiter__(self) -> AsyncIterator[Any]:
        async for chunk in self._under:
            self._note(chunk)
            yield chunk
