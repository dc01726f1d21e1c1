"""Late outcomes, lists of defaults and copies, against the frames that the files were cut from."""

import numpy as np
import pandas as pd
import pytest

from metrics_core import InputError, Roles, Study
from metrics_core.base import UnsureError
from metrics_core.intake import frame_table
from metrics_core.monitor import LaterFile
from tests.dated import study_on, year

STUDY = study_on(year(0, 3000, start="2024-01-01")).with_choices(trade="credit")
DECISION = STUDY.evaluate().decision
N = 600
JAN, FEB, MAR = (
    year(month, N).assign(id=[f"C{n}" for n in range(N)], day=f"2025-0{month}-01")
    for month in (1, 2, 3)
)
LOANS = year(4, 3000, days=90)
DEFAULTS = LOANS[LOANS["y"] == 1]


def waiting(frame):
    return frame.assign(y=pd.array([None] * len(frame), "Int8"))


def undated(frame):
    return frame.drop(columns="day")


def found(*files, own=None, decision=DECISION, yes=False):
    """Each file is a frame, or a frame and its answers."""
    pairs = (one if isinstance(one, tuple) else (one,) for one in files)
    later = [
        LaterFile(frame_table(frame, f"file {n}"), Roles(), tuple(answers))
        for n, (frame, *answers) in enumerate(pairs, 1)
    ]
    return decision.over_time(own, later, yes=yes)


def counted(gathered):
    """Every row's score and outcome, in no order."""
    decided = gathered.cases.decided
    rows = decided.scored
    return sorted(zip(decided.scores[rows], decided.data.outcome[rows], strict=True))


def rows_by_file(gathered):
    cases = gathered.cases
    return np.bincount(cases.origin[cases.decided.scored], minlength=len(cases.origins)).tolist()


def rows_of(*frames):
    whole = pd.concat(frames)
    return sorted(zip(whole["score"], whole["y"].fillna(-1), strict=True))


def asked(gathered):
    errors = [one for one in gathered.read if isinstance(one, InputError)]
    assert all(isinstance(one, UnsureError) for one in errors), errors
    return [doubt.subject for error in errors for doubt in error.doubts]


def check(gathered, *frames, asks=()):
    assert asked(gathered) == list(asks)
    assert counted(gathered) == rows_of(*frames)


# Late outcomes


def test_an_id_that_is_known_for_january_and_waits_for_march_fills_march():
    late = MAR[["id", "y"]]
    check(found(JAN, waiting(MAR), late), JAN, MAR)
    check(found(JAN, late, waiting(MAR)), JAN, MAR)
    check(found(late, pd.concat([waiting(MAR), JAN])), JAN, MAR)


def test_each_months_outcomes_stay_with_it_when_the_next_month_comes():
    files = waiting(JAN), JAN[["id", "y"]], waiting(FEB), FEB[["id", "y"]], waiting(MAR)
    check(found(*files), JAN, FEB, waiting(MAR))


def test_a_customer_who_has_left_keeps_the_outcome_that_is_known():
    stayed, late = MAR[:500], MAR[["id", "y"]]
    corrected = pd.concat([JAN[:500], JAN[500:].assign(y=MAR["y"][500:])])
    check(found(JAN, waiting(stayed), late), JAN, waiting(stayed), asks=["conflict"])
    check(found(JAN, waiting(stayed), (late, "keep-known")), JAN, stayed)
    check(found(JAN, waiting(stayed), (late, "take-newer")), corrected, stayed)
    check(found(JAN, waiting(stayed), late, yes=True), JAN, stayed)


def test_a_correction_stays_with_its_month():
    late = FEB[["id", "y"]]
    check(found(JAN, (late, "take-newer"), waiting(MAR)), JAN.assign(y=FEB["y"]), waiting(MAR))


@pytest.mark.parametrize("name", ["day", "statement_date"])
def test_outcomes_with_a_date_go_by_id_and_date(name):
    scores = waiting(pd.concat([JAN, FEB, MAR]))
    late = pd.concat([MAR, JAN])[["id", "day", "y"]].rename(columns={"day": name})
    check(found(scores, late), JAN, waiting(FEB), MAR)


def test_outcomes_may_name_only_the_month():
    scores = waiting(pd.concat([JAN.assign(day="2025-01-31"), FEB.assign(day="2025-02-28")]))
    check(found(scores, FEB[["id", "y"]].assign(day="2025-02")), waiting(JAN), FEB)


