"""Decide's forms for a review band and for cutoffs by group. Neither searches while closed."""

from contextlib import AbstractContextManager
from functools import partial

import streamlit as st

from cutoff_app.projects.edits import Edit
from cutoff_app.projects.plan_edits import (
    ReviewTerm,
    adopt_band,
    adopt_groups,
    drop_refinement,
    set_cutoff,
    set_limit,
    set_limit_per_period,
    set_review_cutoff,
    set_review_term,
)
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from cutoff_app.views import policy as view
from cutoff_app.views.policy import review_cost_name
from cutoff_app.views.threshold import typed_cutoff
from metrics_core.base import InputError, msg, say
from metrics_core.choice import NEEDS_MONEY, SECONDS, Policy, Step
from metrics_core.money import Review
from metrics_core.study import Evaluation, PolicyResult, Study
from metrics_core.wording import Wording, count, each_period, sentence


def searching() -> AbstractContextManager[object]:
    """A spinner for as long as a search runs."""
    label = msg("Searching for the best policy, for {seconds} seconds at most…", seconds=SECONDS)
    return st.spinner(say(label), show_time=True)


def review(visit: Visit, result: Evaluation) -> None:
    """The best review band, the terms of a review, and the band in use."""
    study = visit.study
    if not (box := show.expander("band", msg("Send some to review"))):
        return
    with box:
        if study.payoff:
            with searching():
                best = study.best_band()
            _answer(best, "adopt band", msg("Adopt this band"), adopt_band(study.plan.model))
            _review_terms(study, study.wording)
            _details(best)
        else:
            show.verdict(NEEDS_MONEY)
        if result.policy.has_band:
            _in_use(result, "band")


def by_group(visit: Visit, result: Evaluation) -> None:
    """The best cutoffs by the groups of a column, and the cutoffs in use."""
    study = visit.study
    if not (box := show.expander("by group", msg("Different cutoffs by group"))):
        return
    with box:
        if not study.payoff:
            show.verdict(NEEDS_MONEY)
        elif not (columns := study.group_columns):
            show.verdict(msg("This file has no column of groups, such as channel or product."))
        else:
            top = st.container()
            column = _column(study, columns)
            adopt = adopt_groups(study.plan.model, column)
            with top:
                with searching():
                    best = study.best_groups(column)
                _answer(best, f"adopt by {column}", msg("Adopt these cutoffs"), adopt)
            _details(best)
            show.section(view.caution_section())
        if result.policy.groups:
            _in_use(result, "groups")


def _answer(best: PolicyResult, key: str, label: str, adopt: Edit) -> None:
    verdict, button = st.columns([5, 1.25], vertical_alignment="center")
    with verdict:
        show.verdict(view.verdict_section(best).conclusion)
    if not best.found.takes_step:
        return
    label = label if best.is_worth_taking else msg("Adopt anyway")
    with button:
        fields.button(
            f"{key} {best.study.plan.model}",
            msg("Adopted") if best.is_in_force else label,
            adopt,
            type="primary" if best.is_worth_taking and not best.is_in_force else "secondary",
            width="stretch",
        )


def _details(best: PolicyResult) -> None:
    if best.found.takes_step:
        show.section(view.found_section(best))
    show.section(view.notes_section(best))


def _column(study: Study, columns: list[str]) -> str:
    """Only looking at a column changes nothing in the project, so this is no edit."""
    by = study.plan.policy.by
    return st.selectbox(
        show.literal(msg("Groups of")),
        columns,
        index=columns.index(by) if by in columns else 0,
        key=f"policy column {by}",
        persist_state="session",
        width=320,
    )


