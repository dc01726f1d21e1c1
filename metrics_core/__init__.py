"""Every number that Cutoff shows. The names in `__all__` are public; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "METRICS",
    "Cells",
    "Condition",
    "Decision",
    "Goal",
    "InputError",
    "Limit",
    "Payoff",
    "Point",
    "Roles",
    "Score",
    "Study",
    "Sweep",
    "advise",
    "calibrate",
    "choose",
    "compare",
    "count_by_score",
    "decision_curve",
    "gains_curve",
    "lift_curve",
    "pr_curve",
    "read_predictions",
    "roc_curve",
    "suggested_edges",
    "threshold_table",
    "tier_table",
]

if TYPE_CHECKING:
    from metrics_core.analysis import calibrate, compare, suggested_edges, tier_table
    from metrics_core.base import InputError
    from metrics_core.choice import Goal, Limit, advise, choose
    from metrics_core.intake import Condition, Roles, Score, count_by_score, read_predictions
    from metrics_core.money import Payoff, threshold_table
    from metrics_core.study import Decision, Study
    from metrics_core.sweep import (
        METRICS,
        Cells,
        Point,
        Sweep,
        decision_curve,
        gains_curve,
        lift_curve,
        pr_curve,
        roc_curve,
    )
else:
    # Each name is loaded at its first use, so that a message or an error costs no pandas.
    _SUBJECTS = ("base", "sweep", "money", "choice", "intake", "analysis", "study")

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        subjects = (import_module(f"{__name__}.{subject}") for subject in _SUBJECTS)
        return next(getattr(one, name) for one in subjects if hasattr(one, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
