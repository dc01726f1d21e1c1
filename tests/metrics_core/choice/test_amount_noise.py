"""Amounts are noise too: a cutoff can be tuned to the luck of a few large loans."""

import numpy as np
from pytest import approx

from metrics_core import Cells, Goal, Payoff, Sweep
from metrics_core.choice.advice import optimism


def test_optimism_matches_a_bootstrap_of_the_rows_when_the_noise_is_in_the_amounts():
    # Ten scores that tell nothing, so every cutoff is equally good and the best one is all luck.
    random = np.random.default_rng(0)
    score, y = np.repeat(np.arange(10) / 10, 400), np.resize([0, 1], 4000)
    amount = np.tile(np.repeat(random.choice([10.0, 1000.0], 200, p=[0.85, 0.15]), 2), 10)
    amount[-1] += 1  # so that the best is not to flag nobody, which is tuned to no row
    pay = np.where(y, amount, -amount)

    gaps = []
    for _ in range(2000):
        drawn = random.integers(4000, size=4000)
        by_score = np.bincount(drawn // 400, pay[drawn], minlength=10)
        gaps.append(max(np.cumsum(by_score[::-1]).max(), 0))  # every cutoff truly earns 0

    sweep = Sweep.from_predictions(y, score, amount=amount)
    found = optimism(sweep, Goal(), Payoff(per_amount=Cells(1, -1, 0, 0)), split=0)
    assert found["profit"] == approx(np.mean(gaps), rel=0.2)
