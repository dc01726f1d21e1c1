"""What was saved when strays and test rows were pooled opens on those same rows.

These files stand for what users have saved. They must never be regenerated.
"""

import pytest

from cutoff_app.projects.cache import FileCache, Reader
from cutoff_app.projects.project import File, Inputs, Project, project_json, read_project
from metrics_core.intake import Roles, Source, read_predictions
from metrics_core.study import Decision, Study
from tests.support import ROOT, opened

FIELD = ROOT / "tests" / "field"


@pytest.mark.parametrize(
    ("saved", "file", "asked", "rows"),
    [
        ("version-2-strays.json", "split-strays.csv", Roles(), 100),
        ("version-2-all-rows.json", "train-valid-test.csv", Roles(all_rows=True), 90),
    ],
)
def test_a_decision_and_a_project_keep_their_rows(saved, file, asked, rows):
    decision = Decision.from_bytes((ROOT / "tests" / "decisions" / saved).read_bytes())
    source = Source.from_path(FIELD / file)
    study, differences = Study.of_decision(decision, read_predictions(source).table)
    assert (study.sweep.total, study.predictions.holdout, differences) == (rows, None, [])

    project = Project(Inputs((File.of(source),), roles=asked), decision.roles, decision.plan)
    reader = Reader(FileCache(), lambda _: source.data)
    assert reader.study(read_project(project_json(project))).sweep.total == rows


def test_a_new_decision_keeps_its_strays_out():
    predictions = read_predictions(FIELD / "split-strays.csv")
    decision = Decision.from_bytes(opened(predictions).evaluate().decision.to_bytes())
    study, differences = Study.of_decision(decision, predictions.table)
    assert (study.sweep.total, differences) == (80, [])
