import html
import json
import re
import subprocess
import sys
import tempfile
import warnings
from unittest.mock import Mock

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LogisticRegression

from cutoff_app import show
from cutoff_app.notebook.launch import RunningApp
from cutoff_app.projects.starting import OPEN_VARIABLE
from metrics_core import InputError, Study, read_predictions
from metrics_core.base import speaking
from tests.pages.conftest import Visitor
from tests.pseudo import PSEUDO, bypassing
from tests.support import ROOT

RANDOM = np.random.default_rng(0)
P = RANDOM.uniform(size=400).round(3)
Y = (RANDOM.uniform(size=400) < P**2).astype(int)
FRAME = pd.DataFrame({"default": Y, "pd": P})


def page_of(shown):
    return html.unescape(re.search(r"srcdoc='([^']*)'", shown._repr_html_())[1])


def panels(shown):
    return json.loads(re.search(r'id="panels">(.*?)</script>', page_of(shown))[1])


def counts(shown, place=0):
    panel = panels(shown)[place]
    return [int(panel["text"][cell][panel["start"]]) for cell in ("tp", "fp", "fn", "tn")]


def counted(outcome, flagged):
    outcome = np.asarray(outcome, bool)
    return [int((o & f).sum()) for f in (flagged, ~flagged) for o in (outcome, ~outcome)]


@pytest.mark.parametrize(
    "frame", [FRAME, FRAME.convert_dtypes(), pl.from_pandas(FRAME), pa.table(FRAME)]
)
def test_a_frame_of_any_kind(frame):
    assert counts(show(frame, threshold=0.2)) == counted(Y, P >= 0.2)


@pytest.mark.parametrize(
    "kind", [np.asarray, list, tuple, pd.Series, pd.array, pl.Series, pa.array, np.vstack]
)
def test_arrays_of_any_kind(kind):
    y, p = kind(Y.tolist()), kind(P.tolist())
    for shown in (show(y, p, threshold=0.2), show(y_true=y, y_score=p, threshold=0.2)):
        assert counts(shown) == counted(Y, P >= 0.2)


def test_a_float32_score_at_the_cutoff_is_flagged():
    scores = np.where(P > 0.5, 0.7, P).astype("float32")  # a little under the float64 0.7
    assert counts(show(y_true=Y, y_score=scores, threshold=0.7)) == counted(Y, P > 0.5)


@pytest.mark.parametrize("threshold", [0, 0.5, 2])
def test_a_handful_of_cases(threshold):
    outcomes, scores = [1, 0, 1, 0], np.array([0.9, 0.6, 0.4, 0.1])
    shown = show(y_true=outcomes, y_score=scores, threshold=threshold)
    assert counts(shown) == counted(outcomes, scores >= threshold)
    assert "too few cases for a slider" in page_of(shown)


def test_blanks_are_left_out():
    outcomes = pd.array([None, *Y[1:].astype(bool)], "boolean")
    shown = show(y_true=outcomes, y_score=[0.5, None, *P[2:]], threshold=0.2)
    assert counts(shown) == counted(Y[2:], P[2:] >= 0.2)


def test_the_reading_options(tmp_path):
    frame = pd.DataFrame({"a": np.where(Y, "x", "z"), "b": 1 - P, "c": P, "d": np.arange(400) % 2})
    frame.to_csv(tmp_path / "rows.csv", index=False)
    options = {"label": "a", "positive": "x", "score": "b", "direction": "lower", "where": "d=1"}
    for data in (frame, tmp_path / "rows.csv"):
        assert counts(show(data, threshold=0.5, **options)) == counted(Y[1::2], 1 - P[1::2] < 0.5)


def test_outcomes_in_a_second_frame():
    frame = FRAME.assign(id=range(400))
    shown = show(frame[["id", "pd"]], outcomes=frame[["id", "default"]][::-1], threshold=0.2)
    assert counts(shown) == counted(Y, P >= 0.2)


def test_counts_beside_arrays():
    shown = show(y_true=Y, y_score=P, count=np.full(400, 2), threshold=0.2)
    assert counts(shown) == [2 * n for n in counted(Y, P >= 0.2)]


