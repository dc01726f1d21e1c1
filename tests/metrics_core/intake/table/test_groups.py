import numpy as np
import pyarrow as pa
import pytest

from metrics_core import InputError
from metrics_core.intake import Column, group_rows

DECADES = ["under 30", "30 to under 40", "40 to under 50", "50 to under 60", "60 or more"]


def grouped(cells, name="by", **how):
    column = Column(name, pa.chunked_array([[str(cell) for cell in cells]]))
    return group_rows(column, np.ones(len(column.data), dtype=bool), **how)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2024-01-31", "2024-02-01", "", "2024-01-02 10:00"], ["2024-01", "2024-02", "(blank)"]),
        (["31/01/2024", "01/02/2024"], ["2024-01", "2024-02"]),
        (["1/31/2024", "2/1/2024"], ["2024-01", "2024-02"]),
        ([202402, 202312, 202401], ["2023-12", "2024-01", "2024-02"]),
        (["2024Q2", "2023Q4"], ["2023Q4", "2024Q2"]),
        ([10, 9, 2, -1, -2, 2.5], ["-2", "-1", "2", "2.5", "9", "10"]),
        (["b 10", "B 9", "b 9", "b 9 ", "NA"], ["b 9", "b 10", "NA"]),
        (["(blank)", ""], ["“(blank)”", "(blank)"]),
        (range(20, 70), DECADES),
        ([*range(20, 70), "75+", "n/a", ""], [*DECADES, "75+", "(blank)"]),
    ],
)
def test_names(cells, expected):
    assert list(grouped(cells).names) == expected


@pytest.mark.parametrize("name", ["born", "birth_year"])
def test_years_have_no_comma(name):
    assert grouped(range(1950, 2000), name).names[:2] == ("under 1960", "1960 to under 1970")


@pytest.mark.parametrize(
    ("name", "is_code", "groups"),
    [
        ("branch", None, 200),
        ("branch", False, 5),
        ("unit", None, 5),
        ("unit", True, 200),
        ("no_of_accounts", None, 5),
    ],
)
def test_a_number_may_be_a_code(name, is_code, groups):
    assert len(grouped(range(100, 300), name, is_code=is_code).names) == groups


def test_bands_can_be_set_and_an_edge_starts_its_band():
    found = grouped([24, 25, 64.9, 65, ""], edges=(65, 25, 90))
    assert found.names == ("under 25", "25 to under 65", "65 to under 90", "(blank)")
    assert found.codes.tolist() == [0, 1, 1, 2, 3]


def test_a_float32_meets_an_edge_as_it_was_written():
    column = Column("ratio", pa.chunked_array([np.array([0.1, 0.7], dtype=np.float32)]))
    assert group_rows(column, np.ones(2, dtype=bool), edges=(0.7,)).codes.tolist() == [0, 1]


def test_only_the_rows_asked_about_make_groups():
    column = Column("by", pa.chunked_array([["a", "b", "c"]]))
    found = group_rows(column, np.array([True, False, True]))
    assert (found.names, found.codes.tolist()) == (("a", "c"), [0, -1, 1])


def test_ambiguous_dates_are_asked_about():
    with pytest.raises(InputError) as error:
        grouped(["01/02/2024", "03/04/2024"])
    assert error.value.asks == "date_order"


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "values") for name in "sales_office store_num 営業所 支店ID 都道府県".split()),
        *(
            (name, "bands")
            for name in "store_size distance_to_branch 年齢 店舗面積 来店回数".split()
        ),
    ],
)
def test_the_last_telling_word_of_a_name_says_what_the_numbers_are(name, kind):
    found = grouped(np.resize(range(20, 60), 2000), name)
    assert (found.kind, found.may_be_codes) == (kind, False)


def drawn(values, spread=0.0):
    random = np.random.default_rng(0)
    sizes = random.lognormal(0, spread, len(values))
    return random.choice(values, 5000, p=sizes / sizes.sum())


AGES = np.random.default_rng(0).normal(42, 12, 5000).clip(18, 80).round()


@pytest.mark.parametrize(
    ("numbers", "kind"),
    [
        pytest.param(drawn(range(1, 41), 0.8), "values", id="branches of uneven size"),
        pytest.param(drawn(range(1001, 1041)), "values", id="numbered from 1001"),
        pytest.param(drawn([n for n in range(100, 600) if 3 < n % 100 < 9]), "values", id="blocks"),
        pytest.param(drawn(np.arange(101, 141) ** 2 + 3), "values", id="postcodes"),
        pytest.param(AGES, "bands", id="ages"),
        pytest.param(np.where(np.arange(5000) % 3, AGES, AGES // 5 * 5), "bands", id="heaped ages"),
        pytest.param(drawn(np.arange(1, 41) ** 2 * 1000, 1), "bands", id="rounded incomes"),
        pytest.param(drawn(range(6, 121, 6), 1), "bands", id="terms"),
        pytest.param(np.random.default_rng(0).poisson(8, 5000), "bands", id="counts"),
    ],
)
def test_numbers_under_no_telling_name_are_told_by_how_they_are_spread(numbers, kind):
    assert grouped(numbers.astype(int)).kind == kind
