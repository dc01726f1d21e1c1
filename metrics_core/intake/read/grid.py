"""From a grid of text to a table: find the header, name the columns, and set aside other lines.

Those are blanks, repeated headers, units, totals, metrics and notes. A line that is kept by mistake
is seen, as a case with no score or as a third outcome. A case that is dropped by mistake is not. So
a line stays whenever one of its cells is what a case would hold.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, cached_property, msg, quoted
from metrics_core.intake.table.classes import class_key
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.names import MISSING, SUBTOTAL_ROW, TOTAL_ROW, plain
from metrics_core.intake.table.numbers import Mark, decimal_mark, number
from metrics_core.intake.table.table import Layout, Table
from metrics_core.numeric import Array

HEAD_ROWS = 200
"""How many rows the layout is judged on."""
_HEADER_COLUMNS_JUDGED = 40
_CHARACTERS_JUDGED = 500
_TYPE = re.compile(
    r"continuous|discrete|nominal|numeric|categorical|string|bool(ean)?|integer|double|bigint|"
    r"(u?int|float)\d*|(n?varchar|decimal)(\(.*\))?|整数|小数|数値|文字列"
)
_TYPE_OR_NAME = re.compile(r"class|meta|weight|ignore|feature|input|text|number|time|date|[cdims]")
_RowKind = Literal["names", "data", "unsure", "other"]

Lines = Array | range
_TOP, _FOOT = 3, 20
"""How far from each end descriptions, totals and notes are looked for."""
_COLUMNS_JUDGED = 50
_METRIC = re.compile(
    r"((roc|pr|test|mean|balanced)[-_ ]?)?(au(ro|pr)?c|accuracy|acc|precision|recall|f1|gini|ks|"
    r"mcc|brier|log[-_ ]?loss|sensitivity|specificity|threshold|cut-?off|count|median|std|"
    r"genauigkeit|正解率|適合率|再現率)([-_ ]?(score|roc))?( ?[:=])?"
)


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's cells as text, column by column, before anything is made of them."""

    header: list[str]
    body: list[pa.ChunkedArray]
    lines: Array
    layout: Layout
    usual_mark: Mark | None = "."
    """The decimal mark to assume when neither the user nor any cell gives one."""
    strays: tuple[int, ...] = ()
    """The rows that fit neither the width nor the columns. Each is whole in its first cell."""


def no_rows(file: str) -> InputError:
    """The error for a file without data."""
    return InputError(msg("{file} has no rows of data.", file=quoted(file)))


@dataclass(frozen=True)
class _ColumnProfile:
    """What a column's cells are like, well below any title."""

    numeric: bool
    has_whole: bool
    seen: Counter[str]

    @classmethod
    def of(cls, body: tuple[str, ...], every: tuple[str, ...]) -> "_ColumnProfile":
        filled = [number(cell) for cell in body if plain(cell) not in MISSING]
        values = [value for value in filled if value is not None]
        has_whole = any(value % 1 == 0 for value in values)
        return cls(len(values) > len(filled) / 2, has_whole, Counter(map(class_key, every)))

    def vote(self, cell: str) -> int:
        """1 if the cell stands out from its column as a name would, −1 if it fits in, else 0."""
        if plain(cell) in MISSING:
            return 0
        if self.numeric:
            return 1 if number(cell) is None else -1
        if self.seen[class_key(cell)] > 1:
            return -1
        return int(len(self.seen) <= self.seen.total() / 2)