def test_outcomes_of_another_date_are_a_question():
    late = FEB[["id", "day", "y"]]
    check(found(waiting(JAN), late), waiting(JAN), asks=["dates"])
    check(found(waiting(JAN), (late, "by-date")), waiting(JAN))
    check(found(waiting(JAN), (late, "by-id")), JAN.assign(y=FEB["y"]))


def test_several_waiting_rows_are_a_question():
    scores, late = waiting(pd.concat([FEB, JAN])), JAN[["id", "y"]]
    as_january = FEB.assign(y=JAN["y"])
    check(found(scores, late), scores, asks=["several"])
    check(found(scores, (late, "earliest-row")), JAN, waiting(FEB))
    check(found(scores, (late, "latest-row")), waiting(JAN), as_january)
    check(found(scores, (late, "every-row")), JAN, as_january)


def test_ids_match_under_another_name_and_without_their_zeros():
    scores = waiting(JAN).assign(id=[f"{n + 7:06}" for n in range(N)])
    check(found(scores, pd.DataFrame({"loan_no": np.arange(N) + 7, "y": JAN["y"]})), JAN)


def test_zeros_count_where_they_tell_ids_apart():
    rows = JAN[:200].assign(id=[f"{zero}{n}" for n in range(1, 101) for zero in ("", "0")])
    check(found(waiting(rows), rows[["id", "y"]][::-1]), rows)


# A list of the defaults


@pytest.mark.parametrize(
    "listed",
    [
        DEFAULTS[["id"]],
        DEFAULTS[["id", "y"]],
        DEFAULTS[["id"]].assign(default_date=[f"2025-07-{13 + n % 15}" for n in DEFAULTS.index]),
        DEFAULTS[["id"]].assign(loss=DEFAULTS.index * 3.5 + 100),
        pd.concat([DEFAULTS[["id"]], DEFAULTS[["id"]][:5]]),
        LOANS[["id"]].assign(y=LOANS["y"].where(LOANS["y"] == 1)),
        DEFAULTS,
        undated(DEFAULTS),
    ],
)
def test_a_list_of_defaults_asks_whether_the_rest_repaid(listed):
    open_ = found(waiting(LOANS), listed)
    check(open_, waiting(LOANS), asks=["rest"])
    assert open_.read[1].doubts[0].question == "Did the rest repay?"
    check(found(waiting(LOANS), (listed, "list-complete")), LOANS)
    partial = found(waiting(LOANS), (listed, "list-partial"))
    check(partial, waiting(LOANS))
    assert partial.history("month").status == "unknown"


def test_a_list_may_be_bare_numbers_under_any_heading():
    loans = LOANS.assign(id=LOANS.index + 5000)
    listed = pd.DataFrame({"defaulters": loans["id"][loans["y"] == 1]})
    check(found(waiting(loans), (listed, "list-complete")), LOANS)
    assert counted(DECISION.recheck(waiting(loans), outcomes=listed, yes=True)) == rows_of(LOANS)


def test_scores_with_only_their_defaults_marked_are_a_list():
    marked = LOANS.assign(y=LOANS["y"].where(LOANS["y"] == 1))
    assert asked(found(marked)) == ["rest"]
    check(found((marked, "list-complete")), LOANS)
    check(found((marked, "list-partial")), waiting(LOANS))


def test_the_rest_are_not_the_declined_who_had_no_loan():
    approved = LOANS["score"] < 0.2
    listed = DEFAULTS[DEFAULTS["score"] < 0.2][["id"]]
    check(
        found(waiting(LOANS), (listed, "list-complete")), LOANS[approved], waiting(LOANS[~approved])
    )


def test_the_rest_are_not_the_dates_or_the_files_that_a_list_does_not_reach():
    listed, other = DEFAULTS[DEFAULTS["day"].str[5:7] == "02"], waiting(year(5, 20, days=90))
    inside = LOANS["day"].between(listed["day"].min(), listed["day"].max())
    gathered = found(waiting(LOANS), other, (listed[["id"]], "list-complete"))
    check(gathered, LOANS[inside], waiting(LOANS[~inside]), other)


def test_each_months_list_is_for_that_month():
    january, february = ((x[x["y"] == 1][["id"]], "list-complete") for x in (JAN, FEB))
    files = waiting(JAN), january, waiting(FEB), february, waiting(MAR)
    check(found(*files), JAN, FEB, waiting(MAR))


