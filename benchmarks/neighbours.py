"""How long one visitor's edit takes while another keeps the server busy."""

from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.browser import CUTOFF, Visit, chromium, serving, type_into
from benchmarks.measure import MILLION, Result, made_new, ratio, write_file

_ROUNDS = 15
_ANSWER = "[data-testid=answer]"
# From the key event until the server's new answer is in the page.
_NEXT_ANSWER = """answer => {
  const read = () => document.querySelector(answer)?.textContent;
  const before = read();
  window.took = new Promise(done => addEventListener("keydown", event => {
    const look = () => read() && read() !== before && done(performance.now() - event.timeStamp);
    new MutationObserver(look).observe(
      document.body, { subtree: true, childList: true, characterData: true });
  }, { once: true, capture: true }));
}"""
_NEXT_RUN = """() => {
  window.begun = new Promise(done => new MutationObserver(() => done()).observe(
    document.body, { subtree: true, attributeFilter: ["data-test-script-state"] }));
}"""


def neighbours(folder: Path) -> Iterator[Result]:
    file = write_file(folder / "predictions.csv", MILLION)
    # Each lies far from the last, or the rounded answer might not change.
    margins = (5 + 37 * turn % 90 for turn in count())
    with chromium() as browser, serving(CUTOFF) as server:
        first, second = Visit(browser, server.url), Visit(browser, server.url)
        first.upload(file).go("Hand over")
        second.settle().go("Decide")

        def beside(work: Callable[[], object] | None) -> float:
            """The edit is sent as soon as the server has begun the other's work."""
            box = second.page.get_by_label("Margin on a repaid loan (%)")
            type_into(box, str(next(margins)))
            second.settle().page.evaluate(_NEXT_ANSWER, _ANSWER)
            if work:
                first.page.evaluate(_NEXT_RUN)
                work()
                first.page.evaluate("window.begun")
            box.press("Enter")
            taken: float = second.page.evaluate("window.took") / 1000
            first.settle()
            return taken

        works: dict[str, Callable[[], object]] = {
            "opens a file": lambda: first.send(made_new(file)),
            "writes the memo": first.page.get_by_role("button", name="Download the memo").click,
            "writes the slides": first.page.get_by_role("button", name="Download the slides").click,
        }
        rounds = [[beside(work) for work in (None, *works.values())] for _ in range(_ROUNDS + 1)]
    alone, *busy = np.median(rounds[1:], axis=0)
    for work, taken in zip(works, busy, strict=True):
        yield ratio(f"An edit while another visitor {work}, 1M rows / alone", taken, alone)
