"""CSV and its relatives. The layout is judged on the first lines, and Arrow reads the rest."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from metrics_core.base import InputError, cached_property, msg, plural, quoted, together
from metrics_core.intake.read.grid import HEAD_ROWS, Grid, find_header, no_rows
from metrics_core.intake.table import limits
from metrics_core.intake.table.dates import look_like_dates
from metrics_core.intake.table.names import MISSING, plain
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import Layout
from metrics_core.numeric import Array

# A comma comes last because it is also a decimal mark.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_HEAD_CHARACTERS = 2_000_000
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")

# The csv module has one limit for the whole process, and by default it is only 128 KB.
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))

_ESCAPED_CELL = rb'"(?:[^"\\]|\\.)*+"'
_DOUBLED_CELL = rb'"(?:[^"]|"")*+"'
_QUOTED_LINES_JUDGED = 200

_PADDING = re.compile(rb'("[^"]*+")|(?<![^\r\n]) +| +(?![^ \r\n])')
_FEW_STRAYS = 3
"""So many lines may be set aside for their width, or one in a hundred if that is more."""

_BLOCK_BYTES_A_COLUMN = 1 << 18
"""Small blocks reuse their memory, but a wide table would be left in countless pieces."""


@dataclass(frozen=True)
class _Form:
    """How a file's rows are laid out, going by the first of them."""

    name: str
    separator: str
    width: int
    rows: list[list[str]]

    def could_hold(self, cells: list[str]) -> bool:
        """Whether any cell is like those of a column from which it may have slipped."""
        slip = len(cells) - self.width
        return not any(self.kinds) or any(
            _kind(cell) in self.kinds[place]
            for at, cell in enumerate(cells)
            for place in range(max(0, min(at, at - slip)), min(self.width, max(at, at - slip) + 1))
        )

    @cached_property
    def kinds(self) -> list[set[str]]:
        rows = [row for row in self.rows if len(row) >= self.width and not any(row[self.width :])]
        return [{_kind(row[i]) for row in rows} - {""} for i in range(self.width)]


def _kind(cell: str) -> str:
    """Alike for numbers from 0 to 1, for all other numbers, and for codes such as C1 and C25."""
    if (value := number(cell)) is not None:
        return "1" if 0 <= value <= 1 else "2"
    return "" if plain(cell) in MISSING else re.sub(r"\d+", "0", plain(cell))


def read_delimited(utf8: bytes, name: str, encoding: str) -> Grid:
    """The cells of delimited text as a grid. `encoding` is the one that the file was saved in."""
    utf8 = _with_doubled_quotes(utf8)
    head = _head(utf8, name)
    declared = re.match(r'"?sep=(.)"?[\s,;]*$', head[0], re.IGNORECASE) if head else None
    lines = ["\n", *head[1:]] if declared else head
    try:
        separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(lines)
        if separator == " " and _is_padded(lines):
            utf8 = _PADDING.sub(rb"\1", utf8)
            lines = head = _head(utf8, name)
        rows, ends = _split(lines, separator)
        limits.check_columns(max(map(len, rows), default=0), name)
        at, start = find_header(_without_wide_rows(rows))
        if start >= len(rows):
            raise no_rows(name)
        header = [] if at is None else _as_written(lines[ends[at] :], rows[at], separator)
        header, width = _shape(header, rows[start:], separator)
        form = _Form(name, separator, width, rows[start:])
        if width * len(utf8) > limits.MAX_CELLS:  # short rows are padded, so bytes are no guide
            limits.check_cells(width * utf8.count(b"\n"), name)
        columns, numbers, strays = _read_body(utf8, head[: ends[start]], form)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise _unreadable(utf8, name, error) from None
    if header and width > len(header):
        _check_unnamed(columns[len(header) :], numbers, form, len(header))
    layout = Layout(
        name,
        "text",
        encoding,
        None if separator == _NO_SEPARATOR else separator,
        header_line=None if at is None else ends[at] + 1,
    )
    return Grid(header, columns, numbers, layout, "." if separator in ", " else None, strays)


