"""Repeated cases: how much noisier a figure is where rows come in clusters, such as patients.

A figure's noise is that of a sum, to which each row adds something that depends on its cell and its
amount. So the products of the cells' sums within each cluster settle it, for every figure at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from metrics_core.base import cached_property
from metrics_core.numeric import Array, Direction, cluster_pieces, widening
from metrics_core.sweep.metrics import CELLS, Cells
from metrics_core.sweep.ranking import ClassScores, RocSteps, SortedScores

_FEW_CUTOFFS = 4
"""Up to so many, a pass over the rows for each is quicker than setting up the running sums."""


@dataclass(frozen=True, eq=False)
class ClusterSums:
    """What clusters do to the noise of some confusion matrices."""

    products: Callable[[int], Array]
    """Σxxᵀ over the clusters, and under that over the cases, for each matrix. It takes the number
    of powers of the amount, 1 or 2, and `x` has the four cells' sums for each."""
    clusters: Array
    """How many are behind each matrix."""

    @classmethod
    def of_rows(
        cls,
        size: int,
        matrix: Array,
        cell: Array,
        cluster: Array,
        count: Array | None,
        weight: Array | None,
        amount: Array | None,
    ) -> "ClusterSums":
        """For `size` matrices that share no row: each row is in one, at its place in `CELLS`."""
        piece, owner, _ = cluster_pieces(cluster, matrix, size)
        key = matrix.astype(np.int64) * 4 + cell

        @cache
        def products(powers: int) -> Array:
            found = np.zeros((2, size, powers, 4, powers, 4))
            each, mass = _values(len(cell), count, weight, amount, powers)
            sums = [np.bincount(piece * 4 + cell, x, 4 * len(owner)).reshape(-1, 4).T for x in mass]
            for i, a, j, b in np.ndindex(found.shape[2:]):
                found[0, :, i, a, j, b] = np.bincount(owner, sums[i][a] * sums[j][b], size)
            for i, j in np.ndindex(powers, powers):
                own = np.bincount(key, mass[i] * each[j], 4 * size).reshape(size, 4, 1)
                found[1, :, i, :, j, :] = own * np.eye(4)
            return found.reshape(2, size, 4 * powers, 4 * powers)

        return cls(products, np.bincount(owner, minlength=size))

    @classmethod
    def mean(cls, each: Sequence["ClusterSums | None"]) -> "ClusterSums | None":
        """For matrices that are made from several cutoffs, as with a band or groups."""
        given = [one for one in each if one]
        if len(given) < 2:
            return next(iter(given), None)
        most = np.max(np.broadcast_arrays(*(one.clusters for one in given)), axis=0)
        return cls(lambda n: sum((x.products(n) for x in given), np.zeros(1)) / len(given), most)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the sums, and not the rows that they came from."""
        return ClusterSums, ({n: self.products(n) for n in (1, 2)}.get, self.clusters)

    def take(self, index: int | slice | Array) -> "ClusterSums":
        """Of the matrices at these positions. A lone one stands for all."""
        if len(self.clusters) == 1:
            return self
        at = np.atleast_1d(np.arange(len(self.clusters))[index])
        return ClusterSums(lambda n: self.products(n)[:, at], self.clusters[at])

    def regrouped(self, into: Sequence[str]) -> "ClusterSums":
        """When the cases of each cell have gone into the one named at its place."""
        moves = np.array([[cell == new for new in into] for cell in CELLS])
        return ClusterSums(lambda n: _mapped(moves, self.products(n)), self.clusters)

    def design_effect(self, *by_power: Cells[Any]) -> Array:
        """For a sum to which a case adds its cell's first value, and its second times the amount.

        NaN where no case adds anything.
        """
        values = np.broadcast_arrays(*(value for cells in by_power for value in cells))
        each = np.nan_to_num(np.stack(values, axis=-1))
        over_clusters, over_cases = (
            np.einsum("...a,...ab,...b->...", each, one, each)
            for one in self.products(len(by_power))
        )
        return widening(over_clusters, over_cases, self.clusters)


def _values(
    rows: int, count: Array | None, weight: Array | None, amount: Array | None, powers: int
) -> tuple[Array, Array]:
    """Weight · amountʲ for each power: of one of a row's cases, and of all of them."""
    each = np.ones((powers, rows))
    if weight is not None:
        each *= weight
    if amount is not None:
        each[1:] *= amount
    return each, each if count is None else each * count


