"""Streamlit's command, with every edit and click waiting for as long as the file $GATE exists."""

import os
import time
from pathlib import Path

from streamlit.web.cli import main

from cutoff_app.ui.visit import Visit

GATE, perform = Path(os.environ["GATE"]), Visit.perform


def perform_when_open(*arguments, **options):
    while GATE.exists():
        GATE.with_suffix(".reached").touch()
        time.sleep(0.05)
    perform(*arguments, **options)


Visit.perform = perform_when_open
main()
