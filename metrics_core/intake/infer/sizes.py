"""Which columns say how much a row counts for: its sampling weight, its cases and its amount."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from metrics_core.base import (
    Candidate,
    Clue,
    Finding,
    InputError,
    Subject,
    msg,
    quoted,
    together,
    weigh,
)
from metrics_core.intake.table import names
from metrics_core.intake.table.column import FEW_CLASSES, Column, names_of
from metrics_core.numeric import LARGEST, Array, unfit_sizes

Size = Literal["count", "weight", "amount"]
_RULES = {
    "count": msg("Every count must be a whole number from 0 to 10¹⁵."),
    "weight": msg("Every weight must be a number from 0 to 10¹⁵."),
    "amount": msg("Every amount must be a number from 0 to 10¹⁵."),
}
_CURRENCIES = {
    "CAD": r"\bcad\b|\bca?\$",
    "AUD": r"\baud\b|\bau?\$",
    "BRL": r"\bbrl\b|\br\$",
    "TWD": r"\btwd\b|\bnt\$",
    "USD": r"\busd\b|(?<![a-z])(us)?\$|米ドル",
    "EUR": r"\beur(os?)?\b|€|ユーロ",
    "GBP": r"\bgbp\b|£",
    "CNY": r"\b(cny|rmb)\b|人民元",
    "JPY": r"\b(jpy|yen)\b|¥|円",
    "CHF": r"\bchf\b",
    "INR": r"\binr\b|₹",
    "KRW": r"\bkrw\b|₩",
}
_IN_THOUSANDS = re.compile(r"[千万億]|\b(k|m|mn|mio|tsd|000s?|thousands?|millions?)\b")


def is_size(column: Column) -> bool:
    """Whether it may be a weight or a count, and so is no outcome and no score."""
    return _is_named_weight(column) or _is_named_count(column)


def _is_named_weight(column: Column) -> bool:
    """Such as "weight" or "sample_weight", and not "weight_kg" or "birth_weight"."""
    return names.is_only(column.name, names.WEIGHT, names.SAMPLING) and _has_sizes(column)


def _is_named_count(column: Column) -> bool:
    return names.is_count(column.name) and column.is_whole and _has_sizes(column)


def _has_sizes(column: Column) -> bool:
    """Whether using it could change a figure."""
    return column.is_numeric and not (column.is_constant and column.known_values[0] == 1)


def guess_weight(columns: list[Column]) -> tuple[Column | None, list[Finding]]:
    """The column of sampling weights, if there is one, and findings on that."""
    has_bodies = any(column.name in names.BODY for column in columns)

    def clues(column: Column) -> list[Clue]:
        values = column.known_values
        is_like = column.distinct_in_sample <= FEW_CLASSES or 1 in np.round(
            [values.min(), values.mean(), values.sum()], 1
        )
        # Bodies and the like vary too little to change a figure by much.
        is_measured = has_bodies or (not is_like and values.std() < values.mean() / 3)
        return [
            Clue(column.name in names.SAMPLING, 3),
            Clue(values.min() >= 0 and not is_measured, 1 + is_like),
        ]

    named = {column: clues(column) for column in columns if _is_named_weight(column)}
    why = msg("{columns} may correct for sampling, or be a feature.", columns=names_of(named))
    weight, doubts = _one_or_none("weight", named, why)
    if doubts or not weight:
        return weight, doubts
    message = msg(
        "{column} is named as a sampling weight, so it is used.", column=quoted(weight.name)
    )
    return weight, [Finding("weight_used", message, weight.name)]


def guess_count(
    columns: list[Column], outputs: list[Column], *, has_ids: bool
) -> tuple[Column | None, list[Finding]]:
    """The column that counts each row's cases, if there is one, and any doubt.

    `outputs` are the outcome's and the model's columns, and `columns` all the others but the id.
    """

    def are_distinct(keys: list[Column]) -> bool:
        rows = pd.DataFrame({column.name: column.sample.text.to_pandas() for column in keys})
        return not rows.duplicated().any()

    def clues(column: Column) -> list[Clue]:
        could_be = column.known_values.min() >= 0 and not has_ids
        return [Clue(could_be, 1), Clue(could_be and (is_grouped or len(columns) == 1), 1)]

    repeats = 1 - max(c.distinct_in_sample for c in outputs) / len(outputs[0].sample.data)
    counts = list(filter(_is_named_count, columns))
    if not counts and repeats > 0.3 and are_distinct(outputs):  # as cases would hardly be
        counts = [column for column in columns if column.is_whole and _has_sizes(column)]
    if not counts:
        return None, []
    words = [column for column in columns if not column.is_numeric]
    is_grouped = repeats > 0.1 and are_distinct([*outputs, *words])
    named = {column: clues(column) for column in counts}
    why = msg("{columns} may count cases, or be a feature.", columns=names_of(named))
    return _one_or_none("count", named, why)


def _one_or_none(
    role: Subject, clues: dict[Column, list[Clue]], why: str
) -> tuple[Column | None, list[Finding]]:
    """The column that its clues speak for, or None if they speak too little. And any doubt."""
    columns = {
        Candidate(quoted(c.name), {role: c.name}, own, c.name): c for c, own in clues.items()
    }
    none = Candidate(msg("None of the columns"), {role: ""}, [Clue(True, 1.5)])
    best, doubts = weigh(role, [none, *columns], why=why)
    return columns.get(best), doubts


def guess_amount(columns: list[Column], lines: Array) -> tuple[Column | None, list[Finding]]:
    """The column of each case's amount. If a cell rules out the only one, a finding names it."""
    faults = []
    amounts = sorted(filter(_is_named_amount, columns), key=lambda c: not _currency_in(c.name))
    mixed = [
        c.name
        for c in columns
        if c.name in names.CURRENCY and len(c.examples) > 1 and not c.is_numeric
    ]
    if amounts and mixed and not _currency_in(amounts[0].name):
        message = msg(
            "{column} is not used as the amount, since {currency} holds several currencies. Put "
            "the amounts in one, or name the column if they are.",
            column=quoted(amounts[0].name),
            currency=quoted(mixed[0]),
        )
        return None, [Finding("amount_unusable", message, amounts[0].name)]
    for column in amounts:
        try:
            numbers = column.numbers
            values = np.where(numbers.unreadable, -1, np.nan_to_num(numbers.values))
            check_sizes(column, values, "amount", lines)
        except InputError as error:
            unused = msg("{column} is not used as the amount.", column=quoted(column.name))
            faults.append(
                Finding("amount_unusable", together([unused, error.message]), column.name)
            )
        else:
            if np.nanmax(numbers.values) > 1:
                return column, []
    return None, faults[:1]


