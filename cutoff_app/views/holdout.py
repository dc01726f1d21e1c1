"""What a policy did on the held-out rows, and whether that bears out the rows that chose it."""

from cutoff_app.views.section import Notice
from metrics_core.base import msg, together
from metrics_core.money import MONEY, VOLUMES
from metrics_core.numeric import Estimate
from metrics_core.study import Evaluation, Holdout, Scenario
from metrics_core.wording import Wording, between, count, percent


def holdout_sentence(result: Evaluation) -> str:
    """What the policy did on rows that played no part in choosing it. Empty if there are none."""
    if result.holdout is None:
        return ""
    study, wording, money = result.study, result.study.wording, ""
    if study.payoff:
        money = msg(
            "For {n} {cases} that is {profit}.",
            n=count(study.volume),
            cases=wording.words.cases,
            profit=profit_phrase(wording, result.expected("profit")),
        )
    return together([_what_happened(wording, result.holdout), money])


def holdout_verdict(result: Evaluation) -> Notice | None:
    """Whether that holds up against the rows that chose, and against the limits."""
    if (holdout := result.holdout) is None:
        return None
    wording = result.study.wording
    breaches = (
        msg("On the held-out rows it breaks {breach}.", breach=wording.breach(limit, value))
        for limit, value in holdout.broken.items()
    )
    said = together([_gap(result.study, holdout), *breaches])
    return Notice("good" if holdout.holds else "warning", said)


def _what_happened(wording: Wording, holdout: Holdout) -> str:
    words, outcome, cases = wording.words, holdout.event_outcome, count(holdout.sweep.total)
    if holdout.is_later:
        rows = msg("{n} later {cases}", n=cases, cases=words.cases)
    else:
        rows = msg("{n} other {cases}", n=cases, cases=words.cases)
    if wording.trade == "credit":
        return msg(
            "On {rows} that played no part in the choice, you would {leave} {share}, and {rate} "
            "of those would be {events}.",
            rows=rows,
            leave=words.leave,
            share=percent(outcome.passed_share),
            rate=percent(outcome.false_omission_rate),
            events=words.events,
        )
    return msg(
        "On {rows} that played no part in the choice, you would {act} {share} and reach {recall} "
        "of the {events}.",
        rows=rows,
        act=words.act,
        share=percent(outcome.flagged_share),
        recall=percent(outcome.recall),
        events=words.events,
    )


def _gap(study: Scenario, holdout: Holdout) -> str:
    wording, aim = study.wording, holdout.aim
    write, name = wording.style(aim).write, wording.name(aim)
    if aim in (*MONEY, *VOLUMES):
        volume = count(study.volume)
        name = msg("{figure} for {n} {cases}", figure=name, n=volume, cases=wording.words.cases)
    figures = msg(
        "{figure}: {proved} on the held-out rows, against {chosen} on the rows that chose.",
        figure=name,
        proved=write(holdout.held_out.value),
        chosen=write(holdout.chosen.value),
    )
    readings = {
        -1: msg("That falls short by more than noise."),
        0: msg("That gap is within noise."),
        1: msg("That is better by more than noise."),
    }
    if not holdout.is_judged:
        return together([figures, msg("There are too few rows to judge the gap.")])
    return together([figures, readings[holdout.verdict]])


def profit_phrase(wording: Wording, profit: Estimate) -> str:
    """A profit or a loss, with its likely range. A loss and its range are given by their size."""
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


def _gain_or_loss(wording: Wording, value: float) -> str:
    size = wording.money(abs(value))
    gain, loss = msg("a profit of {money}", money=size), msg("a loss of {money}", money=size)
    return gain if value >= 0 else loss
