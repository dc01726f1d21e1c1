import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from metrics_core import InputError, Roles, Score, Study, read_predictions
from metrics_core.intake import Source

RANDOM = np.random.default_rng(3)
N = 240
Y = RANDOM.integers(0, 2, N)
SCORES = {
    name: (1 / (1 + np.exp(0.5 - Y - noise * RANDOM.normal(size=N)))).round(5)
    for name, noise in {"forest": 1, "run_0": 0.5, "run_1": 2, "focal_loss": 0.8, "net": 9}.items()
}
NAMES = [f"prob ({name})" for name in SCORES]
PATIENT, FRAME = 300 + np.arange(N) // 6, np.arange(N) % 6


def frames(change=lambda frame, _: frame, outcome="y_true", **shared):
    return {
        name: change(pd.DataFrame(shared | {outcome: Y, "prob": scores}), place)
        for place, (name, scores) in enumerate(SCORES.items())
    }


def sources(found):
    return [Source(f"{name}.csv", one.to_csv(index=False).encode()) for name, one in found.items()]


def shuffled(frame, place):
    return frame.sample(frac=1, random_state=place) if place else frame


def shuffled_within_ids(frame, place):
    return shuffled(frame, place).sort_values("patient_id", kind="stable")


def numbered_afresh(frame, place):
    return shuffled(frame, place).reset_index(drop=True).reset_index()


def own_folds(frame, place):
    return shuffled(frame.assign(fold=np.random.default_rng(place).integers(0, 5, N)), place)


def padded(frame, place):
    return shuffled(frame.astype({"patient_id": str}), place).replace(
        r"^3", "003" if place else "3", regex=True
    )


def respelled(frame, place):
    return frame.rename(columns={"y_true": "Y_True"}).astype({"Y_True": bool}) if place else frame


BY_FRAME = {"patient_id": PATIENT, "frame": FRAME}
KINDS = {
    "ids in step": frames(patient_id=PATIENT),
    "a few ids": frames(shuffled, patient_id=np.arange(N) // 30, frame=np.arange(N) % 30),
    "another order": frames(shuffled, **BY_FRAME),
    "another order within ids": frames(shuffled_within_ids, **BY_FRAME),
    "numbered afresh": frames(numbered_afresh, **BY_FRAME),
    "leading zeros": frames(padded, **BY_FRAME),
    "two more columns": frames(shuffled, patient_id=PATIENT, eye=FRAME % 2, visit=FRAME // 2),
    "folds of their own": frames(own_folds, fold=0, patient_id=PATIENT, repeat=FRAME),
    "unique ids": frames(shuffled, patient_id=np.arange(N) + 500),
    "no id": frames(),
    "no id, and a plain name": frames(outcome="label"),
    "no id, and another spelling": frames(respelled),
}


@pytest.mark.parametrize("kind", KINDS)
def test_five_files_are_five_models_on_the_same_rows(kind):
    files = sources(KINDS[kind])
    found = read_predictions(*files)
    assert found.roles.id == ("" if kind.startswith("no id") else "patient_id")
    for read in (found, read_predictions(*files, roles=found.roles)):
        assert sorted(read.data.models) == sorted(NAMES)
        assert read.data.outcome.tolist() == Y.tolist()
        for name, scores in zip(NAMES, SCORES.values(), strict=True):
            assert read.data.models[name].scores == approx(scores)


def test_each_file_may_lack_a_few_rows():
    def lacking(frame, place):
        return shuffled(frame, place).drop(index=range(place, N, 40))

    found = read_predictions(*sources(frames(lacking, **BY_FRAME)))
    assert len(found.table) == N
    for place, (name, scores) in enumerate(zip(NAMES, SCORES.values(), strict=True)):
        kept = np.arange(N) % 40 != place
        assert found.data.sweep(name).roc_auc == approx(roc_auc_score(Y[kept], scores[kept]))


@pytest.mark.parametrize(("shared", "found"), [({"id": np.arange(N)}, "id"), ({}, "")])
def test_a_few_sites_are_not_taken_for_the_cases(shared, found):
    files = sources(frames(site_id=np.arange(N) % 3, **shared))
    assert read_predictions(*files).roles.id == found


def flipped(frame, place):
    return frame.assign(y_true=np.where(np.arange(N) < 2 * (place == 3), 1 - Y, Y))


@pytest.mark.parametrize(
    ("files", "says"),
    [
        (frames(shuffled, patient_id=PATIENT), "repeats .* tells an id’s rows apart"),
        (frames(flipped, **BY_FRAME), "“focal_loss.csv” disagree about “y_true” on 2 rows"),
        (frames(shuffled_within_ids, patient_id=PATIENT), "not in the same order"),
        (frames(shuffled, outcome="label"), "disagree about “label” .* same order"),
        (frames(lambda frame, place: frame[place:]), "240 rows .* 239, and they share no id"),
    ],
)
def test_files_that_disagree_are_refused_with_the_cause(files, says):
    with pytest.raises(InputError, match=says):
        read_predictions(*sources(files), yes=True)


def test_the_files_own_name_for_the_score_means_each_of_them():
    files = sources(KINDS["another order"])
    assert [*read_predictions(*files, roles=Roles(scores=("prob",))).data.models] == NAMES
    stored = Roles(scores=(*map(Score, NAMES[:4]), Score("prob")))
    assert read_predictions(*files, roles=stored).data.models["prob"].scores == approx(
        SCORES["net"]
    )


def test_files_of_one_name_go_by_their_folders(tmp_path, cutoff):
    paths = [tmp_path / name / "test.csv" for name in SCORES]
    for path, frame in zip(paths, KINDS["another order"].values(), strict=True):
        path.parent.mkdir()
        frame.to_csv(path, index=False)
    printed = cutoff("compare", paths[0], *(f"--join={path}" for path in paths[1:]), "--json").json
    assert printed == Study.read(paths[0], join=paths[1:]).compare().to_dict()
    aucs = {one["score"]: one["ranking"]["roc_auc"] for one in printed["models"]}
    assert aucs == approx({f"prob ({n}/test)": roc_auc_score(Y, s) for n, s in SCORES.items()})
