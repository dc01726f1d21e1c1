"""Tables about a re-check."""

from cutoff_app.tables.grid import INTERVAL, Cell, Grid, Heading, Row, headings
from cutoff_app.words.figures import PERCENT, UNDEFINED, WHOLE
from cutoff_app.words.recheck import shown_keys, volume_note
from cutoff_app.words.voice import Wording
from metrics_core.base import listed, msg
from metrics_core.decision.recheck import Recheck
from metrics_core.sweep import CELLS

_MOVES = {1: msg("▲ Higher"), 0: msg("● Within noise"), -1: msg("▼ Lower")}


def _note(wording: Wording, key: str, aim: str | None) -> str:
    return listed([wording.technical(key), msg("the aim") if key == aim else ""])


def _dated(title: str, when: str) -> str:
    return msg("{title}, {when}", title=title, when=when) if when else title


def promised_and_actual(wording: Wording, result: Recheck, when: str = "") -> Grid:
    """`when` names the periods, for a table that stands with no title."""
    rows = []
    for key in shown_keys(wording, result):
        if check := result.checks.get(key):
            figures = (wording.figure(key, check.promised), wording.figure(key, check.actual))
            cells: list[Cell] = [wording.name(key), *figures, _MOVES[check.moved]]
            rows.append(Row(cells, _note(wording, key, result.aim), key == result.aim))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(msg("Promised"), INTERVAL, "promised"),
        Heading(_dated(msg("Actual"), when), INTERVAL, "actual"),
        Heading(msg("Change"), key="change"),
    ]
    volume = volume_note(wording, result.cases.decision)
    return Grid(msg("Promised against actual"), top, rows, volume)


def promised_and_estimated(wording: Wording, result: Recheck, when: str = "") -> Grid:
    """Volumes need no outcome, so they are counted, and the rest is estimated."""
    decision, rows = result.cases.decision, []
    for key in shown_keys(wording, result):
        is_counted = key not in result.estimated
        if key != "roc_auc":
            now = result.checks[key].actual.value if is_counted else result.estimated[key]
            then = decision.promise.figures[key]
            cells: list[Cell] = [
                wording.name(key),
                wording.figure(key, then),
                wording.figure(key, now),
            ]
            note = msg("counted") if is_counted else _note(wording, key, decision.promise.aim)
            rows.append(Row(cells, note, key == decision.promise.aim))
    top = [
        Heading(msg("Figure"), key="figure"),
        Heading(msg("Promised"), INTERVAL, "promised"),
        Heading(_dated(msg("From scores alone"), when), INTERVAL, "estimated"),
    ]
    return Grid(msg("Promised against estimated"), top, rows, volume_note(wording, decision))


def estimated_matrix(wording: Wording, result: Recheck) -> Grid:
    """At the cases' own volume."""
    rows = []
    for cell in map(wording.key, CELLS):
        estimate = result.foretold.series(cell)[0]
        shown: Cell = WHOLE(estimate) if estimate.high else UNDEFINED
        rows.append(Row([wording.name(cell), shown], wording.technical(cell)))
    top = [Heading(msg("Outcome"), key="cell"), Heading(msg("To expect"), INTERVAL, "estimated")]
    return Grid(msg("Outcomes to expect"), top, rows)


def tier_mix(result: Recheck) -> Grid:
    decision = result.cases.decision
    offers = decision.plan.tiers.offers if decision.plan.tiers else ()
    mixes = zip(offers, decision.promise.tier_shares, result.tier_shares, strict=True)
    rows = [Row([offer.name, PERCENT(then), PERCENT(now)]) for offer, then, now in mixes]
    return Grid(msg("Tier mix"), headings(msg("Tier"), msg("Promised"), msg("Actual")), rows)
