"""Compare models: who wins at equal volume, what switching would change, and over all cutoffs."""

import math
import shlex
from dataclasses import replace

import plotly.graph_objects as go

from cutoff_app.theme.palette import model_colour, model_style
from cutoff_app.views.charts import (
    add_guide,
    add_line,
    add_point,
    axis,
    canvas,
    dot_rows,
    short_names,
)
from cutoff_app.views.data import restated_notes
from cutoff_app.views.section import INTERVAL, Cell, Grid, Heading, Row, Section, headings
from cutoff_app.views.threshold import matrix
from metrics_core.analysis import AtVolume, Basis, Crossing, Pair
from metrics_core.base import msg, plural, quoted, together
from metrics_core.numeric import Estimate
from metrics_core.study import ComparisonResult, Scenario, Standing, Switch
from metrics_core.wording import (
    COUNT,
    DECIMAL,
    FINE,
    P_VALUE,
    PERCENT,
    UNDEFINED,
    WHOLE,
    Wording,
    bracketed,
    change,
    count,
    delong_range,
    joined,
    percent,
    sentence,
    why_not_delong,
    within_noise,
)

_STANDINGS: dict[Standing, str] = {
    "better": msg("▲ Better"),
    "worse": msg("▼ Worse"),
    "same": msg("● Too close to call"),
    "champion": msg("Current model"),
    "unshared": msg("No rows to compare"),
    "backwards": msg("Looks backwards"),
    "withheld": msg("No verdict"),
    "too few": msg("Too few to judge"),
}
_OVERLAYS = {
    "gains": (msg("Gains"), "flagged_share", "recall"),
    "profit": (msg("Profit"), "flagged_share", "profit"),
    "roc": (msg("ROC"), "fpr", "recall"),
    "precision_recall": (msg("Precision–recall"), "recall", "precision"),
}
"""Each kind of curve, with its name and the measures along its axes."""
_CURVES_HEIGHT, _LEGEND_LINE = 380, 21
_BY_PAIRS = msg("Any two models are compared, and put in order, on the rows that both scored.")


def sections(result: ComparisonResult) -> list[Section]:
    """What `cutoff compare` says."""
    aucs, best = auc_section(result, every_challenger=True), result.best or ""
    use = msg("To use {model}, give --score {name}", model=quoted(best), name=shlex.quote(best))
    how = [use] if best else []
    if result.volume:
        winner = winner_section(result)
        return [replace(winner, sentences=[*how, *winner.lines]), leaderboard_section(result), aucs]
    hint = msg("AUC takes in every cutoff. Add --flagged to see who wins at your own volume.")
    return [replace(aucs, sentences=[*how, *aucs.lines], method=[*aucs.method, hint])]


def nothing_to_compare(study: Scenario) -> str:
    """Why there is no comparison: no other model, or none that shares rows with the champion."""
    if not study.challengers:
        return msg("There is one model here, and comparing takes two.")
    return msg(
        "No other model scored the same cases as {champion}, so none can be set against it.",
        champion=model_name(study, study.plan.model),
    )


def model_name(study: Scenario, model: str) -> str:
    """In quotation marks, and as short as still tells it from the other models."""
    short = short_names(study.data.models)[model]
    return quoted(short, len(short))


def _backwards_note(study: Scenario, model: str) -> str:
    return msg(
        "No verdict yet: {model} is being read backwards. Mend its direction first.",
        model=model_name(study, model),
    )


def _row(result: ComparisonResult, model: str, cells: list[Cell], buttons: dict[str, str]) -> Row:
    cells = [short_names(result.study.data.models)[model], *cells]
    flattered = msg("fitted on these rows, which flatters its ranking")
    note = flattered if result.is_flattered(model) else ""
    return Row(cells, note, model == result.champion, model_colour(result.study, model), buttons)


# At equal volume


