"""Every page works with every kind of data, and shows nothing left over from the data before."""

import re

import numpy as np
import pytest
from scipy.special import logit

from app import PAGES
from metrics_core.study import Cache
from tests.support import INPUTS, calibrated, csv_source

Y, P = calibrated(0, 800)
GROUP = np.resize(["a", "b", "c"], 800)
POINTS = (500 - 40 * logit(P)).round()
KINDS = {
    "points": ({"default": Y, "points": POINTS, "g": GROUP}, [("Yes, go on", True)]),
    "points the wrong way up": (
        {"default": Y, "points": POINTS},
        [("A higher “points” means “1”", True)],
    ),
    "weights": (
        {"y": Y, "p": P, "p_b": P**2 + Y / 30, "w": P + 0.5, "g": GROUP},
        [("Weight", "w")],
    ),
    "counts": ({"y": Y, "p": P.round(1), "cutoff_case_count": Y + 3, "g": GROUP}, []),
    "restated": ({"y": Y, "p": P, "p_b": P[::-1], "g": GROUP}, [("Real event rate (%)", "2")]),
    "swapped": (
        {"default": Y, "p": P, "p_b": P**2 + Y / 30, "g": GROUP},
        [("Positive class", "0")],
    ),
    "hard predictions": ({"actual": Y, "predicted": (P > 0.3) * 1, "g": GROUP}, []),
    "20 rows": ({"y": Y[:20], "p": P[:20], "p_b": P[20:40], "g": GROUP[:20]}, []),
    "one event": ({"y": np.arange(30) == 7, "p": P[:30], "p_b": P[30:60], "g": GROUP[:30]}, []),
    "perfect": ({"y": Y, "p": (Y + P) / 2}, []),
    "constant": ({"y": Y, "p": 0.5, "p_b": P}, [("Scores", ["p", "p_b"]), ("Model", "p")]),
}
CLOSED = ("calibration figures", "switch", "over all cutoffs", "groups", "promised", "score mix")
CLOSED += ("tier offers",)


def tour(visitor):
    seen, visitor.opened = {}, [*visitor.opened, *CLOSED]
    for page in PAGES:
        seen[page] = visitor.go(page).text
        alerts = [e.proto.body for e in visitor.app.get("html") if "co-alert error" in e.proto.body]
        assert not alerts, page
        assert not re.search(r"\b(nan|inf|None)\b(?! of the)", seen[page]), (page, seen[page])
        assert visitor.app.main.get("page_link"), f"{page} points to no next step"
    return seen


@pytest.mark.parametrize("sample", ["credit", "bank", "trap"])
@pytest.mark.parametrize("threshold", [None, "nobody", "everyone"])
def test_samples(visit, sample, threshold):
    visitor = visit(sample=sample, **({"threshold": threshold} if threshold else {}))
    assert all(visitor.visit.title in text for text in tour(visitor).values())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("money", ["none", "credit"])
def test_kinds_of_data_after_switching_midway(visit, kind, money):
    columns, steps = KINDS[kind]
    visitor = visit().go("decide").set("Today’s cutoff", "0.3").open("other options")
    visitor.click("Keep it as an option")
    visitor.go("risk_tiers").set("Edges", "0.1, 0.2").go("segments").set("Group by", "age_band")
    visitor.upload(csv_source(**columns)).go("data")
    for step in steps:
        visitor.set(*step)
    visitor.go("decide").set("Money", money)
    for page, text in tour(visitor).items():
        assert not re.search(r"30,000 (rows|app)|boosted|NT\$|age_band|Option 1", text), page


@pytest.mark.parametrize("page", ["risk_tiers", "compare_models", "segments", "recheck"])
def test_a_page_opens_with_a_picture_and_no_analysts_words(visit, page):
    visitor = visit(sample="bank").go("recheck").click("Add this sample’s later file").go(page)
    assert visitor.app.main.get("plotly_chart")
    assert not re.search("(?i)psi|brier|delong|holm|jeffreys|auc|champion|challenger", visitor.text)


def test_returning_to_a_page_recomputes_nothing(visit, monkeypatch):
    visitor = visit()
    tour(visitor)
    computed, remember = [], Cache.__call__

    def spy(memory, work, *args, **kwargs):
        if (work, args, tuple(kwargs.items())) not in memory._results:
            computed.append(work.__name__)
        return remember(memory, work, *args, **kwargs)

    monkeypatch.setattr(Cache, "__call__", spy)
    tour(visitor)
    assert computed == []
    visitor.go("decide").set("Loss on a default (%)", "50")
    assert "recommend" in computed


def test_no_payload_grows_with_the_rows(visit):
    def sizes(n):
        y, p = calibrated(0, n)
        visitor = visit().upload(csv_source(y=y, p=p, p_b=p**2 + y / 30, g=np.resize(GROUP, n)))

        def size(page):
            protos = (getattr(element, "proto", None) for element in visitor.go(page).app.main)
            return sum(proto.ByteSize() for proto in protos if proto)

        return np.array([size(page) for page in PAGES])

    assert (sizes(200_000) < sizes(20_000) * 1.25).all()


def test_odd_text_reaches_no_markdown(visit):
    visitor = visit().upload(INPUTS / "odd-text.csv")
    text = tour(visitor)["segments"]
    assert all(name in text for name in ("<b>x</b>", "$a$ %{y}", "> 50k"))
    assert not visitor.go("segments").app.markdown
