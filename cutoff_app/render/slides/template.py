"""The sender's template, emptied of all but its masters, and the look that is found in them."""

import io
import zipfile
import zlib
from dataclasses import replace
from typing import Any

from pptx.exc import PythonPptxError
from pptx.opc.constants import CONTENT_TYPE as CT
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.package import Package

from cutoff_app.render.slides.look import SOURCE_HEIGHT, Colours, Kind, Look, Page
from cutoff_app.render.slides.text import Box
from cutoff_app.theme.brand import INK, WHITE, Brand, contrast, readable, text_on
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
_FOOTERS = ("dt", "ftr", "sldNum")
_SETTINGS = ("sldMasterIdLst", "sldSz", "notesSz", "embeddedFontLst", "defaultTextStyle")
_ACTIVE = ("hlinkClick", "hlinkHover", "hlinkMouseOver", "timing", "transition", "custDataLst")
_DEPENDENT = ("ext", "buBlip", "controls", "embeddedFont", "graphicFrame", "contentPart", "pic")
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
        if not (look := _look_of(emptied(main.presentation), colour)):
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
                    unwanted += [x for x in one.iterancestors() if _tag(x) in _DEPENDENT][:1]
    for one in dict.fromkeys(unwanted):
        one.getparent().remove(one)


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


# Its layouts and colours


def _look_of(deck: Any, colour: str) -> Look | None:
    """Layouts are found by their placeholders' types. None if none has a title and room."""
    layouts = [one for master in deck.slide_masters for one in master.slide_layouts]
    slide = Box.of_slide(deck)
    covers = [one for one in layouts if _holders(one, "ctrTitle", "subTitle")]
    found = [_page(one, slide) for one in layouts if _holders(one, "title", "ctrTitle")]
    usable = [one for one in found if one.area.width >= 400 and one.area.height >= 170]
    if not usable:
        return None

    def rank(page: Page) -> tuple[float, ...]:
        """One place for content is best, then nothing but a title; with no art in the way."""
        others = [x for x in page.layout.placeholders if _type(x) not in _FOOTERS]
        is_upright = bool(page.layout.element.xpath("//p:ph[@orient='vert']"))
        art = (page.area.overlap(Box.of(x)) for x in _shown(page.layout) if not x.is_placeholder)
        shares = (x / (page.area.width * page.area.height) for x in art)
        covered = round(sum(share for share in shares if share < 0.99), 1)  # less any backdrop
        return is_upright, page.layout in covers, "main" not in page.holders, len(others), covered

    page = cover = min(usable, key=rank)
    if first := next((one for one in found if one.layout in covers), None):
        under = _holders(first.layout, "subTitle") or _holders(first.layout, "body")
        area = Box.of(under[0]) if under else first.area
        holders = {"title": first.holders["title"], **({"main": under[0]} if under else {})}
        cover = replace(first, area=area, holders=holders)
    pages: dict[Kind, Page] = {"cover": cover, "above": page, "beside": page, "columns": page}
    return Look(deck, _colours_on(page.layout, colour), pages, [*map(Box.of, _shown(cover.layout))])


def _shown(layout: Any) -> list[Any]:
    """Its own shapes, and any of its master's art that shows on it."""
    art = [one for one in layout.slide_master.shapes if not one.is_placeholder]
    return [*layout.shapes, *art * (layout.element.get("showMasterSp") not in ("0", "false"))]


def _type(holder: Any) -> str:
    return str(holder.element.ph.get("type", "obj"))


def _holders(layout: Any, *types: str) -> list[Any]:
    return [one for one in layout.placeholders if _type(one) in types]


def _page(layout: Any, slide: Box) -> Page:
    """The room is that of its one large placeholder, or else all that lies under the title."""
    holder = _holders(layout, "title", "ctrTitle")[0]
    title, master = Box.of(holder), layout.slide_master
    footers = [Box.of(one).top for one in _holders(layout, *_FOOTERS)]
    floor = min([slide.height * 0.93, *(top for top in footers if top > slide.height * 0.75)])
    area, holders = Box(title.left, title.bottom, title.width, floor - title.bottom), {}
    for one in _holders(layout, "obj", "body"):
        if (box := Box.of(one)).width * box.height > slide.width * slide.height * 0.4:
            area, holders = box.less(bottom=max(box.bottom - floor, 0)), {"main": one}
    area = area.less(7, max(title.bottom - area.top, 0) * bool(title.overlap(area)) + 6, 7)
    styles = holder.element.xpath(".//a:lvl1pPr/a:defRPr")
    styles += master.element.xpath("//p:sp[.//p:ph[@type='title']]//a:lvl1pPr/a:defRPr")
    styles += master.element.xpath("//p:titleStyle/a:lvl1pPr/a:defRPr")
    size, capitals = (next((x.get(key) for x in styles if x.get(key)), "") for key in ("sz", "cap"))
    holders["title"] = holder
    if numbers := _holders(layout, "sldNum"):
        holders["number"] = numbers[0]
    source = area.less(top=area.height - SOURCE_HEIGHT)
    area, title = area.less(bottom=SOURCE_HEIGHT + 4), title.less(8, 4, 8, 4)
    return Page(layout, title, int(size or 0) / 100, capitals == "all", area, source, holders)


def _colours_on(layout: Any, colour: str) -> Colours:
    """A background that is a picture or a shape is taken to suit the master's text."""
    master = layout.slide_master
    scheme = parse_xml(master.part.part_related_by(RT.THEME).blob).find(".//{*}clrScheme")
    own = {one.tag.rpartition("}")[2]: _colour(one[0], {}) for one in scheme if len(one)}
    names = layout.element.xpath("//a:overrideClrMapping") or master.element.xpath("p:clrMap")
    theme = {name: own[its] for name, its in names[0].items() if own.get(its)}

    def first(path: str, usual: str) -> str:
        found = (one for x in (layout, master) for one in x.element.xpath(path))
        return next(
            filter(None, (_colour(one, own | theme) for one in found)), theme.get(usual, "")
        )

    paper = first("//p:bg//a:srgbClr | //p:bg//a:schemeClr | //p:bg//a:sysClr", "bg1") or WHITE
    ink = first("//p:bodyStyle/a:lvl1pPr/a:defRPr/a:solidFill/*", "tx1") or INK
    if contrast(ink, paper) < 2:
        paper = text_on(ink)
    ink = readable(ink, paper)
    return Colours(paper, ink, colour or theme.get("accent1") or Brand().fill, theme)


def _colour(element: Any, theme: dict[str, str]) -> str:
    """Empty for a form that is seldom used."""
    value = element.get("lastClr") or element.get("val", "")
    if element.tag.endswith(("}srgbClr", "}sysClr")) and len(value) == 6:
        return "#" + bytes.fromhex(value).hex()
    return theme.get(value, "")
