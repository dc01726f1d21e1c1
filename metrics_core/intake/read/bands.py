"""A table of score bands, with counts or rates, as the cases that it stands for.

Each band becomes a row of events and a row of other cases, scored at the band's lower edge.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
import pyarrow as pa

from metrics_core.base import Finding, InputError, msg, quoted, together
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column, names_of
from metrics_core.intake.table.names import Vocabulary
from metrics_core.intake.table.numbers import number
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.numeric import Array, decimal_places, unfit_sizes

_FEWEST_BANDS, _MOST_BANDS = 3, 250
_FEWEST_CASES = 5
"""In the average band. A smaller count is more likely a feature of a single case."""

_LOW = Vocabulary("min minimum minscore from low lower lo start left von ab unter* *下限* *最小*")
_HIGH = Vocabulary("max maximum maxscore to high upper hi end right bis ober* *上限* *最大*")
_BAND = Vocabulary(
    "*band bands bin bucket range interval* tier grade rank rating group *cile *ntile quartile "
    "bound limit edge *klasse *bereich dezil rang gruppe *帯 *区分 *ランク *分位 *デシル *格付*"
)
_EVENTS = {
    "bad": Vocabulary("bad bads schlecht*"),
    "default": Vocabulary("default* delinquen* chargeoffs?"),
    "Ausfall": Vocabulary("*ausf[aä]ll* ausgefallen*"),
    "延滞": Vocabulary("*延滞*"),
    "デフォルト": Vocabulary("*デフォルト* *貸倒* *不良* *倒産*"),
    "fraud": Vocabulary("fraud* betrug* *不正*"),
    "churn": Vocabulary("churn* kündig* *解約*"),
    "response": Vocabulary("respon* conver* buyers purchas* *käufe* *成約* *購入* *反応*"),
    "event": Vocabulary("events? nonevents? positives? targets? ereignis* *イベント*"),
}
"""By the name that the outcome gets, which is the same whether a table has counts or rates."""
_OTHERS = Vocabulary("goods? non* not negatives? gute? nicht* *正常* *優良* 非*")
_TOTAL = Vocabulary(
    "n count cnt freq frequency total all size volume population obs observations records cases "
    "accounts loans applications applicants customers borrowers obligors contacts number num "
    "*anzahl gesamt* kunden konten fälle anträge *件数 *人数 *社数 総数 合計 顧客数 口座数"
)
_FILLER = Vocabulary("of no nr der")
_RATE = Vocabulary("*rate *quote *率*")
_PERCENT = Vocabulary("pct perc percent* prozent")
_SHARE = Vocabulary("share ratio mean avg anteil* *割合*")
_DERIVED = Vocabulary(
    "cum* kum* running capture* dist* odds lift ks woe iv exp expected erwartet* "
    "*累積* *累計* *構成* *捕捉*"
)

_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d+)? ?%?"
_END = rf"{_NUMBER}|[-+]?(?:inf|∞)|low(?:est)?|high(?:est)?|min|max"
_INTERVALS = [
    re.compile(rf"(?:\w\w?[:.)] )?(?:{form})")
    for form in (
        rf"[(\[\]] ?(?P<low>{_END}) ?[,;] ?(?P<high>{_END}) ?[)\]\[]",
        rf"(?!\d{{4}}-\d\d$)(?:>=? ?)?(?P<low>{_END}) ?(?:[-–—~〜]|to|bis|以上[~〜]?)"
        rf" ?(?:<=?|unter)? ?(?P<high>{_END})(?:未満|以下)?",
        rf"(?:<=?|[≤≦~〜]|under|below|less than|up to|unter|bis) ?(?P<high>{_NUMBER})",
        rf"(?P<high>{_NUMBER}) ?(?:未満|以下|(?:or|and) (?:less|lower|below|under))",
        rf"(?:>=?|[≥≧]|over|above|more than|ab|über) ?(?P<low>{_NUMBER})",
        rf"(?P<low>{_NUMBER}) ?(?:[+~〜]|以上|超|(?:or|and|und) (?:more|higher|above|up|mehr))",
    )
]

_Span = tuple[float, float]


@dataclass(frozen=True)
class _Bands:
    """The columns that say which scores each row holds, and the name for that score."""

    columns: tuple[Column, ...]
    spans: list[_Span | None]
    score: str


def as_cases(table: Table) -> Table:
    """The cases that a table of bands stands for. Any other table is returned as it is.

    Raises `InputError` if the bands overlap, or their figures do not fit together.
    """
    columns = list(table.columns.values())
    if not _FEWEST_BANDS <= len(table) <= _MOST_BANDS or any(map(_is_of_cases, columns)):
        return table
    bands = next(filter(_is_one_to_a_row, _possible_bands(columns)), None)
    if bands is None:
        return table
    is_total = np.any([[*map(_says_total, _cells(column))] for column in columns], axis=0)
    is_band = np.array([span is not None for span in bands.spans]) & ~is_total
    spans = {row: span for row, span in enumerate(bands.spans) if span and is_band[row]}
    rows = np.array(sorted(spans, key=spans.__getitem__), dtype=int)
    figures = [c.take(rows) for c in columns if c not in bands.columns and _could_count(c)]
    lines = table.lines[rows]
    if len(rows) < _FEWEST_BANDS or not (sizes := _sizes(figures, lines)):
        return table
    for row in np.flatnonzero(~is_band & ~is_total):
        if re.search(r"\d", cell := _cells(bands.columns[0])[row]):
            found = msg("{cell} is not a band like the others.", cell=quoted(cell))
            raise _refusal(table.lines[row], found)
    edges = _edges([spans[row] for row in rows], lines)
    counts = np.column_stack([sizes.events, sizes.others]).ravel()
    cells = {
        bands.score: np.repeat([_lowest_score(edges), *edges[1:-1]], 2),
        sizes.outcome: np.tile([1, 0], len(rows)),
        CASE_COUNT: counts.astype(np.int64),
    }
    aside = {msg("totals row"): is_total, msg("no score"): ~is_band & ~is_total}
    return replace(
        table,
        columns={
            name: Column(name, pa.chunked_array([values[counts > 0]]), table.name)
            for name, values in cells.items()
        },
        lines=np.repeat(lines, 2)[counts > 0],
        set_aside=(
            *table.set_aside,
            *((why, table.frame(np.flatnonzero(at))) for why, at in aside.items() if at.any()),
        ),
        findings=(*table.findings, _finding(bands, sizes)),
        edges=edges,
        aliases={names.plain(column.name): bands.score for column in bands.columns}
        | {names.plain(name): role for name, role in sizes.sources.items()},
    )


def _cells(column: Column) -> list[str]:
    return [names.plain(cell).replace("−", "-") for cell in column.text.to_pylist()]


def _is_of_cases(column: Column) -> bool:
    """Whether it is an id, Cutoff's own count, or has two classes that could be an outcome."""
    if column.name == CASE_COUNT or ("id" in names.words(column.name) and column.name not in _BAND):
        return True
    classes = set(column.examples)
    if column.is_numeric:
        return len(classes) <= 2 and len(set(column.known_values) & {-1, 0, 1, 2}) == 2
    return len(classes) == 2 and column.name not in names.PREDICTED


