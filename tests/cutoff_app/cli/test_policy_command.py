import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from cutoff_app.cli import commands, console
from metrics_core.money import Review
from metrics_core.study import Decision
from tests.policies import after
from tests.support import ROOT

MONEY, REVIEW = ("--payoff", "tp=60,fp=-30"), ("--review", "cost=4,catch=90%,false_alarm=0.1")


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    score = random.beta(2, 4, 4000).round(2)
    channel = random.choice(["Web", "shop", "fax", ""], 4000, p=[0.5, 0.494, 0.003, 0.003])
    y = (random.random(4000) < score * np.where(channel == "Web", 1.5, 0.6)).astype(int)
    frame = pd.DataFrame({"y": y, "score": score, "channel": channel, "half": np.arange(4000) % 2})
    frame.to_csv("a.csv", index=False)
    return frame


def replayed(frame, rules):
    """The profit, and how many each rule reviews."""
    named, profit, reviews = [rule["segment"] for rule in rules], 0, []
    for rule in rules:
        own = frame[frame.channel.where(frame.channel.isin(named), "") == (rule["segment"] or "")]
        flagged = own.score >= (np.inf if rule["threshold"] is None else rule["threshold"])
        reach = rule["review_threshold"]
        reviewed = ~flagged & (own.score >= (np.inf if reach is None else reach))
        profit += np.where(own.y, 60, -30) @ flagged + np.where(own.y, 50, -7) @ reviewed
        reviews.append(reviewed.sum())
    return profit, reviews


def test_the_rules_earn_what_is_reported_and_are_saved(rows, cutoff):
    asked = ("policy", "a.csv", *MONEY, *REVIEW, "--by", "channel", "--require", "reviewed<=500")
    found = cutoff(*asked, "--save", "d.json", "--json").json
    rules, money = found["rules"], found["money"]
    assert [rule["segment"] for rule in rules] == ["shop", "Web", None]
    profit, reviews = replayed(rows, rules)
    assert (money["profit"], [rule["reviewed"] for rule in rules]) == (approx(profit), reviews)
    assert 400 < sum(reviews) <= 500
    assert sum(rule["flagged"] + rule["reviewed"] + rule["passed"] for rule in rules) == 4000
    single = cutoff("evaluate", "a.csv", *MONEY, "--json").json["money"]["profit"]
    assert money["profit_one_cutoff"] == single
    assert 0 < money["gain_held_out_ci"][0] < money["gain_held_out"] < profit - single
    plan = Decision.from_bytes(Path("d.json").read_bytes(), "d.json").plan
    assert plan.policy.of("web").review_threshold == rules[1]["review_threshold"]
    assert plan.review == Review(4, 0.9, 0.1)
    text = cutoff(*asked).out
    assert all(
        said in text for said in ("Cutoffs by “channel” earn", "one more review", "unlawful")
    )


def test_what_the_solver_prints_stays_out_of_the_json(rows):
    noisy = (
        "import os; from metrics_core import Study; from cutoff_app.cli.main import main;"
        "search = Study.policy;"
        "Study.policy = lambda *a, **k: os.write(1, b'tmpSolver.run();') and search(*a, **k);"
        "main()"
    )
    asked = [sys.executable, "-c", noisy, "policy", "a.csv", *MONEY, "--json"]
    run = subprocess.run(asked, capture_output=True, env=os.environ | {"PYTHONPATH": str(ROOT)})
    assert "rules" in json.loads(run.stdout)


def test_today_and_a_stress_open_the_output(rows, cutoff):
    asked = ("policy", "a.csv", *MONEY, *REVIEW, "--today", "0.5", "--stress", "1.5")
    found, lines = cutoff(*asked, "--json").json, cutoff(*asked).out.splitlines()
    gain = found["money"]["profit"] - found["today"]["money"]["profit"]
    assert f"about {float(f'{gain:.2g}'):,.0f} more than today." in lines[0]
    assert any(f"{found['stress'][0]['profit']:,.0f}" in x for x in lines if "1.5 times" in x)
    assert "not both" in cutoff(*asked, "--safe", "--exact").err


def test_proof_rows_judge_the_gain(rows, cutoff):
    asked = ("a.csv", *MONEY, "--prove-on", "half=1", "--json")
    found = cutoff("policy", *asked, *REVIEW).json
    profit = replayed(rows[rows.half == 1], found["rules"])[0]
    single = cutoff("evaluate", *asked).json["holdout"]["money"]["profit"]
    assert found["holdout"]["money"]["profit"] == approx(profit)
    assert found["money"]["gain_held_out"] == approx(profit - single)


@pytest.mark.parametrize("asked", [("--by", "half"), ("--review", "cost=99,catch=1,false_alarm=0")])
def test_one_cutoff_is_enough(rows, cutoff, asked):
    assert "One cutoff is enough." in cutoff("policy", "a.csv", *MONEY, *asked).out


