"""Excel and OpenDocument workbooks: measure the sheets, load them, and pick the likeliest.

The loading is done by `sheet_reader.py`, in a process of its own.
"""

import io
import marshal
import re
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
from pyarrow.csv import ParseOptions

from metrics_core.base import (
    Candidate,
    Clue,
    Evidence,
    InputError,
    Objection,
    listing,
    msg,
    quoted,
    weigh,
)
from metrics_core.intake.read.delimited import parse_cells
from metrics_core.intake.read.grid import HEAD_ROWS, Grid, find_header, no_rows, tidy_table
from metrics_core.intake.read.signatures import refuse_other_archives
from metrics_core.intake.table import limits
from metrics_core.intake.table.limits import TooLargeError
from metrics_core.intake.table.names import TRAINING, plain
from metrics_core.intake.table.table import Layout, Reading, Source, Table
from metrics_core.numeric import Array

WORKBOOK_NAME = re.compile(r".+?\.(?:xls[xmb]?|ods)", re.IGNORECASE)
_READER = [sys.executable, "-P", str(Path(__file__).with_name("sheet_reader.py"))]
_SPARE_MEMORY = 512 * 1024**2
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, RuntimeError, LookupError)


# A search cannot be stopped, so each looks only a short way along a tag.
_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})<""")
_FILLED = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]{0,200}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>"""
)
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_SMALLEST_CELL = 16
"""Bytes of XML."""
_MOST_SPARSE_CELLS = 5_000_000
"""Past this many cells, a sheet that is nearly all empty is refused."""


def read_workbook(source: Source, reading: Reading, keep_rows: bool) -> Table:
    """The sheet that `reading` names, or else the one most like predictions, as a table."""
    try:
        return _read(source, reading, keep_rows, time.monotonic() + limits.MAX_WORKBOOK_SECONDS)
    except (TimeoutError, subprocess.TimeoutExpired):
        message = msg(
            "{file} was not read within the limit of 5 minutes for a workbook. Save the sheet that "
            "holds the predictions as CSV, which is far quicker to read.",
            file=quoted(source.name),
        )
        raise TooLargeError(message) from None


def _read(source: Source, reading: Reading, keep_rows: bool, deadline: float) -> Table:
    wanted = reading.sheet_of(source.name)
    size, refused = _measure(source, wanted, deadline)
    reply = _load(source, size, None if wanted is None else [wanted], list(refused), deadline)
    if wanted is not None and not reply["sheets"]:
        reply = _load(source, size, [_spelled(wanted, reply["names"], source.name)], [], deadline)
    tables: list[Table] = []
    errors: list[InputError] = [*refused.values()]
    for name, sheet in reply["sheets"].items():
        limits.seconds_left(deadline)
        layout = Layout(source.name, "workbook", sheet=name, sheets=(*reply["names"],))
        try:
            tables.append(tidy_table(_grid(sheet, layout), reading.decimal, keep_rows))
        except InputError as error:
            errors.append(error)
    too_large = [error for error in errors if isinstance(error, TooLargeError)]
    if too_large and not any(all(_likeness(table)) for table in tables):
        raise too_large[0]
    if not tables:
        hidden = msg("{file} has no visible sheet.", file=quoted(source.name))
        raise errors[0] if errors else InputError(hidden)
    return _likeliest(tables, too_large)


def _spelled(wanted: str, names: list[str], file: str) -> str:
    for name in names:
        if plain(name) == plain(wanted):
            return name
    message = msg(
        "{file} has no sheet {sheet}. Its sheets are {sheets}.",
        file=quoted(file),
        sheet=quoted(wanted),
        sheets=listing(names),
    )
    raise InputError(message, asks="sheet")


