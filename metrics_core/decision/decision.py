"""A decision: the rule, the choices behind it and what it promised. It holds no row."""

from dataclasses import dataclass, replace

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.decision.promise import Fingerprint, Promise, promise_of
from metrics_core.decision.storage import Storage
from metrics_core.intake import (
    FROM_FILE,
    IN_HOLDOUT_FILE,
    Reading,
    Roles,
    Score,
    Table,
    predictions_from,
)
from metrics_core.money import MEASURES
from metrics_core.numeric import checked_volume
from metrics_core.study.plan import Plan
from metrics_core.study.study import Study


@dataclass(frozen=True)
class Decision:
    plan: Plan
    roles: Roles
    reading: Reading
    promise: Promise
    data: Fingerprint
    storage: Storage = Storage()

    def __post_init__(self) -> None:
        plan, roles = self.plan, self.roles
        columns = [score.column for score in roles.scores]
        models = [*columns, *(one.name for one in plan.recalibrations)]
        used = [rule.model for rule in (*plan.models, *plan.pinned, plan.today) if rule]
        unknown = [name for name in used if name not in models]
        unknown += [one.source for one in plan.recalibrations if one.source not in columns]
        if unknown:
            raise InputError(
                msg("it uses {names}, which is not among its scores", names=listing(unknown))
            )
        if not roles.label or roles.positive is None or None in (s.form for s in roles.scores):
            raise InputError(msg("its column roles are incomplete"))
        if any(s.form == "confidence" and not s.predicted for s in roles.scores):
            raise InputError(msg("a converted score does not name its predicted class"))
        if self.promise.aim not in MEASURES:
            raise InputError(msg("{aim} is not a measure", aim=quoted(self.promise.aim)))
        if len(self.promise.tier_shares) != (len(plan.tiers.offers) if plan.tiers else 0):
            raise InputError(msg("its tier shares do not match its tiers"))
        if len(self.promise.steps) not in (0, len(plan.policy.rules)):
            raise InputError(msg("its steps do not match its cutoffs"))
        checked_volume(self.promise.cases)
        checked_volume(1 if plan.assumptions.volume is None else plan.assumptions.volume)
        if plan.policy.has_band and not plan.assumptions.review:
            raise InputError(msg("it has a review band, and does not say what a review does"))
        plan.assumptions.goal.check(plan.payoff(roles.positive))

    @property
    def score(self) -> Score:
        """The column that the rule reads."""
        return self.roles.score(self.plan.column)

    def reading_for(self, file: str, given: Reading) -> Reading:
        """What was given, or for the original file the way that it was read then."""
        return self.reading if given == Reading() and file in self.data.file.split(" + ") else given


def decide(study: Study, reading: Reading | None = None) -> Decision:
    """Freeze the choices that are in force, with the figures that they promise."""
    predictions = study.predictions
    plan = study.plan.narrowed_to(predictions.data.models, predictions.table.columns)
    money = plan.assumptions.money if study.payoff else None
    # As they were typed: a study's limits per period hold on to its rows.
    limits = tuple(x for x in plan.assumptions.goal.limits if x in study.goal.limits)
    goal = replace(study.goal, limits=limits)
    plan = replace(plan, assumptions=replace(plan.assumptions, money=money, goal=goal))
    fingerprint = study.cached(Fingerprint.of, predictions, plan.column)
    roles = predictions.roles
    read = roles.score(plan.column), plan.policy.by, roles.model_column, roles.population_filters
    storage = study.cached(Storage.of, predictions.table, *read)
    return Decision(plan, roles, reading or Reading(), promise_of(study), fingerprint, storage)


def reopen(decision: Decision, table: Table) -> tuple[Study, list[str]]:
    """The decision's study on this table, and how the table differs from the original one."""
    roles, plan = decision.roles, decision.plan
    lacks_holdout = IN_HOLDOUT_FILE in (roles.prove_on or ()) and not table.find(FROM_FILE)
    roles = replace(roles, prove_on=()) if lacks_holdout else roles
    needed: list[str | None] = [roles.label, roles.weight, roles.count, plan.policy.by]
    needed += [*decision.score.columns, *roles.row_columns]
    if missing := [name for name in needed if name and not table.find(name)]:
        raise InputError(
            msg(
                "The decision was made on {original} and needs {missing}, which {file} does not "
                "have. Its columns are {columns}.",
                original=quoted(decision.data.file),
                missing=listing(missing),
                file=quoted(table.name),
                columns=listing(table.columns),
            )
        )
    optional: list[str | None] = [name for score in roles.scores for name in score.columns]
    optional += [roles.amount, roles.id, roles.date, plan.view.segment]
    absent = [name for name in optional if name and not table.find(name)]
    present = replace(
        roles,
        scores=tuple(score for score in roles.scores if not {*score.columns} & {*absent}),
        date="" if roles.date in absent else roles.date,
        amount="" if roles.amount in absent else roles.amount,
        id="" if roles.id in absent else roles.id,
    )
    predictions = predictions_from(table.renamed([*needed, *optional]), present)
    differences = _differences(decision, Fingerprint.of(predictions, plan.column), absent)
    if lacks_holdout:
        differences.append(msg("the later file that proved it is not with it"))
    plan = plan.narrowed_to(predictions.data.models, predictions.table.columns)
    promise = decision.promise
    profit = None if differences or promise.proof_rows else promise.figures.get("profit")
    promised = profit.value if profit else None
    return Study(predictions, plan, is_decided=True, promised_profit=promised), differences


def _differences(decision: Decision, now: Fingerprint, absent: list[str]) -> list[str]:
    then = decision.data
    found: list[str] = [msg("it has no {columns}", columns=listing(absent))] if absent else []
    if now.rows != then.rows:
        found.append(msg("it has {now:,} usable rows, not {then:,}", now=now.rows, then=then.rows))
    if now.positives != then.positives:
        found.append(
            msg(
                "it has {now:,.0f} cases of {positive}, not {then:,.0f}",
                now=now.positives,
                positive=quoted(decision.roles.positive),
                then=then.positives,
            )
        )
    if now.digest != then.digest and not found:
        found.append(msg("its scores, weights or amounts are not the same"))
    return found
