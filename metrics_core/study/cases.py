"""The rows behind a number: those in a cell of the matrix, and those that a new rule would move."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd

from metrics_core.choice import Action
from metrics_core.money import ZONES, Zone
from metrics_core.numeric import Array
from metrics_core.study.scenario import Scenario
from metrics_core.study.today import Versus


@dataclass(frozen=True, eq=False)
class Cases:
    """Some rows of the file, all of which the policy sends one way."""

    study: Scenario
    zone: Zone
    places: Array

    def frame(self, *, nearest: bool = True, most: int | None = None) -> pd.DataFrame:
        """The rows as they were saved, by line number: those nearest the cutoff first, or last.

        Each is measured from its own group's line, and ties keep the file's order.
        """
        study, policy = self.study, self.study.plan.policy
        model = study.data.models[study.plan.model]
        is_passed = self.zone == "passed"
        edges = [x.reach(model.direction) if is_passed else x.threshold for _, x in policy.rules]
        cutoffs = np.nan_to_num(edges, posinf=0, neginf=0)
        groups = policy.places(study.members(policy.by))
        over = (model.scores - cutoffs[groups])[self.places]
        is_above = (self.zone == "flagged") == (model.direction == "higher")
        order = np.argsort(over if is_above == nearest else -over, kind="stable")
        return study.predictions.frame(study.plan.column, self.places[order[:most]])


def cases_in(study: Scenario, zone: Zone, *, positive: bool) -> Cases:
    """The rows that choose, of one class, that the policy sends one way."""
    is_sent = study.actions == Action[zone.upper()]
    is_of_class = study.data.used(study.plan.model) & (study.data.outcome == positive)
    return Cases(study, zone, np.flatnonzero(is_sent & is_of_class))


@dataclass(frozen=True, eq=False)
class Move(Cases):
    """The rows that Proposed sends to `zone`, and the other rule to `old_zone`."""

    old_zone: Zone
    events: float
    others: float
    """Counted as the matrix counts them, so with any weights."""


def moves_of(versus: Versus) -> dict[tuple[Zone, Zone], Move]:
    """The compared rows that Proposed treats otherwise, by their old zone and their new."""
    study, data = versus.study, versus.data
    (old, new), used, found = versus.actions, data.used(study.plan.model), {}
    for before, after in permutations(ZONES, 2):
        rows = used & (old == Action[before.upper()]) & (new == Action[after.upper()])
        if rows.any():
            sweep = data.sweep_within(study.plan.model, rows)
            sizes = study.event.first(sweep.positives, sweep.negatives)
            found[before, after] = Move(study, after, np.flatnonzero(rows), before, *sizes)
    return found
