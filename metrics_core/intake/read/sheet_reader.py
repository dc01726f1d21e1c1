"""A program that turns a workbook's sheets into CSV text.

calamine ends the whole process when it runs out of memory, so it gets a process of its own. This
file imports nothing of Cutoff's, and so starts in a few hundredths of a second.
"""

import contextlib
import csv
import io
import marshal
import re
import signal
import sys
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetVisibleEnum,
)


def _limit(memory: int, seconds: float) -> None:
    """The caller keeps the time. This limit on it is for when the caller itself is killed."""
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has such limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the user's rows
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (int(seconds) + 2,) * 2)


def _cell_text(cell: object) -> str:
    """A typed cell as text that reads back to the same value."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16:
        return str(int(cell))
    return str(cell)


def _as_csv(sheet: CalamineSheet, widest: int) -> dict[str, Any]:
    top, text = (sheet.start or (0, 0))[0], io.BytesIO()
    if sheet.start and sheet.width <= widest:
        stream = io.TextIOWrapper(text, "utf-8", "replace", newline="")
        rows = islice(sheet.iter_rows(), top, None)
        csv.writer(stream).writerows(map(_cell_text, row) for row in rows)
        stream.detach()
    return {"top": top, "width": sheet.width, "csv": text.getvalue()}


def _sheets(request: dict[str, Any]) -> dict[str, Any]:
    """The names of all sheets, and the cells of the one wanted or else of every visible one."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(request["data"]))
    sheets = {}
    for sheet in book.sheets_metadata:
        is_visible = sheet.visible == SheetVisibleEnum.Visible
        is_wanted = is_visible if request["only"] is None else sheet.name in request["only"]
        if is_wanted and sheet.name not in request["skip"]:
            sheets[sheet.name] = _as_csv(book.get_sheet_by_name(sheet.name), request["widest"])
    return {"names": book.sheet_names, "sheets": sheets}


def main() -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for calamine
    request = marshal.loads(sys.stdin.buffer.read())
    _limit(request["memory"], request["seconds"])
    try:
        reply = _sheets(request)
    except PasswordError:
        reply = {"locked": True}
    except CalamineError as error:
        if not (cells := re.search(r"(\d+) cells requested", str(error))):
            raise
        reply = {"cells": int(cells[1])}
    sys.stdout.buffer.write(marshal.dumps(reply))


if __name__ == "__main__":
    main()
