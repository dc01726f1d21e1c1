"""Has a decision held? Periods, later files, the estimate from scores alone, and the verdict.

`gathered.py` reads each later file, as scores (`later.py`) or as `outcomes.py`. `matching.py` takes
them in turn over one `ledger.py`, with `copies.py` and `lists.py`, and `cases.py` holds the result.
"""

from metrics_core.monitor.cases import Cases, gather
from metrics_core.monitor.estimate import ScoreEstimate, allowing_for_clusters
from metrics_core.monitor.excerpt import Excerpt, decided_at
from metrics_core.monitor.gathered import Gathered, LaterFile, gather_files
from metrics_core.monitor.history import UNIT, History, dated_history, judge_periods
from metrics_core.monitor.judge import SEVERITY, Status, Verdict
from metrics_core.monitor.later import later_predictions, later_roles
from metrics_core.monitor.ledger import Answer, checked_answers
from metrics_core.monitor.limits import (
    PeriodLoads,
    dated_limit,
    load_of_a_case,
    loads_of,
    loosest_total,
    reached_along,
)
from metrics_core.monitor.outcomes import Outcomes, holds_only_outcomes, id_for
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
from metrics_core.monitor.timeline import TOTALS, Timeline
