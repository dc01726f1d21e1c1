import json
from functools import reduce
from pathlib import Path

import pytest
from pytest import approx

HERE = Path(__file__).parent
CASES = json.loads((HERE / "cases.json").read_text(encoding="utf-8"))


def at(found, path):
    return reduce(lambda one, key: one[int(key) if key.isdigit() else key], path.split("."), found)


def check(case, found):
    for path, expected in case["expect"].items():
        value, tolerance = expected if isinstance(expected, list) else (expected, 0)
        assert at(found, path) == approx(value, abs=tolerance), path
    if "finding" in case:
        assert case["finding"] in [finding["code"] for finding in found["findings"]]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["why"])
def test_a_file_is_read_rightly_or_asked_about(case, cutoff, monkeypatch):
    monkeypatch.chdir(HERE)
    result = cutoff(*case["run"], "--json")
    if result.status:
        assert result.status == 2
        assert (case.get("or_stops") or case["says"]) in result.err
        return
    assert case["expect"], "only a question is right"
    check(case, result.json)


# A weak model fits its own feature best, so there nothing tells which column is the outcome.
GUESSED = [c for c in CASES if "or_stops" in c and c["expect"] and "weak-model.csv" not in c["run"]]


@pytest.mark.parametrize("case", GUESSED, ids=lambda case: case["why"])
def test_where_it_may_ask_any_guess_is_right(case, cutoff, monkeypatch):
    monkeypatch.chdir(HERE)
    result = cutoff(*case["run"], "--json", "--yes")
    if result.status:
        assert "The guess" not in result.err
    else:
        check(case, result.json)
