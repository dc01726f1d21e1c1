"""Has a decision held, period by period, and is it holding now?"""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import InputError, cached_property
from metrics_core.decision.cases import Cases, dates_of, gather
from metrics_core.decision.decision import Decision
from metrics_core.decision.drift import PSI_FLOOR, psi
from metrics_core.decision.recheck import (
    STAND_INS,
    Recheck,
    Status,
    check_promise,
    has_enough,
    recheck,
    unpromised,
)
from metrics_core.decision.remedy import Remedy, remedy
from metrics_core.decision.timeline import Timeline
from metrics_core.intake import Predictions
from metrics_core.numeric import Array, Period, in_precision
from metrics_core.periods.calendar import Span
from metrics_core.periods.figures import NEED_NO_OUTCOME
from metrics_core.periods.pace import PeriodLoads
from metrics_core.periods.shortfall import Mark, Shortfalls, beyond, shortfalls

_SHIFT_ALPHA = 0.01
"""Shortfalls take four of the five false alarms in a hundred, and shifts the fifth."""
_FEW_FOR_PSI = 500


@dataclass(frozen=True)
class Errors:
    """How the estimate from scores alone has done, in the periods whose outcomes are known."""

    periods: int
    mean: float
    outside: int
    """The periods in which the fact fell outside its interval."""


