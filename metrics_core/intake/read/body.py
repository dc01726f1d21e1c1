"""The rows of a delimited file whose layout is known: every cell as text, and each row's line."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from metrics_core.base import InputError, msg, plural, quoted, together
from metrics_core.intake.table import limits
from metrics_core.numeric import Array

_BLOCK_BYTES_A_COLUMN = 1 << 18
"""Small blocks reuse their memory, but a wide table would be left in countless pieces."""


def read_body(
    utf8: bytes, head: list[str], separator: str, width: int, name: str
) -> tuple[list[pa.ChunkedArray], Array]:
    """The rows after the lines in `head`, with which the text begins. Short rows are padded."""
    utf8 = utf8 if utf8.endswith((b"\r", b"\n")) else utf8 + b"\n"
    start, first_line = len("".join(head).encode()), len(head) + 1
    data, has_quotes = pa.py_buffer(utf8)[start:], utf8.find(b'"', start) >= 0
    form = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=has_quotes, ignore_empty_lines=False
    )
    try:
        table = _parse(data, form, width, min(width * _BLOCK_BYTES_A_COLUMN, limits.MAX_LINE))
    except pa.ArrowInvalid:
        table = _parse_ragged(data, form, width, first_line, name)
    lines = np.arange(first_line, first_line + len(table), dtype=np.int32)
    if has_quotes and max(utf8.count(b"\n", start), utf8.count(b"\r", start)) > len(table):
        lines = _lines_of_quoted_rows(
            utf8[start:].decode(), separator, first_line, len(table), name
        )
    return table.columns, lines


def _parse(data: pa.Buffer, form: pyarrow.csv.ParseOptions, width: int, block: int) -> pa.Table:
    fields = [str(i) for i in range(width)]
    # Only on one thread can Arrow say which line a ragged row is on.
    use_threads = form.invalid_row_handler is None
    return pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(column_names=fields, use_threads=use_threads, block_size=block),
        form,
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(fields, pa.string()), check_utf8=False
        ),
    )


def _parse_ragged(
    data: pa.Buffer, form: pyarrow.csv.ParseOptions, width: int, first_line: int, name: str
) -> pa.Table:
    """For a file with rows of other lengths, or with very long lines."""
    ragged: dict[int, list[str]] = {}
    overlong: list[tuple[int, int]] = []

    def keep_aside(row: pyarrow.csv.InvalidRow) -> str:
        cells = next(csv.reader([row.text], delimiter=form.delimiter), [])
        if any(cell.strip() for cell in cells[width:]):
            overlong.append((first_line + row.number - 1, len(cells)))
            return "error"
        ragged[row.number - 1] = (cells + [""] * width)[:width]
        return "skip"

    form.invalid_row_handler = keep_aside
    try:
        table = _parse(data, form, width, limits.MAX_LINE)
    except pa.ArrowInvalid:
        if overlong:
            raise _too_many_cells(name, *overlong[0], width, form.delimiter) from None
        raise
    if not ragged:
        return table
    padded = pa.table(list(zip(*ragged.values(), strict=True)), names=table.column_names)
    regular = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
    return pa.concat_tables([table, padded]).take(np.argsort(np.append(regular, list(ragged))))


def _lines_of_quoted_rows(
    text: str, separator: str, first_line: int, rows: int, name: str
) -> Array:
    """Some cell spans lines. Make sure that it is not an open quote swallowing the rows after."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    starts = [first_line]
    try:
        starts.extend(first_line + reader.line_num for _ in reader)
    except csv.Error:
        starts.append(-1)
    if starts[-1] < 0 or len(starts) != rows + 1:
        raise InputError(
            msg(
                "In {file}, a quotation mark on or after line {line:,} is never closed, "
                "so the lines after it run together. Close it or remove it.",
                file=quoted(name),
                line=starts[-2],
            )
        )
    return np.array(starts[:-1])


def check_unnamed(
    extra: list[pa.ChunkedArray], lines: Array, name: str, named: int, separator: str
) -> None:
    """Cells beyond the header's end must be empty, or the columns have slipped."""
    for column in extra:
        if (filled := pc.utf8_length(pc.utf8_trim_whitespace(column)).to_numpy()).any():
            line = int(lines[np.argmax(filled > 0)])
            raise _too_many_cells(name, line, named + len(extra), named, separator)


def _too_many_cells(name: str, line: int, found: int, expected: int, separator: str) -> InputError:
    fact = plural(
        "Line {line:,} of {file} has {found} cells, but the table has {n} column.",
        "Line {line:,} of {file} has {found} cells, but the table has {n} columns.",
        expected,
        line=line,
        file=quoted(name),
        found=found,
    )
    cause = (
        msg("The usual cause is a decimal comma, or a comma in a value.")
        if separator == ","
        else msg("The usual cause is a separator in a value.")
    )
    cure = msg("Put such values in quotation marks, or save the file again with another separator.")
    return InputError(together([fact, cause, cure]))
