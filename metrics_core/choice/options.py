"""A few concrete rules to choose among, each really different from the rest."""

from dataclasses import dataclass
from typing import Literal

from metrics_core.choice.advice import Advice
from metrics_core.choice.policy.policy import Policy
from metrics_core.choice.search import nearest
from metrics_core.numeric import Estimate
from metrics_core.sweep import Cells, Point, Sweep

Kind = Literal[
    "proposed", "today", "best", "fewer", "more", "safe", "unlimited", "pinned", "baseline"
]
_STEP = 1.5
"""The options beside the best one make its smaller side this many times larger, or smaller."""
_TWIN = 0.15
"""Cutoffs whose volumes are closer than this, in proportion to the smaller side, are twins."""


@dataclass(frozen=True)
class Pin:
    """A policy on one model's scores, which the user may have named."""

    name: str
    model: str
    policy: Policy

    @property
    def threshold(self) -> float:
        return self.policy.cutoffs.threshold


@dataclass(frozen=True)
class Option:
    """One rule on offer, with what it does and how that differs from today's."""

    kind: Kind
    """Why it is on offer. "fewer" and "more" flag fewer and more than the best one."""
    pin: Pin
    point: Point
    profit: Estimate | None
    within_limits: bool
    is_proposed: bool
    change: Cells[float] | None = None
    """Each cell, less the same under today's rule."""
    profit_change: float | None = None

    @property
    def key(self) -> str:
        """Names it for as long as it is on offer, wherever it stands in the list."""
        is_rule = self.kind in ("pinned", "baseline")
        return f"{self.kind} {self.pin.model} {self.pin.policy if is_rule else ''}"


def suggestions(sweep: Sweep, advice: Advice) -> list[tuple[Kind, float]]:
    """The best cutoff, a safe one if it is needed, and others that differ enough from those."""
    best, free = advice.choice.point, advice.choice.free
    found: list[tuple[Kind, float]] = [("best", best.threshold)]
    found += [("safe", advice.safe.threshold)] if advice.safe else []
    side = "flagged" if best.flagged <= best.passed else "passed"
    size = getattr(best, side) or sweep.total / 10
    others: list[tuple[Kind, float]] = [("unlimited", free.threshold)]
    for factor in (1 / _STEP, _STEP):
        cutoff = nearest(sweep, side, size * factor)
        others.append(("more" if sweep.at(cutoff).flagged > best.flagged else "fewer", cutoff))
    for kind, cutoff in others:
        point = sweep.at(cutoff)
        gaps = (abs(point.flagged - sweep.at(taken).flagged) for _, taken in found)
        is_new = all(kind != taken for taken, _ in found) and min(gaps) > _TWIN * size
        if is_new and point.rule not in ("nobody", "everyone"):
            found.append((kind, cutoff))
    return found
