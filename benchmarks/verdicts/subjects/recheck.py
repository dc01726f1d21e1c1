"""A decision, re-checked on a second file as a whole: unchanged, or with a plain fault."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Kind, Money, Sample, loans
from benchmarks.verdicts.rows import Trial, alarm, found
from metrics_core.decision import Fingerprint, Plan, Promise, fit_steps, freeze_bins
from metrics_core.intake import Reading, Roles, Score
from metrics_core.money import CellTerms
from metrics_core.monitor import (
    Cases,
    Cause,
    Decided,
    History,
    Status,
    allowing_for_clusters,
    judge_periods,
    series_of,
)
from metrics_core.monitor.cases import Origin, most_unscored
from metrics_core.numeric import Array
from metrics_core.study import Decision
from metrics_core.sweep import UNKNOWN, private_stops, slider_stops

_ROLES = Roles("outcome", "1", "0", (Score("score", form="plain"),))
_PROMISED = ("flagged_share", "passed_share", "precision", "recall", "specificity", "event_rate")
_RUNS = 400
BEFORE, AFTER = 0.14, 0.25
"""The event rates either side of a jump."""
JUMPING = tuple(
    replace(kind, rows=3000 if kind.name == "Small" else 6000, event_rate=BEFORE)
    for kind in KINDS
    if kind.name != "Rare"
)


@lru_cache(4)
def decided(sample: Sample, money: Money | None) -> Decision:
    """To flag the riskiest fifth. That cutoff is given, so its promise has no optimism in it."""
    payoff = money(sample.kind) if money else None
    sweep, cutoff = sample.sweep, sample.kind.cutoff(0.2)
    plan = Plan.at("score", cutoff, money=payoff and CellTerms(payoff.fixed, payoff.per_amount))
    points, aim = sweep.at(cutoff).points, plan.goal.aim_given(payoff)
    figures = {key: series_of(points, key, payoff)[0] for key in (aim, *_PROMISED)}
    stops = private_stops(sweep, slider_stops(sweep), cutoff)
    promise = Promise(
        sweep.total,
        aim,
        figures | {"roc_auc": sweep.ranking.auc},
        freeze_bins(sweep, stops),
        steps=(fit_steps(sweep, [cutoff], stops),),
    )
    promise = allowing_for_clusters(promise, Decided(sample.dataset(), "score", plan.policy))
    made_on = Fingerprint("", len(sample.score), 0, "float64", None, is_probability=True, digest="")
    return Decision(plan, _ROLES, Reading(), promise, made_on)


def judged(
    decision: Decision, sample: Sample, dates: Array | None = None, *, own_rows: int = 0
) -> History:
    """The verdict on a file, of which so many first rows are the decision's own."""
    rows = len(sample.score)
    whose = [True] * (own_rows > 0) + [False] * (own_rows < rows)
    cases = Cases(
        decision,
        Decided(sample.dataset(), "score", decision.plan.policy),
        tuple(Origin("file", is_own=is_own, has_dates=dates is not None) for is_own in whose),
        (np.arange(rows) >= (own_rows or rows)).astype(np.int16),
        np.full(rows, "NaT", "datetime64[D]") if dates is None else dates,
    )
    return judge_periods(cases)


@lru_cache(len(KINDS))
def _riskier(kind: Kind) -> Kind:
    return replace(kind, event_rate=AFTER)


@lru_cache(2)
def jumped(sample: Sample, cause: Cause, since: float = 0.0) -> Sample:
    """Another file, in which the event rate jumps after this share of the rows.

    The same customers come before and after. Their scores show the jump only if it is in the mix.
    """
    steady, risky = sample.another, _riskier(sample.kind).draw(sample.after())
    is_after = np.arange(len(steady.score)) >= since * len(steady.score)
    return replace(
        steady,
        outcome=np.where(is_after, risky.outcome, steady.outcome),
        score=np.where(is_after & (cause == "mix"), risky.score, steady.score),
    )


@lru_cache(2)
def _unchanged(sample: Sample, money: Money | None = loans) -> History:
    return judged(decided(sample, money), sample.another)


def _alarmed(money: Money | None) -> Trial:
    return lambda sample, _: _unchanged(sample, money).status in ("watch", "broken")


def _level(sample: Sample, _: np.random.Generator) -> bool | None:
    level = _unchanged(sample, loans).whole.event_level
    return None if level is None else bool(level[0])


def _ranking(sample: Sample, _: np.random.Generator) -> bool | None:
    ranking = _unchanged(sample, loans).whole.check("roc_auc")
    return None if ranking is None else bool(ranking.moved)


def _jump(cause: Cause, *statuses: Status) -> Trial:
    def trial(sample: Sample, _: np.random.Generator) -> bool:
        history = judged(decided(sample, loans), jumped(sample, cause))
        return history.status in statuses and [*history.lead.figures.causes] == [cause]

    return trial


def _stops_ranking(sample: Sample, random: np.random.Generator) -> bool:
    later = sample.another
    outcome = (random.random(len(later.score)) < BEFORE).astype(np.int8)
    history = judged(decided(sample, loans), replace(later, outcome=outcome))
    return history.status == "broken" and [*history.lead.figures.causes] == ["outcomes"]


def _mix_without_outcomes(sample: Sample, _: np.random.Generator) -> bool:
    later = jumped(sample, "mix")
    later = replace(later, outcome=np.full_like(later.outcome, UNKNOWN))
    history = judged(decided(sample, loans), later)
    return history.status == "watch" and history.lead.figures.causes == {"mix": 0}


def _unscored(sample: Sample, random: np.random.Generator) -> bool:
    """Three customers in ten have no score, in both files."""
    people = int(len(sample.score) / sample.kind.repeats)
    then, now = random.binomial(people, 0.3, 2) / people
    return bool(now > most_unscored(round(then, 2), len(sample.score)))


def _rescaled(sample: Sample, _: np.random.Generator) -> bool:
    later = replace(sample.another, score=sample.another.score * 0.15)
    return [*judged(decided(sample, loans), later).lead.figures.causes] == ["scale"]


ROWS = [
    alarm("False alarm: a re-check says watch or broken, loans", _alarmed(loans), _RUNS),
    alarm("False alarm: a re-check says watch or broken, no money", _alarmed(None), _RUNS),
    alarm("False alarm: the level has moved", _level, _RUNS, should=0.01),
    alarm("False alarm: the ranking has moved", _ranking, _RUNS, should=0.01),
    alarm("False alarm: more cases have no score", _unscored, _RUNS),
    *(
        found(f"A whole file: {what}", trial, at_least, _RUNS // 2, JUMPING)
        for what, trial, at_least in (
            (
                "25% defaults for 14%, at the same scores",
                _jump("outcomes", "watch", "broken"),
                0.95,
            ),
            ("the same, and called broken", _jump("outcomes", "broken"), 0),
            ("25% defaults for 14%, by riskier scores", _jump("mix", "watch", "broken"), 0.95),
            ("those riskier scores, before any outcome is in", _mix_without_outcomes, 0.95),
            ("the scores stop ranking, and it is called broken", _stops_ranking, 0),
            ("the scores shrink to 0.15 of themselves, and their scale is named", _rescaled, 0),
        )
    ),
]
