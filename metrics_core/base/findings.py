"""What a careful analyst would point out, and the registry of every kind of it."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "warning"]
Remedy = Literal["flip_direction", "read_plain", "read_percent", "use_all_rows", "add_score"]


@dataclass(frozen=True)
class FindingKind:
    """One entry of `FINDINGS`: how serious it is, whether a client sees it, and its remedy."""

    code: str
    raised_when: str
    """As the manual words it."""
    level: Level = "info"
    in_memo: bool = False
    """Findings that can quote ids or cells stay out of the memo."""
    remedy: Remedy | None = None
    """What one click can do about it."""


# fmt: off
FINDINGS: dict[str, FindingKind] = {kind.code: kind for kind in (
    # The scores, and one cutoff
    FindingKind("accuracy_trap", "The commoner class is 70% or more, accuracy is within 5 points "
                "of that, and under 20% of the rarer class is found", in_memo=True),
    FindingKind("direction_looks_reversed", "DeLong's test puts the AUC under 0.5 in the "
                "direction that you gave. If you gave none, a guess turned it",
                "warning", in_memo=True, remedy="flip_direction"),
    FindingKind("no_better_than_chance", "DeLong's test cannot tell the AUC from 0.5, with 30 "
                "or more of each class", "warning"),
    FindingKind("missing_code", "A code such as −999 among the scores was read as no score",
                in_memo=True),
    FindingKind("beyond_limit", "Cells such as <0.6 or inf were read as the lowest or the highest "
                "score", in_memo=True),
    FindingKind("too_good", "The AUC is 0.99 or more", "warning", in_memo=True),
    FindingKind("few_events", "The rarer class has fewer than 30 cases",
                "warning", in_memo=True),
    FindingKind("one_side_wins", "Under the costs, the scores do not matter, or wrong answers pay "
                "best", "warning"),
    FindingKind("limit_not_met", "The cutoff that was given breaks a limit", "warning"),
    FindingKind("tiers_merged", "Ties leave fewer tiers than were asked for"),
    FindingKind("holdout_falls_short", "The aim, per case, is worse on the proof rows beyond the "
                "noise of both parts", "warning", in_memo=True),
    # Which rows count
    FindingKind("training_rows_left_out", "A split or a flag marks training rows",
                in_memo=True, remedy="use_all_rows"),
    FindingKind("training_rows_used", "Rows marked as training rows are counted",
                "warning", in_memo=True),
    FindingKind("part_unknown", "Rows whose split value is blank or names no part were left out",
                "warning"),
    FindingKind("holdout_overlaps", "A case is among both the rows that choose and the proof rows",
                "warning", in_memo=True),
    FindingKind("rows_filtered", "A filter left rows out"),
    FindingKind("filter_unmatched", "A condition names a value, or in a later file a column, that "
                "is not there", "warning"),
    FindingKind("models_in_rows", "Models stacked in rows were read as several models",
                in_memo=True),
    # Reading a file
    FindingKind("roles_unsure", "A guess chose the score or the rows", "warning"),
    FindingKind("score_left_out", "A column that could be a model is not read as one",
                remedy="add_score"),
    FindingKind("label_guessed", "A guess chose the outcome", "warning"),
    FindingKind("positive_guessed", "The positive class was told by its name, its rarity or the "
                "scores, or a guess chose it"),
    FindingKind("sheet_guessed", "A guess chose the sheet", "warning"),
    FindingKind("encoding_guessed", "The text is not UTF-8, and its encoding was worked out"),
    FindingKind("no_scores", "The file holds predicted classes alone", in_memo=True),
    FindingKind("other_scores", "A command used the first of several models"),
    FindingKind("score_converted", "A column was converted to the positive class's score",
                remedy="read_plain"),
    FindingKind("looks_like_percent", "Scores run from 0 to 100", remedy="read_percent"),
    FindingKind("looks_like_weight", "A guess chose whether a column is the weight", "warning"),
    FindingKind("looks_like_count", "A guess chose whether a column is the count", "warning"),
    FindingKind("aggregated", "The file holds counts by rounded score", in_memo=True),
    FindingKind("weight_used", "A column is plainly named as a sampling weight"),
    FindingKind("amount_unusable", "A refund, a word or several currencies keep a column from "
                "being the amount"),
    FindingKind("bands", "The file is a table of score bands", in_memo=True),
    FindingKind("amounts_missing", "Blank amounts were counted as the average"),
    FindingKind("rows_left_out", "Some rows could not be used"),
    FindingKind("repeated_ids", "An id stands on more than one row", in_memo=True),
    # Joining files
    FindingKind("join_guessed", "A guess paired the files’ rows", "warning"),
    FindingKind("joined_by_position", "The files share no id"),
    FindingKind("ids_matched_loosely", "Ids matched only without their leading zeros"),
    FindingKind("unmatched_ids", "Some ids are in one file only", "warning"),
    # A later file
    FindingKind("no_outcomes", "A later file has no outcome column"),
    FindingKind("outcomes_listed", "A later file lists the cases of only one outcome"),
    FindingKind("outcomes_differ", "A later file contradicts outcomes that were known"),
    FindingKind("dates_unread", "A re-check could not read the dates, and judged the file as one "
                "period", "warning"),
    FindingKind("missing_code_blanked", "A code such as −999 among a later file’s scores was "
                "read as no score", "warning"),
    FindingKind("role_missing", "A later file lacks the weight, the count or the amount"),
    FindingKind("scale_in_doubt", "A guess took new scores to be on the decision's scale",
                "warning"),
    FindingKind("outside_population", "Rows that do not meet a decision's filters were left "
                "undecided", "warning"),
    FindingKind("groups_unknown", "Rows of a group that has no cutoffs of its own got the rule for "
                "everyone else"),
    FindingKind("list_cut", "A list was cut to a number of rows, or is longer than the decision's "
                "limit", "warning"),
)}
# fmt: on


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
