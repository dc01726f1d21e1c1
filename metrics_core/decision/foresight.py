"""What a decision foretells for new scores. It needs the decision file, and no old row."""

from bisect import bisect_right

import numpy as np

from metrics_core.decision.cases import Cases
from metrics_core.decision.decision import Decision
from metrics_core.numeric import Array
from metrics_core.periods.foretold import ScoreEstimate, estimate_from_scores
from metrics_core.periods.steps import Steps


def foretold(cases: Cases, periods: Array, size: int) -> ScoreEstimate:
    decision = cases.decision
    direction = cases.decided.data.models[cases.decided.model].direction
    steps = decision.promise.steps or (_from_bins(decision, direction == "higher"),)
    return estimate_from_scores(steps, cases.decided, periods, size)


def _from_bins(decision: Decision, flags_high: bool) -> Steps:
    """For a version-1 decision: its ten drift bins, with the one that holds the cutoff split.

    The promise says how many cases and positives lie on each side, which settles the two parts.
    """
    bins, figures, cutoff = (
        decision.promise.drift,
        decision.promise.figures,
        decision.plan.threshold,
    )
    edges, shares = list(bins.edges), np.maximum(bins.shares, 1e-12)
    events = shares * bins.event_rates
    side, rate = ("flagged_share", "precision")
    if flags_high:
        side, rate = "passed_share", "false_omission_rate"
    if side in figures and rate in figures and cutoff not in edges:
        at, under = bisect_right(edges, cutoff), figures[side].value
        share, own = under - shares[:at].sum(), under * figures[rate].value - events[:at].sum()
        if min(share, shares[at] - share) * bins.size >= 1:
            edges.insert(at, cutoff)
            shares = np.concatenate([shares[:at], [share, shares[at] - share], shares[at + 1 :]])
            events = np.concatenate([events[:at], [own, events[at] - own], events[at + 1 :]])
    rates = np.clip(events / shares, 0, 1)
    return Steps(tuple(edges), tuple(rates.tolist()), tuple((shares * bins.size).tolist()))
