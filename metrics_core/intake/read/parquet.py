"""Parquet, whose few bytes can stand for very many."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.read.typed import flattened, typed_table
from metrics_core.intake.table import limits
from metrics_core.intake.table.limits import check_bytes, check_cells, check_columns
from metrics_core.intake.table.numbers import Mark
from metrics_core.intake.table.table import Layout, Source, Table

if TYPE_CHECKING:
    from pyarrow.parquet import FileMetaData, ParquetFile

_NO_DICTIONARY = (pa.ArrowNotImplementedError, OSError)
"""What Arrow raises when asked for the dictionary of text that is stored as deltas."""


def _open(source: Source, **options: object) -> "ParquetFile":
    from pyarrow.parquet import ParquetFile  # slow to import, and most files are not Parquet

    return ParquetFile(pa.BufferReader(source.data), **options)


def read_parquet(source: Source, decimal: Mark | None) -> Table:
    try:
        file = _open(source)
        _check_size(source, file.metadata)
        table = file.read()
        table.validate(full=True)
        named = zip(table.column_names, table.columns, strict=True)
        flat = [pair for column in named for pair in flattened(*column)]
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, UnicodeDecodeError):
        raise InputError(
            msg(
                "{file} starts as a Parquet file, but it is damaged or cut short. Export it again.",
                file=quoted(source.name),
            )
        ) from None
    return typed_table(flat, Layout(source.name, "Parquet"), decimal)


def _check_size(source: Source, meta: "FileMetaData") -> None:
    check_columns(meta.num_columns, source.name)
    check_cells(meta.num_columns * meta.num_rows, source.name)
    stored = sum(meta.row_group(i).total_byte_size for i in range(meta.num_row_groups))
    check_bytes(stored, source.name, unpacked=True)
    leaves = [meta.schema.column(i) for i in range(meta.num_columns)]
    texts = [leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"]
    lists = [leaf.path for leaf in leaves if leaf.max_repetition_level]
    decoded = sum(max(leaf.length, 0) for leaf in leaves) * meta.num_rows
    check_bytes(decoded, source.name, unpacked=True)
    coded = _open(source, metadata=meta, read_dictionary=texts)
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
        plain = _open(source, metadata=coded.metadata)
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
