"""Step functions along the score, and the scale that a decision's new scores are held to."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

import numpy as np

from metrics_core.analysis import band_of
from metrics_core.base import (
    Candidate,
    Clue,
    Finding,
    InputError,
    Objection,
    msg,
    quoted,
    together,
    weigh,
)
from metrics_core.decision.record import Record
from metrics_core.intake import Score, find_codes, is_far
from metrics_core.numeric import Array

T = TypeVar("T")
U = TypeVar("U")
FAR = 1e30


@dataclass(frozen=True)
class StepFunction(Generic[T]):
    """`values[i]` applies where `boundaries[i − 1] <= score < boundaries[i]`."""

    boundaries: tuple[float, ...]
    values: tuple[T, ...]

    def index(self, scores: Array) -> Array:
        """Each score's place in `values`."""
        return band_of(scores, self.boundaries)

    def at(self, score: float) -> T:
        return self.values[int(self.index(np.array([score], dtype=float))[0])]

    def mapped(self, change: Callable[[T], U]) -> "StepFunction[U]":
        return StepFunction(self.boundaries, tuple(map(change, self.values)))

    def moved(self, change: Callable[[float], float], *, turned: bool = False) -> "StepFunction[T]":
        """On another scale, less the steps that no score can reach."""
        order = -1 if turned else 1
        ends = [-math.inf, *map(change, self.boundaries[::order]), math.inf]
        kept = [(ends[i], v) for i, v in enumerate(self.values[::order]) if ends[i] < ends[i + 1]]
        return StepFunction(tuple(low for low, _ in kept[1:]), tuple(value for _, value in kept))

    @property
    def spans(self) -> list[tuple[float, float, T]]:
        """Each value with its ends, `low <= score < high`, lowest first."""
        ends = pairwise([-math.inf, *self.boundaries, math.inf])
        return [(low, high, value) for (low, high), value in zip(ends, self.values, strict=True)]

    @property
    def from_top(self) -> list[tuple[float, T]]:
        """Each boundary and what applies at or above it, highest first."""
        return list(zip(self.boundaries, self.values[1:], strict=True))[::-1]


def source_boundary(
    mapping: Callable[[Array], Array],
    cutoff: float,
    dtype: np.dtype[np.floating],
    *,
    turned: bool = False,
) -> float:
    """The lowest score that a monotone mapping takes to the far side of a cutoff."""

    def is_past(score: np.floating) -> bool:
        return bool(mapping(np.array([score], dtype=dtype))[0] >= cutoff) != turned

    low, high = dtype.type(-FAR), dtype.type(FAR)
    if is_past(low) or not is_past(high):
        return -math.inf if is_past(low) else math.inf
    while low < (middle := low / 2 + high / 2) < high:
        low, high = (low, middle) if is_past(middle) else (middle, high)
    return float(str(high))


_USUAL_CODES = (-99999, -9999, -999, -99, -9, -1, 999, 9999, 99999)
_FAR_CODES = (-9999, -999, 999, 9999)
"""For classes and logits, where no range was measured and −1 is an ordinary value."""
_LEAST_POINTS = 2
"""Among points in the hundreds, a lower number is a code or a probability."""
_UNLIKELY, _SELDOM = 0.01, 0.15


