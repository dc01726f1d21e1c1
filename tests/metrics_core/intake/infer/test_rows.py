"""Which rows choose and prove, and models stacked in rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from metrics_core import InputError, Roles, Score, read_predictions
from metrics_core.base import UnsureError
from metrics_core.intake import (
    IN_HOLDOUT_FILE,
    Condition,
    Source,
    predictions_from,
    read_by_roles,
    read_tables,
    with_holdout_rows,
)
from tests.support import Rows, calibrated, csv_source

N = 120
Y, P = calibrated(5, N, 2, 3)
P = P.round(3)
OTHER = (P / 2 + Y / 4).round(3)
ROWS, IDS = np.arange(N), np.arange(N) * 3 + 500
THIRD = ROWS // 40
SHUFFLE = np.random.default_rng(1).permutation(2 * N)


def table_of(**columns):
    return read_tables([csv_source(**columns)], None, None)


def read(roles=None, **columns):
    """Also holds every reading to its laws: settled roles repeat it, and no row goes uncounted."""
    table = table_of(**columns)
    predictions = predictions_from(table, roles or Roles())
    again = predictions_from(table, predictions.roles)
    assert (again.roles, again.doubts) == (predictions.roles, ())
    for model in predictions.data.models:
        assert parts(again, model) == parts(predictions, model)
        row_counts = predictions.row_counts(model)
        assert row_counts.read == len(table) == row_counts.used + len(predictions.left_out(model))
    return predictions


def parts(predictions, model="p"):
    both = predictions.data, predictions.holdout
    return tuple(np.flatnonzero(one.used(model)).tolist() if one else None for one in both)


def thirds(*which):
    return None if which == () else ROWS[np.isin(THIRD, which)].tolist()


def codes(predictions):
    return [f.code for f in predictions.findings_for(predictions.roles.scores[0].column)]


@pytest.mark.parametrize(
    ("name", "values", "choose", "prove"),
    [
        ("stage", ["TRAIN", "Val", "Test"], [1], [2]),
        ("Partition", ["1_Training", "3_Validation", "2_Testing"], [1], [2]),
        ("x", ["training set", "calibration", "Hold-out"], [1], [2]),
        ("sample", ["train", "test", "out of time"], [1], [2]),
        ("sample", ["dev", "dev", "OOT"], [0, 1], [2]),
        ("set", ["valid", "test", "oot"], [0], [1, 2]),
        ("set", ["train_val", "test", "test"], [1, 2], []),
        ("set", ["train", "calib", "valid"], [1, 2], []),
        ("区分", ["学習", "検証", "テスト"], [1], [2]),
        ("conjunto", ["entrenamiento", "validación", "prueba"], [1], [2]),
        ("usedForTraining", ["yes", "no", "no"], [1, 2], []),
        ("train", [True, True, False], [2], []),
    ],
)
def test_a_split_is_recognised(name, values, choose, prove):
    predictions = read(y=Y, p=P, **{name: np.array(values)[THIRD]})
    assert parts(predictions) == (thirds(*choose), thirds(*prove))
    assert predictions.doubts == ()
    assert ("training_rows_left_out" in codes(predictions)) == (len(choose + prove) < 3)
    assert "rows_left_out" not in codes(predictions)
    rows = thirds(*choose)
    assert list(predictions.data.sweep("p").at(0.4).counts) == Rows(Y[rows], P[rows]).cells(0.4)
    assert predictions.data.volumes("p").total == len(rows)
    assert np.flatnonzero(predictions.data.scored("p")).tolist() == rows


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("travel", ["train", "car", "bus"]),
        ("arm", ["test", "control", "control"]),
        ("licence", ["valid", "expired", "none"]),
        ("fold", [0, 1, 2]),
        ("safety_training", [1, 0, 0]),
        ("tr", [1, 0, 0]),
    ],
)
def test_what_only_resembles_a_split(name, values):
    predictions = read(y=Y, p=P, **{name: np.array(values)[THIRD]})
    assert (parts(predictions), codes(predictions)) == ((ROWS.tolist(), None), [])


@pytest.mark.parametrize(
    ("name", "values"),
    [("split", ["A", "B", "B"]), ("is_test", [0, 1, 1]), ("use", ["train", "test", "spare"])],
)
def test_an_unclear_split_is_asked_and_every_answer_settles_it(name, values):
    columns = {"y": Y, "p": P, name: np.array(values)[THIRD]}
    (doubt,) = read(**columns).doubts
    assert (doubt.subject, doubt.column) == ("split", name)
    answers = [read(Roles().with_answer(one), **columns) for one in doubt.candidates]
    assert not any(answer.doubts for answer in answers)
    assert {len(parts(answer)[0]) for answer in answers} >= {N, 40}


SPLIT = {"y": Y, "p": P, "split": np.array(["train", "valid", "test"])[THIRD]}


@pytest.mark.parametrize(
    ("roles", "choose", "prove"),
    [
        (Roles(all_rows=True), [0, 1], [2]),
        (Roles(all_rows=True, prove_on=()), [0, 1, 2], []),
        (Roles(split=""), [0, 1, 2], []),
        (Roles(prove_on=()), [1, 2], []),
        (Roles(where=("split=test",)), [2], []),
        (Roles(where=("SPLIT=train",)), [0], []),
        (Roles(where=("split!=train",)), [1], [2]),
        (Roles(prove_on=("split=valid",)), [2], [1]),
        (Roles(all_rows=True, prove_on=("split=test",)), [0, 1], [2]),
    ],
)
def test_the_user_overrules_the_split(roles, choose, prove):
    predictions = read(roles, **SPLIT)
    assert parts(predictions) == (thirds(*choose), thirds(*prove))
    assert ("training_rows_used" in codes(predictions)) == (0 in choose and roles.split is None)


def test_parts_without_outcomes():
    assert parts(read(**SPLIT | {"y": np.where(THIRD == 2, "", Y)})) == (thirds(1), None)
    contest = read(**SPLIT | {"y": np.where(THIRD > 0, "", Y)})
    assert (parts(contest), "training_rows_used" in codes(contest)) == ((thirds(0), None), True)


@pytest.mark.parametrize(
    ("roles", "asks", "says"),
    [
        (Roles(where=("split=tset",)), "where", "“train”, “valid”, “test”"),
        (Roles(where=("splat=test",)), "where", "no column"),
        (Roles(prove_on=("p>=0",)), "all_rows", "Only training rows"),
        (Roles(prove_on=("p>=0",), all_rows=True), "prove_on", "Every row"),
        (Roles("y", prove_on=("y=1", "split=test")), "prove_on", "both outcomes"),
        (Roles(date="split"), "date", "should hold dates"),
    ],
)
def test_rows_that_cannot_serve(roles, asks, says):
    with pytest.raises(InputError, match=says) as caught:
        read(roles, **SPLIT)
    assert caught.value.asks == asks or f"{asks}=" in str(caught.value)


def test_a_filter_on_a_blank_column_says_that_it_is_blank():
    with pytest.raises(InputError, match="“product” is blank on all or nearly all rows"):
        read(Roles(where=("product=card",)), y=Y, p=P, product=[""] * N)


def test_a_mistyped_value_is_reported_and_a_faulty_row_left_out_does_no_harm():
    weight = np.where(THIRD == 0, "heavy", "2")
    predictions = read(Roles(where=("split!=tset",), weight="w"), **SPLIT, w=weight)
    assert "filter_unmatched" in codes(predictions)
    assert predictions.data.sweep("p").total == 80


DAYS = pd.date_range("2026-01-01", periods=N)
BOOK = {
    "born": (DAYS - pd.Timedelta(days=9999)).strftime("%Y-%m-%d"),
    "opened": DAYS.strftime("%d.%m.%Y"),
    "product": np.resize(["card", "card", "loan"], N),
    "default": np.where(ROWS % 10 == 0, "open", Y),
    "p": P,
}


def test_proof_from_a_date_and_what_a_later_file_keeps():
    where = ("product=card", "default!=open", "opened>=2026-01-05")
    predictions = read(Roles(where=where, prove_on=("opened>=2026-04-01",)), **BOOK)
    inside = (ROWS % 3 < 2) & (ROWS % 10 > 0) & (ROWS >= 4)
    choose, prove = (ROWS[inside & side].tolist() for side in (ROWS < 90, ROWS >= 90))
    swapped = predictions_from(predictions.table, predictions.roles.swapped())
    assert parts(predictions) == parts(swapped) == (choose, prove)
    assert swapped.holdout.sweep("p").positives == (1 - Y[prove]).sum()
    assert predictions.population.sweep("p").total == inside.sum()
    use, roles = predictions.row_use("p"), predictions.roles
    assert (use.held_out, use.where) == (len(prove), roles.where)
    assert (use.by_date, roles.date) == (True, "opened")
    assert roles.population_filters == (Condition.parse("product=card"),)

    kept = replace(roles, where=roles.population_filters + roles.outcome_filters, prove_on=())
    later = read_by_roles(table_of(**BOOK), kept)
    assert later.row_counts("p").left_out == {"does not meet the filter": 40, "outcome unknown": 8}
    bare = read_by_roles(table_of(default=Y, p=P), kept)
    assert (bare.row_counts("p").used, codes(bare)) == (N, ["filter_unmatched"])


def test_an_ambiguous_date_raises_nothing_until_it_is_used():
    assert read(y=Y, p=P, day=np.resize(["01/02/2026", "03/02/2026", "04/02/2026"], N)).roles.date


def test_a_later_file_proves():
    text = pd.DataFrame({"P": OTHER, "y": Y}).to_csv(sep=";", decimal=",", index=False)
    later = read_tables([Source("later.csv", text.encode())], None, None)
    table = with_holdout_rows(table_of(id=IDS, y=Y, p=P), later)
    predictions = predictions_from(table, Roles(prove_on=(IN_HOLDOUT_FILE,)))
    for data, scores in ((predictions.data, P), (predictions.holdout, OTHER)):
        assert list(data.sweep("p").at(0.4).counts) == Rows(Y, scores).cells(0.4)
    assert (predictions.row_use("p").by_file, codes(predictions)) == (True, [])
    assert predictions.roles.segments == ()


def stacked(name="model", values=("zeta", "alpha"), order=slice(None), **more):
    columns = {name: np.repeat(values, N), "y": np.tile(Y, 2), "p": np.append(P, OTHER)} | more
    return {key: np.asarray(cells)[order] for key, cells in columns.items()}


def cases(predictions):
    """Each case's outcome and its scores under every model, in a fixed order."""
    data = predictions.data
    rows = np.logical_and.reduce([data.used(model) for model in data.models])
    scores = (model.scores[rows] for model in data.models.values())
    return sorted(zip(data.outcome[rows], *scores, strict=True))


