"""The memo's calculator: its boxes, its sentences, and the quantities that calculator.js prices."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cutoff_app.live.frames import parts_of, places
from cutoff_app.live.panel import Panel
from cutoff_app.views.decide import gain_over
from cutoff_app.views.policy import review_cost_name
from cutoff_app.views.section import written
from cutoff_app.views.threshold import stop_name
from cutoff_app.views.versus import compared_keys, rows_name
from metrics_core.base import msg, quoted, say, spoken, together
from metrics_core.choice import Limit
from metrics_core.numeric import Array
from metrics_core.study import REVIEW, Evaluation, Price
from metrics_core.sweep import CELLS
from metrics_core.wording import bracketed, money_form, score, sentence, symbol


@dataclass(frozen=True)
class Box:
    """A figure that the reader may change."""

    key: str
    label: str
    value: float
    unit: str = ""
    is_percent: bool = False
    may_be_zero: bool = True

    @property
    def text(self) -> str:
        """As it would be typed."""
        value = round(self.value * 100 if self.is_percent else self.value, 9)
        if value >= 1 or not value:
            return f"{value:,.15g}"
        return np.format_float_positional(value, trim="-") + "%" * self.is_percent


def boxes(result: Evaluation) -> list[Box]:
    """One for each price, and last the volume."""
    volume = bracketed(msg("Volume"), result.study.wording.words.cases)
    prices = result.calculator.prices
    if any(price.is_by_amount for price in prices):  # they would be lost among the unused ones
        prices = sorted(prices, key=lambda price: not price.value)
    return [
        *(_box(result, price) for price in prices),
        Box("volume", volume, result.versus.total, may_be_zero=False),
    ]


def _box(result: Evaluation, price: Price) -> Box:
    wording, terms = result.study.wording, result.study.plan.money
    assert terms
    if price.lever == REVIEW:
        return Box(price.key, review_cost_name(wording), price.value, symbol(wording.currency))
    lever = terms.lever(price.lever)
    name = wording.lever_name(lever)
    if price.lever in CELLS:
        fixed = msg("cost of each") if price.is_cost else msg("gain on each")
        shared = msg("cost, by amount") if price.is_cost else msg("gain, by amount")
        name = bracketed(wording.name(price.lever), shared if price.is_by_amount else fixed)
    elif price.is_by_amount:
        name = msg("{name}, by amount", name=name)
    is_percent = price.is_by_amount or lever.unit == "share"
    unit = "%" if is_percent else symbol(wording.currency)
    return Box(price.key, name, abs(price.value), unit, is_percent, lever.unit != "count")


def calculator_content(result: Evaluation, panels: list[Panel]) -> dict[str, Any]:
    """All that calculator.js needs. Each of the panels moves one group's cutoff."""
    study, calculator, other = result.study, result.calculator, result.calculator.other
    keys = compared_keys(result.versus, disclosed=True)
    rows = [key for key in keys if key in (*other.counts, "profit")]
    return {
        "agreed": {box.key: box.value for box in boxes(result)},
        "rows": [key if key in rows else None for key in keys],
        "other": {"counts": _listed(other.counts, rows), "profit": _listed(other.profit)},
        "along": [_along(result, one, rows) for one in panels],
        "volumes": {"choosing": calculator.choosing_volume, "limits": study.volume},
        "money": study.wording.is_money and vars(money_form(study.wording.currency, spoken().code)),
        "words": _words(result),
    }


def _listed(figures: dict[str, Array], keys: list[str] | None = None) -> dict[str, list[float]]:
    """Without the last digits, which are only floating point's."""
    kept = {key: values for key, values in figures.items() if keys is None or key in keys}
    scale = max((np.abs(values).max() for values in kept.values()), default=0) * 1e-14
    return {
        key: [float(f"{x:.14g}") if abs(x) > scale else 0 for x in values.tolist()]
        for key, values in kept.items()
    }


