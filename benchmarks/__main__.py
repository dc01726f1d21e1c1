"""Run the benchmarks named on the command line, or all of them, and print a Markdown table."""

import sys
import tempfile
from pathlib import Path

from benchmarks import commands, engine, screens

BENCHMARKS = {
    run.__name__: run
    for run in (
        *(engine.sweep, engine.money, engine.models, engine.tiers),
        *(commands.evaluate, commands.aggregate),
        *(screens.slider, screens.upload, screens.pages, screens.visitors),
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
print("| Measurement | Result | Target | From |\n|---|---|---|---|")
missed = False
for name in sys.argv[1:] or BENCHMARKS:
    with tempfile.TemporaryDirectory() as folder:
        for result in BENCHMARKS[name](Path(folder)):
            print(result, flush=True)
            missed |= not result.met
sys.exit(missed)
