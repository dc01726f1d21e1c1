"""Small random problems, and what a policy does to them worked out case by case."""

import math
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from metrics_core.choice import Members
from metrics_core.money import Payoff, Review
from metrics_core.sweep import METRICS, Cells, Dataset, Model


@dataclass
class Book:
    data: Dataset
    group: np.ndarray
    payoff: Payoff
    review: Review

    @classmethod
    def random(cls, seed, groups=2, distinct=5, rows=80):
        random = np.random.default_rng(seed)
        group = np.repeat(list("abcdefghij"[:groups]), rows)
        size, direction = len(group), ("higher", "lower")[seed % 2]
        level = random.integers(distinct, size=size)
        chance = (level + 0.5) / distinct * np.repeat(random.uniform(0.5, 1, groups), rows)
        outcome = (random.random(size) < chance).astype(np.int8)
        scores = level / distinct if direction == "higher" else 1 - level / distinct
        weight = random.uniform(0.3, 3, size) if seed % 4 > 1 else None
        amount = random.uniform(10, 200, size)
        fixed = Cells(random.uniform(20, 60), -random.uniform(10, 40), -5.0, 2.0)
        per_amount = Cells(0.0, 0.0, -0.2, 0.1) if seed % 3 else Cells(0.0, 0.0, 0.0, 0.0)
        payoff = Payoff(fixed, per_amount, Cells(7.0, 7.0, 0.0, 0.0))
        review = Review(random.uniform(0, 8), random.uniform(0.7, 1), random.uniform(0, 0.3))
        data = Dataset(outcome, {"m": Model(scores, direction)}, weight=weight, amount=amount)
        return cls(data, group, payoff, review)

    @property
    def members(self):
        return Members.of(self.group)

    @property
    def weight(self):
        return np.ones(len(self.group)) if self.data.weight is None else self.data.weight

    def zones(self, threshold, review_threshold):
        """Masks of the flagged and of the reviewed."""
        model = self.data.models["m"]
        cuts = threshold, threshold if review_threshold is None else review_threshold
        flagged, reach = ((model.scores >= t) == (model.direction == "higher") for t in cuts)
        return flagged, reach & ~flagged

    def zones_of(self, policy):
        zones = np.zeros((2, len(self.group)), dtype=bool)
        for name in set(self.group):
            own = dict(policy.groups).get(name, policy.cutoffs)
            zones |= np.array(self.zones(own.threshold, own.review_threshold)) & (
                self.group == name
            )
        return zones

    def by_case(self, flagged, reviewed):
        """Each case's tp, fp, fn, tn, flagged, reviewed, profit and spending, before its weight."""
        y, review = self.data.outcome == 1, self.review
        flag = flagged + reviewed * np.where(y, review.catch, review.false_alarm)
        cells = [flag * y, flag * ~y, (1 - flag) * y, (1 - flag) * ~y]
        pays = zip(cells, self.payoff.fixed, self.payoff.per_amount, strict=True)
        profit = sum(share * (fixed + rate * self.data.amount) for share, fixed, rate in pays)
        cost = reviewed * review.cost
        return np.array([*cells, flagged, reviewed, profit - cost, 7 * flag + cost])

    def sums(self, flagged, reviewed, rows=True):
        return self.by_case(flagged, reviewed) @ (self.weight * rows)

    def every_policy(self, *, band, by_group):
        """The sums of each possible policy, one to a column."""
        model, total = self.data.models["m"], np.zeros((8, 1))
        for rows in (
            [self.group == g for g in np.unique(self.group)] if by_group else [self.group != ""]
        ):
            cuts = [*np.unique(model.scores[rows]), math.inf][
                :: -1 if model.direction == "higher" else 1
            ]
            pairs = combinations_with_replacement(cuts, 2) if band else product(cuts, [None])
            own = np.array([self.sums(*self.zones(*pair), rows) for pair in pairs]).T
            total = (total[:, :, None] + own[:, None, :]).reshape(8, -1)
        return total


def figure(sums, key):
    *cells, flagged, reviewed, profit, budget = sums
    total = sum(cells)
    volumes = {"flagged": flagged, "reviewed": reviewed, "passed": total - flagged - reviewed}
    plain = volumes | {f"{name}_share": cases / total for name, cases in volumes.items()}
    plain |= {"profit": profit, "budget": budget}
    return plain[key] if key in plain else METRICS[key].compute(Cells(*cells))
