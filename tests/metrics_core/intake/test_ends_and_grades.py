"""Scores that are no numbers: limits, infinities and grades in words."""

import io
import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from metrics_core import InputError, Roles, Score, read_predictions
from metrics_core.choice import Policy
from metrics_core.decision import Applied, Rule, read_record, record_bytes
from metrics_core.intake import Source, frame_table
from metrics_core.intake.table.grades import grades_of
from tests.support import changed, opened

RNG = np.random.default_rng(3)
Y = RNG.integers(0, 2, 300)
P = (0.3 * Y + 0.7 * RNG.random(300)).round(2)
LEVEL = np.digitize(P, [0.35, 0.65])
WORDS = np.array(["Low", "Medium", "High"])[LEVEL]


def read(columns, sep=",", **roles):
    pd.DataFrame({"outcome": Y, **columns}).to_csv(text := io.StringIO(), sep=sep, index=False)
    return read_predictions(
        Source("data.csv", text.getvalue().encode()), roles=Roles(**roles), yes=True
    )


def censored(write, low, high, under=0.55, over=0.85):
    return [low if p < under else high if p > over else write(p) for p in P]


def ranked(under=0.55, over=0.85):
    return np.where(under > P, -9, np.where(over < P, 9, P))


def tenfold(p):
    return f"{10 * p:.1f}"


@pytest.mark.parametrize(
    ("write", "low", "high", "is_probability"),
    [
        (tenfold, "<5.5", ">8.5", False),
        (tenfold, "≤ 5.4", "≥8.6", False),
        (tenfold, "＜5.5", "＞8.5", False),
        (tenfold, "<LOQ", ">ULOQ", False),
        (tenfold, "-Inf", "+Infinity", False),
        (tenfold, "−∞", "∞", False),
        (lambda p: tenfold(p).replace(".", ","), "< 5,5", ">= 8,6", False),
        (str, "<0.55", ">0.85", True),
        ("{:.0%}".format, "<55%", ">85%", True),
    ],
)
def test_the_ends_rank_under_and_over_all_that_was_measured(write, low, high, is_probability):
    found = read({"crp": censored(write, low, high)}, ";")
    sweep = found.data.sweep("crp")
    assert sweep.roc_auc == pytest.approx(roc_auc_score(Y, ranked()))
    assert sweep.is_probability == is_probability
    assert 0 <= sweep.score_range[0] < sweep.score_range[1] <= 10
    assert sweep.at(0.55 if is_probability else 5.5).flagged == (P >= 0.55).sum()
    assert [one.code for one in found.findings_for("crp")] == ["beyond_limit"] * 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_frame_may_hold_infinities_beside_a_code(dtype):
    scores = np.array(censored(float, -math.inf, math.inf), dtype)
    scores[0] = -999
    found = read_predictions(pd.DataFrame({"y": Y, "score": scores}))
    assert found.roles.scores[0].codes == (-999,)
    assert found.data.sweep("score").roc_auc == pytest.approx(roc_auc_score(Y[1:], ranked()[1:]))


def test_different_limits_tie_under_everything():
    cells = censored(tenfold, "<3", ">8.5", under=0.3)
    cells[:20] = ["<6"] * 20
    expected = np.where(np.arange(300) < 20, -9, ranked(0.3))
    auc = read({"crp": cells}).data.sweep("crp").roc_auc
    assert auc == pytest.approx(roc_auc_score(Y, expected))


def test_declared_percentages_keep_their_range():
    cells = censored(lambda p: round(100 * p), "<1", ">99", 0.01, 0.99)
    assert read({"score": cells}, percent=True).data.sweep("score").is_probability


@pytest.mark.parametrize("role", ["amount", "weight", "count"])
def test_a_limit_is_no_size(role):
    with pytest.raises(InputError, match="<5"):
        read({"score": P, "size": ["<5"] + ["7"] * 299}, **{role: "size"})


@pytest.mark.parametrize("bands", [["<25", "25-34", ">65"], ["<=50K", "<=50K", ">50K"]])
def test_bands_are_no_scores(bands):
    columns = {"score": P, "band": np.resize(bands, 300)}
    assert read(columns).roles.segments == ("band",)
    with pytest.raises(InputError, match="should hold numbers"):
        read(columns, scores=("band",))


