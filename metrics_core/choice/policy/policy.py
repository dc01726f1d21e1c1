"""The one value that decides what happens to a case."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from metrics_core.base import InputError, msg, quoted
from metrics_core.choice.policy.groups import Members, group_key
from metrics_core.money import Review
from metrics_core.numeric import Array, Direction, in_precision

__all__ = ["Action", "Cutoffs", "Policy", "Review"]


class Action(IntEnum):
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
    def is_one_cutoff(self) -> bool:
        return not (self.groups or self.has_band)

    def place(self, group: str | None) -> int:
        """Where in `rules` a group's cutoffs are."""
        if group is None:
            return len(self.groups)
        keys = [*map(group_key, self.names), group_key(group)]
        return keys.index(keys[-1])

    def of(self, group: str | None) -> Cutoffs:
        return self.rules[self.place(group)][1]

    def with_cutoffs(self, group: str | None, cutoffs: Cutoffs) -> "Policy":
        if group is None:
            return replace(self, cutoffs=cutoffs)
        name = self.rules[self.place(group)][0] or group
        return replace(self, groups=tuple((dict(self.groups) | {name: cutoffs}).items()))

    def with_threshold(self, group: str | None, threshold: float, direction: Direction) -> "Policy":
        """One cutoff moved by hand, as in `Cutoffs.with_threshold`."""
        return self.with_cutoffs(group, self.of(group).with_threshold(threshold, direction))

    def each(self, change: Callable[[Cutoffs], Cutoffs]) -> "Policy":
        return Policy(change(self.cutoffs), self.by, tuple((g, change(c)) for g, c in self.groups))

    def moved(self, change: Callable[[float], float]) -> "Policy":
        """Every cutoff, on another scale."""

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
