"""Comparing models over all cutoffs: paired tests of ROC AUC on the rows that they share."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from metrics_core.base import InputError, msg, quoted
from metrics_core.numeric import Array, Estimate, design_effect, holm
from metrics_core.sweep import Dataset, Ranking

Verdict = Literal["better", "worse", "same"]
_ALPHA = 0.05
FEWEST_TO_COMPARE = 10
"""With fewer cases than this of either outcome, no model is called better or worse.

Where cases are repeated, the rows of a cluster count as one."""


@dataclass(frozen=True, eq=False)
class SharedRows:
    """Two models, and the rows with an outcome that both scored."""

    champion: str
    challenger: str
    data: Dataset
    """The dataset, narrowed to those rows."""
    rows: int
    rarer: float
    """The cases of the rarer outcome, before any weight, or their clusters."""

    @classmethod
    def of(cls, data: Dataset, champion: str, challenger: str) -> "SharedRows":
        """Find the rows of `data` that have an outcome and a score from both models."""
        first, second = data.used(champion), data.used(challenger)
        both = first & second
        cases = (data.people(both & (data.outcome == value)) for value in (1, 0))
        narrowed = data if np.array_equal(first, second) else data.within(both)
        return cls(champion, challenger, narrowed, int(np.count_nonzero(both)), float(min(cases)))

    @property
    def has_enough(self) -> bool:
        """Whether there are cases enough for a verdict."""
        return self.rarer >= FEWEST_TO_COMPARE

    def is_like(self, other: "SharedRows") -> bool:
        """Whether another challenger is set against the champion on the very same rows."""
        return self.data is other.data or np.array_equal(
            self.data.used(self.champion), other.data.used(self.champion)
        )


def in_order(
    data: Dataset,
    gains: dict[SharedRows, float],
    better: Collection[str],
    lead: Callable[[SharedRows], float],
) -> list[str]:
    """The champion and its challengers, the best first, by their `gains` on it for each case.

    Gains on different rows cannot rank two challengers. One that is shown to be `better` than the
    champion then goes first, and else the one with the `lead` on the rows that those two scored.
    A model with no gain, or with too few of the rows to judge, comes last.
    """
    most = max((one.rows for one in gains), default=0)
    placed = [x for x in gains if (x.has_enough or x.rows == most) and not math.isnan(gains[x])]

    def is_ahead(one: SharedRows, other: SharedRows) -> bool:
        if one.is_like(other):
            return gains[one] > gains[other]
        if (one.challenger in better) != (other.challenger in better):
            return one.challenger in better
        both = SharedRows.of(data, other.challenger, one.challenger)
        return both.has_enough and lead(both) > 0

    def ranked(some: list[SharedRows]) -> list[str]:
        order: list[SharedRows] = []
        for one in sorted(some, key=lambda one: -gains[one]):
            place = len(order)
            while place and is_ahead(one, order[place - 1]):
                place -= 1
            order.insert(place, one)
        return [one.challenger for one in order]

    return [
        *ranked([one for one in placed if gains[one] > 0]),
        *{one.champion for one in gains},
        *ranked([one for one in placed if gains[one] <= 0]),
        *(one.challenger for one in gains if one not in placed),
    ]


@dataclass(frozen=True)
class Pair:
    """One challenger's AUC against the champion's. What cannot be tested is NaN."""

    champion: str
    challenger: str
    difference: Estimate
    """The challenger's AUC less the champion's."""
    z: float
    p: float
    p_adjusted: float
    """After Holm's correction for the number of challengers."""
    rows: int = 0
    """Those with an outcome that these two models scored."""
    has_enough: bool = True

    def __repr__(self) -> str:
        return (
            f"Pair(champion={self.champion!r}, challenger={self.challenger!r}, "
            f"verdict={self.verdict!r}, difference={self.difference.value:.4g}, "
            f"p_adjusted={self.p_adjusted:.4g}, rows={self.rows})"
        )

    @property
    def verdict(self) -> Verdict:
        """Whether the challenger is "better" or "worse"; "same" if this data cannot tell."""
        return verdict_of(self.difference.value, self.p_adjusted if self.has_enough else math.nan)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Each model's ranking figures, and each challenger's AUC tested against the champion's."""

    rankings: dict[str, Ranking]
    """On the rows of a model's pairs; but on all its own if those differ, or it is in none."""
    pairs: tuple[Pair, ...]
    method: Literal["DeLong", "linearised"]
    rows: int
    """Those with an outcome that every model scored. A pair may have more."""
    rows_lost: int
    """Rows with an outcome that some of the models scored and some did not."""
    judged_on: dict[str, Dataset]
    """The rows behind each ranking."""
    order: list[str]
    """The models, the best first. Any two are set against each other on the same rows."""

    def __repr__(self) -> str:
        verdicts = {pair.challenger: pair.verdict for pair in self.pairs}
        return (
            f"<Comparison with {self.pairs[0].champion!r}: {verdicts}, "
            f"method={self.method!r}, rows={self.rows}>"
        )

    def pair(self, challenger: str) -> Pair:
        """The test of this challenger against the champion."""
        return next(pair for pair in self.pairs if pair.challenger == challenger)


