import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.isotonic import IsotonicRegression

from metrics_core import Sweep
from metrics_core.decision import fit_steps
from metrics_core.monitor import Days
from metrics_core.numeric import first_days, period_numbers
from tests.dated import year


def days(dates):
    dates = np.array(dates, dtype="datetime64[D]")
    return Days.of(dates, np.ones(len(dates), dtype=bool))


@pytest.mark.parametrize(
    ("period", "code"), [("day", "D"), ("week", "W-SUN"), ("month", "M"), ("quarter", "Q")]
)
def test_periods_start_where_pandas_says(period, code):
    dates = pd.date_range("1969-11-01", "1972-03-05")
    starts = first_days(period_numbers(dates.to_numpy().astype("datetime64[D]"), period), period)
    assert (starts == dates.to_period(code).start_time).all()


@pytest.mark.parametrize(
    ("dates", "period", "partial"),
    [
        (pd.date_range("2025-01-02", "2025-03-30"), "month", [True, False, True]),
        (pd.date_range("2025-01-01", "2025-03-31"), "month", [False, False, False]),
        (pd.bdate_range("2025-01-06", "2025-01-24"), "week", [False, False, False]),
        (["2025-01-01", "2025-02-01", "2025-03-01"], "month", [False, False, False]),
        (["2025-01-01", "2025-02-01", "2025-03-01", "2025-04-01"], "quarter", [False, True]),
    ],
)
def test_a_period_is_incomplete_only_if_the_data_would_have_had_more_of_it(dates, period, partial):
    assert [span.is_partial for span in days(dates).calendar(period)[0]] == partial


def test_a_row_without_a_date_is_in_no_period():
    assert days(["2025-03-04", "NaT", "2025-01-09"]).calendar("month")[1].tolist() == [1, -1, 0]


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_steps_hold_ten_cases_break_at_cutoffs_and_follow_the_isotonic_fit(direction):
    frame, sign = year(0, 5000), 1 if direction == "higher" else -1
    y, score = frame["y"].to_numpy(int), sign * frame["score"].to_numpy()
    cutoffs = [0.2 * sign, 0.35 * sign]
    steps = fit_steps(
        Sweep.from_predictions(y, score, direction=direction), cutoffs, np.linspace(-1, 1, 2001)
    )
    places = np.digitize(score, steps.edges)
    assert set(cutoffs) <= set(steps.edges)
    assert np.bincount(places).min() >= 10
    assert steps.rates == approx(pd.Series(y).groupby(places).mean().tolist())
    oracle = IsotonicRegression(increasing=sign > 0).fit_transform(score, y)
    assert np.abs(np.array(steps.rates)[places] - oracle).mean() < 0.005


def test_a_cutoff_with_under_ten_cases_beyond_it_makes_no_step():
    assert (
        fit_steps(
            Sweep.from_predictions([0] * 11 + [1] * 3, range(14)), [11], np.arange(14.0)
        ).edges
        == ()
    )
