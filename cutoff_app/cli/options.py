"""Every command's options. `--help` loads this module, so it imports no numeric library.

A class is a command, its docstring the help, and its fields the arguments and options. The function
of the same `name` in commands.py is then imported, and called with it.
"""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from typer import Argument, Option

from metrics_core.base import msg

Period = Literal["day", "week", "month", "quarter"]
_PERIODS = "|".join(get_args(Period))
File = Annotated[
    Path, Argument(metavar="FILE", help="Predictions: CSV, Excel, Parquet or JSON Lines.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON, with nothing rounded.")]
DecisionFile = Annotated[Path, Argument(metavar="DECISION", help="A saved decision.")]
Output = Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write.")]
Limits = Annotated[
    list[str] | None,
    Option(
        "--require",
        metavar="LIMIT",
        help="Such as 'recall>=0.8', 'flagged<=120/day' or 'roc_auc>=0.75'.",
    ),
]
FixedPay = Annotated[
    str | None, Option("--payoff", metavar="CELLS", help="What each case pays, as in tp=90,fp=-10.")
]
PayPerAmount = Annotated[
    str | None,
    Option(
        "--payoff-per-amount", metavar="CELLS", help="Shares of the amount, as in fn=-0.6,tn=0.15."
    ),
]
Safe = Annotated[bool, Option("--safe", help="Every limit must hold across its whole interval.")]
Exact = Annotated[
    bool,
    Option("--exact", help="Take the file’s own best cutoff, and meet limits on the file alone."),
]
Today = Annotated[
    str | None,
    Option(metavar="T", help="The cutoff in force, or MODEL=T if it is on another score."),
]
Stress = Annotated[
    str | None,
    Option(metavar="LIST", help="If events were this many times as common, as in 1.25,1.5."),
]
Assume = Annotated[
    list[str] | None,
    Option(metavar="ANSWER", help="Answer a question on how later files match. May be repeated."),
]
Save = Annotated[Path | None, Option("--save", metavar="DECISION", help="Write a decision file.")]


_PANEL = "Reading FILE (guessed if left out)"


def _option(metavar: str, help_text: str) -> Any:
    return Option(metavar=metavar, help=help_text, rich_help_panel=_PANEL)


