"""Start the app on this machine only."""

import os
import socket
import threading
import time
import webbrowser

from platformdirs import user_data_dir

from cutoff_app.cli.console import doing
from cutoff_app.cli.options import ServeOptions
from cutoff_app.paths import HOME
from cutoff_app.projects.edits import answered
from cutoff_app.projects.project import Inputs
from cutoff_app.projects.starting import OPEN_VARIABLE, Opening
from cutoff_app.projects.store import new_id
from cutoff_app.projects.workspace import AGE_VARIABLE, HOME_VARIABLE, SIZE_VARIABLE, TOKEN_VARIABLE
from metrics_core.base import ENGLISH, InputError, msg, say, spoken
from metrics_core.intake import Source
from metrics_core.study import ReadOptions

ADDRESS = "127.0.0.1"
_PORTS = range(8501, 8600)


def start(options: ServeOptions) -> None:
    """Serve on a free port, open on any file that was named, until a signal stops it."""
    if options.file:
        paths = options.paths(options.file)
        for path in paths:
            Source.from_path(path)
        asked = ReadOptions.of(options.reading_keywords)
        doubts = asked.predictions(options.file).doubts if options.yes else ()
        how = answered(Inputs((), asked.reading, asked.roles), *(doubt.guess for doubt in doubts))
        opening = Opening(tuple(str(path.resolve()) for path in paths), how.roles, how.reading)
        os.environ[OPEN_VARIABLE] = opening.to_json()
    os.environ.setdefault(HOME_VARIABLE, user_data_dir("cutoff", appauthor=False))
    ports = [options.port] if options.port else _PORTS
    free = next((port for port in ports if not _in_use(port)), None)
    if free is None:
        raise InputError(msg("Port {port} is in use. Choose another with --port.", port=ports[0]))
    os.environ[TOKEN_VARIABLE] = new_id()
    run_app(free, browser=options.browser)


def address_of(port: int) -> str:
    """The app's address, without a token."""
    return f"http://localhost:{port}"


def owners_address(port: int, token: str) -> str:
    """The browser that opens it becomes an owner of the whole store."""
    language = "" if spoken() is ENGLISH else f"&language={spoken().code}"
    return f"{address_of(port)}/?token={token}{language}"


def run_app(port: int, *, browser: bool) -> None:
    """Serve until a signal stops it. The environment holds this run's token."""
    address = owners_address(port, os.environ[TOKEN_VARIABLE])
    # One's own projects are kept for good, however large.
    os.environ.setdefault(SIZE_VARIABLE, "0")
    os.environ.setdefault(AGE_VARIABLE, "0")
    if browser:
        threading.Thread(target=_open_when_ready, args=[port, address], daemon=True).start()
    with doing(msg("Starting…")):
        from streamlit.web.cli import main as streamlit

    hosts = [f"--server.allowedHosts={host}" for host in ("localhost", ADDRESS)]
    listen = [f"--server.address={ADDRESS}", f"--server.port={port}", "--server.headless=true"]
    quiet = "--logger.hideWelcomeMessage=true"  # its address has no token
    print(say(msg("Cutoff is at this address, which opens all your projects. Ctrl-C stops it.")))
    print(address, flush=True)
    streamlit(["run", str(HOME / "app.py"), *listen, *hosts, quiet], prog_name="streamlit")


def _in_use(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((ADDRESS, port)) == 0


def _open_when_ready(port: int, address: str) -> None:
    for _ in range(600):
        if _in_use(port):
            webbrowser.open(address)
            return
        time.sleep(0.1)
