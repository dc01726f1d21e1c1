"""Writing a file whole or not at all."""

import os
import secrets
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from metrics_core.base.errors import InputError, quoted
from metrics_core.base.messages import msg


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse a hopeless or destructive output before any work is done."""
    name = quoted(target, 200)
    with _reporting(target):
        if target.exists() and any(one.exists() and target.samefile(one) for one in inputs):
            raise InputError(
                msg("{file} is also an input. Choose another name to write to.", file=name)
            )
        if target.is_dir():
            raise InputError(msg("Cannot write {file}: it is a folder.", file=name))
        if not target.parent.is_dir():
            raise InputError(msg("Cannot write {file}: its folder does not exist.", file=name))
        if not _is_stream(target):
            with _draft_of(target):  # only trying shows whether a folder can be written to
                pass


def write_file(target: Path, content: bytes) -> None:
    """Whole or not at all: the old file stays until the new one is safely on disk."""
    with _reporting(target):
        if _is_stream(target):
            target.write_bytes(content)
            return
        with _draft_of(target) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            draft.close()
            Path(draft.name).replace(os.path.realpath(target))


def _is_stream(target: Path) -> bool:
    """A pipe or a device is written to, and must not be replaced."""
    return target.exists() and not target.is_file()


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    """A new file that can take the target's place, and is removed unless it does.

    It stands right beside the target, since Windows gives a file the permissions of the folder
    that it was made in.
    """
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    # Renaming over a file takes no heed of its permissions, and root's own take none of its mode.
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(
            msg(
                "Cannot write {file}: it is read-only. Make it writable, or choose another name.",
                file=quoted(target, 200),
            )
        )
    path = Path(os.path.realpath(target)).with_name(f".cutoff-{secrets.token_hex(8)}")
    try:
        with path.open("xb") as draft:
            if mode is not None:
                path.chmod(mode)
            yield draft
    finally:
        path.unlink(missing_ok=True)


@contextmanager
def _reporting(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            msg("Cannot write {file}: {why}.", file=quoted(target, 200), why=error.strerror)
        ) from None
