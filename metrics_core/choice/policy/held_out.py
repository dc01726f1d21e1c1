"""Cross-validation folds, and what one policy gains over another on cases that chose neither."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.choice.policy.policy import GroupSweeps, Outcome, Policy
from metrics_core.choice.policy.search import pay_form
from metrics_core.money import Payoff, Review
from metrics_core.numeric import SEED, Array, Estimate, design_effect, in_precision
from metrics_core.sweep import Cells, ClassScores, Points, SortedScores, Sweep

FOLDS = 5
_FOLD_STOPS = 4000
_STOPS_IN_A_ZONE = 20


def folds(parts: GroupSweeps) -> Iterator[GroupSweeps]:
    """The cases in five random folds, from a fixed seed. A cluster stays whole.

    Without clusters, a row that counts many is shared out.
    """
    random = np.random.default_rng(SEED)
    codes = [x.cluster for one in parts.sweeps for x in one.classes if x.cluster is not None]
    of_cluster = (
        random.permutation(max(x.max(initial=0) for x in codes) + 1) % FOLDS if codes else None
    )
    split = [[_in_folds(x, random, of_cluster) for x in sweep.classes] for sweep in parts.sweeps]
    for fold in range(FOLDS):
        pairs = zip(parts.sweeps, split, strict=True)
        yield GroupSweeps(
            tuple(replace(sweep, scores=SortedScores(a[fold], b[fold])) for sweep, (a, b) in pairs)
        )


def _in_folds(
    rows: ClassScores, random: np.random.Generator, of_cluster: Array | None
) -> list[ClassScores]:
    if rows.cluster is not None and of_cluster is not None:
        fold = of_cluster[rows.cluster]
    elif rows.count is None:
        fold = random.integers(FOLDS, size=len(rows.scores), dtype=np.int8)
    else:
        whole = np.maximum(rows.count.round(), 1).astype(np.int64)
        counts = random.multinomial(whole, np.full(FOLDS, 1 / FOLDS)).T * (rows.count / whole)
        return [rows.with_columns({"count": count}).take(count > 0) for count in counts]
    return [rows.take(np.flatnonzero(fold == own)) for own in range(FOLDS)]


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

    return Points(sums, restated=whole.restated, clusters=whole.clusters)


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
    if any(sweep.clusters for sweep in trials[0].rows.sweeps):
        variance *= _design_effect(trials, form, np.broadcast_to(mean, 2))
    return Estimate.normal(float(gain.sum() / total), math.sqrt(max(variance, 0)) / float(total))


def _design_effect(trials: Sequence[Judged], form: Array, means: Array) -> float:
    """Of the gain, where each class's cases gain `means` on average."""
    parts = []
    for trial in trials:
        for sweep, edges, pays in _pays(trial, form, None):
            for at, one in enumerate(sweep.classes):
                if len(one.scores):
                    spans = np.searchsorted(in_precision(edges, sweep.dtype), one.scores, "right")
                    fixed, rate = (pays[0] - pays[1])[:, spans - 1, at]
                    gains = fixed + rate * (1 if one.amount is None else one.amount) - means[at]
                    weight = sweep.scale[at] * (1 if one.weight is None else one.weight)
                    count = np.ones(len(gains)) if one.count is None else one.count
                    parts.append((weight * gains, one.cluster, count))
    contributions, cluster, count = map(np.concatenate, zip(*parts, strict=True))
    return design_effect(contributions, cluster, count).item()


def _pays(
    trial: Judged, form: Array, final: tuple[Policy, Policy] | None
) -> Iterator[tuple[Sweep, Array, Array]]:
    """Each group's cases, its cutoffs in order, and what a case between two pays under each policy.

    The last has the axes policy (the two, then the `final` two), power of amount, span and class.
    """
    assert trial.challenger and trial.baseline
    pair = trial.challenger, trial.baseline
    for sweep, (group, _) in zip(trial.rows.sweeps, trial.challenger.rules, strict=True):
        rules = [policy.of(group) for policy in (*pair, *(final or pair))]
        cuts = np.array([[one.threshold, one.reach(sweep.direction)] for one in rules])
        edges = np.unique([-np.inf, *cuts.ravel(), np.inf])
        high = edges[:-1] >= cuts[..., None]
        actions = (~high if sweep.direction == "higher" else high).sum(axis=1)
        yield sweep, edges, form[actions].swapaxes(1, 2)


def _sums(trial: Judged, form: Array, final: tuple[Policy, Policy] | None) -> Array:
    """For each class: Σw, Σw·amount, Σw², Σw·d, Σw²·d, Σw²·d² and Σw²·(d − final d)².

    `d` is what a case gains.
    """
    sums = np.zeros((7, 2))
    for sweep, edges, pays in _pays(trial, form, final):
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