def winner_section(result: ComparisonResult, *, brief: bool = False) -> Section:
    """Who wins, and by how much.

    If `brief`, the conclusion is short enough for a slide's title, and no other volume is named.
    """
    study, pair = result.study, result.margin
    conclusion, notes = _winner_note(result), _headline_notes(result)
    if pair and brief:
        notes.insert(0, _gain_note(study, pair))
    elif pair:
        conclusion = together([conclusion, _gain_note(study, pair, ranges=False)])
    if pair and not result.has_like_rows and result.is_partial(pair.shared):
        notes.insert(
            int(brief), msg("That is on the {n} rows that both scored.", n=count(pair.shared.rows))
        )
    if not brief and (cross := result.crossing):
        notes.append(_crossing_note(result, cross))
    return Section("comparison", msg("Other models"), conclusion, notes + restated_notes(study))


def leaderboard_section(result: ComparisonResult) -> Section:
    """One grid of every model, the best first. A button's value is its model."""
    return Section("leaderboard", grids=[_leaderboard(result)], method=[_volume_note(result)])


def gains(result: ComparisonResult) -> go.Figure:
    """A dot for what each model gains over the current one, with its interval."""
    study, wording, pairs = result.study, result.study.wording, result.standings.pairs
    models = [name for name in result.by_gain if name in pairs and not study.is_backwards(name)]
    found = [pairs[name].profit or pairs[name].caught for name in models]
    x = axis(wording, "profit" if study.payoff else wording.key("tp"))
    if not result.has_like_rows:
        found = [pairs[name].per_thousand(one) for name, one in zip(models, found, strict=True)]
    name = wording.name("profit") if study.payoff else wording.words.names["tp"]
    figure = dot_rows(x | {"title": bracketed(name, _against(result))}, models, found)
    add_guide(figure, [0, 0], [-1, len(models)], model_name(study, result.champion))
    return figure


def _winner_note(result: ComparisonResult) -> str:
    study, strongest = result.study, result.standings.strongest or result.champion
    blanks = {"model": model_name(study, strongest), "champion": model_name(study, result.champion)}
    match result.conclusion:
        case "unshared":
            return nothing_to_compare(study)
        case "backwards":
            return _backwards_note(study, str(result.backwards))
        case "rescaled":
            return msg("A recalibration only rescales a model. Add another model to compare.")
        case "alike":
            return msg(
                "All {cases} are treated alike here, so no model can do better than another.",
                cases=study.wording.words.cases,
            )
        case "best":
            return msg("{model} is the best model here, ahead of {champion}.", **blanks)
        case "beats":
            return msg("{model} beats {champion} here.", **blanks)
        case "champion":
            return msg("{champion}, the current model, is the best here.", **blanks)
        case "too few":
            return msg(
                "There are too few outcomes to say whether {model} beats {champion}.", **blanks
            )
    return msg("No model clearly beats {champion} here.", **blanks)


def _headline_notes(result: ComparisonResult) -> list[str]:
    """Who is close behind the winner, and whether its lead holds on rows that did not choose it."""
    study, found = result.study, result.standings
    notes: list[str] = []
    if found.tied_with:
        notes.append(
            plural(
                "{others} may be just as good as {winner}.",
                "{others} may each be just as good as {winner}.",
                len(found.tied_with),
                others=joined(model_name(study, name) for name in found.tied_with),
                winner=model_name(study, str(found.winner)),
            )
        )
    if fuller := result.fuller_model:
        notes.append(
            msg(
                "{champion} scored only {n} rows. Make {model} current to compare on more.",
                champion=model_name(study, result.champion),
                n=count(result.rows_scored(result.champion)),
                model=model_name(study, fuller),
            )
        )
    if found.strongest and not found.winner and found.pairs[found.strongest].gain.low > 0:
        notes.append(_reading(found.pairs[found.strongest]))
    if found.winner and (holdout := result.on_holdout(found.winner)):
        opening = msg("The winner was tried again on the held-out rows.")
        notes.append(together([opening, _gain_note(study, holdout), _reading(holdout)]))
    return notes