WIDE = sorted(zip(Y, P, OTHER, strict=True))
TURNS = np.arange(2 * N).reshape(2, N).T.ravel()
IN_FILE_ORDER = np.append(0, SHUFFLE[SHUFFLE > 0])


@pytest.mark.parametrize(
    ("columns", "models"),
    [
        (stacked(), ["zeta", "alpha"]),
        (stacked("Verfahren", order=TURNS), ["zeta", "alpha"]),
        (stacked("run", index=np.arange(2 * N)), ["zeta", "alpha"]),
        (stacked("lr", (0.1, 0.01), IN_FILE_ORDER, id=np.tile(IDS, 2)), ["lr=0.1", "lr=0.01"]),
        (stacked("penalty", ("None", "l2"), id=np.tile(IDS, 2)), ["None", "l2"]),
        (stacked("x", order=IN_FILE_ORDER, who=[f"c{i}" for i in IDS] * 2), ["zeta", "alpha"]),
        (stacked(values=("p", "q"), depth=np.repeat([3, 9], N)), ["model=p", "q"]),
    ],
)
def test_models_in_rows_become_models(columns, models):
    predictions = read(**columns)
    assert (list(predictions.data.models), codes(predictions)) == (models, ["models_in_rows"])
    assert cases(predictions) == WIDE
    assert predictions.row_counts(models[1]).left_out == {"another model’s row": N}


