"""Segments: what one policy does within each group of rows, and which groups differ.

`Grouped` holds the rows by group, and `by_segment` applies a policy to them. Its result has each
group's figures (`Breakdown`) and the differences that are beyond noise (`Gap`). Every group is
tested; groups are pooled only to draw them. `Screening` finds the columns worth grouping by.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.analysis.gaps import Gap, Tallies
from metrics_core.analysis.repeats import RepeatedRate
from metrics_core.base import InputError, cached_property, msg, plural
from metrics_core.choice import (
    PENDING,
    Sums,
    pending_as_negative,
    row_sums,
    zone_clusters,
    zone_points,
)
from metrics_core.intake import Column, Groups, group_rows
from metrics_core.money import SHARES, Payoff, Review, estimates, may_show, zone
from metrics_core.numeric import SEED, Z95, Array, Estimate, cluster_pieces, ratio
from metrics_core.sweep import (
    METRICS,
    PRIVATE_GAP,
    UNKNOWN,
    Cells,
    Dataset,
    Event,
    Points,
    Ranking,
    Sweep,
    add,
)

MOST_DRAWN = 30
_SMALL_CASES, _SMALL_EVENTS = 50, 5
_RATES = ("false_omission_rate", "event_rate", "precision", "recall", "fpr")
_ALPHA = 0.05
_SCREENED_ROWS = 30_000
_SCREENED_CELLS = 300_000
"""The most cells that screening reads, over all the columns."""


def _counted_rows(data: Dataset, model: str) -> Array:
    """A mask of the rows to group: those with a score, and with an outcome too if restated."""
    return data.scored(model) if data.prevalence is None else data.used(model)


def _clusters(data: Dataset, rows: Array) -> Array | None:
    """Numbered afresh, so that a few rows cost no sum over all the file's clusters."""
    return None if data.cluster is None else np.unique(data.cluster[rows], return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Grouped:
    """One model's rows in groups, with the figures that do not depend on a cutoff."""

    data: Dataset
    model: str
    groups: Groups
    joined: tuple[tuple[str, float, str], ...] = ()
    """The name and size of each group too small to stand alone, and the one that it counts in."""
    by_value: "Grouped | None" = None
    """For bands of numbers that could as well be codes: the same rows, with a group for each."""
    _rankings: dict[tuple[int, ...], Ranking] = field(default_factory=dict, repr=False)

    @classmethod
    def by(
        cls,
        data: Dataset,
        model: str,
        column: Column,
        is_code: bool | None = None,
        edges: tuple[float, ...] = (),
    ) -> "Grouped":
        """The rows with a score, grouped as `group_rows` does."""
        rows = _counted_rows(data, model)
        groups = group_rows(column, rows, is_code, edges)
        if not groups.may_be_codes:
            return cls(data, model, groups)
        each = replace(group_rows(column, rows, True), may_be_codes=True)
        return cls(data, model, groups, by_value=cls(data, model, each))

    @cached_property
    def scale(self) -> Array:
        """The further weight on each class, which restates the event rate."""
        return np.array([*self.data.sweep(self.model).scale, 1.0])

    def sums(self, actions: Array, amount: Array | None) -> Sums:
        """The sums by group, action and class, given every row's `Action` and amount."""
        data, codes = self.data, self.groups.codes
        by = (codes, len(self.groups.names)), (actions, 3), (1 - data.outcome, 3)
        unscaled = row_sums(codes >= 0, by, data.count, data.weight, amount)
        return lambda i, j: unscaled(i, j) * self.scale**i

    @cached_property
    def expected(self) -> Array:
        """The positives that each group's scores predict, among the cases with an outcome."""
        model, sweep = self.data.models[self.model], self.data.sweep(self.model)
        if model.is_class or not sweep.is_probability:
            return np.full(len(self.groups.names), np.nan)
        chance = sweep.as_probability(model.scores)
        sums = self.sums(np.zeros(len(chance), dtype=np.int8), chance)(1, 1)
        return sums[..., :PENDING].sum(axis=(1, 2))

    @cached_property
    def _members(self) -> tuple[Array, Array]:
        """The rows with an outcome, group after group, and where each group starts."""
        rows, groups = np.flatnonzero(self.data.used(self.model)), len(self.groups.names)
        codes = self.groups.codes[rows].astype(np.min_scalar_type(groups))
        starts = np.cumulative_sum(np.bincount(codes, minlength=groups), include_initial=True)
        return rows[np.argsort(codes, kind="stable")], starts

    def ranking(self, places: tuple[int, ...]) -> Ranking:
        """The ranking figures of the groups at these places, taken together."""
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
                own = Sweep.from_predictions(
                    positive, scores, True, whole.direction, *sizes, cluster=_clusters(data, rows)
                )
                found = replace(own, scale=whole.scale).ranking
            self._rankings[places] = found
        return self._rankings[places]


@dataclass(frozen=True, eq=False)
class Breakdown:
    """A policy's figures, each with one entry for each of `names`.

    A `key` names a metric, with the event taken as positive.
    """

    names: tuple[str, ...]
    grouped: Grouped
    sums: Sums
    review: Review | None
    """None unless the policy sends some cases to it."""
    payoff: Payoff | None
    event: Event
    actions: Array | None = None
    """Every row's `Action`, if the rows come in clusters."""
    pools: tuple[tuple[int, ...], ...] | None = None
    """The groups behind each name, where they are not simply all the groups in order."""

    def pooled(self, names: Sequence[str], pools: Sequence[Sequence[int]]) -> "Breakdown":
        """The same figures for pools of groups, each given as its groups' places."""
        return replace(self, names=tuple(names), pools=tuple(map(tuple, pools)))

    def _by_name(self, by_group: Array) -> Array:
        if self.pools is None:
            return by_group
        return np.array([by_group[list(pool)].sum(axis=0) for pool in self.pools])

    @cached_property
    def _places(self) -> Array:
        """Each row's place in `names`, or −1."""
        places = np.append(np.arange(len(self.grouped.groups.names)), -1)
        for place, pool in enumerate(self.pools or ()):
            places[list(pool)] = place
        return np.asarray(places[self.grouped.groups.codes])

    @cached_property
    def _weights(self) -> Array:
        data = self.grouped.data
        return self.grouped.scale[1 - data.outcome] * (1 if data.weight is None else data.weight)

    @cached_property
    def _pieces(self) -> tuple[Array, Array, Array]:
        """For each cluster in each group: the two codes, and its weight by action and class."""
        data, rows, size = self.grouped.data, self._places >= 0, len(self.names)
        piece, group, cluster = cluster_pieces(
            np.asarray(data.cluster)[rows], self._places[rows], size
        )
        cell = np.asarray(self.actions) * 3 + 1 - data.outcome
        mass = self._weights * (1 if data.count is None else data.count)
        sums = np.bincount(piece * 9 + cell[rows], mass[rows], 9 * len(group))
        return group, cluster, sums.reshape(-1, 9)

    def repeated(self, key: str) -> RepeatedRate:
        """A rate by group and cluster. The rows must come in clusters."""
        group, cluster, sums = self._pieces
        # Nine groups of one case, one for each action and class, show what each adds to the rate.
        lone = replace(self, sums=lambda *_: np.eye(9).reshape(9, 3, 3), actions=None, pools=None)
        hits, rest = lone.rate_sums(key)[0] @ sums.T
        return RepeatedRate(group, cluster, hits, hits + rest, self.rate_sums(key))

    def _points(self, *, pending: bool) -> Points:
        def by_name(weight: int, amount: int) -> Array:
            return self._by_name(self.sums(weight, amount))

        data, clusters = self.grouped.data, None
        if self.actions is not None:
            places, size = self._places, len(self.names)
            rows = (places >= 0) & (pending | (data.outcome != UNKNOWN))
            clusters = zone_clusters(data, rows, self._weights, self.actions, places, size)
        sums = pending_as_negative(by_name) if pending else by_name
        restated = data.prevalence is not None
        return zone_points(sums, self.review, restated=restated, clusters=clusters)

    @cached_property
    def points(self) -> Points:
        """The cases with an outcome, in the cells that they are expected to end in."""
        return self._points(pending=False)

    @cached_property
    def scored(self) -> Points:
        """As `points`, but with the cases that lack an outcome. Only its volumes mean anything."""
        return self._points(pending=True) if self.has_unknown else self.points

    @property
    def cases(self) -> Array:
        """The weighted cases in each group, with or without an outcome."""
        return add(self.scored.cells)

    @property
    def has_unknown(self) -> bool:
        """Whether any case lacks an outcome."""
        return bool(self.sums(0, 0)[..., PENDING].any())

    @property
    def share_known(self) -> Array:
        """The share of each group's cases that have an outcome."""
        return add(self.points.cells) / self.cases

    def may_show(self, key: str) -> Array:
        """A mask of the groups with enough cases to show this figure without exposing a row."""
        if key in SHARES:
            return self.scored.people().round(6) >= PRIVATE_GAP
        return may_show(self.points, key, self.payoff)

    @property
    def is_small(self) -> Array:
        """A mask of the groups with under 50 cases or clusters, or under 5 of either outcome."""
        raw, clusters = self.points.sums(0), self.points.clusters
        cases = clusters.clusters if clusters else self.points.people().round(6)
        rarer = np.minimum(raw.tp + raw.fn, raw.fp + raw.tn).round(6)
        return (cases < _SMALL_CASES) | (rarer < _SMALL_EVENTS)

    @property
    def rankings(self) -> list[Ranking]:
        """Each group's AUC and other ranking figures."""
        pools = self.pools or ((place,) for place in range(len(self.names)))
        return [self.grouped.ranking(pool) for pool in pools]

    def _rate_source(self, key: str) -> tuple[Points, str]:
        """The points that a rate is read from, and the metric to read from them."""
        if key in SHARES:
            return zone(self.scored, SHARES[self.event.key(key)]), "flagged_share"
        if key != "event_rate":
            return self.points, self.event.key(key)

        # Read as the precision of picking the group, it has the right interval even if restated.
        def picked(weight: int, amount: int) -> Cells[Array]:
            by_class = self.sums(weight, amount).sum(axis=1)[:, :PENDING]
            own = self._by_name(by_class)
            return Cells(*own.T, *np.maximum(by_class.sum(axis=0) - own, 0).T)

        name, _ = self.event.first("precision", "false_discovery_rate")
        clusters = self.points.clusters and self.points.clusters.regrouped(("tp", "fp") * 2)
        return Points(picked, restated=self.points.restated, clusters=clusters), name

    def rate_sums(self, key: str) -> Array:
        """Σ weightⁱ for i from 0 to 2, of a rate's numerator and of the rest of its denominator."""
        points, name = self._rate_source(key)
        part, out_of = METRICS[name].part, METRICS[name].out_of
        rest = tuple(cell for cell in out_of if cell not in part)
        return np.array([[add(points.sums(i), cells) for cells in (part, rest)] for i in range(3)])

    def estimates(self, key: str) -> list[Estimate]:
        """Each group's figure and interval: a rate, "roc_auc", "profit" or "predicted".

        "predicted" is the mean probability of the event.
        """
        if key == "roc_auc":
            return [ranking.auc for ranking in self.rankings]
        if key == "profit":
            return estimates(self.points, "profit", self.payoff)
        if key == "predicted":
            mean = ratio(self._by_name(self.grouped.expected), add(self.points.cells))
            return [Estimate(self.event.rate(one)) for one in mean.tolist()]
        points, name = self._rate_source(key)
        return points.estimates(name)

    def ratios(self, key: str, reference: str) -> list[Estimate]:
        """Each group's rate over the reference group's."""
        rates, place = self.estimates(key), self.names.index(reference)
        ratios = [rate.over(rates[place]) for rate in rates]
        if self.actions is not None:
            errors = self.repeated(key).ratio_errors(place).tolist()
            ratios = [one.widened(Z95 * error) for one, error in zip(ratios, errors, strict=True)]
        ratios[place] = Estimate(ratios[place].value)
        return ratios


@dataclass(frozen=True, eq=False)
class Segments:
    """A policy's figures by group, and the groups that differ from the rest."""

    groups: Breakdown
    rates: tuple[str, ...]
    """The rates that were tested, with the event as positive."""

    @cached_property
    def tallies(self) -> Tallies:
        """What the tests are made on."""
        sums = np.stack([self.groups.rate_sums(key) for key in self.rates], axis=2)
        repeats = () if self.groups.actions is None else map(self.groups.repeated, self.rates)
        # Numbers that are tried both in bands and one by one have half for each.
        alpha = _ALPHA / 2 if self.groups.grouped.groups.may_be_codes else _ALPHA
        return Tallies(self.groups.names, self.rates, sums, alpha, tuple(repeats))

    @cached_property
    def gaps(self) -> tuple[Gap, ...]:
        """One for each group that stands out, clearest first."""
        return self.tallies.gaps()

    @property
    def tested(self) -> int:
        """How many groups were large enough to test."""
        return self.tallies.tested

    @property
    def ordinary(self) -> list[str]:
        """The groups that do not stand out, which together are what a gap is measured from."""
        odd = {gap.place for gap in self.gaps}
        return [name for place, name in enumerate(self.groups.names) if place not in odd]

    @property
    def too_small(self) -> int:
        """How many groups were too small to test."""
        return len(self.groups.names) - self.tested

    @property
    def overall(self) -> Breakdown:
        """The figures of all the groups together."""
        return self.groups.pooled([msg("All groups")], [range(len(self.groups.names))])

    @property
    def figures(self) -> tuple[str, ...]:
        """The keys of all that can be shown for each group."""
        has_predictions = not math.isnan(self.groups.grouped.expected[0])
        money = ("profit",) if self.groups.payoff else ()
        return (*self.rates, "roc_auc", *(("predicted",) if has_predictions else ()), *money)

    def figure(self, wanted: str | None) -> str:
        """The key to chart: `wanted` if it is available, or else that of the clearest gap."""
        if wanted is not None and wanted in self.figures:
            return wanted
        return self.gaps[0].key if self.gaps else self.rates[0]

    def references(self, reference: str) -> list[str]:
        """The groups that can be the reference: those that are drawn unpooled."""
        drawn = self.drawn(reference)
        if drawn.pools is None:
            return list(drawn.names)
        return [self.groups.names[pool[0]] for pool in drawn.pools if len(pool) == 1]

    def reference(self, wanted: str | None) -> str:
        """The group to measure others against: the one wanted, or else the largest."""
        names = self.groups.names
        return names[names.index(wanted) if wanted in names else self.groups.cases.argmax()]

    def drawn(self, reference: str | None = None) -> Breakdown:
        """At most `MOST_DRAWN` groups to draw, with any that do not fit pooled into one.

        The reference is picked first, then the gaps, and then the latest or the largest.
        """
        names = self.groups.names
        if len(names) <= MOST_DRAWN:
            return self.groups
        is_dated = self.groups.grouped.groups.kind == "periods"
        usual = (
            np.arange(len(names))[::-1] if is_dated else np.argsort(-self.groups.cases, stable=True)
        )
        first = [names.index(self.reference(reference))]
        first += [gap.place for gap in self.gaps[: MOST_DRAWN // 2]]
        own = sorted([*dict.fromkeys(first + usual[:MOST_DRAWN].tolist())][: MOST_DRAWN - 1])
        rest = np.setdiff1d(usual, own).tolist()
        pool = plural("({n:,} other group)", "({n:,} other groups)", len(rest))
        rows = [(names[place], [place]) for place in own]
        rows.insert(0 if is_dated else len(rows), (pool, rest))
        return self.groups.pooled([name for name, _ in rows], [places for _, places in rows])


def by_segment(
    grouped: Grouped,
    actions: Array,
    review: Review | None = None,
    payoff: Payoff | None = None,
    event: Event | None = None,
) -> Segments:
    """Work out a policy's figures in each group, and test each group against the rest.

    `actions` has every row's `Action`, and `review` is needed if any is reviewed. Bands that
    could be codes give way to their single numbers if one of those stands out more clearly.
    """
    names, sums = grouped.groups.names, grouped.sums(actions, grouped.data.amount)
    by_row = None if grouped.data.cluster is None else actions
    groups = Breakdown(names, grouped, sums, review, payoff, event or Event(), by_row)
    rates = ("flagged_share", *(("reviewed_share",) if review else ()), *_RATES)
    found = Segments(groups, rates)
    if grouped.by_value:
        each = by_segment(grouped.by_value, actions, review, payoff, event)
        # Along a trend a band is the clearer, since it pools numbers that lean the same way.
        if each.tallies.clearness > max(found.tallies.clearness, 0):
            return each
    return found


@dataclass(frozen=True, eq=False)
class Screening:
    """A seeded sample of the rows, small enough to try grouping by every column."""

    rows: Array
    columns: dict[str, Grouped]

    @classmethod
    def of(cls, data: Dataset, model: str, columns: Sequence[Column]) -> "Screening":
        """Sample the model's rows and group them by each column. Unreadable ones are left out."""
        rows = np.flatnonzero(_counted_rows(data, model))
        if len(rows) > (most := min(_SCREENED_ROWS, _SCREENED_CELLS // max(len(columns), 1))):
            rows = rows[np.sort(np.random.default_rng(SEED).choice(len(rows), most, replace=False))]
        own = replace(data.models[model], scores=data.models[model].scores[rows])
        count, weight = (None if c is None else c[rows] for c in (data.count, data.weight))
        sample = Dataset(
            data.outcome[rows], {model: own}, count, weight, cluster=_clusters(data, rows)
        )
        if not sample.used(model).any():
            return cls(rows, {})
        found = {}
        for column in columns:
            cells = replace(column, data=column.data.take(rows))
            try:
                found[column.name] = Grouped.by(sample, model, cells)
            except InputError:  # the user sees this error on picking the column
                continue
        return cls(rows, found)

    def clearness(self, actions: Array) -> dict[str, float]:
        """By column, the |z| of its clearest gap: 0 with no gap, and −1 if nothing was tested."""
        return {
            name: by_segment(grouped, actions[self.rows]).tallies.clearness
            for name, grouped in self.columns.items()
        }
