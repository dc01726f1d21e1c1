"""Simulate the samples whose names begin with "simulated". See README.md in this folder.

    python sample_data/simulate.py

No case here is real. Each score is the case's true chance, unless its function says otherwise.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

SEED = 7
HERE = Path(__file__).parent
WORSE_FROM, RISKIER_FROM = pd.Timestamp("2025-10-01"), pd.Timestamp("2026-02-01")
A_DAY = np.array([105, 95, 90, 90, 85, 45, 30])
"""Applicants, from Monday to Sunday."""


def loans() -> pd.DataFrame:
    """In October 2025 every chance rises, and no score does. From February riskier people apply."""
    random = np.random.default_rng(SEED)
    days = pd.date_range("2025-01-01", "2026-03-31")
    applied = days.repeat(
        random.poisson(A_DAY[days.day_of_week] * random.gamma(40, 1 / 40, len(days)))
    )
    size = len(applied)
    log_odds = random.normal(-2.5, 1.15, size) + 0.45 * (applied >= RISKIER_FROM)
    default = random.random(size) < expit(log_odds + 0.55 * (applied >= WORSE_FROM))
    return pd.DataFrame(
        {
            "loan_id": np.arange(size) + 100_001,
            "applied": applied,
            "channel": random.choice(["branch", "online", "broker"], size, p=[0.3, 0.5, 0.2]),
            "amount": random.lognormal(8.7, 0.45, size).round(-2).astype(int),
            "pd": expit(log_odds).round(4),
            "default": pd.Series(default).astype("Int8"),
        }
    )


def _outcomes(random: np.random.Generator, log_odds: np.ndarray) -> np.ndarray:
    return (random.random(len(log_odds)) < expit(log_odds)).astype(int)


def churn(size: int = 4000) -> pd.DataFrame:
    """New customers and those on monthly contracts leave more often."""
    random = np.random.default_rng(SEED)
    contract = random.choice(["monthly", "one year", "two years"], size, p=[0.5, 0.3, 0.2])
    months = random.integers(1, 73, size)
    log_odds = random.normal(-1.9, 1.1, size) + 1.2 * (contract == "monthly") - months / 50
    return pd.DataFrame(
        {
            "customer_id": np.arange(size) + 1,
            "contract": contract,
            "tenure": np.where(months <= 12, "first year", "later"),
            "score": expit(log_odds).round(3),
            "churned": _outcomes(random, log_odds),
        }
    )


def fraud() -> pd.DataFrame:
    """Thirty days of card payments, of which frauds tend to be larger."""
    random = np.random.default_rng(SEED)
    days = pd.date_range("2026-03-01", periods=30)
    paid = days.repeat(random.poisson(300, len(days)))
    size = len(paid)
    channel = random.choice(["in person", "online"], size, p=[0.55, 0.45])
    log_odds = random.normal(-6.6, 2.4, size) + 1.0 * (channel == "online")
    is_fraud = _outcomes(random, log_odds)
    return pd.DataFrame(
        {
            "transaction_id": np.arange(size) + 1,
            "date": paid,
            "channel": channel,
            "amount": random.lognormal(3.9 + 0.8 * is_fraud, 0.8).round(2),
            "score": expit(log_odds).round(4),
            "fraud": is_fraud,
        }
    )


def screening(size: int = 3000) -> pd.DataFrame:
    """A disease that is commoner with age."""
    random = np.random.default_rng(SEED)
    age = random.integers(40, 80, size)
    log_odds = random.normal(-3.3, 1.6, size) + (age - 60) / 25
    return pd.DataFrame(
        {
            "patient_id": np.arange(size) + 1,
            "age_band": np.where(age < 60, "40 to 59", "60 to 79"),
            "sex": random.choice(["female", "male"], size),
            "risk": expit(log_odds).round(3),
            "disease": _outcomes(random, log_odds),
        }
    )


if __name__ == "__main__":
    table = loans()
    later, pending = table["applied"] >= WORSE_FROM, table["applied"] >= RISKIER_FROM
    files = {
        "simulated_loans": table[~later],
        "simulated_loans_later": table.assign(default=table["default"].mask(pending))[later],
        "simulated_loans_outcomes": table.loc[pending, ["loan_id", "default"]],
        "simulated_churn": churn(),
        "simulated_fraud": fraud(),
        "simulated_screening": screening(),
    }
    for name, made in files.items():
        made.to_csv(HERE / f"{name}.csv", index=False, lineterminator="\n")
