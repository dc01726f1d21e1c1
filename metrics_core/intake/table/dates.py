"""Dates as people save them: 2024-01-05T09:30+09:00, 5/1/24, 202401, Jan-24, 2024年1月5日.

A date is taken as written, with no change of time zone. A week, a month, a quarter or a year
stands for its first day.
"""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.table.names import Vocabulary, plain
from metrics_core.numeric import Array

DateOrder = Literal["dmy", "mdy"]

DATE_NAMES = Vocabulary(
    "date* *datum day month quarter year period vintage cohort time timestamp dt ts yyyymm* "
    "opened created booked issued applied originat* "
    "fecha data monat jahr mois mes *日付* *日時* *年月* *日 *年度"
)
_TIME = (
    r"(?i)[T_,:\s]+(?:at |午[前後] ?)?\d{1,2}(?::\d\d(?::\d\d(?:[.,]\d+)?)?|時.*)(?: ?[ap]\.?m\.?)?"
    r"(?: ?(?:z|utc|gmt|[a-z]{1,3}t|uhr)\b)?(?: ?[-+]\d\d(?::?\d\d)?)?"
)
_YEAR, _ANY_YEAR, _PART = r"((?:19|20)\d\d)", r"(\d{4}|\d\d)", r"(\d\d?)"
_GAP, _WORD = r"[-/.,' ]*", r"([^\W\d_]{3,})"
_THREE_PARTS = re.compile(rf"{_PART}[-/.] ?{_PART}[-/.] ?{_ANY_YEAR}\.?")
_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988}


class Span(NamedTuple):
    """The days that a cell stands for, both ends included."""

    first: date
    last: date


def _year(text: str | int) -> int:
    year = int(text)
    return year if year > 99 else year + (2000 if year < 69 else 1900)


def _days(first: date, days: int = 1) -> Span:
    return Span(first, first + timedelta(days - 1))


def _day(year: str | int, month: str | int, day: str) -> Span:
    return _days(date(_year(year), int(month), int(day)))


def _months(year: str, month: str | int, months: int = 1) -> Span:
    years, after = divmod(int(month) - 1 + months, 12)
    end = date(_year(year) + years, after + 1, 1)
    return Span(date(_year(year), int(month), 1), end - timedelta(1))


def _quarter(year: str, quarter: str) -> Span:
    return _months(year, 3 * int(quarter) - 2, 3)


@cache
def _month_names() -> dict[str, int]:
    from babel.dates import get_month_names  # slow, and most dates have no words

    return {"sept": 9, "mrz": 3, "mär": 3} | {
        plain(name).rstrip("."): month
        for language in ("nl", "it", "pt", "es", "fr", "de", "en")
        for width in ("abbreviated", "wide")
        for month, name in get_month_names(width, locale=language).items()
    }


def _month(name: str) -> int:
    return _month_names().get(name, 0)


_FORMS: dict[str, Callable[..., Span]] = {
    rf"(\d{{4}}) ?[-/.年년] ?{_PART} ?[-/.月월] ?{_PART} ?[日일.tz]?": _day,
    rf"{_YEAR}(\d\d)(\d\d)(?:t?\d{{6}}z?|\.0+)?": _day,
    rf"{_YEAR} ?(?:[-/年년m]|\.(?=\d\d)) ?{_PART} ?[月월]?": _months,
    rf"{_YEAR}(\d\d)(?:\.0+)?": _months,
    rf"{_PART}[-/.]{_YEAR}": lambda m, y: _months(y, m),
    rf"{_ANY_YEAR}[-/ 年]?(?:q|第)([1-4])(?:四半期)?": _quarter,
    rf"q([1-4]){_GAP}{_ANY_YEAR}": lambda q, y: _quarter(y, q),
    rf"([1-4])q{_GAP}{_ANY_YEAR}": lambda q, y: _quarter(y, q),
    rf"{_YEAR}[- ]?w{_PART}": lambda y, w: _days(date.fromisocalendar(int(y), int(w), 1), 7),
    rf"{_YEAR}(?:年|\.0+)?": lambda y: _months(y, 1, 12),
    rf"(令和|平成|r|h){_PART}[年./]{_PART}[月./]{_PART}日?": (
        lambda era, y, m, d: _day(_ERAS[era] + int(y), m, d)
    ),
    rf"{_WORD}{_GAP}{_ANY_YEAR}": lambda m, y: _months(y, _month(m)),
    rf"{_YEAR}{_GAP}{_WORD}\.?": lambda y, m: _months(y, _month(m)),
    rf"{_YEAR}{_GAP}{_WORD}{_GAP}{_PART}": lambda y, m, d: _day(y, _month(m), d),
    rf"(?:{_WORD}[., ]+)?{_PART}{_GAP}{_WORD}{_GAP}{_ANY_YEAR}": (
        lambda _weekday, d, m, y: _day(y, _month(m), d)
    ),
    rf"(?:{_WORD}[., ]+)?{_WORD}{_GAP}{_PART}[-/, ]+{_ANY_YEAR}": (
        lambda _weekday, m, d, y: _day(y, _month(m), d)
    ),
    # Excel's day numbers from 1954 to 2064, then Unix time in seconds or their thousandths.
    r"([2-5]\d{4})(?:[.,]\d+)?": lambda n: _days(date(1899, 12, 30) + timedelta(int(n))),
    r"([12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?": (
        lambda seconds: _days(date(1970, 1, 1) + timedelta(seconds=int(seconds)))
    ),
}


