"""What is on each slide: one message as its title, over one chart, one table or a few figures."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from cutoff_app.views import decide, policy
from cutoff_app.views.assumptions import money_figures
from cutoff_app.views.hand_over import Handover, Report, report_of
from cutoff_app.views.holdout import holdout_verdict
from cutoff_app.views.options import option_name
from cutoff_app.views.screening import has_decision_curve
from cutoff_app.views.section import Grid, Heading, KeyFigure, Plot, Row, Section, written
from cutoff_app.views.versus import key_figures, rule_headings
from metrics_core.base import msg, quoted, say, together
from metrics_core.money import ZONES
from metrics_core.numeric import Estimate
from metrics_core.study import Evaluation
from metrics_core.wording import PERCENT, bracketed, count, percent, roughly, score, sentence

_SHORT = 360
"""The most letters of reasons that share the decision's slide."""


@dataclass(frozen=True)
class Block:
    """A few sentences under a heading."""

    heading: str
    lines: Sequence[str]
    is_warning: bool = False
    is_spare: bool = False
    """It is left out where it would need a slide of its own."""


@dataclass(frozen=True)
class Figures:
    """A few figures, shown large."""

    figures: Sequence[KeyFigure]
    marked: int = -1
    """The place of the one that stands out, if any does."""


@dataclass(frozen=True)
class Scale(Figures):
    """A line cut into zones, from its low end to its high one. Each figure is a zone."""

    edges: Sequence[str] = ()
    """One between each two zones."""


@dataclass(frozen=True)
class Slide:
    """One message. What does not fit goes on over further slides."""

    topic: str
    title: str
    exhibit: Plot | Grid | Figures | None = None
    blocks: Sequence[Block] = ()
    basis: str = ""
    """Which cases the figures are for."""
    notes: Sequence[str] = ()
    """For the speaker. Nothing that the decision rests on is only here."""
    is_cover: bool = False


def slides_of(handed: Handover, applying: Sequence[str]) -> list[Slide]:
    """The whole deck. `applying` is what it takes to apply the rule, in sentences."""
    report, result = report_of(handed), handed.result
    rest = {section.key: section for section in report.sections}
    rest.pop("policy", None)
    told = [
        Slide("", report.title, blocks=[Block("", report.byline)], is_cover=True),
        *_answer(report, result),
        *_predictive(rest.pop("predictive", None), result),
        *_curve(report, result),
        *_held_out(result),
        *_stress(rest.pop("stress", None), result),
        _rule(result, applying),
        _assumed(rest.pop("assumptions", Section("")), report, result),
    ]
    if appendix := [one for section in rest.values() for one in _appendix(section, result)]:
        topics = Block("", list(dict.fromkeys(one.topic for one in appendix if one.topic)))
        told.append(Slide("", msg("Appendix"), blocks=[topics], is_cover=True))
    told += [replace(x, topic=msg("Appendix: {topic}", topic=x.topic)) for x in appendix]
    return [
        replace(one, blocks=[x for x in one.blocks if any(map(str.strip, x.lines))]) for one in told
    ]


# Which cases the figures are for


def _answers_basis(result: Evaluation) -> str:
    """Of Today beside Proposed, which is on the held-out rows if there are any."""
    versus, blanks = result.versus, {"cases": result.study.wording.words.cases}
    said: str
    if versus.is_held_out and versus.volume:
        said = msg(
            "The figures are from the held-out rows, scaled to the planned {n} {cases}.",
            n=count(versus.total),
            **blanks,
        )
    elif versus.is_held_out:
        said = msg("The figures are for the {n} held-out {cases}.", n=count(versus.total), **blanks)
    elif versus.is_partial:
        said = msg("The figures are for {n} {cases}.", n=count(versus.total), **blanks)
    else:
        said = policy.volume_note(result.study, planned=True)
    shared = msg("Only rows that both models scored are used.") if versus.is_partial else ""
    return together([said, shared])


