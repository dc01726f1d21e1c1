"""The confusion matrix, the registry of its metrics, and their names when the classes swap."""

import math
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import reduce
from typing import Generic, Literal, Protocol, Self, TypeVar

import numpy as np

from metrics_core.base import msg
from metrics_core.numeric import Array, Direction, opposite, ratio

T = TypeVar("T")
CELLS = ("tp", "fp", "fn", "tn")
FLAGGED, PASSED, POSITIVE, NEGATIVE = ("tp", "fp"), ("fn", "tn"), ("tp", "fn"), ("fp", "tn")


class Swappable(Protocol):
    def swapped(self) -> Self: ...


S = TypeVar("S", bound=Swappable)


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
    """The sum of the named cells, by default of all four."""
    return reduce(np.add, (cells[name] for name in names))


def ones(names: tuple[str, ...]) -> Cells[float]:
    """1 in the named cells, and 0 in the others."""
    return Cells(*(float(cell in names) for cell in CELLS))


Ratio = tuple[Cells[float], Cells[float]]
"""What a case in each cell adds to a numerator, and to a denominator."""


@dataclass(frozen=True)
class Metric:
    """A figure of one confusion matrix.

    The fields up to `compute` are enough for it to be shown, aimed at and limited.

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
    compute: Callable[[Cells[Array]], Array] = field(repr=False)
    out_of: tuple[str, ...] = ()
    """For a rate, the cells of its denominator."""
    bounds: tuple[float, float] = (0, 1)
    part: tuple[str, ...] = ()
    """For a rate, the cells of its numerator."""
    _: KW_ONLY
    scale: Literal["rate", "decimal", "times"] = "rate"
    """How it is written: 62%, 0.62 or 6.2×."""
    twin: str | None = None
    """The metric that it becomes when the classes swap. Only one of the two need say so."""
    from_rate: tuple[tuple[str, ...], tuple[str, ...], Callable[[Array], Array]] | None = field(
        default=None, repr=False
    )
    """A rate's `part` and `out_of`, and the rising function of it that this metric is, if any."""
    as_ratio: Callable[[float, float, float], Ratio] | None = field(default=None, repr=False)
    """The metric as a ratio of sums, given the shares of positives, negatives and flagged cases.

    Without it, the policy search follows numerical tangents, and its answer is approximate.
    """
    ratio_is_exact: bool = field(default=True, repr=False)
    """False if `as_ratio` holds only near the share flagged that it was given."""

    @property
    def is_linear(self) -> bool:
        """Whether a limit on it is exactly a limit on a sum over the cases."""
        return self.as_ratio is not None and self.ratio_is_exact

    @property
    def needs_outcomes(self) -> bool:
        """False for the share of cases on one side of the cutoff."""
        return not (self.part in (FLAGGED, PASSED) and self.out_of == CELLS)


