"""Data to measure on, and how measurements are taken and printed."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from metrics_core.numeric import Array

MILLION = 1_000_000
PLAIN = Path(__file__).with_name("plain")


def predictions(rows: int, seed: int = 0) -> tuple[Array, Array]:
    """Distinct probabilities, and outcomes drawn from them: about 10% are positive."""
    random = np.random.default_rng(seed)
    score = random.beta(1, 9, rows)
    return (random.random(rows) < score).astype(np.int64), score


def write_file(path: Path, rows: int, seed: int = 0) -> Path:
    """Three columns, as CSV or Parquet by the path's ending."""
    outcome, score = predictions(rows, seed)
    frame = pd.DataFrame({"id": np.arange(rows), "y_true": outcome, "score": score})
    if path.suffix == ".parquet":
        frame.to_parquet(path, index=False)
    else:
        frame.to_csv(path, index=False)
    return path


def made_new(file: Path) -> Path:
    """Without its last row, it is a CSV file that no server has read."""
    file.write_bytes(file.read_bytes().rstrip().rpartition(b"\n")[0] + b"\n")
    os.sync()  # or the server would wait for this write along with its own
    return file


def side_by_side(*contenders: Callable[[], object], rounds: int = 5) -> list[float]:
    """Each one's median seconds. They take turns, after a round to warm up."""
    seconds: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for taken, work in zip(seconds, contenders, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken[1:]) for taken in seconds]


def peak_gib(command: Sequence[str | Path]) -> float:
    """Run a command, and return the most memory that it held. Linux only."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    peak, status = 0, Path(f"/proc/{process.pid}/status")
    # The exit status reports a peak too, but that one includes this process's own.
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        lines = [line for line in status.read_text().splitlines() if line.startswith("VmHWM")]
        peak = int(lines[0].split()[1]) if lines else peak
        time.sleep(0.01)
    if process.wait():
        raise RuntimeError(f"{command} failed")
    return peak / 1024**2


@dataclass(frozen=True)
class Result:
    what: str
    value: float
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return not too_low and (self.at_most is None or self.value <= self.at_most)

    def __str__(self) -> str:
        bounds = (("≥", self.at_least), ("≤", self.at_most))
        target = " ".join(f"{sign} {bound:g}" for sign, bound in bounds if bound is not None)
        missed = "" if self.met else " MISSED"
        return f"| {self.what} | {self.value:.3g} | {target}{missed} | {self.detail} |"


def ratio(what: str, top: float, bottom: float, **target: float) -> Result:
    """Of two times in seconds."""
    return Result(what, top / bottom, f"{top * 1000:,.0f} ms / {bottom * 1000:,.0f} ms", **target)
