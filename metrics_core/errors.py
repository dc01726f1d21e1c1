"""The one family of errors that a user can mend."""

from collections.abc import Iterable
from typing import Literal

Question = Literal["label", "positive", "score", "id", "encoding", "sheet", "decimal"]


class InputError(ValueError):
    """Says what was found and what to do.

    `asks` names the choice that would settle it, and `column` the column that it is about.
    """

    def __init__(
        self, message: str, *, asks: Question | None = None, column: str | None = None
    ) -> None:
        super().__init__(message)
        self.asks, self.column = asks, column


class NoCutoffError(InputError):
    """No cutoff meets all the limits."""


def quoted(value: object, longest: int = 60) -> str:
    """A user's name or value, fit to stand in a message."""
    text = "".join(c if c.isprintable() else " " for c in str(value))
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def listing(values: Iterable[object], most: int = 12) -> str:
    """Several names or values, cut short when there are many."""
    items = list(values)
    shown = ", ".join(quoted(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"
