"""Find every subject's rows, run them, and print one table."""

import math
import pkgutil
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

import numpy as np

from benchmarks.verdicts import subjects
from benchmarks.verdicts.kinds import KINDS, Kind
from benchmarks.verdicts.rows import Row

SUBJECTS = [module.name for module in pkgutil.iter_modules(subjects.__path__)]
_FEWEST_JUDGED = 100
"""A rate from fewer files than this says nothing, so the table gives none."""
_MOST_GROWTH = 8


@dataclass(frozen=True)
class Tally:
    wrong: float
    judged: int
    declined: int

    @classmethod
    def of(cls, answers: Sequence[float | None]) -> "Tally":
        given = [float(answer) for answer in answers if answer is not None]
        return cls(sum(given), len(given), len(answers) - len(given))

    def meets(self, row: Row) -> bool:
        if row.should is None or self.judged < _FEWEST_JUDGED:
            return True
        return row.at_least <= self.wrong / self.judged <= row.at_most

    def needs_more(self, row: Row) -> bool:
        """Whether it lies outside the row's bounds, or within a standard error of one."""
        if row.should is None or self.judged < _FEWEST_JUDGED:
            return False
        return not self.meets(row) or any(
            abs(self.wrong - self.judged * bound) < math.sqrt(self.judged * bound * (1 - bound))
            for bound in (row.at_least, row.at_most)
        )

    def __str__(self) -> str:
        if self.judged < _FEWEST_JUDGED:
            return "not judged" if self.declined else "too few files"
        judged = self.judged / (self.judged + self.declined)
        return f"{self.wrong / self.judged:.1%}" + (f" of {judged:.0%}" if judged < 0.995 else "")


def rows_of(subject: str) -> list[Row]:
    return list(import_module(f"{subjects.__name__}.{subject}").ROWS)


def simulate(rows: Sequence[Row], share: float = 1.0) -> dict[Row, dict[str, Tally]]:
    """Each row's tally on each kind of file, from this share of its runs.

    In a full run, a tally has its files doubled until it is clearly within bounds, or three times.
    """
    tallies: dict[Row, dict[str, Tally]] = {row: {} for row in rows}
    for kind in dict.fromkeys(kind for row in rows for kind in row.kinds):
        answers: dict[Row, list[float | None]] = {row: [] for row in rows if kind in row.kinds}
        files = {row: math.ceil(row.runs * share) for row in answers}
        run = 0
        while due := [row for row in answers if run < files[row]]:
            for row, answer in zip(due, _tried(due, kind, run), strict=True):
                answers[row].append(answer)
                may_grow = share == 1 and run + 1 == files[row] < _MOST_GROWTH * row.runs
                if may_grow and Tally.of(answers[row]).needs_more(row):
                    files[row] *= 2
            run += 1
        for row, given in answers.items():
            tallies[row][kind.name] = Tally.of(given)
    return tallies


def _tried(rows: Sequence[Row], kind: Kind, run: int) -> list[float | None]:
    """A file's seed is its kind and number, and a trial's adds the row, so no row moves another."""
    sample = kind.draw(_random(run, kind.name))
    return [row.trial(sample, _random(run, kind.name, row.what)) for row in rows]


def _random(run: int, *names: str) -> np.random.Generator:
    return np.random.default_rng([run, *(zlib.crc32(name.encode()) for name in names)])


def lines(names: Sequence[str], share: float = 1.0, only: str | None = None) -> Iterator[str]:
    """How often each claim is wrong, and then how often each fault is found."""
    faults = []
    yield from _heading("Claim | Should be wrong")
    for name in names:
        rows = rows_of(name)
        if only:
            rows = [replace(x, kinds=tuple(k for k in x.kinds if k.name == only)) for x in rows]
        for row, tallies in simulate(rows, share).items():
            cells = {k: f"{t}{'' if t.meets(row) else ' MISSED'}" for k, t in tallies.items()}
            should = "" if row.should is None else f"{row.should * 100:g}%"
            found = " | ".join(cells.get(kind.name, "") for kind in KINDS)
            line = f"| {row.what} | {should} | {found} | {round(row.runs * share):,} |"
            if row.finds:
                faults.append(line)
            else:
                yield line
    if faults:
        yield from ("", *_heading("Fault | Found, at least"), *faults)


def _heading(first: str) -> tuple[str, str]:
    columns = " | ".join(kind.name for kind in KINDS)
    return f"| {first} | {columns} | Files, at least |", "|---" * (len(KINDS) + 3) + "|"


def print_table(
    names: Sequence[str] = SUBJECTS, share: float = 1.0, only: str | None = None
) -> bool:
    """Print it in Markdown, and say whether every row kept within its bounds."""
    met = True
    for line in lines(names, share, only):
        print(line, flush=True)
        met &= "MISSED" not in line
    return met
