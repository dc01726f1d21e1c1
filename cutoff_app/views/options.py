"""Today's rule, the proposed one and the other options: as a table, and along the cutoff."""

import math
from dataclasses import replace

import pandas as pd

from cutoff_app.theme.palette import NEUTRAL, model_colour
from cutoff_app.views.decide import limit_notes, profit_notes, standing
from cutoff_app.views.section import (
    LIKELY,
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
from cutoff_app.views.threshold import volume_note
from metrics_core.base import listed, msg, msg_in, quoted
from metrics_core.choice import Option
from metrics_core.study import Evaluation, Scenario
from metrics_core.wording import COUNT, SCORE, WHOLE, count, sentence

_OPTIONS: dict[str, str] = {
    "proposed": msg("Proposed"),
    "today": msg_in("rule", "Today"),
    "safe": msg("Safely within limits"),
    "unlimited": msg("Without limits"),
    "random": msg("Picking at random"),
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
    """The options that may be handed over, and the rule against today's or against no model."""
    study, shown = result.study, result.disclosed_options
    notes = limit_notes(result) if result.is_at_best else []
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
        _against_the_rest(result),
        notes,
        [grid(result, shown)],
        method=[msg("Money has a normal interval.")] if study.payoff else [],
    )


def choice_section(result: Evaluation) -> Section | None:
    """Where the rule stands against the best cutoff, to hand over. None for predicted classes."""
    if not result.study.has_scores:
        return None
    plot = _profit_plot if result.study.payoff else _trade_off_plot
    heading = msg("Along the cutoff")
    chart = Chart(heading, lambda: plot(result, result.disclosed_curve(), result.disclosed_options))
    bootstrap = msg(
        "When the cutoff was tuned on this data, what to expect of it allows for that by a "
        "bootstrap."
    )
    notes = profit_notes(result)
    return Section(
        "choice",
        heading,
        standing(result),
        notes,
        charts=[chart],
        method=[bootstrap],
        is_extra=True,
    )


def curve_sections(result: Evaluation) -> list[Section]:
    """The profit curve, if there is money, and the trade-off, each with every option marked."""
    table, options = result.curve(planned=True), result.options
    profit = Section(
        "profit",
        msg("Profit at each cutoff, with the best stretch shaded"),
        charts=[Chart(msg("Profit curve"), lambda: _profit_plot(result, table, options))],
    )
    trade_off = Section(
        "trade_off",
        msg("The trade-off"),
        charts=[Chart(msg("Trade-off curve"), lambda: _trade_off_plot(result, table, options))],
    )
    return [profit, trade_off] if result.study.payoff else [trade_off]


def option_name(study: Scenario, option: Option) -> str:
    """What an option is called in a table, a chart or a sentence."""
    wording = study.wording_of(option.pin.model)
    if option.kind == "best":
        if not study.has_stakes:
            return msg("Starting point")
        return msg("Best for your terms") if option.within_limits else msg("Nearest to the limits")
    if option.kind in ("fewer", "more"):
        enlarges = "flagged" if option.kind == "more" else "passed"
        return msg("Bold") if wording.key(enlarges) == wording.words.bold else msg("Cautious")
    if option.kind == "baseline":
        return sentence(wording.cutoff(option.pin.threshold))
    return _OPTIONS.get(option.kind, option.pin.name)


def _against_the_rest(result: Evaluation) -> str:
    wording, words = result.study.wording, result.study.wording.words
    own, other = result.options[0].profit, result.yardstick
    if not (own and other and other.profit):
        return msg(
            "The rule {catches} {tp} {events}, and {acts} {fp} {others} too.",
            catches=words.catches,
            tp=count(result.event_planned.tp),
            events=words.events,
            acts=words.acts,
            fp=count(result.event_planned.fp),
            others=words.others,
        )
    return msg(
        "The rule earns {own} on these {cases}, against {other} for “{option}”.",
        cases=words.cases,
        own=wording.money(own.value),
        other=wording.money(other.profit.value),
        option=option_name(result.study, other),
    )


def grid(result: Evaluation, found: list[Option]) -> Grid:
    """A row for each option. What decides comes first, to be in view on a narrow screen."""
    study, wording = result.study, result.study.wording
    rate = "false_omission_rate" if wording.trade == "credit" else "precision"
    keys = [wording.key(key) for key in (rate, "tp", "fp")]
    top = [
        Heading(msg("Rule"), key="option"),
        Heading(msg("Cutoff"), key="cutoff"),
        Heading.of(wording, wording.key(wording.words.bold)),
    ]
    if any(one.pin.policy.has_band for one in found):
        top.append(Heading(msg("To review"), key="reviewed"))
    if study.payoff:
        note = msg("on the rows that choose") if study.predictions.holdout else LIKELY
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
        msg("as many, with no model") if kind == "random" else "",
        msg("no model") if kind == "baseline" else "",
        pin.model if pin.model != study.plan.model else "",
        "" if option.within_limits else msg("breaks a limit"),
    ]
    buttons: dict[str, str] = {}
    if study.has_scores and not option.is_proposed and kind != "random":
        buttons[f"adopt {option.key}"] = msg("Adopt")
    if kind in ("fewer", "more", "safe", "unlimited", "pinned", "today") and not is_first:
        buttons[f"remove {option.key}"] = "×"
    cells = [msg("Proposed") if is_first else name, *(_cell(study, option, k) for k in keys[1:])]
    return Row(cells, listed(remarks), is_first, buttons=buttons)


