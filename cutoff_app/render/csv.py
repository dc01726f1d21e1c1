"""Lists of rows to hand over, as CSV that a spreadsheet opens properly and does not run."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.choice import Action
from metrics_core.decision import Applied, header_of
from metrics_core.intake import Table
from metrics_core.numeric import Array
from metrics_core.study import Decision, Study


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A frame as CSV, without its index."""
    columns = (
        cells if cells.dtype.kind in "fiub" else cells.astype("string")
        for _, cells in frame.items()
    )
    arrays = [pa.chunked_array(pa.array(cells)) for cells in columns]
    return write_csv([str(name) for name in frame.columns], arrays)


def decided_csv(
    decision: Decision, table: Table, applied: Applied, *, ranked: bool = False
) -> bytes:
    """Every row and column as it was, then `flagged`, `action`, and `tier` if there are tiers."""
    added = applied.columns(decision.wording, table.columns)
    columns = [*(column.data for column in table.columns.values()), *added.values()]
    if ranked:
        order = decision.best_first(applied)
        columns = [data.take(order) for data in columns]
    return write_csv([*_headers(table), *added], columns)


def shortlist_rows(action: Action, study: Study) -> pd.DataFrame:
    """Whom the policy sends one way, best first, within its limits."""
    rows = study.predictions.frame(study.plan.column, study.evaluate().shortlist(action).rows)
    return rows.set_axis(_headers(study.predictions.table), axis="columns")


def _headers(table: Table) -> list[str]:
    headers = [header_of(table, column) for column in table.columns.values()]
    return headers if any(headers) else list(table.columns)


# Writing CSV, a block of rows at a time


_BLOCK = 65_536
_SPACE = r"[\s\p{Z}\x0b\x1c-\x1f\x85]"
_FORMULA = rf"^([\t\r]|{_SPACE}*[=+\-@])"
_SIGNED_NUMBER = rf"[-+]{_SPACE}?[$€£¥]?[\d.,]*\d[\d., ]*([eE][-+]?\d+)?{_SPACE}?[%€]?"
# Digits and the marks between them can call no function.
_PHONE = r"\+([\p{Zs}\p{Pd}()./]*\d){7,15}(,? ?(x|[eE]xt\.?) ?\d{1,6})?"
_HARMLESS = rf"^({_SPACE}*({_SIGNED_NUMBER}|{_PHONE}){_SPACE}*|-inf|[-+])$"
_COULD_START_ONE = np.isin(np.arange(256), [*range(33), *b"=+-@\xc2\xe1\xe2\xe3"])
"""By a cell's first byte. The last four begin the spaces that lie outside ASCII."""


def write_csv(header: Sequence[str], columns: Sequence[pa.ChunkedArray]) -> bytes:
    """UTF-8 with a byte order mark, without which Excel garbles anything but ASCII."""
    blocks = [_lines([pa.array([name], pa.string()) for name in header])]
    for start in range(0, len(columns[0]) if columns else 0, _BLOCK):
        blocks.append(_lines([data.slice(start, _BLOCK).combine_chunks() for data in columns]))
    return b"".join(["\ufeff".encode(), *blocks])


def _lines(columns: list[pa.Array]) -> bytes:
    cells = [_quoted(_as_text(_written(column))) for column in columns]
    if len(cells) <= 1:  # an empty line would be no row at all
        cells = [pc.replace_substring_regex(cells[0], "^$", '""') if cells else pa.array([""])]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\r\n", "")
    return _bytes(pc.binary_join_element_wise(*cells, ","))[1]


def _written(column: pa.Array) -> pa.Array:
    """A float in its own precision, so that a float32 0.7 is written as 0.7."""
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False").fill_null("")
    text = column.cast(pa.string())
    if pa.types.is_floating(column.type):
        ending = pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")), ".0", "")
        text = pc.if_else(pc.is_nan(column), "", pc.binary_join_element_wise(text, ending, ""))
    return text.fill_null("")


def _bytes(cells: pa.Array) -> tuple[Array, bytes]:
    """Where each cell starts, and all of them end to end."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    return ends[:-1] - ends[0], data[ends[0] : ends[-1]].to_pybytes() if data else b""


def _as_text(cells: pa.Array) -> pa.Array:
    """Put an apostrophe before whatever a spreadsheet would take for a formula.

    Patterns are slow, so they see only the cells whose first byte could start one.
    """
    starts, data = _bytes(cells)
    suspect = _COULD_START_ONE[np.frombuffer(data + b"0", np.uint8)[starts]]
    if not suspect.any():
        return cells
    some = cells.filter(suspect)
    is_harmless = pc.match_substring_regex(some, _HARMLESS)
    is_risky = pc.and_not(pc.match_substring_regex(some, _FORMULA), is_harmless)
    marked = pc.binary_join_element_wise(pc.if_else(is_risky, "'", ""), some, "")
    return pc.replace_with_mask(cells, suspect, marked)


def _quoted(cells: pa.Array) -> pa.Array:
    starts, data = _bytes(cells)
    if not (marks := [mark for mark in b',"\r\n' if mark in data]):
        return cells
    found = np.flatnonzero(np.isin(np.frombuffer(data, np.uint8), marks, kind="sort"))
    needy = np.zeros(len(cells), dtype=bool)
    needy[np.searchsorted(starts, found, side="right") - 1] = True
    doubled = pc.replace_substring(cells.filter(needy), '"', '""')
    return pc.replace_with_mask(cells, needy, pc.binary_join_element_wise('"', doubled, '"', ""))