def _measure(
    source: Source, wanted: str | None, deadline: float
) -> tuple[int, dict[str, TooLargeError]]:
    """About how many bytes there are to load, and the sheets that are too large to."""
    if not source.data.startswith(b"PK"):
        return len(source.data), {}
    refused, text = {}, 0
    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            refuse_other_archives(archive.namelist(), source.name)
            unpacked = sum(member.file_size for member in archive.infolist())
            limits.check_bytes(unpacked, source.name, unpacked=True)
            lengths = _shared_lengths(archive, deadline)
            for sheet in _listed_sheets(archive):
                if sheet.is_visible if wanted is None else plain(sheet.name) == plain(wanted):
                    try:
                        _check_extent(archive, sheet, source.name, deadline)
                        more = _text_size(archive, sheet, lengths, deadline)
                        limits.check_bytes(text + more, source.name, unpacked=True)
                        text += more
                    except TooLargeError as error:
                        if wanted is not None:
                            raise
                        refused[sheet.name] = error
    except (InputError, TimeoutError):
        raise
    except (*_DAMAGE, ValueError):
        raise _damaged(source.name) from None
    return unpacked + text, refused


def _load(
    source: Source, size: int, only: list[str] | None, skip: list[str], deadline: float
) -> dict[str, Any]:
    """The reader's reply. Whatever it does, this process lives on and says what went wrong."""
    seconds = limits.seconds_left(deadline)
    request = {
        "data": source.data,
        "only": only,
        "skip": skip,
        "widest": limits.MAX_COLUMNS,
        "memory": _SPARE_MEMORY + min(16 * size, 6 * limits.MAX_BYTES),
        "seconds": seconds,
    }
    run = subprocess.run(
        _READER, input=marshal.dumps(request), capture_output=True, check=False, timeout=seconds
    )
    file = quoted(source.name)
    if run.returncode and (b"memory" in run.stderr.lower() or not run.stderr):
        raise TooLargeError(
            msg(
                "{file} needs more memory than Cutoff gives a workbook of its size. The usual "
                "causes are a stray cell far from the table, and a long text in very many cells. "
                "Save the table as CSV, without such text.",
                file=file,
            )
        )
    if run.returncode:
        raise _damaged(source.name)
    reply = marshal.loads(run.stdout)
    if "locked" in reply:
        raise InputError(
            msg("{file} is protected by a password. Save a copy without one.", file=file)
        )
    limits.check_cells(reply.get("cells", 0), source.name, limits.MAX_SHEET_CELLS)
    limits.check_bytes(len(run.stdout), source.name, unpacked=True)
    return reply


def _damaged(name: str) -> InputError:
    return InputError(
        msg(
            "{file} cannot be opened as a workbook: it is damaged or cut short, or it is another "
            "kind of document. Save it again as .xlsx or CSV.",
            file=quoted(name),
        )
    )


def _grid(sheet: dict[str, Any], layout: Layout) -> Grid:
    limits.check_columns(sheet["width"], layout.file)
    if not sheet["csv"]:
        raise no_rows(layout.file)
    options = ParseOptions(newlines_in_values=True, ignore_empty_lines=False)
    cells = parse_cells(pa.py_buffer(sheet["csv"]), options, sheet["width"], len(sheet["csv"]) + 1)
    head = [list(row.values()) for row in cells[:HEAD_ROWS].to_pylist()]
    header, start = find_header(head)
    first_line = sheet["top"] + 1
    return Grid(
        [] if header is None else head[header],
        cells[start:].columns,
        np.arange(start, len(cells)) + first_line,
        replace(layout, header_line=None if header is None else first_line + header),
    )


def _likeliest(tables: list[Table], unread: list[TooLargeError]) -> Table:
    """The first sheet that looks most like predictions, with any doubt about that."""

    def candidate(table: Table) -> Candidate:
        file, sheet = table.layouts[0].file, table.layouts[0].sheet
        evidence: Evidence = [
            Clue(True, 1.5),
            *map(Clue, _likeness(table), (8, 4, 2)),
            Clue(str(sheet) in TRAINING, -0.5),
            Objection(unread, msg("Another sheet was too large to read.")),
        ]
        own = f"{file}={sheet}" if WORKBOOK_NAME.fullmatch(file) else sheet
        return Candidate(quoted(sheet), {"sheet": (file, sheet)}, evidence, options={"sheet": own})

    sheets = {candidate(table): table for table in tables}
    best, doubts = weigh("sheet", list(sheets))
    return replace(sheets[best], findings=tuple(doubts))