def test_an_outcome_may_look_like_limits():
    found = read({"outcome": np.where(Y, ">50K", "<=50K"), "score": P}, positive=">50K")
    assert found.data.sweep("score").roc_auc == pytest.approx(roc_auc_score(Y, P))


def test_a_saved_decision_ranks_new_ends_past_new_scores():
    found = read({"crp": censored(tenfold, "<5.5", ">8.5")})
    made = changed(opened(found), policy=Policy.at(7)).evaluate().decision
    rule = Rule.of(read_record(record_bytes(made), "saved.json"))
    applied = Applied.of(rule, frame_table(pd.DataFrame({"crp": ["1", "<2", "12", ">9", "7"]})))
    assert applied.order().tolist() == [3, 2, 4, 0, 1]
    alone = Applied.of(rule, frame_table(pd.DataFrame({"crp": [">9"]})))
    assert alone.actions.tolist() == applied.actions[3:4].tolist() == applied.actions[2:3].tolist()


@pytest.mark.parametrize(
    "scale",
    [
        "very_low|Low|low-medium|Moderate|medium to high|HIGH|VeryHigh|critical",
        "no risk|low risk|medium risk|high risk",
        "L|M|H|VH",
        "sehr niedrig|niedrig|mittel|hoch|sehr hoch",
        "faible|moyen|élevé|très élevé",
        "muy bajo|bajo|medio|alto",
        "niskie|średnie|wysokie",
        "低|中|やや高い|高|非常に高い",
        "低风险|中风险|中高风险|高风险",
        "Green|Amber|Red",
        "A|B|G",
        "A1|A5|B1|G5",
        "AAA|AA+|AA|AA-|A|BBB|BB|CCC|C|D",
        "Aaa|Aa1|A3|Baa2|Ba1|B1|Caa",
        "1 - pass|2_watch|3. doubtful|4 high",
    ],
)
def test_each_scale_has_its_order(scale):
    words = scale.split("|")
    expected = tuple((word.lower(), rank) for rank, word in enumerate(words, 1))
    assert grades_of([*sorted(words), "", "n/a"], "rating") == expected


@pytest.mark.parametrize(
    "cells",
    [
        "A|B|C",
        "low|high|other",
        "red|green|blue",
        "1 year|2 years",
        "18-24|25-34",
        "S|M|L",
        "high|HIGH",
        "1st|2nd|3rd",
        "3D|4K",
    ],
)
def test_other_words_have_none(cells):
    assert grades_of(cells.split("|"), "kind") == ()


@pytest.mark.parametrize("name", ["triage", "risk_band"])
def test_grades_are_the_score_where_there_is_nothing_better(name):
    found = read({"age": RNG.integers(20, 80, 300), name: WORDS})
    assert found.data.sweep(name).roc_auc == pytest.approx(roc_auc_score(Y, LEVEL))
    assert bool(found.doubts) == (name == "triage")
    assert "“medium” is 2" in found.findings_for(name)[-1].message


@pytest.mark.parametrize("better", [{"score": P}, {"crp": 10 * P}, {"predicted": 1 * (P > 0.5)}])
def test_grades_beside_a_model_are_a_score_only_when_named(better):
    columns = {"risk": WORDS, **better}
    assert [score.column for score in read(columns).roles.scores] == [*better]
    named = read(columns, scores=("risk",)).data.sweep("risk")
    assert named.roc_auc == pytest.approx(roc_auc_score(Y, LEVEL))


def test_saved_grades_hold_for_a_later_file():
    made = opened(read({"risk": WORDS})).evaluate().decision
    rule = Rule.of(read_record(record_bytes(made), "saved.json"))
    later = frame_table(pd.DataFrame({"risk": ["HIGH ", "low", "severe"]}))
    np.testing.assert_array_equal(Applied.of(rule, later).scores, [3, 1, np.nan])
    with pytest.raises(InputError, match="should hold grades"):
        Applied.of(rule, frame_table(pd.DataFrame({"risk": P})))


def test_grades_of_ones_own_can_be_given():
    score = Score("call", grades=(("Fine", 0), ("Hmm", 1), ("Ouch", 5)))
    found = read({"call": np.array(["fine", "hmm", "ouch"])[LEVEL]}, scores=(score,))
    assert found.data.sweep("call").at(5).flagged == (LEVEL == 2).sum()
