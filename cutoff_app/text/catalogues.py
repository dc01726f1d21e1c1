"""Brings each catalogue up to date with the source, and lists what is left to translate.

    python -m cutoff_app.text.catalogues [CODE]

With a code, such as de, it starts that language's catalogue if there is none.
"""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from string import Formatter
from typing import IO, Any

from babel.messages import Catalog, Message
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from cutoff_app.paths import PACKAGE
from cutoff_app.text import languages

_KEYWORDS = {"msg": (1,), "plural": (1, 2), "msg_in": ((1, "c"), 2)}


def _python_calls(
    source: IO[bytes], *_: object, **_options: object
) -> Iterator[tuple[int, str, list[Any], list[str]]]:
    """In place of Babel's own reader of Python, which loses some messages inside others."""
    for node in ast.walk(ast.parse(source.read())):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in _KEYWORDS:
            literals = [one.value if isinstance(one, ast.Constant) else None for one in node.args]
            yield node.lineno, name, literals, []


_EXTRACTORS: dict[str, Any] = {".py": _python_calls, ".html": "jinja2.ext:babel_extract"}


def source_files(root: Path = PACKAGE.parent) -> list[Path]:
    """Every file of a checkout that may hold a message."""
    folders = (root / name for name in ("metrics_core", "cutoff_app", "pages"))
    paths = [root / "app.py", *(path for folder in folders for path in folder.rglob("*"))]
    return sorted(path for path in paths if path.suffix in _EXTRACTORS and path.is_file())


def extracted(root: Path = PACKAGE.parent) -> Catalog:
    """Every message of a checkout, with the files that it stands in."""
    found = Catalog(project="Cutoff")
    for path in source_files(root):
        place = path.relative_to(root).as_posix()
        for _, text, _, context in extract_from_file(
            _EXTRACTORS[path.suffix], path, _KEYWORDS, options={"silent": "false"}
        ):
            # A line number would change the catalogue whenever code moved.
            found.add(text, locations=[(place, 0)], context=context)
    return found


def read(path: Path) -> Catalog:
    """The catalogue in a .po file."""
    with path.open("rb") as stream:
        return read_po(stream, locale=path.stem, abort_invalid=True)


def faults(catalogue: Catalog, source: Catalog) -> list[str]:
    """Each message that is stale, untranslated or has other blanks than its English."""
    wanted, held = _by_english(source), _by_english(catalogue)
    found = dict.fromkeys(held, "stale") | {
        key: _fault(held[key]) if key in held else "untranslated" for key in wanted
    }
    return [
        f"{fault}: {f'[{context}] ' if context else ''}{english[-1]}"
        for (context, english), fault in found.items()
        if fault
    ]


def _forms(text: Any) -> tuple[str, ...]:
    return (text,) if isinstance(text, str) else tuple(text)


def _by_english(catalogue: Catalog) -> dict[tuple[str | None, tuple[str, ...]], Message]:
    return {(one.context, _forms(one.id)): one for one in catalogue if one.id}


def _fault(message: Message) -> str:
    english, translated = _forms(message.id), _forms(message.string or "")
    if not all(translated):
        return "untranslated"
    if message.fuzzy:
        return "fuzzy"
    try:
        # The singular may leave the number out, as English does in "the one group".
        allowed = [_blanks(form) for form in english]
        fits = all(_blanks(form) in allowed for form in translated)
        return "" if fits and _blanks(translated[-1]) == allowed[-1] else "other blanks"
    except ValueError:
        return "unpaired braces"


def _blanks(template: str) -> set[tuple[str, str]]:
    """Names with their formats, but for that of a time, which each language arranges."""
    return {
        (name, "" if not spec or "%d" in spec else spec)
        for _, name, spec, _ in Formatter().parse(template)
        if name is not None
    }


def update(path: Path, source: Catalog) -> Catalog:
    """Adds new messages and drops stale ones. A reworded one keeps its translation, as fuzzy."""
    catalogue = read(path) if path.exists() else Catalog(path.stem, project="Cutoff", fuzzy=False)
    catalogue.update(source, update_creation_date=False)
    with path.open("wb") as stream:
        write_po(
            stream,
            catalogue,
            width=0,
            sort_by_file=True,
            ignore_obsolete=True,
            include_lineno=False,
        )
    return catalogue


def main(codes: list[str]) -> int:
    """Update these catalogues, or all. The exit status is 1 while any has a fault."""
    source, left = extracted(), 0
    for code in codes or [code for code in languages.available() if code != "en"]:
        path = languages.CATALOGUES / f"{code}.po"
        found = faults(update(path, source), source)
        print(*found, f"{path}: {len(source):,} messages, {len(found):,} to mend", sep="\n")
        left += len(found)
    return 1 if left else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
