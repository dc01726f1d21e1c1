"""What the store must never delete, and how it bears with other programs that use it."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from cutoff_app.projects import store
from cutoff_app.projects.edits import set_field, set_positive
from cutoff_app.projects.plan_edits import set_cutoff
from cutoff_app.projects.project import File, Inputs
from cutoff_app.projects.store import Limits
from cutoff_app.projects.workspace import Workspace
from metrics_core import InputError
from tests.sessions import (
    LOANS,
    MORE_SCORES,
    OTHER,
    P,
    everything_in,
    reopened,
    saved_store,
    session_on,
)
from tests.support import ROOT, csv_source


def files_in(home):
    return {path.name: path.read_bytes() for path in (home / "files").iterdir()}


def test_a_users_own_files_are_left_whatever_they_are_called(workspace):
    home, session = workspace.disk.folder, session_on(workspace)
    own = {"notes.txt": b"mine", "draft-1234abcd-plan": b"too", File.of(OTHER).digest: OTHER.data}
    for name, data in own.items():
        (home / "files" / name).write_bytes(data)
    Workspace(home).delete(session.head.id)
    assert files_in(home) == own


@pytest.mark.parametrize("restores_a_backup", [False, True])
def test_uploads_outlive_their_database_even_if_sent_again_and_deleted(
    workspace, tmp_path, restores_a_backup
):
    with closing(sqlite3.connect(tmp_path / "backup.sqlite")) as backup:
        workspace.disk._db.backup(backup)
    session_on(workspace)
    shutil.copytree(workspace.disk.folder / "files", (home := tmp_path / "later") / "files")
    if restores_a_backup:
        shutil.copy(tmp_path / "backup.sqlite", home / "projects.sqlite")
    later = Workspace(home)
    later.delete(session_on(later).head.id)
    later.delete(session_on(later, OTHER).head.id)
    assert files_in(home) == {File.of(LOANS).digest: LOANS.data}


_STOPS_MIDWAY = """
import sys
from pathlib import Path
from cutoff_app.projects.workspace import Workspace
from tests.sessions import session_on

def and_stop(*paths, replace=Path.replace):
    if sys.argv[2] == "renamed":
        replace(*paths)
    print(flush=True)
    sys.stdin.read()

