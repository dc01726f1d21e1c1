"""Figures and findings at one cutoff, on counts whose answers can be worked by hand."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import binomtest

from metrics_core import Roles, Sweep, read_predictions
from metrics_core.money import estimate
from metrics_core.sweep import cutoff_findings


def sweep_of(tp, fp, fn, tn):
    return Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.9, 0.1, 0.1], sample_count=[tp, fp, fn, tn])


def wilson(events, cases):
    return np.array(binomtest(events, cases).proportion_ci(method="wilson"))


def test_the_interval_of_f1_is_that_of_the_overlap_on_its_scale():
    overlap = wilson(30, 30 + 20 + 10)
    found = sweep_of(30, 20, 10, 140).at(0.5).estimate("f1")
    assert found.interval == approx(2 * overlap / (1 + overlap))


@pytest.mark.parametrize(("key", "cases"), [("flagged", 50), ("passed", 150)])
def test_the_interval_of_a_volume_is_that_of_its_share(key, cases):
    found = estimate(sweep_of(30, 20, 10, 140).scaled_to(1000).at(0.5).points, key)
    assert (found.value, *found.interval) == approx((5 * cases, *1000 * wilson(cases, 200)))


@pytest.mark.parametrize(("commoner", "codes"), [(69, []), (71, ["accuracy_trap"])])
def test_accuracy_is_a_trap_only_when_one_class_is_seven_in_ten(commoner, codes):
    sweep = sweep_of(1, 1, 99 - commoner, commoner - 1)
    assert [finding.code for finding in cutoff_findings(sweep, sweep.at(0.5))] == codes


def test_a_real_event_rate_follows_its_class_when_the_other_becomes_positive():
    frame = pd.DataFrame({"y": [1, 0, 1, 0], "p": [0.9, 0.8, 0.3, 0.1]})
    roles = read_predictions(frame, roles=Roles("y", prevalence=0.1)).roles
    data = read_predictions(frame, roles=roles.swapped()).data
    # Of four cases, 0.4 are events and 3.6 are not, and half of each lie under the cutoff.
    assert tuple(data.sweep("p").at(0.5).counts) == approx((1.8, 0.2, 1.8, 0.2))