def test_stacked_models_with_a_split_and_missing_cases():
    columns = stacked(order=slice(0, -5), id=np.tile(IDS, 2), split=np.tile(SPLIT["split"], 2))
    predictions = read(**columns)
    assert parts(predictions, "zeta") == (thirds(1), thirds(2))
    assert parts(predictions, "alpha") == (thirds(1), thirds(2)[:-5])
    assert predictions.holdout.models["alpha"].scores[80:115] == approx(OTHER[80:115])


def test_a_stacked_model_is_named_filtered_and_applied():
    assert list(read(Roles(scores=(Score("p"),)), **stacked()).data.models) == ["zeta", "alpha"]
    assert list(read(Roles(where=("model=alpha",)), **stacked()).data.models) == ["p"]
    predictions = read(Roles(scores=(Score("alpha", "lower"),)), **stacked())
    assert cases(predictions) == sorted(zip(Y, OTHER, strict=True))
    (score,) = predictions.roles.scores
    assert score.direction == "lower"
    applying = Roles("", scores=(score,), model_column="model")
    plain = read_by_roles(table_of(p=P), applying)
    assert (plain.data.models["alpha"].scores == P).all()
    again = read_by_roles(table_of(**stacked()), applying).data.models["alpha"].scores
    assert (np.isnan(again[:N]).all(), again[N:].tolist()) == (True, OTHER.tolist())
    with pytest.raises(InputError, match="“zeta”, “alpha”"):
        read(Roles(scores=(Score("beta"),)), **stacked())