def _cell(study: Scenario, option: Option, key: str) -> Cell:
    wording, pin = study.wording_of(option.pin.model), option.pin
    if key == "cutoff":
        if option.kind == "random" or study.data.models[pin.model].is_class:
            return "–"
        if not pin.policy.is_one_cutoff:
            return msg("by group") if pin.policy.groups else msg("with a band")
        return SCORE(pin.threshold) if math.isfinite(pin.threshold) else "–"
    if key == "profit" and option.profit:
        return wording.figure(key, option.profit)
    if key == "change" and option.change:
        if option.profit_change is not None:
            return wording.style("profit").with_sign()(option.profit_change)
        return COUNT.with_sign()(option.change[wording.key("tp")])
    if key == "reviewed":
        return WHOLE(getattr(option.point, key, 0))
    return wording.figure(key, getattr(option.point, key))


def _profit_plot(result: Evaluation, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Profit against volume, with the near-best range shaded."""
    wording = result.study.wording
    share = wording.key(f"{wording.words.bold}_share")
    plot = _plot(result, share, "profit", table, options)
    ends = [getattr(point, share) for point in result.near_best_points]
    return replace(plot, shaded=(min(ends), max(ends))) if ends else plot


def _trade_off_plot(result: Evaluation, table: pd.DataFrame, options: list[Option]) -> Plot:
    """Approval rate against bad rate for loans, and otherwise flags against catches."""
    wording = result.study.wording
    keys = (
        ("passed_share", "false_omission_rate") if wording.trade == "credit" else ("flagged", "tp")
    )
    x, y = map(wording.key, keys)
    return _plot(result, x, y, table, options)


def _plot(result: Evaluation, x: str, y: str, table: pd.DataFrame, options: list[Option]) -> Plot:
    study, wording = result.study, result.study.wording
    curve = Series("line", "", table[x].tolist(), table[y].tolist(), model_colour(study))
    marks = [
        _mark(result, option, index, x, y)
        for index, option in enumerate(options)
        if option.kind not in ("baseline", "random")
    ]
    return Plot(Axis.of(wording, x), Axis.of(wording, y), [curve, *marks])


def _mark(result: Evaluation, option: Option, index: int, x: str, y: str) -> Series:
    shape = _SHAPES.get(option.kind, _PIN_SHAPES[index % len(_PIN_SHAPES)])
    if option.kind in ("fewer", "more") and x.startswith("passed"):
        shape = _SHAPES["more" if option.kind == "fewer" else "fewer"]
    colour = model_colour(result.study, option.pin.model) if option.kind == "best" else NEUTRAL
    is_proposed = option.is_proposed and option.kind != "today"
    name = msg("Proposed") if is_proposed else option_name(result.study, option)
    return Series("points", name, [result.seen(option, x)], [result.seen(option, y)], colour, shape)
