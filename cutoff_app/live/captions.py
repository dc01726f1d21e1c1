"""What Present says: for each scene a name, a title that states its point, and a note under it."""

from cutoff_app.views.policy import rule
from cutoff_app.views.threshold import baseline_name, ranks
from metrics_core.base import msg, msg_in, plural, together
from metrics_core.choice import Option
from metrics_core.numeric import Estimate
from metrics_core.study import Holdout
from metrics_core.wording import Wording, count, decimal, percent, roughly

ANSWER = msg_in("scene", "The recommendation")
PROPOSAL = msg_in("scene", "The proposal")
CASES = msg_in("scene", "The cases")
NOTHING = msg_in("scene", "Doing nothing")
SCORE = msg_in("scene", "The score")
LINE = msg_in("scene", "The line")
PREDICTIONS = msg_in("scene", "The predictions")
CURVE = msg_in("scene", "The curve")
MONEY = msg_in("scene", "The money")
CHOICE = msg_in("scene", "The choice")
EVIDENCE = msg_in("scene", "The proof")
PAIR_VERDICTS = {1.0: msg("Right way round"), 0.0: msg("Wrong way round"), 0.5: msg("A tie")}
_LOPSIDED = 0.7


# fmt: off
def cases_title(wording: Wording, dots: int, events: int, event_rate: float) -> str:
    """How many of the dots are events."""
    words, total = wording.words, count(dots)
    if 0 < event_rate * dots < 0.9:
        return msg("Only {share} of {cases} are {events}: less than one dot in {total}.",
                   share=percent(event_rate), cases=words.cases, events=words.events, total=total)
    if words.phrasing == "credit":
        return plural("Of every {total} {cases}, {n:,} defaults.",
                      "Of every {total} {cases}, {n:,} default.",
                      events, total=total, cases=words.cases)
    if words.phrasing == "campaign":
        return plural("Of every {total} {cases}, {n:,} buys.",
                      "Of every {total} {cases}, {n:,} buy.",
                      events, total=total, cases=words.cases)
    return plural("Of every {total} {cases}, {n:,} is among the {events}.",
                  "Of every {total} {cases}, {n:,} are {events}.",
                  events, total=total, cases=words.cases, events=words.events)


def cases_note(wording: Wording, dots: int, total: float) -> str:
    """How many cases a dot stands for."""
    cases = wording.words.cases
    if round(total / dots, 1) == 1:
        scale = msg("Each dot is one of the {cases} in this data.", cases=cases)
    else:
        scale = msg("Each dot stands for about {each} of the {total} {cases} in this data.",
                    each=count(roughly(total / dots)), total=count(total), cases=cases)
    return together([scale, msg("We know how they turned out, so we can try any rule on them.")])


def enlarged_note(wording: Wording, event_rate: float) -> str:
    """That the rarer class has more dots than its share."""
    rare = wording.words.events if event_rate <= 0.5 else wording.words.others
    return msg("The {rare} have more than their share of dots here, so that they can be seen.",
               rare=rare)


def nothing_title(wording: Wording, event_rate: float, accuracy: float) -> str:
    """The accuracy that needs no model."""
    return msg("With no model at all, “{rule}” is right {accuracy} of the time.",
               rule=baseline_name(wording, event_rate), accuracy=percent(accuracy))


def nothing_note(rare: str, common: str, accuracy: float) -> str:
    """Why that accuracy is worth little. `rare` and `common` name the classes."""
    wrong = msg("It is wrong about every one of the {rare}.", rare=rare)
    if accuracy < _LOPSIDED:
        return together([wrong, msg("Any model must do better than this.")])
    why = msg("Accuracy mostly counts the many {common}, so alone it proves nothing.",
              common=common)
    return together([wrong, why])


def score_title(wording: Wording) -> str:
    """Which way the scores run."""
    if wording.risk == "higher":
        return msg("The model gives each a score. Higher means {likelier}.",
                   likelier=wording.words.likelier)
    return msg("The model gives each a score. Lower means {likelier}.",
               likelier=wording.words.likelier)


def score_note(wording: Wording, auc: Estimate) -> str:
    """How well the scores part the classes."""
    events, others = wording.words.events, wording.words.others
    if auc.value == 1:
        return msg("Here one line can part all the {events} from all the {others}.",
                   events=events, others=others)
    if auc.low > 0.5:
        return msg("The {events} lean one way and the {others} the other. But they overlap, so any "
                   "line makes some mistakes.", events=events, others=others)
    if auc.high < 0.5:
        return msg("Yet the {events} lean the other way. Check which way the scores run.",
                   events=events)
    return msg("This data does not show that the scores tell {events} from {others} any better "
               "than chance.", events=events, others=others)


def curve_title(wording: Wording) -> str:
    """How the ROC curve is drawn."""
    words = wording.words
    return msg("Sweep the line: go up for {events}, and right for {others}.",
               events=words.events, others=words.others)


def curve_note(auc: float) -> str:
    """What the curve and its area show."""
    return msg("That draws the ROC curve. The sooner it climbs, the better the model. The area "
               "under it is the AUC: {auc}.", auc=auc_text(auc))


def auc_text(auc: float) -> str:
    """With two decimals, or three where it would round to 0 or 1."""
    return decimal(auc, 2 if 0.01 < auc < 0.99 else 3)


def pairs_title(auc: float) -> str:
    """The AUC as a share of pairs."""
    return msg("An AUC of {auc} means: {share} of pairs come out the right way round.",
               auc=auc_text(auc), share=_auc_share(auc))


def pairs_note(wording: Wording, auc: float) -> str:
    """What such a pair is, in the trade's words."""
    return ranks(wording.words, _auc_share(auc))


def _auc_share(auc: float) -> str:
    return percent(auc, 0 if 0.01 < auc < 0.99 else 1)


def money_title(wording: Wording, profit: str, gap: str, sign: int) -> str:
    """`gap` is the size of the difference from picking at random, and comes written."""
    blanks = {"name": wording.in_sentence("profit"), "profit": profit}
    if sign > 0:
        return msg("On these rows the rule’s {name} is {profit}: {gap} more than picking as many "
                   "at random.", gap=gap, **blanks)
    if sign < 0:
        return msg("On these rows the rule’s {name} is {profit}: {gap} less than picking as many "
                   "at random.", gap=gap, **blanks)
    return msg("On these rows the rule’s {name} is {profit}, the same as with no model.", **blanks)


def choice_title(wording: Wording, proposed: Option, *, has_scores: bool) -> str:
    """The proposed rule."""
    if not has_scores:
        return msg("Proposed: follow the model.")
    return msg("Proposed: {rule}.", rule=rule(wording, proposed.pin.policy))


def holdout_title(wording: Wording, holdout: Holdout) -> str:
    """How the rule did on the held-out rows."""
    cases = wording.words.cases
    if holdout.verdict < 0:
        return msg("On {cases} held out of the choice, the rule falls short.", cases=cases)
    if holdout.broken:
        return msg("On {cases} held out of the choice, the rule breaks a limit.", cases=cases)
    if holdout.verdict > 0:
        return msg("On {cases} held out of the choice, the rule does better still.", cases=cases)
    return msg("On {cases} held out of the choice, no shortfall stands out from noise.",
               cases=cases)


def tiers_note(wording: Wording) -> str:
    """What the tiers' bars show."""
    return msg("The {cases} are sorted into tiers by score alone. The bars show what then "
               "happened, with 95% intervals.", cases=wording.words.cases)
# fmt: on
