"""The AUC's interval, and the findings that rest on it."""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, USELESS, Sample
from benchmarks.verdicts.rows import alarm, interval, misses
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


def chance_unnoticed(sample: Sample, _random: np.random.Generator) -> bool | None:
    if sample_findings(sample.sweep):
        return None
    return not _raises("no_better_than_chance", sample)


_of_useless = partial(alarm, runs=_RUNS, kinds=USELESS)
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
    _of_useless("Missed alarm: a useless score is not called chance", chance_unnoticed),
]
