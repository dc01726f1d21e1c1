"""One model against others: the paired AUC, the gain at equal volume, and the winner.

A model sees each case's risk through noise of its own. Two with as much noise are equally good,
and the truth for any is a sum over a grid of risk and of what the model sees.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial

import numpy as np
from scipy.special import ndtr, ndtri

from benchmarks.verdicts.kinds import KINDS, MEAN_AMOUNT, Kind, Sample, campaign, loans
from benchmarks.verdicts.rows import FEW_EVENTS, Trial, alarm, found, interval, misses
from metrics_core import Payoff, compare
from metrics_core.analysis import AtVolume, SharedRows, at_volume, crossing, match_up, standings
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

_SHARE, _RUNS = 0.2, 600
_KINDS = tuple(replace(kind, rows=5000) if kind.name == "Large" else kind for kind in KINDS)
_NOISE = {"a": 0.6, "b": 0.6, "c": 0.6, "d": 0.6, "sharp": 0.25, "poor": 2.0}
_NOISE |= dict.fromkeys(("poor 2", "poor 3", "poor 4"), _NOISE["poor"])
_SEEN = ndtri(np.linspace(0, 1, 1681))
"""Edges of equally common steps in what a model sees. Every tied kind's edges are among them."""


def _steps(kind: Kind, model: str) -> int | None:
    """Where scores are tied, the sharp model's ties fall elsewhere than the others'."""
    return kind.steps and kind.steps - (model == "sharp")


@lru_cache(1)
def _models(sample: Sample) -> Dataset:
    random, scores = np.random.default_rng(int(sample.amount[0] * 1e6)), {}
    for model, noise in _NOISE.items():
        error = random.standard_normal(len(sample.risk))
        if sample.cluster is not None:  # a model that misjudges a customer does so on every row
            error = 0.6 * error + 0.8 * random.standard_normal(len(error))[sample.cluster]
        seen = (sample.risk + noise * error) / np.hypot(1, noise)
        steps = _steps(sample.kind, model)
        scores[model] = np.floor(ndtr(seen) * steps) if steps else seen
    return sample.dataset(**scores)


@dataclass(frozen=True)
class _Truth:
    """The share of the population up to each of a model's steps, and of its events."""

    under: Array
    events_under: Array

    def caught(self, share: float) -> float:
        return float(self.events_under[-1] - np.interp(1 - share, self.under, self.events_under))

    @property
    def auc(self) -> float:
        others = self.under - self.events_under
        wins = np.diff(self.events_under) @ (others[1:] + others[:-1]) / 2
        return float(wins / (self.events_under[-1] * others[-1]))

    def profit(self, share: float, payoff: Payoff) -> float:
        if_positive, if_negative = payoff.gains(MEAN_AMOUNT)
        return if_positive * self.caught(share) + if_negative * (share - self.caught(share))


