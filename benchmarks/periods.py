"""A year of days, against one pass of scikit-learn's AUC."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.measure import MILLION, Result, predictions, ratio, side_by_side
from metrics_core import Roles, read_predictions
from metrics_core.decision import Plan
from metrics_core.money import CreditTerms
from metrics_core.monitor import History, gather, judge_periods
from metrics_core.study import Study


def periods(_: Path) -> Iterator[Result]:
    (y, s), random = predictions(MILLION), np.random.default_rng(1)
    days = np.datetime64("2025-01-01") + random.integers(0, 365, MILLION)
    frame = pd.DataFrame({"y": y, "score": s, "day": days, "loan": random.lognormal(9, 1, MILLION)})
    read = read_predictions(frame, roles=Roles("y", amount="loan", date="day"))
    plan = Plan.at("score", 0.2, money=CreditTerms(0.15, 0.6))
    decision = Study(read, plan).evaluate().decision

    def by_day() -> History:
        found = judge_periods(gather(decision, [read]), "day")
        assert len(found.statuses) == len(found.psi) == 365
        for key in set(decision.promise.figures) - {"roc_auc"}:
            found.actual(key), found.estimated(key)
        return found

    own, with_verdict, sklearn = side_by_side(
        by_day, lambda: by_day().whole.checks, lambda: roc_auc_score(y, s)
    )
    what = "365 days of 1M rows, each judged and estimated: Cutoff / roc_auc_score"
    yield ratio(what, own, sklearn)
    yield ratio("The same, with the figures of all the days together", with_verdict, sklearn)
