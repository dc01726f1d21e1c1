"""If the event became more common, or less: what Today and Proposed would earn, and break-evens."""

import math
from collections.abc import Sequence

from cutoff_app.views.section import Cell, Grid, Heading, Row, Section
from cutoff_app.views.versus import rows_name, rule_headings
from metrics_core.base import msg, together
from metrics_core.study import NO_STRESS, Evaluation, Stress, Versus
from metrics_core.wording import roughly


def stress_heading(result: Evaluation) -> str:
    """Such as "If defaults rise"."""
    versus = result.versus
    if versus.fears_rise:
        return msg("If {events} rise", events=_events(versus))
    return msg("If {events} fall", events=_events(versus))


def stress_section(result: Evaluation) -> Section:
    """The break-evens in a sentence, over a row for each stress."""
    versus, heading = result.versus, stress_heading(result)
    if not result.study.payoff:
        return Section("stress", heading, NO_STRESS)
    top = [
        Heading(result.study.wording.name("profit"), rows_name(versus), "factor"),
        *rule_headings(versus),
    ]
    note = "" if result.policy.is_one_cutoff else msg("for everyone, with no review")
    top += [Heading(msg("Best cutoff then"), note, "cutoff")] * result.study.has_scores
    rows = [_row(versus, versus.under(factor)) for factor in dict.fromkeys((1, *versus.factors))]
    method = msg(
        "A stress keeps the same {cases} and their scores, and multiplies the {events} at every "
        "score.",
        cases=result.study.wording.words.cases,
        events=_events(versus),
    )
    first, *rest = _break_evens(versus)
    grids = [Grid(heading, top, rows)]
    return Section("stress", heading, first, [together(rest)], grids, method=[method])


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
        cells.append(wording.cutoff_cell(best.point.threshold))
    return Row(cells, marked=is_now)


def _break_evens(versus: Versus) -> Sequence[str]:
    found, words = versus.break_evens, versus.study.wording.words
    _, profit, gain = versus.figures("profit")

    def rounded(factor: float) -> float:
        """Never so far that it reads as one of the table's rows."""
        each = (roughly(factor, digits) for digits in (2, 3, 4))
        return next((one for one in each if one not in (1, *versus.factors)), roughly(factor))

    def when(factor: float) -> str:
        blanks = {"events": _events(versus), "factor": rounded(factor)}
        rose = msg("if {events} rose to {factor:g} times as many", **blanks)
        return rose if factor > 1 else msg("if {events} fell to {factor:g} times as many", **blanks)

    said = [msg("Proposed makes a profit under any stress.")] if profit > 0 else []
    if not math.isnan(found.profit):
        gone = msg("Proposed would stop making a profit {when}.", when=when(found.profit))
        even = msg("Proposed would break even {when}.", when=when(found.profit))
        said = [gone if profit > 0 else even]
    has_passed = versus.is_today and not math.isnan(found.newly_passed)
    is_told = math.isclose(gain, profit) or (
        has_passed and math.isclose(found.gain, found.newly_passed, rel_tol=0.01)
    )
    if not (math.isnan(found.gain) or is_told):
        gone = msg("The gain would be gone {when}.", when=when(found.gain))
        level = msg("Proposed would catch up {when}.", when=when(found.gain))
        said.append(gone if gain > 0 else level)
    if has_passed:
        said.append(
            msg(
                "Those that you would newly {verb} could have {times} that this data shows, before "
                "the gain is gone.",
                verb=words.leave if versus.event == versus.study.event else words.act,
                times=_times(versus, rounded(found.newly_passed)),
            )
        )
    return said or [msg("Proposed makes no profit, whatever the stress.")]
