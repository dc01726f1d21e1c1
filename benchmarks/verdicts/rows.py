"""A claim that the product makes, and how often it may be wrong."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.verdicts.kinds import KINDS, Kind, Sample
from metrics_core.numeric import Estimate

Trial = Callable[[Sample, np.random.Generator], float | None]
"""Whether the product was wrong about one file; None if it declined to judge.

A row that is only there to compare with may give a figure instead, whose mean is shown.
All rows see the same files, one after another, so rows can share work through `lru_cache(1)`.
"""
RUNS = 1000


@dataclass(frozen=True)
class Row:
    what: str
    trial: Trial
    should: float | None
    """How often it should be wrong. None for a row that is only there to compare with."""
    at_least: float = 0.0
    at_most: float = 1.0
    runs: int = RUNS
    """Files of each kind, in the full table."""
    kinds: tuple[Kind, ...] = KINDS
    """Variants keep their names, which are the table's columns."""
    quick: bool = True
    """Whether the tests run it too."""
    finds: bool = False
    """It is in the table's second half: its trial says whether a fault was found."""


def interval(what: str, trial: Trial, runs: int = RUNS, kinds: tuple[Kind, ...] = KINDS) -> Row:
    """A 95% interval, which must cover the truth in 92% to 98.5% of files."""
    return Row(what, trial, 0.05, 0.015, 0.08, runs, kinds)


def alarm(
    what: str, trial: Trial, runs: int = RUNS, kinds: tuple[Kind, ...] = KINDS, should: float = 0.05
) -> Row:
    """A verdict tried where it is false, which must be given in at most 6.5% of files."""
    return Row(what, trial, should, 0.0, 0.065, runs, kinds)


def found(
    what: str, trial: Trial, at_least: float, runs: int = RUNS, kinds: tuple[Kind, ...] = KINDS
) -> Row:
    """A plain fault, which must be found and rightly named in at least this share of files.

    With 0 it is only there to compare with.
    """
    return Row(what, trial, at_least or None, at_least, 1.0, runs, kinds, finds=True)


def misses(estimate: Estimate, truth: float) -> bool | None:
    """Whether an interval leaves the truth out; None where there is no interval."""
    if math.isnan(estimate.low) or math.isnan(estimate.high):
        return None
    return not estimate.low <= truth <= estimate.high
