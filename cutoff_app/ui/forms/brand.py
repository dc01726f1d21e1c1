"""The sender's logo, colour and slide template, and how they look together."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from cutoff_app.projects.edits import Edit, set_field
from cutoff_app.theme.brand import Logo, typed_colour
from cutoff_app.ui import fields, show
from cutoff_app.ui.visit import Visit
from metrics_core.base import InputError, msg, quoted
from metrics_core.intake import Source

Check = Callable[[Source], object]
"""Raises `InputError` for a file that cannot be used."""


def draw(visit: Visit) -> None:
    """A control for each part, beside a sample of the logo and the colour."""
    logo, colour, template = st.columns(3, gap="medium")
    with logo:
        _file(visit, "logo", msg("Logo (PNG or JPEG)"), Logo.of)
    with colour:
        edit, example = set_field("brand.colour", typed_colour), msg("such as #1f6b94")
        fields.text("colour", msg("Colour"), visit.project.brand.colour, edit, placeholder=example)
        try:
            show.letterhead(visit.session.brand(), msg("Text on your colour"))
        except InputError as error:  # the file that is gone can still be removed
            show.alert("error", error.message)
    with template:
        _file(visit, "template", msg("Slide template (.pptx or .potx)"), _check_template)
    show.small(
        msg(
            "They are kept with this project. The logo and the colour go on the memo, Present and "
            "the slides."
        )
    )


def _check_template(source: Source) -> None:
    from cutoff_app.render.slides import check_template  # python-pptx is slow to import

    check_template(source)


def _file(visit: Visit, part: str, label: str, check: Check) -> None:
    fields.uploader(part, label, partial(_taken, visit, part, check))
    if kept := getattr(visit.project.brand, part):
        label = msg("Remove {file}", file=quoted(kept.name))
        fields.button(f"remove {part}", label, set_field(f"brand.{part}")(None))


def _taken(visit: Visit, part: str, check: Check, sources: Sequence[Source]) -> Edit:
    check(sources[0])
    return set_field(f"brand.{part}")(*visit.session.take(sources[:1]))
