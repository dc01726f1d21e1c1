"""Any column as named groups: quantities in bands, dates by month, and all else by its value."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Literal

import numpy as np
import pandas as pd

from metrics_core.base import msg
from metrics_core.intake.table.column import Column, distinct_text
from metrics_core.intake.table.names import MISSING, Vocabulary, plain, words
from metrics_core.intake.table.numbers import number
from metrics_core.numeric import Array, shortest_between

Kind = Literal["values", "bands", "periods"]
BLANK = msg("(blank)")
_BANDS, _FEW_NUMBERS, _FEW_YEARS = 5, 12, 20
_MANY_SPELLINGS = 50_000
"""Past this a column holds ids, and tidying each would only take time."""
_REPEATS = 5
"""From this many rows to a number, how often each occurs says what the numbers are."""
_RAGGED = 1.8
"""The usual bend from one number's count to the next, in standard errors. Noise alone gives 0.7."""
_CODE = Vocabulary(
    "id code cd no nr branch* office store shop outlet dealer agent agency broker merchant site "
    "region district county state province prefecture territory zip* postcode postal plz mcc sic "
    "naics nace product category segment cluster department dept team ward hospital clinic "
    "cent(er|re) location warehouse plant vendor supplier filiale "
    "*店 *店舗 *店番 *コード *番号 *地域 *地区 *エリア *県 *町村 *営業所 *事業所 *支社 *拠点 *部署 "
    "*施設 *病院 *区分 *[^a-z](id|cd|no)"
)
_QUANTITY = Vocabulary(
    "count amount amt age hours days weeks months years size total sales visits income salary "
    "balance limit price cost value revenue score points tenure term duration distance population "
    "height weight alter *数 *額 *年齢 *歳 *年収 *月収 *収入 *所得 *残高 *価格 *売上 *期間 *時間 "
    "*距離 *面積 *人口 *スコア *円"
)
_PREPOSITIONS = frozenset("of at in to from by per since with".split())


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups that a column divides the rows into."""

    column: str
    names: tuple[str, ...]
    """Distinct, in their natural order, with blanks last."""
    codes: Array
    """Each row's place in `names`, or −1 for a row that was not asked about."""
    kind: Kind = "values"
    edges: tuple[float, ...] = ()
    """Between the bands. A number on an edge is in the band above."""
    may_be_codes: bool = False
    """Whether neither the numbers nor their name tell codes from a quantity."""


def group_rows(
    column: Column, rows: Array, is_code: bool | None = None, edges: Sequence[float] = ()
) -> Groups:
    """Group the rows picked by a mask. No group is pooled, and blanks are a group of their own.

    `is_code` says whether each number names a group or is a quantity, and None has that worked
    out. `edges` sets a quantity's bands.
    """
    is_code = False if edges and is_code is None else is_code
    kind = _kind(column, is_code)
    names: list[str] = []
    codes = np.full(np.count_nonzero(rows), -1, dtype=np.int32)
    if kind == "bands":
        values = column.numbers.values[rows]
        known = ~np.isnan(values)
        edges = sorted(set(edges)) or _round_edges(values[known])
        names = _band_names(edges)
        codes[known] = np.searchsorted(np.array(edges, values.dtype), values[known], side="right")
    elif kind == "periods" and _is_within_a_month(column):
        months = column.dates[rows].astype("datetime64[M]")
        known = ~np.isnat(months)
        codes[known], distinct = pd.factorize(months[known].view(np.int64), sort=True)
        names = distinct.astype("datetime64[M]").astype(str).tolist()
    # A cell that is neither number nor date, such as "75+", is a group under its own name.
    if (rest := codes < 0).any():
        unplaced = rows.copy()
        unplaced[rows] = rest
        own, places = _values(column, unplaced, MISSING if names else frozenset())
        codes[rest], names = places + len(names), [*names, *own]
    present = np.bincount(codes, minlength=len(names)) > 0
    placed = np.full(len(rows), -1, dtype=np.int32)
    placed[rows] = (present.cumsum() - 1)[codes]
    kept = _distinct([name for name, is_there in zip(names, present, strict=True) if is_there])
    if kind != "bands":
        return Groups(column.name, kept, placed, kind)
    is_unsure = is_code is None and not column.is_date and _are_codes(column) is None
    return Groups(column.name, kept, placed, kind, tuple(edges), is_unsure)


def _kind(column: Column, is_code: bool | None) -> Kind:
    if is_code is not None:
        return "bands" if column.is_numeric and not is_code else "values"
    if column.is_date:
        # A few years are vintages, and many are years of birth.
        are_years = all(len(cell) == 4 for cell in column.examples)
        return "bands" if are_years and column.distinct_in_sample > _FEW_YEARS else "periods"
    if not column.is_numeric or column.distinct_in_sample <= _FEW_NUMBERS:
        return "values"
    return "values" if _are_codes(column) else "bands"


