"""Tables about calibration and tiers. The best tier is listed first."""

from collections.abc import Mapping, Sequence

from cutoff_app.tables.grid import INTERVAL, Cell, Grid, Heading, Row, headings
from cutoff_app.words.figures import COUNT, DECIMAL, FINE, PERCENT, TIMES
from cutoff_app.words.grammar import sentence
from cutoff_app.words.tiers import LIGHTS, span
from cutoff_app.words.voice import Wording
from metrics_core.analysis import Calibration, Pricing, Tier, TierPlan
from metrics_core.base import msg
from metrics_core.numeric import Array


def calibration(results: dict[str, Calibration]) -> Grid:
    """One column for each named result."""
    lines = (
        (
            msg("Brier score"),
            "brier",
            FINE,
            msg("Mean squared error: miscalibration − discrimination + uncertainty."),
        ),
        (
            msg("Miscalibration"),
            "miscalibration",
            FINE,
            msg("What recalibrating could remove. 0 is best."),
        ),
        (
            msg("Discrimination"),
            "discrimination",
            FINE,
            msg("What the ranking gains over a flat rate."),
        ),
        (msg("Uncertainty"), "uncertainty", FINE, msg("The Brier score of a flat rate.")),
        (msg("Log loss"), "log_loss", FINE, msg("Punishes confident mistakes. Lower is better.")),
        (msg("Slope"), "slope", DECIMAL, msg("1 is ideal. Under 1, the scores are too extreme.")),
        (msg("Intercept"), "intercept", DECIMAL, msg("0 is ideal. Under 0, they are too high.")),
    )
    rows = [
        Row([name, *(style(getattr(result, field)) for result in results.values()), meaning])
        for name, field, style, meaning in lines
    ]
    return Grid(msg("Calibration"), headings(msg("Figure"), *results, msg("Meaning")), rows)


def tiers(
    wording: Wording,
    plan: TierPlan,
    table: Sequence[Tier],
    *,
    judged: bool,
    smallest: float = 0,
    treated: Mapping[str, Array] | None = None,
) -> Grid:
    """`judged` adds the columns that need probabilities. A tier under `smallest` shows no rates.

    `treated` adds the share of each tier that the policy sends each way.
    """
    treated = treated or {}
    ways = [
        k for k in ("reviewed_share", wording.key(f"{wording.words.bold}_share")) if k in treated
    ]
    is_campaign = wording.trade == "campaign"
    observed = (
        wording.words.names["precision"]
        if wording.words.phrasing == "campaign"
        else msg("Observed")
    )
    top = [
        *headings(
            tier=msg("Tier"),
            scores=msg("Scores"),
            cases=sentence(wording.words.cases),
            share=msg("Share"),
        ),
        *(Heading(wording.name(key), msg("under the policy"), key) for key in ways),
        *headings(predicted=msg("Predicted")) * judged,
        Heading(observed, INTERVAL, "observed"),
        *headings(lift=msg("Lift"), gain=msg("Cumulative gain")) * is_campaign,
        *headings(test=msg("Jeffreys test")) * judged,
    ]
    rows = []
    for place, (offer, tier) in enumerate(zip(plan.offers, table, strict=True)):
        found: list[Cell] = [*[PERCENT(tier.predicted)] * judged, PERCENT(tier.observed)]
        found += [TIMES(tier.lift), PERCENT(tier.gain)] * is_campaign + [
            LIGHTS[tier.light()]
        ] * judged
        if not tier.cases or tier.raw_cases < smallest:
            found = [
                msg("too few to show") if tier.cases else msg("empty tier"),
                *["–"] * (len(found) - 1),
            ]
        about: list[Cell] = [offer.name, span(tier.low, tier.high)]
        about += [COUNT(tier.cases), PERCENT(tier.share)]
        about += [PERCENT(float(treated[key][place])) for key in ways]
        rows.append(Row([*about, *found], offer.note))
    return Grid(msg("Tiers"), top, [rows[i] for i in wording.tier_order(len(rows))])


def pricing(wording: Wording, plan: TierPlan, result: Pricing) -> Grid:
    money = wording.style("profit")
    top = headings(
        tier=msg("Tier"),
        exposure=msg("Exposure"),
        risk=msg("Risk by amount"),
        expected_loss=msg("Expected loss"),
        break_even=msg("Break-even margin"),
        margin=msg("Margin"),
        lent=sentence(wording.words.left) if wording.trade == "credit" else msg("Approved"),
        gain=msg("Added by its margin"),
    )
    rows = []
    for offer, price in zip(plan.offers, result.prices, strict=True):
        losses = [money(price.exposure), PERCENT(price.risk), money(price.expected_loss)]
        margins = [PERCENT(price.break_even_margin), PERCENT(price.margin)]
        profits = [money(price.lent), money.with_sign()(price.gain)]
        rows.append(Row([offer.name, *losses, *margins, *profits]))
    rows = [rows[i] for i in wording.tier_order(len(rows))]
    return Grid(msg("Tier prices"), top, rows)
