"""What a tab keeps through a reload, and what it is told about that."""

import pytest

from cutoff_app.projects.workspace import Workspace
from cutoff_app.ui import presence
from tests.sessions import KEY, LOANS, OTHER, OTHER_KEY, P, session_on
from tests.support import csv_source

COLOURS = csv_source("colours.csv", label=["red", "blue", "green"] * 100, score=P)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    workspace = Workspace.from_environment({"CUTOFF_HOME": str(tmp_path)})
    monkeypatch.setattr(presence, "workspace", lambda: workspace)
    return workspace


def reloaded(visitor, key=KEY):
    query = visitor.app.query_params.items()
    return type(visitor)(key, **{k: v[0] if isinstance(v, list) else v for k, v in query})


def released(visitor):
    visitor.visit.release()
    return visitor.run()


def sidebar(visitor):
    return " ".join(element.proto.body for element in visitor.app.sidebar.get("html"))


@pytest.mark.parametrize("afterwards", [reloaded, released])
def test_a_file_that_waits_for_an_answer_can_still_be_answered(visit, workspace, afterwards):
    visitor = visit().upload(COLOURS)
    asked = visitor.visit.session.question.error.doubts[0].why
    visitor = afterwards(visitor)
    assert asked in visitor.text
    visitor.set("Positive value", "red")
    assert (visitor.visit.title, visitor.visit.session.question) == ("colours.csv", None)
    assert workspace.disk.ids() == [visitor.visit.session.head.id]
    assert "waiting" not in visitor.app.query_params


@pytest.mark.parametrize("afterwards", [reloaded, released])
def test_a_question_about_the_project_itself_still_amends_it(visit, workspace, afterwards):
    visitor = visit().upload(LOANS).go("data").set("Outcome", "balance")
    project_id = visitor.visit.session.head.id
    visitor = afterwards(visitor).go("data").set("Positive value", "900")
    assert (visitor.visit.session.head.id, visitor.visit.project.roles.label) == (
        project_id,
        "balance",
    )


def test_a_withdrawn_link_hands_nothing_more_to_a_tab_that_had_it_open(visit, workspace):
    owner = session_on(workspace)
    link = owner.share()
    guest = visit(OTHER_KEY, share=link).go("hand_over")
    owner.browser.withdraw(owner.head.id, link)
    guest.click("Save the decision")
    assert ("has been withdrawn" in guest.text, guest.visit.downloads) == (True, [])
    assert guest.widget("Data").options == visit().widget("Data").options
    assert (guest.visit.session.beside(-1), workspace.disk.ids()) == (None, [owner.head.id])


def test_the_sidebar_gives_the_promise_of_the_project_on_the_screen(visit, workspace):
    for_good = session_on(Workspace(workspace.disk.folder)).head.id
    visitor = visit(project=for_good)
    assert ("until you delete it" in sidebar(visitor), "90" in sidebar(visitor)) == (True, False)
    assert "deleted after 90 days" in sidebar(visitor.upload(OTHER))


def test_a_browser_with_no_cookie_is_told_and_gets_its_work_back_from_the_address(visit, workspace):
    visitor = visit(None).upload(LOANS).set("Current cutoff", "0.4")
    assert "no cookie" in sidebar(visitor)
    assert "no cookie" not in sidebar(visit().upload(LOANS))
    again = reloaded(visitor, None)
    assert again.visit.project == visitor.visit.project
    assert reloaded(again.set("Current cutoff", "0.5"), None).study.plan.threshold == 0.5


def test_undo_takes_back_a_waiting_file_in_its_turn_and_nothing_with_it(visit, workspace):
    visitor = visit().set("Current cutoff", "0.3").upload(COLOURS).set("Current cutoff", "0.4")
    for cutoff, waits in ((0.3, True), (0.3, False), (0.24, False)):
        session = visitor.click("Undo").visit.session
        assert (session.project.plan.threshold, bool(session.question)) == (cutoff, waits)
