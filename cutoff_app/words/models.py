"""Sentences about a champion and its challengers."""

import math
from collections.abc import Iterable
from dataclasses import replace

from cutoff_app.words.figures import FINE, WHOLE, change, count, p_value, percent
from cutoff_app.words.grammar import joined
from cutoff_app.words.voice import Wording
from metrics_core.analysis import (
    FEWEST_TO_COMPARE,
    AtVolume,
    Basis,
    Comparison,
    Crossing,
    Matchup,
    Pair,
    Volume,
)
from metrics_core.base import msg, msg_in, plural, quoted, together
from metrics_core.numeric import Estimate
from metrics_core.study.checks import is_backwards
from metrics_core.study.models import challengers, on_holdout, standings_of
from metrics_core.study.study import Study


def short_names(names: Iterable[str], longest: int = 32) -> dict[str, str]:
    """Cut in the middle, and never so far that two read the same.

    >>> [*short_names(["gradient_boosting_v1", "gradient_boosting_v2"], 11).values()]
    ['gradi…ng_v1', 'gradi…ng_v2']
    """
    names, half = list(names), longest // 2
    short = {n: n if len(n) <= longest else f"{n[:half]}…{n[-half:]}" for n in names}
    return short if len(set(short.values())) == len(short) else short_names(names, longest + 8)


def named(study: Study, model: str) -> str:
    short = short_names(study.data.models)[model]
    return quoted(short, len(short))


def basis_name(wording: Wording, basis: Basis) -> str:
    words = wording.words
    if basis == "recall":
        return msg("an equal share of the {events} found", events=words.events)
    if basis == "bad_rate" and words.phrasing == "credit":
        return msg("equal bad rate among the approved")
    if basis == "bad_rate":
        return msg(
            "an equal share of {events} among those you {verb}",
            events=words.events,
            verb=words.leave,
        )
    return msg("equal volume") if basis == "volume" else msg("each model’s own best cutoff")


def _effect(wording: Wording, caught: Estimate, profit: Estimate | None) -> dict[str, str]:
    """The blanks that say what a challenger gains."""
    money = change(wording.style("profit"), profit, "less") if profit else ""
    what = wording.words.events
    if round(abs(caught.value)) == 1:  # a user's own noun has no singular
        what = msg_in("as in: 1 more of the defaults", "of the {events}", events=what)
    events = change(WHOLE, caught, "fewer", what)
    return {"catches": wording.words.catches, "events": events, "money": money}


def gain_note(study: Study, pair: AtVolume) -> str:
    """What a challenger gains at equal volume, in cases and money."""
    wording = Wording.of(study)
    blanks = _effect(wording, pair.caught, pair.profit) | {
        "model": named(study, pair.shared.challenger),
        "verb": wording.verb(True),
        "n": WHOLE.write(pair.flagged),
        "cases": wording.words.cases,
    }
    if pair.profit:
        return msg(
            "When both {verb} {n} {cases}, {model} {catches} {events} and earns {money}.", **blanks
        )
    return msg("When both {verb} {n} {cases}, {model} {catches} {events}.", **blanks)


def reading(pair: AtVolume) -> str:
    if math.isnan(pair.p_adjusted):
        return ""
    if pair.verdict == "same" and pair.gain.sign:
        return msg("With this many challengers, one could do that by chance.")
    return {
        "better": msg("That is a real gain."),
        "worse": msg("That is a real loss."),
        "same": msg("That could be chance."),
    }[pair.verdict]


def headline(study: Study, volume: Volume | None = None) -> str:
    """Who wins at the operating point, and by how much."""
    return together([winner_note(study, volume), margin_note(study, volume, ranges=False)])


def margin_note(study: Study, volume: Volume | None = None, *, ranges: bool = True) -> str:
    """What the strongest challenger gains, where there is anything to tell."""
    found = standings_of(study, volume)
    if found.strongest is None or is_backwards(study, study.plan.model):
        return ""
    pair = found.pairs[found.strongest]
    if not ranges:
        profit = pair.profit and Estimate(pair.profit.value)
        pair = replace(pair, caught=Estimate(pair.caught.value), profit=profit)
    return gain_note(study, pair) if 0 < pair.flagged < pair.cases else ""