def _along(result: Evaluation, panel: Panel, rows: list[str]) -> dict[str, Any]:
    study, versus, policy = result.study, result.versus, result.policy
    group = panel.subject.slider.group
    along, other = result.calculator.along(group, panel.stops), versus.other
    is_on_curve = versus.is_today and other.model == study.plan.model
    is_on_curve = is_on_curve and policy.is_one_cutoff and other.policy.is_one_cutoff
    near = result.near_best_cutoffs
    return {
        "group": panel.content["group"],
        "counts": _listed(along.tally.counts, rows),
        "profit": _listed(along.tally.profit),
        "choosing": None if along.choosing is along.tally.profit else _listed(along.choosing),
        "bounds": [
            {
                "load": _listed(one.load),
                "most": one.most,
                "grows": one.grows,
                "broken": parts_of(partial(_breaks, result, one.limit), 1),
            }
            for one in along.bounds
        ],
        "hasMargin": along.has_margin.astype(int).tolist(),
        "fewestLast": study.sweep.direction == "higher",
        "today": min(panel.index(other.threshold), len(panel.stops) - 1) if is_on_curve else None,
        "near": near and places(panel.stops, np.array(near)).tolist(),
        "best": parts_of(partial(_best, result, group), 2),
        "bestEnd": parts_of(partial(_best, result, group, is_end=True), 2),
        "rules": [say(_rule_at(result, group, at)) for at in panel.stops.tolist()],
    }


def _rule_at(result: Evaluation, group: str | None, cutoff: float) -> str:
    """What opens the what-if's sentence, with one group's cutoff at a stop."""
    policy, wording = result.policy, result.study.wording
    if policy.is_one_cutoff:
        return sentence(
            wording.rule(cutoff) if result.study.has_scores else msg("follow the model")
        )
    if cutoff == policy.of(group).threshold:
        return msg("With the agreed rule")
    if math.isinf(cutoff):
        return sentence(written(stop_name(result, group, cutoff)))
    if not policy.groups:
        return msg("With the cutoff at {cutoff}", cutoff=score(cutoff))
    if group is None:
        return msg("With everyone else at {cutoff}", cutoff=score(cutoff))
    return msg("With {group} at {cutoff}", group=quoted(group), cutoff=score(cutoff))


def _breaks(result: Evaluation, limit: Limit, size: str) -> str:
    said = msg("This breaks the limit “{limit}”.", limit=result.study.wording.limit(limit))
    return together([said, _judged_on(result, size)])


def _judged_on(result: Evaluation, size: str) -> str:
    """Said where the limits and the best cutoff are of other rows than the table."""
    cases = result.study.wording.words.cases
    said = msg("That is by the rows that choose, for {n} {cases}.", n=size, cases=cases)
    return said if result.versus.is_apart else ""


def _best(
    result: Evaluation, group: str | None, cutoff: str, size: str, *, is_end: bool = False
) -> str:
    """The cutoff and the volume come written. At either end, the cutoff is what is done."""
    best = (
        msg("it is best to {rule}", rule=cutoff)
        if is_end
        else msg("the best cutoff is {cutoff}", cutoff=cutoff)
    )
    free = msg("At these figures {best}.", best=best)
    held = msg("At these figures and within the limits, {best}.", best=best)
    name = quoted(group) if group else msg("everyone else")
    whose = msg("That is for {group}, with the other groups as agreed.", group=name)
    notes = [whose] * bool(result.policy.groups) + [_judged_on(result, size)]
    luck = msg("That is this data’s own peak, so it is partly luck.")
    return together(
        [held if result.study.goal.limits else free, together(notes) if any(notes) else luck]
    )


def _words(result: Evaluation) -> dict[str, object]:
    versus, wording, cases = result.versus, result.study.wording, result.study.wording.words.cases
    named = wording.name("profit")

    def gains(rule: str, gain: str) -> str:
        if versus.is_held_out:
            gain = msg("{gain}, on held-out {cases}", gain=gain, cases=cases)
        return msg("{rule}: {gain}.", rule=rule, gain=gain)

    def curve(size: str) -> str:
        name = msg("{profit} for {n} {cases}", profit=named, n=size, cases=cases)
        return bracketed(name, msg("on the rows that choose")) if versus.is_apart else name

    same = msg("no change in {profit}", profit=wording.in_sentence("profit"))
    return {
        "more": parts_of(lambda rule, size: gains(rule, gain_over(versus, size, is_more=True)), 2),
        "less": parts_of(lambda rule, size: gains(rule, gain_over(versus, size, is_more=False)), 2),
        "same": parts_of(lambda rule: gains(rule, same), 1),
        "noBest": say(msg("At these figures no cutoff meets the limits.")),
        "curve": parts_of(curve, 1),
        "cases": parts_of(lambda size: rows_name(versus, size), 1),
        "sums": parts_of(
            lambda profit, gain: msg(
                "{name} {profit} ({gain})", name=named, profit=profit, gain=gain
            ),
            2,
        ),
        "column": say(msg("Your what-if")),
    }