def _gain_note(study: Scenario, pair: AtVolume, *, ranges: bool = True) -> str:
    """What a challenger gains at equal volume, in cases and money."""
    wording = study.wording
    blanks = _effect(wording, pair.caught, pair.profit, ranges=ranges) | {
        "model": model_name(study, pair.shared.challenger),
        "verb": wording.verb(True),
        "n": WHOLE.write(pair.flagged),
        "cases": wording.words.cases,
    }
    if pair.profit:
        return msg(
            "When both {verb} {n} {cases}, {model} {catches} about {events}, and its {profit} is "
            "about {money}.",
            profit=wording.in_sentence("profit"),
            **blanks,
        )
    return msg("When both {verb} {n} {cases}, {model} {catches} about {events}.", **blanks)


def _effect(
    wording: Wording, caught: Estimate, profit: Estimate | None, *, ranges: bool = True
) -> dict[str, str]:
    """The blanks that say what a challenger gains. A range of cases is as the table has it."""

    def rounded(gain: Estimate) -> Estimate:
        return within_noise(gain) if ranges else Estimate(within_noise(gain).value)

    money = change(wording.rough_money, rounded(profit), "less") if profit else ""
    whole = replace(caught, value=round(caught.value, 0))  # or 1.46 would go to 1.5, and on to 2
    events = change(WHOLE, caught if ranges else rounded(whole), "fewer", wording.words.events)
    return {"catches": wording.words.catches, "events": events, "money": money}


def _reading(pair: AtVolume) -> str:
    if math.isnan(pair.p_adjusted):
        return ""
    if pair.verdict == "same" and pair.gain.sign:
        return msg("With this many models, one could do that by chance.")
    return {
        "better": msg("That is a real gain."),
        "worse": msg("That is a real loss."),
        "same": msg("That could be chance."),
    }[pair.verdict]


def _crossing_note(result: ComparisonResult, cross: Crossing) -> str:
    study, wording, pair = result.study, result.study.wording, (result.challenger, result.champion)
    first, second = pair if cross.challenger_leads_below else pair[::-1]
    return msg(
        "The lead changes hands near where you operate: {first} is ahead while you {verb} under "
        "about {share} of {cases}, and {second} above that.",
        first=model_name(study, first),
        second=model_name(study, second),
        verb=wording.verb(True),
        share=percent(cross.flagged_share),
        cases=wording.words.cases,
    )


def _against(result: ComparisonResult) -> str:
    if result.has_like_rows:
        return msg("against the current model, 95% interval")
    cases = result.study.wording.words.cases
    return msg("against the current model, per 1,000 {cases}", cases=cases)


def _leaderboard(result: ComparisonResult) -> Grid:
    """Totals on different rows would mislead side by side, so those are given as rates."""
    study, wording, pairs = result.study, result.study.wording, result.standings.pairs
    caught, is_alike = wording.words.names["tp"], result.has_like_rows
    against = _against(result)
    top = [
        Heading(msg("Model"), key="model"),
        Heading(caught if is_alike else msg("Rows compared"), key="size"),
        Heading(caught, against, key="caught"),
        *([Heading(wording.name("profit"), against, key="profit")] if study.payoff else []),
        Heading(msg("Verdict"), key="verdict"),
    ]

    def figures(pair: AtVolume, is_champion: bool) -> list[Cell]:
        size: Cell = "" if is_champion else COUNT(pair.shared.rows)
        if is_alike:
            size = WHOLE(result.events_caught(pair)[not is_champion])
        styles = WHOLE if is_alike else COUNT, wording.style("profit")
        gains: list[Cell] = [
            "" if is_champion else style.with_sign()(gain if is_alike else pair.per_thousand(gain))
            for style, gain in zip(styles, (pair.caught, pair.profit), strict=True)
            if gain
        ]
        return [size, *gains]

    rows = []
    for model in result.by_gain:
        is_champion = model == result.champion
        pair = next(iter(pairs.values()), None) if is_champion else pairs.get(model)
        cells = figures(pair, is_champion) if pair else [UNDEFINED] * (len(top) - 2)
        standing = _STANDINGS[result.standing(model, pair.verdict if pair else "same")]
        buttons: dict[str, str] = {} if is_champion else {model: msg("Make current")}
        rows.append(_row(result, model, [*cells, standing], buttons))
    return Grid(msg("Models at equal volume"), top, rows)


