"""Projects, their histories and their share links, in SQLite with the uploaded bytes beside it.

Every change is one transaction that names the revision it builds on, so that two tabs, or two
servers, cannot overwrite each other. docs/store.md describes the format.
"""

import json
import math
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cutoff_app.projects.database import MIGRATIONS, STORE_VERSION, Drafts, Folder
from cutoff_app.projects.project import File, Project, names_in, project_json, read_project

STEPS_KEPT = 200
WAIT_SECONDS = 5.0
"""For another program's lock on the database."""
DAYS_WAITING = 7
"""How long files are kept that wait for an answer."""
_EDITS_REMEMBERED = 50
Fetch = Callable[[File], bytes]
Original = tuple[Literal["share", "project"], str]


class StoreError(Exception):
    """The store cannot be used as it is."""


class FullError(StoreError):
    """It has reached its size cap."""


class NewerError(StoreError):
    """A later release wrote it."""


class ConflictError(Exception):
    """The project has changed since the revision that was named."""


def is_locked(fault: Exception) -> bool:
    """Whether the fault is another program's lock on the database."""
    code = getattr(fault, "sqlite_errorcode", 0) & 0xFF  # the rest says which kind
    return code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


@dataclass(frozen=True)
class Limits:
    """How much a store holds, and for how long. None is no limit."""

    size: float | None = None
    """In bytes."""
    days: float | None = None
    """How long a project is kept after it was last opened."""
    days_are_default: bool = False
    """Nobody set `days`, so it spares the projects that have no limit stored with them."""

    def days_kept(self, promised: float | None) -> float | None:
        """How long an unused project lasts, or None for good.

        `promised` is the limit that is stored with it: 0 for good, and None if it has none.
        """
        if promised is None:
            return None if self.days_are_default else self.days
        return max(promised, self.days) if promised and self.days else None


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
    owner: str | None = None
    """The digest of its browser's key."""
    waits: str | None = None
    """Set if these are only files that wait for an answer: the project they would change, or ''."""
    copy_of: Original | None = None
    """The share link, or other browser's project, that is being looked at."""


@dataclass(frozen=True)
class Entry:
    """A project in a list."""

    id: str
    name: str
    used: float
    sample: str | None
    files: tuple[str, ...]


def unstored(project: Project, copy_of: Original | None = None) -> Head:
    """A project that is only being looked at has no id yet."""
    return Head("", "", "", (), project, None, None, copy_of=copy_of)


def new_id() -> str:
    """128 random bits, in hexadecimal."""
    return secrets.token_hex(16)