def find_header(rows: list[list[str]]) -> tuple[int | None, int]:
    """The index of the header row, if there is one, and of the first row of the body."""
    filled = {i: row for i, row in enumerate(rows) if not _is_empty(row)}
    if not filled:
        return None, len(rows)
    used = sorted({i for row in filled.values() for i, cell in enumerate(row) if cell.strip()})
    grid = [
        [row[i][:_CHARACTERS_JUDGED] if i < len(row) else "" for i in used[:_HEADER_COLUMNS_JUDGED]]
        for row in filled.values()
    ]
    # A header that is repeated further down must not pass for a common value.
    repeats = Counter(map(tuple, grid))
    once = [
        row
        for i, row in enumerate(grid)
        if not (_is_repeat(row, repeats, grid) and row in grid[:i])
    ]
    body = grid[len(grid) // 2 :]
    profiles = [
        _ColumnProfile.of(low, every)
        for low, every in zip(zip_longest(*body), zip_longest(*once), strict=True)
    ]
    usual = sorted(sum(bool(cell.strip()) for cell in row) for row in body)[len(body) // 2]
    kinds = [_row_kind(row, profiles, usual) for row in grid[:60]]

    first_data = next(
        (i for i, kind in enumerate(kinds) if kind == "data" and "names" not in kinds[i : i + 3]),
        len(kinds),
    )
    above = [i for i in range(first_data) if kinds[i] == "names"][::-1]
    above = above or [i for i in range(first_data) if kinds[i] == "unsure"]
    positions = list(filled)
    if not above:
        return None, positions[first_data if first_data < len(kinds) else 0]
    # Under the names may stand a row of units, or a stray word where a number belongs.
    header = (
        max(above, key=lambda i: _name_count(grid[i])) if first_data < len(kinds) else min(above)
    )
    start = positions[header] + 1
    while start < len(rows) and _is_empty(rows[start]):
        start += 1
    return positions[header], start


def _is_empty(row: list[str]) -> bool:
    """Blank, or a ruled line."""
    return all(re.fullmatch(r"\s*(:?[-=_+]{3,}:?)?\s*", cell) for cell in row)


def _is_repeat(row: list[str], repeats: Counter[tuple[str, ...]], grid: list[list[str]]) -> bool:
    has_numbers = any(number(cell) is not None for cell in grid[-1])
    return repeats[tuple(row)] > 1 and has_numbers and all(number(cell) is None for cell in row)


def _name_count(row: list[str]) -> int:
    """A row that gives each column's type or role, as Orange and some databases write, has none."""
    cells = [plain(cell) for cell in row if cell.strip()]
    if any(map(_TYPE.fullmatch, cells)) or all(map(_TYPE_OR_NAME.fullmatch, cells)):
        return 0
    return len({cell for cell in row if re.search(r"\w", cell) and not cell.startswith(("(", "["))})


def _row_kind(row: list[str], profiles: list[_ColumnProfile], usual: int) -> _RowKind:
    cells = [cell.strip() for cell in row]
    filled = sum(map(bool, cells))
    numbered = _numbered(cells, profiles)
    if numbered and len(numbered) == filled:
        return "names"
    votes = [profile.vote(cells[i]) for i, profile in enumerate(profiles) if i not in numbered]
    # An index column has no name, so a header may be one short.
    if filled < min(usual, max(2, usual * 0.6)) and not (filled == 1 and usual == 2 and cells[1]):
        return "data" if -1 in votes and 1 not in votes else "other"
    return "names" if sum(votes) > 0 else "data" if -1 in votes else "unsure"


def _numbered(cells: list[str], profiles: list[_ColumnProfile]) -> set[int]:
    """The cells that count 0, 1, 2… over columns of fractions, as pandas names bare columns."""
    run = [i for i, cell in enumerate(cells) if number(cell) is not None]
    counts_up = [cells[i] for i in run] == [str(n) for n in range(len(run))]
    over_fractions = any(profiles[i].numeric and not profiles[i].has_whole for i in run)
    return set(run) if counts_up and (over_fractions or not cells[0]) else set()


def tidy_table(grid: Grid, decimal: Mark | None, keep_rows: bool) -> Table:
    """The table in a grid, less the lines that are not data.

    `decimal` is the user's mark, if any. `keep_rows` spares every line that could be a case.
    """
    cells = [cell for column in grid.body[:50] for cell in column[:60].to_pylist()]
    mark = decimal or decimal_mark(cells) or grid.usual_mark
    columns = named_columns(grid.header, grid.body, grid.layout.file, mark)
    if not columns or not len(grid.lines):
        raise no_rows(grid.layout.file)
    whole = Table({c.name: c for c in columns}, grid.lines, (replace(grid.layout, decimal=mark),))
    keep = np.ones(len(whole), dtype=bool)
    set_aside: list[tuple[str, pd.DataFrame]] = []
    for reason, found in _non_data_rows(columns, grid.strays, keep_rows):
        if (rows := found & keep).any():
            set_aside.append((reason, whole.frame(np.flatnonzero(rows))))
            keep &= ~rows
    if not keep.any():
        raise no_rows(grid.layout.file)
    return replace(whole.part(keep), set_aside=tuple(set_aside))


def named_columns(
    header: list[str], body: list[pa.ChunkedArray], file: str, mark: Mark | None
) -> list[Column]:
    """Give every column a name of its own, and drop those with neither name nor content."""
    columns: dict[str, Column] = {}
    for index, data in enumerate(body):
        given = " ".join(header[index].split()).strip('\ufeff"') if index < len(header) else ""
        given = given.removeprefix("# ") if index == 0 else given
        # Decisions name their columns, so this stand-in is the same in every language.
        name = base = given or f"Column {index + 1}"
        copy = 1
        while name in columns:
            name = f"{base} ({(copy := copy + 1)})"
        unnamed = not given or given.startswith(("Unnamed: ", "__index_level_"))
        column = Column(name, data, file, mark, unnamed, header=header[index] if given else None)
        if given or not _is_blank(column).all():
            columns[name] = column
    return list(columns.values())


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
    def is_out_of_place(self) -> bool:
        """Words of a kind that the column does not otherwise hold."""
        if not self.is_rare_word or self.column.vector_length:
            return False
        if self.column.is_numeric:
            return not (self.column.is_id and re.fullmatch(r"\S*\d\S*", self.text))
        if self.is_among_classes:
            return plain(self.text) not in map(plain, self.others)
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
            return not self.is_out_of_place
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


def _is_blank(column: Column) -> Array:
    return pc.equal(column.text, "").to_numpy()


def _non_data_rows(
    columns: list[Column], strays: tuple[int, ...], keep_rows: bool
) -> Iterator[tuple[str, Array]]:
    """Each reason, as a message, with its rows. `keep_rows` spares all that could be cases."""
    blank = np.ones(len(columns[0].data), dtype=bool)
    for column in columns:
        if blank.any():
            blank &= _is_blank(column)
    stray = np.zeros_like(blank)
    stray[list(strays)] = True
    passed = blank | stray
    filled: Lines = np.flatnonzero(~passed) if passed.any() else range(len(blank))
    if len(columns) == 1 and len(filled):
        # A gap in a lone column is a missing value, and holds its place for a join by position.
        blank[: None if keep_rows else filled[-1]] = False
    yield msg("blank line"), blank
    if not keep_rows:
        yield msg("stray line"), stray
    yield msg("repeated header"), _repeated_headers(columns)
    yield msg("totals row"), _subtotals(columns[0])
    judged = columns[:_COLUMNS_JUDGED]
    for row, reason, is_sure in (*_footer_rows(judged, filled), *_description_rows(judged, filled)):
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
    return pc.match_substring_regex(first.text, SUBTOTAL_ROW).to_numpy()


def _cells(columns: list[Column], row: int) -> list[_Cell]:
    cells = (_Cell(column, row, column.text[row].as_py()) for column in columns)
    return [cell for cell in cells if plain(cell.text) not in MISSING]


def _description_rows(columns: list[Column], filled: Lines) -> Iterator[tuple[int, str, bool]]:
    """Units, types or roles under the header: all out of place, some where numbers belong."""
    is_over_numbers = False
    for row in map(int, filled[: min(_TOP, len(filled) // 3)]):
        cells = _cells(columns, row)
        if not cells or not all(cell.is_out_of_place for cell in cells):
            return
        is_over_numbers = is_over_numbers or any(cell.column.is_numeric for cell in cells)
        if not is_over_numbers or len(columns) == 1:
            return
        yield row, msg("column description"), False


def _footer_rows(columns: list[Column], filled: Lines) -> Iterator[tuple[int, str, bool]]:
    """Walk up from the last line for as long as it is no case. Says too whether that is sure."""
    doubtful: list[int] = []  # notes if a total stands above them, and otherwise perhaps cases
    for row in map(int, filled[:0:-1][:_FOOT]):
        cells = _cells(columns, row)
        has_gap = len(cells) < len(columns)
        if not cells:
            return
        if _is_total(cells, has_gap):
            yield row, msg("totals row"), True
            yield from ((below, msg("footnote"), False) for below in doubtful)
            doubtful.clear()
        elif _is_metric(cells):
            yield row, msg("summary row"), True
        elif _is_like_a_case(cells, len(columns)):
            return
        elif not doubtful and (reason := _remark_kind(cells, columns, filled)):
            yield row, reason, False
        elif has_gap or all(cell.value is None for cell in cells):
            doubtful.append(row)
        else:
            return


def _is_like_a_case(cells: list[_Cell], width: int) -> bool:
    """Its first cell alone does not settle it, since a note can look like an id."""
    has_figures = width == 1 or any(cell.value is not None for cell in cells)
    if has_figures and not cells[0].is_out_of_place:
        return True
    return any(cell.marks_a_case for cell in cells[1:])


def _remark_kind(cells: list[_Cell], columns: list[Column], filled: Lines) -> str | None:
    """What a line is that starts with words out of place, if it is no case."""
    first = cells[0]
    if not first.is_out_of_place:
        return None
    if len(cells) == 1:
        is_note = _is_note(first, columns) or first.row - 1 not in filled
        return msg("footnote") if is_note else None
    return msg("summary row") if any(_is_rare_gap(c, first.row) for c in columns) else None


def _is_total(cells: list[_Cell], has_gap: bool) -> bool:
    if any(TOTAL_ROW.fullmatch(plain(c.text)) and c.is_rare_word for c in cells):
        # A customer can be called Total, and then has an outcome of 1 where a sum would be more.
        flags = (cell for cell in cells if cell.value in (0, 1) and cell.is_among_flags)
        return not any(np.nansum(c.column.sample_values) > 2 and not c.is_sum(0) for c in flags)
    sums = (cell for cell in cells if (cell.value or 0) > 1 and not cell.column.is_id)
    # On a full line a sum could be chance, so there it counts only under a column of 0 and 1.
    adds_up = any(c.is_sum(2) if c.is_among_flags else has_gap and c.is_sum(3) for c in sums)
    return adds_up and not any(cell.marks_a_case for cell in cells)


def _is_metric(cells: list[_Cell]) -> bool:
    name, *figures = cells
    return (
        bool(figures and _METRIC.fullmatch(plain(name.text)))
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
    blank = _is_blank(column)
    return bool(blank[row]) and not blank[: max(row - _FOOT, row // 2)].any()