def compare(data: Dataset, models: Sequence[str]) -> Comparison:
    """Test whether each challenger's ROC AUC differs from the champion's.

    Each pair is compared on the rows with an outcome that those two models scored, by DeLong's
    paired test. With sampling weights, the variance of the same placements is linearised.
    With clusters, it is taken over them (Obuchowski, 1997).

    Args:
        data: The `data` of what `read_predictions` returns.
        models: The champion's name, then each challenger's.

    Returns:
        `pairs` has one entry for each challenger, in order. Its `difference` is the challenger's
        AUC less the champion's, with a 95% interval; `p` is two-sided, and `p_adjusted` has Holm's
        correction. Its `verdict` is "better" or "worse" where `p_adjusted < 0.05` and each outcome
        has at least ten cases, and otherwise "same". A pair whose `rows` do not hold both outcomes
        has NaN throughout. `rankings` has each model's AUC, average precision and KS.

    Raises:
        InputError: With fewer than two models or an unknown one, or if no pair can be tested.

    >>> import pandas as pd
    >>> from metrics_core import Roles, Score, read_predictions
    >>> frame = pd.DataFrame({"y": [1, 0, 1, 0], "old": [.9, .6, .4, .1], "new": [.8, .3, .7, .2]})
    >>> roles = Roles("y", scores=(Score("old"), Score("new")))
    >>> (pair,) = compare(read_predictions(frame, roles=roles).data, ["old", "new"]).pairs
    >>> pair.difference.value, pair.rows, pair.verdict
    (0.25, 4, 'same')
    """
    if not isinstance(data, Dataset):
        raise InputError(
            msg(
                "compare takes read_predictions(frame).data. For arrays, write {call}.",
                call='Study.from_predictions(y_true, {"old": a, "new": b}).compare()',
            )
        )
    models = [models] if isinstance(models, str) else list(models)
    for name in models:
        data.check_model(name)
    pairs = tuple(SharedRows.of(data, models[0], name) for name in models[1:])
    check_comparable(pairs)
    return paired_aucs(data, pairs)


def check_comparable(pairs: Sequence[SharedRows]) -> None:
    """Raise `InputError` unless at least one pair shares rows of both outcomes."""
    if not pairs:
        raise InputError(
            msg("Comparing needs two models or more, but there is only one score column.")
        )
    if not any(pair.rarer for pair in pairs):
        raise InputError(
            msg(
                "No other model scored rows of both outcomes that {champion} scored too. "
                "Score the same cases with each model.",
                champion=quoted(pairs[0].champion),
            )
        )


