"""One model at every cutoff: the matrix, its metrics, the ranking and the curves."""

from metrics_core.sweep.checks import (
    FEW_EVENTS,
    cutoff_findings,
    in_accuracy_trap,
    rare_caught,
    sample_findings,
    score_findings,
)
from metrics_core.sweep.curves import (
    cutoffs_in_order,
    gains_curve,
    lift_curve,
    pr_curve,
    roc_curve,
    spread_cutoffs,
    spread_splits,
)
from metrics_core.sweep.dataset import UNKNOWN, Dataset, Model
from metrics_core.sweep.event import Event
from metrics_core.sweep.metrics import (
    CELLS,
    FLAGGED,
    METRICS,
    NEGATIVE,
    PASSED,
    POSITIVE,
    Cells,
    add,
    mirrored,
)
from metrics_core.sweep.points import Point, Points, rule_name
from metrics_core.sweep.pooled import (
    PRIVATE_GAP,
    affordable,
    merged,
    pooled,
    private_stops,
    too_few,
)
from metrics_core.sweep.ranking import Ranking
from metrics_core.sweep.sorted_scores import ClassScores, SortedScores
from metrics_core.sweep.stops import Histogram, histogram, slider_stops
from metrics_core.sweep.sweep import Sweep

__all__ = [
    "CELLS",
    "FEW_EVENTS",
    "FLAGGED",
    "METRICS",
    "NEGATIVE",
    "PASSED",
    "POSITIVE",
    "PRIVATE_GAP",
    "UNKNOWN",
    "Cells",
    "ClassScores",
    "Dataset",
    "Event",
    "Histogram",
    "Model",
    "Point",
    "Points",
    "Ranking",
    "SortedScores",
    "Sweep",
    "add",
    "affordable",
    "cutoff_findings",
    "cutoffs_in_order",
    "gains_curve",
    "histogram",
    "in_accuracy_trap",
    "lift_curve",
    "merged",
    "mirrored",
    "pooled",
    "pr_curve",
    "private_stops",
    "rare_caught",
    "roc_curve",
    "rule_name",
    "sample_findings",
    "score_findings",
    "slider_stops",
    "spread_cutoffs",
    "spread_splits",
    "too_few",
]
