"""The logo, the colour and the template are kept with the project, as its other files are."""

import pytest

from cutoff_app.projects.edits import add_files, set_field
from cutoff_app.projects.project import Branding, change_between
from cutoff_app.projects.session import Session
from cutoff_app.projects.uploads import open_files
from cutoff_app.projects.workspace import Workspace
from cutoff_app.theme.brand import Brand, Logo
from metrics_core.intake import Source
from tests.pictures import LOGO, TEMPLATE
from tests.policies import counted
from tests.sessions import MORE_SCORES, OTHER, OTHER_KEY, everything_in, reopened, session_on

BRAND = {"logo": Logo.of(LOGO), "colour": "#0b5fa5", "template": TEMPLATE.data}


def brand_of(session):
    brand = session.brand()
    return vars(brand) | {"template": brand.template and brand.template.data}


@pytest.fixture
def session(workspace):
    session = session_on(workspace)
    logo, template = session.take([LOGO, TEMPLATE])
    for part, value in vars(Branding(logo, BRAND["colour"], template)).items():
        session.apply(set_field(f"brand.{part}")(value))
    session.drop_uploads()
    return session


def test_it_outlives_a_restart_and_goes_with_the_last_copy(session, workspace, tmp_path):
    home, guest = tmp_path / "home", Session(workspace, OTHER_KEY)
    assert brand_of(reopened(Workspace(home), session.head.id)) == BRAND
    guest.show(guest.browser.follow(session.share()))
    guest.keep()
    session.browser.delete(session.head.id)
    assert brand_of(reopened(Workspace(home), guest.head.id, OTHER_KEY)) == BRAND
    guest.browser.delete(guest.head.id)
    assert not any(one.data in everything_in(home) for one in (LOGO, TEMPLATE))


def test_each_part_is_undone_by_name(session):
    for part, name in (("template", "slide template"), ("colour", "colour"), ("logo", "logo")):
        before = brand_of(session)
        assert change_between(session.project, session.beside(-1)) == f"the {name}"
        session.step(-1)
        assert brand_of(session) == before | {part: getattr(Brand(), part)} != before


def test_it_outlives_a_further_file_and_every_way_of_loading_a_decision(session, workspace):
    own = Source("own.json", session.decision().to_bytes())
    other = Source("other.json", session_on(workspace, OTHER).decision().to_bytes())
    session.apply(add_files(session.take([MORE_SCORES])))
    for dropped in ([own], [other], [OTHER], [other, OTHER]):
        open_files(session, dropped)
        session.drop_uploads()
        assert brand_of(reopened(workspace, session.head.id)) == BRAND
    assert session.project.inputs.files[0].name == OTHER.name


def test_the_decision_holds_none_of_it(session, workspace):
    assert session.decision() == session_on(workspace).decision()


def test_the_logo_is_read_once(session, monkeypatch):
    session.brand()
    readings = counted(monkeypatch, Logo, "of")
    session.apply(set_field("brand.colour")("#000000"))
    assert brand_of(session) == BRAND | {"colour": "#000000"}
    assert not readings