def _lines(utf8: bytes, name: str) -> Iterator[str]:
    for count, line in enumerate(_LINE.finditer(utf8), start=1):
        if line.end() - line.start() > limits.MAX_LINE:
            raise limits.TooLargeError(
                msg(
                    "Line {line:,} of {file} is longer than the limit of 8 MB. "
                    "Remove the column that holds such long text.",
                    line=count,
                    file=quoted(name),
                )
            )
        yield line[0].decode()


def _head(utf8: bytes, name: str) -> list[str]:
    """The first lines, and fewer of them where they are very long."""
    head, size = [], 0
    for line in islice(_lines(utf8, name), HEAD_ROWS):
        head.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS and len(head) >= 12:
            break
    return head


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and how many lines come before each."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    return rows, ends


def _usual_width(rows: list[list[str]]) -> int:
    return Counter([len(row) for row in rows if any(row)] or [1]).most_common(1)[0][0]


def _without_wide_rows(rows: list[list[str]]) -> list[list[str]]:
    """Right under a full row, one with too many cells must not pass for the header."""
    usual = _usual_width(rows)
    return [
        ["?"] if len(above) == usual and all(above) and any(row[usual:]) and row[0] != "#" else row
        for above, row in zip([[], *rows], rows, strict=False)
    ]


def _as_written(lines: list[str], header: list[str], separator: str) -> list[str]:
    """The header with the spaces before its names, which a database would keep."""
    spaced = next(csv.reader(lines, delimiter=separator))
    return spaced if [name.lstrip(" ") for name in spaced] == header else header


def _unreadable(utf8: bytes, name: str, error: Exception) -> InputError:
    deque(_lines(utf8, name), maxlen=0)  # a line that is too long is the one other cause
    return InputError(
        msg(
            "{file} cannot be read as a table. A quotation mark may have been left open "
            "({detail}). Mend it, or save the file again as CSV.",
            file=quoted(name),
            detail=quoted(error, 100),
        )
    )


