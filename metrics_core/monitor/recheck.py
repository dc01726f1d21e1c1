"""Some periods taken together: their figures against the promise, and why they moved."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from metrics_core.base import cached_property
from metrics_core.choice import Action, Limit
from metrics_core.decision import Record, shares
from metrics_core.money import MONEY, better_sign, may_show
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.estimate import ScoreEstimate, estimate_cases
from metrics_core.monitor.periods import NEED_NO_OUTCOME, Actual, Series, Tally, series_of
from metrics_core.monitor.shortfall import (
    ALPHA,
    BEYOND_NOISE,
    Check,
    Drift,
    effective_mix,
    mix_effect,
)
from metrics_core.monitor.timeline import Timeline
from metrics_core.numeric import Array, Estimate, z_for
from metrics_core.sweep import CELLS, FEW_EVENTS, Cells, Point, Sweep

Known = Literal["all", "flagged", "passed", "some", "none"]
Cause = Literal["mix", "outcomes", "scale"]
_STAND_INS: dict[Known, str] = {"flagged": "precision", "passed": "npv"}
"""What is judged in place of the aim, when only one side's outcomes are known."""
_SHIFTS = ("event_rate", "flagged_share", "reviewed_share")
_PLAIN_PSI = 0.25


@dataclass(frozen=True)
class Mark:
    """A figure to watch, and which way it fails."""

    key: str
    sign: int = 0
    """1 where more is better, −1 where less is, and 0 where any move is a shift."""
    limit: Limit | None = None

    def fails(self, z: Array, bar: float) -> Array:
        """Whether so many standard errors are past the bar, on the wrong side."""
        return np.asarray((-self.sign * z if self.sign else np.abs(z)) > bar)


def aims_of(cases: Cases) -> tuple[str, ...]:
    """The decision's aim or, with no money to go by, the rates that people know.

    Specificity is among them, since recall alone is kept by flagging more.
    """
    decision, aim = cases.decision, cases.decision.promise.aim
    if aim == "youden" or (aim in MONEY and not cases.payoff):
        return tuple(map(decision.wording.key, ("precision", "recall", "specificity")))
    return (aim,)


def unpromised(cases: Cases) -> list[str]:
    """Of the aim and the limits, what has no figure in the promise, and so cannot be judged."""
    plan, promise = cases.decision.plan, cases.decision.promise
    idle = () if plan.policy.has_band else ("reviewed", "reviewed_share")
    limits = [x.key for x in plan.goal.limits if not x.per and x.key not in idle]
    aims = aims_of(cases)
    # With nobody flagged there is no precision, and recall is enough.
    wanted = [] if any(aim in promise.figures for aim in aims) else aims
    return [key for key in dict.fromkeys((*wanted, *limits)) if key not in promise.figures]


