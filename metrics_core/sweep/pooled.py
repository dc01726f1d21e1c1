"""Cases taken ten or more at a time, for figures that leave the building."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.base.arrays import Array, ratio
from metrics_core.sweep.dataset import Dataset
from metrics_core.sweep.sorted_scores import ClassScores, SortedScores
from metrics_core.sweep.sweep import Sweep

PRIVATE_GAP = 10
"""Figures that leave the building describe no fewer cases than this."""


def _cases_under(sweep: Sweep, cutoffs: Sequence[float] | Array) -> Array:
    cases = sweep.at_each(cutoffs).sums(0)
    return np.add(cases.fn, cases.tn) if sweep.direction == "higher" else cases.tp + cases.fp


def affordable(sweep: Sweep, exact: Sequence[float], wanted: Sequence[float]) -> list[float]:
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
    chosen = affordable(sweep, [keep], shown)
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


def too_few(cases: Array, hidden: Array | None = None) -> Array:
    """The rows of a table to leave blank, given the cases behind each row's columns.

    They are any that are `hidden` already, and any with 1 to 9 cases in a column. The blank rows'
    total can be had by subtraction, so the smallest others join them until it is no handful either.

    >>> too_few(np.array([[300], [1], [40], [0]])).tolist()
    [False, True, True, False]
    """

    def is_handful(counts: Array) -> Array:
        return np.asarray((counts.round(6) > 0) & (counts.round(6) < PRIVATE_GAP))

    blank = np.array(is_handful(cases).any(axis=1) | (False if hidden is None else hidden))
    for row in np.argsort(cases.sum(axis=1), kind="stable"):
        blank[row] |= (is_handful(cases[blank].sum(axis=0)) & (cases[row] > 0)).any()
    return blank


@dataclass(frozen=True, eq=False)
class _PooledScores(ClassScores):
    spread: Array | None = None

    def terms(self, weight: int = 1, amount: int = 0) -> Array | None:
        amounts = self.spread if amount == 2 else self.amount
        return ClassScores(self.scores, self.count, self.weight, amounts).terms(weight, amount)


@dataclass(frozen=True, eq=False)
class PooledDataset(Dataset):
    """One model's cases, each with the mean score of its bin and the mean amount of its run."""

    spread: Array | None = field(default=None, kw_only=True)
    """Each run's root mean square, which keeps the intervals of money as wide as they are."""

    @classmethod
    def of(cls, data: Dataset, model: str, bins: Array, runs: Array) -> "PooledDataset":
        """`bins` and `runs` number each row's, and are −1 for a row that is not used."""
        own, used = data.models[model], bins >= 0
        count, weight = (1.0 if c is None else c[used] for c in (data.count, data.weight))

        def means(values: Array, pools: Array, power: int = 1) -> Array:
            mass, at = np.broadcast_to(count * weight**power, used.sum()), pools[used]
            found = values.copy()
            sums = np.bincount(at, mass * values[used].astype(np.float64) ** power)
            found[used] = (ratio(sums, np.bincount(at, mass)) ** (1 / power))[at]
            return found

        # Rounding must not carry a mean over the edge of its bin.
        low, high = np.full(bins.max() + 1, np.inf), np.full(bins.max() + 1, -np.inf)
        np.minimum.at(low, bins[used], own.scores[used].astype(np.float64))
        np.maximum.at(high, bins[used], own.scores[used].astype(np.float64))
        scores = means(own.scores, bins).clip(low[bins], high[bins]).astype(own.scores.dtype)
        amount, spread = (
            None if data.amount is None else means(data.amount, runs, power) for power in (1, 2)
        )
        models = {model: replace(own, scores=np.where(used, scores, np.nan))}
        sizes = data.count, data.weight, amount
        return cls(data.outcome, models, *sizes, data.prevalence, data.in_play, spread=spread)

    def _sweep(self, model: str, rows: Array, positive: Array) -> Sweep:
        sweep = super()._sweep(model, rows, positive)
        if self.spread is None:
            return sweep
        spread = Dataset._sweep(replace(self, amount=self.spread), model, rows, positive)
        classes = (
            _PooledScores(one.scores, one.count, one.weight, one.amount, spread=other.amount)
            for one, other in zip(sweep.classes, spread.classes, strict=True)
        )
        return replace(sweep, scores=SortedScores(*classes))
