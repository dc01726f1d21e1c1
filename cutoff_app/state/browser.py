"""Whose project it is: what one browser may see and do in the store."""

import hashlib
from contextlib import suppress

from cutoff_app.state.keeper import FAULTS, Workspace
from cutoff_app.state.project import Project
from cutoff_app.state.store import Entry, Head, Store, new_id, unstored
from metrics_core.base import InputError, msg

TOKEN_VARIABLE = "CUTOFF_TOKEN"
_WITHDRAWN = msg("That link has been withdrawn, or its project was deleted.")


class Browser:
    """One that brings no key is given one for this visit, and so claims no project."""

    def __init__(self, workspace: Workspace, key: str | None) -> None:
        self._workspace, self.has_key = workspace, bool(key)
        self.digest = hashlib.sha256((key or new_id()).encode()).hexdigest()

    def take_store(self) -> None:
        """Become an owner of every project, for good."""
        self._workspace.add_owner(self.digest)

    @property
    def owns_store(self) -> bool:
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
        store = self.store_of(project_id)
        with self._workspace.reporting():
            return store.share(project_id, project) if store else ""

    def shares(self, project_id: str) -> list[tuple[str, float]]:
        """Each link's id, and when it was made. A project in memory can have some on the disk."""
        found = []
        with suppress(InputError):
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
