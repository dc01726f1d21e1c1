"""What a policy did on the held-out rows, and whether that bears out the rows that chose it."""

from cutoff_app.views.section import Notice
from metrics_core.base import msg, together
from metrics_core.money import MONEY, VOLUMES, ZONES
from metrics_core.study import Evaluation, Holdout
from metrics_core.wording import Wording, count, percent


def holdout_verdict(result: Evaluation) -> Notice | None:
    """Whether the held-out rows bear out the rows that chose, and meet the limits."""
    if (holdout := result.holdout) is None:
        return None
    wording = result.study.wording
    size, breaches = count(result.study.volume), []
    for limit, value in holdout.broken.items():
        breach = wording.breach(limit, value)
        if limit.key in (*MONEY, *ZONES) and not limit.per:
            breach = msg(
                "{figure} for {n} {cases}", figure=breach, n=size, cases=wording.words.cases
            )
        breaches.append(msg("On the held-out rows it breaks {breach}.", breach=breach))
    said = together([_gap(wording, holdout), *breaches])
    return Notice("good" if holdout.holds else "warning", said)


def what_happened(wording: Wording, holdout: Holdout) -> str:
    """What the policy did on rows that played no part in choosing it."""
    words, outcome, cases = wording.words, holdout.event_outcome, count(holdout.sweep.total)
    if holdout.is_later:
        rows = msg("{n} later {cases}", n=cases, cases=words.cases)
    else:
        rows = msg("{n} other {cases}", n=cases, cases=words.cases)
    if words.bold == "passed":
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


def _gap(wording: Wording, holdout: Holdout) -> str:
    """Without figures for Youden's J, or for a total, since the two sets of rows differ in size."""
    aim = holdout.aim
    if not holdout.is_judged:
        return msg("There are too few rows to judge the held-out ones against those that chose.")
    readings = {
        -1: msg("The held-out rows fall short of those that chose, by more than noise."),
        0: msg("The held-out rows agree with those that chose, within noise."),
        1: msg("The held-out rows do better than those that chose, by more than noise."),
    }
    if aim in (*MONEY, *VOLUMES, "youden") or not holdout.verdict:
        return readings[holdout.verdict]
    write = wording.style(aim).write
    figures = msg(
        "{figure}: {proved} on the held-out rows, against {chosen} on the rows that chose.",
        figure=wording.name(aim),
        proved=write(holdout.held_out.value),
        chosen=write(holdout.chosen.value),
    )
    return together([readings[holdout.verdict], figures])
