"""What is said beside a list of cases: where it came from, and how it was cut."""

from collections.abc import Iterator

from cutoff_app.words.figures import score
from cutoff_app.words.voice import Wording
from metrics_core.base import msg, plural, quoted, together
from metrics_core.choice import Action
from metrics_core.decision.applied import Applied, Cut
from metrics_core.decision.decision import Decision
from metrics_core.decision.shortlist import Shortlist, exceeded
from metrics_core.intake import Table
from metrics_core.study.study import Study


def sheets_read(table: Table) -> list[str]:
    return [
        msg("Read the sheet {sheet} of {file}.", sheet=quoted(one.sheet), file=quoted(one.file))
        for one in table.layouts
        if one.sheet
    ]


def how_it_was_cut(wording: Wording, applied: Applied) -> str:
    cut = applied.cut
    return together([_kept(wording, cut), _the_rest(wording, applied), _tie(cut)]) if cut else ""


def over_limits(wording: Wording, decision: Decision, applied: Applied) -> Iterator[str]:
    plan, totals = decision.plan, applied.totals[0]
    payoff = plan.payoff(decision.roles.positive)
    for limit, action in exceeded(plan.assumptions.goal.limits, totals, payoff):
        yield plural(
            "With {n:,} row, this list is over the decision’s limit “{limit}”.",
            "With {n:,} rows, this list is over the decision’s limit “{limit}”.",
            totals[action],
            limit=wording.limit(limit),
        )


def shortlist_note(study: Study, action: Action, found: Shortlist) -> str:
    cut, point = found.cut, study.point
    if found.limit:
        kept = msg(
            "The list has the best {kept:,} of {rows:,} rows, to stay within the limit “{limit}”.",
            kept=cut.kept,
            rows=cut.rows,
            limit=Wording.of(study).limit(found.limit),
        )
        return together([kept, _tie(cut)])
    counted = point.flagged if action == Action.FLAGGED else point.passed
    if cut.rows == counted and study.plan.assumptions.volume is None:
        return ""
    return plural(
        "The list has {n:,} row. It counts the rows of this file, with or without an outcome.",
        "The list has {n:,} rows. It counts the rows of this file, with or without an outcome.",
        cut.rows,
    )


def about_length(wording: Wording, decision: Decision, applied: Applied) -> list[str]:
    return [
        *filter(None, [how_it_was_cut(wording, applied)]),
        *over_limits(wording, decision, applied),
    ]


def _kept(wording: Wording, cut: Cut) -> str:
    return plural(
        "The rule marks {n:,} row “{action}”, and the list keeps the top {kept:,}.",
        "The rule marks {n:,} rows “{action}”, and the list keeps the top {kept:,}.",
        cut.rows,
        action=wording.action(True),
        kept=cut.kept,
    )


def _the_rest(wording: Wording, applied: Applied) -> str:
    if applied.rule.has_band:
        return msg(
            "The rest are marked “{review}” where there is a band, and otherwise “{action}”.",
            review=wording.review_action,
            action=wording.action(False),
        )
    return msg("The rest are marked “{action}”.", action=wording.action(False))


def _tie(cut: Cut) -> str:
    if not cut.tied:
        return ""
    return plural(
        "At the edge, {tied:,} rows tie at {score}, and the one that comes first in the file was "
        "kept.",
        "At the edge, {tied:,} rows tie at {score}, and the {n:,} that come first in the file were "
        "kept.",
        cut.tied_kept,
        tied=cut.tied,
        score=score(cut.edge),
    )
