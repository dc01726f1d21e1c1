"""What a matrix is worth: payoffs, a business's own terms, and all that can be aimed at."""

from metrics_core.money.blanks import may_show
from metrics_core.money.measures import (
    MEASURES,
    MONEY,
    VOLUMES,
    better_sign,
    check_measure,
    estimate,
    estimates,
    interval,
    measure,
)
from metrics_core.money.payoff import (
    NOTHING,
    Payoff,
    break_even_probability,
    check_amounts,
    mean_amount,
    pay_moment,
    payoff_findings,
    profit,
    profit_error,
    squared_pay,
)
from metrics_core.money.review import SHARES, ZONES, Review, Reviewed, Zone, added, volume, zone
from metrics_core.money.table import DRAWN, drawing_table, threshold_table
from metrics_core.money.terms import CampaignTerms, CellTerms, CreditTerms, Terms
from metrics_core.money.uncertainty import profit_estimates

__all__ = [
    "DRAWN",
    "MEASURES",
    "MONEY",
    "NOTHING",
    "SHARES",
    "VOLUMES",
    "ZONES",
    "CampaignTerms",
    "CellTerms",
    "CreditTerms",
    "Payoff",
    "Review",
    "Reviewed",
    "Terms",
    "Zone",
    "added",
    "better_sign",
    "break_even_probability",
    "check_amounts",
    "check_measure",
    "drawing_table",
    "estimate",
    "estimates",
    "interval",
    "may_show",
    "mean_amount",
    "measure",
    "pay_moment",
    "payoff_findings",
    "profit",
    "profit_error",
    "profit_estimates",
    "squared_pay",
    "threshold_table",
    "volume",
    "zone",
]
