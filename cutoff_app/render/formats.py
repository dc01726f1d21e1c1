"""The files to hand over. `cutoff report` and Hand over offer whatever is listed here.

Their writers all make users' text `printable`.
"""

import re
from dataclasses import dataclass
from pathlib import PurePath
from pkgutil import resolve_name

from cutoff_app.views.hand_over import Handover
from metrics_core.base import InputError, msg, quoted
from metrics_core.wording import joined


@dataclass(frozen=True)
class Format:
    """One kind of file to hand over."""

    file: str
    """The usual name of the file."""
    name: str
    writer: str = ""
    """A function from a `Handover` to bytes, imported when needed. `RuleText` writes a rule."""
    brand_parts: tuple[str, ...] = ()
    """The parts of a `Brand` that it can use."""

    @property
    def suffix(self) -> str:
        return PurePath(self.file).suffix

    @property
    def is_rule(self) -> bool:
        return not self.writer

    def write(self, handed: Handover) -> bytes:
        """In the language spoken."""
        content: bytes = resolve_name(self.writer)(handed)
        return content


FORMATS: dict[str, Format] = {
    one.suffix: one
    for one in (
        Format("memo.html", msg("Memo"), "cutoff_app.render.memo:memo", ("logo", "colour")),
        Format(
            "slides.pptx",
            msg("Slides"),
            "cutoff_app.render.slides:slides",
            ("logo", "colour", "template"),
        ),
        Format("tables.xlsx", msg("Workbook"), "cutoff_app.render.workbook:workbook"),
        Format("rule.sql", msg("The rule in SQL")),
        Format("rule.py", msg("The rule in Python")),
    )
}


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


_BREAKS = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""Text that a document can hold: any line break is a newline, any control but a tab a space.

    >>> printable("soft\vbreak\x00end")
    'soft\nbreak end'
    """
    return _CONTROLS.sub(" ", _BREAKS.sub("\n", text))


def on_one_line(text: str) -> str:
    """As `printable`, with a space for each tab and line break."""
    return re.sub("[\t\n]", " ", printable(text))
