"""The store on disk: the steps that make its tables, and the folder of uploaded bytes."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

MIGRATIONS = (
    """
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
    PRIMARY KEY (project, digest))
""",
    # Version 1 let no file stay that it had not written, so those that it names are its own.
    """
ALTER TABLE projects ADD COLUMN owner TEXT;
ALTER TABLE projects ADD COLUMN days REAL;
ALTER TABLE projects ADD COLUMN waits TEXT;
CREATE INDEX projects_by_owner ON projects (owner);
CREATE TABLE owners (browser TEXT PRIMARY KEY);
CREATE TABLE written (name TEXT PRIMARY KEY);
INSERT INTO written SELECT DISTINCT digest FROM files
""",
)
STORE_VERSION = len(MIGRATIONS)


Drafts = Mapping[str, Callable[[], None]]
"""By digest, the functions that `Folder.draft` gives."""


class Folder(MutableMapping[str, bytes]):
    """Bytes by digest. A file is written whole or not at all, privately, and checked when read.

    `record` is told the name of each draft before any bytes go into it.
    """

    def __init__(self, path: Path, record: Callable[[str], None]) -> None:
        path.mkdir(mode=0o700, exist_ok=True)
        self._path, self._record = path, record

    @contextmanager
    def draft(self, digest: str, data: bytes) -> Iterator[Callable[[], None]]:
        """Write under another name, and give the function that renames it. Nothing else stays."""
        handle, name = tempfile.mkstemp(dir=self._path, prefix="draft-")
        path, stream = Path(name), os.fdopen(handle, "wb")

        def rename() -> None:
            stream.close()
            path.replace(self._path / digest)

        try:
            with stream:
                _lock(stream)
                self._record(path.name)
                stream.write(data)
                stream.flush()
                os.fsync(handle)
                yield rename
        finally:
            path.unlink(missing_ok=True)

    def __setitem__(self, digest: str, data: bytes) -> None:
        with self.draft(digest, data) as rename:
            rename()

    def __getitem__(self, digest: str) -> bytes:
        data = (self._path / digest).read_bytes() if digest in self else b""
        if hashlib.sha256(data).hexdigest() != digest:
            raise KeyError(digest)
        return data

    def __contains__(self, digest: object) -> bool:
        return isinstance(digest, str) and digest.isalnum() and (self._path / digest).is_file()

    def __delitem__(self, name: str) -> None:
        """Raises `OSError` for a draft whose server still runs."""
        path = self._path / Path(name).name
        with suppress(FileNotFoundError):
            with path.open("rb") as stream:
                _lock(stream)
            path.unlink()

    def __iter__(self) -> Iterator[str]:
        return (file.name for file in self._path.iterdir())

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _lock(stream: IO[bytes]) -> None:
    """Mark a file as in use until it is closed, or its process ends. `OSError` if it already is.

    Windows needs no mark: it refuses to delete a file that is open.
    """
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:
            pass  # a file system that has no locks must still take uploads
