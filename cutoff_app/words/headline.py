"""The one sentence that states a decision."""

from cutoff_app.words.figures import count, percent, score
from cutoff_app.words.grammar import joined, sentence
from cutoff_app.words.policy import effect, rule
from cutoff_app.words.proof import holdout_sentence, profit_phrase
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, together
from metrics_core.choice import Outcome, Policy
from metrics_core.study.policy import outcome_of
from metrics_core.study.proof import expected
from metrics_core.study.study import Study
from metrics_core.sweep import Point


def headline(study: Study, policy: Policy | None = None) -> str:
    """Fit for a slide: whom to act on, and what the proof rows showed or else what to expect."""
    wording, policy = Wording.of(study), policy or study.plan.policy
    point = outcome_of(study, policy, volume=study.planned().total)
    side, verb = wording.words.bold, wording.words.bold_verb
    if happened := holdout_sentence(study, policy):
        follow = sentence(rule(wording, policy)) if study.has_scores else msg("Follow the model")
        return together([msg("{rule}.", rule=follow), happened])
    gains = [_outcomes(wording, point)] if getattr(point, wording.key(f"{side}_share")) else []
    if study.payoff:
        gains.append(profit_phrase(wording, expected(study, "profit", policy)))
    if not policy.is_one_cutoff:
        return together(
            [msg("{rule}.", rule=sentence(rule(wording, policy))), _refined(study, point)]
        )
    whom = _whom(study, wording, point)
    if not gains:
        return sentence(msg("{verb} {whom}.", verb=verb, whom=whom))
    return sentence(
        msg("{verb} {whom}: expect {gains}.", verb=verb, whom=whom, gains=joined(gains))
    )


def _refined(study: Study, outcome: Outcome) -> str:
    wording = Wording.of(study)
    if not study.payoff:
        return effect(wording, outcome)
    profit = profit_phrase(wording, expected(study, "profit", outcome.policy))
    return together([effect(wording, outcome), msg("Expect {gains}.", gains=profit)])


def _whom(study: Study, wording: Wording, point: Point) -> str:
    side, cases = wording.words.bold, wording.words.cases
    size, share = (getattr(point, wording.key(key)) for key in (side, f"{side}_share"))
    if share == 0:
        return msg("no {cases}", cases=cases) if wording.nouns.cases else msg("nobody")
    if share == 1:
        return msg("all {size} {cases}", size=count(size), cases=cases)
    group = msg("the {size} {cases} ({share})", size=count(size), cases=cases, share=percent(share))
    if not study.has_scores:
        return msg("{group} that the model picks", group=group)
    cutoff, is_above = score(point.threshold), (side == "flagged") == (wording.risk == "higher")
    if study.plan.recalibration and is_above:
        return msg("{group} with a recalibrated score of {at} or more", group=group, at=cutoff)
    if study.plan.recalibration:
        return msg("{group} with a recalibrated score under {at}", group=group, at=cutoff)
    if is_above:
        return msg("{group} with a score of {at} or more", group=group, at=cutoff)
    return msg("{group} with a score under {at}", group=group, at=cutoff)


def _outcomes(wording: Wording, point: Point) -> str:
    words = wording.words
    caught, alarms = (count(getattr(point, wording.key(key))) for key in ("tp", "fp"))
    recall, bad_rate = (
        percent(getattr(point, wording.key(key))) for key in ("recall", "false_omission_rate")
    )
    if words.phrasing == "credit":
        return msg("{share} of them to default", share=bad_rate)
    if wording.trade == "credit":
        return msg("{share} of them to be {events}", share=bad_rate, events=words.events)
    if wording.trade == "campaign":
        return msg("{size} {events}", size=caught, events=words.events)
    if words.phrasing == "general":
        return msg(
            "{caught} positives caught ({recall}) with {alarms} false alarms",
            caught=caught,
            recall=recall,
            alarms=alarms,
        )
    return msg(
        "{caught} {events} ({recall} of all), along with {alarms} {others}",
        caught=caught,
        events=words.events,
        recall=recall,
        alarms=alarms,
        others=words.others,
    )
