"""Today's rule, the proposed one and the other options: as a table, and along the cutoff."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from cutoff_app.theme.palette import NEUTRAL, model_colour
from cutoff_app.views.policy import volume_note
from cutoff_app.views.screening import decision_plot, has_decision_curve
from cutoff_app.views.section import (
    Axis,
    Cell,
    Chart,
    Grid,
    Heading,
    Plot,
    Row,
    Section,
    Series,
)
from metrics_core.base import listed, msg, msg_in, quoted
from metrics_core.choice import Option
from metrics_core.study import Evaluation, Scenario
from metrics_core.wording import COUNT, SCORE, WHOLE, bracketed, count, sentence

_OPTIONS: dict[str, str] = {
    "proposed": msg("Proposed"),
    "today": msg_in("rule", "Today"),
    "safe": msg("Safely within limits"),
    "unlimited": msg("Without limits"),
}
_SHAPES = {
    "best": "star",
    "fewer": "triangle-left",
    "more": "triangle-right",
    "unlimited": "triangle-up",
    "safe": "triangle-down",
    "today": "square",
    "proposed": "circle",
}
_PIN_SHAPES = ("diamond", "cross", "x", "hexagon", "pentagon")


def options_section(result: Evaluation) -> Section:
    """The options that may be handed over, and which of them had to be left out."""
    study, shown = result.study, result.disclosed_options
    notes = []
    if left_out := [one for one in result.options if one.key not in {x.key for x in shown}]:
        notes.append(
            msg(
                "Not shown, since only a few cases lie between it and another cut: {options}.",
                options=listed(quoted(option_name(study, one)) for one in left_out),
            )
        )
    return Section(
        "options",
        msg("The options"),
        msg("This is what other rules would do."),
        notes,
        [grid(result, shown)],
        method=[msg("A gain’s interval comes from the cases that two rules treat differently.")]
        * bool(study.payoff),
    )


def along_the_cutoff(result: Evaluation, *, disclosed: bool) -> Chart:
    """The profit at each cutoff, or without money the trade-off, with Today and Proposed named.

    A screening study on probabilities has its decision curve instead.
    """
    is_decision_curve = has_decision_curve(result)

    def draw() -> Plot:
        if is_decision_curve:
            plot = decision_plot(result, disclosed=disclosed)
        else:
            table = result.disclosed_curve() if disclosed else result.curve(planned=True)
            own = [result.options[0], *(one for one in result.options if one.kind == "today")]
            plot = (_profit_plot if result.study.payoff else _trade_off_plot)(result, table, own)
        # The higher mark is named above, and the other under the curve, so no two names meet.
        curve = next(one for one in plot.series if one.mark == "line")
        marks = [one for one in plot.series if one.mark == "points"]
        higher = max(marks, key=lambda x: x.y[0], default=None)
        peak = curve.x[int(np.nan_to_num(curve.y, nan=-np.inf).argmax())]

        def named(one: Series) -> Series:
            if one is higher or not one.name:
                return replace(one, label="top" if one.name else None)
            falls = (one.x[-1] - one.x[0]) * (one.y[-1] - one.y[0]) < 0
            is_past = one.x[0] > peak if one.mark == "points" else falls
            return replace(one, label="bottom left" if is_past else "bottom right")

        if result.versus.is_apart:
            size, cases = count(result.study.volume), result.study.wording.words.cases
            rows = msg("{n} {cases} that choose", n=size, cases=cases)
            plot = replace(plot, x=replace(plot.x, title=bracketed(plot.x.title, rows)))
        return replace(plot, series=list(map(named, plot.series)), legend=False, height=270)

    if is_decision_curve:
        return Chart(msg("Decision curve"), draw)
    profit = msg("{name} curve", name=result.study.wording.name("profit"))
    return Chart(profit if result.study.payoff else msg("Trade-off curve"), draw)


def trade_off_section(result: Evaluation) -> Section:
    """Volume against what it catches or lets through, with every option marked."""
    chart = Chart(
        msg("Trade-off curve"),
        lambda: _trade_off_plot(result, result.curve(planned=True), result.options),
    )
    return Section("trade_off", msg("The trade-off"), charts=[chart])


def option_name(study: Scenario, option: Option) -> str:
    """What an option is called in a table, a chart or a sentence."""
    wording = study.wording_of(option.pin.model)
    if option.kind == "best":
        if not study.has_stakes:
            return msg("Starting point")
        if not study.recommendation.feasible:
            return msg("Nearest to the limits")
        return msg("Recommended") if study.plan.policy.is_one_cutoff else msg("With one cutoff")
    if option.kind in ("fewer", "more"):
        enlarges = "flagged" if option.kind == "more" else "passed"
        return msg("Bold") if wording.key(enlarges) == wording.words.bold else msg("Cautious")
    if option.kind == "baseline":
        return sentence(wording.cutoff(option.pin.threshold))
    return _OPTIONS.get(option.kind, option.pin.name)


def grid(result: Evaluation, found: list[Option]) -> Grid:
    """A row for each option. What decides comes first, to be in view on a narrow screen."""
    study, wording = result.study, result.study.wording
    keys = [wording.key(key) for key in (wording.words.bold_rate, "tp", "fp")]
    top = [
        Heading(msg("Rule"), key="option"),
        Heading(msg("Cutoff"), key="cutoff"),
        Heading.of(wording, wording.key(wording.words.bold)),
    ]
    if any(one.pin.policy.has_band for one in found):
        top.append(Heading(msg("To review"), key="reviewed"))
    if study.payoff:
        note = msg("on the rows that choose") if study.predictions.holdout else ""
        top.append(Heading(wording.name("profit"), note, "profit"))
    if found[0].change:
        key = "profit" if study.payoff else wording.key("tp")
        top.append(Heading(wording.name(key), msg("against today"), "change"))
    top += [Heading.of(wording, key) for key in keys]
    rows = [_row(study, one, [heading.key for heading in top], one is found[0]) for one in found]
    return Grid(msg("Options"), top, rows, volume_note(study, planned=True))


def _row(study: Scenario, option: Option, keys: list[str], is_first: bool) -> Row:
    pin, kind = option.pin, option.kind
    name = option_name(study, option)
    remarks = [
        name if is_first and kind != "proposed" else "",
        msg("the same as Proposed") if option.is_proposed and not is_first else "",
        msg("no model") if kind == "baseline" else "",
        pin.model if pin.model != study.plan.model else "",
        "" if option.within_limits else msg("breaks a limit"),
    ]
    buttons: dict[str, str] = {}
    if study.has_scores and not option.is_proposed:
        buttons[f"adopt {option.key}"] = msg("Adopt")
    if kind in ("fewer", "more", "safe", "unlimited", "pinned") and not is_first:
        buttons[f"remove {option.key}"] = "×"
    cells = [msg("Proposed") if is_first else name, *(_cell(study, option, k) for k in keys[1:])]
    return Row(cells, listed(remarks), is_first, buttons=buttons)


def _cell(study: Scenario, option: Option, key: str) -> Cell:
    wording, pin = study.wording_of(option.pin.model), option.pin
    if key == "cutoff":
        if study.data.models[pin.model].is_class:
            return "–"
        if not pin.policy.is_one_cutoff:
            return msg("by group") if pin.policy.groups else msg("with a band")
        return SCORE(pin.threshold) if math.isfinite(pin.threshold) else "–"
    if key == "profit" and option.profit:
        return wording.exact_money(option.profit.value)
    if key == "change" and option.change:
        if option.profit_change is not None:
            return wording.exact_money.with_sign()(option.profit_change)
        return COUNT.with_sign()(option.change[wording.key("tp")])
    if key == "reviewed":
        return WHOLE(getattr(option.point, key, 0))
    return wording.figure(key, getattr(option.point, key))


def _profit_plot(result: Evaluation, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Profit against volume, with the near-best range shaded and picking at random dotted."""
    wording = result.study.wording
    share = wording.key(f"{wording.words.bold}_share")
    ends, marked = table.iloc[[0, -1]], _plot(result, share, "profit", table, options).series[1:]
    # A ruinous end is cut off, or it would flatten the part where the choice lies.
    alike, heights = ends["profit"].max(), [one.y[0] for one in marked]
    top, lowest = max(table["profit"].max(), *heights), min(table["profit"].min(), *heights)
    floor = max(lowest, min(alike - 1.5 * (top - alike), *heights)) if top > alike else lowest
    room = (top - floor) * 0.16 or 1
    in_view = np.flatnonzero(table["profit"] >= floor - room)
    shown = table.iloc[max(in_view[0] - 1, 0) : in_view[-1] + 2]
    plot, across = _plot(result, share, "profit", shown, options), shown[share].iloc[[0, -1]]
    by_chance = np.interp(across, *ends.sort_values(share)[[share, "profit"]].to_numpy().T)
    random = Series("guide", msg("Picking at random"), across.tolist(), by_chance.tolist(), NEUTRAL)
    near = [getattr(point, share) for point in result.near_best_points]
    return replace(
        plot,
        series=[random, *plot.series],
        shaded=(min(near), max(near)) if near else None,
        y_range=(floor - room, top + room),
    )


