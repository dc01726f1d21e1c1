"""Each catalogue translates every message, and nothing else."""

import re

import pytest
from babel.messages import Catalog

from cutoff_app.text import catalogues, languages
from tests.support import ROOT

CODES = [code for code in languages.available() if code != "en"]


@pytest.mark.parametrize("code", CODES)
def test_no_message_is_untranslated_stale_or_has_other_blanks(code):
    catalogue = catalogues.read(languages.CATALOGUES / f"{code}.po")
    faults = catalogues.faults(catalogue, catalogues.extracted(ROOT))
    assert faults == [], "Run: python -m cutoff_app.text.catalogues"


def test_japanese_keeps_to_the_terms_that_the_docs_rule_out():
    page = (ROOT / "docs" / "languages.md").read_text(encoding="utf-8")
    others = re.search(r"Never write (.+?)\.", page, re.DOTALL)[1]
    unwanted = re.findall(r"[^\x00-\x7f]+", others)
    assert len(unwanted) > 5
    text = (languages.CATALOGUES / "ja.po").read_text(encoding="utf-8")
    assert [term for term in unwanted if term in text] == []


def catalogue_of(messages, code=None):
    catalogue = Catalog(code)
    for english, translation in messages.items():
        catalogue.add(english, translation)
    return catalogue


@pytest.mark.parametrize(
    ("held", "faults"),
    [
        ({"{n:,} rows": "{n:,}行"}, []),
        ({}, ["untranslated: {n:,} rows"]),
        ({"{n:,} rows": ""}, ["untranslated: {n:,} rows"]),
        ({"{n:,} rows": "{n:,}行", "Gone": "なし"}, ["stale: Gone"]),
        ({"{n:,} rows": "行"}, ["other blanks: {n:,} rows"]),
        ({"{n:,} rows": "{n}行"}, ["other blanks: {n:,} rows"]),
        ({"{n:,} rows": "{n:,}{unit}"}, ["other blanks: {n:,} rows"]),
        ({"{n:,} rows": "{n:,行"}, ["unpaired braces: {n:,} rows"]),
    ],
)
def test_each_kind_of_fault_is_found(held, faults):
    source = catalogue_of({"{n:,} rows": ""})
    assert catalogues.faults(catalogue_of(held, "ja"), source) == faults


def test_the_command_starts_a_catalogue_and_keeps_it_in_step(tmp_path, monkeypatch, capsys):
    def run(*english):
        source = catalogue_of(dict.fromkeys(english, ""))
        monkeypatch.setattr(catalogues, "extracted", lambda: source)
        return catalogues.main(["de"]), capsys.readouterr().out.splitlines()[:-1]

    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)
    assert run("Save the file") == (1, ["untranslated: Save the file"])
    path = tmp_path / "de.po"
    path.write_text(path.read_text().replace('file"\nmsgstr ""', 'file"\nmsgstr "Speichern"'))
    translated = path.read_text()
    assert run("Save the file") == (0, [])
    assert path.read_text() == translated

    assert run("Save the files") == (1, ["fuzzy: Save the files"])
    assert 'msgid "Save the files"\nmsgstr "Speichern"' in path.read_text()
    assert languages.language("de").catalogue.gettext("Save the files") == "Save the files"
