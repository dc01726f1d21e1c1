"""The engine, `apply` and every export decide each row alike."""

from functools import partial

import numpy as np
import pytest

from metrics_core.decision import Applied
from metrics_core.monitor.later import later_predictions
from tests.cutoff_app.render.rules import engines
from tests.cutoff_app.render.rules.cases import CASES, TIER_EDGES, TIERS

ENGINES = {
    "sqlite": engines.in_sqlite,
    "duckdb": engines.in_duckdb,
    "standard on sqlite": partial(engines.in_sqlite, dialect=None),
    "standard on duckdb": partial(engines.in_duckdb, dialect=None),
    "postgres": engines.in_postgres,
    "mysql": engines.in_mariadb,
    "spark": engines.in_spark,
    "excel": engines.in_libreoffice,
    "python": engines.in_python,
}


@pytest.mark.parametrize("name", CASES)
def test_apply_decides_as_the_engine_does(name):
    case = CASES[name]
    study, nouns = case.study, case.nouns
    scores = study.data.models[study.plan.model].scores
    words = [("1", nouns.act or "decline"), ("", nouns.review or "review"), ("0", "approve")]
    tiers = sum(scores >= scores.dtype.type(edge) for edge in TIER_EDGES)
    expected = [
        ("", "", "") if np.isnan(score) else (*words[action], TIERS[tier])
        for score, action, tier in zip(scores, study.actions, tiers, strict=True)
    ][: len(scores) // 10]
    own, later = case.applied[1 : len(expected) + 1], case.applied[len(expected) + 1 :]
    assert own == expected
    assert [any(row) for row in later] == [place < case.decided for place in range(len(later))]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.decided])
def test_a_recheck_decides_as_apply_does(name):
    case = CASES[name]
    rule = case.text.rule
    data = later_predictions(case.text.decision, case.table).data
    scores = data.models["s"].scores.round(13) * (rule.scale.most or 1)
    np.testing.assert_allclose(scores, Applied.of(rule, case.table).scores, rtol=1e-6)


@pytest.mark.parametrize("engine", ENGINES)
def test_each_export_returns_what_apply_wrote(engine):
    cases = {name: case for name, case in CASES.items() if engine not in case.not_for}
    found = ENGINES[engine](cases)
    inputs = {
        n: ["header", *zip(*(c for _, c in cases[n].stored.values()), strict=True)] for n in cases
    }
    wrong = [
        f"{name}: {row} gave {got}, not {wanted}"
        for name, case in cases.items()
        for row, got, wanted in zip(inputs[name], found[name], case.applied, strict=True)
        if got != wanted
    ]
    assert not wrong, "\n".join(wrong)
