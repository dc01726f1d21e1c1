"""Work outlives a dropped connection and a killed server, and reaches nobody else."""

import json
import re
import time
from urllib.parse import urlparse

from playwright.sync_api import expect

from benchmarks.browser import CUTOFF, STREAMLIT, serving, type_into
from cutoff_app.projects.workspace import Workspace
from tests.sessions import KEY, saved_store, session_on
from tests.support import INPUTS, ROOT

APP = [*STREAMLIT, str(ROOT / "app.py")]


def projects(one):
    one.page.get_by_text("Projects and links").click()
    return one.settle().page.locator(".co-recent")


def test_a_killed_server_loses_nothing_not_even_a_move_made_while_it_was_down(visit, tmp_path):
    with serving(APP, CUTOFF_HOME=str(tmp_path)) as first:
        one = visit(at=first).upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4")
        expect(one.page.get_by_text("deleted after 90 days")).to_be_attached()
    one.slider.press("ArrowRight")
    moved, port = one.cutoff, urlparse(first.url).port
    assert moved != "0.40"
    with serving(APP, port, CUTOFF_HOME=str(tmp_path)):
        box = one.page.get_by_label("Current cutoff", exact=True)
        expect(box).to_have_value(moved, timeout=90_000)
        saved = json.loads(one.go("Hand over").download("Save the decision"))
        assert (saved["plan"]["threshold"], saved["data"]["file"]) == (float(moved), "clean.csv")
    with serving(APP, port):  # which keeps projects in memory, and so has not got this one
        expect(one.page.get_by_text("That project is gone")).to_be_visible(timeout=90_000)
        expect(one.page.get_by_test_id("readback")).to_contain_text("Credit default")


def test_a_second_visitor_sees_only_what_is_shared_and_only_until_it_is_withdrawn(visit):
    owner = visit().upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4")
    stranger = visit().settle()
    expect(projects(stranger)).to_contain_text("None yet")
    assert "clean.csv" not in stranger.page.content()

    projects(owner)
    owner.page.get_by_role("button", name="Make a share link").click()
    link = owner.page.get_by_test_id("stSidebar").locator("code").inner_text()
    owner.type("Exact cutoff", "0.6")
    project = re.search(r"project=(\w+)", owner.page.url)[1]
    stranger.page.goto(link)
    assert stranger.settle().counts == [7, 7, 1, 9]
    stranger.type("Exact cutoff", "0.2")
    assert project not in link + stranger.page.url + stranger.page.content()
    owner.page.reload()
    assert owner.settle().cutoff == "0.60"

    projects(owner)
    owner.page.get_by_role("button", name="Withdraw the link").click()
    owner.settle()
    stranger.page.goto(link)
    expect(stranger.settle().page.get_by_text("has been withdrawn")).to_be_visible()


def test_the_recent_list_opens_renames_and_deletes(visit):
    one = visit().upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4")
    address = one.page.url
    one.page.goto(address.split("?")[0])
    recent = projects(one.settle())
    recent.get_by_role("button", name="Rename clean.csv").click()
    one.page.keyboard.type("Not this")
    one.page.keyboard.press("Escape")
    expect(recent.get_by_role("button", name="Rename clean.csv")).to_be_focused()
    one.page.keyboard.press("Enter")
    one.page.keyboard.type("<i>Spring</i>")
    one.page.keyboard.press("Enter")
    recent.get_by_role("link", name="<i>Spring</i>").click()
    expect(one.page.get_by_test_id("readback")).to_contain_text("<i>Spring</i>")
    assert one.settle().counts == [7, 7, 1, 9]
    one.go("Segments")
    recent.get_by_role("button", name="Delete <i>Spring</i>").click()
    recent.get_by_role("button", name="Delete it").click()
    expect(one.page.get_by_test_id("readback")).to_contain_text("Credit default")
    one.page.goto(address)
    expect(one.settle().page.get_by_text("That project is gone")).to_be_visible()
    expect(projects(one)).to_contain_text("None yet")


def test_a_tab_that_is_out_of_date_hands_nothing_over(visit):
    one = visit("hand_over").settle()
    one.page.get_by_text("Add a title").click()
    one.type("Owner", "Risk")
    same_browser = {"storage_state": one.page.context.storage_state()}
    visit("?" + urlparse(one.page.url).query, **same_browser).settle().type("Exact cutoff", "0.33")
    one.page.get_by_role("button", name="Save the decision").click()
    expect(one.page.get_by_text("changed in another tab")).to_be_visible(timeout=30_000)
    expect(one.page.get_by_text("Nothing was downloaded")).to_be_visible()
    plan = json.loads(one.settle().download("Save the decision"))["plan"]
    assert (plan["threshold"], plan["notes"]["owner"]) == (0.33, "Risk")


