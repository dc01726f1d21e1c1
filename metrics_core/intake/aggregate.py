"""Counts by score, of the rows that reading the data itself would use."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from metrics_core.base import InputError, listing, msg, plural, quoted
from metrics_core.intake.infer.guess_split import guess_split, may_be_split
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.predictions import predictions_from
from metrics_core.intake.read.aggregate import count_all, scanned
from metrics_core.intake.read.frames import frame_table
from metrics_core.intake.rows import Selection, row_findings
from metrics_core.intake.table.column import SAMPLE, Column
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.numeric import Array

PART = "cutoff_part"
"""The column that keeps held-out cases apart. Its values are read as any split's are."""
_MOST_COMBINATIONS = 100_000


def count_by_score(
    frame: Any,
    label: str,
    score: str,
    *,
    segments: Sequence[str] = (),
    decimals: int = 4,
    all_rows: bool = False,
) -> pd.DataFrame:
    """Count the rows of a Spark, DuckDB or Polars frame by outcome, score and segments.

    Scores are rounded down to `decimals` places, so that every cutoff with no more places than
    that has exactly the counts it has on the rows. A missing or infinite score becomes missing.
    The counts are in the column `cutoff_case_count`.

    The first 2,000 rows are fetched to look for a split. Its training rows are left out, unless
    `all_rows` is set or the split is among the `segments`, and a warning says what was done.
    """
    counts, notes = _count(frame, label, score, segments, decimals, all_rows)
    if notes:
        warnings.warn(" ".join(notes), stacklevel=2)
    return counts


def count_files(
    files: Sequence[Path],
    label: str,
    score: str,
    *,
    segments: Sequence[str] = (),
    decimals: int = 4,
    all_rows: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """The counts of Parquet or CSV files of any size, and what there is to say of their split."""
    with scanned(files, [label, score, *segments], score) as rows:
        return _count(rows, label, score, segments, decimals, all_rows)


def _count(
    frame: Any, label: str, score: str, segments: Sequence[str], decimals: int, all_rows: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Count by every column that may be the split too, and then read the counts as a file."""
    maybe = _possible_splits(frame, [label, score, *segments])
    counts = count_all(frame, label, score, [*segments, *maybe], decimals)
    if not maybe or counts.empty:
        return counts.drop(columns=maybe), []
    table, notes = frame_table(counts), []
    roles, is_sure = _settled(table, label, score, all_rows)
    keys = [score, label, *segments]
    # A split that is kept as a segment is read when the counts are.
    if roles.split and table.column(roles.split).header not in segments:
        rows = Selection.of(table, roles)
        notes = [*_notes(rows, roles, counts[CASE_COUNT].to_numpy(), is_sure=is_sure)]
        if rows.held_out.any():
            counts[PART] = np.where(rows.held_out, "holdout", "validation")
            keys = [*dict.fromkeys((*keys, PART))]
        counts = counts[rows.kept]
    counts = counts.groupby(keys, dropna=False, observed=True)[CASE_COUNT].sum().reset_index()
    return counts[[label, score, *keys[2:], CASE_COUNT]], notes


def _possible_splits(frame: Any, taken: list[str]) -> list[str]:
    """Judged by the first rows. A text column with one value there is looked at in full."""
    rows = nw.from_native(frame).lazy()
    kinds = {name: kind for name, kind in rows.collect_schema().items() if name not in taken}
    words = (nw.String, nw.Categorical, nw.Enum, nw.Boolean)
    names = [name for name, kind in kinds.items() if kind.is_numeric() or kind in words]
    first = _columns(rows, names, distinct=False)
    found = [column.name for column in first if may_be_split(column)]
    unseen = [
        c.name for c in first if c.name not in found and len(c.examples) < 2 and not c.is_numeric
    ]
    return found + [c.name for c in _columns(rows, unseen, distinct=True) if may_be_split(c)]


def _columns(rows: nw.LazyFrame[Any], names: list[str], *, distinct: bool) -> list[Column]:
    """As text: the first rows, or the distinct ones."""
    if not names:
        return []
    text = rows.select(nw.col(n).cast(nw.String).alias(f"key_{i}") for i, n in enumerate(names))
    some = text.unique().head(_MOST_COMBINATIONS) if distinct else text.head(SAMPLE)
    data = some.collect(backend="pyarrow").to_arrow()
    return list(map(Column, names, data.columns)) if len(data) else []


def _settled(table: Table, label: str, score: str, all_rows: bool) -> tuple[Roles, bool]:
    """The roles of the counts, and whether their split is beyond doubt."""
    scores = (Score(score, form="plain"),)
    asked = Roles(label, scores=scores, count=CASE_COUNT, model_column="", all_rows=all_rows)
    roles, doubts = guess_split(table, asked)
    try:
        return predictions_from(table, asked).roles, not doubts
    except InputError:  # such as a third outcome, which is settled when the counts are opened
        return roles, not doubts


def _notes(rows: Selection, roles: Roles, cases: Array, *, is_sure: bool) -> Iterator[str]:
    yield from (finding.message for finding in row_findings(rows, roles, cases))
    if n := int(cases[rows.held_out].sum()):
        yield plural(
            "{n:,} case stays held out for the proof, marked in the column {part}.",
            "{n:,} cases stay held out for the proof, marked in the column {part}.",
            n,
            part=quoted(PART),
        )
    if not is_sure:
        yield msg(
            "{column} may or may not mark training rows: it holds {values}. To choose among them "
            "when the counts are opened, keep it as a segment.",
            column=quoted(roles.split),
            values=listing(rows.table.column(str(roles.split)).examples),
        )
