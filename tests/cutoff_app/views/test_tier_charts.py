"""The charts of calibration, tiers and drift: their axes, their marks and their error bars."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.isotonic import IsotonicRegression

from cutoff_app.views import recheck, tiers
from cutoff_app.views.charts import figure_of
from metrics_core import Roles, Score
from tests.support import calibrated, changed, study_of

Y, P = calibrated(0, 500)


def reliability():
    return figure_of(*tiers.figures_section(study_of(y=Y, score=P).tiers()).charts)


def tier_chart(study, edges):
    return figure_of(*tiers.rates_section(study.tiers(edges=edges)).charts)


def test_reliability_sets_the_observed_rate_over_the_predicted_one(read):
    chart = read(reliability())
    assert chart.titles == ("Predicted", "Observed")
    fit = IsotonicRegression().fit(P, Y)
    assert np.interp(P, chart.curve.x, chart.curve.y) == approx(fit.predict(P))
    assert [x for x, _ in chart.guide] == [y for _, y in chart.guide]
    low, high = chart.layout.xaxis.range
    assert low == chart.layout.yaxis.range[0] == 0
    assert P.max() <= high <= min(1.1 * P.max(), chart.layout.yaxis.range[1])


def test_the_band_of_a_calibrated_model_is_one_outline_around_the_diagonal(read):
    chart = read(reliability())
    (band,) = (trace for trace in chart.figure.data if getattr(trace, "fill", None))
    (out, back), (upper, lower) = np.split(np.array(band.x), 2), np.split(np.array(band.y), 2)
    assert out.tolist() == back[::-1].tolist()
    inside = (lower[::-1] < out) & (out < upper)
    assert inside[(out > 0.05) & (out < 0.5)].all()


def test_the_spread_of_scores_has_an_axis_of_its_own(read):
    chart = read(reliability())
    (bars,) = (trace for trace in chart.figure.data if trace.type == "bar")
    assert (bars.yaxis, chart.layout.yaxis2.title.text) == ("y2", "Cases")
    assert chart.layout.yaxis2.domain[1] <= chart.layout.yaxis.domain[0]
    assert (sum(bars.y), np.dot(bars.x, bars.y)) == approx((1, P.mean()), abs=0.002)


@pytest.mark.parametrize(
    ("trade", "title", "names", "bands"),
    [
        ("credit", "Default rate", ("A", "B", "C"), [0, 1, 2]),
        ("campaign", "Share who buy", ("1", "2", "3"), [2, 1, 0]),
    ],
)
def test_tiers_stand_best_first_with_wilsons_interval(read, trade, title, names, bands):
    chart = read(tier_chart(changed(study_of(y=Y, score=P), trade=trade), (0.1, 0.4)))
    assert chart.titles == ("Tier", title)
    assert chart.layout.yaxis.rangemode == "tozero"
    observed, predicted = chart.figure.data
    assert chart.layout.xaxis.ticktext == names
    assert chart.layout.xaxis.tickvals == observed.x == predicted.x

    members = [np.digitize(P, [0.1, 0.4]) == band for band in bands]
    assert observed.y == approx([Y[rows].mean() for rows in members])
    assert predicted.y == approx([P[rows].mean() for rows in members])
    bars = observed.error_y
    ends = np.column_stack(
        [np.subtract(observed.y, bars.arrayminus), np.add(observed.y, bars.array)]
    )
    wilson = [binomtest(Y[r].sum(), r.sum()).proportion_ci(method="wilson") for r in members]
    assert ends == approx(np.array(wilson))
    assert bars.symmetric is not True


def test_tiers_of_points_predict_nothing_and_start_from_the_highest(read):
    points = (700 - 400 * P).round()
    study = study_of(Roles("y", "1", scores=(Score("points", "lower"),)), y=Y, points=points)
    (observed,) = read(tier_chart(changed(study, trade="credit"), (600,))).figure.data
    assert observed.y == approx([Y[points >= 600].mean(), Y[points < 600].mean()])


def test_the_mix_of_scores_then_and_now(read):
    decision, later = study_of(y=Y, score=P).evaluate().decision, P**2
    result = decision.recheck(pd.DataFrame({"y": Y, "score": later}))
    chart = read(figure_of(*recheck.mix_section(result.whole, "May").charts))
    assert (chart.titles, chart.layout.xaxis.type) == (("Score", "Share of cases"), "category")
    then, now = chart.trace("At the decision"), chart.trace("Now")
    edges = decision.promise.drift.edges
    assert then.x == now.x
    named = [float(number) for name in now.x for number in re.findall(r"[\d.]+", name)]
    assert named == approx(np.repeat(edges, 2))
    assert then.y == approx(np.histogram(P, [0, *edges, 1])[0] / 500)
    assert now.y == approx(np.histogram(later, [0, *edges, 1])[0] / 500)
