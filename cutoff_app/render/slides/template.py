"""The sender's template, opened as an empty deck. Only what gives slides their look is kept."""

import io
import zipfile
import zlib
from typing import Any

from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE as CT
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.package import Package

from cutoff_app.render.slides.look import Look, look_of
from metrics_core.base import InputError, msg, quoted
from metrics_core.intake import Source

_MOST_BYTES, _MOST_UNPACKED = 30_000_000, 100_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How both a .ppt and an encrypted .pptx begin."""
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(LookupError, ValueError, TypeError, AttributeError, PythonPptxError),
)
_KEPT = {
    RT.OFFICE_DOCUMENT: (CT.PML_PRESENTATION_MAIN,),
    RT.SLIDE_MASTER: (CT.PML_SLIDE_MASTER,),
    RT.SLIDE_LAYOUT: (CT.PML_SLIDE_LAYOUT,),
    RT.THEME: (CT.OFC_THEME,),
    RT.THEME_OVERRIDE: (CT.OFC_THEME_OVERRIDE,),
    RT.TABLE_STYLES: (CT.PML_TABLE_STYLES,),
    RT.PRES_PROPS: (CT.PML_PRES_PROPS,),
    RT.VIEW_PROPS: (CT.PML_VIEW_PROPS,),
    RT.FONT: (CT.X_FONTDATA,),
    RT.IMAGE: (CT.PNG, CT.JPEG, "image/jpg", CT.GIF, CT.BMP, CT.TIFF, CT.X_EMF, CT.X_WMF),
}
"""The links that are followed, and the kinds of part that each may lead to."""
_SETTINGS = ("sldMasterIdLst", "sldSz", "notesSz", "embeddedFontLst", "defaultTextStyle")
_ACTIVE = ("hlinkClick", "hlinkHover", "hlinkMouseOver", "timing", "transition", "custDataLst")
_HOLDERS = ("ext", "buBlip", "controls", "embeddedFont", "graphicFrame", "contentPart", "pic")
"""What makes no sense without the part that it refers to."""


def check_template(source: Source) -> None:
    """Raises `InputError` for a file that slides cannot be made from."""
    template_look(source)


def template_look(source: Source, colour: str = "") -> Look:
    """With no slide, note or author, and nothing that runs or fetches."""
    name = quoted(source.name)
    try:
        _check_file(source)
        package = Package.open(io.BytesIO(source.data))
        main: Any = package.main_document_part
        kind, main._content_type = main._content_type, CT.PML_PRESENTATION_MAIN
        if "macroEnabled" in kind and "powerpoint" in kind:
            raise InputError(
                msg("{file} can hold macros. Save it as a .pptx or a .potx.", file=name)
            )
        if not (look := look_of(emptied(main.presentation), colour)):
            raise InputError(
                msg(
                    "{file} has no layout with a title and room under it. Add one in "
                    "PowerPoint’s Slide Master view, or choose another template.",
                    file=name,
                )
            )
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(
            msg(
                "{file} cannot be read as a PowerPoint presentation or template. Save it as a "
                ".pptx or a .potx.",
                file=name,
            )
        ) from None
    return look


def _check_file(source: Source) -> None:
    name, data = quoted(source.name), source.data
    if data.startswith(_COMPOUND_FILE) and "EncryptedPackage".encode("utf-16-le") in data:
        raise InputError(msg("{file} is encrypted. Save a copy with no password.", file=name))
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            msg("{file} is in an old Office format. Save it as a .pptx or a .potx.", file=name)
        )
    if (
        len(data) > _MOST_BYTES
        or sum(one.file_size for one in zipfile.ZipFile(io.BytesIO(data)).infolist())
        > _MOST_UNPACKED
    ):
        raise InputError(
            msg(
                "{file} is too large for a template, which may be 30 MB, or 100 MB unpacked. "
                "Delete its slides, and save it again.",
                file=name,
            )
        )


def emptied(deck: Any) -> Any:
    """The deck, left with only the masters, and what they need."""
    package = deck.part.package
    deck.element[:] = [one for one in deck.element if _tag(one) in _SETTINGS]
    _drop_links(package._rels)
    for part in package.iter_parts():  # it follows a part's links only after they are pruned
        _drop_links(part.rels)
        if hasattr(part, "_element"):
            _drop_what_acts(part._element, part.rels)
        elif part.content_type.endswith("+xml"):
            root = parse_xml(part.blob)
            if part.content_type in (CT.PML_PRES_PROPS, CT.PML_VIEW_PROPS):  # they must be there
                root.clear()
            _drop_what_acts(root, part.rels)
            part.blob = serialize_part_xml(root)
    return deck


def _drop_links(links: Any) -> None:
    for key, link in list(links.items()):
        if link.is_external or link.target_part.content_type not in _KEPT.get(link.reltype, ()):
            links.pop(key)


def _drop_what_acts(root: Any, links: Any) -> None:
    """Actions, and whatever refers to a link that is gone."""
    unwanted = [one for one in root.iter("{*}*") if _tag(one) in _ACTIVE]
    for one in root.iter("{*}*"):
        for name, key in one.items():
            if name.startswith(qn("r:")) and key not in links and _tag(one) not in _ACTIVE:
                del one.attrib[name]
                if not one.get(qn("r:embed")):
                    unwanted += [x for x in one.iterancestors() if _tag(x) in _HOLDERS][:1]
    for one in dict.fromkeys(unwanted):
        one.getparent().remove(one)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
