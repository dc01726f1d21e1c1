"""What a decision file holds: the choices, how the data was read, and the promise. No row."""

from dataclasses import dataclass

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.choice import checked_factors
from metrics_core.decision.plan import Plan, Recalibration
from metrics_core.decision.promise import Fingerprint, Promise
from metrics_core.decision.storage import Storage
from metrics_core.intake import Reading, Roles, Score, Table
from metrics_core.money import MEASURES, Payoff
from metrics_core.numeric import checked_volume
from metrics_core.sweep import Dataset, Model
from metrics_core.wording import Wording


@dataclass(frozen=True)
class Record:
    """The values of a decision. Raises `InputError` if they contradict each other."""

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
        checked_volume(1 if plan.volume is None else plan.volume)
        if plan.policy.has_band and not plan.review:
            raise InputError(msg("it has a review band, and does not say what a review does"))
        checked_factors(plan.stress)
        plan.goal.check(self.payoff)

    @property
    def score(self) -> Score:
        """The column that the rule reads."""
        return self.roles.score(self.plan.column)

    @property
    def payoff(self) -> Payoff | None:
        return self.plan.payoff(self.roles.positive)

    @property
    def wording(self) -> Wording:
        direction, fit = self.score.effective_direction, self.plan.recalibration
        if fit:
            direction = "higher" if fit.about == self.roles.positive else "lower"
        return self.plan.wording(self.roles.positive, direction)

    def check_bands(self, table: Table) -> None:
        """Raises `InputError` for a table of bands, if a cutoff lies inside one of them."""
        if not self.plan.recalibration:
            self.plan.policy.check_edges(table.edges_as(self.score.form))

    def reading_for(self, file: str, given: Reading) -> Reading:
        """What was given, or for the original file the way that it was read then."""
        return self.reading if given == Reading() and file in self.data.file.split(" + ") else given


def recalibrated(
    data: Dataset, positive: str | None, recalibrations: tuple[Recalibration, ...]
) -> Dataset:
    """The data with each recalibration as a further model."""
    more = {
        one.name: Model(
            one.mapping(data.models[one.source].scores),
            "higher" if one.about == positive else "lower",
        )
        for one in recalibrations
        if one.source in data.models
    }
    return data.with_models(more) if more else data