def winner_note(study: Study, volume: Volume | None = None) -> str:
    found, champion = standings_of(study, volume), named(study, study.plan.model)
    if not found.pairs:
        return msg(
            "No other model scored the same cases as {champion}, so none can be set against it.",
            champion=champion,
        )
    suspects = [study.plan.model, *([] if found.strongest else found.pairs)]
    if backwards := _backwards(study, suspects):
        return backwards
    if found.strongest is None:
        return msg("A recalibration only rescales a model. Add another model to compare.")
    pair, wording = found.pairs[found.strongest], Wording.of(study)
    if not 0 < pair.flagged < pair.cases:
        return msg(
            "All {cases} are treated alike here, so no model can do better than another.",
            cases=wording.words.cases,
        )
    is_complete = len(challengers(study)) > 1 and len(found.pairs) == len(challengers(study))
    blanks = {"model": named(study, found.strongest), "champion": champion}
    if found.winner and is_complete and not (found.level_with or found.barred):
        return msg("{model} is the best model here, ahead of {champion}.", **blanks)
    if found.winner:
        return msg("{model} beats {champion} here.", **blanks)
    if found.champion_wins and len(found.pairs) == len(challengers(study)):
        return msg("{champion}, the current model, is the best here.", **blanks)
    if pair.shared.rarer < FEWEST_TO_COMPARE:
        return msg("There are too few outcomes to say whether {model} beats {champion}.", **blanks)
    return msg("No model clearly beats {champion} here.", **blanks)


def _backwards(study: Study, models: Iterable[str]) -> str:
    for model in (name for name in models if is_backwards(study, name)):
        return msg(
            "No verdict yet: {model} is being read backwards. Mend its direction first.",
            model=named(study, model),
        )
    return ""


def headline_notes(study: Study, volume: Volume | None = None) -> list[str]:
    """Who is close behind the winner, and whether its lead holds on rows that did not choose it."""
    found = standings_of(study, volume)
    notes: list[str] = []
    if found.level_with:
        notes.append(
            plural(
                "{others} may be just as good as {winner}.",
                "{others} may each be just as good as {winner}.",
                len(found.level_with),
                others=joined(named(study, name) for name in found.level_with),
                winner=named(study, str(found.winner)),
            )
        )
    if found.strongest and not found.winner and found.pairs[found.strongest].gain.low > 0:
        notes.append(reading(found.pairs[found.strongest]))
    if found.winner and (holdout := on_holdout(study, found.winner, volume)):
        opening = msg("The winner was tried again on the held-out rows.")
        notes.append(together([opening, gain_note(study, holdout), reading(holdout)]))
    return notes


def volume_note(study: Study, volume: Volume | None = None) -> str:
    """How the volumes were made equal."""
    pairs, wording = standings_of(study, volume).pairs.values(), Wording.of(study)
    policy, notes = study.plan.policy, []
    blanks = {"verb": wording.verb(True), "cases": wording.words.cases}
    if volume is None:
        notes.append(
            msg(
                "Each model is made to {verb} as many {cases} as your policy does, among those "
                "with a known outcome.",
                **blanks,
            )
        )
        if policy.has_band:
            notes.append(msg("Those that it sends to review are not counted in that volume."))
        if policy.groups:
            notes.append(msg("Each model picks them by its score alone, whatever their group."))
    if any(pair.splits_a_tie for pair in pairs):
        notes.append(msg("Where that volume ends among equal scores, they are taken pro rata."))
    if len({pair.shared.rows for pair in pairs}) > 1:
        notes.append(msg("Each pair is compared on the rows that those two models scored."))
    notes.append(msg("Ranges are 95% intervals."))
    if study.payoff:
        notes.append(msg("Profit decides the verdict."))
    if len(pairs) > 1:
        notes.append(msg("Verdicts allow for the number of challengers."))
    if study.planned().total != study.sweep.total:
        size = count(study.planned().total)
        notes.append(msg("The figures are for the planned {size} {cases}.", size=size, **blanks))
    return together(notes)


