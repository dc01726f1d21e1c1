"""What a reader could work out from the files that hold no rows, alone or laid side by side."""

import io
import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from pytest import approx

from cutoff_app.live.panel import memo_panel
from cutoff_app.render.formats import FORMATS
from cutoff_app.views.hand_over import Handover
from metrics_core import Cells
from metrics_core.analysis import default_tiers
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CellTerms
from tests.support import calibrated, changed, pin, study_of

FALSE_ALARM = 1000  # so that no sum is shortened to millions
MONEY = CellTerms(Cells(0, -FALSE_ALARM, 0, 0), Cells(0, 0, -1, 0))


def loans(seed, n=1000):
    y, p = calibrated(seed, n)
    amount = np.random.default_rng(seed).lognormal(7.8, 0.7, n).round()
    return pd.DataFrame({"y": y, "score": p, "amount": amount})


def study_on(book, **choices):
    return changed(study_of(**book), **{"threshold": 0.25, "money": MONEY} | choices)


def written(study, suffix):
    return FORMATS[suffix].write(Handover(study, study.evaluate().decision))


def sheets(study):
    book = openpyxl.load_workbook(io.BytesIO(written(study, ".xlsx")))
    return {s.title: pd.DataFrame(list(s.values)[1:], columns=next(s.values)) for s in book}


def number(text):
    return float(re.sub(r"[^\d.-]", "", text.replace("−", "-")))


def money_shown(study, n):
    """Each file's pairs of the cases flagged and the profit, wherever it gives both."""
    data = re.search(r'id="data">(.*?)</script>', written(study, ".html").decode(), re.S)
    memo = json.loads(data[1])
    text = memo["panel"]["text"]
    frames = zip(text["tp"], text["fp"], text["profit"], strict=True)
    charts = [
        shape.chart
        for slide in Presentation(io.BytesIO(written(study, ".pptx"))).slides
        for shape in slide.shapes
        if getattr(shape, "has_chart", False)
    ]
    drawn = [
        zip(
            *([float(v) for v in one._element.xpath(f"c:{a}Val//c:v/text()")] for a in "xy"),
            strict=True,
        )
        for chart in charts
        for one in chart.plots[0].series
        if min(one.values) < -1
    ]
    tables = sheets(study)
    table = tables["Thresholds"].dropna(subset=["Profit"])
    traces = memo["figures"][0]["data"]
    return {
        "panel": [(number(tp) + number(fp), number(profit)) for tp, fp, profit in frames],
        "chart": [(x * n, y) for one in traces for x, y in zip(one["x"], one["y"], strict=True)],
        "slides": [(x * n, y) for points in drawn for x, y in points],
        "workbook": list(zip(table.iloc[:, 1] + table.iloc[:, 2], table["Profit"], strict=True)),
    }


def under_each_edge(table, size):
    return np.cumsum(np.array(table) * size).round().tolist()


def cuts_in_the_decision(study, n):
    """The number of cases over each edge at which the file gives outcomes."""
    promise = json.loads(study.evaluate().decision.to_bytes())["promise"]
    (steps,), drift = promise["steps"], promise["drift"]
    under = under_each_edge(steps["sizes"], 1) + under_each_edge(drift["shares"], drift["size"])
    return [n - cases for cases in under] + [round(promise["figures"]["flagged"]["value"])]


def closest(cuts):
    return np.diff(np.unique(np.round(cuts))).min()


@pytest.mark.parametrize("seed", range(20))
def test_the_tables_of_a_decision_share_their_edges_or_keep_them_ten_cases_apart(seed):
    assert closest(cuts_in_the_decision(study_on(loans(seed)), 1000)) >= 10