def _trade_off_plot(result: Evaluation, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Approval rate against bad rate for loans, and otherwise flags against catches."""
    wording = result.study.wording
    keys = (
        ("passed_share", "false_omission_rate")
        if wording.words.bold == "passed"
        else ("flagged", "tp")
    )
    x, y = map(wording.key, keys)
    return _plot(result, x, y, table, options)


def _plot(result: Evaluation, x: str, y: str, table: pd.DataFrame, options: list[Option]) -> Plot:
    study, wording = result.study, result.study.wording
    curve = Series("line", "", table[x].tolist(), table[y].tolist(), model_colour(study))
    marks = [
        _mark(result, option, index, x, y)
        for index, option in enumerate(options)
        if option.kind != "baseline"
    ]
    return Plot(Axis.of(wording, x), Axis.of(wording, y), [curve, *marks])


def _mark(result: Evaluation, option: Option, index: int, x: str, y: str) -> Series:
    study, kind = result.study, option.kind if index else "proposed"
    shape = _SHAPES.get(kind, _PIN_SHAPES[index % len(_PIN_SHAPES)])
    if kind in ("fewer", "more") and x.startswith("passed"):
        shape = _SHAPES["more" if kind == "fewer" else "fewer"]
    name = option_name(study, option) if index else _OPTIONS["proposed"]
    at = [
        [option.profit.value if key == "profit" and option.profit else getattr(option.point, key)]
        for key in (x, y)
    ]
    return Series("points", name, at[0], at[1], NEUTRAL if index else model_colour(study), shape)