@pytest.mark.parametrize(
    ("event", "other", "options"),
    [
        (1, 0, {}),
        (True, False, {}),
        ("bad", "good", {}),
        ("yes", "no", {}),
        (0, 1, {"positive": 0}),
        (False, True, {"positive": False}),
        (2, 10, {"positive": 2}),
    ],
)
@pytest.mark.filterwarnings("ignore:Took “bad”")
def test_predict_proba_gives_the_column_of_the_positive_class(event, other, options):
    labels, features = np.where(Y, event, other), P[:, None]
    model = LogisticRegression().fit(features, labels)
    both = model.predict_proba(features)
    expected = counted(Y, both[:, list(model.classes_).index(event)] >= 0.3)
    named = pd.DataFrame(both, columns=model.classes_).iloc[:, ::-1]
    for scores in (both, named):
        assert counts(show(y_true=labels, y_score=scores, threshold=0.3, **options)) == expected


def test_one_of_three_classes():
    labels = np.where(Y, "b", np.where(np.arange(400) % 2, "a", "c"))
    scores = np.column_stack([(1 - P) / 2, P, (1 - P) / 2])
    shown = show(y_true=labels, y_score=scores, positive="b", threshold=0.3)
    assert counts(shown) == counted(Y, P >= 0.3)


def test_each_model_of_a_dict_has_its_panel():
    scores = {"plain": P, "squared": np.column_stack([1 - P**2, P**2])}
    shown = show(y_true=Y, y_score=scores, threshold=0.3)
    assert re.findall("<option>(.*?)<", page_of(shown)) == ["plain", "squared"]
    assert [counts(shown, 0), counts(shown, 1)] == [counted(Y, s >= 0.3) for s in (P, P**2)]


def test_models_past_the_limit_are_named():
    with pytest.warns(UserWarning, match="leaves out “m8”"):
        shown = show(y_true=Y, y_score={f"m{n}": P ** (n + 1) for n in range(9)})
    assert len(panels(shown)) == 8


def test_a_doubt_stops_it_and_a_guess_that_is_accepted_is_told():
    scores = {"first": P, "points": 800 - 400 * P}
    with pytest.raises(InputError, match="low in “points”"):
        show(Y, scores)
    assert "The guess: A lower “points”" in show(Y, scores, yes=True)._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({}, "both y_true= and y_score="),
        ({"y_true": Y}, "both y_true= and y_score="),
        ({"y_true": Y, "y_score": P[1:]}, "399 against 400"),
        ({"y_true": Y, "y_score": {}}, "empty dict"),
        ({"y_true": Y, "y_score": {"y_true": P}}, "is taken"),
        ({"y_true": "default", "y_score": "pd"}, "one value for each case"),
        ({"y_true": [], "y_score": []}, "one value for each case"),
        ({"y_true": np.column_stack([Y, 1 - Y]), "y_score": P}, r"\(400, 2\)"),
        ({"y_true": [0, 1], "y_score": [[0.1], [0.2, 0.8]]}, "differ in length"),
        ({"y_true": Y, "y_score": np.column_stack([P, P])}, "several models a dict"),
        ({"y_true": pd.Series(Y), "y_score": pd.Series(P)[::-1]}, "in another order"),
        ({"y_true": Y, "y_score": P, "label": "y"}, "no column for “label”"),
        ({"y_true": Y, "y_score": P, "threshold": float("nan")}, "must be a number"),
        ({"y_true": Y, "y_score": P, "threshold": "high"}, "must be a number"),
        ({"y_true": Y, "y_score": P, "payoff": {"hit": 1}}, "tp, fp, fn and tn"),
        ({"y_true": Y, "y_score": P, "direction": "up"}, "higher or lower"),
        ({"y_true": Y, "y_score": P, "positive": 5}, "Give the keyword positive="),
    ],
)
def test_nonsense_says_what_to_do(arguments, says):
    with pytest.raises(InputError, match=says):
        show(**arguments)


def test_a_misspelt_keyword_or_a_bare_array_is_refused():
    with pytest.raises(TypeError, match="'lable'"):
        show(FRAME, lable="default")
    for array, kind in ((P, "ndarray"), ([1, 0], "list")):
        with pytest.raises(InputError, match=rf"^.*not “{kind}”.*write show\(y_true, y_score\)\.$"):
            show(array)


