"""The app in Chromium, against a plain Streamlit page."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import Page
from sklearn.metrics import roc_auc_score

from app import PAGES
from benchmarks.browser import CUTOFF, STREAMLIT, Server, Visit, chromium, serving
from benchmarks.measure import (
    MILLION,
    PLAIN,
    Result,
    made_new,
    predictions,
    ratio,
    side_by_side,
    write_file,
)

_PLAIN_PAGE = [*STREAMLIT, str(PLAIN / "page.py")]
_OUR_MARK = "[data-testid=threshold-value]"
_PLAIN_MARK = ".st-key-PR .textpoint"
_UPLOADER = "[data-testid=stSidebar] input[type=file]"

# From the key event until the picture has changed and the browser has painted it.
_NEXT_PICTURE = """mark => {
  const read = () => document.querySelector(mark)?.textContent;
  const before = read();
  window.took = new Promise(done => addEventListener("keydown", event => {
    const look = () => {
      if (read() === before) return requestAnimationFrame(look);
      const afterPaint = new MessageChannel();
      afterPaint.port1.onmessage = () => done(performance.now() - event.timeStamp);
      afterPaint.port2.postMessage(0);
    };
    requestAnimationFrame(look);
  }, { once: true, capture: true }));
}"""


def _key_press(page: Page, mark: str) -> float:
    page.locator("input[type=range], [role=slider]").first.focus()
    taken = []
    for _ in range(21):
        page.wait_for_timeout(900)
        page.evaluate(_NEXT_PICTURE, mark)
        page.keyboard.press("ArrowRight")
        taken.append(page.evaluate("window.took") / 1000)
    return statistics.median(taken)


def slider(folder: Path) -> Iterator[Result]:
    small, large = (write_file(folder / f"{rows}.csv", rows) for rows in (1000, MILLION))
    with chromium() as browser, serving(CUTOFF) as ours, serving(_PLAIN_PAGE) as theirs:
        visit = Visit(browser, ours.url)
        few, many = (_key_press(visit.upload(file).page, _OUR_MARK) for file in (small, large))
        seen = set()
        visit.page.mouse.move(*visit.along_slider(0.1))
        visit.page.mouse.down()
        for share in np.linspace(0.11, 0.7, 60):
            visit.page.mouse.move(*visit.along_slider(share))
            seen.add(visit.cutoff)
        visit.page.close()
        page = Visit(browser, theirs.url).page
        page.locator(_UPLOADER).set_input_files(large)
        page.wait_for_selector(_PLAIN_MARK)
        plain = _key_press(page, _PLAIN_MARK)
    yield ratio(
        "Key press to picture, 1M rows: cached `st.slider` / Cutoff", plain, many, at_least=15
    )
    yield ratio("The same in Cutoff, 1M rows / 1,000 rows", many, few, at_most=1.25)
    yield Result("Pictures in a 60-step drag, 1M rows", len(seen), at_least=60)


def _until_changed(page: Page, file: Path, picture: str) -> float:
    """Seconds from choosing a file until the element's markup is there, and is new."""
    markup = f"document.querySelector('{picture}')?.outerHTML"
    page.wait_for_selector(_UPLOADER, state="attached")
    page.wait_for_timeout(3000)
    before = page.evaluate(markup)
    start = time.perf_counter()
    page.locator(_UPLOADER).first.set_input_files(file)
    page.wait_for_function(f"before => ({markup} ?? before) !== before", arg=before, polling=20)
    return time.perf_counter() - start


def upload(folder: Path) -> Iterator[Result]:
    """On a second upload, the plain page's browser has Plotly loaded already."""
    files = [write_file(folder / f"{seed}.csv", MILLION, seed) for seed in range(2)]
    with chromium() as browser, serving(CUTOFF) as ours, serving(_PLAIN_PAGE) as theirs:

        def visit(server: Server, picture: str) -> list[float]:
            new = [made_new(file) for file in files]
            page = Visit(browser, server.url).page
            page.wait_for_selector(_UPLOADER if server is theirs else picture, state="attached")
            taken = [_until_changed(page, file, picture) for file in new]
            page.context.close()
            return taken

        rounds = [
            (visit(ours, "[data-testid=count-tn]"), visit(theirs, _PLAIN_MARK)) for _ in range(10)
        ]
    own, plain = np.median(rounds[1:], axis=0)
    yield ratio("Upload to first picture, 1M rows / a plain page", own[0], plain[0], at_most=0.6)
    yield ratio("The same for a visit's second upload", own[1], plain[1])


def pages(folder: Path) -> Iterator[Result]:
    """A new server's first visit to each page, at a million rows with three models and money."""
    y, s = predictions(MILLION)
    random = np.random.default_rng(1)
    columns = {"default": y, "score": s, "amount": random.lognormal(9, 1, MILLION).round()}
    columns |= {f"score_{n}": (s * random.lognormal(0, 0.2, MILLION)).clip(0, 1) for n in "bc"}
    pd.DataFrame(columns).assign(
        region=random.choice(list("ABCDEFGH"), MILLION),
        date=np.datetime64("2025-01-01") + random.integers(0, 365, MILLION),
    ).to_parquet(folder / "wide.parquet")
    (auc,) = side_by_side(lambda: roc_auc_score(y, s))
    with chromium() as browser, serving(CUTOFF) as server:
        visit, process = Visit(browser, server.url), psutil.Process(server.pid)

        def work(do: Callable[[], object]) -> float:
            before = sum(process.cpu_times()[:2])
            do()
            return sum(process.cpu_times()[:2]) - before

        visit.upload(folder / "wide.parquet")
        taken = {"Decide": work(partial(visit.go, "Decide"))}
        visit.page.get_by_role("button", name="More").click()
        taken["Decide, with loans chosen"] = work(partial(visit.choose, "Money", "Lending"))
        visit.page.keyboard.press("Escape")
        for title in (title for title in PAGES.values() if title != "Decide"):
            taken[title] = work(partial(visit.go, title))
    for visited, seconds in taken.items():
        yield ratio(f"First visit to {visited} / one `roc_auc_score`", seconds, auc, at_most=4)


def visitors(folder: Path) -> Iterator[Result]:
    files = [write_file(folder / f"{seed}.csv", 100_000, seed) for seed in range(20)]
    with chromium() as browser, serving(CUTOFF) as server:
        process, one, held = psutil.Process(server.pid), Visit(browser, server.url), []
        for file in files:
            one.upload(file)
            held.append(process.memory_info().rss / 1024**2)
        detail = f"{held[-1]:.0f} MiB / {held[9]:.0f} MiB"
        yield Result(
            "Server memory after upload 20 / after upload 10",
            held[-1] / held[9],
            detail,
        )

        crowd = [Visit(browser, server.url).settle() for _ in range(10)]
        for visit, file in zip(crowd, files, strict=False):
            visit.send(file)
        right = 0
        for seed, visit in enumerate(crowd):
            visit.page.get_by_test_id("readback").filter(has_text=f"{seed}.csv").wait_for()
            y, s = predictions(100_000, seed)
            expected = [int(np.sum(((s >= 0.2) == f) & (y == o))) for f in (1, 0) for o in (1, 0)]
            right += visit.settle().type("Exact cutoff", "0.2").counts == expected
        detail = f"the server held {process.memory_info().rss / 1024**2:.0f} MiB"
    yield Result(
        "Of ten visitors at once, those with their own exact counts", right, detail, at_least=10
    )
