"""Changes that must keep what they do not name."""

import pytest
from pytest import approx

from cutoff_app.state import edits
from cutoff_app.state.changes import change_between
from metrics_core import InputError
from metrics_core.study.edits import assumptions as money
from metrics_core.study.edits import rules, tiers
from tests.desks import IDS, LOANS, MORE_SCORES, OTHER, P, Y, session_on
from tests.support import csv_source


@pytest.fixture
def session(workspace):
    session = session_on(workspace)
    for edit in (
        rules.SetCutoff("score_a", 0.185),
        rules.SetToday("score_a", 0.3),
        rules.PinPolicy("score_a", "Board"),
        tiers.SetTierEdges("score_a", (0.1, 0.3)),
    ):
        session.apply(edit)
    return session


def test_another_model_and_back_finds_the_cutoff_and_the_tiers(session):
    before = session.project.plan
    session.apply(rules.UseModel("score_b"))
    assert session.project.plan.tiers is None
    session.apply(rules.UseModel("score_a"))
    after = session.project.plan
    assert (after.threshold, after.tiers, after.today) == (0.185, before.tiers, before.today)


def test_a_further_file_keeps_chosen_scores_and_a_flip(session):
    session.apply(edits.SetScores(("score_a",)))
    session.apply(edits.ReadScore("score_a", "lower"))
    before = session.project.plan
    assert (before.threshold, before.today.threshold) == (0.185, 0.3)
    session.apply(edits.AddFiles(session.take([MORE_SCORES])))
    scores = [(score.column, score.direction) for score in session.project.roles.scores]
    assert scores == [("score_a", "lower"), ("score_c", "higher")]
    assert session.project.plan == before


def test_a_column_renamed_by_a_join_keeps_its_rules(session):
    twin = csv_source("new.csv", loan_id=IDS, score_a=(P**2).round(4))
    session.apply(edits.AddFiles(session.take([twin])))
    plan = session.project.plan
    assert (plan.model, plan.today.model, plan.threshold) == ("score_a (loans)",) * 2 + (0.185,)
    assert "score_a (new)" in session.study.data.models


def test_a_score_taken_away_and_brought_back_has_its_choices(session):
    before = session.project.plan.of("score_a")
    session.apply(edits.SetScores(("score_b",)))
    assert session.decision().plan.today is None
    session.apply(edits.SetScores(("score_b", "score_a")))
    assert (session.project.plan.of("score_a"), session.project.plan.today.threshold) == (
        before,
        0.3,
    )


def test_scores_read_as_percentages_keep_the_same_cases_flagged(workspace):
    session = session_on(workspace, csv_source(y=Y, score=(P * 100).round(1)))
    session.apply(rules.SetCutoff("score", 18.5))
    session.apply(edits.ReadScore("score", form="percent"))
    assert session.project.plan.threshold == 0.185
    assert session.study.point.flagged == ((P * 100).round(1) >= 18.5).sum()


@pytest.mark.parametrize("edges", [(0.15, 0.3), (0.1, 0.2, 0.3), (0.3,)])
def test_moving_adding_or_dropping_an_edge_keeps_names_and_margins(session, edges):
    top = session.project.plan.tiers.offers[-1].id
    session.apply(tiers.NameTier("score_a", top, "B2"))
    session.apply(tiers.PriceTier("score_a", top, 0.25))
    session.apply(tiers.SetTierEdges("score_a", edges))
    offers = session.project.plan.tiers.offers
    assert (offers[-1].name, offers[-1].margin, offers[-1].id) == ("B2", 0.25, top)
    assert len({offer.name for offer in offers}) == len({o.id for o in offers}) == len(edges) + 1


def test_another_kind_of_money_keeps_the_budget_and_the_figures(session):
    session.apply(money.SetMoneyKind("campaign"))
    session.apply(money.SetTerm("campaign", "cost", 7))
    session.apply(money.SetLimit("budget", "<=", 500))
    session.apply(money.SetMoneyKind("credit"))
    assert session.study.goal.limits == session.decision().plan.assumptions.goal.limits == ()
    session.apply(money.SetMoneyKind("campaign"))
    assert [limit.bound for limit in session.study.goal.limits] == [500]
    assert session.project.plan.assumptions.money.cost == 7


def test_an_amount_column_chosen_after_the_money_is_used(session):
    session.apply(edits.SetColumn("amount", ""))
    session.apply(money.SetMoneyKind("credit"))
    session.apply(edits.SetColumn("amount", "balance"))
    amounts = session.study.predictions.table.column("balance").numbers.values
    pays = amounts * (0.1 - 0.7 * Y)
    assert session.study.profit.value == approx(pays[P.round(4) < 0.185].sum())


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (money.SetVolume(-5), "volume"),
        (money.SetTerm("credit", "loss", 3), "300%"),
        (money.SetTerm("campaign", "cost", 1), "another kind"),
        (money.SetLimit("recall", ">=", 3), "300%"),
        (tiers.PriceTier("score_a", 99, 0.1), "no longer"),
        (tiers.SetTierEdges("score_a", (0.3, 0.1)), "rise"),
        (edits.SetPrevalence(3), "300%"),
        (rules.UseModel("other"), "other"),
    ],
)
def test_nonsense_is_refused_and_changes_nothing(session, edit, says):
    session.apply(money.SetMoneyKind("credit"))
    before = session.head
    with pytest.raises(InputError, match=says):
        session.apply(edit)
    assert (session.head, session.question) == (before, None)


def test_undo_says_what_it_takes_back_and_crosses_to_the_file_before(session):
    first = session.head
    assert change_between(session.project, session.beside(-1)) == "the tiers"
    session.open(edits.Inputs(session.take([csv_source("other.csv", y=Y, score=P)])))
    second = session.head
    assert change_between(session.project, session.beside(-1)) == "opening other data"
    session.step(-1)
    assert session.head == first
    session.step(1)
    assert session.head == second != first


def test_redo_retraces_every_step_that_undo_took_past_two_uploads(workspace):
    session = session_on(workspace)
    states = [session.project]
    for source in (None, OTHER, LOANS):
        if source:
            session.open(edits.Inputs(session.take([source])))
            states.append(session.project)
        for cutoff in (0.11, 0.22):
            session.apply(rules.SetCutoff(session.project.plan.model, cutoff))
            states.append(session.project)
    for step, expected in ((-1, states[-2::-1]), (1, states[1:])) * 2:
        for state in expected:
            assert session.beside(step) == state
            session.step(step)
            assert session.project == state
        assert session.beside(step) is None
