"""Excel and OpenDocument workbooks."""

import io
import marshal
import subprocess
import sys
import time
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pyarrow as pa
import pyarrow.csv

from metrics_core.base import Finding, InputError, listing, msg, quoted, together
from metrics_core.intake.read import sheet_sizes
from metrics_core.intake.read.header import HEAD_ROWS, find_header
from metrics_core.intake.read.signatures import refuse_other_archives
from metrics_core.intake.read.tidy import Grid, no_rows, tidy_table
from metrics_core.intake.table import limits
from metrics_core.intake.table.limits import TooLargeError
from metrics_core.intake.table.names import plain
from metrics_core.intake.table.table import Layout, Reading, Source, Table

_READER = [sys.executable, "-P", str(Path(__file__).with_name("sheet_reader.py"))]
_SPARE_MEMORY = 512 * 1024**2
_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, RuntimeError, LookupError)


def read_workbook(source: Source, reading: Reading, keep_rows: bool) -> Table:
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
            lengths = sheet_sizes.shared_lengths(archive, deadline)
            for sheet in sheet_sizes.listed_sheets(archive):
                if sheet.is_visible if wanted is None else plain(sheet.name) == plain(wanted):
                    try:
                        sheet_sizes.check_extent(archive, sheet, source.name, deadline)
                        more = sheet_sizes.text_size(archive, sheet, lengths, deadline)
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
    fields = [str(i) for i in range(sheet["width"])]
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(sheet["csv"]),
        pyarrow.csv.ReadOptions(column_names=fields, block_size=len(sheet["csv"]) + 1),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.string())),
    )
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
    """The first sheet that looks most like predictions."""
    best = max(tables, key=_likeness)
    rivals = [
        t.layouts[0].sheet for t in tables if t is not best and _likeness(t) == _likeness(best)
    ]
    if not rivals and not unread:
        return best
    said = [msg("Read the sheet {sheet}.", sheet=quoted(best.layouts[0].sheet))]
    if rivals:
        said.append(msg("{sheets} could hold predictions too.", sheets=listing(rivals)))
    if unread:
        said.append(msg("Another sheet was too large to read."))
    return replace(best, findings=(Finding("sheet_guessed", together(said)),))


def _likeness(table: Table) -> tuple[bool, bool, bool]:
    columns = list(table.columns.values())
    two_classes = any(
        c.distinct_in_sample < 20 and c.classes and len(c.classes.labels) == 2 for c in columns
    )
    return two_classes and len(table) > 2, len(table) > 9, any(c.is_numeric for c in columns)
