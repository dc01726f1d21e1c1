"""One verdict over time, on simulated months whose changes are known."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.views import over_time as view
from cutoff_app.views import timelines
from metrics_core import Roles, Study
from metrics_core.intake import frame_table
from tests.dated import year

LOANS = {"fn": -600, "tn": 150}
APRIL = date(2025, 4, 1)
PERIODS = (None, "day", "week", "month", "quarter")


def half_year(seed, n=6000, **change):
    return year(seed, n, days=181, since="2025-04-01", **change).rename(columns={"y": "default"})


def evaluated(rows, payoff=LOANS, period="month"):
    return Study.read(rows).evaluate(threshold=0.2, payoff=payoff, period=period)


def with_later(result, rows):
    files = [(frame_table(rows, "later", None), Roles())]
    return result.decision.over_time(result.study.predictions, files).history("month")


def said(sections):
    return " ".join(line for one in sections for line in (one.conclusion, *one.lines))


def later_months(seed, **change):
    rows = year(seed, 3000, start="2025-07-01", days=92, **change)
    return rows.rename(columns={"y": "default"})


STEADY = evaluated(half_year(0))


@pytest.mark.parametrize("payoff", [LOANS, None], ids=["money", "no money"])
@pytest.mark.parametrize(
    ("change", "why"),
    [({"level": 0.8}, "same scores now bring more defaults"), ({"mix": 0.8}, "are riskier")],
)
def test_a_jump_among_the_months_that_chose_the_cutoff(payoff, change, why):
    rows = half_year(1, **change)
    result = evaluated(rows, payoff)
    before, after = rows.groupby(rows["day"] >= "2025-04")["default"].mean()
    section = view.status_section(result.history)
    assert section.conclusion.startswith(
        f"Changed since April 2025: “Default rate” is {after:.1%}, against {before:.1%} before."
    )
    assert why in section.sentences[0]
    assert result.to_dict()["over_time"] == {"status": result.history.status, "since": "2025-04-01"}
    assert [one != "holds" for one in result.history.statuses] == [False] * 3 + [True] * 3
    assert result.history.verdict.checks["event_rate"].promised.value == approx(before)
    chart = timelines.against_promise(result.history, "event_rate")
    (line,) = (trace for trace in chart.data if trace.name == "Before the change")
    assert line.y == approx([before] * 2)
    assert "Youden" not in said(view.disclosed_sections(result.history))
    again = result.decision.recheck(rows)
    assert (again.status, again.since) == (result.history.status, APRIL)


def test_six_months_are_shown_by_month_unasked():
    history = STEADY.decision.recheck(half_year(1)).history
    assert (history.timeline.period, history.status, history.since) == ("month", "holds", None)


@pytest.mark.parametrize("payoff", [LOANS, None], ids=["money", "no money"])
def test_a_change_for_the_better_is_one_to_watch(payoff):
    rows = half_year(1, level=-0.8)
    own, later = evaluated(rows, payoff), evaluated(half_year(0), payoff).decision.recheck(rows)
    for history in (own.history, later.history):
        assert (history.status, history.since_date) == ("watch", APRIL)
        assert "broken" not in history.statuses
        assert "fewer defaults" in said([view.status_section(history)])


@pytest.mark.parametrize("payoff", [LOANS, None], ids=["money", "no money"])
def test_one_bad_month_among_them_has_passed(payoff):
    rows = half_year(1)
    rows = rows.mask(
        rows["day"].str[5:7] == "03",
        year(1, 6000, days=181, level=1).rename(columns={"y": "default"}),
    )
    own, later = evaluated(rows, payoff), evaluated(half_year(0), payoff).decision.recheck(rows)
    for history in (own.history, later.history):
        assert (history.status, history.since, history.remedy) == ("watch", None, None)
        assert np.flatnonzero(history.moved).tolist() == [2]
        assert "in Mar 2025" in view.status_section(history).conclusion


@pytest.mark.parametrize("level", [0, 0.2, 0.3, 0.8])
def test_the_period_changes_no_status_and_none_is_worse_than_the_whole(level):
    rows = half_year(2, level=level)
    results = [STEADY.decision.recheck(rows, period=period) for period in PERIODS]
    (status,) = {one.status for one in results}
    for one in results:
        assert status != "holds" or not {"watch", "broken"} & {*one.history.statuses}
    assert (
        with_later(STEADY, rows.assign(day=rows["day"].str.replace("2025", "2026"))).status
        == status
    )


def test_since_is_the_start_of_a_period_shown():
    rows = year(2, 24_000, level=1.2, since="2025-08-18").rename(columns={"y": "default"})
    found = [
        STEADY.decision.recheck(rows, period=x).to_dict()["since"] for x in ("week", "quarter")
    ]
    assert found == ["2025-08-18", "2025-07-01"]


def test_one_ruined_day_is_seen_whatever_the_period():
    rows = half_year(2, 12_000)
    rows.loc[rows["day"] == "2025-02-11", "default"] = 1
    for period in PERIODS:
        assert STEADY.decision.recheck(rows, period=period).status == "watch"


def test_a_jump_in_a_later_file_shows_though_the_promise_is_vague():
    result = evaluated(half_year(4, 100), period=None).decision.recheck(
        half_year(1, 30_000, level=0.3)
    )
    assert not result.whole.failed
    assert (result.status, result.since) == ("watch", APRIL)


def test_later_months_are_held_to_the_promise_after_own_that_changed():
    own = evaluated(half_year(1, level=0.8))
    worse = with_later(own, later_months(2, level=0.8))
    assert (worse.status, worse.since_date) == ("broken", APRIL)
    assert "It has gone on in later cases" in view.status_section(worse).conclusion
    better = with_later(own, later_months(2))
    assert better.since_date == date(2025, 7, 1)
    assert "not steady. Changed since April 2025" in said([view.status_section(better)])
    assert (
        worse.expected("event_rate")[-1].value == own.decision.promise.figures["event_rate"].value
    )
    as_promised = later_months(2, level=0.43)
    assert own.decision.recheck(as_promised).status == "holds"
    assert with_later(own, as_promised).status == "watch"


def test_rows_with_no_date_are_judged_too():
    rows = half_year(2, level=1.5)
    rows.loc[rows["day"] >= "2025-05", "day"] = ""
    assert STEADY.decision.recheck(rows[~rows["day"].str.startswith("2025-04")]).fails_on("watch")


def test_dates_in_doubt_stop_only_a_recheck_by_period(cutoff, tmp_path):
    rows = half_year(2).assign(day=np.resize(["01/02/2025", "03/02/2025", "04/05/2025"], 6000))
    rows.to_csv(file := tmp_path / "later.csv", index=False)
    STEADY.decision.save(saved := tmp_path / "decision.json")
    found = cutoff("recheck", saved, file, "--json").json
    assert (found["status"], [x["code"] for x in found["findings"]]) == ("holds", ["dates_unread"])
    assert cutoff("recheck", saved, file, "--period", "month").status == 2


@pytest.mark.parametrize(("change", "is_far"), [({"level": 0.8}, True), ({"mix": 0.8}, False)])
def test_an_estimate_that_was_far_off_says_so_beside_it(change, is_far):
    rows = half_year(2, **change)
    rows.loc[rows["day"] >= "2025-06", "default"] = pd.NA
    result = STEADY.decision.recheck(rows)
    seen = rows.loc[rows["day"] >= "2025-04", "default"].mean()
    for sections in (view.recheck_sections(result), view.disclosed_sections(result.history)):
        (beside,) = (
            one.conclusion for one in sections if "From the scores alone," in one.conclusion
        )
        assert ("far off" in beside, f"the fact was {seen:.1%}" in beside) == (is_far, is_far)


def test_copies_of_each_case_tell_no_more_than_one_of_each():
    def copied(rows):
        return rows.loc[rows.index.repeat(8)].reset_index(drop=True)

    then, now = half_year(0, 1500), half_year(3, 1500)
    once, often = (
        evaluated(make(then), period=None).decision.recheck(make(now), period="month")
        for make in (pd.DataFrame, copied)
    )
    assert (once.status, often.status) == ("holds", "holds")
    assert often.whole.drift.now.sum() == approx(1500, rel=0.01)
    assert often.whole.drift.then.sum() == approx(1500, rel=0.01)
    for key in ("precision", "event_rate", "flagged_share"):
        assert often.history.actual(key).low == approx(once.history.actual(key).low, abs=1e-3)
    widths = [np.ptp(one.whole.estimated["precision"].interval) for one in (once, often)]
    assert widths[1] == approx(widths[0], rel=0.1)
