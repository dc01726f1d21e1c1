"""What a careful analyst would point out, and the registry of every kind of it."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "warning"]
Remedy = Literal["flip_direction", "read_plain", "read_percent", "use_all_rows", "add_score"]


@dataclass(frozen=True)
class FindingKind:
    """One entry of `FINDINGS`: how serious it is, whether a client sees it, and its remedy."""

    level: Level = "info"
    in_memo: bool = False
    """Findings that can quote ids or cells stay out of the memo."""
    remedy: Remedy | None = None
    """What one click can do about it."""


FINDINGS: dict[str, FindingKind] = {
    # The scores, and one cutoff
    "accuracy_trap": FindingKind(in_memo=True),
    "direction_looks_reversed": FindingKind("warning", in_memo=True, remedy="flip_direction"),
    "no_better_than_chance": FindingKind("warning"),
    "missing_code": FindingKind(in_memo=True),
    "beyond_limit": FindingKind(in_memo=True),
    "too_good": FindingKind("warning", in_memo=True),
    "few_events": FindingKind("warning", in_memo=True),
    "one_side_wins": FindingKind("warning"),
    "limit_not_met": FindingKind("warning"),
    "tiers_merged": FindingKind(),
    "holdout_falls_short": FindingKind("warning", in_memo=True),
    # Which rows count
    "training_rows_left_out": FindingKind(in_memo=True, remedy="use_all_rows"),
    "training_rows_used": FindingKind("warning", in_memo=True),
    "part_unknown": FindingKind("warning"),
    "holdout_overlaps": FindingKind("warning", in_memo=True),
    "rows_filtered": FindingKind(),
    "filter_unmatched": FindingKind("warning"),
    "models_in_rows": FindingKind(in_memo=True),
    # Reading a file
    "roles_unsure": FindingKind("warning"),
    "score_left_out": FindingKind(remedy="add_score"),
    "label_guessed": FindingKind("warning"),
    "positive_guessed": FindingKind(),
    "sheet_guessed": FindingKind("warning"),
    "encoding_guessed": FindingKind(),
    "no_scores": FindingKind(in_memo=True),
    "other_scores": FindingKind(),
    "score_converted": FindingKind(remedy="read_plain"),
    "looks_like_percent": FindingKind(remedy="read_percent"),
    "looks_like_weight": FindingKind("warning"),
    "looks_like_count": FindingKind("warning"),
    "aggregated": FindingKind(in_memo=True),
    "weight_used": FindingKind(),
    "amount_unusable": FindingKind(),
    "bands": FindingKind(in_memo=True),
    "amounts_missing": FindingKind(),
    "rows_left_out": FindingKind(),
    "repeated_ids": FindingKind(in_memo=True),
    # Joining files
    "join_guessed": FindingKind("warning"),
    "joined_by_position": FindingKind(),
    "ids_matched_loosely": FindingKind(),
    "unmatched_ids": FindingKind("warning"),
    # A later file
    "no_outcomes": FindingKind(),
    "outcomes_listed": FindingKind(),
    "outcomes_differ": FindingKind(),
    "dates_unread": FindingKind("warning"),
    "missing_code_blanked": FindingKind("warning"),
    "role_missing": FindingKind(),
    "scale_in_doubt": FindingKind("warning"),
    "outside_population": FindingKind("warning"),
    "groups_unknown": FindingKind(),
    "list_cut": FindingKind("warning"),
}
"""By code. docs/findings.md says when each is raised."""


@dataclass(frozen=True)
class Finding:
    """A note or a warning about the data or the cutoff."""

    code: str
    """A key of `FINDINGS`."""
    message: str
    column: str | None = None
    """The column that a remedy would act on."""

    @property
    def kind(self) -> FindingKind:
        return FINDINGS[self.code]
