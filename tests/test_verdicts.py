"""A fortieth of the table of verdicts: enough to catch a method that is well off."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom
from sklearn.metrics import roc_auc_score

from benchmarks.verdicts.kinds import KINDS
from benchmarks.verdicts.rows import alarm, interval, misses
from benchmarks.verdicts.table import SUBJECTS, Tally, rows_of, simulate
from metrics_core.numeric import Estimate

SHARE = 0.025


def plainly_off(row, tally):
    """Outside the row's bounds by more than so few files can explain."""
    too_often = binom.sf(tally.wrong - 1, tally.judged, row.at_most)
    too_seldom = binom.cdf(tally.wrong, tally.judged, row.at_least)
    return min(too_often, too_seldom) < 0.005


def quick_rows(subject):
    """Without the large files, which cost most and are where methods fail least."""
    rows = [row for row in rows_of(subject) if row.quick and row.should is not None]
    rows = [
        replace(row, kinds=tuple(k for k in row.kinds if k.name not in ("Large", *row.excused)))
        for row in rows
    ]
    return [row for row in rows if row.kinds]


@pytest.mark.parametrize("subject", SUBJECTS)
def test_claims_hold_as_often_as_they_say(subject):
    off = []
    for row, tallies in simulate(quick_rows(subject), SHARE).items():
        pooled = Tally(*np.sum([(t.wrong, t.judged, t.declined) for t in tallies.values()], axis=0))
        assert pooled.judged, f"{row.what} is never judged"
        named = tallies | {"all": pooled}
        off += [(row.what, kind, tally) for kind, tally in named.items() if plainly_off(row, tally)]
    assert off == []


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.name)
def test_files_agree_with_their_stated_truth(kind):
    random = np.random.default_rng(0)
    files = [kind.draw(random) for _ in range(int(200_000 * kind.repeats) // kind.rows)]
    y, s = (np.concatenate([getattr(one, c) for one in files]) for c in ("outcome", "score"))
    w = np.concatenate([np.ones(kind.rows) if f.weight is None else f.weight for f in files])
    flagged = s >= kind.cutoff(0.25)
    cells = [np.average((flagged == f) & (y == e), weights=w) for f in (1, 0) for e in (1, 0)]
    assert cells == approx([*kind.cells(kind.cutoff(0.25))], rel=0.01, abs=0.003)
    assert np.average(y, weights=w) == approx(kind.event_rate, rel=0.1)
    assert roc_auc_score(y, s, sample_weight=w) == approx(kind.auc, abs=0.015)


def test_a_narrow_interval_is_caught_and_a_missing_one_is_not_judged():
    def of_a_normal_draw(error):
        def trial(_, random):
            return misses(Estimate.normal(random.normal(), error), 0)

        return interval("", trial, 4000, KINDS[:1])

    rows = [of_a_normal_draw(error) for error in (1, 0.5, math.nan)]
    right, narrow, missing = (tallies["Small"] for tallies in simulate(rows, SHARE).values())
    assert (plainly_off(rows[0], right), plainly_off(rows[1], narrow)) == (False, True)
    assert (str(missing), narrow.meets(rows[1])) == ("not judged", False)


@pytest.mark.parametrize(("one_in", "files"), [(50, 400), (16, 3200), (8, 3200)])
def test_a_rate_not_clearly_within_its_bound_is_run_on_more_files(one_in, files):
    turns = itertools.count(1)
    row = alarm("", lambda *_: next(turns) % one_in == 0, 400, (replace(KINDS[0], rows=2),))
    (tally,) = simulate([row])[row].values()
    assert (tally.judged, tally.meets(row)) == (files, 1 / one_in <= 0.065)
