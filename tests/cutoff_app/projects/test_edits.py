"""Changes that must keep what they do not name."""

import io

import pandas as pd
import pytest
from pytest import approx

from cutoff_app.projects import edits
from cutoff_app.projects.edits import add_files, read_score, set_column, set_field, set_scores
from cutoff_app.projects.plan_edits import (
    name_tier,
    pin_policy,
    price_tier,
    set_cutoff,
    set_limit,
    set_money_kind,
    set_term,
    set_tier_edges,
    set_today,
    set_volume,
    use_model,
)
from cutoff_app.projects.project import change_between
from metrics_core import InputError
from metrics_core.intake import Source
from tests.sessions import IDS, LOANS, MORE_SCORES, OTHER, P, Y, session_on
from tests.support import csv_source


@pytest.fixture
def session(workspace):
    session = session_on(workspace)
    for edit in (
        set_cutoff("score_a", 0.185),
        set_today("score_a", 0.3),
        pin_policy("score_a", "Board"),
        set_tier_edges("score_a", (0.1, 0.3)),
    ):
        session.apply(edit)
    return session


def test_another_model_and_back_finds_the_cutoff_and_the_tiers(session):
    before = session.project.plan
    session.apply(use_model("score_b"))
    assert session.project.plan.tiers is None
    session.apply(use_model("score_a"))
    after = session.project.plan
    assert (after.threshold, after.tiers, after.today) == (0.185, before.tiers, before.today)


def test_a_further_file_keeps_chosen_scores_and_a_flip(session):
    session.apply(set_scores(("score_a",)))
    session.apply(read_score("score_a", "lower"))
    before = session.project.plan
    assert (before.threshold, before.today.threshold) == (0.185, 0.3)
    session.apply(add_files(session.take([MORE_SCORES])))
    scores = [(score.column, score.direction) for score in session.project.roles.scores]
    assert scores == [("score_a", "lower"), ("score_c", "higher")]
    assert session.project.plan == before


def test_a_column_renamed_by_a_join_keeps_its_rules(session):
    twin = csv_source("new.csv", loan_id=IDS, score_a=(P**2).round(4))
    session.apply(add_files(session.take([twin])))
    plan = session.project.plan
    assert (plan.model, plan.today.model, plan.threshold) == ("score_a (loans)",) * 2 + (0.185,)
    assert "score_a (new)" in session.study.data.models


def test_a_score_taken_away_and_brought_back_has_its_choices(session):
    before = session.project.plan.of("score_a")
    session.apply(set_scores(("score_b",)))
    assert session.decision().plan.today is None
    session.apply(set_scores(("score_b", "score_a")))
    assert (session.project.plan.of("score_a"), session.project.plan.today.threshold) == (
        before,
        0.3,
    )


def test_scores_read_as_percentages_keep_the_same_cases_flagged(workspace):
    session = session_on(workspace, csv_source(y=Y, score=(P * 100).round(1)))
    session.apply(set_cutoff("score", 18.5))
    session.apply(read_score("score", form="percent"))
    assert session.project.plan.threshold == 0.185
    assert session.study.point.flagged == ((P * 100).round(1) >= 18.5).sum()


@pytest.mark.parametrize("edges", [(0.15, 0.3), (0.1, 0.2, 0.3), (0.3,)])
def test_moving_adding_or_dropping_an_edge_keeps_names_and_margins(session, edges):
    top = session.project.plan.tiers.offers[-1].id
    session.apply(name_tier("score_a", top, "B2"))
    session.apply(price_tier("score_a", top, 0.25))
    session.apply(set_tier_edges("score_a", edges))
    offers = session.project.plan.tiers.offers
    assert (offers[-1].name, offers[-1].margin, offers[-1].id) == ("B2", 0.25, top)
    assert len({offer.name for offer in offers}) == len({o.id for o in offers}) == len(edges) + 1


def test_another_kind_of_money_keeps_the_budget_and_the_figures(session):
    session.apply(set_money_kind("campaign"))
    session.apply(set_term("campaign", "cost", 7))
    session.apply(set_limit("budget", "<=", 500))
    session.apply(set_money_kind("credit"))
    assert session.study.goal.limits == session.decision().plan.goal.limits == ()
    session.apply(set_money_kind("campaign"))
    assert [limit.bound for limit in session.study.goal.limits] == [500]
    assert session.project.plan.money.cost == 7


@pytest.mark.parametrize(
    ("role", "cells"),
    [
        ("id", IDS),
        ("amount", 1 + P),
        ("count", [1, 2, 3] * 100),
        ("date", pd.date_range("2025-01-01", periods=300)),
        ("model_column", ["a", "b"] * 150),
    ],
)
def test_a_sheet_that_lacks_a_named_column_is_guessed_afresh(workspace, role, cells):
    frame = pd.DataFrame({"y": Y, "score": P})
    with pd.ExcelWriter(stream := io.BytesIO()) as book:
        frame.assign(extra=cells).to_excel(book, sheet_name="one", index=False)
        frame.to_excel(book, sheet_name="two", index=False)
    session = session_on(workspace, Source("book.xlsx", stream.getvalue()))
    session.apply(edits.set_reading("sheet", "one"))
    session.apply(set_column(role, "extra"))
    session.apply(edits.set_reading("sheet", "two"))
    assert session.question is None
    assert list(session.study.predictions.table.columns) == ["y", "score"]


def test_an_amount_column_chosen_after_the_money_is_used(session):
    session.apply(set_column("amount", ""))
    session.apply(set_money_kind("credit"))
    session.apply(set_column("amount", "balance"))
    amounts = session.study.predictions.table.column("balance").numbers.values
    pays = amounts * (0.1 - 0.7 * Y)
    assert session.study.evaluate().profit.value == approx(pays[P.round(4) < 0.185].sum())


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        (set_volume(-5), "volume"),
        (set_term("credit", "loss", 3), "300%"),
        (set_term("campaign", "cost", 1), "another kind"),
        (set_limit("recall", ">=", 3), "300%"),
        (price_tier("score_a", 99, 0.1), "no longer"),
        (set_tier_edges("score_a", (0.3, 0.1)), "rise"),
        (set_field("inputs.roles.prevalence")(3), "300%"),
        (use_model("other"), "other"),
    ],
)
def test_nonsense_is_refused_and_changes_nothing(session, edit, says):
    session.apply(set_money_kind("credit"))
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
            session.apply(set_cutoff(session.project.plan.model, cutoff))
            states.append(session.project)
    for step, expected in ((-1, states[-2::-1]), (1, states[1:])) * 2:
        for state in expected:
            assert session.beside(step) == state
            session.step(step)
            assert session.project == state
        assert session.beside(step) is None


@pytest.mark.parametrize("undone_in_another_project", [False, True])
def test_a_new_edit_leaves_nothing_to_redo(session, undone_in_another_project):
    before = session.project
    if undone_in_another_project:
        session.open(edits.Inputs(session.take([OTHER])))
    session.apply(set_volume(50))
    session.apply(set_volume(100))
    undone = session.project
    while session.project != before:
        session.step(-1)
    assert session.beside(1).inputs == undone.inputs
    session.apply(set_volume(200))
    edited = session.head
    assert session.beside(1) is None
    session.step(1)
    assert session.head == edited
