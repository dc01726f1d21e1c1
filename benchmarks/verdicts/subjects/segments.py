"""Gaps between groups that were drawn at random, and groups that really differ."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from benchmarks.verdicts.kinds import KINDS, Sample
from benchmarks.verdicts.rows import Trial, alarm, found, interval, misses
from metrics_core import Study
from metrics_core.analysis import Grouped, Segments, by_segment
from metrics_core.choice import Action
from metrics_core.intake import Groups
from metrics_core.numeric import Array

_RUNS = 500
_MANY = tuple(
    replace(kind, rows=round(max(kind.rows, 8000 * kind.repeats**0.5)))
    for kind in KINDS
    if kind.rows > 200
)
"""Files with enough rows, and enough customers, for dozens of groups."""
_USUAL, _ODD = 0.25, 0.6
"""The share flagged in an ordinary group, and in an odd one."""
_ORDINARY = 22
_REPEATED = tuple(kind for kind in KINDS if kind.repeats > 1)


def _draws(sample: Sample, random: np.random.Generator, *, by_row: bool = False) -> Array:
    """From 0 to 1, and the same for all of a customer's rows unless `by_row`."""
    draws = random.random(len(sample.score))
    return draws if by_row or sample.cluster is None else draws[sample.cluster]


def _segments(sample: Sample, codes: Array, cutoffs: Array | float) -> Segments:
    present, codes = np.unique(codes, return_inverse=True)
    grouped = Grouped(sample.dataset(), "score", Groups("group", tuple(map(str, present)), codes))
    return by_segment(grouped, np.where(sample.score >= cutoffs, Action.FLAGGED, Action.PASSED))


def _cutoffs(sample: Sample, is_odd: Array) -> Array:
    return np.where(is_odd, sample.kind.cutoff(_ODD), sample.kind.cutoff(_USUAL))


def gap_among(groups: int, *, by_row: bool = False) -> Trial:
    def trial(sample: Sample, random: np.random.Generator) -> bool | None:
        codes = (_draws(sample, random, by_row=by_row) ** 1.5 * groups).astype(int)  # uneven
        result = _segments(sample, codes, sample.kind.cutoff(_USUAL))
        return bool(result.gaps) if result.tested else None

    return trial


def of_ratio(sample: Sample, random: np.random.Generator, *, by_row: bool = False) -> bool | None:
    codes = (_draws(sample, random, by_row=by_row) < 0.3).astype(int)
    cutoffs = np.array([sample.kind.cutoff(0.25), sample.kind.cutoff(0.5)])
    cells = sample.kind.cells(cutoffs)
    passed = cells.fn + cells.tn
    ratios = _segments(sample, codes, cutoffs[codes]).groups.ratios("passed_share", "0")
    return misses(ratios[1], passed[1] / passed[0])


def of_figure(key: str, sample: Sample, random: np.random.Generator) -> bool | None:
    codes = (_draws(sample, random) < 0.5).astype(int)
    own, _ = _segments(sample, codes, sample.kind.cutoff(_USUAL)).groups.estimates(key)
    return misses(own, sample.kind.auc if key == "roc_auc" else sample.kind.event_rate)


@lru_cache(3)
def _named(sample: Sample, shares: tuple[float, ...]) -> set[int]:
    """The groups that stand out, where the first few are odd and hold these shares of the cases."""
    edges = np.linspace(sum(shares), 1, _ORDINARY, endpoint=False)
    codes = np.searchsorted([*np.cumsum(shares)[:-1], *edges], _draws(sample, sample.after()))
    result = _segments(sample, codes, _cutoffs(sample, codes < len(shares)))
    return {int(gap.segment) for gap in result.gaps}


def odd_alone(*shares: float) -> Trial:
    return lambda sample, _: _named(sample, shares) == set(range(len(shares)))


def ordinary_too(*shares: float) -> Trial:
    return lambda sample, _: any(group >= len(shares) for group in _named(sample, shares))


def _branches_named(sample: Sample, random: np.random.Generator, odd: int | None) -> list[str]:
    """Among branches 1 to 40 of like size, in a column whose name says nothing."""
    branch = 1 + (40 * _draws(sample, random)).astype(int)
    usual = sample.kind.cutoff(_USUAL)
    score = (sample.score / _cutoffs(sample, branch == odd) * usual).clip(max=1)
    columns = {"y": sample.outcome, "p": score, "x": branch}
    named = {"weight": sample.weight, "cluster": sample.cluster}
    extra = {name: values for name, values in named.items() if values is not None}
    frame = pd.DataFrame(columns | extra)
    study = Study.read(frame, label="y", score="p", yes=True, **{name: name for name in extra})
    result = study.evaluate(threshold=usual * (1 - 1e-9), segment="x").segments
    return [gap.segment for gap in result.segments.gaps] if result else []


def odd_branch(sample: Sample, random: np.random.Generator) -> bool:
    odd = int(random.integers(1, 41))
    return _branches_named(sample, random, odd) == [str(odd)]


def any_branch(sample: Sample, random: np.random.Generator) -> bool:
    return bool(_branches_named(sample, random, None))


_FLAGGED = "60% flagged against 25%"
ROWS = [
    alarm("False alarm: a gap among 4 random groups", gap_among(4), _RUNS),
    alarm(
        "False alarm: the same, with customers across groups",
        gap_among(4, by_row=True),
        _RUNS,
        _REPEATED,
    ),
    alarm("False alarm: a gap among 200 random groups", gap_among(200), _RUNS, _MANY),
    replace(
        alarm("False alarm: a gap among 40 branch numbers, or their bands", any_branch, 200, _MANY),
        quick=False,
    ),
    alarm(
        "False alarm: an ordinary group, beside a large odd one", ordinary_too(0.7), _RUNS, _MANY
    ),
    alarm(
        "False alarm: an ordinary group, beside two odd ones", ordinary_too(0.3, 0.05), _RUNS, _MANY
    ),
    interval("Interval: a group’s event rate", partial(of_figure, "event_rate"), _RUNS),
    interval("Interval: a group’s AUC", partial(of_figure, "roc_auc"), _RUNS),
    interval("Interval: the ratio of two groups’ shares passed", of_ratio, _RUNS),
    interval(
        "Interval: the same, with customers across groups",
        partial(of_ratio, by_row=True),
        _RUNS,
        _REPEATED,
    ),
    found(f"One group of 23, with 70% of the cases: {_FLAGGED}", odd_alone(0.7), 0.9, _RUNS, _MANY),
    found(f"One group of 23, with 3% of the cases: {_FLAGGED}", odd_alone(0.03), 0.9, _RUNS, _MANY),
    found(
        f"Two groups of 24, with 30% and 5%: {_FLAGGED}", odd_alone(0.3, 0.05), 0.9, _RUNS, _MANY
    ),
    replace(
        found(
            f"One branch number of 40, read from a table: {_FLAGGED}", odd_branch, 0.9, 200, _MANY
        ),
        quick=False,
    ),
]
