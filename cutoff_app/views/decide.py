"""The answer: the proposed rule, what it gains over today, and how far to trust that.

Decide, the memo and the commands all open with it.
"""

import math
from dataclasses import replace

from cutoff_app.views.compare import model_name
from cutoff_app.views.holdout import holdout_verdict
from cutoff_app.views.options import along_the_cutoff
from cutoff_app.views.policy import stated_rule
from cutoff_app.views.screening import predictive_section, without_a_test
from cutoff_app.views.section import Notice, Section
from cutoff_app.views.threshold import effect, figures_section
from cutoff_app.views.versus import versus_grid
from metrics_core.base import msg, together
from metrics_core.choice import LimitReport
from metrics_core.numeric import Estimate
from metrics_core.study import Evaluation, Margin, Versus, unshared_today
from metrics_core.wording import (
    COUNT,
    Wording,
    between,
    bracketed,
    change,
    count,
    in_hundred,
    lowered,
    no_cutoff,
    percent,
    roughly,
    score,
    sentence,
    within_noise,
)

_AIMS = {
    "youden": msg("Best separation"),
    "f1": msg("Best balance (F1)"),
    "mcc": msg("Best correlation (MCC)"),
}
_NEARLY = 0.05
"""A cutoff that gives up no more than this share of the profit earns nearly as much."""


def answer_section(result: Evaluation, *, disclosed: bool = False) -> Section:
    """The headline, what changes and how sure that is, beside the curve and Today's figures.

    If `disclosed`, the curve is one that gives no case away.
    """
    lines = [what_changes(result), _how_sure(result), together(limit_notes(result))]
    return Section(
        "answer",
        msg("The decision"),
        headline(result),
        [line for line in lines if line],
        [versus_grid(result.versus, disclosed=disclosed)],
        [along_the_cutoff(result, disclosed=disclosed)] if result.study.has_scores else [],
        alerts=alerts_of(result),
    )


def opening_section(result: Evaluation, *, disclosed: bool = False) -> Section:
    """The answer where there are no buttons, with what Decide offers instead as sentences."""
    answer = answer_section(result, disclosed=disclosed)
    offers = [recommendation(result, with_gain=not disclosed), better_model(result)]
    return replace(answer, sentences=[*answer.sentences, *filter(None, offers)])


def details(result: Evaluation) -> list[Section]:
    """What `cutoff evaluate` adds: how the cutoff was chosen, and its figures."""
    study, wording = result.study, result.study.wording
    lines = [effect(result)]
    if result.is_tuned and study.has_stakes:
        aim = aim_name(wording, study.goal.aim_given(study.payoff))
        lines.insert(0, msg("Aim: {aim}.", aim=aim))
    if study.payoff:
        name = msg("{profit} on these rows", profit=wording.name("profit"))
        profit = wording.figure("profit", result.profit).full
        lines.append(msg("{name}: {value}.", name=name, value=profit))
    heading = msg("The rows that choose") if result.versus.is_held_out else ""
    lines.append(break_even_note(result) if result.is_tuned else "")
    sections = Section("cutoff", heading, sentences=lines), figures_section(result)
    return [*filter(None, [predictive_section(result)]), *sections]


# The headline and the sentences under it


def headline(result: Evaluation) -> str:
    """The rule, and what it gains."""
    study, versus, wording = result.study, result.versus, result.study.wording
    stated = stated_rule(result)
    if result.policy.groups:
        usual = msg("{cutoff} for everyone else", cutoff=wording.cutoff(result.threshold))
        stated = bracketed(stated, usual)
    if versus.is_same and not versus.is_today:
        return sentence(msg("{rule}.", rule=stated))
    gain = _gain(versus) if study.payoff else _catch(versus)
    if versus.gain.value < 0 and _is_today_out(result):
        gain = msg("{gain}, whose rule breaks a limit", gain=gain)
    if versus.is_held_out:
        gain = msg("{gain}, on held-out {cases}", gain=gain, cases=wording.words.cases)
    if study.payoff and versus.gain.value and not versus.gain.sign:
        return sentence(msg("{rule}: {gain}, which could be chance.", rule=stated, gain=gain))
    return sentence(msg("{rule}: {gain}.", rule=stated, gain=gain))


def _gain(versus: Versus) -> str:
    wording, gain = versus.study.wording, versus.gain
    if not gain.value and versus.is_today:
        return msg("the same {profit} as today", profit=wording.in_sentence("profit"))
    size = wording.rough_money.write(abs(within_noise(gain).value))
    return gain_over(versus, size, is_more=gain.value >= 0)


