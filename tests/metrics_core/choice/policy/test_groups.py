"""How large a group must be to have cutoffs of its own: 50 cases, and 5 of each outcome."""

import numpy as np
import pytest

from metrics_core.choice import Grouping, Members
from metrics_core.sweep import Dataset, Model

EDGES = [
    # The group's positives and negatives, everyone's, and whether the group is large enough.
    pytest.param((25, 25), (512, 512), True, id="50 cases"),
    pytest.param((25, 24), (512, 512), False, id="49 cases"),
    pytest.param((5, 95), (64, 4032), True, id="5 seen"),
    pytest.param((4, 96), (64, 4032), False, id="4 seen"),
    pytest.param((0, 320), (64, 4032), True, id="5 expected"),
    pytest.param((0, 319), (64, 4032), False, id="just under 5 expected"),
]


def grouping(name, own, everyone, *, swapped, counted):
    """One group, and all the other cases in a group called "large"."""
    count = np.array([*own, *np.subtract(everyone, own)])
    outcome, group = np.array([1, 0, 1, 0]) ^ swapped, np.repeat([name, "large"], 2)
    if not counted:
        outcome, group, count = outcome.repeat(count), group.repeat(count), None
    data = Dataset(outcome, {"m": Model(np.linspace(0, 1, len(outcome)))}, count=count)
    return Grouping.of("g", Members.of(group), data, "m")


@pytest.mark.parametrize(("own", "everyone", "is_enough"), EDGES)
@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize("counted", [False, True])
def test_a_group_at_the_edge(own, everyone, is_enough, swapped, counted):
    found = grouping("edge", own, everyone, swapped=swapped, counted=counted)
    assert (found.names, found.too_small) == (
        (("edge", "large"), 0) if is_enough else (("large",), 1)
    )


@pytest.mark.parametrize(("own", "everyone", "is_enough"), EDGES)
def test_everyone_else_at_the_edge(own, everyone, is_enough):
    found = grouping("", own, everyone, swapped=False, counted=False)
    assert found.others_are_enough == is_enough
