"""The registry of exports. `cutoff report` and Hand over offer whatever is listed here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from cutoff_app.exports.rule import RuleText
from cutoff_app.words.grammar import joined
from metrics_core.base import InputError, cached_property, msg, quoted
from metrics_core.decision.decision import Decision
from metrics_core.decision.history import History, own_history
from metrics_core.study.study import Study


@dataclass(frozen=True)
class Handover:
    """What an export is written from."""

    decision: Decision
    open_study: Callable[[], Study]
    """Not called for the rule, which needs no outcomes."""
    credit: str = ""
    """Whose the data is."""
    open_history: Callable[[], History | None] = lambda: None
    """With any later files. Without it, Over time is of the study's own dated rows."""

    @cached_property
    def study(self) -> Study:
        return self.open_study()

    @property
    def history(self) -> History | None:
        return self.open_history() or own_history(self.decision, self.study.predictions)


@dataclass(frozen=True)
class Format:
    file: str
    """The usual name of the file."""
    name: str
    mime: str
    write: Callable[[Handover], bytes]
    """In the language spoken."""
    is_rule: bool = False

    @property
    def suffix(self) -> str:
        return PurePath(self.file).suffix


# These three load Plotly, which most commands do not need.
def _memo(of: Handover) -> bytes:
    from cutoff_app.exports.memo import memo

    return memo(of.study, of.decision, of.credit, of.history)


def _slides(of: Handover) -> bytes:
    from cutoff_app.exports.slides import slides

    return slides(of.study, of.decision, of.credit, of.history)


def _workbook(of: Handover) -> bytes:
    from cutoff_app.exports.workbook import workbook

    return workbook(of.study, of.decision, of.credit, of.history)


_OFFICE = "application/vnd.openxmlformats-officedocument"
# fmt: off
FORMATS: dict[str, Format] = {one.suffix: one for one in (
    Format("memo.html", msg("Memo"), "text/html", _memo),
    Format("slides.pptx", msg("Slides"), f"{_OFFICE}.presentationml.presentation", _slides),
    Format("tables.xlsx", msg("Workbook"), f"{_OFFICE}.spreadsheetml.sheet", _workbook),
    Format("rule.sql", msg("The rule in SQL"), "text/plain",
           lambda of: RuleText(of.decision).sql().encode(), is_rule=True),
    Format("rule.py", msg("The rule in Python"), "text/x-python",
           lambda of: RuleText(of.decision).python().encode(), is_rule=True),
)}
# fmt: on


def format_for(file: str) -> Format:
    """The format that a file's name asks for."""
    if found := FORMATS.get(PurePath(file).suffix.lower()):
        return found
    raise InputError(
        msg(
            "The output must end in {suffixes}, not {file}.",
            suffixes=joined(FORMATS, "or"),
            file=quoted(file),
        )
    )
