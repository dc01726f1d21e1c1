"""The entry point. It imports next to nothing until a Ctrl-C can be taken quietly."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def main(arguments: list[str] | None = None) -> None:
    """Run `cutoff` with these arguments, by default the process's own."""
    with stopping_cleanly():
        from cutoff_app.cli.app import run

        run(sys.argv[1:] if arguments is None else arguments)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """A signal to stop unwinds the work, so that drafts are removed, and prints no traceback."""
    statuses: list[int] = []

    def stop(number: int, _frame: object) -> None:
        statuses.append(128 + number)
        sys.exit(statuses[0])

    def unraisable(fault: "sys.UnraisableHookArgs") -> None:
        if statuses:  # it came during a finaliser, where Python would print it and carry on
            os._exit(statuses[0])
        hook(fault)

    # One that is ignored, as under nohup, stays so.
    heeded = [one for one in _STOPS if signal.getsignal(one) != signal.SIG_IGN]
    handlers = {one: signal.signal(one, stop) for one in heeded}
    hook, sys.unraisablehook = sys.unraisablehook, unraisable
    try:
        yield
    finally:
        sys.unraisablehook = hook
        for one, handler in handlers.items():
            signal.signal(one, handler)
        if statuses:  # a library that was stopped half way may have raised an error of its own
            sys.exit(statuses[0])
