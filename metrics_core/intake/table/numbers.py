"""Numbers as people write them: 0,4 and 1 234,50 € and ４０％.

Also vectors such as [0.8,0.2], and codes such as −999 that stand for having no score.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.table.names import MISSING, plain
from metrics_core.numeric import Array

Mark = Literal[".", ","]

# The last four signs are ¥ in Japanese text, and Western £, ¥ and € when taken for Japanese.
_CURRENCY = (
    r"(?:[a-z]{0,2}[$€£¥₹₩₽₺₪฿₫₱₦\\」・\x80]|円|元|zł|kč|kr\.?|"
    r"usd|eur|gbp|jpy|chf|cad|aud|cny|twd|inr|brl|sek|nok|dkk|pln)"
)
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner>-?)"
    r"(?P<body>[.,]?[0-9](?:[0-9.,'’ ]*[0-9.])?)(?:e(?P<exponent>[-+]?[0-9]{1,4}))?"
    rf" ?(?P<percent>%?) ?(?P<after>{_CURRENCY})?(?P<trailing>-?)(?(open)\))"
)
_UNMISTAKABLE = re.compile(r"-?(?:0\.)?[0-9]+")
_BODY: dict[Mark, re.Pattern[str]] = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,'’ ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?"),
}

_CODE_SHAPE = re.compile(r"-[1-9]|-99|-?99+[6-9]")
_NINES = re.compile(r"9|9+[6-9]")
_MOST_CODES = 4
_MANY_FRACTIONS = 10
_LEAST_GAP = 10
"""Scores of a few whole steps, such as −1 to 3, lie close enough to be mistaken for codes."""


class AmbiguousNumberError(InputError):
    """A number such as 1.234, with nothing to say whether it is one or a thousand."""


def _match(text: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(plain(text).lstrip('="').replace("−", "-").replace("–", "-"))


def _marks(match: re.Match[str]) -> list[Mark]:
    """The decimal marks under which a number makes sense."""
    body = match["body"]
    marks = [mark for mark, pattern in _BODY.items() if pattern.fullmatch(body)]
    if match["exponent"] or match["percent"]:  # neither is written in thousands
        return [mark for mark in marks if mark in body] or marks
    return marks


def number(text: str, mark: Mark | None = ".") -> float | None:
    """The value of one cell, or None. `mark` settles only what the cell itself leaves open.

    >>> number("1.234,5 €"), number("７％"), number("1,234"), number("1,234", ",")
    (1234.5, 0.07, 1234.0, 1.234)
    """
    if _UNMISTAKABLE.fullmatch(text):  # most cells, and many times quicker
        return float(text)
    match = _match(text)
    marks = _marks(match) if match else []
    if not match or not marks:
        return None
    body = match["body"]
    if len(marks) == 2 and mark is None and re.search("[.,]", body):
        raise AmbiguousNumberError(text)
    point = mark if mark and mark in marks else marks[0]
    digits = re.sub(rf"[^0-9{point}]", "", body).replace(",", ".")
    negative = match["open"] or "-" in (match["sign"], match["inner"], match["trailing"])
    # Moving the exponent, rather than dividing by 100, keeps 7% exactly 0.07.
    exponent = int(match["exponent"] or 0) - 2 * bool(match["percent"])
    return float(f"{'-' if negative else ''}{digits}e{exponent}")


def has_currency(text: str) -> bool:
    """Whether a cell is a number with a currency sign or code."""
    match = _match(text)
    return bool(match and (match["before"] or match["after"]))


def decimal_mark(cells: list[str]) -> Mark | None:
    """The mark used by most of the cells that can be read in only one way."""
    votes = [_marks(match) for cell in cells if (match := _match(cell))]
    dots, commas = votes.count(["."]), votes.count([","])
    return None if dots == commas else "." if dots > commas else ","


@dataclass(frozen=True)
class Numbers:
    """A column read as numbers."""

    values: Array
    """NaN where the cell is empty or unreadable."""
    unreadable: Array
    """The cells that hold something other than a finite number or a word for "missing"."""

    @classmethod
    def of(cls, values: Array) -> "Numbers":
        """From an array of floats, in which an infinite value counts as unreadable."""
        infinite = np.isinf(values)
        return cls(np.where(infinite, np.nan, values) if infinite.any() else values, infinite)

    def without(self, codes: Sequence[float]) -> "Numbers":
        """With these values taken for empty cells."""
        if not codes:
            return self
        return Numbers(np.where(np.isin(self.values, codes), np.nan, self.values), self.unreadable)


def parse_numbers(text: pa.ChunkedArray, mark: Mark | None, name: str) -> Numbers:
    """Read trimmed text as numbers. `name` is the column's, for errors.

    Arrow reads the plain cells, and `number` each other spelling.
    """
    if mark == "." and not pc.any(pc.match_substring(text[:100], "%")).as_py():
        try:
            return Numbers.of(_cast(text, pc.not_equal(text, "")))
        except pa.ArrowInvalid:
            pass
    fraction = {".": r"(\.\d+)?", ",": r"(,\d+)?", None: ""}[mark]
    is_plain = pc.match_substring_regex(text, rf"^-?\d+{fraction}([eE][-+]?\d{{1,3}})?$")
    values = _cast(pc.replace_substring(text, ",", "."), is_plain)
    others = ~is_plain.to_numpy()
    encoded = text.filter(others).combine_chunks().dictionary_encode()
    spellings, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    try:
        read = [number(cell, mark) for cell in spellings]
    except AmbiguousNumberError as error:
        raise AmbiguousNumberError(
            msg(
                "In {column}, {cell} could be a decimal or be in the thousands, and nothing else "
                "in the file settles it. Say which decimal mark the file uses.",
                column=quoted(name),
                cell=quoted(error),
            ),
            asks="decimal",
        ) from None
    percent = [
        cell
        for cell, value in zip(spellings, read, strict=True)
        if value is not None and "%" in unicodedata.normalize("NFKC", cell)
    ]
    if percent and (bare := np.abs(values) > 1).any():
        raise InputError(
            msg(
                "{column} mixes percentages, such as {percent}, with bare numbers, such as {bare}. "
                "Write them all one way.",
                column=quoted(name),
                percent=quoted(percent[0]),
                bare=quoted(text[int(bare.argmax())]),
            )
        )
    values[others] = np.array(read, dtype=np.float64)[codes]
    junk = [v is None and plain(c) not in MISSING for c, v in zip(spellings, read, strict=True)]
    numbers = Numbers.of(values)
    numbers.unreadable[others] |= np.array(junk, dtype=bool)[codes]
    return numbers


def _cast(text: pa.ChunkedArray, where: pa.ChunkedArray) -> Array:
    chosen = text if pc.all(where).as_py() else pc.if_else(where, text, None)
    values, start = np.empty(len(text)), 0
    for chunk in chosen.chunks:  # casting the whole would hold every number twice
        values[start : (start := start + len(chunk))] = chunk.cast(pa.float64())
    return values


def vector_element(text: pa.ChunkedArray, index: int) -> pa.ChunkedArray:
    """One element of each cell such as `[0.8,0.2]` or `DenseVector([0.8 0.2])`.

    A cell that is no such vector comes back as it is.
    """
    item = r"[^\s,;\[\]]+"
    pattern = rf"^[^\[]*\[\s*(?:{item}[\s,;]+){{{index}}}({item})[^\]]*\].*$"
    return pc.replace_substring_regex(text, pattern, r"\1")


def vector_length(cell: str) -> int:
    """How many numbers a cell such as `[0.8,0.2]` holds, or 0 if it is no vector."""
    match = re.fullmatch(r"[^\[]*\[([-+\d.eE\s,;]+)\]\W*", cell)
    return len(re.findall(r"[^\s,;]+", match[1])) if match else 0


def find_codes(values: Array, most: float | None = None) -> tuple[float, ...]:
    """The values that cannot be scores like the others, lowest first.

    `most` says that the scores run from 0 to that. Probabilities are known by their fractions.

    >>> find_codes(np.array([0.2, -1, 0.7, 9999])), find_codes(np.array([340, -999, 820, 999.0]))
    ((-1.0, 9999.0), (-999.0,))
    """
    low, high = (float(end.reduce(values, initial=np.nan)) for end in (np.fmin, np.fmax))
    if not (low < 0 and low.is_integer()) and not (high > 1 and high.is_integer()):
        return ()
    if most:
        return _out_of_range(values, most)
    return _out_of_range(values, 1, if_fractions=True) or _far_out(values, low, high)


def _out_of_range(values: Array, most: float, *, if_fractions: bool = False) -> tuple[float, ...]:
    is_outside = (values < 0) | (values > most)
    inside = values[~is_outside]
    fractions = len(np.unique(inside[inside % 1 > 0][:1000]))
    if if_fractions and not fractions:
        return ()
    outside = np.unique(values[is_outside]).tolist()
    is_any_code = most == 1 and fractions >= _MANY_FRACTIONS
    are_codes = (
        value.is_integer() and (is_any_code or value < 0 or _NINES.fullmatch(f"{value:.0f}"))
        for value in outside
    )
    return tuple(outside) if len(outside) <= _MOST_CODES and all(are_codes) else ()


def _far_out(values: Array, low: float, high: float) -> tuple[float, ...]:
    if not (_looks_like_code(low) or _looks_like_code(high)):
        return ()
    distinct = np.unique(values[~np.isnan(values)])
    is_whole = distinct % 1 == 0
    codes = [value for value in distinct[is_whole].tolist() if _looks_like_code(value)]
    if not len(rest := np.setdiff1d(distinct, codes)):
        return ()
    low, high = float(rest[0]), float(rest[-1])
    # Scores with many fractions, and none below 0, do not go on to a whole number that is.
    floor = 0 if low >= 0 and (~is_whole).sum() >= _MANY_FRACTIONS else -math.inf
    while near := [code for code in codes if code >= floor and not is_far(code, low, high)]:
        low, high = min(low, *near), max(high, *near)
        codes = [code for code in codes if code not in near]
    return tuple(codes)


def _looks_like_code(value: float) -> bool:
    """A small negative whole number, or one such as −99, 999 or 9998."""
    return value.is_integer() and bool(_CODE_SHAPE.fullmatch(f"{value:.0f}"))


def is_far(value: float, low: float, high: float) -> bool:
    """Whether a value lies too far from scores of `low` to `high` to be one of them.

    Scores that are all positive have a long tail upwards only.
    """
    below, above = (high - low) / (4 if low >= 0 else 1), high - low
    return not low - max(below, _LEAST_GAP) < value < high + max(above, _LEAST_GAP)
