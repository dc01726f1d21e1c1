"""What a decision is expected to do, and the data that it was made on."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from metrics_core.decision.steps import DriftBins, Steps
from metrics_core.intake import Predictions
from metrics_core.numeric import Estimate, decimal_places, multiples, round_step


@dataclass(frozen=True)
class Fingerprint:
    """Enough about a decision's data to tell whether a file is the same, with no row of it."""

    file: str
    rows: int
    positives: float
    precision: Literal["float32", "float64"]
    decimals: int | None
    """The places that the scores were rounded to, if they were."""
    is_probability: bool
    digest: str
    """SHA-256 of each class's scores in order, so the order and spelling of rows do not matter."""
    range: tuple[float, float] | None = None
    """Round numbers at or beyond the lowest and the highest score. Unknown before version 3."""
    unscored: float | None = None
    """The share of the cases that had no score. Unknown before version 3."""

    @classmethod
    def of(cls, predictions: Predictions, column: str) -> "Fingerprint":
        sweep, digest = predictions.data.sweep(column), hashlib.sha256()
        for one in sweep.classes:
            digest.update((one.scores + 0).astype("<f8").tobytes())
            digest.update(f"{one.total(0):.9g} {one.total():.9g} {one.total(1, 1):.9g}".encode())
        return cls(
            predictions.table.name,
            int(predictions.data.used(column).sum()),
            sweep.scores.positives.total(0),
            "float32" if sweep.dtype == np.float32 else "float64",
            decimal_places(sweep.distinct, most=8),
            sweep.is_zero_to_one,
            digest.hexdigest(),
            _round_range(*sweep.score_range),
            round(unscored_share(predictions, column)[0], 2),
        )


def unscored_share(predictions: Predictions, column: str) -> tuple[float, float]:
    """Of the cases that the model was to score, the share with no score; and how many in all."""
    data = predictions.population
    lacking = np.isnan(data.models[column].scores) & (data.in_play is None or data.in_play)
    if stacked := predictions.stacked.get(column):
        lacking &= ~stacked.others[stacked.places]
    missing, scored = (
        float(rows.sum() if data.count is None else data.count[rows].sum())
        for rows in (lacking, data.scored(column))
    )
    return missing / (missing + scored), missing + scored


def _round_range(low: float, high: float) -> tuple[float, float]:
    if low == high:
        return low, high
    ends = multiples(round_step(high / 10 - low / 10), low, high)
    return float(ends[0]), float(ends[-1])


@dataclass(frozen=True)
class Promise:
    """The figures that a decision is expected to reach, which later cases are held against."""

    cases: float
    """The volume that counts and money refer to."""
    aim: str
    figures: dict[str, Estimate] = field(hash=False)
    """By measure, plus `event_rate` and `roc_auc`."""
    drift: DriftBins
    tier_shares: tuple[float, ...] = ()
    proof_rows: int = 0
    """The held-out rows that the figures come from. With none, optimism has been taken off."""
    steps: tuple[Steps, ...] = ()
    """The event rate along the score, for each of the policy's rules. Version 1 kept none."""
    likeness: float | None = None
    """The correlation of a cluster's outcomes, given their scores. None if no case repeats."""
