"""A file before it is read, and the table it becomes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from metrics_core.base import Candidate, Finding, InputError, Question, listing, msg, quoted
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.dates import DateOrder
from metrics_core.intake.table.limits import MAX_BYTES, check_bytes
from metrics_core.intake.table.names import plain
from metrics_core.intake.table.numbers import Mark
from metrics_core.numeric import Array, from_percent

CASE_COUNT = "cutoff_case_count"
"""The one column that is read as counts without being named."""


@dataclass(frozen=True, eq=False)
class Source:
    """A file's bytes. The name is only ever shown: the bytes say what kind of file it is."""

    name: str
    data: bytes = field(repr=False)

    @classmethod
    def from_path(cls, path: str | Path) -> "Source":
        """Read a file's bytes. Raises `InputError` if it is unreadable or too large."""
        file = Path(path)
        try:
            check_bytes(file.stat().st_size, file.name)
            with file.open("rb") as stream:
                return cls(file.name, stream.read(MAX_BYTES + 1))
        except OSError as error:
            message = msg("Cannot read {path}: {why}.", path=quoted(path, 200), why=error.strerror)
            raise InputError(message) from None


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is None is worked out from it."""

    encoding: str | None = None
    sheet: str | None = None
    decimal: Mark | None = None
    date_order: DateOrder | None = None
    """Whether 01/02/2024 has the day ("dmy") or the month ("mdy") first, if no date shows it."""
    sheets: tuple[tuple[str, str], ...] = ()
    """Pairs of a file's name and its sheet, which for that file take the place of `sheet`."""

    def sheet_of(self, file: str) -> str | None:
        """The sheet that was chosen for a file, if any."""
        return dict(self.sheets).get(file, self.sheet)

    def with_answer(self, answer: Candidate) -> "Reading":
        """With the answer to a question, if that is about a sheet."""
        return self.with_sheet(*answer.change["sheet"]) if "sheet" in answer.change else self

    def with_sheet(self, file: str, sheet: str | None) -> "Reading":
        """With one file's sheet chosen, or with None left to be worked out."""
        chosen = dict(self.sheets) | {file: sheet or ""}
        return replace(self, sheets=tuple(sorted(pair for pair in chosen.items() if pair[1])))


@dataclass(frozen=True)
class Layout:
    """How one file was read."""

    file: str
    kind: Literal["text", "workbook", "Parquet", "JSON Lines", "frame"]
    encoding: str | None = None
    separator: str | None = None
    decimal: Mark | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_line: int | None = None
    """The line that holds the column names, if one does."""


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of one file or frame, or of several joined, with how they were read."""

    columns: dict[str, Column]
    lines: Array
    """Where each row stands in the file, counting from 1."""
    layouts: tuple[Layout, ...]
    set_aside: tuple[tuple[str, pd.DataFrame], ...] = ()
    """Lines that are not data, such as totals: a message that says why, and the rows by line."""
    findings: tuple[Finding, ...] = ()
    joined_on: str | None = None
    """The id that several files were joined by."""
    id_choices: tuple[str, ...] = ()
    """The columns that they could be joined by, as the files themselves name them."""
    edges: tuple[float, ...] = ()
    """If it was a table of bands: where each band starts, and where the last one ends."""
    aliases: dict[str, str] = field(default_factory=dict)
    """That table's own columns, by their plain names, each with the one that took its place."""

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {len(self):,} rows × {len(self.columns):,} columns>"

    @property
    def name(self) -> str:
        """The names of its files, joined by " + "."""
        return " + ".join(layout.file for layout in self.layouts)

    def find(self, name: str) -> Column | None:
        """The column of that name, forgiving case and spacing where that is unambiguous."""
        if name in self.columns:
            return self.columns[name]
        name = self.aliases.get(plain(name), name)
        alike = [column for column in self.columns.values() if plain(column.name) == plain(name)]
        return alike[0] if len(alike) == 1 else None

    def column(self, name: str, asks: Question | None = None) -> Column:
        """As `find`, but a missing column is an `InputError` that asks the question `asks`."""
        if column := self.find(name):
            return column
        message = msg(
            "There is no column {column} in {file}. Its columns are {columns}.",
            column=quoted(name),
            file=quoted(self.name),
            columns=listing(self.columns, 30),
        )
        if self.edges:
            message = msg(
                "{file} is a table of score bands, so {column} is not used. It is read as the "
                "columns {columns}.",
                column=quoted(name),
                file=quoted(self.name),
                columns=listing(self.columns),
            )
        raise InputError(message, asks=asks)

    def edges_as(self, form: str | None) -> tuple[float, ...]:
        """`edges` on the scale of a score that is read in this form."""
        edges = np.array(self.edges)
        return tuple((from_percent(edges) if form == "percent" else edges).tolist())

    def with_date_order(self, order: DateOrder | None) -> "Table":
        """With the order of day and month to assume in every column. None changes nothing."""
        if order is None:
            return self
        columns = {name: replace(c, date_order=order) for name, c in self.columns.items()}
        return replace(self, columns=columns)

    def renamed(self, wanted: Iterable[str | None]) -> "Table":
        """With columns called exactly as wanted, where they differ only in case or spacing."""
        return self.with_names({c.name: name for name in wanted if name and (c := self.find(name))})

    def with_names(self, names: Mapping[str, str]) -> "Table":
        """With each column that is a key of `names` renamed to its value."""
        if all(old == new for old, new in names.items()):
            return self
        columns = (replace(c, name=names.get(c.name, c.name)) for c in self.columns.values())
        return replace(self, columns={column.name: column for column in columns})

    def part(self, kept: Array) -> "Table":
        """Only the rows in a mask."""
        if kept.all():
            return self
        mask = pa.array(kept)
        columns = {name: replace(c, data=c.data.filter(mask)) for name, c in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[kept])

    def frame(self, rows: Array | None = None) -> pd.DataFrame:
        """The rows at these positions as they were saved, indexed by line number."""
        table = pa.table({name: column.data for name, column in self.columns.items()})
        frame = (table if rows is None else table.take(rows)).to_pandas(types_mapper=pd.ArrowDtype)
        return frame.set_axis(self.lines if rows is None else self.lines[rows])
