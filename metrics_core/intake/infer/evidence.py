"""What a sample of the rows says about a column: whether it has classes, and what fits them."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np

from metrics_core.base import InputError, listing, msg, quoted
from metrics_core.intake.table.classes import Classes
from metrics_core.intake.table.column import Column
from metrics_core.numeric import Array
from metrics_core.sweep import Sweep

MOST_CLASSES = 20
FEW_CLASSES = 7


def has_classes(column: Column) -> bool:
    """Few distinct values, and not fractions."""
    if column.distinct_in_sample > 3 * MOST_CLASSES or column.vector_length:
        return False
    if column.is_numeric and not column.is_whole:
        return False
    return column.classes is not None and len(column.classes.labels) <= MOST_CLASSES


def has_draws(column: Column) -> bool:
    """Ones and zeros, with one value between them for a draw."""
    if not column.is_probability or column.distinct_in_sample > FEW_CLASSES:
        return False
    values = set(column.known_values)
    return len(values) == 3 and {0, 1} < values and column.classes is not None


def classes_of(column: Column) -> Classes:
    if column.classes is None:
        raise InputError(
            msg(
                "{column} has too many different values to be a class, such as {values}. An "
                "outcome has two, such as 0 and 1.",
                column=quoted(column.name),
                values=listing(column.examples[:4]),
            ),
            asks="label",
        )
    return column.classes


def class_count(column: Column) -> int:
    return len(classes_of(column).labels)


def class_codes(column: Column) -> Array:
    """The sample's classes as numbers, with NaN for none."""
    codes = classes_of(column.sample).codes
    return np.where(codes < 0, np.nan, codes)


def likeness(first: Array, second: Array) -> float:
    """The size of the rank correlation, on the rows that have both."""
    pair = np.array([first, second])
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    if pair.shape[1] < 3:
        return 0
    return float(abs(np.min(np.corrcoef(pair.argsort().argsort()))))


@dataclass(frozen=True)
class Fit:
    """How well some values rank a class: their AUC, and its standard error under chance."""

    auc: float = 0.5
    noise: float = math.inf

    @classmethod
    def between(cls, inside: Array, known: Array, values: Array) -> "Fit":
        known = known & ~np.isnan(values)
        inside = inside[known]
        if inside.all() or not inside.any():
            return cls()
        noise = math.sqrt((1 / inside.sum() + 1 / (~inside).sum()) / 12)
        return cls(Sweep.from_predictions(inside, values[known]).roc_auc, noise)

    @classmethod
    def of(cls, column: Column, outputs: list[Array]) -> "Fit":
        """`outputs` hold values for the sample's rows. The best counts, on the best class."""
        codes = classes_of(column.sample).codes
        pairs = product(outputs, range(min(codes.max() + 1, FEW_CLASSES)))
        fits = [cls.between(codes == code, codes >= 0, values) for values, code in pairs]
        return max([cls(), *fits], key=lambda fit: fit.strength / fit.noise)

    @property
    def strength(self) -> float:
        return abs(self.auc - 0.5)

    @property
    def is_clear(self) -> bool:
        return self.strength > 3 * self.noise

    @property
    def is_likely(self) -> bool:
        """Clear, or as strong as a handful of rows can show."""
        return self.is_clear or (self.noise > 0.08 and self.strength > 0.2)

    @property
    def is_absent(self) -> bool:
        """There were rows enough to show a fit, and there is none."""
        return self.noise < 0.05 and not self.is_clear

    @property
    def described(self) -> str:
        if not self.is_likely:
            return msg("The fit is no better than chance.")
        return msg("The fit has an AUC of {auc:.2f}.", auc=0.5 + self.strength)
