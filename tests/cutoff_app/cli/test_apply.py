import csv
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from metrics_core import Goal, Limit, Roles, Score
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import Review
from tests.support import ROOT, calibrated, changed, recalibrated, study_of

Y, P = calibrated(0, 400)
REVIEW = Review(1, 0.9, 0.1)


@dataclass
class Run:
    said: str
    written: str = ""

    def column(self, name):
        return [row[name] for row in csv.DictReader(self.written.splitlines())]


@pytest.fixture
def apply(cutoff, tmp_path):
    """Run a study's decision, by default a cutoff of 0.4, on a file or on text."""

    def run(new, *flags, study=None, **choices):
        study = study or study_of(y=Y, score=P.round(2), channel=["web", "shop"] * 200)
        study = changed(study, **{"policy": Policy.at(0.4), "review": REVIEW} | choices)
        saved, out = tmp_path / "d.json", tmp_path / "out.csv"
        saved.write_bytes(study.evaluate().decision.to_bytes())
        if isinstance(new, str):
            (tmp_path / "new.csv").write_text(new, encoding="utf-8")
            new = tmp_path / "new.csv"
        result = cutoff("apply", saved, new, "-o", out, *flags)
        return Run(result.err) if result.status else Run(result.out, out.read_bytes().decode())

    return run


def scores(*values):
    return "id,score\n" + "".join(f"c{row},{value}\n" for row, value in enumerate(values))


def in_percent():
    return study_of(Roles(scores=(Score("score", form="percent"),)), y=Y, score=(100 * P).round())


def test_every_row_header_and_cell_is_kept(apply):
    new = "id;Score ;action;名  前;;id\n007;0,39;x;Köln;1;a\n008;;y;東京;2;b\n009;0,40;z;-5;3;c\n"
    assert apply(new, "--ranked").written == (
        "\ufeffid,Score ,action,名  前,,id,flagged,cutoff_action\r\n"
        '009,"0,40",z,-5,3,c,1,flag\r\n007,"0,39",x,Köln,1,a,0,pass\r\n008,,y,東京,2,b,,\r\n'
    )


def test_last_rows_without_a_score_are_cases_and_a_totals_row_is_named(apply):
    rows = "name,score\n" + "".join(f"Ann {c},0.{i + 1}\n" for i, c in enumerate("ABCDEFGH"))
    run = apply(rows + "Mary Jones: new,\nPeter van der Berg,\n")
    assert run.column("action")[-3:] == ["flag", "", ""]
    assert "left undecided: 2" in run.said
    assert "(totals row): line 10" in apply(rows + "Total,3.6\n").said


def on_the_web():
    columns = {"channel": ["web", "shop"] * 200, "fold": [1, 1, 2, 3] * 100}
    columns["day"] = ["2026-01-05", "2026-01-06", "2026-02-07", "2025-02-08"] * 100
    where = ("channel=web", "fold=1,2", "day>=2026-01-01")
    return study_of(Roles(where=where), y=Y, score=P, **columns)


def test_rows_outside_the_population_are_kept_undecided_and_counted(apply):
    new = "score,channel,fold,day\n0.5,web,4,2020-01-01\n650,shop,1,\n0.1,,1,\n0.1,Web,,\n,web,,\n"
    run = apply(new, study=on_the_web())
    assert run.column("action") == ["flag", "", "", "pass", ""]
    assert "2 other rows are left undecided" in run.said
    assert re.search(r"No score\s+1\s+Outside the population\s+2\s+All rows\s+5", run.said)
    everyone = apply(new.replace("650", "0.6"), "--all-rows", study=on_the_web())
    assert everyone.column("action") == ["flag", "flag", "pass", "pass", ""]


@pytest.mark.parametrize("flags, named", [((), True), (("--all-rows",), False)])
def test_a_written_rule_keeps_to_the_population_unless_asked(cutoff, tmp_path, flags, named):
    saved, new, out = (tmp_path / name for name in ("d.json", "new.csv", "rule.sql"))
    saved.write_bytes(changed(on_the_web(), policy=Policy.at(0.4)).evaluate().decision.to_bytes())
    new.write_text("score,channel\n0.5,web\n0.6,shop\n")
    assert cutoff("report", saved, new, "-o", out, *flags).status == 0
    assert ('."channel"' in out.read_text()) == named