@dataclass(frozen=True, eq=False)
class Recheck:
    """The figures of some periods. Counts and money are at the promised volume."""

    timeline: Timeline
    periods: Array
    """A mask of the timeline's periods."""
    before: "Recheck | None" = None
    """Earlier periods, which take the place of the promise."""
    _actual: dict[str, Estimate | None] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, cases: Cases) -> "Recheck":
        """All these cases together."""
        return cls(Timeline.whole(cases), np.ones(1, dtype=bool))

    @property
    def decision(self) -> Record:
        return self.timeline.cases.decision

    @cached_property
    def cases(self) -> Cases:
        cases = self.timeline.cases
        return cases if self.periods.all() else cases.within(self.timeline.rows_in(self.periods))

    # What is known

    def _summed(self, tally: Tally) -> Tally:
        """These periods as one. A stated event rate counts as known only for the whole file."""
        is_stated = self.periods.all() and self.timeline.cases.decided.data.prevalence is not None
        return replace(tally.together(self.periods), restated=bool(is_stated))

    @cached_property
    def seen(self) -> Tally:
        return self._summed(self.timeline.tally)

    @cached_property
    def happened(self) -> Actual:
        each = self.timeline.actual
        fair = np.all(each.fair[self.periods], axis=0, keepdims=True)
        return Actual(self._summed(each.tally), np.asarray(fair), each.payoff)

    @property
    def volume(self) -> float:
        return float(self.seen.cases.item())

    @property
    def outcomes_known(self) -> float:
        return float(self.seen.outcomes_known.item())

    @property
    def counts(self) -> Cells[float] | None:
        """Of the cases whose outcome is known."""
        return Point(math.nan, "higher", self.seen.points).counts if self.outcomes_known else None

    @property
    def is_one_side(self) -> bool:
        """A file holds one side alone, as a loan book does, so volumes cannot be checked."""
        return bool(self.timeline.is_one_side[self.periods].any())

    @property
    def known(self) -> Known:
        """Where outcomes are known. "some" is any other mix of a review band and the two sides."""
        fair = self.happened.fair[0]
        if fair.all() or not fair.any():
            return "all" if fair.all() else "none"
        if fair[Action.FLAGGED] == fair[Action.PASSED]:
            return "some"
        return "flagged" if fair[Action.FLAGGED] else "passed"

    @property
    def side_known(self) -> Known:
        """As `known`, with the event as the positive class."""
        flagged, passed = self.decision.wording.event.first("flagged", "passed")
        sides: dict[str, Known] = {flagged: "flagged", passed: "passed"}
        return sides.get(self.known, self.known)

    @cached_property
    def sweep(self) -> Sweep | None:
        """Of these cases, with known outcomes standing for the rest. None unless all can."""
        if self.known != "all" or not self.seen.rarer:
            return None
        return self.cases.stretched.sweep(self.cases.decided.model)

    # Promised against actual

    @property
    def keys(self) -> list[str]:
        """The promise's figures, less money that needs amounts which are not here."""
        has_money = self.timeline.cases.payoff
        return [key for key in self.decision.promise.figures if has_money or key not in MONEY]

    def actual(self, key: str) -> Estimate | None:
        """None where the known outcomes do not determine it."""
        if key not in self._actual:
            found = Estimate(math.nan)
            if key == "roc_auc":
                found = self.sweep.ranking.auc if self.sweep else found
            elif not (self.is_one_side and key in NEED_NO_OUTCOME):
                found = self._scaled(key, self.happened.series(key))
            self._actual[key] = None if math.isnan(found.value) else found
        return self._actual[key]

    def _scaled(self, key: str, series: Series) -> Estimate:
        return self.timeline.at_promised_volume(key, series, self.happened.tally.cases)[0]

    def promised(self, key: str, limit: Limit | None = None) -> Estimate | None:
        """What a figure is held against: its promise, or a limit's bound with that noise."""
        if key not in self.keys:
            return None
        found = self.before.actual(key) if self.before else self.decision.promise.figures[key]
        return found.shifted(limit.bound - found.value) if found and limit else found

    @property
    def _promised_size(self) -> float:
        return self.before.size("event_rate") if self.before else self.decision.promise.drift.size

    def _sizes(self, key: str) -> Array:
        timeline = self.timeline
        return timeline.sizes * (1 if key in NEED_NO_OUTCOME else timeline.actual.thinning)

    def size(self, key: str) -> float:
        """The effective cases behind a figure."""
        return float(min(self._sizes(key)[self.periods].sum(), self._size))

    @cached_property
    def _size(self) -> float:
        effect = mix_effect(self.seen, self.decision.promise.drift)
        return float((self.happened.tally.size() / effect).item())

    def check(self, key: str, limit: Limit | None = None) -> Check[Estimate] | None:
        """None unless the figure was promised, and is known."""
        if not ((promised := self.promised(key, limit)) and (actual := self.actual(key))):
            return None
        # Figures that stand for one aim share its chance of a false alarm.
        aims = aims_of(self.timeline.cases)
        bar = z_for(ALPHA / (len(aims) if key in aims and not limit else 1))
        return Check(promised, actual, self._promised_size, self.size(key), bar)

    def each(self, key: str, limit: Limit | None = None) -> Check[Series]:
        """Every period of the timeline by itself, against the same promise."""
        promised = self.promised(key, limit) or Estimate(math.nan)
        return Check(promised, self.timeline.series(key), self._promised_size, self._sizes(key))

    @cached_property
    def checks(self) -> dict[str, Check[Estimate]]:
        return {key: check for key in self.keys if (check := self.check(key))}

    def fails(self, mark: Mark, bar: float = BEYOND_NOISE) -> bool:
        check = self.check(mark.key, mark.limit)
        return bool(check and mark.fails(check.z, max(bar, check.bar)))

    @property
    def aims(self) -> list[str]:
        """The figures judged: the decision's, or the nearest that the known outcomes allow."""
        own = [key for key in aims_of(self.timeline.cases) if self.check(key)]
        return own or [key for key in self._stand_in if self.check(key)]

    @property
    def _stand_in(self) -> list[str]:
        return [_STAND_INS[self.known]] if self.known in _STAND_INS else []

    @property
    def marks(self) -> list[Mark]:
        """All that is watched: the limits on totals, the aims, and the figures that may shift."""
        limits = (x for x in self.decision.plan.goal.limits if not x.per)
        marks = [Mark(x.key, 1 if x.is_floor else -1, x) for x in limits]
        marks += [Mark(key, better_sign(key)) for key in self.aims]
        marks += map(Mark, (*_SHIFTS, *self._stand_in))
        return [mark for mark in marks if self.check(mark.key)]

    @cached_property
    def failed(self) -> list[Mark]:
        return [mark for mark in self.marks if self.fails(mark)]

    @property
    def breached(self) -> list[Limit]:
        """The limits that are broken beyond noise."""
        return [mark.limit for mark in self.failed if mark.limit]

    @property
    def short(self) -> list[str]:
        """The aims that fell short beyond noise."""
        return [mark.key for mark in self.failed if mark.sign and not mark.limit]

    @property
    def shifted(self) -> list[str]:
        """Of event rate and volume, those that moved beyond noise."""
        return [mark.key for mark in self.failed if not mark.sign]

    @property
    def has_no_aim(self) -> bool:
        return len(aims_of(self.timeline.cases)) > 1

    @property
    def follower(self) -> Mark | None:
        """Where there is no aim: precision, which is excused for falling as events get rarer."""
        return Mark(self.decision.wording.key("precision"), 1) if self.has_no_aim else None

    @property
    def is_grave(self) -> bool:
        """A limit is broken, or an aim is short by over a tenth."""
        excused = self.follower.key if self.follower and "event_rate" in self.shifted else None
        checks = filter(None, (self.check(key) for key in self.short if key != excused))
        return bool(self.breached) or any(one.by_over_a_tenth for one in checks)

    @property
    def failing(self) -> str | None:
        """The figure that fell short, or else broke its limit."""
        return next(iter([*self.short, *(limit.key for limit in self.breached)]), None)

    @property
    def main_keys(self) -> list[str]:
        """The figures worth reporting, of those checked or estimated. The main one is first."""
        wording, limits = self.decision.wording, self.decision.plan.goal.limits
        usual = (f"{wording.words.bold}_share", "precision", "recall", "false_omission_rate")
        keys = [*(self.aims or aims_of(self.timeline.cases)), "profit", *(x.key for x in limits)]
        keys = ["event_rate", *keys] if self.has_no_aim else keys
        keys += [*map(wording.key, usual), "reviewed_share", *self.shifted, "event_rate", "roc_auc"]
        if "passed_share" in keys and "reviewed_share" not in self.checks:
            keys = ["passed_share" if key == "flagged_share" else key for key in keys]
        return [key for key in dict.fromkeys(keys) if key in self.checks or key in self.estimated]

    @property
    def moved(self) -> list[str]:
        """The `main_keys` that moved beyond noise."""
        return [key for key in self.main_keys if key in self.checks and self.checks[key].moved]

    # The mix of scores

    @cached_property
    def mix(self) -> Array:
        return np.asarray(effective_mix(self.seen, self.decision.promise.drift)[0])

    @cached_property
    def drift(self) -> Drift:
        """The mix of scores, then and now. A file of one side is compared on that side's bins."""
        bins, decided = self.decision.promise.drift, self.timeline.cases.decided
        then = self.before.mix if self.before else np.array(bins.shares) * bins.size
        if not self.is_one_side:
            return Drift(then, self.mix, slice(None))
        direction = decided.data.models[decided.model].direction
        cutoffs = [x for _, c in decided.policy.rules for x in (c.threshold, c.reach(direction))]
        bounds = np.array([-np.inf, *bins.edges, np.inf])
        is_high = bool(self.seen.volumes[0, Action.FLAGGED]) == (direction == "higher")
        inside = bounds[:-1] >= max(cutoffs) if is_high else bounds[1:] <= min(cutoffs)
        return Drift(then, self.mix, inside)

    @property
    def drifts(self) -> Drift:
        """Every period of the timeline by itself, against the same mix."""
        return Drift(self.drift.then, self.timeline.mix, slice(None))

    @property
    def tier_shares(self) -> tuple[float, ...]:
        plan = self.decision.plan
        if not plan.tiers or self.is_one_side:
            return ()
        return shares(self.cases.decided.data.volumes(plan.model), plan.tiers.edges)

    # From the scores alone, and why

    @cached_property
    def from_scores(self) -> ScoreEstimate:
        timeline = self.timeline
        fitted_on = timeline.rows_in(self.before.periods) if self.before else None
        return estimate_cases(timeline.cases, timeline.rows_in(self.periods) - 1, 1, fitted_on)

    @cached_property
    def estimated(self) -> dict[str, Estimate]:
        timeline = self.timeline
        found = {
            key: self._scaled(key, self.from_scores.series(key, timeline.cases.payoff))
            for key in self.keys
            if key not in (*NEED_NO_OUTCOME, "roc_auc")
            and timeline.can_estimate(key)[self.periods].all()
        }
        return {key: one for key, one in found.items() if not math.isnan(one.value)}

    @property
    def expected_cells(self) -> dict[str, Estimate]:
        """The matrix from the scores alone, at the cases' own volume, in the event's order."""
        cells = map(self.decision.wording.key, CELLS)
        return {cell: self.from_scores.series(cell)[0] for cell in cells}

    def surprise(self, key: str) -> Check[Estimate] | None:
        """The estimate from scores alone, which holds all the noise, against what happened."""
        if key not in self.estimated or not (seen := self.actual(key)):
            return None
        return Check(self.estimated[key], Estimate(seen.value, seen.value, seen.value))

    def was_far_off(self, key: str) -> bool:
        """The estimate missed beyond noise and by over a tenth, in more than a handful of cases."""
        miss = self.surprise(key)
        is_far = miss and miss.moved and miss.by_over_a_tenth and self.size(key) >= FEW_EVENTS
        return bool(is_far and may_show(self.seen.points, key, self.decision.payoff))

    @property
    def event_level(self) -> tuple[int, float, float] | None:
        """How the event rate moved (1, 0 or −1), the rate that the scores imply, and the actual."""
        if (level := self.surprise("event_rate")) is None:
            return None
        event = self.decision.wording.event
        moved, _ = event.first(level.moved, -level.moved)
        return moved, event.rate(level.promised.value), event.rate(level.actual.value)

    @property
    def causes(self) -> dict[Cause, int]:
        """Why it moved: other scores came, the same turned out otherwise, or their scale moved.

        Each has 1 or −1 if it brought more or fewer events, and else 0. It is the scale if the
        scores have plainly moved and foretell wrongly, while events are as common as ever.
        """
        drift, then, now = self.drift, self.promised("event_rate"), self.actual("event_rate")
        if self.is_one_side and self.outcomes_known:  # it may really hold everyone
            now = series_of(self.seen.points, "event_rate", None)[0]
        is_plain = (drift.alarm and drift.psi > _PLAIN_PSI) or len(drift.then[drift.inside]) < 2
        has_held = then and now and not Check(then, now).moved
        found, level = self._parts_of_the_gap(), self.event_level
        is_wrong = "outcomes" in found or (level and level[0])
        return {"scale": 0} if is_plain and has_held and is_wrong else found

    def _parts_of_the_gap(self) -> dict[Cause, int]:
        """The estimate parts the gap in the event rate, or else in what failed. A third counts."""
        failing = self.failing or next(iter(self.shifted), "")
        by_events = "event_rate" in self.shifted and failing not in NEED_NO_OUTCOME
        key = "event_rate" if by_events else failing
        check = self.check(key)
        if not (check and check.moved and (key in NEED_NO_OUTCOME or key in self.estimated)):
            return {}
        implied = self.estimated.get(key, check.actual).value - check.promised.value
        by_mix = implied / (check.actual.value - check.promised.value)
        way = self.decision.wording.event.first(check.moved, -check.moved)[0] if by_events else 0
        parts: dict[Cause, float] = {"mix": by_mix, "outcomes": 1 - by_mix}
        found = {cause: way for cause, part in parts.items() if part >= 1 / 3}
        # A ranking that has failed need not move the event rate.
        miss = self.surprise(failing) if self.failing else None
        if miss and miss.moved == -better_sign(failing) and miss.by_over_a_tenth:
            found.setdefault("outcomes", 0)
        return found