@pytest.mark.parametrize(
    "columns",
    [
        stacked("fold", (0, 1), y=np.append(Y, Y[::-1]), index=np.tile(ROWS, 2)),
        stacked("fold", (0, 1), y=np.tile(np.sort(Y), 2)),
        stacked("sex", ("f", "m"), y=np.resize([0, 1, 1], 2 * N)),
        stacked("region", y=np.append(Y, Y[::-1]), id=np.arange(2 * N)),
        stacked(order=SHUFFLE, values=("Golf", "Polo"), y=np.append(Y, Y[::-1])),
    ],
)
def test_parts_that_hold_different_cases_are_one_model(columns):
    predictions = read(**columns)
    assert (predictions.row_counts("p").used, predictions.doubts) == (2 * N, ())


@pytest.mark.parametrize(
    ("name", "ids"), [("disease", {"id": np.tile(IDS, 2)}), ("task", {}), ("algorithm", {})]
)
def test_stacked_tasks_get_a_question_and_a_filter(name, ids):
    columns = stacked(name, y=np.append(Y, Y[::-1]), **ids)
    (doubt,) = read(**columns).doubts
    assert name in doubt.why
    answers = {one.title: read(Roles().with_answer(one), **columns) for one in doubt.candidates}
    assert not any(d.subject == "models" for one in answers.values() for d in one.doubts)
    assert parts(answers["Only “zeta”"]) == (ROWS.tolist(), None)


def test_tasks_named_as_models_are_refused():
    columns = stacked(y=np.append(Y, Y[::-1]), id=np.tile(IDS, 2))
    with pytest.raises(UnsureError, match="different tasks"):
        read(Roles(model_column="model"), **columns)


def test_tasks_are_refused_where_the_first_part_has_no_outcomes():
    columns = {"model": np.repeat(["a", "b", "c"], N), "id": np.tile(IDS, 3), "p": np.tile(P, 3)}
    with pytest.raises(UnsureError, match="different tasks"):
        read(Roles(model_column="model"), y=[*[""] * N, *Y, *Y[::-1]], **columns)