def _says_total(cell: str) -> bool:
    return bool(names.TOTAL_ROW.fullmatch(cell))


def _refusal(line: int, found: str) -> InputError:
    where = msg("This is a table of score bands, but line {line:,} needs mending.", line=line)
    return InputError(together([where, found]))


# Which scores each row holds


def _possible_bands(columns: list[Column]) -> Iterator[_Bands]:
    """Pairs of columns, then intervals, then ranks or scores. Those named like a score lead."""
    columns = sorted(columns, key=lambda column: not _is_score(column.name))
    ends = [c for c in columns if c.is_numeric and c.name not in names.COUNT and not c.is_money]
    for low, high in product(*([c for c in ends if c.name in end] for end in (_LOW, _HIGH))):
        if low is not high and _stem(low) == _stem(high) and _stem(low) not in names.AMOUNT:
            spans = [_span(*pair, low) for pair in zip(_cells(low), _cells(high), strict=True)]
            yield _Bands((low, high), spans, _score_name(_stem(low)))
    for column in columns:
        if not column.is_numeric:
            spans = [_interval(cell, column) for cell in _cells(column)]
            yield _Bands((column,), spans, _score_name(_stem(column)))
    for column in sorted(columns, key=lambda column: column.name not in _BAND):
        if column.name in _BAND or _is_score(column.name):
            ranks = (re.fullmatch(rf"\D*?({_NUMBER})\D*", cell) for cell in _cells(column))
            spans = [rank and _span(rank[1], rank[1], column) for rank in ranks]
            yield _Bands((column,), spans, _score_name(column.name))


