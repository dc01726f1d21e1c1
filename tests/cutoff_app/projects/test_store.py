import errno
import gc
import os
import sqlite3
import stat
import threading
import time
import weakref
from dataclasses import replace
from functools import partial

import pytest

from cutoff_app.projects import cache
from cutoff_app.projects.edits import set_field
from cutoff_app.projects.plan_edits import set_cutoff
from cutoff_app.projects.project import File, Inputs
from cutoff_app.projects.session import Session
from cutoff_app.projects.starting import from_files
from cutoff_app.projects.store import ConflictError, Limits, Store, unstored
from cutoff_app.projects.workspace import Workspace
from metrics_core import InputError
from tests.sessions import (
    LOANS,
    MORE_SCORES,
    OTHER,
    OTHER_KEY,
    P,
    everything_in,
    reopened,
    saved_store,
    session_on,
)
from tests.support import csv_source


def test_a_project_outlives_its_server_with_its_history(workspace):
    session = session_on(workspace)
    start = session.project
    session.apply(set_cutoff("score_a", 0.3))
    later = reopened(Workspace(workspace.disk.folder), session.head.id)
    assert later.study.point.flagged == (P.round(4) >= 0.3).sum()
    later.step(-1)
    assert later.project == start


def test_the_store_is_its_owners_alone(workspace):
    session = session_on(workspace)
    paths = [workspace.disk.folder, *workspace.disk.folder.rglob("*")]
    assert len(paths) >= 4
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert len(bytes.fromhex(session.head.id)) == 16


def test_two_tabs_keep_both_their_changes_and_each_is_told(workspace):
    one = session_on(workspace)
    other = reopened(Workspace(workspace.disk.folder), one.head.id)
    stale = other.head
    one.apply(set_cutoff("score_a", 0.3))
    with pytest.raises(ConflictError):
        workspace.disk.append(stale.id, stale.revision, stale.project, workspace.data)
    other.apply(set_field("plan.notes.owner")("Risk"))
    assert (one.refresh(), one.refresh()) == (True, False)
    assert (one.project.plan.threshold, one.project.plan.notes.owner) == (0.3, "Risk")


def test_deleting_removes_the_bytes_unless_another_project_has_them(workspace):
    one, twin = session_on(workspace), session_on(workspace)
    one.apply(set_field("plan.notes.reasons")("a secret reason"))
    link = workspace.disk.share(one.head.id, one.project)
    workspace.delete(one.head.id)
    assert (workspace.head(one.head.id), workspace.shared(link)) == (None, None)
    assert b"a secret reason" not in everything_in(workspace.disk.folder)
    assert LOANS.data in everything_in(workspace.disk.folder)
    workspace.delete(twin.head.id)
    assert b"L299" not in everything_in(workspace.disk.folder)


def test_a_link_shows_the_moment_it_was_made_until_it_is_withdrawn(workspace):
    session = session_on(workspace)
    link, then = workspace.disk.share(session.head.id, session.project), session.project
    session.apply(set_cutoff("score_a", 0.3))
    assert (workspace.shared(link), workspace.head(link), workspace.shared(session.head.id)) == (
        then,
        None,
        None,
    )
    workspace.disk.withdraw("someone else", link)
    assert workspace.shared(link) == then
    workspace.disk.withdraw(session.head.id, link)
    assert workspace.shared(link) is None


def test_looking_stores_nothing_until_something_changes(workspace, tmp_path):
    (served := tmp_path / "served.csv").write_bytes(LOANS.data)
    session = Session(workspace)
    session.show(unstored(from_files(Inputs((workspace.local_file(served),)), session.reader)))
    session.apply(set_field("plan.notes.owner")(""))
    assert (session.head.id, b"L299" in everything_in(workspace.disk.folder)) == ("", False)
    session.apply(set_field("plan.notes.owner")("Risk"))
    served.write_bytes(OTHER.data)
    assert len(reopened(Workspace(workspace.disk.folder), session.head.id).study.data.models) == 2


def test_a_served_file_that_has_changed_is_never_taken_for_the_old_one(workspace, tmp_path):
    (served := tmp_path / "served.csv").write_bytes(LOANS.data)
    old = workspace.local_file(served)
    served.write_bytes(OTHER.data)
    with pytest.raises(InputError, match="changed or removed"):
        workspace.data(old)
    assert workspace.data(workspace.local_file(served)) == OTHER.data


