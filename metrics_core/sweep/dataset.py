"""Outcomes and the scores of one or more models, row by row."""

from dataclasses import dataclass, field, replace

import numpy as np

from metrics_core.base import InputError, cached_property, listing, msg, quoted
from metrics_core.numeric import Array, Direction
from metrics_core.sweep.sweep import Sweep, flags

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Model:
    """One model's score for each row, and which end of them means positive."""

    scores: Array = field(repr=False)
    """NaN where a row has no score."""
    direction: Direction = "higher"
    is_class: bool = False
    """The scores are a predicted class, read as 1 or 0: there is no cutoff to choose."""
    edges: tuple[float, ...] = ()
    """If each score stands for a band: where each band starts, and where the last one ends."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Outcomes and models' scores. Unusable rows are kept, so row numbers match the table's."""

    outcome: Array
    """1 for the positive class, 0 for the other, `UNKNOWN` for neither."""
    models: dict[str, Model]
    count: Array | None = None
    weight: Array | None = None
    amount: Array | None = None
    prevalence: float | None = None
    in_play: Array | None = None
    """A mask of the rows that count at all. None is every row."""
    cluster: Array | None = None
    """A code from 0 for each row's patient or customer. None where the rows are independent."""
    _sweeps: dict[str, Sweep] = field(default_factory=dict, repr=False, init=False)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.outcome):,} rows, models {listing(self.models, 4)}>"

    @cached_property
    def _counted(self) -> Array:
        counted = np.ones(len(self.outcome), dtype=bool)
        if self.in_play is not None:
            counted &= self.in_play
        for column in (self.count, self.weight):
            if column is not None:
                counted &= column > 0
        return counted

    def check_model(self, name: str) -> None:
        """Raise `InputError` if there is no such model."""
        if name not in self.models:
            raise InputError(
                msg(
                    "There is no model {name}. Choose from {models}.",
                    name=quoted(name),
                    models=listing(self.models),
                )
            )

    def scored(self, model: str) -> Array:
        """The rows in play that have a score, whether or not their outcome is known."""
        return self._counted & ~np.isnan(self.models[model].scores)

    def used(self, model: str) -> Array:
        """The rows that have both a score and an outcome."""
        return self.scored(model) & (self.outcome != UNKNOWN)

    def flagged(self, model: str, threshold: float) -> Array:
        """A mask of the rows that a cutoff flags."""
        return flags(self.models[model].scores, threshold, self.models[model].direction)

    def sweep(self, model: str) -> Sweep:
        """One model's sweep of its used rows, restated to `prevalence` if that is given."""
        if model not in self._sweeps:
            self.check_model(model)
            sweep = self._sweep(model, self.used(model), self.outcome == 1)
            restated = sweep if self.prevalence is None else sweep.restate(self.prevalence)
            self._sweeps[model] = restated
        return self._sweeps[model]

    def sweep_within(self, model: str, rows: Array) -> Sweep:
        """The sweep of some used rows, weighted as they are in the whole."""
        whole = self.sweep(model)
        part = self._sweep(model, rows, self.outcome == 1)
        return replace(part, scale=whole.scale, restated=whole.restated, clusters=whole.clusters)

    def volumes(self, model: str) -> Sweep:
        """A sweep of every scored row that ignores outcomes: good for volumes and nothing else."""
        if self.prevalence is not None:
            return self.sweep(model)
        return self._sweep(model, self.scored(model), np.zeros(len(self.outcome), dtype=bool))

    def _sweep(self, model: str, rows: Array, positive: Array) -> Sweep:
        pick = slice(None) if rows.dtype == bool and rows.all() else rows
        weight, count, amount, cluster = (
            None if column is None else column[pick]
            for column in (self.weight, self.count, self.amount, self.cluster)
        )
        chosen = self.models[model]
        sweep = Sweep.from_predictions(
            positive[pick],
            chosen.scores[pick],
            True,
            chosen.direction,
            weight,
            count,
            amount=amount,
            cluster=cluster,
        )
        return replace(sweep, edges=chosen.edges)

    def with_models(self, more: dict[str, Model]) -> "Dataset":
        """The same rows with these models added or replaced."""
        wider = replace(self, models=self.models | more)
        wider._sweeps.update({k: v for k, v in self._sweeps.items() if k not in more})
        return wider

    def within(self, rows: Array) -> "Dataset":
        """With only those rows in play that are also in this mask."""
        return replace(self, in_play=rows if self.in_play is None else rows & self.in_play)
