"""Calibration, tiers, model comparison and segments."""

from metrics_core.analysis.calibration import (
    Calibration,
    LogisticMapping,
    Mapping,
    Mark,
    Method,
    brier_score,
    calibrate,
    check_level,
    cross_validated,
    fit_mapping,
    mapping_table,
)
from metrics_core.analysis.comparison import (
    Comparison,
    Pair,
    SharedRows,
    Verdict,
    check_comparable,
    compare,
    paired_aucs,
)
from metrics_core.analysis.gaps import Gap
from metrics_core.analysis.operating_point import (
    AtVolume,
    Basis,
    Crossing,
    Matchup,
    Standings,
    TopCases,
    Volume,
    at_volume,
    crossing,
    equal_volume,
    match_up,
    standings,
    volume_of,
)
from metrics_core.analysis.pricing import (
    Pricing,
    TierPlan,
    best_first,
    carried_over,
    default_tiers,
    price_tiers,
)
from metrics_core.analysis.repeats import FEWEST_IN_SEGMENT
from metrics_core.analysis.segments import (
    MOST_DRAWN,
    Grouped,
    Screening,
    Segments,
    by_segment,
)
from metrics_core.analysis.tiers import (
    MAX_TIERS,
    USUAL_TIERS,
    Neighbours,
    Tier,
    TierVerdict,
    band_of,
    bands,
    checked_edges,
    equal_edges,
    round_edges,
    suggested_edges,
    through_cutoff,
    tier_table,
    unclear_neighbours,
)
