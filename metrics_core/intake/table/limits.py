"""How much input is accepted. Each limit is checked before the memory is spent."""

import time

from metrics_core.base import InputError, msg, quoted, together

MAX_BYTES = 1024**3
MAX_COLUMNS = 2000
MAX_CELLS = 250_000_000
MAX_SHEET_CELLS = 100_000_000
"""The most that calamine will hold."""
MAX_LINE = 8 * 1024**2
MAX_MODELS = 20
MAX_WORKBOOK_SECONDS = 300


class TooLargeError(InputError):
    """A file, or one sheet of it, is past a limit."""


def too_large(fact: str) -> TooLargeError:
    """The error for a limit that was passed: `fact`, followed by what to do about it."""
    cure = msg("Keep only the columns you need, or count the rows first with “cutoff aggregate”.")
    return TooLargeError(together([fact, cure]))


def check_bytes(size: int, name: str, *, unpacked: bool = False) -> None:
    """Refuse the file `name` if `size` bytes are too many."""
    if size > MAX_BYTES:
        raise too_large(
            msg("{file} unpacks to more than the limit of 1 GB.", file=quoted(name))
            if unpacked
            else msg("{file} holds more than the limit of 1 GB.", file=quoted(name))
        )


def seconds_left(deadline: float) -> float:
    """The seconds until a `time.monotonic()` deadline. Raises `TimeoutError` if none are left."""
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def check_columns(columns: int, name: str) -> None:
    """Refuse the file `name` if it has too many columns."""
    if columns > MAX_COLUMNS:
        raise TooLargeError(
            msg(
                "{file} has {n:,} columns, and the limit is {limit:,}. "
                "Keep the outcome, the scores and the columns to group by.",
                file=quoted(name),
                n=columns,
                limit=MAX_COLUMNS,
            )
        )


def check_cells(cells: int, name: str, limit: int = MAX_CELLS) -> None:
    """Refuse the file `name` if it has more cells than `limit`."""
    if cells > limit:
        raise too_large(
            msg(
                "{file} spans {n:,} cells, and the limit is {limit:,}.",
                file=quoted(name),
                n=cells,
                limit=limit,
            )
        )


def check_models(models: int) -> None:
    """Refuse more than `MAX_MODELS` models."""
    if models > MAX_MODELS:
        raise InputError(
            msg(
                "There are {n:,} score columns, and the limit is {limit} models. "
                "Choose the ones to use.",
                n=models,
                limit=MAX_MODELS,
            ),
            asks="score",
        )
