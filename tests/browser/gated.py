"""Streamlit's command, with every edit and click waiting for as long as the file $GATE exists."""

import os
import time
from pathlib import Path

from streamlit.web.cli import main

from cutoff_app.ui.visit import Visit

perform = Visit.perform


def perform_when_open(*arguments, **options):
    gate = Path(os.environ["GATE"])
    while gate.exists():
        gate.with_suffix(".reached").touch()
        time.sleep(0.05)
    perform(*arguments, **options)


if __name__ == "__main__":
    Visit.perform = perform_when_open
    main()
