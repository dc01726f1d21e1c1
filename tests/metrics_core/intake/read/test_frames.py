from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from metrics_core import InputError
from metrics_core.intake import frame_table, is_frame

FRAME = pd.DataFrame(
    {
        "y": pd.array([True, None, False], "boolean"),
        "p": np.float32([0.7, np.nan, 0.1]),
        "n": pd.array([2**53 + 1, None, 3], "Int64"),
        "tier": pd.Categorical(["low", "high", None], ["low", "high"], ordered=True),
        "day": pd.to_datetime(["2024-01-05 23:30", None, "2024-02-01 00:10"]).tz_localize("-08:00"),
        "note ": ["Total", None, "Source: x"],
    }
)
IN_TOKYO = FRAME.assign(day=FRAME["day"].dt.tz_localize(None).dt.tz_localize("Asia/Tokyo"))


@pytest.mark.parametrize(
    "frame",
    [FRAME, pa.table(FRAME), pl.from_pandas(IN_TOKYO), pl.from_pandas(IN_TOKYO).lazy()],
    ids=["pandas", "arrow", "polars", "lazy"],
)
def test_a_frame_keeps_its_types_and_rows(frame):
    assert is_frame(frame)
    y, p, n, tier, day, note = frame_table(frame).columns.values()
    assert y.classes.codes.tolist() == [1, -1, 0]
    assert (p.numbers.values.dtype, p.numbers.values[0]) == (np.float32, np.float32(0.7))
    assert n.data.to_pylist() == [2**53 + 1, None, 3]
    assert tier.text.to_pylist() == ["low", "high", ""]
    assert day.is_date
    assert day.dates.tolist() == [date(2024, 1, 5), None, date(2024, 2, 1)]
    assert (note.name, note.header) == ("note", "note ")


def test_only_a_named_index_is_a_column():
    frame = pd.DataFrame([[1, 0.5]], index=pd.MultiIndex.from_tuples([(4, 9)], names=["id", None]))
    assert list(frame_table(frame).columns) == ["id", "0", "1"]


def test_what_only_pandas_holds():
    frame = pd.DataFrame(
        {
            "band": pd.cut([1, 7], [0, 5, 10]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "mixed": [1, "yes"],
            "proba": list(np.array([[0.75, 0.25], [0.5, 0.5]])),
            "sparse": pd.arrays.SparseArray([0, 1]),
        }
    )
    first = [column.text[0].as_py() for column in frame_table(frame).columns.values()]
    assert first == ["(0, 5]", "2024-01", "1", "[0.75,0.25]", "0"]


def test_what_is_no_frame_or_an_empty_one():
    assert not any(map(is_frame, ["a.csv", pd.Series([1]), pl.Series([1]), np.ones((2, 2))]))
    with pytest.raises(InputError, match="no rows"):
        frame_table(FRAME[:0])
