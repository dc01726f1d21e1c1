"""Cases pooled ten or more at a time, so that a shared figure describes no single case."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import numpy as np

from metrics_core.numeric import Array, ratio
from metrics_core.sweep.ranking import ClassScores, SortedScores
from metrics_core.sweep.sweep import Sweep

PRIVATE_GAP = 10
"""Figures that are shared describe no fewer cases than this. A cluster counts as one."""
_BLURRED = 5 * PRIVATE_GAP
"""How far each way a run reaches over a cutoff at which it may not break. The profit there is told
exactly, so the other class's amounts must be too vague to take from it."""


def _cases_under(sweep: Sweep, cutoffs: Sequence[float] | Array) -> Array:
    cases = sweep.by_person.at_each(cutoffs).sums(0)
    return np.add(cases.fn, cases.tn) if sweep.direction == "higher" else cases.tp + cases.fp


def people_between(sweep: Sweep, cutoffs: Sequence[float]) -> Array:
    """How many lie in each stretch of score that the cutoffs make, the lowest first."""
    return np.diff(np.sort(_cases_under(sweep, [-np.inf, *cutoffs, np.inf])))


def private_cutoffs(sweep: Sweep, exact: Sequence[float], wanted: Sequence[float]) -> list[float]:
    """`exact`, and in turn each of `wanted` that lies ten cases from the ends and those before."""
    cutoffs = list(exact)
    for cutoff in wanted:
        under, *taken = _cases_under(sweep, [cutoff, -np.inf, np.inf, *cutoffs])
        if np.abs(under - np.array(taken)).min() >= PRIVATE_GAP:
            cutoffs.append(cutoff)
    return cutoffs


def private_stops(sweep: Sweep, stops: Array, keep: float, shown: Sequence[float] = ()) -> Array:
    """Thin the stops until they lie ten cases apart, keeping the cutoff `keep`.

    `shown` are other cutoffs whose counts are given. Each is a stop if it can be, and the rest of
    the stops lie as far from it.
    """
    ends = [end for end in (-np.inf, np.inf) if end in stops]
    chosen = private_cutoffs(sweep, [keep], shown)
    anchors = np.sort(_cases_under(sweep, [-np.inf, np.inf, keep, *shown]))
    for end, under in zip(ends, _cases_under(sweep, ends), strict=True):
        if not 0 < abs(_cases_under(sweep, [keep]).item() - under) < PRIVATE_GAP:
            chosen.append(end)
    last = -np.inf
    for stop, under in zip(stops.tolist(), _cases_under(sweep, stops).tolist(), strict=True):
        if min(under - last, np.abs(anchors - under).min()) >= PRIVATE_GAP:
            chosen.append(stop)
            last = under
    return np.unique(chosen)


def _is_handful(counts: Array) -> Array:
    return np.asarray((counts.round(6) > 0) & (counts.round(6) < PRIVATE_GAP))


def too_few(cases: Array, hidden: Array | None = None) -> Array:
    """The rows of a table to leave blank, given the cases behind each row's columns.

    They are any that are `hidden` already, and any with 1 to 9 cases in a column. The blank rows'
    total can be had by subtraction, so the smallest others join them until it is no handful either.

    >>> too_few(np.array([[300], [1], [40], [0]])).tolist()
    [False, True, True, False]
    """
    blank = np.array(_is_handful(cases).any(axis=1) | (False if hidden is None else hidden))
    for row in np.argsort(cases.sum(axis=1), kind="stable"):
        blank[row] |= (_is_handful(cases[blank].sum(axis=0)) & (cases[row] > 0)).any()
    return blank


@dataclass(frozen=True, eq=False)
class _Bins(ClassScores):
    """One class, with a row for each bin in place of a row for each case."""

    sums: Array = field(kw_only=True)
    """Σ weightⁱ · amountʲ by bin, then by i, then by j. Intervals of money need cubes."""

    def terms(self, weight: int = 1, amount: int = 0) -> Array:
        return self.sums[:, weight, amount]


