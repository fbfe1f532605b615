"""Repairing and gating one reply. `jmend.loads` and `jmend.gate` come here unless they are plain."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from jmend import _files, _native
from jmend._errors import Invalid, NoValue, Refused
from jmend._options import Options, ReplyOptions, Settings
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
Text: TypeAlias = str | bytes | bytearray | memoryview

_REFUSALS = {"refused": Refused, "invalid": Invalid, "no_value": NoValue}


class _Run:
    """One call. The library asks through a plain function, so an async one is served in rounds:
    each round replays the replies so far, and ends at the first prompt that has none."""

    def __init__(self, text: Text, schema: Any, options: ReplyOptions, gates: bool) -> None:
        self.settings = Settings(schema, options, ReplyOptions)
        self._text, self._options, self._gates = text, options, gates
        self._failure: BaseException | None = None

    def answer(self, reports: bool = False) -> _native._Answer:
        client = self._options.get("retry_with")

        def ask(prompt: str) -> Any:
            reply = client(prompt) if client else None
            if inspect.iscoroutine(reply):
                reply.close()
                raise _Misuse("retry_with is async; use jmend.gate_async or jmend.repair_async")
            return reply

        answer = self._round(ask, reports)
        if isinstance(self._failure, _Misuse):
            raise TypeError(*self._failure.args)
        return answer

    async def answer_async(self, reports: bool = False) -> _native._Answer:
        client = self._options.get("retry_with")
        replies: list[Any] = []
        while True:
            answer = self._round(_replay(replies), reports)
            if client is None or not isinstance(self._failure, _Unanswered):
                return answer
            try:
                reply = client(self._failure.args[0])
                replies.append(await reply if inspect.isawaitable(reply) else reply)
            except Exception as error:  # noqa: BLE001 (the next round raises it)
                replies.append(error)

    def json(self, answer: _native._Answer) -> str:
        json, report, fault = answer
        if fault is not None or json is None:
            kind, message = fault or ("no_value", "")
            raise _REFUSALS[kind](message, Outcome(None, report)) from self._failure
        return json

    def _round(self, ask: Callable[[str], Any], reports: bool) -> _native._Answer:
        def noted(prompt: str) -> Any:
            try:
                return ask(prompt)
            except BaseException as error:
                self._failure = error
                raise

        options, self._failure, retry = self._options, None, None
        if options.get("retry_with") is not None:
            prompt = options.get("prompt")
            retry = (
                noted,
                options.get("retries", 1),
                None if prompt is None else _files.read(prompt),
            )
        provider = options.get("provider")
        answer = self.settings.native.run(self._text, self._gates, reports, provider, retry)
        self.settings.check()
        if self._failure is not None and not isinstance(self._failure, Exception):
            raise self._failure
        return answer


class _Misuse(Exception):
    pass


class _Unanswered(Exception):
    pass


def _replay(replies: list[Any]) -> Callable[[str], Any]:
    pending = list(replies)

    def ask(prompt: str) -> Any:
        reply = pending.pop(0) if pending else _Unanswered(prompt)
        if isinstance(reply, Exception):
            raise reply
        return reply

    return ask


def loads(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any:
    run = _Run(text, schema, options, gates=False)
    return _native.parse(run.json(run.answer()))


def gate(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any:
    run = _Run(text, schema, options, gates=True)
    return run.settings.instance(run.json(run.answer()))


def repair(
    text: Text,
    schema: Any = None,
    *,
    compact: bool = False,
    indent: int | None = None,
    **options: Unpack[ReplyOptions],
) -> Outcome:
    """The best reading of `text`, with its verdict and reasons. With no value, that is `reject`."""
    json, report, _ = _Run(text, schema, options, gates=False).answer(reports=True)
    if json is not None and (compact or indent is not None):
        json = _native.reformat(json, indent)
    return Outcome(json, report)


def repair_all(text: Text, schema: Any = None, **options: Unpack[Options]) -> list[Outcome]:
    """An outcome for each value in `text`, or one `reject` if it has none."""
    settings = Settings(schema, options)
    answers = settings.native.run_all(text)
    settings.check()
    return [Outcome(json, report) for json, report, _ in answers]


@overload
async def gate_async(text: Text, schema: type[T], **options: Unpack[ReplyOptions]) -> T: ...
@overload
async def gate_async(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any: ...
async def gate_async(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any:
    """Like `gate`, for a `retry_with` that is async."""
    run = _Run(text, schema, options, gates=True)
    return run.settings.instance(run.json(await run.answer_async()))


async def repair_async(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Outcome:
    """Like `repair`, for a `retry_with` that is async."""
    json, report, _ = await _Run(text, schema, options, gates=False).answer_async(reports=True)
    return Outcome(json, report)
