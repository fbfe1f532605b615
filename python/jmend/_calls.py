"""Gating the tool calls in a provider's response."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from jmend import _files, _native
from jmend._errors import Refused
from jmend._keywords import CallsOptions
from jmend._options import Settings
from jmend._outcome import Outcome, Report
from jmend._stream import Stream
from jmend._tools import Tools

if TYPE_CHECKING:
    from typing_extensions import Unpack

_TO_REASONING = ("output", "message", "content", "contentBlockDelta", "delta", "reasoningContent")


class Call(Report):
    """One tool call. `arguments` is None unless it passes; `feedback` is then its result.

    `parsed` is the arguments as the tool's type: an instance of a class, the keywords of a function,
    or else the dict. `raw` is what the model wrote, for a log.
    """

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self.id: str = fields["id"]
        self.name: str = fields["name"]
        self.namespace: str | None = fields.get("namespace")
        self.arguments: dict[str, Any] | None = fields["arguments"]
        self.parsed: Any = fields.get("parsed", self.arguments)
        self.raw: str = fields.get("raw", "")

    def __repr__(self) -> str:
        return f"Call(id={self.id!r}, name={self.name!r}, arguments={self.arguments!r})"


@dataclass(frozen=True, slots=True, kw_only=True)
class Partial:
    """A call that is still arriving. It has not been judged, so it is only for display."""

    id: str | None
    name: str
    arguments: dict[str, Any]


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

    def messages(self, results: Mapping[str, object] | None = None) -> list[Any]:
        """What to add to the history: the assistant's turn, and an answer for every call.

        `results` has the result of each approved call under its id, as text or as anything that
        can be written as JSON. Any other call is answered with why it was not run.
        """
        native: _native.Response | None = vars(self).get("_native")
        if native is None:
            raise RuntimeError("messages() needs the response from Calls.finish(), not a copy")
        texts = [_result_of(call, results or {}) for call in self.approved or ()]
        messages = [_native.parse(message) for message in native.messages(texts)]
        if vars(self).get("_had_bytes"):
            for reasoning in _redacted(messages):
                reasoning["redactedContent"] = base64.b64decode(reasoning["redactedContent"])
        return messages

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_native"}


def _redacted(holders: Iterable[Any]) -> Iterator[dict[str, Any]]:
    """Bedrock's encrypted reasoning in these messages or events. botocore has it as bytes."""
    for holder in holders:
        if isinstance(holder, dict) and "redactedContent" in holder:
            yield holder
        elif isinstance(holder, dict):
            yield from _redacted(holder[key] for key in _TO_REASONING if key in holder)
        elif isinstance(holder, list):
            yield from _redacted(holder)


def _result_of(call: Call, results: Mapping[str, object]) -> str:
    if call.id not in results:
        raise KeyError(f"there is no result for the call to {call.name} with the id {call.id!r}")
    result = results[call.id]
    text = result if isinstance(result, str) else _files.dumps(result, ensure_ascii=False)
    return text.encode(errors="replace").decode()


class Calls:
    """Reads a provider's response, streamed or whole, and gates each tool call in it.

    `messages` is the conversation so far. A marker that the user gave, or that the model copied from
    a file, is then no finding.
    """

    def __init__(
        self,
        tools: Any = None,
        *,
        messages: Iterable[Any] | None = None,
        in_text: bool = False,
        provider: str = "auto",
        **options: Unpack[CallsOptions],
    ) -> None:
        compiled = tools if tools is None or isinstance(tools, Tools) else Tools(tools)
        said = None if messages is None else _files.dumps(list(messages))
        self._settings = Settings(
            None,
            options,
            CallsOptions,
            tools=compiled,
            in_text=in_text,
            provider=provider,
            messages=said,
        )
        self._native = _native.Calls(self._settings.native)
        self._arguments: dict[int, Stream[Any]] = {}
        self._finished: _native.Response | None = None
        self._last_partial: list[Partial] = []
        self._had_bytes = False

    def feed(self, chunk: object) -> str:
        """Takes raw text or bytes, a parsed event, or an SDK's object. Returns the text it adds."""
        redacted = (reasoning["redactedContent"] for reasoning in _redacted([chunk]))
        self._had_bytes |= any(isinstance(blob, bytes) for blob in redacted)
        return self._native.feed(*_files.as_chunk(chunk))

    @property
    def shown(self) -> str:
        """The text so far with no markup and no reasoning, fit for a screen."""
        return (self._finished or self._native).shown()

    @property
    def partial(self) -> list[Partial]:
        """Each call's name and arguments so far, for display."""
        if self._finished:
            return self._last_partial
        calls = []
        for index, (call_id, name, is_new, more) in enumerate(self._native.partial()):
            if is_new:
                self._arguments[index] = Stream()
            self._arguments[index].feed(more)
            value = self._arguments[index].value
            arguments = value if isinstance(value, dict) else {}
            calls.append(Partial(id=call_id, name=name, arguments=arguments))
        return calls

    def finish(self) -> Response:
        """Ends the input. Nothing is known of the calls' verdicts before this."""
        self._finished = native = self._settings.checked(self._native.finish())
        response = _response(native, self._settings)
        vars(response)["_had_bytes"] = self._had_bytes
        self._last_partial = [
            Partial(id=call.id, name=call.name, arguments=call.arguments or {})
            for call in response.calls
        ]
        return response


def gate_one(name: str, arguments: Any, settings: Settings) -> Call:
    raw = arguments if isinstance(arguments, str) else _files.dumps(arguments)
    native = settings.checked(_native.judge_call(settings.native, name, raw))
    [call] = _response(native, settings).calls
    if not call.is_accepted:
        reasons = {key: value for key, value in call._fields.items() if key != "raw"}
        raise Refused(call._reason, Outcome(None, _files.dumps(reasons)))
    return call


def _response(native: _native.Response, settings: Settings) -> Response:
    fields = _native.parse(native.json())
    is_approved = fields.pop("approved")
    calls = [
        Call({**call, "raw": raw, "parsed": json and settings.instance(json, call["name"])})
        for call, (json, raw) in zip(fields.pop("calls"), native.arguments(), strict=True)
    ]
    response = Response(**fields, calls=calls, approved=calls if is_approved else None)
    vars(response)["_native"] = native
    return response
