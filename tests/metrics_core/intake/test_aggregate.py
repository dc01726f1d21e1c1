import os
import shutil
import sys

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

from metrics_core import InputError, Sweep, count_by_score
from metrics_core.intake import count_files, matching_files
from tests.support import Rows, calibrated

GRID = np.array([float(f"{n}e-2") for n in range(-20, 102)])


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql", reason="needs PySpark: pip install '.[spark]'")
    if not shutil.which("java"):
        pytest.skip("needs Java: apt-get install default-jre-headless")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
    }
    session = sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(params=["duckdb", "polars", "spark"])
def read(request):
    if request.param == "spark":
        return request.getfixturevalue("spark").read.parquet
    return duckdb.read_parquet if request.param == "duckdb" else pl.scan_parquet


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_every_cutoff_on_the_grid_has_exact_counts(read, dtype, tmp_path):
    on = GRID.astype(dtype)
    awkward = [on, np.nextafter(on, dtype(-9)), np.nextafter(on, dtype(9))]
    s = np.concatenate([*awkward, calibrated(0, 3000)[1].astype(dtype)])
    y = np.arange(len(s)) % 3 == 0
    frame = pd.DataFrame(
        {"the outcome": [*y, True, False], "s": np.append(s, np.array([np.nan, np.inf], dtype))}
    )
    frame.assign(g=np.resize(["a", None], len(frame))).to_parquet(tmp_path / "rows.parquet")

    counts = count_by_score(
        read(str(tmp_path / "rows.parquet")), "the outcome", "s", segments=["g"], decimals=2
    )
    assert counts["cutoff_case_count"].sum() == len(frame)
    for odd in (np.isnan, np.isposinf):
        assert counts.loc[odd(counts["s"]), "cutoff_case_count"].sum() == 1
    known = counts[np.isfinite(counts["s"])]
    sweep = Sweep.from_predictions(
        known["the outcome"].astype(bool), known["s"], sample_count=known["cutoff_case_count"]
    )
    for cutoff in GRID:
        flagged = s >= dtype(cutoff)
        assert (sweep.at(cutoff).tp, sweep.at(cutoff).fp) == (
            (flagged & y).sum(),
            (flagged & ~y).sum(),
        )


def test_a_glob_of_csv_files_opens_like_any_other(cutoff, tmp_path):
    y, p = calibrated(0, 2000)
    frame = pd.DataFrame(
        {"bad": np.where(y, "yes", "no"), "pd": p, "zone": np.resize(["01", "=x", "NA"], 2000)}
    )
    frame[:900].to_csv(tmp_path / "part-1.csv", index=False)
    frame[900:].to_csv(tmp_path / "part-2.csv", index=False)
    roles = ["--label", "bad", "--score", "pd", "--segment", "zone"]
    assert (
        cutoff(
            "aggregate", tmp_path / "part-*.csv", *roles, "--decimals", 2, "-o", tmp_path / "c.csv"
        ).status
        == 0
    )
    result = cutoff(
        "evaluate", tmp_path / "c.csv", "--threshold", 0.29, "--segment", "zone", "--json"
    ).json
    assert (result["counts"]["tp"], sum(result["counts"].values())) == (y[p >= 0.29].sum(), 2000)
    assert {"01", "NA"} < {segment["value"] for segment in result["segments"]}
    assert "aggregated" in [finding["code"] for finding in result["findings"]]


@pytest.mark.parametrize("kind", ["parquet", "csv"])
@pytest.mark.parametrize("pattern", ["", "/*", "/**/*.*"])
def test_a_partitioned_folder_whose_names_have_dots(kind, pattern, tmp_path):
    root = tmp_path / "_run's.v1"
    frame = pd.DataFrame({"is.bad": [1, 0, 0], ".pred_1": [0.9, 0.2, 0.2]})
    for folder in ("zone.id=01", "zone.id=02", "zone.id=02/.ipynb_checkpoints", "_temporary/0"):
        (root / folder).mkdir(parents=True)
        getattr(frame, f"to_{kind}")(root / folder / f"part.0.{kind}", index=False)
    (root / "_SUCCESS").touch()
    files = matching_files(f"{root}{pattern}")
    counts, _ = count_files(files, "is.bad", ".pred_1", segments=["zone.id"])
    assert counts.iloc[:, 1:].to_numpy().tolist() == [
        [0.2, "01", 2],
        [0.2, "02", 2],
        [0.9, "01", 1],
        [0.9, "02", 1],
    ]


def test_messages(tmp_path, monkeypatch):
    file = tmp_path / "rows.csv"
    file.write_text("y,s\n1,0.4\n0,NA\n0,high\n")
    with pytest.raises(InputError, match="no column “score”"):
        count_files([file], "y", "score")
    with pytest.raises(InputError, match="high"):
        count_files([file], "y", "s")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(InputError, match="pip install"):
        count_files([file], "y", "s")


def in_parts(name, *values, sizes=(2500, 600, 400, 100)):
    """In order of part, so that the first block read holds only the first. Each part has its
    own event rate, so no two choices of parts give the same counts."""
    part = np.repeat(range(len(values)), sizes[: len(values)])
    random = np.random.default_rng(0)
    p = random.random(len(part)).round(2)
    y = (random.random(len(part)) < p / (1 + part)).astype(int)
    return pd.DataFrame({"y": y, "p": p, name: np.array(values, dtype=object)[part]}), part


