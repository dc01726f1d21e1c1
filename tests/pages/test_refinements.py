"""The two refinements on Decide, as a visitor meets them."""

from metrics_core import Study
from metrics_core.choice.policy import time_limit as budget
from tests.policies import after


def opened(visitor, box):
    """Under AppTest an expander has to be opened again for each run."""
    visitor.app.session_state[box] = True
    return visitor


def test_nothing_is_searched_for_while_they_are_closed(visit, monkeypatch):
    monkeypatch.delattr(Study, "best_policy")
    labels = [box.label for box in visit().go("decide").app.expander]
    assert {"Send some to review", "Different cutoffs by group"} <= set(labels)


def test_a_band_is_adopted_moved_by_hand_and_dropped(visit):
    visitor = opened(visit().go("decide"), "band").run()
    opened(visitor, "band").set("Reviews, at most", "1,500")
    assert "Send 1,500 applicants (5.0%) to review." in visitor.text
    assert "one more review would add" in visitor.text
    assert 1400 < opened(visitor, "band").click("Adopt this band").study.point.reviewed <= 1500
    opened(visitor, "band").set("Review from", "0.1")
    assert visitor.study.plan.policy.cutoffs.review_threshold == 0.1
    assert "It breaks the limit" in visitor.text
    assert opened(visitor, "band").click("Use one cutoff again").study.plan.policy.is_one_cutoff


def test_groups_that_gain_too_little_can_be_adopted_anyway(visit):
    visitor = opened(visit().go("decide"), "by group").run()
    assert "One cutoff is enough." in visitor.text and "may be unlawful" in visitor.text
    assert opened(visitor, "by group").click("Adopt anyway").study.plan.policy.by == "education"
    opened(visitor, "by group").set("graduate: decline from", "0.5")
    assert visitor.study.plan.policy.of("graduate").threshold == 0.5


def test_a_band_under_another_limit_and_with_no_capacity(visit):
    visitor = visit().go("decide").set("Bad rate among the approved, at most (%)", "10")
    assert "to review." in opened(visitor, "band").run().text
    point = opened(visitor, "band").click("Adopt this band").study.point
    assert point.reviewed > 1500 and point.false_omission_rate <= 0.1


def test_a_search_that_stops_early_says_so(visit, monkeypatch):
    monkeypatch.setattr(budget, "TimeLimit", lambda: after(0))
    visitor = visit().go("decide").set("Bad rate among the approved, at most (%)", "9.7")
    text = opened(visitor, "by group").run().text
    assert "The search stopped early. The best policy may earn up to NT$" in text
    assert "One cutoff is enough." not in text