def gain_over(versus: Versus, size: str, *, is_more: bool) -> str:
    """Such as "about $2.1M more than today". `size` comes written."""
    wording = versus.study.wording
    size = size if wording.is_money else msg("{n} true cases", n=size)
    gain = msg("{size} more", size=size) if is_more else msg("{size} less", size=size)
    if versus.is_today and wording.is_money:
        return msg("about {gain} than today", gain=gain)
    if versus.is_today:
        return msg("a net benefit of about {gain} than today", gain=gain)
    blanks = {"gain": gain, "rule": wording.cutoff(versus.other.threshold)}
    if wording.is_money:
        return msg("about {gain} than if you {rule}", **blanks)
    return msg("a net benefit of about {gain} than if you {rule}", **blanks)


def _more(wording: Wording, gain: Estimate) -> str:
    """Such as "$2.1M more", to as many digits as its noise supports."""
    return change(wording.rough_money, Estimate(within_noise(gain).value), "less")


def _catch(versus: Versus) -> str:
    """Without money, the gain is in events."""
    wording, words = versus.study.wording, versus.study.wording.words
    _, caught, more = versus.figures(wording.key("tp"))
    if versus.is_today and not more:
        return msg(
            "it {catches} as many {events} as today", catches=words.catches, events=words.events
        )
    if versus.is_today:
        gain = change(COUNT, Estimate(more), "fewer", words.events)
        return msg("it {catches} {gain} than today", catches=words.catches, gain=gain)
    return msg(
        "it {catches} {n} {events}, or {share} of them",
        catches=words.catches,
        n=count(caught),
        events=words.events,
        share=percent(wording.event.as_positive(versus.outcomes[1]).recall),
    )


def what_changes(result: Evaluation) -> str:
    """How many in 100 are on the side that the trade asks about, and how they turn out."""
    versus, words = result.versus, result.study.wording.words
    old, new = map(result.study.event.as_positive, versus.outcomes)

    def both(shares: list[float]) -> str:
        before, now = shares
        said = msg("{n} in 100", n=in_hundred(now))
        if not versus.is_today or math.isnan(before):
            return said
        return bracketed(said, msg("today {n}", n=in_hundred(before)))

    share = both([one.share(words.bold) for one in (old, new)])
    does = msg("You would {verb} {share}", verb=words.bold_verb, share=share)
    if new.reviewed:
        reviews = both([math.nan, new.share("reviewed")])
        does = msg(
            "You would {review} {reviews} and {verb} {share} outright",
            review=words.review,
            reviews=reviews,
            verb=words.bold_verb,
            share=share,
        )
    if not new.share(words.bold):
        return msg("{does}.", does=does)
    rate = both([one.positive_rate(words.bold) for one in (old, new)])
    if words.phrasing == "credit":
        return msg("{does}, and {rate} of those would default.", does=does, rate=rate)
    if words.phrasing == "campaign":
        return msg("{does}, and {rate} of those would buy.", does=does, rate=rate)
    return msg(
        "{does}, and {rate} of those would be {events}.", does=does, rate=rate, events=words.events
    )


def _how_sure(result: Evaluation) -> str:
    study = result.study
    if not study.has_scores:
        fixed = msg("These are predicted classes, so there is no other cutoff to choose.")
        return together([_likely(result.versus), fixed])
    if not study.has_stakes:
        ask = msg("Say what is at stake, or set a limit, and Cutoff finds the best cutoff.")
        is_start = study.plan.follows or result.is_tuned
        return together([msg("This is only a starting point.") if is_start else "", ask])
    return together(
        [
            _likely(result.versus),
            without_a_test(result),
            near_best(result),
            _of_today(result),
            _optimism(result),
        ]
    )


def _likely(versus: Versus) -> str:
    wording, gain = versus.study.wording, within_noise(versus.gain)
    if not gain.low < gain.high:
        return ""
    blanks = {"n": count(versus.total), "cases": wording.words.cases}
    if gain.sign:
        ends = between(*map(wording.rough_money.write, sorted(map(abs, gain.interval))))
        if gain.sign > 0:
            return msg("For {n} {cases} the gain is likely {range}.", range=ends, **blanks)
        return msg("For {n} {cases} the loss is likely {range}.", range=ends, **blanks)
    low, high = (change(wording.rough_money, Estimate(end), "less") for end in gain.interval)
    return msg(
        "For {n} {cases} the change is likely from {low} to {high}.", low=low, high=high, **blanks
    )


def near_best(result: Evaluation) -> str:
    """The cutoffs that do about as well as the proposed one, if it is among the best."""
    near, ends = result.advice.near_best, result.near_best_cutoffs
    if not (near and ends and ends[0] < ends[1]):
        return ""
    low, high = map(score, ends)
    if near.shortfall_share <= _NEARLY and result.study.wording.is_money:
        return msg("Any cutoff from {low} to {high} earns nearly as much.", low=low, high=high)
    if near.shortfall_share <= _NEARLY:
        return msg("Any cutoff from {low} to {high} does nearly as well.", low=low, high=high)
    return msg("This data cannot tell the cutoffs from {low} to {high} apart.", low=low, high=high)


