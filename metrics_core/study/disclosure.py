"""What a file that holds no rows may say, so that no subtraction in it gives one case away.

Each group's cases are put in bins of ten or more along the score, and its amounts in runs of ten or
more of one class. Whatever cuts the score in such a file is worked out from those bins and runs,
and so all its tables and curves share their edges.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.choice import GroupSweeps, Option, Outcome, Pin, Policy, suggestions
from metrics_core.money import ZONES, estimate, mean_amount, profit, zone
from metrics_core.numeric import Array, digits
from metrics_core.study.options import options_of
from metrics_core.study.scenario import Scenario
from metrics_core.study.slider import Slider
from metrics_core.study.today import Versus
from metrics_core.sweep import (
    PRIVATE_GAP,
    Dataset,
    Sweep,
    merged,
    people_between,
    pooled,
    private_cutoffs,
    private_stops,
    slider_stops,
    too_few,
    with_usual_amounts,
)
from metrics_core.wording import roughly

Cuts = tuple[tuple[float, ...], ...]
"""Scores at which to cut, for each of a policy's rules. Each policy gives two: its zones' edges."""


@dataclass(frozen=True, eq=False)
class Disclosure:
    """The bins that stand for the cases in a file that holds no rows."""

    whole: Sweep
    """Everyone's bins."""
    edges: Array
    """Of every group's bins together, lowest first, with ±infinity at the ends."""
    parts: GroupSweeps
    """Each rule's cases, whose counts are exact at the policy's own cutoffs."""
    unpooled: GroupSweeps
    """The cases that `parts` stands for."""
    stops: dict[str | None, Array]
    """Where each group's cutoff may be moved to. One that would show a handful has no entry."""

    def slider(self, study: Scenario, group: str | None) -> Slider:
        """One group's cutoff on the move, over the bins. The answer's own profits stay exact."""
        slider, policy = replace(Slider.of(study, group), parts=self.parts), study.plan.policy
        if not (study.payoff and study.payoff.uses_amount):
            return slider
        told = [policy.of(group).threshold]
        if policy.is_one_cutoff:
            told += [
                -np.inf,
                np.inf,
                *(x.cutoffs.threshold for x in _today(study) if x.is_one_cutoff),
            ]
        own, exact = (
            profit(replace(slider, parts=parts).at(told), study.payoff)
            for parts in (self.parts, self.unpooled)
        )
        return replace(slider, unpooled=tuple(zip(told, (exact - own).tolist(), strict=True)))

    def few_stops(self, study: Scenario, in_all: int) -> dict[str | None, Array]:
        """The stops of each group with room to slide: the roundest, if there are too many."""
        stops = {group: own for group, own in self.stops.items() if len(own) > 2}
        for group, own in stops.items():
            if len(own) > (most := in_all // len(stops)):
                kept = [x.of(group).threshold for x in (study.plan.policy, *_today(study))]
                kept += [
                    min(part.tolist(), key=digits) for part in np.array_split(own[1:-1], most - 2)
                ]
                stops[group] = np.intersect1d(own, [*own[[0, -1]], *kept])
        return stops


def _today(study: Scenario) -> list[Policy]:
    """Today's rule, if it is on this model."""
    plan = study.plan
    return [plan.today.policy] if plan.today and plan.today.model == plan.model else []


def disclosure_of(study: Scenario, data: Dataset | None = None) -> Disclosure:
    """Exact at Proposed, and without groups at Today. So too at tiers and options clear of those.

    `data` is other rows than those that choose, of which only Proposed and Today are shown.
    """
    plan, today = study.plan, _today(study)
    if data is not None:
        return _disclosure(study, data, [plan.policy, *today], [])
    edges = plan.tiers.edges if plan.tiers and "tiers" in plan.sections else ()
    offered = []
    if study.has_scores:
        offered = study.cached(suggestions, study.planned(), study.advice)
    wanted = [
        *map(Policy.at, edges),
        *(Policy.at(at) for kind, at in offered if kind == "best"),
        *(pin.policy for pin in plan.pinned if pin.model == plan.model),
        *(Policy.at(at) for _, at in offered),
    ]
    return _disclosure(study, study.data, [plan.policy, *today], wanted)


def _disclosure(
    study: Scenario, data: Dataset, exact: Sequence[Policy], wanted: Sequence[Policy]
) -> Disclosure:
    policy, direction = study.plan.policy, study.sweep.direction

    def cuts(policies: Sequence[Policy]) -> Cuts:
        alike = [one for one in policies if not one.groups or one.by == policy.by]
        rules = ([one.of(group) for one in alike] for group, _ in policy.rules)
        return tuple(
            tuple(x for r in own for x in (r.threshold, r.reach(direction))) for own in rules
        )

    has_scores, whole = study.has_scores, data.sweep(study.plan.model)
    parts, both = study.parts(data=data), (cuts(exact), cuts(wanted))
    return study.cached(_disclosed, whole if has_scores else None, parts, policy.names, *both)


def _disclosed(
    whole: Sweep | None, parts: GroupSweeps, groups: tuple[str, ...], exact: Cuts, wanted: Cuts
) -> Disclosure:
    base = slider_stops(whole) if whole else np.empty(0)
    stops = [
        private_stops(own, base, kept[0], private_cutoffs(own, kept, more))
        for own, kept, more in zip(parts.sweeps, exact, wanted, strict=True)
    ]
    sliding = [0]
    if groups:
        # With the other groups moved to Today's cutoffs, the rest of Today's total would be one
        # group's. So the stops keep their distance from those, and no bin is cut there.
        avoided = [set(filter(math.isfinite, cuts[2:])) - {*cuts[:2]} for cuts in exact]
        stops = [np.setdiff1d(own, [*cuts]) for own, cuts in zip(stops, avoided, strict=True)]
        exact = tuple(cuts[:2] for cuts in exact)
        sliding = _with_sliders(parts.sweeps, exact, stops)
    edges = {p: np.union1d(stops[p], exact[p]) for p in sliding}
    usual = roughly(sum(mean_amount(x) * x.total for x in parts.sweeps if x.total) / parts.total)
    masked = [with_usual_amounts(one, usual) for one in parts.sweeps]
    binned = {p: pooled(masked[p], own, exact[p], wanted[p]) for p, own in edges.items()}
    pools = [*zip(binned.values(), edges.values(), strict=True)]
    if others := [one for p, one in enumerate(parts.sweeps) if one.total and p not in binned]:
        rest = with_usual_amounts(merged(others), usual)
        shared = private_stops(rest, base, np.inf)
        pools.append((pooled(rest, shared), shared))
    each = (binned.get(p) or pooled(one, np.array(exact[p])) for p, one in enumerate(masked))
    return Disclosure(
        merged([sweep for sweep, _ in pools]),
        np.unique(np.concatenate([[-np.inf, np.inf], *(own for _, own in pools)])),
        GroupSweeps(tuple(each)),
        parts,
        {[*groups, None][place]: stops[place] for place in binned},
    )


def _with_sliders(sweeps: Sequence[Sweep], cuts: Cuts, stops: Sequence[Array]) -> list[int]:
    """The groups with room to slide, and no handful in a zone.

    The zones of the rest can be had by subtraction, so they hold no handful between them either.
    """
    zones = np.array(list(map(people_between, sweeps, cuts)))
    is_stuck = np.array([len(own) <= 2 for own in stops]) | ~zones.any(axis=1)
    return [int(place) for place in np.flatnonzero(~too_few(zones, is_stuck))]


def disclosed_options(study: Scenario) -> list[Option]:
    """Less any that parts a bin. The money of one that parts a run is that of the run's mean."""
    found, plan = [], study.plan
    everyone = GroupSweeps((disclosure_of(study).whole,)).scaled_to(study.planned().total)
    for option in options_of(study):
        is_shown_anyway = option.kind in ("today", "baseline") or option.is_proposed
        policy = option.pin.policy
        if is_shown_anyway or option.pin.model != plan.model or policy.groups:
            found.append(option)
            continue
        point = everyone.outcome(policy, plan.review)
        if not np.allclose([*point.counts], [*option.point.counts], rtol=1e-9):
            continue
        if option.profit:
            profit, change = estimate(point.points, "profit", study.payoff), option.profit_change
            change = None if change is None else change + profit.value - option.profit.value
            option = replace(option, point=point, profit=profit, profit_change=change)
        found.append(option)
    return found


def of_the_answer(versus: Versus) -> Disclosure:
    """Of the held-out rows if the answer is theirs, and otherwise of those that choose."""
    return disclosure_of(versus.study, versus.study.holdout_data if versus.is_held_out else None)


def pooled_outcome(versus: Versus, rule: Pin) -> Outcome | None:
    """What one of the two rules does to the answer's bins. None if they were not cut for it."""
    plan = versus.study.plan
    has_its_cuts = rule.policy == plan.policy or not (rule.policy.groups or plan.policy.groups)
    if versus.is_partial or rule.model != plan.model or not has_its_cuts:
        return None
    return of_the_answer(versus).parts.scaled_to(versus.total).outcome(rule.policy, plan.review)


def may_show_stress(versus: Versus) -> bool:
    """A stress parts the events' amounts from the others', so neither may be a handful's.

    That holds within each zone of each rule, and for the cases between the two rules. Nor may the
    sums differ from those of the bins, since the difference would be a handful's too.
    """
    if not (versus.study.payoff and versus.study.payoff.uses_amount):
        return True
    for exact, rule in zip(
        versus.outcomes, (versus.other, versus.study.plan.proposed), strict=True
    ):
        binned = pooled_outcome(versus, rule) or exact
        if not np.allclose(
            [*binned.points.sums(1, 1)], [*exact.points.sums(1, 1)], rtol=1e-9, atol=0
        ):
            return False
    zones = [[zone(one.points, name).sums(0) for name in ZONES] for one in versus.outcomes]
    old, new = np.array([[[cells.tp, cells.fp] for cells in rule] for rule in zones])
    rows_each = max(one.size / one.independent_size for one in versus.study.sweep.classes)
    cases = np.abs([old, new, new - old]) / rows_each
    return not ((cases > 0) & (cases < PRIVATE_GAP)).any()