def _volume_note(result: ComparisonResult) -> str:
    """How the volumes were made equal."""
    study, pairs, wording = result.study, result.standings.pairs.values(), result.study.wording
    policy, notes = study.plan.policy, []
    blanks = {"verb": wording.verb(True), "cases": wording.words.cases}
    if result.volume is None:
        notes.append(
            msg(
                "Each model is made to {verb} as many {cases} as your policy does, among those "
                "with a known outcome.",
                **blanks,
            )
        )
        if policy.has_band:
            notes.append(msg("Those that it sends to review are not counted in that volume."))
        if policy.groups:
            notes.append(msg("Each model picks them by its score alone, whatever their group."))
    if any(pair.splits_a_tie for pair in pairs):
        notes.append(msg("Where that volume ends among equal scores, they are taken pro rata."))
    if not result.has_like_rows:
        notes.append(_BY_PAIRS)
    notes.append(msg("Ranges are 95% intervals."))
    if study.payoff:
        notes.append(
            msg("{profit} decides the verdict.", profit=result.study.wording.name("profit"))
        )
    if len(pairs) > 1:
        notes.append(msg("Verdicts allow for the number of models."))
    if study.planned().total != study.sweep.total:
        size = count(study.planned().total)
        notes.append(msg("The figures are for the planned {size} {cases}.", size=size, **blanks))
    return together(notes)


# If you switched


def switch_section(result: ComparisonResult) -> Section:
    """What switching to the challenger would change at real cutoffs, with both volumes."""
    if switch := result.switch:
        return Section("switch", conclusion=_like_for_like(result, switch))
    return Section("switch", conclusion=msg("These two models share no rows of both outcomes."))


def matrix_sections(result: ComparisonResult, switch: Switch) -> list[Section]:
    """The champion's rule and confusion matrix, then the challenger's."""
    study, matchup, found = result.study, switch.matchup, []
    sides = (result.champion, matchup.champion), (result.challenger, matchup.challenger)
    for model, point in sides:
        own, is_class = study.wording_of(model), study.data.models[model].is_class
        rule = msg("predicted classes") if is_class else own.rule(point.threshold)
        said = msg("{model}: {rule}", model=short_names(study.data.models)[model], rule=rule)
        grid = matrix(own, point, msg("Confusion matrix of {model}", model=model))
        found.append(Section("matrix", conclusion=said, grids=[grid]))
    return found


def swaps_section(wording: Wording, switch: Switch) -> Section:
    """The cases that would change sides."""
    words, (tp, fp, fn, tn), rows = wording.words, switch.swaps, []
    sides = (words.acted, tp, fp), (words.left, fn, tn)
    for (verb, events, others), rate in zip(sides, switch.event_rates, strict=True):
        counts = map(COUNT, (events + others, events, others))
        rows.append(Row([msg("Newly {verb}", verb=verb), *counts, PERCENT(rate)]))
    top = headings(
        side=msg("Who changes sides"),
        cases=sentence(words.cases),
        events=words.classes[0],
        others=words.classes[1],
        event_rate=words.names["event_rate"],
    )
    return Section("swaps", grids=[Grid(msg("Swap sets"), top, rows)])


def basis_name(wording: Wording, basis: Basis) -> str:
    """What two models are made equal on, to follow "Compare at"."""
    words = wording.words
    if basis == "recall":
        return msg("an equal share of the {events} found", events=words.events)
    if basis == "bad_rate" and words.phrasing == "credit":
        return msg("equal bad rate among the approved")
    if basis == "bad_rate":
        return msg(
            "an equal share of {events} among those you {verb}",
            events=words.events,
            verb=words.leave,
        )
    return msg("equal volume") if basis == "volume" else msg("each model’s own best cutoff")