Path.replace = and_stop
session_on(Workspace(Path(sys.argv[1])))
"""


@pytest.mark.parametrize("stage", ["drafted", "renamed"])
def test_what_a_killed_server_was_writing_is_cleared_away(workspace, stage):
    home, pipes = workspace.disk.folder, {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", _STOPS_MIDWAY, str(home), stage]
    with subprocess.Popen(command, cwd=ROOT, **pipes) as server:
        server.stdout.readline()
        server.kill()
    assert list(files_in(home).values()) == [LOANS.data]
    Workspace(home)
    assert files_in(home) == {}


def test_a_live_servers_draft_is_left_to_it(workspace, monkeypatch):
    home, seen = workspace.disk.folder, []

    def another_server_starts(_handle):
        Workspace(home)
        seen.extend(files_in(home).values())

    monkeypatch.setattr(os, "fsync", another_server_starts)
    session_on(workspace, OTHER)
    assert (seen, files_in(home)) == ([OTHER.data], {File.of(OTHER).digest: OTHER.data})


def test_a_draft_for_an_edit_that_came_too_late_leaves_nothing(workspace):
    session = session_on(workspace)
    project = replace(session.project, loaded=File.of(OTHER))
    with pytest.raises(store.ConflictError):
        workspace.disk.append(session.head.id, "stale", project, lambda _: OTHER.data)
    assert list(files_in(workspace.disk.folder).values()) == [LOANS.data]


def test_two_visitors_can_upload_the_same_bytes_at_once(workspace, monkeypatch):
    others, fsync = [], os.fsync

    def meanwhile(_handle):
        monkeypatch.setattr(os, "fsync", fsync)
        others.append(session_on(workspace))

    monkeypatch.setattr(os, "fsync", meanwhile)
    first = session_on(workspace)
    assert sorted(workspace.disk.ids()) == sorted([first.head.id, others[0].head.id])
    assert files_in(workspace.disk.folder) == {File.of(LOANS).digest: LOANS.data}


def test_a_project_that_does_not_fit_leaves_none_of_its_files(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.disk.limits = Limits(size=workspace.disk.size() + len(LOANS.data) + len(OTHER.data))
    session = session_on(workspace, LOANS, MORE_SCORES, OTHER)
    assert (workspace.store_of(session.head.id), files_in(tmp_path)) == (workspace.memory, {})


@contextmanager
def held(home, *statements):
    with closing(sqlite3.connect(home / "projects.sqlite", isolation_level=None)) as other:
        for statement in statements:
            other.execute(statement).fetchall()
        yield


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(store, "WAIT_SECONDS", 0.01)


def test_work_done_under_a_lock_reaches_the_disk_whole_without_a_further_change(
    impatient, tmp_path
):
    workspace = Workspace(tmp_path)
    session = session_on(workspace)
    session.apply(set_cutoff("score_a", 0.1))
    with held(tmp_path, "BEGIN IMMEDIATE"):
        with pytest.raises(InputError, match="locked"):
            session.step(-1)
        session.apply(set_cutoff("score_a", 0.2))
        session.apply(set_cutoff("score_a", 0.3))
        assert ("locked" in workspace.fault, "damaged" in workspace.fault) == (True, False)
        session.browser.rename(session.head.id, "Spring")
        link, new = session.share(), session_on(workspace, OTHER)
        workspace.retry()
    workspace.retry()
    later = Workspace(tmp_path)
    assert reopened(later, new.head.id).project == new.project
    again, cutoffs = reopened(later, session.head.id), []
    assert (again.head.name, later.shared(link)) == ("Spring", session.project)
    while again.beside(-1):
        cutoffs.append(again.project.plan.threshold)
        again.step(-1)
    assert cutoffs == [0.3, 0.2, 0.1]


def test_a_server_that_starts_under_a_lock_still_opens_projects(impatient, workspace):
    session = session_on(workspace)
    with held(workspace.disk.folder, "BEGIN IMMEDIATE"):
        assert (
            reopened(Workspace(workspace.disk.folder), session.head.id).project == session.project
        )


def test_a_store_that_cannot_even_be_read_for_a_lock_is_taken_up_afterwards(impatient, tmp_path):
    saved_store(1, tmp_path)
    with held(tmp_path, "BEGIN EXCLUSIVE"):
        workspace = Workspace(tmp_path)
        assert ("locked" in workspace.fault, "damaged" in workspace.fault) == (True, False)
        session = session_on(workspace, OTHER)
    workspace.retry()
    assert workspace.head("1" * 32).name == "Spring book"
    assert reopened(Workspace(tmp_path), session.head.id).project == session.project


def test_a_reader_holds_nothing_up_and_what_was_deleted_goes_when_it_has_done(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(store, "WAIT_SECONDS", 3600)
    workspace = Workspace(tmp_path)
    session = session_on(workspace)
    session.apply(set_field("plan.notes.reasons")("a secret reason"))
    with held(tmp_path, "BEGIN", "SELECT * FROM states"):
        (deleting := threading.Thread(target=workspace.delete, args=[session.head.id])).start()
        deleting.join(20)
        assert not deleting.is_alive()
        assert workspace.head(session.head.id) is None
    workspace.retry()
    assert b"a secret reason" not in everything_in(tmp_path)


def served(home, days=None):
    """As by `streamlit run`, or with 0 days as by `cutoff serve`."""
    limit = {} if days is None else {"CUTOFF_KEEP_DAYS": str(days)}
    return Workspace.from_environment({"CUTOFF_HOME": str(home)} | limit)


@pytest.fixture
def wait(monkeypatch):
    now = time.time()
    return lambda days: monkeypatch.setattr(time, "time", lambda: now + days * 86_400)


@pytest.mark.parametrize(
    ("made_under", "served_under", "kept_for"),
    [(0, None, None), (0, 30, None), (365, None, 365), (30, None, 90), (None, None, 90)],
)
def test_a_project_is_kept_as_long_as_it_was_promised_whoever_serves_it(
    tmp_path, wait, made_under, served_under, kept_for
):
    project_id = session_on(served(tmp_path, made_under)).head.id
    wait((kept_for or 5000) - 1)
    assert served(tmp_path, served_under).head(project_id)
    assert served(tmp_path, served_under).disk.days_kept(project_id) == kept_for
    wait((kept_for or 5000) + 1)
    assert bool(served(tmp_path, served_under).head(project_id)) == (kept_for is None)


def test_a_project_opened_where_work_is_kept_for_good_is_kept_for_good(tmp_path, wait):
    project_id = session_on(served(tmp_path)).head.id
    reopened(served(tmp_path, 0), project_id)
    reopened(served(tmp_path), project_id)
    wait(5000)
    assert served(tmp_path).head(project_id)


def test_only_a_limit_that_was_set_deletes_a_project_of_store_1(tmp_path, wait):
    saved_store(1, tmp_path)
    wait(5000)
    reopened(served(tmp_path), "1" * 32).apply(set_field("plan.notes.owner")("Audit"))
    wait(10_000)
    assert served(tmp_path, "a while").head("1" * 32)
    assert served(tmp_path).disk.days_kept("1" * 32) is None
    assert (served(tmp_path, 90).head("1" * 32), files_in(tmp_path)) == (None, {})


def test_in_memory_no_project_makes_way_for_a_file_that_only_waits():
    workspace, colours = (
        Workspace(),
        csv_source(label=["red", "blue", "green"] * 900, score=[*P] * 9),
    )
    session = session_on(workspace)
    workspace.memory.limits = Limits(size=workspace.memory.size() + len(colours.data) - 1)
    session.open(Inputs(session.take([colours])))
    assert workspace.memory.ids() == [session.head.id]
    session.release()
    session.apply(set_positive("red"))
    assert session.project.inputs.files == (File.of(colours),)
