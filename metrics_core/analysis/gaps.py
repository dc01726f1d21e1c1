"""Which groups differ from all the other cases by more than noise."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from metrics_core.intake import Groups
from metrics_core.numeric import Array, holm, ratio

FEWEST_IN_SEGMENT = 20
"""A rate is tested only on at least this many cases, in the group and outside it."""
_ALPHA = 0.05
_LARGE_VARIANCE = 900
_UNSEEN = 2


@dataclass(frozen=True)
class Gap:
    """A rate on which one group differs from all the other cases."""

    column: str
    place: int
    segment: str
    key: str
    """With the event taken as positive."""
    own: float
    rest: float
    z: float
    """Of the group's clearest rate, which need not be this one."""


def find_gaps(groups: Groups, rates: Mapping[str, Array]) -> tuple[tuple[Gap, ...], int]:
    """The gaps, clearest first and at most one for each group; and how many groups were tested.

    A group is told of by the first of the rates if it differs on that, and else by its clearest.
    Each rate is an array of Σ weightⁱ, indexed by i from 0 to 2, then by whether the cases count
    towards the rate or are the remainder of its denominator, and then by group.
    """
    keys, own = list(rates), np.stack(list(rates.values()), axis=2)
    everyone = own.sum(axis=-1, keepdims=True)
    rest = np.maximum(everyone - own, 0)
    enough = np.minimum(own[0].sum(axis=0), rest[0].sum(axis=0)) >= FEWEST_IN_SEGMENT
    tested = int(enough.any(axis=0).sum())
    if len(groups.names) == 2:  # they make one comparison, which is told of the smaller
        enough[:, own[1].sum(axis=(0, 1)).argmax()] = False
    key, place = np.nonzero(enough)
    parts = own[..., key, place], rest[..., key, place]
    here, there = (ratio(part[1, 0], part[1].sum(axis=0)) for part in parts)
    sizes = [_effective_size(part, everyone[..., key, 0]) for part in parts]
    z, p = fisher(*np.round([here * sizes[0], sizes[0], there * sizes[1], sizes[1]]))
    real = np.flatnonzero(np.array(holm(p.tolist())) < _ALPHA)
    clearest: dict[int, Gap] = {}
    for test in real[np.lexsort((-z[real], p[real]))]:
        at, rate = int(place[test]), keys[key[test]]
        if at not in clearest or rate == keys[0]:
            clearness = clearest[at].z if at in clearest else float(z[test])
            shares = float(here[test]), float(there[test])
            clearest[at] = Gap(groups.column, at, groups.names[at], rate, *shares, clearness)
    return tuple(clearest.values()), tested


def _effective_size(sums: Array, everyone: Array) -> Array:
    """How many unweighted cases would tell as much. Without weights it is the count itself.

    It is the linearised size, taken at everyone's rate, as a test of no difference must. A small
    group that happens to hold no heavy case would look far surer than it is, so one that is
    lighter than the file as a whole is given room for a couple of them.
    """
    mass, shares = sums[1].sum(axis=0), everyone[1] / everyone[1].sum(axis=0)
    usual = np.divide(everyone[2], everyone[1], out=np.zeros_like(shares), where=shares > 0)
    usual = np.where(shares > 0, usual, usual.max(axis=0))
    own = np.divide(sums[2], sums[1], out=usual.copy(), where=(sums[0] > 0) & (sums[1] > 0))
    size, if_usual = (mass / (weight * shares[::-1]).sum(axis=0) for weight in (own, usual))
    with_unseen = 1 / (1 / size + _UNSEEN * (usual.max(axis=0) / mass) ** 2)
    return np.minimum(size, np.maximum(with_unseen, if_usual))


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
