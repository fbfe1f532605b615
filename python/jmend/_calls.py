"""Gating the tool calls in a provider's response."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from jmend import _files, _native
from jmend._options import Options, Settings
from jmend._outcome import Report

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Tools:
    """Compiled tools: any provider's tool list, a request body, or an MCP `tools/list` result."""

    def __init__(self, tools: Any) -> None:
        self._definition = tools
        json, path = _files.definition(tools)
        self._native = _native.Tools(json, path) if path else _compile(json, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tools, (self._definition,)


_compile = lru_cache(maxsize=64)(_native.Tools)


class Call(Report):
    """One tool call. `arguments` is None unless it passes; `feedback` is then its result."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self.id: str | None = fields["id"]
        self.name: str = fields["name"]
        self.namespace: str | None = fields.get("namespace")
        self.arguments: dict[str, Any] | None = fields["arguments"]

    def __repr__(self) -> str:
        return f"Call(id={self.id!r}, name={self.name!r}, arguments={self.arguments!r})"


@dataclass(frozen=True, kw_only=True)
class Response:
    """A response, read to its end. Run only `approved`: all of the calls, or None.

    `text` is whole only if `end` is "complete". To gate it, give the response itself to
    `jmend.gate(..., provider="auto")`, which heeds that.
    """

    provider: str | None
    end: Literal["complete", "cut_off", "refused", "error"]
    reason: str | None
    text: str
    calls: list[Call]
    approved: list[Call] | None


class Calls:
    """Reads a provider's response, streamed or whole, and gates each tool call in it."""

    def __init__(
        self,
        tools: Any = None,
        *,
        in_text: bool = False,
        provider: str = "auto",
        **options: Unpack[Options],
    ) -> None:
        compiled = tools if tools is None or isinstance(tools, Tools) else Tools(tools)
        native = None if compiled is None else compiled._native
        settings = Settings(None, options, has_tools=native is not None)
        self._native = _native.Calls(settings.native, native, in_text, provider)

    def feed(self, chunk: object) -> str:
        """Takes raw text or bytes, a parsed event, or an SDK's object. Returns the text it adds."""
        if isinstance(chunk, str | bytes | bytearray | memoryview):
            return self._native.feed(chunk, False)
        if not isinstance(chunk, Mapping) and not hasattr(chunk, "model_dump"):
            raise TypeError(f"feed takes bytes, a dict or an event, not {type(chunk).__name__}")
        return self._native.feed(_files.dumps(chunk), True)

    def finish(self) -> Response:
        """Ends the input. Nothing is known of the calls before this."""
        fields = _native.parse(self._native.finish())
        is_approved = fields.pop("approved")
        calls = [Call(call) for call in fields.pop("calls")]
        return Response(**fields, calls=calls, approved=calls if is_approved else None)