def test_no_single_case_can_be_read_off():
    ids = [f"person-{n // 2}" for n in range(400)]
    shown = show(FRAME.assign(id=ids), threshold=0.2345)
    assert "400 rows of 200 cases" in shown._repr_html_()
    text = panels(shown)[0]["text"]
    steps = np.abs(np.diff(np.array(text["tp"], int) + np.array(text["fp"], int)))
    assert steps.min() >= 20
    assert "person-" not in shown._repr_html_()


def test_names_stay_text():
    name = "</script><b>'\"&amp;"
    shown = show(y_true=Y, y_score={name: P, "other": P**2})
    assert "</script><b>" not in shown._repr_html_() + page_of(shown)
    assert html.unescape(re.search("<option>(.*?)</option>", page_of(shown))[1]) == name


def test_the_figures_are_there_without_the_frame():
    still = show(FRAME, threshold=0.2)._repr_html_().split("<iframe")[0]
    assert "<script" not in still
    assert "<style" not in still
    assert all(f">{n}<" in still for n in counted(Y, P >= 0.2))


def test_every_sentence_is_a_message():
    with speaking(PSEUDO):
        shown = show(y_true=Y, y_score={"m1": P, "m2": P**2})
        pages = shown._repr_html_().split("<iframe")[0] + page_of(shown)
    assert bypassing(re.sub(r"(?s)<(script|style).*?</\1>|<.*?>", " ", pages)) == set()


def test_save_writes_the_same_page_and_never_over_the_data(tmp_path):
    FRAME.to_csv(tmp_path / "rows.csv", index=False)
    shown = show(tmp_path / "rows.csv")
    shown.save(str(tmp_path / "panel.html"))
    assert (tmp_path / "panel.html").read_text(encoding="utf-8") == page_of(shown)
    with pytest.raises(InputError, match="also an input"):
        shown.save(tmp_path / "rows.csv")


PAYOFF = {"tp": 90, "fp": -10}
AMOUNTS = np.resize([100, 250, 900], 400)
LOANS = FRAME.assign(amount=AMOUNTS, channel=np.where(np.arange(400) % 2, "web", "shop"))
REVIEW = {"cost": 1, "catch": 0.95, "false_alarm": 0.05}


def profit(shown, place=0):
    panel = panels(shown)[place]
    assert 'data-text="profit"' in panel["html"]
    return panel["text"]["profit"][panel["start"]]


def test_with_money_each_model_starts_at_its_recommended_cutoff():
    scores = {"plain": P, "noisy": (P + np.resize([0, 0.3, -0.2], 400)).clip(0, 1).round(3)}
    shown = show(Y, scores, payoff=PAYOFF)
    for place, own in enumerate(scores.values()):
        cutoff = Study.from_predictions(Y, own).evaluate(payoff=PAYOFF).threshold
        best = np.where(Y, 90, -10)[own >= cutoff].sum()
        tp, fp, _, _ = counts(shown, place)
        assert (90 * tp - 10 * fp, profit(shown, place)) == (best, f"{best:,}")
    assert "profit" not in panels(show(Y, P))[0]["text"]


def test_money_by_amount_at_a_cutoff_that_is_given():
    shown = show(Y, P, amount=AMOUNTS, payoff_per_amount={"fn": -0.1, "tn": 0.1}, threshold=0.5)
    assert counts(shown) == counted(Y, P >= 0.5)
    assert profit(shown) == f"{(AMOUNTS * np.where(Y, -0.1, 0.1))[P < 0.5].sum():,.0f}"


def test_a_study_or_a_result_shows_its_own_rule_and_money():
    study = Study.from_predictions(Y, {"squared": P**2, "plain": P})
    result = study.with_model("plain").evaluate(threshold=0.3, payoff=PAYOFF)
    for given in (result, result.study, result.study.tiers(), result.study.compare()):
        shown = show(given)
        assert re.findall("<option>(.*?)<", page_of(shown)) == ["plain", "squared"]
        assert counts(shown) == counted(Y, P >= 0.3)
        assert profit(shown) == f"{np.where(Y, 90, -10)[P >= 0.3].sum():,}"
    assert counts(show(result, threshold=0.6)) == counted(Y, P >= 0.6)
    assert counts(show(study)) == counts(show(Y, P**2))


def test_a_policy_is_shown_as_it_was_found():
    result = Study.read(LOANS).policy(payoff={"tp": 30, "fp": -30}, review=REVIEW)
    cutoffs = result.policy.cutoffs
    flagged, passed = cutoffs.threshold <= P, cutoffs.review_threshold > P
    assert (~flagged & ~passed).any()
    assert counts(show(result)) == [*counted(Y, flagged)[:2], *counted(Y, passed)[:2]]
    assert f"review {(~flagged & ~passed).sum()} " in repr(show(result)).lower()