def paired_aucs(data: Dataset, shared: Sequence[SharedRows]) -> Comparison:
    """Test the AUCs of each pair in `shared`. All the pairs have the same champion."""
    champion, placements = shared[0].champion, cache(_placements)
    models = [champion, *(one.challenger for one in shared)]
    testable = [one for one in shared if one.rarer]
    judged_on = dict.fromkeys(models, data) | {one.challenger: one.data for one in testable}
    if testable and all(map(testable[0].is_like, testable)):
        judged_on[champion] = testable[0].data
    pairs = []
    for one in shared:
        gap = error = math.nan
        if one.rarer:
            gap = _auc_gap(one)
            both = placements(one.data, champion), _placements(one.data, one.challenger)
            error = math.sqrt(_variance(one.data, champion, *both))
        z, p = z_test(gap, error)
        difference = Estimate.normal(gap, error)
        pairs.append(Pair(champion, one.challenger, difference, z, p, p, one.rows, one.has_enough))
    corrected = zip(pairs, holm_adjusted([pair.p for pair in pairs]), strict=True)
    pairs = [replace(pair, p_adjusted=p) for pair, p in corrected]
    gaps = {one: pair.difference.value for one, pair in zip(shared, pairs, strict=True)}
    better = [pair.challenger for pair in pairs if pair.verdict == "better"]
    used = [data.used(name) for name in models]
    by_all, by_any = (int(join.reduce(used).sum()) for join in (np.logical_and, np.logical_or))
    return Comparison(
        {name: rows.sweep(name).ranking for name, rows in judged_on.items()},
        tuple(pairs),
        "DeLong" if data.weight is None else "linearised",
        rows=by_all,
        rows_lost=by_any - by_all,
        judged_on=judged_on,
        order=in_order(data, gaps, better, _auc_gap),
    )


def _auc_gap(shared: SharedRows) -> float:
    return shared.data.sweep(shared.challenger).roc_auc - shared.data.sweep(shared.champion).roc_auc


def verdict_of(gain: float, p: float) -> Verdict:
    """By the sign of `gain` where `p < 0.05`, and otherwise "same", as it is for a NaN `p`."""
    return "same" if not p < _ALPHA else "better" if gain > 0 else "worse"


def z_test(gain: float, error: float) -> tuple[float, float]:
    """z and its two-sided p, for a gain and its standard error."""
    if error < 1e-14:  # every case is placed alike, or shifted alike
        z = 0.0 if abs(gain) < 1e-12 else math.copysign(math.inf, gain)
    else:
        z = gain / error
    return z, math.erfc(abs(z) / math.sqrt(2))


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    """The p-values after Holm's correction. A NaN stays NaN, and is not counted as a test."""
    made = iter(holm([p for p in p_values if not math.isnan(p)]))
    return [p if math.isnan(p) else next(made) for p in p_values]


def _class_rows(data: Dataset, model: str) -> list[Array]:
    used = data.used(model)
    return [used & (data.outcome == value) for value in (1, 0)]


def _placements(data: Dataset, model: str) -> list[Array]:
    """`RocSteps.placements`, in the order of the dataset's rows, so that two models pair up."""
    steps, placements = data.sweep(model).roc_steps, []
    assert steps, "only pairs with both outcomes are tested"
    for rows, by_score in zip(_class_rows(data, model), steps.placements(), strict=True):
        share = np.empty(len(by_score))
        share[np.argsort(data.models[model].scores[rows])] = by_score
        placements.append(share)
    return placements


def _variance(data: Dataset, model: str, first: list[Array], second: list[Array]) -> float:
    """Σw²(gap − mean)² / (Σw)² in each class, which without weights is DeLong's variance.

    A cluster may hold both classes, so the design effect is of the two together.
    """
    variance, parts = 0.0, np.zeros(0 if data.cluster is None else len(data.cluster))
    classes = zip(_class_rows(data, model), data.sweep(model).classes, first, second, strict=True)
    for rows, own, one, other in classes:
        if own.size <= 1 + 1e-9:
            return math.nan
        mass = squares = None if data.count is None else data.count[rows]
        weight: Array | float = 1.0
        if data.weight is not None:
            weight = data.weight[rows]
            mass = data.weight[rows] * (1 if mass is None else mass)
            squares = mass * weight
        gap = other - one - np.average(other - one, weights=mass)
        variance += np.average(gap**2, weights=squares) / (own.size - 1)
        if len(parts):
            parts[rows] = weight * gap / own.total()
    if data.cluster is None:
        return variance
    used = data.used(model)
    count = None if data.count is None else data.count[used]
    return variance * float(design_effect(parts[used], data.cluster[used], count).item())
