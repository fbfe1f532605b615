"""What a repair gives: the value, the verdict and the reasons."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from jmend import _native

Verdict = Literal["accept", "accept_after_repair", "review", "reject"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnostic:
    """A record or a finding. `start` and `end` count bytes of the text as UTF-8."""

    code: str
    name: str
    start: int
    end: int
    line: int
    column: int
    path: str
    message: str
    exactness: Literal["cosmetic", "lossy"] | None = None
    stage: Literal["syntax", "schema"] | None = None
    replacement: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Resume:
    """Where a cut array stopped: its path, how many elements are whole, and the last of those."""

    path: str
    count: int
    last: Any


class Report:
    """A verdict with its reasons, read from the fields that `jmend --json` prints."""

    _fields: Mapping[str, Any]

    @property
    def verdict(self) -> Verdict:
        """The gate passes `accept` and `accept_after_repair`."""
        verdict: Verdict = self._fields.get("verdict", "reject")
        return verdict

    @property
    def is_accepted(self) -> bool:
        """Whether the gate passes it."""
        return self.verdict in ("accept", "accept_after_repair")

    @property
    def complete(self) -> bool:
        """False if the reply was cut off, or the response did not end normally."""
        return bool(self._fields.get("complete"))

    @property
    def flag(self) -> str | None:
        """The narrowest flag that would pass it, such as `--allow omitted-code@edit/code`."""
        return self._fields.get("flag")

    @property
    def _reason(self) -> str:
        """For a person: the feedback, with the way out."""
        way_out = f" (if that is as meant, give {self.flag})" if self.flag else ""
        return f"{self.feedback}{way_out}"

    @cached_property
    def records(self) -> list[Diagnostic]:
        """The first 1,000 repairs."""
        return self._diagnostics("records")

    @property
    def omitted(self) -> int:
        """How many more repairs there are. The verdict sees them all."""
        return int(self._fields.get("omitted", 0))

    @cached_property
    def findings(self) -> list[Diagnostic]:
        """The reasons for doubt that changed no byte."""
        return self._diagnostics("findings")

    @cached_property
    def notices(self) -> list[Diagnostic]:
        """What is worth showing, but is no reason to refuse."""
        return self._diagnostics("notices")

    @cached_property
    def objections(self) -> list[Diagnostic]:
        """Why the gate refuses: the first record of each rule it distrusts, and each such finding."""
        return self._diagnostics("objections")

    @property
    def feedback(self) -> str | None:
        """A short message for the model, unless it is accepted."""
        return self._fields.get("feedback")

    @property
    def resume(self) -> Resume | None:
        """Where a cut array stopped."""
        resume = self._fields.get("resume")
        return Resume(**resume) if resume else None

    def _diagnostics(self, name: str) -> list[Diagnostic]:
        return [Diagnostic(**fields) for fields in self._fields.get(name, ())]


class Attempt(Report):
    """One reply in a retry. `error` says why there was none, or why it could not be used."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = fields
        self.error: str | None = fields.get("error")

    def __repr__(self) -> str:
        return f"Attempt(verdict={self.verdict!r}, error={self.error!r})"


class Outcome(Report):
    """A repaired value with the verdict on it. `json` is None if there is none, or it is refused."""

    def __init__(self, json: str | None, report: str | None) -> None:
        self.json = json
        self._fields = _native.parse(report or "{}")

    @cached_property
    def value(self) -> Any:
        """The value as Python objects."""
        return None if self.json is None else _native.parse(self.json)

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Each reply in turn, if `retry_with` was asked for more than the first."""
        return [Attempt(fields) for fields in self._fields.get("attempts", ())]

    def __repr__(self) -> str:
        json = self.json if self.json is None or len(self.json) < 80 else self.json[:77] + "..."
        return f"Outcome(verdict={self.verdict!r}, json={json!r})"