def _like_for_like(result: ComparisonResult, switch: Switch) -> str:
    study, wording, matchup = result.study, result.study.wording, switch.matchup
    blanks = _effect(wording, switch.caught, matchup.profit_gained)
    volumes = msg(
        "With the cutoffs below you {verb} {old} {cases} under {champion}, and {new} under "
        "{model}.",
        verb=wording.words.bold_verb,
        new=count(switch.volumes[1]),
        old=count(switch.volumes[0]),
        cases=wording.words.cases,
        model=model_name(study, result.challenger),
        champion=model_name(study, study.plan.model),
    )
    effect: str = msg("The second {catches} about {events}.", **blanks)
    if study.plan.view.basis == "volume" and not switch.is_uneven:
        effect = ""  # the leaderboard has it, and a tie would make the two differ by a hair
    elif matchup.profit_gained and study.plan.view.basis != "volume":
        effect = msg(
            "The second {catches} about {events}, and its {profit} is about {money}.",
            profit=wording.in_sentence("profit"),
            **blanks,
        )
    caution = ""
    if not matchup.matched:
        caution = msg("No cutoff meets the terms exactly, so the nearest is used.")
    elif switch.is_uneven:
        caution = msg(
            "A cutoff cannot split equal scores, so the volumes differ, and these figures do not "
            "show which model is better."
        )
    simpler = msg("Each model has one cutoff here, with no review band or groups.")
    return together([volumes, effect, caution, "" if study.plan.policy.is_one_cutoff else simpler])


# Over all cutoffs


def auc_section(result: ComparisonResult, *, every_challenger: bool = False) -> Section:
    """Every model's ranking, with the verdict on the AUC of the challenger, or of each."""
    aucs = result.aucs
    shown = result.study.challengers if every_challenger else [result.challenger]
    pairs = [aucs.pair(name) for name in aucs.order if name in shown]
    verdicts, grids = [_auc_verdict(result, pair) for pair in pairs], [_rankings(result)]
    notes = [why_not_delong(aucs.rankings.values()), "" if result.has_like_rows else _BY_PAIRS]
    if aucs.method == "linearised":
        notes.insert(0, msg("The variance is linearised, to allow for the sampling weights."))
    if result.study.data.cluster is not None:
        notes.insert(0, msg("Tests allow for repeated cases, by Obuchowski’s method."))
    test = msg("Paired DeLong test on the {n} rows that both scored.", n=count(pairs[0].rows))
    holm = msg("Paired DeLong tests, with Holm’s correction for the number of challengers.")
    method = [together([holm if len(aucs.pairs) > 1 else test, *notes])]
    if len(pairs) > 1:
        first = model_name(result.study, aucs.order[0])
        lead = msg("{model} comes first by AUC.", model=first)
        return Section("aucs", "", lead, verdicts, grids, method=method)
    return Section("aucs", "", verdicts[0], grids=grids, method=method)


def overlays(result: ComparisonResult) -> dict[str, str]:
    """The kinds of curve that `overlay` can draw, with their names."""
    has_money = bool(result.study.payoff)
    return {kind: name for kind, (name, _, y) in _OVERLAYS.items() if has_money or y != "profit"}


def overlay(result: ComparisonResult, kind: str) -> go.Figure:
    """Every model's curve and operating point. The legend adds to the height, and takes none."""
    wording, names = result.study.wording, short_names(result.study.data.models)
    _, x, y = _OVERLAYS[kind]
    drawn, _ = result.drawn
    legend = _LEGEND_LINE * len(drawn) + 12
    figure = canvas(axis(wording, x), axis(wording, y), height=_CURVES_HEIGHT + legend, legend=True)
    figure.update_layout(
        margin_t=legend,
        legend={"orientation": "v", "yref": "container", "y": 1, "yanchor": "top"},
    )
    if kind != "profit":
        chance = result.sweep(result.champion).event_rate
        add_guide(figure, [0, 1], [chance, chance] if y == "precision" else [0, 1])
    for place, (model, name) in enumerate(names.items()):
        if model not in drawn:
            continue
        colour, dash = model_style(place)
        table = result.curve(model)
        add_line(figure, table[x], table[y], colour, name, dash=dash, steps=y == "precision")
        if model == result.champion:  # broad, so that it shows under a near-identical curve
            figure.data[-1].line.width = 4.5
        across, up = result.operating_point(model, (x, y))
        add_point(figure, across, up, colour, name)
    return figure


