"""Tables about a champion and its challengers."""

import math

from cutoff_app.tables.grid import Cell, Grid, Heading, Row, headings
from cutoff_app.theme.palette import model_style
from cutoff_app.words.figures import COUNT, DECIMAL, FINE, P_VALUE, PERCENT, UNDEFINED, WHOLE
from cutoff_app.words.grammar import sentence
from cutoff_app.words.models import short_names
from cutoff_app.words.voice import Wording
from metrics_core.analysis import FEWEST_TO_COMPARE, AtVolume, Matchup, Verdict, Volume
from metrics_core.base import msg
from metrics_core.study.checks import is_backwards
from metrics_core.study.models import (
    best_profit,
    brier_of,
    comparison_of,
    is_flattered,
    shared_rows,
    standings_of,
)
from metrics_core.study.study import Study

_VERDICTS = {"better": msg("▲ Better"), "worse": msg("▼ Worse"), "same": msg("● Too close to call")}


def _verdict(study: Study, model: str, verdict: Verdict) -> str:
    if model == study.plan.model:
        return msg("Champion")
    if not (rarer := shared_rows(study, model).rarer):
        return msg("No rows to compare")
    if is_backwards(study, model):
        return msg("Looks backwards")
    if is_backwards(study, study.plan.model) or is_flattered(study, model):
        return msg("No verdict")
    return _VERDICTS[verdict] if rarer >= FEWEST_TO_COMPARE else msg("Too few to judge")


def _row(study: Study, model: str, cells: list[Cell], buttons: dict[str, str]) -> Row:
    flattered = msg("fitted on these rows, which flatters its ranking")
    colour, _ = model_style(list(study.data.models).index(model))
    note = flattered if is_flattered(study, model) else ""
    return Row(cells, note, model == study.plan.model, colour, buttons)


def leaderboard(study: Study, volume: Volume | None = None) -> Grid:
    """At the operating point, the greatest gain first. A button's value is its model."""
    wording, pairs, champion = (
        Wording.of(study),
        standings_of(study, volume).pairs,
        study.plan.model,
    )
    caught, against = wording.key("tp"), msg("against champion, 95% interval")
    has_same_rows = len({pair.shared.rows for pair in pairs.values()}) <= 1
    top = [
        Heading(msg("Model"), key="model"),
        Heading(wording.name(caught) if has_same_rows else msg("Rows compared"), key="size"),
        Heading(wording.name(caught), against, key="caught"),
        *([Heading(wording.name("profit"), against, key="profit")] if study.payoff else []),
        Heading(msg("Verdict"), key="verdict"),
    ]

    def figures(pair: AtVolume, is_champion: bool) -> list[Cell]:
        size: Cell = "" if is_champion else COUNT(pair.shared.rows)
        if has_same_rows:
            size = WHOLE(pair.tops[not is_champion].cells[caught].item())
        gains: list[Cell] = [WHOLE.with_sign()(pair.caught)]
        gains += [wording.style("profit").with_sign()(pair.profit)] if pair.profit else []
        return [size, *([""] * len(gains) if is_champion else gains)]

    def gain(model: str) -> float:
        return pairs[model].gain.value if model in pairs else 0 if model == champion else -math.inf

    rows, names = [], short_names(study.data.models)
    for model in sorted(dict.fromkeys([champion, *study.data.models]), key=gain, reverse=True):
        is_champion = model == champion
        pair = next(iter(pairs.values()), None) if is_champion else pairs.get(model)
        cells = figures(pair, is_champion) if pair else [UNDEFINED] * (len(top) - 2)
        verdict = _verdict(study, model, pair.verdict if pair else "same")
        buttons: dict[str, str] = {} if is_champion else {model: msg("Make current")}
        rows.append(_row(study, model, [names[model], *cells, verdict], buttons))
    return Grid(msg("Models at equal volume"), top, rows)


def rankings(study: Study) -> Grid:
    """Every model over all cutoffs, the highest AUC first."""
    wording, comparison = Wording.of(study), comparison_of(study)
    limited = msg("within the limits") if study.goal.limits else ""
    rows_differ = len({pair.rows for pair in comparison.pairs}) > 1
    top = [
        Heading(msg("Model"), key="model"),
        Heading(msg("AUC"), msg("95% interval"), key="roc_auc"),
        *headings(average_precision=msg("Average precision"), ks=msg("KS")),
        Heading(msg("Brier score"), msg("lower is better"), key="brier"),
        *([Heading(msg("Best profit"), limited, key="best_profit")] if study.payoff else []),
        *([Heading(msg("Rows compared"), key="rows")] if rows_differ else []),
        Heading(msg("AUC against champion"), key="auc_difference"),
        Heading(msg("p"), msg("adjusted"), key="p"),
        Heading(msg("Verdict"), key="verdict"),
    ]
    rows = []
    for model, ranking in sorted(comparison.rankings.items(), key=lambda item: -item[1].roc_auc):
        cells: list[Cell] = [DECIMAL(ranking.auc), DECIMAL(ranking.average_precision)]
        cells += [DECIMAL(ranking.ks), FINE(brier_of(study, model))]
        if study.payoff:
            cells.append(wording.figure("profit", best_profit(study, model)))
        if model == study.plan.model:
            cells += [*[""] * (2 + rows_differ), _verdict(study, model, "same")]
        else:
            pair = comparison.pair(model)
            cells += [COUNT(pair.rows)] if rows_differ else []
            cells += [FINE.with_sign()(pair.difference), P_VALUE(pair.p_adjusted)]
            cells.append(_verdict(study, model, pair.verdict))
        rows.append(_row(study, model, [model, *cells], {}))
    return Grid(msg("Models over all cutoffs"), top, rows)


def swap_sets(wording: Wording, matchup: Matchup) -> Grid:
    words, (tp, fp, fn, tn) = wording.words, wording.event.as_positive(matchup.swaps)
    rows = []
    for acted, events, others in ((True, tp, fp), (False, fn, tn)):
        rate = matchup.swap_rate(wording.key("precision" if acted else "false_omission_rate"))
        counts = map(COUNT, (events + others, events, others))
        side = msg("Newly {verb}", verb=words.acted if acted else words.left)
        rows.append(Row([side, *counts, PERCENT(rate)]))
    top = headings(
        side=msg("Who changes sides"),
        cases=sentence(words.cases),
        events=words.classes[0],
        others=words.classes[1],
        event_rate=words.names["event_rate"],
    )
    return Grid(msg("Swap sets"), top, rows)
