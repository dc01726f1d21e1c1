"""Respelling a table never changes its result, and damage gives a clear error."""

import csv
import gzip
import io
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics_core import InputError, Roles, read_predictions
from metrics_core.base import UnsureError
from metrics_core.intake import Reading, Source, number
from metrics_core.intake.read.files import read_table
from metrics_core.intake.table import limits
from metrics_core.intake.table.numbers import parse_numbers
from tests.support import INPUTS

CLEAN = pd.read_csv(INPUTS / "clean.csv")
WIDE = str.maketrans("0123456789%.", "０１２３４５６７８９％．")
OUTCOMES = [
    ("0", "1"),
    ("-1", "+1"),
    ("FALSE", "TRUE"),
    ("no", "Yes"),
    ("N", "Y"),
    ("0.0", "1.0"),
    ("good", "bad"),
]
SCORES = [
    lambda s: f"{s}",
    lambda s: f"{s:.4f}".replace(".", ","),
    lambda s: f"{s * 100:.0f}%",
    lambda s: f"{s * 100:.1f} %".replace(".", ","),
    lambda s: f"{s:.3E}",
    lambda s: f"{s}".lstrip("0"),
]


def read(data, **options):
    return read_predictions(
        Source("file", data.encode() if isinstance(data, str) else data), **options
    )


def assert_clean(predictions):
    (model,) = predictions.data.models
    used = predictions.data.used(model)
    found = zip(
        predictions.data.outcome[used], predictions.data.models[model].scores[used], strict=True
    )
    assert sorted(found) == sorted(zip(CLEAN["y_true"], CLEAN["score"], strict=True))


@st.composite
def respellings(draw):
    def maybe():
        return draw(st.booleans())

    words, spell = draw(st.sampled_from(OUTCOMES)), draw(st.sampled_from(SCORES))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp932"]))
    place = {"cp1252": "Köln, Süd", "cp932": "東京都新宿区"}.get(encoding, "Zürich; 東京")
    wide, untidy = encoding != "cp1252" and maybe(), maybe()
    body = []
    for n, y, s in draw(st.permutations(CLEAN.to_numpy().tolist())):
        word = words[int(y)]
        word = [word, f" {word.upper()}", f"{word.lower()} "][int(n) % 3] if untidy else word
        body.append(
            [f"{n:04.0f}", word, spell(s).translate(WIDE if wide and n % 5 == 0 else {}), place]
        )
    columns = draw(st.permutations([1, 2, *[0] * maybe(), *[3] * (wide or maybe())]))
    table = [[row[i] for i in columns] for row in [["ID", "Actual", "Score", "Branch"], *body]]
    has_header = 0 in columns or maybe()
    if has_header and maybe():
        table = [[str(i - 1) if i else "", *row] for i, row in enumerate(table)]
    width = len(table[0])
    if maybe():
        table.insert(9, [""] * (width * maybe()))
    if maybe():
        table.append(["Total", *["9.74"] * (width - 1)])
    if not has_header:
        table = table[1:]
    elif maybe():
        padding = [""] * ((width - 1) * maybe())
        table = [["Model report, March", *padding], ["Printed 2024-04-01", *padding], [], *table]
    if maybe():
        table = [[*row, ""] for row in table]
    separator, text = draw(st.sampled_from(",;\t|")), io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text.write(f"sep={separator}{ending}" * maybe())
    quoting = csv.QUOTE_ALL if maybe() else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(table)
    data = text.getvalue().encode(encoding)
    return gzip.compress(data, mtime=0) if maybe() else data


@settings(max_examples=400)
@given(respellings())
def test_respelling_a_table_never_changes_its_result(data):
    assert_clean(read(data))


def saved(kind, frame=CLEAN):
    stream = io.BytesIO()
    if kind == "jsonl":
        frame.to_json(stream, orient="records", lines=True)
    elif kind == "json":
        frame.to_json(stream, orient="records", indent=2)
    elif kind == "xlsx":
        frame.to_excel(stream, startrow=2, startcol=1)
    elif kind == "parquet":
        frame.to_parquet(stream)
    else:
        frame.to_csv(
            stream,
            index=False,
            compression={"method": "gzip", "mtime": 0} if kind == "gz" else None,
        )
    return stream.getvalue()


