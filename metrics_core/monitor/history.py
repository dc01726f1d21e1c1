"""A decision over time: one status for all its cases, shown by the period that was asked for."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from metrics_core.base import Finding, InputError, cached_property, listing, msg, plural
from metrics_core.money import ZONES, may_show
from metrics_core.monitor.cases import Cases
from metrics_core.monitor.judge import SEVERITY, Status, Verdict
from metrics_core.monitor.limits import PeriodLoads
from metrics_core.monitor.periods import NEED_NO_OUTCOME, Series
from metrics_core.monitor.recheck import Recheck, aims_of, unpromised
from metrics_core.monitor.remedy import Remedy, remedy
from metrics_core.monitor.timeline import TOTALS, Timeline
from metrics_core.numeric import PERIODS, Array, Period, z_for
from metrics_core.sweep import METRICS, PRIVATE_GAP

UNIT = 1000
"""Counts and money are shown for this many cases, so that busy and quiet periods compare."""
_PART_OF_A_PERIOD = 0.2
"""A month is this much of its quarter, and the last days of a week are not of their month."""


@dataclass(frozen=True, eq=False)
class History:
    """The verdict on some cases, and their figures in each period."""

    cases: Cases
    wanted: Period
    """The period to show, if any case has a date. It changes no status."""

    # The verdict

    @cached_property
    def _parts(self) -> list[dict[Period, Verdict]]:
        """The later cases, and then the decision's own, each judged as if it were alone."""
        cases = self.cases
        is_own = np.array([one.is_own for one in cases.origins])[cases.origin]
        parts = [rows for rows in (~is_own, is_own) if (rows & cases.decided.scored).any()]
        return [_verdicts(cases.within(rows) if len(parts) > 1 else cases) for rows in parts]

    def _shown_of(self, part: dict[Period, Verdict]) -> Verdict:
        return part.get(self.wanted) or next(iter(part.values()))

    def _gravest_of(self, part: dict[Period, Verdict]) -> Verdict:
        """The gravest verdict over the lengths of period. The one shown wins a tie if it can."""
        shown, main = self._shown_of(part), next(iter(part.values()))
        first = shown if shown.change and shown.change.status == shown.status else main
        return max([first, *part.values()], key=lambda one: SEVERITY[one.status])

    @cached_property
    def lead(self) -> Verdict:
        """The verdict on the later cases, unless they raise no alarm and the decision's own do."""
        found = [self._gravest_of(part) for part in self._parts]
        return next((one for one in found if SEVERITY[one.status]), found[0])

    @property
    def earlier(self) -> Verdict | None:
        """The verdict on the decision's own periods, if they changed and are not the `lead`."""
        own = self._gravest_of(self._parts[-1])
        return own if own is not self.lead and own.split and own.change else None

    @property
    def status(self) -> Status:
        """As of the latest period. What went wrong before later cases that hold is one to watch."""
        latest = self._gravest_of(self._parts[0]).status
        found = "watch" if latest == "holds" != self.lead.status else self.lead.status
        return "watch" if self.cases.unscored and not SEVERITY[found] else found

    @property
    def is_no_news(self) -> bool:
        """There are only the rows that chose the rule, and nothing stands out among them."""
        return bool(self.timeline.is_own.all()) and not SEVERITY[self.status]

    @property
    def has_passed(self) -> bool:
        """Something changed for a time, and no more is wrong."""
        return self.status == "watch" and self.since is None and not self.cases.unscored

    def start_of(self, verdict: Verdict) -> int | None:
        """The period shown in which a change began that has lasted."""
        if not (verdict.change and verdict.change.is_lasting):
            return None
        share = self.timeline.share_of(verdict.timeline.rows_in(verdict.change.periods))
        return int((share >= min(_PART_OF_A_PERIOD, share.max())).argmax())

    @property
    def goes_on(self) -> bool:
        """A change among the decision's own periods carries straight on through the later ones."""
        own, later = self.earlier and self.earlier.change, self.lead.change
        if not (own and later and own.is_lasting and later.is_lasting):
            return False
        ways = (
            {(x.key, one.figures.checks[x.key].moved) for x in one.figures.failed}
            for one in (own, later)
        )
        return bool(later.periods[self.lead.timeline.judged.argmax()] and set.intersection(*ways))

    @property
    def since(self) -> int | None:
        return self.start_of(self.earlier if self.earlier and self.goes_on else self.lead)

    @property
    def since_date(self) -> date | None:
        return None if self.since is None else self.timeline.spans[self.since].start

    @cached_property
    def verdict(self) -> Recheck | None:
        """The figures of the periods that changed, or else of all that can be judged."""
        lead = self.lead
        every = Recheck(lead.timeline, lead.timeline.judged)
        return next(
            (x for x in (lead.figures, every) if x.periods.any() and x.known != "none"), None
        )

    @cached_property
    def whole(self) -> Recheck:
        """The figures of all the cases together."""
        return Recheck.of(self.cases)

    @cached_property
    def outlook(self) -> Recheck | None:
        """The periods after the last that can be judged."""
        order = self.timeline.order
        waiting = order > order[self.timeline.judged].max(initial=-1)
        return Recheck(self.timeline, waiting) if waiting.any() else None

    @cached_property
    def remedy(self) -> Remedy | None:
        """The best cutoff for the periods of the `verdict`, unless all is well again."""
        is_well = self.lead.status == "holds" or (self.status == "watch" and self.since is None)
        return None if is_well or not self.verdict else remedy(self.verdict)

    @cached_property
    def remedy_ahead(self) -> Remedy | None:
        """The cutoff that would bring the periods that wait back to the promised volume."""
        return remedy(self.outlook) if self.outlook and SEVERITY[self.status] else None

    @property
    def period_loads(self) -> list[PeriodLoads]:
        """Of the cases that break a limit per period, or else the latest that can judge one."""
        each = (self._shown_of(part).timeline.cases.period_loads for part in self._parts)
        return max(each, key=lambda loads: (any(x.is_clearly_broken for x in loads), bool(loads)))

    @cached_property
    def far_off(self) -> tuple[str, Recheck] | None:
        """A figure whose estimate from scores alone missed by over a tenth, and the periods."""
        for verdict in (next(iter(part.values())) for part in self._parts):
            line = verdict.timeline
            keys = [k for k in self.followed if k not in NEED_NO_OUTCOME and line.judged.any()]
            for key in sorted(keys, key=lambda key: key != "event_rate"):
                for periods in (verdict.figures.periods, _missed(line, key), line.judged):
                    found = Recheck(line, periods & line.judged)
                    if found.periods.any() and found.was_far_off(key):
                        return key, found
        return None

    def mean_miss(self, key: str) -> tuple[int, float] | None:
        """In how many periods the estimate of a figure can be checked, and its mean error there."""
        if key in NEED_NO_OUTCOME:
            return None
        misses = np.abs(self.actual(key).value - self.estimated(key).value)
        misses = misses[~np.isnan(misses)]
        return (len(misses), float(misses.mean())) if len(misses) else None

    # Each period

    @cached_property
    def timeline(self) -> Timeline:
        """All the cases, by the period shown."""
        cases, judged = self.cases, self._shown_of(self._parts[0]).timeline
        if judged.cases is cases and judged.period == self.wanted and judged.spans[0].start:
            return judged
        return Timeline.of(cases, self.wanted, Timeline.of(cases, cases.days.likely_period()))

    def shown(self, timeline: Timeline, periods: Array) -> Array:
        """The periods shown that those of another timeline make up a good part of."""
        return self.timeline.share_of(timeline.rows_in(periods)) >= _PART_OF_A_PERIOD

    @cached_property
    def moved(self) -> Array:
        """The periods that moved beyond noise, alone or in a run."""
        found = dict.fromkeys([*map(self._shown_of, self._parts), self.lead])
        return np.asarray(np.logical_or.reduce([self.shown(x.timeline, x.moved) for x in found]))

    def fell_short(self, key: str) -> Array:
        """The periods to mark, where this is a figure that failed."""
        found = (one.change for one in (self.lead, self.earlier) if one and one.change)
        marked = [
            self.shown(one.figures.timeline, one.periods)
            for one in found
            if key in (mark.key for mark in one.figures.failed)
        ]
        return np.asarray(np.logical_or.reduce([self.timeline.order < 0, *marked]))

    @cached_property
    def statuses(self) -> list[Status]:
        """The status of each period shown, by itself."""
        line, found = self.timeline, map(self._shown_of, self._parts)
        broken = np.logical_or.reduce([self.shown(x.timeline, x.broken) for x in found])
        holds = line.judged & line.tally.has_enough & (not unpromised(self.cases))
        chosen = np.select([broken, self.moved, holds], ["broken", "watch", "holds"], "unknown")
        return list(chosen.tolist())

    @cached_property
    def references(self) -> list[tuple[Array, Recheck]]:
        """Which periods are held against what: the promise, or the first of the decision's own."""
        line, own = self.timeline, self._gravest_of(self._parts[-1])
        rest = ~line.is_own if own.before else line.order >= 0
        found = [(~rest, Recheck(line, ~rest, own.before)), (rest, Recheck(line, rest))]
        return [pair for pair in found if pair[0].any()]

    @cached_property
    def psi(self) -> Array:
        """Each period's mix of scores against its reference. NaN for one side alone."""
        line, found = self.timeline, np.full(len(self.timeline.spans), np.nan)
        for periods, against in self.references:
            found[periods] = against.drifts.psi[periods]
        return np.where(line.is_one_side, np.nan, found)

    def _per_unit(self, key: str, series: Series) -> Series:
        return series.times(UNIT / self.cases.decision.promise.cases if key in TOTALS else 1)

    def actual(self, key: str) -> Series:
        """A figure in each period, with counts and money for `UNIT` cases."""
        return self._per_unit(key, self.timeline.series(key))

    def estimated(self, key: str) -> Series:
        """The same from the scores alone."""
        return self._per_unit(key, self.timeline.estimated(key))

    def expected(self, key: str) -> Series:
        """A figure's reference, and where it would fall 19 times in 20 if nothing had changed."""
        value, half = np.zeros((2, len(self.timeline.spans)))
        for periods, against in self.references:
            check = against.each(key)
            then = check.promised
            value[periods] = then.value
            half[periods] = np.hypot(check.unchanged, (then.high - then.low) / 2)[periods]
        bounds = (-np.inf, np.inf) if key in TOTALS else METRICS.get(key, METRICS["recall"]).bounds
        return self._per_unit(key, Series(value, *np.clip([value - half, value + half], *bounds)))

    # What is reported

    @property
    def followed(self) -> list[str]:
        """The figures to follow: first the aim or, with no money, the event rate."""
        wording, figures = self.cases.decision.wording, self.verdict or self.lead.figures
        aims = (self.verdict and self.verdict.aims) or aims_of(self.cases)
        volume = wording.key(f"{wording.words.bold}_share")
        keys = [*aims[:2], "profit", volume, "reviewed_share", "event_rate"]
        first = ["event_rate"] if len(aims) > 1 else []
        return [key for key in dict.fromkeys(first + keys) if key in figures.keys]

    @property
    def may_disclose(self) -> bool:
        """False if the verdict would describe a handful of cases."""
        found = [one.figures for one in (self.lead, self.earlier) if one]
        told = [self.verdict, *found, *(one.before for one in found)]
        return all(x.known == "none" or x.seen.points.people() >= PRIVATE_GAP for x in told if x)

    def disclosed(self, key: str) -> Series:
        """As `actual`, less the periods whose figure would give single cases away."""
        if key in NEED_NO_OUTCOME:
            return self.actual(key)
        payoff = self.cases.decision.payoff
        return self.actual(key).where(may_show(self.timeline.tally.points, key, payoff))

    @property
    def findings(self) -> list[Finding]:
        undated = int((self.cases.decided.scored & (self.timeline.places < 0)).sum())
        message = plural(
            "{n:,} row has no date, and is in no period.",
            "{n:,} rows have no date, and are in no period.",
            undated,
        )
        return [Finding("rows_left_out", message)] if undated else []


