"""The rule as operations codes it, and running it on new scores."""

from dataclasses import replace
from functools import partial

import streamlit as st

from cutoff_app.exports.rows import decided_csv
from cutoff_app.exports.rule import RuleText, control_totals, dialects
from cutoff_app.state.applying import SetNewSheet, SetTop
from cutoff_app.state.edits import NameInBatch, SetNewScores
from cutoff_app.ui import fields, show
from cutoff_app.ui.copy import copy_button
from cutoff_app.ui.visit import Download, Visit
from cutoff_app.words import lists
from cutoff_app.words.grammar import joined
from metrics_core.base import InputError, msg, quoted, say
from metrics_core.decision.applied import Applied
from metrics_core.decision.rule import Rule
from metrics_core.decision.storage import score_column
from metrics_core.intake import Table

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
            study = visit.study
            show.small(msg("Control totals: what it must count on this data."))
            applied = study.cached(Rule.apply, text.rule, study.predictions.table)
            show.grid(control_totals(text.wording, applied))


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
    height = 520 if source.count("\n") > _LONG_CODE else None
    st.code(
        source, "sql" if kind == "sql" else "python", wrap_lines=True, height=height or "content"
    )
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


def applying(visit: Visit) -> None:
    text, batch = _text(visit), visit.project.new_scores
    filtered = [condition.column for condition in text.rule.filters]
    wanted = filter(None, [*text.rule.score.columns, text.rule.by, *filtered])
    columns = joined(map(quoted, dict.fromkeys(wanted)))
    show.text(msg("Upload a file with {columns}. It needs no outcomes.", columns=columns))
    fields.uploader(
        "new scores", msg("New scores"), lambda files: SetNewScores(visit.session.take(files))
    )
    if not batch.files:
        return
    table = visit.session.table(batch)
    if not _ask_how_to_read(visit, text.rule, table):
        return
    if filtered:
        label = say(msg("Decide every row, outside the population too"))
        st.checkbox(label, key=_all_rows_key(visit), persist_state="session")
        text = _for_new_scores(visit)
    try:
        applied = _applied(visit, text.rule)
    except InputError as error:
        show.alert("error", error.message)
        return
    totals, choices = st.columns([1, 1.6], gap="large")
    with totals:
        show.small(msg("Decided: {file}.", file=quoted(table.name)))
        for sentence in lists.sheets_read(table):
            show.small(sentence)
        show.grid(control_totals(text.wording, applied))
    with choices:
        _the_list(visit, text, applied)


def _ask_how_to_read(visit: Visit, rule: Rule, table: Table) -> bool:
    """Whether the column of scores is known."""
    for book in (layout for layout in table.layouts if len(layout.sheets) > 1):
        label, edit = (
            msg("Sheet of {file}", file=quoted(book.file)),
            partial(SetNewSheet, book.file),
        )
        fields.choice(f"new sheet {book.file}", label, book.sheets, book.sheet, edit, width=320)
    if table.find(score_column(table, rule.score, rule.model_column)):
        return True
    column = _renamed(visit, rule, table)
    label = msg("This file has no column of that name. Which holds the score?")
    rename = partial(NameInBatch, "new_scores", "score")
    fields.choice("new score column", label, list(table.columns), column, rename)
    return column is not None


def _renamed(visit: Visit, rule: Rule, table: Table) -> str | None:
    """The column that the user named, unless another sheet has made that answer needless."""
    if table.find(score_column(table, rule.score, rule.model_column)):
        return None
    named = (score.column for score in visit.project.new_scores.roles.scores)
    return next(filter(table.find, named), None)


def _applied(visit: Visit, rule: Rule) -> Applied:
    batch, cached = visit.project.new_scores, visit.study.cached
    table = visit.session.table(batch)
    whole = cached(Rule.apply, rule, table, _renamed(visit, rule, table))
    return cached(Applied.top, whole, batch.top)


def _the_list(visit: Visit, text: RuleText, applied: Applied) -> None:
    label = msg("The most rows to mark “{action}”", action=text.wording.verb(True))
    most = visit.project.new_scores.top
    fields.number("top", label, most, SetTop, blank=msg("as many as the rule marks"), width=320)
    if cut := lists.how_it_was_cut(text.wording, applied):
        show.alert("info", cut)
    for breach in lists.over_limits(text.wording, text.decision, applied):
        show.alert("warning", breach)
    for finding in applied.findings:
        is_serious = finding.code == "rows_left_out" or finding.kind.level == "warning"
        show.alert("warning" if is_serious else "info", finding.message)
    st.checkbox(say(msg("Put the best prospects first")), key=_RANKED, persist_state="session")
    fields.download("decided list", msg("Download the decided list"), lambda _: _decided(visit))


def _decided(visit: Visit) -> Download:
    text, table = _for_new_scores(visit), visit.session.table(visit.project.new_scores)
    is_ranked = bool(st.session_state.get(_RANKED))
    content = decided_csv(text.wording, table, _applied(visit, text.rule), ranked=is_ranked)
    return Download("decided.csv", content)
