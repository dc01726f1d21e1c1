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

from cutoff_app.state import library
from cutoff_app.state.blobs import Folder
from cutoff_app.state.desk import Desk
from cutoff_app.state.keeper import Keeper
from cutoff_app.state.project import File, Inputs
from cutoff_app.state.starting import from_files
from cutoff_app.state.store import ConflictError, Limits, Store, unstored
from metrics_core import InputError
from metrics_core.study.edits.rules import SetCutoff
from metrics_core.study.edits.words import SetNote
from tests.desks import (
    LOANS,
    MORE_SCORES,
    OTHER,
    OTHER_KEY,
    P,
    desk_on,
    everything_in,
    reopened,
    saved_store,
)
from tests.support import csv_source


def test_a_project_outlives_its_server_with_its_history(keeper):
    desk = desk_on(keeper)
    start = desk.project
    desk.apply(SetCutoff("score_a", 0.3))
    later = reopened(Keeper(keeper.disk.folder), desk.head.id)
    assert later.study.point.flagged == (P.round(4) >= 0.3).sum()
    later.step(-1)
    assert later.project == start


def test_the_store_is_its_owners_alone(keeper):
    desk = desk_on(keeper)
    paths = [keeper.disk.folder, *keeper.disk.folder.rglob("*")]
    assert len(paths) >= 4
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    assert len(bytes.fromhex(desk.head.id)) == 16


def test_two_tabs_keep_both_their_changes_and_each_is_told(keeper):
    one = desk_on(keeper)
    other = reopened(Keeper(keeper.disk.folder), one.head.id)
    stale = other.head
    one.apply(SetCutoff("score_a", 0.3))
    with pytest.raises(ConflictError):
        keeper.disk.append(stale.id, stale.revision, stale.project, keeper.data)
    other.apply(SetNote("owner", "Risk"))
    assert (one.refresh(), one.refresh()) == (True, False)
    assert (one.project.plan.threshold, one.project.plan.notes.owner) == (0.3, "Risk")


def test_deleting_removes_the_bytes_unless_another_project_has_them(keeper):
    one, twin = desk_on(keeper), desk_on(keeper)
    one.apply(SetNote("reasons", "a secret reason"))
    link = keeper.disk.share(one.head.id, one.project)
    keeper.delete(one.head.id)
    assert (keeper.head(one.head.id), keeper.shared(link)) == (None, None)
    assert b"a secret reason" not in everything_in(keeper.disk.folder)
    assert LOANS.data in everything_in(keeper.disk.folder)
    keeper.delete(twin.head.id)
    assert b"L299" not in everything_in(keeper.disk.folder)


def test_a_link_shows_the_moment_it_was_made_until_it_is_withdrawn(keeper):
    desk = desk_on(keeper)
    link, then = keeper.disk.share(desk.head.id, desk.project), desk.project
    desk.apply(SetCutoff("score_a", 0.3))
    assert (keeper.shared(link), keeper.head(link), keeper.shared(desk.head.id)) == (
        then,
        None,
        None,
    )
    keeper.disk.withdraw("someone else", link)
    assert keeper.shared(link) == then
    keeper.disk.withdraw(desk.head.id, link)
    assert keeper.shared(link) is None


def test_looking_stores_nothing_until_something_changes(keeper, tmp_path):
    (served := tmp_path / "served.csv").write_bytes(LOANS.data)
    desk = Desk(keeper)
    desk.show(unstored(from_files(Inputs((keeper.local_file(served),)), desk.reader)))
    desk.apply(SetNote("owner", ""))
    assert (desk.head.id, b"L299" in everything_in(keeper.disk.folder)) == ("", False)
    desk.apply(SetNote("owner", "Risk"))
    served.write_bytes(OTHER.data)
    assert len(reopened(Keeper(keeper.disk.folder), desk.head.id).study.data.models) == 2


