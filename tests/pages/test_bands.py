"""The app on a table of score bands."""

import pytest

from cutoff_app.projects.plan_edits import set_cutoff, set_review_cutoff, set_today
from metrics_core import InputError
from metrics_core.intake import Source
from tests.support import ROOT

BANDS = Source(
    "bands.csv",
    b"band,loans,bads\n<0.05,400,8\n0.05-0.1,250,20\n0.1-0.25,200,34\n0.25-0.5,100,41\n0.5+,50,33\n",
)


def test_every_page_opens_and_none_judges_the_edges_as_probabilities(visit):
    visitor = visit().upload(BANDS)
    assert visitor.study.plan.threshold == 0.1
    for page in sorted((ROOT / "pages").glob("[a-z]*.py")):
        assert "understate" not in visitor.go(page.stem).text


def test_a_typed_cutoff_inside_a_band_is_refused(visit):
    session = visit().upload(BANDS).visit.session
    for edit in (set_cutoff, set_today, set_review_cutoff):
        with pytest.raises(InputError, match=r"0\.05, 0\.1\."):
            session.apply(edit("score", 0.07))