def _is_one_to_a_row(bands: _Bands) -> bool:
    """Some rows may be totals, or cases with no score. Cases would repeat their bands."""
    found = list(filter(None, bands.spans))
    return len(found) > len(bands.spans) / 2 and len(set(found)) >= max(len(found) - 1, 3)


def _interval(cell: str, column: Column) -> _Span | None:
    match = next(filter(None, (form.fullmatch(cell) for form in _INTERVALS)), None)
    low, high = (match.groupdict().get(end, "") if match else "" for end in ("low", "high"))
    return _span(low + "%" * ("%" in high and "%" not in low), high, column)


def _span(low: str, high: str, column: Column) -> _Span | None:
    """An end that is no number is open."""
    start, end = (number(cell, column.file_mark or ".") for cell in (low, high))
    if start is None:
        return None if end is None else (-math.inf, end)
    return (start, math.inf) if end is None else (min(start, end), max(start, end))


def _stem(column: Column) -> str:
    """What is banded: "pd" for "min_pd" and for "PD band"."""
    words = names.words(column.name) if not column.unnamed else ()
    return "_".join(w for w in words if not any(w in kind for kind in (_LOW, _HIGH, _BAND)))


def _is_score(name: str) -> bool:
    return name in names.SCORE or name in names.PROBABILITY


def _score_name(stem: str) -> str:
    return stem if _is_score(stem) else f"{stem}_score".lstrip("_")


def _edges(spans: list[_Span], lines: Array) -> tuple[float, ...]:
    """Where each band starts, and then where one more would."""
    for (under, over), (other, line) in zip(pairwise(spans), pairwise(lines), strict=True):
        if over[0] < under[1] or over[0] == under[0]:
            raise _refusal(line, msg("Its band overlaps that on line {line:,}.", line=other))
    lows, gaps = [low for low, _ in spans], [b[0] - a[1] for a, b in pairwise(spans)]
    if spans[-1][1] == math.inf and gaps[-2:] == [1, 0]:  # ">799", after "750-799"
        lows[-1] += 1
    if -0.01 < lows[0] < 0 < lows[1]:  # pandas starts a little under the lowest score
        lows[0] = 0
    return (*lows, round(spans[-1][1] + gaps[-1], 12))


def _lowest_score(edges: tuple[float, ...]) -> float:
    """A band that is open below is taken to be as wide as the next, but not to cross zero."""
    if math.isfinite(edges[0]):
        return edges[0]
    low = round(2 * edges[1] - edges[2], 12)
    return max(low, 0) if edges[1] > 0 else low


# How many cases each row holds


@dataclass(frozen=True)
class _Sizes:
    """Each band's events and other cases."""

    events: Array
    others: Array
    outcome: str
    sources: dict[str, str]
    """The columns that they come from, each with the column that takes its place."""
    slack: float
    """How far a band's events can be off, because its rate was rounded."""


def _could_count(column: Column) -> bool:
    kinds = _DERIVED, names.AMOUNT, names.PREDICTED, names.PROBABILITY, names.SCORE
    return column.is_numeric and not column.is_money and not any(column.name in k for k in kinds)


def _outcome(column: Column) -> str:
    return next((name for name, words in _EVENTS.items() if column.name in words), "")


def _says_percent(column: Column) -> bool:
    return column.name in _PERCENT or "%" in names.plain(column.name)


def _is_share(column: Column) -> bool:
    is_named = column.name in _RATE or column.name in _SHARE or _says_percent(column)
    return is_named or column.is_probability or "%" in "".join(_cells(column))


def _is_rate(column: Column) -> bool:
    """As against each band's share of all the events, which adds up to one."""
    total = column.known_values.sum()
    return column.name in _RATE or min(abs(total - 1), abs(total / 100 - 1)) > 0.02


