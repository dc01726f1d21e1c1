"""What a newcomer types first either works, or says in one line what to write."""

from dataclasses import replace

import pytest

from metrics_core import (
    Cells,
    Goal,
    InputError,
    Payoff,
    Sweep,
    advise,
    choose,
    gains_curve,
    lift_curve,
    pr_curve,
    roc_curve,
    threshold_table,
)
from tests.support import calibrated

Y, P = calibrated(0, 300)
SWEEP = Sweep.from_predictions(Y, P)


@pytest.mark.parametrize(
    "function", [roc_curve, pr_curve, gains_curve, lift_curve, threshold_table, choose, advise]
)
@pytest.mark.parametrize("columns", [(Y, P), (Y.tolist(), P.tolist())], ids=["arrays", "lists"])
def test_columns_in_place_of_a_sweep_get_the_line_to_write(function, columns):
    with pytest.raises(InputError) as caught:
        function(*columns)
    assert f"{function.__name__}(Sweep.from_predictions(y_true, y_score))" in str(caught.value)
    assert "\n" not in str(caught.value)


def test_columns_given_to_the_class_itself_get_the_line_to_write():
    with pytest.raises(InputError, match=r"Sweep\.from_predictions\(y_true, y_score\)"):
        Sweep(Y, P)


def test_a_string_is_the_aim():
    choice = choose(SWEEP, "f1")
    assert (choice.aim, choice.point.f1) == ("f1", threshold_table(SWEEP)["f1"].max())
    assert advise(SWEEP, "f1").optimism == advise(SWEEP, Goal("f1")).optimism
    with pytest.raises(InputError, match="“f2” is not a measure"):
        choose(SWEEP, "f2")


@pytest.mark.parametrize("function", [choose, advise])
def test_a_payoff_in_place_of_the_goal_gets_the_line_to_write(function):
    with pytest.raises(InputError, match=r"not Payoff.*payoff="):
        function(SWEEP, Payoff(Cells(9, -1, 0, 0)))


def test_a_payoff_takes_its_cells_by_name():
    cells, rates = Cells(90, -10, 0, 0), Cells(0, 0, -0.5, 0)
    assert Payoff(tp=90, fp=-10) == Payoff(cells) == Payoff(fixed=cells)
    assert Payoff(fn=1, tn=2).fixed == Cells(0, 0, 1, 2)
    both = Payoff(tp=90, fp=-10, per_amount=rates)
    assert both == Payoff(cells, rates) == replace(Payoff(cells), per_amount=rates)
    with pytest.raises(InputError, match="within ±10¹⁵"):
        Payoff(tp=1e16)


@pytest.mark.parametrize(
    "arguments", [{"fixed": Cells(1, 0, 0, 0), "tp": 90}, {"fixed": 90}, {"per_amount": {"fn": 1}}]
)
def test_a_payoff_written_otherwise_gets_the_line_to_write(arguments):
    with pytest.raises(InputError, match=r"Payoff\(tp=90, fp=-10\)"):
        Payoff(**arguments)
