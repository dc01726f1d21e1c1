"""What is stored: the plan, the promise and the decision file. And running a rule on new rows."""

from metrics_core.decision.applied import Applied, Cut, check_top, free_name
from metrics_core.decision.file import (
    Stored,
    StoredPlan,
    is_decision,
    keep_overlap,
    loaded_plan,
    read_record,
    record_bytes,
    stored_plan,
)
from metrics_core.decision.plan import (
    Binning,
    ModelPlan,
    Notes,
    Plan,
    Recalibration,
    TierMethod,
    Topic,
    View,
)
from metrics_core.decision.promise import Fingerprint, Promise, unscored_share
from metrics_core.decision.record import Record, recalibrated
from metrics_core.decision.rule import Rule, model_cutoff
from metrics_core.decision.scale import StepFunction
from metrics_core.decision.steps import DriftBins, Steps, fit_steps, freeze_bins, shares
from metrics_core.decision.storage import (
    Filter,
    Storage,
    has_percent_signs,
    header_of,
    score_column,
)
