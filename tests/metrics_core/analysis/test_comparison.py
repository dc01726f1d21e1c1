import math

import numpy as np
import pytest
from hypothesis import given
from pytest import approx
from scipy.stats import norm

from cutoff_app.projects.plan_edits import use_model
from metrics_core import InputError, compare
from metrics_core.analysis import SharedRows, crossing, match_up
from metrics_core.money import CampaignTerms
from metrics_core.sweep import Dataset, Model
from tests.support import (
    Rows,
    calibrated,
    changed,
    delong_variance,
    edited,
    outranks,
    rows,
    study_of,
)

PAYOFF = CampaignTerms(20, 100).payoff()


def two_models(seed, n=400, edge=0.0, **columns):
    random = np.random.default_rng(seed)
    y = (random.random(n) < 0.3).astype(np.int8)
    shared = y + random.normal(size=n)
    a, b = shared + random.normal(size=(2, n)) * 0.7
    return Dataset(y, {"a": Model(a), "b": Model(b + edge * y)}, **columns)


@given(rows(weights=False))
def test_paired_delong_matches_its_quadratic_definition(data):
    other = np.roll(data.s, 1)
    models = {"a": Model(data.s, data.direction), "b": Model(other)}
    (pair,) = compare(Dataset(data.y, models, count=data.count), ["a", "b"]).pairs
    y, a, b = (np.repeat(c, data.mass.astype(int)) for c in (data.y, data.oriented, other))
    gaps = outranks(b[y == 1], b[y == 0]) - outranks(a[y == 1], a[y == 0])
    error = math.sqrt(delong_variance(gaps))
    assert pair.difference.value == approx(gaps.mean(), abs=1e-12)
    assert pair.difference.high - pair.difference.value == approx(1.959964 * error, abs=1e-6)
    if error > 1e-9:
        assert pair.p == approx(2 * norm.sf(abs(gaps.mean()) / error))


@pytest.mark.parametrize("weight", [None, np.linspace(1, 3, 400)])
def test_identical_or_negated_models_differ_by_nothing(weight):
    data = two_models(0, weight=weight)
    a = data.models["a"].scores
    data = data.with_models({"same": Model(a.copy()), "negated": Model(-a, "lower")})
    for pair in compare(data, ["a", "same", "negated"]).pairs:
        assert (pair.difference.value, pair.z, pair.p) == approx((0, 0, 1), abs=1e-12)
        assert pair.verdict == "same"
    plain, negated = (compare(data, [name, "b"]).pairs[0] for name in ("a", "negated"))
    assert negated.z == approx(plain.z, rel=1e-9)


@given(rows(counts=False))
def test_weights_enter_by_the_linearised_variance(data):
    other, w, y = np.roll(data.s, 1), data.mass, data.y == 1
    models = {"a": Model(data.s, data.direction), "b": Model(other)}
    result = compare(Dataset(data.y, models, weight=data.weight), ["a", "b"])
    gaps = outranks(other[y], other[~y]) - outranks(data.oriented[y], data.oriented[~y])
    variance = 0
    for table, own, against in ((gaps, w[y], w[~y]), (gaps.T, w[~y], w[y])):
        placed, size = table @ against / against.sum(), own.sum() ** 2 / (own @ own)
        spread = own**2 @ (placed - placed @ own / own.sum()) ** 2
        variance += spread / own.sum() ** 2 * size / (size - 1)
    difference = result.pairs[0].difference
    assert difference.high - difference.value == approx(1.959964 * variance**0.5, abs=1e-6)
    assert result.method == ("DeLong" if data.weight is None else "linearised")


def only(data, model, rows):
    return Model(np.where(rows, data.models[model].scores, np.nan))


def test_each_pair_is_compared_on_its_own_rows():
    data, row = two_models(0, 2000, edge=0.5), np.arange(2000)
    whole = compare(data, ["a", "b"]).pairs[0]
    result = compare(data.with_models({"c": only(data, "a", row < 300)}), ["a", "b", "c"])
    assert [(pair.rows, pair.verdict) for pair in result.pairs] == [(2000, "better"), (300, "same")]
    assert result.pairs[0].difference == whole.difference
    assert result.pairs[0].p_adjusted == approx(2 * whole.p)
    assert result.pairs[1].difference.value == approx(0, abs=1e-12)
    assert (result.rows, result.rows_lost) == (300, 1700)


