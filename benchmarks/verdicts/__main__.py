"""Print the rows of some subjects alone: `python -m benchmarks.verdicts rates --share 0.2`."""

import argparse
import sys

from benchmarks.verdicts.table import SUBJECTS, print_table

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("subjects", nargs="*", help=f"of {', '.join(SUBJECTS)}; by default all")
parser.add_argument("--share", type=float, default=1.0, help="of each row's files")
parser.add_argument("--kind", help="one column alone, such as Repeated")
options = parser.parse_args()
sys.exit(not print_table(options.subjects or SUBJECTS, options.share, options.kind))
