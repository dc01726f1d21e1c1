"""Sentences about a recommendation."""

import math

from cutoff_app.words.figures import change, count, joined, percent, score
from cutoff_app.words.voice import Voice, sentence
from metrics_core.advice import Extension
from metrics_core.decimals import round_step
from metrics_core.errors import quoted
from metrics_core.measures import measure
from metrics_core.metrics import CELLS
from metrics_core.near_best import Leeway
from metrics_core.options import Option
from metrics_core.points import Point
from metrics_core.search import Choice, Goal, LimitReport, choose
from metrics_core.study import Study
from metrics_core.terms import CampaignTerms, CreditTerms, Terms


def headline(study: Study, point: Point) -> str:
    """One sentence fit for a slide: whom to act on, and what to expect."""
    voice, payoff = Voice.of(study), study.payoff
    words, is_credit = voice.words, voice.wording == "credit"

    def figure(key: str) -> float:
        return getattr(point, voice.key(key))

    side = "passed" if is_credit else "flagged"
    verb, size, share = (
        words.leave if is_credit else words.act,
        figure(side),
        figure(f"{side}_share"),
    )
    if share in (0, 1):
        whom = f"all {count(size)} {words.cases}" if share else "nobody"
    else:
        whom = f"the {count(size)} {words.cases} ({percent(share)})"
        scores = voice.scores(point.threshold, acted=not is_credit)
        whom += f" with a score of {scores}" if study.has_scores else " that the model picks"
    gains = []
    if share and is_credit:
        gains.append(f"{percent(figure('false_omission_rate'))} of them to default")
    elif share and voice.wording == "campaign":
        gains.append(f"{count(figure('tp'))} sales")
    elif share:
        caught, alarms = count(figure("tp")), count(figure("fp"))
        gains.append(
            f"{caught} positives caught ({percent(figure('recall'))}), {alarms} false alarms"
        )
    if payoff:
        profit = study.advice.expected(point, "profit", payoff).value
        gains.append(f"a {'profit' if profit >= 0 else 'loss'} of {voice.money(abs(profit))}")
    expect = f": expect {' and '.join(gains)}" if gains else ""
    return f"{sentence(verb)} {whom}{expect}.".replace("of under", "under")


def infeasible(voice: Voice, choice: Choice) -> str:
    wanted = joined(voice.limit(report.limit) for report in choice.limits)
    reached = joined(
        f"{voice.in_sentence(r.limit.key)} {voice.style(r.limit.key).write(r.reached.value)}"
        for r in choice.limits
    )
    return (
        f"No cutoff gives {wanted}. The nearest is to {voice.rule(choice.point.threshold)}, "
        f"with {reached}."
    )


def aim_name(voice: Voice, aim: str) -> str:
    event_key = voice.key(aim)
    if aim == "profit":
        return "Most profit"
    if event_key in ("flagged", "passed"):
        verb = voice.words.act if event_key == "flagged" else voice.words.leave
        return f"{sentence(verb)} as many as the limits allow"
    return f"Best {voice.in_sentence(aim)}" if aim != "recall" else f"Most {voice.in_sentence(aim)}"


def limit_notes(voice: Voice, choice: Choice) -> list[str]:
    """Which limits bind, what they cost, and which are met only within noise."""
    return [note for report in choice.limits for note in _limit_notes(voice, choice.aim, report)]


def _limit_notes(voice: Voice, aim: str, report: LimitReport) -> list[str]:
    limit, style = report.limit, voice.style(report.limit.key)
    named = f"The limit “{voice.limit(limit)}”"
    if not report.binds:
        return [
            f"{named} does not bind: the result is {style.write(report.reached.value)}.",
            *_noise(voice, report),
        ]
    note = f"{named} binds"
    if aim not in ("flagged", "passed") and report.cost > 0:
        note += f", and costs {voice.style(aim).write(report.cost)} of {voice.in_sentence(aim)}"
    note += "."
    is_short = report.at_edge and abs(report.reached.value - limit.bound) >= 1
    if limit.key in ("flagged", "passed") and is_short:
        note += (
            f" Tied scores stay together, so {count(report.reached.value)} is the count to be had."
        )
    return [note, *_noise(voice, report)]


def _noise(voice: Voice, report: LimitReport) -> list[str]:
    if not report.within_noise:
        return []
    key = report.limit.key
    return [
        f"That limit is met only within noise: on new {voice.words.cases}, expect "
        f"{voice.style(key).interval(report.reached)}. Tighten it if it must not be crossed."
    ]


def reach_notes(study: Study) -> list[str]:
    """With a cap on the bad rate, people also want to know how many they could approve."""
    voice, goal, choice = Voice.of(study), study.plan.goal, study.advice.choice
    side, capped = voice.key("passed"), voice.key("false_omission_rate")
    if choice.aim in ("flagged", "passed") and not goal.limits:
        return ["Set a limit to say how many."]
    if not any(limit.key == capped for limit in goal.limits) or choice.aim == side:
        return []
    most = study.once(choose, study.planned(), Goal(side, goal.limits), study.payoff).point
    return [
        f"The most you can {voice.words.leave} within the limits is {count(getattr(most, side))}, "
        f"at a cutoff of {voice.cutoff(most.threshold)}."
    ]


def not_recommended(study: Study) -> str:
    """A reminder, when the current cutoff is not the one that Decide recommends."""
    choice = study.advice.choice
    if (
        not study.has_scores
        or choice.point.counts == study.planned().at(study.plan.threshold).counts
    ):
        return ""
    recommended = Voice.of(study).rule(choice.point.threshold)
    return f"This is the current cutoff. Decide recommends another: {recommended}."


