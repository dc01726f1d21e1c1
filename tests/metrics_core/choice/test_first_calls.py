"""What a newcomer types first either works, or says in one line what to write."""

import math
from dataclasses import replace

import pandas as pd
import pytest

from metrics_core import (
    Cells,
    Goal,
    InputError,
    Limit,
    Payoff,
    Roles,
    Sweep,
    advise,
    choose,
    compare,
    count_by_score,
    gains_curve,
    lift_curve,
    pr_curve,
    read_predictions,
    roc_curve,
    threshold_table,
    tier_table,
)
from tests.support import calibrated

Y, P = calibrated(0, 300)
SWEEP = Sweep.from_predictions(Y, P)
FRAME = pd.DataFrame({"y": Y, "p": P, "p_new": P**2, "region": ["north", "south"] * 150})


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


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: threshold_table(SWEEP, metrics=["typo"]), "“typo” is not a measure"),
        (lambda: threshold_table(SWEEP, metrics=["profit"]), "needs money"),
        (lambda: threshold_table(SWEEP, payoff=Payoff(per_amount=Cells(1, 0, 0, 0))), "no amount"),
        (lambda: threshold_table(SWEEP, payoff={"tp": 90}), r"Payoff\(tp=90"),
        (lambda: choose(SWEEP, "profit", {"tp": 90}), r"Payoff\(tp=90"),
        (lambda: SWEEP.at(0.3).estimate("typo"), "Choose from “accuracy”.*“fnr”"),
        (lambda: SWEEP.at(0.3).why_undefined("typo"), "Choose from “accuracy”"),
        (lambda: choose(SWEEP, Goal("f1", (Limit("recall", "=>", 0.8),))), "is not a limit"),
        (lambda: tier_table(SWEEP, [0.4, 0.2]), "must rise"),
        (lambda: tier_table(SWEEP, [0.2, math.nan]), "must be a number"),
        (lambda: Sweep.from_predictions(pd.Series(Y), pd.Series(P)[::-1]), "in another order"),
        (lambda: read_predictions(FRAME).data.sweep("typo"), "no model “typo”. Choose from “p”"),
        (lambda: compare(read_predictions(FRAME).data, "p_new"), "two models or more"),
    ],
)
def test_a_slip_is_refused_with_what_to_write(call, said):
    with pytest.raises(InputError, match=said):
        call()


def test_one_value_stands_for_a_list_of_it():
    assert threshold_table(SWEEP, metrics="recall").columns[-1] == "recall"
    assert len(tier_table(SWEEP, 0.3)) == 2
    assert "region" in count_by_score(FRAME, "y", "p", segments="region")
    limit = Limit("recall", ">=", 0.8)
    assert Goal("f1", limit) == Goal("f1", ["recall>=80%"]) == Goal("f1", (limit,))


def test_roles_take_plain_names_and_a_class_that_is_a_number():
    roles = read_predictions(FRAME, roles=Roles("y", positive=0, scores="p_new"), yes=True).roles
    assert (roles.positive, [score.column for score in roles.scores]) == ("0", ["p_new"])
