"""Paired tests where an id repeats."""

import math

import numpy as np
import pytest
from pytest import approx

from metrics_core import Cells, Payoff, compare
from metrics_core.analysis import SharedRows, at_volume, match_up
from metrics_core.sweep import Dataset, Model
from tests.support import outranks

PAYOFF = Payoff(Cells(5, -1, 0, 2), Cells(0, 0, -0.6, 0.1))


def patients(n, most):
    """Each has up to `most` rows, which may differ in outcome, and which each model sees alike."""
    random = np.random.default_rng(4)
    cluster = np.repeat(np.arange(n), random.integers(1, most + 1, n))
    risk, a, b = random.normal(size=(3, n))[:, cluster] + 0.4 * random.normal(
        size=(3, len(cluster))
    )
    y = (risk > 0.4).astype(np.int8)
    return y, (risk + 1.5 * a).round(1), risk + b, cluster, random.lognormal(3, 1, n)[cluster]


def dataset(y, a, b, cluster, amount, **more):
    return Dataset(y, {"a": Model(a), "b": Model(b)}, amount=amount, cluster=cluster, **more)


def error(estimate):
    return (estimate.high - estimate.low) / 2 / 1.959964


def test_the_paired_auc_has_obuchowskis_variance():
    y, a, b, cluster, _ = columns = patients(150, 6)
    gaps = outranks(b[y == 1], b[y == 0]) - outranks(a[y == 1], a[y == 0])
    m, n = gaps.shape
    x, z = (
        np.array([(own - gaps.mean())[cluster[y == value] == one].sum() for one in range(150)])
        for own, value in ((gaps.mean(axis=1), 1), (gaps.mean(axis=0), 0))
    )
    i10, i01 = (len(set(cluster[y == value])) for value in (1, 0))
    variance = i10 / (i10 - 1) * x @ x / m**2 + i01 / (i01 - 1) * z @ z / n**2
    variance += 2 * 150 / 149 * x @ z / (m * n)
    (pair,) = compare(dataset(*columns), ["a", "b"]).pairs
    assert error(pair.difference) == approx(math.sqrt(variance), rel=0.01)


@pytest.mark.parametrize("more", [{}, {"prevalence": 0.1}], ids=["as it is", "restated"])
def test_copies_under_one_id_are_as_sure_as_the_single_file(more):
    y, a, b, cluster, amount = patients(300, 1)
    single = dataset(y, a, b, None, amount, **more)
    copied = dataset(*(np.tile(column, 7) for column in (y, a, b, cluster, amount)), **more)

    def errors(data, times):
        shared = SharedRows.of(data, "a", "b")
        level = at_volume(shared, 60 * times, PAYOFF)
        gains = level.caught, level.profit, match_up(shared, 1, payoff=PAYOFF).profit_gained
        auc = compare(data, ["a", "b"]).pairs[0].difference
        return [error(auc), *(error(gain) / times for gain in gains)]

    assert errors(copied, 7) == approx(errors(single, 1), rel=0.02)


def test_a_gain_varies_as_its_sums_within_each_id_do():
    y, a, b, cluster, _ = columns = patients(2000, 8)
    found = match_up(SharedRows.of(dataset(*columns), "a", "b"), 1, "recall")
    gain = y * ((b >= found.challenger.threshold) * 1.0 - (a >= 1))
    sums = np.bincount(cluster, gain - gain.mean())
    assert error(found.positives_gained) == approx(math.sqrt(sums @ sums), rel=0.01)


def test_many_rows_of_nine_cases_are_too_few_for_a_verdict():
    y, a, _, cluster, amount = patients(200, 9)
    y = np.isin(cluster, range(9)).astype(np.int8)
    for ids, verdict in ((None, "better"), (cluster, "same")):
        data = dataset(y, a, y + a / 100, ids, amount)
        assert compare(data, ["a", "b"]).pairs[0].verdict == verdict
        assert at_volume(SharedRows.of(data, "a", "b"), y.sum()).verdict == verdict
