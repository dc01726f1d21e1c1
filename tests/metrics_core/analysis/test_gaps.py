"""Which groups are named, and what each is set against."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.views.segments import gaps_section
from metrics_core import Study


def evaluated(frame, by="group", **options):
    study = Study.read(pd.DataFrame(frame), label="y", score="p", yes=True, **options)
    return study.evaluate(threshold=0.5, segment=by)


def flagging(groups):
    """Rows for each group's (cases, share flagged). A fifth are events, flagged or not."""
    names = np.repeat([*groups], [cases for cases, _ in groups.values()])
    flagged = np.concatenate([np.arange(n) < round(n * share) for n, share in groups.values()])
    events = np.arange(len(names)) % 5 == 0
    return {"y": events * 1, "p": np.where(flagged, 0.7, 0.2), "group": names}


def named(result):
    return {row["value"]: row["gaps"] for row in result.to_dict()["segments"] if row["gaps"]}


def said(result):
    section = gaps_section(result.segments)
    return [section.conclusion, *section.sentences]


ORDINARY = {f"g{n}": (200, 0.2) for n in range(22)}


@pytest.mark.parametrize("cases", [200, 3000, 40_000])
def test_one_odd_group_is_named_alone_however_large(cases):
    result = evaluated(flagging(ORDINARY | {"odd": (cases, 0.6)}))
    assert list(named(result)) == ["odd"]
    assert named(result)["odd"][0] == "flagged_share"
    assert set(named(result)["odd"]) == {"flagged_share", "recall", "fpr"}
    assert said(result)[0].endswith("against 20.0% elsewhere.")


def test_two_odd_groups_are_each_set_against_the_ordinary_ones():
    result = evaluated(flagging(ORDINARY | {"high": (9000, 0.6), "low": (600, 0.05)}))
    gaps = result.segments.segments.gaps
    assert [(gap.segment, gap.own, gap.rest) for gap in gaps] == [
        ("high", 0.6, 0.2),
        ("low", 0.05, 0.2),
    ]
    assert all(line.endswith("20.0% in the groups that do not stand out.") for line in said(result))


def test_a_group_that_stood_out_only_beside_odd_ones_goes_back():
    odd = {f"odd{n}": (500, 0.6) for n in range(6)}
    result = evaluated(flagging(ORDINARY | odd | {"large": (6000, 0.21)}))
    assert set(named(result)) == set(odd)
    assert result.segments.segments.gaps[0].rest == approx((880 + 1260) / (4400 + 6000))


def test_the_one_group_that_is_left_is_named_as_the_measure():
    result = evaluated(flagging({"a": (1000, 0.1), "b": (2000, 0.3), "c": (1000, 0.8)}))
    assert [line[-30:] for line in said(result)] == ["against 30.0% where it is “b”."] * 2


def test_hundreds_of_odd_groups_are_all_named():
    groups = {f"g{n}": (100, 0.9 if n % 4 == 0 else 0.1) for n in range(1000)}
    gaps = evaluated(flagging(groups)).segments.segments.gaps
    assert {gap.segment for gap in gaps} == {f"g{n}" for n in range(0, 1000, 4)}


def test_gaps_have_the_keys_of_the_metrics_beside_them():
    frame = flagging(ORDINARY | {"odd": (900, 0.6)})
    frame |= {"y": np.where(frame["y"], "bad", "good")}
    result = evaluated(frame, positive="good", direction="lower")
    assert not result.study.event.is_positive
    assert set(named(result)["odd"]) == {"passed_share", "specificity", "fnr"}


@pytest.mark.parametrize("name", ["x", "branch_no", "支店番号", "sucursal"])
def test_one_odd_branch_number_is_found_and_offered_first(name):
    frame = flagging({n: (200, 0.4 if n == 17 else 0.2) for n in range(1, 41)})
    frame = {"y": frame["y"], "p": frame["p"], name: frame["group"]}
    frame["age"] = np.random.default_rng(0).integers(20, 70, 8000)
    study = Study.read(pd.DataFrame(frame), label="y", score="p")
    result = study.evaluate(threshold=0.5, segment=name)
    assert list(named(result)) == ["17"]
    assert result.study.segment_columns[0] == name
    assert [gap.segment for gap in result.segments.private.segments.gaps] == ["17"]


def test_a_trend_along_unnamed_numbers_stays_in_bands():
    result = evaluated(flagging({n: (200, n / 100) for n in range(20, 70)}))
    assert result.segments.segments.groups.names[0] == "under 30"


def test_a_light_looking_group_among_weighted_ones_is_no_gap():
    # Each group should hold three heavy events. One in twenty such groups holds none,
    # and this one is a little short of light ones too.
    y = np.tile(np.r_[np.arange(57) < 3, np.arange(143) < 43], 40)
    y[:3] = y[57:70] = False
    weight = np.tile(np.repeat([10, 1], [57, 143]), 40)
    frame = {"y": y * 1, "p": np.resize([0.1, 0.2], 8000), "w": weight}
    frame["group"] = np.repeat([f"g{n}" for n in range(40)], 200)
    assert named(evaluated(frame, weight="w")) == {}


def copied(frame, times):
    frame = pd.DataFrame(frame)
    return frame.assign(patient=frame.index).loc[frame.index.repeat(times)]


def test_copies_of_each_patient_add_no_certainty():
    frame = flagging({"a": (200, 0.2), "b": (200, 0.3), "c": (200, 0.2), "d": (200, 0.6)})
    once, often = evaluated(frame), evaluated(copied(frame, 10))
    assert list(named(once)) == list(named(often)) == ["d"]
    assert "b" in named(evaluated(copied(frame, 10), cluster=""))
    plain, repeated = (one.segments.segments.groups for one in (once, often))
    pooled = (one.pooled(["a", "rest"], [[0], [1, 2, 3]]) for one in (plain, repeated))
    for ours, theirs in [(plain, repeated), pooled]:
        for key in ("flagged_share", "event_rate", "precision", "roc_auc"):
            for one, two in zip(ours.estimates(key), theirs.estimates(key), strict=True):
                assert two.interval == approx(one.interval, abs=0.004)
        ratios = (one.ratios("passed_share", "a")[1].interval for one in (ours, theirs))
        assert next(ratios) == approx(next(ratios), abs=0.004)


def test_patients_seen_in_every_group_make_a_difference_no_noisier():
    frame = pd.DataFrame(flagging({"a": (400, 0.2), "b": (400, 0.23)}))
    often = copied(frame, 20).assign(patient=lambda rows: rows["patient"] % 400)
    # Twelve patients of 400 changed sides, all one way, which is far beyond chance.
    result = evaluated(often, model_column="")
    assert named(result)
    ratio = result.segments.segments.groups.ratios("flagged_share", "a")[1]
    assert 1 < ratio.low < 1.15 < ratio.high < 1.3


def test_a_group_needs_twenty_patients_unless_the_patients_are_the_groups():
    frame = copied(flagging({"a": (19, 0.9), "b": (19, 0.1)}), 30)
    (verdict,) = said(evaluated(frame))
    assert verdict.endswith("a group and the rest each need 20 patients.")
    assert evaluated(frame, by="patient").segments.segments.tested == 38
    assert evaluated(frame, id="patient").study.segment_columns == ["group"]
