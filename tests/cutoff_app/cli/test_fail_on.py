"""`cutoff recheck --fail-on` prints its answer, and exits with 4 at that status or a worse one."""

import json

import pytest

from metrics_core import Study
from tests.dated import year

LATER = {
    "holds": lambda: year(1, 6000, days=90),
    "unknown": lambda: year(1, 6000, days=90).drop(columns="y"),
    "watch": lambda: year(1, 6000, days=90, level=0.2),
    "broken": lambda: year(1, 6000, days=90, level=1.5),
}
EXITS = {"holds": (0, 0), "unknown": (0, 0), "watch": (4, 0), "broken": (4, 4)}
"""With --fail-on watch, and with --fail-on broken."""


@pytest.fixture(scope="module")
def decision(tmp_path_factory):
    saved = tmp_path_factory.mktemp("fail_on") / "decision.json"
    result = Study.read(year(0, 6000)).evaluate(payoff={"fn": -600, "tn": 150}, exact=True)
    result.decision.save(saved)
    return saved


@pytest.mark.parametrize("status", EXITS)
@pytest.mark.parametrize("period", [(), ("--period", "month")], ids=["whole", "by month"])
def test_the_exit_follows_the_status(cutoff, decision, tmp_path, status, period):
    LATER[status]().to_csv(later := tmp_path / "later.csv", index=False)
    for output in ((), ("--json",)):
        asked = ("recheck", decision, later, *period, *output)
        plain = cutoff(*asked)
        runs = [cutoff(*asked, "--fail-on", level) for level in ("watch", "broken")]
        assert (plain.status, *(run.status for run in runs)) == (0, *EXITS[status])
        assert [(run.out, run.err) for run in runs] == [(plain.out, "")] * 2
    assert json.loads(plain.out)["status"] == status


def test_a_late_fall_that_the_whole_file_hides_fails_by_its_dates(cutoff, decision, tmp_path):
    rows = year(1, 12_000, level=1.2, since="2025-11-01")
    rows.loc[rows["day"] < "2025-11", "y"] = year(1, 12_000, level=-0.3)["y"]
    rows.to_csv(later := tmp_path / "later.csv", index=False)
    asked = ("recheck", decision, later, "--fail-on", "watch")
    assert cutoff(*asked).status == cutoff(*asked, "--period", "month").status == 4
    rows.drop(columns="day").to_csv(later, index=False)
    assert cutoff(*asked, "--json").json["status"] == "holds"


def test_no_other_status_can_be_failed_on(cutoff, decision):
    result = cutoff("recheck", decision, decision, "--fail-on", "unknown")
    assert (result.status, "--fail-on" in result.err) == (2, True)