def test_models_that_scored_different_halves():
    data, row = two_models(0, 2000, edge=0.5), np.arange(2000)
    halves = {"early": only(data, "b", row < 1000), "late": only(data, "b", row >= 1000)}
    data = data.with_models(halves)
    assert [pair.rows for pair in compare(data, ["a", "early", "late"]).pairs] == [1000, 1000]
    apart, tested = compare(data, ["early", "late", "a"]).pairs
    assert (apart.rows, apart.verdict, math.isnan(apart.p)) == (0, "same", True)
    assert tested.p_adjusted == tested.p
    with pytest.raises(InputError, match="Score the same cases"):
        compare(data, ["early", "late"])


def test_rows_out_of_play_are_not_compared():
    data = two_models(0, 600)
    (pair,) = compare(data.within(np.arange(600) < 200), ["a", "b"]).pairs
    models = {name: Model(model.scores[:200]) for name, model in data.models.items()}
    assert pair == compare(Dataset(data.outcome[:200], models), ["a", "b"]).pairs[0]


@pytest.mark.parametrize(("models", "says"), [(["a"], "two models"), (["a", "z"], "no model “z”")])
def test_refusals(models, says):
    with pytest.raises(InputError, match=says):
        compare(two_models(0), models)


@pytest.mark.parametrize(("events", "verdict"), [(9, "same"), (10, "better")])
def test_a_handful_of_events_gets_no_verdict(events, verdict):
    y, noise = (np.arange(200) < events).astype(np.int8), np.random.default_rng(0).random(200)
    (pair,) = compare(Dataset(y, {"a": Model(noise), "b": Model(noise + y)}), ["a", "b"]).pairs
    assert pair.p < 0.01
    assert pair.verdict == verdict


@pytest.mark.parametrize("basis", ["volume", "recall", "bad_rate", "best"])
def test_swap_sets_add_up_to_the_difference(basis):
    data = two_models(0, 2000, edge=0.3)
    found = match_up(SharedRows.of(data, "a", "b"), 0.8, basis, payoff=PAYOFF)
    old, new, swaps = found.champion, found.challenger, found.swaps
    assert (new.tp - old.tp, new.fp - old.fp) == (swaps.tp - swaps.fn, swaps.fp - swaps.tn)
    assert len(found.newly_flagged) - len(found.newly_passed) == new.flagged - old.flagged
    a, b = (Rows(data.outcome, data.models[name].scores) for name in "ab")
    gain = b.pay(new.threshold, PAYOFF) - a.pay(old.threshold, PAYOFF)
    assert found.profit_gained.value == approx(gain.sum())
    room = 1.5 * 100**2  # a sale's margin is what one case could swing it by
    error = math.sqrt(len(gain) * gain.var() + room)
    assert found.profit_gained.high - gain.sum() == approx(1.959964 * error)
    key = {"volume": "flagged", "recall": "recall", "bad_rate": "false_omission_rate"}.get(basis)
    if key:
        assert getattr(new, key) == approx(getattr(old, key), abs=1e-3)


def test_crossing_curves():
    random = np.random.default_rng(0)
    y = np.repeat([1, 0], 20_000)
    scores = {
        "steady": random.normal(y, 1),
        "sharp at the top": random.normal(y, 1 + y),
        "better": random.normal(2 * y, 1),
        "as good": random.normal(y, 1),
    }
    data = Dataset(y, {name: Model(one) for name, one in scores.items()})
    found, *others = (crossing(SharedRows.of(data, "steady", name), 0.3) for name in [*scores][1:])
    # Both flag the same cases above a score of 1: half the positives and 15.9% of the negatives.
    assert found.flagged_share == approx(0.33, abs=0.03)
    assert found.challenger_leads_below
    assert others == [None, None]


def test_changing_model_carries_the_volume_over():
    y, p = calibrated(0, 1000)
    study = changed(study_of(y=y, score_a=p, score_b=p**2 + 0.1 * y), threshold=0.2)
    assert edited(study, use_model("score_b")).point.flagged == (p >= 0.2).sum()
