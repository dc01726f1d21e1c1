"""What a cutoff for profit loses on new cases: the file's peak, the steady one and scikit-learn's.

A loss is a share of the model's worth: its best profit, less the better of flagging nobody and
flagging everyone.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from benchmarks.measure import Result
from metrics_core import Cells, Goal, Payoff, Sweep, choose
from metrics_core.base import cached_property
from metrics_core.choice import recommend
from metrics_core.numeric import Array, digits

SIZES = (500, 2_000, 20_000)
FILES, FILES_FOR_SKLEARN = 400, 50
"""Of each population and size. scikit-learn is slow, so it sees only the first few."""
_SAMPLES = Path(__file__).parents[1] / "sample_data"
_PLACE = (np.arange(1 << 16) + 0.5) / (1 << 16)
_RISK = ndtri(_PLACE)
_LOANS = Payoff(per_amount=Cells(0, 0, -0.45, 0.12))


@dataclass(frozen=True, eq=False)
class Population:
    """Equally common kinds of case, each with a score, a true chance and an amount."""

    name: str
    payoff: Payoff
    score: Array
    chance: Array
    amount: Array | None = None

    def gain(self, chance: Array, amount: Array | None) -> Array:
        """What flagging each case gains, on average."""
        fixed, rate = self.payoff.of_flagging().fixed, self.payoff.of_flagging().per_amount
        size = 0 if amount is None else amount
        return chance * (fixed.tp + rate.tp * size) + (1 - chance) * (fixed.fp + rate.fp * size)

    @cached_property
    def _losses(self) -> tuple[Array, Array]:
        scores, level = np.unique(self.score, return_inverse=True)
        gains = np.bincount(level, self.gain(self.chance, self.amount))
        profits = np.cumulative_sum(gains[::-1], include_initial=True)[::-1]
        return scores, (profits.max() - profits) / (profits.max() - profits[[0, -1]].max())

    def loss(self, cutoff: float) -> float:
        """The share of the model's worth that is lost by flagging `score >= cutoff`."""
        scores, losses = self._losses
        return float(losses[np.searchsorted(scores, cutoff)])

    def files(self, rows: int, files: int, seed: int = 0) -> Iterator[tuple[Array, Array, Array]]:
        """The outcomes, scores and amounts of each."""
        random = np.random.default_rng([seed, rows, zlib.crc32(self.name.encode())])
        for _ in range(files):
            kind = random.integers(0, len(self.score), rows)
            outcome = (random.random(rows) < self.chance[kind]).astype(np.int64)
            amount = np.ones(rows) if self.amount is None else self.amount[kind]
            yield outcome, self.score[kind], amount


def paying_from(chance: float) -> Payoff:
    """Flagging a case pays if its chance is above this."""
    return Payoff(tp=1 - chance, fp=-chance)


def populations() -> list[Population]:
    usual, weak = expit(1.4 * _RISK - 2), expit(0.6 * _RISK - 1)
    strong, rare = expit(3 * _RISK - 1), expit(1.8 * _RISK - 5.5)
    tied = usual.reshape(16, -1).mean(axis=1).repeat(len(usual) // 16)
    step = np.where(_PLACE < 0.7137, 0.1, 0.5)
    humps = np.interp(_PLACE, [0, 0.3, 0.45, 0.6, 0.75, 1], [0.02, 0.2, 0.44, 0.15, 0.3, 0.8])
    amounts = np.random.default_rng(0).lognormal(9, 1, len(usual))
    credit = pd.read_csv(_SAMPLES / "credit_default.csv")
    bank = pd.read_csv(_SAMPLES / "bank_marketing.csv")
    lent = (credit[name].to_numpy(float) for name in ("boosted", "default", "credit_limit"))
    called = bank["boosted"].to_numpy(), (bank["subscribed"] == "yes").to_numpy(float)
    return [
        Population("Smooth", paying_from(0.17), usual, usual),
        Population("Smooth, few worth flagging", paying_from(0.55), usual, usual),
        Population("Weak model", paying_from(0.3), weak, weak),
        Population("Strong model", paying_from(0.4), strong, strong),
        Population("Rare events", paying_from(0.05), rare, rare),
        Population("Sixteen tied scores", paying_from(0.17), tied, tied),
        Population("Scorecard points", paying_from(0.25), np.round(600 + 45 * _RISK), usual),
        Population("A step", paying_from(0.3), _PLACE, step),
        Population("Two humps", paying_from(0.3), _PLACE, humps),
        Population("Loans of uneven amounts", _LOANS, usual, usual, amounts),
        Population("The credit sample", _LOANS, *lent),
        Population("The bank sample", Payoff(tp=94, fp=-6), *called),
    ]


class _PassThrough(ClassifierMixin, BaseEstimator):
    """A classifier whose one feature is its score."""

    def fit(self, _scores: Array, _outcome: Array) -> Self:
        self.classes_ = np.array([0, 1])
        return self

    def decision_function(self, scores: Array) -> Array:
        return scores[:, 0]


def tuned_by_sklearn(population: Population, outcome: Array, score: Array, amount: Array) -> float:
    """With its defaults: five folds and a hundred cutoffs."""

    def earned(outcome: Array, flagged: Array, amount: Array) -> float:
        return float(population.gain(outcome, amount) @ flagged)

    with config_context(enable_metadata_routing=True):
        scorer = make_scorer(earned).set_score_request(amount=True)
        tuner = TunedThresholdClassifierCV(_PassThrough(), scoring=scorer)
        return float(tuner.fit(score[:, None], outcome, amount=amount).best_threshold_)


def _tried(population: Population, rows: int) -> list[float]:
    """The mean loss of the peak, the steady cutoff and scikit-learn's; then the share rounded."""
    peaks, steadies = [], []
    tuned: list[float] = []
    for outcome, score, amount in population.files(rows, FILES):
        sweep = Sweep.from_predictions(outcome, score, amount=amount)
        peaks.append(choose(sweep, Goal(), population.payoff).point.threshold)
        steadies.append(recommend(sweep, Goal(), population.payoff).point.threshold)
        if len(tuned) < FILES_FOR_SKLEARN and outcome.sum() >= 5:  # one event for each fold
            tuned.append(tuned_by_sklearn(population, outcome, score, amount))
    losses = [fmean(map(population.loss, cutoffs)) for cutoffs in (peaks, steadies, tuned)]
    return [*losses, fmean(digits(x) <= 2 for x in steadies if np.isfinite(x))]


def steady(_folder: Path) -> Iterator[Result]:
    cells = []
    for population in populations():
        for rows in SIZES:
            cells.append(_tried(population, rows))
            peak, own, other, _ = cells[-1]
            what = f"{population.name}, {rows:,} rows: steady less peak, % of the worth"
            detail = f"peak {peak:.2%}, steady {own:.2%}, scikit-learn {other:.2%}"
            yield Result(what, 100 * (own - peak), detail, at_most=1.5)
    peak, own, other, short = np.mean(cells, axis=0)
    yield Result("Mean loss: steady / peak", own / peak, f"{own:.2%} / {peak:.2%}", at_most=0.75)
    yield Result("The same: steady / scikit-learn", own / other, f"{own:.2%} / {other:.2%}")
    yield Result("Share of steady cutoffs with two digits or fewer", short)
