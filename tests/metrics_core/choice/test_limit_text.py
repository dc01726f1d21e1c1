"""A limit as it is typed and printed."""

import pytest

from metrics_core import InputError, Limit


@pytest.mark.parametrize("limit", [Limit("fpr", "<=", 0.00001), Limit("profit", ">=", 2 * 10**10)])
def test_a_limit_reads_back_as_it_is_printed(limit):
    assert Limit.parse(str(limit)) == limit


def test_a_percentage_may_have_an_exponent():
    assert Limit.parse("fpr <= 7E-3%").bound == 0.00007


@pytest.mark.parametrize("bound", ["0.8", None, [0.8]])
def test_a_bound_that_is_no_number_is_the_callers_to_mend(bound):
    with pytest.raises(InputError, match="is not a limit"):
        Limit("recall", ">=", bound).check(None)
