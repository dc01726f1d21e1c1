"""Each axis of a chart over the cutoffs is named for what is drawn along it."""

import numpy as np
import pytest
from pytest import approx

from cutoff_app.views import decide, options, threshold
from cutoff_app.views.charts import figure_of
from metrics_core import Roles, Score, advise
from metrics_core.money import CampaignTerms, CreditTerms
from tests.support import calibrated, changed, pin, study_of

Y, P = calibrated(0, 500)
P = P.round(2)
SIDES = [cutoff <= P for cutoff in (np.inf, *np.unique(P)[::-1])]
"""The rows flagged at every cutoff, from nobody to everyone."""
NOW, TODAY = P >= 0.25, P >= 0.4


def study(**choices):
    return changed(study_of(y=Y, score=P), threshold=0.25, today=pin("", "score", 0.4), **choices)


def lender(positive):
    """The same loans, whether the default or the repaid loan is called positive."""
    score = Score("score", "higher" if positive == "1" else "lower")
    loans = study_of(Roles("y", positive, scores=(score,)), y=Y, score=P)
    terms = {"trade": "credit", "event": "1", "money": CreditTerms(0.15, 0.6, 1000)}
    return changed(loans, threshold=0.25, today=pin("", "score", 0.4), **terms)


def drawn(study, title):
    """The chart of this title, from the Threshold page or from Decide."""
    result = study.evaluate()
    by_cutoff = threshold.by_cutoff_section(result, ["precision", "recall"])
    sections = [threshold.gains_section(result), by_cutoff, decide.answer_section(result)]
    sections += [options.trade_off_section(result)] if study.payoff else []
    (chart,) = (one for section in sections for one in section.charts if one.title == title)
    return figure_of(chart)


def assert_draws(chart, x, y, mark, at):
    """The curve joins x and y of every cutoff, and the mark stands at those of its own."""
    with np.errstate(invalid="ignore"):
        expected = np.array([(x(flagged), y(flagged)) for flagged in SIDES])
    drawn = np.column_stack([chart.curve.x, chart.curve.y])
    in_order = [rows[np.argsort(rows[:, 0], kind="stable")] for rows in (drawn, expected)]
    np.testing.assert_allclose(*in_order, atol=1e-9)
    assert chart.marks(mark) == [approx((x(at), y(at)))]


def test_gains(read):
    chart = read(drawn(study(), "Gains curve"))
    assert chart.titles == ("Share flagged", "Positives caught (recall)")
    assert_draws(chart, np.mean, lambda f: Y[f].sum() / Y.sum(), "Proposed", NOW)
    assert chart.guide == [(0, 0), (1, 1)]
    assert all(chart.layout[axis].tickformat[-1] in "p%" for axis in ("xaxis", "yaxis"))


def test_lift(read):
    chart = read(drawn(study(), "Lift curve"))
    assert chart.titles == ("Share flagged", "Lift")
    assert_draws(chart, np.mean, lambda f: Y[f].sum() / f.sum() / Y.mean(), "Proposed", NOW)
    assert chart.guide == [(0, 1), (1, 1)]
    assert (chart.layout.yaxis.ticksuffix, chart.layout.yaxis.rangemode) == ("×", "tozero")


def test_metrics_against_the_cutoff(read):
    chart = read(drawn(study(), "Metrics against the cutoff"))
    assert chart.titles[0] == "Cutoff"
    assert len(chart.marks("Recall")) >= len(np.unique(P)) - 1
    for cutoff, precision in chart.marks("Precision"):
        assert precision == approx(Y[cutoff <= P].mean())
    for cutoff, recall in chart.marks("Recall"):
        assert recall == approx(Y[cutoff <= P].sum() / Y.sum())
    assert [(line.x0, line.x1) for line in chart.layout.shapes] == [(0.25, 0.25)]


def test_a_campaigns_profit_is_at_the_planned_volume(read):
    planned = study(trade="campaign", money=CampaignTerms(20, 100), volume=5000, currency="EUR")
    chart = read(drawn(planned, "Profit curve"))
    assert chart.titles == ("Share contacted", "Profit")
    assert "€" in chart.layout.yaxis.tickprefix
    assert_draws(chart, np.mean, lambda f: 10 * (100 * Y[f] - 20).sum(), "Today", TODAY)
    (random,) = (one for one in chart.figure.data if one.name == "Picking at random")
    assert (random.x, random.y) == ((0, 1), approx((0, 10 * (100 * Y - 20).sum())))
    named = {one.text for one in chart.layout.annotations}
    assert named == {"Picking at random", "Proposed", "Today"}


@pytest.mark.parametrize("positive", ["1", "0"])
def test_a_lenders_profit_runs_along_the_approval_rate(read, positive):
    loans = lender(positive)
    chart = read(drawn(loans, "Profit curve"))
    assert chart.titles == ("Approval rate", "Profit")
    pay = np.where(Y, -600, 150)
    assert_draws(chart, lambda f: np.mean(~f), lambda f: pay[~f].sum(), "Today", TODAY)
    (shaded,) = chart.layout.shapes
    ends = advise(loans.sweep, payoff=loans.payoff).near_best.cutoffs
    assert [shaded.x0, shaded.x1] == approx([np.mean(end > P) for end in ends])


@pytest.mark.parametrize("positive", ["1", "0"])
def test_a_lenders_trade_off_is_approvals_against_bad_rate(read, positive):
    chart = read(drawn(lender(positive), "Trade-off curve"))
    assert chart.titles == ("Approval rate", "Bad rate among the approved")
    assert_draws(chart, lambda f: np.mean(~f), lambda f: Y[~f].sum() / (~f).sum(), "Today", TODAY)


def test_any_other_trade_off_is_flags_against_catches(read):
    chart = read(drawn(study(trade="campaign", volume=1000), "Trade-off curve"))
    assert chart.titles == ("Contacts", "Sales")
    assert_draws(chart, lambda f: 2 * f.sum(), lambda f: 2 * Y[f].sum(), "Today", TODAY)
