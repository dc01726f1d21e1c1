"""A decision saved by the release decides every case as it did then, and keeps its promise."""

import csv

import pytest

from tests.released import observe
from tests.released.observe import recorded

pytestmark = pytest.mark.parametrize("decision", observe.DECISIONS)
SCORE = {"plain": "boosted", "points": "points", "full": "boosted_balanced"}


def recorded_lines(name):
    return (observe.RECORDED / name).read_text(encoding="utf-8").splitlines()


def recorded_rows(name):
    return list(csv.reader(recorded_lines(f"{name}.csv")))


def test_apply(decision, tmp_path):
    assert observe.applied(decision, tmp_path) == recorded_rows(decision)
    assert observe.applied(decision, tmp_path, "--ranked") == recorded_rows(f"{decision}-ranked")


@pytest.mark.parametrize("database", ["sqlite", "duckdb"])
def test_the_sql_returns_the_rows_that_apply_wrote(decision, database, tmp_path):
    assert observe.selected(decision, tmp_path, database) == recorded_rows(decision)


def test_the_python_rule_returns_the_columns_that_apply_added(decision, tmp_path):
    rows = recorded_rows(decision)
    added = [row[rows[0].index("flagged") :] for row in rows]
    assert observe.decided_in_python(decision, tmp_path, SCORE[decision]) == added


def test_recheck(decision, loans):
    now = {
        f"{later}: {key}": value
        for later, file in loans.items()
        for key, value in observe.rechecked(decision, file).items()
    }
    for key, released in recorded(f"{decision}-recheck").items():
        is_exact = released is None or isinstance(released, str)
        assert now[key] == (released if is_exact else pytest.approx(released, rel=1e-8)), key
