"""Cross-validation folds, and what one policy gains over another on cases that chose neither."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.choice.policy.policy import GroupSweeps, Outcome, Policy
from metrics_core.choice.policy.search import pay_form
from metrics_core.money import Payoff, Review
from metrics_core.numeric import SEED, Array, Estimate
from metrics_core.sweep import Cells, ClassScores, Points, SortedScores, Sweep

FOLDS = 5
_FOLD_STOPS = 4000
_STOPS_IN_A_ZONE = 20


def folds(parts: GroupSweeps) -> Iterator[GroupSweeps]:
    """The cases in five random folds, from a fixed seed. A row that counts many is shared out."""
    random = np.random.default_rng(SEED)
    split = [[_split_into_folds(one, random) for one in sweep.classes] for sweep in parts.sweeps]
    for fold in range(FOLDS):
        pairs = zip(parts.sweeps, split, strict=True)
        yield GroupSweeps(
            tuple(replace(sweep, scores=SortedScores(a[fold], b[fold])) for sweep, (a, b) in pairs)
        )


def _split_into_folds(rows: ClassScores, random: np.random.Generator) -> list[ClassScores]:
    def taken(at: Array, count: Array | None) -> ClassScores:
        weight, amount = (None if c is None else c[at] for c in (rows.weight, rows.amount))
        return ClassScores(rows.scores[at], count, weight, amount)

    if rows.count is None:
        fold = random.integers(FOLDS, size=len(rows.scores), dtype=np.int8)
        return [taken(np.flatnonzero(fold == own), None) for own in range(FOLDS)]
    whole = np.maximum(rows.count.round(), 1).astype(np.int64)
    counts = random.multinomial(whole, np.full(FOLDS, 1 / FOLDS)).T * (rows.count / whole)
    return [taken(count > 0, count[count > 0]) for count in counts]


def fold_stops(whole: Sweep, found: Outcome) -> Array:
    """Cutoffs for the folds to choose among: thinned, but still fine within the narrowest zone."""
    narrowest = min(cases for cases in (found.flagged, found.reviewed, found.passed) if cases)
    needed = _STOPS_IN_A_ZONE * len(found.policy.rules) * whole.total / narrowest
    steps = int(min(max(_FOLD_STOPS, needed), whole.last_split))
    return whole.boundaries(np.linspace(0, whole.last_split, steps + 1).round().astype(np.intp))


def cross_validation(
    parts: GroupSweeps, stops: Array
) -> Iterator[tuple[GroupSweeps, list[Points]]]:
    """Each fold, and the other cases at each stop, scaled up to the volume that limits refer to."""
    everyone, total = [sweep.at_each(stops) for sweep in parts.sweeps], parts.total
    for fold in folds(parts):
        if 0 < fold.total < total:
            factor, pairs = total / (total - fold.total), zip(everyone, fold.sweeps, strict=True)
            yield fold, [_without(whole, own.at_each(stops), factor) for whole, own in pairs]


def _without(whole: Points, part: Points, factor: float) -> Points:
    def sums(weight: int, amount: int) -> Cells[Array]:
        pairs = zip(whole.sums(weight, amount), part.sums(weight, amount), strict=True)
        return Cells(*(np.maximum(cell - own, 0) * factor**weight for cell, own in pairs))

    return Points(sums, restated=whole.restated)


@dataclass(frozen=True)
class Judged:
    """Two policies, and held-out cases by the challenger's groups. None means infeasible."""

    rows: GroupSweeps
    challenger: Policy | None
    baseline: Policy | None


def paired_gain(
    trials: Sequence[Judged],
    payoff: Payoff,
    review: Review | None,
    final: tuple[Policy, Policy] | None = None,
) -> Estimate:
    """The gain for each case, with an interval from the cases' paired differences.

    A few cases that all went one way would look certain, so the variance also holds one case that
    was not seen, as costly as a wrong call. With folds, `final` is the two policies as chosen on
    all the cases. A case both judges its own fold and sways what the others choose, so the part of
    its difference that comes from the choices' wandering is counted twice. Two wrong calls'
    worth of that is let off: a cutoff sits right by the case that set it, so whatever the sample,
    the fold without that case gets it wrong.
    """
    trials = [trial for trial in trials if trial.challenger and trial.baseline]
    if not trials:
        return Estimate(math.nan)
    form = pay_form(payoff, review)
    sums = np.sum([_sums(trial, form, final) for trial in trials], axis=0)
    cases, amounts, squares, gain, gain_by_weight, gain_squared, wandering = sums
    total, seen = cases.sum(), np.where(cases > 0, cases, 1)
    mean = gain / seen if trials[0].rows.sweeps[0].restated else gain.sum() / total
    variance = (gain_squared - 2 * mean * gain_by_weight + mean**2 * squares).sum()
    fixed, rate = form[0] - form[2]
    wrong_call = (((fixed + rate * amounts / seen) * squares / seen) ** 2).max()
    if gain_squared.any():
        variance += wrong_call + max(wandering.sum() - 2 * wrong_call, 0)
    return Estimate.normal(float(gain.sum() / total), math.sqrt(max(variance, 0)) / float(total))


def _sums(trial: Judged, form: Array, final: tuple[Policy, Policy] | None) -> Array:
    """For each class: Σw, Σw·amount, Σw², Σw·d, Σw²·d, Σw²·d² and Σw²·(d − final d)².

    `d` is what a case gains.
    """
    assert trial.challenger and trial.baseline
    pair, sums = (trial.challenger, trial.baseline), np.zeros((7, 2))
    for sweep, (group, _) in zip(trial.rows.sweeps, trial.challenger.rules, strict=True):
        rules = [policy.of(group) for policy in (*pair, *(final or pair))]
        cuts = np.array([[one.threshold, one.reach(sweep.direction)] for one in rules])
        # Between two neighbouring cutoffs, each policy treats every case alike.
        edges = np.unique([-np.inf, *cuts.ravel(), np.inf])
        high = edges[:-1] >= cuts[..., None]
        pays = form[(~high if sweep.direction == "higher" else high).sum(axis=1)].swapaxes(1, 2)
        gains, points = pays[0] - pays[1], sweep.at_each(edges)
        w, wa = (_spans(points, 1, j) for j in range(2))
        ww, wwa, wwaa = (_spans(points, 2, j if form[:, 1].any() else 0) for j in range(3))
        squares = [
            fixed**2 * ww + 2 * fixed * rate * wwa + rate**2 * wwaa
            for fixed, rate in (gains, gains - pays[2] + pays[3])
        ]
        fixed, rate = gains
        sums += np.sum([w, wa, ww, fixed * w + rate * wa, fixed * ww + rate * wwa, *squares], 1)
    return sums


def _spans(points: Points, weight: int, amount: int) -> Array:
    """Each class's sum between one cutoff and the next."""
    cells = points.sums(weight, amount)
    return np.abs(np.diff([cells.tp, cells.fp])).T
