"""A figure that is restated, withheld or cross-validated says so, and a row left out says why."""

import numpy as np
import pytest

from cutoff_app.views import compare, data, segments, tiers
from cutoff_app.views.section import written
from metrics_core import Roles, Score
from tests.support import calibrated, changed, study_of

Y, P = calibrated(0, 1200)


def study(prevalence=None, group=("a", "b")):
    roles = Roles("y", scores=(Score("p"), Score("q")), prevalence=prevalence)
    found = study_of(roles, y=Y, p=P, q=P.round(1), group=np.resize(group, 1200))
    return changed(found, threshold=0.3)


@pytest.mark.parametrize("rate", [0.02, 0.2])
def test_restated_events_are_not_told_as_what_happened(rate):
    result = study(rate).tiers()
    for one in (result, result.private):
        section = tiers.calibration_section(one)
        assert (
            f"at a rate of {rate:.1%}, {1200 * rate:.0f} positives would be" in section.conclusion
        )
        said = " ".join([section.conclusion, *section.lines])
        assert not any(word in said for word in ("there were", "happened", "observed"))
    assert "Observed" not in [one.text for one in tiers.tiers_section(result).grids[0].headings]
    assert "restated" in data.card_lines(result.study)[0].says


@pytest.mark.parametrize("rate", [None, 0.02])
def test_tiers_segments_and_models_say_when_they_are_restated(rate):
    found = study(rate)
    for section in (
        tiers.tiers_section(found.tiers()),
        segments.gaps_section(found.segments("group")),
        compare.winner_section(found.compare()),
    ):
        assert ("would be expected at a rate of 2.0%" in " ".join(section.lines)) == bool(rate)


def test_cross_validation_is_not_called_held_out():
    result = study().tiers()
    for before in (None, result.calibration):
        said = tiers.recalibration_section(before, result.calibration_after("isotonic")).conclusion
        assert said.startswith("In cross-validation")


@pytest.mark.parametrize(
    ("unscored", "said"), [(0, "30 (outcome unknown)"), (10, "40 (main reason: outcome unknown)")]
)
def test_rows_left_out_come_with_their_main_reason(unscored, said):
    row = np.arange(1200)
    y, p = np.where(row >= 1170, np.nan, Y), np.where(row < unscored, np.nan, P)
    found = study_of(y=y, score=p, split=np.where(row % 600 // 100 == 2, "train", "test"))
    assert f"Rows left out: {said}." in data.reading_and_rows(found)
    assert f"Rows left out: {said}." in data.card_lines(found)[2].says


def test_a_table_says_why_a_figure_is_withheld():
    group = np.where(P >= 0.3, "large", ["large", "low"] * 600)
    group[np.flatnonzero(P >= 0.3)[:3]] = "low"
    result = study(group=group).segments("group")
    (shared,), (own,) = (segments.groups_section(one).grids for one in (result.private, result))
    assert "–" in map(written, shared.rows[0].cells)
    assert "1,200 cases" in shared.volume
    assert "withheld" in shared.volume
    assert "withheld" not in own.volume
    assert [row.note for row in shared.rows] == ["reference group", "differs from the rest"]
