"""What a file that holds no rows may say, so that no subtraction in it gives one case away.

Each group's cases are put in bins of ten or more along the score, and its amounts in runs of ten or
more of one class. Whatever cuts the score in such a file is worked out from those bins and runs,
and so all its tables and curves share their edges.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from metrics_core.base.arrays import Array
from metrics_core.base.decimals import in_precision
from metrics_core.choice.options import Option, suggestions
from metrics_core.choice.policy.groups import Members
from metrics_core.choice.policy.outcome import Parts
from metrics_core.choice.policy.policy import Policy
from metrics_core.money.measures import estimate
from metrics_core.money.table import threshold_table
from metrics_core.study.choosing import advice_of
from metrics_core.study.options import options_of
from metrics_core.study.policy import members_of, outcome_of, parts_of
from metrics_core.study.sliding import Slider
from metrics_core.study.study import Study
from metrics_core.study.tiers import tiers_of
from metrics_core.sweep.dataset import Dataset
from metrics_core.sweep.pooled import PRIVATE_GAP, PooledDataset, affordable, private_stops
from metrics_core.sweep.stops import slider_stops
from metrics_core.sweep.sweep import Sweep
from metrics_core.tiers.pricing import TierPlan
from metrics_core.tiers.tiers import Tier

Cuts = tuple[tuple[float, ...], ...]
"""Scores at which to cut, for each of a policy's rules."""


@dataclass(frozen=True, eq=False)
class Disclosure:
    data: Dataset
    """With each case at its bin's mean score, and with its run's mean amount."""
    stops: dict[str | None, Array]
    """Where each group's cutoff may be moved to. A group of a handful has no entry."""
    parts: Parts
    """Each rule's cases, which are exact at the policy's own cutoffs."""
    edges: Array
    """Of every group's bins together, lowest first, with ±infinity at the ends."""

    def slider(self, study: Study, group: str | None) -> Slider:
        return replace(Slider.of(study, group), parts=self.parts)


def disclosure_of(study: Study, data: Dataset | None = None) -> Disclosure:
    """Exact at Proposed and Today, and at each tier's edge and option that lies clear of those.

    `data` is other rows than those that choose, of which only Proposed is shown.
    """
    plan = study.plan
    if data is not None:
        return _disclosure(study, data, [plan.policy], [])
    today = [plan.today.policy] if plan.today and plan.today.model == plan.model else []
    edges = plan.tiers.edges if plan.tiers and "tiers" in plan.sections else ()
    offered = []
    if study.has_scores:
        offered = study.cached(suggestions, study.planned(), advice_of(study))
    wanted = [
        *map(Policy.at, edges),
        *(Policy.at(at) for kind, at in offered if kind == "best"),
        *(pin.policy for pin in plan.pinned if pin.model == plan.model),
        *(Policy.at(at) for kind, at in offered if kind not in plan.view.dismissed),
    ]
    return _disclosure(study, study.data, [plan.policy, *today], wanted)


def _disclosure(
    study: Study, data: Dataset, exact: Sequence[Policy], wanted: Sequence[Policy]
) -> Disclosure:
    policy, direction = study.plan.policy, study.sweep.direction

    def cuts(policies: Sequence[Policy]) -> Cuts:
        alike = [one for one in policies if not one.groups or one.by == policy.by]
        rules = ([one.of(group) for one in alike] for group, _ in policy.rules)
        return tuple(
            tuple(x for r in own for x in (r.threshold, r.reach(direction))) for own in rules
        )

    rows = data, study.plan.model, members_of(study, policy.by), parts_of(study, data=data)
    return study.cached(_disclosed, *rows, policy.names, cuts(exact), cuts(wanted))


