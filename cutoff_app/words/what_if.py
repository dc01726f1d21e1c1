"""Sentences about the assumptions behind a decision, and what other ones would change."""

import math

from cutoff_app.words.decide import aim_name
from cutoff_app.words.figures import PERCENT, between, change, count, percent
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, quoted, together
from metrics_core.choice import Extension, Sensitivity
from metrics_core.money import CampaignTerms, CreditTerms, Terms
from metrics_core.numeric import round_step
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS


def usual_step(cases: float) -> float:
    """A thousand, or a round tenth of the volume if that is less."""
    return min(1000, max(1, float(round_step(cases / 10))))


def extension(wording: Wording, more: Extension) -> str:
    """What going further than the recommended cutoff would bring."""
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
    size, events = count(wording.event.first(more.positives, more.negatives)[0]), words.events
    if not more.profit:
        return together([step, msg("They bring {size} more {events}.", size=size, events=events)])
    money = change(wording.style("profit"), more.profit, "less")
    brings = msg(
        "They bring {size} more {events}, and you earn {money}.",
        size=size,
        events=events,
        money=money,
    )
    return together([step, brings])


def sensitivity_notes(wording: Wording, terms: Terms, ranges: list[Sensitivity]) -> list[str]:
    notes: list[str] = []
    for one in ranges:
        is_share = one.lever == "event_rate" or isinstance(terms, CreditTerms)
        write = PERCENT.write if is_share else wording.money
        name, now = lever_name(wording, terms, one.lever), write(one.value)
        room = (
            between(write(one.low), write(one.high))
            if one.low < one.high
            else msg("no room to move")
        )
        notes.append(msg("{name}: {room} (now {now}).", name=name, room=room, now=now))
    return notes


def lever_name(wording: Wording, terms: Terms, lever: str) -> str:
    if lever == "event_rate":
        return wording.words.names[lever]
    if lever in CELLS:
        return msg("{cell}, each", cell=wording.name(lever))
    if isinstance(terms, CampaignTerms):
        return {"cost": msg("Cost of a contact"), "margin": msg("Margin on a sale")}[lever]
    return {"loss": msg("Share lost on a default"), "margin": msg("Margin on a repaid loan")}[lever]


def assumptions(study: Study) -> list[str]:
    """The money, volume and goal that the figures rest on."""
    wording, assumed = Wording.of(study), study.plan.assumptions
    notes = _money_notes(study, wording, assumed.money) if assumed.money else []
    if assumed.money and assumed.money_is_assumed:
        notes.append(msg("These money figures are assumptions and have not been confirmed."))
    size = count(study.planned().total)
    return [
        *notes,
        msg("Volume: {size} {cases}.", size=size, cases=wording.words.cases),
        msg("Aim: {aim}.", aim=aim_name(wording, assumed.goal.aim_given(study.payoff))),
        *(msg("Limit: {limit}.", limit=wording.limit(limit)) for limit in assumed.goal.limits),
    ]


def _money_notes(study: Study, wording: Wording, terms: Terms) -> list[str]:
    write = PERCENT.write if isinstance(terms, CreditTerms) else wording.money
    notes: list[str] = [
        msg("{name}: {value}.", name=lever_name(wording, terms, lever), value=write(value))
        for lever, value in terms.levers().items()
    ]
    column = quoted(study.predictions.roles.amount)
    if isinstance(terms, CreditTerms) and terms.amount is None:
        notes.append(msg("Size of a loan: each row’s {column}.", column=column))
    elif isinstance(terms, CreditTerms):
        notes.append(msg("Size of a loan: {money}.", money=wording.money(terms.amount or 0)))
    else:
        notes += [
            msg(
                "{name}: {rate} of {column}.",
                name=wording.name(lever) if lever in CELLS else lever_name(wording, terms, lever),
                rate=percent(rate),
                column=column,
            )
            for lever, rate in terms.shares().items()
            if rate
        ]
    return notes
