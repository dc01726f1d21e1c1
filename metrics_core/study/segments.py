"""The result of breaking a policy down by a column, and which columns are worth it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metrics_core.analysis import FEWEST_IN_SEGMENT, Grouped, Screening, Segments, by_segment
from metrics_core.base import InputError, cached_property, listing
from metrics_core.choice import Members, Policy
from metrics_core.decision import Binning
from metrics_core.intake import Column, counted_clusters
from metrics_core.intake.table.names import ID, PERSON, words
from metrics_core.money import ZONES, Payoff, Review, volume
from metrics_core.numeric import Array, cluster_pieces, whole
from metrics_core.study.result import Json, Result, ranking_json
from metrics_core.study.scenario import Scenario
from metrics_core.sweep import CELLS, METRICS, PRIVATE_GAP, Dataset, Event, Model, Ranking, too_few

_MOST_SCREENED = 40


@dataclass(frozen=True, eq=False, repr=False)
class SegmentResult(Result):
    """What the policy does in each group of a column, and which groups differ beyond noise."""

    study: Scenario
    column: str
    is_private: bool = False
    """Whether the figures are for a file that holds no rows."""

    @property
    def private(self) -> "SegmentResult":
        """The same, but no handful of cases can be had by taking the groups from the whole."""
        return replace(self, is_private=True)

    @cached_property
    def segments(self) -> Segments:
        """The groups and their gaps. Raises `InputError` if the column cannot be grouped."""
        study, plan, how = self.study, self.study.plan, self.binning
        by = study.predictions.table.column(self.column)
        # Where the clusters are themselves what is compared, their differences are no noise.
        is_by_cluster = by.name == study.predictions.roles.cluster and not self.is_private
        data = study.cached(_unclustered, study.data) if is_by_cluster else study.data
        grouped = study.cached(Grouped.by, data, plan.model, by, how.is_code, how.edges)
        review = plan.review if plan.policy.has_band else None
        terms = plan.policy, study.members(plan.policy.by), review, study.payoff, study.event
        found = study.cached(_segments, grouped, *terms)
        if not self.is_private:
            return found
        joined = study.cached(_without_a_handful, found.groups.grouped)
        return study.cached(_segments, joined, *terms)

    @property
    def problem(self) -> InputError | None:
        """Why the column cannot be grouped, if it cannot."""
        try:
            _ = self.segments
        except InputError as error:
            return error
        return None

    @property
    def binning(self) -> Binning:
        """How the user wants the column grouped, if it holds numbers."""
        name = self.study.predictions.table.column(self.column).name
        own = (one for one in self.study.plan.view.groupings if one.column == name)
        return next(own, Binning(name, name == self.study.predictions.roles.cluster or None))

    @property
    def fewest(self) -> str:
        """What a group needs to be tested, such as "20 patients". Empty if no case repeats."""
        if self.segments.groups.grouped.data.cluster is None:
            return ""
        return counted_clusters(str(self.study.predictions.roles.cluster), FEWEST_IN_SEGMENT)

    @property
    def reference(self) -> str:
        """The group that ratios are against: the one that the user chose, or else the largest."""
        return self.segments.reference(self.study.plan.view.reference)

    @property
    def figure(self) -> str:
        """The key to chart: the user's choice unless private, or else that of the clearest gap."""
        return self.segments.figure(
            None if self.is_private else self.study.plan.view.segment_figure
        )

    @property
    def volumes(self) -> dict[str, Array]:
        """Each group's cases in each zone, with the event as the positive class."""
        groups = self.segments.groups
        zones = ZONES if groups.review else ("flagged", "passed")
        return {self.study.event.key(zone): volume(groups.scored, zone) for zone in zones}

    def to_frame(self) -> pd.DataFrame:
        """A row for each group, with its cases, its matrix and every metric."""
        rows = self._rows()
        index = pd.Index([row["value"] for row in rows], name=self.column)
        frame = pd.DataFrame(
            [row["scored"] | row["counts"] | row["metrics"] for row in rows], index
        )
        return frame.assign(profit=[row["profit"] for row in rows]) if self.study.payoff else frame

    def _rows(self) -> list[Json]:
        """Every group. `scored` counts rows without an outcome too, and the rest cannot."""
        groups = self.segments.groups
        scored = {"cases": groups.cases, "flagged": volume(groups.scored, "flagged")}
        if groups.review:
            scored["reviewed"] = volume(groups.scored, "reviewed")
        rates = {key: groups.points.estimates(key) for key in METRICS}
        rankings = groups.rankings if self.study.has_scores else [Ranking()] * len(groups.names)
        profits = groups.estimates("profit") if self.study.payoff else []
        gaps = {gap.place: gap.keys for gap in self.segments.gaps}
        return [
            {
                "value": str(name),
                "scored": {key: whole(cases[at]) for key, cases in scored.items()},
                "counts": {cell: whole(groups.points.cells[cell][at]) for cell in CELLS},
                "metrics": {key: each[at].value for key, each in rates.items()},
                "intervals": {key: each[at].interval for key, each in rates.items()},
                "ranking": ranking_json(rankings[at]),
                "gaps": [self.study.event.key(key) for key in gaps.get(at, ())],
            }
            | ({"profit": profits[at].value} if profits else {})
            for at, name in enumerate(groups.names)
        ]

    def _content(self) -> Json:
        return {"segments": self._rows()}

    def _summary(self) -> dict[str, str]:
        found = self.segments
        differing = [gap.segment for gap in found.gaps]
        return {
            "Column": self.column,
            "Groups": f"{len(found.groups.names):,}, of which {found.tested:,} were tested",
            "Differ": listing(differing, 5) if differing else "none, beyond noise",
        }


