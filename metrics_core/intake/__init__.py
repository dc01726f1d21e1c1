"""Bytes → table → column roles and rows → validated predictions and findings."""

from metrics_core.intake.account import Predictions, RowCounts
from metrics_core.intake.aggregate import count_by_score, count_files
from metrics_core.intake.conditions import ORDERINGS, Condition
from metrics_core.intake.holdout_file import FROM_FILE, IN_HOLDOUT_FILE, with_holdout_rows
from metrics_core.intake.infer.doubt import Candidate, Doubt, UnsureError
from metrics_core.intake.infer.evidence import classes_of, has_classes
from metrics_core.intake.infer.guess import guess_date
from metrics_core.intake.infer.roles import Form, Roles, Score
from metrics_core.intake.infer.score_forms import code_findings, own_numbers, score_values
from metrics_core.intake.predictions import predictions_from, read_predictions, read_tables
from metrics_core.intake.read.aggregate import matching_files
from metrics_core.intake.read.files import read_table
from metrics_core.intake.read.frames import frame_table, is_frame
from metrics_core.intake.read.join import JoinError
from metrics_core.intake.read.keys import id_columns, ids
from metrics_core.intake.rows import BLANK, described
from metrics_core.intake.settled import with_roles
from metrics_core.intake.table.classes import class_key, distinct_text, truth
from metrics_core.intake.table.codes import find_codes, is_far
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.groups import Groups, group_rows
from metrics_core.intake.table.numbers import Mark, decimal_mark, number
from metrics_core.intake.table.table import CASE_COUNT, Layout, Reading, Source, Table
from metrics_core.intake.trades import likely_event, likely_trade
from metrics_core.intake.values import outcomes

__all__ = [
    "BLANK",
    "CASE_COUNT",
    "FROM_FILE",
    "IN_HOLDOUT_FILE",
    "ORDERINGS",
    "Candidate",
    "Column",
    "Condition",
    "Doubt",
    "Form",
    "Groups",
    "JoinError",
    "Layout",
    "Mark",
    "Predictions",
    "Reading",
    "Roles",
    "RowCounts",
    "Score",
    "Source",
    "Table",
    "UnsureError",
    "class_key",
    "classes_of",
    "code_findings",
    "count_by_score",
    "count_files",
    "decimal_mark",
    "described",
    "distinct_text",
    "find_codes",
    "frame_table",
    "group_rows",
    "guess_date",
    "has_classes",
    "id_columns",
    "ids",
    "is_far",
    "is_frame",
    "likely_event",
    "likely_trade",
    "matching_files",
    "number",
    "outcomes",
    "own_numbers",
    "predictions_from",
    "read_predictions",
    "read_table",
    "read_tables",
    "score_values",
    "truth",
    "with_holdout_rows",
    "with_roles",
]