@dataclass(frozen=True)
class Scale:
    """Which numbers count as scores, and what shows that a new column is on another scale."""

    least: float | None = None
    most: float | None = None
    """No number beyond these is a score. `most` is 1 or 100, or None if there is no known end."""
    codes: tuple[float, ...] = ()
    """Nor are these, though they lie between."""
    in_hundredths: bool = False
    """Whether a cell of "17%" is 17 on this scale, rather than 0.17."""
    seen: tuple[float, float] | None = None
    """About where the original scores lay. None for classes, logits and grades."""
    is_middle: bool = False
    """Whether `seen` is of the middle eight tenths only, as a file before version 3 tells it."""
    share_to_one: float = 1
    """No more than this share of the original scores lay from 0 to 1."""

    @classmethod
    def of(cls, decision: Record, shares: StepFunction[float]) -> "Scale":
        """`shares` are those of the original scores, along the number that the rule compares."""
        score, data = decision.score, decision.data
        has_signs = decision.storage.cells == "percent"
        share = sum(share for low, high, share in shares.spans if low <= 1 and high > 0)
        if score.form in ("class", "logits"):
            return cls(codes=tuple(sorted({*score.codes, *_FAR_CODES})))
        if score.form == "grade":
            return cls()
        if score.form == "percent":
            return cls(0, 100, in_hundredths=not has_signs, seen=(0, 100), share_to_one=share)
        if data.is_probability:
            return cls(0, 1, seen=(0, 1))
        if not (ends := data.range or shares.boundaries):
            return cls(codes=score.codes)
        seen = ends[0], ends[-1]
        low, high = _reach(seen, is_middle=not data.range)
        least = _LEAST_POINTS if low >= 100 else None
        is_never_negative = low >= 0 and data.decimals != 0
        usual = (c for c in _USUAL_CODES if is_far(c, low, high) or (c < 0 and is_never_negative))
        return cls(
            least,
            codes=tuple(sorted(c for c in {*score.codes, *usual} if least is None or c >= least)),
            in_hundredths=not has_signs and seen[0] >= 0 and 10 < seen[1] <= 100,
            seen=seen,
            is_middle=not data.range,
            share_to_one=share if low <= 1 and high > 0 else 0,
        )

    def has(self, score: float) -> bool:
        """Whether a number is a score."""
        is_low = self.least is not None and score < self.least
        return not (is_low or (self.most and score > self.most) or score in self.codes)

    def codes_in(self, values: Array) -> tuple[float, ...]:
        """The codes for no score that a new column may hold."""
        if self.most:
            return find_codes(values, self.most)
        under = np.unique(values[values < self.least]) if self.least else values[:0]
        return (*self.codes, *under[under % 1 == 0].tolist())

    def check(self, scores: Array, column: str, *, is_told: bool) -> list[Finding]:
        """Raises `InputError` if they are on another scale, where a cutoff would decide all alike.

        `is_told` says that they are known to be percentages.
        """
        if not (self.seen and len(scores := scores[~np.isnan(scores)])):
            return []
        low, high = scores.min(), scores.max()
        if self._is_other(scores, *self.seen):
            raise InputError(self._refusal(column, low, high))
        are_percentages = is_told and (self.most or self.in_hundredths)
        if self.most == 1 or are_percentages or not (low >= 0 and 0 < high <= 1):
            return []
        # Probabilities lie within other scales too, so they are told by all being that low.
        chance = self.share_to_one ** len(scores)
        is_rare = not self.most and self.seen[0] >= 0 and self.share_to_one <= _SELDOM
        if chance < _UNLIKELY or is_rare:
            percentages = msg(
                "If these are percentages, write them with a % sign, or give the command --percent."
            )
            refusal = self._refusal(column, low, high)
            raise InputError(together([refusal, percentages if self.in_hundredths else ""]))
        why = msg(
            "{column} reaches only {high:g}, so it may hold probabilities. If it does, put it on "
            "the scale of the decision’s scores.",
            column=quoted(column),
            high=high,
        )
        as_it_is = Candidate(
            msg("They are on that scale"),
            {"scores": (Score(column, form="plain"),)},
            [Clue(True, 1), Objection(chance < 0.5, why)],
            column,
            {"yes": True},
        )
        return weigh("scale", [as_it_is])[1]

    def _is_other(self, scores: Array, low: float, high: float) -> bool:
        """Without known ends a few scores may lie anywhere, so it goes by the middle one."""
        if self.most:
            return bool(scores.min() < 0 or scores.max() > self.most)
        low, high = _reach((low, high), is_middle=self.is_middle)
        middle, room = float(np.median(scores)), max(high - low, 10)
        return not low - room <= middle <= high + room or (low >= 30 and middle < low / 3)

    def _refusal(self, column: str, low: float, high: float) -> str:
        assert self.seen
        ranges = {"least": self.seen[0], "most": self.seen[1], "low": low, "high": high}
        if self.is_middle:
            return msg(
                "The decision was made on scores mostly from {least:g} to {most:g}, but here "
                "{column} runs from {low:g} to {high:g}. Put it on the same scale.",
                column=quoted(column),
                **ranges,
            )
        return msg(
            "The decision was made on scores from {least:g} to {most:g}, but here {column} runs "
            "from {low:g} to {high:g}. Put it on the same scale.",
            column=quoted(column),
            **ranges,
        )


def _reach(seen: tuple[float, float], *, is_middle: bool) -> tuple[float, float]:
    """How far the original scores may have gone."""
    low, high = seen
    room = (high - low) * is_middle
    return low - room, high + 3 * room
