"""Data whose columns have types of their own: pandas, Polars and Arrow frames, and Parquet."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.read.grid import named_columns, no_rows
from metrics_core.intake.read.json_lines import json_text, with_label_columns
from metrics_core.intake.table import limits
from metrics_core.intake.table.limits import check_bytes, check_cells, check_columns
from metrics_core.intake.table.numbers import Mark
from metrics_core.intake.table.table import Layout, Reading, Source, Table

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetFile

Named = tuple[str, pa.ChunkedArray]
_NO_DICTIONARY = (pa.ArrowNotImplementedError, OSError)
"""What Arrow raises when asked for the dictionary of text that is stored as deltas."""


def is_frame(data: object) -> bool:
    """Whether this is a pandas, Polars or Arrow frame."""
    return (
        isinstance(data, pd.DataFrame | pa.Table | pa.RecordBatch)
        or nw.dependencies.is_polars_dataframe(data)
        or nw.dependencies.is_polars_lazyframe(data)
    )


def frame_table(frame: Any, name: str = "data", reading: Reading | None = None) -> Table:
    """A frame as a table, called `name` in messages.

    Numbers, flags and dates keep their types. Every row is kept.

    >>> table = frame_table(pd.DataFrame({"p": [0.7]}, pd.Index([7], name="id"), dtype="float32"))
    >>> {name: str(column.data.type) for name, column in table.columns.items()}
    {'id': 'int64', 'p': 'float'}
    """
    reading = reading or Reading()
    if nw.dependencies.is_polars_lazyframe(frame):
        frame = frame.collect()
    check_columns(frame.shape[1], name)
    check_cells(frame.shape[0] * frame.shape[1], name)
    flat: list[Named] = []
    for header, data in _columns(frame):
        is_date = pa.types.is_timestamp(data.type) or pa.types.is_date(data.type)
        flat += [(header, data)] if is_date else _flattened(header, data)
    table = _typed_table(flat, Layout(name, "frame"), reading.decimal)
    return with_label_columns(table).with_date_order(reading.date_order)


def _columns(frame: Any) -> Iterator[Named]:
    if not isinstance(frame, pd.DataFrame):
        table = pa.table(frame)
        yield from zip(table.column_names, table.columns, strict=True)
        return
    for level, name in enumerate(frame.index.names):
        if name is not None and name not in frame.columns:
            yield str(name), _from_pandas(pd.Series(frame.index.get_level_values(level)))
    for name, values in frame.items():
        parts = name if isinstance(name, tuple) else (name,)
        yield " ".join(filter(None, map(str, parts))), _from_pandas(values)


def _from_pandas(values: pd.Series) -> pa.ChunkedArray:
    if isinstance(values.dtype, pd.SparseDtype):
        values = pd.Series(values.to_numpy())
    elif isinstance(values.dtype, pd.CategoricalDtype) and _has_ranges(values.cat.categories):
        values = values.cat.rename_categories(str)
    try:
        array = pa.array(values.astype("string") if _has_ranges(values) else values)
    except (pa.ArrowException, OverflowError):  # a mix of Python objects
        array = pa.array(values.astype("string"))
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])


def _has_ranges(values: pd.Series | pd.Index) -> bool:
    """Arrow would hold these as bare numbers, where their text says what they mean."""
    return isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype)


def _typed_table(flat: list[Named], layout: Layout, decimal: Mark | None) -> Table:
    """Every row is a case: nobody adds totals or notes to such data."""
    header, body = [name for name, _ in flat], [data for _, data in flat]
    columns = named_columns(header, body, layout.file, decimal or ".")
    if not columns or not len(body[0]):
        raise no_rows(layout.file)
    lines = np.arange(1, len(body[0]) + 1, dtype=np.int32)
    return Table({column.name: column for column in columns}, lines, (layout,))


def _flattened(name: str, data: pa.ChunkedArray) -> Iterator[Named]:
    """Columns of plain values. A list of numbers becomes text such as `[0.8,0.2]`."""
    kind, types = data.type, pa.types
    if types.is_struct(kind):
        parts = dict(zip(kind.names, data.flatten(), strict=True))
        if {"indices", "values"} <= parts.keys():  # a Spark vector
            yield from _flattened(name, parts["values"])
        else:
            for part, values in parts.items():
                yield from _flattened(f"{name}.{part}", values)
    elif types.is_dictionary(kind):
        if types.is_string_view(kind.value_type):  # Arrow cannot look values up in a view
            data = data.cast(pa.dictionary(kind.index_type, pa.string()))
        yield from _flattened(name, data.cast(data.type.value_type))
    elif types.is_float16(kind):
        yield name, pa.chunked_array([data.to_numpy().astype(str)], pa.string())
    elif types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        yield name, data
    else:
        yield name, _as_text(data)


def _as_text(data: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        if not pa.types.is_nested(data.type):
            return data.cast(pa.string())
        items = pc.binary_join(data.cast(pa.list_(pa.string())), ",")
        return pc.binary_join_element_wise("[", items, "]", "")
    except pa.ArrowException:  # bytes, maps and deeper nests: they can only be shown
        cells = _with_singles_as_text(data).to_pylist()
        return pa.chunked_array([[json_text(cell) for cell in cells]], pa.string())


def _with_singles_as_text(data: pa.ChunkedArray) -> pa.ChunkedArray:
    """In a list of objects, Python would print a single-precision 0.7 as 0.699999988."""
    is_list = pa.types.is_list(data.type) or pa.types.is_large_list(data.type)
    if not is_list or not pa.types.is_struct(item := data.type.value_type):
        return data
    fields = [f.with_type(pa.string()) if f.type == pa.float32() else f for f in item]
    return data.cast(pa.large_list(pa.struct(fields)))


def _open_parquet(source: Source, **options: object) -> "ParquetFile":
    from pyarrow.parquet import ParquetFile  # slow to import, and most files are not Parquet

    return ParquetFile(pa.BufferReader(source.data), **options)


def read_parquet(source: Source, decimal: Mark | None) -> Table:
    """A Parquet file as a table. Its size is checked first, as few bytes can stand for many."""
    try:
        file = _open_parquet(source)
        _check_parquet_size(source, file.metadata)
        table = file.read()
        table.validate(full=True)
        named = zip(table.column_names, table.columns, strict=True)
        flat = [pair for column in named for pair in _flattened(*column)]
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise InputError(
            msg(
                "{file} starts as a Parquet file, but it is damaged or cut short. Export it again.",
                file=quoted(source.name),
            )
        ) from None
    return _typed_table(flat, Layout(source.name, "Parquet"), decimal)


def _check_parquet_size(source: Source, meta: "FileMetaData") -> None:
    check_columns(meta.num_columns, source.name)
    check_cells(meta.num_columns * meta.num_rows, source.name)
    stored = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
    check_bytes(stored, source.name, unpacked=True)
    leaves = [meta.schema.column(i) for i in range(meta.num_columns)]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    lists = [leaf.path for leaf in leaves if leaf.max_repetition_level]
    decoded = sum(max(leaf.length, 0) for leaf in leaves) * meta.num_rows
    check_bytes(decoded, source.name, unpacked=True)
    coded = _open_parquet(source, metadata=meta, read_dictionary=texts)
    is_small = stored + decoded + _text_bound(coded, texts) <= limits.MAX_BYTES
    for path in dict.fromkeys(lists if is_small else texts + lists):
        for size in _decoded_sizes(source, coded, path):
            check_bytes(decoded := decoded + size, source.name, unpacked=True)


def _text_bound(coded: "ParquetFile", texts: list[str]) -> float:
    """The size if every row held its dictionary's longest value. Quick, and usually enough."""
    bound = 0
    try:
        for group in range(coded.num_row_groups if texts else 0):
            for first in islice(coded.iter_batches(1, [group], texts, use_threads=False), 1):
                longest = sum(_decoded_size(column, at_most=True) for column in first.columns)
                bound += longest * coded.metadata.row_group(group).num_rows
    except _NO_DICTIONARY:
        return math.inf
    return bound


def _decoded_sizes(source: Source, coded: "ParquetFile", path: str) -> Iterator[int]:
    """The bytes that a column will take, piece by piece, with no repeated value copied out."""
    try:
        for batch in coded.iter_batches(1 << 16, columns=[path], use_threads=False):
            yield sum(map(_decoded_size, batch.columns))
    except _NO_DICTIONARY:
        plain = _open_parquet(source, metadata=coded.metadata)
        for batch in plain.iter_batches(256, columns=[path], use_threads=False):
            yield batch.nbytes


def _decoded_size(array: pa.Array, *, at_most: bool = False) -> int:
    if pa.types.is_dictionary(array.type):
        lengths = pc.binary_length(array.dictionary)
        return (pc.max(lengths) if at_most else pc.sum(lengths.take(array.indices))).as_py() or 0
    if pa.types.is_nested(array.type):
        parts = array.flatten() if pa.types.is_struct(array.type) else [array.values]
        return sum(_decoded_size(part, at_most=at_most) for part in parts)
    return max(array.nbytes, 8 * len(array))
