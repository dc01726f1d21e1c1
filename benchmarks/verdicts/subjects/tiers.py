"""Tiers and calibration, on scores that are true probabilities, and on outcomes that stray."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, USELESS, Kind, Sample
from benchmarks.verdicts.rows import Trial, alarm, found, interval, misses
from metrics_core import Sweep, calibrate, suggested_edges, tier_table
from metrics_core.analysis import Tier, check_level, unclear_neighbours
from metrics_core.analysis.calibration import LevelCheck
from metrics_core.numeric import Array

_RUNS = 400


def _edges(kind: Kind) -> list[float]:
    return [kind.cutoff(0.5), kind.cutoff(0.125)]


@lru_cache(1)
def _tiers(sample: Sample) -> tuple[Tier, ...]:
    return tier_table(sample.sweep, _edges(sample.kind))


def of_rate(place: int, sample: Sample, _random: np.random.Generator) -> bool | None:
    tier = _tiers(sample)[place]
    inside = sample.kind.scores[slice(*np.searchsorted(sample.kind.scores, [tier.low, tier.high]))]
    return misses(tier.observed, float(inside.mean()))


def lit(place: int, sample: Sample, _random: np.random.Generator) -> bool | None:
    light = _tiers(sample)[place].light()
    return None if light == "too few" else light != "consistent"


def called_clear(sample: Sample, _random: np.random.Generator) -> bool:
    return all(pair.riskier != 2 for pair in unclear_neighbours(sample.sweep, _tiers(sample)))


def called_out_of_order(sample: Sample, _random: np.random.Generator) -> bool:
    return any(pair.out_of_order for pair in unclear_neighbours(sample.sweep, _tiers(sample)))


def steps_are_suggested(sample: Sample, _random: np.random.Generator) -> bool:
    """Two tiers are always left, so only a third says that risk rises."""
    return len(suggested_edges(sample.sweep)) > 1


def _as_shown(sweep: Sweep) -> LevelCheck:
    return check_level(sweep, suggested_edges(sweep))


def called_off(sample: Sample, _random: np.random.Generator) -> bool:
    return _as_shown(sample.sweep).is_off


def outside_band(sample: Sample, _random: np.random.Generator) -> bool:
    fit, at = calibrate(sample.sweep), sample.kind.cutoff(0.125)
    seen = np.interp(at, fit.curve["predicted"], fit.curve["observed"])
    low, high = (np.interp(at, fit.band["predicted"], fit.band[end]) for end in ("low", "high"))
    return not low <= seen <= high


def called_off_once_restated(sample: Sample, random: np.random.Generator) -> bool:
    """From a file that keeps every event and about as many other cases."""
    kept = (sample.outcome == 1) | (random.random(sample.kind.rows) < sample.kind.event_rate)
    weight, cluster = (c if c is None else c[kept] for c in (sample.weight, sample.cluster))
    outcome, score = sample.outcome[kept], sample.score[kept]
    sweep = Sweep.from_predictions(outcome, score, sample_weight=weight, cluster=cluster)
    return _as_shown(sweep.restate(sample.kind.event_rate)).is_off


def _with_risk(sample: Sample, risk: Array, random: np.random.Generator) -> Sweep:
    """The same scores, with outcomes that follow another risk."""
    luck = random.random(len(risk))
    outcome = (luck if sample.cluster is None else luck[sample.cluster]) < risk
    return replace(sample, outcome=outcome.astype(np.int8)).sweep


def _tier_of(sample: Sample) -> Array:
    return np.searchsorted(_edges(sample.kind), sample.score, side="right")


def tier_is_marked(place: int, factor: float) -> Trial:
    """One tier's true risk is this many times its scores. No other tier may be marked."""

    def trial(sample: Sample, random: np.random.Generator) -> bool:
        risk = sample.score * np.where(_tier_of(sample) == place, factor, 1)
        marks = check_level(_with_risk(sample, risk, random), _edges(sample.kind)).marks
        off = {at: mark for at, mark in enumerate(marks) if mark not in ("consistent", "too few")}
        return off == {place: "understated" if factor > 1 else "overstated"}

    return trial


def total_is_off(factor: float) -> Trial:
    def trial(sample: Sample, random: np.random.Generator) -> bool:
        verdict = _as_shown(_with_risk(sample, sample.score * factor, random)).verdict
        return verdict == ("understated" if factor > 1 else "overstated")

    return trial


def fall_is_named(sample: Sample, random: np.random.Generator) -> bool:
    """The two riskier tiers have each other's event rate."""
    tier = _tier_of(sample)
    rates = np.bincount(tier, sample.score) / np.bincount(tier)
    sweep = _with_risk(sample, rates[[0, 2, 1]][tier], random)
    pairs = unclear_neighbours(sweep, tier_table(sweep, _edges(sample.kind)))
    return [pair.riskier for pair in pairs if pair.out_of_order] == [2]


_ENOUGH = tuple(
    replace(kind, rows=max(kind.rows, round(500 * kind.repeats / kind.event_rate)))
    for kind in KINDS
    if kind.name not in ("Small", "Rare")
)
"""Files with at least 500 events, or as many customers who have one."""
ROWS = [
    interval("Interval: event rate of a middle tier", partial(of_rate, 1)),
    interval("Interval: event rate of the riskiest tier", partial(of_rate, 2)),
    alarm("False alarm: the light of the safest tier", partial(lit, 0)),
    alarm("False alarm: the light of a middle tier", partial(lit, 1)),
    alarm("False alarm: the light of the riskiest tier", partial(lit, 2)),
    alarm("False alarm: a useless score gets three tiers", steps_are_suggested, 200, USELESS),
    alarm("False alarm: two like tiers clearly differ", called_clear, 1000, USELESS, should=0.025),
    alarm("False alarm: like tiers are out of order", called_out_of_order, 1000, USELESS),
    alarm("False alarm: a calibrated model is called off", called_off, _RUNS),
    alarm(
        "False alarm: the same, sampled by outcome and restated", called_off_once_restated, _RUNS
    ),
    replace(
        alarm("False alarm: its curve leaves the band at one score", outside_band, _RUNS),
        quick=False,
    ),
    found(
        "With 500 events, a middle tier’s risk is twice its scores",
        tier_is_marked(1, 2),
        0.9,
        _RUNS,
        _ENOUGH,
    ),
    found(
        "With 500 events, the riskiest tier’s is half its scores",
        tier_is_marked(2, 0.5),
        0.9,
        _RUNS,
        _ENOUGH,
    ),
    found(
        "With 500 events, two tiers have each other’s event rate",
        fall_is_named,
        0.9,
        _RUNS,
        _ENOUGH,
    ),
    found(
        "With 500 events, all risk is 1.3 times the scores", total_is_off(1.3), 0.9, _RUNS, _ENOUGH
    ),
    found("All risk is half the scores", total_is_off(0.5), 0, _RUNS),
]
