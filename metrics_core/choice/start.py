"""The cutoff to start at, before any stakes are known."""

import math

import numpy as np

from metrics_core.choice.search import ROUNDING, best_index
from metrics_core.numeric import shortest_between
from metrics_core.sweep import Sweep


def youden_cutoff(sweep: Sweep) -> float:
    """What `choose` gives with no goal, without waiting for the index of every split.

    Youden's J rises only where a positive is flagged, so no other cutoff need be tried.

    >>> youden_cutoff(Sweep.from_predictions([1, 1, 0, 0], [0.9, 0.64, 0.41, 0.1]))
    0.5
    """
    if not (steps := sweep.roc_steps):
        return sweep.nobody
    merit = steps.youden()
    index = int(best_index(merit))
    if not merit[index] > ROUNDING:  # no better than flagging nobody, or everyone
        return sweep.nobody
    best = steps.score(index)
    if sweep.direction == "lower":
        best = np.nextafter(best, math.inf)
    sides = [np.split(one.scores, [np.searchsorted(one.scores, best)]) for one in sweep.classes]
    under = np.concatenate([low[-1:] for low, _ in sides]).max()
    return shortest_between(under, np.concatenate([high[:1] for _, high in sides]).min())
