"""The exceptions. Each is a `ValueError`, and can be pickled."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from jmend._outcome import Outcome

if TYPE_CHECKING:
    from jmend._native import _Answer


class Error(ValueError):
    """The base of all of jmend's exceptions."""


class Refused(Error):
    """The value is not safe to act on. `outcome` has the reasons, and never the value.

    Its `feedback` and `resume` quote small parts of the reply, for asking again.
    """

    def __init__(self, message: str, outcome: Outcome) -> None:
        super().__init__(message)
        self.outcome = outcome

    @property
    def feedback(self) -> str:
        """A short message that tells the model what to do differently."""
        return self.outcome.feedback or ""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.outcome), self.__dict__


class NoValue(Refused):
    """The text holds no value."""


class Invalid(Refused):
    """The value fails the schema or a check."""


class LimitExceeded(Error):
    """The input passes `max_depth` or `max_bytes`."""


class UnknownFormat(Error):
    """The input is not a provider's response in a known format."""


class SetupError(Error):
    """A schema, an option, checks, tools, a key or a run cannot be used."""


_REFUSALS = {"refused": Refused, "invalid": Invalid, "no_value": NoValue}


def value_of(answer: _Answer, cause: Exception | None = None) -> str:
    """The JSON of an answer that has no fault."""
    json, report, fault = answer
    if fault is not None or json is None:
        kind, message = fault or ("no_value", "")
        outcome = Outcome(None, report)
        setbacks = [attempt.error for attempt in outcome.attempts if attempt.error]
        raise _REFUSALS[kind]("; ".join([message, *setbacks[-1:]]), outcome) from cause
    return json
