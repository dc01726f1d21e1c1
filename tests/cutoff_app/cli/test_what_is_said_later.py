"""What `apply`, `recheck` and the memo say of busy days, missing scores and steady months."""

import json

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pptx import Presentation

from cutoff_app.live import scenes
from cutoff_app.text.languages import language
from cutoff_app.views import over_time
from metrics_core import Decision, Roles, Study
from metrics_core.base import speaking
from metrics_core.intake import frame_table
from tests.dated import year

THEN, NOW = year(4, 6000, days=181), year(5, 3000, start="2026-01-01", days=90)
MONEY = "--payoff", "fn=-600,tn=150"


@pytest.fixture
def run(cutoff, tmp_path):
    """Save the cutoff 0.2 on some rows, and run a command with it on others."""

    def command(name, now, *flags, then=THEN, saving=MONEY):
        first, second, saved = (tmp_path / one for one in ("then.csv", "now.csv", "d.json"))
        then.to_csv(first, index=False)
        now.to_csv(second, index=False)
        assert cutoff("evaluate", first, "--threshold", 0.2, *saving, "--save", saved).status == 0
        return cutoff(name, saved, second, *flags)

    return command


def one_line(text):
    return " ".join(text.split())


def without_scores(rows, tenths):
    return rows.assign(score=rows["score"].mask(rows.index % 10 < tenths))


DAILY = "--require", "flagged<=25/day"
BUSY = NOW[:120].drop(columns="y").assign(day="2026-01-05")
FLAGGED = (BUSY["score"] >= 0.2).sum()


@pytest.mark.parametrize(
    ("rows", "flags", "warning"),
    [
        (BUSY, (), f"The worst is 2026-01-05, at {FLAGGED}."),
        (BUSY.drop(columns="day"), (), "the list is taken as one period"),
        (BUSY, ("--top", 25), ""),
        (NOW, (), ""),
    ],
    ids=["one day", "no dates", "cut short", "spread over days"],
)
def test_apply_warns_of_a_limit_per_period(run, tmp_path, rows, flags, warning):
    said = one_line(run("apply", rows, "-o", tmp_path / "out.csv", *flags, saving=DAILY).out)
    assert (warning in said, "25 a day" in said) == (True, bool(warning))


def test_a_busy_day_is_in_the_opening_though_it_may_be_chance(run):
    opening = one_line(run("recheck", BUSY, saving=DAILY).out.split("\n\n")[0])
    assert opening.startswith("Unknown: no outcomes are known yet. The limit")
    assert "is broken in 1 of 1 day" in opening


@pytest.mark.parametrize(("then", "now", "status"), [(0, 9, 4), (0, 2, 4), (6, 6, 0), (3, 0, 0)])
def test_a_rise_in_cases_with_no_score_is_one_to_watch(run, then, now, status):
    rows = without_scores(NOW, now)
    result = run("recheck", rows, "--fail-on", "watch", then=without_scores(THEN, then))
    said = one_line(result.out)
    assert (result.status, "Keep the rule" in said) == (status, not status)
    assert said.startswith(f"Watch. In “now.csv”, {now}0.0% of the cases have no") == bool(status)


@pytest.mark.parametrize(("tenths", "status"), [(4, "holds"), (9, "watch")])
def test_a_decision_that_did_not_count_them_allows_half(tenths, status):
    saved = json.loads(Study.read(THEN).evaluate(threshold=0.2).decision.to_bytes())
    saved["data"].pop("unscored", None)
    decision = Decision.from_bytes(json.dumps(saved).encode())
    assert decision.recheck(without_scores(NOW, tenths)).status == status


def test_the_unscored_rows_of_a_growing_export_are_not_counted_twice():
    then, now = (without_scores(rows, 3).drop(columns="day") for rows in (THEN, NOW))
    result = Study.read(then).evaluate(threshold=0.2)
    later = [(frame_table(pd.concat([then, now]), "later", None), Roles())]
    assert result.decision.over_time(result.study.predictions, later).history().status == "holds"


@pytest.mark.parametrize(
    ("rows", "is_scale"),
    [
        (NOW.assign(score=NOW["score"] * 0.15), True),
        (NOW.assign(score=NOW["score"] * 0.3), True),
        (NOW.assign(score=0.9), True),
        (NOW.assign(score=np.random.default_rng(0).permutation(NOW["score"])), False),
        (year(1, 3000, mix=0.8), False),
        (year(1, 6000, level=0.9).query("score < 0.2"), False),
    ],
    ids=["all passed", "shrunk", "constant", "shuffled", "riskier", "a loan book gone bad"],
)
def test_scores_that_moved_without_the_events_point_to_their_scale(run, rows, is_scale):
    said = one_line(run("recheck", rows).out)
    assert (said[:6], "on the same scale" in said) == ("Broken", is_scale)


def test_steady_rows_hand_over_a_sentence_and_a_chart(run, tmp_path):
    memo, deck, book = (tmp_path / name for name in ("m.html", "d.pptx", "t.xlsx"))
    for file in (memo, deck, book):
        assert run("report", THEN, "-o", file, saving=(*MONEY, *DAILY)).status == 0
    text = memo.read_text("utf-8")
    assert "The figures were steady across 6 months" in text
    assert "is kept throughout the 181 days" in text
    unsaid = "It has held", "Keep the rule", "PSI", "the promise", "Promised"
    assert [words for words in unsaid if words in text] == []
    slides = (
        " ".join(one.text_frame.text for one in slide.shapes if one.has_text_frame)
        for slide in Presentation(deck).slides
    )
    assert sum("Appendix: Over time" in slide for slide in slides) == 1
    assert "By period" in load_workbook(book).sheetnames


def test_only_later_periods_make_a_track_record():
    result = Study.read(THEN).evaluate(threshold=0.2)
    later = [(frame_table(NOW, "later", None), Roles())]
    history = result.decision.over_time(result.study.predictions, later).history("month")
    assert over_time.status_section(history).conclusion.startswith("It has held: in 3 months")


def test_present_shows_fewer_dates_where_they_are_wide():
    result = Study.read(year(0, 3000, start="2025-10-06", days=70)).evaluate(period="week")
    with speaking(language("ja")):
        scene = scenes.periods(result.study.wording, result.history, disclosed=False)
    bars = scene.values["bars"]
    assert [bool(bar.name) for bar in bars] == [True, False] * 5
    assert all(bar.text for bar in bars)
