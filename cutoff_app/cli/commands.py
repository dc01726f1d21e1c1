"""Every command and its options. `--help` loads this module, so it imports no numeric library.

A class is a command, its docstring the help, and its fields the arguments and options. `work` names
the function that is then imported and called with it, and which gives the command its name.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, get_args

from typer import Argument, Option

from cutoff_app.cli.file_options import FileOptions
from metrics_core.base import InputError, msg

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
        help="Such as 'recall>=0.8', 'flagged<=120/day' or 'reviewed<=500'.",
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
Save = Annotated[Path | None, Option("--save", metavar="DECISION", help="Write a decision file.")]


@dataclass(frozen=True, kw_only=True)
class Command:
    work: ClassVar[str]
    step: ClassVar[str | None] = None
    """What the terminal says while the work lasts."""

    language: Annotated[
        str, Option(metavar="CODE", help="The language to speak, such as ja. JSON stays English.")
    ] = "en"


@dataclass(frozen=True, kw_only=True)
class ServeOptions(Command, FileOptions):
    """Open the dashboard. It listens on this machine only."""

    work = "cutoff_app.cli.serve:serve"

    file: Annotated[Path | None, Argument(metavar="[FILE]", help="Predictions to open.")] = None
    port: Annotated[
        int | None,
        Option(metavar="N", min=1, max=65535, help="By default, the first free one from 8501."),
    ] = None
    browser: Annotated[bool, Option(help="Open the app in a browser.")] = True


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Command, FileOptions):
    """Show what a cutoff does, or find the best one."""

    work = "cutoff_app.cli.evaluate:evaluate"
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
    safe: Annotated[
        bool, Option("--safe", help="Every limit must hold across its whole interval.")
    ] = False
    payoff: FixedPay = None
    payoff_per_amount: PayPerAmount = None
    segment: Annotated[
        str | None, Option(metavar="COL", help="Break the figures down by a column.")
    ] = None
    period: Annotated[
        Period | None,
        Option(metavar=_PERIODS, help="Also show each period, by its dates."),
    ] = None
    save: Save = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.threshold is not None and self.maximize:
            raise InputError(msg("Give --threshold or --maximize, not both."))


@dataclass(frozen=True, kw_only=True)
class PolicyOptions(Command, FileOptions):
    """Find the most profitable review band, or cutoffs by group, and test what they gain."""

    work = "cutoff_app.cli.policy:policy"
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
    payoff: FixedPay = None
    payoff_per_amount: PayPerAmount = None
    save: Save = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class CompareOptions(Command, FileOptions):
    """Test challengers against a champion, which is the first --score."""

    work = "cutoff_app.cli.compare:compare"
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

    work = "cutoff_app.cli.tiers:tiers"
    step = msg("Working out the tiers…")

    file: File
    edges: Annotated[str | None, Option(metavar="LIST", help="Such as 0.05,0.1,0.2.")] = None
    tiers: Annotated[int | None, Option(metavar="N", help="That many tiers of equal size.")] = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.edges is not None and self.tiers is not None:
            raise InputError(msg("Give --edges or --tiers, not both."))


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Command, FileOptions):
    """Write the memo (.html), the slides (.pptx), the workbook (.xlsx) or the rule (.sql, .py)."""

    work = "cutoff_app.cli.report:report"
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


@dataclass(frozen=True, kw_only=True)
class ApplyOptions(Command, FileOptions):
    """Decide new scores, which need no outcomes, and write the list."""

    work = "cutoff_app.cli.apply:apply"
    step = msg("Deciding the cases…")

    decision: DecisionFile
    file: File
    output: Output
    ranked: Annotated[bool, Option("--ranked", help="Put the best prospects first.")] = False
    top: Annotated[
        int | None, Option(metavar="N", help="Flag no more than the N with the best scores.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class RecheckOptions(Command, FileOptions):
    """Check a decision against a later file."""

    work = "cutoff_app.cli.recheck:recheck"
    step = msg("Checking the decision…")

    decision: DecisionFile
    file: File
    period: Annotated[
        Period | None,
        Option(metavar=_PERIODS, help="Also judge each period, by its dates."),
    ] = None
    as_json: AsJson = False


@dataclass(frozen=True, kw_only=True)
class AggregateOptions(Command):
    """Count data too large to load, by outcome and score. The result opens like any file."""

    work = "cutoff_app.cli.aggregate:aggregate"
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
