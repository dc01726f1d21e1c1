"""What was saved when strays and test rows were pooled opens on those same rows.

These files stand for what users have saved. They must never be regenerated.
"""

import pytest

from cutoff_app.projects.cache import FileCache, Reader
from cutoff_app.projects.project import File, Inputs, Project, project_json, read_project
from metrics_core.intake import Reading, Roles, Source, read_predictions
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


def test_a_project_on_a_few_japanese_words_opens_whatever_its_encoding_is_taken_for():
    rows = "".join(f"{'なし' if n % 3 else 'あり'},0.{n * 7 % 97:02}\n" for n in range(90))
    source = Source("a.csv", f"y_true,score\n{rows}".encode("cp932"))
    read = read_predictions(source, reading=Reading("cp932"))
    project = Project(Inputs((File.of(source),)), read.roles, opened(read).plan)
    study = Reader(FileCache(), lambda _: source.data).study(read_project(project_json(project)))
    assert (study.predictions.roles.positive, study.sweep.positives) == ("あり", 30)
