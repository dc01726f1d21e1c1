"""HTML from templates. Everything is escaped, so users' text stays text."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from cutoff_app.paths import PACKAGE
from cutoff_app.theme.palette import css_variables
from metrics_core.base import msg, msg_in, plural, say, together

_TEMPLATES = Environment(
    loader=FileSystemLoader(PACKAGE),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=say,
)
_TEMPLATES.globals |= {"msg": msg, "msg_in": msg_in, "plural": plural, "together": together}


def render(template: str, **values: object) -> Markup:
    """Messages are said as they are printed, in the language spoken."""
    return Markup(_TEMPLATES.get_template(template).render(values))


@cache
def asset(name: str) -> str:
    """The text of a script or a style sheet, by its path in the package."""
    return (PACKAGE / name).read_text(encoding="utf-8")


def stylesheet(*more: str) -> str:
    """The styles that the app and the memo share, then their own."""
    sheets = ("theme/shared.css", "live/panel.css", *more, "theme/japanese.css")
    return "\n".join([css_variables(), *map(asset, sheets)])