def check_sizes(column: Column, values: Array, what: Size, lines: Array) -> None:
    """Raises `InputError`, naming the first cell whose value cannot be such a size."""
    wrong, rule = unfit_sizes(values, what), _RULES[what]
    if not wrong.any() and what != "amount" and values.sum() > LARGEST:
        wrong, rule = values == values.max(), msg("The cases add up to more than 10¹⁵.")
    if wrong.any():
        row = int(np.argmax(wrong))
        place = {"column": quoted(column.name), "line": lines[row]}
        if cell := column.text[row].as_py():
            found = msg("On line {line:,}, {column} is {cell}.", cell=quoted(cell), **place)
        else:
            found = msg("On line {line:,}, {column} is blank.", **place)
        advice = msg("Mend it, leave such rows out, or choose another column.")
        raise InputError(together([rule, found, advice]), asks=what)


def _is_named_amount(column: Column) -> bool:
    is_priced = column.name in names.PRICED and _currency_in(column.name)
    return column.is_money or (column.is_numeric and bool(column.name in names.AMOUNT or is_priced))


def currency_of(column: Column) -> str:
    """The code of the currency that a column's name or cells give, or ""."""
    if _IN_THOUSANDS.search(_spaced(column.name)):
        return ""
    in_cells = {_currency_in(cell) for cell in column.examples} - {""}
    return _currency_in(column.name) or (in_cells.pop() if len(in_cells) == 1 else "")


def _currency_in(text: str) -> str:
    spaced = _spaced(text)
    return next((code for code, signs in _CURRENCIES.items() if re.search(signs, spaced)), "")


def _spaced(text: str) -> str:
    """With a space wherever a word ends, as in "amountEUR", "amount_eur" or "12eur"."""
    return names.plain(re.sub(r"_|(?<=[a-z\d])(?=[A-Z])|(?<=\d)(?=[a-z])", " ", text))
