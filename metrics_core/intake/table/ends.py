"""Scores beyond what could be measured, such as <0.6 and −inf, and the numbers that stand in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from metrics_core.intake.table.numbers import Mark, Numbers, number
from metrics_core.numeric import Array, multiples, round_step

StandIns = tuple[float | None, float | None]
"""The numbers for the lowest and for the highest cells, where there are any."""


@dataclass(frozen=True)
class Spelling:
    """The cells that mean one score, told in a way that SQL and a spreadsheet can follow."""

    words: tuple[str, ...]
    """Whole cells, as `cell_key` gives them."""
    signs: tuple[str, ...] = ()
    """First characters, unless the cell ends in one of `CLOSERS`, as <NA> does."""

    def __contains__(self, cell: str) -> bool:
        key = cell_key(cell)
        return key in self.words or (key.startswith(self.signs) and not key.endswith(CLOSERS))


CLOSERS = (">", "＞")
ENDS = (
    Spelling(("-inf", "-infinity", "-∞", "−inf", "−∞"), tuple("<≤≦＜")),
    Spelling(("inf", "+inf", "infinity", "+infinity", "∞", "+∞"), tuple(">≥≧＞")),
)
"""The lowest, then the highest."""


def cell_key(cell: str) -> str:
    """Without the spaces around it, and with A to Z in lower case."""
    return cell.strip(" ").encode().lower().decode()


def is_end(cell: str) -> bool:
    """Whether a cell is a limit or an infinity.

    >>> is_end("< 0,6"), is_end("-Inf"), is_end("<NA>")
    (True, True, False)
    """
    return any(cell in end for end in ENDS)


@dataclass(frozen=True, eq=False)
class Ends:
    """The cells of a column that lie below or above all that it measures."""

    rows: tuple[Array, ...]
    """A mask for each of `ENDS`."""
    limits: tuple[float, ...]
    """The numbers that they name."""

    @classmethod
    def of(cls, data: pa.ChunkedArray, unreadable: Array, mark: Mark) -> "Ends | None":
        """None if there are none. Only the cells that are no numbers are looked at."""
        if not unreadable.any():
            return None
        encoded = data.filter(unreadable).cast(pa.string()).combine_chunks().dictionary_encode()
        cells, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        rows = np.zeros((len(ENDS), len(data)), dtype=bool)
        rows[:, unreadable] = np.array([[cell in end for cell in cells] for end in ENDS])[:, codes]
        limits = (number(cell.strip()[1:].lstrip("=＝"), mark) for cell in filter(is_end, cells))
        finite = tuple(one for one in limits if one is not None and np.isfinite(one))
        return cls(tuple(rows), finite) if rows.any() else None

    @property
    def either(self) -> Array:
        """A mask of both kinds."""
        return self.rows[0] | self.rows[1]

    def stand_ins(self, numbers: Numbers, most: float | None = None) -> StandIns:
        """There are none for bands such as <25, 25-34 and >65, which measure next to nothing.

        `most` says that the scores run from 0 to that.
        """
        values = numbers.values[~np.isnan(numbers.values)]
        if len(values) < max(1, (numbers.unreadable & ~self.either).sum()):
            return None, None
        if values.min() >= 0 and values.max() <= 1 and all(0 < one < 1 for one in self.limits):
            most = most or 1
        low, high = beyond(values, self.limits, most)
        return low if self.rows[0].any() else None, high if self.rows[1].any() else None

    def filled(self, numbers: Numbers, stand_ins: StandIns) -> Numbers:
        """The numbers with these cells read."""
        values, unreadable = numbers.values.copy(), numbers.unreadable.copy()
        for rows, value in zip(self.rows, stand_ins, strict=True):
            if value is not None:
                values[rows], unreadable[rows] = value, False
        return Numbers(values, unreadable)


def beyond(values: Array, marks: Sequence[float], most: float | None) -> tuple[float, float]:
    """Round numbers a little under and over all the values and marks.

    Positive scores stay at 0 or more, and those under 100 stay so. Where scores run from 0 to
    `most`, the numbers go at most halfway to those ends, and so tie with a score that lies on one.

    >>> beyond(np.array([0.7, 5.2]), [0.6, 6], None), beyond(np.array([0.05, 0.99]), [], 1)
    ((0.0, 7.0), (0.025, 0.995))
    """
    known = values[~np.isnan(values)]
    found = [*marks, *(float(str(end(known))) for end in (np.min, np.max) if len(known))] or [0]
    low, high = (float(np.clip(end(found), 0, most)) if most else end(found) for end in (min, max))
    step = round_step(high / 5 - low / 5 or abs(high) or 1)
    under, over = multiples(step, low - float(step) / 2, high + float(step) / 2)[[0, -1]]
    if low > 0 or most:
        under = max(under, low / 2 if most else 0)
    if most or high < 100 <= over:
        over = min(over, round((high + (most or 100)) / 2, 15))
    largest = float(np.finfo(values.dtype).max)
    return max(float(under), -largest), min(float(over), largest)