def _sizes(columns: list[Column], lines: Array) -> _Sizes | None:
    """From goods and bads, a total and its events, or a total and a rate: the first there is."""
    columns = [column for column in columns if column.is_numeric]
    counts = [column for column in columns if not _is_share(column)]
    totals = [c for c in counts if names.is_only(c.name, _TOTAL, _FILLER)]
    goods = [c for c in counts if c.name in _OTHERS]
    named = [c for c in columns if _outcome(c) and c.name not in _OTHERS]
    bads = [c for c in named if c in counts]
    rates = [c for c in named if c not in counts and _is_rate(c)]
    found = (bads, goods) if bads and goods else (bads or rates, totals)
    if not all(found) or sum(one[0].known_values.mean() for one in found) < _FEWEST_CASES:
        return None
    source, rest = map(_the_one, found)
    cases = _counts(rest, lines)
    events, slack = (_counts(source, lines), 0.0) if bads else _from_rate(source, cases, lines)
    others = cases if rest in goods else cases - events
    most = np.max([c.numbers.values for c in totals], axis=0) if totals else math.inf
    for row in np.flatnonzero((others < 0) | (events + others > most)):
        found_there = msg("{column} is more than its cases allow.", column=quoted(source.name))
        raise _refusal(lines[row], found_there)
    sources = {source.name: _outcome(source)} | {c.name: CASE_COUNT for c in totals if c is rest}
    return _Sizes(events, others, _outcome(source), sources, slack)


def _the_one(columns: list[Column]) -> Column:
    if len({tuple(column.known_values) for column in columns}) > 1:
        raise InputError(
            msg(
                "This is a table of score bands, but its counts could come from any of {columns}. "
                "Keep one of those columns, and remove the rest.",
                columns=names_of(columns),
            )
        )
    return columns[0]


def _check_cells(column: Column, is_fit: Array, lines: Array) -> None:
    for row in np.flatnonzero(~is_fit):
        cell = quoted(column.text[row].as_py())
        found = msg("{column} cannot be {cell}.", column=quoted(column.name), cell=cell)
        raise _refusal(lines[row], found)


def _counts(column: Column, lines: Array) -> Array:
    values = column.numbers.values.astype(np.float64)
    _check_cells(column, ~unfit_sizes(values, "count"), lines)
    return values


def _from_rate(column: Column, cases: Array, lines: Array) -> tuple[Array, float]:
    """The events, and how far off they can be."""
    rates = np.where(cases > 0, column.numbers.values, 0).astype(np.float64)
    _check_cells(column, rates >= 0, lines)
    places = decimal_places(rates, most=8)
    rounding = 0.5 * 10.0 ** -(8 if places is None else places)

    def gives_whole_events(scale: int) -> bool:
        events = rates * cases / scale
        return bool((abs(events - events.round()) <= rounding * cases / scale + 1e-6).all())

    over = (rates > 1).sum()
    if "%" in "".join(_cells(column)):
        scales = [1]
    elif _says_percent(column):  # under which a spreadsheet keeps 5% as 0.05
        scales = [100] if over else list(filter(gives_whole_events, (1, 100)))
    else:  # a lone rate over 1 may be a slip
        scales = [100 if over > 1 or (over and gives_whole_events(100)) else 1]
    if len(scales) != 1:
        raise InputError(
            msg(
                "This is a table of score bands, but {column} could hold shares or percentages. "
                "Write its cells with a % sign, or give the number of events.",
                column=quoted(column.name),
            )
        )
    return (rates * cases / scales[0]).round(), rounding * cases.max() / scales[0]


def _finding(bands: _Bands, sizes: _Sizes) -> Finding:
    said = [
        msg(
            "This table was read as {bands:,} score bands that hold {cases:,.0f} cases, with the "
            "events from {column}. A cutoff can lie only at a band’s edge. The AUC counts the "
            "cases within a band as ties, so it is likely to be lower than on single cases.",
            bands=len(sizes.events),
            cases=(sizes.events + sizes.others).sum(),
            column=quoted(next(iter(sizes.sources))),
        )
    ]
    if sizes.slack > 0.5:
        rounded = msg(
            "The rates are rounded, so a band’s events may be off by up to {n:,}.",
            n=math.ceil(sizes.slack),
        )
        said.append(rounded)
    if any(re.fullmatch(r"\(.*\]", cell) for cell in _cells(bands.columns[0])):
        said.append(msg("In this table, a score exactly on an edge counts in the band below it."))
    return Finding("bands", together(said))
