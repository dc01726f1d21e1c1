"""Every number that Cutoff shows. The names in `__all__` are public; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "METRICS",
    "Cells",
    "Condition",
    "Goal",
    "InputError",
    "Limit",
    "Payoff",
    "Point",
    "Roles",
    "Score",
    "Sweep",
    "advise",
    "calibrate",
    "choose",
    "compare",
    "count_by_score",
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
    from metrics_core.base.errors import InputError
    from metrics_core.calibration.calibration import calibrate
    from metrics_core.choice.advice import advise
    from metrics_core.choice.search import Goal, Limit, choose
    from metrics_core.comparison.comparison import compare
    from metrics_core.intake import Condition, Roles, Score, read_predictions
    from metrics_core.intake.aggregate import count_by_score
    from metrics_core.money.payoff import Payoff
    from metrics_core.money.table import threshold_table
    from metrics_core.sweep.curves import gains_curve, lift_curve, pr_curve, roc_curve
    from metrics_core.sweep.metrics import METRICS, Cells
    from metrics_core.sweep.points import Point
    from metrics_core.sweep.sweep import Sweep
    from metrics_core.tiers.edges import suggested_edges
    from metrics_core.tiers.tiers import tier_table
else:
    # Each name is loaded at its first use, so that a message or an error costs no pandas.
    _HOMES = {
        "base.errors": "InputError",
        "calibration.calibration": "calibrate",
        "choice.advice": "advise",
        "choice.search": "Goal Limit choose",
        "comparison.comparison": "compare",
        "intake": "Condition Roles Score read_predictions",
        "intake.aggregate": "count_by_score",
        "money.payoff": "Payoff",
        "money.table": "threshold_table",
        "sweep.curves": "gains_curve lift_curve pr_curve roc_curve",
        "sweep.metrics": "METRICS Cells",
        "sweep.points": "Point",
        "sweep.sweep": "Sweep",
        "tiers.edges": "suggested_edges",
        "tiers.tiers": "tier_table",
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
