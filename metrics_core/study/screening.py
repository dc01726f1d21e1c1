"""What a screening study reports: predictive values at two prevalences, and the decision curve."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metrics_core.base import cached_property
from metrics_core.choice import Outcome
from metrics_core.money import ScreeningTerms, profit
from metrics_core.numeric import Array
from metrics_core.study.disclosure import disclosure_of
from metrics_core.study.today import Versus
from metrics_core.sweep import Dataset, net_benefit, net_benefits

_POINTS = 100


@dataclass(frozen=True, eq=False)
class Screening:
    """The proposed policy as a test for the event, which is the positive class throughout."""

    versus: Versus

    @property
    def by_prevalence(self) -> list[tuple[float, Outcome]]:
        """The file's own prevalence with its matrix, and then any that the user gave."""
        study, data = self.versus.study, self.versus.data
        each = [data] if data.prevalence is None else [study.cached(_as_in_file, data), data]
        return [
            (
                study.event.rate(one.sweep(study.plan.model).event_rate),
                study.event.as_positive(study.outcome(data=one)),
            )
            for one in each
        ]

    @property
    def benefit_of_all(self) -> float:
        """The net benefit, in true cases, of acting on everyone with no test. 0 without terms."""
        study = self.versus.study
        if not (study.payoff and isinstance(study.plan.money, ScreeningTerms)):
            return 0
        sweep = self.versus.data.sweep(study.plan.model).scaled_to(self.versus.total)
        everyone = sweep.at_each([study.event_sweep.everyone])
        return profit(everyone, study.payoff).item()

    @property
    def has_curve(self) -> bool:
        """Whether the scores are probabilities of the event, and one cutoff decides."""
        study = self.versus.study
        is_risk = study.has_probabilities and study.wording.risk == "higher"
        return is_risk and study.plan.policy.is_one_cutoff

    @cached_property
    def odds_factor(self) -> float:
        """What turns a score's odds into those of a risk at the user's own prevalence.

        It makes the mean risk that prevalence. Without one, a score is taken as it is.
        """
        from scipy.optimize import brentq  # slow to import

        sweep = self.versus.study.event_sweep
        if not sweep.restated:
            return 1
        cutoffs = _with_odds_times(np.exp(np.linspace(-14, 14, 561)), 0.5)
        shares = -np.diff([1, *sweep.at_each(cutoffs[1::2]).value("flagged_share"), 0])

        def excess(log_factor: float) -> float:
            return shares @ _with_odds_times(math.exp(log_factor), cutoffs[::2]) - sweep.event_rate

        return math.exp(brentq(excess, -50, 50))

    def mark(self, outcome: Outcome) -> tuple[float, float]:
        """A risk threshold, and a rule's net benefit there. NaN if there is no such threshold.

        The threshold is the one that the terms imply, or without them the rule's own cutoff.
        """
        study, terms = self.versus.study, self.versus.study.plan.money
        if isinstance(terms, ScreeningTerms):
            risk = terms.risk_threshold
        elif 0 <= outcome.threshold < 1:
            risk = float(_with_odds_times(self.odds_factor, outcome.threshold))
        else:
            return math.nan, math.nan
        return risk, net_benefit(study.event.as_positive(outcome).points.cells, risk).item()

    def curve(self, marked: list[float], *, disclosed: bool) -> pd.DataFrame:
        """As `decision_curve`, on the rows that choose, to well past the `marked` thresholds.

        If `disclosed`, it is at cutoffs that give no case away.
        """
        study, factor = self.versus.study, self.odds_factor
        usual = min(3 * study.event_sweep.event_rate, 0.5)
        top = min(max([usual, *(2 * risk for risk in marked)]), 0.99)
        sweep, risks = study.sweep, np.linspace(0, top, _POINTS + 1)
        cutoffs = risks if factor == 1 else _with_odds_times(1 / factor, risks)
        if disclosed:
            bins = disclosure_of(study)
            inside = bins.edges[(bins.edges > 0) & (bins.edges <= cutoffs[-1])]
            sweep, cutoffs = bins.whole, np.append(0, inside)
            risks = _with_odds_times(factor, cutoffs)
        return net_benefits(study.facing(sweep), cutoffs, risks)


def _with_odds_times(factor: Array | float, risk: Array | float) -> Array:
    return np.asarray(factor * risk / (factor * risk + 1 - risk))


def _as_in_file(data: Dataset) -> Dataset:
    return replace(data, prevalence=None)
