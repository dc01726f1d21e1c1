"""What a policy does to cases whose outcomes are known."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import InputError, msg
from metrics_core.choice.policy.groups import Members
from metrics_core.choice.policy.policy import Policy, further
from metrics_core.money import Review, Reviewed, Zone, added, volume, zone
from metrics_core.numeric import Array, Direction, checked_volume, opposite
from metrics_core.sweep import Cells, ClassScores, Dataset, Point, Points, SortedScores, Sweep


def _as_count(cases: Array) -> float:
    value = cases.item()
    return int(value) if value.is_integer() else value


@dataclass(frozen=True, eq=False)
class Outcome(Point):
    """A policy's matrix, as expected after review. `threshold` is everyone else's cutoff.

    `flagged`, `reviewed` and `passed` count cases as the policy sends them, before any review.
    """

    policy: Policy = field(repr=False)

    @property
    def flagged(self) -> float:
        return _as_count(volume(self.points, "flagged"))

    @property
    def reviewed(self) -> float:
        return _as_count(volume(self.points, "reviewed"))

    @property
    def passed(self) -> float:
        return _as_count(volume(self.points, "passed"))

    def swapped(self) -> "Outcome":
        policy = self.policy.swapped()
        threshold = policy.cutoffs.threshold
        return Outcome(threshold, opposite(self.direction), self.points.swapped(), policy)

    def zone(self, name: Zone) -> tuple[float, float]:
        """The positives and the negatives that are sent one way."""
        cells = zone(self.points, name).cells
        return _as_count(cells.tp), _as_count(cells.fp)


@dataclass(frozen=True, eq=False)
class Parts:
    """A sweep for each of a policy's `rules`. Moving a cutoff then costs a binary search."""

    sweeps: tuple[Sweep, ...]

    @classmethod
    def of(
        cls,
        data: Dataset,
        model: str,
        members: Members | None = None,
        groups: Sequence[str] = (),
        rows: Array | None = None,
    ) -> "Parts":
        """`rows`, a mask or positions, takes just some cases, weighted as they are in the whole."""
        if not groups and rows is None:
            return cls((data.sweep(model),))
        used = data.used(model)
        at = np.flatnonzero(used if rows is None else rows) if _is_mask(rows) else np.asarray(rows)
        at = at[used[at]]
        if not groups:
            return cls((_sweep_within(data, model, at),))
        assert members is not None, "groups need the column that they are values of"
        places = members.places(groups)[at]
        ends = np.bincount(places, minlength=len(groups) + 1).cumsum()[:-1]
        each = np.split(at[np.argsort(places, kind="stable")], ends)
        return cls(tuple(_sweep_within(data, model, own) for own in each))

    @property
    def direction(self) -> Direction:
        return self.sweeps[0].direction

    @property
    def total(self) -> float:
        return sum(sweep.total for sweep in self.sweeps)

    def times(self, factor: float) -> "Parts":
        scaled = (replace(s, scale=(s.scale[0] * factor, s.scale[1] * factor)) for s in self.sweeps)
        return self if factor == 1 else Parts(tuple(scaled))

    def scaled_to(self, cases: float | None) -> "Parts":
        """The same mix at another volume. None leaves it as it is."""
        return self if cases is None else self.times(checked_volume(cases) / self.total)

    def swapped(self) -> "Parts":
        return Parts(tuple(sweep.swapped() for sweep in self.sweeps))

    def outcome(self, policy: Policy, review: Review | None = None) -> Outcome:
        threshold = policy.cutoffs.threshold
        points = self.along(policy, review, None, [threshold])
        return Outcome(float(threshold), self.direction, points, policy)

    def each(self, policy: Policy, review: Review | None = None) -> list[Outcome]:
        """The outcome within each of the policy's `rules`."""
        pairs = zip(self.sweeps, policy.rules, strict=True)
        return [Parts((sweep,)).outcome(Policy(cutoffs), review) for sweep, (_, cutoffs) in pairs]

    def along(
        self,
        policy: Policy,
        review: Review | None,
        group: str | None,
        thresholds: ArrayLike,
        review_thresholds: ArrayLike | None = None,
    ) -> Points:
        """Everyone's matrix at many positions of one group's cutoff, with all others held.

        The group's review cutoff is held too, unless `review_thresholds` moves it. Where the two
        cross, the band is empty.
        """
        rules, place = [cutoffs for _, cutoffs in policy.rules], policy.place(group)
        outright: list[ArrayLike] = [[cutoffs.threshold] for cutoffs in rules]
        reach: list[ArrayLike] = [[cutoffs.reach(self.direction)] for cutoffs in rules]
        other = rules[place].review_threshold if review_thresholds is None else review_thresholds
        reach[place] = further(self.direction, thresholds, thresholds if other is None else other)
        outright[place] = np.broadcast_to(thresholds, np.shape(reach[place]))
        if not policy.has_band and review_thresholds is None:
            return self._at(outright)
        return Reviewed(self._at(outright), self._at(reach), _given(review))

    def within(self, policy: Policy, review: Review | None, edges: Sequence[float]) -> Points:
        """The policy's matrix within each span of scores, `low <= s < high`, lowest first."""
        bounds = np.array([-np.inf, *edges, np.inf])
        rules = [cutoffs for _, cutoffs in policy.rules]
        flagged_end, passed_end = bounds[1:], bounds[:-1]
        if self.direction == "lower":
            flagged_end, passed_end = passed_end, flagged_end
        start, end = (self._at([ends] * len(rules)) for ends in (flagged_end, passed_end))

        def up_to(cutoffs: list[float]) -> Points:
            cut = self._at([np.clip(cutoff, bounds[:-1], bounds[1:]) for cutoff in cutoffs])
            return cut.derive(_inside, start, end)

        outright = up_to([cutoffs.threshold for cutoffs in rules])
        if not policy.has_band:
            return outright
        return Reviewed(outright, up_to([c.reach(self.direction) for c in rules]), _given(review))

    def _at(self, cutoffs: Sequence[ArrayLike]) -> Points:
        return added(*(sweep.at_each(own) for sweep, own in zip(self.sweeps, cutoffs, strict=True)))


def _given(review: Review | None) -> Review:
    if review is None:
        raise InputError(
            msg("Say what a review costs, and how often reviewers are right, to use a band.")
        )
    return review


def _inside(cut: Cells[Array], start: Cells[Array], end: Cells[Array]) -> Cells[Array]:
    return Cells(cut.tp - start.tp, cut.fp - start.fp, end.tp - cut.tp, end.fp - cut.fp)


def _is_mask(rows: Array | None) -> bool:
    return rows is None or rows.dtype == bool


def _sweep_within(data: Dataset, model: str, rows: Array) -> Sweep:
    if len(rows):
        return data.sweep_within(model, rows)
    whole = data.sweep(model)
    nobody = ClassScores(np.empty(0, dtype=whole.dtype))
    return replace(whole, scores=SortedScores(nobody, nobody))