def drawn_note(result: ComparisonResult) -> str:
    """Which rows the curves are on, and which models that leaves out. Nothing if all is in."""
    study, (drawn, _) = result.study, result.drawn
    others = [model_name(study, name) for name in study.data.models if name not in drawn]
    n = count(result.rows_drawn)
    notes = [msg("The curves are on the {n} rows that all of them scored.", n=n)]
    if others:
        notes.append(msg("Left out, for lack of scores there: {models}.", models=joined(others)))
    return together(notes) if result.aucs.rows_lost else ""


def _auc_verdict(result: ComparisonResult, pair: Pair) -> str:
    study = result.study
    if backwards := result.first_backwards((pair.champion, pair.challenger)):
        return _backwards_note(study, backwards)
    blanks = {
        "new": model_name(study, pair.challenger),
        "old": model_name(study, pair.champion),
        "gap": FINE.with_sign()(pair.difference).full,
    }
    if math.isnan(pair.difference.value):
        return msg("{new} and {old} share no rows of both outcomes to be compared on.", **blanks)
    if not pair.has_enough:
        return msg("There are too few outcomes to tell {new} from {old}.", **blanks)
    if pair.verdict == "better":
        return msg("{new} ranks better than {old}: its AUC differs by {gap}.", **blanks)
    if pair.verdict == "worse":
        return msg("{new} ranks worse than {old}: its AUC differs by {gap}.", **blanks)
    if pair.difference.sign:
        return msg(
            "This data cannot tell {new} from {old}, allowing for the number of challengers: its "
            "AUC differs by {gap}.",
            **blanks,
        )
    return msg("This data cannot tell {new} from {old}: its AUC differs by {gap}.", **blanks)


def _rankings(result: ComparisonResult) -> Grid:
    """Every model over all cutoffs, the best first. Where rows differ, beside the champion."""
    study, wording, comparison = result.study, result.study.wording, result.aucs
    limited = msg("within the limits") if study.goal.limits else ""
    is_alike, has_plain = result.has_like_rows, bool(why_not_delong(comparison.rankings.values()))
    champions = Heading(msg("Current model’s AUC"), msg("on those rows"), key="champions_auc")
    top = [
        Heading(msg("Model"), key="model"),
        Heading(msg("AUC"), INTERVAL, key="roc_auc"),
        *[Heading(msg("Plain DeLong"), msg("as in pROC and SAS"), key="delong")] * has_plain,
        *[Heading(msg("Rows compared"), key="rows"), champions] * (not is_alike),
        *headings(average_precision=msg("Average precision"), ks=msg("KS")),
        Heading(msg("Brier score"), msg("lower is better"), key="brier"),
        *(
            [
                Heading(
                    msg("Best {profit}", profit=study.wording.in_sentence("profit")),
                    limited,
                    key="best_profit",
                )
            ]
            if study.payoff
            else []
        ),
        Heading(msg("AUC against current model"), key="auc_difference"),
        Heading(msg("p"), msg("adjusted"), key="p"),
        Heading(msg("Verdict"), key="verdict"),
    ]
    rows = []
    for model in comparison.order:
        ranking = comparison.rankings[model]
        cells: list[Cell] = [DECIMAL(ranking.auc), *[delong_range(ranking)] * has_plain]
        if not is_alike:
            cells += [COUNT(result.rows_ranked(model)), DECIMAL(result.champions_auc(model))]
        cells += [
            DECIMAL(ranking.average_precision),
            DECIMAL(ranking.ks),
            FINE(result.brier(model)),
        ]
        if study.payoff:
            cells.append(wording.figure("profit", result.best_profit(model)))
        if model == study.plan.model:
            cells += ["", "", _STANDINGS["champion"]]
        else:
            pair = comparison.pair(model)
            cells += [FINE.with_sign()(pair.difference), P_VALUE(pair.p_adjusted)]
            cells.append(_STANDINGS[result.standing(model, pair.verdict)])
        rows.append(_row(result, model, cells, {}))
    return Grid(msg("Models over all cutoffs"), top, rows)
