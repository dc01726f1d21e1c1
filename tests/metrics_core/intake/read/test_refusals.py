"""A refusal names its true cause, and comes before the memory is spent."""

import io
import pickle
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from metrics_core import InputError
from metrics_core.intake import Reading, Source
from metrics_core.intake.read import workbook
from metrics_core.intake.read.files import read_table
from metrics_core.intake.table import limits

LONG = "x" * 32_000


def read(data, reading=None):
    return read_table(Source("file", data), reading)


def written(write, *args, **options):
    stream = io.BytesIO()
    write(stream, *args, **options)
    return stream.getvalue()


def zipped(stream, member):
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(member, "y,p")


def book(stream, rows=30, text="", stray=None, stray_sheet="Data"):
    with xlsxwriter.Workbook(stream) as sheets:
        data, _ = sheets.add_worksheet("Data"), sheets.add_worksheet("Notes")
        data.write_row(0, 0, ["y", "p", "text"])
        for row in range(1, rows + 1):
            data.write_row(row, 0, [row % 2, row / (rows + 1), text])
        if stray:
            for cell in ("E1", stray):
                sheets.get_worksheet_by_name(stray_sheet).write(cell, "x")


@pytest.fixture
def nothing_is_loaded(monkeypatch):
    monkeypatch.setattr(pq.ParquetFile, "read", lambda *_: pytest.fail("decoded"))
    load = workbook._load

    def without_data(source, size, only, skip, deadline):
        assert skip == ["Data"]
        return load(source, size, only, skip, deadline)

    monkeypatch.setattr(workbook, "_load", without_data)


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (b"", "is empty"),
        (b"y,p\n" + b"1,0.5\n" * 30 + b"0,0.\x002\n", "Line 32 .* null character"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n", "is a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "is a picture"),
        (written(np.save, np.ones(3)), "NumPy"),
        (written(np.savez, y=np.ones(3)), "NumPy"),
        (pickle.dumps([1, 0]), "pickle"),
        (written(zipped, "scores.csv"), "zip archive, which holds “scores.csv”"),
        (written(zipped, "word/document.xml"), "Word"),
        (written(book)[:2000], "damaged or cut short"),
        (b'{"y": [1, 0, 1], "p": [0.2, 0.4]}', "“y” has 3 values and “p” has 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_wrong_kind_of_file_has_its_own_sentence(data, says):
    with pytest.raises(InputError, match=says):
        read(data)


@pytest.mark.parametrize("row", [1, 250])
def test_a_long_cell_is_read_and_one_past_the_limit_is_named(row, monkeypatch):
    def with_cell(size):
        rows = [f"{n % 2},0.{n},{'a' * (size if n == row else 1)}" for n in range(300)]
        return "\n".join(["y,p,text", *rows]).encode()

    assert len(read(with_cell(200_000)).columns["text"].text[row].as_py()) == 200_000
    monkeypatch.setattr(limits, "MAX_LINE", 50_000)
    with pytest.raises(InputError, match=f"Line {row + 2} .* longer than the limit"):
        read(with_cell(200_000))


@pytest.mark.usefixtures("nothing_is_loaded")
@pytest.mark.parametrize("cell", ["EU1000001", "CV900001"])
def test_a_far_stray_cell_is_named(cell):
    with pytest.raises(InputError, match=f"“Data” has something in the cell {cell}"):
        read(written(book, stray=cell))


def test_a_stray_cell_on_another_sheet_stops_nothing():
    data = written(book, stray="CV900001", stray_sheet="Notes")
    assert "too large" in read(data).findings[0].message
    assert (len(read(data)), read(data, Reading(sheet="data")).findings) == (30, ())


@pytest.mark.usefixtures("nothing_is_loaded")
def test_a_workbook_is_held_to_the_limit_as_decoded(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 29 * len(LONG))
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(written(book, text=LONG))


@pytest.mark.usefixtures("nothing_is_loaded")
@pytest.mark.parametrize(
    ("cell", "options"),
    [
        (LONG, {}),
        (LONG, {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
        ([LONG], {}),
        ({"inner": LONG}, {}),
    ],
    ids=["dictionary", "deltas", "list", "struct"],
)
def test_parquet_is_held_to_the_limit_as_decoded(cell, options, monkeypatch):
    stream = io.BytesIO()
    pq.write_table(pa.table({"a.b": [cell] * 30, "c": [cell] * 30}), stream, **options)
    monkeypatch.setattr(limits, "MAX_BYTES", 59 * len(LONG))
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read(stream.getvalue())
    monkeypatch.setattr(limits, "MAX_BYTES", 61 * len(LONG))
    with pytest.raises(pytest.fail.Exception, match="decoded"):
        read(stream.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
@pytest.mark.parametrize(
    ("cell", "says"), [("CV900001", "more memory"), ("EU1000001", "limit is 100,000,000")]
)
def test_what_cannot_be_measured_first_ends_only_the_reader(cell, says, monkeypatch):
    monkeypatch.setattr(workbook, "_listed_sheets", lambda _: [])
    with pytest.raises(InputError, match=says):
        read(written(book, stray=cell))


def test_a_panic_is_a_message(monkeypatch):
    monkeypatch.setattr(workbook, "_READER", [sys.executable, "-c", "raise BaseException('panic')"])
    with pytest.raises(InputError, match="damaged"):
        read(written(book))
