"""A notebook saves a cell's warnings with its other output, so none may quote a row."""

import warnings

import numpy as np
import pandas as pd
import pytest

from cutoff_app import show
from metrics_core import Study
from tests.support import calibrated

Y, P = calibrated(0, 400)
IDS = [f"planted-{n}" for n in range(400)]
FRAME = pd.DataFrame({"id": IDS, "default": Y, "pd": P})


def with_one_planted(*values):
    return ["planted", *np.resize(values, 399)]


CASES = {
    "unmatched_ids": (
        FRAME[["id", "pd"]][5:],
        {"outcomes": FRAME[["id", "default"]][:-5]},
        "no match",
    ),
    "filter_unmatched": (FRAME, {"where": "id!=nobody"}, "Check the spelling"),
    "part_unknown": (FRAME.assign(split=with_one_planted("train", "test")), {}, "no known part"),
    "roles_unsure": (FRAME.assign(split=with_one_planted("a", "b")), {"yes": True}, "“split” may"),
    "rows_left_out": (FRAME.assign(pd=["planted", *map(str, P[1:])]), {}, "Rows left out: 1"),
}


@pytest.mark.parametrize("as_result", [False, True])
@pytest.mark.parametrize("code", CASES)
def test_a_finding_is_told_without_its_ids_or_cells(code, as_result):
    data, options, told = CASES[code]
    study = Study.read(data, **options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        shown = (
            show(study.evaluate(payoff={"tp": 9, "fp": -1})) if as_result else show(data, **options)
        )
    in_full = study.predictions.findings_for("pd")
    assert any(one.code == code and "planted" in one.message for one in in_full)
    outputs = " ".join([shown._repr_html_(), repr(shown), *(str(w.message) for w in caught)])
    assert "planted" not in outputs
    assert told in outputs
