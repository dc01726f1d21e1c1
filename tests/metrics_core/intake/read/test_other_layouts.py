"""Files as R, NumPy, BigQuery and report writers save them, and their near misses."""

import bz2
import gzip
import io
import json
import lzma

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from metrics_core import InputError, read_predictions
from metrics_core.intake import Source
from metrics_core.intake.read.files import read_table
from metrics_core.intake.read.frames import frame_table

Y = [int(n % 3 == 0) for n in range(40)]
P = [round(0.11 + 0.3 * y + n * 7 % 40 / 80, 3) for n, y in enumerate(Y)]
CASES = pd.DataFrame({"ref": [f"K{n}" for n in range(40)], "fraud": Y, "score": P})


def source(data):
    return Source("file", data.encode() if isinstance(data, str) else data)


def lines(header, row):
    rows = [row.format(n=n + 1, y=y, p=P[n], word=["no", "yes"][y]) for n, y in enumerate(Y)]
    return [header, *rows] if header else rows


def table(rows, **options):
    return read_table(source("\n".join(rows)), **options)


def aside(found):
    return {int(line): why for why, rows in found.set_aside for line in rows.index}


def assert_right(data):
    found = read_predictions(source(data) if isinstance(data, str | bytes) else data).data
    (model,) = found.models
    assert (found.outcome.tolist(), found.models[model].scores.tolist()) == (Y, P)


@pytest.mark.parametrize(
    ("header", "words", "saved_as", "called"),
    [
        ("id,status,p", ["継続", "解約"], "cp932", "cp932"),
        ("id,result,p", ["陰性", "陽性"], "cp932", "cp932"),
        ("Nr,Rückgabe,Wert", ["nein", "ja"], "cp1252", "cp1252"),
        ("id,y,p", ["no", "yes"], "ascii", "utf_8"),
        ("id,y,p", ["no", "sí"], "utf-8-sig", "utf_8"),
        ("id,y,p", ["no", "sí"], "utf-16", "utf_16"),
    ],
)
def test_the_encoding_is_found(header, words, saved_as, called):
    text = "\n".join([header, *(f"{n},{words[y]},{P[n]}" for n, y in enumerate(Y))])
    found = read_table(source(text.encode(saved_as)))
    assert (found.layouts[0].encoding, ",".join(found.columns)) == (called, header)
    assert set(found.frame().iloc[:, 1]) == set(words)


def test_text_cut_short_within_a_character_is_refused():
    with pytest.raises(InputError, match="damaged"):
        read_table(source("\n".join(lines("y,p,市", "{y},{p},東京")).encode()[:-1]))


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ('"fraud" "score"', "{y} {p}", "fraud|score"),
        ('"fraud" "my score"', '"{n}" "{word}" {p}', "Column 1|fraud|my score"),
        ('"who" "fraud" "score"', '"{n}" "A  \\"B\\" C" {y} {p}', "Column 1|who|fraud|score"),
        ("fraud score", "{n} {y} {p}", "Column 1|fraud|score"),
        (" fraud score", "{n} {y} {p}", "Column 1|fraud|score"),
        ("", "{y:.18e} {p:.18e}", "Column 1|Column 2"),
        ("# fraud score", "{y:.18e} {p:.18e}", "fraud|score"),
        ("  id  fraud    score", "{n:4} {y:6} {p:8}", "id|fraud|score"),
        ("fraud  score  ", "{word:6} {p:<7}", "fraud|score"),
        ("    fraud  score", "{n:<3} {y:5} {p:6}", "Column 1|fraud|score"),
        ("Results\n\nfraud score", "{y} {p} ", "fraud|score"),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_columns_between_spaces(header, row, names, ending):
    text = ending.join(lines(header, row))
    assert "|".join(read_table(source(text)).columns) == names
    assert_right(text)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("customer name", "Customer {n}"),
        ("remark", "rated {p} of 1"),
        ("true class", "not {word}"),
        ("scored at", "2024-01-05 10:{n:02}:00.5"),
        ("day of scoring", "1{y} Jan 20{n:02}"),
        ("loan amount", "{n} 234.5"),
        ("loan amount", "{n} 234"),
        ("my score", "{p} %"),
        ("my score", "  {p}"),
    ],
)
def test_one_column_with_spaces_stays_whole(header, row):
    found = table(lines(header, row))
    assert (len(found.columns), found.layouts[0].separator) == (1, None)


