"""What a study recommends, at the coming period's volume."""

from metrics_core.choice import Advice, Sensitivity, advise, sensitivity
from metrics_core.study.policy import outcome_of
from metrics_core.study.study import Study


def advice_of(study: Study) -> Advice:
    return study.cached(advise, study.planned(), study.goal, study.payoff)


def has_stakes(study: Study) -> bool:
    """Nothing can be recommended until there is money, an aim or a limit."""
    return bool(study.payoff or study.goal.aim or study.goal.limits)


def is_at_best(study: Study) -> bool:
    """Whether the policy is the best single cutoff, or one that treats the same cases alike."""
    proposed = outcome_of(study, volume=study.planned().total)
    return proposed.counts == advice_of(study).choice.point.counts


def sensitivity_of(study: Study) -> list[Sensitivity]:
    """How wrong the money could be while the recommended cutoff stays near-best."""
    terms, threshold = study.plan.assumptions.money, advice_of(study).choice.point.threshold
    if terms is None or study.payoff is None:
        return []
    event = study.plan.money_event(study.predictions.roles.positive)
    faces_event = terms.kind == "general" or event.is_positive
    return study.cached(sensitivity, study.planned(), threshold, terms, study.goal, faces_event)
