"""Whether limits on outcomes hold on new cases: by default, exact, safe, and by MAPIE.

A method that finds no cutoff breaks no limit, and keeps no recall.
"""

import math
import warnings
from collections.abc import Callable
from functools import cache, lru_cache, partial

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Kind, Sample
from benchmarks.verdicts.rows import Row, Trial, alarm
from metrics_core import METRICS, Goal, Limit
from metrics_core.choice import Choice, best_cutoff

Method = Callable[[Sample, float], float]
"""From a file and a floor to a cutoff."""
Floor = Callable[[Kind], float]
_RUNS, _MAPIE_RUNS = 600, 200
_SIZES = tuple(
    Kind(name, rows, 0.25, slope=1.6)
    for name, rows in (("Small", 500), ("Small", 2_000), ("Large", 20_000))
)
"""The best recall at a precision of 60% is 58%."""
_TIED = tuple(kind for kind in KINDS if kind.steps)
"""A step of tied scores may leave more room than the margin, so a limit breaks less often."""
_UNTIED = tuple(kind for kind in KINDS if not kind.steps)
LIMITS = {
    "precision": "a floor on precision",
    "recall": "a floor on recall",
    "false_omission_rate": "a cap on the bad rate",
}


@cache
def binding(kind: Kind, key: str) -> Limit:
    """Truly met just where about 60% of the events are caught, for precision, and else 85%."""
    cells, is_cap = kind.cells(kind.scores), METRICS[key].better == "lower"
    caught = 0.6 if key == "precision" else 0.85
    level = np.argmin(np.abs(METRICS["recall"].compute(cells) - caught))
    # A little past a step of tied scores, which is where noise lets a wrong one through.
    past = (0.98 if is_cap else 1.02) if kind.steps else 1
    return Limit(key, "<=" if is_cap else ">=", float(METRICS[key].compute(cells)[level]) * past)


def nine_in_ten(
    what: str, trial: Trial, runs: int, at_least: float = 0, kinds: tuple[Kind, ...] = KINDS
) -> Row:
    """A limit with the usual margin, which may break in at most 15% of files."""
    what = f"Limit broken on new cases by default: {what}"
    return Row(what, trial, 0.1, at_least, 0.15, runs, kinds)


def _catching_most(kind: Kind) -> float:
    return binding(kind, "precision").bound


def _chosen(sample: Sample, limit: Limit, *, safe: bool = False, exact: bool = False) -> Choice:
    """For an aim that presses against the limit."""
    aim = "recall" if limit.key == "precision" else "specificity"
    return best_cutoff(sample.sweep, Goal(aim, (limit,), safe, exact), None)


@lru_cache(2)
def _ours(sample: Sample, floor: float, *, safe: bool) -> float:
    choice = _chosen(sample, Limit("precision", ">=", floor), safe=safe, exact=True)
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


def _is_broken(limit: Limit, sample: Sample, choice: Choice) -> bool:
    return not limit.met(_true(limit.key, sample.kind, choice.point.threshold))


def breaks_by_default(key: str, sample: Sample, _random: np.random.Generator) -> bool | None:
    choice = _chosen(sample, limit := binding(sample.kind, key))
    return _is_broken(limit, sample, choice) if choice.feasible else None


def breaks_any_by_default(sample: Sample, random: np.random.Generator) -> bool | None:
    return breaks_by_default(str(random.choice([*LIMITS])), sample, random)


@lru_cache(2)
def _without_margin(sample: Sample, exact: bool) -> tuple[float, bool] | None:
    """The chance that is stated where a floor on precision lacks its margin, and if it breaks.

    The floor varies. Unless exact, it is so high that often no cutoff can show the margin.
    """
    kind, random = sample.kind, sample.after()
    low, high = 0.6 * _catching_most(kind), 1.1 * _catching_most(kind)
    if not exact:
        top = _true("precision", kind, kind.cutoff(max(10 / kind.rows, 0.001)))
        low, high = 0.85 * top, min(1.15 * top, 0.99)
    limit = Limit("precision", ">=", random.uniform(low, high))
    choice = _chosen(sample, limit, exact=exact)
    if not choice.feasible or Goal(limits=(limit,)).allows(choice.point.points, None).all():
        return None
    return limit.chance(choice.point.points, None), _is_broken(limit, sample, choice)


def _as_stated(how: str, exact: bool, least: int, most: int) -> Row:
    """Of the files that are told so many times in ten, as many must hold, give or take 1.5.

    The safest cutoff often rests on a handful of cases, so there it may be more.
    """

    def trial(sample: Sample, _random: np.random.Generator) -> bool | None:
        found = _without_margin(sample, exact)
        return found[1] if found and least <= round(10 * found[0]) <= most else None

    what = f"Limit broken where it is said to hold {least} to {most} times in 10: {how}"
    should = 1 - (least + most) / 20
    return Row(what, trial, should, should - 0.15 if exact else 0, should + 0.15)


def _beside_mapie(setting: str, floor: Floor, kinds: tuple[Kind, ...]) -> list[Row]:
    broken, kept = f"Limit broken on new cases{setting}", f"Mean recall kept{setting}"
    unweighted = tuple(kind for kind in kinds if kind.oversampling == kind.repeats == 1)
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
    *(
        nine_in_ten(what, partial(breaks_by_default, key), _RUNS, 0.04, _UNTIED)
        for key, what in LIMITS.items()
    ),
    nine_in_ten("any of those, on tied scores", breaks_any_by_default, _RUNS, 0, _TIED),
    Row(
        "Limit broken on new cases: the exact choice",
        partial(breaks, plain, _catching_most),
        None,
        runs=_RUNS,
    ),
    *(
        _as_stated(how, exact, *tenths)
        for how, exact in (("the exact choice", True), ("the safest cutoff", False))
        for tenths in ((4, 6), (7, 8))
    ),
    *_beside_mapie("", _catching_most, KINDS),
    *(
        row
        for kind in _SIZES
        for row in _beside_mapie(f", precision ≥ 60% on {kind.rows:,} rows", lambda _: 0.6, (kind,))
    ),
]
