"""The scenes about the proposed policy: what else could be chosen, and whether it holds."""

import math
from collections.abc import Sequence
from dataclasses import replace

from cutoff_app.present.scene import Bar, Scale, Scene
from cutoff_app.tables.periods import figure_keys
from cutoff_app.words import periods as period_words
from cutoff_app.words import present as words
from cutoff_app.words import tiers as tier_words
from cutoff_app.words.decide import option_name
from cutoff_app.words.figures import PERCENT, WHOLE, count
from cutoff_app.words.policy import rule
from cutoff_app.words.proof import holdout_notice
from cutoff_app.words.voice import Wording
from metrics_core.base import listed, msg
from metrics_core.choice import Option
from metrics_core.decision.history import History
from metrics_core.numeric import Estimate
from metrics_core.study.options import options_of
from metrics_core.study.proof import holdout_of
from metrics_core.study.study import Study
from metrics_core.study.tiers import tier_plan, tiers_of

_MOST_OPTIONS, _MOST_LABELS, _MOST_PERIODS = 6, 10, 60
_TONES = {"today": "today", "random": "plain", "baseline": "plain"}


def _charted(bars: Sequence[Bar], caption: str, level: Bar | None = None) -> dict[str, object]:
    scale = Scale.around([bar.figure for bar in (*bars, level) if bar])
    return {"bars": bars, "scale": scale, "caption": caption, "level": level}


def _shown_options(study: Study) -> list[Option]:
    """As many as can be read across a room. Today comes first, and picking at random last."""
    proposed, *rest = options_of(study)
    today, random = ([one for one in rest if one.kind == kind] for kind in ("today", "random"))
    others = [one for one in rest if one.kind not in ("today", "random")]
    return [*today, replace(proposed, kind="proposed"), *others][: _MOST_OPTIONS - 1] + random


def _option_bar(study: Study, option: Option) -> Bar:
    wording, pin = Wording.of(study, option.pin.model), option.pin
    figure = option.profit or Estimate(getattr(option.point, wording.key("tp")))
    text = (wording.style("profit") if option.profit else WHOLE).write(figure.value)
    how: str = msg("no model")
    if option.kind not in ("random", "baseline"):
        how = "" if study.data.models[pin.model].is_class else rule(wording, pin.policy)
    remarks = [how, "" if pin.model == study.plan.model else pin.model]
    remarks.append("" if option.within_limits else msg("breaks a limit"))
    if option.kind == "proposed":
        return Bar(msg("Proposed"), text, figure, "proposed", listed(remarks))
    tone = _TONES.get(option.kind, "option")
    return Bar(option_name(study, option), text, figure, tone, listed(remarks))


def choice(study: Study) -> Scene:
    wording, options = Wording.of(study), _shown_options(study)
    bars = {option.key: _option_bar(study, option) for option in options}
    texts = {option.kind: bars[option.key].text for option in options}
    keys = (wording.words.bold, "tp", "fp") if study.payoff else (wording.words.bold, "fp", "fn")
    rows = [
        (wording.name(key), [WHOLE.write(getattr(one.point, key)) for one in options])
        for key in map(wording.key, keys)
    ]
    if any(one.pin.policy.has_band for one in options):
        reviewed = [WHOLE.write(getattr(one.point, "reviewed", 0)) for one in options]
        after = [(msg("{name}, after review", name=name), figures) for name, figures in rows[1:]]
        rows = [rows[0], (msg("To review"), reviewed), *after]
    name = wording.name(wording.key("tp"))
    if study.payoff:
        is_proved = study.predictions.holdout is not None
        name = msg("Profit on the rows that choose") if is_proved else msg("Profit to expect")
    volume = msg("For {n} {cases}", n=count(study.planned().total), cases=wording.words.cases)
    proposed = next(one for one in options if one.kind == "proposed")
    note = words.choice_note(name, texts["proposed"], texts.get("today"), texts["random"])
    return Scene(
        "choice",
        words.CHOICE,
        "choice",
        words.choice_title(wording, proposed, has_scores=study.has_scores),
        note,
        _charted(list(bars.values()), name) | {"rows": rows, "volume": volume},
    )


def held_out(study: Study) -> Scene | None:
    holdout, notice, wording = holdout_of(study), holdout_notice(study), Wording.of(study)
    if not (holdout and notice):
        return None
    key, chosen, proved = holdout.aim, holdout.chosen, holdout.proved
    if key == "youden":  # it only stands in for an aim, and means nothing to a room
        key = wording.key("recall")
        chosen, proved = study.point.estimate(key), holdout.outcome.estimate(key)
    write, tone = wording.style(key).write, "short" if holdout.verdict < 0 else "proposed"
    bars = [
        Bar(msg("Rows that chose"), write(chosen.value), chosen),
        Bar(msg("Rows held out"), write(proved.value), proved, tone),
    ]
    values = _charted(bars, msg("{figure}, with 95% intervals", figure=wording.name(key)))
    title = words.holdout_title(wording, holdout)
    return Scene("held_out", words.PROOF, "bars", title, notice.message, values)


def periods(wording: Wording, history: History | None) -> Scene | None:
    if history is None or len(history.spans) < 2:
        return None
    key = figure_keys(wording, history)[0]
    actual, write = history.actual(key), wording.style(key).write
    if not actual.known.any():
        return None
    shown = range(len(history.spans))[-_MOST_PERIODS:]
    every = math.ceil(len(shown) / _MOST_LABELS)
    bars = [
        Bar(
            "" if place % every else period_words.span_name(history.spans[at], history.period),
            write(actual[at].value) if every == 1 else "",
            actual[at],
            "short" if history.failing[at] and key == history.aim else "option",
        )
        for place, at in enumerate(shown)
    ]
    promised = history.promised[key].value
    level = Bar(msg("Promised"), write(promised), Estimate(promised))
    values = _charted(bars, period_words.per_unit(wording, key), level)
    title, note = period_words.headline(wording, history), period_words.subject(wording, history)
    return Scene("periods", words.PROOF, "bars", title, note, values)


def tiers(study: Study) -> Scene | None:
    """Suggested tiers prove nothing about scores that rank no better than chance."""
    if not (study.plan.tiers or study.sweep.ranking.auc.low > 0.5):
        return None
    wording, plan = Wording.of(study), tier_plan(study)
    found = tiers_of(study, plan)
    bars = [
        Bar(
            plan.offers[at].name,
            PERCENT.write(found[at].observed.value),
            found[at].observed,
            "event",
            PERCENT.write(found[at].share),
        )
        for at in wording.tier_order(len(found))
        if found[at].cases
    ]
    if len(bars) < 2:
        return None
    caption = msg(
        "{rate} in each tier, and under it the tier’s share of {cases}",
        rate=wording.words.names["event_rate"],
        cases=wording.words.cases,
    )
    title, note = tier_words.spread(wording, plan, found), words.tiers_note(wording)
    return Scene("tiers", words.PROOF, "bars", title, note, _charted(bars, caption))
