"""One cutoff of a policy on the move, with all its others held."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from metrics_core.choice import Action, Parts, Policy, further
from metrics_core.money import ZONES, Review, Zone, measure
from metrics_core.numeric import Array
from metrics_core.study.policy import actions_of, parts_of
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS, Points, Sweep, cutoffs_in_order, slider_stops

_ACTIONS = {"flagged": Action.FLAGGED, "reviewed": Action.REVIEWED, "passed": Action.PASSED}


@dataclass(frozen=True)
class Slider:
    """It forgets where the moving cutoff stands, so what is cached on it outlasts a move."""

    parts: Parts
    policy: Policy
    review: Review | None
    group: str | None

    @classmethod
    def of(cls, study: Study, group: str | None) -> "Slider":
        policy = study.plan.policy
        held = policy.with_cutoffs(group, replace(policy.of(group), threshold=0.0))
        review = study.plan.assumptions.review if policy.has_band else None
        return cls(parts_of(study), held, review, group)

    @property
    def sweep(self) -> Sweep:
        """Of the cases that the moving cutoff applies to."""
        return self.parts.sweeps[self.policy.place(self.group)]

    @property
    def review_threshold(self) -> float | None:
        return self.policy.of(self.group).review_threshold

    def at(self, cutoffs: ArrayLike, volume: float | None = None) -> Points:
        """The whole policy's matrix at each position."""
        return self.parts.scaled_to(volume).along(self.policy, self.review, self.group, cutoffs)

    def reach(self, cutoffs: Array) -> Array:
        """The band's other edge at each position, or the cutoff itself where there is no band."""
        other = self.review_threshold
        return cutoffs if other is None else further(self.parts.direction, cutoffs, other)


def movable_groups(study: Study) -> list[str | None]:
    """Those with cases here, since any other's cutoff would move nothing. None is everyone else."""
    pairs = zip(study.plan.policy.rules, parts_of(study).sweeps, strict=True)
    return [group for (group, _), sweep in pairs if sweep.total]


def shown_group(study: Study) -> str | None:
    groups, chosen = movable_groups(study), study.plan.view.group
    return chosen if chosen in groups else groups[0]


def rows_in(study: Study, zone: Zone, *, positive: bool) -> Array:
    """The positions of the rows of one class that the policy sends one way."""
    data, is_sent = study.data, actions_of(study) == _ACTIONS[zone]
    return np.flatnonzero(data.used(study.plan.model) & is_sent & (data.outcome == positive))


def slider_table(study: Study) -> pd.DataFrame:
    """The whole policy's counts and metrics at each stop of the slider, the fewest flagged first.

    With a band, the cells and metrics are those expected after review, and the zones are before it.
    """
    stops = study.cached(slider_stops, study.sweep) if study.has_scores else np.empty(0)
    return table_along(study, Slider.of(study, shown_group(study)), stops)


def table_along(study: Study, slider: Slider, stops: Array) -> pd.DataFrame:
    """As `slider_table`, at these stops and at the policy's own cutoff."""
    policy, group = study.plan.policy, slider.group
    cutoffs = cutoffs_in_order(study.sweep, [*stops, policy.of(group).threshold])
    points = slider.at(cutoffs)
    keys = [*(ZONES if policy.has_band else ()), *METRICS, *(["profit"] if study.payoff else [])]
    moved = {"group": group or ""} if policy.groups else {}
    cells = dict(zip(CELLS, points.cells, strict=True))
    figures = {key: measure(points, key, study.payoff) for key in keys}
    return pd.DataFrame({**moved, "threshold": cutoffs, **cells, **figures})