def _basis(result: Evaluation, volume: str = "", *, planned: bool = False) -> str:
    """Of anything else, which is on the rows that choose."""
    rows = msg("They leave out the held-out rows.")
    volume = volume or policy.volume_note(result.study, planned=planned)
    return together([volume, rows if result.holdout else ""])


# The decision


def _answer(report: Report, result: Evaluation) -> Iterator[Slide]:
    answer, basis, study = report.answer, _answers_basis(result), result.study
    (changes, *how_sure), (grid,) = answer.sentences, answer.grids
    if study.has_scores and not study.has_stakes:  # the app's own line asks for them
        how_sure[0] = msg("No money or limit was given, so another cutoff may serve better.")
    has_other, is_short = "today" in grid.keys, len(report.reasons) <= _SHORT
    warnings = [one.message for one in answer.alerts if one.tone != "good"]
    reasons = Block(msg("Reasons"), report.reasons.splitlines())
    blocks = [
        Block(msg("Take care"), warnings, is_warning=True),
        Block(msg("What it does"), [] if has_other else [changes]),
        Block(msg("How sure"), how_sure),
        *[reasons] * is_short,
    ]
    figures = Figures(key_figures(result), marked=0)
    yield Slide(answer.heading, answer.conclusion, figures, blocks, basis)
    if not is_short:
        yield Slide(
            answer.heading, msg("The decision was made for these reasons."), None, [reasons]
        )
    if has_other:
        terms = [] if result.policy.has_band else policy.review_terms(result)  # then Today's
        yield Slide(msg("What changes"), changes, grid, [Block(msg("The review"), terms)], basis)


def _predictive(section: Section | None, result: Evaluation) -> Iterator[Slide]:
    if section:
        yield Slide(
            section.heading, section.conclusion, section.grids[0], basis=_answers_basis(result)
        )


def _curve(report: Report, result: Evaluation) -> Iterator[Slide]:
    today, proposed, _ = rule_headings(result.versus)
    with_cutoffs = {one.text: one.full for one in (today, proposed)}
    for plot in (chart.draw() for chart in report.answer.charts):
        assert isinstance(plot, Plot)
        series = [replace(one, name=with_cutoffs.get(one.name, one.name)) for one in plot.series]
        reading = [msg("Each point on the curve is one cutoff.")]
        if has_decision_curve(result):
            reading = [
                msg("The curve takes each score as a risk. The higher line is the better policy.")
            ]
        if not result.policy.is_one_cutoff:
            reading = [msg("Each point on the curve is one cutoff for everyone, with no review.")]
        if plot.shaded and result.study.goal.limits:
            reading.append(msg("The shading covers the best cutoffs within the limits."))
        elif plot.shaded:
            reading.append(msg("The shading covers the cutoffs that are the best, within noise."))
        why = [decide.near_best(result), _break_even(result), *decide.limit_notes(result)]
        blocks = [
            Block(msg("Why here"), why),
            Block(
                msg("How to read it"),
                reading if any(why) or result.study.payoff else [],
                is_spare=True,
            ),
        ]
        title, basis = _earns(result) or _catches(result), _basis(result, planned=True)
        yield Slide(
            msg("Why the line is there"), title, replace(plot, series=series), blocks, basis
        )


def _break_even(result: Evaluation) -> str:
    """It is of one cutoff. For any other policy it stays among the assumptions."""
    return decide.break_even_note(result) if result.policy.is_one_cutoff else ""


def _earns(result: Evaluation) -> str:
    """What the marks on the profit curve show. Empty without money."""
    own, *others = result.options
    if not own.profit:
        return ""

    def written(profit: Estimate) -> str:
        wording = result.study.wording
        return wording.rough_money.write(
            roughly(profit.value, 3) if wording.is_money else profit.value
        )

    said = msg("Proposed earns about {profit}", profit=written(own.profit))
    if not result.study.wording.is_money:
        said = msg("Proposed has a net benefit of about {n} true cases", n=written(own.profit))
    elif result.near_best_cutoffs and not result.study.goal.limits:
        said = msg(
            "Proposed lies near the peak of profit, at about {profit}", profit=written(own.profit)
        )
    today = next((one.profit for one in others if one.kind == "today"), None)
    if today and not result.versus.is_same:
        said = msg("{earns}, against {profit} for today’s rule", earns=said, profit=written(today))
    if result.holdout:
        return msg("On the rows that chose it, {earns}.", earns=said)
    return msg("{earns}.", earns=said)


