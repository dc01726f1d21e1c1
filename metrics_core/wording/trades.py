"""The trades. Each is one record of words, questions and leading figures."""

from collections.abc import Callable
from dataclasses import dataclass

from metrics_core.base import Noun, Trade, msg, msg_in
from metrics_core.money import (
    CampaignTerms,
    CellTerms,
    CreditTerms,
    FraudTerms,
    RetentionTerms,
    ScreeningTerms,
    Terms,
)
from metrics_core.sweep import Cells
from metrics_core.wording.vocabulary import Vocabulary


@dataclass(frozen=True)
class TradeRecord:
    """All that sets one trade apart. Its keys take the event as the positive class."""

    title: str
    words: Vocabulary
    event: str
    """One of them, such as "a default"."""
    terms: Callable[[bool], Terms]
    """What it asks, with placeholders for figures, given whether the file has amounts."""
    limits: tuple[str, ...]
    """The usual ones, which are offered first."""
    leads: tuple[str, ...]
    """The figures that Today and Proposed are compared on, besides the profit."""
    first_limits: tuple[str, ...] = ()
    """Any that it asks for beside its terms."""
    asks_prevalence: bool = False
    """It then gives predictive values and a decision curve, in place of a stress."""
    cards: tuple[str, ...] = ("precision", "recall", "specificity", "f1", "accuracy")
    """The metrics that follow the slider."""


