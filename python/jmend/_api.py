"""Repairing and gating one reply. `jmend.loads` and `jmend.gate` come here unless they are plain."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, overload

from jmend import _files, _native
from jmend._errors import value_of
from jmend._keywords import Options, ReplyOptions, Text
from jmend._options import Settings, contents
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jmend._types import Adapter, Dumpable

T = TypeVar("T")


class _Request:
    """One call."""

    def __init__(self, text: Any, schema: Any, options: ReplyOptions, gates: bool) -> None:
        self._client, self._provider = options.get("retry_with"), options.get("provider")
        self._text, is_response = self._read(text)
        provider = self._provider or ("auto" if is_response else None)
        settled = {**options, "provider": provider}
        self.settings = Settings(schema, settled, ReplyOptions)
        self._options, self._gates = options, gates
        self._failure: Exception | None = None

    def answer(self, reports: bool = False) -> _native._Answer:
        if self._client is None:
            return self.settings.checked(self.settings.native.run(self._text, self._gates, reports))
        exchange = self._start()
        for reply in self._replies(exchange, self._client):
            if inspect.iscoroutine(reply):
                reply.close()
                raise TypeError("retry_with is async; use jmend.gate_async or jmend.repair_async")
            with self._attempt(exchange):
                exchange.reply(*self._read(reply))
        return exchange.finish(reports)

    async def answer_async(self, reports: bool = False) -> _native._Answer:
        if self._client is None:
            return self.answer(reports)
        exchange = self._start()
        for reply in self._replies(exchange, self._client):
            with self._attempt(exchange):
                exchange.reply(*self._read(await reply if inspect.isawaitable(reply) else reply))
        return exchange.finish(reports)

    def json(self, answer: _native._Answer) -> str:
        return value_of(answer, self._failure)

    def _start(self) -> _native.Exchange:
        retries = self._options.get("retries", _native.DEFAULT_RETRIES)
        prompt = contents(self._options.get("prompt"))
        return self.settings.native.start(self._text, self._gates, retries, prompt)

    def _replies(self, exchange: _native.Exchange, client: Callable[[str], Any]) -> Iterator[Any]:
        while (prompt := self.settings.checked(exchange.prompt())) is not None:
            with self._attempt(exchange):
                yield client(prompt)

    def _read(self, reply: Any) -> tuple[Text, bool]:
        """The reply as text, and whether it is to be a provider's response."""
        if hasattr(reply, "model_dump") or self._provider and isinstance(reply, dict):
            return _files.dumps(reply), True
        return reply, bool(self._provider)

    @contextmanager
    def _attempt(self, exchange: _native.Exchange) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 (it becomes the cause of any refusal)
            self._failure = error
            exchange.fail(f"{type(error).__name__}: {error}".encode(errors="replace").decode())


def loads(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any:
    run = _Request(text, schema, options, gates=False)
    return _native.parse(run.json(run.answer()))


def gate(text: Text, schema: Any = None, **options: Unpack[ReplyOptions]) -> Any:
    run = _Request(text, schema, options, gates=True)
    return run.settings.instance(run.json(run.answer()))


def repair(
    text: Text | Dumpable,
    schema: Any = None,
    *,
    compact: bool = False,
    indent: int | None = None,
    **options: Unpack[ReplyOptions],
) -> Outcome:
    """The best reading of `text`, with its verdict and reasons. With no value, that is `reject`."""
    json, report, _ = _Request(text, schema, options, gates=False).answer(reports=True)
    if json is not None and (compact or indent is not None):
        json = _native.reformat(json, indent)
    return Outcome(json, report)


def repair_all(text: Text, schema: Any = None, **options: Unpack[Options]) -> list[Outcome]:
    """An outcome for each value in `text`, or one `reject` if it has none."""
    settings = Settings(schema, options)
    answers = settings.checked(settings.native.run_all(text))
    return [Outcome(json, report) for json, report, _ in answers]


@overload
async def gate_async(
    text: Text | Dumpable, schema: type[T] | Adapter[T], **options: Unpack[ReplyOptions]
) -> T: ...
@overload
async def gate_async(
    text: Text | Dumpable, schema: Any = None, **options: Unpack[ReplyOptions]
) -> Any: ...
async def gate_async(
    text: Text | Dumpable, schema: Any = None, **options: Unpack[ReplyOptions]
) -> Any:
    """Like `gate`, for a `retry_with` that is async."""
    run = _Request(text, schema, options, gates=True)
    return run.settings.instance(run.json(await run.answer_async()))


async def repair_async(
    text: Text | Dumpable, schema: Any = None, **options: Unpack[ReplyOptions]
) -> Outcome:
    """Like `repair`, for a `retry_with` that is async."""
    json, report, _ = await _Request(text, schema, options, gates=False).answer_async(reports=True)
    return Outcome(json, report)


_native.delegate(loads, gate, value_of)