def _bare(cell: str) -> str:
    """Without a time, a weekday in brackets, or the small words of "5th of" and "5 de"."""
    text = re.sub(_TIME, "", plain(cell[:80]).lstrip('="'))
    return re.sub(r"(?<=\d)(st|nd|rd|th|er)\b| (of|de)\b| ?\(\w+\)$", "", text)


def _span(cell: str, order: DateOrder | Literal["ymd"]) -> Span | None:
    try:
        if match := _THREE_PARTS.fullmatch(cell):
            parts = dict(zip(order, match.groups(), strict=True))
            return _day(parts["y"], parts["m"], parts["d"])
        for pattern, read in _FORMS.items():
            if match := re.fullmatch(pattern, cell):
                return read(*match.groups())
    except (ValueError, OverflowError):  # such as 30 February
        pass
    return None


def _order(cells: list[str], given: DateOrder | None, name: str) -> DateOrder:
    """Day or month first. `given` settles only what the cells leave open."""
    read = {c: (_span(c, "dmy"), _span(c, "mdy")) for c in cells if _THREE_PARTS.fullmatch(c)}
    day_first = [cell for cell, (dmy, mdy) in read.items() if dmy and not mdy]
    month_first = [cell for cell, (dmy, mdy) in read.items() if mdy and not dmy]
    if day_first and month_first:
        raise InputError(
            msg(
                "{column} has dates with the day first, such as {day_first}, and with the month "
                "first, such as {month_first}. Write them all one way.",
                column=quoted(name),
                day_first=quoted(day_first[0]),
                month_first=quoted(month_first[0]),
            )
        )
    if day_first and not given and _could_be_year_first(list(read)):
        raise InputError(
            msg(
                "In {column}, {cell} could start with the day or with the year. Say that the day "
                "comes first, or write the years with four digits.",
                column=quoted(name),
                cell=quoted(day_first[0]),
            ),
            asks="date_order",
            column=name,
        )
    if day_first or month_first:
        return "dmy" if day_first else "mdy"
    # Wherever dates are written with points, the day comes first.
    open_ = [cell for cell, (dmy, mdy) in read.items() if dmy != mdy and cell.count(".") < 2]
    if not given and open_:
        raise InputError(
            msg(
                "In {column}, {cell} could have the day or the month first, and no other date "
                "settles it. Say which comes first.",
                column=quoted(name),
                cell=quoted(open_[0]),
            ),
            asks="date_order",
            column=name,
        )
    return given or "dmy"


def _could_be_year_first(cells: list[str]) -> bool:
    """Whether dates such as 24/01/05 lie closer together when the year is read first."""
    day_first, year_first = (
        [span.first for cell in cells if (span := _span(cell, order))] for order in ("dmy", "ymd")
    )
    if len(year_first) < len(day_first):
        return False
    return max(year_first) - min(year_first) < max(day_first) - min(day_first)


def _distinct_days(text: pa.ChunkedArray) -> tuple[list[str], Array]:
    """Times are cut off first, so that a million moments are only a few hundred spellings."""
    head = text[:200]
    if pc.all(pc.match_substring_regex(head, r"^(\d{4}-\d\d-\d\d[T ].*)?$")).as_py():
        days = pc.utf8_slice_codeunits(text, 0, 11).dictionary_encode().combine_chunks()
        spellings = days.dictionary.to_pylist()
        if all(re.fullmatch(r"\d{4}-\d\d-\d\d[T ]?|.{0,10}", day) for day in spellings):
            return [_bare(day) for day in spellings], days.indices.to_numpy()
    cells = text.dictionary_encode().combine_chunks()
    days = pc.replace_substring_regex(cells.dictionary, _TIME, "")
    days = pc.replace_substring_regex(days, r"^(\d{5})[.,]\d+$", r"\1").dictionary_encode()
    codes = days.indices.to_numpy()[cells.indices.to_numpy()]
    return [_bare(day) for day in days.dictionary.to_pylist()], codes


def parse_dates(text: pa.ChunkedArray, order: DateOrder | None, name: str) -> Array:
    """A column of trimmed text as `datetime64[D]`, with NaT where a cell holds no date."""
    cells, codes = _distinct_days(text)
    order = _order(cells, order, name)
    spans = (_span(cell, order) for cell in cells)
    return np.array([span and span.first for span in spans], dtype="datetime64[D]")[codes]


def typed_span(typed: str, text: pa.ChunkedArray, order: DateOrder | None, name: str) -> Span:
    """The days that a typed date stands for, with day and month ordered as they are in `text`."""
    cell = _bare(typed)
    if _THREE_PARTS.fullmatch(cell):
        alike = [c for c in _distinct_days(text)[0] if _THREE_PARTS.fullmatch(c)]
        order = _order(alike or [cell], order, name)
    if span := _span(cell, order or "dmy"):
        return span
    raise InputError(
        msg(
            "{value} is not a date like those in {column}. Write it as in 2024-01-31.",
            value=quoted(typed),
            column=quoted(name),
        )
    )


def look_like_dates(examples: list[str], name: str) -> bool:
    """Whether nine cells in ten are dates. Bare numbers need more than that to be believed."""
    cells = [_bare(cell) for cell in examples]
    if not cells or not any(map(_is_date, cells[:5])):
        return False
    if name not in DATE_NAMES and all(re.fullmatch(r"[\d.,]+", cell) for cell in cells):
        compact = r"20[0-4]\d(\d\d){1,2}(\.0+)?|.*\..*\..*"
        return all(re.fullmatch(compact, cell) and _is_date(cell) for cell in cells)
    return sum(map(_is_date, cells)) >= 0.9 * len(cells)


def _is_date(cell: str) -> bool:
    return bool(_span(cell, "dmy") or _span(cell, "mdy"))