def test_repeated_runs_of_stacked_models_are_not_pooled_in_silence():
    columns = {key: np.tile(cells, 2) for key, cells in stacked(id=np.tile(IDS, 2)).items()}
    predictions = read(**columns, seed=np.repeat([1, 2], 2 * N))
    assert [doubt.column for doubt in predictions.doubts] == ["seed"]


def test_a_large_shuffled_stack_is_seen_beyond_the_sample():
    y, p = calibrated(1, 6000)
    frame = pd.DataFrame({"id": range(6000), "y": y, "p": p})
    both = pd.concat([frame.assign(k=5), frame.assign(k=9, p=p**2)]).sample(frac=1, random_state=0)
    models = read_predictions(both).data.models
    assert np.array_equal(models["k=5"].scores ** 2, models["k=9"].scores, equal_nan=True)


def with_strays(values, *strays):
    """Thirds of the rows, in which every tenth row has one of the strays instead."""
    column = np.array(values, dtype=object)[THIRD]
    column[STRAY] = np.resize(strays, STRAY.sum())
    return column


def known(*which):
    return ROWS[np.isin(THIRD, which) & ~STRAY].tolist() or None


STRAY = ROWS % 10 == 0
THREE = ["train", "valid", "test"]
NO_PART = "in no known part of the split"


@pytest.mark.parametrize(
    ("name", "values", "strays", "choose", "prove"),
    [
        ("split", ["train", "test", "test"], [""], [1, 2], []),
        ("split", THREE, ["", "N/A"], [1], [2]),
        ("split", THREE, ["tset"], [1], [2]),
        ("stage", ["train", "test", "test"], ["tset", "trian", "tets", "x", ""], [1, 2], []),
        ("stage", ["valid", "valid", "test"], ["vaild"], [0, 1], [2]),
        ("is_train", ["yes", "no", "no"], ["", "yse"], [1, 2], []),
    ],
)
def test_rows_of_no_known_part_are_left_out_and_counted(name, values, strays, choose, prove):
    predictions = read(y=Y, p=P, **{name: with_strays(values, *strays)})
    assert (parts(predictions), predictions.doubts) == ((known(*choose), known(*prove)), ())
    assert predictions.row_counts("p").left_out[NO_PART] == 12
    rows = predictions.left_out("p")
    assert rows.index[rows["left out because"] == NO_PART].tolist() == (ROWS[STRAY] + 2).tolist()
    (finding,) = (f for f in predictions.findings_for("p") if f.code == "part_unknown")
    assert ("12 rows" in finding.message, "rows_left_out" in codes(predictions)) == (True, False)


def test_many_misspelt_training_rows_are_no_part_of_their_own():
    split = np.repeat(["train", "trian", "test"], [80, 20, 20])
    assert parts(read(y=Y, p=P, split=split)) == (ROWS[100:].tolist(), None)


@pytest.mark.parametrize(
    ("name", "values", "choose", "prove", "is_asked"),
    [
        ("split", ["train", "", ""], [1, 2], [], False),
        ("is_train", ["1", "", ""], [1, 2], [], False),
        ("split", ["train", "other", "other"], [1, 2], [], True),
        ("split", ["train", "test", "prod"], [1, 2], [], True),
        ("split", ["train", "test", "rest"], [1, 2], [], True),
    ],
)
def test_a_real_part_with_no_known_name_is_kept(name, values, choose, prove, is_asked):
    predictions = read(y=Y, p=P, **{name: np.array(values)[THIRD]})
    assert parts(predictions) == (thirds(*choose), thirds(*prove))
    assert bool(predictions.doubts) == is_asked


def test_a_large_unknown_part_is_asked_about_and_the_others_keep_their_jobs():
    split = np.repeat(["train", "valid", "prod", "tset", "test"], [30, 30, 28, 2, 30])
    predictions = read(y=Y, p=P, split=split)
    assert parts(predictions) == (ROWS[30:88].tolist(), ROWS[90:].tolist())
    (doubt,) = predictions.doubts
    assert ("“prod”" in doubt.why, "“tset”" in doubt.why) == (True, False)
    (every,) = (one for one in doubt.candidates if one.title == "Every row")
    assert parts(read(Roles().with_answer(every), y=Y, p=P, split=split)) == (ROWS.tolist(), None)


