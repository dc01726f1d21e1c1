"""The rule as operations codes it, and running it on new scores."""

from dataclasses import replace
from typing import Literal

import streamlit as st

from cutoff_app.projects.edits import name_new_score, set_new_scores, set_top
from cutoff_app.render.csv import decided_csv
from cutoff_app.render.rules import RuleText, control_totals, dialects
from cutoff_app.ui import fields, show
from cutoff_app.ui.components import copy_button
from cutoff_app.ui.forms import reading
from cutoff_app.ui.visit import Download, Visit
from cutoff_app.views import lists
from metrics_core.base import Doubt, InputError, msg, quoted, say
from metrics_core.decision import Applied, Rule
from metrics_core.intake import Table
from metrics_core.wording import joined

_LANGUAGES = {"sql": "SQL", "excel": "Excel", "py": "Python"}
_DIALECT, _RANKED, _ALL_ROWS = "rule dialect", "ranked", "decide all rows"
_LONG_CODE = 24


def _text(visit: Visit) -> RuleText:
    return RuleText(visit.session.decision_in_use())


def _for_new_scores(visit: Visit) -> RuleText:
    return replace(_text(visit), all_rows=bool(st.session_state.get(_all_rows_key(visit))))


def _all_rows_key(visit: Visit) -> str:
    """The choice is about these files, and does not carry over to the next."""
    return f"{_ALL_ROWS} {[file.digest for file in visit.project.new_scores.files]}"


def rule(visit: Visit) -> None:
    """The rule in words and in code, with its check cases and control totals."""
    text = _text(visit)
    show.bullets(text.words())
    code, checks = st.columns([1.6, 1], gap="large")
    with code:
        with st.container(horizontal=True, vertical_alignment="center"):
            kind = st.segmented_control(
                say(msg("Language")),
                list(_LANGUAGES),
                default="sql",
                required=True,
                format_func=_LANGUAGES.__getitem__,
                key="rule language",
                label_visibility="collapsed",
                persist_state="session",
            )
            if kind == "sql":
                _dialect_picker()
        if kind == "excel":
            _formulas(text)
        else:
            _code(visit, text, kind)
    with checks:
        show.small(msg("Check cases: what any implementation must return."))
        show.grid(text.check_cases())
        if not visit.project.loaded:
            show.small(msg("Control totals: what it must count on this data."))
            show.grid(control_totals(text.wording, visit.session.applied_to_own(text.rule)))


def _dialect_picker() -> None:
    names = {dialects.STANDARD: say(msg("Standard SQL"))} | dialects.OFFERED
    st.selectbox(
        say(msg("Database")),
        list(names),
        format_func=names.__getitem__,
        key=_DIALECT,
        label_visibility="collapsed",
        persist_state="session",
        width=220,
    )


def _source(text: RuleText, kind: str) -> str:
    return text.sql(st.session_state.get(_DIALECT)) if kind == "sql" else text.python()


def _code(visit: Visit, text: RuleText, kind: str) -> None:
    if kind == "sql" and (caution := dialects.caution(st.session_state[_DIALECT])):
        show.small(caution)
    source = _source(text, kind)
    height: int | Literal["content"] = 520 if source.count("\n") > _LONG_CODE else "content"
    st.code(source, _LANGUAGES[kind].lower(), wrap_lines=True, height=height)
    copy_button("rule", msg("Copy the {language}", language=_LANGUAGES[kind]), source)
    if kind == "sql":
        query = text.check_query(st.session_state[_DIALECT])
        copy_button("check query", msg("Copy the check query"), query)
    fields.download(
        f"rule {kind}",
        msg("Download the {language}", language=_LANGUAGES[kind]),
        lambda _: Download(f"rule.{kind}", _source(_text(visit), kind).encode()),
    )


