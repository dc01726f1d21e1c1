"""The kinds of file that every claim is tried on, and the truth behind each.

A case has a standard normal `risk`, and the log odds of its event are a straight line in that.
Its score is its true chance of the event, so the model is perfectly calibrated.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

from metrics_core import Cells, Payoff, Sweep
from metrics_core.base import cached_property
from metrics_core.money import CampaignTerms, CreditTerms
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset, Model

_LEVELS = 1 << 16
"""A population is this many equally common levels of risk, so its truth is a finite sum."""
_RISK = ndtri((np.arange(_LEVELS) + 0.5) / _LEVELS)
_AMOUNT_SPREAD = 1.0
_ALIKE = 0.7
"""The correlation in risk between two rows of one customer."""
MEAN_AMOUNT = 1000.0


@dataclass(frozen=True)
class Kind:
    """A population, and how a file is drawn from it. `dataclasses.replace` gives a variant."""

    name: str
    rows: int
    event_rate: float
    slope: float = 1.4
    steps: int | None = None
    """The number of distinct scores, where they are tied."""
    oversampling: float = 1
    """How many times as often the riskiest fifth is sampled as the rest."""
    repeats: float = 1
    """The mean rows of one customer, who has one amount, similar risks and the same luck."""

    @cached_property
    def scores(self) -> Array:
        """Of each level, lowest first."""

        def excess(intercept: float) -> float:
            return float(expit(intercept + self.slope * _RISK).mean() - self.event_rate)

        chance = expit(brentq(excess, -60, 60) + self.slope * _RISK)
        if self.steps:
            return chance.reshape(self.steps, -1).mean(axis=1).repeat(_LEVELS // self.steps)
        return chance

    def cutoff(self, flagged_share: float) -> float:
        """The score above which that share of the population lies, as far as ties allow."""
        return float(self.scores[round(_LEVELS * (1 - flagged_share))])

    @cached_property
    def _events_under(self) -> Array:
        return np.cumulative_sum(self.scores, include_initial=True) / _LEVELS

    def cells(self, threshold: float | Array) -> Cells[Array]:
        """The true share of the population in each cell, when `score >= threshold` is flagged."""
        under = np.searchsorted(self.scores, threshold)
        fn, passed = self._events_under[under], under / _LEVELS
        tp = self._events_under[-1] - fn
        return Cells(tp, 1 - passed - tp, fn, passed - fn)

    def profit(self, threshold: float | Array, payoff: Payoff) -> Array:
        """The true profit for each case. Amounts are unrelated to risk."""
        cells = zip(self.cells(threshold), payoff.fixed, payoff.per_amount, strict=True)
        return np.sum([share * (fixed + rate * MEAN_AMOUNT) for share, fixed, rate in cells], 0)

    @cached_property
    def auc(self) -> float:
        scores, levels = np.unique(self.scores, return_counts=True)
        events, others = levels * scores, levels * (1 - scores)
        return float(events @ (others.cumsum() - others / 2) / (events.sum() * others.sum()))

    def draw(self, random: np.random.Generator) -> "Sample":
        if self.repeats > 1:
            return self._draw_customers(random)
        top, weight = _LEVELS // 5, None
        if self.oversampling == 1:
            level = random.integers(0, _LEVELS, self.rows)
        else:
            tickets = top * self.oversampling + (_LEVELS - top)
            high = random.random(self.rows) < top * self.oversampling / tickets
            edge = _LEVELS - top
            level = random.integers(np.where(high, edge, 0), np.where(high, _LEVELS, edge))
            weight = np.where(high, 1 / self.oversampling, 1.0) * tickets / _LEVELS
        score = self.scores[level]
        outcome = (random.random(self.rows) < score).astype(np.int8)
        return Sample(self, outcome, score, _RISK[level], weight, _amounts(random, self.rows))

    def _draw_customers(self, random: np.random.Generator) -> "Sample":
        """Each row, taken alone, is drawn as in any other kind."""
        customers = round(self.rows / self.repeats)
        busy = random.uniform(1, 4, customers)
        cluster = random.choice(customers, self.rows, p=busy / busy.sum())
        shared, own = random.standard_normal(customers)[cluster], random.standard_normal(self.rows)
        level = (ndtr(_ALIKE**0.5 * shared + (1 - _ALIKE) ** 0.5 * own) * _LEVELS).astype(int)
        score, amount = self.scores[level], _amounts(random, customers)[cluster]
        outcome = (random.random(customers)[cluster] < score).astype(np.int8)
        return Sample(self, outcome, score, _RISK[level], None, amount, cluster)


def _amounts(random: np.random.Generator, size: int) -> Array:
    return MEAN_AMOUNT * random.lognormal(-(_AMOUNT_SPREAD**2) / 2, _AMOUNT_SPREAD, size)


@dataclass(frozen=True, eq=False)
class Sample:
    """One file. Weights add up to about its rows, so compare a total with the truth per case."""

    kind: Kind
    outcome: Array
    score: Array
    risk: Array
    weight: Array | None
    amount: Array
    """Log-normal: one in a hundred is over ten times the median."""
    cluster: Array | None = None

    @cached_property
    def sweep(self) -> Sweep:
        return Sweep.from_predictions(
            self.outcome,
            self.score,
            sample_weight=self.weight,
            amount=self.amount,
            cluster=self.cluster,
        )

    def after(self) -> np.random.Generator:
        """For what follows this file. It is the same for every row, so that they share the work."""
        return np.random.default_rng(self.amount[:2].view(np.uint64))

    @cached_property
    def another(self) -> "Sample":
        return self.kind.draw(self.after())

    def dataset(self, **scores: Array) -> Dataset:
        """The same cases as scored by these models, or by default by its own, named "score"."""
        models = {name: Model(one) for name, one in (scores or {"score": self.score}).items()}
        return Dataset(
            self.outcome, models, weight=self.weight, amount=self.amount, cluster=self.cluster
        )


KINDS = (
    Kind("Small", 200, 0.2),
    Kind("Large", 20_000, 0.1),
    Kind("Rare", 10_000, 0.003, slope=1.8),
    Kind("Tied", 2_000, 0.15, steps=8),
    Kind("Weighted", 2_000, 0.1, oversampling=10),
    Kind("Repeated", 1_200, 0.3, repeats=12.5),
)
USELESS = tuple(replace(kind, slope=1e-6) for kind in KINDS)
"""The same, with scores that say nothing of the outcome."""
Money = Callable[[Kind], Payoff]


def campaign(kind: Kind) -> Payoff:
    """A contact pays for itself at the population's own event rate."""
    return CampaignTerms(cost=100 * kind.event_rate, margin=100).payoff()


def loans(kind: Kind) -> Payoff:
    """A loan of its own amount, which pays for itself at the population's own event rate."""
    return CreditTerms(margin=0.6 * kind.event_rate / (1 - kind.event_rate), loss=0.6).payoff()
