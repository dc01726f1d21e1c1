"""Has a decision held, period by period, and is it holding now?"""

from dataclasses import dataclass

import numpy as np

from metrics_core.base import Finding, InputError, cached_property, msg, plural
from metrics_core.money import MONEY, better_sign, may_show
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.estimate import ScoreEstimate, estimate_cases
from metrics_core.monitor.limits import PeriodLoads
from metrics_core.monitor.periods import NEED_NO_OUTCOME, Actual, Series, Span, Tally
from metrics_core.monitor.recheck import (
    STAND_INS,
    TOTALS,
    Recheck,
    Remedy,
    Status,
    check_promise,
    has_enough,
    is_of_one_side,
    judge_whole,
    one_sided,
    remedy,
    unpromised,
    zone_shares,
)
from metrics_core.monitor.shortfall import (
    PSI_FLOOR,
    Mark,
    Shortfalls,
    beyond,
    noise_band,
    psi,
    shortfalls,
)
from metrics_core.numeric import Array, Estimate, Period, in_precision, ratio
from metrics_core.sweep import PRIVATE_GAP

UNIT = 1000
"""Counts and money are for this many cases, so that busy and quiet periods can be compared."""
_WHOLE_SIDE = 0.9
_SHIFT_ALPHA = 0.01
"""Shortfalls take four of the five false alarms in a hundred, and shifts the fifth."""
_FEW_FOR_PSI = 500


@dataclass(frozen=True, eq=False)
class Timeline:
    """A decision's figures in each period: promised, actual, and from the scores alone."""

    cases: Cases
    period: Period | None
    """None if no case has a date."""
    spans: list[Span]
    places: Array
    """Each row's place among them. A row with no date, in a file that has dates, has −1."""

    @cached_property
    def tally(self) -> Tally:
        return self.cases.decided.tally(self.places, len(self.spans))

    @cached_property
    def undated(self) -> int:
        return int((self.cases.decided.scored & (self.places < 0)).sum())

    @cached_property
    def share_known(self) -> Array:
        return ratio(self.tally.outcomes_known, self.tally.cases)

    def _has_rows_of(self, files: Array) -> Array:
        rows = files[self.cases.origin] & self.cases.decided.scored & (self.places >= 0)
        return np.bincount(self.places[rows], minlength=len(self.spans)) > 0

    @cached_property
    def is_later(self) -> Array:
        """A mask of the periods with rows that the promise was not made on."""
        return self._has_rows_of(np.array([not one.is_own for one in self.cases.origins]))

    @cached_property
    def is_one_side(self) -> Array:
        """The period comes from a file that holds one side alone, as a loan book does."""
        cases = self.cases
        files = cases.decided.tally(cases.origin, len(cases.origins))
        books = one_sided(cases.decision.promise, files) & (files.outcomes_known > 0)
        return self._has_rows_of(books) if books.any() else np.zeros(len(self.spans), dtype=bool)

    @cached_property
    def _actual(self) -> Actual:
        """A period that is mostly unknown is not judged, unless one side of it is nearly whole."""
        tally = self.tally.filled_out(zone_shares(self.cases.decision.promise), self.is_one_side)
        coverage, least = tally.coverage, np.where(self.share_known >= 0.5, 0.5, _WHOLE_SIDE)
        fair = coverage >= least[:, None]
        fair |= np.isnan(coverage) & (self.share_known >= 0.5)[:, None]
        return Actual(tally, fair, self.cases.payoff)

    @cached_property
    def promised(self) -> dict[str, Estimate]:
        """The promise's figures, with counts and money for `UNIT` cases."""
        promise = self.cases.decision.promise
        return {
            key: Estimate(*(x * self._per_unit(key) for x in (one.value, *one.interval)))
            for key, one in promise.figures.items()
            if key != "roc_auc" and (self.cases.payoff or key not in MONEY)
        }

    def _per_unit(self, key: str) -> float:
        return UNIT / self.cases.decision.promise.cases if key in TOTALS else 1.0

    def _scale(self, key: str) -> Array | float:
        return UNIT / self._actual.tally.cases if key in TOTALS else 1.0

    def actual(self, key: str) -> Series:
        """A figure in each period. NaN where the known outcomes do not determine it."""
        found = self._actual.series(key).times(self._scale(key))
        return found.where(~self.is_one_side) if key in NEED_NO_OUTCOME else found

    @cached_property
    def from_scores(self) -> ScoreEstimate:
        return estimate_cases(self.cases, self.places, len(self.spans))

    def estimated(self, key: str) -> Series:
        """A figure in each period, from the scores alone."""
        found = self.from_scores.series(key, self.cases.payoff).times(self._scale(key))
        return found.where(~self.is_one_side | is_of_one_side(self.cases, self.tally, key))

    def noise(self, key: str) -> Series:
        """Where each period's figure would fall, 19 times in 20, if nothing had changed."""
        return noise_band(self._mark(key), self.tally.size())

    def _mark(self, key: str, bound: float | None = None, sign: int | None = None) -> Mark:
        promised, size = self.promised[key], self.cases.decision.promise.drift.size
        if bound is not None:
            promised = promised.shifted(bound * self._per_unit(key) - promised.value)
        scale = UNIT if key in TOTALS else None
        return Mark(key, promised, size, sign or better_sign(key), scale)

    @property
    def findings(self) -> list[Finding]:
        message = plural(
            "{n:,} row has no date, and is in no period.",
            "{n:,} rows have no date, and are in no period.",
            self.undated,
        )
        return [Finding("rows_left_out", message)] if self.undated else []