def _verdicts(cases: Cases) -> dict[Period, Verdict]:
    """A verdict by the period that suits the dates, and then one by each shorter period."""
    period = cases.days.likely_period()
    main = Verdict(Timeline.of(cases, period, strays=True))
    shorter = [one for one in cases.days.offered if one in PERIODS[: PERIODS.index(period)]]
    return {period: main} | {
        one: Verdict(Timeline.of(cases, one, main.timeline, strays=True), main)
        for one in reversed(shorter)
    }


def _missed(line: Timeline, key: str) -> Array:
    """The periods in which the estimate missed beyond noise, the same way as it last did."""
    seen, estimated = line.series(key).value, line.estimated(key)
    reach = np.where(seen > estimated.value, estimated.high, estimated.low) - estimated.value
    is_far = np.abs(seen - estimated.value) > np.abs(reach) / z_for(0.05) * z_for(0.01 / len(seen))
    return np.asarray(is_far & (reach * reach[is_far][-1:].sum() > 0))


def judge_periods(cases: Cases, period: Period | None = None) -> History:
    """The history of some cases, by default in the period that suits their dates.

    Raises `InputError` unless the promise has each side's share, by which a loan book is told.
    """
    zones = ZONES if cases.decision.plan.policy.has_band else ("flagged", "passed")
    keys = [f"{zone}_share" for zone in zones]
    if lacking := [key for key in keys if key not in cases.decision.promise.figures]:
        raise InputError(
            msg(
                "The decision cannot be checked, since the figures of its promise lack {keys}. "
                "Save the decision again from its data.",
                keys=listing(lacking),
            )
        )
    return History(cases, period or cases.days.likely_period())


def dated_history(cases: Cases, period: Period) -> History:
    """As `judge_periods`, but raises `InputError` if no case has a date, or there are too many."""
    if not len(cases.days.distinct):
        raise InputError(msg("Periods need a column of dates, and none was found."), asks="date")
    cases.days.calendar(period)
    return judge_periods(cases, period)
