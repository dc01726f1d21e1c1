"""The one family of errors that a user can mend."""

from collections.abc import Collection, Iterable
from typing import Literal

from metrics_core.base.messages import Text, listed, msg

Question = Literal[
    "label",
    "positive",
    "score",
    "id",
    "cluster",
    "weight",
    "count",
    "amount",
    "encoding",
    "sheet",
    "decimal",
    "date_order",
    "date",
    "where",
    "prove_on",
    "all_rows",
    "model_column",
]


class InputError(ValueError):
    """Says what was found and what to do. `str(error)` is English, and `message` can be translated.

    `asks` names the choice that would settle it, and `column` the column that it is about.
    """

    def __init__(
        self, message: str, *, asks: Question | None = None, column: str | None = None
    ) -> None:
        super().__init__(message)
        self.message, self.asks, self.column = message, asks, column

    @property
    def is_on_reading(self) -> bool:
        """Whether it asks how the bytes become a table."""
        return self.asks in ("encoding", "sheet", "decimal", "date_order")


class NoCutoffError(InputError):
    """No cutoff meets all the limits."""


def quoted(value: object, longest: int = 60) -> str:
    """A user's name or value in quotation marks, made printable and cut to `longest`."""
    if isinstance(value, Text):  # one of Cutoff's own names, such as a sample's
        return msg("“{text}”", text=value)
    text = "".join(c if c.isprintable() else " " for c in str(value))
    return msg("“{text}”", text=text if len(text) <= longest else text[: longest - 1] + "…")


def listing(values: Iterable[object], most: int = 12) -> str:
    """Several names or values, cut short when there are many."""
    items = list(values)
    shown = listed(quoted(item) for item in items[:most])
    if len(items) <= most:
        return shown
    return msg("{names} and {n:,} more", names=shown, n=len(items) - most)


def given_twice(flag: str, first: object, second: object) -> InputError:
    """For an option that takes one value."""
    return InputError(
        msg(
            "{flag} is given twice, as {first} and as {second}. Give it once.",
            flag=flag,
            first=quoted(first),
            second=quoted(second),
        )
    )


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raises `InputError` unless the value is one of the choices, or None."""
    if value is not None and value not in choices:
        raise InputError(
            msg(
                "{name} cannot be {value}. Choose from {choices}.",
                name=name,
                value=quoted(value),
                choices=listing(choices, 30),
            )
        )
