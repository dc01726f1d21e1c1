import numpy as np
from pytest import approx

from metrics_core import Goal, Limit
from metrics_core.money import CampaignTerms
from tests.support import calibrated, changed, pin, study_of

Y, P = calibrated(1, 4000, 1, 12)
STUDY = changed(study_of(y=Y, score=P), money=CampaignTerms(2, 15), threshold=0.05)


def by_kind(study):
    return {option.kind: option for option in study.evaluate().options}


def test_the_proposed_rule_comes_first_and_today_is_the_yardstick():
    proposed, today, *_ = changed(STUDY, today=pin("", "score", 0.3)).evaluate().options
    assert (proposed.kind, today.kind, proposed.is_proposed) == ("proposed", "today", True)
    assert proposed.change.tp == Y[(P >= 0.05) & (P < 0.3)].sum()
    assert proposed.profit_change == approx((15 * Y - 2)[(P >= 0.05) & (P < 0.3)].sum())


def test_the_options_really_differ():
    found = by_kind(STUDY)
    volume = found["best"].point.flagged
    assert found["fewer"].point.flagged == approx(volume / 1.5, abs=1)
    assert found["more"].point.flagged == approx(volume * 1.5, abs=1)
    assert "unlimited" not in found


def test_none_is_offered_that_breaks_a_limit_unless_it_says_so():
    found = by_kind(changed(STUDY, goal=Goal(None, (Limit("flagged", "<=", 300),))))
    assert ("more" in found, found["unlimited"].within_limits) == (False, False)


def test_the_best_stands_once_when_it_is_proposed():
    best = by_kind(STUDY)["best"].pin.threshold
    kinds = [option.kind for option in changed(STUDY, threshold=best).evaluate().options]
    assert (kinds[0], kinds.count("best"), "proposed" in kinds) == ("best", 1, False)


def test_every_option_earns_the_plain_sum():
    best = changed(STUDY, today=pin("", "score", 0.14), pinned=(pin("Board", "score", 0.1),))
    options = best.following().evaluate().options
    assert {one.kind for one in options} == {"best", "today", "fewer", "more", "pinned", "baseline"}
    for one in options:
        assert one.profit.value == (15 * Y - 2)[one.pin.threshold <= P].sum()


def test_a_cutoff_beside_the_peak_promises_no_more_than_the_peak():
    y, p = calibrated(5, 300, 1, 12)
    study = changed(study_of(y=y, score=p), money=CampaignTerms(2, 15), goal=Goal(exact=True))
    best = study.following()
    beside = np.sort(p[p < best.plan.threshold])[-1]
    peak, own = (
        one.evaluate().decision.promise.figures["profit"].value
        for one in (best, changed(study, threshold=beside))
    )
    assert (15 * y - 2)[p >= beside].sum() > peak == approx(own)
