"""The full app as a process of its own, which ends with the kernel and takes its files with it.

The kernel holds the app's standard input open. However the kernel ends, that pipe closes.
"""

import atexit
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cutoff_app.cli.main import stopping_cleanly
from cutoff_app.cli.serve import ADDRESS, address_of, owners_address, run_app
from cutoff_app.paths import PACKAGE
from cutoff_app.projects.starting import OPEN_VARIABLE, Opening
from cutoff_app.projects.store import new_id
from cutoff_app.projects.workspace import TOKEN_VARIABLE
from metrics_core.decision import stored_plan
from metrics_core.intake import Reading, Table, frame_table
from metrics_core.study import Study

_SECONDS_TO_STOP = 5


class RunningApp:
    """The app, open on a study. It reads `inputs` afresh, or with none a copy of its table."""

    def __init__(self, study: Study, inputs: list[Any]) -> None:
        with socket.socket() as probe:
            probe.bind((ADDRESS, 0))
            port = probe.getsockname()[1]
        self.address = address_of(port)
        """It has no token, since a notebook saves what a cell returns."""
        self._owners_address = owners_address(port, token := new_id())
        folder = Path(tempfile.mkdtemp(prefix="cutoff-"))  # which only its owner can enter
        try:
            opening = _opening(study, inputs, folder)
            places = [*filter(None, [os.environ.get("PYTHONPATH")]), str(PACKAGE.parent)]
            own = {OPEN_VARIABLE: opening.to_json(), "PYTHONPATH": os.pathsep.join(places)}
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(port), str(folder)],
                env=os.environ | own | {TOKEN_VARIABLE: token},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                # Interrupting a cell signals the kernel's whole group.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        self._folder = folder
        threading.Thread(target=self._tidy_when_ended, daemon=True).start()
        atexit.register(self.stop)  # which also keeps the pipe open when the panel is dropped

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def visit(self) -> None:
        """Open it in a browser, as an owner of its projects."""
        threading.Thread(target=webbrowser.open, args=[self._owners_address], daemon=True).start()

    def stop(self) -> None:
        """End the process, and remove its files."""
        shutil.rmtree(self._folder, ignore_errors=True)
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_STOP)

    def _tidy_when_ended(self) -> None:
        self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


def _opening(study: Study, inputs: list[Any], folder: Path) -> Opening:
    """Whatever is not a file yet is written into `folder`."""
    table, reading = study.predictions.table, study.reading
    if not inputs:  # numbers that are still text keep the decimal mark of their file
        reading = Reading(None, None, table.column(study.plan.column).file_mark, reading.date_order)
    paths = (_as_file(one, folder, place) for place, one in enumerate(inputs or [table]))
    roles, plan = study.predictions.roles, stored_plan(study.plan)
    return Opening(tuple(map(str, paths)), roles, reading, plan)


def _as_file(data: Any, folder: Path, place: int) -> Path:
    if isinstance(data, Path):
        return data
    path = folder / (f"data {place + 1}.parquet" if place else "data.parquet")
    columns = (data if isinstance(data, Table) else frame_table(data)).columns
    pq.write_table(pa.table({name: column.data for name, column in columns.items()}), path)
    return path


def _serve_until_the_kernel_ends(port: int, folder: Path) -> None:
    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)
        shutil.rmtree(folder, ignore_errors=True)
        signal.raise_signal(signal.SIGTERM)

    try:
        with stopping_cleanly():
            threading.Thread(target=watch, daemon=True).start()
            run_app(port, browser=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _serve_until_the_kernel_ends(int(sys.argv[1]), Path(sys.argv[2]))
