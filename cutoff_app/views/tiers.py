"""Risk tiers: whether the probabilities hold, how each tier turned out, and what it is charged."""

import math
from collections.abc import Sequence
from functools import reduce

import plotly.graph_objects as go

from cutoff_app.theme.palette import ACCENT, EVENT, NEUTRAL, faded, model_colour
from cutoff_app.views.charts import add_guide, add_line, canvas, literal, rate_axis
from cutoff_app.views.data import restated_notes
from cutoff_app.views.policy import volume_note
from cutoff_app.views.section import (
    INTERVAL,
    Axis,
    Cell,
    Chart,
    Grid,
    Heading,
    Notice,
    Plot,
    Row,
    Section,
    Series,
    headings,
)
from metrics_core.analysis import (
    Calibration,
    Mark,
    Neighbours,
    Pricing,
    Tier,
    TierPlan,
    TierVerdict,
)
from metrics_core.base import msg, quoted, together
from metrics_core.numeric import Estimate
from metrics_core.study import Scenario, TierResult
from metrics_core.sweep import Sweep
from metrics_core.wording import (
    COUNT,
    DECIMAL,
    FINE,
    PERCENT,
    TIMES,
    Wording,
    count,
    decimal,
    joined,
    lowered,
    percent,
    roughly,
    score,
    sentence,
    span,
    within_noise,
)

_MARKS: dict[Mark, str] = {
    "understated": msg("▲ Understated"),
    "consistent": msg("● Consistent"),
    "overstated": msg("▼ Overstated"),
    "off in part": msg("◆ Off in part"),
    "too few": msg("○ Too few"),
}
_FIGURES = {
    "brier": (
        msg("Brier score"),
        msg("Mean squared error: miscalibration − discrimination + uncertainty."),
    ),
    "miscalibration": (msg("Miscalibration"), msg("What recalibrating could remove. 0 is best.")),
    "discrimination": (msg("Discrimination"), msg("What the ranking gains over a flat rate.")),
    "uncertainty": (msg("Uncertainty"), msg("The Brier score of a flat rate.")),
    "log_loss": (msg("Log loss"), msg("Punishes confident mistakes. Lower is better.")),
    "slope": (msg("Slope"), msg("1 is ideal. Under 1, the scores are too extreme.")),
    "intercept": (msg("Intercept"), msg("0 is ideal. Under 0, they are too high.")),
}
_JEFFREYS = msg(
    "A tier’s verdict is the Jeffreys test of whether its prediction fits its outcomes. It allows "
    "for the number of tiers, so a prediction just outside its interval can still be consistent."
)
_MOVED = msg(
    "An edge lies within a few cases of another cut. So that those cannot be singled out, their "
    "outcomes count in the next tier."
)


def sections(result: TierResult) -> list[Section]:
    """What `cutoff tiers` says."""
    return [calibration_section(result), tiers_section(result), figures_section(result)]


# The probabilities


def calibration_section(result: TierResult) -> Section:
    """Whether the probabilities hold. A private result gives the verdict, and names no score."""
    found = result.calibration
    if result.is_private:
        return Section("calibration", conclusion=_trust_verdict(result, found) if found else "")
    if not found:
        return Section("calibration", conclusion=_not_probabilities(result.study.sweep))
    notes = [_zone_note(result.study, *zone) for zone in found.zones]
    if not notes and found.is_off:
        notes.append(msg("It shows only in the total: no one tier is off beyond chance."))
    return Section("calibration", "", _trust_verdict(result, found), notes)


def figures_section(result: TierResult) -> Section:
    """The Brier score and its like, and the reliability diagram, which can show single cases."""
    study, found = result.study, result.calibration
    if not found:
        return Section("figures")
    notes: list[str] = []
    if auc := result.misleading_auc:  # wrong probabilities can still rank well, which surprises
        notes.append(msg("AUC, at {auc}, measures ranking and hides this fault.", auc=decimal(auc)))
    if found.clipped:
        notes.append(
            msg(
                "Cases scored exactly 0 or 1 that went the other way: {size}. They would make log "
                "loss infinite, so it clips them.",
                size=count(found.clipped),
            )
        )
    chart = Chart(msg("Reliability diagram"), lambda: _reliability(found, model_colour(study)))
    return Section("figures", "", "", notes, [_figures_grid({msg("Value"): found})], [chart])


