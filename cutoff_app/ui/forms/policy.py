"""The two refinements on Decide. Each is closed at first, and works nothing out until it opens."""

from contextlib import AbstractContextManager
from functools import partial

import streamlit as st

from cutoff_app.tables import policy as tables
from cutoff_app.tables.grid import Grid
from cutoff_app.ui import fields, show
from cutoff_app.ui.show import literal
from cutoff_app.ui.visit import Visit
from cutoff_app.words import policy as words
from cutoff_app.words.grammar import sentence
from cutoff_app.words.threshold import typed_cutoff
from cutoff_app.words.voice import Wording
from metrics_core.base import InputError, msg, say, together
from metrics_core.choice import NEEDS_MONEY, Policy, Refinement, Step
from metrics_core.money import Review, estimate
from metrics_core.study.edits.policy import (
    AdoptBand,
    AdoptGroups,
    DropRefinement,
    ReviewTerm,
    SetCapacity,
    SetReviewCutoff,
    SetReviewTerm,
)
from metrics_core.study.edits.rules import SetCutoff
from metrics_core.study.pace import broken_by
from metrics_core.study.policy import outcome_of, rule_outcomes
from metrics_core.study.refining import best_band, best_groups, with_review
from metrics_core.study.searching import group_columns, grouping_of, review_of
from metrics_core.study.study import Edit, Study


def searching() -> AbstractContextManager[object]:
    return st.spinner(say(words.SEARCHING), show_time=True)


def review(visit: Visit) -> None:
    study, wording = visit.study, visit.wording
    if not study.has_scores or not (box := show.expander("band", msg("Send some to review"))):
        return
    with box:
        if study.payoff:
            with searching():
                found = best_band(study)
            _answer(study, found, "adopt band", msg("Adopt this band"), AdoptBand(study.plan.model))
            _review_terms(study, wording)
            _best(study, wording, found)
        else:
            show.answer(NEEDS_MONEY)
        if study.plan.policy.has_band:
            _in_use(study, wording, "band")


def by_group(visit: Visit) -> None:
    study, wording, title = visit.study, visit.wording, msg("Different cutoffs by group")
    if not study.has_scores or not (box := show.expander("by group", title)):
        return
    with box:
        if not study.payoff:
            show.answer(NEEDS_MONEY)
        elif not (columns := group_columns(study)):
            show.answer(msg("This file has no column of groups, such as channel or product."))
        else:
            top = st.container()
            column = _column(study, columns)
            adopt = AdoptGroups(study.plan.model, column)
            with top:
                with searching():
                    found = best_groups(study, column)
                _answer(study, found, f"adopt by {column}", msg("Adopt these cutoffs"), adopt)
            _best(study, wording, found, words.everyone_else(grouping_of(study, column)))
            show.alert("warning", words.CAUTION)
        if study.plan.policy.groups:
            _in_use(study, wording, "groups")


def _column(study: Study, columns: list[str]) -> str:
    """Only looking at a column changes nothing in the project, so this is no edit."""
    by = study.plan.policy.by
    return st.selectbox(
        literal(msg("Groups of")),
        columns,
        index=columns.index(by) if by in columns else 0,
        key=f"policy column {by}",
        persist_state="session",
        width=320,
    )


def _answer(study: Study, found: Refinement, key: str, label: str, adopt: Edit) -> None:
    sentence, button = st.columns([5, 1.25], vertical_alignment="center")
    with sentence:
        show.answer(words.verdict(Wording.of(study), found))
    if found.takes_step:
        in_use, is_wise = (
            found.policy == study.plan.policy,
            found.recommended or found.step_is_needed,
        )
        with button:
            fields.button(
                f"{key} {study.plan.model}",
                msg("Adopted") if in_use else label if is_wise else msg("Adopt anyway"),
                adopt,
                type="primary" if is_wise and not in_use else "secondary",
                width="stretch",
            )


