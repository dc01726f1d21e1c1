"""Arrays, decimals, intervals and calendar periods: the arithmetic that every subject shares."""

from metrics_core.numeric.arrays import (
    LARGEST,
    Array,
    Direction,
    check_index_order,
    checked_clusters,
    checked_event_rate,
    checked_outcomes,
    checked_scores,
    checked_sizes,
    checked_volume,
    opposite,
    ranks_among,
    ratio,
    run_edges,
    unfit_sizes,
)
from metrics_core.numeric.decimals import (
    complement,
    decimal_places,
    digits,
    from_percent,
    in_precision,
    multiples,
    round_step,
    shortest_between,
    whole,
)
from metrics_core.numeric.intervals import (
    DRAWS,
    SEED,
    Z95,
    Z_NINE_IN_TEN,
    Estimate,
    cluster_pieces,
    design_effect,
    draw_cases,
    holm,
    kish,
    rate_size,
    widening,
    wilson,
    z_for,
)
from metrics_core.numeric.periods import PERIODS, Period, first_days, period_numbers