def test_a_list_counts_once_the_others_are_in():
    repaid = LOANS[LOANS["y"] == 0][["id", "y"]]
    check(found(waiting(LOANS), DEFAULTS[["id"]], repaid), LOANS)
    check(found(waiting(LOANS), repaid, yes=True), waiting(LOANS))
    few = LOANS.index.isin(repaid.index[:3])
    check(found(waiting(LOANS), repaid[:3]), LOANS[few], waiting(LOANS[~few]))


@pytest.mark.parametrize(
    ("frame", "says"),
    [
        (LOANS[["id", "y"]].rename(columns={"y": "bad"}), "holds the outcome"),
        (LOANS[LOANS["y"] == 0][["id"]].assign(status="repaid"), "holds the outcome"),
        (LOANS[["id"]].assign(fico=LOANS.index % 300 + 500), "no column “score”"),
        (JAN[["id"]], "No id in"),
    ],
)
def test_what_is_no_list_of_defaults_is_not_guessed_to_be_one(frame, says):
    assert says in str(found(waiting(LOANS), frame, yes=True).read[1])


def test_a_list_is_of_the_event_though_the_other_class_is_positive():
    def named(frame):
        return frame.assign(y=frame["y"].map({1: "bad", 0: "good"}))

    study = Study.read(named(year(0, 3000)), label="y", positive="good", direction="lower")
    decision = study.with_choices(trade="credit", event="bad").evaluate(threshold=0.2).decision
    gathered = found(waiting(LOANS), (DEFAULTS[["id"]], "list-complete"), decision=decision)
    check(gathered, LOANS.assign(y=1 - LOANS["y"]))


# The same cases in several files


@pytest.mark.parametrize(
    "files",
    [
        (undated(LOANS), undated(LOANS)[::-1]),
        (undated(LOANS)[:2000], undated(LOANS)[1000:]),
        (waiting(undated(LOANS)), undated(LOANS)),
        (undated(LOANS), waiting(undated(LOANS))),
        (LOANS, undated(LOANS)),
        (undated(LOANS), LOANS),
        (LOANS, waiting(LOANS)),
        (LOANS[["score", "y"]], LOANS[["score", "y"]][::-1]),
        (waiting(LOANS[["score", "y"]][:1000]), LOANS[["score", "y"]]),
        (LOANS.drop(columns="id"), LOANS.drop(columns="id")),
        (undated(LOANS), undated(LOANS).astype({"score": "float32"})[:0:-1]),
    ],
)
def test_plain_copies_are_counted_once(files):
    gathered = found(*files)
    assert asked(gathered) == []
    assert np.allclose(counted(gathered), rows_of(LOANS))
    assert min(rows_by_file(gathered)) > 0


def test_a_copy_keeps_its_date_and_an_undated_one_its_first_file():
    assert found(undated(LOANS), LOANS).cases.days.count("month") == 3
    growing = found(undated(LOANS)[:1000], undated(LOANS))
    assert rows_by_file(growing) == [1000, 2000]


def test_the_same_ids_with_other_scores_are_a_question():
    first, second = undated(JAN), undated(FEB)
    check(found(first, second), JAN, asks=["copies"])
    again, others = (found(first, (second, said)) for said in ("scored-again", "other-cases"))
    check(again, JAN, FEB)
    check(others, JAN, FEB)
    assert again.cases.decided.data.cluster.tolist() == [*range(N)] * 2
    assert others.cases.decided.data.cluster is None
    check(found(first, (waiting(second), "same-cases")), JAN)
    check(found(JAN, second), JAN, asks=["copies"])


def test_scores_that_agree_by_chance_make_no_copies():
    first, second = (undated(x).assign(id=range(1, N + 1)).round({"score": 1}) for x in (JAN, FEB))
    gathered = found(first, second, yes=True)
    check(gathered, first, second)
    assert gathered.cases.decided.data.cluster is None


def test_two_branches_may_number_the_same_month_from_one():
    first, second = (x.assign(id=range(1, N + 1), day="2025-01-01") for x in (JAN, FEB))
    assert asked(found(first, second))[0] == "copies"
    check(found(first, (second, "other-cases")), JAN, FEB)


def test_an_undated_copy_of_one_month_of_a_panel_is_counted_once():
    check(found(pd.concat([JAN, FEB]), undated(FEB)), JAN, FEB)


def test_a_newer_export_that_changes_an_outcome_is_a_question():
    newer = JAN.assign(y=FEB["y"])
    check(found(JAN, newer), JAN, asks=["conflict"])
    check(found(JAN, newer, yes=True), newer)
    check(found(JAN, (newer, "keep-known")), JAN)


