"""The headline, the marks and the suggestion are the same wherever they are shown."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.projects.starting import BANK, CREDIT
from cutoff_app.views.tiers import calibration_section, tiers_section
from metrics_core import Study, Sweep, calibrate, tier_table
from metrics_core.analysis import cross_validated, unclear_neighbours
from tests.support import calibrated, sample_study


def counted(scores, events, cases=2000):
    y = np.concatenate([np.arange(cases) < some for some in events])
    return Study.from_predictions(y * 1, np.repeat(scores, cases), direction="higher")


def marks(result):
    (grid,) = tiers_section(result).grids
    return [row.cells[-1][2:] for row in grid.rows]


@pytest.mark.parametrize(
    ("events", "edges", "shown", "headline"),
    [
        ([200, 400, 645], [0.15, 0.25], ["Consistent"] * 3, "are consistent"),
        ([200, 330, 630], [0.15, 0.25], ["Consistent", "Overstated", "Consistent"], "not all"),
        ([200, 310, 690], [0.15], ["Consistent", "Off in part"], "not all along"),
        ([225, 435, 640], [0.15, 0.25], ["Consistent"] * 3, "understate"),
    ],
)
def test_the_marks_and_the_headline_agree(events, edges, shown, headline):
    result = counted([0.1, 0.2, 0.3], events).tiers(edges=edges)
    for one in (result, result.private):
        assert marks(one) == shown
        assert headline in calibration_section(one).conclusion
    is_clear = not calibration_section(result).sentences
    assert is_clear == (headline == "are consistent")
    assert ("Probabilities  consistent" in repr(result)) == is_clear


@pytest.mark.parametrize("sample", [BANK, CREDIT])
def test_the_page_suggests_as_many_tiers_as_the_command(sample):
    page, command = sample_study(sample).tiers(), Study.read(sample.path).tiers()
    assert len(page.tiers) == len(command.tiers) == 5
    assert len(set(page.plan.edges) - set(command.plan.edges)) <= 1  # one moves onto the cutoff
    assert set(marks(command)) == {"Consistent"}
    assert not command.calibration.is_off


def test_a_fall_within_noise_is_too_close_to_tell_and_not_out_of_order():
    sweep = counted([0.1, 0.2, 0.3], [400, 390, 200]).sweep
    pairs = unclear_neighbours(sweep, tier_table(sweep, [0.15, 0.25]))
    assert [pair.out_of_order for pair in pairs] == [False, True]


def once_and_often(n, times=10):
    y, p = calibrated(0, n)
    often = Sweep.from_predictions(
        y.repeat(times), p.repeat(times), cluster=np.arange(n * times) // times
    )
    return Sweep.from_predictions(y, p), often


@pytest.mark.parametrize("rate", [None, 0.05])
def test_copies_of_each_patient_leave_tiers_as_sure_as_they_were(rate):
    sweeps = (one.restate(rate) if rate else one for one in once_and_often(1500))
    for once, often in zip(*(tier_table(one, [0.1, 0.3]) for one in sweeps), strict=True):
        assert often.observed.interval == approx(once.observed.interval, rel=0.01)
        assert (often.size, often.test_size) == approx((once.size, once.test_size), rel=0.02)


def test_copies_leave_the_band_as_wide_as_it_was():
    bands = (calibrate(one).band for one in once_and_often(1500))
    once, often = ((band["high"] - band["low"]).median() for band in bands)
    assert often == approx(once, rel=0.1)


def test_a_patients_rows_stay_in_one_fold():
    _, often = once_and_often(200)
    after = cross_validated(often, "isotonic")
    assert after.clusters.count == 200
    for one in after.classes:
        assert (pd.Series(one.scores).groupby(one.cluster).nunique() == 1).all()


def test_a_few_patients_are_too_few_to_judge():
    y, p = calibrated(0, 800)
    study = Study.read(pd.DataFrame({"y": y, "p": p / 3, "patient_id": np.arange(800) % 4}))
    section = calibration_section(study.tiers())
    assert section.conclusion.startswith("800 rows of 4 patients are too few to judge")
    assert not section.sentences
