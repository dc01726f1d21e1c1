"""Which groups stand out from the ordinary ones, and on which rates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metrics_core.analysis.repeats import FEWEST_IN_SEGMENT, RepeatedRate, rest_of
from metrics_core.base import cached_property
from metrics_core.numeric import Array, holm, ratio

_LARGE_VARIANCE = 900
"""From this variance up, the normal tail stands in for Fisher's exact one."""
_UNSEEN = 2
"""How many heavy cases a lightly weighted group is assumed to have missed."""


@dataclass(frozen=True)
class Gap:
    """How one group differs from the ordinary groups, taken together."""

    place: int
    segment: str
    keys: tuple[str, ...]
    """Every rate that it differs on, with the event taken as positive."""
    own: float
    rest: float

    @property
    def key(self) -> str:
        """The rate that `own` and `rest` are of: the share flagged, or else the clearest."""
        return self.keys[0]


class _Difference(NamedTuple):
    """A test that a group failed."""

    rate: int
    own: float
    rest: float
    z: float


@dataclass(frozen=True, eq=False)
class Tallies:
    """The sums behind several rates in each group."""

    names: tuple[str, ...]
    keys: tuple[str, ...]
    sums: Array
    """Σ weightⁱ, indexed by i from 0 to 2, then by whether the cases count towards the rate or are
    the remainder of its denominator, then by rate, and then by group."""
    alpha: float
    """The chance of any false alarm, which all the tests share."""
    repeats: tuple[RepeatedRate, ...] = ()
    """One for each rate, if the cases come in clusters."""

    @property
    def tested(self) -> int:
        """How many groups have enough cases to test some rate."""
        return int(self._has_enough(np.ones(len(self.names), dtype=bool)).any(axis=0).sum())

    @property
    def clearness(self) -> float:
        """The |z| of the clearest gap: 0 with no gap, and −1 if nothing was tested."""
        clearest = (tests[0].z for tests in self._against_all.values())
        return next(clearest, 0.0 if self.tested else -1.0)

    def gaps(self) -> tuple[Gap, ...]:
        """Set aside the group that stands furthest, and test the rest again, until none does."""
        found, is_odd = self._against_all, np.zeros(len(self.names), dtype=bool)
        while further := [place for place in found if not is_odd[place]]:
            # Once a few are aside, several go at a time, so that thousands take few rounds.
            at_once = min(is_odd.sum() - 1, (~is_odd).sum() // 2)
            is_odd[further[: max(at_once, 1)]] = True
            found = self._against(~is_odd)
        # A group may have stood out only because odd ones were among its rest. It goes back.
        while 0 < len(odd := [place for place in found if is_odd[place]]) < is_odd.sum():
            is_odd = np.isin(np.arange(len(is_odd)), odd)
            found = self._against(~is_odd)
        if not odd:
            found, odd = self._against_all, list(self._against_all)[:1]
        return tuple(self._gap(place, found[place]) for place in odd)

    def _gap(self, place: int, tests: list[_Difference]) -> Gap:
        tests = sorted(tests, key=lambda test: test.rate > 0)
        keys = tuple(self.keys[test.rate] for test in tests)
        return Gap(place, self.names[place], keys, tests[0].own, tests[0].rest)

    @cached_property
    def _against_all(self) -> dict[int, list[_Difference]]:
        return self._against(np.ones(len(self.names), dtype=bool))

    def _against(self, is_ordinary: Array) -> dict[int, list[_Difference]]:
        """Test every group against the other ordinary ones, with Holm's correction over all.

        It gives the differences beyond chance by their group's place, with the clearest first.
        """
        is_tested = self._has_enough(is_ordinary)
        left = np.flatnonzero(is_ordinary)
        if len(left) == 2:  # they make one comparison, which is reported for the smaller
            is_tested[:, left[self.sums[1].sum(axis=(0, 1))[left].argmax()]] = False
        parts = self.sums[..., is_tested], rest_of(self.sums, is_ordinary)[..., is_tested]
        here, there = (ratio(part[1, 0], part[1].sum(axis=0)) for part in parts)
        sizes = [_effective_size(part, parts[0] + parts[1]) for part in parts]
        if self.repeats:
            effects = np.array([rate.design_effects(is_ordinary) for rate in self.repeats])
            sizes = [size / effects[is_tested] for size in sizes]
        z, p = fisher(*np.round([here * sizes[0], sizes[0], there * sizes[1], sizes[1]]))
        real = np.flatnonzero(np.array(holm(p.tolist())) < self.alpha)
        real = real[np.lexsort((-z[real], p[real]))]
        rate, place = np.nonzero(is_tested)
        found: dict[int, list[_Difference]] = {}
        for at, *test in zip(
            *(c[real].tolist() for c in (place, rate, here, there, z)), strict=True
        ):
            found.setdefault(at, []).append(_Difference(*test))
        return found

    def _has_enough(self, is_ordinary: Array) -> Array:
        clusters = [rate.clusters for rate in self.repeats]
        cases = np.array(clusters) if clusters else self.sums[0].sum(axis=0)
        return np.asarray(np.minimum(cases, rest_of(cases, is_ordinary)) >= FEWEST_IN_SEGMENT)


def _effective_size(sums: Array, everyone: Array) -> Array:
    """How many unweighted cases would tell as much. Without weights it is the count itself.

    It is the linearised size, taken at everyone's rate, as a test of no difference must. A small
    group that happens to hold no heavy case would look far surer than it is, so one that is
    lighter than the file as a whole is given room for a couple of them. Nor is a group surer than
    if its weight were shared between the two outcomes as the file's is.
    """
    mass, shares = sums[1].sum(axis=0), everyone[1] / everyone[1].sum(axis=0)
    usual = np.divide(everyone[2], everyone[1], out=np.zeros_like(shares), where=shares > 0)
    usual = np.where(shares > 0, usual, usual.max(axis=0))
    own = np.divide(sums[2], sums[1], out=usual.copy(), where=(sums[0] > 0) & (sums[1] > 0))
    size, if_usual = (mass / (weight * shares[::-1]).sum(axis=0) for weight in (own, usual))
    with_unseen = 1 / (1 / size + _UNSEEN * (usual.max(axis=0) / mass) ** 2)
    heaviness = sums[2].sum(axis=0) / mass * everyone[1].sum(axis=0) / everyone[2].sum(axis=0)
    return np.min([size, np.maximum(with_unseen, if_usual), if_usual / heaviness], axis=0)


def fisher(hits: Array, size: Array, other_hits: Array, other_size: Array) -> tuple[Array, Array]:
    """|z| and the two-sided p for two rates: twice the smaller tail of Fisher's exact test.

    The normal tail stands in where counts are large enough for the two to agree. SciPy's own
    takes a millisecond for each of what may be thousands of tests.

    >>> round(fisher(*np.array([[3.0], [4], [1], [4]]))[1].item(), 4)
    0.4857
    """
    from scipy.special import gammaln, ndtr

    total, all_hits = size + other_size, hits + other_hits
    excess = hits - np.nan_to_num(ratio(size * all_hits, total))
    margins = size * other_size * all_hits * (total - all_hits)
    variance = np.nan_to_num(ratio(margins, total**2 * (total - 1)))
    z = np.nan_to_num(ratio(np.maximum(np.abs(excess) - 0.5, 0), np.sqrt(variance)))
    tail = ndtr(-z)
    small = (variance > 0) & (variance < _LARGE_VARIANCE)
    table = np.array([hits, size - hits, other_hits, other_size - other_hits])[:, small]
    # Turned so that more extreme tables have more in the first and last cells.
    a, b, c, d = np.where(excess[small] > 0, table, table[[1, 0, 3, 2]])
    edges = gammaln(np.array([a + b, c + d, a + c, b + d]) + 1).sum(axis=0)
    term = np.exp(edges - gammaln(table + 1).sum(axis=0) - gammaln(total[small] + 1))
    exact, step = term.copy(), 0
    while (term > 1e-9 * exact).any():
        term = term * (b - step) * (c - step) / ((a + step + 1) * (d + step + 1))
        exact, step = exact + term, step + 1
    tail[small] = exact
    return z, np.minimum(2 * tail, 1)
