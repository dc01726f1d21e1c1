"""The search for a policy: against scikit-learn's AUC, with daily limits, and in a report."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.metrics import roc_auc_score

from benchmarks.measure import MILLION, Result, ratio, side_by_side
from benchmarks.refine import refine
from metrics_core import Goal, Limit, Study, read_predictions
from metrics_core.choice import Grouping, Members
from metrics_core.intake import Predictions
from metrics_core.money import CreditTerms, Review
from metrics_core.sweep import Dataset, Model

GROUPS = 10
PAYOFF, REVIEW = {"fn": -600, "fp": -100}, Review(20, 0.9, 0.1)
MONEY = "--payoff=fn=-600,fp=-100"
DAILY = ["reviewed<=420/day", "flagged<=850/day"]
SHARES = ["reviewed_share<=0.0504", "flagged_share<=0.102"]
RATES = {20: ["recall>=0.395", "precision>=0.38"], 200: ["recall>=0.385", "precision>=0.365"]}
"""By the number of groups, since fewer cases have cutoffs of their own among 200."""


def policy(folder: Path) -> Iterator[Result]:
    yield from _against_auc()
    yield from _daily_limits(folder)
    yield from _report(folder)


def _twelve_days(folder: Path, groups: int) -> Path:
    random, rows, file = np.random.default_rng(0), 100_000, folder / f"{groups}.csv"
    score, group = random.beta(1, 9, rows), random.integers(groups, size=rows)
    columns = {
        "y_true": (random.random(rows) < score * (0.5 + group / groups)).astype(int),
        "score": score,
        "branch": [f"branch {n}" for n in group],
        "date": np.datetime64("2026-03-01") + random.integers(12, size=rows),
    }
    pd.DataFrame(columns).to_csv(file, index=False)
    return file


def _daily_limits(folder: Path) -> Iterator[Result]:
    """From a file that has been read to the policy and its held-out gain."""

    def search(predictions: Predictions, limits: list[str]) -> None:
        study = Study.open(predictions)
        found = study.policy(by="branch", review=REVIEW, payoff=PAYOFF, require=limits).found
        assert found.feasible and found.tested

    what = "Twenty groups with a band and four limits, 100,000 rows: two of them daily / as shares"
    for groups, name in ((20, what), (200, "The same with 200 groups")):
        read = read_predictions(_twelve_days(folder, groups))
        both = (partial(search, read, limits + RATES[groups]) for limits in (DAILY, SHARES))
        yield ratio(name, *side_by_side(*both, rounds=3))


def _report(folder: Path) -> Iterator[Result]:
    """Whole commands. One cutoff's memo is the reading and the writing, with no search."""

    def cutoff(*arguments: str | Path) -> None:
        command = [sys.executable, "-m", "cutoff_app", *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    file, saved = _twelve_days(folder, 20), [folder / "policy.json", folder / "cutoff.json"]
    asked = ["--by", "branch", "--review", "cost=20,catch=0.9,false_alarm=0.1"]
    asked += [f"--require={limit}" for limit in DAILY + RATES[20]]
    cutoff("policy", file, MONEY, *asked, "--save", saved[0])
    cutoff("evaluate", file, MONEY, "--save", saved[1])
    memos = (partial(cutoff, "report", one, file, "-o", folder / "memo.html") for one in saved)
    what = "`cutoff report`, the memo of those twenty groups / of one cutoff"
    yield ratio(what, *side_by_side(*memos, rounds=3))


def _against_auc() -> Iterator[Result]:
    """From raw columns to the policy and its held-out gain. Every limit binds."""
    random = np.random.default_rng(0)
    score, group = random.beta(1, 9, MILLION), random.integers(GROUPS, size=MILLION)
    outcome = (random.random(MILLION) < score * (0.5 + group / GROUPS)).astype(np.int8)
    amount = random.lognormal(7, 0.5, MILLION)
    column = pa.chunked_array([pa.array([f"branch {n}" for n in range(GROUPS)]).take(group)])

    def search(typical: float | None, *limits: str) -> None:
        data = Dataset(outcome, {"m": Model(score)}, amount=None if typical else amount)
        found = refine(
            data,
            "m",
            Goal(limits=tuple(map(Limit.parse, limits))),
            CreditTerms(0.1, 0.6, typical).payoff(),
            review=REVIEW,
            grouping=Grouping.of("branch", Members.of(column), data, "m"),
        )
        assert len(found.policy.groups) == GROUPS and found.feasible

    capacity, shared = "reviewed<=50000", ("flagged_share<=0.12", "precision>=0.3")
    plain, hard, auc = side_by_side(
        partial(search, 1000, capacity),
        partial(search, None, capacity, *shared),
        partial(roc_auc_score, outcome, score),
        rounds=3,
    )
    what = "Ten groups with a band under a capacity, 1M rows, held-out gain included"
    yield ratio(f"{what}: Cutoff / roc_auc_score", plain, auc)
    yield ratio("The same, with each row’s amount and two more limits", hard, auc)