def test_a_full_disk_moves_work_to_memory_and_back(workspace, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        session = session_on(workspace)
        session.apply(set_cutoff("score_a", 0.3))
        assert workspace.store_of(session.head.id) is workspace.memory
        assert "full" in workspace.fault
    session.apply(set_field("plan.notes.owner")("Risk"))
    plan = reopened(Workspace(workspace.disk.folder), session.head.id).study.plan
    assert (plan.threshold, plan.notes.owner) == (0.3, "Risk")


def test_others_can_edit_and_delete_while_an_upload_is_being_written(workspace, monkeypatch):
    editing, deleting, held_up = session_on(workspace), session_on(workspace), []

    def meanwhile(_handle):
        for work in (
            partial(editing.apply, set_field("plan.notes.owner")("Risk")),
            partial(workspace.delete, deleting.head.id),
        ):
            (other := threading.Thread(target=work)).start()
            other.join(5)
            held_up.append(other.is_alive())

    monkeypatch.setattr(os, "fsync", meanwhile)
    uploading = session_on(workspace, OTHER)
    assert held_up == [False, False]
    assert workspace.head(editing.head.id).project.plan.notes.owner == "Risk"
    assert workspace.disk.data(uploading.project.inputs.files[0].digest) == OTHER.data


def test_a_table_that_is_refused_leaves_nothing_on_the_disk_once_it_is_cancelled(workspace):
    session = session_on(
        workspace, csv_source("words.csv", tree=["Ash", "Oak"], town=["Oslo", "Rome"])
    )
    assert session.question.table is not None
    session.drop_question()
    assert list((workspace.disk.folder / "files").iterdir()) == []
    assert b"words.csv" not in everything_in(workspace.disk.folder)


def test_a_database_that_fills_up_midway_loses_no_edit(workspace):
    session = session_on(workspace)
    workspace.disk._db.execute("PRAGMA max_page_count = 1")
    session.apply(set_field("plan.notes.reasons")("long " * 4000))
    assert "full" in workspace.fault
    assert workspace.head(session.head.id).project.plan.notes.reasons.startswith("long")


def test_a_store_that_fails_under_an_open_project_leaves_it_in_memory(workspace):
    session = session_on(workspace)
    session.apply(set_cutoff("score_a", 0.3))
    workspace.disk._db.execute("ALTER TABLE projects RENAME TO lost")
    session.refresh()
    session.apply(set_field("plan.notes.owner")("Risk"))
    assert (
        "damaged" in workspace.fault,
        workspace.head(session.head.id).project.plan.threshold,
    ) == (
        True,
        0.3,
    )


def spoil_folder(home):
    home.write_text("a file stands where the folder should")


def spoil_database(home):
    home.mkdir()
    (home / "projects.sqlite").write_bytes(b"not a database" * 100)


def spoil_version(home):
    home.mkdir()
    sqlite3.connect(home / "projects.sqlite").execute("PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("spoil", "says"),
    [(spoil_folder, "cannot be written"), (spoil_database, "damaged"), (spoil_version, "newer")],
)
def test_a_store_that_cannot_be_used_is_named_and_left_alone(tmp_path, spoil, says):
    spoil(tmp_path / "home")
    before = everything_in(tmp_path)
    workspace = Workspace(tmp_path / "home")
    session_on(workspace).apply(set_cutoff("score_a", 0.3))
    assert says in workspace.fault
    assert everything_in(tmp_path) == before


def test_a_damaged_project_or_file_is_named(workspace):
    session, home = session_on(workspace), workspace.disk.folder
    (home / "files" / File.of(LOANS).digest).write_bytes(LOANS.data[:-9])
    with pytest.raises(InputError, match="missing or damaged"):
        reopened(Workspace(home), session.head.id)
    session_on(workspace)
    assert reopened(Workspace(home), session.head.id).project == session.project
    workspace.disk._db.execute("UPDATE states SET body = substr(body, 1, 99)")
    with pytest.raises(InputError, match="damaged"):
        workspace.head(session.head.id)


def test_at_its_cap_a_disk_takes_no_more_and_memory_drops_the_oldest(tmp_path):
    room = Store(None, Limits()).size() + len(LOANS.data) + 5000
    on_disk, in_memory = Workspace(tmp_path, Limits(size=room)), Workspace()
    in_memory.memory.limits = Limits(size=room)
    first, second = session_on(on_disk), session_on(on_disk, LOANS, MORE_SCORES, OTHER)
    stores = [on_disk.store_of(session.head.id) for session in (first, second)]
    assert (stores, "size cap" in on_disk.fault) == ([on_disk.disk, on_disk.memory], True)
    first, second = session_on(in_memory), session_on(in_memory, OTHER)
    assert [bool(in_memory.head(session.head.id)) for session in (first, second)] == [False, True]


def test_a_project_goes_when_it_has_been_unused_too_long(tmp_path, monkeypatch):
    workspace = Workspace.from_environment({"CUTOFF_HOME": str(tmp_path), "CUTOFF_KEEP_DAYS": "30"})
    old, used, now = session_on(workspace), session_on(workspace, OTHER), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 29 * 86_400)
    workspace.disk.touch(used.head.id)
    monkeypatch.setattr(time, "time", lambda: now + 31 * 86_400)
    workspace.tidy()
    assert [bool(workspace.head(session.head.id)) for session in (old, used)] == [False, True]
    assert b"L299" not in everything_in(tmp_path)


