"""Lines of a table that are not cases: blanks, headers again, units, totals, metrics and notes.

A line that is kept by mistake is seen, as a case with no score or as a third outcome. A case that
is dropped by mistake is not. So a line stays whenever one of its cells is what a case would hold.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from metrics_core.base import InputError, cached_property, msg
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.numbers import number
from metrics_core.numeric import Array

Lines = Array | range
_TOP, _FOOT = 3, 20
"""How far from each end such lines are looked for."""
_COLUMNS_JUDGED = 50
_METRIC = re.compile(
    r"((roc|pr|test|mean|balanced)[-_ ]?)?(au(ro|pr)?c|accuracy|acc|precision|recall|f1|gini|ks|"
    r"mcc|brier|log[-_ ]?loss|sensitivity|specificity|threshold|cut-?off|count|median|std|"
    r"genauigkeit|正解率|適合率|再現率)([-_ ]?(score|roc))?( ?[:=])?"
)


@dataclass(frozen=True, eq=False)
class _Cell:
    """A filled cell, seen against the rest of its column."""

    column: Column
    row: int
    text: str

    @cached_property
    def value(self) -> float | None:
        return number(self.text)

    @cached_property
    def others(self) -> list[str]:
        return [cell for cell in self.column.examples if cell != self.text]

    @cached_property
    def is_rare_word(self) -> bool:
        if self.value is not None:
            return False
        return pc.sum(pc.equal(self.column.text, self.text)).as_py() == 1

    @cached_property
    def is_stranger(self) -> bool:
        """Words of a kind that the column does not otherwise hold."""
        if not self.is_rare_word or self.column.vector_length:
            return False
        if self.column.is_numeric:
            return not (self.column.is_id and re.fullmatch(r"\S*\d\S*", self.text))
        if self.is_among_classes:
            return names.plain(self.text) not in map(names.plain, self.others)
        is_coded = sum(bool(re.search(r"\d", cell)) for cell in self.others) > len(self.others) / 2
        if is_coded and not re.search(r"\d", self.text):
            return True
        return _is_remark(self.text) and sum(map(_is_remark, self.others)) <= len(self.others) / 4

    @property
    def is_among_classes(self) -> bool:
        return self.column.distinct_in_sample <= min(12, len(self.column.data) / 2)

    @property
    def is_among_flags(self) -> bool:
        values = {number(cell) for cell in self.others} - {None}
        return bool(values) and values <= {0, 1}

    @property
    def marks_a_case(self) -> bool:
        """An id, a class or a flag like those on other lines."""
        if self.value is None:
            return not self.is_stranger
        if self.column.is_id:
            return self.value != self.row and not self.is_sum(least=10)
        return self.is_among_flags and self.value in (0, 1)

    def is_sum(self, least: int) -> bool:
        """Whether it adds up the numbers above it, of which at least so many are positive."""
        try:
            values = self.column.numbers.values
        except InputError:
            return False
        above = values[: self.row]
        adds_up = math.isclose(values[self.row], np.nansum(above), rel_tol=1e-3)
        return adds_up and int((above > 0).sum()) >= least


def _is_remark(text: str) -> bool:
    return bool(re.match(r"[*#(※`]|.*:(\s|$)|.*：|(\S+\s+){5}|\d+ rows? ", text))


def is_blank(column: Column) -> Array:
    return pc.equal(column.text, "").to_numpy()


def not_data(columns: list[Column], keep_rows: bool) -> Iterator[tuple[str, Array]]:
    """Each reason, as a message, with its rows. `keep_rows` spares all that could be cases."""
    blank = np.ones(len(columns[0].data), dtype=bool)
    for column in columns:
        if blank.any():
            blank &= is_blank(column)
    filled: Lines = np.flatnonzero(~blank) if blank.any() else range(len(blank))
    if len(columns) == 1 and len(filled):
        # A gap in a lone column is a missing value, and holds its place for a join by position.
        blank[: None if keep_rows else filled[-1]] = False
    yield msg("blank line"), blank
    yield msg("repeated header"), _repeated_headers(columns)
    yield msg("totals row"), _subtotals(columns[0])
    judged = columns[:_COLUMNS_JUDGED]
    for row, reason, is_sure in (*_foot(judged, filled), *_top(judged, filled)):
        if is_sure or not keep_rows:
            rows = np.zeros_like(blank)
            rows[row] = True
            yield reason, rows


def _repeated_headers(columns: list[Column]) -> Array:
    named = [column for column in columns if not column.unnamed]
    repeated = np.full(len(columns[0].data), any(number(c.name) is None for c in named))
    for column in named:
        if repeated.any():
            written = str(column.header).strip().lstrip("\ufeff")
            # Each of several files put end to end may begin with a byte order mark.
            same = (pc.equal(column.text, mark + written) for mark in ("", "\ufeff"))
            repeated &= pc.or_(*same).to_numpy()
    return repeated


def _subtotals(first: Column) -> Array:
    if first.is_numeric and all(number(cell) is not None for cell in first.examples):
        return np.zeros(len(first.data), dtype=bool)
    return pc.match_substring_regex(first.text, names.SUBTOTAL_ROW).to_numpy()


def _cells(columns: list[Column], row: int) -> list[_Cell]:
    cells = (_Cell(column, row, column.text[row].as_py()) for column in columns)
    return [cell for cell in cells if names.plain(cell.text) not in names.MISSING]


def _top(columns: list[Column], filled: Lines) -> Iterator[tuple[int, str, bool]]:
    """Units, types or roles under the header: only strangers, and some where numbers belong."""
    described = False
    for row in map(int, filled[: min(_TOP, len(filled) // 3)]):
        cells = _cells(columns, row)
        if not cells or not all(cell.is_stranger for cell in cells):
            return
        described = described or any(cell.column.is_numeric for cell in cells)
        if not described or len(columns) == 1:
            return
        yield row, msg("column description"), False


def _foot(columns: list[Column], filled: Lines) -> Iterator[tuple[int, str, bool]]:
    """Walk up from the last line for as long as it is no case. Says too whether that is sure."""
    for row in map(int, filled[:0:-1][:_FOOT]):
        cells = _cells(columns, row)
        has_gap = len(cells) < len(columns)
        if not cells:
            return
        if _is_total(cells, has_gap):
            yield row, msg("totals row"), True
        elif _is_metric(cells):
            yield row, msg("summary row"), True
        elif not cells[0].is_stranger or any(cell.marks_a_case for cell in cells):
            return
        elif len(cells) == 1 and (_is_note(cells[0], columns) or row - 1 not in filled):
            yield row, msg("footnote"), False
        elif len(cells) > 1 and any(_is_rare_gap(c, row) for c in columns):
            yield row, msg("summary row"), False
        else:
            return


def _is_total(cells: list[_Cell], has_gap: bool) -> bool:
    if any(names.TOTAL_ROW.fullmatch(names.plain(c.text)) and c.is_rare_word for c in cells):
        # A customer can be called Total, and then has an outcome of 1 where a sum would be more.
        return not any(c.value in (0, 1) and c.is_among_flags and _is_short(c) for c in cells)
    sums = (cell for cell in cells if (cell.value or 0) > 1 and not cell.column.is_id)
    # On a full line a sum could be chance, so there it counts only under a column of 0 and 1.
    adds_up = any(c.is_sum(2) if c.is_among_flags else has_gap and c.is_sum(3) for c in sums)
    return adds_up and not any(cell.marks_a_case for cell in cells)


def _is_short(cell: _Cell) -> bool:
    return np.nansum(cell.column.sample_values) > 2 and not cell.is_sum(0)


def _is_metric(cells: list[_Cell]) -> bool:
    name, *figures = cells
    return (
        bool(figures and _METRIC.fullmatch(names.plain(name.text)))
        and name.is_rare_word
        and all(cell.value is not None and not cell.marks_a_case for cell in figures)
    )


def _is_note(cell: _Cell, columns: list[Column]) -> bool:
    """Words alone on a line. In a column of words they must be a phrase, not an id or a class."""
    if cell.column is not columns[0]:
        return False
    is_phrase = " " in cell.text or _is_remark(cell.text)
    return cell.column.is_numeric or (len(columns) > 1 and is_phrase)


def _is_rare_gap(column: Column, row: int) -> bool:
    """Whether the column is blank on this line, though never above the foot."""
    blank = is_blank(column)
    return bool(blank[row]) and not blank[: max(row - _FOOT, row // 2)].any()
