"""Limits, optimism, and the user's own words."""

import re

import numpy as np
import pytest

from cutoff_app.live.panel import app_panel
from cutoff_app.views import compare, decide
from cutoff_app.views.policy import rule
from cutoff_app.views.threshold import effect
from metrics_core import Roles, Score
from metrics_core.base import say, speaking
from metrics_core.choice import Action, Cutoffs, Goal, Limit, Policy
from metrics_core.sweep import Event
from metrics_core.wording import Nouns, Wording, no_cutoff
from tests.pseudo import PSEUDO
from tests.support import calibrated, changed, study_of

Y, P = calibrated(0, 500)
FRAUD = Nouns("transactions", "frauds", "genuine transactions", "block", "allow", "inspect")
TEN = {"y": [1, 1, 1, 0, 1, 0, 0, 0, 0, 0], "score": np.arange(10, 0, -1) / 11}


def aiming(aim, *limits):
    return changed(study_of(y=Y, score=P), goal=Goal(aim, tuple(map(Limit.parse, limits))))


@pytest.mark.parametrize(
    ("limit", "value", "expected"),
    [
        ("precision>=0.6", 0.55, "at least 60.0%”, at 55.0%"),
        ("precision>=0.6", 0.59996, "at least 60.0%”, at 59.996%"),
        ("precision>=0.66667", 2 / 3, "at least 66.6670%”, at 66.6667%"),
        ("f1>=0.5", 0.49996, "at least 0.500”, at 0.49996"),
        ("flagged<=1000", 1000.25, "at most 1,000”, at 1,000.25"),
        ("budget<=2000000", 2_000_150, "at most $2.00M”, at $2,000,150.00"),
    ],
)
def test_a_miss_has_the_digits_to_be_seen(limit, value, expected):
    wording = Wording("general", Event(), "higher", "USD")
    assert wording.breach(Limit.parse(limit), value).endswith(expected)


def test_the_nearest_cutoff_visibly_misses():
    goal = Goal("f1", (Limit.parse("recall>=1"), Limit.parse("precision>=0.80001")))
    study = changed(study_of(**TEN), goal=goal)
    text = no_cutoff(study.wording, study.advice.choice)
    assert "at least 80.001%. The nearest" in text
    assert text.endswith("80.000%.")  # four of five


def test_optimism_is_shown_for_an_aim_that_is_not_profit():
    study = aiming("f1").following()
    advice = study.advice
    _, note = decide.answer_section(study.evaluate()).sentences
    seen, expected = map(float, re.findall(r"0\.\d+", note))
    assert seen == round(advice.choice.point.f1, 3)
    assert seen - expected == pytest.approx(advice.optimism["f1"], abs=0.001)
    assert len(decide.answer_section(study.evaluate(threshold=0.6)).sentences) == 1


def test_the_users_own_words_replace_the_wordings():
    study = changed(study_of(**TEN), nouns=FRAUD, threshold=0.5)
    wording = study.wording
    assert effect(study.evaluate()) == (
        "At 0.50 you block 50.0% of transactions, and with them 100% of the frauds. "
        "Of those you block, 80.0% are frauds."
    )
    assert [wording.name(key) for key in ("fp", "recall")] == [
        "Genuine transactions you block",
        "Share of frauds you block",
    ]
    assert wording.cutoff(np.inf) == "block no transactions"
    assert (
        wording.action(Action.FLAGGED),
        wording.action(Action.PASSED),
        wording.action(Action.REVIEWED),
    ) == (
        "block",
        "allow",
        "inspect",
    )


def test_own_words_follow_the_event_when_the_other_class_is_positive():
    roles = Roles("y", "0", scores=(Score("score", "lower"),))
    study = changed(study_of(roles, **TEN), trade="credit", event="1", nouns=FRAUD, threshold=0.5)
    wording = study.wording
    assert (wording.name("tn"), study.point.counts.tn) == ("Frauds you block", 4)
    assert (wording.action(Action.FLAGGED), wording.flagging) == ("allow", "choosing to allow")


def test_braces_in_the_users_words_stay_text_in_the_panel():
    study = changed(study_of(**TEN), nouns=Nouns("{0} {x}"), threshold=0.5)
    panel = app_panel(study.evaluate(), ())
    shown = panel.content["text"]["effect"][panel.index(0.5)]
    assert shown == effect(study.evaluate())
    assert "of {0} {x} and" in shown


def test_actions_are_written_in_english_and_shown_in_the_language():
    wording = Wording("credit", Event(), "higher")
    with speaking(PSEUDO):
        assert (say(wording.action(Action.FLAGGED)), say(wording.verb(True))) == (
            "decline",
            "⟦decline⟧",
        )


def test_two_languages_never_share_a_cached_panel():
    study = study_of(**TEN)
    english = app_panel(study.evaluate(), ())
    with speaking(PSEUDO):
        other = app_panel(study.evaluate(), ())
    assert app_panel(study.evaluate(), ()) is english
    assert ("⟦" in english.content["html"], "⟦" in other.content["html"]) == (False, True)
    assert english.content["places"] == other.content["places"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ([9, 8, 7, 1, 6, 2, 3, 4, 5, 0], "1 more positive"),
        ([9, 1, 2, 8, 0, 7, 6, 4, 5, 3], "2 fewer positives"),
    ],
)
def test_one_case_is_not_counted_in_the_plural(other, expected):
    scores = (Score("score", "higher"), Score("other", "higher"))
    study = study_of(Roles(scores=scores), **TEN, other=np.array(other) / 10)
    sections = compare.sections(study.compare(flagged=4))
    assert expected in " ".join(line for one in sections for line in (one.conclusion, *one.lines))


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0.8, "flag 0.80 or more and review 0.30 to under 0.80"), (np.inf, "review 0.30 or more")],
)
def test_a_band_with_nothing_beyond_it_names_only_the_review(threshold, expected):
    assert rule(study_of(**TEN).wording, Policy(Cutoffs(threshold, 0.3))) == expected
