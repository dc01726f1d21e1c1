"""Sentences about the rows that prove a choice."""

import math

from cutoff_app.words.figures import between, count, percent
from cutoff_app.words.notices import Notice, Tone
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, together
from metrics_core.choice import Policy
from metrics_core.intake import Predictions
from metrics_core.money import MONEY, VOLUMES
from metrics_core.numeric import Estimate
from metrics_core.study.proof import Holdout, expected, holdout_of
from metrics_core.study.study import Study


def _gain_or_loss(wording: Wording, value: float) -> str:
    size = wording.money(abs(value))
    gain, loss = msg("a profit of {money}", money=size), msg("a loss of {money}", money=size)
    return gain if value >= 0 else loss


def profit_phrase(wording: Wording, profit: Estimate) -> str:
    """A loss is given by its size, so its range is too."""
    phrase = _gain_or_loss(wording, profit.value)
    if not profit.low < profit.high:
        return phrase
    if profit.value >= 0:
        likely = wording.style("profit").interval(profit)
    elif profit.high <= 0:
        likely = between(wording.money(-profit.high), wording.money(-profit.low))
    else:
        low, high = (_gain_or_loss(wording, end) for end in profit.interval)
        likely = msg("from {low} to {high}", low=low, high=high)
    return msg("{figure} (likely {range})", figure=phrase, range=likely)


def holdout_sentence(study: Study, policy: Policy | None = None) -> str:
    """What a policy did on rows that played no part in choosing it. Empty if there are none."""
    if (holdout := holdout_of(study, policy)) is None:
        return ""
    wording, money = Wording.of(study), ""
    if study.payoff:
        money = msg(
            "For {n} {cases} that is {profit}.",
            n=count(study.planned().total),
            cases=wording.words.cases,
            profit=profit_phrase(wording, expected(study, "profit", policy)),
        )
    return together([_what_happened(study, holdout), money])


def holdout_verdict(study: Study, policy: Policy | None = None) -> Notice | None:
    """Whether that holds up against the rows that chose, and against the limits."""
    if (holdout := holdout_of(study, policy)) is None:
        return None
    wording = Wording.of(study)
    breaches = (
        msg("On the held-out rows it breaks {breach}.", breach=wording.breach(limit, value))
        for limit, value in holdout.broken.items()
    )
    tone: Tone = "warning" if holdout.verdict < 0 or holdout.broken else "good"
    return Notice(tone, together([_verdict(study, holdout), *breaches]))


def holdout_notice(study: Study, policy: Policy | None = None) -> Notice | None:
    """Both together."""
    verdict = holdout_verdict(study, policy)
    return verdict and Notice(
        verdict.tone, together([holdout_sentence(study, policy), verdict.message])
    )


def _what_happened(study: Study, holdout: Holdout) -> str:
    wording, outcome = Wording.of(study), holdout.outcome
    use = study.cached(Predictions.row_use, study.predictions, study.plan.column)
    words, cases = wording.words, count(holdout.sweep.total)
    if use.by_date or use.by_file:
        rows = msg("{n} later {cases}", n=cases, cases=words.cases)
    else:
        rows = msg("{n} other {cases}", n=cases, cases=words.cases)
    if wording.trade == "credit":
        return msg(
            "On {rows} that played no part in the choice, you would {leave} {share}, and {rate} "
            "of those would be {events}.",
            rows=rows,
            leave=words.leave,
            share=percent(getattr(outcome, wording.key("passed_share"))),
            rate=percent(getattr(outcome, wording.key("false_omission_rate"))),
            events=words.events,
        )
    return msg(
        "On {rows} that played no part in the choice, you would {act} {share} and reach {recall} "
        "of the {events}.",
        rows=rows,
        act=words.act,
        share=percent(getattr(outcome, wording.key("flagged_share"))),
        recall=percent(getattr(outcome, wording.key("recall"))),
        events=words.events,
    )


def _verdict(study: Study, holdout: Holdout) -> str:
    wording, aim = Wording.of(study), holdout.aim
    write, name = wording.style(aim).write, wording.name(aim)
    if aim in (*MONEY, *VOLUMES):
        volume = count(study.planned().total)
        name = msg("{figure} for {n} {cases}", figure=name, n=volume, cases=wording.words.cases)
    figures = msg(
        "{figure}: {proved} on the held-out rows, against {chosen} on the rows that chose.",
        figure=name,
        proved=write(holdout.proved.value),
        chosen=write(holdout.chosen.value),
    )
    readings = {
        -1: msg("That falls short by more than noise."),
        0: msg("That gap is within noise."),
        1: msg("That is better by more than noise."),
    }
    is_judged = not math.isnan(holdout.proved.low + holdout.chosen.low)
    return together(
        [
            figures,
            readings[holdout.verdict]
            if is_judged
            else msg("There are too few rows to judge the gap."),
        ]
    )
