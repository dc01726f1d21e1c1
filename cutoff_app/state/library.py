"""Tables and results, read once for all who have the same bytes, and kept while in use."""

import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar
from weakref import WeakValueDictionary

from cutoff_app.state.project import File, Inputs
from cutoff_app.state.store import Fetch
from cutoff_app.traffic import give_way
from metrics_core.intake import (
    Predictions,
    Reading,
    Source,
    Table,
    predictions_from,
    read_tables,
    with_holdout_rows,
)
from metrics_core.study.cache import Cache

P = ParamSpec("P")
T = TypeVar("T")
LINGER_SECONDS = 45
"""The latest data outlasts its last visitor by this long, so that a reload finds it."""


class _Results(Cache):
    """Every large piece of work passes through here, so it is where long work gives way."""

    def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        give_way()
        return super().__call__(work, *args, **kwargs)


@dataclass(frozen=True, eq=False)
class Loaded:
    table: Table
    """As it was read, before any roles."""
    predictions: Predictions
    cached: Cache = field(default_factory=_Results)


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
        give_way()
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
        self._lingering.append((time.monotonic(), entry))

    def tidy(self) -> bool:
        """Whether anything was let go."""
        held = len(self._lingering)
        while self._lingering and time.monotonic() - self._lingering[0][0] > LINGER_SECONDS:
            self._lingering.popleft()
        return len(self._lingering) < held
