"""The rows of several files end to end, while each file is matched to those that came before."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, cast, get_args

import numpy as np
import pandas as pd

from metrics_core.base import (
    Candidate,
    Doubt,
    Finding,
    InputError,
    Subject,
    cached_property,
    check_choice,
)
from metrics_core.decision import Record
from metrics_core.intake import Column, Predictions, ids, is_index, names
from metrics_core.monitor.later import as_decided, dates_of, members_of
from metrics_core.numeric import Array

NO_ID = -1

# fmt: off
Answer = Literal[
    "same-cases", "scored-again", "other-cases",
    "by-id", "by-date",
    "earliest-row", "latest-row", "every-row",
    "keep-known", "take-newer",
    "list-complete", "list-partial",
]
"""What a user can say about how a later file goes with the others, a line for each question."""
# fmt: on


def checked_answers(given: Sequence[str]) -> tuple[Answer, ...]:
    """Raises `InputError` for one that answers no question."""
    for one in given:
        check_choice("assume", one, get_args(Answer))
    return cast("tuple[Answer, ...]", tuple(given))


@dataclass(eq=False)
class Hearing:
    """What the user has said of one later file, and what there is to ask and to tell about it."""

    answers: Sequence[Answer] = ()
    yes: bool = False
    """Whether the guesses are accepted."""
    doubts: list[Doubt] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    error: InputError | None = None
    """Why it cannot be used, whatever the answers."""

    def ask(
        self, subject: Subject, why: str, titles: Mapping[Answer, str], question: str = ""
    ) -> Answer:
        """The answer that was last given, or else the first, which leaves a doubt."""
        if given := [one for one in self.answers if one in titles]:
            return given[-1]
        candidates = [Candidate(title, {"assume": one}) for one, title in titles.items()]
        self.doubts.append(Doubt.of(subject, why, candidates, question=question))
        return next(iter(titles))

    @property
    def is_open(self) -> bool:
        """Whether the file must wait for an answer."""
        return bool(self.doubts) and not self.yes


@dataclass(frozen=True, eq=False)
class Ids:
    """The ids of several files as codes. Leading zeros are ignored where no file needs them."""

    codes: Array
    """For each row, its place among those `known`, or `NO_ID`."""
    known: pd.Index
    is_loose: bool

    @classmethod
    def of(cls, columns: Sequence[Column | None], sizes: Sequence[int]) -> "Ids":
        pairs = zip(columns, sizes, strict=True)
        first, *rest = (ids(c) if c else pd.Index([""] * n) for c, n in pairs)
        text = first.append(rest)
        codes, known = pd.factorize(text.where(text != ""))
        if not known.str.startswith("0").any():
            return cls(codes, known, is_loose=True)
        merged, bare = pd.factorize(_without_zeros(known))
        loose, ends = np.append(merged, NO_ID)[codes], np.cumsum(sizes)[:-1]
        files = zip(np.split(codes, ends), np.split(loose, ends), strict=True)
        if all(len(pd.unique(a)) == len(pd.unique(b)) for a, b in files):
            return cls(loose, bare, is_loose=True)
        return cls(codes, known, is_loose=False)

    def find(self, text: pd.Index) -> Array:
        """The codes of another file's ids."""
        return np.asarray(self.known.get_indexer(_without_zeros(text) if self.is_loose else text))


def _without_zeros(text: pd.Index) -> pd.Index:
    return pd.Index(text.str.replace(r"^0+(.)", r"\1", regex=True))


