"""Projects, their histories and their share links, in SQLite with the uploaded bytes beside it.

Every change is one transaction that names the revision it builds on, so that two tabs, or two
servers, cannot overwrite each other. docs/store.md describes the format.
"""

import json
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cutoff_app.state.blobs import Folder
from cutoff_app.state.project import File, Project
from cutoff_app.state.stored import project_json, read_project

STORE_VERSION = 1
STEPS_KEPT = 200
_EDITS_REMEMBERED = 50
_SCHEMA = f"""
CREATE TABLE projects (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, position INTEGER NOT NULL, revision TEXT NOT NULL,
    edits TEXT NOT NULL, used REAL NOT NULL);
CREATE TABLE states (
    project TEXT REFERENCES projects ON DELETE CASCADE, position INTEGER, body TEXT NOT NULL,
    PRIMARY KEY (project, position));
CREATE TABLE shares (
    id TEXT PRIMARY KEY, project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    body TEXT NOT NULL, made REAL NOT NULL);
CREATE TABLE files (
    project TEXT REFERENCES projects ON DELETE CASCADE, digest TEXT, size INTEGER NOT NULL,
    PRIMARY KEY (project, digest));
PRAGMA user_version = {STORE_VERSION};
"""
Fetch = Callable[[File], bytes]


class StoreError(Exception):
    """The store cannot be used as it is."""


class FullError(StoreError):
    """It has reached its size cap."""


class NewerError(StoreError):
    """A later release wrote it."""


class ConflictError(Exception):
    """The project has changed since the revision that was named."""


@dataclass(frozen=True)
class Limits:
    size: float | None = None
    """In bytes."""
    days: float | None = None
    """How long a project is kept after it was last opened."""


@dataclass(frozen=True)
class Head:
    """Where a project stands, with the states that Undo and Redo lead to."""

    id: str
    name: str
    revision: str
    edits: tuple[str, ...]
    """The ids of its latest edits, so that one sent twice is applied once."""
    project: Project
    before: Project | None
    after: Project | None


def new_id() -> str:
    return secrets.token_hex(16)


