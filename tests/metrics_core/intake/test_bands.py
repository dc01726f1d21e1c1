"""Tables of score bands, against the same cases written out one to a row."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from metrics_core import Decision, InputError, Study
from metrics_core.intake import Source, read_tables, with_holdout_rows

CASES, EVENTS = [400, 250, 200, 100, 50], [8, 20, 34, 41, 33]
POINTS, SHARES, RANKS = [600, 640, 680, 720, 760], [0, 0.05, 0.1, 0.25, 0.5], [1, 2, 3, 4, 5]
PAY = {"tp": 90, "fp": -10}
OPEN = "<640|640-679|680-719|720-759|760+"
ROWS = "600-639|640-679|680-719|720-759|760-799"
FRACTIONS = "0-.05|.05-.1|.1-.25|.25-.5|.5-1"
COUNTS = "band,n,bads", "{band},{n},{bad}"


def table(header, row, bands=ROWS, *, cases=CASES, events=EVENTS, order=1, foot=""):
    figures = zip(bands.split("|"), cases, events, np.cumsum(events), strict=True)
    lines = [
        row.format(band=band, n=n, bad=bad, good=n - bad, rate=bad / max(n, 1), cum=cum)
        for band, n, bad, cum in figures
    ]
    return Source("bands.csv", "\n".join([header, *lines[::order], foot]).encode())


def edges_only(cutoffs, edges):
    return set(filter(math.isfinite, cutoffs)) <= set(edges)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("bands", "lows"),
    [
        (ROWS, POINTS),
        (OPEN, POINTS),
        (ROWS.replace("-", " – "), POINTS),
        (ROWS.replace("-", " to "), POINTS),
        (ROWS.replace("-", "～"), POINTS),
        ("low-639|640-679|680-719|720-759|760-high", POINTS),
        ("<=639|640-679|680-719|720-759|>759", POINTS),
        ("640未満|640以上680未満|680以上720未満|720以上760未満|760以上", POINTS),
        ("A: unter 640|B: 640 bis 679|C: 680 bis 719|D: 720 bis 759|E: ab 760", POINTS),
        ("[-inf,640)|[640,680)|[680,720)|[720,760)|[760, Inf)", POINTS),
        ("(-0.001, 0.05]|(0.05, 0.1]|(0.1, 0.25]|(0.25, 0.5]|(0.5, 1.0]", SHARES),
        ("0-5%|5-10%|10%-25%|25-50%|50%+", SHARES),
        ("< 0,05|0,05 - 0,1|0,1 - 0,25|0,25 - 0,5|0,5 - 1", SHARES),
        ("1|2|3|4|5", RANKS),
        ("1 (best)|2|3|4|5 (worst)", RANKS),
    ],
)
def test_every_way_to_write_a_band(bands, lows, order):
    study = Study.read(table("Band,Accounts,Bads", '"{band}",{n},{bad}', bands, order=order))
    assert_same_as_cases(study, lows)


def assert_same_as_cases(study, lows):
    sizes = np.column_stack([EVENTS, np.subtract(CASES, EVENTS)]).ravel()
    y, score = np.repeat([1, 0] * 5, sizes), np.repeat(np.repeat(lows, 2), sizes)
    for edge in lows[1:]:
        result = study.evaluate(threshold=edge)
        assert (result.point.tp, result.point.flagged) == (y @ (score >= edge), sum(score >= edge))
    assert study.sweep.roc_auc == pytest.approx(roc_auc_score(y, score))
    assert study.sweep.distinct.tolist() == lows
    codes = {finding.code for finding in result.findings}
    assert codes - {"rows_left_out", "looks_like_percent"} == {"bands"}


PAIRS = "600,639|640,679|680,719|720,759|760,799"


@pytest.mark.parametrize(
    ("header", "row", "bands", "foot", "names"),
    [
        ("from,to,goods,bads", "{band},{good},{bad}", PAIRS, "", ("score", "bad", "credit")),
        (
            "FICO min,FICO max,Total,# Bad,Cum bad,Bad rate,Mean score,Lift",
            "{band},{n},{bad},{cum},{rate:.1%},{n}.5,{rate}",
            ",639|640,679|680,719|720,759|760,",
            "Total,,1000,136,,13.6%,,",
            ("fico_score", "bad", "credit"),
        ),
        (
            "range,loans,default %",
            "{band},{n},{rate:.1%}",
            ROWS,
            "",
            ("score", "default", "credit"),
        ),
        ("bin,n,bad_pct", "{band},{n},{rate}", ROWS, "Missing,30,0.1", ("score", "bad", "credit")),
        ("bin,non-events,events", "{band},{good},{bad}", ROWS, "", ("score", "event", "general")),
        ("bin,n,responders", "{band},{n},{bad}", ROWS, "", ("score", "response", "campaign")),
        (
            "Score von,Score bis,Anzahl Kunden,Ausfälle,Ausfälle kumuliert",
            "{band},{n},{bad},{cum}",
            PAIRS,
            "Summe,,1000,136,",
            ("score", "Ausfall", "credit"),
        ),
        (
            "スコア帯,件数,延滞率",
            "{band},{n},{rate}",
            ROWS,
            "合計,1000,0.136",
            ("score", "延滞", "credit"),
        ),
    ],
)
def test_every_way_to_give_the_sizes(header, row, bands, foot, names):
    study = Study.read(table(header, row, bands, foot=foot))
    assert_same_as_cases(study, POINTS)
    assert (study.plan.model, study.predictions.roles.label, study.plan.trade) == names


def test_a_frame_grouped_by_pandas():
    random = np.random.default_rng(0)
    p = random.random(500)
    cases = pd.DataFrame({"pd": p, "y": random.random(500) < p})
    bands = pd.cut(cases["pd"], [0, 0.2, 0.5, 0.7, 1])
    grouped = cases.groupby(bands, observed=True)["y"].agg(n="size", default_rate="mean")
    point = Study.read(grouped).evaluate(threshold=0.5).point
    assert (point.tp, point.flagged) == (cases["y"][p > 0.5].sum(), (p > 0.5).sum())


def test_percentages_without_a_sign_and_coarse_rates():
    frame = pd.DataFrame({"decile": RANKS, "n": np.multiply(CASES, 10)})
    study = Study.read(frame.assign(default_rate=[2, 8, 17, 41, 66]))
    assert study.sweep.positives == 10 * sum(EVENTS)
    (finding,) = study.data_findings
    assert "10,000 cases" in finding.message
    assert "off by up to 20" in finding.message
    with pytest.raises(InputError, match="shares or percentages"):
        Study.read(frame.assign(default_pct=[0.1, 0.2, 0.4, 0.6, 0.8]))


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (table(*COUNTS, events=[8, 20, 201, 41, 33]), "line 4 .* more than"),
        (table(*COUNTS, events=[8, -1, 34, 41, 33]), "line 3 .* cannot be"),
        (table(*COUNTS, ROWS.replace("680-", "670-")), "line 4 .* overlaps .* line 3"),
        (table(*COUNTS, ROWS.replace("680-719", "680/719")), "line 4 .* not a band"),
        (table("band,n,bads,frauds", "{band},{n},{bad},{cum}"), "“bads”, “frauds”"),
    ],
)
def test_a_table_that_does_not_add_up_is_refused(source, says):
    with pytest.raises(InputError, match=says):
        Study.read(source)


@pytest.mark.parametrize(
    "more",
    [
        {"y": [0, 1, 0, 1, 1]},
        {"status": ["paid", "late", "paid", "paid", "late"]},
        {"customer_id": [11, 12, 15, 17, 19]},
        {"defaults": [0, 1, 0, 0, 1]},
        {"band": ["18-29", "30-39", "18-29", "40-49", "30-39"]},
        {"n": [2, 3, 1, 4, 5], "defaults": [0, 2, 1, 3, 0]},
    ],
)
def test_a_small_file_of_cases_stays_as_it_is(more):
    frame = pd.DataFrame({"band": ROWS.split("|"), "n": CASES, "defaults": EVENTS} | more)
    assert list(read_tables([frame], None, None).columns) == list(frame)


def test_rows_keep_their_lines_and_columns_answer_to_their_own_names():
    source = table("pd_min,pd_max,n,bads,ks", "{band},{n},{bad},{rate}", PAIRS, order=-1)
    study = Study.read(source, label="bads", score="pd_min", count="n")
    assert_same_as_cases(study, POINTS)
    assert study.predictions.table.lines[::2].tolist() == [6, 5, 4, 3, 2]
    with pytest.raises(InputError, match="table of score bands, so “ks”"):
        Study.read(source, score="ks")


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_every_cutoff_is_an_edge(direction):
    lows = list(range(311, 900, 37))
    risk = np.arange(len(lows))[:: 1 if direction == "higher" else -1]
    frame = pd.DataFrame({"min": lows, "max": np.add(lows, 36), "n": 300, "bads": 2 + risk**2})
    study = Study.read(frame, direction=direction)
    result = study.evaluate(payoff=PAY)
    review = {"cost": 2, "catch": 0.9, "false_alarm": 0.1}
    band = study.policy(payoff={"tp": 40, "fp": -40}, review=review).policy.cutoffs
    cutoffs = [
        Study.open(study.predictions).plan.threshold,
        result.threshold,
        result.extension.threshold,
        band.threshold,
        *result.advice.near_best.cutoffs,
        *result.stops[:-2],
        *(option.pin.policy.cutoffs.threshold for option in result.options),
        *result.decision.promise.drift.edges,
        *result.tiers.plan.edges,
        *study.tiers().plan.edges,
        *study.tiers(tiers=4).plan.edges,
        *study.recalibration("score", "isotonic").mapping.edges,
    ]
    assert edges_only(cutoffs, lows)


@pytest.mark.parametrize(("typed", "says"), [(650, "640, 680"), (620, "640"), (800, "760")])
def test_a_cutoff_inside_a_band_is_refused(typed, says):
    study = Study.read(table(*COUNTS, OPEN))
    with pytest.raises(InputError, match=rf"band: {says}\.$"):
        study.evaluate(threshold=typed)
    with pytest.raises(InputError, match=rf"band: {says}\.$"):
        study.tiers(edges=[typed])


def test_an_empty_band_has_edges_too_and_percentages_move_them():
    bands = "0-7|7-14|14-29|29-57|57-100"
    source = table(*COUNTS, bands, cases=[400, 0, 200, 100, 50], events=[8, 0, 34, 41, 33])
    assert Study.read(source, percent=True).evaluate(threshold=0.07).point.flagged == 350


def test_an_edge_is_no_probability_but_the_decision_applies_to_them(tmp_path):
    source = table(*COUNTS, FRACTIONS)
    study = Study.read(source)
    tiers = study.tiers()
    assert tiers.calibration is None
    assert all(math.isnan(tier.predicted) for tier in tiers.tiers)
    study.evaluate(threshold=0.25, payoff=PAY).decision.save(tmp_path / "decision.json")
    decision = Decision.load(tmp_path / "decision.json")
    scored = decision.apply(pd.DataFrame({"p": [0.01, 0.249, 0.25, 0.99]}), score="p")
    assert scored["flagged"].tolist() == [0, 0, 1, 1]
    with pytest.raises(InputError, match="same scale"):
        decision.apply(pd.DataFrame({"score": [1.5, 2.5, 7.5]}))
    assert Study.of_decision(decision, read_tables([source], None, None))[1] == []


def test_a_later_table_needs_an_edge_at_the_cutoff():
    decision = Study.read(table(*COUNTS)).evaluate(threshold=680).decision
    later = table("band,loans,bad rate", "{band},{n},{rate}")
    assert decision.recheck(later).to_dict()["counts"]["tp"] == sum(EVENTS[2:])
    moved = table(*COUNTS, ROWS.replace("679|680", "689|690"))
    for use in (decision.recheck, decision.apply):
        with pytest.raises(InputError, match="640, 690"):
            use(moved)
    with pytest.raises(InputError, match="same bands"):
        with_holdout_rows(*(read_tables([one], None, None) for one in (later, moved)))