@pytest.mark.parametrize("settled", [False, True])
def test_a_stray_that_is_named_is_wanted(settled):
    columns = {"y": Y, "p": P, "split": with_strays(THREE, "tset", "")}
    start = read(**columns).roles if settled else Roles()
    misspelt, blank = ROWS[STRAY][::2].tolist(), ROWS[STRAY][1::2].tolist()
    predictions = read(replace(start, prove_on=("split=test,tset",)), **columns)
    assert parts(predictions) == (known(1), sorted(known(2) + misspelt))
    predictions = read(replace(start, where=("split=valid,test,",)), **columns)
    assert parts(predictions) == (sorted(known(1) + blank), known(2))


def test_with_the_training_rows_strays_wait_until_nothing_is_held_out():
    columns = {"y": Y, "p": P, "split": with_strays(THREE, "tset", "")}
    assert parts(read(Roles(all_rows=True), **columns)) == (known(0, 1), known(2))
    assert parts(read(Roles(all_rows=True, prove_on=()), **columns)) == (ROWS.tolist(), None)


def test_later_rows_that_the_split_never_reached_still_prove():
    table = table_of(y=Y, p=P, split=with_strays(["train", "test", "test"], ""))
    both = with_holdout_rows(table, table_of(y=Y, p=OTHER))
    predictions = predictions_from(both, Roles(prove_on=(IN_HOLDOUT_FILE,)))
    assert parts(predictions) == (known(1, 2), (ROWS + N).tolist())


def test_each_stacked_model_has_its_own_account_lines_and_rows():
    scores = np.append(P, OTHER).astype(object)
    scores[[45, N + 50, N + 51]] = "oops", "error", ""
    split = np.tile(with_strays(THREE, ""), 2)
    columns = stacked(id=np.tile(IDS, 2), split=split, p=scores)
    columns["split"][[50, N + 50]] = "valid"
    columns = {name: np.delete(cells, N + 55) for name, cells in columns.items()}
    predictions = read(**columns)
    assert predictions.row_counts("alpha").left_out == {
        "another model’s row": N,
        "training row": 36,
        NO_PART: 11,
        "score is not a number": 1,
        "no score": 1,
        "held out for the proof": 36,
    }
    said = " ".join(finding.message for finding in predictions.findings_for("alpha"))
    assert f"On line {N + 52} the score is “error”" in said
    assert ("36 training rows" in said, "11 rows of no known part" in said) == (True, True)
    assert predictions.row_use("alpha").training == 36
    for model, other in (("alpha", "zeta"), ("zeta", "alpha")):
        rows = predictions.left_out(model)
        is_other = rows["left out because"] == "another model’s row"
        assert (rows["model"] == np.where(is_other, other, model)).all()
        assert rows["p"].tolist() == [str(columns["p"][line - 2]) for line in rows.index]
    shown = predictions.frame("alpha", np.array([61, 62]))
    assert shown.index.tolist() == [N + 62, N + 63]
    assert shown["model"].tolist() == ["alpha"] * 2
    assert shown[["p", "alpha", "zeta"]].astype(float).to_numpy() == approx(
        np.c_[OTHER, OTHER, P][61:63]
    )


def test_stacked_models_that_share_no_case_do_not_lack_each_others_scores():
    columns = stacked(y=np.append(Y, Y[::-1]), id=np.arange(2 * N))
    predictions = read(Roles(model_column="model"), **columns)
    assert predictions.row_counts("alpha").left_out == {"another model’s row": N}


def test_misspellings_do_not_silence_the_question_about_an_unknown_part():
    split = with_strays(["modelling", "valid", "test"], "tset", "vaild")
    assert [doubt.column for doubt in read(y=Y, p=P, split=split).doubts] == ["split"]
