"""A value that is shown while it arrives."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, overload

from jmend import _native
from jmend._errors import value_of
from jmend._keywords import Options
from jmend._options import Settings
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import TypeVar, Unpack

    from jmend._keywords import Text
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
        **options: Unpack[Options],
    ) -> None: ...
    @overload
    def __init__(
        self: Stream[Any],
        schema: Any = None,
        *,
        on_event: _Listener | None = None,
        **options: Unpack[Options],
    ) -> None: ...
    def __init__(
        self,
        schema: Any = None,
        *,
        on_event: _Listener | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._settings = Settings(schema, options)
        self._holder: list[Any] = [None]
        self._native = _native.Stream(self._settings.native, self._holder, on_event)
        self._gated: _native._Answer | None = None

    def feed(self, chunk: Text) -> None:
        """Takes the next chunk, which may end anywhere."""
        self._native.feed(chunk)

    @property
    def value(self) -> Any:
        """The value so far, for display. Its dicts and lists are updated in place."""
        return self._holder[0]

    def finish(self) -> Outcome:
        """Ends the input, and gives what `repair` gives for all of it."""
        (json, report, _), self._gated = self._settings.checked(self._native.finish())
        return Outcome(json, report)

    def result(self) -> T:
        """Ends the input, and gives what `gate` gives for all of it."""
        if self._gated is None:
            _, self._gated = self._settings.checked(self._native.finish())
        result: T = self._settings.instance(value_of(self._gated))
        return result


def append(container: Any, key: str | int, more: str) -> None:
    """CPython grows a string without copying it only if a local holds the one reference to it."""
    text = container[key]
    container[key] = ""
    text += more
    container[key] = text
