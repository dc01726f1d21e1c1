import numpy as np
from hypothesis import given, settings
from pytest import approx

from metrics_core import Payoff
from metrics_core.money import ZONES
from metrics_core.study import Dots, Pairs, Slider, profit_at_random
from metrics_core.sweep import Cells
from tests.policies import BOOK, refined_study, zones
from tests.support import Rows, calibrated, outranks, rows

few = settings(max_examples=30, deadline=None)


def test_a_thousand_dots_have_the_files_mix_and_lie_where_its_scores_do():
    y, p = calibrated(0, 20_000)
    weight = np.where(p > 0.3, 5.0, 1.0)
    dots = Dots.of(Rows(y, p, weight=weight).sweep)
    positives = round(1000 * np.average(y, weights=weight))
    assert (dots.in_proportion, dots.is_enlarged) == ((positives, 1000 - positives), False)
    for own, outcome in ((dots.positives, 1), (dots.negatives, 0)):
        high = np.average(p[y == outcome] >= 0.25, weights=weight[y == outcome])
        assert (own >= 0.25).sum() == approx(high * len(own), abs=0.51)
        assert (np.diff(own) <= 0).all()


def test_a_rare_class_has_one_dot_in_the_mix_and_one_for_each_case_beyond_it():
    p = np.linspace(0, 1, 100_000)
    y = np.arange(100_000) % 5000 == 0
    dots = Dots.of(Rows(y.astype(int), p, "lower").sweep)
    assert (dots.in_proportion, dots.is_enlarged) == ((1, 999), True)
    assert dots.positives.tolist() == p[y].tolist()


def test_every_dot_is_in_one_zone_and_each_zone_has_its_share():
    study = refined_study()
    dots = Dots.of(study.sweep)
    sent = dots.sent(Slider.of(study, "web").at([0.45]))
    for own, outcome in ((dots.positives, True), (dots.negatives, False)):
        actual = zones(web=0.45)[BOOK["y"] == outcome]
        found = [sent[zone, outcome].item() for zone in ZONES]
        assert sum(found) == len(own)
        assert found == approx([(actual == zone).mean() * len(own) for zone in ZONES], abs=1)


@few
@given(rows())
def test_random_pairs_settle_on_the_share_of_all_pairs(data):
    positive = data.y == 1
    table = outranks(data.oriented[positive], data.oriented[~positive])
    auc = np.average(table, weights=np.outer(data.mass[positive], data.mass[~positive]))
    pairs = Pairs.of(data.sweep, 20_000)
    assert pairs.share_right[-1] == approx(auc, abs=0.015)
    assert (Pairs.of(data.sweep, 20_000).credit == pairs.credit).all()


@few
@given(rows())
def test_at_random_each_row_is_flagged_with_the_same_chance(data):
    payoff = Payoff(Cells(5, -2, -1, 0.5), Cells(0, 0, -0.4, 0.1))
    chance = np.average(data.flagged(0.5), weights=data.mass)
    none, everyone = (data.pay(data.cutoffs[end], payoff) for end in (0, -1))
    expected = data.mass @ (chance * everyone + (1 - chance) * none)
    found = profit_at_random(data.sweep, data.sweep.at_each([0.5]), payoff)
    assert found.item() == approx(expected, abs=1e-6)
