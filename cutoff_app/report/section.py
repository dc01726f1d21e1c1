"""One subject of a report, in no particular format."""

from collections.abc import Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from cutoff_app.charts.plot import Plot
from cutoff_app.tables.grid import Grid
from cutoff_app.words.voice import Wording
from metrics_core.base import cached_property
from metrics_core.decision.history import History
from metrics_core.study.policy import outcome_of
from metrics_core.study.study import Study
from metrics_core.sweep import Point


@dataclass(frozen=True)
class Section:
    key: str
    heading: str
    """What it is about, in a word or two."""
    conclusion: str
    """What it shows, in a sentence. A slide has this for its title."""
    sentences: Sequence[str] = ()
    grids: Sequence[Grid] = ()
    chart: Plot | go.Figure | None = None
    """Slides can draw a `Plot`. For any other figure they show the first grid."""
    method: Sequence[str] = ()
    in_panel: bool = False
    """The live panel shows the same, so a format that has the panel leaves this out."""


@dataclass(frozen=True)
class Subject:
    """What a section is written from."""

    study: Study
    history: History | None = None
    every_period: bool = False
    """Whether a table by period may be as long as it needs."""

    @cached_property
    def wording(self) -> Wording:
        return Wording.of(self.study)

    @cached_property
    def point(self) -> Point:
        """The decided cutoff, at the planned volume."""
        return outcome_of(self.study, volume=self.study.planned().total)
