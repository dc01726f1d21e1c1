"""Writing files, and printing to a console that lacks some signs."""

import io
import os
import signal
import stat
import sys
from pathlib import Path

import pytest

from metrics_core import Study
from metrics_core.base import write_file
from tests.support import INPUTS

CLEAN = INPUTS / "clean.csv"


@pytest.fixture
def no_work(monkeypatch):
    monkeypatch.setattr(Study, "read", lambda *_, **__: pytest.fail("The file was read."))


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_a_folder_that_cannot_be_written_is_refused_before_the_work(
    cutoff, tmp_path, monkeypatch, no_work
):
    opened = Path.open

    def denied(path, *arguments):  # root may write to a folder of any mode
        if path.parent == tmp_path:
            raise PermissionError(13, "Permission denied")
        return opened(path, *arguments)

    monkeypatch.setattr(Path, "open", denied)
    result = cutoff("evaluate", CLEAN, "--save", tmp_path / "d.json")
    assert (result.status, "d.json”: Permission denied" in result.err) == (2, True)


def test_a_name_too_long_is_refused_before_the_work(cutoff, tmp_path, no_work):
    result = cutoff("evaluate", CLEAN, "--save", tmp_path / ("d" * 300))
    assert (result.status, result.err.startswith("Cannot write")) == (2, True)


def test_a_read_only_file_is_refused_before_the_work(cutoff, tmp_path, no_work):
    (tmp_path / "d.json").write_text("signed off")
    (tmp_path / "d.json").chmod(0o444)
    result = cutoff("evaluate", CLEAN, "--save", tmp_path / "d.json")
    assert (result.status, "read-only" in result.err) == (2, True)
    assert contents(tmp_path) == {"d.json": "signed off"}


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_during_the_write_leaves_the_old_file_and_no_draft(
    stop, cutoff, tmp_path, monkeypatch
):
    number, seen = signal.Signals[stop], []

    def stopped(_):
        seen.extend(tmp_path.iterdir())
        signal.raise_signal(number)

    (tmp_path / "d.json").write_text("before")
    monkeypatch.setattr(os, "fsync", stopped)
    result = cutoff("evaluate", CLEAN, "--save", tmp_path / "d.json")
    assert (result.status, result.err, len(seen)) == (128 + number, "", 2)
    assert contents(tmp_path) == {"d.json": "before"}


def test_a_draft_is_made_in_the_folder_whose_permissions_it_should_have(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(os, "fsync", lambda _: seen.extend(tmp_path.rglob("*")))
    write_file(tmp_path / "new.csv", b"a")
    (tmp_path / "plain.csv").write_bytes(b"a")
    assert [draft.parent for draft in seen] == [tmp_path]
    assert (tmp_path / "new.csv").stat().st_mode == (tmp_path / "plain.csv").stat().st_mode


def test_a_private_file_stays_private_even_as_a_draft(tmp_path, monkeypatch):
    modes, target = [], tmp_path / "list.csv"
    target.touch(0o600)
    monkeypatch.setattr(os, "fsync", lambda draft: modes.append(os.fstat(draft).st_mode))
    write_file(target, b"a")
    assert [stat.S_IMODE(mode) for mode in (*modes, target.stat().st_mode)] == [0o600, 0o600]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "latest.csv").symlink_to(tmp_path / "may.csv")
    write_file(tmp_path / "latest.csv", b"a")
    assert (tmp_path / "latest.csv").is_symlink()
    assert (tmp_path / "may.csv").read_bytes() == b"a"


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "cp932", "ascii"])
def test_a_loss_keeps_its_minus_in_any_console(encoding, cutoff, monkeypatch):
    arguments = ("evaluate", CLEAN, "--threshold", 0.5, "--payoff", "tp=-1,fp=-1,fn=-1,tn=-1")
    loss = f"{cutoff(*arguments, '--json').json['data']['rows_used']:,}"
    console = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", console)
    assert cutoff(*arguments).status == 0
    printed = console.buffer.getvalue().decode(encoding).replace("－", "-")  # cp932 has a wide one
    assert f"-{loss}" in printed
    assert "?" not in printed
