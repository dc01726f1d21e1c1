"""What is said beside a list of cases: where it came from, and how it was cut."""

from metrics_core.base import msg, plural, quoted, together
from metrics_core.choice import Action
from metrics_core.decision import Applied, Cut
from metrics_core.intake import Table
from metrics_core.study import Evaluation
from metrics_core.wording import Wording, score


def sheets_read(table: Table) -> list[str]:
    """Which sheet of each workbook was read."""
    return [
        msg("Read the sheet {sheet} of {file}.", sheet=quoted(one.sheet), file=quoted(one.file))
        for one in table.layouts
        if one.sheet
    ]


def how_it_was_cut(wording: Wording, applied: Applied) -> str:
    """What was kept of a list that was cut to its top rows. Empty if it was not cut."""
    cut = applied.cut
    return together([_kept(wording, cut), _the_rest(wording, applied), _tie(cut)]) if cut else ""


def shortlist_note(result: Evaluation) -> str:
    """How the list of whom to act on differs from the policy's own count, if it does."""
    found = result.shortlist()
    cut = found.cut
    if found.limit:
        kept = msg(
            "The list has the best {kept:,} of {rows:,} rows, to stay within the limit “{limit}”.",
            kept=cut.kept,
            rows=cut.rows,
            limit=result.study.wording.limit(found.limit),
        )
        return together([kept, _tie(cut)])
    if result.study.predictions.holdout:
        return plural(
            "The list has {n:,} row, and none that is held out.",
            "The list has {n:,} rows, and none that is held out.",
            cut.rows,
        )
    if found.is_as_counted and not result.versus.is_partial:
        return ""
    return plural(
        "The list has {n:,} row. It counts the rows of this file, with or without an outcome.",
        "The list has {n:,} rows. It counts the rows of this file, with or without an outcome.",
        cut.rows,
    )


def _kept(wording: Wording, cut: Cut) -> str:
    return plural(
        "The rule marks {n:,} row “{action}”, and the list keeps the top {kept:,}.",
        "The rule marks {n:,} rows “{action}”, and the list keeps the top {kept:,}.",
        cut.rows,
        action=wording.action(Action.FLAGGED),
        kept=cut.kept,
    )


def _the_rest(wording: Wording, applied: Applied) -> str:
    if applied.rule.has_band:
        return msg(
            "The rest are marked “{review}” where there is a band, and otherwise “{action}”.",
            review=wording.action(Action.REVIEWED),
            action=wording.action(Action.PASSED),
        )
    return msg("The rest are marked “{action}”.", action=wording.action(Action.PASSED))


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