def test_a_served_file_that_has_changed_is_never_taken_for_the_old_one(keeper, tmp_path):
    (served := tmp_path / "served.csv").write_bytes(LOANS.data)
    old = keeper.local_file(served)
    served.write_bytes(OTHER.data)
    with pytest.raises(InputError, match="changed or removed"):
        keeper.data(old)
    assert keeper.data(keeper.local_file(served)) == OTHER.data


def test_a_full_disk_moves_work_to_memory_and_back(keeper, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "__setitem__", full)
        desk = desk_on(keeper)
        desk.apply(SetCutoff("score_a", 0.3))
        assert keeper.store_of(desk.head.id) is keeper.memory
        assert "full" in keeper.fault
    desk.apply(SetNote("owner", "Risk"))
    plan = reopened(Keeper(keeper.disk.folder), desk.head.id).study.plan
    assert (plan.threshold, plan.notes.owner) == (0.3, "Risk")


def test_others_can_edit_and_delete_while_an_upload_is_being_written(keeper, monkeypatch):
    editing, deleting, held_up = desk_on(keeper), desk_on(keeper), []

    def meanwhile(_handle):
        for work in (
            partial(editing.apply, SetNote("owner", "Risk")),
            partial(keeper.delete, deleting.head.id),
        ):
            (other := threading.Thread(target=work)).start()
            other.join(5)
            held_up.append(other.is_alive())

    monkeypatch.setattr(os, "fsync", meanwhile)
    uploading = desk_on(keeper, OTHER)
    assert held_up == [False, False]
    assert keeper.head(editing.head.id).project.plan.notes.owner == "Risk"
    assert keeper.disk.data(uploading.project.inputs.files[0].digest) == OTHER.data


def test_a_table_that_is_refused_leaves_nothing_on_the_disk_once_it_is_cancelled(keeper):
    desk = desk_on(keeper, csv_source("words.csv", tree=["Ash", "Oak"], town=["Oslo", "Rome"]))
    assert desk.question.table is not None
    desk.drop_question()
    assert list((keeper.disk.folder / "files").iterdir()) == []
    assert b"words.csv" not in everything_in(keeper.disk.folder)


def test_a_database_that_fills_up_midway_loses_no_edit(keeper):
    desk = desk_on(keeper)
    keeper.disk._db.execute("PRAGMA max_page_count = 1")
    desk.apply(SetNote("reasons", "long " * 4000))
    assert "full" in keeper.fault
    assert keeper.head(desk.head.id).project.plan.notes.reasons.startswith("long")


def test_a_store_that_fails_under_an_open_project_leaves_it_in_memory(keeper):
    desk = desk_on(keeper)
    desk.apply(SetCutoff("score_a", 0.3))
    keeper.disk._db.execute("ALTER TABLE projects RENAME TO lost")
    desk.refresh()
    desk.apply(SetNote("owner", "Risk"))
    assert ("damaged" in keeper.fault, keeper.head(desk.head.id).project.plan.threshold) == (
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
    keeper = Keeper(tmp_path / "home")
    desk_on(keeper).apply(SetCutoff("score_a", 0.3))
    assert says in keeper.fault
    assert everything_in(tmp_path) == before


def test_a_damaged_project_or_file_is_named(keeper):
    desk, home = desk_on(keeper), keeper.disk.folder
    (home / "files" / File.of(LOANS).digest).write_bytes(LOANS.data[:-9])
    with pytest.raises(InputError, match="missing or damaged"):
        reopened(Keeper(home), desk.head.id)
    desk_on(keeper)
    assert reopened(Keeper(home), desk.head.id).project == desk.project
    keeper.disk._db.execute("UPDATE states SET body = substr(body, 1, 99)")
    with pytest.raises(InputError, match="damaged"):
        keeper.head(desk.head.id)


def test_at_its_cap_a_disk_takes_no_more_and_memory_drops_the_oldest(tmp_path):
    room = Store(None, Limits()).size() + len(LOANS.data) + 5000
    on_disk, in_memory = Keeper(tmp_path, Limits(size=room)), Keeper()
    in_memory.memory.limits = Limits(size=room)
    first, second = desk_on(on_disk), desk_on(on_disk, LOANS, MORE_SCORES, OTHER)
    stores = [on_disk.store_of(desk.head.id) for desk in (first, second)]
    assert (stores, "size cap" in on_disk.fault) == ([on_disk.disk, on_disk.memory], True)
    first, second = desk_on(in_memory), desk_on(in_memory, OTHER)
    assert [bool(in_memory.head(desk.head.id)) for desk in (first, second)] == [False, True]


def test_a_project_goes_when_it_has_been_unused_too_long(tmp_path, monkeypatch):
    keeper = Keeper.from_environment({"CUTOFF_HOME": str(tmp_path), "CUTOFF_KEEP_DAYS": "30"})
    old, used, now = desk_on(keeper), desk_on(keeper, OTHER), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 29 * 86_400)
    keeper.disk.touch(used.head.id)
    monkeypatch.setattr(time, "time", lambda: now + 31 * 86_400)
    keeper.tidy()
    assert [bool(keeper.head(desk.head.id)) for desk in (old, used)] == [False, True]
    assert b"L299" not in everything_in(tmp_path)


