"""CSV and its relatives: the layout is judged on the first lines."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import groupby, islice

import pyarrow as pa
import pyarrow.csv

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.read.body import check_unnamed, read_body
from metrics_core.intake.read.header import HEAD_ROWS, find_header
from metrics_core.intake.read.quotes import with_doubled_quotes
from metrics_core.intake.read.tidy import Grid, no_rows
from metrics_core.intake.table import limits
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import Layout

# A comma comes last because it is also a decimal mark.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_HEAD_CHARACTERS = 2_000_000
_LINE = re.compile(rb"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")

# The csv module has one limit for the whole process, and by default it is only 128 KB.
csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))


def read_delimited(utf8: bytes, name: str, encoding: str) -> Grid:
    """`encoding` is the one that the file was saved in."""
    utf8 = with_doubled_quotes(utf8)
    head = _head(utf8, name)
    declared = re.match(r'"?sep=(.)"?[\s,;]*$', head[0], re.IGNORECASE) if head else None
    lines = ["\n", *head[1:]] if declared else head
    try:
        separator = declared[1] if declared and declared[1] in _SEPARATORS else _separator(lines)
        rows, ends = _split(lines, separator)
        limits.check_columns(max(map(len, rows), default=0), name)
        at, start = find_header(rows)
        if start >= len(rows):
            raise no_rows(name)
        header = [] if at is None else _as_written(lines[ends[at] :], rows[at], separator)
        header, width = _shape(header, rows[start:], separator)
        if width * len(utf8) > limits.MAX_CELLS:  # short rows are padded, so bytes are no guide
            limits.check_cells(width * utf8.count(b"\n"), name)
        columns, numbers = read_body(utf8, head[: ends[start]], separator, width, name)
    except (csv.Error, pa.ArrowInvalid) as error:
        raise _unreadable(utf8, name, error) from None
    if header and width > len(header):
        check_unnamed(columns[len(header) :], numbers, name, len(header), separator)
    layout = Layout(
        name,
        "text",
        encoding,
        None if separator == _NO_SEPARATOR else separator,
        header_line=None if at is None else ends[at] + 1,
    )
    return Grid(header, columns, numbers, layout, "." if separator == "," else None)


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
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    return rows, ends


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
    if not run(best) or (best == "," and _is_decimal_commas(filled)):
        return _NO_SEPARATOR
    return best


def _is_decimal_commas(lines: list[str]) -> bool:
    """Whether these lines are one column of numbers such as 0,4 and not two columns."""
    cells = [line.strip() for line in lines]
    titled = "," not in cells[0] and not cells[0].isdigit()
    pattern = r"-?\d+(,\d+)? ?%?" if titled else r"0(,\d+)?|1(,0+)?|\d+,\d+ ?%"
    fractions = titled or any(len(cell) > 3 for cell in cells)
    return fractions and all(re.fullmatch(pattern, cell) for cell in cells[titled:])


def _shape(header: list[str], body: list[list[str]], separator: str) -> tuple[list[str], int]:
    """The header, lined up with the body, and the number of columns to read."""
    full = [row for row in body if any(row)] or [[""]]
    usual = Counter(map(len, full)).most_common(1)[0][0]
    # R leaves the row names out of the header. After commas, a decimal comma is the likelier cause.
    row_names = len({row[0] for row in full}) == len(full) and all(row[-1] for row in full)
    if header and usual == len(header) + 1 and row_names and separator != ",":
        header = ["", *header]
    return header, max(usual, len(header))
