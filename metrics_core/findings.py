"""What a careful analyst would point out, as values with a stable code."""

from dataclasses import dataclass

import numpy as np

from metrics_core.arrays import Array
from metrics_core.errors import quoted
from metrics_core.points import Point, Points
from metrics_core.sweep import Sweep

FEW_EVENTS = 30
TOO_GOOD = 0.99


@dataclass(frozen=True)
class Finding:
    code: str
    message: str
    column: str | None = None
    """The column that a remedy would act on."""


def score_findings(sweep: Sweep, column: str | None = None) -> list[Finding]:
    """Doubts about the scores as a whole."""
    auc = sweep.ranking.auc
    subject = f"{quoted(column)} ranks" if column else "The scores rank"
    found = []
    if auc.high < 0.5:
        other = "lower" if sweep.direction == "higher" else "higher"
        message = (
            f"{subject} the outcome backwards (AUC {auc.value:.2f}; chance is 0.50). "
            f"Probably a {other} score means positive, or the other class is the positive one."
        )
        found.append(Finding("direction_looks_reversed", message, column))
    if auc.value >= TOO_GOOD:
        message = (
            f"{subject} the outcome almost perfectly (AUC {auc.value:.3f}). Check that "
            "the model was not trained on these rows, and saw nothing known only afterwards."
        )
        found.append(Finding("too_good", message, column))
    return found


def sample_findings(sweep: Sweep) -> list[Finding]:
    """Doubts about how much data there is."""
    rarer = round(min(one.size for one in sweep.classes))
    if rarer >= FEW_EVENTS:
        return []
    worth = "the weighted equivalent of " if sweep.is_weighted else ""
    message = (
        f"The rarer outcome has only {worth}{rarer} case{'s' * (rarer != 1)}, so every rate is "
        "rough. Go by the intervals, and get more data before you commit."
    )
    return [Finding("few_events", message)]


def rare_caught(sweep: Sweep, points: Points) -> Array:
    """The share of the rarer class that is put on its own side."""
    return points.value("recall" if sweep.event_rate <= 0.5 else "specificity")


def in_accuracy_trap(sweep: Sweep, points: Points) -> Array:
    """Where accuracy is near its do-nothing baseline while the rarer class is barely caught."""
    near = np.abs(points.value("accuracy") - sweep.baseline_accuracy) <= 0.05
    return near & (rare_caught(sweep, points) < 0.2) & (sweep.baseline_accuracy >= 0.7)


def cutoff_findings(sweep: Sweep, point: Point) -> list[Finding]:
    """Doubts about one cutoff."""
    if not in_accuracy_trap(sweep, point.points).item():
        return []
    message = (
        f"Accuracy of {point.accuracy:.1%} flatters: calling every case the commoner class scores "
        f"{sweep.baseline_accuracy:.1%}, and this cutoff finds only "
        f"{rare_caught(sweep, point.points).item():.0%} of the rarer one."
    )
    return [Finding("accuracy_trap", message)]
