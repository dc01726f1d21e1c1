"""Which group each row belongs to, and which groups are large enough for cutoffs of their own.

Names are matched no more loosely than SQL can match them.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_WHOLE = r"^(-?[0-9]+)\.0$"
MOST_GROUPS = 50
FEWEST_CASES = 50
FEWEST_OF_EACH = 5
"""Of each outcome, either seen or to be expected at everyone's event rate."""


def group_key(cell: str) -> str:
    """A cell's group: trimmed of spaces, with A to Z in lower case, and 3.0 as 3. Blank is none.

    Databases differ on other spaces and on the case of other letters, so those count.

    >>> group_key(" Web "), group_key("3.0"), group_key("Île")
    ('web', '3', 'Île')
    """
    return re.sub(_WHOLE.replace("$", r"\Z"), r"\1", cell.strip(" ")).translate(_LOWER)


def spellings(group: str) -> tuple[str, ...]:
    """Every cell of a group, once it is trimmed of spaces and A to Z are in lower case.

    >>> spellings("Web"), spellings("3")
    (('web',), ('3', '3.0'))
    """
    key = group_key(group)
    return (key, f"{key}.0") if group_key(f"{key}.0") == key else (key,)


@dataclass(frozen=True, eq=False)
class Members:
    """The group of every row of a table."""

    cells: pa.Array
    """The distinct cells, trimmed."""
    keys: pa.Array
    """The `group_key` of each of those."""
    codes: Array
    """Each row's place among them."""

    @classmethod
    def of(cls, column: pa.ChunkedArray | Sequence[object] | Array) -> "Members":
        """From a column that has a cell for each row."""
        data = column if isinstance(column, pa.ChunkedArray) else pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(data.type) or pa.types.is_null(data.type):
            data = data.cast(pa.string())
        encoded = pa.chunked_array(data).dictionary_encode("encode").combine_chunks()
        distinct = encoded.dictionary
        text = pc.if_else(pc.is_null(distinct, nan_is_null=True), "", distinct.cast(pa.string()))
        cells = pc.replace_substring_regex(pc.utf8_trim(text, " "), _WHOLE, r"\1")
        return cls(cells, pc.ascii_lower(cells), encoded.indices.to_numpy())

    def places(self, groups: Sequence[str]) -> Array:
        """Each row's place in `groups`. Everyone else comes after the last."""
        wanted = pa.array([group_key(name) or None for name in groups], pa.string())
        found = pc.index_in(self.keys, value_set=wanted).fill_null(len(groups)).to_numpy()
        return found.astype(np.min_scalar_type(len(groups)))[self.codes]

    def by_size(self, rows: Array, count: Array | None) -> pa.ChunkedArray:
        """The groups among some rows, largest first, each by its commonest spelling."""
        weights = None if count is None else count[rows]
        cases = np.bincount(self.codes[rows], weights, minlength=len(self.cells))
        table = pa.table({"name": self.cells, "key": self.keys, "cases": cases})
        table = table.filter((pc.field("key") != "") & (pc.field("cases") > 0))
        table = table.sort_by([("cases", "descending"), ("name", "ascending")])
        groups = table.group_by("key", use_threads=False).aggregate(
            [("name", "first"), ("cases", "sum")]
        )
        groups = groups.sort_by([("cases_sum", "descending"), ("key", "ascending")])
        return groups["name_first"]


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column, and those of its groups that may have cutoffs of their own."""

    column: str
    members: Members
    names: tuple[str, ...]
    too_small: int
    """How many other groups there are."""
    others_are_enough: bool
    """Whether those and the blanks, taken together, are as large as a group must be."""

    @classmethod
    def of(cls, column: str, members: Members, data: Dataset, model: str) -> "Grouping":
        """Judge each group's size on the rows that this model's sweep uses."""
        used = data.used(model)
        names = members.by_size(used, data.count)
        listed = names[:MOST_GROUPS].to_pylist()
        cells = 2 * members.places(listed)[used].astype(np.intp) + (data.outcome[used] == 1)
        counts = None if data.count is None else data.count[used]
        classes = np.bincount(cells, counts, 2 * len(listed) + 2).reshape(-1, 2)
        shares = classes.sum(axis=0) / classes.sum()
        large = _large_enough(classes[:-1], shares)
        own = sorted((name for name, ok in zip(listed, large, strict=True) if ok), key=_in_order)
        others = classes.sum(axis=0) - classes[:-1][large].sum(axis=0)
        enough = bool(_large_enough(others, shares))
        return cls(column, members, tuple(own), len(names) - len(own), enough)


def _in_order(name: str) -> tuple[float, str]:
    """Whole numbers by size, then words by alphabet."""
    return len(name) if name.isdecimal() else np.inf, name.casefold()


def _large_enough(classes: Array, shares: Array) -> Array:
    cases = classes.sum(axis=-1)
    each = np.maximum(classes, np.multiply.outer(cases, shares)).min(axis=-1)
    return (cases >= FEWEST_CASES) & (each >= FEWEST_OF_EACH)
