"""A vocabulary with the user's own nouns and verbs in it."""

from dataclasses import replace
from functools import lru_cache

from cutoff_app.words.grammar import sentence
from cutoff_app.words.vocabulary import VOCABULARIES, Vocabulary
from metrics_core.base import Trade, msg
from metrics_core.study.plan import Nouns


@lru_cache(maxsize=64)
def vocabulary(trade: Trade, nouns: Nouns) -> Vocabulary:
    """A wording, with the user's own words in place of its own.

    Nobody can inflect a stranger's verb in every language, so it is used only as it was given.
    """
    words = VOCABULARIES[trade]
    words = replace(words, cases=nouns.cases or words.cases)
    if verb := nouns.review:
        words = replace(words, review=verb, reviewed=_forms(verb)[2])
    if verb := nouns.act:
        acts, acting, acted = _forms(verb)
        words = replace(words, act=verb, acts=acts, acting=acting, acted=acted)
    if verb := nouns.leave:
        _, leaving, left = _forms(verb)
        words = replace(words, leave=verb, leaving=leaving, left=left)
    words = replace(words, events=nouns.events or words.events, others=nouns.others or words.others)
    is_own = nouns.events or nouns.others or nouns.act or nouns.leave
    if is_own or nouns.cases:
        words = replace(words, caveat=_own_caveat(words))
    if not is_own:
        return words
    return replace(
        words,
        phrasing="own",
        classes=(sentence(words.events), sentence(words.others)),
        likelier=msg("likelier to be among the {events}", events=words.events),
        names={key: sentence(name) for key, name in _own_names(words).items()},
    )


def _forms(verb: str) -> tuple[str, str, str]:
    return (
        msg("chooses to {verb}", verb=verb),
        msg("choosing to {verb}", verb=verb),
        msg("marked to {verb}", verb=verb),
    )


def _own_caveat(words: Vocabulary) -> str:
    if words.phrasing == "credit":
        return msg(
            "Outcomes usually exist only for {cases} that you chose to {leave} in the past. The "
            "rest may do worse than their scores suggest, so loosen a cutoff with care.",
            cases=words.cases,
            leave=words.leave,
        )
    if words.phrasing == "campaign":
        return msg(
            "Some {events} would have come anyway. Only {cases} that you {leave} at random can "
            "show the true gain.",
            events=words.events,
            cases=words.cases,
            leave=words.leave,
        )
    return msg(
        "These figures hold for new {cases} only as far as they resemble the ones in this data.",
        cases=words.cases,
    )


def _own_names(words: Vocabulary) -> dict[str, str]:
    def number(what: str, verb: str) -> str:
        return msg("{what} you {verb}", what=what, verb=verb)

    def share(what: str, verb: str) -> str:
        return msg("share of {what} you {verb}", what=what, verb=verb)

    def among(what: str, verb: str) -> str:
        return msg("{what} among those you {verb}", what=what, verb=verb)

    cases, events, others = words.cases, words.events, words.others
    act, leave = words.act, words.leave
    return {
        "tp": number(events, act),
        "fp": number(others, act),
        "fn": number(events, leave),
        "tn": number(others, leave),
        "flagged": number(cases, act),
        "passed": number(cases, leave),
        "precision": among(events, act),
        "recall": share(events, act),
        "specificity": share(others, leave),
        "npv": among(others, leave),
        "fpr": share(others, act),
        "fnr": share(events, leave),
        "false_omission_rate": among(events, leave),
        "false_discovery_rate": among(others, act),
        "flagged_share": share(cases, act),
        "passed_share": share(cases, leave),
        "event_rate": msg("Share of {what}", what=events),
    }
