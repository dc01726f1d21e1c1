"""How one policy treats different groups. All are tested, and they are pooled only to draw."""

import math
from dataclasses import dataclass

import numpy as np

from metrics_core.analysis.breakdown import Breakdown, Grouped
from metrics_core.analysis.gaps import Gap, find_gaps
from metrics_core.base import msg, plural
from metrics_core.money import Payoff, Review
from metrics_core.numeric import Array
from metrics_core.sweep import Event

MOST_DRAWN = 30
_RATES = ("false_omission_rate", "event_rate", "precision", "recall", "fpr")


@dataclass(frozen=True, eq=False)
class Segments:
    groups: Breakdown
    rates: tuple[str, ...]
    """Those that were tested, with the event as positive."""
    gaps: tuple[Gap, ...]
    """Clearest first, and at most one for each group."""
    tested: int
    """How many groups were large enough to test."""

    @property
    def too_small(self) -> int:
        return len(self.groups.names) - self.tested

    @property
    def overall(self) -> Breakdown:
        return self.groups.pooled([msg("All groups")], [range(len(self.groups.names))])

    @property
    def figures(self) -> tuple[str, ...]:
        """The keys of all that can be shown for each group."""
        has_predictions = not math.isnan(self.groups.grouped.expected[0])
        money = ("profit",) if self.groups.payoff else ()
        return (*self.rates, "roc_auc", *(("predicted",) if has_predictions else ()), *money)

    def figure(self, wanted: str | None) -> str:
        """The one to chart: the one wanted, or else that of the clearest gap."""
        if wanted is not None and wanted in self.figures:
            return wanted
        return self.gaps[0].key if self.gaps else self.rates[0]

    def references(self, reference: str) -> list[str]:
        """The groups on offer as the reference, which are those drawn alone."""
        drawn = self.drawn(reference)
        if drawn.pools is None:
            return list(drawn.names)
        return [self.groups.names[pool[0]] for pool in drawn.pools if len(pool) == 1]

    def reference(self, wanted: str | None) -> str:
        """The group to measure others against: the one wanted, or else the largest."""
        names = self.groups.names
        return names[names.index(wanted) if wanted in names else self.groups.cases.argmax()]

    def drawn(self, reference: str | None = None) -> Breakdown:
        """Few enough to draw: the reference, the gaps, and then the latest or the largest."""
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
    """`actions` has every row's `Action`, and `review` is needed if any is reviewed."""
    names, sums = grouped.groups.names, grouped.sums(actions, grouped.data.amount)
    groups = Breakdown(names, grouped, sums, review, payoff, event or Event())
    rates = ("flagged_share", *(("reviewed_share",) if review else ()), *_RATES)
    tallies = {key: groups.rate_sums(key) for key in rates}
    return Segments(groups, rates, *find_gaps(grouped.groups, tallies))
