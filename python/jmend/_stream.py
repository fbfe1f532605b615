"""A value that is shown while it arrives."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from jmend import _native
from jmend._options import Options, Settings
from jmend._outcome import Outcome

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from jmend._api import Text


class Stream:
    """Takes a reply in chunks. `on_event` gets each event of `jmend --events`, as a dict."""

    def __init__(
        self,
        schema: Any = None,
        *,
        on_event: Callable[[dict[str, Any]], object] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._settings = Settings(schema, options)
        self._holder: list[Any] = [None]
        self._native = _native.Stream(self._settings.native, self._holder, on_event)

    def feed(self, chunk: Text) -> None:
        """Takes the next chunk, which may end anywhere."""
        self._native.feed(chunk)

    @property
    def value(self) -> Any:
        """The value so far, for display. Its dicts and lists are updated in place."""
        return self._holder[0]

    def finish(self) -> Outcome:
        """Ends the input, and gives what `repair` gives for all of it."""
        json, report, _ = self._native.finish()
        self._settings.check()
        return Outcome(json, report)


def append(container: Any, key: str | int, more: str) -> None:
    """CPython grows a string without copying it only if a local holds the one reference to it."""
    text = container[key]
    container[key] = ""
    text += more
    container[key] = text
