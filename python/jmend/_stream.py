"""A value that is shown while it arrives."""

from __future__ import annotations

from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, Generic, overload

from jmend import _native, _partials
from jmend._errors import value_of
from jmend._keywords import StreamOptions
from jmend._options import Settings
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import TypeVar, Unpack

    from jmend._types import Adapter

    T = TypeVar("T", default=Any)
else:
    from typing import TypeVar

    T = TypeVar("T")

_Listener = Callable[[dict[str, Any]], object]


class Stream(Generic[T]):
    """Takes a reply in chunks. `on_event` gets each event of `jmend --events`, as a dict."""

    @overload
    def __init__(
        self,
        schema: type[T] | Adapter[T],
        *,
        on_event: _Listener | None = None,
        **options: Unpack[StreamOptions],
    ) -> None: ...
    @overload
    def __init__(
        self: Stream[Any],
        schema: Any = None,
        *,
        on_event: _Listener | None = None,
        **options: Unpack[StreamOptions],
    ) -> None: ...
    def __init__(
        self,
        schema: Any = None,
        *,
        on_event: _Listener | None = None,
        **options: Unpack[StreamOptions],
    ) -> None:
        self._schema, self._settings = schema, Settings(schema, options, StreamOptions)
        self._native = _native.Stream(self._settings.native, on_event)
        self._answers: tuple[_native._Answer, _native._Answer] | None = None

    def feed(self, chunk: object) -> None:
        """Takes text or bytes, which may end anywhere, or a provider's event, or an SDK's object."""
        self._native.feed(chunk)

    def partials(self, chunks: Iterable[object] | AsyncIterable[object]) -> Partials[T]:
        """Feeds all the chunks, and gives the value each time it has changed, for `for` or `async for`.

        A partial is only for display. It is not validated, and a field is None until it arrives.
        """
        return Partials(self, chunks)

    @property
    def value(self) -> Any:
        """The value so far, for display. Its dicts and lists are updated in place."""
        return self._native.value()

    def finish(self) -> Outcome:
        """Ends the input, and gives what `repair` gives for all of it."""
        json, report, _ = self._end()[0]
        return Outcome(json, report)

    def result(self) -> T:
        """Ends the input, and gives what `gate` gives for all of it."""
        result: T = self._settings.instance(value_of(self._end()[1]))
        return result

    def _end(self) -> tuple[_native._Answer, _native._Answer]:
        self._answers = self._answers or self._settings.checked(self._native.finish())
        return self._answers


class Partials(Generic[T]):
    """Some clients' streams can be read either way, so the loop decides."""

    def __init__(self, stream: Stream[T], chunks: Any) -> None:
        self._stream, self._chunks = stream, chunks
        self._shape = _partials.shape_of(stream._schema)
        self._wanted: Any = self._shape.root_types if self._shape else (object,)
        self._sync, self._async = self._read(), self._read_async()

    def __iter__(self) -> Iterator[T]:
        return self._sync

    def __next__(self) -> T:
        return next(self._sync)

    def __aiter__(self) -> AsyncIterator[T]:
        return self._async

    async def __anext__(self) -> T:
        return await anext(self._async)

    def _read(self) -> Iterator[T]:
        if not isinstance(self._chunks, Iterable) and isinstance(self._chunks, AsyncIterable):
            raise TypeError("the chunks are async; use `async for`")
        after, shape, wanted = self._stream._native.partial_after, self._shape, self._wanted
        for chunk in self._chunks:
            partial = after(chunk, shape)
            if partial is not None and isinstance(partial, wanted):
                yield partial
        yield from self._last()

    async def _read_async(self) -> AsyncIterator[T]:
        if not isinstance(self._chunks, AsyncIterable):
            for each in self._sync:
                yield each
            return
        after, shape, wanted = self._stream._native.partial_after, self._shape, self._wanted
        async for chunk in self._chunks:
            partial = after(chunk, shape)
            if partial is not None and isinstance(partial, wanted):
                yield partial
        for each in self._last():
            yield each

    def _last(self) -> Iterator[T]:
        """The end may change the value. A cut adds only a guess, such as the start of a number."""
        if self._stream.finish().complete:
            partial: Any = self._stream._native.partial(self._shape)
            if partial is not None and isinstance(partial, self._wanted):
                yield partial


def append(container: Any, key: str | int, more: str) -> None:
    """CPython grows a string without copying it only if a local holds the one reference to it."""
    text = container[key]
    container[key] = ""
    text += more
    container[key] = text
