"""Tables and results, read once for all who have the same bytes, and kept while in use."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cutoff_app.projects.project import Batch, File, Inputs, Project
from cutoff_app.projects.store import Fetch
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
        return Study(self.predictions, project.plan, self.cached, project.inputs.reading)


class _Turn:
    def __init__(self) -> None:
        self.lock = threading.Lock()


class FileCache:
    """Entries go by a digest of the bytes, so a visitor finds only what they could have made."""

    def __init__(self) -> None:
        self._entries: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._turns: WeakValueDictionary[Hashable, _Turn] = WeakValueDictionary()
        self._lock = threading.Lock()
        self._lingering: deque[tuple[float, object]] = deque(maxlen=2)

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        with self._lock:
            turn = self._turns.setdefault(key, _Turn())
        with turn.lock:
            if (found := self._entries.get(key)) is None:
                found = self._entries[key] = make()
        entry: T = found
        return entry

    def table(
        self,
        files: tuple[File, ...],
        reading: Reading,
        id_name: str | None,
        fetch: Fetch,
        *,
        keep_rows: bool = False,
    ) -> Table:
        joined_by = id_name if len(files) > 1 else None

        def read() -> Table:
            sources = [Source(file.name, fetch(file)) for file in files]
            return read_tables(sources, reading, joined_by, keep_rows=keep_rows)

        return self._once((files, reading, joined_by, keep_rows), read)

    def whole(self, inputs: Inputs, fetch: Fetch) -> Table:
        """The joined files, with any later file's rows under them."""
        table = self.table(inputs.files, inputs.reading, inputs.roles.id, fetch)
        if not inputs.proof:
            return table
        return self._once(
            (table, inputs.proof),
            lambda: with_holdout_rows(table, self.table(inputs.proof, Reading(), None, fetch)),
        )

    def loaded(self, inputs: Inputs, fetch: Fetch) -> Loaded:
        def read() -> Loaded:
            table = self.whole(inputs, fetch)
            return Loaded(table, predictions_from(table, inputs.roles))

        return self._once(inputs, read)

    def linger(self, entry: object) -> None:
        """Keep an entry for a while, though nobody uses it."""
        self._lingering.append((time.monotonic(), entry))

    def tidy(self) -> bool:
        """Whether anything was let go."""
        held = len(self._lingering)
        while self._lingering and time.monotonic() - self._lingering[0][0] > LINGER_SECONDS:
            self._lingering.popleft()
        return len(self._lingering) < held


@dataclass(frozen=True)
class Reader:
    """Turns a project's files into tables and studies. The same files always give the same."""

    cache: FileCache
    fetch: Fetch

    def table(self, given: Inputs | Batch) -> Table:
        """A batch keeps every row, even a last one that looks like a note."""
        if isinstance(given, Inputs):
            return self.cache.whole(given, self.fetch)
        files, reading, id_name = given.files, given.reading, given.roles.id
        return self.cache.table(files, reading, id_name, self.fetch, keep_rows=True)

    def loaded(self, inputs: Inputs) -> Loaded:
        """The predictions in these files. Raises `InputError` if they cannot be read so."""
        return self.cache.loaded(inputs, self.fetch)

    def opened(self, project: Project) -> Loaded:
        """A project's data. Read as the user asked it keeps its doubts, so that is tried first."""
        loaded = self.readable(project.inputs)
        if loaded and loaded.predictions.roles == project.roles:
            return loaded
        return self.loaded(replace(project.inputs, roles=project.roles))

    def readable(self, inputs: Inputs) -> Loaded | None:
        """As `loaded`, but None where that would refuse."""
        try:
            return self.loaded(inputs)
        except InputError:
            return None

    def study(self, project: Project) -> Study:
        """A project's predictions under its plan."""
        loaded = self.opened(project)
        return loaded.study(project)
