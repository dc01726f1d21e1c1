"""The AUC's interval, and the findings that rest on it."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, USELESS, Sample
from benchmarks.verdicts.rows import alarm, found, interval, misses
from metrics_core.intake.infer.ranking import is_clearly_backwards
from metrics_core.sweep import sample_findings, score_findings

_RUNS = 1000
_SHARP = tuple(replace(kind, slope=3) for kind in KINDS)
_FEW_WEIGHTED = replace(KINDS[4], rows=300)


def of_auc(sample: Sample, _random: np.random.Generator) -> bool | None:
    return misses(sample.sweep.ranking.auc, sample.kind.auc)


def _raises(code: str, sample: Sample) -> bool:
    return any(finding.code == code for finding in score_findings(sample.sweep))


def called_backwards(sample: Sample, _random: np.random.Generator) -> bool:
    return _raises("direction_looks_reversed", sample)


def asked_about(sample: Sample, _random: np.random.Generator) -> bool:
    return is_clearly_backwards(sample.sweep)


def asked_when_reversed(sample: Sample, _random: np.random.Generator) -> bool:
    turned = replace(sample, score=1 - sample.score)
    return is_clearly_backwards(turned.sweep) and not _raises("no_better_than_chance", turned)


def leak_is_called(sample: Sample, _random: np.random.Generator) -> bool:
    return _raises("too_good", replace(sample, score=sample.score + 0.8 * sample.outcome))


def chance_is_called(sample: Sample, _random: np.random.Generator) -> bool | None:
    return None if sample_findings(sample.sweep) else _raises("no_better_than_chance", sample)


_USELESS = tuple(replace(kind, rows=2400) if kind.repeats > 1 else kind for kind in USELESS)
_of_useless = partial(alarm, runs=_RUNS, kinds=_USELESS)
ROWS = [
    interval("Interval: ROC AUC", of_auc, _RUNS),
    interval("Interval: ROC AUC, where it is 0.91 to 0.97", of_auc, _RUNS, _SHARP),
    interval("Interval: ROC AUC on 300 rows", of_auc, 2 * _RUNS, (_FEW_WEIGHTED,)),
    interval(
        "Interval: ROC AUC on 300 rows, where it is 0.94",
        of_auc,
        2 * _RUNS,
        (replace(_FEW_WEIGHTED, slope=3),),
    ),
    _of_useless("False alarm: a useless score is called backwards", called_backwards, should=0.025),
    _of_useless("False alarm: a useless score’s direction is asked", asked_about, should=0.005),
    found(
        "A useless score is called no better than chance", chance_is_called, 0.935, _RUNS, _USELESS
    ),
    found(
        "A score of AUC 0.8 that runs backwards is asked about", asked_when_reversed, 0.95, _RUNS
    ),
    found("A score that holds 0.8 of the outcome is called too good", leak_is_called, 0.95, _RUNS),
]
