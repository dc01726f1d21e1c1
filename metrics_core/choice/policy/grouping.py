"""Which groups are large enough for cutoffs of their own."""

from dataclasses import dataclass

import numpy as np

from metrics_core.choice.policy.groups import Members
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset

MOST_GROUPS = 50
FEWEST_CASES = 50
FEWEST_OF_EACH = 5
"""Of each outcome, either seen or to be expected at everyone's event rate."""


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
