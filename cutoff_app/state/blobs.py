"""The uploaded bytes, by their digest: in a folder, or in memory."""

import hashlib
import os
import secrets
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path


class Folder(MutableMapping[str, bytes]):
    """Each file is written whole or not at all, for its owner alone, and checked when read."""

    def __init__(self, path: Path) -> None:
        path.mkdir(mode=0o700, exist_ok=True)
        self._path = path
        self._own_drafts = f"draft-{secrets.token_hex(4)}-"
        self._drafts: dict[str, Path] = {}

    @contextmanager
    def drafted(self, digest: str, data: bytes) -> Iterator[None]:
        """Within this, setting these bytes is only a rename. If they are not set, nothing stays."""
        if digest in self._drafts:
            yield
            return
        with self._draft(data) as draft:
            self._drafts[digest] = draft
            try:
                yield
            finally:
                self._drafts.pop(digest, None)

    @contextmanager
    def _draft(self, data: bytes) -> Iterator[Path]:
        handle, name = tempfile.mkstemp(dir=self._path, prefix=self._own_drafts)
        try:
            with os.fdopen(handle, "wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(handle)
            yield Path(name)
        finally:
            Path(name).unlink(missing_ok=True)

    def __setitem__(self, digest: str, data: bytes) -> None:
        try:
            self._drafts[digest].replace(self._path / digest)
        except (KeyError, FileNotFoundError):  # another server may have cleared the draft away
            with self._draft(data) as draft:
                draft.replace(self._path / digest)

    def __getitem__(self, digest: str) -> bytes:
        data = (self._path / digest).read_bytes() if digest in self else b""
        if hashlib.sha256(data).hexdigest() != digest:
            raise KeyError(digest)
        return data

    def __contains__(self, digest: object) -> bool:
        return isinstance(digest, str) and digest.isalnum() and (self._path / digest).is_file()

    def __delitem__(self, digest: str) -> None:
        (self._path / digest).unlink(missing_ok=True)

    def __iter__(self) -> Iterator[str]:
        names = (file.name for file in self._path.iterdir())
        return (name for name in names if not name.startswith(self._own_drafts))

    def __len__(self) -> int:
        return sum(1 for _ in self)
