"""A steady year, a jump in April, and the estimate from scores alone when only the mix moves."""

from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.special import expit, logit
from scipy.stats import binom

from benchmarks.verdicts.kinds import KINDS, Kind, Money, Sample, campaign, loans
from benchmarks.verdicts.rows import Trial, alarm, found, interval, misses
from benchmarks.verdicts.subjects.recheck import JUMPING, decided, judged, jumped
from metrics_core import Limit
from metrics_core.monitor import Cause, History, PeriodLoads, Recheck
from metrics_core.numeric import Array

_RUNS = 400
_UNWEIGHTED = tuple(kind for kind in KINDS if kind.oversampling == 1)
_RISKIER = 0.5
"""How far the mix moves, in log odds."""
_WHOSE = {True: "own", False: "later"}
_CAUSES: tuple[Cause, ...] = ("outcomes", "mix")


def _dates(rows: int, months: int) -> Array:
    month, part = np.divmod(np.arange(rows) * months / rows, 1)
    firsts = (np.datetime64("2025-01") + np.arange(months + 1)).astype("datetime64[D]")
    days = part * np.diff(firsts).astype(int)[month.astype(int)]
    return np.asarray(firsts[month.astype(int)] + days.astype(int))


def _over(months: int, sample: Sample, file: Sample, money: Money | None, is_own: bool) -> History:
    """The `file` in equal months, judged by its own decision or by that of the `sample`."""
    decision, rows = decided(file if is_own else sample, money), len(file.score)
    return judged(decision, file, _dates(rows, months), own_rows=rows * is_own)


@lru_cache(2 * len(KINDS))
def _variant(kind: Kind, rows: int, log_odds: float = 0) -> Kind:
    rate = expit(logit(kind.scores) + log_odds).mean() if log_odds else kind.event_rate
    return replace(kind, rows=rows, event_rate=float(rate))


@lru_cache(1)
def _next_year(sample: Sample) -> Sample:
    return _variant(sample.kind, max(sample.kind.rows, 6000)).draw(sample.after())


def _steady(money: Money | None, is_own: bool) -> Trial:
    """No period is ever worse than the whole allows, so this covers each day, week and month."""

    def trial(sample: Sample, _: np.random.Generator) -> bool:
        return _over(12, sample, _next_year(sample), money, is_own).status in ("watch", "broken")

    return trial


def _steady_on(sample: Sample, _: np.random.Generator) -> bool:
    """The first half of the year chose the cutoff, and the second is a later file."""
    year = _next_year(sample)
    rows, columns = len(year.score), vars(year).items()
    half: dict[str, Any] = {
        name: x[: rows // 2] for name, x in columns if isinstance(x, np.ndarray)
    }
    decision = decided(replace(year, **half), loans)
    history = judged(decision, year, _dates(rows, 12), own_rows=rows // 2)
    return history.status in ("watch", "broken")


def _april(money: Money | None, is_own: bool) -> Trial:
    def trial(sample: Sample, random: np.random.Generator) -> bool:
        cause = _CAUSES[random.integers(2)]
        history = _over(6, sample, jumped(sample, cause, 0.5), money, is_own)
        return history.since_date == date(2025, 4, 1) and [*history.lead.figures.causes] == [cause]

    return trial


def _last_quarter(sample: Sample, _: np.random.Generator) -> bool:
    steady = _next_year(sample)
    worse = _variant(sample.kind, len(steady.score), np.log(2)).draw(sample.after())
    is_after = np.arange(len(steady.score)) >= 0.75 * len(steady.score)
    later = replace(steady, outcome=np.where(is_after, worse.outcome, steady.outcome))
    return _over(12, sample, later, loans, is_own=False).since is not None


def _one_bad_month(sample: Sample, _: np.random.Generator) -> bool:
    steady, month = sample.another, np.arange(len(sample.score)) * 6 // len(sample.score)
    outcome = np.where(month == 2, jumped(sample, "outcomes").outcome, steady.outcome)
    history = _over(6, sample, replace(steady, outcome=outcome), loans, is_own=True)
    return history.since is None and history.moved.tolist() == [at == 2 for at in range(6)]


def _daily_limit(over: float) -> Trial:
    """Over 50 days, under the tightest limit that holds on all but this share of them."""

    def trial(sample: Sample, _: np.random.Generator) -> bool:
        flagged = (sample.score >= sample.kind.cutoff(0.25)).reshape(50, -1)
        limit = Limit("flagged", "<=", binom.ppf(1 - over, flagged.shape[1], 0.25), "day")
        return PeriodLoads(limit, [], flagged.sum(axis=1)).is_clearly_broken

    return trial


@lru_cache(1)
def _riskier_mix(sample: Sample) -> Recheck:
    """Riskier cases come more often, and each score means what it did."""
    later = _variant(sample.kind, sample.kind.rows, _RISKIER).draw(sample.after())
    return judged(decided(sample, loans), later).whole


def _estimate(key: str) -> Trial:
    def trial(sample: Sample, _: np.random.Generator) -> bool | None:
        result = _riskier_mix(sample)
        if key not in result.checks or key not in result.estimated:
            return None
        return misses(result.estimated[key], result.checks[key].actual.value)

    return trial


ROWS = [
    *(
        replace(
            alarm(f"False alarm: a steady year, {_WHOSE[own]}, {name}", _steady(money, own), _RUNS),
            at_most=0.05,
            quick=money is loans,
        )
        for own, name, money in (
            (True, "loans", loans),
            (True, "no money", None),
            (False, "loans", loans),
            (False, "campaign", campaign),
            (False, "no money", None),
        )
    ),
    replace(
        alarm("False alarm: a steady year, own and then later, loans", _steady_on, _RUNS),
        at_most=0.05,
    ),
    alarm(
        "False alarm: a daily limit is clearly broken", _daily_limit(0.05), _RUNS, _UNWEIGHTED, 0.01
    ),
    *(
        found(
            f"Defaults go from 14% to 25% in April: dated, with its cause, {_WHOSE[own]}, {name}",
            _april(money, own),
            0.95,
            _RUNS // 2,
            JUMPING,
        )
        for own in _WHOSE
        for name, money in (("loans", loans), ("no money", None))
    ),
    found(
        "March alone has 25% defaults for 14%: named, as past",
        _one_bad_month,
        0,
        _RUNS // 2,
        JUMPING,
    ),
    replace(
        found("The odds of default double for the last quarter", _last_quarter, 0, _RUNS // 2),
        quick=False,
    ),
    found(
        "A daily limit is broken on up to four days in ten",
        _daily_limit(0.4),
        0.9,
        _RUNS,
        _UNWEIGHTED,
    ),
    interval("Interval: precision from scores alone, riskier mix", _estimate("precision"), _RUNS),
    interval("Interval: recall from scores alone, riskier mix", _estimate("recall"), _RUNS),
    interval("Interval: loans’ profit from scores alone, riskier mix", _estimate("profit"), _RUNS),
]