@dataclass(frozen=True, eq=False)
class History(Timeline):
    """A timeline, judged."""

    def errors(self, key: str) -> Errors | None:
        actual, estimated = self.actual(key), self.estimated(key)
        both = actual.known & estimated.known & self.judged
        if key in NEED_NO_OUTCOME or not both.any():
            return None
        outside = (actual.value < estimated.low) | (actual.value > estimated.high)
        mean = np.abs(actual.value - estimated.value)[both].mean()
        return Errors(int(both.sum()), float(mean), int(outside[both].sum()))

    @property
    def aim(self) -> str | None:
        """The decision's, or else the figure that stood in for it."""
        return next((mark.key for mark, where in self._aims if where.any()), None)

    @cached_property
    def _aims(self) -> list[tuple[Mark, Array]]:
        """What is judged in which periods: the aim where it is known, and else a stand-in."""
        aim, is_whole = self.cases.decision.promise.aim, self._actual.fair.all(axis=1)
        found, open_ = [], np.ones(len(self.spans), dtype=bool)
        for key in dict.fromkeys((aim, *STAND_INS.values())):
            if key in self.promised:
                # A whole period counts even if it had no event, which leaves a rate undefined.
                where = np.where(is_whole, key == aim, self.actual(key).known)
                found.append((self._mark(key), open_ & where))
                open_ &= ~where
        return found

    @cached_property
    def _shortfalls(self) -> tuple[Shortfalls, int]:
        """Also how many of the marks are aims. The rest are limits."""
        limits = [
            (self._mark(x.key, x.bound, 1 if x.is_floor else -1), self.actual(x.key).known)
            for x in self.cases.decision.plan.assumptions.goal.limits
            if not x.per and x.key in self.promised
        ]
        return shortfalls(self._actual, [*self._aims, *limits]), len(self._aims)

    @cached_property
    def judged(self) -> Array:
        """The periods with enough of their outcomes in."""
        aims: Array = np.logical_or.reduce([where for _, where in self._aims])
        fair = self._actual.fair
        return np.where(aims, fair.any(axis=1), fair.all(axis=1))

    @property
    def short(self) -> Array:
        """The periods that, taken alone, missed the aim or a limit beyond noise."""
        return np.asarray(self._shortfalls[0].alone.any(axis=0))

    @property
    def since(self) -> int | None:
        """The period from which it has fallen short up to the latest that can be judged."""
        return self._shortfalls[0].since

    @cached_property
    def _psi(self) -> tuple[Array, Array]:
        decided, bins = self.cases.decided, self.cases.decision.promise.drift
        edges = in_precision(bins.edges, decided.scores.dtype)
        codes = np.searchsorted(edges, decided.scores, side="right")
        mass = decided.added_up(self.places, len(self.spans), (codes, len(bins.shares)))(1, 0)
        now = mass * (self.tally.size() / self.tally.cases)[:, None]
        alpha = _SHIFT_ALPHA / 2 / len(self.spans)
        index, noise = psi(now, np.array(bins.shares) * bins.size, alpha)
        return np.where(self.is_one_side, np.nan, index), noise

    @property
    def psi(self) -> Array:
        return self._psi[0]

    @cached_property
    def shifted(self) -> Array:
        """The periods whose mix of scores, volume or event rate moved beyond noise."""
        index, noise = self._psi
        moved = (index > np.maximum(noise, PSI_FLOOR)) & (self.tally.size() >= _FEW_FOR_PSI)
        keys = [k for k in ("event_rate", "flagged_share", "reviewed_share") if k in self.promised]
        for key in keys:
            alpha = _SHIFT_ALPHA / 2 / len(self.spans) / len(keys)
            moved |= beyond(self._mark(key), self._actual, alpha) & self.actual(key).known
        return moved

    @cached_property
    def statuses(self) -> list[Status]:
        found, aims = self._shortfalls
        broken = (found.alone & found.by_over_a_tenth)[:aims].any(axis=0)
        broken |= found.alone[aims:].any(axis=0)
        watch = self.failing | self.shifted
        holds = self.judged & has_enough(self.tally) & (not unpromised(self.cases.decision))
        return list(
            np.select([broken, watch, holds], ["broken", "watch", "holds"], "unknown").tolist()
        )

    @cached_property
    def focus(self) -> Array:
        """The periods that the verdict is about: those that fell short, or else the later
        files', or else the latest that hold enough outcomes between them."""
        order = np.arange(len(self.spans))
        onwards = self.tally.changed(
            lambda sums, _: (sums * self.judged[:, None, None])[::-1].cumsum(axis=0)[::-1]
        )
        candidates = (
            self.judged & (order >= (len(order) if self.since is None else self.since)),
            self.judged & self.short,
            self.judged & self.is_later,
            self.judged & (order >= order[has_enough(onwards)].max(initial=0)),
        )
        return next((one for one in candidates if one.any()), self.judged)

    @cached_property
    def waiting(self) -> Array:
        """The periods after the last that can be judged."""
        order = np.arange(len(self.spans))
        return order > order[self.judged].max(initial=-1)

    def _cases_in(self, periods: Array) -> Cases:
        return self.cases.within(np.append(periods, False)[self.places])

    @cached_property
    def verdict(self) -> Recheck | None:
        """Of the `focus`, taken together."""
        return recheck(self._cases_in(self.focus)) if self.focus.any() else None

    @cached_property
    def outlook(self) -> Recheck | None:
        """Of the periods `waiting`. Their first outcomes are no fair sample, so none count."""
        if not self.waiting.any():
            return None
        is_book = bool(self.is_one_side[self.waiting].all())
        return recheck(self._cases_in(self.waiting).by_scores_alone(is_book=is_book))

    @cached_property
    def remedy(self) -> Remedy | None:
        return remedy(self.verdict) if self.verdict else None

    @cached_property
    def remedy_ahead(self) -> Remedy | None:
        return remedy(self.outlook) if self.outlook else None

    @property
    def period_loads(self) -> list[PeriodLoads]:
        return self.cases.period_loads

    @cached_property
    def failing(self) -> Array:
        """The periods that fell short, alone or in the run that has lasted."""
        order = np.arange(len(self.spans))
        return self.short | (
            self.judged & (order >= (len(order) if self.since is None else self.since))
        )

    @property
    def has_enough(self) -> bool:
        """Whether the periods judged hold enough of each outcome between them."""
        judged = self.tally.changed(lambda sums, _: sums[self.judged].sum(axis=0, keepdims=True))
        return bool(has_enough(judged))

    @property
    def latest_shift(self) -> Recheck | None:
        """The latest periods together, if they moved and one of them did so taken alone."""
        for result, periods in ((self.outlook, self.waiting), (self.verdict, self.focus)):
            if result and result.has_moved and (self.shifted | self.short)[periods].any():
                return result
        return None

    @property
    def status(self) -> Status:
        """Of now. A shortfall that has passed is still one to watch."""
        verdict, outlook = self.verdict, self.outlook
        if any(one.is_clearly_broken for one in self.period_loads) or (
            outlook and outlook.breached
        ):
            return "broken"
        if verdict is None or len(self.spans) == 1:
            return next(one.status for one in (verdict, outlook) if one)
        if verdict.failing and (self.since is not None or not self.short.any()):
            return verdict.status
        if self.short.any() or self.latest_shift:
            return "watch"
        is_judged = self.has_enough and self.aim and not unpromised(self.cases.decision)
        return "holds" if is_judged else "unknown"


def history(cases: Cases, period: Period | None = None) -> History:
    """Dated cases go by `period`, and each file without dates follows as a period of its own."""
    check_promise(cases.decision)
    days = cases.days
    period = (period or days.likely_period()) if len(days.distinct) else None
    spans, places = days.calendar(period or "day")
    for number, origin in enumerate(cases.origins):
        if not origin.has_dates:
            places = np.where(cases.origin == number, len(spans), places)
            spans.append(Span(None, origin.name))
    return History(cases, period, spans, places)


def own_history(decision: Decision, own: Predictions) -> History | None:
    """Of the rows that a decision is open on. None unless their dates make several periods."""
    try:
        if dates_of(own) is None:
            return None
    except InputError:  # the page asks whether the day is first, and a report cannot
        return None
    cases = gather(decision, [], own=own)
    found = history(cases, cases.days.likely_period(decision.plan.view.period))
    return found if len(found.spans) > 1 else None
