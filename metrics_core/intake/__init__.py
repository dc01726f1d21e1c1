"""Files or frames → a table → its columns' roles → validated predictions.

`read/` has a reader for each format, `table/` what they produce, and `infer/` the guesses at roles.
`load.py` takes them in turn, and gives the `Predictions` of `predictions.py`.
"""

from metrics_core.intake.aggregate import count_by_score, count_files, matching_files
from metrics_core.intake.infer.guess import guess_date
from metrics_core.intake.infer.repeats import counted_clusters
from metrics_core.intake.infer.roles import Form, Roles, Score
from metrics_core.intake.infer.score_values import (
    code_findings,
    describe_grades,
    ends_in,
    raw_scores,
    score_values,
)
from metrics_core.intake.infer.sizes import guess_count
from metrics_core.intake.infer.split import BLANK, describe_conditions
from metrics_core.intake.load import (
    outcomes,
    predictions_from,
    read_by_roles,
    read_predictions,
    read_tables,
)
from metrics_core.intake.predictions import (
    FILTERED,
    Predictions,
    RowCounts,
    RowUse,
    likely_currency,
    likely_event,
    likely_trade,
)
from metrics_core.intake.read.frames import frame_table, is_frame
from metrics_core.intake.read.join import (
    FROM_FILE,
    IN_HOLDOUT_FILE,
    LISTED,
    JoinError,
    id_columns,
    ids,
    is_index,
    with_holdout_rows,
)
from metrics_core.intake.read.workbook import WORKBOOK_NAME
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import class_key, truth
from metrics_core.intake.table.column import Column, classes_of, distinct_text, has_classes
from metrics_core.intake.table.conditions import ORDERINGS, Condition
from metrics_core.intake.table.ends import CLOSERS, ENDS, Spelling, beyond, cell_key, is_end
from metrics_core.intake.table.groups import Groups, group_rows
from metrics_core.intake.table.numbers import Mark, decimal_mark, find_codes, is_far, number
from metrics_core.intake.table.table import CASE_COUNT, Layout, Reading, Source, Table
