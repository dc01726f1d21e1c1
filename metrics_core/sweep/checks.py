"""Doubts about one model's scores, about how much data there is, and about one cutoff."""

import numpy as np

from metrics_core.base import Finding, msg, plural, quoted, together
from metrics_core.numeric import Array, Direction
from metrics_core.sweep.points import Point, Points
from metrics_core.sweep.sweep import Sweep

FEW_EVENTS = 30
TOO_GOOD = 0.99


def score_findings(sweep: Sweep, column: str = "y_score") -> list[Finding]:
    """Doubts about the scores as a whole, which a message calls by the name of their `column`."""
    auc, lead = sweep.ranking.roc_auc, sweep.ranking.against_chance
    blanks, found = {"column": quoted(column), "auc": auc}, {}
    if lead.high < 0:
        found["direction_looks_reversed"] = [
            msg("{column} ranks the outcome backwards (AUC {auc:.2f}; chance is 0.50).", **blanks),
            _why_reversed(sweep.direction),
        ]
    has_enough = min(one.independent_size for one in sweep.classes) >= FEW_EVENTS
    if has_enough and lead.low <= 0 <= lead.high:
        found["no_better_than_chance"] = [
            msg("{column} ranks the outcome no better than chance (AUC {auc:.2f}).", **blanks),
            msg(
                "Check that the outcome and the score are the right columns, and that their rows "
                "belong together."
            ),
        ]
    if auc >= TOO_GOOD:
        found["too_good"] = [
            msg("{column} ranks the outcome almost perfectly (AUC {auc:.3f}).", **blanks),
            msg(
                "Check that the model was not trained on these rows, and saw nothing known only "
                "afterwards."
            ),
        ]
    return [Finding(code, together(sentences), column) for code, sentences in found.items()]


def _why_reversed(direction: Direction) -> str:
    if direction == "higher":
        return msg("Probably a lower score means positive, or the other class is the positive one.")
    return msg("Probably a higher score means positive, or the other class is the positive one.")


def sample_findings(sweep: Sweep) -> list[Finding]:
    """Doubts about how much data there is."""
    rarer = round(min(one.independent_size for one in sweep.classes))
    if rarer >= FEW_EVENTS:
        return []
    if sweep.clusters:
        seen = plural(
            "With its repeats counted once, the rarer outcome is worth only {n} case, "
            "so every rate is rough.",
            "With its repeats counted once, the rarer outcome is worth only {n} cases, "
            "so every rate is rough.",
            rarer,
        )
    elif sweep.is_weighted:
        seen = plural(
            "The rarer outcome has only the weighted equivalent of {n} case, "
            "so every rate is rough.",
            "The rarer outcome has only the weighted equivalent of {n} cases, "
            "so every rate is rough.",
            rarer,
        )
    else:
        seen = plural(
            "The rarer outcome has only {n} case, so every rate is rough.",
            "The rarer outcome has only {n} cases, so every rate is rough.",
            rarer,
        )
    advice = msg("Go by the intervals, and get more data before you commit.")
    return [Finding("few_events", together([seen, advice]))]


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
    message = msg(
        "Accuracy of {accuracy:.1%} flatters: calling every case the commoner class scores "
        "{baseline:.1%}, and this cutoff finds only {found:.0%} of the rarer one.",
        accuracy=point.accuracy,
        baseline=sweep.baseline_accuracy,
        found=rare_caught(sweep, point.points).item(),
    )
    return [Finding("accuracy_trap", message)]
