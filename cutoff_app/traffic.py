"""Exports and uploads give way to other visitors' edits.

Python runs one thread at a time and favours none, so an edit beside long work would take twice as
long. Long work therefore calls `give_way` between its steps.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

QUICK_SECONDS = 0.3
"""A run that has taken longer than this is long work itself."""
PATIENCE_SECONDS = 1.0
"""The longest that one piece of work waits in all, however busy the server is."""
_PAUSE_SECONDS = 0.01


@dataclass(eq=False)
class _Run:
    visitor: object
    begun: float
    is_long: bool = False
    waited: float = 0

    def goes_before(self, other: "_Run") -> bool:
        is_quick = not self.is_long and time.monotonic() - self.begun < QUICK_SECONDS
        return is_quick and other.is_long and self.visitor is not other.visitor


_runs: set[_Run] = set()
_own: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def running(visitor: object) -> Iterator[None]:
    _runs.add(run := _Run(visitor, time.monotonic()))
    token = _own.set(run)
    try:
        yield
    finally:
        _own.reset(token)
        _runs.remove(run)


def expect_long_work() -> None:
    """The rest of this run gives way."""
    if run := _own.get():
        run.is_long = True


def give_way() -> None:
    if (run := _own.get()) is None:
        return
    while run.waited < PATIENCE_SECONDS and any(one.goes_before(run) for one in _runs.copy()):
        time.sleep(_PAUSE_SECONDS)
        run.waited += _PAUSE_SECONDS
