"""The slides tell the whole decision, natively and legibly, on our own master or on a template."""

import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openxml_audit import OpenXmlValidator
from PIL import Image
from pptx import Presentation
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from cutoff_app.render.slides import check_template, slides
from cutoff_app.text.languages import language
from cutoff_app.theme.brand import Brand, Logo, contrast
from cutoff_app.views import hand_over
from cutoff_app.views.hand_over import Handover, report_of
from cutoff_app.views.section import Axis, Chart, Plot, Section, Series
from metrics_core import InputError, Roles, Score
from metrics_core.base import speaking
from metrics_core.choice import Cutoffs, Goal, Limit, Policy
from metrics_core.decision import Notes
from metrics_core.intake import Source
from metrics_core.money import CreditTerms, Review
from metrics_core.numeric import Estimate
from metrics_core.wording import Nouns
from tests.dated import study_on, year
from tests.policies import matrix, refined_study
from tests.support import calibrated, changed, pin, study_of

Y, P = calibrated(0, 600)
P = P.round(2)
GROUPS = {f"Branch {n}" + " of the northern district" * (n % 9 == 0) * 3: n for n in range(50)}
REASONS = " ".join(f"Reason {n} is a good one." for n in range(150))


def loans():
    terms = {"trade": "credit", "money": CreditTerms(0.15, 0.6, 1000), "volume": 6000}
    return changed(study_of(y=Y, score=P), threshold=0.3, today=pin("", "score", 0.4), **terms)


def points():
    roles = Roles("y", "1", scores=(Score("score", "lower"),))
    return changed(study_of(roles, y=Y, score=700 - 400 * P), trade="credit", threshold=581)


def everything():
    rows = year(0, 6000).assign(rival=lambda rows: rows["score"] ** 2)
    roles = {"scores": (Score("score"), Score("rival")), "prove_on": ("day>=2025-10-01",)}
    study = study_on(rows, Policy(Cutoffs(0.4, 0.2)), review=Review(10, 0.9, 0.2), **roles)
    topics = {"sections": ("tiers", "comparison", "segments"), "segment": "channel"}
    return changed(study, **topics).completed()


def crowded():
    y, p = calibrated(3, 3000)
    book = pd.DataFrame({"y": y, "p": p.round(2), "channel": np.resize([*GROUPS], 3000)})
    own = tuple((name, Cutoffs(round(0.3 + n / 100, 2), 0.2)) for name, n in GROUPS.items())
    return refined_study(
        book,
        policy=Policy(Cutoffs(0.35, 0.15), "channel", own),
        goal=Goal("profit", (Limit.parse("reviewed_share<=0.1"),)),
        notes=Notes("Wide Title " * 18, "Ann Owner", REASONS, client="A client"),
    )


STUDIES = {
    "money": loans,
    "no money": lambda: changed(study_of(y=Y, score=P), threshold=0.3),
    "points": points,
    "classes": lambda: study_of(y=Y, predicted=(P >= 0.3) * 1),
    "everything": everything,
    "crowded": crowded,
}


@cache
def handed(kind):
    return handover(STUDIES[kind]())


def handover(study):
    return Handover(study, study.evaluate().decision)


@cache
def written(kind, code="en", **brand):
    with speaking(language(code)):
        return slides(replace(handed(kind), brand=Brand(**brand)))


def deck(data):
    return list(Presentation(io.BytesIO(data)).slides)


def tables(pages):
    frames = (shape for slide in pages for shape in slide.shapes if shape.has_table)
    return [[[cell.text for cell in row.cells] for row in one.table.rows] for one in frames]


def charts(pages):
    return [shape.chart for slide in pages for shape in slide.shapes if shape.has_chart]


def text_of(*pages):
    """What is on the slides themselves, and not in their notes."""
    return " ".join(text for slide in pages for text in slide.element.xpath("//a:t/text()"))


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        assert len(set(package.namelist())) == len(package.namelist())
        return {name: package.read(name) for name in package.namelist()}


def numbers(chart, path):
    return [float(one) for one in chart._chartSpace.xpath(path)]


# What they say


def test_the_story_runs_from_the_answer_to_the_assumptions_and_then_the_appendix():
    cover, *pages = deck(written("money"))
    topics = [one.text for slide in pages for one in slide.shapes if one.name == "Topic"]
    assert cover.shapes.title.text == "Where to draw the line"
    assert topics[:6] == [
        *("The decision", "What changes", "Why the line is there"),
        *("How sure", "The rule in full", "Assumptions"),
    ]
    assert all(topic.startswith("Appendix: ") for topic in topics[6:])
    assert pages[0].shapes.title.text == report_of(handed("money")).answer.conclusion


