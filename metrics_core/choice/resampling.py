"""A model's matrices as they might have been: seeded resamples of its cases, or of its clusters."""

from functools import cache

import numpy as np

from metrics_core.numeric import DRAWS, SEED, Array, draw_cases, ratio
from metrics_core.sweep import Cells, Points, Sweep

_MOST_DRAWN = 1000
"""Of more clusters than this, several are always drawn together."""


def resampled(sweep: Sweep, splits: Array) -> Points:
    """Some splits, rising from the first to the last. Every cell has one row for each draw."""
    return _of_clusters(sweep, splits) if sweep.clusters else _of_cases(sweep.splits(splits))


def _of_cases(grid: Points) -> Points:
    """Each bin of score and class keeps its Σw², so the draws have the linearised variance."""
    random = np.random.default_rng(SEED)

    def bins(weight: int, amount: int) -> Array:
        sums = grid.sums(weight, amount)
        return np.maximum(np.diff([sums.tp, sums.fp]), 0)

    mass = bins(1, 0)
    cases, each = draw_cases(random, mass, bins(2, 0), by_class=grid.restated)

    @cache
    def amounts(power: int) -> Array:
        """Σ amountʲ over the cases drawn."""
        mean = np.nan_to_num(ratio(bins(1, power), mass))
        if power != 1:
            return cases * mean
        spread = np.sqrt(np.maximum(amounts(2) - cases * mean**2, 0))
        return cases * mean + spread * random.standard_normal(cases.shape)

    def sums(weight: int, amount: int) -> Cells[Array]:
        drawn = (amounts(amount) if amount else cases) * each**weight
        flagged = np.cumulative_sum(drawn, axis=-1, include_initial=True)
        passed = flagged[..., -1:] - flagged
        return Cells(flagged[:, 0], flagged[:, 1], passed[:, 0], passed[:, 1])

    return Points(sums, restated=grid.restated)


def _of_clusters(sweep: Sweep, splits: Array) -> Points:
    clusters = [np.asarray(one.cluster) for one in sweep.classes]
    is_held = np.bincount(np.concatenate(clusters)) > 0
    size, order = min(int(is_held.sum()), _MOST_DRAWN), -1 if sweep.direction == "higher" else 1
    drawn = np.random.default_rng(SEED).multinomial(size, np.full(size, 1 / size), DRAWS)
    lots, keys = is_held.cumsum() % size, []
    for cluster, under in zip(clusters, sweep.scores.merged[1:], strict=True):
        rows = np.abs(np.diff(under[::order][splits]))
        keys.append(np.arange(1, len(splits)).repeat(rows)[::order] * size + lots[cluster])

    def flagged(at: int, weight: int, amount: int) -> Array:
        table = np.bincount(keys[at], sweep.classes[at].terms(weight, amount), len(splits) * size)
        return np.cumsum(drawn @ table.reshape(-1, size).T.astype(float), axis=1)

    scales = np.reshape(sweep.scale, (2, 1, 1))
    if sweep.restated:  # the event rate is taken as known, so each class keeps its size
        shares = [
            ratio(one.total(), flagged(at, 1, 0)[:, -1:]) for at, one in enumerate(sweep.classes)
        ]
        scales = scales * np.nan_to_num(shares)

    def sums(weight: int, amount: int) -> Cells[Array]:
        tp, fp = (flagged(at, weight, amount) * scales[at] ** weight for at in (0, 1))
        return Cells(tp, fp, tp[:, -1:] - tp, fp[:, -1:] - fp)

    return Points(sums, restated=sweep.restated, clusters=sweep.splits(splits).clusters)
