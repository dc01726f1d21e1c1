"""Data with no Latin letter in it, so that any English beside it is the product's own."""

import re

import numpy as np
import pandas as pd

_KEPT = {
    *"Cutoff Excel Python Parquet Lines Youden Jeffreys DeLong Holm Wilson English".split(),
    *"Language MySQL PostgreSQL Spark real Windows Shift Esc csv pptx potx".split(),
    *"flagged action tier approve decline review".split(),  # what `apply` adds
}


def english_in(text):
    """Words with two small letters running, other than names that Japanese writers keep too."""
    return {word for word in re.findall("[A-Za-z]+", text) if re.search("[a-z]{2}", word)} - _KEPT


def loans_in_japanese(n=1500):
    """Two models, an amount, a date and a group, as CSV."""
    random = np.random.default_rng(18)
    risk = random.beta(2, 8, n)
    days = pd.Timestamp(2026, 4, 1) + pd.to_timedelta(random.integers(0, 150, n), "D")
    columns = {
        "申込日": days.strftime("%Y年%m月%d日"),
        "経路": random.choice(["店頭", "電話", "提携先"], n),
        "融資額": random.integers(10, 300, n) * 10_000,
        "予測確率": risk.round(3),
        "旧予測確率": np.clip(risk + random.normal(0, 0.1, n), 0.001, 0.999).round(3),
        "延滞": (random.random(n) < risk).astype(int),
    }
    return pd.DataFrame(columns).to_csv(index=False)