def test_a_limit_that_another_model_cannot_meet_leaves_it_at_the_same_volume():
    study = Study.from_predictions(Y, {"good": P, "poor": P[::-1]})
    result = study.evaluate(require=["precision>=0.6", "recall>=0.6"])
    with warnings.catch_warnings(action="ignore"):
        shown = show(result, payoff=PAYOFF)
    assert sum(counts(shown, 1)[:2]) == sum(counts(shown, 0)[:2])


@pytest.mark.parametrize("extra", [{"label": "default"}, {"y_score": P}])
def test_a_study_is_not_read_again(extra):
    for given in (Study.read(FRAME), Study.read(FRAME).evaluate()):
        with pytest.raises(InputError, match=f"^.*read already. Give {next(iter(extra))}=.*$"):
            show(given, **extra)


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """The study that a visitor finds in the app that `open` starts, here run in this process."""

    def start(_command, env, **_):
        monkeypatch.setenv(OPEN_VARIABLE, env[OPEN_VARIABLE])
        return Mock()

    def study_in_app(shown):
        with monkeypatch.context() as patch:
            patch.setattr(tempfile, "tempdir", str(tmp_path))
            patch.setattr(subprocess, "Popen", start)
            patch.setattr(RunningApp, "_tidy_when_ended", lambda _: None)
            shown.open()
        return Visitor().study

    return study_in_app


def test_the_app_is_given_the_frame_as_it_was_shown(opened):
    frame = pd.DataFrame(
        {
            "default": pd.array([None, *Y[1:].astype(bool)], "boolean"),
            "pd": P.astype("float32"),
            "grade": pd.Categorical.from_codes(np.arange(400) % 3, ["low", "mid", "high"]),
            "day": pd.date_range("2026-01-01", periods=400, tz="Asia/Tokyo"),
            7: [1, "a"] * 200,
        },
        index=pd.Index(range(400), name="id"),
    )
    before, shown = read_predictions(frame), show(frame)
    frame.iloc[:, 1] = np.float32(0)
    after = opened(shown).predictions
    assert after.roles == before.roles
    for name in ("id", "default", "pd", "grade", "7"):
        assert after.table.column(name).data.equals(before.table.column(name).data)
    assert np.array_equal(after.table.column("day").dates, before.table.column("day").dates)


@pytest.mark.parametrize("given", ["arrays", "frame", "path", "study", "result", "policy"])
def test_the_app_opens_on_the_same_data_rule_and_money(opened, tmp_path, given):
    path = tmp_path / "loans.csv"  # whose amounts, such as 1,250, rest on the file's decimal mark
    rows = LOANS.assign(amount=AMOUNTS / 1000 + 1)
    rows.to_csv(path, sep=";", decimal=",", float_format="%.3f", index=False)
    money = {"payoff": {"fp": -30}, "payoff_per_amount": {"tp": 20}}
    study = Study.read(path)
    result = study.evaluate(**money)
    if given == "policy":
        result = study.policy(by="channel", review=REVIEW, **money)
    shown = {
        "arrays": lambda: show(Y, P, amount=rows["amount"], **money),
        "frame": lambda: show(rows, **money),
        "path": lambda: show(path, **money),
        "study": lambda: show(study, **money),
    }.get(given, lambda: show(result))()
    wanted, found = result.adopted.evaluate() if given == "policy" else result, opened(shown)
    assert (found.plan.policy, found.payoff) == (wanted.policy, wanted.study.payoff)
    assert found.point.counts == wanted.point.counts
    assert found.evaluate().profit.value == pytest.approx(wanted.profit.value)


@pytest.mark.parametrize("threshold", [-np.inf, np.inf])
def test_the_app_opens_on_a_cutoff_at_either_end(opened, threshold):
    assert opened(show(FRAME, threshold=threshold)).plan.threshold == threshold


def test_show_imports_no_streamlit():
    code = (
        "import sys; from cutoff_app import show;"
        "show(y_true=[0, 1] * 20, y_score=[0.1, 0.9] * 20)._repr_html_();"
        "print({'streamlit', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=ROOT) == "set()\n"
