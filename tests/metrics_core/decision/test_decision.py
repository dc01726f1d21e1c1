import json
import math
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from metrics_core import Cells, Goal, InputError, Limit, read_predictions
from metrics_core.decision import Notes
from metrics_core.intake.read.files import read_table
from metrics_core.money import CampaignTerms, CellTerms, CreditTerms
from metrics_core.monitor import gather, judge_periods, later_predictions
from metrics_core.study import Decision, Study
from metrics_core.study.tiers import tier_plan
from tests.support import (
    ROOT,
    SAMPLES,
    calibrated,
    changed,
    csv_source,
    pin,
    recalibrated,
    study_of,
)

Y, P = calibrated(0, 400)
STUDY = study_of(id=[f"C{n}X" for n in range(400)], y=Y, score=P, amount=P * 1000 + 50)
VERSION_1 = ROOT / "tests" / "decisions" / "version-1.json"

shares, texts = st.floats(0, 1), st.text(max_size=12)
thresholds = st.floats(allow_nan=False)
pins = st.builds(pin, texts, st.just("score"), thresholds)
choices = st.fixed_dictionaries(
    {
        "threshold": thresholds,
        "trade": st.sampled_from(["general", "credit", "campaign"]),
        "money": st.none()
        | st.builds(CampaignTerms, shares, shares)
        | st.builds(CreditTerms, shares, shares, st.none() | st.floats(1, 1e6))
        | st.builds(CellTerms, st.builds(Cells, *[st.floats(-9, 9)] * 4)),
        "volume": st.none() | st.floats(1, 1e9),
        "goal": st.builds(
            Goal,
            st.sampled_from([None, "f1"]),
            st.tuples(st.builds(Limit, st.just("recall"), st.just(">="), shares)),
        ),
        "today": st.none() | pins,
        "pinned": st.lists(pins, max_size=2).map(tuple),
        "notes": st.builds(Notes, texts, texts, texts, st.none() | st.dates()),
    }
)


@given(choices, st.sampled_from([None, "logistic", "isotonic"]), st.booleans())
def test_save_and_load_round_trip(chosen, method, with_tiers):
    study = changed(recalibrated(STUDY, method) if method else STUDY, **chosen)
    if with_tiers:
        study = changed(study, tiers=tier_plan(study))
    decision = study.evaluate().decision
    saved = decision.to_bytes()
    json.loads(saved, parse_constant=pytest.fail)
    assert Decision.from_bytes(saved) == decision
    reopened, differences = Study.of_decision(Decision.from_bytes(saved), STUDY.predictions.table)
    assert (reopened.plan, reopened.point.counts, differences) == (
        study.plan.frozen(),
        study.point.counts,
        [],
    )


def test_it_holds_no_row():
    saved = recalibrated(STUDY, "isotonic").evaluate().decision.to_bytes().decode()
    assert not any(f"C{n}X" in saved or repr(float(P[n])) in saved for n in range(400))
    assert len(saved) < 8000


