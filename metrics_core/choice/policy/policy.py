"""A policy, which decides what happens to each case, and its outcome on cases with known labels."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import InputError, msg, quoted
from metrics_core.choice.policy.groups import Members, group_key
from metrics_core.money import Review, Reviewed, Zone, added, volume, zone
from metrics_core.numeric import Array, Direction, checked_volume, in_precision, opposite, whole
from metrics_core.sweep import (
    METRICS,
    Cells,
    ClassScores,
    Dataset,
    Point,
    Points,
    SortedScores,
    Sweep,
    check_at_edges,
)


class Action(IntEnum):
    """What a policy does with one row."""

    FLAGGED = 0
    REVIEWED = 1
    PASSED = 2
    NO_SCORE = 3


def further(direction: Direction, first: ArrayLike, second: ArrayLike) -> Array:
    """Of two cutoffs, the one that flags more."""
    return (np.minimum if direction == "higher" else np.maximum)(first, second)


@dataclass(frozen=True)
class Cutoffs:
    """Under "higher", `s >= threshold` is flagged and `review_threshold <= s < threshold` reviewed.

    Under "lower", `s < threshold` is flagged and `threshold <= s < review_threshold` reviewed.
    """

    threshold: float
    """±infinity flags nobody or everyone."""
    review_threshold: float | None = None
    """On the passed side of `threshold`. Cases between the two are reviewed."""

    def __post_init__(self) -> None:
        if math.isnan(self.threshold) or math.isnan(self.review_threshold or 0):
            raise InputError(msg("A cutoff must be a number."))

    def reach(self, direction: Direction) -> float:
        """The cutoff that would flag the reviewed cases too."""
        if self.review_threshold is None:
            return self.threshold
        return float(further(direction, self.threshold, self.review_threshold))

    def with_threshold(self, threshold: float, direction: Direction) -> "Cutoffs":
        """The review cutoff stays. Moving up to it or across it closes the band."""
        moved = replace(self, threshold=threshold)
        return Cutoffs(threshold) if moved.reach(direction) == threshold else moved

    def swapped(self) -> "Cutoffs":
        """The same three zones, once the other side is the flagged one."""
        review = self.review_threshold
        return self if review is None else Cutoffs(review, self.threshold)


@dataclass(frozen=True)
class Policy:
    """Cutoffs for everyone, or for some groups and then for everyone else.

    >>> policy = Policy(Cutoffs(0.8, 0.5), "channel", (("Web", Cutoffs(0.3)),))
    >>> channels = Members.of(["shop", " WEB", None, "web"])
    >>> actions = policy.actions(np.array([0.6, 0.6, 0.1, np.nan]), "higher", channels)
    >>> [Action(action).name for action in actions]
    ['REVIEWED', 'FLAGGED', 'PASSED', 'NO_SCORE']
    """

    cutoffs: Cutoffs
    """For everyone, or with `by` for everyone else."""
    by: str | None = None
    groups: tuple[tuple[str, Cutoffs], ...] = ()
    """Values of the column `by` that have cutoffs of their own."""

    def __post_init__(self) -> None:
        keys = {group_key(name) for name in self.names} - {""}
        if len(keys) < len(self.groups) or (self.groups and self.by is None):
            raise InputError(
                msg("Cutoffs by group need a column, and a different name for each group.")
            )

    @classmethod
    def at(cls, threshold: float) -> "Policy":
        """One cutoff for everyone, and no review."""
        return cls(Cutoffs(threshold))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(name for name, _ in self.groups)

    @property
    def rules(self) -> tuple[tuple[str | None, Cutoffs], ...]:
        """Each group's cutoffs, and last, under None, everyone else's."""
        return (*self.groups, (None, self.cutoffs))

    @property
    def has_band(self) -> bool:
        return any(cutoffs.review_threshold is not None for _, cutoffs in self.rules)

    @property
    def groups_differ(self) -> bool:
        return any(cutoffs != self.cutoffs for _, cutoffs in self.groups)

    @property
    def is_one_cutoff(self) -> bool:
        return not (self.groups or self.has_band)

    def place(self, group: str | None) -> int:
        """Where in `rules` a group's cutoffs are."""
        if group is None:
            return len(self.groups)
        keys = [*map(group_key, self.names), group_key(group)]
        return keys.index(keys[-1])

    def of(self, group: str | None) -> Cutoffs:
        """A group's cutoffs. None, or a group that has none of its own, gets everyone else's."""
        return self.rules[self.place(group)][1]

    def check_edges(self, edges: Sequence[float]) -> None:
        """Raises `InputError` if a cutoff lies inside one of the bands that these edges make."""
        check_at_edges(edges, *(own.threshold for _, own in self.rules))
        # A review of all the rest ends at a number beyond every score, which an open band holds.
        closed = [edge for edge in edges if math.isfinite(edge)]
        check_at_edges(closed, *(own.review_threshold for _, own in self.rules))

    def with_cutoffs(self, group: str | None, cutoffs: Cutoffs) -> "Policy":
        """With the cutoffs of one group, or for None of everyone else, replaced."""
        if group is None:
            return replace(self, cutoffs=cutoffs)
        name = self.rules[self.place(group)][0] or group
        return replace(self, groups=tuple((dict(self.groups) | {name: cutoffs}).items()))

    def with_threshold(self, group: str | None, threshold: float, direction: Direction) -> "Policy":
        """One cutoff moved by hand, as in `Cutoffs.with_threshold`."""
        return self.with_cutoffs(group, self.of(group).with_threshold(threshold, direction))

    def each(self, change: Callable[[Cutoffs], Cutoffs]) -> "Policy":
        """With `change` applied to the cutoffs of every rule."""
        return Policy(change(self.cutoffs), self.by, tuple((g, change(c)) for g, c in self.groups))

    def moved(self, change: Callable[[float], float]) -> "Policy":
        """With `change` applied to every single cutoff, as for scores on another scale."""

        def both(old: Cutoffs) -> Cutoffs:
            review = old.review_threshold
            return Cutoffs(change(old.threshold), None if review is None else change(review))

        return self.each(both)

    def swapped(self) -> "Policy":
        """The same treatment of every case, once the other side is the flagged one."""
        return self.each(Cutoffs.swapped)

    def without_band(self) -> "Policy":
        """The reviewed cases are passed instead."""
        return self.each(lambda cutoffs: Cutoffs(cutoffs.threshold))

    def places(self, members: Members | None) -> Array | int:
        """Where in `rules` each row's cutoffs are."""
        if not self.groups:
            return 0
        if members is None:
            raise InputError(
                msg(
                    "The cutoffs differ by {column}, and that column is missing.",
                    column=quoted(self.by),
                )
            )
        return members.places(self.names)

    def actions(self, scores: Array, direction: Direction, members: Members | None = None) -> Array:
        """Each row's `Action`. `members` is the column `by`."""
        places, rules = self.places(members), [cutoffs for _, cutoffs in self.rules]
        actions = np.full(len(scores), Action.PASSED, dtype=np.int8)
        for cutoffs in ([c.threshold for c in rules], [c.reach(direction) for c in rules]):
            high = scores >= in_precision(cutoffs, scores.dtype)[places]
            actions -= high if direction == "higher" else ~high
        actions[np.isnan(scores)] = Action.NO_SCORE
        return actions


