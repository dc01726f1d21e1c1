"""What `Decision.over_time` gives: each later file as it was read, and the history of them all."""

from dataclasses import dataclass, field

from metrics_core.base import InputError, check_settled
from metrics_core.decision import Record
from metrics_core.intake import Predictions, Roles, Table
from metrics_core.monitor.cases import Cases, dates_of, gather
from metrics_core.monitor.history import History, judge_periods
from metrics_core.monitor.later import (
    Outcomes,
    holds_only_outcomes,
    late_outcomes,
    later_predictions,
)
from metrics_core.numeric import Period


@dataclass(frozen=True, eq=False)
class Gathered:
    """Several later files, and the dated rows that a decision is open on, as one set of cases."""

    cases: Cases | None
    """None if no file of scores could be used."""
    read: tuple[Predictions | Outcomes | InputError, ...]
    """What came of each later file. One that cannot be used holds up none of the others."""
    own_problem: InputError | None
    """Why the project's own dates cannot be read."""
    _histories: dict[Period, History] = field(default_factory=dict, init=False, repr=False)

    def history(self, period: Period | None = None) -> History | None:
        """The cases judged by `period` if their dates allow, or else by one that suits them.

        It is None without cases. Raises `InputError` if the promise cannot be checked.
        """
        if self.cases is None:
            return None
        period = self.cases.days.likely_period(period)
        if period not in self._histories:
            self._histories[period] = judge_periods(self.cases, period)
        return self._histories[period]


def gather_files(
    decision: Record, own: Predictions | None, later: tuple[tuple[Table, Roles], ...], yes: bool
) -> Gathered:
    """Each table holds later scores or late outcomes. Its roles name any renamed columns.

    One that is in doubt is not used, unless `yes` accepts the guesses.
    """
    problem = None
    try:
        own = own if own and dates_of(own) is not None else None
    except InputError as error:
        own, problem = None, error.with_traceback(None)
    read = [_read(decision, *pair, yes) for pair in later]
    scored = [one for one in read if isinstance(one, Predictions)]
    known = [*scored, *([own] if own else [])]
    for place, (table, given) in enumerate(later):
        if read[place] is None:
            try:
                read[place] = late_outcomes(decision, table, given, known)
            except InputError as error:
                read[place] = error.with_traceback(None)
    outcomes = [one for one in read if isinstance(one, Outcomes)]
    cases = gather(decision, scored, own=own, outcomes=outcomes) if known else None
    return Gathered(cases, tuple(filter(None, read)), problem)


def _read(
    decision: Record, table: Table, given: Roles, yes: bool
) -> Predictions | Outcomes | InputError | None:
    """None for outcomes, which wait for the scores that they belong to."""
    try:
        check_settled(table.findings, yes=yes)
        if holds_only_outcomes(decision, table, given):
            return None
        predictions = later_predictions(decision, table, given)
        check_settled(predictions.doubts, yes=yes)
        dates_of(predictions)
        if given.prevalence:
            predictions.data.sweep(decision.plan.column)  # restating needs both outcomes
    except InputError as error:
        return error.with_traceback(None)
    return predictions
