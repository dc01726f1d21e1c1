"""A study's policy, group by group."""

from dataclasses import replace

import numpy as np

from metrics_core.analysis import Grouped, Screening, Segments, by_segment, counted_rows
from metrics_core.choice import Members, Policy
from metrics_core.intake import Column, group_rows
from metrics_core.money import Payoff, Review
from metrics_core.study.plan import Binning
from metrics_core.study.policy import members_of
from metrics_core.study.study import Study
from metrics_core.sweep import PRIVATE_GAP, Dataset, Event, Model, too_few

_MOST_SCREENED = 40


def segment_columns(study: Study) -> list[str]:
    """The columns to group by. Those that show a gap come first, clearest first.

    On either side of that, the columns with the role of segments come before the others.
    """
    roles, table, model = study.predictions.roles, study.predictions.table, study.plan.model
    scores = (name for score in roles.scores or () for name in (score.column, *score.columns))
    taken = {roles.label, roles.id, roles.weight, roles.count, roles.model_column, *scores}
    likely = roles.segments or ()
    names = list(dict.fromkeys((*likely, *(n for n in table.columns if n not in taken))))
    columns = tuple(table.column(name) for name in names[:_MOST_SCREENED])
    screening = study.cached(Screening.of, study.data, model, columns)
    policy, members = study.plan.policy, members_of(study, study.plan.policy.by)
    found = study.cached(_clearness, screening, study.data.models[model], policy, members)
    clearness = dict.fromkeys(names, -1.0) | found
    return sorted(names, key=lambda n: (clearness[n] <= 0, n not in likely, -clearness[n]))


def segment_column(study: Study) -> str | None:
    """The one that the user chose, or else the first on offer."""
    if study.plan.view.segment in study.predictions.table.columns:
        return study.plan.view.segment
    return next(iter(segment_columns(study)), None)


def grouping_of(study: Study, column: str) -> Binning:
    own = (one for one in study.plan.view.groupings if one.column == column)
    return next(own, Binning(column))


def segments_of(study: Study, column: str, *, private: bool = False) -> Segments:
    """With `private`, no handful of cases can be had by taking the groups from the whole."""
    plan, by = study.plan, study.predictions.table.column(column)
    grouped = study.cached(_grouped, study.data, plan.model, by, grouping_of(study, by.name))
    grouped = study.cached(_without_a_handful, grouped) if private else grouped
    review = plan.assumptions.review if plan.policy.has_band else None
    members = members_of(study, plan.policy.by)
    return study.cached(_segments, grouped, plan.policy, members, review, study.payoff, study.event)


def _grouped(data: Dataset, model: str, column: Column, how: Binning) -> Grouped:
    groups = group_rows(column, counted_rows(data, model), how.is_code, how.edges)
    return Grouped(data, model, groups)


def _without_a_handful(grouped: Grouped) -> Grouped:
    """Groups of under ten cases join the next smallest, unless together they are ten."""
    data, groups = grouped.data, grouped.groups
    used = data.used(grouped.model) & (groups.codes >= 0)
    counts = None if data.count is None else data.count[used]
    cases = np.bincount(groups.codes[used], counts, len(groups.names))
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
