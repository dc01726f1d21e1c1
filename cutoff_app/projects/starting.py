"""The samples, and how a project begins: from one, from files, or from a saved decision."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter

from cutoff_app.paths import HOME
from cutoff_app.projects.cache import Reader
from cutoff_app.projects.edits import Draft, edit_of
from cutoff_app.projects.project import File, Inputs, Project
from cutoff_app.projects.workspace import Workspace
from metrics_core.base import Trade, msg
from metrics_core.choice import Policy
from metrics_core.decision import ModelPlan, Plan, StoredPlan, loaded_plan
from metrics_core.intake import IN_HOLDOUT_FILE, Predictions, Reading, Roles
from metrics_core.money import (
    CampaignTerms,
    CreditTerms,
    FraudTerms,
    RetentionTerms,
    ScreeningTerms,
    Terms,
)
from metrics_core.study import Cache, Decision, Study

OPEN_VARIABLE = "CUTOFF_OPEN"


@dataclass(frozen=True)
class Sample:
    """A file that comes with Cutoff, and the plan that it opens with."""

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

    def study(self, predictions: Predictions, cached: Cache) -> Study:
        """Its predictions as it opens."""
        study = Study(predictions, self.plan, cached)
        return study.following() if self.plan.follows else study


def _plan(
    model: str, trade: Trade, event: str, money: Terms, currency: str, cutoff: float | None = None
) -> Plan:
    """A sample's money is made up, and its pages say so. With no cutoff, it takes the best."""
    own = ModelPlan(model, Policy.at(cutoff or 0.0), follows=cutoff is None)
    return Plan(model, (own,), trade, event, money=money, money_is_assumed=True, currency=currency)


CREDIT = Sample(
    "credit",
    msg("Credit default"),
    "credit_default.csv",
    msg(
        "{source}. Scores are out of fold.",
        source="Yeh (2009), Default of Credit Card Clients, UCI Machine Learning Repository, "
        "doi:10.24432/C55S3H, CC BY 4.0",
    ),
    _plan("boosted", "credit", "1", CreditTerms(0.12, 0.45), "TWD"),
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
    _plan("boosted", "campaign", "yes", CampaignTerms(6, 100), "EUR"),
    "bank_marketing_later.csv",
)
TRAP = Sample(
    "trap",
    msg("The accuracy trap"),
    "accuracy_trap.csv",
    msg("Made-up loans."),
    _plan("score", "credit", "1", CreditTerms(0.02, 0.8, 10_000), "USD", cutoff=0.5),
)
LOANS = Sample(
    "loans",
    msg("Simulated loans"),
    "simulated_loans.csv",
    msg("The loans are simulated."),
    _plan("pd", "credit", "1", CreditTerms(0.15, 0.6), "USD"),
    "simulated_loans_later.csv",
    "simulated_loans_outcomes.csv",
)
CHURN = Sample(
    "churn",
    msg("Simulated churn"),
    "simulated_churn.csv",
    msg("The customers are simulated."),
    _plan("score", "retention", "1", RetentionTerms(600, 50, 0.3), "USD"),
)
FRAUD = Sample(
    "fraud",
    msg("Simulated fraud"),
    "simulated_fraud.csv",
    msg("The transactions are simulated."),
    _plan("score", "fraud", "1", FraudTerms(1, 15, by_amount=True), "USD"),
)
SCREENING = Sample(
    "screening",
    msg("Simulated screening"),
    "simulated_screening.csv",
    msg("The patients are simulated."),
    _plan("risk", "screening", "1", ScreeningTerms(9), ""),
)
SAMPLES = {one.key: one for one in (CREDIT, BANK, CHURN, FRAUD, SCREENING, TRAP, LOANS)}


@dataclass(frozen=True)
class Opening:
    """The files that the app is started on. Only the environment can name them."""

    paths: tuple[str, ...]
    roles: Roles
    reading: Reading
    plan: StoredPlan | None = None
    """The rule and the money to start with."""

    def to_json(self) -> str:
        """The value for `OPEN_VARIABLE`."""
        return json.dumps(TypeAdapter(Opening).dump_python(self, mode="json"))

    @classmethod
    def from_environment(cls) -> "Opening | None":
        """None if the app was started on no file."""
        text = os.environ.get(OPEN_VARIABLE)
        return TypeAdapter(cls).validate_python(json.loads(text)) if text else None


def from_files(inputs: Inputs, reader: Reader, plan: StoredPlan | None = None) -> Project:
    """A new project, with the plan that the files suggest unless one is given."""
    predictions = reader.loaded(inputs).predictions
    first = loaded_plan(plan) if plan else Study.open(predictions).plan
    return Project(inputs, predictions.roles, first)


def from_sample(sample: Sample, workspace: Workspace, reader: Reader) -> Project:
    """A new project on a sample, with the sample's own plan."""
    inputs = Inputs((workspace.local_file(sample.path),))
    loaded = reader.loaded(inputs)
    study = sample.study(loaded.predictions, loaded.cached)
    return Project(inputs, loaded.predictions.roles, study.plan, sample.key)


def decision_in(file: File, reader: Reader) -> Decision:
    """The decision that a file holds. Raises `InputError` if it is damaged."""
    return Decision.from_bytes(reader.fetch(file), file.name)


def from_decision(decision: Decision, inputs: Inputs, reader: Reader) -> tuple[Project, list[str]]:
    """A project with a decision's choices, and how these files differ from the decision's own."""
    if IN_HOLDOUT_FILE not in (decision.roles.prove_on or ()):
        inputs = replace(inputs, proof=())
    elif len(inputs.files) > 1:
        later = tuple(f for f in inputs.files if f.name == decision.data.file.split(" + ")[-1])
        first = tuple(file for file in inputs.files if file not in later)
        inputs = replace(inputs, files=first, proof=later) if first and later else inputs
    reading = decision.reading_for(inputs.files[0].name, inputs.reading)
    inputs = replace(inputs, reading=reading, roles=decision.roles)
    study, differences = Study.of_decision(decision, reader.table(inputs))
    roles = study.predictions.roles
    return Project(replace(inputs, roles=roles), roles, study.plan), differences


@edit_of("")
def restore(draft: Draft, decision: Decision) -> Project:
    """Put a saved decision's choices in place of the project's own."""
    new, _ = from_decision(decision, draft.project.inputs, draft.reader)
    return replace(draft.project, inputs=new.inputs, roles=new.roles, plan=new.plan, loaded=None)