def _disclosed(
    data: Dataset,
    model: str,
    members: Members | None,
    parts: Parts,
    groups: tuple[str, ...],
    exact: Cuts,
    wanted: Cuts,
) -> Disclosure:
    scores, used = data.models[model].scores, data.used(model)
    base = np.empty(0) if data.models[model].is_class else slider_stops(data.sweep(model))
    stops = [
        private_stops(own, base, kept[0], affordable(own, kept, more))
        for own, kept, more in zip(parts.sweeps, exact, wanted, strict=True)
    ]
    own = _with_sliders(parts.sweeps, stops) if groups else [0]
    places = members.places(groups) if members and groups else np.zeros(len(scores), np.uint8)
    pools = [
        (used & (places == p), np.union1d(stops[p], exact[p]), exact[p], wanted[p]) for p in own
    ]
    if (rest := used & ~np.isin(places, own)).any():
        pools.append((rest, private_stops(data.sweep_within(model, rest), base, np.inf), (), ()))
    bins, runs = np.full((2, len(scores)), -1)
    for rows, edges, kept, more in pools:
        found = np.searchsorted(in_precision(edges, scores.dtype), scores[rows], side="right")
        bins[rows] = bins.max() + 1 + found
        for outcome in (0, 1) if data.amount is not None else ():
            at = np.flatnonzero(rows & (data.outcome == outcome))
            at = at[np.argsort(scores[at])]
            runs[at] = runs.max() + 1 + _runs(scores[at], kept, more)
    pooled = PooledDataset.of(data, model, bins, runs)
    binned = Parts.of(pooled, model, members, groups).sweeps
    return Disclosure(
        pooled,
        {[*groups, None][p]: stops[p] for p in own},
        Parts(tuple((binned if p in own else parts.sweeps)[p] for p in range(len(binned)))),
        np.unique(np.concatenate([[-np.inf, np.inf], *(edges for _, edges, _, _ in pools)])),
    )


def _with_sliders(sweeps: Sequence[Sweep], stops: Sequence[Array]) -> list[int]:
    """The groups with room to slide. The rest can be had by subtraction, so it is no handful."""
    sizes = [sum(one.total(0) for one in sweep.classes) for sweep in sweeps]
    places = [place for place, own in enumerate(stops) if len(own) > 2 and sizes[place]]
    if places and 0 < sum(sizes) - sum(sizes[place] for place in places) < PRIVATE_GAP:
        places.remove(min(places, key=sizes.__getitem__))
    return places


def _runs(scores: Array, exact: Sequence[float], wanted: Sequence[float]) -> Array:
    """The run of each of one class's sorted scores. They break where money should be exact."""

    def under(cuts: Sequence[float]) -> list[int]:
        return list(np.searchsorted(scores, in_precision(cuts, scores.dtype)))

    breaks = {0, len(scores), *under(exact)}
    for place in under(wanted):
        if all(abs(place - other) >= PRIVATE_GAP for other in breaks):
            breaks.add(place)
    starts = [
        np.arange(start, max(end - PRIVATE_GAP, start) + 1, PRIVATE_GAP)
        for start, end in pairwise(sorted(breaks))
    ]
    return np.searchsorted(np.concatenate([[], *starts]), np.arange(len(scores)), side="right")


@dataclass(frozen=True, eq=False)
class _Pooled(Study):
    pooled: Dataset = field(kw_only=True)

    @property
    def data(self) -> Dataset:
        return self.pooled


def pooled(study: Study) -> Study:
    """The study on its bins and runs: good for figures at a cutoff, and not for choosing one."""
    return _Pooled(study.predictions, study.plan, study.cached, pooled=disclosure_of(study).data)


def disclosed_curve(study: Study, keys: Sequence[str]) -> pd.DataFrame:
    """The threshold table of one cutoff for everyone, at the planned volume."""
    return threshold_table(pooled(study).planned(), disclosure_of(study).edges, keys, study.payoff)


def disclosed_tiers(study: Study, plan: TierPlan) -> tuple[Tier, ...]:
    """Each tier's own size, and the outcomes of the bins that lie in it."""
    return tuple(
        replace(
            binned, cases=own.cases, share=own.share, raw_cases=min(own.raw_cases, binned.raw_cases)
        )
        for own, binned in zip(tiers_of(study, plan), tiers_of(pooled(study), plan), strict=True)
    )


def disclosed_options(study: Study) -> list[Option]:
    """Less any that parts a bin. The money of one that parts a run is that of the run's mean."""
    found, plan, volume = [], study.plan, study.planned().total
    for option in options_of(study):
        is_shown_anyway = option.kind in ("today", "random", "baseline") or option.is_proposed
        policy = option.pin.policy
        if is_shown_anyway or option.pin.model != plan.model or policy.groups:
            found.append(option)
            continue
        point = outcome_of(pooled(study), policy, volume=volume)
        if not np.allclose([*point.counts], [*option.point.counts], rtol=1e-9):
            continue
        if option.profit:
            exact, own = (estimate(x.points, "profit", study.payoff) for x in (option.point, point))
            profit, change = own.shifted(option.profit.value - exact.value), option.profit_change
            change = None if change is None else change + own.value - exact.value
            option = replace(option, point=point, profit=profit, profit_change=change)
        found.append(option)
    return found
