"""Every message can be found, and a catalogue is all that a language needs."""

import ast
from datetime import date
from string import Formatter

import pytest
from jinja2 import Environment, nodes

from cutoff_app.text import languages
from cutoff_app.text.catalogues import extracted, source_files
from metrics_core.base import ENGLISH, msg, plural, say
from metrics_core.wording import figures, joined, lowered, sentence
from tests.support import ROOT

LITERALS = {"msg": 1, "msg_in": 2, "plural": 2}
JAPANESE = """
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\nPlural-Forms: nplurals=1; plural=0;\\n"

msgid "Default rate"
msgstr "デフォルト率"

msgid "{items} and {last}"
msgstr "{items}と{last}"

msgid "{n} row"
msgid_plural "{n} rows"
msgstr[0] "{n}行"
"""


def calls_in(path):
    """Each call's function, line, literal arguments (else None) and keywords (None for **)."""
    source = path.read_text(encoding="utf-8")
    if path.suffix == ".html":
        for call in Environment().parse(source).find_all(nodes.Call):
            given = [a.value if isinstance(a, nodes.Const) else None for a in call.args]
            yield getattr(call.node, "name", ""), call.lineno, given, {k.key for k in call.kwargs}
        return
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        given = [a.value if isinstance(a, ast.Constant) else None for a in call.args]
        yield getattr(call.func, "id", ""), call.lineno, given, {k.arg for k in call.keywords}


@pytest.fixture(scope="module")
def calls():
    return [
        (f"{path.relative_to(ROOT)}:{line}", name, given[: LITERALS[name]], keywords)
        for path in source_files(ROOT)
        for name, line, given, keywords in calls_in(path)
        if name in LITERALS
    ]


def blanks(*templates):
    return {
        name for one in templates for _, name, _, _ in Formatter().parse(one) if name is not None
    }


def test_every_template_is_a_literal_whose_blanks_are_the_keywords_given(calls):
    def is_sound(name, literals, keywords):
        if not all(isinstance(one, str) for one in literals):
            return False
        wanted = blanks(*(literals if name == "plural" else literals[-1:]))
        free = {"n"} if name == "plural" else set()
        return None in keywords or wanted - free == keywords - free

    assert len(calls) > 500
    assert [place for place, *call in calls if not is_sound(*call)] == []


def test_extraction_finds_every_message_and_nothing_else(calls):
    written = {
        tuple(literals) if name == "msg_in" else (None, literals[0])
        for _, name, literals, _ in calls
    }
    found = {
        (one.context, one.id[0] if one.pluralizable else one.id)
        for one in extracted(ROOT)
        if one.id
    }
    assert found == written


@pytest.fixture
def catalogues(tmp_path, monkeypatch):
    for code in ("ja", "de"):
        (tmp_path / f"{code}.po").write_text(JAPANESE if code == "ja" else "", encoding="utf-8")
    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)


@pytest.mark.usefixtures("catalogues")
def test_a_language_is_one_file():
    assert languages.available() == {"en": "English", "de": "Deutsch", "ja": "日本語"}
    japanese = languages.language("ja-JP")
    assert japanese is languages.language("ja")
    assert all(languages.language(code) is ENGLISH for code in ("fr", "", None, "en-GB", "../ja"))
    rate = msg("Default rate")
    assert say(sentence(joined([lowered(rate), "AUC"])), japanese) == "デフォルト率とAUC"
    assert say(plural("{n} row", "{n} rows", 3), japanese) == "3行"
    assert say(msg("Not translated"), japanese) == "Not translated"


@pytest.mark.usefixtures("catalogues")
@pytest.mark.parametrize(
    ("figure", "english", "japanese", "german"),
    [
        (figures.money(253_197_120, "JPY"), "¥253.2M", "2.53億円", "253,2\xa0Mio.\xa0¥"),
        (figures.money(-5e6, "USD"), "−$5.00M", "−$500.0万", "−5,00\xa0Mio.\xa0$"),
        (figures.money(1234.6, "EUR"), "€1,235", "€1,235", "1.235\xa0€"),
        (figures.money(4.5, "CHF"), "CHF 4.50", "CHF 4.50", "4,50\xa0CHF"),
        (figures.percent(0.2212), "22.1%", "22.1%", "22,1%"),
        (figures.count(12345), "12,345", "12,345", "12.345"),
        (figures.day(date(2026, 4, 1)), "2026-04-01", "2026年4月1日", "1. April 2026"),
    ],
)
def test_figures_take_the_readers_marks_and_units(figure, english, japanese, german):
    said = [say(figure, languages.language(code)) for code in ("en", "ja", "de")]
    assert said == [english, japanese, german]


def test_full_width_digits_can_be_typed():
    assert [figures.typed_number(t) for t in ("０．２５", "５，０００", "－２０％")] == [
        0.25,
        5000,
        -0.2,
    ]
    assert figures.typed_numbers("６００、６５０，７００") == [600, 650, 700]
