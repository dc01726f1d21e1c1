"""Which group a cell belongs to. The rule is no more forgiving than SQL can be."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.numeric import Array

_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_WHOLE = r"^(-?[0-9]+)\.0$"


def group_key(cell: str) -> str:
    """Without the spaces around it, with A to Z in lower case, and 3.0 as 3. Blank is no group.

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
