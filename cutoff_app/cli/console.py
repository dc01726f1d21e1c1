"""The terminal: a line that says what a slow command is doing, errors, and signs that it may lack.

A pipe or a log gets no progress line.
"""

import codecs
import io
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from metrics_core.base import msg, say, spoken

QUIET_SECONDS = 1.0
_TICK_SECONDS = 0.2


class _Line:
    def __init__(self) -> None:
        self.steps: list[str] = []
        """What is being done, the innermost last."""
        self.lock = threading.RLock()
        self._width = 0

    def draw(self, text: str) -> None:
        from rich.cells import cell_len, set_cell_size

        # A line that wrapped could not be rubbed out.
        room = shutil.get_terminal_size().columns - 1
        self._width = min(max(self._width, cell_len(text)), room)
        print("\r" + set_cell_size(text, self._width), end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
            self._width = 0


_LINE = _Line()


@contextmanager
def showing_progress() -> Iterator[None]:
    """From the first second on, show the current step and the time taken."""
    done, started, language = threading.Event(), time.monotonic(), spoken()

    def tick() -> None:
        while not done.wait(_TICK_SECONDS):
            seconds = time.monotonic() - started
            with _LINE.lock:
                if _LINE.steps and seconds >= QUIET_SECONDS and not done.is_set():
                    line = msg("{step} {seconds} s", step=_LINE.steps[-1], seconds=int(seconds))
                    _LINE.draw(say(line, language))

    if sys.stderr and sys.stderr.isatty():
        threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        with paused():
            done.set()


@contextmanager
def doing(step: str | None) -> Iterator[None]:
    """Name a step. Outside every step the line is blank."""
    with _LINE.lock:
        _LINE.steps += [step] if step else []
    try:
        yield
    finally:
        with paused():
            if step:
                _LINE.steps.pop()


def now_doing(step: str) -> None:
    """Rename the innermost step."""
    with _LINE.lock:
        _LINE.steps[-1:] = [step] if _LINE.steps else []


@contextmanager
def paused() -> Iterator[None]:
    """Take the line away while something else is printed."""
    with _LINE.lock:
        _LINE.clear()
        yield


@paused()
def warn(line: str) -> None:
    """Print to standard error, apart from the results."""
    print(say(line), file=sys.stderr)


# fmt: off
_PLAIN = {
    "−": "-", "–": "-", "—": "-", "≥": ">=", "≤": "<=", "≠": "!=", "≈": "~", "±": "+/-", "×": "x",
    "→": "->", "←": "<-", "∞": "inf", "…": "...", "·": "-", "“": '"', "”": '"', "‘": "'", "’": "'",
    "\N{NO-BREAK SPACE}": " ", "\N{NARROW NO-BREAK SPACE}": " ", "\N{THIN SPACE}": " ",
}
# fmt: on


def _in_plain_signs(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    lacking = error.object[error.start : error.end]
    return "".join(_PLAIN.get(sign, "?") for sign in lacking), error.end


def use_plain_signs_where_needed() -> None:
    """So that a loss keeps its minus in cp1252, where it would otherwise read "?500"."""
    codecs.register_error("plain_signs", _in_plain_signs)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plain_signs")
