"""Today beside Proposed: as a table, and as the few figures that a slide shows large."""

import math
from collections.abc import Iterable
from dataclasses import replace

from cutoff_app.views.compare import model_name
from cutoff_app.views.section import Cell, Grid, Heading, KeyFigure, Row
from metrics_core.base import msg, msg_in
from metrics_core.choice import Pin
from metrics_core.money import ZONES, FraudTerms
from metrics_core.study import Evaluation, Scenario, Versus, may_show_stress
from metrics_core.sweep import CELLS
from metrics_core.wording import (
    PERCENT,
    POINTS,
    bracketed,
    count,
    each_period,
    percent,
    sentence,
    within_noise,
)

_OUTRIGHT = msg("outright")


def key_figures(result: Evaluation) -> list[KeyFigure]:
    """The gain, and the two shares that the trade asks about. `rows_name` says whose they are."""
    versus, wording = result.versus, result.study.wording
    bold, outcomes = wording.words.bold, [*map(wording.event.as_positive, versus.outcomes)]

    def beside_today(key: str, shares: Iterable[float], when: str = _OUTRIGHT) -> KeyFigure:
        old, new = shares
        name = wording.name(wording.key(key))
        name = bracketed(name, when) if result.policy.has_band else name
        has_old = versus.is_today and not math.isnan(old)
        return KeyFigure(
            name, percent(new), msg("today {share}", share=percent(old)) if has_old else ""
        )

    figures = [_gain_figure(versus)]
    if result.screening:
        own = ((key, [getattr(x, key) for x in outcomes]) for key in wording.record.leads[:2])
        figures += [beside_today(key, pair, msg("after review")) for key, pair in own]
    else:
        figures.append(beside_today(f"{bold}_share", (x.share(bold) for x in outcomes)))
        if outcomes[1].share(bold):
            rates = (x.positive_rate(bold) for x in outcomes)
            figures.append(beside_today(wording.words.bold_rate, rates))
    if result.policy.has_band:
        figures.append(
            KeyFigure(wording.name("reviewed_share"), percent(outcomes[1].share("reviewed")))
        )
    return figures


def _gain_figure(versus: Versus) -> KeyFigure:
    wording = versus.study.wording
    if not versus.study.payoff:
        old, new, _ = versus.figures(wording.key("tp"))
        aside = msg("today {n}", n=count(old)) if versus.is_today else ""
        return KeyFigure(wording.name(wording.key("tp")), count(new), aside)
    gain, style = within_noise(versus.gain), wording.rough_money
    profit, other = wording.name("profit"), wording.cutoff(versus.other.threshold)
    name = msg("{profit}, against “{rule}”", profit=profit, rule=other)
    name = msg("{profit}, against today", profit=profit) if versus.is_today else name
    likely = msg("likely {range}", range=ends) if (ends := style.interval(gain)) else ""
    return KeyFigure(name, style.with_sign().write(gain.value), likely)


def compared_keys(versus: Versus, *, disclosed: bool) -> list[str]:
    """The trade's leading figures, any other cells that are paid, and the profit.

    If `disclosed`, the value caught is left out, unless the profit shows it and it is no handful's.
    """
    study, wording, terms = versus.study, versus.study.wording, versus.study.plan.money
    keys, has_band = versus.leads, any(one.policy.has_band for one in versus.outcomes)
    is_priced = isinstance(terms, FraudTerms) and terms.by_amount and terms.loss
    if disclosed and not (is_priced and may_show_stress(versus)):
        keys = [key for key in keys if key != "value_caught"]
    if has_band:
        keys.insert(keys[0] in ZONES, "reviewed")
    if (payoff := study.payoff) and terms and (has_band or terms.kind == "general"):
        cells = map(wording.key, CELLS)
        keys += [cell for cell in cells if payoff.fixed[cell] or payoff.per_amount[cell]]
    return [*dict.fromkeys(keys), *(["profit"] if study.payoff else [])]


def versus_grid(versus: Versus, *, disclosed: bool) -> Grid:
    """A row for each of the `compared_keys`, under both rules and with the change."""
    study, wording = versus.study, versus.study.wording
    has_band, rows = any(one.policy.has_band for one in versus.outcomes), []
    for key in compared_keys(versus, disclosed=disclosed):
        style = wording.exact_money if key in ("profit", "value_caught") else wording.style(key)
        old, new, more = versus.figures(key)
        signed = (POINTS if style is PERCENT else style).with_sign()
        figures: list[Cell] = [style(old), style(new), signed(more)]
        is_volume = key in (*ZONES, "flagged_per_period")
        if key == "flagged_per_period" and versus.period:
            name = each_period(wording.words.names["flagged"], versus.period)
        else:
            name = wording.name(key)
        if key == "profit" and not wording.is_money:
            name = msg("{name}, in true cases", name=name)
        elif has_band and key not in ("reviewed", "profit"):
            name = bracketed(name, _OUTRIGHT if is_volume else msg("after review"))
        rows.append(Row([name, *figures], marked=key == "profit"))
    top = [Heading(rows_name(versus), key="figure"), *rule_headings(versus)]
    if not (versus.is_today or study.payoff):  # acting on nobody is then only a column of zeros
        top, rows = top[::2], [replace(row, cells=row.cells[::2]) for row in rows]
    return Grid(msg("Today and Proposed"), top, rows)


def rows_name(versus: Versus, size: str = "") -> str:
    """Which cases the figures are for. `size` is another volume, and comes written."""
    blanks = {"n": size or count(versus.total), "cases": versus.study.wording.words.cases}
    if versus.is_held_out and not (versus.volume or size):
        name = msg("{n} held-out {cases}", **blanks)
    else:
        name = msg("For {n} {cases}", **blanks)
    return bracketed(name, msg("scored by both models")) if versus.is_partial else name


def rule_headings(versus: Versus) -> list[Heading]:
    """Of the columns for the other rule, Proposed and the change."""
    study = versus.study
    other = Heading(sentence(study.wording.cutoff(versus.other.threshold)), key="today")
    if versus.is_today:
        other = Heading(msg_in("rule", "Today"), _cutoff_of(study, versus.other), "today")
    proposed = Heading(msg("Proposed"), _cutoff_of(study, study.plan.proposed), "proposed")
    return [other, proposed, Heading(msg_in("difference", "Change"), key="change")]


def _cutoff_of(study: Scenario, pin: Pin) -> str:
    is_number = pin.policy.is_one_cutoff and not study.data.models[pin.model].is_class
    cutoff = study.wording_of(pin.model).cutoff(pin.threshold) if is_number else ""
    if pin.model == study.plan.model:
        return cutoff
    return (
        msg("{cutoff} on {model}", cutoff=cutoff, model=model_name(study, pin.model))
        if cutoff
        else pin.model
    )
