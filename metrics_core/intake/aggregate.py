"""Data too large to load, counted by score. The counts are all that a sweep needs.

The engine that holds the data does the grouping, and a split is treated as it is in a file.
"""

import glob
import re
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from metrics_core.base import (
    Candidate,
    Doubt,
    InputError,
    check_settled,
    doubts_in,
    listing,
    msg,
    plural,
    quoted,
)
from metrics_core.intake.infer.roles import Roles, Score
from metrics_core.intake.infer.split import Selection, guess_split, may_be_split, row_findings
from metrics_core.intake.load import predictions_from
from metrics_core.intake.read.frames import frame_table
from metrics_core.intake.table.column import SAMPLE, Column
from metrics_core.intake.table.names import MISSING
from metrics_core.intake.table.table import CASE_COUNT, Table
from metrics_core.numeric import Array

PART = "cutoff_part"
"""The column that keeps held-out cases apart. Its values are read as any split's are."""
_MOST_COMBINATIONS = 100_000

MAX_DECIMALS = 9


def count_by_score(
    frame: Any,
    label: str,
    score: str,
    *,
    segments: Sequence[str] = (),
    decimals: int = 4,
    all_rows: bool = False,
    yes: bool = False,
) -> pd.DataFrame:
    """Count the rows of a Spark, DuckDB or Polars frame by outcome, score and segments.

    Scores are rounded down to `decimals` places, so that every cutoff with no more places than
    that has exactly the counts it has on the rows. A missing or infinite score stays so.
    The counts are in the column `cutoff_case_count`.

    The first 2,000 rows are fetched to look for a split. Its training rows are left out, unless
    `all_rows` is set or the split is among the `segments`, and a warning says what was done. If it
    is unclear which they are, that is an `InputError`, unless `yes` accepts the guess.
    """
    segments = [segments] if isinstance(segments, str) else segments
    counts, notes = _count(frame, label, score, segments, decimals, all_rows, yes)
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
    yes: bool = False,
) -> tuple[pd.DataFrame, list[str]]:
    """The counts of Parquet or CSV files of any size, and what there is to say of their split."""
    with _scanned(files, [label, score, *segments], score) as rows:
        return _count(rows, label, score, segments, decimals, all_rows, yes)


def matching_files(pattern: str) -> list[Path]:
    """The local files that a path, a folder or a glob stands for.

    What is hidden or a writer's own, such as `.ipynb_checkpoints` and `_temporary`, counts only
    where the pattern spells its name out.
    """
    path = Path(pattern)
    matches = [path] if path.exists() else map(Path, glob.glob(pattern, recursive=True))  # noqa: PTH207
    found = {file for match in matches for file in (match, *match.rglob("*")) if file.is_file()}
    files = sorted(f for f in found if not any(map(_is_hidden, set(f.parts) - set(path.parts))))
    if not files:
        raise InputError(msg("No file matches {pattern}.", pattern=quoted(pattern, 200)))
    return files


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _count(
    frame: Any,
    label: str,
    score: str,
    segments: Sequence[str],
    decimals: int,
    all_rows: bool,
    yes: bool,
) -> tuple[pd.DataFrame, list[str]]:
    """Count by every column that may be the split too, and then read the counts as a file."""
    maybe = _possible_splits(frame, [label, score, *segments])
    counts = _group_and_count(frame, label, score, [*segments, *maybe], decimals)
    if not maybe or counts.empty:
        return counts.drop(columns=maybe), []
    table, notes = frame_table(counts), []
    roles, doubts = _roles_of_counts(table, label, score, all_rows)
    keys = [score, label, *segments]
    # A split that is kept as a segment is read when the counts are.
    if roles.split and table.column(roles.split).header not in segments:
        rows = Selection.of(table, roles)
        check_settled(map(_to_keep, doubts), yes=yes)
        notes = [
            *(d.message for d in doubts),
            *_split_notes(rows, roles, counts[CASE_COUNT].to_numpy()),
        ]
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
    first = _text_columns(rows, names, distinct=False)
    found = [column.name for column in first if may_be_split(column)]
    unseen = [
        c.name for c in first if c.name not in found and len(c.examples) < 2 and not c.is_numeric
    ]
    return found + [c.name for c in _text_columns(rows, unseen, distinct=True) if may_be_split(c)]


def _text_columns(rows: nw.LazyFrame[Any], names: list[str], *, distinct: bool) -> list[Column]:
    """As text: the first rows, or the distinct ones."""
    if not names:
        return []
    text = rows.select(nw.col(n).cast(nw.String).alias(f"key_{i}") for i, n in enumerate(names))
    some = text.unique().head(_MOST_COMBINATIONS) if distinct else text.head(SAMPLE)
    data = some.collect(backend="pyarrow").to_arrow()
    return list(map(Column, names, data.columns)) if len(data) else []


def _roles_of_counts(
    table: Table, label: str, score: str, all_rows: bool
) -> tuple[Roles, tuple[Doubt, ...]]:
    """The roles of the counts, and any doubt about their split."""
    scores = (Score(score, form="plain"),)
    asked = Roles(label, scores=scores, count=CASE_COUNT, model_column="", all_rows=all_rows)
    roles, notes = guess_split(table, asked)
    try:
        return predictions_from(table, asked).roles, doubts_in(notes)
    except InputError:  # such as a third outcome, which is asked about when the counts are opened
        return roles, doubts_in(notes)


def _split_notes(rows: Selection, roles: Roles, cases: Array) -> Iterator[str]:
    yield from (finding.message for finding in row_findings(rows, roles, cases))
    if n := int(cases[rows.held_out].sum()):
        yield plural(
            "{n:,} case stays held out for the proof, marked in the column {part}.",
            "{n:,} cases stay held out for the proof, marked in the column {part}.",
            n,
            part=quoted(PART),
        )


