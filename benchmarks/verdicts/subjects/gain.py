"""The headline: what a rule gains over today's, and whether another model would earn more.

The scores are true probabilities, so the best cutoff is the one that breaks even: the event rate.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache, partial

import numpy as np
from scipy.special import ndtri

from benchmarks.verdicts.kinds import MEAN_AMOUNT, Kind, Money, Sample, campaign, loans
from benchmarks.verdicts.rows import alarm, interval, misses
from benchmarks.verdicts.subjects.models import _KINDS, _models, _steps, _truth, found_on_enough
from metrics_core import Study
from metrics_core.choice import Cutoffs, Pin, Policy
from metrics_core.decision import Plan
from metrics_core.money import CellTerms, Review
from metrics_core.numeric import Estimate
from metrics_core.study import Cache, Evaluation
from metrics_core.sweep import Dataset

_RUNS = 600
Random = np.random.Generator
Today = Callable[[Kind], float]


@cache
def _any_study() -> Study:
    return Study.from_predictions([1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50)


def _study(kind: Kind, data: Dataset, money: Money) -> Study:
    """On the first model. Reading a file would take longer than all the rest."""
    payoff, predictions = money(kind), replace(_any_study().predictions, data=data)
    terms = CellTerms(payoff.fixed, payoff.per_amount)
    return Study(predictions, Plan.at(next(iter(data.models)), 0, money=terms), Cache())


def _gain(study: Study, today: float, model: str = "score") -> Estimate:
    """For each case."""
    pin = Pin("", model, Policy.at(today))
    return Evaluation(study.with_choices(today=pin, volume=1)).gain


def best(kind: Kind) -> float:
    return kind.event_rate


def near(kind: Kind) -> float:
    return 1.25 * kind.event_rate


def far(kind: Kind) -> float:
    return 3 * kind.event_rate


def nobody(_: Kind) -> float:
    return np.inf


def of_given(money: Money, sample: Sample, _: Random) -> bool | None:
    kind = sample.kind
    study = _study(kind, sample.dataset(), money).with_policy(Policy.at(best(kind)))
    new, old = kind.profit(np.array([best(kind), far(kind)]), money(kind))
    return misses(_gain(study, far(kind)), new - old)


def of_band(sample: Sample, _: Random) -> bool | None:
    kind, payoff = sample.kind, loans(sample.kind)
    review, ends = Review(50 * kind.event_rate, 0.8, 0.2), np.array([2, 0.5]) * best(kind)
    study = _study(kind, sample.dataset(), loans).with_choices(review=review)
    cells, (if_event, if_other) = kind.cells(ends), payoff.gains(MEAN_AMOUNT)
    truth = kind.profit(ends[0], payoff) - kind.profit(near(kind), payoff)
    truth += np.diff(cells.tp).item() * (review.catch * if_event - review.cost)
    truth += np.diff(cells.fp).item() * (review.false_alarm * if_other - review.cost)
    return misses(_gain(study.with_policy(Policy(Cutoffs(*ends))), near(kind)), float(truth))


def of_another_model(sample: Sample, _: Random) -> bool | None:
    kind, cutoffs, profits = sample.kind, [], []
    for model in ("a", "sharp"):
        steps = _steps(kind, model)
        cutoffs.append(steps - 2 if steps else float(ndtri(0.75)))
        profits.append(_truth(kind, model).profit(2 / steps if steps else 0.25, loans(kind)))
    study = _study(kind, _models(sample), loans).with_policy(Policy.at(cutoffs[1]), "sharp")
    return misses(_gain(study, cutoffs[0], "a"), profits[1] - profits[0])


@lru_cache(2)
def _tuned(money: Money, sample: Sample) -> Study:
    return _study(sample.kind, sample.dataset(), money).with_choices(volume=1).following()


def of_tuned(money: Money, today: Today, sample: Sample, _: Random) -> bool | None:
    kind, study = sample.kind, _tuned(money, sample)
    new, old = kind.profit(np.array([study.plan.threshold, today(kind)]), money(kind))
    gain = _gain(study, today(kind))
    return misses(gain, new - old) if gain.low < gain.high else None


def gain_is_claimed(money: Money, today: Today, sample: Sample, _: Random) -> bool:
    return _gain(_tuned(money, sample), today(sample.kind)).sign > 0


def _better_model(sample: Sample, *names: str) -> str | None:
    data = sample.dataset(**{name: _models(sample).models[name].scores for name in names})
    better = Evaluation(_study(sample.kind, data, loans).following()).better_model
    return better.study.plan.model if better else None


def an_equal_is_named(sample: Sample, _: Random) -> bool:
    return _better_model(sample, "a", "b", "c") is not None


def the_better_is_named(sample: Sample, _: Random) -> bool:
    return _better_model(sample, "poor", "poor 2", "sharp") == "sharp"


_MONEY = {"a campaign": campaign, "loans": loans}
_TODAY = {"a Today near the best": near, "a Today far from it": far, "acting on nobody": nobody}
ROWS = [
    *(
        interval(f"Interval: a given cutoff’s gain over Today, {name}", partial(of_given, money))
        for name, money in _MONEY.items()
    ),
    interval("Interval: a review band’s gain over Today", of_band),
    interval("Interval: the gain over a Today on another model", of_another_model, _RUNS, _KINDS),
    *(
        interval(
            f"Interval: the recommended cutoff’s gain over {other}, {name}",
            partial(of_tuned, money, today),
            _RUNS,
        )
        for other, today in _TODAY.items()
        for name, money in _MONEY.items()
    ),
    *(
        alarm(
            f"False alarm: a real gain, where Today is the best, {name}",
            partial(gain_is_claimed, money, best),
            _RUNS,
            should=0.025,
        )
        for name, money in _MONEY.items()
    ),
    alarm(
        "False alarm: one of three equal models would earn more",
        an_equal_is_named,
        _RUNS // 2,
        _KINDS,
        should=0.025,
    ),
    found_on_enough(
        "The gain over a Today at three times the best cutoff is called a gain, a campaign",
        partial(gain_is_claimed, campaign, far),
        0.8,
    ),
    found_on_enough(
        "The same on loans of uneven amounts", partial(gain_is_claimed, loans, far), 0.6
    ),
    found_on_enough(
        "Of three models, the one with 0.16 more AUC is said to earn more, loans",
        the_better_is_named,
        0.6,
        kinds=_KINDS,
    ),
]
