"""JSON: an object on each line, or one document that holds the rows or the columns."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from metrics_core.base import InputError, msg, quoted
from metrics_core.intake.read.grid import Grid
from metrics_core.intake.table.column import MOST_CLASSES, Column
from metrics_core.intake.table.limits import check_cells, check_columns
from metrics_core.intake.table.table import Layout, Table

# Numbers stay as they were written, like those of a CSV file.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_LONGEST_VECTOR = 10
Record = dict[str, Any]

# As JSON or as Python prints it, which is how a cell holds a list of objects.
_LABEL = (
    r"""["'](?i:label|class|class_?name|category)["']\s*:\s*"""
    r"""(?P<found>"(?:[^"\\{}]|\\u[0-9a-ce-f][0-9a-f]{3})*"|'[^'\\{}]*'|[\w.+-]+)"""
)
_CHANCE = (
    r"""["'](?i:prob|probability|score|confidence)["']\s*:\s*["']?(?P<found>[\d.eE+-]+)["']?"""
)
_PAIR = rf"\{{\s*(?:{_LABEL}\s*,\s*{_CHANCE}|{_CHANCE}\s*,\s*{_LABEL})\s*\}}".replace(
    "P<found>", ":"
)
_PAIRS = rf"^\[[\[\s]*(?:{_PAIR}[,\s]*)+[\]\s]+$"


def is_json(utf8: bytes) -> bool:
    """Whether the text starts as a JSON object, or a list of them, does."""
    start = utf8[:12_000].decode(errors="ignore")
    return bool(re.match(r'\s*((#|//|```).*+\s++)*+(\[\s*)?\{\s*"', start[:4000]))


def read_json(utf8: bytes, name: str, encoding: str) -> Grid:
    """The records of a JSON file as a grid. `encoding` is the one that it was saved in."""
    text = utf8.decode()
    document = _document(text, name)
    numbered = _lines(text, name) if document is None else enumerate(_rows(document, name), start=1)
    columns: dict[str, list[str]] = {}
    lines: list[int] = []
    line = 1
    try:
        for line, record in numbered:
            for key, cell in _fields(record):
                if key not in columns:
                    check_columns(len(columns) + 1, name)
                cells = columns.setdefault(key, [])
                cells += [""] * (len(lines) - len(cells))
                cells[len(lines) :] = [cell]
            lines.append(line)
            check_cells(len(columns) * len(lines), name)
        padded = (cells + [""] * (len(lines) - len(cells)) for cells in columns.values())
        body = [pa.chunked_array([cells], pa.string()) for cells in padded]
    except (AttributeError, RecursionError, UnicodeEncodeError):
        raise _incomplete(name, line) from None
    return Grid(list(columns), body, np.array(lines), Layout(name, "JSON Lines", encoding))


def _incomplete(name: str, line: int) -> InputError:
    return InputError(
        msg(
            "Line {line:,} of {file} is not a complete JSON object. JSON Lines has one object on "
            "each line, such as {example}.",
            line=line,
            file=quoted(name),
            example='{"outcome": 1, "score": 0.8}',
        )
    )


def _document(text: str, name: str) -> Record | list[Any] | None:
    """The whole text as one value, or None if it holds one on each line."""
    start = len(text) - len(text.lstrip())
    if text[start] not in "[{":
        return None
    try:
        document, end = _DECODER.raw_decode(text, start)
    except (json.JSONDecodeError, RecursionError) as error:
        is_one_a_line = re.match(r"\s*\{[ \t]*\"", text)
        if is_one_a_line:
            return None
        raise _incomplete(name, getattr(error, "lineno", 1)) from None
    return None if re.compile(r"\S").search(text, end) else document


def _lines(text: str, name: str) -> Iterator[tuple[int, Record]]:
    for line, entry in enumerate(re.split(r"\r\n?|\n", text), start=1):
        if entry.strip()[:1] in "#/`":  # blank, a comment or a code fence
            continue
        try:
            yield line, _DECODER.decode(entry.strip().rstrip(","))
        except (json.JSONDecodeError, RecursionError):
            raise _incomplete(name, line) from None