def test_with_no_home_nothing_is_written():
    assert Keeper.from_environment({}).disk is None


def test_visitors_share_what_they_read_and_it_goes_when_they_do(keeper, monkeypatch):
    one, other = desk_on(keeper), desk_on(keeper)
    assert one.study.predictions is other.study.predictions
    table = weakref.ref(one.study.predictions.table)
    monkeypatch.setattr(library, "LINGER_SECONDS", -1)
    for desk, is_held in ((one, True), (other, False)):
        desk.release()
        keeper.library.tidy()
        gc.collect()
        assert (table() is not None) == is_held
    assert one.study.point.flagged > 0


def test_a_later_release_that_guesses_otherwise_opens_the_same_roles(keeper):
    desk = desk_on(keeper)
    settled = replace(desk.project.roles, scores=desk.project.roles.scores[:1])
    assert desk.reader.study(replace(desk.project, roles=settled)).predictions.roles == settled


def test_store_version_1_opens_whole(tmp_path):
    saved_store(1, tmp_path)
    keeper = Keeper(tmp_path)
    desk = reopened(keeper, "1" * 32)
    plan = desk.project.plan
    assert (desk.head.name, plan.threshold, plan.notes.owner) == ("Spring book", 0.3, "Risk")
    assert (plan.tiers.edges, plan.assumptions.money.margin) == ((0.1, 0.3), 0.2)
    assert desk.study.point.flagged == (P.round(4) >= 0.3).sum()
    assert keeper.shared("2" * 32) == desk.project
    desk.step(-1)
    assert desk.project.plan.notes.owner == ""


def test_a_store_of_version_1_is_brought_to_the_tables_of_a_new_one(keeper, tmp_path):
    saved_store(1, tmp_path / "old")
    query = "SELECT sql FROM sqlite_master ORDER BY name"
    old = Keeper(tmp_path / "old").disk
    assert (old._all(query), old._one("PRAGMA user_version")) == (keeper.disk._all(query), 2)


def test_store_version_2_opens_whole(tmp_path, monkeypatch):
    saved_store(2, tmp_path)
    monkeypatch.setattr(time, "time", lambda: 1.8e9)
    keeper = Keeper(tmp_path, Limits(days=10))
    desk = reopened(keeper, "1" * 32)
    assert (desk.head.name, desk.project.plan.threshold) == ("Spring book", 0.3)
    assert desk.study.point.flagged == (P.round(4) >= 0.3).sum()
    assert keeper.shared("2" * 32) == desk.project
    assert [keeper.disk.days_kept(digit * 32) for digit in "13"] == [None, 30]
    assert reopened(keeper, "3" * 32).head.id == ""
    desk.resume("4" * 32)
    assert (desk.question.amends, desk.question.inputs.roles.label) == (True, "balance")
    owner = Desk(keeper, OTHER_KEY).browser
    for entry in owner.entries():
        owner.delete(entry.id)
    assert [path.read_bytes() for path in (tmp_path / "files").iterdir()] == [OTHER.data]
