"""Take the README's pictures from the running app: python -m benchmarks.pictures"""

import io
import math

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.browser import CUTOFF, Visit, launch, serving
from cutoff_app.paths import HOME

_FRAMES = 36


def main() -> None:
    with serving(CUTOFF) as server, sync_playwright() as playwright:
        visit = Visit(launch(playwright), server.url).settle()
        page, frames = visit.page, []
        page.mouse.move(*visit.along_slider(0.206))
        page.mouse.down()
        for step in range(_FRAMES):
            swing = math.sin(2 * math.pi * step / _FRAMES)
            page.mouse.move(*visit.along_slider(0.206 + swing * (0.36 if swing > 0 else 0.12)))
            shot = page.screenshot(clip={"x": 295, "y": 5, "width": 1130, "height": 795})
            frames.append(Image.open(io.BytesIO(shot)).convert("RGB"))
        page.mouse.move(*visit.along_slider(0.206))
        page.mouse.up()
        # One palette from all the frames, since the matrix changes shade as the cutoff moves.
        film = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames]))
        palette = film.quantize(255, Image.Quantize.MAXCOVERAGE)
        first, *rest = (one.quantize(palette=palette, dither=Image.Dither.NONE) for one in frames)
        pauses = [1200] + [130] * len(rest)
        first.save(
            HOME / "docs" / "slider.gif", save_all=True, append_images=rest, duration=pauses, loop=0
        )

        visit.settle().go("Decide").type("Bad rate among the approved, at most (%)", "11")
        page.get_by_role("button", name="Adopt this cutoff").click()
        visit.settle().page.screenshot(path=HOME / "docs" / "decide.png")


if __name__ == "__main__":
    main()
