"""`cutoff apply` against `cutoff evaluate` on the same file, from start to exit."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import MILLION, Result, ratio, side_by_side, write_file


def _cutoff(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "cutoff_app", *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def _with_contacts(narrow: Path, path: Path) -> Path:
    """Text that the writer must look at: commas to quote, and signs that could start a formula."""
    frame = pd.read_csv(narrow)
    number = frame["id"].astype(str).str.zfill(8)
    frame.assign(
        name="Tanaka, " + number,
        phone="+81 3 " + number,
        city=np.resize(["東京", "Köln", "Leeds"], len(frame)),
        balance=frame["id"] % 2000 - 1000,
    ).to_csv(path, index=False)
    return path


def apply(folder: Path) -> Iterator[Result]:
    narrow, saved = write_file(folder / "rows.csv", MILLION), folder / "decision.json"
    wide = _with_contacts(narrow, folder / "contacts.csv")
    _cutoff("evaluate", narrow, "--save", saved)
    for what, file in (("three columns", narrow), ("with names and phone numbers", wide)):
        applying = partial(_cutoff, "apply", saved, file, "-o", folder / "decided.csv")
        plain, ranked, evaluating = side_by_side(
            applying, partial(applying, "--ranked"), partial(_cutoff, "evaluate", file), rounds=3
        )
        name = f"`cutoff apply` / `cutoff evaluate`, 1M-row CSV, {what}"
        yield ratio(name, plain, evaluating)
        yield ratio("The same, `--ranked`", ranked, evaluating)
