"""The engine against scikit-learn, in this process."""

import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks.measure import MILLION, Result, predictions, ratio, side_by_side
from metrics_core import Goal, Study, Sweep, calibrate, compare, suggested_edges, tier_table
from metrics_core.choice import advice_on, recommend
from metrics_core.money import CreditTerms, drawing_table
from metrics_core.numeric import Array
from metrics_core.sweep import Dataset, Model


def _scikit_learn(outcome: Array, score: Array) -> tuple[float, float]:
    return roc_auc_score(outcome, score), average_precision_score(outcome, score)


def sweep(_: Path) -> Iterator[Result]:
    from rapidstats import metrics as rapid

    y, s = predictions(10 * MILLION)

    def ours(*, every_split: bool = False) -> tuple[float, float]:
        swept = Sweep.from_predictions(y, s)
        if every_split:
            swept.splits()
        return swept.roc_auc, swept.average_precision

    def rapidstats() -> tuple[float, float]:
        return rapid.roc_auc(y, s), rapid.average_precision(y, s)

    np.testing.assert_allclose(ours(), _scikit_learn(y, s), rtol=1e-9)
    own, merged, sklearn, other = side_by_side(
        ours, lambda: ours(every_split=True), lambda: _scikit_learn(y, s), rapidstats, rounds=3
    )
    yield ratio("Sweep, AUC and AP, 10M rows: scikit-learn / Cutoff", sklearn, own, at_least=8)
    yield ratio("The same: rapidstats / Cutoff", other, own)
    yield ratio("The same, also indexing every split: scikit-learn / Cutoff", sklearn, merged)


def money(_: Path) -> Iterator[Result]:
    y, s = predictions(MILLION)
    swept = Sweep.from_predictions(y, s, amount=np.random.default_rng(1).lognormal(9, 1, MILLION))

    def from_arrays() -> None:
        Study.from_predictions(y, s).evaluate(payoff={"fn": -600, "tn": 100}).to_dict()

    own, auc = side_by_side(from_arrays, lambda: roc_auc_score(y, s))
    what = "`Study.evaluate` with money, from 1M outcomes and scores / one `roc_auc_score`"
    yield ratio(what, own, auc, at_most=3)

    losses = itertools.count(0.5, 0.01)

    def change_a_cost() -> None:
        terms = CreditTerms(0.1, next(losses))
        advice_on(recommend(swept, Goal(), terms.payoff()), swept, Goal(), terms.payoff())
        drawing_table(swept, terms.payoff())

    own, auc = side_by_side(change_a_cost, lambda: roc_auc_score(y, s))
    yield ratio("Decide after a new cost, 1M rows / one `roc_auc_score`", own, auc)


def clusters(folder: Path) -> Iterator[Result]:
    y, s = predictions(MILLION)
    customer = np.random.default_rng(1).integers(0, MILLION // 10, MILLION)
    frame = pd.DataFrame({"customer_id": customer, "default": y, "pd": s})
    named = frame.assign(customer_id="C" + frame["customer_id"].astype(str))
    named.to_csv(file := folder / "statements.csv", index=False)

    def evaluate(data: object, payoff: dict[str, float] | None, cluster: str | None) -> None:
        Study.read(data, cluster=cluster).evaluate(payoff=payoff).to_dict()

    for source, data in (("a CSV, ids as text", file), ("a frame, ids as numbers", frame)):
        for money, payoff in (("", None), (", with money", {"fn": -600.0, "tn": 100.0})):
            own, plain = side_by_side(*(partial(evaluate, data, payoff, c) for c in (None, "")))
            what = f"Evaluating {source}{money}, 1M rows of 100,000 customers / without clusters"
            yield ratio(what, own, plain, at_most=2)


def models(_: Path) -> Iterator[Result]:
    y, s = predictions(MILLION)
    random = np.random.default_rng(1)
    scores = {f"model {n}": s + random.normal(0, 0.02, MILLION) for n in range(5)}

    def ours() -> None:
        compare(Dataset(y, {name: Model(score) for name, score in scores.items()}), list(scores))

    own, sklearn = side_by_side(
        ours, lambda: [_scikit_learn(y, x) for x in scores.values()], rounds=3
    )
    what = "Five models with paired tests, 1M rows / scikit-learn's five AUCs and APs"
    yield ratio(what, own, sklearn)


def tiers(_: Path) -> Iterator[Result]:
    y, s = predictions(MILLION)

    def ours() -> None:
        swept = Sweep.from_predictions(y, s)
        calibrate(swept)
        tier_table(swept, suggested_edges(swept))

    own, aucs = side_by_side(ours, lambda: [roc_auc_score(y, s) for _ in range(2)])
    yield ratio("Risk tiers from unsorted scores, 1M rows / two `roc_auc_score`", own, aucs)
