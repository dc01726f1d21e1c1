"""Whole commands, from start to exit, against a plain script."""

import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import MILLION, PLAIN, Result, peak_gib, ratio, side_by_side, write_file

_CUTOFF: list[str | Path] = [sys.executable, "-m", "cutoff_app"]
_run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)


def evaluate(folder: Path) -> Iterator[Result]:
    times = []
    for millions in (1, 10):
        file = write_file(folder / "rows.csv", millions * MILLION)
        own, plain = side_by_side(
            partial(_run, [*_CUTOFF, "evaluate", file]),
            partial(_run, [sys.executable, PLAIN / "script.py", file]),
            rounds=5 if millions == 1 else 1,
        )
        times.append(own)
        what = f"`cutoff evaluate`, {millions}M-row CSV / a pandas and scikit-learn script"
        yield ratio(what, own, plain)
    yield ratio("The same, 10M rows / 1M rows", times[1], times[0])
    file = write_file(folder / "rows.parquet", 10 * MILLION)
    own = peak_gib([*_CUTOFF, "evaluate", file])
    plain = peak_gib([sys.executable, PLAIN / "script.py", file])
    yield Result("Peak GiB, 10M rows of Parquet", own, f"the script: {plain:.2f}")


def aggregate(folder: Path) -> Iterator[Result]:
    for part in range(10):
        write_file(folder / f"part-{part}.parquet", 10 * MILLION, seed=part)
    roles: list[str | Path] = ["--label", "y_true", "--score", "score", "-o", folder / "counts.csv"]
    capped = ["prlimit", f"--data={2 * 1024**3}", *_CUTOFF]
    start = time.perf_counter()
    peak = peak_gib([*capped, "aggregate", folder / "part-*.parquet", *roles])
    seconds = time.perf_counter() - start
    cases = pd.read_csv(folder / "counts.csv")["cutoff_case_count"].sum()
    what = "Peak GiB, `cutoff aggregate` on 100M rows under a 2 GiB cap"
    yield Result(what, peak, f"{cases:,} cases in {seconds:.1f} s")


def start_up(_folder: Path) -> Iterator[Result]:
    own, plain = side_by_side(
        partial(_run, [*_CUTOFF, "evaluate", "--help"]),
        partial(_run, [sys.executable, "-c", "import cutoff_app.cli.commands"]),
        rounds=5,
    )
    yield ratio("`cutoff evaluate --help` / loading the command’s work", own, plain)
