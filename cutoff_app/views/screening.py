"""A screening study's own figures: PPV and NPV at each prevalence, and the decision curve."""

import math

from cutoff_app.theme.palette import NEUTRAL, model_colour
from cutoff_app.views.section import INTERVAL, Axis, Grid, Heading, Plot, Row, Section, Series
from metrics_core.base import msg, msg_in
from metrics_core.study import Evaluation
from metrics_core.wording import PERCENT, percent, sentence


def predictive_section(result: Evaluation) -> Section | None:
    """PPV and NPV at the file's prevalence, beside the user's own. None in any other trade."""
    if not (screening := result.screening):
        return None
    words, columns = result.study.wording.words, screening.by_prevalence
    rates = [percent(rate) for rate, _ in columns]
    names = msg("At this data’s {rate}", rate=rates[0]), msg("At your {rate}", rate=rates[-1])
    top = [Heading(words.names["event_rate"]), *(Heading(x, INTERVAL) for x in names[: len(rates)])]
    rows = [
        Row([words.names[key], *(PERCENT(one.estimate(key)) for _, one in columns)])
        for key in ("precision", "npv")
    ]
    _, outcome = columns[-1]
    said = msg(
        "At a prevalence of {rate}, the PPV is {ppv} and the NPV is {npv}.",
        rate=rates[-1],
        ppv=percent(outcome.precision),
        npv=percent(outcome.npv),
    )
    heading = msg("Predictive values")
    return Section("predictive", heading, said, grids=[Grid(heading, top, rows)])


def without_a_test(result: Evaluation) -> str:
    """What acting on everyone would give, where the gain is told over acting on nobody."""
    screening, wording = result.screening, result.study.wording
    if not screening or result.versus.is_today or (benefit := screening.benefit_of_all) <= 0:
        return ""
    return msg(
        "With no test, “{rule}” gives about {size}.",
        rule=wording.cutoff(result.study.event_sweep.everyone),
        size=wording.about(benefit),
    )


def no_curve_note(result: Evaluation) -> str:
    """Says why a screening study with scores has no decision curve, if that is the reason."""
    is_lacking = result.screening and result.study.has_scores and not result.study.has_probabilities
    said = msg("A decision curve needs probabilities. Risk tiers can make them from these scores.")
    return said if is_lacking else ""


def has_decision_curve(result: Evaluation) -> bool:
    """In a screening study on probabilities, unless it has been given money to earn instead."""
    is_for_money = result.study.payoff and result.study.wording.is_money
    return bool(result.screening and result.screening.has_curve and not is_for_money)


def decision_plot(result: Evaluation, *, disclosed: bool) -> Plot:
    """Net benefit by risk threshold, beside acting on everyone or nobody."""
    study, screening = result.study, result.screening
    assert screening
    wording, colour = study.wording, model_colour(study)
    marks = [Series("points", msg("Proposed"), *_at(screening.mark(result.point)), colour)]
    if (today := study.plan.today) and result.versus.is_today and today.model == study.plan.model:
        at = _at(screening.mark(study.outcome(today.policy)))
        marks.append(Series("points", msg_in("rule", "Today"), *at, NEUTRAL, "square"))
    marks = [one for one in marks if not math.isnan(one.x[0])]
    table = screening.curve([one.x[0] for one in marks], disclosed=disclosed)
    risks, top = table["threshold"].tolist(), table["flag_everyone"].max()
    low = min([-0.25 * top, *(one.y[0] - 0.15 * top for one in marks)])
    shown = table[table["flag_everyone"] >= low]
    everyone, nobody = (sentence(wording.cutoff(end)) for end in (-math.inf, math.inf))
    # Each is named along its last stretch, where the curve and the marks leave room.
    guides = [
        (everyone, shown["threshold"].tolist(), shown["flag_everyone"].tolist()),
        (nobody, risks, [0] * len(risks)),
    ]
    series = [
        *(
            Series("guide", label, x[part], y[part], NEUTRAL)
            for name, x, y in guides
            for label, part in (("", slice(_last(x) + 1)), (name, slice(_last(x), None)))
        ),
        Series("line", "", risks, table["net_benefit"].tolist(), colour),
        *marks,
    ]
    across = msg("Risk threshold")
    if screening.odds_factor != 1:
        across = msg("Risk threshold, with scores adjusted to your prevalence")
    x, y = Axis(across, "rate"), Axis(msg("Net benefit per patient"), "rate")
    return Plot(x, y, series, y_range=(low, 1.15 * top))


def _last(values: list[float]) -> int:
    return len(values) * 3 // 4


def _at(point: tuple[float, float]) -> tuple[list[float], list[float]]:
    return [point[0]], [point[1]]
