"""What is no case is set aside, and what could be one never is."""

import pytest

from metrics_core.intake import Source
from metrics_core.intake.read.files import read_table

N = 30
FORMS = {
    "number": ("id,y,p", "{id},{y},{p}"),
    "code": ("ref,y,p", "K-{id},{y},{p}"),
    "phrase": ("customer,y,p", "Customer {id},{y},{p}"),
    "name": ("name,y,p", "Ann {letters},{y},{p}"),
    "bare": ("y,p", "{y},{p}"),
    "words": ("Ergebnis,Wert", "{word},{p}"),
    "scores": ("name,p", "Ann {letters},{p}"),
}


def read(form, *, top=(), foot=(), keep_rows=False):
    header, row = FORMS[form]
    rows = [
        row.format(
            id=7000 + n,
            y=int(n % 3 == 0),
            p=(n + 1) / 40,
            word=["gut", "schlecht"][n % 2],
            letters="ABCDEF"[n % 6] + "aeiou"[n // 6],
        )
        for n in range(N)
    ]
    text = "\n".join([header, *top, *rows, *foot]) + "\n"
    return read_table(Source("f", text.encode()), keep_rows=keep_rows)


def reasons(table):
    return [reason for reason, rows in table.set_aside for _ in rows.index]


@pytest.mark.parametrize(
    ("form", "foot", "reason"),
    [
        ("number", ["AUC,,0.84"], "summary row"),
        ("number", ["Trennschärfe,,0.84", "Trefferquote,,0.5"], "summary row"),
        ("code", ["Précision,,0.84"], "summary row"),
        ("bare", ["ROC AUC,0.84", "F1 score:,0.5"], "summary row"),
        ("words", ["Gini,0.6"], "summary row"),
        ("number", [",10,11.625"], "totals row"),
        ("number", ["30,10,0.39"], "totals row"),
        ("number", ["Source: ledger", "(30 rows)"], "footnote"),
        ("code", ["End of report"], "footnote"),
        ("name", ["* Scores are provisional", "```"], "footnote"),
        ("words", ["Nur für den internen Gebrauch"], "footnote"),
    ],
)
def test_lines_at_the_foot_that_are_no_cases(form, foot, reason):
    table = read(form, foot=foot)
    assert (len(table), reasons(table)) == (N, [reason] * len(foot))


@pytest.mark.parametrize(
    ("form", "last"),
    [
        ("phrase", "Customer 9001,,"),
        ("name", "Mary Jane van Dyke,,"),
        ("scores", "Bo Li,"),
        ("number", "A-17,,"),
        ("number", "walk-in,1,"),
        ("name", "Total,1,0.4"),
        ("bare", "1,11.625"),
        ("words", "offen,0.4"),
        ("code", "K-9,,11.625"),
    ],
)
def test_a_last_case_stays(form, last):
    assert len(read(form, foot=[last])) == N + 1


@pytest.mark.parametrize("text", ["y,s\n0,1\n0,0\n0,1\n0,0\n1,2", "id,p\n1,.2\n2,.4\n3,.1\n6,"])
def test_a_case_that_happens_to_equal_the_sum_above_stays(text):
    assert not read_table(Source("f", text.encode())).set_aside


@pytest.mark.parametrize(
    ("form", "top"),
    [
        ("bare", ["discrete,continuous", "class,meta"]),
        ("words", ["gut schlecht,continuous", "class,"]),
        ("number", [",(0/1),[%]"]),
        ("code", ["文字,整数,小数"]),
    ],
)
def test_types_and_units_under_the_header(form, top):
    table = read(form, top=top)
    assert (len(table), ",".join(table.columns)) == (N, FORMS[form][0])
    assert reasons(table) == ["column description"] * len(top)


def test_a_stray_word_below_the_table_is_no_outcome():
    assert reasons(read("words", foot=["", "geprüft"])) == ["blank line", "footnote"]


def test_a_first_case_with_a_bad_score_stays():
    assert len(read("code", top=["K-1,,error"])) == len(read("bare", top=["1,error"])) == N + 1


def test_for_applying_only_what_is_surely_no_case_goes():
    table = read("code", foot=["walk in,,", "Total,10,11.625"], keep_rows=True)
    assert (len(table), reasons(table)) == (N + 1, ["totals row"])
    assert len(read_table(Source("f", b'p\n0.1\n0.4\n""\n""\n'), keep_rows=True)) == 4