def test_tables_of_counts_with_the_same_scores_are_no_copies():
    counts = pd.DataFrame({"score": np.repeat([0.1, 0.3, 0.5], 2), "y": [0, 1] * 3})
    first, second = (counts.assign(cutoff_case_count=np.arange(6) + n) for n in (50, 70))
    check(found(first, second), first, second)


def test_the_projects_own_rows_are_counted_once():
    own = study_on(LOANS).predictions
    later = year(6, 500, start="2025-04-01", days=30)
    for export in (pd.concat([LOANS, later]), undated(pd.concat([LOANS, later]))):
        gathered = found(export, own=own)
        check(gathered, LOANS, later)
        assert rows_by_file(gathered)[0] == len(LOANS)
    check(found(pd.concat([LOANS, later]), own=study_on(undated(LOANS)).predictions), later)


# Clusters


def test_an_id_is_one_cluster_in_a_file_and_across_files():
    for gathered in (found(pd.concat([JAN, FEB])), found(JAN, FEB)):
        cluster = gathered.cases.decided.data.cluster
        assert (cluster[:N] == cluster[N:]).all()
        assert len(set(cluster)) == N
    assert found(LOANS, year(5, 100)).cases.decided.data.cluster is None


@pytest.mark.parametrize(("cluster", "clusters"), [("team", 40), ("", None)])
def test_a_decisions_clusters_carry_to_later_files(cluster, clusters):
    def teamed(frame):
        return frame.assign(team=np.arange(len(frame)) % 40)

    decision = study_on(teamed(LOANS), cluster=cluster).evaluate().decision
    for files in ([pd.concat([JAN, FEB])], [JAN, FEB]):
        codes = found(*map(teamed, files), decision=decision).cases.decided.data.cluster
        assert (None if codes is None else len(set(codes))) == clusters


# From Python and the command line


def test_recheck_takes_the_same_files():
    scores = pd.concat([JAN, waiting(MAR)])
    for keyword in ("outcomes", "join"):
        assert counted(DECISION.recheck(scores, **{keyword: MAR[["id", "y"]]})) == rows_of(JAN, MAR)
    assert counted(DECISION.recheck(undated(LOANS), join=undated(LOANS))) == rows_of(LOANS)
    bare = LOANS.drop(columns="y")
    with pytest.raises(UnsureError, match="assume='list-complete'"):
        DECISION.recheck(bare, outcomes=DEFAULTS[["id"]])
    assert counted(DECISION.recheck(bare, outcomes=DEFAULTS[["id"]], yes=True)) == rows_of(LOANS)
    with pytest.raises(InputError, match="assume cannot be"):
        DECISION.recheck(bare, assume="all")


def test_columns_that_were_renamed_are_found_in_the_file_that_has_them():
    scores = waiting(pd.concat([JAN, FEB])).drop(columns="y").rename(columns={"score": "risk"})
    late = FEB[["id", "day", "y"]].rename(columns={"y": "bad"})
    result = DECISION.recheck(scores, outcomes=late, score="risk", label="bad")
    assert counted(result) == rows_of(waiting(JAN), FEB)


def test_a_command_stops_with_the_options_that_answer(cutoff, tmp_path):
    saved, then, scores, listed = (tmp_path / x for x in ("d.json", "t.csv", "s.csv", "l.csv"))
    DECISION.save(saved)
    year(0, 3000, start="2024-01-01").to_csv(then, index=False)
    LOANS.drop(columns="y").to_csv(scores, index=False)
    DEFAULTS[["id"]].to_csv(listed, index=False)
    recheck = "recheck", saved, scores, "--outcomes", listed, "--json"
    report = "report", saved, then, "--later", scores, "--later", listed, "-o", tmp_path / "m.html"
    for command in (recheck, report):
        stopped = cutoff(*command)
        assert (stopped.status, "--assume list-partial" in stopped.err) == (2, True)
    assert cutoff(*report, "--assume", "list-complete").status == 0
    counts = cutoff(*recheck, "--assume", "list-complete").json["counts"]
    assert (counts["tp"] + counts["fn"], sum(counts.values())) == (len(DEFAULTS), len(LOANS))
    partial = cutoff(*recheck, "--assume", "list-partial").json
    assert (partial["status"], partial["outcomes_known"]) == ("unknown", 0)
