"""The bundled samples, and the assumptions that each opens with."""

from dataclasses import dataclass, replace
from pathlib import Path

from cutoff_app.paths import HOME
from metrics_core.base import msg
from metrics_core.intake import read_predictions
from metrics_core.money import CampaignTerms, CreditTerms
from metrics_core.study.plan import Assumptions, Plan, Speech
from metrics_core.study.study import Study


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    file: str
    credit: str
    plan: Plan

    later: str = ""
    """A file of the same kind from a later time."""
    outcomes: str = ""
    """Outcomes for the later file that came later still."""

    @property
    def path(self) -> Path:
        return HOME / "sample_data" / self.file

    def study(self) -> Study:
        return Study(read_predictions(self.path), self.plan)


def _plan(model: str, threshold: float, speech: Speech, assumptions: Assumptions) -> Plan:
    return replace(Plan.at(model, threshold), speech=speech, assumptions=assumptions)


CREDIT = Sample(
    "credit",
    msg("Credit default"),
    "credit_default.csv",
    msg(
        "{source}. Scores are out of fold.",
        source="Yeh (2009), Default of Credit Card Clients, UCI Machine Learning Repository, "
        "doi:10.24432/C55S3H, CC BY 4.0",
    ),
    _plan("boosted", 0.2, Speech("credit", "1"), Assumptions(CreditTerms(0.12, 0.45), True, "TWD")),
)
BANK = Sample(
    "bank",
    msg("Bank marketing"),
    "bank_marketing.csv",
    msg(
        "{source}, less the 5,207 divorced clients. Scores are out of fold.",
        source="Moro, Rita and Cortez (2014), Bank Marketing, UCI Machine Learning Repository, "
        "doi:10.24432/C5K306, CC BY 4.0",
    ),
    _plan(
        "boosted", 0.1, Speech("campaign", "yes"), Assumptions(CampaignTerms(6, 100), True, "EUR")
    ),
    "bank_marketing_later.csv",
)
TRAP = Sample(
    "trap",
    msg("The accuracy trap"),
    "accuracy_trap.csv",
    msg("Made-up loans."),
    _plan(
        "score",
        0.5,
        Speech("credit", "1"),
        Assumptions(CreditTerms(0.02, 0.8, 10_000), True, "USD"),
    ),
)
LOANS = Sample(
    "loans",
    msg("Simulated loans"),
    "simulated_loans.csv",
    msg("The loans are simulated."),
    _plan("pd", 0.2, Speech("credit", "1"), Assumptions(CreditTerms(0.15, 0.6), True, "USD")),
    "simulated_loans_later.csv",
    "simulated_loans_outcomes.csv",
)
SAMPLES = {sample.key: sample for sample in (CREDIT, BANK, TRAP, LOANS)}
