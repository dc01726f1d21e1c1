"""Which columns show something, judged from few enough rows to try them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from metrics_core.analysis.breakdown import Grouped, counted_rows
from metrics_core.analysis.segments import by_segment
from metrics_core.base import InputError
from metrics_core.intake import Column, group_rows
from metrics_core.numeric import SEED, Array
from metrics_core.sweep import Dataset

_ROWS = 30_000
_CELLS = 300_000
"""The most that are read, over all the columns."""


@dataclass(frozen=True, eq=False)
class Screening:
    """A seeded sample of the rows, grouped by each column that could be grouped."""

    rows: Array
    columns: dict[str, Grouped]

    @classmethod
    def of(cls, data: Dataset, model: str, columns: Sequence[Column]) -> "Screening":
        rows = np.flatnonzero(counted_rows(data, model))
        if len(rows) > (most := min(_ROWS, _CELLS // max(len(columns), 1))):
            rows = rows[np.sort(np.random.default_rng(SEED).choice(len(rows), most, replace=False))]
        own = replace(data.models[model], scores=data.models[model].scores[rows])
        count, weight = (None if c is None else c[rows] for c in (data.count, data.weight))
        sample, found = Dataset(data.outcome[rows], {model: own}, count, weight), {}
        for column in columns if sample.used(model).any() else ():
            try:
                cells = replace(column, data=column.data.take(rows))
                groups = group_rows(cells, np.ones(len(rows), dtype=bool))
            except InputError:  # asked about only if the column is picked
                continue
            found[column.name] = Grouped(sample, model, groups)
        return cls(rows, found)

    def clearness(self, actions: Array) -> dict[str, float]:
        """Of each column's clearest gap: 0 if it has none, and less if nothing can be tested."""
        found = {}
        for name, grouped in self.columns.items():
            result = by_segment(grouped, actions[self.rows])
            found[name] = result.gaps[0].z if result.gaps else 0.0 if result.tested else -1.0
        return found
