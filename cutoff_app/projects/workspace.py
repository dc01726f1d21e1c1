"""What one server keeps for its visitors, on disk or in memory, and what each browser may do."""

import errno
import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from cutoff_app.projects.cache import FileCache
from cutoff_app.projects.project import File, Project
from cutoff_app.projects.store import (
    Entry,
    Fetch,
    FullError,
    Head,
    Limits,
    NewerError,
    Store,
    StoreError,
    is_locked,
    new_id,
    unstored,
)
from metrics_core.base import InputError, msg, quoted
from metrics_core.intake import Source

HOME_VARIABLE, SIZE_VARIABLE, AGE_VARIABLE = "CUTOFF_HOME", "CUTOFF_KEEP_GB", "CUTOFF_KEEP_DAYS"
TOKEN_VARIABLE = "CUTOFF_TOKEN"
TEAM_GB, TEAM_DAYS = 20, 90
IN_MEMORY = Limits(size=0.5e9, days=1)
FAULTS = (StoreError, sqlite3.Error, OSError)
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_WITHDRAWN = msg("That link has been withdrawn, or its project was deleted.")


def _fault_message(fault: Exception) -> str:
    """What went wrong with the store. It names no path, since any visitor may read it."""
    name, number = getattr(fault, "sqlite_errorname", ""), getattr(fault, "errno", None)
    if isinstance(fault, FullError):
        return msg("The project store has reached its size cap. Delete a project to make room.")
    if isinstance(fault, NewerError):
        return msg("The project store was written by a newer Cutoff. Upgrade Cutoff to use it.")
    if is_locked(fault):
        return msg(
            "Another program has locked the project store. Close that program, and Cutoff goes "
            "back to the store by itself."
        )
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or number in _NO_SPACE:
        return msg("The disk that holds the projects is full or failing. Free some space on it.")
    if isinstance(fault, OSError) or name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
        return msg(
            "The folder for projects cannot be written to. Mend its permissions, or set "
            "CUTOFF_HOME to another, and start Cutoff again."
        )
    return msg(
        "The project store is damaged. Restore projects.sqlite from a backup or move it aside, "
        "and start Cutoff again."
    )


def _limit(environment: Mapping[str, str], name: str) -> float | None:
    """The number that a variable holds, or None if it holds none."""
    try:
        return max(float(environment[name]), 0)
    except (KeyError, ValueError):
        return None


def _write(store: Store, head: Head, project: Project | None, fetch: Fetch, edit: str) -> None:
    revision = head.revision if store.revision(head.id) else store.create(head, fetch)
    if project:
        store.append(head.id, revision, project, fetch, edit)


