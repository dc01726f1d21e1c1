"""What a policy does within each of many groups, all worked out at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice import Action
from metrics_core.intake import Groups
from metrics_core.money import SHARES, Payoff, Review, Reviewed, estimates, may_show, zone
from metrics_core.numeric import Array, Estimate, ratio
from metrics_core.sweep import (
    METRICS,
    PRIVATE_GAP,
    Cells,
    Dataset,
    Event,
    Points,
    Ranking,
    Sweep,
    add,
)

SMALL_CASES, SMALL_EVENTS = 50, 5
_NEGATIVE, _POSITIVE, _UNKNOWN = range(3)
Sums = Callable[[int, int], Array]
"""Σ weightⁱ · amountʲ by group, then by action, then by outcome."""


def counted_rows(data: Dataset, model: str) -> Array:
    """Every scored row; but restating weights a row by its outcome, so then it must have one."""
    return data.scored(model) if data.prevalence is None else data.used(model)


@dataclass(frozen=True, eq=False)
class Grouped:
    """One model's rows in groups, with what no cutoff changes."""

    data: Dataset
    model: str
    groups: Groups
    joined: tuple[tuple[str, float, str], ...] = ()
    """The name and size of each group too small to stand alone, and the one that it counts in."""
    _rankings: dict[tuple[int, ...], Ranking] = field(default_factory=dict, repr=False)

    @cached_property
    def _rows(self) -> Array | slice:
        is_in = self.groups.codes >= 0
        return slice(None) if is_in.all() else np.flatnonzero(is_in)

    def sums(self, actions: Array, amount: Array | None) -> Sums:
        data, rows, shape = self.data, self._rows, (len(self.groups.names), 3, 3)
        cell = (self.groups.codes[rows] * 3 + actions[rows]) * 3 + data.outcome[rows] % 3
        positives, negatives = data.sweep(self.model).scale
        scale = np.array([negatives, positives, 1.0])

        @cache
        def unscaled(*powers: int) -> Array:
            terms = None if data.count is None else data.count[rows]
            for column, power in zip((data.weight, amount), powers, strict=True):
                for _ in range(power):
                    terms = np.asarray(column)[rows] * (1.0 if terms is None else terms)
            return np.bincount(cell, terms, 9 * shape[0]).reshape(shape)

        return lambda i, j: (
            unscaled(i * (data.weight is not None), j * (amount is not None)) * scale**i
        )

    @cached_property
    def expected(self) -> Array:
        """The positives that each group's scores predict, among the cases with an outcome."""
        model = self.data.models[self.model]
        if model.is_class or not self.data.sweep(self.model).is_probability:
            return np.full(len(self.groups.names), np.nan)
        chance = model.scores if model.direction == "higher" else 1 - model.scores
        sums = self.sums(np.zeros(len(chance), dtype=np.int8), chance)(1, 1)
        return sums[..., :_UNKNOWN].sum(axis=(1, 2))

    @cached_property
    def _members(self) -> tuple[Array, Array]:
        """The rows with an outcome, group after group, and where each group starts."""
        rows, groups = np.flatnonzero(self.data.used(self.model)), len(self.groups.names)
        codes = self.groups.codes[rows].astype(np.min_scalar_type(groups))
        starts = np.cumulative_sum(np.bincount(codes, minlength=groups), include_initial=True)
        return rows[np.argsort(codes, kind="stable")], starts

    def ranking(self, places: tuple[int, ...]) -> Ranking:
        """Of some groups taken together."""
        whole = self.data.sweep(self.model)
        if len(places) == len(self.groups.names):
            return whole.ranking
        if places not in self._rankings:
            data, (members, starts) = self.data, self._members
            rows = np.concatenate([members[starts[at] : starts[at + 1]] for at in places])
            positive, found = data.outcome[rows] == 1, Ranking()
            if positive.any() and not positive.all():
                sizes = (None if c is None else c[rows] for c in (data.weight, data.count))
                scores = data.models[self.model].scores[rows]
                own = Sweep.from_predictions(positive, scores, True, whole.direction, *sizes)
                found = replace(own, scale=whole.scale).ranking
            self._rankings[places] = found
        return self._rankings[places]


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Each figure has one entry for each of `names`. Keys take the event as positive."""

    names: tuple[str, ...]
    grouped: Grouped
    sums: Sums
    review: Review | None
    """None unless the policy sends some cases to it."""
    payoff: Payoff | None
    event: Event
    pools: tuple[tuple[int, ...], ...] | None = None
    """The groups behind each name, where they are not simply all the groups in order."""

    def pooled(self, names: Sequence[str], pools: Sequence[Sequence[int]]) -> "Breakdown":
        return replace(self, names=tuple(names), pools=tuple(map(tuple, pools)))

    def _by_name(self, by_group: Array) -> Array:
        if self.pools is None:
            return by_group
        return np.array([by_group[list(pool)].sum(axis=0) for pool in self.pools])

    def _points(self, negatives: list[int]) -> Points:
        def flagging(last: Action) -> Points:
            def cells(weight: int, amount: int) -> Cells[Array]:
                sums = self._by_name(self.sums(weight, amount))
                sides = sums[:, : last + 1].sum(axis=1), sums[:, last + 1 :].sum(axis=1)
                classes = [_POSITIVE], negatives
                return Cells(*(side[:, own].sum(axis=1) for side in sides for own in classes))

            return Points(cells, restated=self.grouped.data.prevalence is not None)

        outright = flagging(Action.FLAGGED)
        if self.review is None:
            return outright
        return Reviewed(outright, flagging(Action.REVIEWED), self.review)

    @cached_property
    def points(self) -> Points:
        """The cases with an outcome, in the cells that they are expected to end in."""
        return self._points([_NEGATIVE])

    @cached_property
    def scored(self) -> Points:
        """Those without an outcome too: good for volumes and nothing else."""
        return self._points([_NEGATIVE, _UNKNOWN])

    @property
    def cases(self) -> Array:
        return add(self.scored.cells)

    @property
    def has_unknown(self) -> bool:
        """Whether any case lacks an outcome."""
        return bool(self.sums(0, 0)[..., _UNKNOWN].any())

    @property
    def share_known(self) -> Array:
        return add(self.points.cells) / self.cases

    def behind(self, key: str) -> Array:
        """How many cases, before any weight, a figure is drawn from."""
        return add((self.scored if key in SHARES else self.points).sums(0)).round(6)

    def may_show(self, key: str) -> Array:
        """Whose figure may stand in a file that holds no rows."""
        if key in SHARES:
            return self.behind(key) >= PRIVATE_GAP
        return may_show(self.points, key, self.payoff)

    @property
    def is_small(self) -> Array:
        raw = self.points.sums(0)
        rarer = np.minimum(raw.tp + raw.fn, raw.fp + raw.tn).round(6)
        return (self.behind("event_rate") < SMALL_CASES) | (rarer < SMALL_EVENTS)

    @property
    def rankings(self) -> list[Ranking]:
        pools = self.pools or ((place,) for place in range(len(self.names)))
        return [self.grouped.ranking(pool) for pool in pools]

    def rate(self, key: str) -> tuple[Points, str]:
        """Where a rate is read, and the engine's name for it there."""
        if key in SHARES:
            return zone(self.scored, SHARES[self.event.key(key)]), "flagged_share"
        if key != "event_rate":
            return self.points, self.event.key(key)

        # Read as the precision of picking the group, it has the right interval even if restated.
        def picked(weight: int, amount: int) -> Cells[Array]:
            by_class = self.sums(weight, amount).sum(axis=1)[:, [_POSITIVE, _NEGATIVE]]
            own = self._by_name(by_class)
            return Cells(*own.T, *np.maximum(by_class.sum(axis=0) - own, 0).T)

        name, _ = self.event.first("precision", "false_discovery_rate")
        return Points(picked, restated=self.points.restated), name

    def rate_sums(self, key: str) -> Array:
        """Σ weightⁱ for i from 0 to 2, of a rate's numerator and of the rest of its denominator."""
        points, name = self.rate(key)
        part, out_of = METRICS[name].part, METRICS[name].out_of
        rest = tuple(cell for cell in out_of if cell not in part)
        return np.array([[add(points.sums(i), cells) for cells in (part, rest)] for i in range(3)])

    def estimates(self, key: str) -> list[Estimate]:
        """Of any rate, or "roc_auc", "profit", or "predicted", the mean chance of the event."""
        if key == "roc_auc":
            return [ranking.auc for ranking in self.rankings]
        if key == "profit":
            return estimates(self.points, "profit", self.payoff)
        if key == "predicted":
            mean = ratio(self._by_name(self.grouped.expected), add(self.points.cells))
            return [Estimate(self.event.rate(one)) for one in mean.tolist()]
        points, name = self.rate(key)
        return points.estimates(name)

    def ratios(self, key: str, reference: str) -> list[Estimate]:
        """Each group's rate over the reference group's."""
        rates, place = self.estimates(key), self.names.index(reference)
        ratios = [rate.over(rates[place]) for rate in rates]
        ratios[place] = Estimate(ratios[place].value)
        return ratios
