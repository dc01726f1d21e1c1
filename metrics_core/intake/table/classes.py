"""A column’s classes. One may be spelled in several ways: YES, Yes and " yes" are one."""

import re
from dataclasses import dataclass

import numpy as np

from metrics_core.base import cached_property, listed, msg, plural, quoted
from metrics_core.intake.table.names import MISSING, NO, YES, plain
from metrics_core.intake.table.numbers import number
from metrics_core.numeric import Array

_MOST_LISTED = 10
_BETWEEN_TAGS = r"""['"\s]*[|;,、\[\]{}]['"\s]*"""


def class_key(text: str) -> str:
    """One spelling for each class.

    >>> class_key(" YES"), class_key("1,0"), class_key("+1")
    ('yes', '1', '1')
    """
    value = number(text)
    return plain(text) if value is None else f"{value + 0:.15g}"


def truth(text: str) -> bool | None:
    """Whether a class is a way of saying yes or no."""
    key = class_key(text)
    return True if key in YES else False if key in NO else None


@dataclass(frozen=True, eq=False)
class Classes:
    """A column's classes: their labels, each row's class, and in `rows` the size of each."""

    labels: tuple[str, ...]
    """As the file spells them, in order: no before yes, numbers by size, words by alphabet."""
    codes: Array
    """Each row's place in `labels`, or −1 where it is unknown."""
    rows: tuple[int, ...]

    @classmethod
    def read(cls, spellings: list[str], codes: Array) -> "Classes":
        """From a column's distinct spellings and each row's place among them."""
        frequency = np.bincount(codes, minlength=len(spellings))
        keys = [class_key(text) for text in spellings]
        known = {key for key in keys if key not in MISSING}
        if len(known) == 1 and truth(min(known)) is not False and not min(known).isdigit():
            # Against "fraud" or "+" alone, these are the other class and not a gap.
            known |= {"none", "-"} & set(keys)
        if len(known) > 2 and known <= YES | NO and not {"0", "-1"} <= known:
            keys = [str(int(key in YES)) if key in known else key for key in keys]
            known = set(keys) & {"0", "1"}
        ordered = sorted(known, key=_class_order)
        place = np.array([ordered.index(k) if k in known else -1 for k in keys], dtype=np.int16)

        def label(index: int) -> str:
            commonest = min(
                np.flatnonzero(place == index), key=lambda i: (-frequency[i], spellings[i])
            )
            text = " ".join(spellings[commonest].split())
            return text if number(text) is None else class_key(text)

        places = range(len(ordered))
        rows = tuple(int(frequency[place == index].sum()) for index in places)
        return cls(tuple(map(label, places)), place[codes], rows)

    def find(self, wanted: str) -> int | None:
        """The place of a class, which may be spelled another way: "true" finds "yes"."""
        keys = [class_key(label) for label in self.labels]
        if class_key(wanted) in keys:
            return keys.index(class_key(wanted))
        truths = [truth(label) for label in self.labels]
        if truth(wanted) is not None and None not in truths and truths.count(truth(wanted)) == 1:
            return truths.index(truth(wanted))
        return None

    @cached_property
    def tags(self) -> dict[str, list[int]]:
        """Where a cell may hold several labels, as in "billing|login": the classes that have each.

        Otherwise it is empty. A comma or a space may lie within one label, so it shows less.
        """
        parts = [[part for part in re.split(_BETWEEN_TAGS, text) if part] for text in self.labels]
        spaced = [text.split() for text in self.labels]
        if sum(len(own) > 1 and set(own) <= set(self.labels) for own in spaced) > 1:
            parts = spaced
        tags: dict[str, list[int]] = {}
        spellings: dict[str, str] = {}
        for place, own in enumerate(parts):
            for part in own:
                tags.setdefault(spellings.setdefault(class_key(part), part), []).append(place)
        shared = sum(len(set(places)) > 1 for places in tags.values())
        least = 1 if any(re.search(r"[|;\[]", text) for text in self.labels) else 2
        return tags if len(parts) > 2 and max(map(len, parts)) > 1 and shared >= least else {}

    @property
    def choices(self) -> tuple[str, ...]:
        """What can be the positive class: a class, or one of several labels in a cell."""
        return tuple(dict.fromkeys((*self.tags, *self.labels)))

    def spelling(self, wanted: str) -> str | None:
        """One of `choices` as the file spells it, or None if there is no such."""
        place = self.find(wanted)
        tags = (tag for tag in self.tags if class_key(tag) == class_key(wanted))
        return next(tags, None if place is None else self.labels[place])

    def rows_with(self, wanted: str) -> Array:
        """As `rows_of`, but a cell of several labels counts for each of them."""
        places = self.tags.get(self.spelling(wanted) or "")
        return np.isin(self.codes, places) if places else self.rows_of(wanted)

    def rows_of(self, wanted: str) -> Array:
        """A mask of the rows in a class, which is all false if there is no such class."""
        place = self.find(wanted)
        return np.zeros(len(self.codes), dtype=bool) if place is None else self.codes == place

    def within(self, other: "Classes") -> bool:
        """Whether there are classes here, and `other` has every one of them."""
        return bool(self.labels) and all(map(other.spelling, self.tags or self.labels))

    def listed_by_size(self) -> str:
        """The classes with their sizes, commonest first."""
        sized = sorted(zip(self.rows, self.labels, strict=True), key=lambda pair: -pair[0])
        shown = listed(
            plural("{name} ({n:,} row)", "{name} ({n:,} rows)", n, name=quoted(label))
            for n, label in sized[:_MOST_LISTED]
        )
        if len(sized) <= _MOST_LISTED:
            return shown
        return msg("{names} and {n:,} more", names=shown, n=len(sized) - _MOST_LISTED)


def _class_order(key: str) -> tuple[bool, float, str]:
    value = number(key)
    return key in YES and value is None, np.inf if value is None else value, key