@pytest.mark.parametrize("kind", ["money", "no money", "points", "classes"])
def test_titles_are_distinct_conclusions_and_no_placeholder_is_empty(kind):
    pages = deck(written(kind))
    titles = [slide.shapes.title.text for slide in pages[1:]]
    assert all(title.endswith(".") for title in titles[: titles.index("Appendix")])
    assert len(set(titles)) == len(titles)
    for shape in (shape for slide in pages for shape in slide.shapes):
        if shape.is_placeholder:
            assert not shape.has_text_frame or shape.text_frame.text
        else:
            assert shape.name in ("Figure", "Edge", "Rule")
    assert "Data: data.csv." in text_of(*pages)


def test_slides_with_nothing_to_say_are_left_out():
    said = text_of(*deck(written("classes")))
    assert re.findall("What changes|Why the line|held-out|Profit|The options", said) == []


def test_the_rule_on_predicted_classes_is_told_as_it_is_applied():
    assert "Flag when “predicted” is “1”; otherwise pass." in text_of(*deck(written("classes")))


def test_the_matrix_is_of_the_datas_rows():
    counts = [[((y == Y) & ((P >= 0.3) == side)).sum() for side in (1, 0)] for y in (1, 0)]
    (shown,) = (table for table in tables(deck(written("money"))) if table[0][0] == "Outcome")
    assert [[int(cell) for cell in row[1:]] for row in shown[1:]] == counts


def test_each_slide_says_which_cases_it_counts():
    def sources(kind):
        return {
            topic.text: source.text
            for slide in deck(written(kind))
            for topic, source in combinations(slide.shapes, 2)
            if (topic.name, source.name) == ("Topic", "Source")
        }

    planned = sources("money")
    assert len(planned) == 9
    for topic, source in planned.items():
        is_own = topic in ("Appendix: What it does", "Appendix: Against chance")
        assert ("the 600 applicants in the data" if is_own else "planned 6,000") in source, topic
    later = (year(0, 6000)["day"] >= "2025-10-01").sum()
    held = sources("everything")
    for topic in ("The decision", "What changes", "How sure", "Assumptions"):
        assert f"the {later:,} held-out" in held[topic]
    for topic in ("Why the line is there", "The rule in full", "Appendix: Tiers"):
        assert re.search(f"the {6000 - later:,} .* leave out the held-out", held[topic])


def test_the_held_out_rows_stand_beside_those_that_chose():
    rows = year(0, 6000)
    sides = rows[rows["day"] < "2025-10-01"], rows[rows["day"] >= "2025-10-01"]
    (table,) = (x for x in tables(deck(written("everything"))) if x[0][0] == "Under Proposed")
    flagged = [side[side["score"] >= 0.4] for side in sides]
    assert [row[1:] for row in table[1:4]] == [
        [f"{len(own) / len(side):.1%}" for own, side in zip(flagged, sides, strict=True)],
        [f"{own['y'].mean():.1%}" for own in flagged],
        [f"{side['score'].between(0.2, 0.4, 'left').mean():.1%}" for side in sides],
    ]


@pytest.mark.parametrize(
    ("kind", "zones"),
    [
        ("money", [("Approve", "under 0.30", P < 0.3), ("Decline", "0.30 or more", P >= 0.3)]),
        ("points", [("Decline", "under 581", P >= 0.3), ("Approve", "581 or more", P < 0.3)]),
    ],
)
def test_one_cutoff_is_a_line_with_its_zones_in_the_order_of_the_score(kind, zones):
    (slide,) = (one for one in deck(written(kind)) if "The rule in full" in text_of(one))
    cards = sorted((one.left, one.text) for one in slide.shapes if one.name == "Figure")
    times = 10 if kind == "money" else 1
    assert [text for _, text in cards] == [
        f"{verb}\nScore: {scores}\n{times * rows.sum():,} applicants"
        for verb, scores, rows in zones
    ]


