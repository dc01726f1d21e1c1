"""A guess too weak to take on trust, with the answers that would settle it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

from metrics_core.base import Finding, InputError, Question, quoted
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table.column import Column

Subject = Literal["label", "positive", "score", "direction", "rows"]

_SHOWN = 4


@dataclass(frozen=True, eq=False)
class Candidate:
    """One answer, to be taken with one click."""

    title: str
    """A message that names the answer, fit for a button."""
    change: Mapping[str, Any]
    """Fields of `Roles`. Conditions under `where` are added to those already there."""
    column: str | None = None
    examples: tuple[str, ...] = ()
    """A few of the column's values."""
    evidence: str = ""
    """Sentences on what speaks for it."""

    @classmethod
    def of(cls, column: Column, change: Mapping[str, Any], evidence: str = "") -> "Candidate":
        return cls(
            quoted(column.name), change, column.name, tuple(column.examples[:_SHOWN]), evidence
        )

    def applied_to(self, asked: Roles) -> Roles:
        """The roles that were asked for, with this answer. What they left open is guessed anew."""
        where = tuple(dict.fromkeys((*asked.where, *self.change.get("where", ()))))
        return replace(asked, **{**self.change, "where": where})


@dataclass(frozen=True, eq=False)
class Doubt:
    role: Subject
    reason: str
    candidates: tuple[Candidate, ...]
    """Likeliest first."""
    column: str | None = None
    """The column that was taken, or that the doubt is about."""
    margin: float | None = None
    """The lead of the guess over the runner-up, in points of evidence, where both were weighed."""

    @property
    def finding(self) -> Finding:
        return Finding("roles_unsure", self.reason, self.column)


class UnsureError(InputError):
    """There is no reasonable guess, but there are answers to offer."""

    def __init__(self, doubt: Doubt, asks: Question) -> None:
        super().__init__(doubt.reason, asks=asks, column=doubt.column)
        self.doubt = doubt


Note = Finding | Doubt
"""What a guess has to say for itself."""
