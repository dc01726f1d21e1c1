"""The result of `Study.tiers`: whether the probabilities hold, and how each band turned out."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from metrics_core.analysis import (
    USUAL_TIERS,
    Calibration,
    Method,
    Neighbours,
    Pricing,
    Tier,
    TierPlan,
    calibrate,
    carried_over,
    check_level,
    cross_validated,
    default_tiers,
    equal_edges,
    mapping_table,
    price_tiers,
    suggested_edges,
    through_cutoff,
    tier_table,
    unclear_neighbours,
)
from metrics_core.base import Finding, cached_property, msg, plural
from metrics_core.choice import GroupSweeps
from metrics_core.decision import Recalibration, TierMethod
from metrics_core.money import CreditTerms
from metrics_core.numeric import Array, whole
from metrics_core.study.disclosure import disclosure_of
from metrics_core.study.result import Json, Result, data_json, findings_summary, spread_intervals
from metrics_core.study.scenario import Scenario
from metrics_core.sweep import (
    PRIVATE_GAP,
    Dataset,
    Event,
    Points,
    Sweep,
    check_at_edges,
    slider_stops,
)
from metrics_core.wording import decimal, percent, score

_CALIBRATION = "brier log_loss miscalibration discrimination uncertainty slope intercept".split()
_RANKS_WELL = 0.6


@dataclass(frozen=True, eq=False, repr=False)
class TierResult(Result):
    """The calibration, and the tiers with the lowest scores first. Every rate is of the event."""

    study: Scenario
    plan: TierPlan
    """The edges, and each tier's name and margin."""
    asked: int | None = None
    """How many tiers of equal size were asked for."""
    is_private: bool = False
    """Whether the figures are for a file that holds no rows."""

    @property
    def private(self) -> "TierResult":
        """The same from bins of cases, so that no subtraction gives one of them away."""
        return replace(self, is_private=True)

    def moved_to(self, edges: tuple[float, ...]) -> TierPlan:
        """Tiers at other edges, which take over the names, notes and margins of these."""
        as_drawn, new = (tier_plan(self.study, one) for one in (self.plan.edges, edges))
        return carried_over(self.plan, as_drawn, new, self.study.event_sweep)

    def redrawn(self, method: TierMethod, count: int) -> TierPlan:
        """As `moved_to`, at `count` equal or suggested tiers. Typed edges stay as they are."""
        if method == "equal":
            return self.moved_to(equal_edges(self.study.event_sweep, count))
        if method == "suggested":
            return self.moved_to(_suggestion(self.study, count))
        return self.plan

    @property
    def smallest(self) -> int:
        """A tier with fewer cases than this may show no rate."""
        return PRIVATE_GAP if self.is_private else 0

    @property
    def _exact(self) -> tuple[Tier, ...]:
        return self.study.cached(tier_table, self.study.event_sweep, self.plan.edges)

    @cached_property
    def _binned(self) -> tuple[Tier, ...]:
        return tier_table(self.study.facing(disclosure_of(self.study).whole), self.plan.edges)

    @cached_property
    def tiers(self) -> tuple[Tier, ...]:
        """If private, each has its own size, with the outcomes of the bins that lie in it."""
        if not self.is_private:
            return self._exact
        return tuple(
            replace(
                one, cases=own.cases, share=own.share, raw_cases=min(own.raw_cases, one.raw_cases)
            )
            for own, one in zip(self._exact, self._binned, strict=True)
        )

    @property
    def has_moved_cases(self) -> bool:
        """Whether a private tier has other cases' outcomes than its own, as an edge parts a bin."""
        if not self.is_private:
            return False
        pairs = zip(self._exact, self._binned, strict=True)
        return any(own.raw_cases != one.raw_cases for own, one in pairs)

    @property
    def has_small_tier(self) -> bool:
        """Whether any tier has too few cases to show its figures."""
        return any(tier.raw_cases < self.smallest for tier in self.tiers)

    @property
    def unclear(self) -> list[Neighbours]:
        """The neighbours that are out of order, or too close to tell apart."""
        return unclear_neighbours(self.study.event_sweep, self.tiers)

    @cached_property
    def calibration(self) -> Calibration | None:
        """Tested on these tiers, and cross-validated for a recalibration. None for points."""
        study = self.study
        if not study.has_probabilities:
            return None
        sweep = study.facing(cross_validated_sweep(study, study.data, study.plan.model))
        check = study.cached(check_level, sweep, self.plan.edges)
        return replace(study.cached(calibrate, sweep), **vars(check))

    def calibration_after(self, method: Method) -> Calibration:
        """What recalibrating would give, on rows that the fit has not seen."""
        study = self.study
        return study.cached(calibrate, study.cached(cross_validated, study.event_sweep, method))

    def mapping_frame(self, fit: Recalibration) -> pd.DataFrame:
        """A row for each of many scores, with the probability that a recalibration gives it."""
        return mapping_table(fit.mapping, slider_stops(self.study.data.sweep(fit.source)))

    @property
    def misleading_auc(self) -> float | None:
        """The model's AUC if it ranks well although its probabilities are off, and else None."""
        found = self.calibration
        auc = self.study.sweep.roc_auc if found and found.is_off else math.nan
        return auc if auc > _RANKS_WELL else None

    @property
    def treatment(self) -> dict[str, Array]:
        """The share of each tier that the policy sends each way, by measure. NaN for an empty tier.

        It has the share reviewed, if there is a band, and that of the side which the trade looks
        for. It is empty without a policy.
        """
        if not self.study.has_policy:
            return {}
        points, wording = self._policy_in(self.study.parts()), self.study.wording
        keys = ["reviewed_share"] if self.study.plan.policy.has_band else []
        keys.append(wording.key(f"{wording.words.bold}_share"))
        return {key: points.value(key) for key in keys}

    @cached_property
    def pricing(self) -> Pricing | None:
        """What each tier's margin earns. None unless the money is of loans."""
        study, terms = self.study, self.study.plan.money
        if not (isinstance(terms, CreditTerms) and study.payoff):
            return None
        sweep, parts = study.sweep, study.parts()
        if self.is_private:
            disclosure = disclosure_of(study)
            sweep, parts = disclosure.whole, disclosure.parts
        event = study.money_event
        sums = event.as_positive(self._policy_in(parts).sums(1, terms.amount is None))
        size = 1 if terms.amount is None else terms.amount
        tiers = study.cached(tier_table, study.facing(sweep, event), self.plan.edges)
        return price_tiers(tiers, self.plan.offers, terms, (sums.fn * size, sums.tn * size))

    def _policy_in(self, parts: GroupSweeps) -> Points:
        return parts.within(self.study.plan.policy, self.study.plan.review, self.plan.edges)

    @property
    def findings(self) -> list[Finding]:
        found, tiers = self.study.data_findings, len(self.tiers)
        return found + (
            [Finding("tiers_merged", fewer_tiers(tiers))] if tiers < (self.asked or 2) else []
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each tier, `low <= score < high`, under its name."""
        names = pd.Index([offer.name for offer in self.plan.offers], name="tier")
        return spread_intervals(pd.DataFrame(self._rows(), names))

    def _rows(self) -> list[Json]:
        return [
            {
                "low": tier.low,
                "high": tier.high,
                "cases": whole(tier.cases),
                "events": whole(tier.events),
                "predicted": tier.predicted,
                "observed": tier.observed.value,
                "observed_ci": tier.observed.interval,
                "jeffreys_p": math.nan if math.isnan(tier.predicted) else tier.jeffreys_p,
            }
            for tier in self.tiers
        ]

    def _content(self) -> Json:
        found = self.calibration
        calibration = found and {key: getattr(found, key) for key in _CALIBRATION}
        own = {"calibration": calibration, "tiers": self._rows()}
        return data_json(self.study, self.findings) | own

    def _summary(self) -> dict[str, str]:
        lines = {"Model": self.study.plan.model}
        if found := self.calibration:
            verdict = "off in part" if found.is_off_in_part else found.verdict
            lines["Probabilities"] = f"{verdict}, with a Brier score of {decimal(found.brier)}"
        rates = (percent(tier.observed.value) for tier in self.tiers)
        lines |= {"Edges": ", ".join(map(score, self.plan.edges)), "Event rates": ", ".join(rates)}
        return lines | findings_summary(self.findings)


def tier_plan(study: Scenario, edges: tuple[float, ...] | None = None) -> TierPlan:
    """Fresh tiers at `edges`, or else the plan's own, or else the suggestion."""
    plan, sweep = study.plan, study.event_sweep
    if edges is None and plan.tiers:
        return plan.tiers
    edges = _suggestion(study) if edges is None else edges
    check_at_edges(sweep.edges, *edges)
    return default_tiers(edges, sweep.direction, plan.trade)


def _suggestion(study: Scenario, most: int = USUAL_TIERS) -> tuple[float, ...]:
    """The suggested edges, with one of them moved to the cutoff if there is a policy."""
    sweep = study.event_sweep
    edges = study.cached(suggested_edges, sweep, most)
    return through_cutoff(sweep, edges, study.plan.threshold) if study.has_policy else edges


def fewer_tiers(tiers: int) -> str:
    """Says why there are only this many."""
    if tiers == 1:
        return msg("These scores do not vary enough to make more than one tier.")
    return plural(
        "Tied scores stay together, which leaves {n} tier.",
        "Tied scores stay together, which leaves {n} tiers.",
        tiers,
    )


def cross_validated_sweep(study: Scenario, data: Dataset, model: str) -> Sweep:
    """A recalibration looks perfect on its own rows, so it is judged on held-out ones."""
    for one in study.plan.recalibrations:
        if one.name == model:
            about = Event(one.about == study.predictions.roles.positive)
            source = study.facing(data.sweep(one.source), about)
            return study.facing(study.cached(cross_validated, source, one.mapping.method), about)
    return data.sweep(model)