@pytest.mark.parametrize("seed", range(2))
def test_no_step_in_money_is_a_persons_amount_and_no_two_cuts_are_close(seed):
    book = loans(seed).sort_values("score", ascending=False)
    scores = book["score"].to_numpy()
    near = scores[(scores >= 0.25).sum() + 1]  # two cases from the cutoff
    tiers = default_tiers((0.1, float(near), 0.4), "higher", "general")
    choices = {"today": pin("", "score", 0.33), "pinned": (pin("Near", "score", float(near)),)}
    study = study_on(book, tiers=tiers, sections=("tiers",), **choices)
    shown = money_shown(study, len(book))
    assert min(map(len, shown.values())) > 40
    pairs = sorted(
        {(round(cases), round(profit)) for own in shown.values() for cases, profit in own}
    )
    assert closest([cases for cases, _ in pairs] + cuts_in_the_decision(study, len(book))) >= 10

    lone = []
    for (start, before), (end, after) in pairwise(pairs):
        between = book.iloc[start:end]
        if between["y"].sum() == 1:
            step = after - before + FALSE_ALARM * (len(between) - 1)
            lone.append(abs(step - between["amount"] @ between["y"]))
    assert len(lone) > 5
    assert min(lone) > 1

    for cutoff in (0.25, 0.33):
        is_flagged = book["score"] >= cutoff
        profit = np.where(is_flagged, FALSE_ALARM * (book["y"] - 1), -book["amount"] * book["y"])
        for name in ("panel", "workbook"):
            assert dict(shown[name])[is_flagged.sum()] == approx(profit.sum(), abs=0.5)

    tables = sheets(study)
    assert "Near" not in tables["Options"].iloc[:, 0].tolist()
    observed = tables["Tiers"]["Observed"].dropna()
    as_if_shared = book.groupby(np.digitize(scores, [0.1, 0.25, 0.4]))["y"].mean()
    assert sorted(observed) == approx(sorted(as_if_shared))


def test_the_interval_at_the_cutoff_is_as_wide_as_the_amounts_make_it():
    study = study_on(loans(0))
    panel = memo_panel(study.evaluate())
    ends = panel.content["text"]["profit_range"][panel.index(0.25)].split(" to ")
    assert list(map(number, ends)) == approx(study.evaluate().profit.interval, abs=1)


def test_everyones_curve_less_a_groups_slider_parts_no_bin_of_the_other_group():
    book = loans(0).assign(channel=["web", "shop"] * 500)
    policy = Policy(Cutoffs(0.2), "channel", (("web", Cutoffs(0.3)),))
    study = study_on(book, policy=policy)
    first = memo_panel(study.evaluate()).content
    own = [
        {(book["score"][book["channel"] == name] >= float(at)).sum() for at in panel["cutoffs"]}
        for name, panel in zip(("web", "shop"), (first, *first["groups"]), strict=True)
    ]
    data = re.search(r'id="data">(.*?)</script>', written(study, ".html").decode(), re.S)
    lines = (one["x"] for one in json.loads(data[1])["figures"][0]["data"])
    everyone = np.unique(np.round(np.array(max(lines, key=len)) * 1000))
    assert len(everyone) > 40
    assert np.diff(everyone).min() >= 10
    assert set(everyone) <= {web + shop for web in own[0] for shop in own[1]}


@pytest.mark.parametrize("column", ["branch", "day"])
def test_the_workbook_gives_no_outcome_of_one_person_by_itself_or_by_subtraction(column):
    book = loans(0, 901)
    values = {"branch": ["a", "b", "c", "d"], "day": [f"2026-0{n}-05" for n in (1, 2, 3, 4)]}
    book[column] = np.repeat(values[column], [400, 300, 200, 1])
    study = study_on(book, sections=("segments",), segment="branch" if column == "branch" else None)
    if column == "day":
        study = study.under(replace(study.plan, view=replace(study.plan.view, period="month")))
        assert Handover(study, study.evaluate().decision).history
    table = sheets(study)["Segments" if column == "branch" else "By period"]
    rates = pd.to_numeric(table.filter(regex="(?i)^(event|positive) rate").iloc[:, 0], "coerce")
    sizes = table.filter(regex="^(Size|Cases)$").iloc[:, 0]
    shown = sizes[rates.notna()]
    assert len(shown) >= 2
    assert shown.min() >= 10
    assert not 0 < len(book) - shown.sum() < 10