def test_another_browser_at_a_projects_address_gets_a_copy(visit):
    owner = visit().upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4")
    other = visit("?" + urlparse(owner.page.url).query).settle()
    assert other.cutoff == "0.40"
    expect(projects(other)).to_contain_text("None yet")
    assert other.type("Exact cutoff", "0.2").page.url != owner.page.url
    owner.page.reload()
    assert owner.settle().cutoff == "0.40"
    (key,) = (one for one in owner.page.context.cookies() if one["name"] == "cutoff_browser")
    assert (key["httpOnly"], key["sameSite"]) == (True, "Lax")
    assert key["expires"] > time.time() + 365 * 86_400


def test_the_printed_address_gives_any_browser_every_project_from_then_on(visit, tmp_path):
    printing = ["sh", "-c", 'exec "$@" > "$0"', str(printed := tmp_path / "printed"), *CUTOFF]
    with serving(printing, CUTOFF_HOME=str(tmp_path), PYTHONPATH=str(ROOT)) as first:
        visit(at=first).upload(INPUTS / "clean.csv").type("Exact cutoff", "0.4")
        (address,) = re.findall(r"http\S+", printed.read_text())
        query = address.removeprefix(first.url)
        owner = visit(query, at=first).settle()
        assert ("token=" in query, owner.page.url) == (True, first.url)
    with serving(CUTOFF, CUTOFF_HOME=str(tmp_path)) as second:
        late = visit(query, at=second).settle()
        expect(late.page.get_by_text("from an earlier run")).to_be_visible()
        expect(projects(late)).to_contain_text("None yet")
        owner.page.goto(second.url)
        projects(owner.settle()).get_by_role("link", name="clean.csv").click()
        expect(owner.page.get_by_test_id("threshold-value")).to_have_text("0.40")
        owner.settle().page.get_by_role("button", name="Make a share link").click()
        link = owner.page.get_by_test_id("stSidebar").locator("code").inner_text()
        assert re.fullmatch(r"share=\w+", urlparse(link).query)
        expect(owner.page.locator(".co-recent").get_by_role("link")).to_have_count(1)


def test_the_list_holds_hundreds_and_what_the_browser_listed_in_store_1(visit, tmp_path):
    saved_store(1, tmp_path)
    session = session_on(Workspace(tmp_path))
    for number in range(299):
        session.start(session.project)
        session.browser.rename(session.head.id, f"Book {number}")
    with serving(APP, CUTOFF_HOME=str(tmp_path)) as server:
        old = json.dumps([{"id": "1" * 32, "title": "Spring book", "at": 1.7e12}])
        storage = [{"name": "cutoff.recent", "value": old}]
        state = {"origins": [{"origin": server.url[:-1], "localStorage": storage}]}
        one = visit(at=server, storage_state=state)
        one.page.context.add_cookies([{"name": "cutoff_browser", "value": KEY, "url": server.url}])
        one.page.reload()
        links = projects(one.settle()).get_by_role("link")
        expect(links).to_have_count(301)
        one.page.get_by_label("Find a project").click()
        one.page.keyboard.type("spring")
        links.click()
        expect(one.page.get_by_test_id("readback")).to_contain_text("Spring book")
        expect(one.settle().page.get_by_text("kept until you delete it")).to_be_visible()
        expect(links).to_have_count(1)
        one.page.evaluate("localStorage.clear()")
        one.page.reload()
        expect(projects(one.settle()).get_by_role("link").first).to_have_text("Spring book")


def test_what_is_typed_on_a_copy_outlives_a_reload_but_not_the_link(visit):
    owner = visit().upload(INPUTS / "clean.csv")
    projects(owner)
    owner.page.get_by_role("button", name="Make a share link").click()
    link = owner.page.get_by_test_id("stSidebar").locator("code").inner_text()

    guest = visit("hand_over?" + urlparse(owner.page.url).query).settle()
    guest.page.get_by_text("Add a title").click()
    type_into(reasons := guest.page.get_by_label("Reasons", exact=True), "Half a thought")
    guest.page.reload()
    expect(reasons).to_have_value("Half a thought", timeout=30_000)

    guest.settle().page.goto(link.replace("?", "/hand_over?"))
    guest.settle().page.get_by_text("Add a title").click()
    owner.page.get_by_role("button", name="Withdraw the link").click()
    expect(owner.page.get_by_role("button", name="Withdraw the link")).to_have_count(0)
    guest.type("Owner", "Me")
    expect(guest.page.get_by_text("has been withdrawn")).to_be_visible()
    assert "project=" not in guest.settle().page.url
    expect(projects(guest).get_by_role("link")).to_have_count(1)