def _review_terms(study: Study, wording: Wording) -> None:
    review, names = review_of(study), wording.words
    spoken = wording.event.first(review, review.swapped())[0]
    asked = with_review(study).plan.assumptions.goal.limits
    limits = {(x.key, x.comparison): x.bound for x in asked if not x.per}
    cost, catch, false_alarm, capacity = st.columns(4, vertical_alignment="bottom")
    with cost:
        act = partial(SetReviewTerm, "cost")
        fields.number("review cost", msg("Cost of a review"), review.cost, act)
    rates: list[tuple[ReviewTerm, str]] = [("catch", names.events), ("false_alarm", names.others)]
    for slot, (term, what) in zip((catch, false_alarm), rates, strict=True):
        with slot:
            fields.number(
                f"review {term} {wording.event.is_positive}",
                sentence(msg("{what} that reviewers {verb}", what=what, verb=names.act)),
                getattr(spoken, term),
                partial(_set_rate, wording, term),
                percent=True,
            )
    with capacity:
        fields.number(
            "review capacity",
            msg("Reviews, at most"),
            limits.get(("reviewed", "<=")),
            _set_capacity,
            blank=msg("no limit"),
            help=words.capacity_help(wording, study.planned().total),
        )
    if study.plan.assumptions.review is None:
        show.small(words.STARTING_REVIEW)


def _set_rate(wording: Wording, term: ReviewTerm, share: float) -> SetReviewTerm:
    """The form speaks of the event, and a review of the positive class."""
    twin: ReviewTerm = "false_alarm" if term == "catch" else "catch"
    rest = Review(0, share, share).swapped().catch
    return wording.event.first(SetReviewTerm(term, share), SetReviewTerm(twin, rest))[0]


def _set_capacity(reviews: float | None) -> SetCapacity:
    if reviews is not None and reviews < 0:
        raise InputError(msg("{name} must be 0 or more.", name=msg("Reviews, at most")))
    return SetCapacity(reviews)


def _best(study: Study, wording: Wording, found: Refinement, *more: str) -> None:
    if found.takes_step:
        show.grid(_rules(study, wording, found.policy))
    show.bullets([*words.notes(wording, found, study.goal), *more])


def _rules(study: Study, wording: Wording, policy: Policy) -> Grid:
    outcomes = rule_outcomes(study, policy, review_of(study), study.planned().total)
    return tables.rules(wording, policy, outcomes)


def _in_use(study: Study, wording: Wording, step: Step) -> None:
    """The current policy, with each cutoff to move by hand, and the way back."""
    policy, outcome = study.plan.policy, outcome_of(study, volume=study.planned().total)
    show.heading(msg("In use now"))
    profit = estimate(outcome.points, "profit", study.payoff) if study.payoff else None
    show.text(words.effect(wording, outcome, profit))
    if broken := broken_by(study, outcome):
        breaches = (wording.breach(limit, value) for limit, value in broken.items())
        show.alert("warning", together(msg("It breaks {what}.", what=one) for one in breaches))
    boxes = st.grid(2, min_column_width=300)
    for group, _ in policy.rules:
        with boxes.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
            _by_hand(study, wording, step, group)
    is_last = not (policy.groups and policy.has_band)
    other = msg("Stop reviewing") if step == "band" else msg("Use one rule for everyone")
    fields.button(
        f"drop {step} {study.plan.model}",
        msg("Use one cutoff again") if is_last else other,
        DropRefinement(study.plan.model, step),
    )


def _by_hand(study: Study, wording: Wording, step: Step, group: str | None) -> None:
    model, policy = study.plan.model, study.plan.policy
    cutoffs = policy.of(group)
    ends = (cutoffs.threshold, cutoffs.reach(study.sweep.direction))
    for is_review in (False, True)[: 1 + policy.has_band]:
        # The wording's own verb comes first, whichever side the engine flags.
        is_outer = is_review == wording.event.is_positive if policy.has_band else False
        fields.text(
            f"edge {step} {model} {policy.by!r} {group!r} {is_outer}",
            words.edge_label(wording, policy, group, is_review=is_review),
            wording.cutoff(ends[is_outer]),
            partial(_set_edge, wording, model, group, is_outer),
        )


def _set_edge(wording: Wording, model: str, group: str | None, is_outer: bool, typed: str) -> Edit:
    edit = SetReviewCutoff if is_outer else SetCutoff
    return edit(model, typed_cutoff(wording, typed), group)
