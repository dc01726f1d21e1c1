"""How one rule treats different groups."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.dataset import Dataset
from metrics_core.intake.groups import Groups
from metrics_core.intervals import Z95, Estimate, z_for
from metrics_core.measures import estimate
from metrics_core.metrics import METRICS, Cells, add, mirrored
from metrics_core.money import Payoff
from metrics_core.points import Point, Points
from metrics_core.ranking import Ranking
from metrics_core.tiers import mean_probability

SMALL_CASES, SMALL_EVENTS = 50, 5
TESTED = ("flagged_share", "event_rate", "precision", "recall", "fpr")


@dataclass(frozen=True)
class Segment:
    name: str
    cases: float
    share: float
    point: Point
    event_rate: Estimate
    predicted: float
    """The mean probability of the event; NaN for scores that are not probabilities."""
    ranking: Ranking
    profit: Estimate | None
    is_small: bool

    @property
    def raw_cases(self) -> float:
        """Before any weighting."""
        return add(self.point.points.sums(0)).item()


@dataclass(frozen=True)
class Gap:
    """A group that differs from all the other cases by more than noise."""

    segment: str
    key: str
    own: float
    rest: float


@dataclass(frozen=True)
class Segments:
    segments: tuple[Segment, ...]
    overall: Segment
    gaps: tuple[Gap, ...]
    """Clearest first, and at most one for each group."""

    @property
    def has_predictions(self) -> bool:
        return not math.isnan(self.overall.predicted)

    def reference(self, wanted: str | None) -> str:
        """The group to measure others against: the one wanted, or else the largest."""
        if wanted is not None and any(segment.name == wanted for segment in self.segments):
            return wanted
        return max(self.segments, key=lambda segment: segment.cases).name

    def ratios(self, key: str, reference: str) -> list[Estimate]:
        """Each group's rate over the reference group's."""
        base = next(s for s in self.segments if s.name == reference).point.estimate(key)
        own = Estimate(1.0 if base.value else math.nan)
        return [
            own if s.name == reference else s.point.estimate(key).over(base) for s in self.segments
        ]


def by_segment(
    data: Dataset,
    model: str,
    threshold: float,
    groups: Groups,
    payoff: Payoff | None = None,
    *,
    event_is_positive: bool = True,
) -> Segments:
    """Figures for each group of the rows that `model` uses. Event rates are those of the event."""
    whole = data.sweep(model)
    everyone = whole.at(threshold).points
    named = str if event_is_positive else mirrored
    has_probabilities = whole.is_probability and not data.models[model].is_class

    def event_rate(points: Points, z: float = Z95) -> Estimate:
        """Read as the precision of picking this group, which has the right interval if restated."""
        key = "precision" if event_is_positive else "false_discovery_rate"
        return points.derive(_as_picked, everyone).estimates(key, z)[0]

    def rate(points: Points, key: str, z: float) -> Estimate:
        return event_rate(points, z) if key == "event_rate" else points.estimates(named(key), z)[0]

    sweeps = [data.sweep_within(model, groups.codes == i) for i in range(len(groups.names))]
    segments = []
    for name, sweep in (*zip(groups.names, sweeps, strict=True), ("", whole)):
        point, sizes = sweep.at(threshold), [one.size for one in sweep.classes]
        predicted = mean_probability(sweep) if has_probabilities else math.nan
        segments.append(
            Segment(
                name,
                sweep.total,
                sweep.total / whole.total,
                point,
                event_rate(point.points),
                predicted if event_is_positive else 1 - predicted,
                sweep.ranking,
                estimate(point.points, "profit", payoff) if payoff else None,
                is_small=sum(sizes) < SMALL_CASES or min(sizes) < SMALL_EVENTS,
            )
        )
    overall = segments.pop()

    # Two groups make one comparison, not two.
    tested = segments if len(segments) > 2 else sorted(segments, key=lambda s: s.cases)[:-1]
    z = z_for(0.05 / max(len(tested) * len(TESTED), 1))
    found = []
    for segment in tested:
        own = segment.point.points
        rest = everyone.derive(lambda a, b: Cells(*np.maximum(np.subtract([*a], [*b]), 0)), own)
        clear = []
        for key in TESTED:
            here, there = rate(own, key, z), rate(rest, key, z)
            gap = here.minus(there)
            out_of = METRICS["accuracy" if key == "event_rate" else named(key)].out_of
            if gap.sign and min(add(p.sums(0), out_of).item() for p in (own, rest)) >= 20:
                margin = gap.value - gap.low if gap.sign > 0 else gap.high - gap.value
                strength = abs(gap.value) / max(margin, 1e-12)
                clear.append((strength, Gap(segment.name, key, here.value, there.value)))
        found += sorted(clear, key=lambda pair: -pair[0])[:1]
    gaps = tuple(gap for _, gap in sorted(found, key=lambda pair: -pair[0]))
    return Segments(tuple(segments), overall, gaps)


def _as_picked(group: Cells[np.ndarray], everyone: Cells[np.ndarray]) -> Cells[np.ndarray]:
    positives, negatives = group.tp + group.fn, group.fp + group.tn
    other_positives = np.maximum(everyone.tp + everyone.fn - positives, 0)
    other_negatives = np.maximum(everyone.fp + everyone.tn - negatives, 0)
    return Cells(positives, negatives, other_positives, other_negatives)
