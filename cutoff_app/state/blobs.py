"""The uploaded bytes in a folder, by their digest."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, MutableMapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def _hold(stream: IO[bytes]) -> None:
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


class Folder(MutableMapping[str, bytes]):
    """Each file is written whole or not at all, for its owner alone, and checked when read.

    `record` is told the name of each draft before any bytes go into it.
    """

    def __init__(self, path: Path, record: Callable[[str], None]) -> None:
        path.mkdir(mode=0o700, exist_ok=True)
        self._path, self._record = path, record
        self._drafts: dict[str, tuple[Path, IO[bytes]]] = {}

    def has_or_drafts(self, digest: str) -> bool:
        return digest in self._drafts or digest in self

    @contextmanager
    def drafted(self, digest: str, data: bytes) -> Iterator[None]:
        """Within this, setting these bytes is only a rename. If they are not set, nothing stays."""
        handle, name = tempfile.mkstemp(dir=self._path, prefix="draft-")
        draft = Path(name), os.fdopen(handle, "wb")
        try:
            with draft[1] as stream:
                _hold(stream)
                self._record(draft[0].name)
                stream.write(data)
                stream.flush()
                os.fsync(handle)
                self._drafts[digest] = draft
                try:
                    yield
                finally:
                    if self._drafts.get(digest) is draft:
                        self._drafts.pop(digest, None)
        finally:
            draft[0].unlink(missing_ok=True)

    def __setitem__(self, digest: str, data: bytes) -> None:
        # Another visitor with the same bytes may have made the draft, and given it up.
        with suppress(KeyError, FileNotFoundError):
            return self._rename(digest)
        with self.drafted(digest, data):
            return self._rename(digest)

    def _rename(self, digest: str) -> None:
        path, stream = self._drafts.pop(digest)
        stream.close()
        path.replace(self._path / digest)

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
                _hold(stream)
            path.unlink()

    def __iter__(self) -> Iterator[str]:
        return (file.name for file in self._path.iterdir())

    def __len__(self) -> int:
        return sum(1 for _ in self)