def test_nothing_that_the_decision_rests_on_is_left_off_the_slides():
    pages, report = deck(written("crowded")), report_of(handed("crowded"))
    rules = {row[0]: row[1:3] for x in tables(pages) if x[0][0] == "channel" for row in x[1:]}
    for name, n in GROUPS.items():
        assert rules[name] == [f"{0.3 + n / 100:.2f} or more", f"0.20 to under {0.3 + n / 100:.2f}"]
    assert rules["Everyone else"] == ["0.35 or more", "0.15 to under 0.35"]
    said = text_of(*pages)
    wanted = ["Cost of a review: 2.", "decline 90.0% of the defaults", "capacity: 10.0% of 3,000"]
    wanted += ["10.0% Margin on a repaid loan", "50.0% Loss on a default", "Size of a loan: 1,000"]
    wanted += ["breaks the limit", "Prepared for A client", "Ann Owner", *report.caveats]
    assert [one for one in wanted if one not in said] == []
    blocks = [x.text for slide in pages for x in slide.shapes if x.name == "Text 0"]
    assert " ".join(x[len("Reasons\n") :] for x in blocks if x.startswith("Reasons\n")) == REASONS


def test_a_slide_counts_a_band_as_the_screen_does():
    pages, cells = deck(slides(handover(refined_study()))), matrix()
    columns = ("tp", "fp"), ("reviewed_positives", "reviewed_negatives"), ("fn", "tn")
    ((header, *rows),) = (table for table in tables(pages) if table[0][0] == "Outcome")
    assert header == ["Outcome", "Declined", "Reviewed", "Approved"]
    assert [row[1:] for row in rows] == [[f"{cells[c[y]]:,}" for c in columns] for y in (0, 1)]
    sent = [f"{cells[event] + cells[other]:,}" for event, other in columns]
    titles = [slide.shapes.title.text for slide in pages]
    assert "Decline {}, review {} and approve {}.".format(*sent) in titles


# Charts


def test_a_slides_chart_holds_totals_ten_cases_apart():
    trade_off, _ = charts(deck(written("no money")))
    sheet = openpyxl.load_workbook(io.BytesIO(trade_off.part.chart_workbook.xlsx_part.blob)).active
    curve = [row[:2] for row in sheet.values][1 : 1 + len(trade_off.series[0].values)]
    assert [caught for _, caught in curve] == list(trade_off.series[0].values)
    assert np.abs(np.diff([flagged for flagged, _ in curve])).min() >= 10
    true = {((at <= P).sum(), Y[at <= P].sum()) for at in (*np.unique(P), np.inf)}
    assert set(curve) <= true


def drawn(plot, monkeypatch, code="en"):
    section = Section("plot", conclusion="A plot.", charts=[Chart("Plot", lambda: plot)])
    monkeypatch.setattr(hand_over, "SECTIONS", (lambda _: [section],))
    with speaking(language(code)):
        return charts(deck(slides(handed("classes"))))[-1]


