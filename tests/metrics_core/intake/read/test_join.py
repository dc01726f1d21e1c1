import io

import numpy as np
import pandas as pd
import pytest

from metrics_core.intake import JoinError, Reading, Source, id_columns, read_tables
from metrics_core.intake.read.files import read_table

N = 40
ORDER = np.random.default_rng(0).permutation(N)
CASES = np.arange(N)


def joined(left, right, id_name=None):
    """`mine` and `yours` hold the same number exactly when the rows were paired rightly."""
    frames = {
        "a.csv": pd.DataFrame(left | {"mine": CASES + 0.5}),
        "b.csv": pd.DataFrame(right | {"yours": ORDER + 0.5}),
    }
    sources = [Source(name, frame.to_csv(index=False).encode()) for name, frame in frames.items()]
    return read_tables(sources, None, id_name)


def is_right(table):
    return table.columns["mine"].text.equals(table.columns["yours"].text)


@pytest.mark.parametrize("counter", ["", "Unnamed: 0", "index", "id", "Nr", "X", "行番号"])
@pytest.mark.parametrize(
    ("ours", "theirs", "form"),
    [("loan_id", "loan_id", "70{}"), ("Vertrag", "Vertrag", "V-{}"), ("cust_id", "kunde", "K{}")],
)
def test_a_real_id_beats_a_row_counter(counter, ours, theirs, form):
    ids = np.array([form.format(n + 10) for n in CASES])
    table = joined({counter: CASES + 1, ours: ids}, {counter: CASES + 1, theirs: ids[ORDER]})
    assert is_right(table)
    assert table.joined_on == id_columns(table)[0].name == ours
    assert len(table.columns) == 4


def test_an_id_that_counts_up_in_one_file_only_is_an_id():
    table = joined({"id": CASES + 1}, {"id": ORDER + 1})
    assert is_right(table)
    assert not table.findings


def test_neither_a_rank_nor_an_id_with_gaps_replaces_an_id_that_counts_up():
    accounts = [f"A{n}" if n % 20 else "" for n in CASES]
    left = {"rank": ORDER + 1, "account_no": accounts, "id": CASES + 1}
    table = joined(left, left | {"rank": ORDER[::-1] + 1})
    assert (table.joined_on, len(table)) == ("id", N)


def test_a_repeating_id_shows_that_row_numbers_pair_the_wrong_rows():
    with pytest.raises(JoinError) as caught:
        joined({"": CASES, "user_id": CASES // 10}, {"": CASES, "user_id": ORDER // 10})
    assert caught.value.asks == "id"
    assert "user_id" in str(caught.value)


def test_another_id_can_be_chosen():
    left = {"batch_id": CASES + 500, "konto": CASES * 7 + 900}
    right = {"batch_id": CASES + 500, "konto": ORDER * 7 + 900}
    assert {"batch_id", "konto"} <= set(joined(left, right).id_choices)
    assert is_right(joined(left, right, "konto"))


@pytest.mark.parametrize("chosen", ["loan_id", "ref"])
def test_an_id_may_be_chosen_by_its_name_in_either_file(chosen):
    ids = np.array([f"L{n}" for n in CASES])
    table = joined({"": CASES, "loan_id": ids}, {"": CASES, "ref": ids[ORDER]}, chosen)
    assert is_right(table)
    assert table.column(chosen).name == table.joined_on


def test_a_failed_join_still_offers_ids():
    with pytest.raises(JoinError, match="No id") as caught:
        joined({"id": CASES + 100, "k": CASES * 7}, {"id": CASES + 900, "k": ORDER * 7})
    assert caught.value.id_choices == ("id", "k")


def test_each_workbook_has_its_own_sheet():
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        for name in ("May", "June"):
            pd.DataFrame({"y": [0, 1], "p": [0.2, 0.7]}).to_excel(book, sheet_name=name)
    reading = Reading(sheet="May").with_sheet("b.xlsx", "June")
    tables = [read_table(Source(name, stream.getvalue()), reading) for name in ("a.xlsx", "b.xlsx")]
    assert [table.layouts[0].sheet for table in tables] == ["May", "June"]
    assert {reading.with_sheet("b.xlsx", None)} == {Reading(sheet="May")}
