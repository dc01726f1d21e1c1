"""Bytes to a table. What kind of file it is comes from the bytes, never from its name."""

import codecs
import gzip
import io
import zlib
from contextlib import suppress
from dataclasses import replace

import chardet

from metrics_core.base import Finding, InputError, msg, quoted, together
from metrics_core.intake.read.delimited import read_delimited
from metrics_core.intake.read.frames import read_parquet
from metrics_core.intake.read.grid import tidy_table
from metrics_core.intake.read.json_lines import is_json, read_json, with_label_columns
from metrics_core.intake.read.signatures import refuse_other_kinds
from metrics_core.intake.read.workbook import read_workbook
from metrics_core.intake.table.limits import check_bytes, too_large
from metrics_core.intake.table.table import Reading, Source, Table

_ENCODINGS = {
    "ascii": "utf_8",
    "utf-8": "utf_8",
    "utf-8-sig": "utf_8",
    "utf-16": "utf_16",
    "cp932": "cp932",
    "cp1252": "cp1252",
}
"""What chardet may answer, and the name that each goes by here."""


def read_table(source: Source, reading: Reading | None = None, *, keep_rows: bool = False) -> Table:
    """Read a CSV, Excel, Parquet or JSON file, gzipped or not, into a table.

    With `keep_rows`, as for applying a rule, a line that could be a case is never set aside.
    """
    reading = reading or Reading()
    try:
        table = with_label_columns(_read(source, reading, keep_rows))
        return table.with_date_order(reading.date_order)
    except MemoryError:
        fact = msg("There is not enough free memory to read {file}.", file=quoted(source.name))
        raise too_large(fact) from None


def _read(source: Source, reading: Reading, keep_rows: bool) -> Table:
    check_bytes(len(source.data), source.name)
    if source.data.startswith(b"\x1f\x8b"):
        source = _unpacked(source)
    if source.data.startswith(b"PAR1"):
        return read_parquet(source, reading.decimal)
    if source.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(source, reading, keep_rows)
    refuse_other_kinds(source.data, source.name)
    utf8, encoding = _as_utf8(source, reading.encoding)
    read = read_json if is_json(utf8) else read_delimited
    table = tidy_table(read(utf8, source.name, encoding), reading.decimal, keep_rows)
    if reading.encoding or encoding == "utf_8":
        return table
    return replace(table, findings=(_encoding_guessed(table, encoding),))


def _unpacked(source: Source) -> Source:
    try:
        with gzip.open(io.BytesIO(source.data)) as stream:
            # Measure first and keep nothing, so that refusing a huge file takes no memory.
            while stream.read(1 << 24):
                check_bytes(stream.tell(), source.name, unpacked=True)
        return Source(source.name, gzip.decompress(source.data))
    except (OSError, EOFError, zlib.error):
        raise InputError(
            msg(
                "{file} starts as a gzip file, but it is damaged or cut short. "
                "Copy or compress it again.",
                file=quoted(source.name),
            )
        ) from None


def _as_utf8(source: Source, encoding: str | None) -> tuple[bytes, str]:
    """Arrow reads UTF-8, so the usual file goes to it without a copy."""
    text, encoding = _decoded(source, encoding)
    utf8 = source.data if encoding == "utf_8" else text.encode(errors="replace")
    return utf8.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a"), encoding


def _decoded(source: Source, encoding: str | None) -> tuple[str, str]:
    text, file = None, quoted(source.name)
    if encoding:
        try:
            text = source.data.decode(encoding)
        except LookupError:
            message = msg(
                "{name} is not an encoding. Examples are utf-8 and cp1250.", name=quoted(encoding)
            )
            raise InputError(message, asks="encoding") from None
        except ValueError:
            message = msg(
                "{file} is not {name} text. Try another encoding.", file=file, name=quoted(encoding)
            )
            raise InputError(message, asks="encoding") from None
    elif encoding := _detected(source.data.removesuffix(b"\x1a")):
        with suppress(UnicodeDecodeError):  # damaged, or cut short within a character
            text = source.data.decode(encoding)
    if text and "\0" in text and text.count("\0") < len(text) / 100 and "\x01" not in text:
        message = msg(
            "Line {line:,} of {file} holds a null character, which text never does, so the file "
            "may be damaged. Remove it, or export the file again.",
            line=text.count("\n", 0, text.index("\0")) + 1,
            file=file,
        )
        raise InputError(message)
    if text is None or encoding is None or "\0" in text:
        message = msg(
            "{file} is not CSV, Excel, Parquet or JSON Lines, or it is damaged, or its text is in "
            "an unusual encoding. Name the encoding, or save it again as UTF-8 CSV.",
            file=file,
        )
        raise InputError(message, asks="encoding")
    return text, encoding


def _detected(data: bytes) -> str | None:
    found = chardet.detect(
        data,
        max_bytes=len(data),
        include_encodings=_ENCODINGS,
        compat_names=False,
        no_match_encoding="cp932",  # chardet passes over Japanese that has few different words
    )
    return _ENCODINGS.get(found["encoding"] or "")


def _encoding_guessed(table: Table, encoding: str) -> Finding:
    """With a cell by which the user can tell whether the guess was right."""
    name = encoding.replace("_", "-").upper()
    said = [msg("{file} is not UTF-8, and was read as {name}.", file=quoted(table.name), name=name)]
    cells = (cell for c in table.columns.values() for cell in (c.name, *c.examples))
    if telling := next((cell for cell in cells if not cell.isascii()), None):
        said.append(msg("If {cell} looks wrong, name the file’s encoding.", cell=quoted(telling)))
    return Finding("encoding_guessed", together(said))
