"""Run the benchmarks named on the command line, or all of them, and print Markdown tables."""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    applying,
    commands,
    engine,
    neighbours,
    periods,
    policy,
    projects,
    screens,
    steady,
)
from benchmarks.verdicts.table import print_table

BENCHMARKS = {
    run.__name__: run
    for run in (
        *(engine.sweep, engine.money, engine.clusters, engine.models, engine.tiers),
        *(policy.policy, periods.periods),
        *(commands.evaluate, commands.aggregate, commands.start_up, applying.apply),
        *(screens.slider, screens.upload, screens.pages, screens.visitors),
        *(projects.projects, projects.presence, neighbours.neighbours, steady.steady),
    )
}
known = [*BENCHMARKS, "verdicts"]
names = sys.argv[1:] or known
if unknown := set(names) - set(known):
    sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(known)}.")

missed = False
if timed := [BENCHMARKS[name] for name in names if name in BENCHMARKS]:
    print("| Measurement | Result | Target | From |\n|---|---|---|---|")
for benchmark in timed:
    with tempfile.TemporaryDirectory() as folder:
        for result in benchmark(Path(folder)):
            print(result, flush=True)
            missed |= not result.met
if "verdicts" in names:
    missed |= not print_table()
sys.exit(missed)
