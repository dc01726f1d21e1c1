"""Tables and results, read once for all who have the same bytes, and kept while in use."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cutoff_app.projects.project import Batch, File, Inputs, Project
from cutoff_app.projects.store import Fetch
from cutoff_app.theme.brand import Logo
from metrics_core.base import InputError
from metrics_core.intake import (
    Predictions,
    Reading,
    Source,
    Table,
    predictions_from,
    read_tables,
    with_holdout_rows,
)
from metrics_core.study import Cache, Study

T = TypeVar("T")
LINGER_SECONDS = 45
"""The latest data outlasts its last visitor by this long, so that a reload finds it."""


@dataclass(frozen=True, eq=False)
class Loaded:
    """Files as they were read, with the results that have been worked out on them."""

    table: Table
    """As it was read, before any roles."""
    predictions: Predictions
    cached: Cache = field(default_factory=Cache)

    def study(self, project: Project) -> Study:
        """These predictions under a project's plan."""
        return Study(self.predictions, project.plan, self.cached, project.inputs.reading)


class FileCache:
    """Entries go by a digest of the bytes, so a visitor finds only what they could have made."""

    def __init__(self) -> None:
        self._entries: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        """One for each entry, which goes when no thread wants it."""
        self._lock = threading.Lock()
        self._lingering: deque[tuple[float, object]] = deque(maxlen=2)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """The entry under a key. While one thread makes it, any other that wants it waits."""
        with self._lock:
            lock = self._locks.setdefault(key, threading.Lock())
        with lock:
            if (found := self._entries.get(key)) is None:
                found = self._entries[key] = make()
        entry: T = found
        return entry

    def linger(self, entry: object) -> None:
        """Keep an entry for a while, though nobody uses it."""
        self._lingering.append((time.monotonic(), entry))

    def tidy(self) -> bool:
        """Let go of what has lingered long enough, and say whether there was any."""
        held = len(self._lingering)
        while self._lingering and time.monotonic() - self._lingering[0][0] > LINGER_SECONDS:
            self._lingering.popleft()
        return len(self._lingering) < held


@dataclass(frozen=True)
class Reader:
    """Turns a project's files into tables and studies. The same files always give the same."""

    cache: FileCache
    fetch: Fetch

    def source(self, file: File) -> Source:
        """A file with its bytes."""
        return self.cache.once(file, lambda: Source(file.name, self.fetch(file)))

    def logo(self, file: File) -> Logo:
        """Raises `InputError` for a picture that cannot be used."""
        return self.cache.once((Logo, file.digest), lambda: Logo.of(self.source(file)))

    def table(self, given: Inputs | Batch) -> Table:
        """The joined files, with any held-out file's rows under them.

        A batch keeps every row, even a last one that looks like a note.
        """
        if isinstance(given, Batch):
            return self._joined(given.files, given.reading, given.roles.id, keep_rows=True)
        table = self._joined(given.files, given.reading, given.roles.id)
        if not given.proof:
            return table
        reading = replace(given.proof_reading, sheets=given.reading.sheets)
        return self.cache.once(
            (table, given.proof, reading),
            lambda: with_holdout_rows(table, self._joined(given.proof, reading, None)),
        )

    def _joined(
        self,
        files: tuple[File, ...],
        reading: Reading,
        id_name: str | None,
        *,
        keep_rows: bool = False,
    ) -> Table:
        joined_by = id_name if len(files) > 1 else None

        def read() -> Table:
            sources = [Source(file.name, self.fetch(file)) for file in files]
            return read_tables(sources, reading, joined_by, keep_rows=keep_rows)

        return self.cache.once((files, reading, joined_by, keep_rows), read)

    def loaded(self, inputs: Inputs) -> Loaded:
        """The predictions in these files. Raises `InputError` if they cannot be read so."""

        def read() -> Loaded:
            table = self.table(inputs)
            return Loaded(table, predictions_from(table, inputs.roles))

        return self.cache.once(inputs, read)

    def opened(self, project: Project) -> Loaded:
        """A project's data, in the roles that it was saved with.

        Naming every role would silence the doubts, so that is done only if the guesses differ.
        """
        inputs = self._as_saved(project)
        loaded = self.readable(inputs)
        if loaded and loaded.predictions.roles == project.roles:
            return loaded
        return self.loaded(replace(inputs, roles=project.roles))

    def _as_saved(self, project: Project) -> Inputs:
        """Classes or groups that were saved in kana show that the file is not Western text."""
        inputs, roles = project.inputs, project.roles
        saved = repr((roles.positive, roles.negative, roles.where, project.plan.policy.names))
        if inputs.reading.encoding or not re.search("[ぁ-ヿ]", saved):
            return inputs
        if self.table(inputs).layouts[0].encoding != "cp1252":
            return inputs
        return replace(inputs, reading=replace(inputs.reading, encoding="cp932"))

    def readable(self, inputs: Inputs) -> Loaded | None:
        """As `loaded`, but None where that would refuse."""
        try:
            return self.loaded(inputs)
        except InputError:
            return None

    def study(self, project: Project) -> Study:
        """A project's predictions under its plan."""
        return self.opened(project).study(project)
