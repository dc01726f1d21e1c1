"""Gaps between groups that were drawn at random, and the ratio between two that really differ."""

from dataclasses import replace

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Sample
from benchmarks.verdicts.rows import Trial, alarm, interval, misses
from metrics_core.analysis import Grouped, Segments, by_segment
from metrics_core.choice import Action
from metrics_core.intake import Groups
from metrics_core.numeric import Array

_RUNS = 500
_BRANCHES = tuple(replace(kind, rows=max(kind.rows, 8000)) for kind in KINDS if kind.rows > 200)


def _segments(sample: Sample, codes: Array, cutoffs: Array | float) -> Segments:
    present, codes = np.unique(codes, return_inverse=True)
    grouped = Grouped(sample.dataset(), "score", Groups("group", tuple(map(str, present)), codes))
    return by_segment(grouped, np.where(sample.score >= cutoffs, Action.FLAGGED, Action.PASSED))


def gap_among(groups: int) -> Trial:
    def trial(sample: Sample, random: np.random.Generator) -> bool | None:
        codes = (random.random(len(sample.score)) ** 1.5 * groups).astype(int)  # of uneven size
        result = _segments(sample, codes, sample.kind.cutoff(0.25))
        return bool(result.gaps) if result.tested else None

    return trial


def of_ratio(sample: Sample, random: np.random.Generator) -> bool | None:
    codes = (random.random(len(sample.score)) < 0.3).astype(int)
    cutoffs = np.array([sample.kind.cutoff(0.25), sample.kind.cutoff(0.5)])
    cells = sample.kind.cells(cutoffs)
    passed = cells.fn + cells.tn
    ratios = _segments(sample, codes, cutoffs[codes]).groups.ratios("passed_share", "0")
    return misses(ratios[1], passed[1] / passed[0])


ROWS = [
    alarm("False alarm: a gap among 4 random groups", gap_among(4), _RUNS),
    alarm("False alarm: a gap among 200 random groups", gap_among(200), _RUNS, _BRANCHES),
    interval("Interval: the ratio of two groups’ shares passed", of_ratio, _RUNS),
]
