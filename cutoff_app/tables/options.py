"""Today's rule, the proposed one and the options, as a table."""

import math

from cutoff_app.tables.cutoffs import volume_note
from cutoff_app.tables.grid import LIKELY, Cell, Grid, Heading, Row
from cutoff_app.words.decide import option_name
from cutoff_app.words.figures import COUNT, SCORE, WHOLE
from cutoff_app.words.voice import Wording
from metrics_core.base import listed, msg
from metrics_core.choice import Option
from metrics_core.study.options import options_of
from metrics_core.study.study import Study


def options(study: Study, found: list[Option] | None = None) -> Grid:
    """What decides comes first, so that it is in view on a narrow screen."""
    wording, found = Wording.of(study), found or options_of(study)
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


def _row(study: Study, option: Option, keys: list[str], is_first: bool) -> Row:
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


def _cell(study: Study, option: Option, key: str) -> Cell:
    wording, pin = Wording.of(study, option.pin.model), option.pin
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
