"""If the event became more common, or less: what Today and Proposed would earn, and break-evens."""

import math

from cutoff_app.views.decide import rows_name, rule_headings
from cutoff_app.views.section import Cell, Grid, Heading, Row, Section
from metrics_core.base import msg, together
from metrics_core.study import NO_STRESS, Evaluation, Stress, Versus
from metrics_core.wording import SCORE, roughly


def stress_heading(result: Evaluation) -> str:
    """Such as "If defaults rise"."""
    versus = result.versus
    if max(versus.factors) > 1:
        return msg("If {events} rise", events=_events(versus))
    return msg("If {events} fall", events=_events(versus))


def stress_section(result: Evaluation) -> Section:
    """The break-evens in a sentence, over a row for each stress."""
    versus, heading = result.versus, stress_heading(result)
    if not result.study.payoff:
        return Section("stress", heading, NO_STRESS)
    top = [Heading(rows_name(versus), msg("profit"), "factor"), *rule_headings(versus)]
    top += [Heading(msg("Best cutoff then"), key="cutoff")] * result.study.has_scores
    rows = [_row(versus, versus.under(factor)) for factor in dict.fromkeys((1, *versus.factors))]
    method = msg(
        "A stress keeps the same {cases} and their scores, and multiplies the {events} at every "
        "score.",
        cases=result.study.wording.words.cases,
        events=_events(versus),
    )
    return Section(
        "stress", heading, _break_evens(versus), grids=[Grid(heading, top, rows)], method=[method]
    )


def _events(versus: Versus) -> str:
    """The money's event, which general wording may know as the negatives."""
    words = versus.study.wording.words
    return words.events if versus.event == versus.study.event else words.others


def _times(versus: Versus, factor: float) -> str:
    return msg("{factor:g} times the {events}", factor=factor, events=_events(versus))


def _row(versus: Versus, stress: Stress) -> Row:
    wording = versus.study.wording
    money, is_now = wording.exact_money, stress.factor == 1
    cells: list[Cell] = [msg("As in the data") if is_now else _times(versus, stress.factor)]
    cells += [money(stress.other_profit), money(stress.profit), money.with_sign()(stress.gain)]
    if (best := stress.best) and not best.feasible:
        cells.append(msg("none meets the limits"))
    elif best:
        cutoff = best.point.threshold
        cells.append(SCORE(cutoff) if math.isfinite(cutoff) else wording.cutoff(cutoff))
    return Row(cells, marked=is_now)


def _break_evens(versus: Versus) -> str:
    found, words = versus.break_evens, versus.study.wording.words
    _, profit, gain = versus.figures("profit")

    def times(factor: float) -> str:
        return _times(versus, roughly(factor, 3 if 0.95 < factor < 1.15 else 2))

    said = []
    if not math.isnan(found.profit):
        gone = msg("Proposed stops making a profit at {times}.", times=times(found.profit))
        even = msg("Proposed would break even at {times}.", times=times(found.profit))
        said.append(gone if profit > 0 else even)
    if not math.isnan(found.gain) and (versus.is_today or not math.isclose(gain, profit)):
        at = times(found.gain)
        if gain < 0:
            said.append(msg("It would catch up at {times}.", times=at))
        elif (found.gain > 1) == versus.fears_rise:
            said.append(msg("Its gain is gone at {times}.", times=at))
        else:
            said.append(msg("Its gain would be gone only in better times, at {times}.", times=at))
    if versus.is_today and not math.isnan(found.newly_passed):
        verb = words.leave if versus.event == versus.study.event else words.act
        said.append(
            msg(
                "Those that you would newly {verb} could have {times} that this data shows, before "
                "the gain is gone.",
                verb=verb,
                times=times(found.newly_passed),
            )
        )
    return together(said) or msg(
        "No such change turns a profit into a loss, or a loss into a profit."
    )
