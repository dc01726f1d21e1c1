"""The section on how a decision has fared, period by period."""

from cutoff_app.charts import periods as charts
from cutoff_app.report.section import Section, Subject
from cutoff_app.tables import periods as tables
from cutoff_app.tables import recheck as recheck_tables
from cutoff_app.words import periods as words
from cutoff_app.words import recheck as recheck_words
from metrics_core.base import msg, together
from metrics_core.sweep import PRIVATE_GAP

_IN_A_MEMO = 36


def section(subject: Subject) -> Section | None:
    if (history := subject.history) is None:
        return None
    decision = history.cases.decision
    wording = recheck_words.decision_wording(decision)
    sentences, grids, chart = [words.subject(wording, history)], [], None
    verdict, outlook = history.verdict, history.outlook
    if verdict and verdict.outcomes_known < PRIVATE_GAP:
        return None
    if verdict:
        sentences += [recheck_words.cause(verdict), *recheck_words.what_moved(wording, verdict)]
        sentences += recheck_words.next_steps(wording, verdict, history.remedy)
        when = words.stretch(history, history.focus, as_title=True)
        grids.append(recheck_tables.promised_and_actual(wording, verdict, when))
    if outlook:
        estimate = (
            words.waiting_note(wording, history),
            recheck_words.estimate_note(wording, outlook),
        )
        caveats = recheck_words.blind_spot(decision), words.past_errors(wording, history)
        sentences.append(together([*estimate, *caveats]))
        when = words.stretch(history, history.waiting, as_title=True)
        grids.append(recheck_tables.promised_and_estimated(wording, outlook, when))
    sentences += [
        words.period_limit_note(wording, one)
        for one in history.period_loads
        if not one.is_clearly_broken
    ]
    most = None if subject.every_period else _IN_A_MEMO
    if len(history.spans) > 1:
        key = tables.figure_keys(wording, history)[0]
        grids.append(tables.by_period(wording, history, last=most, private=True))
        chart = charts.over_time(wording, history, key, tables.shown(history, key, private=True))
        chart.update_yaxes(title=charts.literal(words.per_unit(wording, key)))
    grids += [
        tables.broken_periods(wording, one, most)
        for one in history.period_loads
        if one.broken.any()
    ]
    return Section(
        "over_time",
        msg("Over time"),
        words.headline(wording, history),
        list(filter(None, sentences)),
        grids,
        chart,
        [words.METHOD],
    )
