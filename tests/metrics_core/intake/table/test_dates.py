from datetime import date, datetime, timedelta, timezone

import numpy as np
import pyarrow as pa
import pytest

from metrics_core import InputError
from metrics_core.intake import Column, Reading, Source
from metrics_core.intake.read.files import read_table


def column(*cells, name="x", **options):
    return Column(name, pa.chunked_array([list(cells)]), **options)


def days(found):
    return found.dates.astype(str).tolist()


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d", "%Y-%m-%dT23:59:59.5-08:00", "%Y-%m-%d 00:10:00+09", "%Y-%m-%dT%H:%MZ",
        "%Y/%m/%d %H:%M", "%Y%m%d", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d-%b-%y",
        "%d%b%Y:%H:%M:%S", "%B %d, %Y", "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S %Y",
        "%Y年%m月%d日", "%Y年%m月%d日 %H時%M分", "%d/%m/%y",
    ],
)  # fmt: skip
def test_a_year_of_days_reads_back_however_it_is_written(form):
    moments = [datetime(2023, 11, 1) + timedelta(hours=31 * n) for n in range(300)]
    found = column(*(moment.strftime(form) for moment in moments), "", "n/a")
    assert found.is_date
    assert found.dates.tolist() == [*(moment.date() for moment in moments), None, None]


@pytest.mark.parametrize(
    ("cell", "first", "last"),
    [
        ("202402", "2024-02-01", "2024-02-29"), ("Jan-24", "2024-01-01", "2024-01-31"),
        ("2024Q4", "2024-10-01", "2024-12-31"), ("Q2 2024", "2024-04-01", "2024-06-30"),
        ("03/2024", "2024-03-01", "2024-03-31"), ("２０２４年１月", "2024-01-01", "2024-01-31"),
        ("2025-W01", "2024-12-30", "2025-01-05"), ("2024", "2024-01-01", "2024-12-31"),
        ("45296.75", "2024-01-05", "2024-01-05"), ("1704499199", "2024-01-05", "2024-01-05"),
        ("5. März 2024", "2024-03-05", "2024-03-05"), ("令和6年1月5日", "2024-01-05", "2024-01-05"),
        ("5 de enero de 2024", "2024-01-05", "2024-01-05"),
        ("August 1st, 2024", "2024-08-01", "2024-08-01"),
    ],
)  # fmt: skip
def test_periods_and_other_spellings(cell, first, last):
    assert days(column(cell)) == [first]
    assert [str(day) for day in column("2020-01-01").date_span(cell)] == [first, last]


def test_what_is_no_date_has_none():
    assert days(column("2024-02-30", "202413", "soon", "31/31/2024", "0.5")) == ["NaT"] * 5
    with pytest.raises(InputError, match="not a date"):
        column("2024-01-01").date_span("soon")


def test_the_whole_column_settles_which_comes_first():
    found = column(*["01/02/2024"] * 5000, "01/13/2024", date_order="dmy")
    assert found.dates[0] == found.date_span("1/2/2024")[0] == np.datetime64("2024-01-02")
    with pytest.raises(InputError, match="all one way"):
        days(column("13/01/2024", "01/13/2024"))


@pytest.mark.parametrize("cells", [("01/02/2024", "01/03/2024"), ("24/01/05", "24/02/28")])
def test_an_open_order_is_a_question(cells):
    assert column(*cells).is_date
    with pytest.raises(InputError, match=cells[0]) as caught:
        days(column(*cells))
    assert (caught.value.asks, caught.value.column) == ("date_order", "x")


@pytest.mark.parametrize(("order", "day"), [("dmy", "2024-02-01"), ("mdy", "2024-01-02")])
def test_the_answer_reaches_the_column(order, day):
    source = Source("a", b"day,y,p\n01/02/2024,1,0.5\n01/03/2024,0,0.2\n")
    assert days(read_table(source, Reading(date_order=order)).columns["day"])[0] == day


def test_typed_dates_keep_their_own_time_zone():
    late = datetime(2024, 1, 5, 23, 30, tzinfo=timezone(timedelta(hours=-8)))
    assert days(column(late, None)) == days(column(date(2024, 1, 5), None)) == ["2024-01-05", "NaT"]


def test_numbers_are_dates_only_with_good_reason():
    assert column(202401, 202402).is_date
    assert column(45296, 45297, name="booking date").is_date
    for cells in ((45296, 45297), (2019, 2020), (202411, 202412, 202413), (0.1, 0.2), ("May",)):
        assert not column(*cells, name="income").is_date