@pytest.mark.parametrize("header", ["amount", "loan amount", ""])
def test_spaced_thousands_with_decimal_commas_are_one_column(header):
    (column,) = table(lines(header, "{n} 234,5")).columns.values()
    assert column.numbers.values[0] == 1234.5


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_real_separator_comes_before_spaces(separator):
    found = table(lines(f"fraud {separator} score", f"{{y}} {separator} {{p}}"))
    assert (found.layouts[0].separator, list(found.columns)) == (separator, ["fraud", "score"])


def test_an_empty_cell_between_spaces_keeps_its_place_or_is_refused():
    gappy = CASES.astype({"fraud": "Int64"})
    gappy.loc[5, "fraud"] = None
    found = read_table(source(gappy.to_csv(sep=" ", index=False)))
    assert found.frame().iloc[5].tolist() == ["K5", "", str(P[5])]
    with pytest.raises(InputError, match=r"Line 7 .* as CSV"):
        read_table(source(gappy.to_string(index=False).replace("<NA>", "    ")))
    with pytest.raises(InputError, match="as CSV"):
        table(lines("case id   fraud  score", "{n:7} {y:7} {p:6}"))


def test_a_note_under_columns_between_spaces():
    rows = [*lines("ref  fraud  score", "K{n:<3} {y:5} {p:6}"), "", "Listing ends"]
    assert aside(table(rows)) == {42: "blank line", 43: "stray line"}


def labelled(classes, outcomes=None, column="predicted_fraud_probs", key="prob"):
    pairs = [
        [{"label": classes[0], key: round(1 - p, 3)}, {"label": classes[1], key: p}] for p in P
    ]
    ranked = [sorted(pair, key=lambda one: -one[key]) for pair in pairs]
    return pd.DataFrame({column: ranked, "fraud": [(outcomes or classes)[y] for y in Y]})


SAVERS = {
    "JSON Lines": lambda frame: frame.to_json(orient="records", lines=True),
    "Parquet": lambda frame: frame.to_parquet(),
    "frame": lambda frame: frame,
    "CSV from Python": lambda frame: frame.to_csv(index=False),
    "CSV with JSON": lambda frame: frame.assign(
        **{frame.columns[0]: frame.iloc[:, 0].map(json.dumps)}
    ).to_csv(index=False),
}


@pytest.mark.parametrize("saver", SAVERS)
@pytest.mark.parametrize(
    "frame",
    [
        labelled([0, 1]),
        labelled(["0", "1"]),
        labelled([False, True]),
        labelled(["no", "yes"]),
        labelled(["stayed", "left"]),
        labelled(["正常", "不正"]),
        labelled(["LABEL_0", "LABEL_1"], [0, 1], "output", "score"),
        labelled(["NEGATIVE", "POSITIVE"], ["negative", "positive"], "sentiment", "score"),
        labelled(["NEGATIVE", "POSITIVE"], [0, 1], "preds", "score"),
    ],
    ids=lambda frame: str(frame.iloc[0, 0][0]["label"]),
)
def test_labels_with_their_probabilities(frame, saver):
    assert_right(SAVERS[saver](frame))


def test_labelled_probabilities_keep_their_rows_and_their_digits():
    kind = pa.list_(pa.struct({"score": pa.float32(), "label": pa.string()}))
    pair = [{"label": "b", "score": 0.7}, {"label": "a", "score": 0.3}]
    found = frame_table(pa.table({"p": pa.chunked_array([[None, pair], [[], pair[::-1]]], kind)}))
    assert found.frame().to_dict("list") == {"p.a": ["", "0.3"] * 2, "p.b": ["", "0.7"] * 2}


