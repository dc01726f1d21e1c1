"""A memo shows no outcome of a group or a tier with fewer than ten cases."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest

from metrics_core.sweep import Sweep, pooled, private_stops, slider_stops
from tests.support import ROOT, calibrated

FULL = ROOT / "tests" / "decisions" / "version-1.json"
TIERS = [{"name": name, "action": "approve", "margin": None} for name in ("Bulk", "Ten", "Few")]


class Memo:
    def __init__(self, text):
        self.body = re.sub(r"<(script|style).*?</\1>", "", text, flags=re.S)

    def rows(self, name):
        """The text of each table's row that is headed by this name."""
        rows = (re.sub(r"<[^>]*>", " ", row) for row in re.findall(r"<tr.*?</tr>", self.body, re.S))
        return [
            text for row in rows if (text := " ".join(html.unescape(row).split())).startswith(name)
        ]

    def chart(self, name):
        """The labels of the chart that shows this name, and the number of marks on it."""
        for figure in re.findall(r'<figure class="co-plotted".*?</figure>', self.body, re.S):
            if name in (labels := re.findall(r'<span style="--x[^>]*>([^<]*)', figure)):
                return set(labels), figure.count('class="column"')
        raise AssertionError(f"No chart shows {name}.")


@pytest.fixture
def memo(cutoff, tmp_path):
    """Groups that are also tiers: 300 cases, 10 cases with 3 events, and `few` cases with 4."""

    def write(few, weight=None, prevalence=None, customers=None):
        y, p = calibrated(0, 300)
        loans = pd.DataFrame(
            {
                "default": np.concatenate([y, np.arange(10) < 3, np.arange(few) < 4]),
                "boosted": [
                    *p.clip(0, 0.59).round(3),
                    *np.resize([0.61, 0.62], 10),
                    *np.resize([0.81, 0.82], few),
                ],
                "education": ["north"] * 300 + ["south"] * 10 + ["islands"] * few,
                "credit_limit": 1000,
                "w": weight or 1,
            }
        )
        if customers:
            loans["customer_id"] = [*range(310), *(310 + np.arange(few) % customers)]
        decision = json.loads(FULL.read_text(encoding="utf-8"))
        decision["roles"] |= {
            "scores": decision["roles"]["scores"][:1],
            "id": "",
            "segments": ["education"],
        }
        decision["roles"] |= {"weight": "w" if weight else "", "prevalence": prevalence}
        decision["plan"] |= {
            "model": "boosted",
            "today": None,
            "pinned": [],
            "recalibrations": [],
            "rival": None,
            "reference": "north",
            "volume": None,
            "goal": {"aim": "profit", "limits": []},
            "tiers": {"edges": [0.6, 0.8], "offers": TIERS},
            "sections": ["tiers", "segments"],
        }
        paths = [tmp_path / name for name in ("decision.json", "loans.csv", "memo.html")]
        paths[0].write_text(json.dumps(decision), encoding="utf-8")
        loans.to_csv(paths[1], index=False)
        result = cutoff("report", *paths[:2], "-o", paths[2])
        assert result.status == 0, result.err
        return Memo(paths[2].read_text(encoding="utf-8"))

    return write


@pytest.mark.parametrize("weight", [None, 50])
def test_nine_cases_show_no_outcomes_however_heavily_they_are_weighted(memo, weight):
    page = memo(9, weight)
    assert "44.4%" not in page.body  # 4 of 9

    assert "30.0%" not in page.body  # 3 of 10, which would give the nine away
    (group,) = page.rows("islands")
    assert "counted in “south”" in group
    assert re.findall(r"\d+", group) == [str(9 * (weight or 1))]
    assert "36.8%" in page.rows("south")[0]  # 7 of 19
    assert page.chart("north") == ({"north", "south"}, 2)
    (tier,) = page.rows("Few")  # and no row of prices, whose realised profit would count the events
    assert re.findall(r"[\d.]+%", tier) == ["2.8%", "0%"]  # its share of the cases, and approved
    assert "36.8%" in page.rows("Ten")[0]
    assert page.chart("Ten") == ({"Bulk", "Ten"}, 2)


def test_ten_cases_show_theirs(memo):
    page = memo(10)
    assert "40.0%" in page.rows("islands")[0]
    assert "40.0%" in page.rows("Few")[0]
    assert len(page.rows("Few")) == 2
    assert page.chart("south") == ({"north", "south", "islands"}, 3)
    assert page.chart("Ten") == ({"Bulk", "Ten", "Few"}, 3)


def test_nine_cases_show_no_outcomes_at_a_restated_event_rate(memo):
    page = memo(9, prevalence=0.02)
    (tier,) = page.rows("Few")
    assert len(re.findall(r"[\d.]+%", tier)) == 2  # its share of the cases, and approved
    assert page.chart("Ten") == ({"Bulk", "Ten"}, 2)
    assert page.chart("north") == ({"north", "south"}, 2)


def test_the_rows_of_one_customer_are_one_case(memo):
    many, one = memo(12, customers=12), memo(12, customers=1)
    for name in ("islands", "Few"):
        assert any("33.3%" in row for row in many.rows(name))
        assert not any("33.3%" in row for row in one.rows(name))


def test_stops_and_runs_of_amounts_are_ten_customers_apart():
    y, p = calibrated(3, 200, 2, 2)
    amount, customer = np.random.default_rng(0).lognormal(8, 1, 200), np.arange(200).repeat(12)
    sweep = Sweep.from_predictions(
        y[customer], p[customer], amount=amount[customer], cluster=customer
    )
    stops = private_stops(sweep, slider_stops(sweep), 0.5)
    assert len(stops) > 10
    assert np.histogram(p, stops)[0].min() >= 10
    # Where a step holds one default, the money between its stops must not be that loan.
    steps = pooled(sweep, np.sort(p)).at_each(np.sort(p)).sums(1, 1).fn
    assert not np.isclose(np.diff(steps)[:, None] / 12, amount).any()
