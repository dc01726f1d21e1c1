"""A later file with the same columns, put under a table as the rows to prove on."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.intake.conditions import Condition
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.limits import check_cells
from metrics_core.intake.table.table import Table

FROM_FILE = "cutoff_rows"
"""The column that tells the two files' rows apart."""
IN_HOLDOUT_FILE = Condition(FROM_FILE, "=", ("proof",))


def with_holdout_rows(table: Table, later: Table) -> Table:
    """Both files' rows, to be read with `prove_on=(IN_PROOF_FILE,)`.

    A column that the later file lacks is blank there, and one that it alone has is dropped.
    """
    if not any(later.find(name) for name in table.columns):
        raise InputError(
            msg(
                "{later} has none of the columns of {file}, which are {columns}. To prove on it, "
                "give it the same names.",
                later=quoted(later.name),
                file=quoted(table.name),
                columns=listing(table.columns),
            )
        )
    check_cells((len(table) + len(later)) * len(table.columns), later.name)
    columns = {
        name: _stacked(column, later.find(name), len(later))
        for name, column in table.columns.items()
    }
    marks = [pa.repeat("first", len(table)), pa.repeat(IN_HOLDOUT_FILE.values[0], len(later))]
    return replace(
        table,
        columns=columns | {FROM_FILE: Column(FROM_FILE, pa.chunked_array(marks))},
        lines=np.concatenate([table.lines, later.lines]),
        layouts=table.layouts + later.layouts,
        set_aside=table.set_aside + later.set_aside,
        findings=table.findings + later.findings,
    )


def _stacked(top: Column, bottom: Column | None, rows: int) -> Column:
    if bottom is None:
        parts = [top.data, pa.chunked_array([pa.nulls(rows, top.data.type)])]
    elif top.data.type == bottom.data.type and top.file_mark == bottom.file_mark:
        parts = [top.data, bottom.data]
    elif top.is_numeric and bottom.is_numeric and not top.is_id:
        # Each file's numbers are read by its own decimal mark, and in the first one's precision.
        kind = top.numbers.values.dtype
        values = (column.numbers.values.astype(kind) for column in (top, bottom))
        parts = [pa.chunked_array([pa.array(one, from_pandas=True)]) for one in values]
    else:
        parts = [top.text, bottom.text]
    return replace(top, data=pa.chunked_array([*parts[0].chunks, *parts[1].chunks]))
