"""A decision, re-checked on a second file from the same population."""

from functools import lru_cache

import numpy as np

from benchmarks.verdicts.kinds import Money, Sample, loans
from benchmarks.verdicts.rows import alarm
from metrics_core.decision import Fingerprint, Plan, Promise, fit_steps, freeze_bins
from metrics_core.intake import Reading, Roles, Score
from metrics_core.money import CellTerms
from metrics_core.monitor import Cases, Decided, Recheck, judge_whole, series_of
from metrics_core.monitor.cases import Origin
from metrics_core.numeric import Array
from metrics_core.study import Decision
from metrics_core.sweep import private_stops, slider_stops

_ROLES = Roles("outcome", "1", "0", (Score("score", form="plain"),))
_PROMISED = ("profit", "flagged_share", "passed_share", "precision", "recall", "event_rate")
_RUNS = 400


@lru_cache(2)
def decided(sample: Sample, money: Money) -> Decision:
    """To flag the riskiest fifth. That cutoff is given, so its promise has no optimism in it."""
    payoff, sweep, cutoff = money(sample.kind), sample.sweep, sample.kind.cutoff(0.2)
    terms = CellTerms(payoff.fixed, payoff.per_amount)
    plan = Plan.at("score", cutoff, money=terms)
    points = sweep.at(cutoff).points
    figures = {key: series_of(points, key, payoff)[0] for key in _PROMISED}
    stops = private_stops(sweep, slider_stops(sweep), cutoff)
    promise = Promise(
        sweep.total,
        "profit",
        figures | {"roc_auc": sweep.ranking.auc},
        freeze_bins(sweep, stops),
        steps=(fit_steps(sweep, [cutoff], stops),),
    )
    made_on = Fingerprint("", len(sample.score), 0, "float64", None, is_probability=True, digest="")
    return Decision(plan, _ROLES, Reading(), promise, made_on)


def cases_of(decision: Decision, later: Sample, dates: Array | None = None) -> Cases:
    rows = len(later.score)
    return Cases(
        decision,
        Decided(later.dataset(), "score", decision.plan.policy),
        (Origin("later", is_own=False, has_dates=dates is not None),),
        np.zeros(rows, dtype=np.int16),
        np.full(rows, "NaT", "datetime64[D]") if dates is None else dates,
    )


@lru_cache(1)
def _unchanged(sample: Sample) -> Recheck:
    return judge_whole(cases_of(decided(sample, loans), sample.another))


def _alarmed(sample: Sample, _: np.random.Generator) -> bool:
    return _unchanged(sample).status in ("watch", "broken")


def _level(sample: Sample, _: np.random.Generator) -> bool | None:
    level = _unchanged(sample).level
    return None if level is None else bool(level.moved)


def _ranking(sample: Sample, _: np.random.Generator) -> bool | None:
    ranking = _unchanged(sample).checks.get("roc_auc")
    return None if ranking is None else bool(ranking.moved)


ROWS = [
    alarm("False alarm: a re-check says watch or broken", _alarmed, _RUNS),
    alarm("False alarm: the level has moved", _level, _RUNS, should=0.01),
    alarm("False alarm: the ranking has moved", _ranking, _RUNS, should=0.01),
]
