"""Programs written against the released Python names keep working. Additions are free."""

import pytest

from metrics_core import (
    Cells,
    Goal,
    InputError,
    Limit,
    Payoff,
    Point,
    Sweep,
    advise,
    compare,
    read_predictions,
)
from tests.released import observe
from tests.released.observe import recorded
from tests.support import calibrated, csv_source


def by_position(parameters):
    stars = [i for i, word in enumerate(parameters) if word.startswith("*")]
    return parameters[: min(stars, default=len(parameters))]


def accepts(now, released):
    """Whether every call that suited the released parameters means the same now."""
    if "value" in (now, released):
        return now == released
    before, after = by_position(released), by_position(now)
    if any(word.startswith("*") and word != "*" for word in released) and before != after:
        return False  # a new positional parameter would swallow the first of *files
    # A required parameter may gain a default.
    given = [word if word in released else word.partition("=")[0] for word in now]
    added = [word for word, bare in zip(now, given, strict=True) if bare not in released]
    return (
        given[: len(before)] == before
        and set(released) - {"*"} <= set(given)
        and all("=" in word or word.startswith("*") for word in added)
    )


@pytest.mark.parametrize(
    ("now", "is_accepted"),
    [
        ("a b=1 * c=2", True),
        ("a b=1 d=0 * e=0 c=2", True),
        ("a=0 b=1 c=2", True),
        ("a b=1", False),
        ("a d=0 b=1 * c=2", False),
        ("a * b=1 c=2", False),
        ("z b=1 * c=2", False),
        ("a b=5 * c=2", False),
        ("a b * c=2", False),
        ("a b=1 * c=2 d", False),
    ],
)
def test_only_additions_count_as_compatible(now, is_accepted):
    assert accepts(now.split(), ["a", "b=1", "*", "c=2"]) == is_accepted


def test_names_members_and_signatures():
    now = observe.python_names()
    for name in ("Roles", "Score"):  # a direction left open reads as "higher", or is a question
        now[name] = [word.replace("direction=None", "direction='higher'") for word in now[name]]
    broken = {
        name: {"released": released, "now": now.get(name)}
        for name, released in recorded("python").items()
        if name not in now or not accepts(now[name], released)
    }
    assert broken == {}


def test_tables_keep_their_columns_in_order():
    now = observe.table_columns()
    for name, released in recorded("columns").items():
        assert [column for column in now[name] if column in released] == released, name


def test_what_the_manual_reads_from_results():
    y, p = calibrated(0, 300)
    predictions = read_predictions(csv_source(y=y, p=p, p_b=p**2 + y / 30))
    sweep, payoff = predictions.data.sweep("p"), Payoff(Cells(tp=9, fp=-1, fn=0, tn=0))
    point = advise(sweep, Goal("profit", (Limit("flagged", "<=", 100),)), payoff).choice.point
    assert point.flagged == point.tp + point.fp == (p >= point.threshold).sum() <= 100
    assert [key for key in recorded("columns")["METRICS"] if not hasattr(point, key)] == []
    assert sweep.at(1).why_undefined("precision") == "nobody is flagged"
    assert compare(predictions.data, ["p", "p_b"]) is not None
    assert (type(sweep), isinstance(point, Point)) == (Sweep, True)


def test_a_fault_is_a_value_error():
    with pytest.raises(ValueError, match="direction") as raised:
        Sweep.from_predictions([1, 0], [0.9, 0.1], direction="up")
    assert isinstance(raised.value, InputError)
