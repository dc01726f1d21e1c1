"""Ways to name the same cells and rates. Each takes its event as the positive class."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from metrics_core.base import Noun, Trade, msg, msg_in
from metrics_core.wording.figures import sentence


@dataclass(frozen=True)
class Vocabulary:
    """One trade's nouns, verbs and names for figures."""

    phrasing: Trade | Literal["own"]
    """Which sentences suit these words. The user's own need ones that fit any noun and verb."""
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
    bold: Literal["flagged", "passed"]
    """The side that a bold option enlarges, which is also the side that people ask about."""
    favourable: str
    """The share that is good news for a customer."""
    caveat: str
    names: dict[str, str]
    """Plain names for cells and measures."""
    review: str = msg_in("verb", "review")
    reviewed: str = msg_in("verb", "reviewed")

    @property
    def bold_verb(self) -> str:
        return self.leave if self.bold == "passed" else self.act


GENERAL = Vocabulary(
    phrasing="general",
    cases=Noun(msg_in("noun", "cases"), "case"),
    events=Noun(msg_in("noun", "positives"), "positive"),
    others=Noun(msg_in("noun", "negatives"), "negative"),
    classes=(msg("Positive"), msg("Negative")),
    act=msg_in("verb", "flag"),
    acts=msg_in("verb", "flags"),
    acting=msg_in("verb", "flagging"),
    acted=msg_in("verb", "flagged"),
    leave=msg_in("verb", "pass"),
    leaving=msg_in("verb", "passing"),
    left=msg_in("verb", "passed"),
    catches=msg_in("verb", "catches"),
    likelier=msg("likelier to be positive"),
    bold="flagged",
    favourable="passed_share",
    caveat=msg(
        "These figures hold for new cases only as far as they resemble the ones in this data."
    ),
    names={
        "tp": msg("Caught"),
        "fp": msg("False alarms"),
        "fn": msg("Missed"),
        "tn": msg("Rightly passed"),
        "flagged": msg("Flagged"),
        "passed": msg("Passed"),
        "precision": msg("Flags that are right"),
        "recall": msg("Positives caught"),
        "specificity": msg("Negatives passed"),
        "npv": msg("Passes that are right"),
        "fpr": msg("False-alarm rate"),
        "fnr": msg("Positives missed"),
        "false_omission_rate": msg("Positives among the passed"),
        "false_discovery_rate": msg("Flags that are wrong"),
        "flagged_share": msg("Share flagged"),
        "passed_share": msg("Share passed"),
        "event_rate": msg("Event rate"),
    },
)
CREDIT = Vocabulary(
    phrasing="credit",
    cases=Noun(msg_in("noun", "applicants"), "applicant"),
    events=Noun(msg_in("noun", "defaults"), "default"),
    others=Noun(msg_in("noun", "good loans"), "good loan"),
    classes=(msg("Defaulted"), msg("Repaid")),
    act=msg_in("verb", "decline"),
    acts=msg_in("verb", "declines"),
    acting=msg_in("verb", "declining"),
    acted=msg_in("verb", "declined"),
    leave=msg_in("verb", "approve"),
    leaving=msg_in("verb", "approving"),
    left=msg_in("verb", "approved"),
    catches=msg_in("verb", "stops"),
    likelier=msg("riskier"),
    bold="passed",
    favourable="passed_share",
    caveat=msg(
        "Outcomes usually exist only for applicants who were approved in the past. Those once "
        "declined may do worse than their scores suggest, so loosen a cutoff with care."
    ),
    names={
        "tp": msg("Defaults declined"),
        "fp": msg("Good loans declined"),
        "fn": msg("Defaults approved"),
        "tn": msg("Good loans approved"),
        "flagged": msg("Declined"),
        "passed": msg("Approved"),
        "precision": msg("Declines that are right"),
        "recall": msg("Defaults stopped"),
        "specificity": msg("Good loans kept"),
        "npv": msg("Approved who repay"),
        "fpr": msg("Good loans lost"),
        "fnr": msg("Defaults let through"),
        "false_omission_rate": msg("Bad rate among the approved"),
        "false_discovery_rate": msg("Declines that are wrong"),
        "flagged_share": msg("Decline rate"),
        "passed_share": msg("Approval rate"),
        "event_rate": msg("Default rate"),
    },
)
CAMPAIGN = Vocabulary(
    phrasing="campaign",
    cases=Noun(msg_in("noun", "customers"), "customer"),
    events=Noun(msg_in("noun", "sales"), "sale"),
    others=Noun(msg_in("noun", "non-buyers"), "non-buyer"),
    classes=(msg("Bought"), msg("Did not buy")),
    act=msg_in("verb", "contact"),
    acts=msg_in("verb", "contacts"),
    acting=msg_in("verb", "contacting"),
    acted=msg_in("verb", "contacted"),
    leave=msg_in("verb", "skip"),
    leaving=msg_in("verb", "skipping"),
    left=msg_in("verb", "skipped"),
    catches=msg_in("verb", "wins"),
    likelier=msg("likelier to buy"),
    bold="flagged",
    favourable="flagged_share",
    caveat=msg(
        "A response is not proof that the contact caused it: some would have bought anyway. "
        "Only a group left uncontacted at random can show the true gain."
    ),
    names={
        "tp": msg("Sales"),
        "fp": msg("Wasted contacts"),
        "fn": msg("Missed sales"),
        "tn": msg("Rightly skipped"),
        "flagged": msg("Contacts"),
        "passed": msg("Skipped"),
        "precision": msg("Response rate"),
        "recall": msg("Buyers reached"),
        "specificity": msg("Non-buyers spared"),
        "npv": msg("Skips that are right"),
        "fpr": msg("Non-buyers contacted"),
        "fnr": msg("Buyers missed"),
        "false_omission_rate": msg("Buyers among the skipped"),
        "false_discovery_rate": msg("Contacts wasted"),
        "flagged_share": msg("Share contacted"),
        "passed_share": msg("Share skipped"),
        "event_rate": msg("Share who buy"),
    },
)
VOCABULARIES: dict[Trade, Vocabulary] = {
    "general": GENERAL,
    "credit": CREDIT,
    "campaign": CAMPAIGN,
}
SHARED_NAMES: dict[str, str] = {
    "accuracy": msg("Decisions right"),
    "f1": msg("Balanced score"),
    "profit": msg("Profit"),
    "budget": msg("Spending"),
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
def vocabulary(trade: Trade, nouns: Nouns) -> Vocabulary:
    """A trade's vocabulary, with the user's own words in place of its own.

    Nobody can inflect a stranger's word in every language, so it is used only as it was given.
    """
    words = VOCABULARIES[trade]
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
