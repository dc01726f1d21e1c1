import io

import numpy as np
import pandas as pd

from tests.support import calibrated, csv_source


def scored(n=3000, **noise):
    random = np.random.default_rng(0)
    risk = random.normal(size=n)
    y = (random.random(n) < 1 / (1 + np.exp(1.5 - 1.5 * risk))).astype(int)
    seen = {name: risk + sd * random.normal(size=n) for name, sd in noise.items()}
    return {"label": y} | {name: 1 / (1 + np.exp(1 - one)) for name, one in seen.items()}


def test_the_winner_leads_and_a_backwards_model_can_be_flipped(visit):
    columns = scored(score_a=1.6, score_b=1.6, score_c=0.9, score_d=0.05)
    columns["score_d"] = 1 - columns["score_d"]
    visitor = (
        visit().upload(csv_source(**columns)).go("data").click("A higher “score\\_d” means “1”")
    )
    visitor.go("compare_models")
    assert "“score_c” beats “score_a” here. When both flag" in visitor.text
    assert "Looks backwards" in visitor.text
    assert "Worse" not in visitor.text
    assert "“score_d” is the best model here" in visitor.click("Flip the direction").text

    visitor.open("switch").set("Switch to", "score_c")
    moved = pd.read_csv(io.BytesIO(visitor.download("Download the newly flagged").data))
    cutoff = visitor.study.plan.threshold
    assert moved["score_a"].max() < cutoff
    flagged = (columns["score_a"] >= cutoff).sum()
    top = np.argsort(-columns["score_c"])[:flagged]
    assert len(moved) == (columns["score_a"][top] < cutoff).sum()


def test_five_files_dropped_at_once_are_compared_by_their_names(visit):
    columns = scored(1500, a=2, b=2, c=2, d=2, e=0.05)
    shared = {"patient_id": np.arange(1500) // 3, "label": columns.pop("label")}
    files = [csv_source(f"{name}.csv", **shared, prob=one) for name, one in columns.items()]
    visitor = visit().upload(*files)
    assert "“prob (e)” is the best model here" in visitor.text
    assert visitor.study.data.cluster.max() == 499


def test_models_that_scored_different_halves_leave_a_page(visit):
    columns, early = scored(score_a=1, score_b=1, score_c=0.1), np.arange(3000) < 1500
    columns["score_a"][~early] = columns["score_b"][early] = np.nan
    text = visit().upload(csv_source(**columns)).go("compare_models").text
    assert "“score_c” beats “score_a” here" in text
    assert "No rows to compare" in text

    del columns["score_c"]
    visitor = visit().upload(csv_source(**columns)).go("compare_models")
    assert "No other model scored the same cases as “score_a”" in visitor.text
    assert "“boosted”" in visitor.click("Try it on the credit sample").text


def test_the_gain_is_rounded_in_the_sentence_and_exact_in_the_table(visit):
    visitor = visit().go("compare_models")
    assert "its profit is about NT$330,000 less" in visitor.text
    assert "−NT$331,656" in visitor.text
    assert "DeLong" in visitor.open("over all cutoffs").text


def test_numbers_are_banded_as_the_user_says(visit):
    y, p = calibrated(0, 1200)
    visitor = visit().upload(csv_source(label=y, score=p, unit=np.arange(1200) % 40 + 100))
    assert "None of the 5 groups of “unit”" in visitor.go("segments").open("groups").text
    assert "110 to under 125" in visitor.set("Bands start at", "125, 110").text
    assert "is not a number" in visitor.set("Bands start at", "110, many").text
    assert "None of the 40 groups" in visitor.set("Each number is a code", True).text
    groups = pd.read_csv(io.BytesIO(visitor.download("Download every group").data))
    assert groups["Group"].tolist() == list(range(100, 140))
    assert groups["Number flagged"].sum() == (p >= visitor.study.plan.threshold).sum()
    assert "110 to under 125" in visitor.set("Each number is a code", False).text


def test_ambiguous_dates_are_settled_by_a_button(visit):
    y, p = calibrated(0, 600)
    days = np.resize(["01/02/2024", "03/04/2024"], 600)
    visitor = visit().upload(csv_source(label=y, score=p, opened=days)).go("segments")
    assert "2024-04" in visitor.click("The day comes first").open("groups").text
