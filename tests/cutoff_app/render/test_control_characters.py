"""Text pasted from elsewhere, or read from a file, can hold any character."""

import io
import json
import re
import zipfile
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

from cutoff_app.render.memo import memo
from cutoff_app.render.slides import slides
from cutoff_app.render.workbook import workbook
from cutoff_app.views.hand_over import Handover
from metrics_core import Roles, Score, read_predictions
from metrics_core.choice import Cutoffs, Policy
from metrics_core.decision import Notes
from metrics_core.intake import Source
from metrics_core.money import CreditTerms
from tests.policies import BOOK
from tests.support import changed, opened, pin

SIGNS = {
    "soft line break": "\v",
    "low controls": "".join(map(chr, range(32))),
    "high controls": "".join(map(chr, (*range(127, 160), 0xFFFE, 0xFFFF))),
}
UNREADABLE = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]|_x[0-9A-F]{4}_"


def study_with(sign):
    """Every text that a user can give is two words with `sign` between them."""

    def text(word):
        return f"{word}{sign}end"

    groups = np.resize([text("web"), "shop", "post"], len(BOOK))
    columns = {text("outcome"): BOOK["y"], text("model"): BOOK["p"], text("channel"): groups}
    frame = BOOK[[]].assign(**columns, **{text("rival"): BOOK["p"] ** 2 + BOOK["y"] / 50})
    scores = (Score(text("model")), Score(text("rival")))
    frame.to_parquet(file := io.BytesIO())
    roles = Roles(label=text("outcome"), positive="1", scores=scores)
    read = read_predictions(Source(text("file") + ".parquet", file.getvalue()), roles=roles)
    study = changed(
        opened(read),
        trade="credit",
        event="1",
        money=CreditTerms(0.1, 0.5, 1000),
        currency=f"k{sign}",
        policy=Policy(Cutoffs(0.3), text("channel"), ((text("web"), Cutoffs(0.2)),)),
        sections=("tiers", "comparison", "segments"),
        notes=Notes(title=text("title"), owner=text("owner"), reasons=text("reasons")),
        pinned=(pin(text("option"), next(iter(read.data.models)), 0.4),),
    )
    study = study.completed()
    tiers, nouns = study.plan.tiers, study.plan.nouns
    offers = (replace(tiers.offers[0], name=text("tier"), note=text("note")), *tiers.offers[1:])
    return changed(
        study, tiers=replace(tiers, offers=offers), nouns=replace(nouns, cases=text("people"))
    )


def xml_in(data):
    """Of every part, and of each chart's own workbook."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        for name in package.namelist():
            if name.endswith(".xlsx"):
                yield from xml_in(package.read(name))
            elif name.endswith(".xml"):
                yield package.read(name).decode().replace("?>\r\n", "?>")


def office_text(data):
    xml = re.sub("</a:p>|<a:br/>", "\n", "\n".join(xml_in(data)))
    assert not re.search(UNREADABLE, unescape(xml))
    return unescape(re.sub("<[^>]*>", "", xml))


def memo_text(data):
    """The page, and the text that its scripts will draw."""
    drawn = re.search(r'id="data">(.*?)</script>', page := data.decode(), re.DOTALL)[1]
    texts = map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', drawn))
    text = unescape(" ".join([page, *texts]))
    assert not re.search(UNREADABLE, text)
    return text


FORMATS = {
    "slides": (slides, office_text),
    "workbook": (workbook, office_text),
    "memo": (memo, memo_text),
}
WORDS = "title owner reasons people tier option web channel outcome model rival file".split()


@pytest.mark.parametrize("sign", SIGNS.values(), ids=SIGNS)
@pytest.mark.parametrize(("write", "read"), FORMATS.values(), ids=FORMATS)
def test_a_control_character_reads_as_a_break_or_a_space(write, read, sign):
    study = study_with(sign)
    text = read(write(Handover(study, study.evaluate().decision)))
    assert [word for word in WORDS if not re.search(rf"{word}\s+(end|…)", text)] == []
    assert [word for word in WORDS if f"{word}end" in text] == []


@pytest.mark.parametrize(("write", "read"), FORMATS.values(), ids=FORMATS)
def test_half_of_a_surrogate_pair_is_a_space_and_the_reasons_keep_their_lines(write, read):
    study = study_with(" ")
    written = changed(study, notes=Notes(title="cut\ud83doff", reasons="one\vtwo\r\nthree"))
    text = read(write(Handover(written, study.evaluate().decision)))
    assert "cut off" in text
    assert "one\ntwo\nthree" in text
