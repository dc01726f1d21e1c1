"""How well some values go with a class, as evidence for the roles of both."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from metrics_core.base import Clue, msg
from metrics_core.intake.table.column import FEW_CLASSES, Column, classes_of
from metrics_core.numeric import Array
from metrics_core.sweep import Sweep

_ROWS_TO_CALIBRATE = 200


@dataclass(frozen=True)
class Fit:
    """How well some values rank a class: their AUC, and its standard error under chance."""

    auc: float = 0.5
    noise: float = math.inf

    @classmethod
    def between(cls, inside: Array, known: Array, values: Array) -> "Fit":
        """The fit of `values` to the mask `inside`, on the rows in the mask `known`."""
        known = known & ~np.isnan(values)
        inside = inside[known]
        if inside.all() or not inside.any():
            return cls()
        auc = Sweep.from_predictions(inside, values[known]).roc_auc
        return cls(auc, _noise(inside.sum(), (~inside).sum()))

    @classmethod
    def of_sweep(cls, sweep: Sweep) -> "Fit":
        """A model's own fit, with any weights, counts and clusters."""
        effect = sweep.ranking.design_effect
        return cls(sweep.roc_auc, _noise(*(one.size / effect for one in sweep.classes)))

    @classmethod
    def of(cls, column: Column, outputs: list[Array]) -> "Fit":
        """The best fit of any of `outputs`, which are sample values, to any class of a column."""
        codes = classes_of(column.sample).codes
        pairs = product(outputs, range(min(codes.max() + 1, FEW_CLASSES)))
        fits = [cls.between(codes == code, codes >= 0, values) for values, code in pairs]
        return max([cls(), *fits], key=lambda fit: fit.strength / fit.noise)

    @property
    def strength(self) -> float:
        """How far the AUC is from chance, either way."""
        return abs(self.auc - 0.5)

    @property
    def is_clear(self) -> bool:
        """Whether it is more than three standard errors from chance."""
        return self.strength > 3 * self.noise

    @property
    def is_likely(self) -> bool:
        """Clear, or as strong as a handful of rows can show."""
        return self.is_clear or (self.noise > 0.08 and self.strength > 0.2)

    @property
    def is_significant(self) -> bool:
        """Whether it is more than two standard errors from chance."""
        return self.strength > 2 * self.noise

    @property
    def is_absent(self) -> bool:
        """There were rows enough to show a fit, and there is none."""
        return self.noise < 0.05 and not self.is_clear

    @property
    def clue(self) -> Clue:
        """Worth less than a lead, since a model fits its own features too."""
        says = msg("The fit has an AUC of {auc:.2f}.", auc=0.5 + self.strength)
        return Clue(self.is_likely, 1 + self.strength / 2, says)


def _noise(positives: float, negatives: float) -> float:
    return math.sqrt((1 / positives + 1 / negatives) / 12)


def is_calibrated(inside: Array, chances: Array) -> bool:
    """Whether each fifth of the probabilities foretells how much of it is in the mask `inside`.

    Few rows show nothing. The bound is the 1% point of chi-squared with five degrees of freedom.
    """
    if len(chances) < _ROWS_TO_CALIBRATE:
        return False
    fifths = [(inside[rows], chances[rows]) for rows in np.array_split(np.argsort(chances), 5)]
    return bool(sum((y - p).sum() ** 2 / ((p * (1 - p)).sum() + 1) for y, p in fifths) < 15.1)


def rank_correlation(first: Array, second: Array) -> float:
    """The size of Spearman's correlation on the rows that have both, or 0 if it is undefined."""
    both = pd.DataFrame({"first": first, "second": second})
    return float(abs(np.nan_to_num(both.corr("spearman", min_periods=3).to_numpy()[0, 1])))
