"""Choosing a rule: the search, how far to trust its result, and the options around it."""

from metrics_core.choice.advice import Advice, Extension, advise, extend, is_toss_up
from metrics_core.choice.near_best import NearBest, Sensitivity, near_best, sensitivity
from metrics_core.choice.options import Kind, Option, Pin, at_random, suggestions
from metrics_core.choice.policy.budget import SECONDS, Budget, budgeted, is_solving
from metrics_core.choice.policy.chooser import Chooser, Chosen, Found, Searches
from metrics_core.choice.policy.grouping import FEWEST_CASES, FEWEST_OF_EACH, MOST_GROUPS, Grouping
from metrics_core.choice.policy.groups import Members, group_key, spellings
from metrics_core.choice.policy.held_out import Judged, paired_gain
from metrics_core.choice.policy.knapsack import Knapsack
from metrics_core.choice.policy.outcome import Outcome, Parts
from metrics_core.choice.policy.policy import Action, Cutoffs, Policy, further
from metrics_core.choice.policy.refinement import (
    NEEDS_MONEY,
    SEARCHING,
    Refinement,
    Step,
    judge,
    refine,
)
from metrics_core.choice.policy.search import Ladder
from metrics_core.choice.search import Choice, Goal, Limit, LimitReport, Operator, choose, nearest
from metrics_core.choice.start import youden_cutoff

__all__ = [
    "FEWEST_CASES",
    "FEWEST_OF_EACH",
    "MOST_GROUPS",
    "NEEDS_MONEY",
    "SEARCHING",
    "SECONDS",
    "Action",
    "Advice",
    "Budget",
    "Choice",
    "Chooser",
    "Chosen",
    "Cutoffs",
    "Extension",
    "Found",
    "Goal",
    "Grouping",
    "Judged",
    "Kind",
    "Knapsack",
    "Ladder",
    "Limit",
    "LimitReport",
    "Members",
    "NearBest",
    "Operator",
    "Option",
    "Outcome",
    "Parts",
    "Pin",
    "Policy",
    "Refinement",
    "Searches",
    "Sensitivity",
    "Step",
    "advise",
    "at_random",
    "budgeted",
    "choose",
    "extend",
    "further",
    "group_key",
    "is_solving",
    "is_toss_up",
    "judge",
    "near_best",
    "nearest",
    "paired_gain",
    "refine",
    "sensitivity",
    "spellings",
    "suggestions",
    "youden_cutoff",
]