def test_a_file_that_cannot_show_the_population_is_decided_only_when_asked(apply):
    refused = apply(scores(0.5, 0.1), study=on_the_web())
    assert not refused.written
    assert "“channel=web”" in refused.said and "--all-rows" in refused.said
    assert apply(scores(0.5, 0.1), "--all-rows", study=on_the_web()).column("flagged") == ["1", "0"]


@pytest.mark.parametrize("codes", [[-999], [-999, 9999], [-1, 2]])
def test_codes_among_the_probabilities_that_decided_stay_no_score(apply, codes):
    study = study_of(y=Y, score=[*codes * 20, *P][:400])
    run = apply(scores(0.5, *codes, 0.1), "--ranked", study=study)
    assert run.column("flagged") == ["1", "0", *[""] * len(codes)]
    assert "from 0 to 1, but" in apply(scores(50, 10.5), study=study).said


def test_codes_among_points_are_no_score_and_far_scores_are_scores(apply):
    run = apply(scores(-999, 0, 9999, 250, 999, 700), study=in_points(), policy=Policy.at(600))
    assert run.column("flagged") == ["", "", "", "0", "1", "1"]


def in_points():
    return study_of(y=Y, score=np.interp(P, [P.min(), P.max()], [312, 847]).round())


@pytest.mark.parametrize("recalibrate", [False, True])
@pytest.mark.parametrize(
    ("made_on", "new", "named"),
    [
        ((0.2, 99), (0.1, 0.9, 0.35), "from 0 to 100, but here “score” runs from 0.1 to 0.9"),
        ((0.2, 99), (0.35,), "from 0 to 100, but here “score” runs from 0.35 to 0.35"),
        ((0.2, 99), (420, 700), "from 0 to 100, but here “score” runs from 420 to 700"),
        ((312, 847), (0.1, 0.9), "from 300 to 850, but here “score” runs from 0.1 to 0.9"),
        ((312, 847), (12, 35, 90), "from 300 to 850, but here “score” runs from 12 to 90"),
        ((-4, 6), P[:50], "from -4 to 6, but"),
    ],
)
def test_a_decision_on_any_scale_refuses_another(apply, made_on, new, named, recalibrate):
    study = study_of(y=Y, score=np.interp(P, [P.min(), P.max()], made_on))
    study = recalibrated(study, "logistic") if recalibrate else study
    run = apply(scores(*new), study=study)
    assert not run.written
    assert named in run.said
    assert apply(scores(*made_on), study=study).written


def test_percent_signs_are_read_on_a_scale_of_0_to_100(apply):
    study = study_of(y=Y, score=100 * P)
    run = apply(scores("41%", "39%"), study=study, policy=Policy.at(40))
    assert run.column("flagged") == ["1", "0"]
    told = apply(scores(0.5), "--percent", study=study, policy=Policy.at(40))
    assert told.column("flagged") == ["0"]


def test_an_earlier_version_knows_its_scale_by_its_bins(cutoff, tmp_path):
    saved, new = ROOT / "tests" / "decisions" / "version-1-points.json", tmp_path / "new.csv"
    new.write_text("points\n0.2\n0.7\n")
    assert "mostly from" in cutoff("apply", saved, new, "-o", tmp_path / "out.csv").err
    new.write_text("points\n-999\n700\n")
    assert cutoff("apply", saved, new, "-o", tmp_path / "out.csv").status == 0
    assert pd.read_csv(tmp_path / "out.csv")["action"].fillna("").tolist() == ["", "approve"]


def test_a_missing_code_is_one_missing_score(apply):
    run = apply(scores(0.5, -999, 0.1))
    assert run.column("score") == ["0.5", "-999", "0.1"]
    assert run.column("flagged") == ["1", "", "0"]
    assert "“-999” on 1 row" in run.said
    assert apply(scores(50, -999, 10), study=in_percent()).column("flagged") == ["1", "", "0"]


def test_codes_are_counted_within_the_population(apply):
    run = apply("score,channel\n0.5,web\n-999,web\n-999,shop\n-999,shop\n", study=on_the_web())
    assert "“-999” on 1 row" in run.said