def _separator(lines: list[str]) -> str:
    """The one that splits the longest run of lines alike, and then frees the most numbers."""
    filled = [line for line in lines if line.strip()]

    def run(separator: str) -> int:
        widths = [len(row) for row in csv.reader(filled, delimiter=separator)]
        lower = Counter(widths[len(widths) // 2 :])
        if sum(n for width, n in lower.items() if width > 1) * 2 < lower.total():
            return 0
        return max((len(list(same)) for width, same in groupby(widths) if width > 1), default=0)

    def numbers(separator: str) -> int:
        rows = csv.reader(filled[len(filled) // 2 :][:5], delimiter=separator)
        return sum(number(cell) is not None for row in rows for cell in row[:50])

    best = max(_SEPARATORS, key=lambda separator: (run(separator), numbers(separator)))
    if not run(best):
        return " " if _is_spaced(filled) else _NO_SEPARATOR
    return _NO_SEPARATOR if best == "," and _is_decimal_commas(filled) else best


def _words(lines: list[str]) -> list[list[str]]:
    return list(csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True))


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces part columns here, and not the words of a phrase, a date or a number."""
    rows = _words(lines)
    width = _usual_width(rows)
    body = [row for row in rows[len(rows) // 2 :] if len(row) == width]
    if width == 1 or len(body) <= len(rows) / 4:
        return False
    whole = [" ".join(row) for row in body]
    if all(number(line) is not None for line in whole) or look_like_dates(whole, ""):
        return False
    numeric = [
        cells
        for cells in islice(zip(*body, strict=True), 50)
        if sum(number(cell) is not None for cell in cells) > len(cells) / 2
    ]
    if numeric and any(re.search(r'" +\S|\S +"', line) for line in lines[:2]):
        return True
    has_one_name = len(rows[0]) == 1 and any(number(cell) is not None for cell in rows[1])
    has_fractions = any("." in cell for cells in numeric for cell in cells)
    return not has_one_name and (len(numeric) > 1 or has_fractions)


def _is_padded(lines: list[str]) -> bool:
    """Whether some full row has spare spaces. Otherwise two spaces enclose an empty cell."""
    words = _words(lines)
    width = _usual_width(words)
    pairs = zip(words, csv.reader(lines, delimiter=" "), strict=False)
    return any(len(row) == width < len(cells) for row, cells in pairs)


def _is_decimal_commas(lines: list[str]) -> bool:
    """Whether these lines are one column of numbers such as 0,4 and not two columns."""
    cells = [line.strip() for line in lines]
    titled = "," not in cells[0] and not cells[0].isdigit()
    pattern = (
        r"-?\d+(\s\d{3})*(,\d+)? ?%?"
        if titled
        else r"0(,\d+)?|1(,0+)?|\d+,\d+ ?%|\d+(\s\d{3})+,\d+"
    )
    fractions = titled or any(len(cell) > 3 for cell in cells)
    return fractions and all(re.fullmatch(pattern, cell) for cell in cells[titled:])


def _shape(header: list[str], body: list[list[str]], separator: str) -> tuple[list[str], int]:
    """The header, lined up with the body, and the number of columns to read."""
    full = [row for row in body if any(row)] or [[""]]
    usual = _usual_width(full)
    if separator == " " and header[:1] == ["#"] and len(header) > usual:  # as NumPy writes it
        header = header[1:]
    # R leaves the row names out of the header. After commas, a decimal comma is the likelier cause.
    row_names = len({row[0] for row in full}) == len(full) and all(row[-1] for row in full)
    if header and usual == len(header) + 1 and row_names and separator != ",":
        header = ["", *header]
    return header, max(usual, len(header))


def _with_doubled_quotes(utf8: bytes) -> bytes:
    """The text as standard CSV, where Spark or MySQL escaped its quotation marks with backslashes.

    It changes only if more lines make sense that way.
    """
    if b"\\" not in utf8 or b'\\"' not in utf8:
        return utf8
    telling = re.finditer(rb'(?<![^\r\n])[^\r\n]*?\\"[^\r\n]*', utf8)
    lines = [line[0] for line in islice(telling, _QUOTED_LINES_JUDGED)]
    if _well_formed(lines, _ESCAPED_CELL) <= _well_formed(lines, _DOUBLED_CELL):
        return utf8
    return re.sub(_ESCAPED_CELL, _doubled, utf8, flags=re.DOTALL)


def _well_formed(lines: list[bytes], quoted_cell: bytes) -> int:
    cell = rb'(?: *%b *|[^",;|\t]*+)' % quoted_cell
    spaced = rb'(?:(?<![^ ])%b(?![^ ])|[^",;|\t])*+' % quoted_cell
    pattern = rb"%b(?:[,;|\t]%b)*+|%b" % (cell, cell, spaced)
    return sum(bool(re.fullmatch(pattern, line)) for line in lines)


def _doubled(cell: re.Match[bytes]) -> bytes:
    return b"\\".join(part.replace(b'\\"', b'""') for part in cell[0].split(b"\\\\"))


def _read_body(
    utf8: bytes, head: list[str], form: _Form
) -> tuple[list[pa.ChunkedArray], Array, tuple[int, ...]]:
    """The rows after the lines in `head`, with their lines, and which of them are strays."""
    utf8 = utf8 if utf8.endswith((b"\r", b"\n")) else utf8 + b"\n"
    start, first_line = len("".join(head).encode()), len(head) + 1
    data, has_quotes = pa.py_buffer(utf8)[start:], utf8.find(b'"', start) >= 0
    options = ParseOptions(
        delimiter=form.separator, newlines_in_values=has_quotes, ignore_empty_lines=False
    )
    block = min(form.width * _BLOCK_BYTES_A_COLUMN, limits.MAX_LINE)
    strays: tuple[int, ...] = ()
    try:
        table = parse_cells(data, options, form.width, block)
    except pa.ArrowInvalid:
        most_strays = max(_FEW_STRAYS, utf8.count(b"\n") // 100)
        table, strays = _parse_ragged(data, options, form, first_line, most_strays)
    lines = np.arange(first_line, first_line + len(table), dtype=np.int32)
    if has_quotes and max(utf8.count(b"\n", start), utf8.count(b"\r", start)) > len(table):
        lines = _lines_of_quoted_rows(utf8[start:].decode(), form, first_line, len(table))
    return table.columns, lines, strays


def parse_cells(data: pa.Buffer, options: ParseOptions, width: int, block: int) -> pa.Table:
    """UTF-8 rows with no header as `width` columns of text, read `block` bytes at a time."""
    fields = [str(i) for i in range(width)]
    # Only on one thread can Arrow say which line a ragged row is on.
    use_threads = options.invalid_row_handler is None
    return read_csv(
        pa.BufferReader(data),
        ReadOptions(column_names=fields, use_threads=use_threads, block_size=block),
        options,
        ConvertOptions(column_types=dict.fromkeys(fields, pa.string()), check_utf8=False),
    )


def _parse_ragged(
    data: pa.Buffer, options: ParseOptions, form: _Form, first_line: int, most: int
) -> tuple[pa.Table, tuple[int, ...]]:
    """For long lines, or rows of other lengths. Short ones are padded, and `most` may stray."""
    ragged: dict[int, list[str]] = {}
    strays: list[int] = []
    refusals: list[InputError] = []

    def keep_aside(row: InvalidRow) -> str:
        cells = next(csv.reader([row.text], delimiter=form.separator), [])
        # Between spaces, a short row may lack any of its cells and not just the last.
        is_short = form.separator == " " and len(cells) < form.width
        if is_short or any(cell.strip() for cell in cells[form.width :]):
            if len(strays) == most or form.could_hold(cells):
                line = first_line + row.number - 1
                refusals.append(_wrong_width(form, line, len(cells), form.width))
                return "error"
            strays.append(row.number - 1)
            cells = [row.text]
        ragged[row.number - 1] = (cells + [""] * form.width)[: form.width]
        return "skip"

    options.invalid_row_handler = keep_aside
    try:
        table = parse_cells(data, options, form.width, limits.MAX_LINE)
    except pa.ArrowInvalid:
        if refusals:
            raise refusals[0] from None
        raise
    if ragged:
        padded = pa.table(list(zip(*ragged.values(), strict=True)), names=table.column_names)
        regular = np.delete(np.arange(len(table) + len(ragged)), list(ragged))
        table = pa.concat_tables([table, padded]).take(np.argsort(np.append(regular, list(ragged))))
    return table, tuple(strays)


def _lines_of_quoted_rows(text: str, form: _Form, first_line: int, rows: int) -> Array:
    """Some cell spans lines. Make sure that it is not an open quote swallowing the rows after."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=form.separator, strict=True)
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
                file=quoted(form.name),
                line=starts[-2],
            )
        )
    return np.array(starts[:-1])


def _check_unnamed(extra: list[pa.ChunkedArray], lines: Array, form: _Form, named: int) -> None:
    """Cells beyond the header's end must be empty, or the columns have slipped."""
    for column in extra:
        if (filled := pc.utf8_length(pc.utf8_trim_whitespace(column)).to_numpy()).any():
            line = int(lines[np.argmax(filled > 0)])
            raise _wrong_width(form, line, named + len(extra), named)


def _wrong_width(form: _Form, line: int, found: int, expected: int) -> InputError:
    fact = plural(
        "Line {line:,} of {file} has {found} cells, but the table has {n} column.",
        "Line {line:,} of {file} has {found} cells, but the table has {n} columns.",
        expected,
        line=line,
        file=quoted(form.name),
        found=found,
    )
    if found < expected:
        advice = msg(
            "Between spaces, an empty cell or a name of two words cannot be told. "
            "Save the file again as CSV."
        )
        return InputError(together([fact, advice]))
    cause = (
        msg("The usual cause is a decimal comma, or a comma in a value.")
        if form.separator == ","
        else msg("The usual cause is a separator in a value.")
    )
    cure = msg("Put such values in quotation marks, or save the file again with another separator.")
    return InputError(together([fact, cause, cure]))
