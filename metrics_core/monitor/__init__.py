"""Has a decision held? Periods, later files, the estimate from scores alone, and the verdict."""

from metrics_core.monitor.cases import Cases, gather
from metrics_core.monitor.estimate import ScoreEstimate, allowing_for_clusters
from metrics_core.monitor.gathered import Gathered, gather_files
from metrics_core.monitor.history import UNIT, History, dated_history, judge_periods
from metrics_core.monitor.judge import SEVERITY, Status, Verdict
from metrics_core.monitor.later import Outcomes, holds_only_outcomes, later_predictions, later_roles
from metrics_core.monitor.limits import PeriodLoads, dated_limit, loads_of, loosest_total
from metrics_core.monitor.periods import (
    NEED_NO_OUTCOME,
    Days,
    Decided,
    Series,
    Span,
    counted_periods,
    series_of,
)
from metrics_core.monitor.recheck import Cause, Recheck, aims_of, unpromised
from metrics_core.monitor.remedy import Remedy
from metrics_core.monitor.shortfall import Drift
from metrics_core.monitor.timeline import TOTALS, Timeline