def segment_columns(study: Scenario) -> list[str]:
    """The columns to group by. Those that show a gap come first, clearest first.

    On either side of that, the columns with the role of segments come before the others.
    """
    roles, table, model = study.predictions.roles, study.predictions.table, study.plan.model
    scores = (name for score in roles.scores or () for name in (score.column, *score.columns))
    taken = {roles.label, roles.weight, roles.count, roles.model_column, *scores}
    if roles.id in table.columns and not _is_shared(table.column(roles.id), roles.cluster):
        taken.add(roles.id)
    likely = roles.segments or ()
    names = list(dict.fromkeys((*likely, *(n for n in table.columns if n not in taken))))
    columns = tuple(table.column(name) for name in names[:_MOST_SCREENED])
    screening = study.cached(Screening.of, study.data, model, columns)
    policy, members = study.plan.policy, study.members(study.plan.policy.by)
    found = study.cached(_clearness, screening, study.data.models[model], policy, members)
    clearness = dict.fromkeys(names, -1.0) | found
    return sorted(names, key=lambda n: (clearness[n] <= 0, n not in likely, -clearness[n]))


def segment_column(study: Scenario) -> str | None:
    """The one that the user chose, or else the first on offer."""
    if study.plan.view.segment in study.predictions.table.columns:
        return study.plan.view.segment
    return next(iter(segment_columns(study)), None)


def _is_shared(ids: Column, cluster: str | None) -> bool:
    """Whether an id is a branch's or the like: no person's, and with enough rows to test each."""
    is_personal = all(word in ID or word in PERSON for word in words(ids.name))
    if ids.is_unique or (is_personal and ids.name == cluster):
        return False
    return len(ids.data) >= FEWEST_IN_SEGMENT * len(ids.data.unique())


def _unclustered(data: Dataset) -> Dataset:
    return replace(data, cluster=None)


def _without_a_handful(grouped: Grouped) -> Grouped:
    """Groups of under ten cases join the next smallest, unless together they are ten."""
    data, groups = grouped.data, grouped.groups
    used = data.used(grouped.model) & (groups.codes >= 0)
    counts = None if data.count is None else data.count[used]
    size = len(groups.names)
    cases = np.bincount(groups.codes[used], counts, size)
    if data.cluster is not None:
        _, group, _ = cluster_pieces(data.cluster[used], groups.codes[used], size)
        cases = np.bincount(group, minlength=size)
    is_few = (cases > 0) & (cases < PRIVATE_GAP)
    if not (hosts := np.flatnonzero(too_few(cases[:, None]) & ~is_few)).size:
        return grouped
    names, host = groups.names, hosts[0]
    sizes = grouped.sums(np.zeros(len(used), dtype=np.int8), None)(1, 0).sum(axis=(1, 2))
    joined = tuple((names[at], float(sizes[at]), names[host]) for at in np.flatnonzero(is_few))
    places = np.cumsum(~is_few) - 1
    codes = np.append(np.where(is_few, places[host], places), -1)[groups.codes]
    kept = tuple(name for name, few in zip(names, is_few, strict=True) if not few)
    return Grouped(data, grouped.model, replace(groups, names=kept, codes=codes), joined)


def _segments(
    grouped: Grouped,
    policy: Policy,
    members: Members | None,
    review: Review | None,
    payoff: Payoff | None,
    event: Event,
) -> Segments:
    model = grouped.data.models[grouped.model]
    actions = policy.actions(model.scores, model.direction, members)
    return by_segment(grouped, actions, review, payoff, event)


def _clearness(
    screening: Screening, model: Model, policy: Policy, members: Members | None
) -> dict[str, float]:
    return screening.clearness(policy.actions(model.scores, model.direction, members))
