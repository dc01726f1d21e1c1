"""Simulated years of cases whose score is their true chance, for tests of Over time."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from metrics_core import Goal, Roles, read_predictions
from metrics_core.choice import Policy
from metrics_core.decision import ModelPlan, Plan
from metrics_core.intake import frame_table
from metrics_core.money import CreditTerms
from metrics_core.monitor import gather, judge_periods, later_predictions
from metrics_core.study import Study

LOANS = CreditTerms(0.15, 0.6, 1000)


def year(seed, n=24_000, *, start="2025-01-01", days=365, mix=0.0, level=0.0, since=None):
    """From `since`, `mix` moves the scores and `level` the odds at every score."""
    random = np.random.default_rng(seed)
    day = np.datetime64(start) + np.sort(random.integers(0, days, n))
    changed = day >= np.datetime64(since or start)
    log_odds = random.normal(-2, 1.2, n) + mix * changed
    return pd.DataFrame(
        {
            "id": [f"{seed}-{row}" for row in range(n)],
            "day": day.astype(str),
            "channel": random.choice(["web", "shop"], n),
            "score": expit(log_odds).round(4),
            "y": pd.array(random.random(n) < expit(log_odds + level * changed), dtype="Int8"),
        }
    )


def study_on(frame, policy=None, money=LOANS, limits=(), review=None, **roles):
    predictions = read_predictions(frame, roles=Roles("y", **roles))
    plan = Plan("score", (ModelPlan("score", policy or Policy.at(0.2)),))
    return Study(
        predictions, replace(plan, money=money, goal=Goal(None, tuple(limits)), review=review)
    )


def read(decision, frame, name="later"):
    return later_predictions(decision, frame_table(frame, name, None))


def over_time(decision, *frames, period="month"):
    later = [read(decision, frame, f"file {n}") for n, frame in enumerate(frames, 1)]
    return judge_periods(gather(decision, later), period)
