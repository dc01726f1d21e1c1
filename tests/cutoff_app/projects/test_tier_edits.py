"""What was typed into a tier stays with its range of scores, whatever happens to the edges."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutoff_app.projects.plan_edits import name_tier, note_tier, price_tier, set_tier_edges
from cutoff_app.projects.starting import CREDIT
from metrics_core import Roles, Score
from tests.support import edited, sample_study, study_of

EDGES = (0.1, 0.2, 0.4)
SCORES = np.arange(1000) / 1000
"""Evenly spread, so the wider of two ranges has more cases."""


def even_study(direction="higher"):
    is_event = np.arange(1000) % 10 < 10 * (SCORES if direction == "higher" else 1 - SCORES)
    roles = Roles(label="y", positive="1", scores=(Score("p", direction=direction),))
    return study_of(roles, y=is_event.astype(int), p=SCORES)


def at_edges(study, edges):
    return edited(study, set_tier_edges(study.plan.model, tuple(edges)))


def named_and_priced(study, edges=EDGES):
    study, model = at_edges(study, edges), study.plan.model
    for place, offer in enumerate(study.plan.tiers.offers):
        study = edited(study, name_tier(model, offer.id, f"T{place}"))
        study = edited(study, note_tier(model, offer.id, f"Note {place}"))
        study = edited(study, price_tier(model, offer.id, (place + 1) / 100))
    return study


def by_range(study):
    return dict(zip(study.plan.tiers.spans, study.plan.tiers.offers, strict=True))


def test_deleting_the_credit_samples_first_edge_moves_no_name_or_margin():
    before = named_and_priced(sample_study(CREDIT))
    old, new = by_range(before), by_range(at_edges(before, (0.2, 0.4)))
    assert [new[0.2, 0.4], new[0.4, math.inf]] == [old[0.2, 0.4], old[0.4, math.inf]]
    assert new[-math.inf, 0.2] in (old[-math.inf, 0.1], old[0.1, 0.2])


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    ("edges", "places"),
    [
        pytest.param((0.1, 0.4), [0, 2, 3], id="merged: the larger part"),
        pytest.param((0.1, 0.2), [0, 1, 3], id="merged at the end"),
        pytest.param((0.1, 0.2, 0.22, 0.4), [0, 1, None, 2, 3], id="split: the larger part"),
        pytest.param((0.08, 0.1, 0.2, 0.4), [0, None, 1, 2, 3], id="split at the start"),
        pytest.param((0.19, 0.2, 0.4), [0, 1, 2, 3], id="one moved most of the way"),
        pytest.param((0.15, 0.3, 0.9), [0, 1, 2, 3], id="all moved"),
        pytest.param((0.1, 0.4, 0.5), [0, 2, None, 3], id="one deleted and one added"),
    ],
)
def test_who_takes_after_whom(direction, edges, places):
    before = named_and_priced(even_study(direction))
    old, new = before.plan.tiers.offers, at_edges(before, edges).plan.tiers.offers
    assert [old.index(offer) if offer in old else None for offer in new] == places
    assert all((offer.note, offer.margin) == ("", None) for offer in new if offer not in old)


any_edges = st.sets(st.integers(-1, 11), min_size=1, max_size=9).map(
    lambda tenths: sorted(tenth / 10 for tenth in tenths)
)


@given(any_edges, any_edges, st.sampled_from([even_study("higher"), even_study("lower")]))
def test_nothing_leaves_its_range(first, second, study):
    before = named_and_priced(study, first)
    old, new = by_range(before), by_range(at_edges(before, second))
    assert all(new[span] == old[span] for span in old.keys() & new.keys())
    for (low, high), offer in new.items():
        assert all(max(low, a) < min(high, b) for (a, b), one in old.items() if one.id == offer.id)
    assert len({one.name for one in new.values()}) == len({one.id for one in new.values()})
    assert len({one.name for one in new.values()}) == len(new)


def test_letters_are_dealt_afresh_only_while_nothing_has_been_typed():
    study = at_edges(even_study(), EDGES)
    assert [one.name for one in at_edges(study, (0.1, 0.2)).plan.tiers.offers] == list("ABC")
    study = edited(study, price_tier("p", study.plan.tiers.offers[2].id, 0.2))
    offers = at_edges(study, (0.2, 0.4)).plan.tiers.offers
    assert [(one.name, one.margin) for one in offers] == [("A", None), ("C", 0.2), ("D", None)]