def recalibration_section(before: Calibration | None, after: Calibration) -> Section:
    """What recalibrating would give. Points have no calibration `before`."""
    new = FINE.write(after.brier)
    change = msg("In cross-validation, the Brier score is {new}.", new=new)
    if before:
        old = FINE.write(before.brier)
        change = msg(
            "In cross-validation, the Brier score goes from {old} to {new}.", old=old, new=new
        )
    sound = msg("No miscalibration remains beyond chance.")
    conclusion = together([change, msg("Some miscalibration remains.") if after.is_off else sound])
    columns: dict[str, Calibration] = {msg("Before"): before} if before else {}
    grid = _figures_grid(columns | {msg("After, cross-validated"): after})
    return Section("recalibration", conclusion=conclusion, grids=[grid])


def _chance(wording: Wording) -> str:
    named = {"credit": msg("risk"), "campaign": msg("the chance of a sale")}
    return named.get(wording.words.phrasing, msg("the chance"))


def _trust_verdict(result: TierResult, calibration: Calibration) -> str:
    study, wording = result.study, result.study.wording
    whole, events, chance = calibration.overall, wording.words.events, _chance(wording)
    noise = whole.cases * (whole.observed.high - whole.observed.low) / 2
    expected = Estimate(whole.expected, whole.expected - noise, whole.expected + noise)
    about, rate = count(within_noise(expected).value), percent(study.event_sweep.event_rate)
    blanks = {"expected": about, "seen": count(whole.events), "events": events, "rate": rate}
    seen = msg("the model expects about {expected} {events}, and there were {seen}", **blanks)
    if study.sweep.restated:
        seen = msg(
            "at a rate of {rate}, {seen} {events} would be expected, and the model predicts about "
            "{expected}",
            **blanks,
        )
    if calibration.verdict == "understated":
        return msg("These probabilities understate {chance}: {seen}.", chance=chance, seen=seen)
    if calibration.verdict == "overstated":
        return msg("These probabilities overstate {chance}: {seen}.", chance=chance, seen=seen)
    if calibration.zones:
        return msg(
            "These probabilities are right in total, but not all along the scale: {seen}.",
            seen=seen,
        )
    if calibration.verdict == "too few" and (rows := study.predictions.repeats(study.plan.column)):
        return msg("{rows} are too few to judge these probabilities: {seen}.", rows=rows, seen=seen)
    if calibration.verdict == "too few":
        return msg(
            "There are too few {events} to judge these probabilities: {seen}.",
            events=events,
            seen=seen,
        )
    if study.sweep.restated:
        return msg("These probabilities hold: {seen}.", seen=seen)
    return msg("These probabilities are consistent with what happened: {seen}.", seen=seen)


def _not_probabilities(sweep: Sweep) -> str:
    if sweep.edges:
        return msg(
            "A table of bands gives no probability for each case, so there is no prediction to "
            "check. Tiers still show observed rates."
        )
    low, high = sweep.score_range
    return msg(
        "These scores run from {low:,.4g} to {high:,.4g}, so they are not probabilities and there "
        "is no prediction to check. Tiers still show observed rates.",
        low=low,
        high=high,
    )


def _zone_note(study: Scenario, light: TierVerdict, zone: Tier) -> str:
    if math.isfinite(zone.low):
        where = msg("For scores of {span}", span=span(zone.low, zone.high))
    elif math.isfinite(zone.high):
        where = msg("For scores under {score}", score=score(zone.high))
    else:
        where = msg("All along the scale")
    shares = {"predicted": percent(zone.predicted), "observed": percent(zone.observed.value)}
    rates = msg("{predicted} predicted, {observed} observed", **shares)
    if study.sweep.restated:
        rates = msg("{predicted} predicted, {observed} once restated", **shares)
    blanks = {"where": where, "chance": _chance(study.wording), "rates": rates}
    if light == "understated":
        return msg("{where}, {chance} is understated: {rates}.", **blanks)
    return msg("{where}, {chance} is overstated: {rates}.", **blanks)


def _figures_grid(results: dict[str, Calibration]) -> Grid:
    """One column for each named result."""
    rows = []
    for key, (name, meaning) in _FIGURES.items():
        style = DECIMAL if key in ("slope", "intercept") else FINE
        rows.append(Row([name, *(style(getattr(one, key)) for one in results.values()), meaning]))
    return Grid(msg("Calibration"), headings(msg("Figure"), *results, msg("Meaning")), rows)


