"""What someone at a prompt meets: how results print and pickle, and the error for bare arrays."""

import pickle

import numpy as np
import pandas as pd
import pytest

from metrics_core import (
    InputError,
    Roles,
    Score,
    Sweep,
    calibrate,
    compare,
    read_predictions,
    suggested_edges,
    tier_table,
)
from tests.support import calibrated

Y, P = calibrated(0, 5000)
FRAME = pd.DataFrame({"y": Y, "old": P, "new": P**2 + 0.1 * Y, "other": P / 2, "w": 1 + P})
MODELS = ["old", "new", "other"]
SWEEP = Sweep.from_predictions(Y, P / 2, sample_weight=1 + P)


@pytest.fixture(scope="module")
def predictions():
    roles = Roles("y", scores=tuple(map(Score, MODELS)), weight="w")
    return read_predictions(FRAME, roles=roles)


def test_a_calibration_prints_its_verdict_and_scores_and_not_its_tables():
    shown = repr(fit := calibrate(SWEEP))
    assert len(shown) < 300
    assert "verdict='understated'" in shown
    assert f"brier={fit.brier:.4g}" in shown


def test_a_comparison_prints_each_verdict_and_not_its_rows(predictions):
    result = compare(predictions.data, MODELS)
    assert len(repr(result)) < 300
    assert "{'new': 'better', 'other': 'same'}" in repr(result)
    for pair in result.pairs:
        assert len(repr(pair)) < 300
        assert f"verdict={pair.verdict!r}" in repr(pair)


def test_tiers_print_briefly():
    edges = suggested_edges(SWEEP, 10)
    assert len(repr(edges)) < 300
    for tier in tier_table(SWEEP, edges):
        assert len(repr(tier)) < 200
        assert f"low={tier.low}, high={tier.high}" in repr(tier)


def through_pickle(result):
    return pickle.loads(pickle.dumps(result))


def test_calibration_and_tiers_survive_pickling():
    edges, fit = suggested_edges(SWEEP), calibrate(SWEEP)
    assert through_pickle(edges) == edges
    assert through_pickle(tier_table(SWEEP, edges)) == tier_table(SWEEP, edges)
    copy = through_pickle(fit)
    assert (copy.brier, copy.zones) == (fit.brier, fit.zones)
    assert copy.band.equals(fit.band)


def test_a_comparison_survives_pickling_after_its_models_were_used(predictions):
    calibrate(predictions.data.sweep("old"))
    result = compare(predictions.data, MODELS)
    copy = through_pickle(result)
    assert (copy.pairs, copy.rankings) == (result.pairs, result.rankings)


@pytest.mark.parametrize("kind", [np.array, list, pd.Series])
@pytest.mark.parametrize(
    ("function", "arguments", "write"),
    [
        (calibrate, [P], "calibrate(Sweep.from_predictions(y_true, y_score))"),
        (calibrate, [Y, P], "calibrate(Sweep.from_predictions(y_true, y_score))"),
        (suggested_edges, [P], "suggested_edges(Sweep.from_predictions(y_true, y_score))"),
        (suggested_edges, [Y, P], "suggested_edges(Sweep.from_predictions(y_true, y_score))"),
        (tier_table, [Y, P], "tier_table(Sweep.from_predictions(y_true, y_score), edges)"),
        (tier_table, [Y, P, [0.1]], "tier_table(Sweep.from_predictions(y_true, y_score), edges)"),
        (compare, [Y, P], "Study.from_predictions(y_true"),
    ],
)
def test_bare_arrays_are_told_what_to_write(function, arguments, write, kind):
    with pytest.raises(InputError) as raised:
        function(*map(kind, arguments))
    assert write in str(raised.value)
    assert "\n" not in str(raised.value)


def test_arrays_beside_an_option_are_told_too():
    with pytest.raises(InputError, match="from_predictions"):
        tier_table(Y, P, edges=[0.1])
    with pytest.raises(InputError, match="from_predictions"):
        calibrate(y_true=Y, y_score=P)


def test_a_sweep_may_be_passed_by_name_and_a_stray_argument_is_not_ignored():
    assert tier_table(edges=[0.1], sweep=SWEEP) == tier_table(SWEEP, [0.1])
    with pytest.raises(TypeError):
        calibrate(SWEEP, 10)
