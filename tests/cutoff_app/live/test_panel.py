import numpy as np
import pytest
from pytest import approx

from cutoff_app.live.frames import MATRIX
from cutoff_app.live.panel import app_panel, disclosed_panels
from cutoff_app.projects.plan_edits import set_cutoff
from cutoff_app.views.threshold import thresholds_frame
from metrics_core.choice import Cutoffs, Policy
from metrics_core.wording.figures import money
from tests.policies import BOOK, EDGES, POLICY, earned, matrix, refined_study, zones
from tests.support import calibrated, changed, edited, study_of

CHANNELS = {"web": "web", "shop": "shop", None: "post"}


def in_app(study):
    return app_panel(study.evaluate(), ())


def in_memo(study):
    return disclosed_panels(study.evaluate(), "memo")


def counts(content, index):
    return {cell: int(content["text"][cell][index].replace(",", "")) for cell in MATRIX}


@pytest.mark.parametrize("group", CHANNELS)
def test_the_slider_moves_one_groups_cutoff_and_every_figure_is_everyones(group):
    panel = in_app(refined_study(group=group))
    for cutoff in (-np.inf, 0.1, 0.22, 0.31, 0.6, np.inf):
        moved, index = {CHANNELS[group]: cutoff}, panel.index(cutoff)
        assert counts(panel.content, index) == matrix(**moved)
        assert panel.content["text"]["profit"][index] == money(earned(**moved), "")


def test_the_sentence_gives_the_zones_and_what_review_is_expected_to_add():
    panel, cells = in_app(refined_study(group="web")), matrix()
    declined, reviewed = ((zones() == zone).mean() for zone in ("flagged", "reviewed"))
    stopped = (cells["tp"] + 0.9 * cells["reviewed_positives"]) / BOOK["y"].sum()
    assert panel.content["text"]["effect"][panel.index(0.3)] == (
        f"With “web” at 0.30, in all you decline {declined:.1%} of applicants and review "
        f"{reviewed:.1%}. After review, expect to decline {stopped:.1%} of the defaults."
    )


def test_one_cutoff_shows_no_trace_of_a_band_or_of_groups():
    html = in_app(refined_study(policy=Policy.at(0.3))).content["html"].lower()
    assert [word for word in ("review", "<select", "band") if word in html] == []


def test_moving_the_slider_reuses_the_frames_and_moving_another_cutoff_does_not():
    study = refined_study(group="web")
    panel = in_app(study)
    assert in_app(edited(study, set_cutoff("p", 0.5, "web"))) is panel
    other = in_app(edited(study, set_cutoff("p", 0.5, "shop")))
    assert counts(other.content, other.index(0.3)) == matrix(shop=0.5)


def test_the_slider_opens_on_a_group_that_has_cases():
    assert refined_study(group="gone").evaluate().shown_group == "web"
    assert refined_study().evaluate().shown_group is None
    assert (
        refined_study(policy=POLICY.with_cutoffs("post", Cutoffs(0.3))).evaluate().shown_group
        == "web"
    )


def test_the_rows_behind_a_cell_and_the_threshold_table_read_the_policy():
    study = refined_study(group="shop")
    for zone, is_positive in MATRIX.values():
        expected = np.flatnonzero((zones() == zone) & (BOOK["y"] == is_positive))
        assert study.evaluate().cases_in(zone, positive=is_positive).places.tolist() == [*expected]
    table = thresholds_frame(study.evaluate()).set_index(["group", "threshold"])
    for group, channel in (("web", "web"), ("shop", "shop"), ("Everyone else", "post")):
        row, moved = table.loc[group].loc[0.5], {channel: 0.5}
        assert row["reviewed"] == (zones(**moved) == "reviewed").sum()
        assert row["profit"] == approx(earned(**moved))


def test_in_the_memo_each_groups_stops_lie_ten_cases_from_each_other_and_from_its_band():
    contents = {one.content["group"] or "post": one.content for one in in_memo(refined_study())}
    assert set(contents) == set(EDGES)
    for channel, content in contents.items():
        assert counts(content, content["start"]) == matrix()
        scores = np.sort(BOOK["p"][BOOK["channel"] == channel])
        edges = np.sort([*map(float, content["cutoffs"]), EDGES[channel][1]])
        gaps = np.diff(np.searchsorted(scores, edges))
        assert len(gaps) > 20
        assert gaps[gaps > 0].min() >= 10


def test_the_memo_gives_no_small_group_away_by_subtraction():
    book = BOOK[(BOOK["channel"] != "post") | (BOOK.index < 12)]
    assert len(in_memo(refined_study(book))) == 1


@pytest.mark.parametrize("n", [4, 12, 25])
def test_a_handful_of_rows_makes_a_memo_panel(n):
    y, p = np.resize([0, 1], n), calibrated(0, n)[1]
    (panel,) = in_memo(changed(study_of(outcome=y, score=p), threshold=0.2))
    assert panel.content["text"]["tp"][panel.index(0.2)] == str(y[p >= 0.2].sum())
