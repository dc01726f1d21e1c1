"""Tiers and calibration, on scores that are true probabilities."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from benchmarks.verdicts.kinds import USELESS, Kind, Sample
from benchmarks.verdicts.rows import alarm, interval, misses
from metrics_core import Sweep, calibrate, suggested_edges, tier_table
from metrics_core.analysis import Tier, unclear_neighbours
from metrics_core.analysis.calibration import check_level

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


def steps_are_suggested(sample: Sample, _random: np.random.Generator) -> bool:
    """Two tiers are always left, so only a third says that risk rises."""
    return len(suggested_edges(sample.sweep)) > 1


def called_off(sample: Sample, _random: np.random.Generator) -> bool:
    return check_level(sample.sweep)[0].is_off


def outside_band(sample: Sample, _random: np.random.Generator) -> bool:
    fit, at = calibrate(sample.sweep), sample.kind.cutoff(0.125)
    seen = np.interp(at, fit.curve["predicted"], fit.curve["observed"])
    low, high = (np.interp(at, fit.band["predicted"], fit.band[end]) for end in ("low", "high"))
    return not low <= seen <= high


def called_off_once_restated(sample: Sample, random: np.random.Generator) -> bool:
    """From a file that keeps every event and about as many other cases."""
    kept = (sample.outcome == 1) | (random.random(sample.kind.rows) < sample.kind.event_rate)
    weight = None if sample.weight is None else sample.weight[kept]
    sweep = Sweep.from_predictions(sample.outcome[kept], sample.score[kept], sample_weight=weight)
    return check_level(sweep.restate(sample.kind.event_rate))[0].is_off


ROWS = [
    interval("Interval: event rate of a middle tier", partial(of_rate, 1)),
    interval("Interval: event rate of the riskiest tier", partial(of_rate, 2)),
    alarm("False alarm: the light of the safest tier", partial(lit, 0)),
    alarm("False alarm: the light of a middle tier", partial(lit, 1)),
    alarm("False alarm: the light of the riskiest tier", partial(lit, 2)),
    alarm("False alarm: a useless score gets three tiers", steps_are_suggested, 200, USELESS),
    alarm("False alarm: two like tiers clearly differ", called_clear, 1000, USELESS, should=0.025),
    alarm("False alarm: a calibrated model is called off", called_off, _RUNS),
    alarm(
        "False alarm: the same, sampled by outcome and restated", called_off_once_restated, _RUNS
    ),
    replace(
        alarm("False alarm: its curve leaves the band at one score", outside_band, _RUNS),
        quick=False,
    ),
]
