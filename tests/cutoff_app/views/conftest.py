import pytest


class Chart:
    """A Plotly figure, read as a person reads it."""

    def __init__(self, figure):
        self.figure, self.layout = figure, figure.layout

    @property
    def titles(self):
        return self.layout.xaxis.title.text, self.layout.yaxis.title.text

    def trace(self, name):
        (found,) = (trace for trace in self.figure.data if (trace.name or "").startswith(name))
        return found

    def marks(self, name):
        trace = self.trace(name)
        return list(zip(trace.x, trace.y, strict=True))

    @property
    def curve(self):
        """The one line that is not a dotted guide."""
        (found,) = (t for t in self._lines if t.line.dash != "dot")
        return found

    @property
    def guide(self):
        (found,) = (t for t in self._lines if t.line.dash == "dot")
        return list(zip(found.x, found.y, strict=True))

    @property
    def _lines(self):
        return [t for t in self.figure.data if t.type == "scatter" and t.mode == "lines"]


@pytest.fixture
def read():
    return Chart
