import pickle

import pandas as pd
import pytest

from metrics_core import InputError, Roles, read_predictions
from metrics_core.intake import Source

STACKED = Source(
    "runs.csv",
    b"id,model,y,p,split\n"
    + b"".join(
        b"%d,%b,%d,0.%d,%b\n"
        % (n, model, n % 2, 10 + n + 30 * (n % 2), b"valid" if n < 20 else b"test")
        for model in (b"forest", b"linear")
        for n in range(30)
    )
    + b"Total,,30,,\n",
)


@pytest.mark.parametrize("role", ["weight", "count"])
def test_more_cases_than_can_be_counted_are_refused_where_they_stand(role):
    frame = pd.DataFrame({"y": [0, 1, 0, 1], "p": [0.1, 0.8, 0.3, 0.6], "w": [1, 1, 1e15, 1]})
    with pytest.raises(InputError, match=r"add up to more than 10¹⁵. On line 3, “w” is"):
        read_predictions(frame, roles=Roles("y", **{role: "w"}))


@pytest.mark.parametrize(
    "file", [STACKED, pd.DataFrame({"y": ["a", "b", "b"], "p": [0.9, 0.2, 0.4]})]
)
def test_predictions_survive_pickling_with_their_table(file):
    def summary(one):
        model = one.roles.scores[0].column
        areas = [data.sweep(model).roc_auc for data in (one.data, one.holdout) if data]
        rows = one.table.frame().to_csv(), one.left_out(model).to_csv()
        return one.roles, areas, rows, one.findings_for(model), one.row_counts(model)

    predictions = read_predictions(file)
    unused = pickle.dumps(predictions)
    expected = summary(predictions)  # which fills the caches
    for saved in (unused, pickle.dumps(predictions)):
        assert summary(pickle.loads(saved)) == expected


def test_predictions_and_their_table_each_print_as_one_line():
    predictions = read_predictions(STACKED)
    assert repr(predictions) == (
        "<Predictions 'runs.csv': 60 rows, label='y', models=['forest', 'linear']>"
    )
    assert repr(predictions.table) == "<Table 'runs.csv': 60 rows × 7 columns>"
