"""A study's current model, the champion, against its others."""

import math

from metrics_core.analysis import (
    AtVolume,
    Comparison,
    Crossing,
    Matchup,
    Shared,
    Standings,
    Top,
    Volume,
    at_volume,
    brier_score,
    crossing,
    match_up,
    paired_aucs,
    standings,
    volume_of,
)
from metrics_core.choice import Action, Goal, Members, Policy, choose
from metrics_core.money import estimate
from metrics_core.study.checks import is_backwards
from metrics_core.study.policy import members_of
from metrics_core.study.probabilities import cross_validated_sweep
from metrics_core.study.proof import holdout_data
from metrics_core.study.study import Study
from metrics_core.sweep import Dataset, Points, Sweep


def challengers(study: Study) -> list[str]:
    return [name for name in study.data.models if name != study.plan.model]


def challenger_of(study: Study) -> str | None:
    """The one that the user chose, or else the strongest at the operating point."""
    others, chosen = challengers(study), study.plan.view.challenger
    if chosen in others or len(others) < 2:
        return chosen if chosen in others else next(iter(others), None)
    found = standings_of(study)
    return found.strongest or next(iter(found.pairs), others[0])


def best_other(study: Study) -> str | None:
    """Of the other score columns, the one with the highest AUC."""
    others = [name for name in study.predictions.data.models if name != study.plan.column]
    return max(others, key=lambda name: study.data.sweep(name).roc_auc, default=None)


def is_flattered(study: Study, model: str) -> bool:
    """An isotonic fit ranks the rows that it was fitted on better than it will rank new ones."""
    return any(
        r.name == model and r.mapping.method == "isotonic" for r in study.plan.recalibrations
    )


def shared_rows(study: Study, challenger: str, data: Dataset | None = None) -> Shared:
    return study.cached(Shared.of, data or study.data, study.plan.model, challenger)


def comparison_of(study: Study) -> Comparison:
    pairs = tuple(shared_rows(study, name) for name in challengers(study))
    return study.cached(paired_aucs, study.data, pairs)


def standings_of(study: Study, volume: Volume | None = None) -> Standings:
    """At a volume, which by default is what the policy flags outright on each pair's rows."""
    shared = [one for name in challengers(study) if (one := shared_rows(study, name)).rarer]
    pairs = tuple(_at_volume(study, one, volume, _scale(study)) for one in shared)
    barred = (n for n in challengers(study) if is_backwards(study, n) or is_flattered(study, n))
    return study.cached(standings, study.data, pairs, study.payoff, tuple(barred))


def on_holdout(study: Study, challenger: str, volume: Volume | None = None) -> AtVolume | None:
    """The same pair on the held-out rows, at the share or under the policy that chose it."""
    data = holdout_data(study)
    if data is None or not (shared := shared_rows(study, challenger, data)).rarer:
        return None
    if volume:
        chosen = standings_of(study, volume).pairs[challenger]
        volume = Volume(chosen.flagged / chosen.cases, is_share=True)
    return _at_volume(study, shared, volume, 1)


def _at_volume(study: Study, shared: Shared, volume: Volume | None, scale: float) -> AtVolume:
    cases = shared.data.sweep(shared.champion).total
    flagged = volume.among(cases) if volume else _policy_volume(study, shared.data)
    return study.cached(at_volume, shared, flagged, study.payoff, scale)


def _policy_volume(study: Study, data: Dataset) -> float:
    policy = study.plan.policy
    return study.cached(_flagged, data, study.plan.model, policy, members_of(study, policy.by))


def _flagged(data: Dataset, model: str, policy: Policy, members: Members | None) -> float:
    if not policy.groups:
        return data.sweep(model).at(policy.cutoffs.threshold).flagged
    actions = policy.actions(data.models[model].scores, data.models[model].direction, members)
    return volume_of(data, model, actions == Action.FLAGGED)


def _scale(study: Study) -> float:
    """From the cases in the data to those that are planned for."""
    return study.planned().total / study.sweep.total


def matchup_of(study: Study) -> Matchup | None:
    """At single cutoffs. None if the challenger shares no rows of both outcomes."""
    plan, shared = study.plan, shared_rows(study, str(challenger_of(study)))
    if not shared.rarer:
        return None
    threshold = plan.threshold
    if plan.policy.groups:  # the one cutoff that flags as many as the groups' cutoffs do
        sweep = shared.data.sweep(plan.model)
        threshold = sweep.cutoff(Top.of(sweep, _policy_volume(study, shared.data)).split)
    return study.cached(
        match_up,
        shared,
        threshold,
        plan.view.basis,
        goal=study.goal,
        payoff=study.payoff,
        scale=_scale(study),
        event=study.event,
    )


def crossing_of(study: Study, challenger: str) -> Crossing | None:
    found = standings_of(study).pairs.get(challenger)
    return study.cached(crossing, found.shared, found.flagged / found.cases) if found else None


def contender(study: Study, model: str) -> Sweep:
    """A model's sweep on the rows that it is ranked on, scaled to the champion's planned volume."""
    judged_on, champion = comparison_of(study).judged_on, study.plan.model
    sweep = judged_on[model].sweep(model)
    total = judged_on[champion].sweep(champion).total * _scale(study)
    return sweep if total == sweep.total else study.cached(Sweep.scaled_to, sweep, total)


def operating_point(study: Study, model: str) -> Points:
    """On a model's curves: its cutoff if it is in the matchup, and else the policy's volume."""
    champion, sweep = study.plan.model, contender(study, model)
    if study.plan.view.basis != "volume" and (matchup := matchup_of(study)):
        for name, at in ((champion, matchup.champion), (challenger_of(study), matchup.challenger)):
            if name == model:
                return sweep.at(at.threshold).points
    rows = comparison_of(study).judged_on[model if model in standings_of(study).pairs else champion]
    share = _policy_volume(study, rows) / rows.sweep(champion).total
    return Top.of(sweep, share * sweep.total).points


def best_profit(study: Study, model: str) -> float:
    """Within the limits. NaN without money, or if they cannot be met."""
    sweep, payoff = contender(study, model), study.payoff
    if payoff is None:
        return math.nan
    best = study.cached(choose, sweep, Goal("profit", study.goal.limits), payoff)
    return estimate(best.point.points, "profit", payoff).value if best.feasible else math.nan


def brier_of(study: Study, model: str) -> float:
    """On the rows that it is ranked on, and cross-validated for a recalibration."""
    data = comparison_of(study).judged_on[model]
    if data.models[model].is_class:
        return math.nan
    return study.cached(brier_score, cross_validated_sweep(study, data, model))
