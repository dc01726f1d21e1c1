"""The most recall under a floor on precision: the plain choice, the safe one, and MAPIE's.

A method that finds no cutoff breaks no limit, and keeps no recall.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Kind, Sample
from benchmarks.verdicts.rows import Row, alarm
from metrics_core import METRICS, Goal, Limit, choose
from metrics_core.choice import Choice, is_toss_up

Method = Callable[[Sample, float], float]
"""From a file and a floor to a cutoff."""
Floor = Callable[[Kind], float]
_RUNS, _MAPIE_RUNS = 600, 200
_SIZES = tuple(
    Kind(name, rows, 0.25, slope=1.6)
    for name, rows in (("Small", 500), ("Small", 2_000), ("Large", 20_000))
)
"""The best recall at a precision of 60% is 58%."""


@cache
def _catching_most(kind: Kind) -> float:
    """The floor that about 60% of the events can be caught under."""
    cells = kind.cells(kind.scores)
    level = np.argmin(np.abs(METRICS["recall"].compute(cells) - 0.6))
    # A little above a step of tied scores, which is where noise lets a wrong one through.
    return float(METRICS["precision"].compute(cells)[level]) * (1.02 if kind.steps else 1)


def _chosen(sample: Sample, floor: float, safe: bool) -> Choice:
    return choose(sample.sweep, Goal("recall", (Limit("precision", ">=", floor),), safe))


@lru_cache(2)
def _ours(sample: Sample, floor: float, *, safe: bool) -> float:
    choice = _chosen(sample, floor, safe)
    return choice.point.threshold if choice.feasible else math.inf


plain, safe = partial(_ours, safe=False), partial(_ours, safe=True)


@lru_cache(1)
def mapie(sample: Sample, floor: float) -> float:
    """At the confidence of one end of a 95% interval. It takes no weights.

    Its usual cutoffs stop at the top score, since with one that flags nobody it finds none at all.
    """
    from mapie.risk_control import BinaryClassificationController

    controller = BinaryClassificationController(
        lambda rows: np.hstack([1 - rows, rows]),
        "precision",
        floor,
        0.975,
        list_predict_params=np.arange(0, sample.score.max(), 0.01),
    )
    with warnings.catch_warnings(action="ignore"):  # it warns when it finds no cutoff
        controller.calibrate(sample.score[:, None], sample.outcome)
    return math.inf if controller.best_predict_param is None else controller.best_predict_param


def _true(key: str, kind: Kind, threshold: float) -> float:
    return float(METRICS[key].compute(kind.cells(threshold)))


def breaks(method: Method, floor_of: Floor, sample: Sample, _random: np.random.Generator) -> bool:
    floor = floor_of(sample.kind)
    return _true("precision", sample.kind, method(sample, floor)) < floor


def recall(method: Method, floor_of: Floor, sample: Sample, _random: np.random.Generator) -> float:
    return _true("recall", sample.kind, method(sample, floor_of(sample.kind)))


def toss_up_is_lost(sample: Sample, random: np.random.Generator) -> bool | None:
    """The floor varies, since with tied scores one floor is either always met or never."""
    floor = _catching_most(sample.kind) * random.uniform(0.6, 1.1)
    choice = _chosen(sample, floor, safe=False)
    if not is_toss_up(choice.limits[0]):
        return None
    return _true("precision", sample.kind, choice.point.threshold) < floor


def _beside_mapie(setting: str, floor: Floor, kinds: tuple[Kind, ...]) -> list[Row]:
    broken, kept = f"Limit broken on new cases{setting}", f"Mean recall kept{setting}"
    unweighted = tuple(kind for kind in kinds if kind.oversampling == 1)
    of_mapie = partial(Row, should=None, runs=_MAPIE_RUNS, kinds=unweighted)
    return [
        alarm(f"{broken}: the safe choice", partial(breaks, safe, floor), _RUNS, kinds, 0.03),
        of_mapie(f"{broken}: MAPIE’s", partial(breaks, mapie, floor)),
        Row(
            f"{kept}: the safe choice", partial(recall, safe, floor), None, runs=_RUNS, kinds=kinds
        ),
        of_mapie(f"{kept}: MAPIE’s", partial(recall, mapie, floor)),
    ]


ROWS = [
    Row(
        "Limit broken on new cases: the plain choice",
        partial(breaks, plain, _catching_most),
        None,
        runs=_RUNS,
    ),
    Row("Limit broken where it is “only just met”", toss_up_is_lost, 0.5, 0.35, 0.65, 1000),
    *_beside_mapie("", _catching_most, KINDS),
    *(
        row
        for kind in _SIZES
        for row in _beside_mapie(f", precision ≥ 60% on {kind.rows:,} rows", lambda _: 0.6, (kind,))
    ),
]
