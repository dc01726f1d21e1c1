"""What a cutoff does and what an AUC means, as each vocabulary would put it."""

from typing import Literal

from cutoff_app.words.vocabulary import Vocabulary
from metrics_core.base import msg

Extent = Literal["none", "some", "all"]


def extent_of(share: float) -> Extent:
    return "none" if share == 0 else "all" if share == 1 else "some"


# fmt: off
def effect_clause(
    words: Vocabulary, extent: Extent, share: str, recall: str, precision: str, bad_rate: str
) -> str:
    """The rates come written. `extent` is how many of the cases are acted on."""
    cases, events, act = words.cases, words.events, words.act
    match words.phrasing, extent:
        case "general", "none":
            return msg("you flag nobody, so you catch none of the positives.")
        case "general", "all":
            return msg("you flag everyone, so you catch every positive. Of those you flag, "
                       "{precision} are.", precision=precision)
        case "general", _:
            return msg("you flag {share} of {cases} and catch {recall} of the positives. Of those "
                       "you flag, {precision} are positive.",
                       share=share, cases=cases, recall=recall, precision=precision)
        case "credit", "none":
            return msg("you approve everyone and stop no defaults. Of those you approve, "
                       "{bad_rate} default.", bad_rate=bad_rate)
        case "credit", "all":
            return msg("you decline everyone: no defaults, and no loans.")
        case "credit", _:
            return msg("you decline {share} of {cases} and stop {recall} of defaults. Of those "
                       "you approve, {bad_rate} default.",
                       share=share, cases=cases, recall=recall, bad_rate=bad_rate)
        case "campaign", "none":
            return msg("you contact nobody: no cost, and no sales.")
        case "campaign", "all":
            return msg("you contact everyone and reach every buyer. Of those you contact, "
                       "{precision} buy.", precision=precision)
        case "campaign", _:
            return msg("you contact {share} of {cases} and reach {recall} of the buyers. Of those "
                       "you contact, {precision} buy.",
                       share=share, cases=cases, recall=recall, precision=precision)
        case _, "none":
            return msg("you {act} no {cases}, and so none of the {events}.",
                       act=act, cases=cases, events=events)
    return msg("you {act} {share} of {cases}, and with them {recall} of the {events}. Of those "
               "you {act}, {precision} are {events}.",
               act=act, share=share, cases=cases, recall=recall, events=events, precision=precision)


def ranks(words: Vocabulary, auc: str) -> str:
    match words.phrasing:
        case "general":
            return msg("Pick a positive and a negative at random: the model ranks the positive "
                       "first {auc} of the time, ties counting half.", auc=auc)
        case "credit":
            return msg("Pick a default and a repaid loan at random: the model calls the default "
                       "riskier {auc} of the time, ties counting half.", auc=auc)
        case "campaign":
            return msg("Pick a buyer and a non-buyer at random: the model ranks the buyer first "
                       "{auc} of the time, ties counting half.", auc=auc)
    return msg("Pick one of the {events} and one of the {others} at random: the model ranks the "
               "former first {auc} of the time, ties counting half.",
               events=words.events, others=words.others, auc=auc)
# fmt: on
