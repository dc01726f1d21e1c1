"""Spark and MySQL write a quotation mark within a cell as \\", where CSV has two of them."""

import re
from itertools import islice

_ESCAPED = rb'"(?:[^"\\]|\\.)*+"'
_DOUBLED = rb'"(?:[^"]|"")*+"'
_LINES_JUDGED = 200


def with_doubled_quotes(utf8: bytes) -> bytes:
    """The text as standard CSV. It changes only if more lines make sense with backslashes."""
    if b"\\" not in utf8 or b'\\"' not in utf8:
        return utf8
    telling = re.finditer(rb'(?<![^\r\n])[^\r\n]*?\\"[^\r\n]*', utf8)
    lines = [line[0] for line in islice(telling, _LINES_JUDGED)]
    if _well_formed(lines, _ESCAPED) <= _well_formed(lines, _DOUBLED):
        return utf8
    return re.sub(_ESCAPED, _doubled, utf8, flags=re.DOTALL)


def _well_formed(lines: list[bytes], quoted_cell: bytes) -> int:
    cell = rb'(?: *%b *|[^",;|\t]*+)' % quoted_cell
    return sum(bool(re.fullmatch(rb"%b(?:[,;|\t]%b)*+" % (cell, cell), line)) for line in lines)


def _doubled(cell: re.Match[bytes]) -> bytes:
    return b"\\".join(part.replace(b'\\"', b'""') for part in cell[0].split(b"\\\\"))
