"""Logos for tests, drawn here so that what they should look like is known, and a template."""

import io

from PIL import Image, ImageDraw
from pptx import Presentation

from metrics_core.intake import Source

BLUE, CLEAR = (11, 95, 165), (0, 0, 0, 0)
SVG = Source("logo.svg", b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>')


def mark(ink=BLUE, ground=CLEAR):
    """An L of 120 by 40, upright, within wide margins."""
    picture = Image.new("RGBA", (320, 160), ground)
    for box in ((80, 64, 103, 103), (80, 88, 199, 103)):
        ImageDraw.Draw(picture).rectangle(box, ink)
    return picture


def saved(picture, name="logo.png", **options):
    kind = Image.registered_extensions()["." + name.rpartition(".")[2]]
    picture.save(stream := io.BytesIO(), kind, **options)
    return Source(name, stream.getvalue())


LOGO = saved(mark())
Presentation().save(_deck := io.BytesIO())
TEMPLATE = Source("house.pptx", _deck.getvalue())