KINDS = {kind: saved(kind) for kind in ("csv", "gz", "jsonl", "json", "xlsx", "parquet")}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_file(kind):
    assert_clean(read(KINDS[kind]))


@settings(max_examples=500)
@given(st.sampled_from(list(KINDS)), st.floats(0, 1), st.binary(max_size=12), st.integers(0, 4000))
def test_damaged_bytes_give_a_result_or_a_clear_error(kind, where, junk, lost):
    data = KINDS[kind]
    at = int(where * len(data))
    try:
        predictions = read(data[:at] + junk + data[at + (lost if lost > 2000 else len(junk)) :])
    except InputError as error:
        assert len(str(error)) > 25
        assert "\n" not in str(error) or isinstance(error, UnsureError)
    else:
        row_counts = predictions.row_counts(predictions.roles.scores[0].column)
        assert 2 <= row_counts.used <= row_counts.read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,234.50", 1234.5), ("1.234,50", 1234.5), ("1 234,5 €", 1234.5), ("$1,234", 1234),
        ("1'234.5", 1234.5), ("12,34,567", 1234567), ("(1,200.00)", -1200), ("−0.5", -0.5),
        ("0.5-", -0.5), ("-$3", -3), ("￥１，２００", 1200), ("29%", 0.29), ("1,5E-3", 0.0015),
        ('="0.4"', 0.4), ("1.2.3", None), ("1 2", None), ("2024-01-02", None), ("abc", None),
    ],
)  # fmt: skip
def test_numbers(text, value):
    assert number(text) == value


@pytest.mark.parametrize(
    ("mark", "grouped"), [(".", [1.234, 10.5]), (",", [1234, 10_500])], ids=["point", "comma"]
)
def test_the_decimal_mark_settles_only_what_could_be_thousands(mark, grouped):
    cells = ["0.123", "-0.500", "007", "1.234", "10.500"]
    assert [number(cell, mark) for cell in cells] == [0.123, -0.5, 7, *grouped]


@pytest.mark.parametrize("mark", [".", ","])
def test_a_column_in_pieces_keeps_each_number_on_its_row(mark):
    pieces = [["1", f"2{mark}5"], [], ["", "4"], ["5"]]
    read = parse_numbers(pa.chunked_array(pieces, pa.string()), mark, "score")
    np.testing.assert_array_equal(read.values, [1, 2.5, np.nan, 4, 5])


def test_an_ambiguous_number_is_a_question():
    text = "y;score\n1;1.234\n0;987\n1;2.100\n0;1.050\n"
    with pytest.raises(InputError, match=r"1\.234") as caught:
        read(text)
    assert caught.value.asks == "decimal"
    for mark, expected in ((",", 1234), (".", 1.234)):
        assert read(text, reading=Reading(decimal=mark)).data.models["score"].scores[0] == expected
    settled = "y;score;rate\n1;1.234;0,5\n0;987;2,25\n1;2.100;1,5\n"
    assert read(settled).data.models["score"].scores[0] == 1234


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "no rows"),
        ("y,score\n", "no rows"),
        ("y,score\n1,0,4\n0,0,3\n1,0,9\n", "decimal comma"),
        ("y,score\n" + "1,0.4\n0,0.3\n" * 200 + "1,0,9\n", "Line 402"),
        ('y,score,note\n1,0.4,a\n0,0.3,b\n1,0.2,"open\n0,0.1,c\n1,0.8,d\n', "never closed"),
        ("y,score\n1,40%\n0,30\n1,90%\n", "mixes percentages"),
        ("y,score\n1,0.5\n0,0.5\n1,0.5\n", "same on every row"),
        ("id,y\n1,1\n2,0\n3,1\n4,0\n", "No column looks like a score"),
        ('{"y": 1, "score": 0.4}\n{"y": 0, "sco', "Line 2"),
        ("%PDF-1.7\0\0\0\x01", "not CSV"),
    ],
)
def test_what_cannot_be_read_says_why(text, says):
    with pytest.raises(InputError, match=says):
        read(text)


