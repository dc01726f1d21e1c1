"""Whose project it is."""

import hashlib
import time
from functools import partial

import pytest

from cutoff_app.projects.edits import set_field, set_outcome
from cutoff_app.projects.project import Inputs
from cutoff_app.projects.session import Session
from cutoff_app.projects.workspace import Browser, Workspace
from metrics_core import InputError
from tests.sessions import KEY, OTHER, OTHER_KEY, everything_in, reopened, saved_store, session_on
from tests.support import csv_source

OLD = "1" * 32
WORDS = csv_source("words.csv", tree=["Ash", "Oak"], town=["Oslo", "Rome"])


def ids(browser):
    return [entry.id for entry in browser.entries()]


@pytest.mark.parametrize("key", [OTHER_KEY, None])
def test_another_browser_gets_a_copy_and_cannot_touch_the_original(workspace, key):
    owner = session_on(workspace)
    owner.apply(set_field("plan.notes.owner")("Risk"))
    original, link = owner.head, owner.share()
    other = reopened(workspace, original.id, key)
    assert (other.project, other.beside(-1), ids(other.browser)) == (original.project, None, [])
    assert other.browser.shares(original.id) == []
    holding = Session(workspace, key)
    holding.head = original
    for attempt in (
        partial(other.browser.rename, original.id, "Mine"),
        partial(other.browser.delete, original.id),
        partial(other.browser.share, original.id, other.project),
        partial(other.browser.withdraw, original.id, link),
        partial(other.show, original),
        partial(holding.apply, set_field("plan.notes.owner")("Me")),
        partial(holding.step, -1),
    ):
        with pytest.raises(InputError, match="another browser"):
            attempt()
    other.apply(set_field("plan.notes.owner")("Me"))
    assert (ids(other.browser), ids(owner.browser)) == ([other.head.id], [original.id])
    assert workspace.head(original.id) == original
    assert [share for share, _ in owner.browser.shares(original.id)] == [link]


def test_the_store_holds_a_keys_digest_and_not_the_key(workspace):
    session_on(workspace).browser.take_store()
    stored = everything_in(workspace.disk.folder)
    assert hashlib.sha256(KEY.encode()).hexdigest().encode() in stored
    assert KEY.encode() not in stored


def test_an_owner_of_the_store_has_every_project_after_a_restart(workspace):
    first, second = session_on(workspace), session_on(workspace, OTHER, key=None)
    Browser(workspace, OTHER_KEY).take_store()
    owner = reopened(Workspace(workspace.disk.folder), first.head.id, OTHER_KEY)
    owner.apply(set_field("plan.notes.owner")("Risk"))
    assert ids(owner.browser) == [first.head.id, second.head.id]
    assert (first.refresh(), ids(first.browser)) == (True, [first.head.id])


def test_a_project_of_store_1_goes_to_the_first_browser_with_a_key_that_opens_it(tmp_path):
    saved_store(1, tmp_path)
    workspace = Workspace(tmp_path)
    assert ids(Browser(workspace, KEY)) == []
    opened = [reopened(workspace, OLD, key).head.id for key in (None, KEY, OTHER_KEY, None, KEY)]
    assert (opened, ids(Browser(workspace, KEY))) == ([OLD, OLD, "", "", OLD], [OLD])


def test_a_copy_ends_with_its_link_unless_it_has_been_made_ones_own(workspace):
    owner = session_on(workspace)
    link = owner.share()
    looking, gone_on, own = (Session(workspace, OTHER_KEY) for _ in range(3))
    for session in (looking, gone_on, own):
        session.show(session.browser.follow(link))
    own.apply(set_field("plan.notes.owner")("Me"))
    gone_on.open(Inputs(gone_on.take([OTHER])))
    owner.browser.withdraw(owner.head.id, link)
    for attempt in (
        looking.refresh,
        looking.share,
        partial(looking.apply, set_field("plan.notes.owner")("Me")),
        partial(looking.apply, set_outcome("balance")),
        partial(gone_on.step, -1),
    ):
        with pytest.raises(InputError, match="withdrawn"):
            attempt()
    own.apply(set_field("plan.notes.owner")("Still me"))
    assert ids(own.browser) == [own.head.id, gone_on.head.id]


def test_files_that_wait_are_their_browsers_alone_and_go_after_a_week(workspace, monkeypatch):
    session = session_on(workspace)
    session.open(Inputs(session.take([WORDS])))
    other, now = session_on(workspace, key=OTHER_KEY), time.time()
    assert (ids(session.browser), session.browser.open(session.waiting_id)) == (
        [session.head.id],
        None,
    )
    with pytest.raises(InputError, match="is gone"):
        other.resume(session.waiting_id)
    for days, is_kept in ((6, True), (8, False)):
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        workspace.tidy()
        assert (b"Oslo" in everything_in(workspace.disk.folder)) == is_kept
    assert ids(session.browser) == [session.head.id]