class Ledger:
    """Every row of the files of scores. Matching changes `outcome`, `stands` and `home`."""

    def __init__(
        self,
        decision: Record,
        own: Predictions | None,
        later: Sequence[Predictions],
        *,
        dated: bool = True,
    ) -> None:
        """`own` is the file that the decision is open on. Without `dated`, no date is read."""
        self.decision, self.has_own = decision, own is not None
        self.files = files = [own, *later] if own else list(later)
        dates = [dates_of(one) if dated else None for one in files]
        self.sizes = [len(one.table) for one in files]
        self.starts = np.cumsum([0, *self.sizes])
        self.origin = np.repeat(np.arange(len(files), dtype=np.int16), self.sizes)
        self.has_dates = [days is not None for days in dates]
        pairs = zip(self.sizes, dates, strict=True)
        self.dates = np.concatenate(
            [np.full(n, "NaT", "datetime64[D]") if days is None else days for n, days in pairs]
        )
        self.outcome = np.concatenate([one.data.outcome for one in files])
        self.stands = np.concatenate([x.population.scored(decision.plan.column) for x in files])
        """A mask of the rows that have a score, and have not given way to a copy."""
        self.home = self.origin.copy()
        """The first file that had each row's case."""
        self.apart: set[int] = set()
        """The files whose ids name other cases than the same ids do in any other."""
        self._ids: dict[tuple[Column | None, ...], Ids] = {}

    def span(self, file: int) -> slice:
        """Where a file's rows are."""
        return slice(self.starts[file], self.starts[file + 1])

    def rows_of(self, file: int) -> Array:
        """The places of a file's rows that still stand."""
        return np.asarray(self.starts[file] + np.flatnonzero(self.stands[self.span(file)]))

    @cached_property
    def scores(self) -> Array:
        """In single precision, so that a score equals its copy in any format."""
        column = self.decision.plan.column
        with np.errstate(over="ignore"):
            return np.concatenate([x.data.models[column].scores for x in self.files]).astype("f4")

    @cached_property
    def actions(self) -> Array:
        """What the decision's policy does with each row."""
        plan = self.decision.plan
        models = (as_decided(self.decision, one.data).models[plan.model] for one in self.files)
        return np.concatenate(
            [
                plan.policy.actions(model.scores, model.direction, members_of(plan.policy, [file]))
                for file, model in zip(self.files, models, strict=True)
            ]
        )

    def ids(self, name: str = "") -> Ids:
        """From the column of this name, or where a file has none from its own id."""
        return self.coded([(x.table.find(name) if name else None) or id_of(x) for x in self.files])

    def coded(self, columns: Sequence[Column | None]) -> Ids:
        """From a column of each file."""
        if (key := tuple(columns)) not in self._ids:
            self._ids[key] = Ids.of(columns, self.sizes)
        return self._ids[key]

    def clusters(self) -> Array | None:
        """A code for each row's patient or customer, which is the same in every file."""
        people = (
            name
            for file in self.files
            for name in file.table.columns
            if name in names.ID and names.is_only(name, names.PERSON, names.ID)
        )
        named = chain([self.decision.roles.cluster], (x.roles.cluster for x in self.files), people)
        name = next(filter(None, named), "")
        columns = [self._cluster_column(file, name) for file in range(len(self.files))]
        codes = self.coded(columns).codes.copy()
        for file, column in enumerate(columns):
            own = self.files[file].data.cluster
            if column is None and own is not None:
                codes[self.span(file)] = codes.max() + 1 + own
        alone = codes == NO_ID
        codes[alone] = codes.max() + 1 + np.arange(alone.sum())
        return codes.astype(np.int32) if np.bincount(codes[self.stands]).max() > 1 else None

    def _cluster_column(self, file: int, name: str) -> Column | None:
        """None if nothing ties the file's rows to another's."""
        read, key = self.files[file], id_of(self.files[file])
        is_id = not name or any(one.roles.id == name for one in self.files)
        column = (read.table.find(name) if name else None) or (key if is_id else None)
        is_own = column is key and (file in self.apart or (key is not None and is_index(key)))
        return None if is_own or read.roles.cluster == "" else column


def id_of(file: Predictions) -> Column | None:
    """A file's id column, if it has one."""
    return file.table.find(file.roles.id) if file.roles.id else None
