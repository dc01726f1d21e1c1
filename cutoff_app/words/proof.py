"""Sentences about the rows that prove a choice."""

import math

from cutoff_app.words.figures import between, count, percent
from cutoff_app.words.notices import Notice, Tone
from cutoff_app.words.voice import Voice
from metrics_core.base.intervals import Estimate
from metrics_core.base.messages import msg, together
from metrics_core.choice.policy.policy import Policy
from metrics_core.intake import Predictions
from metrics_core.money.measures import MONEY, VOLUMES
from metrics_core.study.proof import Proof, expected, proof_of
from metrics_core.study.study import Study


def _gain_or_loss(voice: Voice, value: float) -> str:
    size = voice.money(abs(value))
    gain, loss = msg("a profit of {money}", money=size), msg("a loss of {money}", money=size)
    return gain if value >= 0 else loss


def profit_phrase(voice: Voice, profit: Estimate) -> str:
    """A loss is given by its size, so its range is too."""
    phrase = _gain_or_loss(voice, profit.value)
    if not profit.low < profit.high:
        return phrase
    if profit.value >= 0:
        likely = voice.style("profit").interval(profit)
    elif profit.high <= 0:
        likely = between(voice.money(-profit.high), voice.money(-profit.low))
    else:
        low, high = (_gain_or_loss(voice, end) for end in profit.interval)
        likely = msg("from {low} to {high}", low=low, high=high)
    return msg("{figure} (likely {range})", figure=phrase, range=likely)


def proof_sentence(study: Study, policy: Policy | None = None) -> str:
    """What a policy did on rows that played no part in choosing it. Empty if there are none."""
    if (proof := proof_of(study, policy)) is None:
        return ""
    voice, money = Voice.of(study), ""
    if study.payoff:
        money = msg(
            "For {n} {cases} that is {profit}.",
            n=count(study.planned().total),
            cases=voice.words.cases,
            profit=profit_phrase(voice, expected(study, "profit", policy)),
        )
    return together([_what_happened(study, proof), money])


def proof_verdict(study: Study, policy: Policy | None = None) -> Notice | None:
    """Whether that holds up against the rows that chose, and against the limits."""
    if (proof := proof_of(study, policy)) is None:
        return None
    voice = Voice.of(study)
    breaches = (
        msg("On the held-out rows it breaks {breach}.", breach=voice.breach(limit, value))
        for limit, value in proof.broken.items()
    )
    tone: Tone = "warning" if proof.verdict < 0 or proof.broken else "good"
    return Notice(tone, together([_verdict(study, proof), *breaches]))


def proof_notice(study: Study, policy: Policy | None = None) -> Notice | None:
    """Both together."""
    verdict = proof_verdict(study, policy)
    return verdict and Notice(
        verdict.tone, together([proof_sentence(study, policy), verdict.message])
    )


def _what_happened(study: Study, proof: Proof) -> str:
    voice, outcome = Voice.of(study), proof.outcome
    use = study.cached(Predictions.row_use, study.predictions, study.plan.column)
    words, cases = voice.words, count(proof.sweep.total)
    if use.by_date or use.by_file:
        rows = msg("{n} later {cases}", n=cases, cases=words.cases)
    else:
        rows = msg("{n} other {cases}", n=cases, cases=words.cases)
    if voice.wording == "credit":
        return msg(
            "On {rows} that played no part in the choice, you would {leave} {share}, and {rate} "
            "of those would be {events}.",
            rows=rows,
            leave=words.leave,
            share=percent(getattr(outcome, voice.key("passed_share"))),
            rate=percent(getattr(outcome, voice.key("false_omission_rate"))),
            events=words.events,
        )
    return msg(
        "On {rows} that played no part in the choice, you would {act} {share} and reach {recall} "
        "of the {events}.",
        rows=rows,
        act=words.act,
        share=percent(getattr(outcome, voice.key("flagged_share"))),
        recall=percent(getattr(outcome, voice.key("recall"))),
        events=words.events,
    )


def _verdict(study: Study, proof: Proof) -> str:
    voice, aim = Voice.of(study), proof.aim
    write, name = voice.style(aim).write, voice.name(aim)
    if aim in (*MONEY, *VOLUMES):
        volume = count(study.planned().total)
        name = msg("{figure} for {n} {cases}", figure=name, n=volume, cases=voice.words.cases)
    figures = msg(
        "{figure}: {proved} on the held-out rows, against {chosen} on the rows that chose.",
        figure=name,
        proved=write(proof.proved.value),
        chosen=write(proof.chosen.value),
    )
    readings = {
        -1: msg("That falls short by more than noise."),
        0: msg("That gap is within noise."),
        1: msg("That is better by more than noise."),
    }
    is_judged = not math.isnan(proof.proved.low + proof.chosen.low)
    return together(
        [
            figures,
            readings[proof.verdict]
            if is_judged
            else msg("There are too few rows to judge the gap."),
        ]
    )