def _catches(result: Evaluation) -> str:
    words, point = result.study.wording.words, result.event_point
    if result.policy.has_band:
        return policy.sent(result.study.wording, result.event_planned)
    return msg(
        "Proposed {catches} {recall} of the {events}, in {share} of the {cases}.",
        catches=words.catches,
        recall=percent(point.recall),
        events=words.events,
        share=percent(point.flagged_share),
        cases=words.cases,
    )


def _held_out(result: Evaluation) -> Iterator[Slide]:
    """In shares, since the two sets of rows differ in size."""
    if not ((holdout := result.holdout) and (verdict := holdout_verdict(result))):
        return
    wording, words = result.study.wording, result.study.wording.words
    sides = {
        "chosen": (msg("The rows that choose"), result.study.sweep, result.event_point),
        "proposed": (msg("The held-out rows"), holdout.sweep, holdout.event_outcome),
    }
    top = [Heading(msg("Under Proposed"))]
    top += [
        Heading(name, msg("{n} {cases}", n=count(sweep.total), cases=words.cases), key)
        for key, (name, sweep, _) in sides.items()
    ]
    bold, has_band = words.bold, result.policy.has_band
    outcomes = [one for _, _, one in sides.values()]

    def row(key: str, shares: list[float], when: str = "") -> Row:
        name = wording.name(wording.key(key) if when else key)
        return Row([bracketed(name, when) if when and has_band else name, *map(PERCENT, shares)])

    rows = [
        row(f"{bold}_share", [one.share(bold) for one in outcomes], msg("outright")),
        row(words.bold_rate, [one.positive_rate(bold) for one in outcomes], msg("outright")),
        *[row("reviewed_share", [one.share("reviewed") for one in outcomes])] * has_band,
        row("recall", [one.recall for one in outcomes], msg("after review")),
    ]
    basis = msg("The held-out rows played no part in choosing the rule.")
    yield Slide(msg("How sure"), verdict.message, Grid("", top, rows), basis=basis)


def _stress(stress: Section | None, result: Evaluation) -> Iterator[Slide]:
    if stress:
        blocks = [
            Block(msg("What it shows"), stress.lines),
            Block(msg("Method"), stress.method, is_spare=True),
        ]
        yield Slide(
            msg("How sure"), stress.conclusion, stress.grids[0], blocks, _answers_basis(result)
        )


def _rule(result: Evaluation, applying: Sequence[str]) -> Slide:
    study, wording, own = result.study, result.study.wording, result.policy
    grid = policy.rules_grid(wording, own, study.rule_outcomes)
    stated = policy.stated_rule(result)
    blocks = [
        Block(msg("The review"), policy.review_terms(result) if own.has_band else []),
        Block(msg("To apply it"), applying),
    ]
    title, basis = msg("The policy is to {rule}.", rule=stated), _basis(result, planned=True)
    exhibit = grid if own.groups else _scale(result, grid)
    return Slide(msg("The rule in full"), title, exhibit, blocks, basis)