@pytest.mark.parametrize(
    ("asked", "status", "says"),
    [
        (REVIEW, 2, "--payoff"),
        ((*MONEY, "--review", "cost=4"), 2, "each of cost, catch and false_alarm"),
        ((*MONEY, "--review", "cost=4,catch=90,false_alarm=0"), 2, "0% to 100%"),
        ((*MONEY, "--review", "cost=-4,catch=1,false_alarm=0"), 2, "must cost"),
        ((*MONEY, "--by", "region"), 2, "no column “region”"),
        ((*MONEY, *REVIEW, "--require", "recall>=0.95", "--require", "flagged<=9"), 3, "Ease"),
    ],
)
def test_what_cannot_be_done_is_explained(rows, cutoff, asked, status, says):
    result = cutoff("policy", "a.csv", *asked)
    assert (result.status, result.out) == (status, "")
    assert says in result.err


BY_CHANNEL = ("policy", "a.csv", *MONEY, "--by", "channel", "--require", "flagged<=900")


def with_no_time(monkeypatch):
    monkeypatch.setattr(commands, "TimeLimit", lambda **options: after(0, **options))


def test_a_search_that_stops_early_says_how_much_more_the_best_may_earn(rows, cutoff, monkeypatch):
    full = cutoff(*BY_CHANNEL, "--json").json
    assert not full["search"]["stopped_early"] and "may earn" not in cutoff(*BY_CHANNEL).out
    with_no_time(monkeypatch)
    cut = cutoff(*BY_CHANNEL, "--json").json
    profit, room = replayed(rows, cut["rules"])[0], cut["search"]["may_earn_more"]
    assert cut["search"]["stopped_early"] and cut["money"]["gain_held_out"] is None
    assert profit < replayed(rows, full["rules"])[0] <= profit + room
    text = " ".join(cutoff(*BY_CHANNEL).out.split())
    said = r"The search stopped early. The best policy may earn up to ([\d,]+) \(([\d.]+)%\) more."
    money, share = (float(part.replace(",", "")) for part in re.search(said, text).groups())
    assert room <= money <= 1.1 * room and room <= share / 100 * profit <= 1.1 * room
    assert "no time left to test" in text and "One cutoff is enough" not in text


def test_running_out_of_time_is_no_proof_that_no_policy_meets_the_limits(rows, cutoff, monkeypatch):
    asked = (*BY_CHANNEL, "--require", "recall>=0.45")
    assert cutoff(*asked).status == 0
    assert "No such policy gives" in cutoff(*BY_CHANNEL, "--require", "recall>=0.9").err
    with_no_time(monkeypatch)
    result = cutoff(*asked)
    assert result.status == 3 and "No such policy" not in result.err
    assert "The search stopped early." in result.err and "there may be one" in result.err


def test_an_untested_policy_promises_no_more_than_one_cutoff(rows, cutoff, monkeypatch):
    monkeypatch.setattr("metrics_core.choice.policy.refinement._folds", lambda *_: None)
    money = cutoff(*BY_CHANNEL, "--save", "d.json", "--json").json["money"]
    promised = Decision.from_bytes(Path("d.json").read_bytes()).promise.figures["profit"].value
    assert promised <= money["profit_one_cutoff"] < money["profit"]


def test_the_progress_line_follows_the_search(rows, cutoff, monkeypatch):
    shown = []

    def now_doing(step):
        console.now_doing(step)
        shown.append(console._LINE.steps[-1])

    monkeypatch.setattr(commands, "now_doing", now_doing)
    rows.assign(date=[f"2026-03-{1 + n % 12:02}" for n in rows.index]).to_csv("a.csv", index=False)
    assert "another may earn more" in cutoff(*BY_CHANNEL[:-1], "flagged<=70/day").out
    assert "Fitting the limits per period, round 1 of 10…" in shown
    assert shown[-1] == "Testing the policy on fold 5 of 5…"


@pytest.mark.skipif(sys.platform == "win32", reason="it blocks a signal as POSIX does")
def test_ctrl_c_ends_the_command_while_the_solver_runs(rows):
    """The stand-in never returns, and no signal reaches its thread, as with compiled code."""
    code = f"""
import atexit, os, signal, threading, scipy.optimize
from metrics_core.choice.policy.knapsack import Knapsack
signal.signal(signal.SIGINT, signal.default_int_handler)
def solver(*_, **__):
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait()
scipy.optimize.milp, Knapsack._is_close = solver, lambda *_: False
atexit.register(print, "Python was taken down around the solver.")
from cutoff_app.cli.main import main
main({["policy", str(Path("a.csv").resolve()), *BY_CHANNEL[2:]]!r})
"""
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=100)
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")