def pooled(
    sweep: Sweep, edges: Array, exact: Sequence[float] = (), wanted: Sequence[float] = ()
) -> Sweep:
    """A sweep with the cases between two edges at their mean score, and amounts averaged in runs.

    A run is ten or more cases of one class. Runs break at the cutoffs in `exact`, so that money is
    exact there, and at those in `wanted`: at each in turn that leaves them long enough.

    >>> sweep = Sweep.from_predictions([1] * 10, range(10), amount=[910] + [10] * 9)
    >>> pooled(sweep, np.array([1.0])).at(1).points.sums(1, 1).fn
    array([100.])
    """
    bounds = np.union1d(edges, [-np.inf, np.inf])
    places = [one.rows_under(bounds) for one in sweep.classes]
    mass, moment = np.zeros((2, len(bounds) - 1))
    low, high = np.full(len(mass), np.inf), np.full(len(mass), -np.inf)
    for one, at, scale in zip(sweep.classes, places, sweep.scale, strict=True):
        filled, terms = np.diff(at) > 0, one.terms()
        if filled.any():
            weighted = one.scores.astype(np.float64) * (1 if terms is None else terms)
            mass += one.between(at) * scale
            moment[filled] += np.add.reduceat(weighted, at[:-1][filled]) * scale
            low[filled] = np.minimum(low[filled], one.scores[at[:-1][filled]])
            high[filled] = np.maximum(high[filled], one.scores[at[1:][filled] - 1])
    # Rounding must not carry a mean over the edge of its bin.
    means = ratio(moment, mass).clip(low, high).astype(sweep.dtype)
    runs = _runs(sweep, exact, wanted)
    classes = map(partial(_binned, means), sweep.classes, places, runs)
    return replace(sweep, scores=SortedScores(*classes))


def with_usual_amounts(sweep: Sweep, usual: float) -> Sweep:
    """With `usual` for every amount, if a class is too small to make a run."""
    if not _is_handful(np.array([one.total(0) for one in sweep.by_person.classes])).any():
        return sweep
    classes = (
        one.with_columns({} if one.amount is None else {"amount": np.full(len(one.amount), usual)})
        for one in sweep.classes
    )
    return replace(sweep, scores=SortedScores(*classes))


def _people_before(rows: ClassScores) -> Array:
    """How many people come before each row, and then how many there are in all."""
    shares = None if rows.cluster is None else 1 / np.bincount(rows.cluster)[rows.cluster]
    return ClassScores(rows.scores, shares).below(np.arange(len(rows.scores) + 1))


def _runs(sweep: Sweep, exact: Sequence[float], wanted: Sequence[float]) -> list[Array]:
    """For each class, the row at which each run starts, and then the number of rows."""
    people = list(map(_people_before, sweep.classes))

    def under(cutoffs: Sequence[float]) -> Array:
        pairs = zip(people, sweep.classes, strict=True)
        return np.array([own[rows.rows_under(cutoffs)] for own, rows in pairs])

    kept, blurred = [-np.inf, np.inf], list[float]()
    for cutoff in exact:
        (blurred if _is_handful(np.abs(under(kept) - under([cutoff]))).any() else kept).append(
            cutoff
        )
    return list(map(_runs_of_class, people, under(kept), under(blurred), under(wanted)))


def _runs_of_class(people: Array, kept: Array, blurred: Array, wanted: Array) -> Array:
    """Each cut is given as the number of people under it."""

    def clear(cuts: Array) -> list[float]:
        return list(cuts[(np.abs(np.subtract.outer(cuts, blurred)) >= _BLURRED).all(axis=1)])

    breaks = {*kept}
    for cut in clear(wanted):
        if all(abs(cut - other) >= PRIVATE_GAP for other in breaks):
            breaks.add(cut)
    for start, end in pairwise(sorted(breaks)):
        breaks.update(clear(start + PRIVATE_GAP * np.arange(1, (end - start) // PRIVATE_GAP)))
    return np.searchsorted(people, sorted(breaks))


def _binned(means: Array, rows: ClassScores, places: Array, runs: Array) -> _Bins:
    def summed(weight: int, amount: int) -> Array:
        if not amount or rows.amount is None:
            return rows.between(places, weight)
        along = rows.below(runs, weight), rows.below(runs, weight, amount)
        return np.diff(np.interp(rows.below(places, weight), *along))

    filled = np.diff(places) > 0
    sums = np.array([[summed(i, j) for i in range(4)] for j in range(4)]).T[filled]
    count = sums[:, 0, 0]
    weight = None if rows.weight is None else sums[:, 1, 0] / count
    amount = None if rows.amount is None else sums[:, 0, 1] / count
    return _Bins(means[filled], count, weight, amount, sums=sums)


def merged(sweeps: Sequence[Sweep]) -> Sweep:
    """The cases of several parts of one sweep together. They are all pooled, or none is."""

    def joined(parts: Sequence[ClassScores]) -> ClassScores:
        order = np.argsort(np.concatenate([one.scores for one in parts]))
        names = parts[0].columns
        return parts[0].with_columns(
            {name: np.concatenate([one.columns[name] for one in parts])[order] for name in names}
        )

    classes = zip(*(sweep.classes for sweep in sweeps), strict=True)
    return replace(sweeps[0], scores=SortedScores(*map(joined, classes)))
