"""Files that are uploaded by mistake, known by their first bytes, and what to do about each."""

import bz2
import io
import lzma
import re
from collections.abc import Sequence

from metrics_core.base import InputError, Text, listing, msg, quoted

_PICTURE = rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0{4}|....ftyphei"
_PACKED = rb"BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a"
_OTHER_PROGRAM = (
    rb"\x80[\x02-\x05]|\x89HDF|ARROW1\0|SQLite format 3\0|\$FL[23]@|<stata_dta>|Obj\x01"
)
_R = rb"RD[ABX][23]\s+[ABX]\s|X\n\0{3}[\2\3]|B\n[\2\3]\0{3}|A\s+[23]\s+\d{6}\s+(131840|197888)\s"


def refuse_other_kinds(data: bytes, name: str) -> None:
    """Raise `InputError` if the bytes are empty, or of a known kind that Cutoff cannot read."""

    def starts(pattern: bytes) -> bool:
        return bool(re.match(pattern, data, re.DOTALL))

    file = quoted(name)
    if starts(rb"(\xef\xbb\xbf|\xff\xfe)?\s*+\Z"):
        message = msg("{file} is empty: it has no rows at all. Save or copy it again.", file=file)
    elif starts(_PICTURE):
        message = msg(
            "{file} is a picture. Cutoff needs the table itself, saved as CSV or Excel.", file=file
        )
    elif starts(rb"%PDF-"):
        message = msg(
            "{file} is a PDF document, not CSV or Excel. Export the table that it was made from.",
            file=file,
        )
    elif starts(rb"\x93NUMPY"):
        message = _numpy(name)
    elif re.match(_R, _first_bytes(data)):
        message = msg(
            "{file} is in R’s own format. In R, export the table as CSV, with write.csv().",
            file=file,
        )
    elif starts(_PACKED):
        message = msg(
            "{file} is compressed in a way that Cutoff does not open. Unpack it, or use gzip.",
            file=file,
        )
    elif starts(_OTHER_PROGRAM):
        message = msg(
            "{file} is in another program’s own format, such as a pickle, Feather or a database. "
            "Export the table from that program as CSV or Parquet.",
            file=file,
        )
    else:
        return
    raise InputError(message)


def _first_bytes(data: bytes) -> bytes:
    """Seen through bzip2 or xz, with which R may pack its files."""
    if not data.startswith((b"BZh", b"\xfd7zXZ")):
        return data
    try:
        with (bz2.BZ2File if data.startswith(b"BZh") else lzma.LZMAFile)(io.BytesIO(data)) as file:
            return file.read(32)
    except (OSError, EOFError, lzma.LZMAError):
        return data


def refuse_other_archives(members: Sequence[str], name: str) -> None:
    """Raise `InputError` unless a zip archive with these members is a workbook."""
    if any(member.lower().startswith("xl/") or member == "content.xml" for member in members):
        return
    if members and all(member.endswith(".npy") for member in members):
        raise InputError(_numpy(name))
    if any(member.startswith(("word/", "ppt/", "Index/")) for member in members):
        raise InputError(
            msg(
                "{file} is a Word, PowerPoint or Numbers document. Save its table as CSV or Excel.",
                file=quoted(name),
            )
        )
    raise InputError(
        msg(
            "{file} is a zip archive, which holds {members}. Unpack it, and use the table inside.",
            file=quoted(name),
            members=listing(members, 3),
        )
    )


def _numpy(name: str) -> Text:
    return msg(
        "{file} holds NumPy arrays. Put the outcomes and the scores in a data frame, and save that "
        "as CSV or Parquet.",
        file=quoted(name),
    )