def _reliability(calibration: Calibration, colour: str) -> go.Figure:
    """The isotonic fit over the spread of scores. The axes end where the scores do."""
    curve, band, spread = calibration.curve, calibration.band, calibration.spread
    right = min(max(curve["predicted"].max(), 1e-6) * 1.03, 1)
    # The fit's last step may rest on one case, and must not flatten all the rest.
    highest = min(curve["observed"].max(), 3 * right)
    top = min(max(right, highest, 1.5 * calibration.overall.observed.value), 1)
    x = rate_axis(msg("Predicted")) | {"range": [0, right], "anchor": "y2"}
    y = rate_axis(msg("Observed")) | {"range": [0, top * 1.02], "domain": [0.2, 1]}
    figure = canvas(x, y, height=400, legend=True)
    figure.update_layout(
        yaxis2={
            "domain": [0, 0.15],
            "showticklabels": False,
            "showgrid": False,
            "title": literal(msg("Cases")),
        }
    )
    figure.add_scatter(
        x=[*band["predicted"], *band["predicted"][::-1]],
        y=[*band["high"], *band["low"][::-1]],
        fill="toself",
        fillcolor=faded(NEUTRAL, 0.25),
        mode="none",
        name=literal(msg("Where a calibrated model would lie")),
        hoverinfo="skip",
    )
    add_guide(figure, [0, right], [0, right])
    add_line(figure, curve["predicted"], curve["observed"], colour, msg("This model"))
    if len(curve) == 1:
        figure.data[-1].mode = "markers"
    bars = {"color": faded(NEUTRAL, 0.6), "line": {"width": 0}}
    figure.add_bar(
        x=spread["predicted"],
        y=spread["share"],
        yaxis="y2",
        marker=bars,
        showlegend=False,
        hoverinfo="skip",
    )
    return figure


# The tiers, of which the best is listed first


def tiers_section(result: TierResult) -> Section:
    """The table of tiers, with a warning for neighbours that it cannot tell apart."""
    study, plan = result.study, result.plan
    notes = restated_notes(study)
    if study.plan.recalibration:
        notes.append(
            msg("These edges are on the recalibrated scale, not that of the file’s scores.")
        )
    if result.has_moved_cases:
        notes.append(_MOVED)
    return Section(
        "tiers",
        msg("Tiers"),
        spread(study.wording, plan, result.tiers, result.smallest),
        notes,
        [_tiers_grid(result)],
        method=[_JEFFREYS] if study.has_probabilities else [],
        alerts=[Notice("warning", note) for note in _neighbour_notes(plan, result.unclear)],
    )


def rates_section(result: TierResult) -> Section:
    """A bar for each tier's event rate."""
    chart = Chart(msg("Event rate by tier"), lambda: _rates_plot(result))
    return Section("tier_rates", charts=[chart])


def pricing_section(result: TierResult) -> Section | None:
    """What each tier's margin earns. None unless the money is of loans."""
    if not (pricing := result.pricing):
        return None
    assumed = msg("Take-up is assumed not to change with price.")
    verdict = together([_pricing_verdict(result.study.wording, pricing), assumed])
    grids = [] if result.has_small_tier else [_pricing_grid(result, pricing)]
    return Section("pricing", msg("A price for each tier"), verdict, grids=grids)


def spread(wording: Wording, plan: TierPlan, tiers: Sequence[Tier], smallest: float = 0) -> str:
    """The event rates of the first and last tiers that have `smallest` cases."""
    shown = [i for i in wording.tier_order(len(tiers)) if tiers[i].raw_cases >= max(smallest, 1)]
    if len(shown) < 2:
        return msg(
            "There are too few {cases} to set one tier against another.", cases=wording.words.cases
        )
    first, last = (
        msg(
            "{rate} in tier {name}",
            rate=percent(tiers[i].observed.value),
            name=quoted(plan.offers[i].name),
        )
        for i in (shown[0], shown[-1])
    )
    rate = lowered(wording.words.names["event_rate"])
    return msg("The {rate} goes from {first} to {last}.", rate=rate, first=first, last=last)


def _neighbour_notes(plan: TierPlan, pairs: list[Neighbours]) -> list[str]:
    notes: list[str] = []
    for is_falling in (True, False):
        alike = ((one.safer, one.riskier) for one in pairs if one.out_of_order == is_falling)
        if names := [joined(quoted(plan.offers[at].name) for at in pair) for pair in alike]:
            said = reduce(lambda a, b: msg("{first}; {second}", first=a, second=b), names)
            notes.append(
                msg("Out of order, as the rate falls where it should rise: {pairs}.", pairs=said)
                if is_falling
                else msg("Too close for this data to tell apart: {pairs}.", pairs=said)
            )
    return notes