def _are_codes(column: Column) -> bool | None:
    """Whether numbers name things, or measure them. None if neither name nor values tell."""
    if any(re.fullmatch(r"0\d+", cell) for cell in column.examples):
        return True
    if not column.is_whole or column.is_money:
        return False
    # A name's last telling word says what it is: store_size, sales_office, distance_to_branch.
    head = [*takewhile(lambda word: word not in _PREPOSITIONS, words(column.name))]
    for word in reversed(head[1:] if head[:1] == ["no"] else head):
        if word in _QUANTITY or word in _CODE:
            return word not in _QUANTITY
    if column.is_unique:
        return False
    return _are_spread_like_codes(column.known_values) or None


def _are_spread_like_codes(numbers: Array) -> bool:
    """A quantity fills its range, and neighbouring values are about as common as each other."""
    values, counts = np.unique(numbers, return_counts=True)
    steps = np.diff(values)
    # Amounts, prices and terms that are rounded leave gaps too, and are heaped on some values.
    is_round = np.isin(numbers % 10, (0, 5, 8, 9)).mean() > 0.7 or not (numbers % 6).any()
    if len(values) < _FEW_NUMBERS or np.median(counts) < _REPEATS or is_round:
        return False
    is_common = np.minimum(counts[1:], counts[:-1]) >= _REPEATS
    has_gaps = np.count_nonzero(is_common & (steps > min(5 * steps.min(), 10))) > 2
    noise = np.sqrt(np.convolve(1 / counts, [1, 4, 1], "valid"))
    bends = np.abs(np.diff(np.log(counts), 2)) / noise
    # People round their age, so only the numbers away from a five or a ten can tell.
    bends = bends[np.isin(values[1:-1] % 5, (2, 3))] if len(values) > 2 * _FEW_NUMBERS else bends
    is_ragged = len(bends) and np.median(bends) > _RAGGED
    is_numbered = values[0] > 100 and values[0] % 100 == 1 and counts[0] >= np.median(counts) / 2
    return bool(has_gaps or is_ragged or is_numbered)


def _is_within_a_month(column: Column) -> bool:
    """Quarters and years keep their own names."""
    return not any(re.fullmatch(r"\d{4}|.*Q.*", cell, re.I) for cell in column.examples)


def _round_edges(known: Array) -> list[float]:
    """For about five bands of similar size."""
    if not len(known):
        return []
    shares = np.arange(1, _BANDS) / _BANDS
    ordered = np.sort(known)
    around = np.quantile(ordered, [shares - 0.04, shares + 0.04], method="inverted_cdf")
    rounded = {float(str(a)) if a == b else shortest_between(a, b) for a, b in around.T}
    edges = sorted(edge for edge in rounded if edge > ordered[0])
    return edges or [float(str(second)) for second in ordered[ordered > ordered[0]][:1]]


def _band_names(edges: Sequence[float]) -> list[str]:
    """A name for each band that the edges make.

    >>> _band_names([1957, 1980])
    ['under 1957', '1957 to under 1980', '1980 or more']
    """
    if not edges:
        return [msg("all")]
    thousands = "," if max(map(abs, edges)) >= 10_000 else ""  # so that a year reads as one
    shown = [f"{edge:{thousands}.15g}" for edge in edges]
    return [
        msg("under {high}", high=shown[0]),
        *(msg("{low} to under {high}", low=low, high=high) for low, high in pairwise(shown)),
        msg("{low} or more", low=shown[-1]),
    ]


def _values(column: Column, rows: Array, blanks: frozenset[str]) -> tuple[list[str], Array]:
    """Spellings that differ only in case or spacing are one group, named by the commonest."""
    distinct, codes = distinct_text(column.data if rows.all() else column.data.filter(rows))
    spellings = [text.strip() for text in distinct.to_pylist()]
    is_tidied = len(spellings) < _MANY_SPELLINGS
    keys = [plain(text) for text in spellings] if is_tidied else spellings
    sizes: Counter[tuple[str, str]] = Counter()
    for name, key, size in zip(spellings, keys, np.bincount(codes).tolist(), strict=True):
        sizes[name, key] += size
    names: dict[str, str] = {}
    for name, key in sorted(sizes, key=lambda one: (-sizes[one], one)):
        if name and key not in blanks:
            names.setdefault(key, name)
    ordered = sorted(names, key=_natural) if is_tidied else list(names)
    place = {key: index for index, key in enumerate(ordered)}
    places = np.array([place.get(key, len(ordered)) for key in keys], dtype=np.int32)
    return [*(names[key] for key in ordered), BLANK], places[codes]


def _natural(name: str) -> list[tuple[int, float, str]]:
    """A sort key that puts −2 before −1, and "branch 9" before "branch 10"."""
    if (value := number(name)) is not None and np.isfinite(value):
        return [(0, value, name)]
    runs = re.findall(r"\d{1,15}|\D+", name)
    return [(0, int(run), "") if run.isdecimal() else (1, 0, run) for run in runs]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """A value may itself be spelled like the name given to a band or to blanks."""
    given = {name for name in names if type(name) is not str}
    return tuple(f"“{name}”" if type(name) is str and name in given else name for name in names)
