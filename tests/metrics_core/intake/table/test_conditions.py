import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core import InputError
from metrics_core.intake import Column, Condition

TEXT = st.text('ab ,"=<>!()1é', min_size=1, max_size=6).map(str.strip).filter(bool)


def kept(text, cells, **how):
    condition = Condition.parse(text)
    column = Column(condition.column, pa.chunked_array([cells]), **how)
    return np.flatnonzero(condition.rows(column)).tolist()


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("income=>50K", ("income", "=", (">50K",))),
        ("income!=<=50K", ("income", "!=", ("<=50K",))),
        ("P (Lapse=1) >= 0,5", ("P (Lapse=1)", ">=", ("0,5",))),
        ('"a<b"==x,"y, z"', ("a<b", "=", ("x", "y, z"))),
        ("closed=", ("closed", "=", ("",))),
        ("x=__import__('os')", ("x", "=", ("__import__('os')",))),
    ],
)
def test_parsing(text, parts):
    assert Condition.parse(text) == Condition(*parts)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(TEXT, st.sampled_from(["=", "!="]), st.lists(TEXT, min_size=1, max_size=3))
def test_its_text_reads_back(column, comparison, values):
    condition = Condition(column, comparison, tuple(values))
    assert Condition.parse(str(condition)) == condition


@pytest.mark.parametrize("text", ["", "region", "=North", "age>=", "a!b"])
def test_what_is_no_condition(text):
    with pytest.raises(InputError):
        Condition.parse(text)


DAYS = ["31/03/2026", "01/04/2026 18:30", "", "02/05/2026"]


@pytest.mark.parametrize(
    ("text", "cells", "rows"),
    [
        ("r=north,EAST", ["North ", "east", "West", ""], [0, 1]),
        ("r!=north", ["North", "east", ""], [1, 2]),
        ("r=NA", ["NA", "EU", ""], [0]),
        ("r!=", ["n/a", "EU", ""], [1]),
        ("flag=true", ["yes", "no", "YES"], [0, 2]),
        ("flag=1", ["True", "False"], [0]),
        ("flag=yes", [True, False, None], [0]),
        ("y!=-1", ["1", "0", "-1.0"], [0, 1]),
        ("y!=-1", ["1", "0"], [0, 1]),
        ("n=3", ["3.0", "30", "03"], [0, 2]),
        ("id=007", ["007", "7", "70"], [0]),
        ("n>9", ["10", "9", "", "100"], [0, 3]),
        ("n<=1.200,5", ["1.200,50 €", "1.300,00 €", "7,25 €"], [0, 2]),
        ("p>=0.7", pa.array([0.7, 0.6], pa.float32()), [0]),
        ("day>=2026-04-01", DAYS, [1, 3]),
        ("day>2026-04", DAYS, [3]),
        ("day<=2026-04", DAYS, [0, 1]),
        ("day<01/04/2026", DAYS, [0]),
        ("day=2026Q2", DAYS, [1, 3]),
        ("day=01/04/2026", ["01/04/2026", "01/04/2026 18:30", "13/04/2026"], [0, 1]),
        ("month>=2026-02", ["202601", "202602", "202603"], [1, 2]),
        ("year>2024", ["2023", "2024", "2025"], [2]),
    ],
)
def test_a_value_is_read_as_the_cells_are(text, cells, rows):
    assert kept(text, cells) == rows


def test_an_open_date_order_is_asked_and_then_followed():
    cells = ["01/02/2026", "02/01/2026"]
    with pytest.raises(InputError) as caught:
        kept("day>=2026-02-01", cells)
    assert caught.value.asks == "date_order"
    assert [kept("day>=2026-02-01", cells, date_order=o) for o in ("dmy", "mdy")] == [[0], [1]]


@pytest.mark.parametrize(
    ("text", "cells", "says"),
    [("r>b", ["a", "c"], "= or !="), ("n>x", ["1", "2"], "not one"), ("day>x", DAYS, "not a date")],
)
def test_an_ordering_needs_numbers_or_dates(text, cells, says):
    with pytest.raises(InputError, match=says):
        kept(text, cells)
