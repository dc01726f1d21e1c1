"""Slow, plainly right oracles, and the data that tests share."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from cutoff_app.projects.edits import Draft
from cutoff_app.projects.plan_edits import recalibrate
from cutoff_app.projects.project import Inputs, Project
from metrics_core import Sweep, read_predictions
from metrics_core.choice import Pin, Policy
from metrics_core.intake import Source
from metrics_core.study import Cache, Study

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
SAMPLES = ROOT / "sample_data"
CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8"))
ODD_TEXT = ["NA", "=1+1", "<b>x</b>", "![x](/probe.png)", "$a$ %{y}", "> 50k"]


@dataclass
class Rows:
    y: np.ndarray
    s: np.ndarray
    direction: str = "higher"
    weight: np.ndarray | None = None
    count: np.ndarray | None = None
    amount: np.ndarray | None = None

    @property
    def sweep(self):
        columns = (self.direction, self.weight, self.count)
        return Sweep.from_predictions(self.y, self.s, 1, *columns, amount=self.amount)

    @property
    def mass(self):
        given = [column for column in (self.weight, self.count) if column is not None]
        return np.prod([np.ones(len(self.y)), *given], axis=0)

    @property
    def oriented(self):
        return self.s if self.direction == "higher" else -self.s

    def flagged(self, t):
        return self.s >= t if self.direction == "higher" else self.s < t

    def cells(self, t):
        """tp, fp, fn, tn, by looking at each row."""
        return [self.mass[self.in_cell(t, flag, y)].sum() for flag in (1, 0) for y in (1, 0)]

    def in_cell(self, t, flag, y):
        return (self.flagged(t) == flag) & (self.y == y)

    def pay(self, t, payoff):
        """What each row pays."""
        cell = np.where(self.flagged(t), 0, 2) + (self.y == 0)
        amount = 1 if self.amount is None else self.amount
        return np.array([*payoff.fixed])[cell] + np.array([*payoff.per_amount])[cell] * amount

    @property
    def cutoffs(self):
        """One for every split, from the one that flags nobody to the one that flags everyone."""
        ascending = [-np.inf, *np.unique(self.s)[1:], np.inf]
        return ascending[::-1] if self.direction == "higher" else ascending


@st.composite
def rows(draw, weights=True, counts=True):
    """Small samples of both classes, with many ties."""
    n = draw(st.integers(4, 30))

    def column(values):
        return np.array(draw(st.lists(values, min_size=n, max_size=n)))

    y = column(st.integers(0, 1))
    y[:4] = [0, 1, 0, 1]
    return Rows(
        y,
        column(st.integers(0, 20)) / 20,
        draw(st.sampled_from(["higher", "lower"])),
        column(st.sampled_from([0.25, 1.0, 1.5, 4.0])) if weights and draw(st.booleans()) else None,
        column(st.integers(1, 4)) if counts and draw(st.booleans()) else None,
        column(st.integers(0, 50)) * 10.0,
    )


def outranks(positive_scores, negative_scores):
    """For every pair, 1 if the positive is higher and a half for a tie."""
    return (np.sign(np.subtract.outer(positive_scores, negative_scores)) + 1) / 2


def delong_variance(pairs):
    """From the table of pairs, by the definition."""
    m, n = pairs.shape
    return pairs.mean(axis=1).var(ddof=1) / m + pairs.mean(axis=0).var(ddof=1) / n


def calibrated(seed, n, a=2.0, b=8.0):
    """Outcomes drawn from their own probabilities."""
    random = np.random.default_rng(seed)
    p = random.beta(a, b, n)
    return (random.random(n) < p).astype(int), p


def csv_source(name="data.csv", **columns):
    return Source(name, pd.DataFrame(columns).to_csv(index=False).encode())


def study_of(roles=None, **columns):
    return opened(read_predictions(csv_source(**columns), roles=roles, yes=True))


def changed(study, *, threshold=None, **choices):
    """Set any fields of the plan or of its parts by name, without the edits' checks."""
    plan = study.plan
    own = plan.of(plan.model)
    own = own if threshold is None else replace(own, policy=Policy.at(threshold), follows=False)
    parts = {"own": own, "plan": plan, "view": plan.view}
    for name, value in choices.items():
        place = next(place for place, part in parts.items() if name in vars(part))
        parts[place] = replace(parts[place], **{name: value})
    return study.under(replace(parts["plan"], view=parts["view"]).with_model_plan(parts["own"]))


def edited(study, *edits):
    """After edits to its plan, as a page would make them."""
    for edit in edits:
        project = Project(Inputs(()), study.predictions.roles, study.plan)
        reader = SimpleNamespace(study=lambda _, now=study: now)
        study = study.under(edit.applied(Draft(project, reader)).plan).after(study)
    return study


def opened(predictions):
    """As a project begins, but in general words whatever the columns are called."""
    return Study.open(predictions).with_choices(trade="general", event=predictions.roles.positive)


def pin(name, model, threshold):
    return Pin(name, model, Policy.at(threshold))


def recalibrated(study, method):
    return edited(study, recalibrate(study.plan.model, method))


def sample_study(sample):
    return sample.study(read_predictions(sample.path), Cache())
