"""A loan book under a policy with bands and groups, and what that does to it, row by row."""

import itertools

import numpy as np
import pandas as pd

from metrics_core import Roles, Score
from metrics_core.choice import Cutoffs, Policy, TimeLimit
from metrics_core.money import CreditTerms, Review
from tests.support import calibrated, changed, study_of

_Y, _P = calibrated(3, 1500)
BOOK = pd.DataFrame(
    {"y": _Y, "p": _P.round(3), "channel": np.resize(["web", "shop", "post"], 1500)}
)
EDGES = {"web": (0.3, 0.2), "shop": (0.4, 0.25), "post": (0.35, 0.15)}
"""Each channel's cutoff and review cutoff. The post is everyone else."""
REVIEW = Review(2, 0.9, 0.2)
POLICY = Policy(
    Cutoffs(*EDGES["post"]), "channel", tuple((g, Cutoffs(*EDGES[g])) for g in ("web", "shop"))
)


def refined_study(book=BOOK, **choices):
    study = study_of(Roles(label="y", positive="1", scores=(Score("p"),)), **book)
    own = {"policy": POLICY, "review": REVIEW, "money": CreditTerms(0.1, 0.5, 1000)}
    own |= {"trade": "credit", "event": "1"}
    return changed(study, **own | choices)


def zones(**moved):
    """Each row's zone, with some channels' cutoffs moved."""
    cutoff = BOOK["channel"].map({g: moved.get(g, edges[0]) for g, edges in EDGES.items()})
    review = BOOK["channel"].map({g: edges[1] for g, edges in EDGES.items()})
    return np.select([BOOK["p"] >= cutoff, BOOK["p"] >= review], ["flagged", "reviewed"], "passed")


def matrix(**moved):
    sent, y = zones(**moved), BOOK["y"]
    names = {"flagged": ("tp", "fp"), "passed": ("fn", "tn")}
    names["reviewed"] = ("reviewed_positives", "reviewed_negatives")
    return {
        cell: int(((sent == zone) & (y == outcome)).sum())
        for zone, cells in names.items()
        for cell, outcome in zip(cells, (1, 0), strict=True)
    }


def earned(**moved):
    cells = matrix(**moved)
    bad, good = cells["reviewed_positives"], cells["reviewed_negatives"]
    return 100 * (cells["tn"] + 0.8 * good) - 500 * (cells["fn"] + 0.1 * bad) - 2 * (bad + good)


def after(checks, **options):
    """A budget that runs out once it has been asked so many times, whatever the clock says."""
    ticks = itertools.count(step=1000)
    return TimeLimit(1000 * (checks + 1), clock=ticks.__next__, **options)


def counted(monkeypatch, owner, name):
    """A list that gains the arguments of each call."""
    calls, work = [], getattr(owner, name)

    def counting(*arguments, **options):
        calls.append(arguments)
        return work(*arguments, **options)

    monkeypatch.setattr(owner, name, counting)
    return calls
