"""Sending cases to people: what it costs, and the matrix to expect once they have decided."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from metrics_core.base import InputError, msg
from metrics_core.numeric import LARGEST, Z95, Array
from metrics_core.sweep import Cells, Points

Zone = Literal["flagged", "reviewed", "passed"]
ZONES: tuple[Zone, ...] = ("flagged", "reviewed", "passed")
SHARES: dict[str, Zone] = {f"{name}_share": name for name in ZONES}


@dataclass(frozen=True)
class Review:
    """What a review costs, and the shares of positives and of negatives that it flags.

    >>> Review(cost=40, catch=0.9, false_alarm=0.2).swapped()
    Review(cost=40, catch=0.8, false_alarm=0.1)
    """

    cost: float
    catch: float
    false_alarm: float

    def __post_init__(self) -> None:
        if not 0 <= self.cost <= LARGEST:
            raise InputError(
                msg("A review must cost from 0 to 10¹⁵, not {found:,.10g}.", found=self.cost)
            )
        for share in (self.catch, self.false_alarm):
            if not 0 <= share <= 1:
                raise InputError(
                    msg(
                        "A share of reviewed cases must be from 0% to 100%, not {found:,.10g}%.",
                        found=share * 100,
                    )
                )

    def swapped(self) -> "Review":
        """The same reviewers, once the other class is positive and the other side is flagged."""
        return Review(self.cost, round(1 - self.false_alarm, 15), round(1 - self.catch, 15))

    def of(self, positives: Array, negatives: Array) -> Cells[Array]:
        """The cells that so many reviewed positives and negatives are expected to end in."""
        tp, fp = self.catch * positives, self.false_alarm * negatives
        return Cells(tp, fp, positives - tp, negatives - fp)


class Reviewed(Points):
    """Matrices as expected after review. Volumes, and their shares, are those before it.

    `outright` flags the cases that need no review, and `reach` the reviewed ones as well.
    Intervals count the reviewers' calls as chance, like the cases themselves.
    """

    def __init__(self, outright: Points, reach: Points, review: Review) -> None:
        self.outright, self.reach, self.review = outright, reach, review
        self.direct = outright.derive(lambda a, b: Cells(a.tp, a.fp, b.fn, b.tn), reach)
        self.band = outright.derive(lambda a, b: review.of(b.tp - a.tp, b.fp - a.fp), reach)
        both = added(self.direct, self.band)
        super().__init__(both.sums, restated=outright.restated, clusters=self.direct.clusters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Reviewed, (self.outright, self.reach, self.review)

    def take(self, index: int | slice | Array) -> "Reviewed":
        return Reviewed(self.outright.take(index), self.reach.take(index), self.review)

    def swapped(self) -> "Reviewed":
        return Reviewed(self.reach.swapped(), self.outright.swapped(), self.review.swapped())

    def value(self, key: str) -> Array:
        if key in SHARES:
            return zone(self, SHARES[key]).value("flagged_share")
        return super().value(key)

    def interval(self, key: str, z: float = Z95) -> tuple[Array, Array]:
        if key in SHARES:
            return zone(self, SHARES[key]).interval("flagged_share", z)
        return super().interval(key, z)


def added(first: Points, *others: Points) -> Points:
    """Several sets of cases, taken together. A lone matrix is added to each of many."""
    if not others:
        return first
    return first.derive(lambda *each: Cells(*map(sum, zip(*each, strict=True))), *others)


def zone(points: Points, name: Zone) -> Points:
    """The matrices that flag just one zone: `tp` is its positives, and `fp` its negatives."""
    outright, reach = (
        (points.outright, points.reach) if isinstance(points, Reviewed) else (points, points)
    )
    if name == "passed":
        return reach.regrouped("fn", "tn", "tp", "fp")
    return outright if name == "flagged" else reach.between(outright)


def volume(points: Points, name: Zone) -> Array:
    """How many cases are flagged outright, reviewed, or passed outright."""
    cells = zone(points, name).cells
    return np.add(cells.tp, cells.fp)


def by_review_cost(points: Points) -> tuple[tuple[Points, float], ...]:
    """The cases decided outright and any reviewed ones, each with what a review adds in cost."""
    if isinstance(points, Reviewed):
        return (points.direct, 0.0), (points.band, points.review.cost)
    return ((points, 0.0),)
