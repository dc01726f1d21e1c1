"""The one judge: a status from periods, of which a whole file is one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from metrics_core.base import cached_property
from metrics_core.monitor.recheck import Mark, Recheck, unpromised
from metrics_core.monitor.shortfall import BEYOND_NOISE, Course
from metrics_core.monitor.timeline import Timeline
from metrics_core.numeric import Array, z_for

Status = Literal["holds", "watch", "broken", "unknown"]
SEVERITY: dict[Status, int] = {"holds": 0, "unknown": 0, "watch": 1, "broken": 2}
_SPLITS, _RUNS, _ALONE, _FURTHER = 0.012, 0.008, 0.004, 0.001
"""The false alarms allowed to splits, to runs, to single periods, and to each other try."""
_FEW_FOR_PSI = 500
_WORTH_A_TEST = 2
"""A run whose plain means stand fewer standard errors apart is not tested."""
_AS_LIKELY = 16
"""One figure's dates that come within this of its best z² are told apart by all the figures."""
_FROM_THE_START = 6
"""How much z² a later date must add, for the first periods to be let off."""


@dataclass(frozen=True, eq=False)
class Change:
    """Periods that moved beyond noise."""

    periods: Array
    figures: Recheck
    """The figures of those periods or, if they show it, of just the ones with outcomes."""
    is_lasting: bool
    """They reach the latest period in which it can be seen."""

    @property
    def is_binding(self) -> bool:
        """Whether it can break the decision. Later cases answer to the promise alone."""
        return not self.figures.before or bool(self.figures.timeline.is_own.all())

    @property
    def status(self) -> Status:
        """Broken by a limit, or by missing the aim by over a tenth, unless that has passed."""
        is_broken = self.is_lasting and self.is_binding and self.figures.is_grave
        return "broken" if is_broken else "watch"


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether a decision held in the periods of a timeline, as of the latest."""

    timeline: Timeline
    longer: "Verdict | None" = None
    """On the same cases in longer periods. Shorter ones are tried singly, and date its change."""

    @cached_property
    def status(self) -> Status:
        latest = self.timeline.order[self.timeline.judged][-1:]
        loads = () if self.longer else self.timeline.cases.period_loads
        if any(one.is_clearly_broken for one in loads) or self.broken[latest].any():
            return "broken"
        if self.longer:
            each = [self.longer.status, *(one.status for one in self._odd_periods)]
            return max(each, key=SEVERITY.__getitem__)
        if self.change:
            return self.change.status
        found = self.figures
        is_enough = found.aims and found.known != "none" and found.seen.has_enough
        return "holds" if is_enough and not unpromised(self.timeline.cases) else "unknown"

    @cached_property
    def change(self) -> Change | None:
        """The gravest change found. Of equals, one that lasts, and one in the aim or a limit."""
        return max(
            [*self._runs, *self._odd_periods, *self._as_a_whole()],
            key=lambda x: (SEVERITY[x.status], x.is_binding, x.is_lasting, bool(x.figures.failing)),
            default=None,
        )

    @property
    def figures(self) -> Recheck:
        """The periods that changed, or else all that can be judged."""
        return self.change.figures if self.change else self._known(self._open)

    # What the periods are held against

    @cached_property
    def _marks(self) -> dict[Mark, Array]:
        """Each figure to watch, and the periods that show it. Those may differ in what is known."""
        timeline, marks = self.timeline, dict[Mark, Array]()
        kinds = timeline.actual.fair @ [1, 2, 4] + 8 * timeline.is_one_side
        for kind in np.unique(kinds)[::-1]:
            for mark in Recheck(timeline, kinds == kind).marks:
                marks[mark] = marks.get(mark, False) | (kinds == kind)
        return dict(sorted(marks.items(), key=lambda pair: not pair[0].sign))

    def _bar(self, alpha: float, tries: float, mark: Mark) -> float:
        """Bonferroni's bar, in standard errors, for so many tries at each mark."""
        each = alpha / len(self._marks) / max(tries, 1)
        return max(z_for(each * (2 if mark.sign else 1)), BEYOND_NOISE)

    def _run_bar(self, mark: Mark, where: Array, alpha: float) -> float:
        """Runs overlap, so the chances to find one grow only as the logarithm of the periods."""
        tries = min(where.sum() - 1, 1 + 2 * np.log(where.sum()))
        return BEYOND_NOISE if self.longer else self._bar(alpha, tries, mark)

    @cached_property
    def split(self) -> int:
        """Where the periods that chose the cutoff part into earlier and later, or else 0.

        Their promise is their own average, which would hide any change among them.
        """
        timeline = self.timeline
        if not timeline.is_own.all() or (self.longer and not self.longer.split):
            return 0
        marks = {mark: where for mark, where in self._marks.items() if not mark.limit}
        courses = _courses(Recheck(timeline, timeline.order >= 0), marks, promise_counts=False)
        for mark in sorted(courses, key=lambda mark: -max(courses[mark][0].runs ** 2)):
            (course, together), either = courses[mark], Mark(mark.key)
            found = _parted(timeline, marks[mark], int(np.abs(course.runs).argmax()))
            bar = self._run_bar(either, marks[mark], _SPLITS)
            if found and np.abs(course.runs).max() > _WORTH_A_TEST and found.fails(either, bar):
                at = _best(course.runs**2, together)
                return course.start_before(at) or at
        return 0

    @property
    def _open(self) -> Array:
        """The periods on trial."""
        return self.timeline.order >= self.split

    @cached_property
    def before(self) -> Recheck | None:
        """The periods before the `split`, which take the place of the promise."""
        return Recheck(self.timeline, self._judged_among(~self._open)) if self.split else None

    def _judged_among(self, periods: Array) -> Array:
        judged = periods & self.timeline.judged
        return np.asarray(judged if judged.any() else periods)

    def _of(self, periods: Array) -> Recheck:
        return Recheck(self.timeline, periods, self.before)

    def _known(self, periods: Array) -> Recheck:
        return self._of(self._judged_among(periods))

    def _changed(self, mark: Mark | None, periods: Array, is_lasting: bool) -> Change:
        """A change in these periods. A `mark` of None stands for the mix of scores."""
        known = self._known(periods)
        shows = known.fails(mark) if mark else known.drift.alarm
        return Change(periods, known if shows else self._of(periods), is_lasting)

    # Each period alone

    @cached_property
    def _alone(self) -> dict[Mark | None, Array]:
        """By mark, the periods that fail it by themselves. One period is tried as a whole."""
        timeline, whole = self.timeline, self._of(self._open)
        alpha = _FURTHER if self.longer else _ALONE
        found: dict[Mark | None, Array] = {}
        for mark, where in self._marks.items():
            bar = self._bar(alpha, where.sum(), mark)
            found[mark] = where & self._open & mark.fails(whole.each(mark.key, mark.limit).z, bar)
        each = whole.drifts
        is_ample = ~timeline.is_one_side & (timeline.sizes >= _FEW_FOR_PSI) & self._open
        return found | {None: is_ample & (each.psi > each.limit(alpha / len(timeline.spans)))}

    @cached_property
    def _odd_periods(self) -> list[Change]:
        found, order = [], self.timeline.order
        for mark, alone in self._alone.items():
            if alone.any():
                where = self._marks[mark] if mark else ~self.timeline.is_one_side
                latest = alone & (order > order[where & ~alone].max(initial=-1))
                found.append(self._changed(mark, latest if latest.any() else alone, latest.any()))
        return found

    @cached_property
    def broken(self) -> Array:
        """The periods that by themselves break a limit, or miss the aim by over a tenth."""
        whole, found = self._of(self._open), np.zeros(len(self.timeline.spans), dtype=bool)
        shifted = self._alone.get(Mark("event_rate"), found) | ("event_rate" in whole.shifted)
        for mark, alone in self._alone.items():
            if mark and mark.sign:
                is_grave = whole.each(mark.key).by_over_a_tenth | bool(mark.limit)
                found |= alone & is_grave & ~(shifted & (mark == whole.follower))
        return found

    @property
    def moved(self) -> Array:
        """The periods that moved, alone or as part of the `change`."""
        changed = [self.change.periods] if self.change else []
        return np.asarray(np.logical_or.reduce([*self._alone.values(), *changed]))

    # Periods together

    @cached_property
    def _runs(self) -> list[Change]:
        """Changes in runs of periods: days each within noise can be beyond it together."""
        if self.longer and not self.longer.change:
            return []
        marks = {mark: where & self._open for mark, where in self._marks.items()}
        courses = _courses(self._of(self._open), marks, promise_counts=True)
        found = (self._run(mark, marks[mark], *each) for mark, each in courses.items())
        return [one for one in found if one]

    def _run(self, mark: Mark, where: Array, course: Course, together: Array) -> Change | None:
        """The run up to the latest period that fails a mark most clearly, if one does."""
        order, first = self.timeline.order, int(where.argmax())
        fails_whole = self._of(where).fails(mark)
        is_away = mark.fails(course.runs, 0) & (course.runs * course.onwards > 0)
        fits = course.runs**2 * is_away
        if not (fails_whole or fits.max() > _WORTH_A_TEST**2):
            return None
        start = _best(fits, together + _FROM_THE_START * fails_whole * (order == first))
        run, bar = where & (order >= start), self._run_bar(mark, where, _RUNS)
        if not self._of(run).fails(mark, BEYOND_NOISE if fails_whole else bar):
            if not fails_whole:
                return self._among_themselves(mark, where, start)
            start = first
        end = course.end_after(start)
        periods, alone = where & (start <= order) & (order < end), self._alone[mark]
        rest = periods & ~alone
        # A fall that has passed may be no more than its odd periods.
        if end < len(order) and alone.any() and not (rest.any() and self._of(rest).fails(mark)):
            return None
        return self._changed(mark, periods, end == len(order))

    def _among_themselves(self, mark: Mark, where: Array, start: int) -> Change | None:
        """A change from the first periods, which may say more than a promise made on few cases."""
        is_tried = mark.limit or self.timeline.is_own.all()
        found = None if is_tried else _parted(self.timeline, where, start)
        if found and found.fails(mark, self._run_bar(mark, where, _FURTHER)):
            return Change(found.periods, found, True)
        return None

    def _as_a_whole(self) -> Iterator[Change]:
        """A mix of scores that has moved, and a split with nothing worse after it."""
        if self.longer:
            return
        if self._of(self._open).drift.alarm:
            yield self._changed(None, self._open, not self._alone[None].any())
        if self.split and not (self._runs or self._odd_periods):
            yield Change(self._open, self._known(self._open), True)


def _courses(
    against: Recheck, marks: dict[Mark, Array], *, promise_counts: bool
) -> dict[Mark, tuple[Course, Array]]:
    """Each mark's course in its periods, beside the z² of each run in all the figures together."""
    found = {
        mark: Course.of(against.each(mark.key, mark.limit), where, promise_counts=promise_counts)
        for mark, where in marks.items()
        if where.any()
    }
    squares = [course.runs**2 * (not mark.limit) for mark, course in found.items()]
    return {mark: (course, np.sum(squares, axis=0)) for mark, course in found.items()}


def _parted(timeline: Timeline, periods: Array, at: int) -> Recheck | None:
    """Those of the periods from `at` on, against those before."""
    earlier, later = periods & (timeline.order < at), periods & (timeline.order >= at)
    return Recheck(timeline, later, Recheck(timeline, earlier)) if earlier.any() else None


def _best(fits: Array, together: Array) -> int:
    """The period from which a change dates, by its own figure's z² and then by that of all."""
    is_likely = (fits > 0) & (fits >= fits.max() - _AS_LIKELY)
    return int(np.where(is_likely, fits + together, -1).argmax())
