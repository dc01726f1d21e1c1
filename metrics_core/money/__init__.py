"""What a matrix is worth: payoffs, a business's own terms, and all that can be aimed at."""

from metrics_core.money.measures import (
    DRAWN,
    MEASURES,
    MONEY,
    VOLUMES,
    better_sign,
    can_measure,
    check_measure,
    drawing_table,
    estimate,
    estimates,
    interval,
    may_show,
    measure,
    threshold_table,
)
from metrics_core.money.payoff import (
    NOTHING,
    Payoff,
    break_even_probability,
    check_payoff,
    mean_amount,
    pay_moment,
    payoff_findings,
    profit,
    profit_error,
    profit_estimates,
    squared_pay,
)
from metrics_core.money.review import SHARES, ZONES, Review, Reviewed, Zone, added, volume, zone
from metrics_core.money.terms import (
    CampaignTerms,
    CellTerms,
    CreditTerms,
    FraudTerms,
    Lever,
    Product,
    RetentionTerms,
    ScreeningTerms,
    Terms,
    is_cost,
)