def test_with_no_home_nothing_is_written():
    assert Workspace.from_environment({}).disk is None


def test_visitors_share_what_they_read_and_it_goes_when_they_do(workspace, monkeypatch):
    one, other = session_on(workspace), session_on(workspace)
    assert one.study.predictions is other.study.predictions
    table = weakref.ref(one.study.predictions.table)
    monkeypatch.setattr(cache, "LINGER_SECONDS", -1)
    for session, is_held in ((one, True), (other, False)):
        session.release()
        workspace.cache.tidy()
        gc.collect()
        assert (table() is not None) == is_held
    assert one.study.point.flagged > 0


def test_a_later_release_that_guesses_otherwise_opens_the_same_roles(workspace):
    session = session_on(workspace)
    kept = replace(session.project.roles, scores=session.project.roles.scores[:1])
    assert session.reader.study(replace(session.project, roles=kept)).predictions.roles == kept


def test_store_version_1_opens_whole(tmp_path):
    saved_store(1, tmp_path)
    workspace = Workspace(tmp_path)
    session = reopened(workspace, "1" * 32)
    plan = session.project.plan
    assert (session.head.name, plan.threshold, plan.notes.owner) == ("Spring book", 0.3, "Risk")
    assert (plan.tiers.edges, plan.money.margin) == ((0.1, 0.3), 0.2)
    assert session.study.point.flagged == (P.round(4) >= 0.3).sum()
    assert workspace.shared("2" * 32) == session.project
    session.step(-1)
    assert session.project.plan.notes.owner == ""


def test_a_store_of_version_1_is_brought_to_the_tables_of_a_new_one(workspace, tmp_path):
    saved_store(1, tmp_path / "old")
    query = "SELECT sql FROM sqlite_master ORDER BY name"
    old = Workspace(tmp_path / "old").disk
    assert (old._all(query), old._one("PRAGMA user_version")) == (workspace.disk._all(query), 2)


def test_store_version_2_opens_whole(tmp_path, monkeypatch):
    saved_store(2, tmp_path)
    monkeypatch.setattr(time, "time", lambda: 1.8e9)
    workspace = Workspace(tmp_path, Limits(days=10))
    session = reopened(workspace, "1" * 32)
    assert (session.head.name, session.project.plan.threshold) == ("Spring book", 0.3)
    assert session.study.point.flagged == (P.round(4) >= 0.3).sum()
    assert workspace.shared("2" * 32) == session.project
    assert [workspace.disk.days_kept(digit * 32) for digit in "13"] == [None, 30]
    assert reopened(workspace, "3" * 32).head.id == ""
    session.resume("4" * 32)
    assert (session.question.amends, session.question.inputs.roles.label) == (True, "balance")
    owner = Session(workspace, OTHER_KEY).browser
    for entry in owner.entries():
        owner.delete(entry.id)
    assert [path.read_bytes() for path in (tmp_path / "files").iterdir()] == [OTHER.data]
