"""A decision's policy as operations runs it: plain comparisons on the column as it is stored."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial

import numpy as np

from metrics_core.analysis import LogisticMapping
from metrics_core.choice import Action, Cutoffs
from metrics_core.decision.record import Record
from metrics_core.decision.scale import FAR, Scale, StepFunction, source_boundary
from metrics_core.intake import ENDS, Condition, Score, Spelling, beyond, cell_key
from metrics_core.numeric import Array, in_precision

_SOFTMAX = LogisticMapping(0, 1, on_log_odds=False)


@dataclass(frozen=True)
class Rule:
    """A decision as step functions of the stored score, for `Applied` and the exported rules.

    Percentages and recalibrated scores are compared as they stand, with the cutoffs restated. Two
    logits are compared by their difference, since databases differ on a large `EXP`.
    """

    score: Score
    scale: Scale
    actions: tuple[StepFunction[Action], ...]
    """For each of `groups`, and last for everyone else."""
    by: str | None
    groups: tuple[str, ...]
    tier: StepFunction[str] | None
    rising: bool
    """Whether a higher number is nearer to being flagged."""
    model_column: str | None
    filters: tuple[Condition, ...]
    """Its population: the rows that it decides meet all of these."""

    @classmethod
    def of(cls, decision: Record, *, all_rows: bool = False) -> "Rule":
        """With `all_rows`, it decides rows outside the decision's population too."""
        plan, policy, roles = decision.plan, decision.plan.policy, decision.roles
        rising, turned = _orientation(decision)
        stored = cache(partial(_stored, decision, turned=turned))
        actions = (_zones(cutoffs, rising=rising) for _, cutoffs in policy.rules)
        tier = None
        if plan.tiers and "tiers" in plan.sections:
            names = tuple(offer.name for offer in plan.tiers.offers)
            tier = StepFunction(plan.tiers.edges, names).moved(stored, turned=turned)
        bins = decision.promise.drift
        return cls(
            decision.score,
            Scale.of(decision, StepFunction(bins.edges, bins.shares).moved(stored, turned=turned)),
            tuple(steps.moved(stored, turned=turned) for steps in actions),
            policy.by if policy.groups else None,
            policy.names,
            tier,
            rising != turned,
            roles.model_column or None,
            () if all_rows else roles.population_filters,
        )

    @property
    def has_band(self) -> bool:
        return any(Action.REVIEWED in steps.values for steps in self.actions)

    @property
    def spelled(self) -> list[tuple[Spelling, float]]:
        """The cells that are scores but no numbers, and what each kind is compared as."""
        if self.score.form == "grade":
            words: dict[float, list[str]] = {}
            for word, rank in self.score.grades:
                words.setdefault(rank, []).append(cell_key(word))
            return [(Spelling(tuple(own)), rank) for rank, own in words.items()]
        if self.score.form not in ("plain", "percent"):
            return []
        furthest = (0, self.scale.most) if self.scale.most else (-FAR, FAR)
        each = zip(ENDS, self.score.ends, furthest, strict=True)
        return [(end, float(far if own is None else own)) for end, own, far in each]

    def stand_ins(self, measured: Array) -> tuple[float, float]:
        """Numbers for the ends of new scores, which the rule decides as it does `spelled`.

        The decision's own are kept, unless the new scores reach them and no cutoff does.
        """
        cutoffs = [edge for steps in self.actions for edge in steps.boundaries]
        cutoffs += self.tier.boundaries if self.tier else ()
        under, over = beyond(measured, [*cutoffs, *(self.scale.seen or ())], self.scale.most)
        low, high = self.score.ends
        if low is None or (low < min(cutoffs, default=FAR) and (measured <= low).any()):
            low = under
        if high is None or (high >= max(cutoffs, default=-FAR) and (measured >= high).any()):
            high = over
        return low, high

    def check_scores(self, place: int) -> list[float]:
        """Scores just below, at and just above each boundary of one of `actions`.

        Those of the tiers come with the last.
        """
        if self.score.form == "class":
            return [0.0, 1.0]
        if self.score.form == "grade":
            return [rank for _, rank in self.spelled]
        boundaries, scores = self.actions[place].boundaries, set()
        if self.tier and place == len(self.groups):
            boundaries += self.tier.boundaries
        for boundary in boundaries:
            exact = Decimal(str(boundary))
            step = Decimal(1).scaleb(min(exact.adjusted() - 5, -2) if boundary else -6)
            scores |= {float(exact - step), boundary, float(exact + step)}
        return sorted(filter(self.scale.has, scores))


def _orientation(decision: Record) -> tuple[bool, bool]:
    """Whether the model flags its high scores, and whether a recalibration turns them round."""
    if not (recalibration := decision.plan.recalibration):
        return decision.score.effective_direction == "higher", False
    low, high = recalibration.mapping(np.array([-FAR, FAR]))
    return recalibration.about == decision.roles.positive, bool(low > high)


def model_cutoff(decision: Record) -> tuple[float, bool]:
    """The cutoff on the scores before any recalibration, and whether it flags the high ones."""
    rising, turned = _orientation(decision)
    return _before_recalibration(decision, decision.plan.threshold, turned), rising != turned


def _before_recalibration(decision: Record, cutoff: float, turned: bool) -> float:
    if not (recalibration := decision.plan.recalibration):
        return cutoff
    dtype = np.dtype(decision.data.precision)
    return source_boundary(recalibration.mapping, cutoff, dtype, turned=turned)


def _zones(cutoffs: Cutoffs, *, rising: bool) -> StepFunction[Action]:
    ends = (cutoffs.threshold, cutoffs.reach("higher" if rising else "lower"))
    order = -1 if rising else 1
    return StepFunction(ends[::order], (Action.FLAGGED, Action.REVIEWED, Action.PASSED)[::order])


def _stored(decision: Record, cutoff: float, *, turned: bool) -> float:
    """A cutoff on the scale that the rule compares."""
    data, form = decision.data, decision.score.form
    dtype = np.dtype(data.precision)
    cutoff = _before_recalibration(decision, cutoff, turned)
    if decision.plan.recalibration and math.isfinite(cutoff) and data.decimals is not None:
        # The next score that can occur makes the same split, and can be read aloud.
        step = Decimal(1).scaleb(-data.decimals)
        cutoff = float(math.ceil(Decimal(str(cutoff)) / step) * step)
    if form == "logits":
        return 0.0 if cutoff == 0.5 else source_boundary(_SOFTMAX, cutoff, dtype)
    if form == "percent":
        cutoff = float(Decimal(str(cutoff)) * 100)
    # A float32 0.7 may arrive as 0.7 or widened to 0.699999988…; both must meet the cutoff.
    own = in_precision(cutoff, dtype)[()]
    return min(float(own), float(str(own)))
