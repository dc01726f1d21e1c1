"""One column as it was saved, and how it reads as text, numbers, dates or classes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, cached_property, listing, msg, quoted
from metrics_core.intake.table import names
from metrics_core.intake.table.classes import Classes
from metrics_core.intake.table.dates import DateOrder, look_like_dates, parse_dates, typed_span
from metrics_core.intake.table.ends import Ends, is_end
from metrics_core.intake.table.grades import Grades, grades_of
from metrics_core.intake.table.numbers import (
    Mark,
    Numbers,
    decimal_mark,
    find_codes,
    has_currency,
    parse_numbers,
    vector_element,
    vector_length,
)
from metrics_core.numeric import Array

MAX_CLASSES = 200
"""Past this many distinct values, a column is not read as classes at all."""

SAMPLE = 2000
"""How many rows a guess is made on."""
_MOST_EXAMPLES = 100

MOST_CLASSES = 20
"""Past this many, a column is not guessed to hold classes."""

FEW_CLASSES = 7


def distinct_text(data: pa.ChunkedArray) -> tuple[pa.Array, Array]:
    """A column's distinct values as text, and each row's place among them."""
    encoded = data.dictionary_encode(null_encoding="encode").combine_chunks()
    return encoded.dictionary.cast(pa.string()).fill_null(""), encoded.indices.to_numpy()


@dataclass(frozen=True, eq=False)
class Column:
    """A named column. Its `is_` properties are quick guesses, made on a sample of the rows."""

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

    @cached_property
    def text(self) -> pa.ChunkedArray:
        """Every cell as trimmed text, with "" for a null."""
        text = self.data.cast(pa.string())
        text = text.fill_null("") if text.null_count else text
        return text if all(map(_is_spaceless, text.chunks)) else pc.utf8_trim_whitespace(text)

    @cached_property
    def sample(self) -> "Column":
        """At most `SAMPLE` rows, the same ones for every column of a table."""
        if len(self.data) <= SAMPLE:
            return self
        return Column(self.name, _sampled(self.data), "", self.file_mark)

    @cached_property
    def examples(self) -> list[str]:
        """A few distinct filled cells."""
        cells = self.sample.text.unique()[:_MOST_EXAMPLES].to_pylist()
        return [cell for cell in cells if names.plain(cell) not in names.MISSING]

    @cached_property
    def mark(self) -> Mark | None:
        """The decimal mark that its own cells show, or else its file's."""
        return decimal_mark(self.examples) or self.file_mark

    @cached_property
    def numbers(self) -> Numbers:
        """Every cell as a number. Raises `InputError` if the notation is ambiguous or mixed."""
        kind = self.data.type
        if pa.types.is_float32(kind) or pa.types.is_float64(kind):
            return Numbers.of(self.data.to_numpy())
        if pa.types.is_integer(kind):
            return Numbers.of(self.data.to_numpy().astype(np.float64))
        return parse_numbers(self.text, self.mark, self.name)

    @cached_property
    def ends(self) -> Ends | None:
        """Its cells such as <0.6 and −inf, which are scores but no `numbers`."""
        return Ends.of(self.data, self.numbers.unreadable, self.mark or ".")

    @cached_property
    def grades(self) -> Grades:
        """Its words with their ranks, if they are all on one ordered scale."""
        if self.is_numeric or self.distinct_in_sample > MAX_CLASSES:
            return ()
        return grades_of(distinct_text(self.data)[0].to_pylist(), self.name)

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
        """Whether nearly all the examples are dates."""
        return look_like_dates(self.examples, self.name)

    @cached_property
    def classes(self) -> Classes | None:
        """The column's classes, or None if it has too many distinct values."""
        if self.distinct_in_sample > MAX_CLASSES:
            return None
        spellings, codes = distinct_text(self.data)
        return Classes.read(spellings.to_pylist(), codes) if len(spellings) <= 1000 else None

    @cached_property
    def levels(self) -> Classes:
        """The distinct values as spelled, in the order of the file. "None" is one of them."""
        spellings, codes = distinct_text(self.data)
        cells = [cell.strip() for cell in spellings.to_pylist()]
        places = {cell: place for place, cell in enumerate(dict.fromkeys(filter(None, cells)))}
        codes = np.array([places.get(cell, -1) for cell in cells], dtype=np.int32)[codes]
        return Classes(tuple(places), codes, tuple(np.bincount(codes + 1)[1:].tolist()))

    @cached_property
    def distinct_in_sample(self) -> int:
        """How many different texts the sample holds, a blank included."""
        return len(self.sample.text.unique())

    @cached_property
    def sample_values(self) -> Array:
        """The sample as scores, less any codes such as −999: good enough to guess a role by."""
        numbers = self._measured
        ends = self.is_numeric and Ends.of(self.sample.data, numbers.unreadable, ".")
        return (ends.filled(numbers, ends.stand_ins(numbers)) if ends else numbers).values

    @cached_property
    def _measured(self) -> Numbers:
        return self._sample_numbers.without(find_codes(self._sample_numbers.values))

    @cached_property
    def _sample_numbers(self) -> Numbers:
        try:
            return self.sample.numbers
        except InputError:
            # Numbers all the same. The question is put only if the column is given a role.
            bare = pc.replace_substring_regex(self.sample.text, "[%％]", "")
            return parse_numbers(bare, ".", self.name)

    @cached_property
    def known_values(self) -> Array:
        """`sample_values` without the gaps and the `ends`."""
        return self._measured.values[~np.isnan(self._measured.values)]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether more of the filled cells are numbers than not, leaving `ends` aside."""
        gaps = np.isnan(self._sample_numbers.values)
        cells = self.sample.text.filter(gaps).value_counts().to_pylist()
        filled = (c for c in cells if names.plain(c["values"]) not in names.MISSING)
        junk = sum(c["counts"] for c in filled if not is_end(c["values"]))
        return int((~gaps).sum()) > junk

    @property
    def is_whole(self) -> bool:
        """Whether it holds whole numbers only."""
        return self.is_numeric and bool((self.known_values % 1 == 0).all())

    @property
    def is_probability(self) -> bool:
        """Whether it holds numbers from 0 to 1, some of them fractions."""
        values = self.known_values
        return self.is_numeric and not self.is_whole and values.min() >= 0 and values.max() <= 1

    @property
    def is_constant(self) -> bool:
        """Whether it holds one and the same number throughout."""
        values = self.known_values
        if not self.is_numeric or values.min() < values.max() or any(map(is_end, self.examples)):
            return False
        every = values if self.sample is self else self.numbers.values
        return np.nanmin(every) == np.nanmax(every)

    @property
    def is_money(self) -> bool:
        """Whether its numbers carry a currency."""
        return self.is_numeric and any(map(has_currency, self.examples[:5]))

    @property
    def is_unique(self) -> bool:
        """Whether it has at least nine distinct values for every ten rows."""
        return self.distinct_in_sample >= 0.9 * len(self.sample.data)

    @cached_property
    def vector_length(self) -> int:
        """How many numbers each cell holds, if the cells are vectors; else 0."""
        lengths = {vector_length(cell) for cell in self.examples[:20]}
        return max(lengths, default=0) if len(lengths - {0}) == 1 else 0

    def take(self, rows: Array) -> "Column":
        """The cells at these positions, with a null for each −1."""
        return replace(self, data=self.data.take(pa.array(rows, mask=rows < 0)))

    def element(self, index: int) -> "Column":
        """A column of the element at `index` in each vector."""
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
        # In a long file, amounts too start low and seldom repeat. A counter is evenly spread.
        counter = (
            len(values) > 2
            and self.name not in names.AMOUNT
            and abs(values.mean() - (values.min() + values.max()) / 2) <= np.ptp(values) / 10
            and np.ptp(values) < 1.1 * len(self.data)
            and values.min() <= 1 + (len(self.data) // 100)
        )
        return counter or any(len(cell) > 1 and cell[0] == "0" for cell in self.examples)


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


def has_classes(column: Column) -> bool:
    """Whether a column has few distinct values, none of them fractions."""
    if column.distinct_in_sample > 3 * MOST_CLASSES or column.vector_length:
        return False
    if column.is_numeric and not column.is_whole:
        return False
    return column.classes is not None and len(column.classes.labels) <= MOST_CLASSES


def has_draws(column: Column) -> bool:
    """Whether a column holds ones and zeros, with one value between them for a draw."""
    if not column.is_probability or column.distinct_in_sample > FEW_CLASSES:
        return False
    values = set(column.known_values)
    return len(values) == 3 and {0, 1} < values and column.classes is not None


def names_of(columns: Iterable[Column], most: int = 12) -> str:
    """The columns' names as a quoted list, to stand in a message."""
    return listing((column.name for column in columns), most)


def classes_of(column: Column) -> Classes:
    """A column's classes. Raises `InputError` if it has too many values to have any."""
    if column.classes is None:
        raise InputError(
            msg(
                "{column} has too many different values to be a class, such as {values}. An "
                "outcome has two, such as 0 and 1.",
                column=quoted(column.name),
                values=listing(column.examples[:4]),
            ),
            asks="label",
        )
    return column.classes


def class_count(column: Column) -> int:
    """How many classes a column has."""
    return len(classes_of(column).labels)


def class_codes(column: Column) -> Array:
    """The sample's classes as numbers, with NaN for none."""
    codes = classes_of(column.sample).codes
    return np.where(codes < 0, np.nan, codes)
