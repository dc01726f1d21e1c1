"""The one allowance of time that all the searches for a policy share."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
SECONDS = 60
_SOLVER = "policy solver"


class TimeLimit:
    """A time limit. A search checks it between steps, and keeps its best so far once it is spent.

    `on_step` is told what is being done, as a message.
    """

    def __init__(
        self,
        seconds: float = SECONDS,
        *,
        on_step: Callable[[str], None] = lambda _: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.on_step, self._clock, self._end = on_step, clock, clock() + seconds

    @property
    def left(self) -> float:
        return max(self._end - self._clock(), 0)

    @property
    def is_spent(self) -> bool:
        return not self.left


_IN_FORCE: ContextVar[TimeLimit | None] = ContextVar("time_limit", default=None)


@contextmanager
def time_limited(time_limit: TimeLimit | None = None) -> Iterator[TimeLimit]:
    """Every search within shares one time limit: this one, that in force, or a new one."""
    time_limit = time_limit or _IN_FORCE.get() or TimeLimit()
    token = _IN_FORCE.set(time_limit)
    try:
        yield time_limit
    finally:
        _IN_FORCE.reset(token)


def interruptibly(work: Callable[[], T]) -> T:
    """Run `work` so that Ctrl-C is heeded even while it is in compiled code."""
    if threading.current_thread() is not threading.main_thread():
        return work()
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=run, name=_SOLVER, daemon=True).start()
    while not result.done():
        wait([result], timeout=0.1)  # on Windows, no signal ends a wait
    return result.result()


def is_solving() -> bool:
    """Whether work that was interrupted is still running."""
    return any(thread.name == _SOLVER for thread in threading.enumerate())
