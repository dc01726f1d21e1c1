"""From a grid of text to a table: name the columns, and set aside the lines that are not data."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.read.not_data import is_blank, not_data
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.numbers import Mark, decimal_mark
from metrics_core.intake.table.table import Layout, Table
from metrics_core.numeric import Array


@dataclass(frozen=True, eq=False)
class Grid:
    """A file's cells as text, column by column, before anything is made of them."""

    header: list[str]
    body: list[pa.ChunkedArray]
    lines: Array
    layout: Layout
    usual_mark: Mark | None = "."
    """The decimal mark to assume when neither the user nor any cell gives one."""


def no_rows(file: str) -> InputError:
    return InputError(msg("{file} has no rows of data.", file=quoted(file)))


def tidy_table(grid: Grid, decimal: Mark | None, keep_rows: bool) -> Table:
    cells = [cell for column in grid.body[:50] for cell in column[:60].to_pylist()]
    mark = decimal or decimal_mark(cells) or grid.usual_mark
    columns = named_columns(grid.header, grid.body, grid.layout.file, mark)
    if not columns or not len(grid.lines):
        raise no_rows(grid.layout.file)
    whole = Table({c.name: c for c in columns}, grid.lines, (replace(grid.layout, decimal=mark),))
    keep = np.ones(len(whole), dtype=bool)
    set_aside: list[tuple[str, pd.DataFrame]] = []
    for reason, found in not_data(columns, keep_rows):
        if (rows := found & keep).any():
            set_aside.append((reason, whole.frame(np.flatnonzero(rows))))
            keep &= ~rows
    if not keep.any():
        raise no_rows(grid.layout.file)
    if keep.all():
        return whole
    kept = {c.name: replace(c, data=c.data.filter(keep)) for c in columns}
    return Table(kept, whole.lines[keep], whole.layouts, tuple(set_aside))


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
        if given or not is_blank(column).all():
            columns[name] = column
    return list(columns.values())