def like_for_like(study: Study, matchup: Matchup, challenger: str) -> str:
    """What switching would change at real cutoffs, with both volumes."""
    wording, basis = Wording.of(study), study.plan.view.basis
    side = wording.key(wording.words.bold)
    caught, _ = wording.event.first(matchup.positives_gained, matchup.negatives_spared)
    blanks = _effect(wording, caught, matchup.profit_gained)
    volumes = msg(
        "With the cutoffs below you {verb} {old} {cases} under {champion}, and {new} under "
        "{model}.",
        verb=wording.words.bold_verb,
        new=count(getattr(matchup.challenger, side)),
        old=count(getattr(matchup.champion, side)),
        cases=wording.words.cases,
        model=named(study, challenger),
        champion=named(study, study.plan.model),
    )
    effect = msg("The second {catches} {events}.", **blanks)
    if matchup.profit_gained:
        effect = msg("The second {catches} {events} and earns {money}.", **blanks)
    caution = ""
    if not matchup.matched:
        caution = msg("No cutoff meets the terms exactly, so the nearest is used.")
    elif basis == "volume" and abs(matchup.more(side)) > max(1, matchup.champion.flagged / 200):
        caution = msg(
            "A cutoff cannot split equal scores, so the volumes differ, and these figures do not "
            "show which model is better."
        )
    simpler = msg("Each model has one cutoff here, with no review band or groups.")
    return together([volumes, effect, caution, "" if study.plan.policy.is_one_cutoff else simpler])


def crossing_note(study: Study, cross: Crossing, challenger: str) -> str:
    wording, pair = Wording.of(study), (challenger, study.plan.model)
    first, second = pair if cross.challenger_leads_below else pair[::-1]
    return msg(
        "The lead changes hands near where you operate: {first} is ahead while you {verb} under "
        "about {share} of {cases}, and {second} above that.",
        first=named(study, first),
        second=named(study, second),
        verb=wording.verb(True),
        share=percent(cross.flagged_share),
        cases=wording.words.cases,
    )


def verdict(study: Study, pair: Pair) -> str:
    """On the AUC, which takes in every cutoff."""
    if backwards := _backwards(study, (pair.champion, pair.challenger)):
        return backwards
    blanks = {
        "new": named(study, pair.challenger),
        "old": named(study, pair.champion),
        "gap": FINE.with_sign()(pair.difference).full,
    }
    if math.isnan(pair.difference.value):
        return msg("{new} and {old} share no rows of both outcomes to be compared on.", **blanks)
    if not pair.has_enough:
        return msg("There are too few outcomes to tell {new} from {old}.", **blanks)
    if pair.verdict == "better":
        return msg("{new} ranks better than {old}: its AUC differs by {gap}.", **blanks)
    if pair.verdict == "worse":
        return msg("{new} ranks worse than {old}: its AUC differs by {gap}.", **blanks)
    if pair.difference.sign:
        return msg(
            "This data cannot tell {new} from {old}, allowing for the number of challengers: its "
            "AUC differs by {gap}.",
            **blanks,
        )
    return msg("This data cannot tell {new} from {old}: its AUC differs by {gap}.", **blanks)


def test_note(comparison: Comparison, pair: Pair) -> str:
    if math.isnan(pair.p_adjusted):
        return ""
    p = p_value(pair.p_adjusted)
    p = msg("p {bound}", bound=p) if pair.p_adjusted < 0.001 else msg("p = {value}", value=p)
    notes = [
        msg("Paired DeLong test on the {n} rows that both scored: {p}.", n=count(pair.rows), p=p)
    ]
    if comparison.method == "linearised":
        notes.append(msg("Its variance is linearised, to allow for the sampling weights."))
    if (tests := sum(not math.isnan(one.p) for one in comparison.pairs)) > 1:
        notes.append(msg("That is after Holm’s correction for {n} challengers.", n=tests))
    return together(notes)
