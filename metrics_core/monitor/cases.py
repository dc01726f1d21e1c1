"""Every case that a decision has met, from however many files, as one set of rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.base import Finding, cached_property, msg
from metrics_core.choice import Members
from metrics_core.decision import Record, recalibrated
from metrics_core.intake import Predictions
from metrics_core.money import MONEY, Payoff
from metrics_core.monitor.later import Outcomes, superseded, with_late_outcomes
from metrics_core.monitor.limits import PeriodLoads, loads_of
from metrics_core.monitor.periods import Days, Decided
from metrics_core.numeric import Array, in_precision
from metrics_core.sweep import UNKNOWN, Dataset, Model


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
    is_book: bool = False
    """Whether they hold one side alone, as a loan book does, though no outcome shows it."""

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

    def within(self, rows: Array) -> "Cases":
        """Just those rows, weighted as they are in the whole."""
        data = self.decided.data
        if data.prevalence is not None:
            data = replace(data, weight=self.decided.weight, prevalence=None)
        return replace(self, decided=replace(self.decided, data=data.within(rows)))

    def by_scores_alone(self, *, is_book: bool) -> "Cases":
        """The same rows, with every outcome taken as unknown."""
        data = replace(self.decided.data, outcome=np.full_like(self.decided.data.outcome, UNKNOWN))
        return replace(self, decided=replace(self.decided, data=data), is_book=is_book)


def gather(
    decision: Record,
    later: Sequence[Predictions],
    *,
    own: Predictions | None = None,
    outcomes: Sequence[Outcomes] = (),
    dated: bool = True,
) -> Cases:
    """Put files together: those that `later_predictions` read, and the `own` one of the decision.

    Without `dated`, no date is read, so none can be in doubt.
    """
    files = [own, *later] if own else list(later)
    dates = [dates_of(one) if dated else None for one in files]
    datasets, copies = superseded(files, dates)
    datasets, joins = with_late_outcomes(decision.plan.column, files, datasets, outcomes)
    plan = decision.plan
    each = [Decided(_as_decided(decision, data), plan.model, plan.policy) for data in datasets]
    sizes = [len(one.table) for one in files]
    decided = Decided(
        each[0].data if len(each) == 1 else _stacked(each),
        plan.model,
        plan.policy,
        plan.review,
        _members(decision, files),
    )
    is_original = own and own.data.used(plan.column).sum() == decision.data.rows
    pairs = list(zip(files, dates, strict=True))
    return Cases(
        decision,
        decided,
        tuple(
            Origin(one.table.name, one is own and bool(is_original), days is not None)
            for one, days in pairs
        ),
        np.repeat(np.arange(len(files), dtype=np.int16), sizes),
        np.concatenate(
            [
                np.full(len(one.table), "NaT", "datetime64[D]") if d is None else d
                for one, d in pairs
            ]
        ),
        (*_findings(decision, later, has_late_outcomes=bool(outcomes)), *copies, *joins),
    )


def dates_of(predictions: Predictions) -> Array | None:
    """Each row's date, if any has one. Raises `InputError` if day or month could be first."""
    name = predictions.roles.date
    dates = predictions.table.column(name, "date").dates if name else None
    return None if dates is None or np.isnat(dates).all() else dates


def _as_decided(decision: Record, data: Dataset) -> Dataset:
    """The scores in the decision's precision, and recalibrated if its were."""
    column, own = decision.plan.column, decision.plan.recalibration
    model = data.models[column]
    if decision.data.precision == "float32" and model.scores.dtype != np.float32:
        narrowed = replace(model, scores=in_precision(model.scores, np.float32))
        data = data.with_models({column: narrowed})
    return recalibrated(data, decision.roles.positive, (own,) if own else ())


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


def _members(decision: Record, files: Sequence[Predictions]) -> Members | None:
    policy = decision.plan.policy
    if not policy.groups:
        return None
    places = [
        Members.of(one.table.column(str(policy.by)).data).places(policy.names) for one in files
    ]
    return replace(Members.of([*policy.names, ""]), codes=np.concatenate(places))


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