@dataclass(frozen=True, eq=False)
class Outcome(Point):
    """A policy's matrix, as expected after review. `threshold` is everyone else's cutoff.

    `flagged`, `reviewed` and `passed` count cases as the policy sends them, before any review.
    """

    policy: Policy = field(repr=False)

    @property
    def flagged(self) -> float:
        return whole(volume(self.points, "flagged").item())

    @property
    def reviewed(self) -> float:
        return whole(volume(self.points, "reviewed").item())

    @property
    def passed(self) -> float:
        return whole(volume(self.points, "passed").item())

    def swapped(self) -> "Outcome":
        policy = self.policy.swapped()
        threshold = policy.cutoffs.threshold
        return Outcome(threshold, opposite(self.direction), self.points.swapped(), policy)

    def zone(self, name: Zone) -> tuple[float, float]:
        """The positives and the negatives that are sent one way."""
        cells = zone(self.points, name).cells
        return whole(cells.tp.item()), whole(cells.fp.item())

    def share(self, name: Zone) -> float:
        """Of all the cases, the share that is sent one way."""
        return zone(self.points, name).value("flagged_share").item()

    def after_review(self, key: str) -> float:
        """A metric of the expected matrix. `flagged_share` then counts the reviewers' flags too."""
        return METRICS[key].compute(self.points.cells).item()

    def positive_rate(self, name: Zone) -> float:
        """Of the cases that are sent one way, the share that are positive."""
        return zone(self.points, name).value("precision").item()


@dataclass(frozen=True, eq=False)
class GroupSweeps:
    """A sweep for each of a policy's `rules`. Moving a cutoff then costs a binary search."""

    sweeps: tuple[Sweep, ...]

    @classmethod
    def of(
        cls, data: Dataset, model: str, members: Members | None = None, groups: Sequence[str] = ()
    ) -> "GroupSweeps":
        """One model's cases, split into `groups` and everyone else."""
        if not groups:
            return cls((data.sweep(model),))
        at = np.flatnonzero(data.used(model))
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

    def scaled_to(self, cases: float | None) -> "GroupSweeps":
        """The same mix at another volume. None leaves it as it is."""
        if cases is None or (factor := checked_volume(cases) / self.total) == 1:
            return self
        scaled = (replace(s, scale=(s.scale[0] * factor, s.scale[1] * factor)) for s in self.sweeps)
        return GroupSweeps(tuple(scaled))

    def outcome(self, policy: Policy, review: Review | None = None) -> Outcome:
        """The policy's matrix over all the cases. A band needs a `review`."""
        threshold = policy.cutoffs.threshold
        points = self.along(policy, review, None, [threshold])
        return Outcome(float(threshold), self.direction, points, policy)

    def each(self, policy: Policy, review: Review | None = None) -> list[Outcome]:
        """The outcome within each of the policy's `rules`."""
        pairs = zip(self.sweeps, policy.rules, strict=True)
        return [
            GroupSweeps((sweep,)).outcome(Policy(cutoffs), review) for sweep, (_, cutoffs) in pairs
        ]

    def along(
        self, policy: Policy, review: Review | None, group: str | None, thresholds: ArrayLike
    ) -> Points:
        """Everyone's matrix at many positions of one group's cutoff, with all others held.

        The group's review cutoff is held too. Where the two cross, the band is empty.
        """
        rules, place = [cutoffs for _, cutoffs in policy.rules], policy.place(group)
        outright: list[ArrayLike] = [[cutoffs.threshold] for cutoffs in rules]
        reach: list[ArrayLike] = [[cutoffs.reach(self.direction)] for cutoffs in rules]
        other = rules[place].review_threshold
        reach[place] = further(self.direction, thresholds, thresholds if other is None else other)
        outright[place] = thresholds
        if not policy.has_band:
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


def _sweep_within(data: Dataset, model: str, rows: Array) -> Sweep:
    if len(rows):
        return data.sweep_within(model, rows)
    whole = data.sweep(model)
    nobody = ClassScores(np.empty(0, dtype=whole.dtype))
    return replace(whole, scores=SortedScores(nobody, nobody), clusters=None)
