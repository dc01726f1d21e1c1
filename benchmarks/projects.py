"""What keeping projects costs, in time and in memory, at a million rows."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import psutil

from benchmarks.browser import CUTOFF, Visit, chromium, serving
from benchmarks.measure import MILLION, Result, ratio, side_by_side, write_file
from cutoff_app.projects.cache import LINGER_SECONDS
from cutoff_app.projects.plan_edits import set_cutoff
from cutoff_app.projects.project import Inputs
from cutoff_app.projects.session import Session
from cutoff_app.projects.workspace import Workspace
from cutoff_app.ui.presence import ROUND_SECONDS
from metrics_core.intake import Source


def projects(folder: Path) -> Iterator[Result]:
    file = write_file(folder / "large.csv", MILLION)
    source, homes = Source.from_path(file), count()

    def upload() -> Session:
        session = Session(Workspace(folder / f"home {next(homes)}"), "key")
        session.open(Inputs(session.take([source])))
        assert sum(session.study.point.counts) == MILLION
        return session

    def reopen(project_id: str) -> None:
        session = Session(Workspace(folder / "home 0"), "key")
        if head := session.browser.open(project_id):
            session.show(head)
        assert sum(session.study.point.counts) == MILLION

    session = upload()
    reopened, uploaded = side_by_side(partial(reopen, session.head.id), upload, rounds=15)
    yield ratio("Reopening a project, 1M rows / uploading its file", reopened, uploaded)

    cutoffs = (step / 1000 for step in count(101))
    (kept,) = side_by_side(lambda: session.apply(set_cutoff("score", next(cutoffs))), rounds=50)
    with chromium() as browser, serving(CUTOFF) as server:
        visit, process = Visit(browser, server.url).upload(file), psutil.Process(server.pid)
        before = sum(process.cpu_times()[:2])
        for _ in range(20):
            visit.type("Exact cutoff", str(next(cutoffs)))
        whole = (sum(process.cpu_times()[:2]) - before) / 20
    what = "Applying and storing an edit / the rest of the server's work on it, 1M rows"
    yield ratio(what, kept, whole - kept)


def presence(folder: Path) -> Iterator[Result]:
    """Five visitors to one served file, who each look at three pages and move the cutoff."""
    file = write_file(folder / "large.csv", MILLION)
    with chromium() as browser, serving([*CUTOFF, str(file)]) as server:
        process, held, crowd = psutil.Process(server.pid), [], []
        for place in range(5):
            crowd.append(visit := Visit(browser, server.url).settle())
            visit.type("Exact cutoff", f"0.1{place}").go("Decide").go("Risk tiers")
            held.append(process.memory_info().rss / 1024**2)
        for visit in crowd:
            visit.page.context.close()
        time.sleep(LINGER_SECONDS + 3 * ROUND_SECONDS)
        after = process.memory_info().rss / 1024**2
    detail = f"{held[-1]:.0f} MiB / {held[0]:.0f} MiB"
    yield Result("Server memory, 1M rows: five visitors / one", held[-1] / held[0], detail)
    detail = f"{after:.0f} MiB / {held[-1]:.0f} MiB"
    yield Result("The same, 75 s after they left / while there", after / held[-1], detail)
