"""Changes that must keep what they do not name."""

import pytest
from pytest import approx

from cutoff_app.state import edits
from cutoff_app.state.changes import change_between
from metrics_core import InputError
from metrics_core.study.edits import assumptions as money
from metrics_core.study.edits import rules, tiers
from tests.desks import IDS, LOANS, MORE_SCORES, OTHER, P, Y, desk_on
from tests.support import csv_source


@pytest.fixture
def desk(keeper):
    desk = desk_on(keeper)
    for edit in (
        rules.SetCutoff("score_a", 0.185),
        rules.SetToday("score_a", 0.3),
        rules.PinPolicy("score_a", "Board"),
        tiers.SetTierEdges("score_a", (0.1, 0.3)),
    ):
        desk.apply(edit)
    return desk


def test_another_model_and_back_finds_the_cutoff_and_the_tiers(desk):
    before = desk.project.plan
    desk.apply(rules.UseModel("score_b"))
    assert desk.project.plan.tiers is None
    desk.apply(rules.UseModel("score_a"))
    after = desk.project.plan
    assert (after.threshold, after.tiers, after.today) == (0.185, before.tiers, before.today)


def test_a_further_file_keeps_chosen_scores_and_a_flip(desk):
    desk.apply(edits.SetScores(("score_a",)))
    desk.apply(edits.ReadScore("score_a", "lower"))
    before = desk.project.plan
    assert (before.threshold, before.today.threshold) == (0.185, 0.3)
    desk.apply(edits.AddFiles(desk.take([MORE_SCORES])))
    scores = [(score.column, score.direction) for score in desk.project.roles.scores]
    assert scores == [("score_a", "lower"), ("score_c", "higher")]
    assert desk.project.plan == before


def test_a_column_renamed_by_a_join_keeps_its_rules(desk):
    twin = csv_source("new.csv", loan_id=IDS, score_a=(P**2).round(4))
    desk.apply(edits.AddFiles(desk.take([twin])))
    plan = desk.project.plan
    assert (plan.model, plan.today.model, plan.threshold) == ("score_a (loans)",) * 2 + (0.185,)
    assert "score_a (new)" in desk.study.data.models


def test_a_score_taken_away_and_brought_back_has_its_choices(desk):
    before = desk.project.plan.of("score_a")
    desk.apply(edits.SetScores(("score_b",)))
    assert desk.decision().plan.today is None
    desk.apply(edits.SetScores(("score_b", "score_a")))
    assert (desk.project.plan.of("score_a"), desk.project.plan.today.threshold) == (before, 0.3)


def test_scores_read_as_percentages_keep_the_same_cases_flagged(keeper):
    desk = desk_on(keeper, csv_source(y=Y, score=(P * 100).round(1)))
    desk.apply(rules.SetCutoff("score", 18.5))
    desk.apply(edits.ReadScore("score", form="percent"))
    assert desk.project.plan.threshold == 0.185
    assert desk.study.point.flagged == ((P * 100).round(1) >= 18.5).sum()


@pytest.mark.parametrize("edges", [(0.15, 0.3), (0.1, 0.2, 0.3), (0.3,)])
def test_moving_adding_or_dropping_an_edge_keeps_names_and_margins(desk, edges):
    top = desk.project.plan.tiers.offers[-1].id
    desk.apply(tiers.NameTier("score_a", top, "B2"))
    desk.apply(tiers.PriceTier("score_a", top, 0.25))
    desk.apply(tiers.SetTierEdges("score_a", edges))
    offers = desk.project.plan.tiers.offers
    assert (offers[-1].name, offers[-1].margin, offers[-1].id) == ("B2", 0.25, top)
    assert len({offer.name for offer in offers}) == len({o.id for o in offers}) == len(edges) + 1


def test_another_kind_of_money_keeps_the_budget_and_the_figures(desk):
    desk.apply(money.SetMoneyKind("campaign"))
    desk.apply(money.SetTerm("campaign", "cost", 7))
    desk.apply(money.SetLimit("budget", "<=", 500))
    desk.apply(money.SetMoneyKind("credit"))
    assert desk.study.goal.limits == desk.decision().plan.assumptions.goal.limits == ()
    desk.apply(money.SetMoneyKind("campaign"))
    assert [limit.bound for limit in desk.study.goal.limits] == [500]
    assert desk.project.plan.assumptions.money.cost == 7


def test_an_amount_column_chosen_after_the_money_is_used(desk):
    desk.apply(edits.SetColumn("amount", ""))
    desk.apply(money.SetMoneyKind("credit"))
    desk.apply(edits.SetColumn("amount", "balance"))
    amounts = desk.study.predictions.table.column("balance").numbers.values
    pays = amounts * (0.1 - 0.7 * Y)
    assert desk.study.profit.value == approx(pays[P.round(4) < 0.185].sum())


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
def test_nonsense_is_refused_and_changes_nothing(desk, edit, says):
    desk.apply(money.SetMoneyKind("credit"))
    before = desk.head
    with pytest.raises(InputError, match=says):
        desk.apply(edit)
    assert (desk.head, desk.question) == (before, None)


def test_undo_says_what_it_takes_back_and_crosses_to_the_file_before(desk):
    first = desk.head
    assert change_between(desk.project, desk.beside(-1)) == "the tiers"
    desk.open(edits.Inputs(desk.take([csv_source("other.csv", y=Y, score=P)])))
    second = desk.head
    assert change_between(desk.project, desk.beside(-1)) == "opening other data"
    desk.step(-1)
    assert desk.head == first
    desk.step(1)
    assert desk.head == second != first


def test_redo_retraces_every_step_that_undo_took_past_two_uploads(keeper):
    desk = desk_on(keeper)
    states = [desk.project]
    for source in (None, OTHER, LOANS):
        if source:
            desk.open(edits.Inputs(desk.take([source])))
            states.append(desk.project)
        for cutoff in (0.11, 0.22):
            desk.apply(rules.SetCutoff(desk.project.plan.model, cutoff))
            states.append(desk.project)
    for step, expected in ((-1, states[-2::-1]), (1, states[1:])) * 2:
        for state in expected:
            assert desk.beside(step) == state
            desk.step(step)
            assert desk.project == state
        assert desk.beside(step) is None
