"""The sender's own look: a logo, one colour and a slide template. Text stays readable on any."""

import colorsys
import io
import re
import struct
import unicodedata
import warnings
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from PIL import Image, ImageCms, ImageColor, ImageFilter, ImageOps

from cutoff_app.theme.palette import MEANT
from metrics_core.base import InputError, msg, quoted
from metrics_core.intake import Source

WHITE, BLACK, INK, NIGHT = "#ffffff", "#000000", "#22252b", "#16181d"
"""INK is text on white, and NIGHT is the dark theme's page."""
_PAPER = "#fdfcfa"
"""The light theme's page. What can be read on it can be read on white."""
READABLE = 4.5
"""The contrast that WCAG asks of text."""
_PICTURES = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_MOST_BYTES, _MOST_PIXELS = 10_000_000, 40_000_000
_LOGO_BOX = 560, 160
"""Sharp at the size that it is shown, and small enough for the memo."""
_MOST_EMBEDDED = 150_000
"""Bytes, which the memo's encoding makes a third more."""

warnings.filterwarnings("error", category=Image.DecompressionBombWarning)


def contrast(first: str, second: str) -> float:
    """WCAG's ratio, from 1 to 21.

    >>> round(contrast(WHITE, BLACK)), round(contrast("#767676", WHITE), 2)
    (21, 4.54)
    """
    darker, lighter = sorted(_luminance(np.array([_rgb(first), _rgb(second)])))
    return float((lighter + 0.05) / (darker + 0.05))


def _rgb(colour: str) -> tuple[int, ...]:
    return ImageColor.getrgb(colour)[:3]


def _code(rgb: Iterable[float]) -> str:
    return "#" + bytes(map(round, rgb)).hex()


def _luminance(colours: np.ndarray) -> np.ndarray:
    shares = colours / 255
    light = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
    return np.asarray(light @ [0.2126, 0.7152, 0.0722])


def mixed(colour: str, other: str, share: float) -> str:
    """A colour moved a share of the way to another."""
    pairs = zip(_rgb(colour), _rgb(other), strict=True)
    return _code(own + (theirs - own) * share for own, theirs in pairs)


def text_on(background: str) -> str:
    """White where that can be read, and otherwise black."""
    return WHITE if contrast(WHITE, background) >= READABLE else BLACK


def readable(colour: str, background: str = WHITE) -> str:
    """The colour, darkened or lightened just enough to be read as text on the background."""
    # Mixing in white would turn a navy grey, so only the lightness moves.
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in _rgb(colour)))
    lights = np.linspace(light, text_on(background) == WHITE, 101).tolist()
    steps = (_code(255 * x for x in colorsys.hls_to_rgb(hue, one, saturation)) for one in lights)
    return next(one for one in steps if contrast(one, background) >= READABLE)


def typed_colour(text: str) -> str:
    """A colour such as "#0B5FA5", "0b5fa5" or "#05a", in one form. Empty text stays empty."""
    digits = unicodedata.normalize("NFKC", text).strip().removeprefix("#")
    if text.strip() and not re.fullmatch(r"([0-9a-fA-F]{3}){1,2}", digits):
        raise InputError(
            msg("{text} is not a colour code. Write one such as #1f6b94.", text=quoted(text))
        )
    return digits and _code(_rgb(f"#{digits}"))


@dataclass(frozen=True)
class Logo:
    """A picture that shows on white. Only its pixels are kept, so it can run no script."""

    png: bytes = field(repr=False)
    width: int
    height: int

    @classmethod
    def of(cls, source: Source) -> "Logo":
        """Less its empty margins. Raises `InputError` for a file that cannot be used."""
        picture = _picture(source)
        if not (drawn := _drawn_part(picture)):
            raise InputError(msg("{file} is blank. Choose another logo.", file=quoted(source.name)))
        is_cut_out = picture.getchannel("A").getextrema() != (255, 255)
        picture = picture.crop(drawn)
        picture.thumbnail(_LOGO_BOX)
        if is_cut_out and _needs_dark_ground(picture):
            picture = ImageOps.expand(picture, picture.height // 6 + 1)
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, INK), picture)
        picture.info.clear()
        png = _png(picture)
        return cls(png if len(png) < _MOST_EMBEDDED else _png(picture.quantize()), *picture.size)

    @property
    def address(self) -> str:
        """For an image's `src`."""
        return "data:image/png;base64," + b64encode(self.png).decode()


