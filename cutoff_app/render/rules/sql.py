"""The rule as one SELECT. It is built as an expression, and SQLGlot writes each dialect."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from sqlglot import exp

from cutoff_app.render.rules import dialects
from cutoff_app.render.rules.checks import Check, Given, checks
from cutoff_app.render.rules.dialects import STANDARD, dialect_named
from cutoff_app.render.rules.program import (
    Branches,
    Input,
    Program,
    Value,
    letters_to_lower,
    remarks,
)
from metrics_core.base import cached_property, msg, quoted
from metrics_core.decision import Filter, StepFunction, free_name
from metrics_core.intake import CLOSERS, Spelling
from metrics_core.numeric import digits, in_precision
from metrics_core.wording import score

TABLE = "predictions"
_STANDARD_TYPES = {"DOUBLE": "DOUBLE PRECISION", "REAL": "REAL"}
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
Node = exp.Expr


def statement(program: Program, words: Sequence[str], dialect: str | None) -> str:
    """The rule, and under it in comments its words and the query that checks it."""
    sql = _Sql(program, dialect_named(dialect))
    names = {name: free_name(name, program.storage.taken) for name in program.outputs}
    check = msg(
        "To check the rule on your database, run this query, which needs no table. It returns "
        "the cases that fail, so it should return none."
    )
    query = "".join(f"-- {line}\n" for line in check_query(program, dialect).splitlines())
    said = remarks([*words, *_cautions(sql.dialect, names)], "--")
    return f"{sql.select(names, TABLE)};\n\n{said}\n{remarks([check], '--')}{query}"


def check_query(program: Program, dialect: str | None) -> str:
    """The same SELECT on made-up rows, kept where it does not give what they expect."""
    sql = _Sql(program, dialect_named(dialect))
    taken = {header.lower() for header in program.inputs.values()}
    got, expected = (
        {name: free_name(f"{kind}_{name}", taken) for name in program.outputs}
        for kind in ("got", "expected")
    )
    source = " FROM dual" if sql.dialect == "oracle" else ""
    rows = "\n  UNION ALL ".join(
        f"SELECT {sql.row(check, expected, is_first=not place)}{source}"
        for place, check in enumerate(checks(program))
    )
    blanks = {name: "-1" if name == "flagged" else "'-'" for name in program.outputs}
    failures = "\n  OR ".join(
        f"COALESCE({got[name]}, {blank}) <> COALESCE({expected[name]}, {blank})"
        for name, blank in blanks.items()
    )
    decided = sql.select(got, f"(\n  {rows}\n) {TABLE}")
    return f"SELECT * FROM (\n{decided}\n) decided\nWHERE {failures};\n"


def _cautions(dialect: str, names: dict[str, str]) -> Iterator[str]:
    for name, own in names.items():
        if name != own:
            yield msg(
                "The table already has {name}, so the new column is {own}.",
                name=quoted(name),
                own=quoted(own),
            )
    if caution := dialects.caution(dialect):
        yield caution
    if dialect in dialects.FOLD_NAMES:
        yield msg("A name in quotes must have the same capitals as it has in the table.")


@dataclass(frozen=True)
class _Sql:
    program: Program
    dialect: str

    def select(self, names: dict[str, str], source: str) -> str:
        """Every column of `source`, and each added one under its name in `names`."""
        columns = [f"{self.laid_out(self.case(name), 1)} AS {own}" for name, own in names.items()]
        star = f"{TABLE}.*" if self.dialect in dialects.QUALIFY_STAR else "*"
        return ",\n  ".join([f"SELECT\n  {star}", *columns]) + f"\nFROM {source}"

    def row(self, check: Check, expected: dict[str, str], *, is_first: bool) -> str:
        """A check case's cells and results. The first row gives the names and types."""
        cells = [
            (*self.cell(role, given), self.column(role).this.sql(self.dialect))
            for role, given in self.stored(check).items()
        ]
        kinds = ["INT", self.text_type, self.text_type]
        cells += zip(map(self.literal, check.results), kinds, expected.values(), strict=False)
        return ", ".join(
            f"{self.cast(value, kind).sql(self.dialect)} AS {name}"
            if is_first
            else value.sql(self.dialect)
            for value, kind, name in cells
        )

    def stored(self, check: Check) -> dict[Input, Given]:
        """The cells from which the rule would work out a check case's score."""
        program, value = self.program, check.given["score"]
        predicted: str | None = program.answers[0]
        if program.rule.score.form == "class" and value != 1:
            predicted = None if value is None else "other"
        made = {"predicted": predicted, "other": 0.0, "model": program.model[0]}
        return {role: (check.given | made)[role] for role in program.inputs}

    def cell(self, role: Input, given: Given) -> tuple[Node, str]:
        """A value of an input, as the table would hold it, and the type of its column."""
        tests = [test for own, test in self.program.filters if own == role and test.numbers]
        replacements = tests[0].replacements if tests else None
        if role in ("score", "other") and self.is_text:
            replacements = self.program.replacements
        if (tests or role in ("score", "other")) and replacements is None:
            return exp.null() if given is None else self.number(float(given)), "DOUBLE"
        if isinstance(given, float | int):
            given = score(given).replace(".", "," if (",", ".") in (replacements or ()) else ".")
        return self.literal(given), self.text_type

    def laid_out(self, node: Node, depth: int) -> str:
        """With a line for each branch, which SQLGlot's own layout gives only to long ones."""
        if not isinstance(node, exp.Case):
            return node.sql(self.dialect)
        lines = [
            f"WHEN {one.this.sql(self.dialect)} THEN {self.laid_out(one.args['true'], depth + 1)}"
            for one in node.args["ifs"]
        ]
        lines.append(f"ELSE {self.laid_out(node.args['default'], depth + 1)}")
        indent = "\n" + "  " * depth
        return f"{indent}  ".join(["CASE", *lines]) + f"{indent}END"

    def case(self, output: str) -> Node:
        case = exp.case()
        if "model" in self.program.inputs:
            is_own = exp.case().when(self.is_among("model", self.program.model), "1").else_("0")
            case = case.when(is_own.eq(0), exp.null())
        for role, test in self.program.filters:
            case = case.when(self.fails(role, test), exp.null())
        for spelling, value in self.program.spelled:
            result = self.by_group(exp.case(), self.program.branches_at(output, value))
            case = case.when(self.is_spelled(spelling), result)
        if self.program.rule.score.form == "grade":
            return case.else_(exp.null())
        case = case.when(self.has_no_score, exp.null())
        return self.by_group(case, self.program.branches(output))

    def is_spelled(self, spelling: Spelling) -> Node:
        is_word = self.is_among("score", spelling.words)
        if not spelling.signs:
            return is_word
        text = self.trimmed("score")
        first = exp.Substring(this=text, start=_number("1"), length=_number("1"))
        is_open = (exp.not_(text.like(self.literal(f"%{sign}"))) for sign in CLOSERS)
        has_sign = self.exactly(first).isin(*map(self.literal, spelling.signs))
        return exp.or_(is_word, exp.and_(has_sign, *is_open))

    def by_group(self, case: exp.Case, branches: Branches) -> Node:
        *groups, (_, rest) = branches
        for keys, steps in groups:
            case = case.when(self.is_among("group", keys), self.by_steps(exp.case(), steps))
        return self.by_steps(case, rest)

    def by_steps(self, case: exp.Case, steps: StepFunction[Value]) -> Node:
        for edge, result in steps.from_top:
            case = case.when(self.at_least(edge), self.literal(result))
        lowest = self.literal(steps.values[0])
        return case.else_(lowest) if case.args["ifs"] else lowest

    def at_least(self, edge: float) -> Node:
        if self.is_bare:
            return self.reaches("score", exp.GTE, edge)
        return exp.GTE(this=self.compared.copy(), expression=self.number(edge))

    def reaches(self, role: Input, comparison: type[exp.GTE | exp.LTE], edge: float) -> Node:
        """A `real` 0.7 is a little under 0.7, so where that matters it is read as it is written."""
        column, number = self.column(role), self.number(edge)
        plain = comparison(this=column, expression=number)
        real = float(in_precision(edge, np.float32))
        falls_short = real < edge if comparison is exp.GTE else real > edge
        if self.dialect in dialects.KEEP_REALS or not (falls_short and np.isfinite(real)):
            return plain
        as_written = comparison(this=self.cast(self.as_text(role), "DOUBLE"), expression=number)
        return exp.or_(plain, exp.and_(column.eq(self.cast(number, "REAL")), as_written))

    def fails(self, role: Input, test: Filter) -> Node:
        """Whether a row does not meet a filter. It is never NULL."""
        column, comparison = self.column(role), test.condition.comparison
        value = column if test.replacements is None else self.parsed(role, test.replacements)
        if not test.condition.is_ordering:
            keys = self.program.keys(test)
            named = (
                self.is_among(role, keys) if keys else value.isin(*map(self.number, test.numbers))
            )
            named = exp.or_(column.is_(exp.null()), named) if "" in keys else named
            return exp.case().when(named, "1").else_("0").eq(int(comparison != "="))
        bound = test.numbers[0]
        side = exp.GTE if comparison in (">=", "<") else exp.LTE
        reaches: Node = side(this=value.copy(), expression=self.number(bound))
        if test.replacements is None:
            reaches = self.reaches(role, side, bound)
        return exp.or_(_is_beyond(value), exp.not_(reaches) if "=" in comparison else reaches)

    @property
    def is_bare(self) -> bool:
        """Whether the score's column is compared as it stands."""
        return self.program.inputs.keys().isdisjoint({"predicted", "other"}) and not self.is_text

    @cached_property
    def has_no_score(self) -> Node:
        scale, inputs = self.program.rule.scale, self.program.inputs
        tests = [_is_beyond(self.compared, scale.least, scale.most)]
        if scale.codes and "score" in inputs:
            read = (
                [self.column("score"), self.column("other")] if "other" in inputs else [self.score]
            )
            tests += [one.isin(*map(self.number, scale.codes)) for one in read]
        return exp.or_(*tests, wrap=False)

    @cached_property
    def compared(self) -> Node:
        inputs = self.program.inputs
        if "other" in inputs:
            own, other = (self.cast(self.column(role), "DOUBLE") for role in ("score", "other"))
            return exp.paren(exp.Sub(this=own, expression=other))
        if "predicted" not in inputs:
            return self.score
        yes, no = _number("1"), _number("0")
        if "score" in inputs:
            yes, rest = self.score, exp.Sub(this=yes, expression=self.score.copy())
            no = exp.Round(this=rest, decimals=_number("15"))
        answer = exp.Trim(this=self.as_text("predicted"))
        lowered = self.exactly(exp.Lower(this=answer))
        case = exp.case()
        if blanks := self.program.no_answers:
            case = case.when(lowered.isin(*map(self.literal, blanks)), exp.null())
        # Oracle takes '' for NULL, so nothing differs from it.
        is_filled = answer.neq("") if self.dialect == STANDARD else exp.Length(this=answer) > 0
        case = case.when(lowered.isin(*map(self.literal, self.program.answers)), yes)
        return exp.paren(case.when(is_filled, no))

    @property
    def is_text(self) -> bool:
        return self.program.storage.cells != "numbers"

    @cached_property
    def score(self) -> Node:
        if self.is_text:
            return self.parsed("score", self.program.replacements)
        column = self.column("score")
        keeps_reals = self.dialect in dialects.KEEP_REALS and self.dialect != "duckdb"
        if self.is_bare or keeps_reals:
            return column
        # 1 − s has a real's error, whoever compares it, so the number is read as it is written.
        written = self.cast(self.as_text("score"), "DOUBLE")
        if self.dialect not in dialects.SHORT_TEXT:
            return written
        is_whole = self.cast(self.as_text("score"), "REAL").eq(column)
        return exp.paren(exp.case().when(is_whole, written).else_(column))

    def parsed(self, role: Input, replacements: Sequence[tuple[str, str]]) -> Node:
        """From text such as "17%". A cast of anything else would fail, or silently give 0."""
        text = self.as_text(role)
        for old, new in ((" ", ""), *replacements):
            text = self.replaced(text, old, new)
        pattern = exp.Literal.string(_NUMBER)
        is_number: Node = exp.RegexpLike(this=text, expression=pattern)
        if self.dialect == "mysql":  # MariaDB has no REGEXP_LIKE
            is_number = exp.Anonymous(this="REGEXP_INSTR", expressions=[text, pattern]) > 0
        elif self.dialect in dialects.NO_REGEX:
            is_number = exp.and_(
                _stripped(text, "0123456789.eE+-").eq(""), _stripped(text, ".eE+-").neq("")
            )
        return exp.paren(exp.case().when(is_number, self.cast(text, "DOUBLE")))

    def is_among(self, role: Input, keys: Sequence[str]) -> Node:
        """Trimmed of spaces, with A to Z in lower case, and otherwise exactly."""
        if self.dialect in dialects.EXPONENT_TEXT:
            keys = list(dict.fromkeys([*keys, *filter(None, map(_with_exponent, keys))]))
        text = self.trimmed(role)
        if (letters := letters_to_lower(keys)) is None:
            text = exp.Lower(this=text)
        for letter in letters or ():
            text = self.replaced(text, letter.upper(), letter)
        return self.exactly(text).isin(*map(self.literal, keys))

    def trimmed(self, role: Input) -> Node:
        space = exp.Literal.string(" ") if self.dialect in dialects.TRIM_MORE else None
        return exp.Trim(this=self.as_text(role), expression=space)

    def exactly(self, text: Node) -> Node:
        """Text to be compared byte by byte. MySQL and SQL Server would take é for e."""
        if self.dialect in dialects.MICROSOFT:
            return exp.Collate(this=text, expression=exp.var("Latin1_General_BIN2"))
        return self.cast(text, "BINARY") if self.dialect == "mysql" else text

    def column(self, role: Input) -> exp.Column:
        name = self.program.inputs[role]
        if self.dialect == "mysql":  # which allows no space at the end of a name
            name = name.rstrip(" ")
        # Where a quoted name can be taken for text, the table's name makes that an error.
        table = exp.to_identifier(TABLE) if self.dialect in ("sqlite", STANDARD) else None
        return exp.Column(this=exp.to_identifier(name, quoted=True), table=table)

    @property
    def text_type(self) -> str:
        if self.dialect in dialects.UNSIZED:
            return "TEXT"
        return "NVARCHAR(255)" if self.dialect == "tsql" else "VARCHAR(255)"

    def as_text(self, role: Input) -> Node:
        return self.cast(self.column(role), self.text_type)

    def cast(self, value: Node, kind: str) -> Node:
        to = exp.DataType.build(kind)
        if kind in _STANDARD_TYPES and self.dialect == STANDARD:
            to = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind=_STANDARD_TYPES[kind])
        return exp.Cast(this=value.copy(), to=to)

    def replaced(self, text: Node, old: str, new: str) -> Node:
        strings = exp.Literal.string
        return exp.Replace(this=text, expression=strings(old), replacement=strings(new))

    def number(self, value: float) -> Node:
        """DuckDB reads a long decimal inexactly, unless an exponent makes it a double."""
        text = score(value)
        is_long = self.dialect == "duckdb" and digits(value) > 15 and "e" not in text
        return _number(f"{text}e0" if is_long else text)

    def literal(self, value: Value) -> Node:
        if isinstance(value, str) and self.dialect == "tsql" and not value.isascii():
            return exp.National(this=value)
        return exp.convert(value)


def _number(text: str) -> Node:
    return exp.Literal(this=text, is_string=False)


def _is_beyond(value: Node, least: float | None = None, most: float | None = None) -> Node:
    """NULL, or out of range. NaN, and text in SQLite, sort above every number."""
    low, high = "-1e38" if least is None else str(least), str(most or "1e38")
    within = exp.Between(this=value.copy(), low=_number(low), high=_number(high))
    return exp.Or(this=value.is_(exp.null()), expression=exp.Not(this=within))


def _with_exponent(key: str) -> str | None:
    """A number as some databases write a double, in lower case: 30 is 3.0e1."""
    if not re.fullmatch(r"-?(0|[1-9][0-9]*)([.][0-9]+)?", key):
        return None
    figures, _, power = f"{Decimal(key).normalize():e}".partition("e")
    return f"{figures}{'' if '.' in figures else '.0'}e{int(power)}"


def _stripped(text: Node, characters: str) -> Node:
    return exp.Trim(this=text.copy(), expression=exp.Literal.string(characters), position="LEADING")
