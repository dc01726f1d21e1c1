"""Sentences about how a policy treats different groups."""

from cutoff_app.words.figures import count, percent
from cutoff_app.words.voice import Wording
from metrics_core.analysis import FEWEST_IN_SEGMENT, MOST_DRAWN, Gap, Segments
from metrics_core.base import msg, plural, quoted, together


def figure_name(wording: Wording, key: str) -> str:
    """By a key that takes the event as positive."""
    if key == "reviewed_share":
        return msg("Share sent to {verb}", verb=wording.words.review)
    if key == "predicted":
        return msg("Predicted against observed")
    return wording.words.names.get(key) or wording.name(key)


def gap_note(wording: Wording, gap: Gap) -> str:
    words = wording.words
    blanks = {
        "column": quoted(gap.column),
        "group": quoted(gap.segment),
        "own": percent(gap.own),
        "rest": percent(gap.rest),
    }
    if gap.key == "event_rate":
        return msg(
            "Where {column} is {group}, {events} make up {own} of the {cases}, against {rest} "
            "elsewhere.",
            events=words.events,
            cases=words.cases,
            **blanks,
        )
    if gap.key in ("precision", "false_omission_rate"):
        return msg(
            "Where {column} is {group}, {events} make up {own} of those you {verb}, against "
            "{rest} elsewhere.",
            events=words.events,
            verb=words.act if gap.key == "precision" else words.leave,
            **blanks,
        )
    return msg(
        "Where {column} is {group}, you {verb} {own} of the {whom}, against {rest} elsewhere.",
        verb=words.review if gap.key == "reviewed_share" else words.act,
        whom={"recall": words.events, "fpr": words.others}.get(gap.key, words.cases),
        **blanks,
    )


def segments_verdict(wording: Wording, column: str, result: Segments) -> str:
    name = quoted(column)
    if len(result.groups.names) == 1:
        return msg("Every row has the same {column}, so there is nothing to compare.", column=name)
    if result.gaps:
        return gap_note(wording, result.gaps[0])
    if not result.tested:
        return msg(
            "The groups of {column} are too small to compare: a group and the rest each need "
            "{n} {cases}.",
            column=name,
            n=FEWEST_IN_SEGMENT,
            cases=wording.words.cases,
        )
    if result.too_small:
        return plural(
            "The one group of {column} that is large enough to test does not differ from the rest "
            "by more than chance.",
            "None of the {n:,} groups of {column} that are large enough to test differs from the "
            "rest by more than chance.",
            result.tested,
            column=name,
        )
    return msg(
        "None of the {n} groups of {column} differs from the rest by more than chance.",
        n=count(result.tested),
        column=name,
    )


def further_notes(wording: Wording, result: Segments) -> list[str]:
    """The next clearest gaps, and what was left unsaid or untested."""
    notes = [gap_note(wording, gap) for gap in result.gaps[1:3]]
    if more := len(result.gaps[3:]):
        notes.append(plural("{n:,} more group differs.", "{n:,} more groups differ.", more))
    if result.tested and result.too_small:
        notes.append(
            plural(
                "{n:,} group has too few {cases} to test: under {fewest}.",
                "{n:,} groups have too few {cases} to test: under {fewest} each.",
                result.too_small,
                cases=wording.words.cases,
                fewest=FEWEST_IN_SEGMENT,
            )
        )
    return notes


def method_note(wording: Wording, result: Segments) -> str:
    groups = result.groups
    notes = [msg("A gap is named only if it is beyond chance, allowing for the number of groups.")]
    if len(groups.names) > MOST_DRAWN:
        notes.append(
            msg(
                "There are {n} groups. Each is tested alone, and most are pooled only to be shown.",
                n=count(len(groups.names)),
            )
        )
    if groups.has_unknown:
        notes.append(
            msg(
                "Sizes, and the shares that you {act} or {leave}, count {cases} without an outcome "
                "too. The other figures cannot.",
                act=wording.words.act,
                leave=wording.words.leave,
                cases=wording.words.cases,
            )
        )
    if groups.review:
        notes.append(
            msg("Shares are counted before review. The other figures are as expected after it.")
        )
    return together(notes)


def ratio_note(wording: Wording, reference: str) -> str:
    return msg(
        "The ratio is each group’s {rate} over that of {reference}. It describes what the policy "
        "does. It does not say why, and it is not a legal test of fairness.",
        rate=wording.in_sentence(wording.key(wording.words.favourable)),
        reference=quoted(reference),
    )