def _mapped(moves: Array, products: Array) -> Array:
    """The products of four new sums for each power, which `moves` makes from the four old."""
    each = np.kron(np.eye(products.shape[-1] // 4), moves)
    return np.asarray(each @ products @ each.T)


@dataclass(frozen=True, eq=False)
class SweepClusters:
    """A model's rows in their clusters, from which `ClusterSums` follow at any cutoff.

    A row that crosses the cutoff changes its own cluster's products alone. So, like the cells, the
    products are running sums along the rows, lowest score first.
    """

    positives: ClassScores
    negatives: ClassScores
    _terms: dict[int, tuple[Array, Array, Array]] = field(default_factory=dict, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return SweepClusters, (self.positives, self.negatives)

    @cached_property
    def swapped(self) -> "SweepClusters":
        return SweepClusters(self.negatives, self.positives)

    @property
    def _classes(self) -> tuple[ClassScores, ClassScores]:
        return self.positives, self.negatives

    @cached_property
    def _held(self) -> Array:
        """Each cluster's rows in each class."""
        clusters = [np.asarray(one.cluster) for one in self._classes]
        size = max(own.max(initial=0) for own in clusters) + 1
        return np.array([np.bincount(own, minlength=size) for own in clusters])

    @cached_property
    def _sizes(self) -> Array:
        return np.asarray(self._held.sum(axis=0))

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self._sizes))

    @cached_property
    def auc_effect(self) -> float:
        """Obuchowski's variance of the AUC over DeLong's, or 1 if that is more."""
        classes, held = self._classes, np.count_nonzero(self._held, axis=1)
        if min(held) < 2:
            return np.nan
        steps, sums = RocSteps(SortedScores(*classes), "higher"), []
        for one, placements in zip(classes, steps.placements(), strict=True):
            terms, cluster = one.terms(), np.asarray(one.cluster)
            each = placements - steps.auc if terms is None else (placements - steps.auc) * terms
            sums.append(np.bincount(cluster, each, len(self._sizes)) / one.total())
        variance = sum(m / (m - 1) * own @ own for m, own in zip(held, sums, strict=True))
        variance += 2 * self.count / (self.count - 1) * sums[0] @ sums[1]
        if (plain := steps.variance()) < 1e-20:  # a perfect ranking, whose rows all agree
            return max(one.size / one.independent_size for one in classes)
        return max(float(variance / plain), 1.0)

    def at(
        self, cutoffs: Callable[[], Array], size: int, way: Direction, scale: tuple[float, float]
    ) -> ClusterSums:
        """For so many cutoffs, which are worked out only if an interval is asked for."""
        low, high = np.array([[1, 0]]), np.array([[-1, 1]])
        sides = np.vstack([high, low] if way == "higher" else [low, high])

        @cache
        def products(powers: int) -> Array:
            at = cutoffs()
            under = np.transpose([one.rows_under(at) for one in self._classes])
            if size > _FEW_CUTOFFS:
                found = self._running_products(under.sum(axis=1), powers)
            else:
                found = np.stack([self._products(tuple(own), powers) for own in under], axis=1)
            return _mapped(np.kron(sides, np.diag(scale)), found)

        return ClusterSums(products, np.full(size, self.count))

    def _products(self, rows_under: tuple[int, ...], powers: int) -> Array:
        """As `ClusterSums.products` at one cutoff, of each class's sum under it and then in all."""
        size = len(self._sizes)
        sums, own = np.empty((powers, 2, 2, size)), np.zeros((powers, 2, 2) * 2)
        for at, (one, under) in enumerate(zip(self._classes, rows_under, strict=True)):
            for power, side in np.ndindex(powers, 2):
                rows, terms = slice(None if side else under), one.terms(1, power)
                mass = None if terms is None else terms[rows]
                cluster = np.asarray(one.cluster)[rows]
                is_known = side and mass is None
                sums[power, side, at] = (
                    self._held[at] if is_known else np.bincount(cluster, mass, size)
                )
            for i, j in np.ndindex(powers, powers):
                own[i, :, at, j, :, at] = one.below(under, 2, i + j)
                own[i, 1, at, j, 1, at] = one.total(2, i + j)
        flat = sums.reshape(4 * powers, -1)
        return np.array([flat @ flat.T, own.reshape(4 * powers, -1)])

    def _running_products(self, rows_under: Array, powers: int) -> Array:
        """The same at many cutoffs, given the rows of both classes under each."""
        mass, factors, total = self._rows(powers)
        edges, place = np.unique(rows_under, return_inverse=True)
        first, last = edges[[0, -1]]
        steps = np.empty((len(edges), *total.shape))
        steps[0] = mass[:, :first] @ factors[:, :first].T
        for a, b in np.ndindex(total.shape if last > first else (0, 0)):
            each = mass[a, first:last] * factors[b, first:last]
            steps[1:, a, b] = np.add.reduceat(each, edges[:-1] - first)
        halves, wholes, own = np.split(steps.cumsum(axis=0)[place], 3, axis=2)
        _, all_wholes, all_own = np.split(np.broadcast_to(total, (len(place), *total.shape)), 3, 2)
        found = np.block(
            [
                [[[halves + halves.mT, wholes], [wholes.mT, all_wholes]]],
                [[[own, own], [own, all_own]]],
            ]
        )
        by_power = found.reshape(2, -1, *(2, powers, 2) * 2).transpose(0, 1, 3, 2, 4, 6, 5, 7)
        return by_power.reshape(2, -1, 4 * powers, 4 * powers)

    def _rows(self, powers: int) -> tuple[Array, Array, Array]:
        """What each row adds, by power and class; its three factors; and their products in all.

        The factors are its cluster's sum up to the middle of the row, its cluster's whole sum, and
        the value of one of its own cases.
        """
        if powers in self._terms:
            return self._terms[powers]
        classes, rows = self._classes, int(self._sizes.sum())
        order = np.argsort(np.concatenate([one.scores for one in classes]), kind="stable")
        cluster = np.concatenate([np.asarray(one.cluster) for one in classes])[order]
        is_positive = order < len(self.positives.scores)
        mass, factors = np.zeros((powers, 2, rows)), np.zeros((3, powers, 2, rows))
        for at, (one, own) in enumerate(zip(classes, (is_positive, ~is_positive), strict=True)):
            values = _values(len(one.scores), one.count, one.weight, one.amount, powers)
            places = np.flatnonzero(own)
            factors[2, :, at][:, places], mass[:, at, places] = values
        # One sorted key is far quicker than a stable sort.
        by_cluster = np.sort(cluster.astype(np.int64) << 32 | np.arange(rows)) & 0xFFFFFFFF
        ends = self._sizes.cumsum()
        for power, at in np.ndindex(powers, 2):
            running = np.cumulative_sum(mass[power, at][by_cluster], include_initial=True)
            before = running[ends - self._sizes]
            middles = (running[1:] + running[:-1]) / 2 - before.repeat(self._sizes)
            factors[0, power, at, by_cluster] = middles
            factors[1, power, at] = (running[ends] - before)[cluster]
        flat = mass.reshape(-1, rows), factors.reshape(-1, rows)
        return self._terms.setdefault(powers, (*flat, flat[0] @ flat[1].T))