def _to_keep(doubt: Doubt) -> Doubt:
    """With the answers that suit counting, which has no filters."""
    title = msg("Every part, to choose among when the counts are opened")
    kept = Candidate(title, {}, options={"segments": doubt.column})
    return replace(doubt, candidates=(replace(doubt.guess, options={"yes": True}), kept))


def _group_and_count(
    frame: Any, label: str, score: str, segments: Sequence[str], decimals: int
) -> pd.DataFrame:
    """Every row of a frame, counted by outcome, rounded-down score and segments."""
    if not 0 <= decimals <= MAX_DECIMALS:
        raise InputError(
            msg("Decimals must be from 0 to {most}, not {n}.", most=MAX_DECIMALS, n=decimals)
        )
    table = nw.from_native(frame).lazy()
    schema, keys = table.collect_schema(), [label, score, *segments]
    _check_columns(keys, schema.names())
    if not schema[score].is_numeric():
        message = msg(
            "The score {column} must be numeric, but it is {kind}.",
            column=quoted(score),
            kind=str(schema[score]),
        )
        raise InputError(message)
    # Engines take a dot in a name for a table's or a field's, so they work with plain names.
    aliases = {key: f"key_{place}" for place, key in enumerate(keys)}
    own = nw.Float32 if schema[score] == nw.Float32 else nw.Float64
    scale = float(10**decimals)
    value = nw.col(aliases[score]).cast(nw.Float64)
    # floor(0.29 · 100) is 28. So take the nearest step, and go down one if it lies over the score.
    step = (value * scale + 0.5).floor().cast(nw.Float64)
    # The divisor is a column because Polars turns division by a constant into an inexact product.
    over = (step / (step * 0 + scale)).cast(own).cast(nw.Float64) > value
    finite = nw.when(value.is_finite()).then(step - over.cast(nw.Float64))
    floored = finite.otherwise(nw.when(~value.is_nan()).then(value))
    counts = (
        table.select(nw.col(key).alias(alias) for key, alias in aliases.items())
        .with_columns(floored.alias(aliases[score]))
        .group_by(*aliases.values())
        .agg(nw.len().alias(CASE_COUNT))
        .collect(backend="pyarrow")
        .to_arrow()
        .to_pandas(types_mapper=pd.ArrowDtype)
        .rename(columns={alias: key for key, alias in aliases.items()})
    )
    counts[score] = counts[score].to_numpy(dtype=float, na_value=float("nan")) / scale + 0.0
    counts[CASE_COUNT] = counts[CASE_COUNT].astype("int64")
    return counts.sort_values([score, label, *segments], ignore_index=True)


def _check_columns(wanted: list[str], present: list[str]) -> None:
    if missing := [name for name in wanted if name not in present]:
        raise InputError(
            msg(
                "There is no column {missing}. There are {columns}.",
                missing=listing(missing),
                columns=listing(present, 30),
            )
        )
    if len(set(wanted)) < len(wanted):
        raise InputError(msg("The outcome, the score and each segment must be different columns."))


@contextmanager
def _scanned(files: Sequence[Path], needed: list[str], score: str) -> Iterator[Any]:
    """Parquet or CSV files of any size, as a frame that DuckDB streams."""
    try:
        import duckdb
    except ImportError:
        message = msg("Counting files needs DuckDB. Install it with: pip install duckdb")
        raise InputError(message) from None

    with tempfile.TemporaryDirectory() as spill:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "preserve_insertion_order": False,
            "memory_limit": "1GB",
            "temp_directory": spill,
        }
        try:
            with duckdb.connect(config=settings) as connection:
                rows = connection.sql(_scan(files))
                _check_columns(needed, rows.columns)
                if rows.types[rows.columns.index(score)] == "VARCHAR":
                    rows = rows.project(_scores_from_text(score))
                yield rows
        except (duckdb.Error, OSError) as error:
            cause = re.sub(r"^\w[\w ]* Error: ", "", str(error).splitlines()[0])
            raise InputError(
                msg(
                    "The files could not be counted: {cause}. They must all be Parquet, or all "
                    "UTF-8 CSV with a header and plain numbers in the score column.",
                    cause=cause.rstrip("."),
                )
            ) from None


def _scan(files: Sequence[Path]) -> str:
    """SQL for all the rows. Folders such as `zone=01` become columns, and stay text."""
    # DuckDB expands globs in every path, so the characters that it would act on are escaped.
    escaped = (glob.escape(str(file.absolute())).replace("'", "''") for file in files)
    paths = ", ".join(f"'{path}'" for path in escaped)
    shared = f"[{paths}], union_by_name = true, hive_types_autocast = false"
    with files[0].open("rb") as first:
        if first.read(4) == b"PAR1":
            return f"FROM read_parquet({shared})"
    return f"FROM read_csv({shared}, all_varchar = true, header = true)"


def _scores_from_text(score: str) -> str:
    """SQL that reads the score strictly: a cell is a number, or a word for missing, or an error."""
    name = '"' + score.replace('"', '""') + '"'
    missing = ", ".join(f"'{word}'" for word in sorted(MISSING))
    number = f"CAST(regexp_replace({name}, '^(\\s*-?0),', '\\1.') AS DOUBLE)"
    otherwise = f"CASE WHEN lower(trim({name})) IN ({missing}) THEN NULL ELSE {number} END"
    return f"* REPLACE (coalesce(TRY_CAST({name} AS DOUBLE), {otherwise}) AS {name})"
