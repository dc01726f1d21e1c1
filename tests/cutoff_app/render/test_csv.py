import csv
import io

import numpy as np
import pandas as pd
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from cutoff_app.render.csv import csv_bytes, write_csv

FORMULAS = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "\t=1", " =1", "\xa0=1", "+81 3 1234 5678+A1()"]
HARMLESS = ["-5", "-1.5e3", "-1.234,5", "<b>x</b>", "NA", "", "東京", "-"]
PHONES = ["+81 3 1234 5678", "+81-3-1234-5678", "+1 (555) 010-9999 x12", "+49\xa030/123456"]


def read(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_formulas_stay_text_and_numbers_and_phones_stay_as_they_are():
    frame = pd.DataFrame({"=name": FORMULAS + HARMLESS + PHONES, "number": -2.5})
    header, *rows = read(csv_bytes(frame))
    assert header == ["'=name", "number"]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in FORMULAS] + HARMLESS + PHONES
    assert {row[1] for row in rows} == {"-2.5"}


def test_typed_columns_are_written_as_pandas_writes_them():
    frame = pd.DataFrame(
        {
            "single": np.float32([0.7, 1, np.nan]),
            "double": [0.1 + 0.2, -3.0, np.inf],
            "whole": pd.array([1, None, -2], "Int64"),
            "truth": [True, False, True],
            "mixed": ["a", 1, None],
        }
    )
    assert csv_bytes(frame) == frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")
    assert read(csv_bytes(frame[:0])) == [list(frame)]


@given(st.lists(st.text('a,"\né', max_size=4), min_size=1, max_size=6), st.integers(1, 3))
def test_quoting_is_that_of_the_csv_module(cells, width):
    column = pa.chunked_array([pa.array(["skipped", *cells[:2]])[1:], cells[2:]], pa.string())
    csv.writer(expected := io.StringIO()).writerows([cell] * width for cell in ["h", *cells])
    assert write_csv(["h"] * width, [column] * width) == expected.getvalue().encode("utf-8-sig")


def test_rows_past_the_first_block():
    cells = [f"={row}," if row % 1000 == 0 else str(row) for row in range(140_000)]
    _, *rows = read(write_csv(["a"], [pa.chunked_array([cells])]))
    assert [row[0] for row in rows] == [f"'{c}" if "=" in c else c for c in cells]
