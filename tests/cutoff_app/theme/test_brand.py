"""Logos of every kind show as they were drawn or are refused, and text reads on any colour."""

import io
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw, PngImagePlugin
from pytest import approx

from cutoff_app.theme.brand import Brand, Logo, typed_colour
from metrics_core import InputError
from metrics_core.intake import Source
from tests.pictures import BLUE, LOGO, SVG, mark, saved

WHITE = (255, 255, 255)
ON_WHITE = mark(ground=WHITE).convert("RGB")


def on_white(source):
    picture = Image.open(io.BytesIO(Logo.of(source).png)).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", picture.size, WHITE), picture).convert("RGB")


def sideways():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(ON_WHITE.rotate(90, expand=True), "a.jpg", exif=exif, quality=100, subsampling=0)


def sixteen_bits():
    return saved(Image.fromarray(np.asarray(ON_WHITE)[..., 1].astype("uint16") * 257))


@pytest.mark.parametrize(
    ("source", "ink"),
    [
        (LOGO, BLUE),
        (saved(ON_WHITE), BLUE),
        (saved(mark().quantize()), BLUE),
        (saved(mark().convert("LA")), (78, 78, 78)),
        (saved(ON_WHITE.convert("1", dither=Image.Dither.NONE)), (0, 0, 0)),
        (saved(ON_WHITE.convert("CMYK"), "a.jpg", quality=100), BLUE),
        (sideways(), BLUE),
        (sixteen_bits(), (95, 95, 95)),
        (saved(mark(), "a.gif", save_all=True, append_images=[mark((200, 0, 0))]), BLUE),
        (saved(mark(), "a.webp", lossless=True), BLUE),
        (saved(ON_WHITE, "a.bmp"), BLUE),
    ],
)
def test_a_logo_is_upright_in_its_own_colour_and_without_margins(source, ink):
    shown = on_white(source)
    assert shown.size == (120, 40)
    assert shown.getpixel((10, 5)) == shown.getpixel((110, 35)) == approx(ink, abs=4)
    assert shown.getpixel((110, 5)) == approx(WHITE, abs=4)


def test_a_logo_for_a_dark_page_gets_a_dark_ground_even_if_most_of_it_is_coloured():
    partly = mark(WHITE)
    ImageDraw.Draw(partly).rectangle((10, 50, 69, 109), (230, 80, 20))
    for picture in (mark(WHITE), partly):
        shown = on_white(saved(picture))
        assert max(shown.getpixel((0, 0))) < 60
        assert (
            shown.getpixel((shown.width - 20, shown.height - 25 + 8 * (picture != partly))) == WHITE
        )


def test_white_within_a_coloured_shape_gets_no_dark_ground():
    disc = Image.new("RGBA", (100, 100))
    ImageDraw.Draw(disc).ellipse((0, 0, 99, 99), WHITE, BLUE, 10)
    assert on_white(saved(disc)).getpixel((0, 0)) == WHITE


@pytest.mark.parametrize(("size", "kept"), [((1, 1), (1, 1)), ((9000, 3), (560, 1))])
def test_a_logo_of_any_shape_keeps_a_size(size, kept):
    logo = Logo.of(saved(Image.new("RGB", size, BLUE)))
    assert (logo.width, logo.height) == Image.open(io.BytesIO(logo.png)).size == kept


def test_a_logo_that_does_not_compress_is_still_small():
    noise = np.random.default_rng(0).integers(30, 256, (160, 560, 4), dtype="uint8")
    assert len(Logo.of(saved(Image.fromarray(noise))).address) < 200_000


def test_nothing_but_its_pixels_is_kept():
    notes, script = PngImagePlugin.PngInfo(), "<script>alert(1)</script>"
    notes.add_text("Comment", script)
    data = saved(mark(), pnginfo=notes, icc_profile=script.encode()).data + script.encode()
    assert Logo.of(Source("logo.png", data)) == Logo.of(LOGO)


@pytest.mark.parametrize(
    ("source", "says"),
    [
        (SVG, "An SVG is not taken"),
        (Source("a.png", b"<html><script>alert(1)</script></html>"), "cannot be read"),
        (Source("a.png", b""), "cannot be read"),
        (Source("a.png", LOGO.data[:120]), "cannot be read"),
        (saved(ON_WHITE.convert("CMYK"), "a.jpg", icc_profile=b"damaged"), "cannot be read"),
        (saved(Image.new("RGBA", (9, 9))), "is blank"),
        (saved(Image.new("RGB", (9, 9), WHITE)), "is blank"),
        (Source("a.png", LOGO.data + bytes(10_000_000)), "too large"),
        (saved(Image.new("1", (7000, 7000))), "too large"),
        (saved(Image.new("1", (10_000, 10_000))), "too large"),
    ],
)
def test_a_picture_that_cannot_be_used_is_refused_by_name(source, says):
    with pytest.raises(InputError, match=f"“{source.name}”.*{says}"):
        Logo.of(source)


def test_a_colour_is_kept_in_one_form_or_refused():
    assert set(map(typed_colour, ["#0055AA", " 0055aa ", "#05a", "＃００５５ａａ"])) == {"#0055aa"}
    assert typed_colour(" ") == ""
    for text in ("#", "navy", "#12345", "#0055aa80", "#05a;color:red", "##05a"):
        with pytest.raises(InputError, match="such as #1f6b94"):
            typed_colour(text)


def wcag(*colours):
    def light(colour):
        parts = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
        red, green, blue = (
            c / 12.92 if c <= 0.03928 else ((c + 0.055) / 1.055) ** 2.4 for c in parts
        )
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    return max(map(light, colours)) / min(map(light, colours))


def test_text_can_be_read_on_any_colour_and_in_any_colour():
    random = np.random.default_rng(0)
    drawn = ["#" + random.bytes(3).hex() for _ in range(300)]
    for colour in ["", "#ffffff", "#000000", "#777777", "#ffff00", *drawn]:
        light, dark, fill, on_fill = re.findall(
            r"#\w{6}", Brand(colour=colour).css_variables(follows_theme=True)
        )
        pairs = [(light, "#ffffff"), (light, "#fdfcfa"), (dark, "#15171c"), (on_fill, fill)]
        assert min(wcag(*pair) for pair in pairs) >= 4.5, colour
        if colour:
            assert fill == colour
            assert light == colour or wcag(light, "#ffffff") < 5