@cache
def _truth(kind: Kind, model: str) -> _Truth:
    chance = kind.scores.reshape(4096, -1).mean(axis=1)
    risk, noise = ndtri((np.arange(4096) + 0.5) / 4096), _NOISE[model]
    edges = _SEEN[:: 1680 // (_steps(kind, model) or 420)]
    events = ndtr((edges[:, None] * np.hypot(1, noise) - risk) / noise) @ chance / 4096
    return _Truth(ndtr(edges), events)


@lru_cache(16)
def _pair(sample: Sample, champion: str, challenger: str, payoff: Payoff | None) -> AtVolume:
    data = _models(sample)
    volume = _SHARE * data.sweep(champion).total
    return at_volume(SharedRows.of(data, champion, challenger), volume, payoff)


def of_auc(sample: Sample, _random: np.random.Generator) -> bool | None:
    (pair,) = compare(_models(sample), ["a", "sharp"]).pairs
    return misses(pair.difference, _truth(sample.kind, "sharp").auc - _truth(sample.kind, "a").auc)


def auc_differs(sample: Sample, _random: np.random.Generator) -> bool:
    return any(pair.verdict != "same" for pair in compare(_models(sample), ["a", "b", "c"]).pairs)


def of_caught(sample: Sample, _random: np.random.Generator) -> bool | None:
    pair = _pair(sample, "a", "sharp", None)
    old, new = (_truth(sample.kind, model).caught(_SHARE) for model in ("a", "sharp"))
    return misses(pair.caught, (new - old) * pair.cases)


def of_money(sample: Sample, _random: np.random.Generator) -> bool | None:
    payoff = loans(sample.kind)
    pair = _pair(sample, "a", "sharp", payoff)
    old, new = (_truth(sample.kind, model).profit(_SHARE, payoff) for model in ("a", "sharp"))
    return misses(pair.gain, (new - old) * pair.cases)


def of_money_at_cutoffs(sample: Sample, _random: np.random.Generator) -> bool | None:
    kind, data, payoff = sample.kind, _models(sample), campaign(sample.kind)
    threshold = kind.steps - 2 if kind.steps else float(ndtri(1 - _SHARE))
    result = match_up(SharedRows.of(data, "a", "sharp"), threshold, "recall", payoff=payoff)

    def profit(model: str, cutoff: float) -> float:
        steps = _steps(kind, model)
        under = np.clip(np.ceil(cutoff) / steps, 0, 1) if steps else ndtr(cutoff)
        return _truth(kind, model).profit(1 - float(under), payoff)

    gain = profit("sharp", result.challenger.threshold) - profit("a", threshold)
    assert result.profit_gained
    return misses(result.profit_gained, gain * data.sweep("a").total)


def gain_is_called_real(*, in_money: bool) -> Trial:
    def trial(sample: Sample, _random: np.random.Generator) -> bool:
        return _pair(sample, "a", "b", loans(sample.kind) if in_money else None).verdict != "same"

    return trial


def winner_is_named(sample: Sample, _random: np.random.Generator) -> bool:
    result = standings(_models(sample), [_pair(sample, "a", name, None) for name in "bcd"], None)
    return bool(result.winner) or result.champion_wins


def one_is_called_best(sample: Sample, _random: np.random.Generator) -> bool:
    result = standings(_models(sample), [_pair(sample, "poor", name, None) for name in "ab"], None)
    return bool(result.winner) and not result.tied_with


def curves_cross(sample: Sample, _random: np.random.Generator) -> bool:
    return crossing(SharedRows.of(_models(sample), "a", "b"), _SHARE) is not None


def _five(sample: Sample, *, in_part: bool) -> Dataset:
    """Four poor models and the sharp one, which may have scored only half of the cases."""
    models = _models(sample).models
    scores = {name: models[name].scores for name in ("poor", "poor 2", "poor 3", "poor 4", "sharp")}
    case = np.arange(len(sample.risk)) if sample.cluster is None else sample.cluster
    if in_part:
        scores["sharp"] = np.where(case % 2, scores["sharp"], np.nan)
    return sample.dataset(**scores)


def better_auc_is_found(sample: Sample, _random: np.random.Generator) -> bool:
    return compare(_models(sample), ["poor", "sharp"]).pairs[0].verdict == "better"


def better_catch_is_found(sample: Sample, _random: np.random.Generator) -> bool:
    return _pair(sample, "poor", "sharp", None).verdict == "better"


def wins_among_five(in_part: bool, sample: Sample, _random: np.random.Generator) -> bool:
    data = _five(sample, in_part=in_part)
    shared = [SharedRows.of(data, "poor", name) for name in [*data.models][1:]]
    pairs = [at_volume(one, _SHARE * one.data.sweep("poor").total) for one in shared]
    return standings(data, pairs, None).winner == "sharp"


def crossing_is_found(sample: Sample, random: np.random.Generator) -> bool:
    """One model knows the riskiest tenth and no more. The other, only the riskiest two fifths."""
    place, luck = ndtr(sample.risk), random.random((2, len(sample.risk)))
    data = sample.dataset(broad=(place > 0.6) + luck[0], narrow=(place > 0.9) + luck[1])
    result = crossing(SharedRows.of(data, "broad", "narrow"), _SHARE)
    return result is not None and result.challenger_leads_below


found_on_enough = partial(found, runs=_RUNS // 2, excused=FEW_EVENTS)
_INTERVALS = {
    "Interval: paired difference in AUC": of_auc,
    "Interval: more cases caught at equal volume": of_caught,
    "Interval: more money at equal volume, on uneven amounts": of_money,
    "Interval: more money between two models’ cutoffs": of_money_at_cutoffs,
}
_ALARMS = {
    "False alarm: one of three equal models differs in AUC": auc_differs,
    "False alarm: a real gain or loss in cases at equal volume": gain_is_called_real(
        in_money=False
    ),
    "False alarm: a real gain or loss in money at equal volume": gain_is_called_real(in_money=True),
    "False alarm: a winner is named among four equal models": winner_is_named,
    "False alarm: one of two equal challengers is called the best": one_is_called_best,
    "False alarm: the lead changes hands between equal models": curves_cross,
}
_FAULTS: dict[str, Trial] = {
    "A model with 0.16 more AUC catches more at equal volume": better_catch_is_found,
    "It is the winner among five": partial(wins_among_five, False),
    "It is the winner among five, having scored half of the cases": partial(wins_among_five, True),
    "The lead changes hands, from a narrow model to a broad one": crossing_is_found,
}
ROWS = [
    *(interval(what, trial, _RUNS, _KINDS) for what, trial in _INTERVALS.items()),
    *(alarm(what, trial, _RUNS, _KINDS) for what, trial in _ALARMS.items()),
    found("A model with 0.16 more AUC ranks better", better_auc_is_found, 0.8, _RUNS // 2, _KINDS),
    *(found_on_enough(what, trial, 0.8, kinds=_KINDS) for what, trial in _FAULTS.items()),
]
