"""The stored form of a decision, as docs/decision-file.md describes it.

These models are the format, and nothing else is. A change to them raises `FORMAT_VERSION` and adds
a step to migrations.py. The classes that the engine works with can be renamed freely.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

_INFINITIES = {"Infinity": float("inf"), "-Infinity": float("-inf")}
Cutoff = Annotated[
    float, BeforeValidator(lambda x: _INFINITIES.get(x, x) if isinstance(x, str) else x)
]
"""JSON has no infinity, so a cutoff beyond every score is stored as a word."""
Direction = Literal["higher", "lower"]
Period = Literal["day", "week", "month", "quarter"]


class Stored(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        ser_json_inf_nan="strings",
        from_attributes=True,
        defer_build=True,
        serialize_by_alias=True,
    )


class Cells(Stored):
    tp: float
    fp: float
    fn: float
    tn: float


class CampaignMoney(Stored):
    cost: float
    margin: float
    cost_share: float = 0
    margin_share: float = 0
    kind: Literal["campaign"]


class CreditMoney(Stored):
    margin: float
    loss: float
    amount: float | None = None
    kind: Literal["credit"]


class GeneralMoney(Stored):
    fixed: Cells
    per_amount: Cells
    kind: Literal["general"]


Money = Annotated[CampaignMoney | CreditMoney | GeneralMoney, Field(discriminator="kind")]


class Limit(Stored):
    key: str
    comparison: Literal[">=", "<=", ">", "<"]
    bound: float
    per: Period | None = None


class Goal(Stored):
    aim: str | None = None
    limits: tuple[Limit, ...] = ()
    safe: bool = False


class Review(Stored):
    cost: float
    catch: float
    false_alarm: float


class GroupRule(Stored):
    value: str
    threshold: Cutoff
    review_threshold: Cutoff | None = None


class Rule(Stored):
    model: str
    threshold: Cutoff
    review_threshold: Cutoff | None = None
    by: str | None = None
    groups: tuple[GroupRule, ...] = ()


class Pin(Rule):
    name: str


class Offer(Stored):
    name: str
    note: str = ""
    margin: float | None = None
    id: int


class Tiers(Stored):
    edges: tuple[float, ...]
    offers: tuple[Offer, ...]


class ModelRule(Rule):
    tiers: Tiers | None = None


class Logistic(Stored):
    intercept: float
    slope: float
    on_log_odds: bool
    method: Literal["logistic"]


class Isotonic(Stored):
    edges: tuple[float, ...]
    probabilities: tuple[float, ...]
    method: Literal["isotonic"]


class Recalibration(Stored):
    source: str
    about: str
    mapping: Annotated[Logistic | Isotonic, Field(discriminator="method")]


class Nouns(Stored):
    cases: str = ""
    events: str = ""
    others: str = ""
    act: str = ""
    leave: str = ""
    review: str = ""


class Grouping(Stored):
    column: str
    is_code: bool | None = None
    edges: tuple[float, ...] = ()


class View(Stored):
    dismissed: tuple[str, ...] = ()
    step: float | None = None
    group: str | None = None
    tier_method: Literal["suggested", "equal", "typed"] | None = None
    tier_count: int | None = None
    challenger: str | None = None
    basis: Literal["volume", "recall", "bad_rate", "best"] = "volume"
    segment: str | None = None
    reference: str | None = None
    segment_figure: str | None = None
    groupings: tuple[Grouping, ...] = ()
    period: Period | None = None
    limits_period: Period | None = None


class Notes(Stored):
    title: str = ""
    owner: str = ""
    reasons: str = ""
    review_date: date | None = None


class Plan(ModelRule):
    other_models: tuple[ModelRule, ...] = ()
    trade: Literal["general", "credit", "campaign"] = Field("general", alias="wording")
    event: str | None = None
    nouns: Nouns = Field(default_factory=Nouns)
    money: Money | None = None
    money_is_assumed: bool = False
    other_money: tuple[Money, ...] = ()
    currency: str = ""
    volume: float | None = None
    goal: Goal = Field(default_factory=Goal)
    review: Review | None = None
    today: Pin | None = None
    pinned: tuple[Pin, ...] = ()
    recalibrations: tuple[Recalibration, ...] = ()
    view: View = Field(default_factory=View)
    sections: tuple[Literal["tiers", "comparison", "segments"], ...] = ()
    notes: Notes = Field(default_factory=Notes)


class Score(Stored):
    column: str
    direction: Direction = "higher"
    form: Literal["plain", "percent", "vector", "confidence", "class", "logits"] | None = None
    element: int | None = None
    predicted: str | None = None
    about: str | None = None
    against: str | None = None
    source: str | None = None
    model: str | None = None
    codes: tuple[float, ...] = ()


class Condition(Stored):
    column: str
    comparison: Literal["=", "!=", ">=", "<=", ">", "<"]
    values: tuple[str, ...]


class Roles(Stored):
    label: str | None = None
    positive: str | None = None
    negative: str | None = None
    scores: tuple[Score, ...] = ()
    direction: Direction = "higher"
    percent: bool = False
    id: str | None = None
    amount: str | None = None
    segments: tuple[str, ...] | None = None
    weight: str | None = None
    count: str | None = None
    prevalence: float | None = None
    where: tuple[Condition, ...] = ()
    prove_on: tuple[Condition, ...] | None = None
    all_rows: bool = False
    model_column: str | None = None
    date: str | None = None
    split: str | None = None
    training: tuple[str, ...] | None = None
    strays: tuple[str, ...] = ()


class Reading(Stored):
    encoding: str | None = None
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    sheets: tuple[tuple[str, str], ...] = ()


class Estimate(Stored):
    value: float
    low: float
    high: float


class DriftBins(Stored):
    edges: tuple[float, ...]
    shares: tuple[float, ...]
    event_rates: tuple[float, ...]
    size: float


class Steps(Stored):
    edges: tuple[float, ...]
    rates: tuple[float, ...]
    sizes: tuple[float, ...]
    amount_rates: tuple[float, ...] = ()
    amount_sizes: tuple[float, ...] = ()


class Promise(Stored):
    cases: float
    aim: str
    figures: dict[str, Estimate]
    drift: DriftBins
    tier_shares: tuple[float, ...] = ()
    proof_rows: int = 0
    steps: tuple[Steps, ...] = ()


class Fingerprint(Stored):
    file: str
    rows: int
    positives: float
    precision: Literal["float32", "float64"]
    decimals: int | None
    is_probability: bool
    digest: str
    range: tuple[float, float] | None = None


class Filter(Stored):
    condition: Condition
    numbers: tuple[float, ...] = ()
    spellings: tuple[str, ...] = ()
    replacements: tuple[tuple[str, str], ...] | None = None


class Storage(Stored):
    headers: tuple[tuple[str, str], ...] = ()
    taken: tuple[str, ...] = ()
    booleans: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    no_answers: tuple[str, ...] = ()
    cells: Literal["numbers", "percent", "text"] = "numbers"
    decimal_comma: bool = False
    model_column: str | None = None
    filters: tuple[Filter, ...] = ()


class Decision(Stored):
    format_version: int
    plan: Plan
    roles: Roles
    reading: Reading
    promise: Promise
    data: Fingerprint
    storage: Storage = Field(default_factory=Storage)
