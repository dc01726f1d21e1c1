"""A promise that lacks figures is judged on those that it has, or refused in a sentence."""

import json

import pandas as pd
import pytest

from tests.dated import year

PAYOFF = "--payoff", "fn=-600,tn=150"
SHARES = "flagged_share", "passed_share"


def keep_figures(path, wanted):
    content = json.loads(path.read_text())
    figures = content["promise"]["figures"]
    content["promise"]["figures"] = {key: one for key, one in figures.items() if wanted(key)}
    path.write_text(json.dumps(content))


@pytest.fixture
def files(cutoff, tmp_path):
    """A decision, its own file, and a later one of which the last month has no outcomes yet."""
    saved, then, now = (tmp_path / name for name in ("decision.json", "then.csv", "now.csv"))
    year(0, 4000, days=90).to_csv(then, index=False)
    later = year(1, 4000, start="2025-04-01", days=90)
    later.loc[later["day"] >= "2025-06", "y"] = pd.NA
    later.to_csv(now, index=False)
    flags = "--threshold", 0.2, *PAYOFF, "--require", "recall>=0.3", "--save", saved
    assert cutoff("evaluate", then, *flags).status == 0
    return saved, then, now


def every_check(cutoff, saved, then, now):
    for period in ((), ("--period", "month")):
        for form in ((), ("--json",)):
            yield cutoff("recheck", saved, now, *period, *form)
    yield cutoff("report", saved, then, "--later", now, "-o", saved.with_name("memo.html"))


@pytest.mark.parametrize("wanted", [lambda _: False, lambda key: key != "passed_share"])
def test_without_its_volumes_it_is_refused_and_still_applies(cutoff, files, wanted):
    saved, _, now = files
    keep_figures(saved, wanted)
    for result in every_check(cutoff, *files):
        assert (result.status, "“passed_share”" in result.err) == (2, True)
        assert "Save the decision again" in " ".join(result.err.split())
    assert cutoff("apply", saved, now, "-o", saved.with_name("list.csv")).status == 0


@pytest.mark.parametrize(
    ("wanted", "status"),
    [
        (lambda key: key in SHARES, "unknown"),
        (lambda key: key != "profit", "unknown"),
        (lambda key: key != "recall", "unknown"),
        (lambda key: key in (*SHARES, "profit", "recall"), "holds"),
    ],
    ids=["volumes alone", "no aim", "no limit", "the aim and the limit"],
)
def test_it_holds_only_if_the_aim_and_the_limits_were_judged(cutoff, files, wanted, status):
    keep_figures(files[0], wanted)
    text, whole, by_period, periods, report = every_check(cutoff, *files)
    assert (text.status, by_period.status, report.status) == (0, 0, 0)
    assert whole.json["status"] == status
    assert all(map(wanted, whole.json["checks"]))
    assert [one["status"] for one in periods.json["periods"]] == [status, status, "unknown"]
    memo = files[0].with_name("memo.html").read_text(encoding="utf-8")
    for said in (text.out, by_period.out, memo):
        assert ("promised no figure for" in " ".join(said.split())) == (status == "unknown")
        assert "It has held" not in said or status == "holds"


def test_what_is_there_can_still_break(cutoff, files):
    saved, _, now = files
    keep_figures(saved, lambda key: key in (*SHARES, "recall"))
    later = year(2, 4000, days=90)
    later.assign(score=later["score"] / 3).to_csv(now, index=False)
    result = cutoff("recheck", saved, now, "--period", "month", "--json").json
    assert {result["status"], *(one["status"] for one in result["periods"])} == {"broken"}