def _png(picture: Image.Image) -> bytes:
    picture.save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def _picture(source: Source) -> Image.Image:
    name = quoted(source.name)
    try:
        picture = Image.open(io.BytesIO(source.data), formats=_PICTURES)
        if len(source.data) <= _MOST_BYTES and picture.width * picture.height <= _MOST_PIXELS:
            return _as_seen(picture)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        pass
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, ImageCms.PyCMSError):
        raise InputError(
            msg(
                "{file} cannot be read as a picture. Use a PNG or a JPEG. An SVG is not taken, "
                "since it can hold a script.",
                file=name,
            )
        ) from None
    raise InputError(
        msg("{file} is too large for a logo. Use one under 10 MB and 40 megapixels.", file=name)
    )


def _as_seen(picture: Image.Image) -> Image.Image:
    """Upright, and in a screen's colours."""
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode == "I;16":  # which `convert` would clip to white
        picture = picture.point(lambda shade: shade / 257)
    if picture.mode == "CMYK" and (inks := picture.info.get("icc_profile")):
        screen = ImageCms.createProfile("sRGB")
        picture = ImageCms.buildTransform(io.BytesIO(inks), screen, "CMYK", "RGB").point(picture)
    return picture.convert("RGBA")


def _drawn_part(picture: Image.Image) -> tuple[int, int, int, int] | None:
    """The box within its margins, which are transparent, or else white."""
    ink = picture.getchannel("A")
    if ink.getextrema() == (255, 255):
        ink = ImageOps.invert(picture.convert("L"))
    return ink.point(lambda strength: strength > 12).getbbox()


def _needs_dark_ground(picture: Image.Image) -> bool:
    """Whether much of its outline would vanish on white, and less of it would on a dark ground."""
    picture = ImageOps.expand(picture, 1)
    alpha, light = picture.getchannel("A"), _luminance(np.asarray(picture)[..., :3])
    is_drawn = np.asarray(alpha) > 64
    is_outline = is_drawn & (np.asarray(alpha.filter(ImageFilter.MinFilter(3))) <= 64)
    is_pale, is_dark = is_drawn & (light > 0.75), is_drawn & (light < 0.08)
    return bool(is_pale[is_outline].sum() > is_outline.sum() / 5 and is_pale.sum() > is_dark.sum())


@dataclass(frozen=True)
class Brand:
    """What the memo, Present and the slides are dressed in."""

    logo: Logo | None = None
    colour: str = ""
    """As `typed_colour` gives it. Empty is Cutoff's own, or in slides the template's."""
    template: Source | None = None
    """A .pptx or .potx file."""

    @property
    def fill(self) -> str:
        """For a band or a button, under text in `text_on(fill)`."""
        return self.colour or "#3f3f9e"

    @property
    def accent(self) -> str:
        """For text, lines and bars on white."""
        return readable(self.fill, _PAPER)

    def recoloured(self, colour: str) -> str:
        """A chart's colour, on white."""
        return colour if colour in MEANT else self.accent

    def css_variables(self, *, follows_theme: bool = False) -> str:
        """As CSS declarations, for white or for the app's light and dark pages."""
        accent = self.accent
        if follows_theme:
            accent = f"light-dark({accent},{readable(self.fill, NIGHT)})"
        return f"--co-accent:{accent};--co-fill:{self.fill};--co-on-fill:{text_on(self.fill)}"
