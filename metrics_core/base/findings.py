"""What a careful analyst would point out, and the registry of every kind of it."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["info", "warning"]
Place = Literal["every page", "above the panel", "under the panel", "decide", "memo"]
"""The Data page lists every finding about the data. These are the places besides."""
Remedy = Literal[
    "flip_direction",
    "confirm_positive",
    "confirm_label",
    "confirm_sheet",
    "read_plain",
    "read_percent",
    "use_as_weight",
    "use_as_count",
    "answer_doubt",
    "use_all_rows",
    "add_score",
]


@dataclass(frozen=True)
class FindingKind:
    """One entry of `FINDINGS`: how serious it is, where it is shown, and its remedy."""

    code: str
    raised_when: str
    """As the manual words it."""
    level: Level = "info"
    places: tuple[Place, ...] = ()
    """Findings that can quote ids or cells stay out of the memo."""
    remedy: Remedy | None = None
    """What one click can do about it."""


_URGENT: tuple[Place, ...] = ("every page",)
_ABOVE: tuple[Place, ...] = ("above the panel",)

# fmt: off
FINDINGS: dict[str, FindingKind] = {kind.code: kind for kind in (
    # The scores, and one cutoff
    FindingKind("accuracy_trap", "The commoner class is 70% or more, accuracy is within 5 points "
                "of that, and under 20% of the rarer class is found", places=("memo",)),
    FindingKind("direction_looks_reversed", "DeLong's test puts the AUC under 0.5",
                "warning", ("every page", "memo"), "flip_direction"),
    FindingKind("no_better_than_chance", "DeLong's test cannot tell the AUC from 0.5, with 30 "
                "or more of each class", "warning", _URGENT),
    FindingKind("missing_code", "A code such as −999 among the scores was read as no score",
                places=("under the panel", "memo")),
    FindingKind("too_good", "The AUC is 0.99 or more", "warning", (*_ABOVE, "memo")),
    FindingKind("few_events", "The rarer class has fewer than 30 cases",
                "warning", ("under the panel", "decide", "memo")),
    FindingKind("one_side_wins", "Under the costs, the scores do not matter, or wrong answers pay "
                "best", "warning"),
    FindingKind("limit_not_met", "The cutoff that was given breaks a limit", "warning"),
    FindingKind("tiers_merged", "Ties leave fewer tiers than were asked for"),
    FindingKind("holdout_falls_short", "The aim, per case, is worse on the proof rows beyond the "
                "noise of both parts", "warning", ("decide", "memo")),
    # Which rows count
    FindingKind("training_rows_left_out", "A split or a flag marks training rows",
                places=("under the panel", "memo"), remedy="use_all_rows"),
    FindingKind("training_rows_used", "Rows marked as training rows are counted",
                "warning", (*_ABOVE, "memo")),
    FindingKind("part_unknown", "Rows whose split value is blank or names no part were left out",
                "warning", _ABOVE),
    FindingKind("rows_filtered", "A filter left rows out"),
    FindingKind("filter_unmatched", "A condition names a value, or in a later file a column, that "
                "is not there", "warning", _ABOVE),
    FindingKind("models_in_rows", "Models stacked in rows were read as several models",
                places=("under the panel", "memo")),
    # Reading a file
    FindingKind("roles_unsure", "The outcome, the score or the rows to use are in doubt",
                "warning", _URGENT, "answer_doubt"),
    FindingKind("score_left_out", "A column that could be a model is not read as one",
                remedy="add_score"),
    FindingKind("label_guessed", "Another column could be the outcome",
                "warning", _URGENT, "confirm_label"),
    FindingKind("positive_guessed", "The positive class was taken to be the rarer one",
                "warning", _URGENT, "confirm_positive"),
    FindingKind("sheet_guessed", "Another sheet could hold the predictions",
                "warning", _URGENT, "confirm_sheet"),
    FindingKind("encoding_guessed", "The text is not UTF-8, and its encoding was worked out"),
    FindingKind("no_scores", "The file holds predicted classes alone", places=(*_ABOVE, "memo")),
    FindingKind("other_scores", "A command used the first of several models"),
    FindingKind("score_converted", "A column was converted to the positive class's score",
                places=_ABOVE, remedy="read_plain"),
    FindingKind("looks_like_percent", "Scores run from 0 to 100", remedy="read_percent"),
    FindingKind("looks_like_weight", "A column is named like a weight", remedy="use_as_weight"),
    FindingKind("looks_like_count", "A column is named like a count", remedy="use_as_count"),
    FindingKind("aggregated", "The file holds counts by rounded score",
                places=("under the panel", "memo")),
    FindingKind("amounts_missing", "Blank amounts were counted as the average"),
    FindingKind("rows_left_out", "Some rows could not be used", places=("under the panel",)),
    FindingKind("repeated_ids", "An id stands on more than one row", "warning"),
    # Joining files
    FindingKind("join_guessed", "The column that joins the files is in doubt", "warning", _URGENT),
    FindingKind("joined_by_position", "The files share no id", places=_ABOVE),
    FindingKind("ids_matched_loosely", "Ids matched only without their leading zeros"),
    FindingKind("unmatched_ids", "Some ids are in one file only", "warning", _ABOVE),
    # A later file
    FindingKind("no_outcomes", "A later file has no outcome column"),
    FindingKind("missing_code_blanked", "A code such as −999 among a later file’s scores was "
                "read as no score", "warning"),
    FindingKind("role_missing", "A later file lacks the weight, the count or the amount"),
    FindingKind("scale_in_doubt", "New scores are all 1 or less, as some of the decision's were, "
                "and too few to tell from probabilities", "warning"),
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

    def is_shown_in(self, place: Place) -> bool:
        """Whether it is shown in this place."""
        return place in self.kind.places
