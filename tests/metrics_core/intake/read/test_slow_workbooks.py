"""A workbook that takes too long is refused, and nothing is left reading it."""

import marshal
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from metrics_core import InputError
from metrics_core.intake.read import workbook
from metrics_core.intake.table import limits
from tests.metrics_core.intake.read.test_refusals import book, read, written

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# The real reader, with a loader that stays in compiled code, where Python heeds no signal.
STUCK = f"""
import runpy, sys, python_calamine

class Stuck:
    def from_filelike(_):
        print("loading", file=sys.stderr, flush=True)
        sum(range(10**10))

python_calamine.CalamineWorkbook = Stuck
runpy.run_path({workbook._READER[-1]!r}, run_name="__main__")
"""


@pytest.fixture
def readers(monkeypatch):
    """Every process that is started."""
    started = []

    class Recorded(subprocess.Popen):
        def __enter__(self):
            started.append(self)
            return self

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def test_a_reader_that_is_stuck_is_ended(readers, monkeypatch):
    monkeypatch.setattr(workbook, "_READER", [sys.executable, "-c", "import time; time.sleep(20)"])
    monkeypatch.setattr(limits, "MAX_WORKBOOK_SECONDS", 2)
    with pytest.raises(InputError, match=r"“file” was not read within .* as CSV"):
        read(written(book))
    assert [reader.returncode for reader in readers] == [-signal.SIGKILL]


@pytest.mark.parametrize("flaw", [{"stray": "CV900001"}, {"text": "x" * 32_000, "rows": 300}])
def test_measuring_counts_towards_the_limit(flaw, readers, monkeypatch):
    monkeypatch.setattr(limits, "MAX_WORKBOOK_SECONDS", 0)
    with pytest.raises(InputError, match="was not read within"):
        read(written(book, **flaw))
    assert not readers


def test_stopping_a_command_ends_the_reader(readers, cutoff, monkeypatch, tmp_path):
    stop = "import os, sys, time; sys.stdin.buffer.read(); os.kill(%d, 15); time.sleep(20)"
    monkeypatch.setattr(workbook, "_READER", [sys.executable, "-c", stop % os.getpid()])
    (tmp_path / "book.xlsx").write_bytes(written(book))
    assert cutoff("evaluate", tmp_path / "book.xlsx").status == 128 + signal.SIGTERM
    assert [reader.returncode for reader in readers] == [-signal.SIGKILL]


@contextmanager
def stuck_reader(seconds):
    request = {"data": b"", "memory": 2**32, "seconds": seconds}
    with subprocess.Popen(
        [sys.executable, "-c", STUCK],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as reader:
        try:
            reader.stdin.write(marshal.dumps(request))
            reader.stdin.close()
            assert reader.stderr.readline() == b"loading\n"
            yield reader
        finally:
            reader.kill()


def test_a_ctrl_c_ends_the_reader_though_a_servers_thread_waits_for_it():
    with stuck_reader(600) as reader:
        os.kill(reader.pid, signal.SIGINT)
        assert reader.wait(20) == -signal.SIGINT


def test_a_reader_that_nobody_waits_for_ends_by_itself():
    with stuck_reader(0) as reader:
        assert reader.wait(20) < 0