def _formulas(text: RuleText) -> None:
    try:
        formulas = text.excel()
    except InputError as error:
        show.alert("info", error.message)
        return
    places = joined(
        msg("{column} in {cell}", column=quoted(header), cell=cell)
        for cell, header in text.excel_cells().items()
    )
    show.small(msg("With {places}, paste each formula in row 2 and fill it down.", places=places))
    for name, formula in formulas.items():
        with st.container(gap="xsmall"):
            copy_button(name, msg("Copy the formula for {column}", column=quoted(name)), formula)
            st.code(formula, "excel-formula", wrap_lines=True)
    show.small(
        msg(
            "These are for Excel in English. Where numbers are written 0,5, change the commas to "
            "semicolons and then the decimal points to commas. Excel in some languages has its own "
            "names for the functions too, such as WENN for IF."
        )
    )


def new_scores(visit: Visit) -> None:
    """Upload new scores, see what the rule does to them, and download the list."""
    text, batch = _text(visit), visit.project.new_scores
    filtered = [condition.column for condition in text.rule.filters]
    wanted = filter(None, [*text.rule.score.columns, text.rule.by, *filtered])
    columns = joined(map(quoted, dict.fromkeys(wanted)))
    show.text(msg("Upload a file with {columns}. It needs no outcomes.", columns=columns))
    fields.uploader(
        "new scores", msg("New scores"), lambda files: set_new_scores(visit.session.take(files))
    )
    if not batch.files:
        return
    table = visit.session.table_or_error(batch)
    with st.expander(say(msg("How it is read")), isinstance(table, InputError)):
        reading.of_batch(visit, batch, None)
    if isinstance(table, InputError):
        reading.batch_problem(batch, None, table)
        return
    if not _has_scores(visit, text.rule, table):
        return
    if filtered:
        label = say(msg("Decide every row, outside the population too"))
        st.checkbox(label, key=_all_rows_key(visit), persist_state="session")
        text = _for_new_scores(visit)
    try:
        applied = visit.session.applied_to_new(text.rule)
    except InputError as error:
        reading.batch_problem(batch, None, error)
        return
    totals, choices = st.columns([1, 1.6], gap="large")
    with totals:
        show.small(msg("Decided: {file}.", file=quoted(table.name)))
        for sentence in lists.sheets_read(table):
            show.small(sentence)
        show.grid(control_totals(text.wording, applied))
    with choices:
        _the_list(visit, text, table, applied)


def _has_scores(visit: Visit, rule: Rule, table: Table) -> bool:
    """Whether the score's column is found. If it has another name, that is asked for."""
    if not visit.session.lacks_score_column(rule):
        return True
    column = visit.session.new_score_column(rule)
    label = msg("This file has no column of that name. Which holds the score?")
    fields.choice("new score column", label, list(table.columns), column, name_new_score)
    return column is not None


def _the_list(visit: Visit, text: RuleText, table: Table, applied: Applied) -> None:
    label = msg("The most rows to mark “{action}”", action=text.wording.verb(True))
    most = visit.project.new_scores.top
    fields.number("top", label, most, set_top, blank=msg("as many as the rule marks"), width=320)
    if cut := lists.how_it_was_cut(text.wording, applied):
        show.alert("info", cut)
    for breach in visit.session.decision_in_use().over_limits(table, applied):
        show.alert("warning", breach)
    for finding in (one for one in applied.findings if not isinstance(one, Doubt)):
        is_serious = finding.code == "rows_left_out" or finding.kind.level == "warning"
        show.alert("warning" if is_serious else "info", finding.message)
    action = text.wording.verb_of(text.wording.aims_at)
    label = msg("Put the clearest cases for “{action}” first", action=action)
    st.checkbox(show.literal(label), key=_RANKED, persist_state="session")
    fields.download("decided list", msg("Download the decided list"), lambda _: _decided(visit))


def _decided(visit: Visit) -> Download:
    text, table = _for_new_scores(visit), visit.session.table(visit.project.new_scores)
    is_ranked = bool(st.session_state.get(_RANKED))
    content = decided_csv(
        text.decision, table, visit.session.applied_to_new(text.rule), ranked=is_ranked
    )
    return Download("decided.csv", content)