def _tiers_grid(result: TierResult) -> Grid:
    wording, treated = result.study.wording, result.treatment
    judged = result.study.has_probabilities
    is_campaign = wording.trade == "campaign"
    observed: str = msg("Restated") if result.study.sweep.restated else msg("Observed")
    if wording.words.phrasing == "campaign":
        observed = wording.words.names["precision"]
    top = [
        *headings(
            tier=msg("Tier"),
            scores=msg("Scores"),
            cases=sentence(wording.words.cases),
            share=msg("Share"),
        ),
        *(Heading(wording.name(key), msg("under the policy"), key) for key in treated),
        *headings(predicted=msg("Predicted")) * judged,
        Heading(observed, INTERVAL, "observed"),
        *headings(lift=msg("Lift"), gain=msg("Cumulative gain")) * is_campaign,
        *headings(test=msg("Verdict")) * judged,
    ]
    rows = []
    for place, (offer, tier) in enumerate(zip(result.plan.offers, result.tiers, strict=True)):
        found: list[Cell] = [*[PERCENT(tier.predicted)] * judged, PERCENT(tier.observed)]
        found += [TIMES(tier.lift), PERCENT(tier.gain)] * is_campaign
        found += [_MARKS[result.calibration.marks[place]]] if result.calibration else []
        if not tier.cases or tier.raw_cases < result.smallest:
            why = msg("too few to show") if tier.cases else msg("empty tier")
            found = [why, *["–"] * (len(found) - 1)]
        about: list[Cell] = [offer.name, span(tier.low, tier.high)]
        about += [COUNT(tier.cases), PERCENT(tier.share)]
        about += [PERCENT(float(treated[key][place])) for key in treated]
        rows.append(Row([*about, *found], offer.note))
    return Grid(msg("Tiers"), top, [rows[i] for i in wording.tier_order(len(rows))])


def _rates_plot(result: TierResult) -> Plot:
    wording, plan, tiers = result.study.wording, result.plan, result.tiers
    shown = [i for i in wording.tier_order(len(tiers)) if tiers[i].raw_cases >= result.smallest]
    places, observed = range(len(shown)), [tiers[i].observed for i in shown]
    name, heights = msg("Observed, with 95% interval"), [one.value for one in observed]
    series = [Series("bars", name, places, heights, EVENT, intervals=observed)]
    if not all(map(math.isnan, predicted := [tiers[i].predicted for i in shown])):
        series.append(Series("points", msg("Predicted"), places, predicted, ACCENT, "diamond"))
    x = Axis(msg("Tier"), "categories", categories=tuple(plan.offers[i].name for i in shown))
    return Plot(x, Axis(wording.words.names["event_rate"], "rate"), series, height=300)


def _pricing_verdict(wording: Wording, pricing: Pricing) -> str:
    if not pricing.gain:
        return msg("Every tier has the usual margin, so the profit is the policy’s own.")
    money = wording.rough_money.write(roughly(abs(pricing.gain)))
    if pricing.gain > 0:
        return msg("At these margins the policy earns about {money} more.", money=money)
    return msg("At these margins the policy earns about {money} less.", money=money)


def _pricing_grid(result: TierResult, pricing: Pricing) -> Grid:
    wording = result.study.wording
    money = wording.style("profit")
    top = headings(
        tier=msg("Tier"),
        exposure=msg("Exposure"),
        risk=msg("Risk by amount"),
        expected_loss=msg("Expected loss"),
        break_even=msg("Break-even margin"),
        margin=msg("Margin"),
        lent=sentence(wording.words.left) if wording.words.bold == "passed" else msg("Approved"),
        gain=msg("Added by its margin"),
    )
    rows = []
    for offer, price in zip(result.plan.offers, pricing.prices, strict=True):
        losses = [money(price.exposure), PERCENT(price.risk), money(price.expected_loss)]
        margins = [PERCENT(price.break_even_margin), PERCENT(price.margin)]
        profits = [money(price.lent), money.with_sign()(price.gain)]
        rows.append(Row([offer.name, *losses, *margins, *profits]))
    rows = [rows[i] for i in wording.tier_order(len(rows))]
    return Grid(msg("Tier prices"), top, rows, volume_note(result.study, planned=False))
