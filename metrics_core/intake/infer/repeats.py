"""Repeated cases: which column ties rows to one patient or customer, and what follows from that."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import Candidate, Doubt, InputError, msg, plural, quoted
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.read.join import id_columns, is_index
from metrics_core.intake.table import names
from metrics_core.intake.table.column import Column
from metrics_core.intake.table.table import Table
from metrics_core.numeric import Array
from metrics_core.sweep import UNKNOWN, Dataset

_FEWEST = 3


def find_clusters(table: Table, roles: Roles, data: Dataset) -> tuple[str | None, Array | None]:
    """The column of clusters and each row's code, or `roles.cluster` and None if no row repeats."""
    rows = np.logical_or.reduce([data.scored(model) for model in data.models])
    if roles.cluster == "":
        return "", None
    if roles.cluster:
        column = table.column(roles.cluster, "cluster")
        codes = _codes(column, rows)
        if codes is not None and not np.ptp(codes[rows]):
            message = msg(
                "{column} has one value, so all the rows would be one case. Name the column that "
                "tells patients or customers apart.",
                column=quoted(column.name),
            )
            raise InputError(message, asks="cluster")
        return column.name, codes
    taken = {roles.label, roles.amount, roles.weight, roles.count, roles.date, roles.model_column}
    taken |= {name for score in roles.scores for name in score.columns}
    people = [column for column in table.columns.values() if _names_a_person(column)]
    others = [column for column in id_columns(table) if column.is_id]
    own = [table.columns[roles.id]] if roles.id in table.columns else []
    repeated = [
        (column, codes)
        for column in dict.fromkeys([*people, *own, *others])
        if column.name not in taken and (codes := _codes(column, rows)) is not None
    ]
    # Row numbers may start again in each fold, and a branch has an id too. Outcomes tell.
    tests = (
        lambda column, _: column in people,
        lambda _, codes: _share_outcomes(codes, data.outcome, rows),
        lambda column, _: column in own and not (is_index(column) or _names_a_group(column)),
    )
    found = (pair for test in tests for pair in repeated if test(*pair))
    return next(((column.name, codes) for column, codes in found), (None, None))


def _names_a_person(column: Column) -> bool:
    name = column.name
    if not names.is_only(name, names.PERSON, names.ID) or (
        column.is_numeric and not column.is_whole
    ):
        return False
    return column.distinct_in_sample >= (_FEWEST if name in names.ID else 13)


def _names_a_group(column: Column) -> bool:
    kinds = names.GROUPING, names.FOLD, names.PERIOD, names.AMOUNT
    return any(column.name in kind for kind in kinds)


def _share_outcomes(codes: Array, outcome: Array, rows: Array) -> bool:
    """Whether the rows of each cluster agree, where outcomes of both kinds are there to show it."""
    known = rows & (outcome != UNKNOWN)
    cases, positives = np.bincount(codes[known]), np.bincount(codes[known], outcome[known])
    mixed = (positives > 0) & (positives < cases)
    return bool(not mixed.any() and 0 < positives[cases > 1].sum() < cases[cases > 1].sum())


def _codes(column: Column, rows: Array) -> Array | None:
    """Each row's cluster, or None unless two of the masked rows share one."""
    cells = column.data if pa.types.is_integer(column.data.type) else column.text
    codes = None if _ascending(cells) else _ranked_codes(cells)
    return None if codes is None or np.bincount(codes[rows]).max(initial=0) < 2 else codes


def _ranked_codes(ids: pa.ChunkedArray) -> Array | None:
    """Codes that rise with the ids, so the order of rows changes nothing. A blank stands alone."""
    if pa.types.is_integer(ids.type) and not ids.null_count:
        low, high = pc.min_max(ids).as_py().values()
        if high - low < len(ids):
            return np.subtract(ids.to_numpy(), low, dtype=np.int64)
    encoded = pc.dictionary_encode(ids, null_encoding="encode").combine_chunks()
    distinct, places = encoded.dictionary, encoded.indices.to_numpy()
    if len(distinct) == len(ids):
        return None
    words = pc.utf8_lower(distinct.cast(pa.string()).fill_null(""))
    is_blank = pc.is_in(words, pa.array([*names.MISSING]))
    codes = np.where(is_blank, -1, pc.rank(distinct).to_numpy().astype(np.int64) - 1)[places]
    blanks = np.flatnonzero(codes < 0)
    codes[blanks] = len(distinct) + np.arange(len(blanks))
    return codes


def _ascending(ids: pa.ChunkedArray) -> bool:
    """Ids that rise cannot repeat, and this is far quicker to see than counting them.

    As text they rise by length and then by alphabet, which is the order of whole numbers too.
    """
    rises = pc.less(ids[:-1], ids[1:]).fill_null(False).to_numpy()
    if pa.types.is_string(ids.type):
        longer = np.diff(pc.binary_length(ids).to_numpy())
        rises = (longer > 0) | (rises & (longer == 0))
    return bool(rises.all())


def counted_clusters(column: str, n: int) -> str:
    """Such as "96 patients", as far as the column's name says what they are."""
    if column in names.PATIENT:
        return plural("{n:,} patient", "{n:,} patients", n)
    if column in names.CUSTOMER:
        return plural("{n:,} customer", "{n:,} customers", n)
    return plural("{n:,} case", "{n:,} cases", n)


def seen_again(data: Dataset, holdout: Dataset | None) -> Array:
    """A mask of the held-out rows whose patient or customer is among the rows that choose too."""
    if holdout is None or data.cluster is None:
        return np.zeros(len(data.outcome), dtype=bool)
    choosing, held_out = (
        np.logical_or.reduce([one.used(model) for model in one.models]) for one in (data, holdout)
    )
    return held_out & np.isin(data.cluster, data.cluster[choosing])


def overlap_doubt(column: str, clusters: int, *, can_drop: bool, is_later: bool) -> Doubt:
    """The guess keeps later rows, which are what the rule will meet, and a proof's only rows."""
    why = msg(
        "By {column}, the held-out rows and the rows that choose have {clusters} in common. "
        "That can flatter the proof.",
        column=quoted(column),
        clusters=counted_clusters(column, clusters),
    )
    keep = Candidate(msg("Keep them among the held-out rows"), {"overlap": "keep"}, column=column)
    drop = Candidate(msg("Leave them out of the held-out rows"), {"overlap": "drop"}, column=column)
    if not can_drop:
        drop = Candidate(msg("Hold no rows out"), {"prove_on": ()})
    apart = Candidate(msg("They are different cases that share a number"), {"cluster": ""})
    answers = [keep, drop] if is_later or not can_drop else [drop, keep]
    return Doubt.of("overlap", why, [*answers, apart])
