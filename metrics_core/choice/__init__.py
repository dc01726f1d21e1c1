"""Choosing a rule: the search, how far to trust its result, and the options around it."""

from metrics_core.choice.advice import (
    Advice,
    Extension,
    NearBest,
    Sensitivity,
    advise,
    extend,
    is_toss_up,
    sensitivity,
)
from metrics_core.choice.options import Kind, Option, Pin, at_random, suggestions
from metrics_core.choice.policy.groups import (
    FEWEST_CASES,
    FEWEST_OF_EACH,
    MOST_GROUPS,
    Grouping,
    Members,
    group_key,
    spellings,
)
from metrics_core.choice.policy.policy import Action, Cutoffs, GroupSweeps, Outcome, Policy, further
from metrics_core.choice.policy.problem import BestPolicies, PolicyProblem, Searches, SearchResult
from metrics_core.choice.policy.refinement import NEEDS_MONEY, SEARCHING, Refinement, Step, judge
from metrics_core.choice.policy.time_limit import SECONDS, TimeLimit, is_solving, time_limited
from metrics_core.choice.search import (
    Choice,
    Goal,
    Limit,
    LimitReport,
    Operator,
    as_limits,
    choose,
    nearest,
    youden_cutoff,
)
