"""One column as it was saved, and the ways it can be read."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, cached_property
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import MAX_CLASSES, Classes, distinct_text
from metrics_core.intake.table.codes import find_codes
from metrics_core.intake.table.dates import DateOrder, look_like_dates, parse_dates, typed_span
from metrics_core.intake.table.numbers import (
    Mark,
    Numbers,
    decimal_mark,
    has_currency,
    parse_numbers,
    vector_element,
    vector_length,
)
from metrics_core.numeric import Array

SAMPLE = 2000
_FEW = 100


def _sampled(data: pa.ChunkedArray) -> pa.ChunkedArray:
    """Rows from all through the file, the same for every column."""
    rows = np.sort(np.random.default_rng(0).choice(len(data), SAMPLE, replace=False))
    # Chunk by chunk, since taking from the whole would first copy it into one piece.
    starts = np.cumsum([0, *map(len, data.chunks)])
    parts = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    pieces = zip(data.chunks, parts, starts, strict=False)
    return pa.chunked_array([pa.concat_arrays([c.take(at - start) for c, at, start in pieces])])


def _is_spaceless(cells: pa.StringArray) -> bool:
    """Whether all is visible ASCII. Taken as signed, any other byte is at most that of a space."""
    characters = np.frombuffer(cells.buffers()[2] or b"", dtype=np.int8)
    return bool(characters.min(initial=127) > ord(" "))


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    data: pa.ChunkedArray
    """Text exactly as saved, or the file's own type where it has types."""
    file: str = ""
    file_mark: Mark | None = "."
    """The decimal mark to assume when this column's own cells do not show it."""
    unnamed: bool = False
    date_order: DateOrder | None = None
    """The order to assume when this column's own dates do not show it."""
    header: str | None = None
    """The name exactly as the file has it, stray spaces and all. None if the file has none."""
    categories: tuple[str, ...] | None = None
    """The values in their own order, if this was a categorical column of a data frame."""

    @cached_property
    def text(self) -> pa.ChunkedArray:
        text = self.data.cast(pa.string())
        text = text.fill_null("") if text.null_count else text
        return text if all(map(_is_spaceless, text.chunks)) else pc.utf8_trim_whitespace(text)

    @cached_property
    def sample(self) -> "Column":
        if len(self.data) <= SAMPLE:
            return self
        return Column(self.name, _sampled(self.data), "", self.file_mark)

    @cached_property
    def examples(self) -> list[str]:
        """A few distinct filled cells."""
        cells = self.sample.text.unique()[:_FEW].to_pylist()
        return [cell for cell in cells if names.plain(cell) not in names.MISSING]

    @cached_property
    def numbers(self) -> Numbers:
        kind = self.data.type
        if pa.types.is_float32(kind) or pa.types.is_float64(kind):
            return Numbers.of(self.data.to_numpy())
        if pa.types.is_integer(kind):
            return Numbers.of(self.data.to_numpy().astype(np.float64))
        return parse_numbers(self.text, decimal_mark(self.examples) or self.file_mark, self.name)

    @cached_property
    def dates(self) -> Array:
        """As `datetime64[D]`, with NaT for no date. Asks if the day or the month could be first."""
        if pa.types.is_timestamp(self.data.type) or pa.types.is_date(self.data.type):
            return self.data.cast(pa.date32()).to_numpy().astype("datetime64[D]")
        return parse_dates(self.text, self.date_order, self.name)

    def date_span(self, typed: str) -> tuple[np.datetime64, np.datetime64]:
        """The first and last day of a typed date, month or quarter, read as the cells are."""
        first, last = typed_span(typed, self.text, self.date_order, self.name)
        return np.datetime64(first), np.datetime64(last)

    @cached_property
    def is_date(self) -> bool:
        return look_like_dates(self.examples, self.name)

    @cached_property
    def classes(self) -> Classes | None:
        """None when there are too many distinct values for them to be classes."""
        if self.distinct_in_sample > MAX_CLASSES:
            return None
        spellings, codes = distinct_text(self.data)
        return Classes.read(spellings.to_pylist(), codes) if len(spellings) <= 1000 else None

    @cached_property
    def distinct_in_sample(self) -> int:
        return len(self.sample.text.unique())

    @cached_property
    def sample_values(self) -> Array:
        """The sample as numbers, less any codes such as −999: good enough to guess a role by."""
        values = self._sample_numbers
        return Numbers.of(values).without(find_codes(values)).values

    @cached_property
    def _sample_numbers(self) -> Array:
        try:
            return self.sample.numbers.values
        except InputError:
            # Numbers all the same. The question is put only if the column is given a role.
            bare = pc.replace_substring_regex(self.sample.text, "[%％]", "")
            return parse_numbers(bare, ".", self.name).values

    @cached_property
    def known_values(self) -> Array:
        return self.sample_values[~np.isnan(self.sample_values)]

    @cached_property
    def is_numeric(self) -> bool:
        gaps = np.isnan(self._sample_numbers)
        cells = self.sample.text.filter(gaps).value_counts().to_pylist()
        junk = sum(c["counts"] for c in cells if names.plain(c["values"]) not in names.MISSING)
        return int((~gaps).sum()) > junk

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and bool((self.known_values % 1 == 0).all())

    @property
    def is_probability(self) -> bool:
        values = self.known_values
        return self.is_numeric and not self.is_whole and values.min() >= 0 and values.max() <= 1

    @property
    def is_constant(self) -> bool:
        values = self.known_values
        if not self.is_numeric or values.min() < values.max():
            return False
        return self.sample is self or np.nanmin(self.numbers.values) == np.nanmax(
            self.numbers.values
        )

    @property
    def is_money(self) -> bool:
        return self.is_numeric and any(map(has_currency, self.examples[:5]))

    @property
    def is_unique(self) -> bool:
        return self.distinct_in_sample >= 0.9 * len(self.sample.data)

    @cached_property
    def vector_length(self) -> int:
        """How many numbers each cell holds, if the cells are vectors; else 0."""
        lengths = {vector_length(cell) for cell in self.examples[:20]}
        return max(lengths, default=0) if len(lengths - {0}) == 1 else 0

    def element(self, index: int) -> "Column":
        return Column(self.name, vector_element(self.text, index))

    @cached_property
    def is_id(self) -> bool:
        """Named like an id, or a row counter, or digits with leading zeros."""
        if (self.is_numeric and not self.is_whole) or self.vector_length:
            return False
        if self.name in names.ID:
            return True
        if not (self.is_whole and self.is_unique) or self.name in names.SCORE:
            return False
        values = self.known_values
        counter = (
            len(values) > 2
            and np.ptp(values) < 1.1 * len(self.data)
            and values.min() <= 1 + (len(self.data) // 100)
        )
        return counter or any(len(cell) > 1 and cell[0] == "0" for cell in self.examples)
