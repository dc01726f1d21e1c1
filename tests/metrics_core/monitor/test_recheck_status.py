"""The re-check's verdicts and figures, on files of counts whose answers can be worked by hand."""

import pytest
from pytest import approx

HIGH, LOW = 0.8, 0.2


def write(file, tp, fp, fn, tn, unknown=(0, 0)):
    rows = [(1, HIGH, tp), (0, HIGH, fp), (1, LOW, fn), (0, LOW, tn)]
    rows += [("", HIGH, unknown[0]), ("", LOW, unknown[1])]
    lines = [f"{y},{score},{n}\n" for y, score, n in rows if n]
    file.write_text("".join(["y,score,cutoff_case_count\n", *lines]))
    return file


@pytest.fixture
def recheck(cutoff, tmp_path):
    """Save the cutoff 0.5 on one set of cells, and re-check it on another."""

    def run(then, now, *flags, unknown=(0, 0)):
        saved = tmp_path / "decision.json"
        result = cutoff(
            "evaluate",
            write(tmp_path / "then.csv", *then),
            "--threshold",
            0.5,
            *flags,
            "--save",
            saved,
        )
        assert result.status == 0, result.err
        return cutoff("recheck", saved, write(tmp_path / "now.csv", *now, unknown), "--json").json

    return run


THEN = (100_000, 100_000, 100_000, 700_000)
SALES = ("--payoff", "tp=1")


@pytest.mark.parametrize(
    ("sales", "status"),
    [
        (100_000, "holds"),
        (95_000, "watch"),
        (90_200, "watch"),
        (89_800, "broken"),
        (120_000, "holds"),
    ],
)
def test_a_shortfall_beyond_noise_breaks_a_decision_only_if_it_is_over_a_tenth(
    recheck, sales, status
):
    # The event rate and the volume stay as they were, so only the profit can raise a doubt.
    moved = 100_000 - sales
    result = recheck(THEN, (sales, 100_000 + moved, 100_000 + moved, 700_000 - moved), *SALES)
    profit = result["checks"]["profit"]
    assert (profit["promised"], profit["actual"]) == approx((100_000, sales))
    assert result["status"] == status


@pytest.mark.parametrize(("missed", "status"), [(109_500, "watch"), (110_500, "broken")])
def test_a_tenth_of_a_promised_cost_is_a_tenth_of_its_size(recheck, missed, status):
    moved = missed - 100_000
    now = (100_000 - moved, 100_000 + moved, missed, 700_000 - moved)
    assert recheck(THEN, now, "--payoff", "fn=-1")["status"] == status


def test_a_shortfall_of_a_fifth_within_noise_breaks_nothing(recheck):
    assert recheck(THEN, (40, 60, 60, 340), *SALES)["status"] == "holds"


@pytest.mark.parametrize(("sales", "status"), [(9770, "holds"), (9720, "watch")])
def test_beyond_noise_means_outside_the_99_percent_interval(recheck, sales, status):
    # Against 10,000 in 100,000, these are short by 2.3 and by 2.8 standard errors.
    moved = 10_000 - sales
    assert (
        recheck(THEN, (sales, 10_000 + moved, 10_000 + moved, 70_000 - moved), *SALES)["status"]
        == status
    )


def test_known_outcomes_stand_for_the_unknown_ones_on_their_side(recheck):
    # Outcomes are known for 60% of the flagged and 90% of the passed: the promised mix, thinned.
    known = (60_000, 60_000, 90_000, 630_000)
    result = recheck(THEN, known, *SALES, unknown=(80_000, 80_000))
    actual = {key: check["actual"] for key, check in result["checks"].items()}
    expected = {"recall": 0.5, "specificity": 0.875, "event_rate": 0.2, "profit": 100_000}
    assert {key: actual[key] for key in expected} == approx(expected)
    assert tuple(result["counts"].values()) == known
    assert result["status"] == "holds"


@pytest.mark.parametrize(("share_known", "is_judged"), [(0.45, True), (0.35, False)])
def test_a_side_known_under_half_as_often_as_the_other_is_not_judged(
    recheck, share_known, is_judged
):
    each = round(100_000 * share_known)
    unknown = (200_000 - 2 * each, 160_000)
    checks = recheck(THEN, (each, each, 80_000, 560_000), "--payoff", "fn=-1", unknown=unknown)[
        "checks"
    ]
    assert ("precision" in checks, "recall" in checks) == (is_judged, is_judged)
    assert checks["false_omission_rate"]["actual"] == approx(0.125)
    assert checks["profit"]["actual"] == approx(-100_000)


@pytest.mark.parametrize(("caught", "status"), [(94_000, "broken"), (100_000, "holds")])
def test_a_floor_is_breached_from_below(recheck, caught, status):
    # Recall is promised at 50%. At 47% the aim, profit, is short by less than a tenth.
    moved = 100_000 - caught
    now = (100_000 - moved, 100_000 + moved, 100_000 + moved, 700_000 - moved)
    assert recheck(THEN, now, *SALES, "--require", "recall>=0.48")["status"] == status


@pytest.mark.parametrize(("false_alarms", "status"), [(80_000, "holds"), (120_000, "broken")])
def test_an_aim_where_less_is_better_falls_short_by_rising(cutoff, tmp_path, false_alarms, status):
    moved = false_alarms - 100_000
    now = (100_000 - moved, false_alarms, 100_000 + moved, 700_000 - moved)
    saved, aim = tmp_path / "decision.json", ("--maximize", "fpr", "--require", "recall>=0.3")
    assert (
        cutoff("evaluate", write(tmp_path / "then.csv", *THEN), *aim, "--save", saved).status == 0
    )
    result = cutoff("recheck", saved, write(tmp_path / "now.csv", *now), "--json").json
    assert (result["checks"]["fpr"]["promised"], result["status"]) == (approx(0.125), status)