def _scale(result: Evaluation, grid: Grid) -> Scale:
    """The one row of the policy's grid, as zones along the score."""
    study, wording, cutoffs = result.study, result.study.wording, result.policy.cutoffs
    cells = dict(zip(grid.keys, zip(grid.headings, grid.rows[0].cells, strict=True), strict=True))
    own = wording.event.as_positive(cutoffs)
    edges = sorted(filter(math.isfinite, {own.threshold, own.reach(wording.risk)}))
    zones = {}
    for zone in ZONES[::-1] if wording.risk == "higher" else ZONES:
        verb, scores = cells.get(f"{zone}_scores", (None, None))
        if verb and scores != msg("no scores"):
            n = cells[wording.key(zone)][1]
            size = msg("{n} {cases}", n=written(n), cases=wording.words.cases)
            name = msg("Score: {scores}", scores=scores) if study.has_scores else ""
            zones[zone] = KeyFigure(name, verb.text, size)
    marked = list(zones).index("flagged") if "flagged" in zones else -1
    return Scale([*zones.values()], marked, [*map(score, edges)] * study.has_scores)


def _assumed(assumptions: Section, report: Report, result: Evaluation) -> Slide:
    """What this or an earlier slide shows otherwise is not said again."""
    study, words = result.study, result.study.wording.words
    cases, nothing = words.cases, study.wording.money(0)
    figures = [one for one in money_figures(study) if one.value != nothing]
    said: set[str] = {msg("{name}: {value}.", name=one.name, value=one.value) for one in figures}
    size = count(result.versus.total)
    said |= {msg("Volume: {size} {cases}.", size=size, cases=cases), _break_even(result)}
    said |= set(policy.review_terms(result))
    figures.append(KeyFigure(sentence(cases), size))
    if not result.versus.is_apart:  # it is of the same rows
        figures.append(KeyFigure(words.names["event_rate"], percent(study.event_sweep.event_rate)))
    blocks = [
        Block(msg("What was assumed"), [line for line in assumptions.lines if line not in said]),
        Block(msg("What to watch"), report.caveats, is_warning=True),
        Block(msg("The data"), [report.source]),
    ]
    title, basis = assumptions.conclusion or msg("Assumptions"), _answers_basis(result)
    return Slide(msg("Assumptions"), title, Figures(figures[:5]), blocks, basis)


# The appendix


def _appendix(section: Section, result: Evaluation) -> Iterator[Slide]:
    """A slide for each chart and table. The first has the section's conclusion and sentences."""
    if section.key == "options" and len(result.disclosed_options) < 2:
        return
    drawn = [(chart.title, chart.draw()) for chart in section.charts]
    shown: list[tuple[str, Plot | Grid | None]] = [
        (title, plot) for title, plot in drawn if isinstance(plot, Plot)
    ]
    is_told = section.key == "chance" and bool(shown)  # its curve stands for its table
    shown += [(grid.title, grid) for grid in section.grids if not is_told]
    title = _best_option(result) if section.key == "options" else ""
    title, lines = title or section.conclusion, section.lines
    if not (title or shown or section.heading) and lines:
        title, *lines = lines
    blocks = [
        Block(msg("What it shows"), lines),
        Block(msg("Method"), section.method[-1:] if is_told else [], is_spare=True),
    ]
    for name, exhibit in shown or [("", None)] * bool(title or lines):
        basis = exhibit.volume if isinstance(exhibit, Grid) else ""
        if section.key != "over_time":  # its rows are those of the periods, as its sentences say
            basis = _basis(result, basis)
        topic = section.heading or name
        yield Slide(topic, title or name or topic, exhibit, blocks, basis, notes=section.method)
        title, blocks = "", []


def _best_option(result: Evaluation) -> str:
    """Which of the rules shown earns most. Empty without money."""
    found = result.disclosed_options
    if not (allowed := [one for one in found if one.profit and one.within_limits]):
        return ""
    best = max(allowed, key=lambda one: one.profit.value if one.profit else 0)
    name = quoted(say(msg("Proposed") if best is found[0] else option_name(result.study, best)))
    blanks = {"name": name, "profit": result.study.wording.in_sentence("profit")}
    if len(allowed) < len(found):
        return msg(
            "Of the rules here that meet the limits, {name} has the most {profit}.", **blanks
        )
    return msg("Of the rules here, {name} has the most {profit}.", **blanks)