def _switch(flag: str, help_text: str) -> Any:
    return Option(flag, help=help_text, rich_help_panel=_PANEL)


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How FILE is read. Each field is a keyword of `Study.read`."""

    label: Annotated[str | None, _option("COL", "The outcome column.")] = None
    positive: Annotated[str | None, _option("VALUE", "The positive class.")] = None
    score: Annotated[list[str] | None, _option("COL", "A score column. May be repeated.")] = None
    direction: Annotated[
        list[str] | None, _option("higher|lower", "The side flagged: once, or once for each score.")
    ] = None
    percent: Annotated[bool, _switch("--percent", "The scores are percentages, from 0 to 100.")] = (
        False
    )
    weight: Annotated[str | None, _option("COL", "Sampling weights, or '' for none.")] = None
    count: Annotated[str | None, _option("COL", "Cases that a row stands for, or '' for none.")] = (
        None
    )
    amount: Annotated[str | None, _option("COL", "Each case’s amount, for money.")] = None
    prevalence: Annotated[
        str | None, _option("RATE", "The real event rate, if FILE was rebalanced.")
    ] = None
    outcomes: Annotated[Path | None, _option("FILE", "A second file that holds the outcomes.")] = (
        None
    )
    join: Annotated[
        list[Path] | None, _option("FILE", "A further file of scores. May be repeated.")
    ] = None
    id: Annotated[str | None, _option("COL", "The id that files are joined by.")] = None
    cluster: Annotated[
        str | None, _option("COL", "Rows with one value are one patient or customer; '' for none.")
    ] = None
    sheet: Annotated[
        list[str] | None,
        _option("NAME", "The sheet of a workbook, or FILE=NAME for each of several."),
    ] = None
    encoding: Annotated[str | None, _option("NAME", "The text encoding, such as cp1250.")] = None
    decimal: Annotated[Literal[".", ","] | None, _option(".|,", "The decimal mark.")] = None
    where: Annotated[
        list[str] | None,
        _option("CONDITION", "Keep these rows, as in region=North,East. May be repeated."),
    ] = None
    prove_on: Annotated[
        list[str] | None,
        _option("CONDITION", "Hold these rows out of every choice, and judge on them."),
    ] = None
    overlap: Annotated[
        Literal["keep", "drop"] | None,
        _option("keep|drop", "Held-out rows of a case that also has rows to choose on."),
    ] = None
    all_rows: Annotated[
        bool, _switch("--all-rows", "Use the training rows too. For a rule, decide every row.")
    ] = False
    model_column: Annotated[
        str | None, _option("COL", "The column that names models stacked in rows.")
    ] = None
    date: Annotated[str | None, _option("COL", "Each case’s date.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None,
        _option("dmy|mdy", "Whether 01/02/2026 has the day or the month first."),
    ] = None
    yes: Annotated[bool, _switch("--yes", "Take Cutoff’s guess wherever it would ask.")] = False

    @property
    def reading_keywords(self) -> dict[str, Any]:
        """These options, as `Study.read` takes them."""
        return {one.name: getattr(self, one.name) for one in fields(FileOptions)}

    def paths(self, file: Path) -> list[Path]:
        """The file, and those that are joined to it."""
        return [file, *(self.join or []), *([self.outcomes] if self.outcomes else [])]


@dataclass(frozen=True, kw_only=True)
class Command:
    """What every command has."""

    name: ClassVar[str]
    step: ClassVar[str | None] = None
    """What the terminal says while the work lasts."""

    language: Annotated[
        str, Option(metavar="CODE", help="The language to speak, such as ja. JSON stays English.")
    ] = "en"


@dataclass(frozen=True, kw_only=True)
class ServeOptions(Command, FileOptions):
    """Open the dashboard. It listens on this machine only."""

    name = "serve"

    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Predictions to open.")] = None
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="By default, the first free one from 8501."),
    ] = None
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Command, FileOptions):
    """Show what a cutoff does, or find the best one."""

    name = "evaluate"
    step = msg("Judging the cutoffs…")

    file: File
    threshold: Annotated[
        str | None, Option(metavar="T", help="The cutoff, evaluated as given.")
    ] = None
    maximize: Annotated[
        str | None,
        Option(
            metavar="METRIC",
            help="profit or a metric. By default, profit if there is a payoff, else youden.",
        ),
    ] = None
    require: Limits = None
    safe: Safe = False
    exact: Exact = False
    payoff: FixedPay = None
    payoff_per_amount: PayPerAmount = None
    today: Today = None
    stress: Stress = None
    segment: Annotated[
        str | None, Option(metavar="COL", help="Break the figures down by a column.")
    ] = None
    period: Annotated[
        Period | None,
        Option(metavar=_PERIODS, help="Also show each period, by its dates."),
    ] = None
    save: Save = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class PolicyOptions(Command, FileOptions):
    """Find the most profitable review band, or cutoffs by group, and test what they gain."""

    name = "policy"
    step = msg("Searching for the best policy…")

    file: File
    by: Annotated[
        str | None, Option(metavar="COL", help="Give each group of this column its own cutoffs.")
    ] = None
    review: Annotated[
        str | None,
        Option(
            metavar="TERMS",
            help="Allow a review band: what a review costs, and the shares of positives and of "
            "negatives that it flags, as in cost=40,catch=0.9,false_alarm=0.1.",
        ),
    ] = None
    require: Limits = None
    safe: Safe = False
    exact: Exact = False
    payoff: FixedPay = None
    payoff_per_amount: PayPerAmount = None
    today: Today = None
    stress: Stress = None
    save: Save = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Command, FileOptions):
    """Test each other model against the current one, which is the first --score."""

    name = "compare"
    step = msg("Comparing the models…")

    file: File
    flagged: Annotated[
        str | None,
        Option(metavar="N|SHARE", help="Also compare at this volume, such as 500, 0.05 or 5%."),
    ] = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class TiersOptions(Command, FileOptions):
    """Check the probabilities, and show how each band of scores turned out."""

    name = "tiers"
    step = msg("Working out the tiers…")

    file: File
    edges: Annotated[str | None, Option(metavar="LIST", help="Such as 0.05,0.1,0.2.")] = None
    tiers: Annotated[int | None, Option(metavar="N", help="That many tiers of equal size.")] = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Command, FileOptions):
    """Write the memo (.html), the slides (.pptx), the workbook (.xlsx) or the rule (.sql, .py)."""

    name = "report"
    step = msg("Building the report…")

    decision: DecisionFile
    file: File
    output: Output
    dialect: Annotated[
        str | None,
        Option(metavar="NAME", help="For .sql: postgres, mysql, spark or another SQLGlot name."),
    ] = None
    later: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Later scores or outcomes, for Over time. May be repeated."),
    ] = None
    assume: Assume = None
    logo: Annotated[
        Path | None, Option(metavar="FILE", help="For the memo or the slides: a PNG or a JPEG.")
    ] = None
    colour: Annotated[
        str | None, Option(metavar="HEX", help="For the memo or the slides, such as 1f6b94.")
    ] = None
    template: Annotated[
        Path | None, Option(metavar="FILE", help="For the slides: a .pptx or .potx to build on.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class ApplyOptions(Command, FileOptions):
    """Decide new scores, which need no outcomes, and write the list."""

    name = "apply"
    step = msg("Deciding the cases…")

    decision: DecisionFile
    file: File
    output: Output
    ranked: Annotated[bool, Option("--ranked", help="Put the clearest cases first.")] = False
    top: Annotated[
        int | None, Option(metavar="N", help="Flag no more than the N with the best scores.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class RecheckOptions(Command, FileOptions):
    """Check a decision against a later file."""

    name = "recheck"
    step = msg("Checking the decision…")

    decision: DecisionFile
    file: File
    period: Annotated[
        Period | None,
        Option(metavar=_PERIODS, help="Also judge each period, by its dates."),
    ] = None
    fail_on: Annotated[
        Literal["watch", "broken"] | None,
        Option(metavar="watch|broken", help="Exit with 4 at this status or a worse one."),
    ] = None
    assume: Assume = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class AggregateOptions(Command):
    """Count data too large to load, by outcome and score. The result opens like any file."""

    name = "aggregate"
    step = msg("Counting the cases…")

    source: Annotated[
        str, Argument(metavar="SOURCE", help="Parquet or CSV: a file, a folder or a quoted glob.")
    ]
    label: Annotated[str, Option(metavar="COL", help="The outcome column.")]
    score: Annotated[str, Option(metavar="COL", help="The score column.")]
    output: Output
    segment: Annotated[
        list[str] | None, Option(metavar="COL", help="A column to keep. May be repeated.")
    ] = None
    decimals: Annotated[
        int, Option(metavar="N", help="The places that scores are rounded down to.")
    ] = 4
    all_rows: Annotated[bool, Option("--all-rows", help="Count the training rows too.")] = False
    yes: Annotated[bool, Option("--yes", help="Take Cutoff’s guess at an unclear split.")] = False


COMMANDS = (
    ServeOptions,
    EvaluateOptions,
    PolicyOptions,
    CompareOptions,
    TiersOptions,
    ReportOptions,
    ApplyOptions,
    RecheckOptions,
    AggregateOptions,
)
