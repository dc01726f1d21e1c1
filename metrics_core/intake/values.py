"""The outcomes, counts, weights and amounts of a table, by settled roles."""

import numpy as np

from metrics_core.base import Finding, InputError, msg, plural, quoted, together
from metrics_core.intake.infer.evidence import classes_of
from metrics_core.intake.infer.roles import Roles
from metrics_core.intake.table.table import Table
from metrics_core.numeric import LARGEST, Array, unfit_sizes
from metrics_core.sweep import UNKNOWN

_SIZE_RULES = {
    "count": msg("Every count must be a whole number from 0 to 10¹⁵."),
    "weight": msg("Every weight must be a number from 0 to 10¹⁵."),
    "amount": msg("Every amount must be a number from 0 to 10¹⁵."),
}


def outcomes(table: Table, roles: Roles, unknown: Array | None = None) -> Array:
    """`unknown` marks rows whose outcome is not to be read."""
    if not roles.label:
        return np.full(len(table), UNKNOWN, dtype=np.int8)
    classes = classes_of(table.column(roles.label, "label"))
    positive = classes.rows_of(str(roles.positive))
    unknown = classes.codes < 0 if unknown is None else unknown | (classes.codes < 0)
    if (
        roles.negative is not None
        and not (positive | classes.rows_of(roles.negative) | unknown).all()
    ):
        raise InputError(
            msg(
                "{column} should hold {positive} or {negative}, or be blank, but it holds {found}.",
                column=quoted(roles.label),
                positive=quoted(roles.positive),
                negative=quoted(roles.negative),
                found=classes.described(),
            )
        )
    return np.where(unknown, np.int8(UNKNOWN), positive)


def sizes(
    table: Table, name: str | None, what: str, needed: Array, notes: list[Finding]
) -> Array | None:
    """A column of counts, weights or amounts, checked on the rows that have a score."""
    if not name:
        return None
    column = table.column(name)
    values = np.where(needed, column.numbers.values.astype(np.float64, copy=False), 0)
    gaps = np.isnan(values) & ~column.numbers.unreadable
    if what == "amount" and gaps.any() and (known := values[needed & ~np.isnan(values)]).size:
        values[gaps] = known.mean()
        message = plural(
            "{column} is blank on {n:,} of the rows. For money, it counts as the average amount, "
            "{average:,.0f}.",
            "{column} is blank on {n:,} of the rows. For money, they count as the average amount, "
            "{average:,.0f}.",
            int(gaps.sum()),
            column=quoted(name),
            average=known.mean(),
        )
        notes.append(Finding("amounts_missing", message, name))
    wrong, rule = unfit_sizes(values, what), _SIZE_RULES[what]
    if not wrong.any() and what != "amount" and values.sum() > LARGEST:
        wrong, rule = values == values.max(), msg("The cases add up to more than 10¹⁵.")
    if wrong.any():
        row = int(np.argmax(wrong))
        place = {"column": quoted(name), "line": table.lines[row]}
        if cell := column.text[row].as_py():
            found = msg("On line {line:,}, {column} is {cell}.", cell=quoted(cell), **place)
        else:
            found = msg("On line {line:,}, {column} is blank.", **place)
        advice = msg("Mend it, or choose another column.")
        raise InputError(together([rule, found, advice]))
    return values