def _of_today(result: Evaluation) -> str:
    """Why a rule that shows no gain over today's is proposed, or need not be."""
    if result.gain.sign <= 0 and result.is_today_near_best:
        return msg("Today’s cutoff is about as good, so there is little reason to change it.")
    is_untold = _is_today_out(result) and not result.gain.value < 0  # or the headline has it
    return msg("Today’s rule breaks a limit.") if is_untold else ""


def _is_today_out(result: Evaluation) -> bool:
    """Whether today's rule breaks a limit, and the proposed one does not."""
    if not (result.versus.is_today and result.study.goal.limits) or result.breaches:
        return False
    return any(one.kind == "today" and not one.within_limits for one in result.options)


def _optimism(result: Evaluation) -> str:
    study, wording = result.study, result.study.wording
    aim, cases = study.goal.aim_given(study.payoff), wording.words.cases
    if not (study.payoff or study.goal.aim):  # nobody asked for Youden's J
        return ""
    if aim != "profit" and result.policy.is_one_cutoff:
        seen, expected = map(wording.style(aim).write, result.optimism(aim))
        note = msg(
            "On past {cases} it gives {seen} for {aim}. Expect {expected} on new ones, because "
            "the cutoff was picked to suit these.",
            cases=cases,
            aim=wording.in_sentence(aim),
            seen=seen,
            expected=expected,
        )
        return note if seen != expected else ""
    if not (study.payoff and (less := roughly(result.profit_optimism)) >= 0.01) or (
        not result.versus.is_today and result.gain.sign < 0  # "less" would read as a smaller loss
    ):
        return ""
    return msg(
        "Expect about {money} less on new {cases}, since the rule was picked to suit these.",
        money=wording.about(less),
        cases=cases,
    )


def alerts_of(result: Evaluation) -> list[Notice]:
    """Limits that are not met, doubts about the model or the money, and the held-out verdict."""
    study, wording, warnings = result.study, result.study.wording, result.broken_limits
    if result.breaches and result.policy.is_one_cutoff and study.has_scores:
        choice = study.recommendation
        warnings = warnings if choice.feasible else [*warnings, no_cutoff(wording, choice)]
    doubts: list[str] = []
    if result.is_advised:
        doubts = [
            msg("This data cannot show that the model beats “{rule}”.", rule=wording.cutoff(end))
            for end in result.unbeaten_ends
        ]
        doubts += [
            finding.message for finding in study.data_findings if finding.code == "few_events"
        ]
    if not study.has_scores:
        own, *others = result.options
        doubts = [
            msg(
                "It would earn more to {rule}, with no model.", rule=wording.cutoff(x.pin.threshold)
            )
            for x in others
            if x.kind == "baseline"
            and x.profit
            and own.profit
            and x.profit.value > own.profit.value
        ]
    is_lost = study.plan.today and study.can_run(study.plan.today) and not result.versus.is_today
    said = [together(warnings), together(doubts), unshared_today(study) if is_lost else ""]
    said += [finding.message for finding in result.money_findings]
    verdict = holdout_verdict(result)
    return [*(Notice("warning", one) for one in said if one), *([verdict] if verdict else [])]


# What could be taken instead


def aim_name(wording: Wording, aim: str) -> str:
    """An aim as it is offered, such as “Most profit”."""
    if aim in ("flagged", "passed"):
        verb = wording.verb(aim == "flagged")
        return sentence(msg("{verb} as many as the limits allow", verb=verb))
    if aim == "profit":
        return msg("Most {what}", what=wording.in_sentence(aim))
    if wording.key(aim) == "recall":
        most = wording.words.names["tp" if wording.words.phrasing == "any" else "recall"]
        return msg("Most {what}", what=lowered(most))
    name = wording.technical(aim)
    return _AIMS.get(aim) or msg(
        "Best {measure}", measure=lowered(name) if name else wording.in_sentence(aim)
    )


def recommendation(result: Evaluation, *, with_gain: bool = True) -> str:
    """What the recommended cutoff would change, if the policy is another. Otherwise empty.

    The gain can be that of a single case, so a file that holds no rows goes without it.
    """
    if not (best := result.recommended):
        return ""
    wording = result.study.wording
    stated = wording.rule(best.study.plan.threshold)
    if not (with_gain and result.study.payoff and best.gain.value):
        return msg("The recommendation is to {rule}.", rule=stated)
    money = wording.about(abs(best.gain.value))
    if best.gain.value > 0:
        return msg(
            "The recommendation, to {rule}, would add about {money}.", rule=stated, money=money
        )
    if result.breaches or not all(one.is_enough for one in result.margins):
        why = msg("for the sake of the limits")
    elif result.study.recommendation.aim != "profit":
        why = msg("for the sake of the aim")
    elif best.is_held_out:
        why = msg("but the rows that choose point to it")
    else:
        why = msg("but rests less on luck")
    return msg(
        "The recommendation, to {rule}, earns about {money} less on these rows, {why}.",
        rule=stated,
        money=money,
        why=why,
    )


