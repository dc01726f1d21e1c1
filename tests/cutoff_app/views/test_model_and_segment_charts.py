import numpy as np
import pytest
from pytest import approx
from scipy.stats import binomtest
from sklearn.metrics import roc_curve

from cutoff_app.views.compare import overlay
from cutoff_app.views.segments import groups_section
from metrics_core import Roles, Score
from metrics_core.money import CampaignTerms
from tests.support import calibrated, changed, study_of

Y, P = calibrated(0, 400)
OTHER = (P + np.random.default_rng(1).random(400) / 5).round(1)


def study(**scores):
    roles = Roles("y", scores=tuple(map(Score, scores)))
    found = study_of(roles, y=Y, **scores, group=np.resize(["a", "b"], 400))
    return changed(found, threshold=0.25, money=CampaignTerms(2, 9))


@pytest.mark.parametrize(
    ("kind", "titles"),
    [
        ("gains", ("Share flagged", "Positives caught (recall)")),
        ("profit", ("Share flagged", "Profit")),
        ("roc", ("False-positive rate", "Positives caught (recall)")),
        ("precision_recall", ("Positives caught (recall)", "Flags that are right (precision)")),
    ],
)
def test_each_curve_lies_under_the_titles_of_its_axes(read, kind, titles):
    chart = read(overlay(study(old=P, new=OTHER).compare(), kind))
    fpr, recall, _ = roc_curve(Y, OTHER, drop_intermediate=False)
    tp, fp = recall * Y.sum(), fpr * (400 - Y.sum())
    share = (tp + fp) / 400
    expected = {
        "gains": (share, recall),
        "profit": (share, 7 * tp - 2 * fp),
        "roc": (fpr, recall),
        "precision_recall": (recall, [np.nan, *(tp[1:] / (tp + fp)[1:])]),
    }[kind]
    line, dot = (trace for trace in chart.figure.data if trace.name == "new")
    assert chart.titles == titles
    assert np.array([line.x, line.y]) == approx(np.array(expected), nan_ok=True)
    if kind == "gains":
        volume = (P >= 0.25).mean()
        assert (*dot.x, *dot.y) == approx((volume, np.interp(volume, share, recall)))


def test_eight_long_names_stay_apart_and_leave_the_curves_their_height():
    long = "gradient_boosting_with_bureau_and_transaction_features_tuned_v{}"
    few, many = (
        overlay(study(**{long.format(i): P ** (1 + i / 9) for i in range(n)}).compare(), "roc")
        for n in (2, 8)
    )
    lines = [trace for trace in many.data if trace.mode == "lines" and trace.name]
    assert [line.name[-2:] for line in lines] == [f"v{i}" for i in range(8)]
    assert len({line.line.color for line in lines}) == 8
    assert {one.layout.height - one.layout.margin.t for one in (few, many)} == {380}


def test_each_groups_bar_is_its_wilson_interval(read):
    credit = changed(study(score=P), trade="credit", segment_figure="false_omission_rate")
    chart = read(groups_section(credit.segments("group")).charts[0].draw())
    assert chart.titles[0] == "Bad rate among the approved"
    assert chart.layout.yaxis.ticktext == ("a", "b")
    dots = chart.trace("Observed")
    for place in range(2):
        approved = Y[place::2][P[place::2] < 0.25]
        low, high = binomtest(int(approved.sum()), len(approved)).proportion_ci(method="wilson")
        rate, bars = dots.x[place], dots.error_x
        assert (rate, dots.y[place]) == approx((approved.mean(), place))
        assert (rate - bars.arrayminus[place], rate + bars.array[place]) == approx((low, high))
    assert chart.guide[0][0] == approx(Y[P < 0.25].mean())
