"""A policy's rules, and the cases that each sends each way."""

from collections.abc import Sequence

from cutoff_app.tables.grid import Cell, Grid, Heading, Row
from cutoff_app.words.figures import COUNT
from cutoff_app.words.grammar import sentence
from cutoff_app.words.policy import group_name, zone_scores
from cutoff_app.words.voice import Wording
from metrics_core.base import msg
from metrics_core.choice import Outcome, Policy
from metrics_core.money import ZONES


def rules(wording: Wording, policy: Policy, outcomes: Sequence[Outcome] = ()) -> Grid:
    """A row for each of the policy's rules. `outcomes`, one for each, add the counts."""
    words, zones = wording.words, ZONES if policy.has_band else ZONES[::2]
    verbs = {"flagged": words.act, "reviewed": words.review, "passed": words.leave}
    top = [Heading(policy.by if policy.by and policy.groups else msg("Who"), key="group")]
    top += [Heading(sentence(verbs[zone]), msg("scores"), f"{zone}_scores") for zone in zones]
    counted = [wording.key(zone) for zone in zones] if outcomes else []
    top += [Heading(wording.name(key), key=key) for key in counted]
    rows = []
    for place, (group, cutoffs) in enumerate(policy.rules):
        scores = zone_scores(wording, cutoffs)
        cells: list[Cell] = [group_name(policy, group), *(scores[zone] for zone in zones)]
        rows.append(Row(cells + [COUNT(getattr(outcomes[place], key)) for key in counted]))
    return Grid(msg("The policy"), top, rows)
