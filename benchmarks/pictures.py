"""Take the README's pictures from the running app: python -m benchmarks.pictures"""

import io
import math
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.browser import CUTOFF, Visit, launch, serving
from cutoff_app.paths import HOME

_DOCS = HOME / "docs"
_LAPTOP = {"width": 1280, "height": 720}
_FRAMES, _START = 30, 0.245


def _shot(page: Page, selector: str = "body") -> Image.Image:
    return Image.open(io.BytesIO(page.locator(selector).screenshot())).convert("RGB")


def _palette(picture: Image.Image) -> Image.Image:
    return picture.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)


def slider(visit: Visit) -> None:
    page, frames = visit.page, []
    page.mouse.move(*visit.along_slider(_START))
    page.mouse.down()
    for step in range(_FRAMES):
        swing = math.sin(2 * math.pi * step / _FRAMES)
        page.mouse.move(*visit.along_slider(_START + swing * (0.36 if swing > 0 else 0.12)))
        frames.append(_shot(page, ".co-panel"))
    page.mouse.move(*visit.along_slider(_START))
    page.mouse.up()
    # One palette from all the frames, since the matrix changes shade as the cutoff moves.
    palette = _palette(Image.fromarray(np.vstack([np.asarray(frame) for frame in frames])))
    first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in frames)
    pauses = [1200] + [150] * len(rest)
    first.save(_DOCS / "slider.gif", save_all=True, append_images=rest, duration=pauses, loop=0)


def decide(browser: Browser, url: str) -> Visit:
    visit = Visit(browser, f"{url}decide", viewport={"width": 1280, "height": 760}).settle()
    visit.type("Margin on a repaid loan (%)", "15").type("Loss on a default (%)", "60")
    visit.type("Today’s cutoff", "0.3").page.keyboard.press("Tab")
    visit.page.get_by_test_id("answer").click()
    _palette(_shot(visit.settle().page, ".stApp")).save(_DOCS / "decide.png", optimize=True)
    return visit


def handed_over(browser: Browser, visit: Visit, folder: Path) -> None:
    visit.go("Hand over").page.get_by_text("Add a title").click()
    visit.type("Title", "Card approvals, first quarter")
    (folder / "slides.pptx").write_bytes(visit.download("Download the slides"))
    (folder / "memo.html").write_bytes(visit.download("Download the memo"))
    for command in (
        ["soffice", "--headless", "--convert-to", "pdf", "slides.pptx"],
        ["pdftoppm", "-f", "4", "-singlefile", "-scale-to", "1280", "-png", "slides.pdf", "slide"],
    ):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    _palette(Image.open(folder / "slide.png")).save(_DOCS / "slide.png", optimize=True)
    page = Visit(browser, (folder / "memo.html").as_uri(), viewport=_LAPTOP).page
    page.get_by_test_id("price-loss").fill("80")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    _palette(picture).save(_DOCS / "memo.png", optimize=True)


def present(visit: Visit) -> None:
    visit.page.get_by_role("button", name="The line").click()
    visit.page.mouse.move(0, 0)
    _palette(_shot(visit.page, ".co-stage")).save(_DOCS / "present.png", optimize=True)


def japanese(visit: Visit) -> None:
    _palette(_shot(visit.settle().page, ".stApp")).save(_DOCS / "japanese.png", optimize=True)


def main() -> None:
    laptop = {"viewport": _LAPTOP, "reduced_motion": "reduce"}
    with serving(CUTOFF) as server, sync_playwright() as playwright, TemporaryDirectory() as folder:
        browser = launch(playwright)
        visit = Visit(browser, server.url, **laptop).settle()
        slider(visit)
        handed_over(browser, decide(browser, server.url), Path(folder))
        present(Visit(browser, f"{server.url}present", **laptop))
        japanese(Visit(browser, f"{server.url}?language=ja", **laptop))


if __name__ == "__main__":
    main()
