"""A year in which nothing changes, and the estimate from scores alone when only the mix does."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import expit, logit
from scipy.stats import binom

from benchmarks.verdicts.kinds import KINDS, Money, Sample, campaign, loans
from benchmarks.verdicts.rows import Row, Trial, alarm, interval, misses
from benchmarks.verdicts.subjects.recheck import cases_of, decided
from metrics_core import Limit
from metrics_core.monitor import History, PeriodLoads, Recheck, judge_whole
from metrics_core.monitor.history import judge_periods
from metrics_core.numeric import Period

_NEW_YEAR = np.datetime64("2025-01-01")
_RUNS = 400
_RISKIER = 0.5
"""How far the mix moves, in standard deviations of risk."""


def _year(sample: Sample, later: Sample, money: Money, period: Period) -> History:
    dates = _NEW_YEAR + np.arange(len(later.score)) * 365 // len(later.score)
    return judge_periods(cases_of(decided(sample, money), later, dates), period)


@lru_cache(1)
def _next_year(sample: Sample) -> Sample:
    return replace(sample.kind, rows=max(sample.kind.rows, 6000)).draw(sample.after())


def _stable(money: Money, period: Period) -> Trial:
    def trial(sample: Sample, _: np.random.Generator) -> bool:
        year = _year(sample, _next_year(sample), money, period)
        return bool({*year.statuses} & {"watch", "broken"})

    return trial


def _period_limit_is_called_broken(sample: Sample, _: np.random.Generator) -> bool:
    """Over 50 days, under the tightest limit that truly holds on 95% of days."""
    flagged = (sample.score >= sample.kind.cutoff(0.25)).reshape(50, -1)
    limit = Limit("flagged", "<=", binom.ppf(0.95, flagged.shape[1], 0.25), "day")
    return PeriodLoads(limit, [], flagged.sum(axis=1)).is_clearly_broken


def _finds_the_fall(sample: Sample, random: np.random.Generator) -> bool:
    later = _next_year(sample)
    last_quarter = np.arange(len(later.score)) >= 0.75 * len(later.score)
    chance = expit(logit(later.score) + np.log(2) * last_quarter)
    worse = replace(later, outcome=(random.random(len(chance)) < chance).astype(np.int8))
    return _year(sample, worse, loans, "month").since is not None


@lru_cache(1)
def _riskier_mix(sample: Sample) -> Recheck:
    """Riskier cases come more often, and each score means what it did."""
    random = sample.after()
    pool = replace(sample.kind, rows=2 * sample.kind.rows).draw(random)
    odds = np.exp(_RISKIER * pool.risk)
    rows = random.choice(len(odds), sample.kind.rows, p=odds / odds.sum())
    score = pool.score[rows]
    later = Sample(
        sample.kind,
        (random.random(len(rows)) < score).astype(np.int8),
        score,
        pool.risk[rows],
        None if pool.weight is None else pool.weight[rows],
        random.permutation(sample.amount),
    )
    return judge_whole(cases_of(decided(sample, loans), later))


def _estimate(key: str) -> Trial:
    def trial(sample: Sample, _: np.random.Generator) -> bool | None:
        result = _riskier_mix(sample)
        if key not in result.checks or key not in result.estimated:
            return None
        return misses(result.estimated[key], result.checks[key].actual.value)

    return trial


ROWS = [
    alarm("False alarm: any month of a stable year, loans", _stable(loans, "month"), _RUNS // 2),
    replace(
        alarm(
            "False alarm: any day of a stable year, campaign", _stable(campaign, "day"), _RUNS // 2
        ),
        quick=False,
    ),
    alarm(
        "False alarm: a daily limit is clearly broken",
        _period_limit_is_called_broken,
        _RUNS,
        tuple(kind for kind in KINDS if kind.oversampling == 1),
        should=0.01,
    ),
    Row(
        "For comparison: found, when the odds of default double for the last quarter",
        _finds_the_fall,
        None,
        runs=_RUNS // 4,
        quick=False,
    ),
    interval("Interval: precision from scores alone, riskier mix", _estimate("precision"), _RUNS),
    interval("Interval: recall from scores alone, riskier mix", _estimate("recall"), _RUNS),
    interval("Interval: loans’ profit from scores alone, riskier mix", _estimate("profit"), _RUNS),
]