class Store:
    """With no folder it lives in memory, where the project unused longest makes way first."""

    def __init__(self, folder: Path | None, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self._lock = threading.RLock()
        self._blobs: MutableMapping[str, bytes] = {}
        database = ":memory:"
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (path := folder / "projects.sqlite").touch(mode=0o600)
            database, self._blobs = str(path), Folder(folder / "files")
        self._db = sqlite3.connect(database, 30, check_same_thread=False, isolation_level=None)
        if self._one("PRAGMA user_version") > STORE_VERSION:
            raise NewerError
        # A write-ahead log survives a killed server without waiting for the disk on every edit.
        for setting in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=1"):
            self._db.execute(f"PRAGMA {setting}")
        self._db.execute("PRAGMA secure_delete=1")
        with self._writing():
            if not self._one("PRAGMA user_version"):
                for statement in _SCHEMA.split(";"):
                    self._db.execute(statement)
        self.tidy()

    def _one(self, query: str, *values: object) -> Any:
        row = next(iter(self._all(query, *values)), None)
        return row and row[0]

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def revision(self, project_id: str) -> str | None:
        revision: str | None = self._one("SELECT revision FROM projects WHERE id = ?", project_id)
        return revision

    def head(self, project_id: str) -> Head | None:
        rows = self._all(
            "SELECT name, revision, edits, states.position - projects.position, body "
            "FROM projects JOIN states ON project = id "
            "WHERE id = ? AND states.position BETWEEN projects.position - 1 "
            "AND projects.position + 1",
            project_id,
        )
        if not rows:
            return None
        try:
            near = {step: read_project(body) for *_, step, body in rows}
            (name, revision, edits, *_), now = rows[0], near[0]
            edits = tuple(json.loads(edits))
        except (ValueError, KeyError) as error:
            raise StoreError from error
        return Head(project_id, name, revision, edits, now, near.get(-1), near.get(1))

    def data(self, digest: str) -> bytes | None:
        return self._blobs.get(digest)

    @contextmanager
    def drafted(self, files: Iterable[File], fetch: Fetch) -> Iterator[None]:
        """Write new files before the transaction that takes them in, which all others wait for."""
        with ExitStack() as drafts:
            for file in files:
                is_new = not self._one("SELECT 1 FROM files WHERE digest = ?", file.digest)
                if is_new and isinstance(self._blobs, Folder):
                    data = fetch(file)
                    if not self.limits.size or self.size() + len(data) <= self.limits.size:
                        drafts.enter_context(self._blobs.drafted(file.digest, data))
            yield

    def create(self, project_id: str, name: str, project: Project, fetch: Fetch) -> str:
        revision = new_id()
        with self.drafted(project.files, fetch), self._writing():
            values = (project_id, name, revision, time.time())
            self._all("INSERT INTO projects VALUES (?, ?, 0, ?, '[]', ?)", *values)
            self._write_state(project_id, 0, project, fetch)
        return revision

    def append(
        self, project_id: str, revision: str, project: Project, fetch: Fetch, edit: str = ""
    ) -> None:
        """Make this the present state. Whatever could have been redone is dropped."""
        with self.drafted(project.files, fetch), self._writing():
            position = self._move(project_id, revision, 1, edit)
            self._all(
                "DELETE FROM states WHERE project = ? AND position NOT BETWEEN ? AND ?",
                *(project_id, position - STEPS_KEPT, position - 1),
            )
            self._write_state(project_id, position, project, fetch)

    def step(self, project_id: str, revision: str, by: int, edit: str = "") -> None:
        with self._writing():
            self._move(project_id, revision, by, edit)

    def _move(self, project_id: str, revision: str, by: int, edit: str) -> int:
        query = "SELECT position, edits FROM projects WHERE id = ? AND revision = ?"
        if not (rows := self._all(query, project_id, revision)):
            raise ConflictError
        position, edits = rows[0][0] + by, [*json.loads(rows[0][1]), edit][-_EDITS_REMEMBERED:]
        self._all(
            "UPDATE projects SET position = ?, revision = ?, edits = ?, used = ? WHERE id = ?",
            *(position, new_id(), json.dumps(edits), time.time(), project_id),
        )
        return int(position)

    def _write_state(self, project_id: str, position: int, project: Project, fetch: Fetch) -> None:
        self._all(
            "INSERT INTO states VALUES (?, ?, ?)", project_id, position, project_json(project)
        )
        held = {d for (d,) in self._all("SELECT digest FROM files WHERE project = ?", project_id)}
        for file in {f.digest: f for f in project.files if f.digest not in held}.values():
            data = fetch(file)
            self._all("INSERT INTO files VALUES (?, ?, ?)", project_id, file.digest, len(data))
            self._make_room(project_id)
            if self._blobs.get(file.digest) is None:
                self._blobs[file.digest] = data

    def _make_room(self, project_id: str) -> None:
        """On disk nobody's work makes way for another's."""
        while self.limits.size and self.size() > self.limits.size:
            if self.folder:
                raise FullError
            query = "SELECT id FROM projects WHERE id != ? ORDER BY used LIMIT 1"
            if not (oldest := self._one(query, project_id)):
                break
            self._all("DELETE FROM projects WHERE id = ?", oldest)
            self._drop_unheld_files()

    def size(self) -> int:
        files = self._one("SELECT total(size) FROM (SELECT DISTINCT digest, size FROM files)")
        pages = self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")
        return int(files + pages * self._one("PRAGMA page_size"))

    def touch(self, project_id: str) -> None:
        self._all("UPDATE projects SET used = ? WHERE id = ?", time.time(), project_id)

    def rename(self, project_id: str, name: str) -> None:
        self._all("UPDATE projects SET name = ? WHERE id = ?", name, project_id)

    def delete(self, project_id: str) -> None:
        """With its history and links, and its bytes unless another project has the same."""
        self._delete_where("id = ?", project_id)

    def tidy(self) -> None:
        """Apply the age limit, and clear away what a killed server left half written."""
        days = self.limits.days
        self._delete_where("used < ?", time.time() - days * 86_400 if days else 0)

    def _delete_where(self, condition: str, value: object) -> None:
        with self._writing():
            self._all(f"DELETE FROM projects WHERE {condition}", value)
        with self._writing():
            self._drop_unheld_files()
        self._all("PRAGMA wal_checkpoint(TRUNCATE)")

    def _drop_unheld_files(self) -> None:
        for digest in set(self._blobs) - {d for (d,) in self._all("SELECT digest FROM files")}:
            del self._blobs[digest]

    def share(self, project_id: str, project: Project) -> str:
        values = (share_id := new_id(), project_id, project_json(project), time.time())
        self._all("INSERT INTO shares VALUES (?, ?, ?, ?)", *values)
        return share_id

    def shares(self, project_id: str) -> list[tuple[str, float]]:
        """Each link's id, and when it was made."""
        return self._all("SELECT id, made FROM shares WHERE project = ? ORDER BY made", project_id)

    def shared(self, share_id: str) -> Project | None:
        body = self._one("SELECT body FROM shares WHERE id = ?", share_id)
        try:
            return read_project(body) if body else None
        except ValueError as error:
            raise StoreError from error

    def withdraw(self, project_id: str, share_id: str) -> None:
        self._all("DELETE FROM shares WHERE id = ? AND project = ?", share_id, project_id)
