"""The registry of metrics at one cutoff. Cards, help, menus and tests all read it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Generic, Literal, TypeVar

import numpy as np

from metrics_core.base import msg
from metrics_core.numeric import Array, ratio

T = TypeVar("T")
CELLS = ("tp", "fp", "fn", "tn")


@dataclass(frozen=True)
class Cells(Generic[T]):
    """One value for each cell of the confusion matrix, such as a count or what a case pays.

    Args:
        tp: Positive and flagged.
        fp: Negative and flagged.
        fn: Positive and not flagged.
        tn: Negative and not flagged.

    >>> cells = Cells(tp=80, fp=-20, fn=0, tn=0)
    >>> cells["fp"], list(cells)
    (-20, [80, -20, 0, 0])
    """

    tp: T
    fp: T
    fn: T
    tn: T

    def __iter__(self) -> Iterator[T]:
        return iter((self.tp, self.fp, self.fn, self.tn))

    def __getitem__(self, cell: str) -> T:
        return getattr(self, cell)

    def swapped(self) -> "Cells[T]":
        """The same cells when the other class is positive and the other side is flagged."""
        return Cells(self.tn, self.fn, self.fp, self.tp)


def add(cells: Cells[Array], names: tuple[str, ...] = CELLS) -> Array:
    return reduce(np.add, (cells[name] for name in names))


@dataclass(frozen=True)
class Metric:
    """A figure of one confusion matrix.

    >>> METRICS["recall"].formula, float(METRICS["recall"].compute(Cells(3, 0, 1, 0)))
    ('TP / (TP + FN)', 0.75)
    """

    key: str
    name: str
    meaning: str
    formula: str
    better: Literal["higher", "lower"] | None
    undefined: str
    """When it has no value."""
    compute: Callable[[Cells[Array]], Array]
    out_of: tuple[str, ...] = ()
    """For a rate, the cells of its denominator."""
    bounds: tuple[float, float] = (0, 1)
    part: tuple[str, ...] = ()
    """For a rate, the cells of its numerator."""


def _rate(
    key: str,
    name: str,
    meaning: str,
    better: Literal["higher", "lower"] | None,
    part: tuple[str, ...],
    whole: tuple[str, ...],
) -> Metric:
    def written(cells: tuple[str, ...]) -> str:
        text = " + ".join(cell.upper() for cell in cells)
        return text if len(cells) == 1 else f"({text})"

    def compute(cells: Cells[Array]) -> Array:
        return ratio(add(cells, part), add(cells, whole))

    if whole == CELLS:
        formula: str = msg("{cells} / all", cells=written(part))
    else:
        formula = f"{written(part)} / {written(whole)}"
    return Metric(key, name, meaning, formula, better, _EMPTY[whole], compute, whole, part=part)


def _youden(c: Cells[Array]) -> Array:
    return ratio(c.tp, c.tp + c.fn) - ratio(c.fp, c.fp + c.tn)


def _mcc(c: Cells[Array]) -> Array:
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def _kappa(c: Cells[Array]) -> Array:
    by_chance = (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), by_chance)


FLAGGED, PASSED, POSITIVE, NEGATIVE = ("tp", "fp"), ("fn", "tn"), ("tp", "fn"), ("fp", "tn")
_EMPTY: dict[tuple[str, ...], str] = {
    FLAGGED: msg("nobody is flagged"),
    PASSED: msg("everyone is flagged"),
    POSITIVE: msg("there are no positives"),
    NEGATIVE: msg("there are no negatives"),
    CELLS: msg("there are no cases"),
}
_ONE_CLASS = msg("only one class occurs")

# fmt: off
METRICS: dict[str, Metric] = {metric.key: metric for metric in (
    _rate("accuracy", msg("Accuracy"), msg("The share of all cases that the rule gets right."),
          "higher", ("tp", "tn"), CELLS),
    _rate("precision", msg("Precision"), msg("Of the cases flagged, the share that are positive."),
          "higher", ("tp",), FLAGGED),
    _rate("recall", msg("Recall"), msg("Of the positive cases, the share that are flagged."),
          "higher", ("tp",), POSITIVE),
    _rate("specificity", msg("Specificity"),
          msg("Of the negative cases, the share that are not flagged."),
          "higher", ("tn",), NEGATIVE),
    Metric("f1", msg("F1"), msg("Precision and recall in one figure: high only when both are."),
           "2·TP / (2·TP + FP + FN)", "higher", msg("there are no positives and nobody is flagged"),
           lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn)),
    _rate("npv", msg("Negative predictive value"),
          msg("Of the cases not flagged, the share that are negative."), "higher", ("tn",), PASSED),
    _rate("fpr", msg("False positive rate"),
          msg("Of the negative cases, the share that are flagged."), "lower", ("fp",), NEGATIVE),
    Metric("mcc", msg("MCC"),
           msg("Matthews correlation of flag and outcome: 0 is chance, 1 is perfect."),
           "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))", "higher",
           msg("a row or column of the matrix is empty"), _mcc, bounds=(-1, 1)),
    Metric("kappa", msg("Cohen’s kappa"),
           msg("Agreement beyond chance: 0 is chance, 1 is perfect."),
           msg("(accuracy − chance) / (1 − chance)"), "higher",
           msg("every case is in one correct cell"), _kappa, bounds=(-1, 1)),
    Metric("balanced_accuracy", msg("Balanced accuracy"),
           msg("Accuracy if both classes were equally common."), msg("(recall + specificity) / 2"),
           "higher", _ONE_CLASS, lambda c: (_youden(c) + 1) / 2),
    Metric("youden", msg("Youden’s J"),
           msg("How much more often positives are flagged than negatives."),
           msg("recall + specificity − 1"), "higher", _ONE_CLASS, _youden, bounds=(-1, 1)),
    Metric("lift", msg("Lift"),
           msg("How many times commoner positives are among the flagged than overall."),
           msg("precision / event rate"), "higher",
           msg("nobody is flagged, or there are no positives"),
           lambda c: ratio(c.tp * add(c), (c.tp + c.fp) * (c.tp + c.fn)), bounds=(0, np.inf)),
    _rate("flagged_share", msg("Share flagged"), msg("The share of all cases that the rule flags."),
          None, FLAGGED, CELLS),
    _rate("false_omission_rate", msg("False omission rate"),
          msg("Of the cases not flagged, the share that are positive."), "lower", ("fn",), PASSED),
    _rate("passed_share", msg("Share not flagged"),
          msg("The share of all cases that the rule passes."), None, PASSED, CELLS),
    _rate("fnr", msg("False negative rate"),
          msg("Of the positive cases, the share that are not flagged."),
          "lower", ("fn",), POSITIVE),
    _rate("false_discovery_rate", msg("False discovery rate"),
          msg("Of the cases flagged, the share that are negative."), "lower", ("fp",), FLAGGED),
)}
"""Every `Metric` by its key. Its words are messages, and so also plain English strings."""
# fmt: on

_TWINS = [
    ("tp", "tn"),
    ("fp", "fn"),
    ("flagged", "passed"),
    ("precision", "npv"),
    ("recall", "specificity"),
    ("fpr", "fnr"),
    ("flagged_share", "passed_share"),
    ("false_omission_rate", "false_discovery_rate"),
]
_MIRROR = dict(_TWINS) | {second: first for first, second in _TWINS}


def mirrored(key: str) -> str:
    """The name a cell or metric goes by once the other class is the positive one."""
    return _MIRROR.get(key, key)