class Workspace:
    """A server's stores and its cache of files.

    A project that the disk cannot take moves to memory, and moves back when it can.
    """

    def __init__(self, folder: Path | None = None, limits: Limits = Limits()) -> None:  # noqa: B008
        self.cache = FileCache()
        self.memory = Store(None, IN_MEMORY)
        self.disk: Store | None = None
        self.fault = ""
        """Why the disk is not in use, or last refused a project."""
        self._local: dict[str, Path] = {}
        self._stamps: dict[object, File] = {}
        self._folder, self._limits, self._was_locked = folder, limits, False
        with self._noting_faults():
            self._open()

    def _open(self) -> None:
        if self._folder and not self.disk:
            self.disk = Store(self._folder, self._limits)

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Workspace":
        """With the folder and the limits that docs/serving.md describes."""
        home = environment.get(HOME_VARIABLE)
        size, days = _limit(environment, SIZE_VARIABLE), _limit(environment, AGE_VARIABLE)
        limits = Limits(
            (TEAM_GB if size is None else size) * 1e9 or None,
            (TEAM_DAYS if days is None else days) or None,
            days_are_default=days is None,
        )
        return cls(Path(home).expanduser() if home else None, limits)

    @property
    def stores(self) -> list[Store]:
        """Memory, and then any disk."""
        return [self.memory, *([self.disk] if self.disk else [])]

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Turn a fault of the store into an `InputError`."""
        try:
            yield
        except FAULTS as fault:
            raise InputError(_fault_message(fault)) from None

    @contextmanager
    def _noting_faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as fault:
            self.fault = _fault_message(fault)
            self._was_locked |= is_locked(fault)

    def store_of(self, project_id: str) -> Store | None:
        """The store that has a project, if any. Memory has the later work, so it comes first."""
        with self.reporting():
            return next((store for store in self.stores if store.revision(project_id)), None)

    def revision(self, project_id: str) -> str | None:
        with self.reporting():
            return next(filter(None, (store.revision(project_id) for store in self.stores)), None)

    def head(self, project_id: str) -> Head | None:
        store = self.store_of(project_id)
        with self.reporting():
            return store.head(project_id) if store else None

    def shared(self, share_id: str) -> Project | None:
        with self.reporting():
            return next(filter(None, (store.shared(share_id) for store in self.stores)), None)

    def keep(self, head: Head, project: Project | None, fetch: Fetch, edit: str = "") -> None:
        """Store `project` as the step after `head`, which is itself stored if it is new."""
        if self.disk:
            with self._noting_faults():
                self.disk.take_over(self.memory, head.id)
                _write(self.disk, head, project, fetch, edit)
                return
        _write(self.memory, head, project, fetch, edit)

    def add_owner(self, browser: str) -> None:
        """Make a browser an owner of every project."""
        for store in self.stores:
            with self._noting_faults():
                store.add_owner(browser)

    def delete(self, project_id: str) -> None:
        with self.reporting():
            for store in reversed(self.stores):  # if the disk refuses, the later work must stay
                store.delete(project_id)

    def local_file(self, path: Path) -> File:
        """A file on the server, which needs no copy until a project is made from it."""
        status = path.stat() if path.exists() else None
        stamp = (path, status and (status.st_mtime_ns, status.st_size))
        if stamp not in self._stamps:
            file = self._stamps[stamp] = File.of(Source.from_path(path))
            self._local[file.digest] = path
        return self._stamps[stamp]

    def data(self, file: File) -> bytes:
        """A file's bytes. Raises `InputError` if they are gone, damaged or changed."""
        for store in self.stores:
            with suppress(OSError):
                if (data := store.data(file.digest)) is not None:
                    return data
        if path := self._local.get(file.digest):
            with suppress(InputError):  # whose message would show a visitor the server's path
                if File.of(source := Source.from_path(path)).digest == file.digest:
                    return source.data
            raise InputError(
                msg(
                    "{file} has been changed or removed on the server since it was opened. "
                    "Reload the page to open it as it is now.",
                    file=quoted(file.name),
                )
            )
        raise InputError(
            msg(
                "The stored copy of {file} is missing or damaged. Upload the same file again, and "
                "then reopen this project.",
                file=quoted(file.name),
            )
        )

    def retry(self) -> None:
        """Do what another program's lock, or its reading, has put off."""
        if self._was_locked:
            self._was_locked = False
            with self._noting_faults():
                self._open()
            self._move_back()
        if self.disk:
            with suppress(*FAULTS):
                self.disk.empty_log()

    def _move_back(self) -> None:
        if not self.disk:
            return
        for browser in self.memory.owners():
            self.add_owner(browser)
        for project_id in self.memory.ids():
            with self._noting_faults():
                self.disk.take_over(self.memory, project_id)

    def tidy(self) -> None:
        """Move work back to the disk, and apply the age limits."""
        self._move_back()
        for store in self.stores:
            with suppress(*FAULTS):
                store.tidy()