def _rate(
    key: str,
    name: str,
    meaning: str,
    better: Literal["higher", "lower"] | None,
    part: tuple[str, ...],
    whole: tuple[str, ...],
    twin: str | None = None,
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
    return Metric(
        key,
        name,
        meaning,
        formula,
        better,
        _EMPTY[whole],
        compute,
        whole,
        part=part,
        twin=twin,
        as_ratio=lambda *_: (ones(part), ones(whole)),
    )


def _youden(c: Cells[Array]) -> Array:
    return ratio(c.tp, c.tp + c.fn) - ratio(c.fp, c.fp + c.tn)


def _mcc(c: Cells[Array]) -> Array:
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return ratio(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def _mcc_tangent(p: float, n: float, share: float) -> Ratio:
    """MCC's denominator is a root of the share flagged, so it is taken along its tangent."""
    share = min(max(share, 1e-4), 1 - 1e-4)
    slope, spread = math.sqrt((1 - share) / share), math.sqrt(p * n) / 2
    flagged, passed = spread * slope, spread / slope
    return Cells(n, -p, 0.0, 0.0), Cells(flagged, flagged, passed, passed)


def _kappa(c: Cells[Array]) -> Array:
    by_chance = (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn)
    return ratio(2 * (c.tp * c.tn - c.fp * c.fn), by_chance)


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
          "higher", ("tp",), FLAGGED, twin="npv"),
    _rate("recall", msg("Recall"), msg("Of the positive cases, the share that are flagged."),
          "higher", ("tp",), POSITIVE, twin="specificity"),
    _rate("specificity", msg("Specificity"),
          msg("Of the negative cases, the share that are not flagged."),
          "higher", ("tn",), NEGATIVE),
    Metric("f1", msg("F1"), msg("Precision and recall in one figure: high only when both are."),
           "2·TP / (2·TP + FP + FN)", "higher", msg("there are no positives and nobody is flagged"),
           lambda c: ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn), scale="decimal",
           from_rate=(("tp",), ("tp", "fp", "fn"), lambda rate: 2 * rate / (1 + rate)),
           as_ratio=lambda *_: (Cells(2.0, 0.0, 0.0, 0.0), Cells(2.0, 1.0, 1.0, 0.0))),
    _rate("npv", msg("Negative predictive value"),
          msg("Of the cases not flagged, the share that are negative."), "higher", ("tn",), PASSED),
    _rate("fpr", msg("False positive rate"),
          msg("Of the negative cases, the share that are flagged."),
          "lower", ("fp",), NEGATIVE, twin="fnr"),
    Metric("mcc", msg("MCC"),
           msg("Matthews correlation of flag and outcome: 0 is chance, 1 is perfect."),
           "(TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))", "higher",
           msg("a row or column of the matrix is empty"), _mcc, bounds=(-1, 1), scale="decimal",
           as_ratio=_mcc_tangent, ratio_is_exact=False),
    Metric("kappa", msg("Cohen’s kappa"),
           msg("Agreement beyond chance: 0 is chance, 1 is perfect."),
           msg("(accuracy − chance) / (1 − chance)"), "higher",
           msg("every case is in one correct cell"), _kappa, bounds=(-1, 1), scale="decimal",
           as_ratio=lambda p, n, _: (Cells(2 * n, -2 * p, 0.0, 0.0), Cells(n, n, p, p))),
    Metric("balanced_accuracy", msg("Balanced accuracy"),
           msg("Accuracy if both classes were equally common."), msg("(recall + specificity) / 2"),
           "higher", _ONE_CLASS, lambda c: (_youden(c) + 1) / 2,
           as_ratio=lambda p, n, _: (Cells(0.5 / p, 0.0, 0.0, 0.5 / n), ones(CELLS))),
    Metric("youden", msg("Youden’s J"),
           msg("How much more often positives are flagged than negatives."),
           msg("recall + specificity − 1"), "higher", _ONE_CLASS, _youden, bounds=(-1, 1),
           scale="decimal", as_ratio=lambda p, n, _: (Cells(1 / p, -1 / n, 0.0, 0.0), ones(CELLS))),
    Metric("lift", msg("Lift"),
           msg("How many times commoner positives are among the flagged than overall."),
           msg("precision / event rate"), "higher",
           msg("nobody is flagged, or there are no positives"),
           lambda c: ratio(c.tp * add(c), (c.tp + c.fp) * (c.tp + c.fn)), bounds=(0, np.inf),
           scale="times", as_ratio=lambda p, *_: (Cells(1 / p, 0.0, 0.0, 0.0), ones(FLAGGED))),
    _rate("flagged_share", msg("Share flagged"), msg("The share of all cases that the rule flags."),
          None, FLAGGED, CELLS, twin="passed_share"),
    _rate("false_omission_rate", msg("False omission rate"),
          msg("Of the cases not flagged, the share that are positive."),
          "lower", ("fn",), PASSED, twin="false_discovery_rate"),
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


_TWINS = {"tp": "tn", "fp": "fn", "flagged": "passed"}


def mirrored(key: str) -> str:
    """The name a cell or metric goes by once the other class is the positive one."""
    twins = _TWINS | {metric.key: metric.twin for metric in METRICS.values() if metric.twin}
    return twins.get(key) or next((one for one, other in twins.items() if other == key), key)


@dataclass(frozen=True)
class Event:
    """Which class is the event: the default, the fraud or the sale.

    The engine counts by the positive class, and people speak of the event. This converts.

    Lenders often call the repaid loan positive. Each method works the same in both directions.

    >>> Event(is_positive=False).key("recall"), Event(is_positive=False).rate(0.75)
    ('specificity', 0.25)
    """

    is_positive: bool = True

    def key(self, key: str) -> str:
        """The cell or measure that means `key` with the event taken as positive."""
        return key if self.is_positive else mirrored(key)

    def rate(self, rate: float) -> float:
        """The event's share of the cases, from that of the positives."""
        return rate if self.is_positive else 1 - rate

    def as_positive(self, value: S) -> S:
        """Cells, a matrix, a policy or a payoff, with the event as the positive class."""
        return value if self.is_positive else value.swapped()

    def direction(self, direction: Direction) -> Direction:
        """The direction of scores that points to the event, from that for the positives."""
        return direction if self.is_positive else opposite(direction)

    def first(self, of_positives: T, of_negatives: T) -> tuple[T, T]:
        """Two values in the order: the event's, then the other outcome's."""
        return (of_positives, of_negatives) if self.is_positive else (of_negatives, of_positives)