def _review_terms(study: Study, wording: Wording) -> None:
    review, names = study.review, wording.words
    of_event = study.event.as_positive(review)
    limits = {(x.key, x.comparison, x.per): x.bound for x in study.plan.goal.limits}
    cost, catch, false_alarm, capacity, *each = st.columns(
        4 + bool(study.periods), vertical_alignment="bottom"
    )
    with cost:
        act = partial(set_review_term, "cost")
        fields.number("review cost", review_cost_name(wording), review.cost, act)
    rates: list[tuple[ReviewTerm, str]] = [("catch", names.events), ("false_alarm", names.others)]
    for slot, (term, what) in zip((catch, false_alarm), rates, strict=True):
        with slot:
            fields.number(
                f"review {term} {wording.event.is_positive}",
                sentence(msg("{what} that reviewers {verb}", what=what, verb=names.act)),
                getattr(of_event, term),
                partial(_set_rate, wording, term),
                percent=True,
            )
    with capacity:
        fields.number(
            "review capacity",
            msg("Reviews, at most"),
            limits.get(("reviewed", "<=", None)),
            _set_capacity,
            blank=msg("no limit"),
            help=msg(
                "How many your reviewers can take, out of {volume} {cases}.",
                volume=count(study.volume),
                cases=names.cases,
            ),
        )
    for slot in each:
        with slot:
            fields.number(
                "review capacity per period",
                msg("{name}, at most", name=each_period(msg("Reviews"), study.limits_period)),
                limits.get(("reviewed", "<=", study.limits_period)),
                partial(set_limit_per_period, "reviewed", "<="),
                blank=msg("no limit"),
            )
    if study.plan.review is None:
        show.small(msg("The cost and the shares are a starting guess. Type your own."))


def _set_rate(wording: Wording, term: ReviewTerm, share: float) -> Edit:
    """The form speaks of the event, and a review of the positive class."""
    twin: ReviewTerm = "false_alarm" if term == "catch" else "catch"
    rest = Review(0, share, share).swapped().catch
    return wording.event.first(set_review_term(term, share), set_review_term(twin, rest))[0]


def _set_capacity(reviews: float | None) -> Edit:
    if reviews is not None and reviews < 0:
        raise InputError(msg("{name} must be 0 or more.", name=msg("Reviews, at most")))
    return set_limit("reviewed", "<=", reviews)


def _in_use(result: Evaluation, step: Step) -> None:
    """The current policy, with each cutoff to move by hand, and the way back."""
    study, policy = result.study, result.policy
    show.section(view.in_use_section(result))
    boxes = st.grid(2, min_column_width=300)
    for group, _ in policy.rules:
        with boxes.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
            _by_hand(result, step, group)
    is_last = not (policy.groups and policy.has_band)
    other = msg("Stop reviewing") if step == "band" else msg("Use one rule for everyone")
    fields.button(
        f"drop {step} {study.plan.model}",
        msg("Use one cutoff again") if is_last else other,
        drop_refinement(study.plan.model, step),
    )


def _by_hand(result: Evaluation, step: Step, group: str | None) -> None:
    study, policy = result.study, result.policy
    model, wording = study.plan.model, study.wording
    cutoffs = policy.of(group)
    ends = (cutoffs.threshold, cutoffs.reach(study.sweep.direction))
    for is_review in (False, True)[: 1 + policy.has_band]:
        # The wording's own verb comes first, whichever side the engine flags.
        is_outer = is_review == wording.event.is_positive if policy.has_band else False
        fields.text(
            f"edge {step} {model} {policy.by!r} {group!r} {is_outer}",
            _edge_label(wording, policy, group, is_review=is_review),
            wording.cutoff(ends[is_outer]),
            partial(_set_edge, wording, model, group, is_outer),
        )


def _edge_label(wording: Wording, policy: Policy, group: str | None, *, is_review: bool) -> str:
    """Of the box that holds where one zone ends."""
    verb = wording.words.review if is_review else wording.words.act
    edge = (
        msg("{verb} from", verb=verb)
        if wording.risk == "higher"
        else msg("{verb} under", verb=verb)
    )
    if not policy.groups:
        return sentence(edge)
    return msg("{group}: {edge}", group=view.group_name(policy, group), edge=edge)


def _set_edge(wording: Wording, model: str, group: str | None, is_outer: bool, typed: str) -> Edit:
    edit = set_review_cutoff if is_outer else set_cutoff
    return edit(model, typed_cutoff(wording, typed), group)
