"""The project that Over time starts: the rows of its verdict, under the same stakes."""

import numpy as np
import pytest
from pytest import approx

from cutoff_app.projects.edits import set_field
from cutoff_app.projects.later import adding, chosen_again, gathered
from cutoff_app.projects.plan_edits import adopt_policy, recalibrate, set_limit
from cutoff_app.projects.workspace import Workspace
from metrics_core.choice import Cutoffs, Policy
from metrics_core.intake import Source
from metrics_core.money import CreditTerms
from tests.dated import year
from tests.sessions import reopened, session_on


def loans(seed, n, **when):
    return year(seed, n, **when).assign(amount=np.resize([500.5, 1000, 4000], n))


THEN = loans(0, 6000, start="2024-01-01")
LATER = loans(1, 6000, days=120, level=1.0)
FIRST, SECOND = LATER[LATER["day"] < "2025-03"], LATER[LATER["day"] >= "2025-03"]


def csv(name, frame, **how):
    return Source(name, frame.to_csv(index=False, **how).encode())


def opened(own, *later, edits=()):
    session = session_on(Workspace(), csv("then.csv", own))
    session.apply(set_field("plan.money")(CreditTerms(0.15, 0.6)))
    for edit in edits or [adopt_policy("score", Policy.at(0.2))]:
        session.apply(edit)
    if later:
        session.apply(adding(session, session.take(later)))
    return session


def offered(session):
    """The remedy, and Decide's answer in the new project once that has been opened again."""
    history = gathered(session, session.decision()).history("month")
    cases, remedy, before = history.verdict.cases, history.remedy, session.head
    session.start(chosen_again(session, cases, remedy.threshold, "recent", "lately"))
    session.drop_uploads()
    assert session.workspace.head(before.id).project == before.project
    study = reopened(session.workspace, session.head.id).study
    assert not study.predictions.doubts
    assert (study.plan.threshold, study.plan.today.policy) == (
        remedy.threshold,
        before.project.plan.policy,
    )
    assert (study.plan.money, study.plan.goal) == (
        before.project.plan.money,
        cases.decision.plan.goal,
    )
    assert study.evaluate().versus.gain.value == approx(remedy.gain)
    return remedy, study.evaluate()


def gain_by_hand(rows, cutoff, volume, weight=1):
    each = np.where(rows["y"].fillna(0) == 1, -0.6, 0.15) * rows["amount"] * weight
    approved = [each[rows["score"] < one].sum() for one in (0.2, cutoff)]
    return (approved[1] - approved[0]) * volume / (np.ones(len(rows)) * weight).sum()


@pytest.mark.parametrize(
    "files",
    [
        [csv("later.csv", LATER)],
        [csv("a.csv", FIRST, sep=";", decimal=","), csv("b.csv", SECOND.rename(columns=str.upper))],
        [
            Source("a.parquet", FIRST.astype({"score": "float32"}).to_parquet()),
            csv("b.csv", SECOND),
        ],
        [csv("late.csv", LATER[["id", "y"]]), csv("later.csv", LATER.drop(columns="y"))],
        [csv("a.csv", LATER[:4000].drop(columns="day")), csv("b.csv", LATER.drop(columns="day"))],
    ],
    ids=["one", "two notations", "two precisions", "late outcomes", "undated copies"],
)
def test_decide_has_the_later_rows_and_the_gain_on_them(files):
    remedy, result = offered(opened(THEN, *files))
    study = result.study
    assert (study.row_counts.used, study.data.outcome.sum()) == (len(LATER), LATER["y"].sum())
    assert result.versus.gain.value == approx(gain_by_hand(LATER, remedy.threshold, len(THEN)))
    assert result.versus.gain.value > 0
    assert study.plan.follows


def test_the_recent_periods_of_the_projects_own_file():
    rows = loans(2, 12_000, level=1.2, since="2025-10-01")
    remedy, result = offered(opened(rows))
    recent = rows[rows["day"] >= "2025-10"]
    assert result.study.row_counts.used == len(recent)
    assert result.versus.gain.value == approx(gain_by_hand(recent, remedy.threshold, len(rows)))


def test_known_outcomes_stand_for_those_still_to_come():
    declined = LATER["score"] >= 0.2
    known = ~declined | (LATER.index % 4 > 0)
    remedy, result = offered(
        opened(THEN, csv("later.csv", LATER.assign(y=LATER["y"].where(known))))
    )
    weight = np.where(declined, declined.sum() / (declined & known).sum(), 1)[known]
    expected = gain_by_hand(LATER[known], remedy.threshold, len(THEN), weight)
    assert result.versus.gain.value == approx(expected)
    assert result.study.plan.follows


@pytest.mark.parametrize(
    "edits",
    [
        [adopt_policy("score", Policy(Cutoffs(0.2), "channel", (("web", Cutoffs(0.25)),)))],
        [recalibrate("score", "logistic")],
        [set_limit("passed_share", ">=", 0.6), adopt_policy("score", Policy.at(0.2))],
    ],
    ids=["groups", "recalibrated", "a limit"],
)
def test_the_offered_cutoff_is_the_recommendation_there(edits):
    _, result = offered(opened(THEN, csv("later.csv", LATER), edits=edits))
    assert result.study.plan.follows
    assert result.versus.gain.value > 0


def test_the_rule_still_reads_the_scores_as_they_are_written():
    def written(frame):
        return frame.assign(score=(frame["score"] * 100).map("{:.2f}%".format))

    session = opened(
        written(THEN), *(csv(f"{n}.csv", written(x)) for n, x in enumerate((FIRST, SECOND)))
    )
    remedy, result = offered(session)
    flagged = result.decision.apply(written(LATER))["flagged"]
    assert flagged.tolist() == (LATER["score"] >= remedy.threshold).tolist()
    assert result.versus.gain.value == approx(gain_by_hand(LATER, remedy.threshold, len(THEN)))


def test_customers_in_several_files_stay_clusters():
    months = [x[:2000].assign(id=[f"C{n}" for n in range(2000)]) for x in (FIRST, SECOND)]
    _, result = offered(opened(THEN, *(csv(f"{n}.csv", x) for n, x in enumerate(months))))
    assert result.study.predictions.repeats("score") == "4,000 rows of 2,000 cases"