def usual_step(cases: float) -> float:
    """A thousand, or a round tenth of the volume if that is less."""
    return min(1000, max(1, float(round_step(cases / 10))))


def broken_limits(study: Study) -> list[str]:
    """The limits that the current cutoff does not meet."""
    voice, points = Voice.of(study), study.planned().at(study.plan.threshold).points
    reached = ((x, measure(points, x.key, study.payoff).item()) for x in study.plan.goal.limits)
    return [
        f"This cutoff breaks the limit “{voice.limit(limit)}”, at {voice.figure(limit.key, value)}."
        for limit, value in reached
        if not limit.met(value)
    ]


def honesty(study: Study) -> list[str]:
    """What should be said about the most profitable cutoff."""
    voice, advice = Voice.of(study), study.advice
    near = advice.near_best
    notes: list[str] = []
    if near is None or not study.has_scores:
        return notes
    low, high = near.cutoffs
    if low < high:
        ends = [score(t) if math.isfinite(t) else f"“{voice.cutoff(t)}”" for t in (low, high)]
        share = "" if math.isnan(near.shortfall_share) else f", or {percent(near.shortfall_share)}"
        notes.append(
            f"For profit, this data cannot tell {ends[0]} from {ends[1]}. The most you would give "
            f"up in that range is {voice.money(near.shortfall)}{share}."
        )
    if (flattery := advice.optimism.get("profit", 0)) > 0:
        expected = advice.expected(advice.choice.point, "profit", study.payoff).value
        notes.append(
            f"Choosing the cutoff on these same rows flatters its profit by about "
            f"{voice.money(flattery)}, so expect {voice.money(expected)}."
        )
    if not math.isnan(advice.break_even):
        note = f"The costs imply a break-even cutoff of {advice.break_even:.3g}"
        if near.holds(advice.break_even):
            notes.append(f"{note}, which agrees.")
        elif any(report.binds for report in advice.choice.limits):
            notes.append(f"{note}, before limits.")
        else:
            notes.append(
                f"{note}, outside that range. The scores may not be true probabilities: "
                "see Risk tiers."
            )
    return notes


def option_name(voice: Voice, option: Option) -> str:
    if option.kind in ("fewer", "more"):
        enlarges = "flagged" if option.kind == "more" else "passed"
        return "Bold" if voice.key(enlarges) == voice.words.bold else "Cautious"
    if option.kind == "baseline":
        return sentence(voice.cutoff(option.pin.threshold))
    names = {"recommended": "Recommended", "unlimited": "Without limits", "today": "Today’s rule"}
    return (names | {"current": "Cutoff in use"}).get(option.kind, option.pin.name)


def extension(voice: Voice, more: Extension) -> str:
    """What going further than the recommended cutoff would bring."""
    words = voice.words
    if not more.cases:
        return f"There are no more {words.cases} to {words.bold_verb} in a step of about that size."
    events = more.positives if voice.event_is_positive else more.negatives
    text = (
        f"To {words.bold_verb} {count(more.cases)} more {words.cases}, move the cutoff to "
        f"{voice.cutoff(more.threshold)}. They bring {count(events)} more {words.events}"
    )
    if more.profit:
        text += f", and you earn {change(voice.style('profit'), more.profit, 'less')}"
    return f"{text}."


def leeway_notes(voice: Voice, terms: Terms, ranges: list[Leeway]) -> list[str]:
    notes = []
    for one in ranges:
        is_share = one.lever == "event_rate" or isinstance(terms, CreditTerms)
        write = percent if is_share else voice.money
        name = lever_name(voice, terms, one.lever)
        notes.append(f"{name}: {write(one.low)} to {write(one.high)} (now {write(one.value)}).")
    return notes


def lever_name(voice: Voice, terms: Terms, lever: str) -> str:
    if lever == "event_rate":
        return voice.words.names[lever]
    if lever in CELLS:
        return f"{voice.name(lever)}, each"
    if isinstance(terms, CampaignTerms):
        return {"cost": "Cost of a contact", "margin": "Margin on a sale"}[lever]
    return {"loss": "Share lost on a default", "margin": "Margin on a repaid loan"}[lever]


def assumptions(study: Study) -> list[str]:
    """The money, volume and goal that the figures rest on."""
    voice, plan, notes = Voice.of(study), study.plan, []
    if terms := plan.money:
        write = percent if isinstance(terms, CreditTerms) else voice.money
        notes += [f"{lever_name(voice, terms, k)}: {write(v)}." for k, v in terms.levers().items()]
        column = quoted(study.predictions.roles.amount)
        if isinstance(terms, CreditTerms):
            size = f"each row’s {column}" if terms.amount is None else voice.money(terms.amount)
            notes.append(f"Size of a loan: {size}.")
        elif not isinstance(terms, CampaignTerms):
            rates = ((cell, terms.per_amount[cell]) for cell in CELLS)
            notes += [f"{voice.name(c)}: {percent(rate)} of {column}." for c, rate in rates if rate]
        if plan.money_is_assumed:
            notes.append("These money figures are assumptions and have not been confirmed.")
    notes.append(f"Volume: {count(study.planned().total)} {voice.words.cases}.")
    notes.append(f"Aim: {aim_name(voice, plan.goal.aim_given(study.payoff))}.")
    return notes + [f"Limit: {voice.limit(limit)}." for limit in plan.goal.limits]
