"""Every case that a decision has met, from however many files, as one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import Finding, cached_property, msg, quoted
from metrics_core.decision import Record, unscored_share
from metrics_core.intake import Predictions
from metrics_core.money import MONEY, Payoff
from metrics_core.monitor.later import as_decided, members_of
from metrics_core.monitor.ledger import Hearing, Ledger
from metrics_core.monitor.limits import PeriodLoads, loads_of
from metrics_core.monitor.matching import Step, match
from metrics_core.monitor.periods import Days, Decided
from metrics_core.numeric import Array, in_precision
from metrics_core.sweep import Dataset, Model
from metrics_core.wording import percent

_MORE_UNSCORED = 0.1


def most_unscored(then: float | None, size: float) -> float:
    """The share of a later file's cases that may have no score before that is an alarm.

    `then` is the share in the decision's data, and without it the bar is a half. One over the root
    of the size is at least two standard errors.
    """
    return (0.5 if then is None else then + _MORE_UNSCORED) + size**-0.5


@dataclass(frozen=True)
class Origin:
    """A file that cases came from."""

    name: str
    is_own: bool
    """The decision was made on it."""
    has_dates: bool


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows that a decision is judged on, with what its policy does to each."""

    decision: Record
    decided: Decided
    origins: tuple[Origin, ...]
    origin: Array
    """Each row's place among them."""
    dates: Array
    findings: tuple[Finding, ...] = ()
    files: tuple[Predictions, ...] = ()
    """Each origin as it was read. Its rows are here in the same order."""

    @cached_property
    def days(self) -> Days:
        return Days.of(self.dates, self.decided.scored)

    @cached_property
    def payoff(self) -> Payoff | None:
        """The decision's, unless it needs amounts that are not here."""
        payoff = self.decision.payoff
        lacks_amounts = payoff and payoff.uses_amount and self.decided.data.amount is None
        return None if lacks_amounts else payoff

    @cached_property
    def period_loads(self) -> list[PeriodLoads]:
        """How each limit per period has fared. One that these dates cannot judge is left out."""
        days, limits = self.days, self.decision.plan.goal.limits
        return [
            loads_of(limit, self.decided, days, self.payoff)
            for limit in limits
            if limit.per in days.periods and (self.payoff or limit.key not in MONEY)
        ]

    @cached_property
    def unscored(self) -> list[str]:
        """A sentence for each file with far more cases unscored than the decision's data had."""
        then, column = self.decision.data.unscored, self.decision.plan.column
        found: list[str] = []
        for file, origin in zip(self.files, self.origins, strict=False):
            share, size = unscored_share(file, column)
            if share > most_unscored(then, size) and not origin.is_own:
                blanks = {"share": percent(share), "file": quoted(file.table.name)}
                found.append(msg("In {file}, {share} of the cases have no score.", **blanks))
        if found and then is not None:
            found.append(msg("In the decision’s own data it was {share}.", share=percent(then, 0)))
        return found

    @property
    def stretched(self) -> Dataset:
        """The rows, weighted so that in each zone the known outcomes stand for the pending too."""
        decided, data = self.decided, self.decided.data
        coverage = decided.tally(np.zeros(len(decided.scores), dtype=np.int8), 1).coverage[0]
        if not (coverage < 1).any():
            return data
        stretch = 1 / np.append(np.where(coverage > 0, coverage, 1), 1)[decided.actions]
        return replace(data, weight=stretch if data.weight is None else stretch * data.weight)

    def within(self, rows: Array) -> "Cases":
        """Just those rows, weighted as they are in the whole."""
        data = self.decided.data
        if data.prevalence is not None:
            data = replace(data, weight=self.decided.weight, prevalence=None)
        return replace(self, decided=replace(self.decided, data=data.within(rows)))


