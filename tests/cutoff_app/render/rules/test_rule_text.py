"""What the exports look like, and what they refuse."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sqlglot

from cutoff_app.render.rules import RuleText
from cutoff_app.render.rules.dialects import NAMES
from metrics_core import InputError, Score
from metrics_core.base import say, speaking
from metrics_core.choice import Cutoffs, Policy
from metrics_core.study import Decision
from tests.cutoff_app.render.rules.cases import CASES, POINTS, Case, by_group
from tests.pseudo import PSEUDO, bypassing
from tests.support import INPUTS


@pytest.mark.parametrize("name", CASES)
def test_standard_sql_has_no_quoted_name_that_could_be_taken_for_text(name):
    select = sqlglot.parse(CASES[name].text.sql())[0]
    assert {column.table for column in select.find_all(sqlglot.exp.Column)} == {"predictions"}


def test_the_check_query_in_the_file_returns_the_cases_that_fail():
    text = CASES["a population"].text
    lines = text.sql().split("should return none.\n")[1].splitlines()
    query = "".join(f"{line.removeprefix('-- ')}\n" for line in lines)
    assert query == text.check_query()
    with closing(sqlite3.connect(":memory:")) as database:

        def failing(old, new):
            return [row[:2] for row in database.execute(query.replace(old, new))]

        assert failing("", "") == []
        assert failing(">= 0.70", "> 0.70") == [(0.7, "card")]
        assert failing("END = 0 THEN NULL", "END = 2 THEN NULL") == [(0.700001, "other")]


def test_a_number_is_found_where_a_double_is_written_with_an_exponent():
    assert "('3.5', '3.5e0')" in CASES["numbered groups"].text.sql("trino")


@pytest.mark.parametrize("dialect", NAMES)
def test_every_dialect_reads_back_as_one_select_of_the_same_columns(dialect):
    case = CASES["numbered groups"]
    select, remarks = sqlglot.parse(case.text.sql(dialect), dialect)
    assert isinstance(sqlglot.parse_one(case.text.check_query(dialect), dialect), type(select))
    assert isinstance(remarks, sqlglot.exp.Semicolon)
    assert select.named_selects[1:] == ["flagged", "action", "tier"]
    assert {column.name for column in select.find_all(sqlglot.exp.Column)} - {"*"} >= {"s", "g"}


def test_oracle_is_given_the_table_before_the_star():
    assert "\n  predictions.*,\n" in CASES["one cutoff"].text.sql("oracle")


def test_sqlite_refuses_a_table_without_the_column_instead_of_deciding_nothing():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE predictions (other REAL)")
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            database.execute(CASES["one cutoff"].text.sql("sqlite"))


@pytest.mark.parametrize(
    "name", ["a doubled space", "percent signs", "a table with action", "a range of sums"]
)
def test_a_saved_decision_writes_the_same_code_without_its_data(name):
    case = CASES[name]
    alone = RuleText(Decision.from_bytes(case.study.evaluate().decision.to_bytes(), "d.json"))
    assert (alone.sql(), alone.python()) == (case.text.sql(), case.text.python())


def test_the_python_takes_values_as_pandas_and_numpy_give_them():
    exec(CASES["groups"].text.python(), names := {})
    actions = [
        names["decide"](score, group)["action"]
        for score, group in [
            (np.float32(0.7), pd.NA),
            (np.float32(0.29), float("nan")),
            ("30%", "Web"),
            (pd.NA, "Web"),
            (np.nan, "Web"),
        ]
    ]
    assert actions == ["decline", "review", "decline", None, None]
    exec(CASES["a vector"].text.python(), names)
    assert [names["decide"](v)["flagged"] for v in ([0.3, 0.7], np.array([0.9, 0.1]), 0.7)] == [
        1,
        0,
        1,
    ]


def test_check_cases_and_the_excel_formula_at_each_boundary():
    text = Case({"s": ("int", POINTS)}, Policy.at(520), Score("s", "lower")).text
    cases = [[str(cell) for cell in row.cells[:3]] for row in text.check_cases().rows]
    assert cases[-4:-1] == [
        ["519.999", "1", "decline"],
        ["520", "0", "approve"],
        ["520.001", "0", "approve"],
    ]
    assert (
        text.excel()["action"]
        == '=IF(AND(ISNUMBER(A2),A2>=2,A2<>9999,A2<>99999),IF(A2>=520,"approve","decline"),"")'
    )


def test_the_words_and_check_cases_of_a_policy_by_group():
    text = CASES["numbered groups"].text
    assert text.summary()[:4] == [
        "The cutoffs differ by “g”.",
        "For “3”: Decline when “s” is 0.30 or more (>=). Approve when it is under 0.30 (<).",
        "For “3.5”: Decline when “s” is 0.45 or more (>=). Review when it is 0.07 to under 0.45. "
        "Approve when it is under 0.07 (<).",
        "For everyone else, blank and new groups too: Decline when “s” is 0.70 or more (>=). "
        "Review when it is 0.29 to under 0.70. Approve when it is under 0.29 (<).",
    ]
    rows = text.check_cases().frame().to_numpy()[:, :4].tolist()
    assert ["3.5", "0.07", "(blank)", "review"] in rows
    assert ["any other", "0.289999", "0", "approve"] in rows


@pytest.mark.parametrize(
    "name",
    [
        "groups",
        "confidence",
        "logits in a vector",
        "models in rows",
        "a population",
        "codes among points",
    ],
)
def test_the_words_are_whole_messages_and_the_actions_stay_english(name):
    text = CASES[name].text
    english = text.excel()
    with speaking(PSEUDO):
        assert not [words for line in text.words() if (words := bypassing(say(line)))]
        assert RuleText(text.decision, text.table).excel() == english


def test_a_formula_that_excel_would_not_take_is_refused():
    many = tuple((f"g{i}", Cutoffs(0.3)) for i in range(70))
    case = replace(by_group("text", ["g1", "g2"], []), policy=Policy(Cutoffs(0.5), "g", many))
    with pytest.raises(InputError, match="too many groups"):
        case.text.excel()


def test_report_takes_a_dialect(cutoff, tmp_path):
    saved, data, out = tmp_path / "d.json", INPUTS / "clean.csv", tmp_path / "rule.sql"
    cutoff("evaluate", data, "--threshold", 0.5, "--save", saved)
    assert "MySQL and Spark" in cutoff("report", saved, data, "-o", out).out
    assert cutoff("report", saved, data, "-o", out, "--dialect", "MariaDB").status == 0
    assert "WHEN `score` >= 0.50 THEN 1" in out.read_text(encoding="utf-8")
    unknown = cutoff("report", saved, data, "-o", out, "--dialect", "cobol")
    assert unknown.status == 2
    assert "“postgres”" in unknown.err
    misplaced = cutoff("report", saved, data, "-o", tmp_path / "rule.py", "--dialect", "spark")
    assert ".sql" in misplaced.err
