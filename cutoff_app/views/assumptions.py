"""The assumptions behind a decision, and what other ones would change."""

import math

from cutoff_app.views.decide import aim_name, break_even_note
from cutoff_app.views.policy import review_terms
from cutoff_app.views.section import KeyFigure, Section
from metrics_core.base import msg, quoted, together
from metrics_core.choice import Extension, Sensitivity
from metrics_core.money import CreditTerms, Terms
from metrics_core.study import Evaluation, Scenario
from metrics_core.wording import (
    PERCENT,
    Wording,
    between,
    change,
    count,
    given_percent,
    within_noise,
)


def assumptions_section(result: Evaluation) -> Section:
    """The money, the volume and the goal that the figures rest on."""
    study, cases = result.study, result.study.wording.words.cases
    size, profit = count(result.versus.total), study.wording.in_sentence("profit")
    if not study.payoff:
        conclusion = msg(
            "The figures are for {size} {cases}, and put no price on a mistake.",
            size=size,
            cases=cases,
        )
    elif study.plan.money_is_assumed:
        conclusion = msg(
            "The {profit} rests on figures that are still to be confirmed.", profit=profit
        )
    else:
        conclusion = msg(
            "The {profit} is for {size} {cases}, on these terms.",
            profit=profit,
            size=size,
            cases=cases,
        )
    lines = [*_assumptions(result), *filter(None, [break_even_note(result)])]
    return Section("assumptions", msg("Assumptions"), conclusion, lines, is_terms=True)


def further_section(result: Evaluation) -> Section:
    """What going a step further than the cutoff would bring, and the limits it would break."""
    heading = msg("What would the next {cases} bring?", cases=count(result.step))
    said = [_extension(result.study.wording, result.extension), *result.extended.broken_limits]
    return Section("further", heading, together(said))


def sensitivity_section(result: Evaluation) -> Section | None:
    """How far each money figure can move with the cutoff still near-best. None if it is not."""
    study, heading = result.study, msg("What if finance is wrong?")
    if not (study.plan.money and result.is_advised and result.sensitivity):
        return None
    said = msg("The cutoff stays near-best while any one of these stays within:")
    rooms = [_room(study.wording, study.plan.money, one) for one in result.sensitivity]
    return Section("sensitivity", heading, said, rooms)


def _assumptions(result: Evaluation) -> list[str]:
    study, review = result.study, review_terms(result)
    wording, plan = study.wording, study.plan
    limits = [
        x for x in plan.goal.limits if not (review and "reviewed" in x.key and not x.is_floor)
    ]
    notes = _money_notes(study, wording, plan.money) if plan.money else []
    if plan.money and plan.money_is_assumed:
        notes.append(msg("These figures are assumptions and have not been confirmed."))
    blanks = {"size": count(result.versus.total), "cases": wording.words.cases}
    volume = msg("Volume: {size} {cases}.", **blanks)
    if result.versus.total != study.volume:
        volume = msg(
            "Volume: {size} {cases} in the answer. The options and the limits are for the "
            "{own} that chose the rule.",
            own=count(study.volume),
            **blanks,
        )
    return [
        *notes,
        *review,
        volume,
        msg("Aim: {aim}.", aim=aim_name(wording, plan.goal.aim_given(study.payoff))),
        *(msg("Limit: {limit}.", limit=wording.limit(limit)) for limit in limits),
    ]


def money_figures(study: Scenario) -> list[KeyFigure]:
    """Each of the terms' fixed figures, less a 0 that has a share of the amount instead."""
    if not (terms := study.plan.money):
        return []
    wording, typed = study.wording, terms.levers()
    return [
        KeyFigure(wording.lever_name(lever), wording.lever_value(lever, typed[lever.key]))
        for lever in terms.asks
        if lever.key in typed and (typed[lever.key] or not terms.shares().get(lever.key))
    ]


def _money_notes(study: Scenario, wording: Wording, terms: Terms) -> list[str]:
    notes: list[str] = [
        msg("{name}: {value}.", name=one.name, value=one.value) for one in money_figures(study)
    ]
    column = quoted(study.predictions.roles.amount)
    if isinstance(terms, CreditTerms) and terms.amount is None:
        notes.append(msg("Size of a loan: each row’s {column}.", column=column))
    elif isinstance(terms, CreditTerms):
        notes.append(msg("Size of a loan: {money}.", money=wording.price(terms.amount or 0)))
    return notes + share_notes(study, terms)


def share_notes(study: Scenario, terms: Terms) -> list[str]:
    """A sentence for each figure that grows with the row's amount, on top of its fixed sum."""
    column = quoted(study.predictions.roles.amount)
    return [
        msg(
            "{name}: {rate} of {column}.",
            name=terms.lever(lever).name or study.wording.name(lever),
            rate=given_percent(rate),
            column=column,
        )
        for lever, rate in terms.shares().items()
        if rate
    ]


def _extension(wording: Wording, more: Extension) -> str:
    words = wording.words
    verb, cases = words.bold_verb, words.cases
    if not more.cases:
        return msg(
            "There are no more {cases} to {verb} in a step of about that size.",
            cases=cases,
            verb=verb,
        )
    how = wording.cutoff(more.threshold)
    how = msg("move the cutoff to {cutoff}", cutoff=how) if math.isfinite(more.threshold) else how
    step = msg(
        "To {verb} {size} more {cases}, {how}.",
        verb=verb,
        size=count(more.cases),
        cases=cases,
        how=how,
    )
    size, events = count(more.positives), words.events
    if not more.profit:
        return together([step, msg("They bring {size} more {events}.", size=size, events=events)])
    money = change(wording.rough_money, within_noise(more.profit), "less")
    brings = msg(
        "They bring {size} more {events}, and the {profit} is {money}.",
        profit=wording.in_sentence("profit"),
        size=size,
        events=events,
        money=money,
    )
    return together([step, brings])


def _room(wording: Wording, terms: Terms, one: Sensitivity) -> str:
    lever = terms.lever(one.lever)
    write = PERCENT.write if lever.unit == "share" else wording.money
    room = (
        between(write(one.low), write(one.high)) if one.low < one.high else msg("no room to move")
    )
    name = wording.lever_name(lever)
    return msg("{name}: {room} (now {now}).", name=name, room=room, now=write(one.value))