@pytest.mark.parametrize(
    "cell",
    [
        lambda n: [{"label": ["Unwanted"]}],
        lambda n: [{"label": "ab"[n % 2], "score": 0.9}],
        lambda n: [{"label": "a", "score": 0.9}, {"label": "bc"[n % 2], "score": 0.1}],
        lambda n: [{"label": label, "score": 0.3} for label in "aab"],
        lambda n: [{"label": label, "score": 0.5, "start": n} for label in "ab"],
        lambda n: [{"label": label, "score": 0.5 if n else "high"} for label in "ab"],
        lambda n: [{"label": f"c{i}", "score": 0.01} for i in range(21)],
    ],
)
def test_other_lists_of_objects_stay_text(cell):
    found = table(json.dumps({"y": y, "notes": cell(n)}) for n, y in enumerate(Y))
    assert list(found.columns) == ["y", "notes"]
    assert found.frame()["notes"].str.startswith("[{").all()


@pytest.mark.parametrize("total", ["Total,14,18.1", f",14,{sum(P):.3f}"])
@pytest.mark.parametrize(
    "notes",
    [
        ["Printed 2025-06-30"],
        ["", "Page 1"],
        ["v2.1", "Source: ledger", "", "Run 17"],
        ["Printed,2025-06-30", "Rows,40", "v2"],
        ["For audit, risk, sales, and nobody else"],
    ],
)
def test_a_total_with_notes_under_it(total, notes):
    rows = [*lines("ref,fraud,score", "K{n},{y},{p}"), total, *notes]
    book = io.BytesIO()
    pd.DataFrame([[*row.split(",", 2), "", ""][:3] for row in rows]).to_excel(
        book, header=False, index=False
    )
    for data in ("\n".join(rows), book.getvalue()):
        assert len(read_table(source(data))) == len(Y)
        assert aside(read_table(source(data), keep_rows=True))[42] == "totals row"


def test_last_cases_without_scores_are_no_notes():
    assert not table([*lines("ref,fraud,score", "K{n},{y},{p}"), "K41,,", "K42,,"]).set_aside
    assert not table([*lines("ref,fraud", "K{n},{word}"), "Total,no", "K42,yes"]).set_aside


JUNK = "WARN,connection reset,retrying,attempt,3"


@pytest.mark.parametrize("at", [1, 2, 3, 20, 41])
@pytest.mark.parametrize(
    ("header", "row"), [("ref,fraud,score", "K{n},{y},{p}"), ("fraud,score", "{word},{p}")]
)
def test_a_wide_line_that_is_no_case_is_set_aside(header, row, at):
    rows = lines(header, row)
    rows.insert(at, JUNK)
    assert aside(table(rows)) == {at + 1: "stray line"}
    assert_right("\n".join(rows))
    assert table(rows, keep_rows=True).frame().iloc[at - 1].tolist()[:2] == [JUNK, ""]


@pytest.mark.parametrize("keep_rows", [False, True])
@pytest.mark.parametrize("at", [1, 20])
@pytest.mark.parametrize(
    "wide", [["K77,1,0,4"], ["Lee, Ann,1,0.4"], ["Lee, Ann,,0.4"], ["K77,,no, none"], [JUNK] * 4]
)
def test_a_wide_case_or_much_junk_is_refused(wide, at, keep_rows):
    rows = lines("ref,fraud,score", "K{n},{y},{p}")
    rows[at:at] = wide
    with pytest.raises(InputError, match="cells, but the table has 3 columns"):
        table(rows, keep_rows=keep_rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize(
    "start", [b"RDX3\nX\n\0\0\0\3", b"X\n\0\0\0\2", b"RDA2\nA\n2\n", b"A\n3\n263168\n197888\n"]
)
def test_r_s_own_files_are_to_be_exported(start, pack):
    with pytest.raises(InputError, match=r"R’s own format.*CSV"):
        read_table(source(pack(start + np.arange(50).tobytes())))


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
@pytest.mark.parametrize("kept", [20, None])
def test_a_packed_table_is_to_be_unpacked(pack, kept):
    with pytest.raises(InputError, match="Unpack"):
        read_table(source(pack(CASES.to_csv().encode())[:kept]))