def test_scores_on_another_scale_are_refused(apply):
    assert "from 0 to 1, but here “score” runs from 10 to 50" in apply(scores(50, 10)).said
    assert apply(scores(40, 39), "--percent").column("flagged") == ["1", "0"]
    percent = in_percent()
    assert "from 0 to 100, but" in apply(scores(650, 20), study=percent).said
    low = scores(0.5, 0.1, 0.9, 0.3)
    assert "from 0 to 100, but here “score” runs from 0.1 to 0.9" in apply(low, study=percent).said
    assert apply(low, "--percent", study=percent).column("flagged") == ["0"] * 4
    few = apply(scores(0.5), study=percent)
    assert (few.column("flagged"), "may hold probabilities" in few.said) == ([], True)
    assert apply(scores(0.5), "--yes", study=percent).column("flagged") == ["0"]
    assert apply(scores("40%", "39%"), study=percent).column("flagged") == ["1", "0"]


def test_the_sheet_is_named(apply, tmp_path):
    with pd.ExcelWriter(book := tmp_path / "new.xlsx") as writer:
        for sheet, values in {"March": [0.5, 0.1], "April": [0.2, 0.3]}.items():
            pd.DataFrame({"score": values}).to_excel(writer, sheet_name=sheet, index=False)
    assert "Read the sheet “March” of “new.xlsx”" in apply(book, "--yes").said
    assert apply(book, "--sheet", "April").column("flagged") == ["0", "0"]


def test_top_keeps_the_best_and_the_first_of_a_tie(apply):
    new = scores(0.5, 0.9, 0.5, 0.1, 0.5, "")
    run = apply(new, "--top", 3)
    assert run.column("action") == ["flag", "flag", "flag", "pass", "pass", ""]
    assert "3 rows tie at 0.50, and the 2 that come first in the file were kept" in run.said
    assert "tie" not in apply(new, "--top", 1).said
    assert apply(new, "--top", 9).column("flagged") == ["1", "1", "1", "0", "1", ""]
    assert "1" not in apply(new, "--top", 0).column("flagged")
    assert "whole number" in apply(new, "--top", -1).said


def test_a_list_over_the_decisions_limit_says_so(apply):
    new, goal = scores(0.5, 0.9, 0.6), Goal(None, (Limit("flagged", "<=", 2),))
    assert "With 3 rows, this list is over" in apply(new, goal=goal).said
    assert "is over" not in apply(new, "--top", 2, goal=goal).said


@pytest.mark.parametrize("trade", ["credit", "campaign"])
@pytest.mark.parametrize("positive", ["1", "0"])
@pytest.mark.parametrize("event_scores_high", [True, False])
def test_ranked_puts_the_safest_loans_or_the_likeliest_buyers_first(
    apply, trade, positive, event_scores_high
):
    """The event, a default or a sale, is the outcome 1, whichever class is positive."""
    direction = "higher" if event_scores_high == (positive == "1") else "lower"
    roles = Roles("y", positive, scores=(Score("score", direction),))
    study = study_of(roles, y=Y, score=(P if event_scores_high else 1 - P).round(2))
    run = apply(scores(0.5, 0.1, 0.9, 0.3), "--ranked", study=study, trade=trade, event="1")
    least_likely_first = sorted(["0.5", "0.1", "0.9", "0.3"], reverse=not event_scores_high)
    assert run.column("score") == least_likely_first[:: 1 if trade == "credit" else -1]


def test_groups_are_ranked_by_action_and_cut_into_their_own_next_zone(apply):
    policy = Policy(Cutoffs(0.8, 0.5), "channel", (("Web", Cutoffs(0.2)),))
    new = "score,channel\n0.4,app\n0.3,web\n0.6,shop\n0.85,shop\n0.9,web\n"
    run = apply(new, "--ranked", policy=policy)
    assert run.column("action") == ["flag", "flag", "flag", "review", "pass"]
    assert run.column("flagged") == ["1", "1", "1", "", "0"]
    assert "3 rows got the rule for everyone else, where “channel” is “app”, “shop”" in run.said
    cut = apply(new, "--top", 1, policy=policy)
    assert cut.column("action") == ["pass", "pass", "review", "review", "flag"]
    assert "differ by “channel”, which" in apply(scores(0.5), policy=policy).said
