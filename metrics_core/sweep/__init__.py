"""One model at every cutoff: the matrix, its metrics, the ranking and the curves."""

from metrics_core.sweep.checks import (
    FEW_EVENTS,
    cutoff_findings,
    in_accuracy_trap,
    rare_caught,
    sample_findings,
    score_findings,
)
from metrics_core.sweep.clusters import ClusterSums
from metrics_core.sweep.curves import (
    Histogram,
    cutoffs_in_order,
    decision_curve,
    gains_curve,
    histogram,
    lift_curve,
    net_benefit,
    net_benefits,
    pr_curve,
    roc_curve,
    slider_stops,
    spread_cutoffs,
    spread_splits,
)
from metrics_core.sweep.dataset import UNKNOWN, Dataset, Model
from metrics_core.sweep.metrics import (
    CELLS,
    FLAGGED,
    METRICS,
    NEGATIVE,
    PASSED,
    POSITIVE,
    Cells,
    Event,
    Metric,
    Ratio,
    add,
    mirrored,
    ones,
)
from metrics_core.sweep.points import Point, Points, rule_name
from metrics_core.sweep.privacy import (
    PRIVATE_GAP,
    merged,
    people_between,
    pooled,
    private_cutoffs,
    private_stops,
    too_few,
    with_usual_amounts,
)
from metrics_core.sweep.ranking import ClassScores, Ranking, SortedScores
from metrics_core.sweep.sweep import Sweep, check_at_edges, takes_sweep