def test_version_1_opens_whole():
    """This file stands for what users have saved. It must never be regenerated."""
    decision = Decision.from_bytes(VERSION_1.read_bytes())
    study, differences = Study.of_decision(
        decision, read_predictions(SAMPLES / "credit_default.csv").table
    )
    plan = study.plan
    assert differences == []
    assert (plan.model, plan.threshold) == ("boosted_balanced (recalibrated, logistic)", 0.16)
    assert (plan.money, plan.currency, plan.volume) == (
        CreditTerms(0.12, 0.45),
        "TWD",
        50_000,
    )
    assert plan.goal == Goal("profit", (Limit("false_omission_rate", "<=", 0.1),))
    assert [one.threshold for one in (plan.today, *plan.pinned)] == [0.3, 0.2, math.inf]
    assert [offer.note for offer in plan.tiers.offers] == ["approve", "review", "decline"]
    assert [one.mapping.method for one in plan.recalibrations] == ["isotonic", "logistic"]
    assert (plan.notes.owner, plan.notes.review_date) == ("Credit risk", date(2027, 6, 30))
    assert study.point.recall == approx(decision.promise.figures["recall"].value)

    def leaves(node, path=()):
        if not isinstance(node, dict | list):
            return {(path, node)}
        items = node.items() if isinstance(node, dict) else enumerate(node)
        return set().union(*(leaves(value, (*path, key)) for key, value in items))

    old, new = (leaves(json.loads(x)) for x in (VERSION_1.read_bytes(), decision.to_bytes()))
    moved = {"format_version", "action", "rival", "dismissed", "basis", "segment", "reference"}
    assert all(moved & set(path) for path, _ in old - new)
    assert {value for _, value in old - new} - {1} <= {value for _, value in new - old}


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (lambda d: d.update(format_version=99), "Upgrade"),
        (lambda d: d.update(format_version=0), "not a Cutoff decision"),
        (lambda d: d.pop("promise"), "promise"),
        (lambda d: d["plan"].update(threshold="high"), "plan.threshold"),
        (lambda d: d["plan"].update(threshold=True), "plan.threshold"),
        (lambda d: d["plan"].update(threshold=math.nan), "damaged"),
        (lambda d: d["plan"].update(model="other"), "other"),
        (lambda d: d["plan"].update(treshold=0.1), "treshold"),
        (lambda d: d["plan"].update(volume=-1), "volume"),
        (lambda d: d["plan"]["money"].update(loss=7), "700%"),
        (lambda d: d["plan"]["tiers"].update(edges=[0.3, 0.1]), "rise"),
        (lambda d: d["promise"]["drift"]["shares"].pop(), "drift"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(edit, says):
    content = json.loads(VERSION_1.read_bytes())
    edit(content)
    with pytest.raises(InputError, match=says):
        Decision.from_bytes(json.dumps(content).encode())


@pytest.mark.parametrize(
    "data", [b"", b"[]", b"\xff\xfe{", b"y,score\n1,0.4", b'{"format_version": 1, "pl']
)
def test_other_files_are_not_decisions(data):
    with pytest.raises(InputError, match="not a Cutoff decision"):
        Decision.from_bytes(data)


def table(**columns):
    return read_table(csv_source(**columns))


def test_other_data_says_what_differs():
    decision, amount = STUDY.evaluate().decision, P * 1000 + 50
    assert (
        Study.of_decision(
            decision, table(id=range(400), Y=Y[::-1], score=P[::-1], amount=amount[::-1])
        )[1]
        == []
    )
    assert "399 usable rows, not 400" in " ".join(
        Study.of_decision(decision, table(y=Y[1:], score=P[1:]))[1]
    )
    assert (
        "not the same"
        in Study.of_decision(decision, table(id=range(400), y=Y, score=P / 2, amount=amount))[1][0]
    )
    with pytest.raises(InputError, match="needs “score”"):
        Study.of_decision(decision, table(y=Y, other=P))


def decided(seed, n=4000, **choices):
    y, p = calibrated(seed, n)
    terms = {"trade": "credit", "money": CreditTerms(0.15, 0.6, 1000)} | choices
    study = changed(study_of(y=y, score=p.round(4)), **terms)
    return changed(study, threshold=study.advice.choice.point.threshold).evaluate().decision


def checked(decision, **columns):
    return judge_periods(gather(decision, [later_predictions(decision, table(**columns))]))


BAD_RATE = Goal("passed", (Limit("false_omission_rate", "<=", 0.12),))


@pytest.mark.parametrize("goal", [Goal(), BAD_RATE])
def test_an_unchanged_population_holds(goal):
    later = (calibrated(1000 + seed, 3000) for seed in range(80))
    found = [
        checked(decided(seed, goal=goal), y=y, score=p.round(4))
        for seed, (y, p) in enumerate(later)
    ]
    assert np.mean([result.status == "holds" for result in found]) >= 0.9


def test_what_moved():
    decision, random = decided(0, 20_000), np.random.default_rng(1)
    y, p = calibrated(1, 20_000)
    riskier = checked(decision, y=(random.random(20_000) < 1.6 * p).astype(int), score=p)
    assert (riskier.status, riskier.whole.drift.alarm, riskier.whole.event_level[0]) == (
        "broken",
        False,
        1,
    )
    assert riskier.remedy.gain > 0
    assert riskier.remedy.threshold < decision.plan.threshold
    scrambled = checked(decision, y=y, score=random.permutation(p))
    assert (scrambled.whole.checks["roc_auc"].moved, scrambled.whole.event_level[0]) == (-1, 0)
    y, p = calibrated(1, 20_000, 2, 14)
    safer = checked(decision, y=y, score=p)
    assert (safer.status, safer.whole.drift.alarm, safer.whole.event_level[0]) == ("watch", True, 0)


def test_psi_by_its_definition_with_an_empty_bin():
    decision = decided(0)
    bins, p = decision.promise.drift, calibrated(1, 1000)[1].clip(0, 0.3)
    actual = np.histogram(p, [-1, *bins.edges, 2])[0]
    assert actual[-1] == 0
    a, e = np.where(actual, actual, 0.5) / 1000, np.array(bins.shares)
    assert checked(decision, score=p).whole.drift.psi == approx(((a - e) * np.log(a / e)).sum())


def test_never_green_without_enough_outcomes():
    decision = decided(0)
    y, p = calibrated(1, 3000)
    for result in (checked(decision, score=p), checked(decision, y=[""] * 3000, score=p)):
        assert (result.status, result.whole.counts) == ("unknown", None)
        assert result.whole.checks["flagged_share"].actual.value == approx(
            np.mean(p >= decision.plan.threshold)
        )
    assert checked(decision, y=y[:60], score=p[:60]).status == "unknown"
    assert checked(decision, score=p / 2).status == "watch"


def test_outcomes_known_only_for_the_approved():
    decision = decided(0, 20_000, goal=BAD_RATE)
    y, p = calibrated(1, 10_000)
    approved = p < decision.plan.threshold
    result = checked(decision, y=np.where(approved, y.astype(str), ""), score=p)
    assert (result.whole.known, result.status) == ("passed", "holds")
    assert not {"recall", "event_rate", "roc_auc"} & set(result.whole.checks)
    assert result.whole.checks["false_omission_rate"].actual.value == approx(y[approved].mean())
    assert result.whole.checks["profit"].actual.value == approx(
        2 * np.where(y, -600, 150)[approved].sum()
    )
    book = checked(decision, y=y[approved], score=p[approved])
    assert (book.whole.is_one_side, book.status, book.whole.drift.psi < 0.01) == (
        True,
        "holds",
        True,
    )
    assert not {"passed_share", "roc_auc"} & set(book.whole.checks)
    worse = np.maximum(y, np.arange(10_000) % 15 == 0)
    assert (
        checked(decision, y=np.where(approved, worse.astype(str), ""), score=p).status == "broken"
    )


def test_a_later_file_on_another_scale_or_with_other_classes_is_refused():
    with pytest.raises(InputError, match="same scale"):
        checked(decided(0), y=Y, score=P * 100)
    with pytest.raises(InputError, match="should hold"):
        checked(decided(0), y=Y + 1, score=P)