def gather(
    decision: Record, later: Sequence[Predictions], *, own: Predictions | None = None
) -> Cases:
    """Put files together: those that `later_predictions` read, and the `own` one of the decision.

    Every guess is taken. `gather_files` asks instead, and reads the files too.
    """
    ledger = Ledger(decision, own, later)
    steps = [(file, Hearing(yes=True)) for file in range(ledger.has_own, len(ledger.files))]
    match(ledger, steps)
    cases = cases_of(ledger, steps)
    assert cases, "a case that is in several files stands in one"
    return cases


def cases_of(ledger: Ledger, steps: Sequence[Step]) -> Cases | None:
    """The matched rows of the files that wait for no answer. None if there are none."""
    decision, plan = ledger.decision, ledger.decision.plan
    heard = [(read, hearing) for read, hearing in steps if not (hearing.is_open or hearing.error)]
    later = [read for read, _ in heard if isinstance(read, int)]
    shown = [
        file for file in [0] * ledger.has_own + later if ledger.stands[ledger.span(file)].any()
    ]
    if not shown:
        return None
    files, spans = [ledger.files[file] for file in shown], list(map(ledger.span, shown))
    datasets = (
        replace(one.population, outcome=ledger.outcome[span]).within(ledger.stands[span])
        for one, span in zip(files, spans, strict=True)
    )
    each = [Decided(as_decided(decision, data), plan.model, plan.policy) for data in datasets]
    data = each[0].data if len(each) == 1 else _stacked(each)
    if len(each) > 1 and (codes := ledger.clusters()) is not None:
        data = replace(data, cluster=np.concatenate([codes[span] for span in spans]))
    is_original = (
        ledger.has_own and ledger.files[0].data.used(plan.column).sum() == decision.data.rows
    )
    notes = _findings(
        decision, [ledger.files[file] for file in later], has_late_outcomes=len(later) < len(heard)
    )
    return Cases(
        decision,
        Decided(data, plan.model, plan.policy, plan.review, members_of(plan.policy, files)),
        tuple(
            Origin(one.table.name, bool(is_original and not file), ledger.has_dates[file])
            for file, one in zip(shown, files, strict=True)
        ),
        np.repeat(np.arange(len(files), dtype=np.int16), [len(one.table) for one in files]),
        np.concatenate([ledger.dates[span] for span in spans]),
        (*notes, *(one for _, hearing in heard for one in (*hearing.doubts, *hearing.findings))),
        files=tuple(files),
    )


def _stacked(each: Sequence[Decided]) -> Dataset:
    def column(parts: list[Array | None]) -> Array | None:
        if all(part is None for part in parts):
            return None
        pairs = zip(each, parts, strict=True)
        return np.concatenate([np.ones(len(x.scores)) if p is None else p for x, p in pairs])

    # Widening a float32 0.7 would put it under a cutoff of 0.7, so all take the narrowest type.
    kind = min((one.scores.dtype for one in each), key=lambda dtype: dtype.itemsize)
    scores = np.concatenate([in_precision(one.scores, kind) for one in each])
    name, amounts = each[0].model, [one.data.amount for one in each]
    return Dataset(
        np.concatenate([one.data.outcome for one in each]),
        {name: Model(scores, each[0].data.models[name].direction)},
        column([one.data.count for one in each]),
        column([one.weight for one in each]),
        None if any(amount is None for amount in amounts) else column(amounts),
        in_play=np.concatenate([one.scored for one in each]),
    )


def _findings(
    decision: Record, later: Sequence[Predictions], *, has_late_outcomes: bool
) -> list[Finding]:
    found = []
    for one in later:
        # An outcome that has yet to arrive is no fault, and its row is not left out.
        column, data = decision.plan.column, one.data
        whole = replace(one, data=replace(data, outcome=np.zeros_like(data.outcome)))
        for finding in whole.findings_for(column):
            if finding.code == "no_outcomes" and has_late_outcomes:
                continue
            named = msg("{file}: {message}", file=one.table.name, message=finding.message)
            found.append(replace(finding, message=named) if len(later) > 1 else finding)
    return found
