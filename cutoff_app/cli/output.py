"""What commands print and write."""

import json
import math
import os
import secrets
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from cutoff_app.cli.progress import doing, paused
from metrics_core.base import Finding, InputError, msg, quoted, say

if TYPE_CHECKING:
    from cutoff_app.tables.grid import Grid


@paused()
def print_json(content: dict[str, object]) -> None:
    print(json.dumps(_strict(content), indent=2, allow_nan=False))


def _strict(value: object) -> object:
    """What is undefined or unbounded is null, and so is an interval with neither end."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, tuple) and value and all(map(math.isnan, value)):
        return None
    return [_strict(item) for item in value] if isinstance(value, list | tuple) else value


@paused()
def show(*blocks: "str | Grid | Iterable[str]") -> None:
    """Print sentences and tables, a blank line apart. Nothing in them is read as markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from cutoff_app.tables.grid import Cell, Grid, written

    def text(cell: Cell) -> Text:
        return Text("".join(c if c.isprintable() or c == "\n" else " " for c in written(cell)))

    console = Console(width=None if sys.stdout.isatty() else 220, highlight=False)
    for block in blocks:
        if isinstance(block, Grid):
            columns = (
                Column(
                    text(f"{say(h.text)}\n{say(h.note)}".strip()),
                    justify="right" if block.is_numeric(i) else "left",
                    overflow="fold",
                )
                for i, h in enumerate(block.headings)
            )
            table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
            for row in block.rows:
                table.add_row(*map(text, row.cells))
            console.print(table)
        elif not (lines := [block] if isinstance(block, str) else list(block)):
            continue
        else:
            console.print(text("\n".join(map(say, lines))), soft_wrap=True)
        console.print()


@paused()
def warn(*lines: str) -> None:
    """Print to standard error, apart from the results."""
    for line in lines:
        print(say(line), file=sys.stderr)


def notes(findings: Iterable[Finding]) -> list[str]:
    return [msg("Note: {finding}", finding=finding.message) for finding in findings]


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
    with doing(msg("Writing {file}…", file=quoted(target.name))), _reporting(target):
        if _is_stream(target):
            with paused():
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
