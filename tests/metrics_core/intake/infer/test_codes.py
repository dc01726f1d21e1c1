"""A file with codes for no score reads as the same file with blanks in their place."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from metrics_core import Roles, Score, read_predictions
from tests.support import calibrated

Y, P = calibrated(0, 400, 2, 3)
POINTS = (850 - 550 * P).round()


def with_gaps(values, codes):
    return np.array([*np.resize(codes, 30), *values[30:]], dtype=float)


FILES = {
    "probabilities": lambda gap: {"pd": gap(P)},
    "an unnamed score": lambda gap: {"m7": gap(P), "age": np.arange(400) % 50 + 20},
    "a pair": lambda gap: {"p0": gap(1 - P), "p1": gap(P)},
    "confidence": lambda gap: {"pred": (P >= 0.5) * 1, "score": gap(np.maximum(P, 1 - P))},
    "a vector": lambda gap: {"prob": [f"[{1 - p},{p}]" for p in gap(P)]},
    "0 to 100": lambda gap: {"score": gap((100 * P).round(1))},
    "points": lambda gap: {"score": gap(POINTS)},
    "margins": lambda gap: {"score": gap(np.log(P / (1 - P)))},
}


@pytest.mark.parametrize("codes", [[-999], [9999], [-999, -998, 9999]])
@pytest.mark.parametrize("name", FILES)
def test_codes_are_blanks(name, codes):
    coded, blank = (
        read_predictions(
            pd.DataFrame({"y": Y, **FILES[name](lambda v, c=c: with_gaps(v, c))}), yes=True
        )
        for c in (codes, [np.nan])
    )
    (score,) = coded.roles.scores
    assert (replace(score, codes=()),) == blank.roles.scores
    assert list(score.codes) == codes
    scores = (one.data.models[score.column].scores for one in (coded, blank))
    assert np.array_equal(*scores, equal_nan=True)
    assert coded.row_counts(score.column).used == 370
    said = {finding.code: finding.message for finding in coded.findings}
    assert "on 30 rows" in said["missing_code"]


@pytest.mark.parametrize(
    ("scores", "odd", "is_code"),
    [
        (P, -1, True),
        (P, 2, True),
        (P, 1.5, False),
        (POINTS, -1, True),
        (POINTS, 999, False),
        ((100 * P).round(1), -1, True),
        ((100 * P).round(1), 99, False),
        ((10 * P).round(), -1, False),
        ((20 * P).round() - 8, -9, False),
        (np.digitize(P, [0.3, 0.6]) / 2, 3, False),
    ],
)
def test_a_value_that_could_be_a_score_is_one(scores, odd, is_code):
    read = read_predictions(pd.DataFrame({"y": Y, "score": with_gaps(scores, [odd])}), yes=True)
    assert read.row_counts("score").used == (370 if is_code else 400)


def test_a_code_among_declared_percentages_and_one_that_is_named():
    frame = pd.DataFrame({"y": Y, "score": with_gaps((100 * P).round(), [-1])})
    assert read_predictions(frame, roles=Roles(percent=True)).row_counts("score").used == 370
    frame["score"] = with_gaps(POINTS, [0])
    named = Roles(scores=(Score("score", codes=(0,)),))
    assert read_predictions(frame, roles=named, yes=True).row_counts("score").used == 370
