"""Words for the cells and the rates, and how the user's own take the place of a trade's."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from metrics_core.base import Noun, msg, msg_in
from metrics_core.wording.figures import sentence


@dataclass(frozen=True, eq=False, kw_only=True)
class Vocabulary:
    """Nouns, verbs and names for figures, with the event as the positive class."""

    phrasing: Literal["general", "credit", "campaign", "any"] = "any"
    """A few sentences are written for one trade's words. The others fit any noun and verb."""
    cases: str
    events: str
    others: str
    classes: tuple[str, str]
    """Headings for the event and for the other outcome."""
    act: str
    acts: str
    acting: str
    acted: str
    """The verb for the side where the event is likelier."""
    leave: str
    leaving: str
    left: str
    """The verb for the other side."""
    catches: str
    likelier: str
    bold: Literal["flagged", "passed"] = "flagged"
    """The side that a bold option enlarges, which is also the side that people ask about."""
    favourable: str = "passed_share"
    """The share that is good news for a customer."""
    caveat: str
    names: dict[str, str]
    """Plain names for cells and measures."""
    is_technical: bool = False
    """Whether those are the metrics' technical names already, so that none needs a second."""
    review: str = msg_in("verb", "review")
    reviewed: str = msg_in("verb", "reviewed")

    @property
    def bold_verb(self) -> str:
        return self.leave if self.bold == "passed" else self.act

    @property
    def bold_rate(self) -> str:
        """The key of the events' share among those on that side."""
        return "false_omission_rate" if self.bold == "passed" else "precision"


SHARED_NAMES: dict[str, str] = {
    "accuracy": msg("Decisions right"),
    "f1": msg("Balanced score"),
    "budget": msg("Spending"),
    "kept": msg("Customers kept"),
    "value_caught": msg("Value caught"),
    "roc_auc": msg("Ranking (AUC)"),
}


@dataclass(frozen=True)
class Nouns:
    """The user's own words. An empty one is left to the wording."""

    cases: str = ""
    events: str = ""
    others: str = ""
    act: str = ""
    leave: str = ""
    review: str = ""


@lru_cache(maxsize=64)
def with_nouns(words: Vocabulary, nouns: Nouns) -> Vocabulary:
    """A trade's vocabulary, with the user's own words in place of its own.

    Nobody can inflect a stranger's word in every language, so it is used only as it was given.
    """
    cases, events, others = (
        Noun(own, f"of the {own}") if (own := getattr(nouns, name)) else getattr(words, name)
        for name in ("cases", "events", "others")
    )
    words = replace(words, cases=cases, events=events, others=others)
    if verb := nouns.review:
        words = replace(words, review=verb, reviewed=_forms(verb)[2])
    if verb := nouns.act:
        acts, acting, acted = _forms(verb)
        words = replace(words, act=verb, acts=acts, acting=acting, acted=acted)
    if verb := nouns.leave:
        _, leaving, left = _forms(verb)
        words = replace(words, leave=verb, leaving=leaving, left=left)
    is_own = nouns.events or nouns.others or nouns.act or nouns.leave
    if is_own or nouns.cases:
        words = replace(words, caveat=_own_caveat(words))
    if not is_own:
        return words
    return replace(
        words,
        phrasing="any",
        is_technical=False,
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
        "fpr": msg("False-positive rate"),
        "fnr": share(events, leave),
        "false_omission_rate": among(events, leave),
        "false_discovery_rate": among(others, act),
        "flagged_share": share(cases, act),
        "passed_share": share(cases, leave),
        "event_rate": msg("Share of {what}", what=events),
    }