def test_a_name_is_no_formula_in_a_charts_own_workbook(monkeypatch):
    names = ("=1+1", "{=1+1}", "mailto:1+1")
    bars = Series("bars", names[0], range(3), [1, 2, 3], "#6f6fd8")
    chart = drawn(Plot(Axis("", "categories", "", names), Axis("", "count"), [bars]), monkeypatch)
    sheet = openpyxl.load_workbook(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
    cells = [cell for row in sheet for cell in row if "1+1" in str(cell.value)]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 4
    study = changed(STUDIES["no money"](), nouns=Nouns(events="=1+1"))
    assert "=1+1" in text_of(*deck(slides(handover(study))))


def test_shading_lies_over_its_stretch_of_the_axis_and_a_ruinous_end_is_cut_off(monkeypatch):
    line = Series("line", "", [0, 0.5, 1], [0, 9e6, -8e7], "#6f6fd8")
    peak = Series("points", "Peak", [0.5], [9e6], "#6f6fd8", label="top")
    axes = Axis("", "rate"), Axis("", "money", "$")
    chart = drawn(Plot(*axes, [line, peak], (0.4, 0.7), y_range=(-4e6, 1e7)), monkeypatch)
    inner = "//c:plotArea/c:layout/c:manualLayout"
    left, width = numbers(chart, f"{inner}/c:x/@val | {inner}/c:w/@val")
    shade = parse_xml(chart.part.part_related_by(RT.CHART_USER_SHAPES).blob)
    assert [(float(x.text) - left) / width for x in shade.iter("{*}x")] == pytest.approx([0.4, 0.7])
    assert numbers(chart, "//c:scaling/c:max/@val | //c:scaling/c:min/@val") == [1, 0, 1e7, -4e6]
    assert chart._chartSpace.xpath("//c:ser[.//c:showSerName/@val=1]/c:tx//c:v/text()") == ["Peak"]
    assert not chart.has_legend


@pytest.mark.parametrize(
    ("code", "top", "shown"),
    [("en", 900, '"$"#,##0'), ("en", 2e6, '"$"#,##0.0,,"M"'), ("ja", 3e8, '"$"0"."00,,"億"')],
)
def test_money_is_counted_in_the_readers_units(monkeypatch, code, top, shown):
    line = Series("line", "", [0, 1], [0, top], "#6f6fd8")
    chart = drawn(Plot(Axis("", "rate"), Axis("", "money", "$"), [line]), monkeypatch, code)
    assert chart.value_axis.tick_labels.number_format.split(";")[0] == shown


def test_bars_keep_their_places_and_intervals_beside_a_level_line(monkeypatch):
    found = [Estimate(0.3, 0.2, 0.5)] * 20
    series = [
        Series("bars", "Before", range(40), [0.1] * 40, "#6f6fd8"),
        Series("bars", "Since", range(40, 60), [0.3] * 20, "#d0476b", intervals=found),
        Series("guide", "Level", [-0.5, 39.5], [0.1, 0.1], "#85898f"),
    ]
    months = Axis("", "categories", categories=tuple(f"Month {n}" for n in range(60)))
    chart = drawn(Plot(months, Axis("", "rate"), series), monkeypatch)
    first = (0.1,) * 40 + (None,) * 20
    values = [one.values for plot in chart.plots for one in plot.series]
    assert values == [first, (None,) * 40 + (0.3,) * 20, first]
    assert numbers(chart, "//c:plus//c:v/text()") == pytest.approx([0] * 40 + [0.2] * 20)
    assert numbers(chart, "//c:minus//c:v/text()") == pytest.approx([0] * 40 + [0.1] * 20)
    assert numbers(chart, "//c:tickLblSkip/@val")[0] >= 4


# The look


def logo():
    Image.new("RGB", (300, 100), "#123456").save(stream := io.BytesIO(), "PNG")
    return Logo.of(Source("logo.png", stream.getvalue()))


def template(change=lambda _: None, swaps=()):
    """The 4:3 deck that python-pptx comes with, changed, and then with some of its text swapped."""
    change(own := Presentation())
    own.save(stream := io.BytesIO())
    with zipfile.ZipFile(swapped := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in parts_of(stream.getvalue()).items():
            for old, new in swaps:
                data = data.replace(old.encode(), new.encode())
            package.writestr(name, data)
    return Source("house.potx", swapped.getvalue())


POTX = template(swaps=[("presentation.main+xml", "template.main+xml")])
DARK = template(swaps=[('bg1="lt1" tx1="dk1"', 'bg1="dk2" tx1="lt1"')])


def colour_of(element, master):
    """Of the first fill in it, by way of the theme if need be."""
    found = element.find("{*}solidFill")[0]
    if found.tag.endswith("schemeClr"):
        theme = parse_xml(master.part.part_related_by(RT.THEME).blob)
        found = theme.find(".//{*}" + master.element.find("{*}clrMap").get(found.get("val")))[0]
    return "#" + found.get("lastClr", found.get("val")).lower()


@pytest.mark.parametrize("colour", ["#ffff00", "#ffffff", "#000000", "#777777", "#e60012"])
@pytest.mark.parametrize(("own", "paper"), [(None, "#ffffff"), (DARK, "#1f497d")])
def test_text_can_be_read_on_any_colour(colour, own, paper):
    cover, *pages = deck(written("money", colour=colour, template=own))
    master, fills = cover.slide_layout.slide_master, set()
    for shape in (shape.element for slide in pages for shape in slide.shapes):
        panel = shape.xpath("p:spPr[a:solidFill]")
        fills.add(behind := colour_of(panel[0], master) if panel else paper)
        for run in shape.xpath(".//a:rPr[a:solidFill]"):
            assert contrast(colour_of(run, master), behind) >= 4.5
    assert colour in fills
    if not own:
        (title,) = cover.slide_layout.placeholders[0].element.xpath(".//a:defRPr")
        assert contrast(colour_of(title, master), colour) >= 4.5


def test_the_colour_is_the_themes_and_the_logo_is_on_every_layout():
    pages = deck(written("money", colour="#0a6e5c", logo=logo()))
    theme = pages[0].slide_layout.slide_master.part.part_related_by(RT.THEME).blob.decode()
    assert '<a:accent1><a:srgbClr val="0A6E5C"/>' in theme
    assert '<a:ea typeface="Yu Gothic"/>' in theme
    for slide in pages:
        assert "0A6E5C" not in slide.element.xml
        (picture,) = (one for one in slide.slide_layout.shapes if one.name == "Logo")
        assert (picture.image.blob, picture.element.xpath("//@descr")) == (logo().png, ["Logo"])
        assert picture.width == pytest.approx(3 * picture.height, rel=0.01)


DECKS = [
    *((kind, "en", None) for kind in STUDIES),
    *(("everything", "ja", None), ("crowded", "ja", POTX), ("everything", "en", POTX)),
]


@pytest.mark.parametrize(("kind", "code", "own"), DECKS)
def test_no_shape_leaves_the_slide_or_lies_on_another_and_no_text_is_tiny(kind, code, own):
    whole = Presentation(io.BytesIO(written(kind, code, template=own, logo=logo())))
    for slide in whole.slides:
        shapes = [*slide.shapes, *(x for x in slide.slide_layout.shapes if x.name == "Logo")]
        boxes = [(x.left, x.top, x.left + x.width, x.top + x.height) for x in shapes]
        assert min(map(min, boxes)) >= 0
        assert all(x[2] <= whole.slide_width and x[3] <= whole.slide_height for x in boxes)
        for one, other in combinations(boxes, 2):
            shared = np.minimum(one, other)[2:] - np.maximum(one, other)[:2]
            assert shared.min() <= 2, slide.shapes.title.text
        assert min(map(int, slide.element.xpath("//@sz[. > 0]")), default=1200) >= 1200
        assert not any(text.endswith("…") for text in slide.element.xpath("//a:t/text()"))
        assert all(x.element.xpath(".//@descr")[0] for x in slide.shapes if x.has_chart)


@pytest.mark.parametrize("own", [None, POTX])
def test_the_package_has_none_of_the_faults_that_powerpoint_repairs(own):
    data = written("everything", template=own, logo=logo())
    whole, parts = Presentation(io.BytesIO(data)), parts_of(data)
    order = [one.tag.rpartition("}")[2] for one in whole.element]
    assert order[:5] == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz", "notesSz"]
    assert whole.element.sldSz.get("type") == ("screen4x3" if own else None)
    assert {"ppt/presProps.xml", "ppt/viewProps.xml", "ppt/tableStyles.xml"} <= set(parts)
    assert b"presentation.main+xml" in parts["[Content_Types].xml"]
    for part in whole.part.package.iter_parts():
        assert set(re.findall(rb'r:\w+="(rId\d+)"', part.blob)) <= {x.encode() for x in part.rels}
        ids = re.findall(rb'cNvPr id="(\d+)"', part.blob)
        assert len(set(ids)) == len(ids)
    for slide in whole.slides:
        places = [one.placeholder_format.idx for one in slide.placeholders]
        assert len(set(places)) == len(places)
        assert set(places) <= {x.placeholder_format.idx for x in slide.slide_layout.placeholders}


@pytest.mark.parametrize(("kind", "code", "own"), [("money", "en", None), *DECKS[-3:]])
def test_every_part_meets_the_formats_schema(tmp_path, kind, code, own):
    (file := tmp_path / "slides.pptx").write_bytes(written(kind, code, template=own, logo=logo()))
    assert [str(error) for error in OpenXmlValidator().validate(file).errors] == []


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_every_slide(tmp_path):
    (file := tmp_path / "slides.pptx").write_bytes(data := written("money"))
    own = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", own, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, file]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    assert len(re.findall(rb"/Type/Page\b", file.with_suffix(".pdf").read_bytes())) == len(
        deck(data)
    )


# Templates


def test_a_template_gives_its_size_fonts_and_accent_whatever_its_layouts_are_called():
    def shuffle(own):
        listed = own.slide_master.element.sldLayoutIdLst
        listed[:] = listed[::-1]
        for place, layout in enumerate(own.slide_layouts):
            layout.name = f"型{len(listed) - place}"

    whole = Presentation(io.BytesIO(written("money", template=template(shuffle))))
    assert (whole.slide_width, whole.slide_height) == (9_144_000, 6_858_000)
    cover, answer, *rest = whole.slides
    assert [cover.slide_layout.name, answer.slide_layout.name] == ["型1", "型2"]
    theme = whole.slide_master.part.part_related_by(RT.THEME).blob
    assert b'<a:latin typeface="Calibri"/>' in theme
    assert not any(slide.element.xpath("//a:latin") for slide in whole.slides)
    assert answer.element.xpath("//p:spPr/a:solidFill/a:schemeClr/@val")[0] == "accent1"
    assert all(x.is_placeholder for slide in rest for x in slide.shapes if x.has_chart)


def test_nothing_private_or_active_comes_over_from_a_template():
    def load(own):
        slide = own.slides.add_slide(own.slide_layouts[0])
        slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "SECRET"
        own.core_properties.author = own.core_properties.subject = "SECRET"
        for name, kind in (("macros", "vbaProject"), ("authors", "commentAuthors")):
            part = Part(PackURI(f"/ppt/{name}.bin"), "image/png", own.part.package, b"SECRET")
            own.part.relate_to(part, f"http://schemas.microsoft.com/{kind}")
        sections = f'<p:extLst {nsdecls("p")}><p:ext uri="SECRET"/></p:extLst>'
        own.element.append(parse_xml(sections))
        embedded = slide.shapes.add_ole_object(io.BytesIO(b"SECRET"), "SECRET", 0, 0)
        master, layout = own.slide_master, own.slide_layouts[1]
        (thing,) = embedded.element.xpath(".//p:oleObj")
        for one in (thing, *thing.iter("{*}blip")):
            for key in (key for key in one.attrib if key.endswith(("}id", "}embed"))):
                link = slide.part.rels[one.get(key)]
                one.set(key, master.part.relate_to(link.target_part, link.reltype))
        master.shapes._spTree.insert(2, embedded.element)
        layout.placeholders[0].click_action.hyperlink.address = "file:///SECRET"
        run = f'<a:hlinkClick {nsdecls("a", "r")} r:id="" action="ppaction://macro?name=SECRET"/>'
        layout.placeholders[1].element.xpath(".//p:cNvPr")[0].append(parse_xml(run))
        far = layout.part.relate_to("file:///SECRET.png", RT.IMAGE, is_external=True)
        picture = layout.shapes._spTree.add_pic(90, "SECRET", "", far, 0, 0, 9, 9)
        picture.blipFill.xpath("a:blip")[0].attrib.update({key.replace("embed", "link"): far})

    source = template(load)
    assert sum(b"SECRET" in part for part in parts_of(source.data).values()) >= 9
    parts = parts_of(written("money", template=source))
    assert [name for name, part in parts.items() if re.search(b"SECRET|External", part)] == []
    assert [name for name in parts if re.search("thumbnail|printer|ole", name)] == []


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, data in members.items():
            package.writestr(name, data)
    return stream.getvalue()


def workbook():
    openpyxl.Workbook().save(stream := io.BytesIO())
    return stream.getvalue()


COMPOUND = bytes.fromhex("d0cf11e0a1b11ae1")
MAIN = "application/vnd.openxmlformats-officedocument.presentationml.presentation.main+xml"
MACROS = "application/vnd.ms-powerpoint.template.macroEnabled.main+xml"


@pytest.mark.parametrize(
    ("data", "why"),
    [
        (lambda: b"", "cannot be read as"),
        (lambda: POTX.data[:9000], "cannot be read as"),
        (lambda: zipped(words=b"words"), "cannot be read as"),
        (workbook, "cannot be read as"),
        (lambda: template(swaps=[("</p:sldMaster>", "")]).data, "cannot be read as"),
        (lambda: COMPOUND + bytes(600), "old Office format"),
        (lambda: COMPOUND + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        (lambda: template(swaps=[(MAIN, MACROS)]).data, "macros"),
        (lambda: template(swaps=[('"title"', '"body"'), ('"ctrTitle"', '"body"')]).data, "a title"),
        (lambda: bytes(30_000_001), "30 MB"),
        (lambda: zipped(large=bytes(100_000_001)), "100 MB unpacked"),
    ],
)
def test_a_template_that_cannot_be_used_is_refused_with_the_reason(data, why):
    with pytest.raises(InputError, match=f"“house.pptx” .*{why}"):
        check_template(Source("house.pptx", data()))