def test_every_row_is_accounted_for():
    lines = [
        "Report",
        "id,y,score",
        "007,1,0.9",
        "",
        "008,,0.8",
        "009,0,oops",
        "id,y,score",
        "010,0,0.2",
    ]
    predictions = read("\n".join([*lines, "011,0,", "012,1,0.6", "Total,2,2.5", "Source: ledger"]))
    left_out = predictions.left_out("score")
    assert dict(zip(left_out["line in file"], left_out["left out because"], strict=True)) == {
        4: "blank line",
        5: "outcome unknown",
        6: "score is not a number",
        7: "repeated header",
        9: "no score",
        11: "totals row",
        12: "footnote",
    }
    row_counts = predictions.row_counts("score")
    assert (row_counts.read, row_counts.used) == (10, 3)
    assert predictions.table.frame()["id"].iloc[0] == "007"


def test_a_totals_row_without_a_word_and_a_group_called_total():
    assert_clean(read(CLEAN.to_csv(index=False) + f",8,{CLEAN['score'].sum():.2f}\n"))
    assert_clean(read(CLEAN.assign(brand=np.resize(["Shell", "Total"], 24)).to_csv(index=False)))


def test_a_sum_under_the_outcome_beside_an_average():
    assert_clean(read(CLEAN[["y_true", "score"]].to_csv(index=False) + "8,0.41\n"))


@pytest.mark.parametrize("word", ["sí", "jó", "é", "はい"])
def test_valid_utf_8_is_never_read_as_something_else(word):
    table = read_table(Source("a", CLEAN.assign(word=word).to_csv(index=False).encode()))
    assert table.frame()["word"].iloc[0] == word


def test_cells_may_span_lines():
    assert_clean(read(CLEAN.assign(note='one\n"two"').to_csv(index=False)))


def test_a_lone_column_of_decimal_commas_is_one_column():
    for header in ("", "score\n"):
        table = read_table(Source("file", f"{header}0,4\n0,65\n1\n0,27\n".encode()))
        assert [column.numbers.values.tolist() for column in table.columns.values()] == [
            [0.4, 0.65, 1, 0.27]
        ]


def test_the_encoding_is_shown_and_can_be_set():
    data = CLEAN.assign(miasto="Łódź").to_csv(index=False).encode("cp1250")
    table = read(data, reading=Reading(encoding="cp1250")).table
    assert (table.layouts[0].encoding, table.frame()["miasto"].iloc[0]) == ("cp1250", "Łódź")
    for encoding in ("utf-8", "no-such", "zlib"):
        with pytest.raises(InputError, match="encoding"):
            read(data, reading=Reading(encoding=encoding))


@pytest.mark.parametrize("sign", "£¥€")
def test_a_currency_sign_in_windows_text(sign):
    data = CLEAN.assign(owed=[f"{sign}{n + 100}" for n in range(24)]).to_csv(index=False)
    table = read_table(Source("a", data.encode("cp1252")))
    assert table.columns["owed"].numbers.values.tolist() == list(range(100, 124))
    assert [finding.code for finding in table.findings] == ["encoding_guessed"]
    assert not read_table(Source("a", data.encode("cp1252")), Reading("cp1252")).findings


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "list", "wrapped"])
def test_json_in_every_shape(orient):
    documents = {
        "list": {"model": "v2"} | CLEAN.to_dict("list"),
        "wrapped": {"classes": [0, 1], "predictions": CLEAN.to_dict("records")},
    }
    known = orient in documents
    assert_clean(read(json.dumps(documents[orient]) if known else CLEAN.to_json(orient=orient)))


def test_json_by_column_may_have_more_rows_than_the_limit_on_columns():
    long = pd.concat([CLEAN] * 100, ignore_index=True)
    assert len(read(long.to_json()).table) == 2400


def test_one_json_record_with_probabilities_is_one_row():
    assert len(read_table(Source("a", b'{"id": 1, "probability": [0.2, 0.8]}'))) == 1


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("note", ['a "b, c"; d', '5" disk', "C:\\", 'end \\"', '"one"\ntwo'])
@pytest.mark.parametrize("style", [{}, {"doublequote": False, "escapechar": "\\"}])
def test_quotation_marks_doubled_or_after_a_backslash(separator, note, style):
    notes = [note, 'say "hi"'] * 12
    frame = CLEAN.assign(note=notes)[["note", "y_true", "score"]]
    predictions = read(frame.to_csv(sep=separator, index=False, quoting=csv.QUOTE_ALL, **style))
    assert_clean(predictions)
    assert predictions.table.frame()["note"].tolist() == notes