def _rows(document: Record | list[Any], name: str) -> Iterable[Record]:
    """The records in any of the shapes that pandas writes, or under one key of a wrapper."""
    if isinstance(document, list):
        return document
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if {"columns", "data"} <= lists.keys() and all(isinstance(r, list) for r in lists["data"]):
        header = [json_text(column) for column in lists["columns"]]
        return (dict(zip(header, row, strict=False)) for row in lists["data"])
    tables = [rows for rows in lists.values() if isinstance(rows[0], dict)]
    if len(tables) == 1 and sum(len(rows) == len(tables[0]) for rows in lists.values()) == 1:
        return tables[0]
    # Beside single values, short lists are one case's probabilities and not columns.
    if lists and (len(lists) == len(document) or max(map(len, lists.values())) > _LONGEST_VECTOR):
        return _by_column(lists, name)
    if document and all(isinstance(value, dict) for value in document.values()):
        return _by_key(document)
    return [document]


def _by_column(columns: dict[str, list[Any]], name: str) -> Iterator[Record]:
    short, *_, long = sorted([*columns] * 2, key=lambda key: len(columns[key]))
    if len(columns[short]) < len(columns[long]):
        raise InputError(
            msg(
                "In {file}, the list {long} has {n:,} values and {short} has {fewer:,}. "
                "Each list must have one value for each case.",
                file=quoted(name),
                long=quoted(long),
                n=len(columns[long]),
                short=quoted(short),
                fewer=len(columns[short]),
            )
        )
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _by_key(outer: dict[str, Record]) -> Iterator[Record]:
    """Objects within an object. The rows' keys are the numbers, or else the more numerous."""
    inner = dict.fromkeys(key for values in outer.values() for key in values)

    def like_rows(keys: Record) -> tuple[bool, int]:
        return all(key.isdigit() for key in keys), len(keys)

    if like_rows(outer) > like_rows(inner):
        return ({"": key} | record for key, record in outer.items())
    return ({"": key} | {name: cells.get(key) for name, cells in outer.items()} for key in inner)


def _fields(record: Any, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and "values" not in value:
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, json_text(value["values"] if isinstance(value, dict) else value)


def with_label_columns(table: Table) -> Table:
    """With a column for each label, in place of lists such as `[{"label": 1, "prob": 0.8}, …]`."""
    columns: dict[str, Column] = {}
    for column in table.columns.values():
        parts = _by_label(column)
        columns |= parts if parts and not parts.keys() & table.columns else {column.name: column}
        check_columns(len(columns), table.name)
    return replace(table, columns=columns)


def _by_label(column: Column) -> dict[str, Column]:
    """Nothing unless every list has the same labels: a label left out would lose its cases."""
    if column.data.type != pa.string() or not any("{" in cell for cell in column.examples):
        return {}
    has_pairs = pc.match_substring_regex(column.text, _PAIRS).to_numpy()
    if (
        not has_pairs.any()
        or pc.any(pc.match_substring(column.text.filter(~has_pairs), "{")).as_py()
    ):
        return {}
    lists = pc.split_pattern(column.text.filter(has_pairs), "{")
    pairs = pc.list_flatten(pc.list_slice(lists, 1))
    labels, chances = (pc.struct_field(pc.extract_regex(pairs, p), 0) for p in (_LABEL, _CHANCE))
    if not 2 <= len(spellings := labels.unique()) <= MOST_CLASSES:
        return {}
    owners = np.repeat(np.arange(len(lists)), pc.list_value_length(lists).to_numpy() - 1)
    places = pa.array(np.cumsum(has_pairs) - 1, mask=~has_pairs)
    parts = {}
    for spelling in sorted(spellings.to_pylist()):
        own = pc.equal(labels, spelling).to_numpy()
        if not np.array_equal(owners[own], np.arange(len(lists))):
            return {}
        label = json.loads(spelling, strict=False) if spelling[0] == '"' else spelling.strip("'")
        name = " ".join(f"{column.name}.{label}".split())
        cells = chances.filter(own).take(places).fill_null("")
        parts[name] = Column(name, cells, column.file, header=name)
    return parts


def json_text(value: object) -> str:
    """A JSON value as the text of a cell."""
    if isinstance(value, list):
        return f"[{','.join(map(json_text, value))}]"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
