"""Choosing a rule: the search, how far to trust its result, and the options around it."""

from metrics_core.choice.advice import (
    Advice,
    Extension,
    Sensitivity,
    advice_on,
    advise,
    extend,
    sensitivity,
)
from metrics_core.choice.gain import Swaps
from metrics_core.choice.options import Kind, Option, Pin, suggestions
from metrics_core.choice.policy.groups import (
    FEWEST_CASES,
    FEWEST_OF_EACH,
    MOST_GROUPS,
    Grouping,
    Members,
    group_key,
    spellings,
)
from metrics_core.choice.policy.margins import margin_for
from metrics_core.choice.policy.policy import Action, Cutoffs, GroupSweeps, Outcome, Policy, further
from metrics_core.choice.policy.problem import BestPolicies, PolicyProblem, Searches, SearchResult
from metrics_core.choice.policy.refinement import NEEDS_MONEY, SEARCHING, Refinement, Step, judge
from metrics_core.choice.policy.time_limit import SECONDS, TimeLimit, is_solving, time_limited
from metrics_core.choice.policy.zones import (
    NEGATIVE,
    PENDING,
    POSITIVE,
    Sums,
    ZoneClusters,
    pending_as_negative,
    row_sums,
    zone_clusters,
    zone_points,
)
from metrics_core.choice.search import (
    ROUNDING,
    Choice,
    Goal,
    Limit,
    LimitReport,
    Operator,
    as_limits,
    best_cutoff,
    choose,
    nearest,
    youden_cutoff,
)
from metrics_core.choice.steady import recommend
from metrics_core.choice.stress import best_under, break_even, checked_factors, stressed_profit
