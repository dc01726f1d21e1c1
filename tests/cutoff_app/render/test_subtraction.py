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

from cutoff_app.live.panel import disclosed_panels
from cutoff_app.render.formats import FORMATS
from cutoff_app.text.languages import language
from cutoff_app.views.hand_over import Handover
from metrics_core import Cells
from metrics_core.analysis import default_tiers
from metrics_core.base import speaking
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CellTerms, CreditTerms, Review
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


def memo_data(study):
    return json.loads(re.search(r'id="data">(.*?)</script>', written(study, ".html").decode())[1])


def money_shown(study, n):
    """Each file's pairs of the cases flagged and the profit, wherever it gives both."""
    memo = memo_data(study)
    text, prices = memo["panel"]["text"], memo["calculator"]["agreed"] | {"fixed": 1}
    parts = memo["calculator"]["along"][0]["profit"]
    sums = sum(prices[key] * np.array(each) for key, each in parts.items())
    flagged = [number(tp) + number(fp) for tp, fp in zip(text["tp"], text["fp"], strict=True)]
    played = map(number, memo["stage"]["tracks"]["money"]["text"]["profit"])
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
        if min(one.values) < -1 and one.name != "Picking at random"  # a straight line, and no cut
    ]
    tables = sheets(study)
    table = tables["Thresholds"].dropna(subset=["Profit"])
    return {
        "panel": list(zip(flagged, sums, strict=True)),
        "present": list(zip(flagged, played, strict=True)),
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
    (panel,) = disclosed_panels(study.evaluate(), "notebook")
    ends = panel.content["text"]["profit_range"][panel.index(0.25)].split(" to ")
    assert list(map(number, ends)) == approx(study.evaluate().profit.interval, abs=1)


def test_everyones_curve_less_a_groups_slider_parts_no_bin_of_the_other_group():
    book = loans(0).assign(channel=["web", "shop"] * 500)
    policy = Policy(Cutoffs(0.2), "channel", (("web", Cutoffs(0.3)),))
    study = study_on(book, policy=policy)
    panels = {one.content["group"]: one for one in disclosed_panels(study.evaluate(), "memo")}
    own = [
        {(book["score"][book["channel"] == name] >= at).sum() for at in panels[group].stops}
        for name, group in (("web", "web"), ("shop", ""))
    ]
    everyone = np.unique(study.evaluate().disclosed_curve()["flagged"].round())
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


@pytest.mark.parametrize("case", ["between", "only one approved", "only one", "group", "rival"])
def test_the_calculator_does_not_part_one_defaults_loan_from_the_rest(case):
    book = loans(1).sort_values("score", ignore_index=True).assign(channel=["web", "shop"] * 500)
    choices = {"money": CreditTerms(0.1, 0.5), "today": pin("", "score", 0.3), "model": "score"}
    stretch, cutoff = book["score"].between(0.25, 0.3, inclusive="left"), 0.25
    if case.startswith("only one"):
        stretch, choices["today"] = book["score"] < (1 if case == "only one" else 0.25), None
    elif case == "group":
        stretch, cutoff = stretch & (book["channel"] == "web"), np.resize([0.25, 0.1], 1000)
        choices["policy"] = Policy(Cutoffs(0.1), "channel", (("web", Cutoffs(0.25)),))
    elif case == "rival":
        book["rival"], choices["today"] = book["score"] ** 2, pin("", "rival", 0.09)
    row = book.index[
        stretch & (book["score"] < 0.27) & ((book["score"] < 0.25) == (not choices["today"]))
    ][-3]
    book.loc[stretch, "y"] = 1 * (book.index[stretch] == row)

    def read_off(loan):
        """What the quantities make of that loan, which lies between two rules or under one."""
        book.loc[row, "amount"] = loan
        study = study_on(book, **choices)
        memo = memo_data(study)
        data, start = memo["calculator"], memo["panel"]["start"]
        prices, own = data["agreed"] | {"fixed": 1}, data["along"][0]["profit"]
        profit = ((book["score"] < cutoff) * book["amount"] * (0.1 - 0.6 * book["y"])).sum()
        assert sum(prices[key] * each[start] for key, each in own.items()) == approx(profit)
        assert not study.evaluate().may_show_stress
        return (data["other"]["profit"]["loss"][0] if choices["today"] else 0) - own["loss"][start]

    assert abs(read_off(3000) - read_off(4000)) <= 100


def by_channel(book, web, **choices):
    cutoffs = (("web", Cutoffs(web)), ("post", Cutoffs(0.15)))
    book["channel"] = np.resize(["web", "shop", "shop", "post", "shop", "post"], len(book))
    return memo_data(study_on(book, policy=Policy(Cutoffs(0.1), "channel", cutoffs), **choices))


def test_no_group_can_be_moved_to_todays_cutoff_to_leave_anothers_handful():
    book = loans(0, 6000).round(2)
    data = by_channel(book, 0.305, today=pin("", "score", 0.3))
    panels = [data["panel"], *data["panel"]["groups"]]
    assert [one["group"] for one in panels] == ["", "post", "web"]
    for name, panel in zip(("shop", "post"), panels, strict=False):
        own = np.sort(book["score"][book["channel"] == name])
        under = np.searchsorted(own, list(map(float, panel["cutoffs"])))
        assert np.abs(under - np.searchsorted(own, 0.3)).min() >= 10


@pytest.mark.parametrize("held_out", [False, True])
def test_a_group_that_flags_one_case_has_no_slider_and_another_hides_it(held_out):
    book = loans(0, 6000)
    web = book["score"][::6]
    if held_out:
        book["split"] = np.where(book.index < 600, "test", "validation")
        web = web[web.index < 600]
    data = by_channel(book, web.max())
    assert [one["group"] for one in data["calculator"]["along"]] == [""]


def test_a_groups_auc_needs_ten_of_each_class():
    book = loans(0, 625).assign(branch=np.repeat(["a", "b", "c"], [300, 300, 25]))
    book.loc[600:, "y"] = [1] + [0] * 24
    table = sheets(study_on(book, sections=("segments",), segment="branch"))["Segments"]
    aucs = pd.to_numeric(table.set_index("Group")["AUC"], "coerce")
    assert aucs.dropna().index.tolist() == ["a", "b"]


def test_the_memos_present_has_no_dot_or_step_for_one_case():
    book = loans(0, 200)
    stage = memo_data(study_on(book))["stage"]
    dots = [*stage["dots"]["events"], *stage["dots"]["others"]]
    assert len(dots) == 200
    assert np.unique(dots, return_counts=True)[1].min() >= 10
    curve, events = stage["tracks"]["curve"]["places"], book["y"].sum()
    flagged = np.multiply(curve["y"], events) + np.multiply(curve["x"], 200 - events)
    assert closest(flagged) >= 10
    assert len(set(stage["tracks"]["pairs"]["places"]["event"])) <= 20


def test_a_memo_with_fifty_groups_stays_under_two_megabytes():
    book = loans(0, 60_000).assign(branch=np.resize([f"branch {n}" for n in range(50)], 60_000))
    groups = tuple((f"branch {n}", Cutoffs(0.3 + n / 500, 0.2)) for n in range(49))
    policy, today = Policy(Cutoffs(0.3, 0.2), "branch", groups), pin("", "score", 0.5)
    book["split"] = np.repeat(["validation", "test"], 30_000)
    study = study_on(book, policy=policy, review=Review(2, 0.9, 0.2), today=today)
    with speaking(language("ja")):
        assert len(written(study, ".html")) < 2_000_000
