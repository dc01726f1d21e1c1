"""What `Decision.over_time` gives: each later file as it was read, and the history of them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from metrics_core.base import InputError, UnsureError, check_settled, doubts_in
from metrics_core.decision import Record
from metrics_core.intake import Predictions, Roles, Table
from metrics_core.monitor.cases import Cases, cases_of
from metrics_core.monitor.copies import without_own_rows
from metrics_core.monitor.history import History, judge_periods
from metrics_core.monitor.later import dates_of, later_predictions
from metrics_core.monitor.ledger import Answer, Hearing, Ledger
from metrics_core.monitor.matching import Step, match
from metrics_core.monitor.outcomes import Outcomes, holds_only_outcomes, late_outcomes
from metrics_core.numeric import Period


class LaterFile(NamedTuple):
    """Later scores or late outcomes, with what the user has said about them."""

    table: Table
    roles: Roles = Roles()
    """Only where a column has another name than in the decision."""
    answers: tuple[Answer, ...] = ()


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

    def settled(self) -> Cases:
        """The cases of all the files. Raises the first fault, or else every question at once."""
        errors = [one for one in (self.own_problem, *self.read) if isinstance(one, InputError)]
        for error in errors:
            if not isinstance(error, UnsureError):
                raise error
        if doubts := [one for x in errors if isinstance(x, UnsureError) for one in x.doubts]:
            raise UnsureError.of(doubts)
        assert self.cases, "a file that was read has scores, or belongs to some"
        return self.cases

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
    decision: Record,
    own: Predictions | None,
    later: Sequence[LaterFile],
    *,
    yes: bool,
    dated: bool = True,
) -> Gathered:
    """Read and match later files. One in doubt is not used, unless `yes` accepts the guesses."""
    problem, undated = None, None
    try:
        own, undated = (own, None) if own and dates_of(own) is not None else (None, own)
    except InputError as error:
        own, problem = None, error.with_traceback(None)
    hearings = [Hearing(file.answers, yes) for file in later]
    scores = [_scores(decision, file, yes=yes, dated=dated) for file in later]
    scored = {place: one for place, one in enumerate(scores) if isinstance(one, Predictions)}
    if undated and scored:
        beside = Ledger(decision, undated, [*scored.values()], dated=False)
        for file, place in enumerate(scored, 1):
            scores[place] = without_own_rows(beside, file, hearings[place])
    files = [one for one in scores if isinstance(one, Predictions)]
    tables = [one.table for one in filter(None, (own, *files))]
    pairs = zip(scores, later, strict=True)
    read = [one or _outcomes(decision, file, tables) for one, file in pairs]
    if not tables:
        return Gathered(None, tuple(read), problem)
    ledger = Ledger(decision, own, files, dated=dated)
    steps: list[Step] = [
        (one if isinstance(one, Outcomes) else ledger.files.index(one), hearing)
        for one, hearing in zip(read, hearings, strict=True)
        if not isinstance(one, InputError)
    ]
    match(ledger, steps)
    stops = (x.error or (x.is_open and UnsureError.of(doubts_in(x.doubts))) for x in hearings)
    read = [stop or one for stop, one in zip(stops, read, strict=True)]
    return Gathered(cases_of(ledger, steps), tuple(read), problem)


def _scores(
    decision: Record, file: LaterFile, *, yes: bool, dated: bool
) -> Predictions | InputError | None:
    """None for outcomes, which wait for the scores that they belong to."""
    try:
        check_settled(file.table.findings, yes=yes)
        if holds_only_outcomes(decision, file.table, file.roles):
            return None
        predictions = later_predictions(decision, file.table, file.roles)
        check_settled(predictions.doubts, yes=yes)
        if dated:
            dates_of(predictions)
        if file.roles.prevalence:
            predictions.data.sweep(decision.plan.column)  # restating needs both outcomes
    except InputError as error:
        return error.with_traceback(None)
    return predictions


def _outcomes(decision: Record, file: LaterFile, scored: Sequence[Table]) -> Outcomes | InputError:
    try:
        return late_outcomes(decision, file.table, file.roles, scored)
    except InputError as error:
        return error.with_traceback(None)