@pytest.mark.parametrize("kind", KINDS)
def test_a_header_is_kept_as_it_was_written(kind):
    written = " my  model\u00a0score "
    table = read_table(Source("a", saved(kind, CLEAN.rename(columns={"score": written}))))
    assert table.columns["my model score"].header == written


def test_a_choice_of_sheet():
    stream = io.BytesIO()
    with pd.ExcelWriter(stream) as book:
        CLEAN[:12].to_excel(book, sheet_name="Train", index=False)
        CLEAN.to_excel(book, sheet_name="Test", index=False)
    with pytest.raises(InputError, match="Which sheet"):
        read(stream.getvalue())
    guessed = read(stream.getvalue(), yes=True)
    assert ([f.code for f in guessed.findings_for("score")], len(guessed.table)) == (
        ["sheet_guessed"],
        len(CLEAN),
    )
    assert_clean(read(stream.getvalue(), reading=Reading(sheet="test")))
    with pytest.raises(InputError, match="“Train”, “Test”"):
        read(stream.getvalue(), reading=Reading(sheet="Other"))


def test_parquet_keeps_single_precision_and_unpacks_spark_vectors():
    single = read(
        saved("parquet", pd.DataFrame({"y": [1, 0, 1], "score": np.float32([0.7, 0.2, 0.9])}))
    )
    assert single.data.sweep("score").at(0.7).tp == 2
    vectors = [
        {"type": 1, "size": None, "indices": None, "values": [1 - s, s]} for s in CLEAN["score"]
    ]
    stream = io.BytesIO()
    pq.write_table(pa.table({"label": CLEAN["y_true"], "probability": vectors}), stream)
    assert_clean(read(stream.getvalue()))
    lines = (
        json.dumps({"label": y, "probability": v})
        for y, v in zip(CLEAN["y_true"], vectors, strict=True)
    )
    assert_clean(read("\n".join(lines)))


def test_limits(monkeypatch):
    with pytest.raises(InputError, match="2,001 columns"):
        read("\n".join([",".join(f"c{n}" for n in range(2001)), ",".join("1" * 2001)]))
    random = np.random.default_rng(0)
    with pytest.raises(InputError, match="20 models"):
        read(CLEAN.assign(**{f"score_{n}x": random.random(24) for n in range(20)}).to_csv())
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for data in (b"1,0.5\n" * 2000, gzip.compress(b"1,0.5\n" * 2000), KINDS["xlsx"]):
        with pytest.raises(InputError, match="limit of 1 GB"):
            read(data)


@pytest.mark.parametrize(
    ("role", "cell"), [("weight", "-1"), ("weight", ""), ("count", "1.5"), ("amount", "lots")]
)
def test_a_bad_weight_count_or_amount_names_its_line(role, cell):
    with pytest.raises(InputError, match="line 3"):
        read(f"y,score,x\n1,0.9,1\n0,0.2,{cell}\n0,0.3,2\n", roles=Roles(**{role: "x"}))


@pytest.mark.parametrize("space", [" ", "\t", "\xa0", "\u3000"])
def test_one_padded_cell_far_down_a_long_file_is_trimmed(space):
    lines = ["kind,score", *["abc,0.25"] * 120_000, f"abc{space},0.5", "abc,0.75"]
    table = read_table(Source("a", "\n".join(lines).encode()))
    assert table.columns["kind"].data.num_chunks > 1
    assert table.columns["kind"].text.unique().to_pylist() == ["abc"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_a_long_file_under_a_wide_title_keeps_its_rows_and_their_lines(encoding):
    rows = [f"{n},{n % 2},0.{n}" for n in range(120_000)]
    rows[100_000] = "100000,1"
    lines = ["与信審査の結果", "", "番号,延滞,スコア", *rows]
    table = read_table(Source("a", "\r\n".join(lines).encode(encoding)))
    assert table.frame([0, 100_000, 119_999]).reset_index().to_numpy().tolist() == [
        [4, "0", "0", "0.0"],
        [100_004, "100000", "1", ""],
        [120_003, "119999", "1", "0.119999"],
    ]
    lines[-5] += ",9"
    with pytest.raises(InputError, match=r"Line 119,999 of .* has 4 cells"):
        read_table(Source("a", "\r\n".join(lines).encode(encoding)))
