"""Counts by score, grouped by the engine that holds the data. They are all that a sweep needs."""

import glob
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.intake.table.names import MISSING
from metrics_core.intake.table.table import CASE_COUNT

MAX_DECIMALS = 9


def count_all(
    frame: Any, label: str, score: str, segments: Sequence[str], decimals: int
) -> pd.DataFrame:
    """Every row of a frame, counted by outcome, rounded-down score and segments."""
    import narwhals as nw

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
    floored = nw.when(value.is_finite()).then(step - over.cast(nw.Float64))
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


@contextmanager
def scanned(files: Sequence[Path], needed: list[str], score: str) -> Iterator[Any]:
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
