"""The rows behind a number, against a look at each row."""

import numpy as np
import pytest
from pytest import approx

from metrics_core.choice import Pin, Policy
from tests.books import BOOKS, ZONES

ENGINE = dict(zip(ZONES, ("flagged", "reviewed", "passed"), strict=True))


def zone_of(book, action):
    return ENGINE[ZONES[2 - ZONES.index(action)] if book.repaid_is_positive else action]


@pytest.mark.parametrize("book", BOOKS, ids=str)
@pytest.mark.parametrize("action", ["decline", "approve"])
def test_a_cells_rows_run_from_their_own_cutoff_outwards(book, action):
    rows = book.rows("choose", shared=False)
    rows = rows[(book.proposed(rows) == action) & (rows["default"] == 1)]
    result, is_positive = book.study().evaluate(), not book.repaid_is_positive
    cases = result.cases_in(zone_of(book, action), positive=is_positive)
    cutoffs = rows["channel"].map(lambda channel: book.edges(channel)[action == "decline"])
    distance = (rows["new"] - cutoffs).abs().round(9).set_axis(rows["id"])
    for nearest in (True, False):
        found = distance[cases.frame(nearest=nearest)["id"].astype(int)].tolist()
        assert found == sorted(distance, reverse=not nearest)
    assert len(cases.frame(most=3)) == 3


@pytest.mark.parametrize("book", BOOKS, ids=str)
def test_the_moves_are_the_rows_that_today_and_proposed_treat_differently(book):
    today = Policy.at(book.cutoff(0.2705))
    result = book.study().with_choices(today=Pin("", book.today_model, today)).evaluate()
    rows = book.unscaled.rows()
    old, new = book.today(rows, 0.2705), book.proposed(rows)
    ways = {pair for pair in zip(old, new, strict=True) if len(set(pair)) == 2}
    assert len(result.moves) == len(ways) > 0
    for before, after in ways:
        moved = rows[(old == before) & (new == after)]
        move = result.moves[zone_of(book, before), zone_of(book, after)]
        assert sorted(move.frame()["id"].astype(int)) == moved["id"].tolist()
        sizes = (np.dot(moved["mass"], moved["default"] == outcome) for outcome in (1, 0))
        assert (move.events, move.others) == approx(tuple(sizes))
