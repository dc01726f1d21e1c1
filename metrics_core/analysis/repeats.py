"""What repeated cases do to a comparison of groups.

A patient whose rows lie in one group makes that group's rate noisier. One whose rows lie in several
moves them together, and so makes the difference between them steadier.
"""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import cached_property
from metrics_core.numeric import Array, ratio

FEWEST_IN_SEGMENT = 20
"""A rate is tested only on this many cases, or clusters of them, in the group and outside it."""


@dataclass(frozen=True, eq=False)
class RepeatedRate:
    """One rate, in pieces: a piece is the rows that one cluster has in one group."""

    group: Array
    cluster: Array
    hits: Array
    """Each piece's weight in the numerator."""
    mass: Array
    """And in the denominator."""
    sums: Array
    """As `Breakdown.rate_sums`."""

    def _by_group(self, values: Array) -> Array:
        return np.bincount(self.group, values, self.sums.shape[-1])

    @cached_property
    def clusters(self) -> Array:
        """How many are behind each group's rate."""
        return self._by_group(self.mass > 0)

    @cached_property
    def _rates(self) -> Array:
        return np.nan_to_num(ratio(self.sums[1, 0], self.sums[1].sum(axis=0)))

    @cached_property
    def _residuals(self) -> Array:
        """Clusters lie too close to their own mean, so these are stretched, or zero if few."""
        m = self.clusters
        stretch = np.where(m >= FEWEST_IN_SEGMENT, np.sqrt(m / np.maximum(m - 1, 1)), 0)
        return np.asarray((self.hits - self._rates[self.group] * self.mass) * stretch[self.group])

    @cached_property
    def _correlations(self) -> tuple[float, float]:
        """Between two rows of one cluster: in the same group, and in different ones.

        They are pooled over the groups, as one group's own are too noisy for a test's far tail.
        """
        rate, is_large = self._rates, self.clusters >= FEWEST_IN_SEGMENT
        spread, (hits, rest) = np.sqrt(rate * (1 - rate)) * is_large, self.sums[2] * is_large

        def excess(by_piece: Array, over_rows: float) -> Array:
            by_cluster = np.bincount(self.cluster, by_piece)
            return np.diff([over_rows, by_piece @ by_piece, by_cluster @ by_cluster])

        seen = excess(self._residuals, hits @ (1 - rate) ** 2 + rest @ rate**2)
        if_alike = excess(spread[self.group] * self.mass, (hits + rest) @ spread**2)
        within, across = np.clip(ratio(seen, if_alike), 0, 1)
        return np.nan_to_num(within, nan=1), np.nan_to_num(across)

    def design_effects(self, is_ordinary: Array) -> Array:
        """For each group, of its difference from the other ordinary groups. Never under 1."""
        mass, squares = self.sums[1:].sum(axis=1)
        pieces, others = self._by_group(self.mass**2), rest_of(mass, is_ordinary)
        ordinary = np.bincount(self.cluster, self.mass * is_ordinary[self.group])
        shared = self._by_group(self.mass * ordinary[self.cluster]) - pieces * is_ordinary
        of_rest = ordinary @ ordinary - (2 * shared + pieces) * is_ordinary

        # Each is the difference's variance if such rows were copies, times (mass · others)².
        by_row = squares * others**2 + rest_of(squares, is_ordinary) * mass**2
        by_piece = pieces * others**2 + rest_of(pieces, is_ordinary) * mass**2
        by_cluster = pieces * others**2 + of_rest * mass**2 - 2 * shared * mass * others
        within, across = self._correlations
        more = within * (by_piece - by_row) + across * (by_cluster - by_piece)
        return np.fmax(1 + ratio(more, by_row), 1)

    def ratio_errors(self, reference: int) -> Array:
        """The error of each group's ratio to this one, over that if they shared no cluster."""
        own = np.nan_to_num(ratio(self._residuals, self.sums[1, 0, self.group]))
        theirs = np.bincount(self.cluster, own * (self.group == reference))
        apart = self._by_group(own**2) + theirs @ theirs
        together = np.nan_to_num(ratio(2 * self._by_group(own * theirs[self.cluster]), apart))
        return np.sqrt(np.maximum(1 - together, 0))


def rest_of(by_group: Array, is_ordinary: Array) -> Array:
    """For each group, the sum over the ordinary groups other than itself."""
    ordinary = by_group * is_ordinary
    return np.maximum(ordinary.sum(axis=-1, keepdims=True) - ordinary, 0)