@dataclass(frozen=True)
class Errors:
    """How the estimate from scores alone has done, in the periods whose outcomes are known."""

    periods: int
    mean: float
    outside: int
    """The periods in which the fact fell outside its interval."""


@dataclass(frozen=True, eq=False)
class History(Timeline):
    """The status of each period, and one verdict over them all."""

    # Each period

    @property
    def aim(self) -> str | None:
        """The figure judged: the decision's aim, or else the one that stood in for it."""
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
            for x in self.cases.decision.plan.goal.limits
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
        """Each period's mix of scores against the decision's. NaN for one side alone."""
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
        """Each period's own. It is broken by a limit, or by missing the aim by over a tenth."""
        found, aims = self._shortfalls
        broken = (found.alone & found.by_over_a_tenth)[:aims].any(axis=0)
        broken |= found.alone[aims:].any(axis=0)
        watch = self.failing | self.shifted
        holds = self.judged & has_enough(self.tally) & (not unpromised(self.cases.decision))
        return list(
            np.select([broken, watch, holds], ["broken", "watch", "holds"], "unknown").tolist()
        )

    # The verdict over them all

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
        """The periods of the `focus`, judged together."""
        return judge_whole(self._cases_in(self.focus)) if self.focus.any() else None

    @cached_property
    def outlook(self) -> Recheck | None:
        """The periods `waiting`, by their scores alone: first outcomes are no fair sample."""
        if not self.waiting.any():
            return None
        is_book = bool(self.is_one_side[self.waiting].all())
        return judge_whole(self._cases_in(self.waiting).by_scores_alone(is_book=is_book))

    @cached_property
    def remedy(self) -> Remedy | None:
        """The best cutoff for the periods of the `verdict`, unless the decision holds there."""
        return remedy(self.verdict) if self.verdict else None

    @cached_property
    def remedy_ahead(self) -> Remedy | None:
        """The cutoff that would bring the periods `waiting` back to the promised volume."""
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
        """The status as of the latest period. A shortfall that has passed is still one to watch."""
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

    # What is reported

    @property
    def followed(self) -> list[str]:
        """The figures to follow: the aim first, then money, volume and the event rate."""
        decision, wording = self.cases.decision, self.cases.decision.wording
        volume = wording.key(f"{wording.words.bold}_share")
        keys = self.aim or decision.promise.aim, "profit", volume, "reviewed_share", "event_rate"
        return [key for key in dict.fromkeys(keys) if key in self.promised]

    @property
    def may_disclose(self) -> bool:
        """False if the verdict would describe a handful of cases."""
        return self.verdict is None or self.verdict.outcomes_known >= PRIVATE_GAP

    def disclosed(self, key: str) -> Series:
        """As `actual`, less the periods whose figure would give single cases away."""
        if key in NEED_NO_OUTCOME:
            return self.actual(key)
        payoff = self.cases.decision.payoff
        return self.actual(key).where(may_show(self.tally.points, key, payoff))

    def errors(self, key: str) -> Errors | None:
        """How far the estimate of a figure has missed, in any periods that can tell."""
        actual, estimated = self.actual(key), self.estimated(key)
        both = actual.known & estimated.known & self.judged
        if key in NEED_NO_OUTCOME or not both.any():
            return None
        outside = (actual.value < estimated.low) | (actual.value > estimated.high)
        mean = np.abs(actual.value - estimated.value)[both].mean()
        return Errors(int(both.sum()), float(mean), int(outside[both].sum()))


def judge_periods(cases: Cases, period: Period | None = None) -> History:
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


def dated_history(cases: Cases, period: Period) -> History:
    """As `judge_periods`, but raises `InputError` if no case has a date."""
    if not len(cases.days.distinct):
        raise InputError(msg("Periods need a column of dates, and none was found."), asks="date")
    return judge_periods(cases, period)
