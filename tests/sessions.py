"""Sessions on small made-up loans, for the tests of projects."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np

from cutoff_app.projects.project import Inputs
from cutoff_app.projects.session import Session
from tests.support import ROOT, calibrated, csv_source

KEY, OTHER_KEY = "a" * 32, "b" * 32
"""Of two browsers."""
Y, P = calibrated(3, 300)
IDS = [f"L{n}" for n in range(300)]
LOANS = csv_source(
    "loans.csv",
    loan_id=IDS,
    default=Y,
    score_a=P.round(4),
    score_b=(P + 0.05 * Y).round(1),
    balance=np.resize([100, 250, 900], 300),
    region=np.resize(["north", "south"], 300),
)
MORE_SCORES = csv_source("more.csv", loan_id=IDS, score_c=np.sqrt(P).round(3))
OTHER = csv_source("other.csv", y=Y, score=P)


def session_on(workspace, *sources, key=KEY):
    session = Session(workspace, key)
    session.open(Inputs(session.take(sources or [LOANS])))
    session.drop_uploads()
    return session


def reopened(workspace, project_id, key=KEY):
    session = Session(workspace, key)
    session.show(session.browser.open(project_id))
    return session


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def saved_store(version, home):
    """These stores stand for what users have kept. They must never be regenerated."""
    saved = ROOT / "tests" / "stores" / f"version-{version}"
    shutil.copytree(saved / "files", home / "files")
    with closing(sqlite3.connect(home / "projects.sqlite")) as database:
        database.executescript((saved / "projects.sql").read_text("utf-8"))
