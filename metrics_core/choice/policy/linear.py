"""Profit and limits as sums over the cases, which is what lets each cutoff be chosen apart.

A *form* gives what one case adds to a figure. Its axes are the zone (flagged, reviewed, passed),
the part (fixed, per amount) and the class (positive, negative).
"""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.choice.search import Limit
from metrics_core.money import NOTHING, SHARES, ZONES, Payoff, Review
from metrics_core.numeric import Array
from metrics_core.sweep import CELLS, FLAGGED, METRICS, PASSED, Cells

_NO_REVIEW = Review(0, 0, 0)


def pay_form(payoff: Payoff, review: Review | None) -> Array:
    """What a case pays. A reviewed one pays as the cells that it may end in, less the review."""
    review = review or _NO_REVIEW
    form = _of_cells(payoff.fixed, review, payoff.per_amount)
    form[1, 0] -= review.cost
    return form


def _of_cells(fixed: Cells[float], review: Review, per_amount: Cells[float] = NOTHING) -> Array:
    flagged, passed = (
        np.array([[*fixed], [*per_amount]], dtype=float).reshape(2, 2, 2).swapaxes(0, 1)
    )
    flags = np.array([review.catch, review.false_alarm])
    return np.array([flagged, flags * flagged + (1 - flags) * passed, passed])


def _ones(cells: tuple[str, ...]) -> Cells[float]:
    return Cells(*(float(cell in cells) for cell in CELLS))


@dataclass(frozen=True)
class Row:
    """The cases must add at least `need` to `form`, or if `strict` more than that."""

    form: Array
    need: float
    strict: bool


@dataclass(frozen=True)
class Linearizer:
    payoff: Payoff
    review: Review | None
    positives: float
    negatives: float
    flagged_share: float
    """MCC alone is no ratio of sums. It is taken along its tangent at this share."""

    def rows(self, limit: Limit) -> list[Row]:
        """`top / bottom >= bound` becomes `top − bound · bottom >= 0`, with `bottom > 0`."""
        sign, strict = 1 if limit.is_floor else -1, "=" not in limit.comparison
        if limit.key in SHARES:
            total = self.positives + self.negatives
            return [Row(sign * self._total(SHARES[limit.key]), sign * limit.bound * total, strict)]
        if limit.key not in METRICS:
            return [Row(sign * self._total(limit.key), sign * limit.bound, strict)]
        review = self.review or _NO_REVIEW
        top, bottom = (_of_cells(cells, review) for cells in self._ratio(limit.key))
        sides = {"lift": [FLAGGED], "mcc": [FLAGGED, PASSED]}.get(
            limit.key, [side for side in (FLAGGED, PASSED) if side == METRICS[limit.key].out_of]
        )
        defined = [Row(_of_cells(_ones(side), review), 0, strict=True) for side in sides]
        return [Row(sign * (top - limit.bound * bottom), 0, strict), *defined]

    def _total(self, key: str) -> Array:
        if key == "profit":
            return pay_form(self.payoff, self.review)
        if key == "budget":
            return -pay_form(self.payoff.of_outlay(), self.review)
        form = np.zeros((3, 2, 2))
        form[ZONES.index(key), 0] = 1
        return form

    def _ratio(self, key: str) -> tuple[Cells[float], Cells[float]]:
        """A metric's numerator and denominator, given that the classes' totals are fixed."""
        if METRICS[key].out_of:
            return _ones(METRICS[key].part), _ones(METRICS[key].out_of)
        total = self.positives + self.negatives
        p, n, everyone = self.positives / total, self.negatives / total, _ones(CELLS)
        share = min(max(self.flagged_share, 1e-4), 1 - 1e-4)
        slope, spread = math.sqrt((1 - share) / share), math.sqrt(p * n) / 2
        flagged, passed = spread * slope, spread / slope
        return {
            "f1": (Cells(2.0, 0.0, 0.0, 0.0), Cells(2.0, 1.0, 1.0, 0.0)),
            "youden": (Cells(1 / p, -1 / n, 0.0, 0.0), everyone),
            "balanced_accuracy": (Cells(0.5 / p, 0.0, 0.0, 0.5 / n), everyone),
            "lift": (Cells(1 / p, 0.0, 0.0, 0.0), _ones(FLAGGED)),
            "kappa": (Cells(2 * n, -2 * p, 0.0, 0.0), Cells(n, n, p, p)),
            "mcc": (Cells(n, -p, 0.0, 0.0), Cells(flagged, flagged, passed, passed)),
        }[key]