_GENERAL = Vocabulary(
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
        "fpr": msg("False-positive rate"),
        "fnr": msg("Positives missed"),
        "false_omission_rate": msg("Positives among the passed"),
        "false_discovery_rate": msg("Flags that are wrong"),
        "flagged_share": msg("Share flagged"),
        "passed_share": msg("Share passed"),
        "event_rate": msg("Event rate"),
    },
)
_CREDIT = Vocabulary(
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
_CAMPAIGN = Vocabulary(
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
_RETENTION = Vocabulary(
    cases=Noun(msg_in("noun", "customers"), "customer"),
    events=Noun(msg_in("noun", "leavers"), "leaver"),
    others=Noun(msg_in("noun", "stayers"), "stayer"),
    classes=(msg_in("customer", "Left"), msg("Stayed")),
    act=msg_in("verb", "target"),
    acts=msg_in("verb", "targets"),
    acting=msg_in("verb", "targeting"),
    acted=msg_in("verb", "targeted"),
    leave=msg_in("verb", "skip"),
    leaving=msg_in("verb", "skipping"),
    left=msg_in("verb", "skipped"),
    catches=msg_in("verb", "reaches"),
    likelier=msg("likelier to leave"),
    favourable="flagged_share",
    caveat=msg(
        "This data shows who leaves, and not whom an offer keeps. Only a group left without an "
        "offer at random can show that share."
    ),
    names={
        "tp": msg("Leavers reached"),
        "fp": msg("Offers wasted"),
        "fn": msg("Leavers missed"),
        "tn": msg("Stayers skipped"),
        "flagged": msg("Offers"),
        "passed": msg("Skipped"),
        "precision": msg("Offers that go to leavers"),
        "recall": msg("Share of leavers reached"),
        "specificity": msg("Share of stayers skipped"),
        "npv": msg("Skipped who stay"),
        "fpr": msg("Stayers targeted"),
        "fnr": msg("Share of leavers missed"),
        "false_omission_rate": msg("Churn among the skipped"),
        "false_discovery_rate": msg("Share of offers wasted"),
        "flagged_share": msg("Share targeted"),
        "passed_share": msg("Share skipped"),
        "event_rate": msg("Churn rate"),
    },
)
_FRAUD = Vocabulary(
    cases=Noun(msg_in("noun", "transactions"), "transaction"),
    events=Noun(msg_in("noun", "frauds"), "fraud"),
    others=Noun(msg_in("noun", "genuine transactions"), "genuine transaction"),
    classes=(msg("Fraud"), msg("Genuine")),
    act=msg_in("verb", "block"),
    acts=msg_in("verb", "blocks"),
    acting=msg_in("verb", "blocking"),
    acted=msg_in("verb", "blocked"),
    leave=msg_in("verb", "allow"),
    leaving=msg_in("verb", "allowing"),
    left=msg_in("verb", "allowed"),
    catches=msg_in("verb", "catches"),
    likelier=msg("likelier to be fraud"),
    caveat=msg(
        "Fraud that nobody reported counts here as genuine, and fraudsters adapt to a rule. Check "
        "it again on later cases."
    ),
    names={
        "tp": msg("Frauds caught"),
        "fp": msg("False alarms"),
        "fn": msg("Frauds missed"),
        "tn": msg("Genuine allowed"),
        "flagged": msg("Alerts"),
        "passed": msg("Allowed"),
        "precision": msg("Alerts that are fraud"),
        "recall": msg("Share of frauds caught"),
        "specificity": msg("Share of genuine allowed"),
        "npv": msg("Allowed that are genuine"),
        "fpr": msg("False-positive rate"),
        "fnr": msg("Share of frauds missed"),
        "false_omission_rate": msg("Fraud among the allowed"),
        "false_discovery_rate": msg("Alerts that are false"),
        "flagged_share": msg("Alert rate"),
        "passed_share": msg("Share allowed"),
        "event_rate": msg("Fraud rate"),
    },
)
_SCREENING = Vocabulary(
    cases=Noun(msg_in("noun", "patients"), "patient"),
    events=Noun(msg_in("noun", "true cases"), "true case"),
    others=Noun(msg_in("noun", "non-cases"), "non-case"),
    classes=(msg("True case"), msg("Non-case")),
    act=msg_in("verb", "refer"),
    acts=msg_in("verb", "refers"),
    acting=msg_in("verb", "referring"),
    acted=msg_in("verb", "referred"),
    leave=msg_in("verb", "clear"),
    leaving=msg_in("verb", "clearing"),
    left=msg_in("verb", "cleared"),
    catches=msg_in("verb", "finds"),
    likelier=msg("likelier to be a true case"),
    caveat=msg(
        "These figures hold only for patients like those in this data. PPV, NPV and net benefit "
        "change with the prevalence."
    ),
    names={
        "tp": msg("Cases found"),
        "fp": msg("Needless work-ups"),
        "fn": msg("Cases missed"),
        "tn": msg("Rightly cleared"),
        "flagged": msg("Referred"),
        "passed": msg("Cleared"),
        "precision": msg("PPV"),
        "recall": msg("Sensitivity"),
        "specificity": msg("Specificity"),
        "npv": msg("NPV"),
        "fpr": msg("1 − specificity"),
        "fnr": msg("1 − sensitivity"),
        "false_omission_rate": msg("Cases among the cleared"),
        "false_discovery_rate": msg("Referrals that are needless"),
        "flagged_share": msg("Referral rate"),
        "passed_share": msg("Share cleared"),
        "event_rate": msg("Prevalence"),
    },
    is_technical=True,
)

TRADES: dict[Trade, TradeRecord] = {
    "credit": TradeRecord(
        msg_in("trade", "Lending"),
        _CREDIT,
        msg("a default"),
        lambda has_amounts: CreditTerms(0.1, 0.6, None if has_amounts else 10_000.0),
        limits=("false_omission_rate", "passed_share", "recall"),
        leads=("passed", "fn"),
    ),
    "campaign": TradeRecord(
        msg_in("trade", "Campaign"),
        _CAMPAIGN,
        msg("a sale"),
        lambda _: CampaignTerms(5, 100),
        limits=("flagged", "budget", "precision"),
        leads=("flagged", "tp", "lift"),
    ),
    "retention": TradeRecord(
        msg_in("trade", "Retention"),
        _RETENTION,
        msg("a leaver"),
        lambda _: RetentionTerms(500, 40, 0.3),
        limits=("flagged", "budget", "recall"),
        leads=("flagged", "tp", "kept", "fp"),
    ),
    "fraud": TradeRecord(
        msg_in("trade", "Fraud"),
        _FRAUD,
        msg("a fraud"),
        lambda has_amounts: FraudTerms(1 if has_amounts else 200, 10, has_amounts),
        limits=("fpr", "flagged", "recall"),
        leads=("value_caught", "tp", "flagged_per_period", "fp", "fpr"),
    ),
    "screening": TradeRecord(
        msg_in("trade", "Screening"),
        _SCREENING,
        msg("a true case"),
        lambda _: ScreeningTerms(9),
        limits=("specificity", "precision", "flagged_share"),
        leads=("recall", "specificity", "tp", "fp"),
        first_limits=("recall",),
        asks_prevalence=True,
        cards=("recall", "specificity", "precision", "npv", "accuracy"),
    ),
    "general": TradeRecord(
        msg_in("trade", "General"),
        _GENERAL,
        msg("positive"),
        lambda _: CellTerms(Cells(90.0, -10.0, 0.0, 0.0)),
        limits=("flagged", "recall", "precision", "fpr"),
        leads=("flagged", "tp", "fp"),
    ),
}
TRADE_TITLES = {trade: one.title for trade, one in TRADES.items()}
