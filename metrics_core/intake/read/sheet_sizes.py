"""What each sheet of an .xlsx file would cost to load, measured without loading it."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath
from xml.etree import ElementTree

import numpy as np

from metrics_core.base import msg, quoted
from metrics_core.intake.table import limits
from metrics_core.numeric import Array

# A search cannot be stopped, so each looks only a short way along a tag.
_SHARED = re.compile(rb"""t=["']s["'][^<>]{0,200}>\s*<(?:\w+:)?v>(\d{1,9})<""")
_FILLED = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]{0,200}?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]{0,200}(?<!/)>"""
)
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_SMALLEST_CELL = 16
"""Bytes of XML."""
_ROOMY = 5_000_000
"""Past this many cells, a sheet that is nearly all empty is refused."""


@dataclass(frozen=True)
class Sheet:
    name: str
    member: str
    is_visible: bool


def listed_sheets(archive: zipfile.ZipFile) -> list[Sheet]:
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
        Sheet(sheet.get("name", ""), member, sheet.get("state", "visible") == "visible")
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


def shared_lengths(archive: zipfile.ZipFile, deadline: float) -> Array:
    """The length of each text that is stored once, however many cells hold it."""
    lengths = [
        len(item)
        for member in archive.namelist()
        if member.lower() == "xl/sharedstrings.xml"
        for piece in _pieces(archive, member, b"si>", deadline)
        for item in re.split(rb"</(?:\w+:)?si>|<(?:\w+:)?si ?/>", piece)[:-1]
    ]
    return np.array([*lengths, 0])


def text_size(archive: zipfile.ZipFile, sheet: Sheet, lengths: Array, deadline: float) -> int:
    """The bytes that shared texts take once every cell has its own copy, or a small bound."""
    bound = archive.getinfo(sheet.member).file_size // _SMALLEST_CELL * int(lengths.max())
    if bound < limits.MAX_BYTES / 100:
        return bound
    used = (_SHARED.findall(piece) for piece in _pieces(archive, sheet.member, b"row>", deadline))
    return sum(int(lengths.take(list(map(int, found)), mode="clip").sum()) for found in used)


def check_extent(archive: zipfile.ZipFile, sheet: Sheet, file: str, deadline: float) -> None:
    """A sheet is held as one rectangle, so a stray cell far away costs as much as a full sheet."""
    with archive.open(sheet.member) as stream:
        declared = _DECLARED.search(stream.read(4096))
    if declared and _column_number(declared[1]) * int(declared[2]) <= _ROOMY:
        return
    filled, lowest, rightmost = 0, (b"A", b"1"), (b"A", b"1")
    for piece in _pieces(archive, sheet.member, b"row>", deadline):
        cells = _FILLED.findall(piece)
        filled += len(cells)
        lowest = max([lowest, *cells[-1:]], key=lambda cell: int(cell[1]))
        rightmost = max([rightmost, *dict(cells).items()], key=lambda cell: _column_number(cell[0]))
    spanned = _column_number(rightmost[0]) * int(lowest[1])
    if spanned > max(_ROOMY, 50 * filled):
        far = lowest if int(lowest[1]) > filled else rightmost
        raise limits.TooLargeError(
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