def _likeness(table: Table) -> tuple[bool, bool, bool]:
    """Whether it has two classes in a column, ten rows, and numbers: the signs of predictions."""
    columns = list(table.columns.values())
    two_classes = any(
        c.distinct_in_sample < 20 and c.classes and len(c.classes.labels) == 2 for c in columns
    )
    return two_classes and len(table) > 2, len(table) > 9, any(c.is_numeric for c in columns)


@dataclass(frozen=True)
class _Sheet:
    name: str
    member: str
    is_visible: bool


def _listed_sheets(archive: zipfile.ZipFile) -> list[_Sheet]:
    """Empty for the kinds of workbook that are not XML of this form."""
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    members = {PurePosixPath(m).name: m for m in archive.namelist() if "/worksheets/" in m}
    if not {book, links} <= set(archive.namelist()):
        return []
    targets = {
        link.get("Id"): members.get(PurePosixPath(link.get("Target", "")).name)
        for link in ElementTree.fromstring(archive.read(links))
    }
    return [
        _Sheet(sheet.get("name", ""), member, sheet.get("state", "visible") == "visible")
        for sheet in ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (member := targets.get(link))
    ]


def _pieces(
    archive: zipfile.ZipFile, member: str, closing: bytes, deadline: float
) -> Iterator[bytes]:
    """A member a few megabytes at a time, each piece ending where an element does."""
    rest = b""
    with archive.open(member) as stream:
        while block := stream.read(1 << 22):
            limits.seconds_left(deadline)
            whole, end, tail = block.rpartition(closing)
            if end:
                yield rest + whole + end
            rest = tail if end else rest + block
    yield rest


def _shared_lengths(archive: zipfile.ZipFile, deadline: float) -> Array:
    """The length of each text that is stored once, however many cells hold it."""
    lengths = [
        len(item)
        for member in archive.namelist()
        if member.lower() == "xl/sharedstrings.xml"
        for piece in _pieces(archive, member, b"si>", deadline)
        for item in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>", piece)[:-1]
    ]
    return np.array([*lengths, 0])


def _text_size(archive: zipfile.ZipFile, sheet: _Sheet, lengths: Array, deadline: float) -> int:
    """The bytes that shared texts take once every cell has its own copy, or a small bound."""
    bound = archive.getinfo(sheet.member).file_size // _SMALLEST_CELL * int(lengths.max())
    if bound < limits.MAX_BYTES / 100:
        return bound
    used = (_SHARED.findall(piece) for piece in _pieces(archive, sheet.member, b"row>", deadline))
    return sum(int(lengths.take(list(map(int, found)), mode="clip").sum()) for found in used)


def _check_extent(archive: zipfile.ZipFile, sheet: _Sheet, file: str, deadline: float) -> None:
    """A sheet is held as one rectangle, so a stray cell far away costs as much as a full sheet."""
    with archive.open(sheet.member) as stream:
        declared = _DECLARED.search(stream.read(4096))
    if declared and _column_number(declared[1]) * int(declared[2]) <= _MOST_SPARSE_CELLS:
        return
    filled, lowest, rightmost = 0, (b"A", b"1"), (b"A", b"1")
    for piece in _pieces(archive, sheet.member, b"row>", deadline):
        cells = _FILLED.findall(piece)
        filled += len(cells)
        lowest = max([lowest, *cells[-1:]], key=lambda cell: int(cell[1]))
        rightmost = max([rightmost, *dict(cells).items()], key=lambda cell: _column_number(cell[0]))
    spanned = _column_number(rightmost[0]) * int(lowest[1])
    if spanned > max(_MOST_SPARSE_CELLS, 50 * filled):
        far = lowest if int(lowest[1]) > filled else rightmost
        raise TooLargeError(
            msg(
                "In {file}, the sheet {sheet} has something in the cell {cell}, far from the rest, "
                "so it spans {n:,} cells of which {filled:,} are filled. Delete what lies outside "
                "the table, or copy the table to a new workbook.",
                file=quoted(file),
                sheet=quoted(sheet.name),
                cell=b"".join(far).decode(),
                n=spanned,
                filled=filled,
            )
        )
    limits.check_cells(spanned, file, limits.MAX_SHEET_CELLS)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))