def better_model(result: Evaluation) -> str:
    """Says so, if another model in the file earns more beyond noise."""
    if not (better := result.better_model):
        return ""
    said = msg(
        "The model {model} would earn about {gain} than this rule, beyond noise.",
        model=model_name(better.study, better.study.plan.model),
        gain=_more(result.study.wording, better.gain),
    )
    size, cases = count(better.total), result.study.wording.words.cases
    base = msg("That is for {n} {cases} that both scored.", n=size, cases=cases)
    return together([said, base if better.is_partial else ""])


def break_even_note(result: Evaluation) -> str:
    """The cutoff that the costs imply for true probabilities, and whether the data agrees."""
    advice = result.advice
    if math.isnan(advice.break_even) or not (advice.near_best and result.study.has_scores):
        return ""
    at, agrees = f"{advice.break_even:.3g}", result.break_even_agrees
    if result.study.sweep.restated and not agrees:  # the scores may be risks at the file's own rate
        return ""
    if agrees is None:
        return msg("The costs alone imply a break-even cutoff of {at}.", at=at)
    if agrees:
        return msg("The costs imply a break-even cutoff of {at}, which agrees.", at=at)
    return msg(
        "The costs imply a break-even cutoff of {at}, where this data earns less. The scores may "
        "not be true probabilities.",
        at=at,
    )


# The limits


def limit_notes(result: Evaluation) -> list[str]:
    """Which limits set the cutoff and at what cost, and how safely those on outcomes are met."""
    study, notes = result.study, []
    if result.is_advised and result.is_at_best:
        choice = study.recommendation
        notes = [line for one in choice.limits if one.binds for line in _binding(result, one)]
        notes.append(_reach(result))
    return [*filter(None, notes), *(_margin(result, one) for one in result.margins)]


def _margin(result: Evaluation, margin: Margin) -> str:
    wording, limit = result.study.wording, margin.limit
    name = wording.name(limit.key)
    name = bracketed(name, msg("on the rows that choose")) if result.versus.is_held_out else name
    blanks = {"name": name, "value": wording.missing(limit, margin.value)}
    if margin.is_enough:
        bound = wording.style(limit.key).write(limit.bound)
        return msg("{name}: {value} here, so that {bound} should hold.", bound=bound, **blanks)
    blanks |= {"limit": wording.limit(limit), "cases": wording.words.cases}
    if math.isnan(margin.chance):
        return msg("{name}: {value} here, but “{limit}” may not hold on new {cases}.", **blanks)
    if (times := min(round(10 * margin.chance), 8)) < 2:
        return msg(
            "{name}: {value} here, but “{limit}” would seldom hold on new {cases}.", **blanks
        )
    return msg(
        "{name}: {value} here, so “{limit}” would hold on new {cases} only about {times} times in "
        "10.",
        times=times,
        **blanks,
    )


def _binding(result: Evaluation, report: LimitReport) -> list[str]:
    wording, aim = result.study.wording, result.study.recommendation.aim
    key, reached, limit = report.limit.key, report.reached.value, wording.limit(report.limit)
    parts: list[str] = [msg("The limit “{limit}” sets the cutoff.", limit=limit)]
    if aim == "profit" and report.cost > 0 and not result.versus.is_held_out:
        cost = wording.about(report.cost)
        parts = [
            msg(
                "The limit “{limit}” sets the cutoff, and costs about {cost}.",
                limit=limit,
                cost=cost,
            )
        ]
    if key in ("flagged", "passed") and report.at_edge and abs(reached - report.limit.bound) >= 1:
        parts.append(
            msg("Tied scores stay together, so {size} is the count to be had.", size=count(reached))
        )
    return parts


def _reach(result: Evaluation) -> str:
    """With a cap on the bad rate, people also want to know how many they could approve."""
    wording = result.study.wording
    if result.study.recommendation.aim in ("flagged", "passed") and not result.study.goal.limits:
        return msg("Set a limit to say how many.")
    most = result.most_lenient
    if most is None or most.passed <= result.event_planned.passed:
        return ""
    return msg(
        "The most you can {verb} within the limits is {size}, at a cutoff of {cutoff}.",
        verb=wording.words.leave,
        size=count(most.passed),
        cutoff=wording.cutoff(most.threshold),
    )
