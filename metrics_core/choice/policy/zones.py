"""A policy's matrices in each segment or period, from one pass over the rows that sorts nothing.

Rows are added up by their group, then by zone (flagged, reviewed, passed), and then by class.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from metrics_core.money import Review, Reviewed
from metrics_core.numeric import Array
from metrics_core.sweep import Cells, ClusterSums, Dataset, Points

Sums = Callable[[int, int], Array]
"""Σ weightⁱ · amountʲ, as `Points` has them, but in one array."""
ZoneClusters = Callable[[int], ClusterSums]
"""It takes the number of zones that flag: 1, or 2 with the reviewed."""
POSITIVE, NEGATIVE, PENDING = range(3)
"""A row's class, which is 1 − its outcome. A pending row has no outcome yet."""


def row_sums(
    rows: Array,
    by: Sequence[tuple[Array, int]],
    count: Array | None,
    weight: Array | None,
    amount: Array | None,
) -> Sums:
    """Of the masked rows, with an axis for each of `by`: every row's code, and how many there are.

    >>> row_sums(np.ones(3, dtype=bool), [(np.array([1, 0, 1]), 2)], None, None, None)(1, 0)
    array([1., 2.])
    """
    pick, shape = slice(None) if rows.all() else rows, [size for _, size in by]
    key = np.zeros(np.count_nonzero(rows), dtype=np.int32)
    for codes, size in by:
        key *= size
        key += codes[pick]

    @cache
    def total(i: int, j: int) -> Array:
        terms = None if count is None else count[pick]
        for column, power in ((weight, i), (amount, j)):
            if column is not None and power:
                terms = column[pick] ** power if terms is None else terms * column[pick] ** power
        return np.bincount(key, terms, math.prod(shape)).reshape(shape).astype(float)

    return lambda i, j: total(i * (weight is not None), j * (amount is not None))


def pending_as_negative(sums: Sums) -> Sums:
    """Sums with two classes, in which the pending cases still count towards volumes."""

    @cache
    def joined(i: int, j: int) -> Array:
        own = sums(i, j)
        return np.stack([own[..., POSITIVE], own[..., NEGATIVE:].sum(axis=-1)], axis=-1)

    return joined


def zone_clusters(
    data: Dataset, rows: Array, weight: Array | None, actions: Array, groups: Array, size: int
) -> ZoneClusters:
    """For `size` groups of the masked rows, which come in clusters. Pending ones are negatives."""

    def flagging(zones: int) -> ClusterSums:
        cell = 2 * (actions[rows] >= zones) + (data.outcome[rows] != 1)
        sizes = (x if x is None else x[rows] for x in (data.count, weight, data.amount))
        return ClusterSums.of_rows(size, groups[rows], cell, np.asarray(data.cluster)[rows], *sizes)

    return flagging


def zone_points(
    sums: Sums,
    review: Review | None,
    *,
    restated: bool = False,
    clusters: ZoneClusters | None = None,
) -> Points:
    """A matrix for each group, from sums by group, zone and class. Pending cases are in no cell."""

    def flagging(zones: int) -> Points:
        def cells(i: int, j: int) -> Cells[Array]:
            sides = (side.sum(axis=1) for side in np.split(sums(i, j), [zones], axis=1))
            return Cells(*(side[:, own] for side in sides for own in (POSITIVE, NEGATIVE)))

        return Points(cells, restated=restated, clusters=clusters(zones) if clusters else None)

    return Reviewed(flagging(1), flagging(2), review) if review else flagging(1)