class Store:
    """One database and its files.

    With no folder it lives in memory, where the project unused longest makes way first.
    """

    def __init__(self, folder: Path | None, limits: Limits) -> None:
        self.folder, self.limits = folder, limits
        self._lock = threading.RLock()
        self._blobs: MutableMapping[str, bytes] = {}
        self._was_locked = self._log_holds_deleted = False
        database = ":memory:"
        if folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (path := folder / "projects.sqlite").touch(mode=0o600)
            database, self._blobs = str(path), Folder(folder / "files", self._record)
        self._db = sqlite3.connect(
            database, WAIT_SECONDS, check_same_thread=False, isolation_level=None
        )
        is_old = self._version() < STORE_VERSION
        # A write-ahead log survives a killed server without waiting for the disk on every edit.
        for setting in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=1"):
            self._db.execute(f"PRAGMA {setting}")
        self._db.execute("PRAGMA secure_delete=1")
        if is_old:
            self._migrate()
        try:
            self.tidy()
        except sqlite3.OperationalError as fault:
            if not is_locked(fault):
                raise

    def _version(self) -> int:
        if (version := self._one("PRAGMA user_version")) > STORE_VERSION:
            raise NewerError
        return int(version)

    def _migrate(self) -> None:
        with self._writing():
            for statement in ";".join(MIGRATIONS[self._version() :]).split(";"):
                self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {STORE_VERSION}")

    def _one(self, query: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        return next(iter(self._column(query, *values)), None)

    def _column(self, query: str, *values: object) -> list[Any]:
        """The first value of each row."""
        return [row[0] for row in self._all(query, *values)]

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def _without_waiting(self, query: str) -> Any:
        with self._lock:
            self._db.execute("PRAGMA busy_timeout = 0")
            try:
                return self._one(query)
            finally:
                self._db.execute(f"PRAGMA busy_timeout = {WAIT_SECONDS * 1000:.0f}")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Every visitor waits while one does, so a lock that lasts is waited for only once."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            begin = self._without_waiting if self._was_locked else self._one
            self._was_locked = True
            with self._db:
                begin("BEGIN IMMEDIATE")
                self._was_locked = False
                yield

    def _write(self, query: str, *values: object) -> None:
        with self._writing():
            self._all(query, *values)

    def ids(self) -> list[str]:
        return self._column("SELECT id FROM projects")

    def revision(self, project_id: str) -> str | None:
        """It changes with every edit. None if the project is not here."""
        revision: str | None = self._one("SELECT revision FROM projects WHERE id = ?", project_id)
        return revision

    def head(self, project_id: str) -> Head | None:
        """None if the project is not here. Raises `StoreError` if it is damaged."""
        rows = self._all(
            "SELECT name, revision, edits, owner, waits, states.position - projects.position, body "
            "FROM projects JOIN states ON project = id "
            "WHERE id = ? AND states.position BETWEEN projects.position - 1 "
            "AND projects.position + 1",
            project_id,
        )
        if not rows:
            return None
        try:
            near = {step: read_project(body) for *_, step, body in rows}
            (name, revision, edits, owner, waits, *_), now = rows[0], near[0]
            edits = tuple(json.loads(edits))
        except (ValueError, KeyError) as error:
            raise StoreError from error
        return Head(project_id, name, revision, edits, now, near.get(-1), near.get(1), owner, waits)

    def entries(self, owner: str | None) -> list[Entry]:
        """This owner's projects, or with None everyone's."""
        rows = self._all(
            "SELECT id, name, used, body FROM projects "
            "JOIN states ON project = id AND states.position = projects.position "
            "WHERE waits IS NULL AND (? IS NULL OR owner = ?)",
            *(owner, owner),
        )
        return [Entry(id_, name, used, *names_in(body)) for id_, name, used, body in rows]

    def data(self, digest: str) -> bytes | None:
        """A file's bytes, or None if they are missing or damaged."""
        return self._blobs.get(digest)

    @contextmanager
    def _drafts(self, project_id: str, files: Iterable[File], fetch: Fetch) -> Iterator[Drafts]:
        """Write new files before the transaction that takes them in, which all others wait for."""
        folder, drafts = self._blobs, {}
        with ExitStack() as stack:
            for file in self._unheld(project_id, files):
                if isinstance(folder, Folder) and file.digest not in folder:
                    data = fetch(file)
                    if not self.limits.size or self.size() + len(data) <= self.limits.size:
                        self._record(file.digest)
                        stack.callback(self._clear_up)
                        drafts[file.digest] = stack.enter_context(folder.draft(file.digest, data))
            yield drafts

    def _record(self, name: str) -> None:
        """Only a name that is recorded is ever deleted."""
        self._write("INSERT OR IGNORE INTO written VALUES (?)", name)

    def _clear_up(self) -> None:
        with suppress(sqlite3.Error):  # the next tidying does it
            self._drop_unheld_files()

    def create(self, head: Head, fetch: Fetch) -> str:
        """Store a new project with its files, and give its revision."""
        with self._drafts(head.id, head.project.files, fetch) as drafts, self._writing():
            revision = self._insert(head)
            self._write_state(head.id, 0, project_json(head.project))
            self._hold(head.id, head.project.files, fetch, drafts)
        return revision

    def _insert(self, head: Head) -> str:
        self._all(
            "INSERT OR IGNORE INTO projects VALUES (?, ?, 0, ?, '[]', ?, ?, ?, ?)",
            *(head.id, head.name, revision := new_id(), time.time()),
            *(head.owner, self.limits.days or 0, head.waits),
        )
        return revision

    def append(
        self, project_id: str, revision: str, project: Project, fetch: Fetch, edit: str = ""
    ) -> None:
        """Make this the present state. Whatever could have been redone is dropped."""
        with self._drafts(project_id, project.files, fetch) as drafts, self._writing():
            position = self._move(project_id, revision, 1, edit)
            self._all(
                "DELETE FROM states WHERE project = ? AND position NOT BETWEEN ? AND ?",
                *(project_id, position - STEPS_KEPT, position - 1),
            )
            self._write_state(project_id, position, project_json(project))
            self._hold(project_id, project.files, fetch, drafts)

    def step(self, project_id: str, revision: str, by: int, edit: str = "") -> None:
        """Undo (−1) or Redo (1). Raises `ConflictError` if the revision is not the latest."""
        with self._writing():
            self._move(project_id, revision, by, edit)

    def _move(self, project_id: str, revision: str, by: int, edit: str) -> int:
        query = "SELECT position, edits FROM projects WHERE id = ? AND revision = ?"
        if not (rows := self._all(query, project_id, revision)):
            raise ConflictError
        position, edits = rows[0][0] + by, [*json.loads(rows[0][1]), edit][-_EDITS_REMEMBERED:]
        self._stand_at(project_id, position, edits)
        return int(position)

    def _stand_at(self, project_id: str, position: int, edits: Iterable[str]) -> None:
        self._all(
            "UPDATE projects SET position = ?, revision = ?, edits = ? WHERE id = ?",
            *(position, new_id(), json.dumps(list(edits)), project_id),
        )
        self.touch(project_id)

    def _write_state(self, project_id: str, position: int, body: str) -> None:
        self._all("INSERT INTO states VALUES (?, ?, ?)", project_id, position, body)

    def _digests(self, project_id: str) -> set[str]:
        return set(self._column("SELECT digest FROM files WHERE project = ?", project_id))

    def _unheld(self, project_id: str, files: Iterable[File]) -> list[File]:
        held = self._digests(project_id)
        return list({file.digest: file for file in files if file.digest not in held}.values())

    def _hold(self, project_id: str, files: Iterable[File], fetch: Fetch, drafts: Drafts) -> None:
        for file in self._unheld(project_id, files):
            digest, data = file.digest, fetch(file)
            self._all("INSERT INTO files VALUES (?, ?, ?)", project_id, digest, len(data))
            self._make_room(project_id)
            # A file that is there already may be the user's, or an earlier database's.
            if self.folder and digest not in self._blobs:
                self._record(digest)
            if digest in drafts:
                drafts[digest]()
            elif self._blobs.get(digest) is None:
                self._blobs[digest] = data

    def take_over(self, other: "Store", project_id: str) -> None:
        """Move a project here, with its links. Its steps go on top of any that it has here."""

        def files() -> list[File]:
            return [File("", digest) for digest in other._digests(project_id)]

        def fetch(file: File) -> bytes:
            return other._blobs.get(file.digest, b"")

        with self._drafts(project_id, files(), fetch) as drafts, other._lock:
            if head := other.head(project_id):
                with self._writing():
                    self._insert(head)
                    self._copy_steps(other, head)
                    self._hold(project_id, files(), fetch, drafts)
                    self.rename(project_id, head.name)
                    for row in other._all("SELECT * FROM shares WHERE project = ?", project_id):
                        self._all("INSERT INTO shares VALUES (?, ?, ?, ?)", *row)
                other._write("DELETE FROM projects WHERE id = ?", project_id)
                other._erase()

    def _copy_steps(self, other: "Store", head: Head) -> None:
        present = "SELECT position FROM projects WHERE id = ?"
        query = "SELECT position, body FROM states WHERE project = ? ORDER BY position"
        steps, start = other._all(query, head.id), self._one(present, head.id)
        first, first_body = steps[0]
        if dict(self._all(query, head.id)).get(start, first_body) != first_body:
            start += 1
        self._all("DELETE FROM states WHERE project = ? AND position >= ?", head.id, start)
        for position, body in steps:
            self._write_state(head.id, start + position - first, body)
        self._stand_at(head.id, start + other._one(present, head.id) - first, head.edits)

    def _make_room(self, project_id: str) -> None:
        """On disk nobody's work makes way for another's, and nowhere for files that only wait."""
        waits = "SELECT waits IS NOT NULL FROM projects WHERE id = ?"
        while self.limits.size and self.size() > self.limits.size:
            if self.folder or self._one(waits, project_id):
                raise FullError
            query = "SELECT id FROM projects WHERE id != ? ORDER BY used LIMIT 1"
            if not (oldest := self._one(query, project_id)):
                break
            self._all("DELETE FROM projects WHERE id = ?", oldest)
            self._drop_unheld_files()

    def size(self) -> int:
        """In bytes, with each file counted once."""
        files = self._one("SELECT total(size) FROM (SELECT DISTINCT digest, size FROM files)")
        pages = self._one("PRAGMA page_count") - self._one("PRAGMA freelist_count")
        return int(files + pages * self._one("PRAGMA page_size"))

    def touch(self, project_id: str) -> None:
        """Mark it as used. It is promised this server's age limit too, if that is the longer."""
        days = self.limits.days or 0
        self._write(
            "UPDATE projects SET used = ?, "
            "days = CASE WHEN 0 IN (days, ?) THEN 0 ELSE max(days, ?) END WHERE id = ?",
            *(time.time(), days, days, project_id),
        )

    def days_kept(self, project_id: str) -> float | None:
        """How long this project is kept unused. None is for good."""
        promised = self._one("SELECT days FROM projects WHERE id = ?", project_id)
        return self.limits.days_kept(promised)

    def owner(self, project_id: str) -> str | None:
        """The digest of its browser's key, if it has an owner."""
        owner: str | None = self._one("SELECT owner FROM projects WHERE id = ?", project_id)
        return owner

    def claim(self, project_id: str, owner: str) -> None:
        """Give a project to this browser, if it has no owner."""
        query = "UPDATE projects SET owner = ? WHERE id = ? AND owner IS NULL"
        self._write(query, owner, project_id)

    def owners(self) -> list[str]:
        """The browsers that own the whole store."""
        return self._column("SELECT browser FROM owners")

    def add_owner(self, browser: str) -> None:
        self._write("INSERT OR IGNORE INTO owners VALUES (?)", browser)

    def rename(self, project_id: str, name: str) -> None:
        self._write("UPDATE projects SET name = ? WHERE id = ?", name, project_id)

    def delete(self, project_id: str) -> None:
        """Delete it, its history and links, and its bytes unless another project has the same."""
        # Looking first spares a store that has no such project the wait for a lock.
        if project_id and self._one("SELECT 1 FROM projects WHERE ? IN (id, waits)", project_id):
            self._write("DELETE FROM projects WHERE ? IN (id, waits)", project_id)
            self._erase()

    def tidy(self) -> None:
        """Apply the age limits, and clear away what a killed server left half written."""
        with self._writing():
            rows = self._all("SELECT id, used, days, waits FROM projects")
            for project_id, used, promised, waits in rows:
                days = self.limits.days_kept(promised) or math.inf
                days = days if waits is None else min(days, DAYS_WAITING)
                if time.time() - used > days * 86_400:
                    self._all("DELETE FROM projects WHERE id = ?", project_id)
        self._erase()

    def _erase(self) -> None:
        """Bytes go only once the deletion of their projects can no longer be rolled back."""
        self._log_holds_deleted = True
        self._drop_unheld_files()
        self.empty_log()

    def empty_log(self) -> None:
        """Clear what was deleted from the log. If another program reads, the next call does."""
        with self._lock:
            if self._log_holds_deleted:
                is_busy = self._without_waiting("PRAGMA wal_checkpoint(TRUNCATE)")
                self._log_holds_deleted = bool(is_busy)

    def _drop_unheld_files(self) -> None:
        with self._writing():
            own = self._column("SELECT name FROM written") if self.folder else self._blobs
            for name in set(own) - set(self._column("SELECT digest FROM files")):
                with suppress(OSError):  # it is in use, and stays on record
                    del self._blobs[name]
                    self._all("DELETE FROM written WHERE name = ?", name)

    def share(self, project_id: str, project: Project) -> str:
        """Keep this state under a new link, and give the link's id."""
        values = (share_id := new_id(), project_id, project_json(project), time.time())
        self._write("INSERT INTO shares VALUES (?, ?, ?, ?)", *values)
        return share_id

    def shares(self, project_id: str) -> list[tuple[str, float]]:
        """Each link's id, and when it was made."""
        return self._all("SELECT id, made FROM shares WHERE project = ? ORDER BY made", project_id)

    def offers(self, id_: str) -> bool:
        """Whether there is a share link or a project with this id."""
        query = "SELECT 1 FROM shares WHERE id = ? UNION SELECT 1 FROM projects WHERE id = ?"
        return bool(self._all(query, id_, id_))

    def shared(self, share_id: str) -> Project | None:
        """The state that a link shows, or None if it is gone."""
        body = self._one("SELECT body FROM shares WHERE id = ?", share_id)
        try:
            return read_project(body) if body else None
        except ValueError as error:
            raise StoreError from error

    def withdraw(self, project_id: str, share_id: str) -> None:
        """Delete a share link."""
        self._write("DELETE FROM shares WHERE id = ? AND project = ?", share_id, project_id)