class Browser:
    """What one browser may see and do. Its key is its cookie, without which it claims nothing."""

    def __init__(self, workspace: Workspace, key: str | None) -> None:
        self._workspace, self.has_key = workspace, bool(key)
        self.digest = hashlib.sha256((key or new_id()).encode()).hexdigest()

    def take_store(self) -> None:
        """Become an owner of every project, for good."""
        self._workspace.add_owner(self.digest)

    @property
    def owns_store(self) -> bool:
        """Whether it has opened the address that `cutoff serve` prints."""
        with suppress(*FAULTS):
            return any(self.digest in store.owners() for store in self._workspace.stores)
        return False

    def _may_change(self, owner: str | None) -> bool:
        return owner in (None, self.digest) or self.owns_store

    def store_of(self, project_id: str) -> Store | None:
        """Where to change a project. Raises `InputError` if it is another browser's."""
        store = self._workspace.store_of(project_id)
        with self._workspace.reporting():
            if store and not self._may_change(store.owner(project_id)):
                raise InputError(
                    msg("That project belongs to another browser. Its address opens a copy.")
                )
        return store

    def check(self, head: Head) -> None:
        """Raises `InputError` unless this browser may still work on it."""
        if head.id:
            self.store_of(head.id)
        elif head.copy_of:
            with self._workspace.reporting():
                if not any(store.offers(head.copy_of[1]) for store in self._workspace.stores):
                    raise InputError(_WITHDRAWN)

    def open(self, project_id: str) -> Head | None:
        """The project, or a copy if it is another's. One that has no owner is now this one's."""
        head = self._workspace.head(project_id)
        if not head or head.waits is not None:
            return None
        self._use(project_id)
        if head.owner is None:
            head = self._workspace.head(project_id) or head
        if self._may_change(head.owner):
            return head
        return unstored(head.project, ("project", project_id))

    def follow(self, share_id: str) -> Head:
        """A copy of what a share link shows. Raises `InputError` if it is gone."""
        if not (project := self._workspace.shared(share_id)):
            raise InputError(_WITHDRAWN)
        return unstored(project, ("share", share_id))

    def _use(self, project_id: str) -> None:
        for store in self._workspace.stores:
            with suppress(*FAULTS):
                store.touch(project_id)
                if self.has_key:
                    store.claim(project_id, self.digest)

    def waiting(self, waiting_id: str) -> Head | None:
        """Files of its own that wait for an answer."""
        head = self._workspace.head(waiting_id) if waiting_id else None
        return head if head and head.waits is not None and self._may_change(head.owner) else None

    def entries(self) -> list[Entry]:
        """Its projects, with the latest first."""
        owner = None if self.owns_store else self.digest
        found: dict[str, Entry] = {}
        for store in reversed(self._workspace.stores):
            with suppress(*FAULTS):
                found |= {entry.id: entry for entry in store.entries(owner)}
        return sorted(found.values(), key=lambda entry: -entry.used)

    def rename(self, project_id: str, name: str) -> None:
        if store := self.store_of(project_id):
            with self._workspace.reporting():
                store.rename(project_id, name)
            self._use(project_id)

    def delete(self, project_id: str) -> None:
        if self.store_of(project_id):
            self._workspace.delete(project_id)

    def share(self, project_id: str, project: Project) -> str:
        """Make a link to this state of a project, and give its id."""
        store = self.store_of(project_id)
        with self._workspace.reporting():
            return store.share(project_id, project) if store else ""

    def shares(self, project_id: str) -> list[tuple[str, float]]:
        """Each link's id, and when it was made. A project in memory can have some on the disk."""
        found = []
        with suppress(InputError):  # it is another browser's, or the store has failed
            for store in reversed(self._workspace.stores) if self.store_of(project_id) else ():
                with suppress(*FAULTS):
                    found += store.shares(project_id)
        return found

    def withdraw(self, project_id: str, share_id: str) -> None:
        if self.store_of(project_id):
            with self._workspace.reporting():
                for store in self._workspace.stores:
                    if store.offers(share_id):
                        store.withdraw(project_id, share_id)