def cells(frame, rows):
    return Rows(frame["y"][rows].to_numpy(), frame["p"][rows].to_numpy()).cells(0.4)


def evaluated(cutoff, file):
    """The counts of the rows that choose, and of those that prove."""
    result = cutoff("evaluate", file, "--threshold", 0.4, "--json", "--yes").json
    parts = result, result.get("holdout")
    return [one and [one["counts"][cell] for cell in ("tp", "fp", "fn", "tn")] for one in parts]


@pytest.mark.parametrize("kind", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("name", "values", "choose", "prove"),
    [
        ("split", ["train", "test"], [1], []),
        ("my.stage", ["Train", "valid", "test"], [1], [2]),
        ("sample", ["train", "test", "oot"], [1], [2]),
        ("is_train", [True, False], [1], []),
        ("is_train", [1, 0], [1], []),
        ("split", ["train"], [0], []),
        ("split", ["train", "valid", "test", "tset"], [1], [2]),
        ("stage", ["train", "test", None, "x"], [1], []),
        ("stage", [None, "train", "test"], [2], []),
        ("split", ["train", None], [1], []),
        ("split", ["train", "test", "prod"], [1, 2], []),
        ("travel", ["train", "car", "bus"], [0, 1, 2], []),
    ],
)
def test_the_counts_have_the_files_parts(cutoff, tmp_path, kind, name, values, choose, prove):
    frame, part = in_parts(name, *values)
    file, counts = tmp_path / f"rows.{kind}", tmp_path / "counts.csv"
    getattr(frame, f"to_{kind}")(file, index=False)
    result = cutoff("aggregate", file, "--label", "y", "--score", "p", "-o", counts)
    assert (result.status == 2, "--segment split" in result.err) == ("prod" in values,) * 2
    result = cutoff("aggregate", file, "--label", "y", "--score", "p", "-o", counts, "--yes")
    expected = [cells(frame, np.isin(part, one)) if one else None for one in (choose, prove)]
    assert evaluated(cutoff, counts) == evaluated(cutoff, file) == expected
    assert pd.read_csv(counts)["cutoff_case_count"].sum() == np.isin(part, choose + prove).sum()
    is_left_out = "train" in f"{name} {values}".lower() and len(choose + prove) < len(values)
    assert (" training rows, where" in " ".join(result.out.split())) == is_left_out


@pytest.mark.parametrize(
    ("values", "choose", "prove"),
    [(["train", "test"], [0, 1], []), (["train", "valid", "test"], [0, 1], [2])],
)
def test_training_rows_join_those_that_choose_if_asked(cutoff, tmp_path, values, choose, prove):
    frame, part = in_parts("split", *values)
    frame.to_csv(file := tmp_path / "rows.csv", index=False)
    flags = "--label", "y", "--score", "p", "--all-rows", "-o", tmp_path / "counts.csv"
    assert "Training rows are counted" in cutoff("aggregate", file, *flags).out
    expected = [cells(frame, np.isin(part, one)) if one else None for one in (choose, prove)]
    assert evaluated(cutoff, tmp_path / "counts.csv") == expected


@pytest.mark.filterwarnings("ignore:.*(t|T)raining rows")
def test_a_frame_loses_its_training_rows_unless_they_are_wanted(read, tmp_path):
    frame, _ = in_parts("split", "train", "test")
    frame.assign(run="a").to_parquet(tmp_path / "rows.parquet")
    rows = read(str(tmp_path / "rows.parquet"))
    for options, cases in (({}, 600), ({"all_rows": True}, 3100), ({"segments": ["split"]}, 3100)):
        counts = count_by_score(rows, "y", "p", **options)
        assert counts["cutoff_case_count"].sum() == cases
        assert not counts.duplicated(["y", "p", *options.get("segments", [])]).any()


def test_training_rows_are_counted_if_they_alone_have_outcomes(cutoff, tmp_path):
    frame, part = in_parts("split", "train", "test")
    frame.assign(y=frame["y"].where(part == 0)).to_csv(tmp_path / "rows.csv", index=False)
    flags = "--label", "y", "--score", "p", "-o", tmp_path / "counts.csv"
    assert "Training rows are counted" in cutoff("aggregate", tmp_path / "rows.csv", *flags).out
    assert evaluated(cutoff, tmp_path / "counts.csv") == [cells(frame, part == 0), None]


def test_a_split_in_doubt_is_named_and_can_be_kept(tmp_path):
    in_parts("split", "A", "B")[0].to_csv(file := tmp_path / "rows.csv", index=False)
    with pytest.raises(InputError, match="segments='split'"):
        count_files([file], "y", "p")
    counts, (note,) = count_files([file], "y", "p", yes=True)
    assert "“split” may mark training and test rows" in note
    assert (counts["cutoff_case_count"].sum(), counts.duplicated(["y", "p"]).any()) == (3100, False)
    counts, notes = count_files([file], "y", "p", segments=["split"])
    assert (counts.groupby("split")["cutoff_case_count"].sum().tolist(), notes) == ([2500, 600], [])
