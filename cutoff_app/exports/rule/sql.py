"""The rule as one SELECT. It is built as an expression, and SQLGlot writes each dialect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlglot import exp

from cutoff_app.exports.rule import dialects
from cutoff_app.exports.rule.dialects import STANDARD, dialect_named
from cutoff_app.exports.rule.program import (
    Input,
    Program,
    Value,
    free_name,
    letters_to_lower,
    remarks,
)
from cutoff_app.words.figures import score
from metrics_core.base.decimals import digits, in_precision
from metrics_core.base.errors import quoted
from metrics_core.base.lazy import cached_property
from metrics_core.base.messages import msg
from metrics_core.decision.stairs import Stairs

TABLE = "predictions"
_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)?$"
Node = exp.Expr


def statement(program: Program, words: Sequence[str], dialect: str | None) -> str:
    sql = _Sql(program, dialect_named(dialect))
    names = {name: free_name(name, program.storage.taken) for name in program.outputs}
    columns = [f"{sql.laid_out(sql.case(name), 1)} AS {own}" for name, own in names.items()]
    star = f"{TABLE}.*" if sql.dialect in dialects.QUALIFY_STAR else "*"
    select = ",\n  ".join([f"SELECT\n  {star}", *columns]) + f"\nFROM {TABLE};\n"
    return f"{select}\n{remarks([*words, *_cautions(sql.dialect, names)], '--')}"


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

    def case(self, output: str) -> exp.Case:
        *groups, (_, rest) = self.program.branches(output)
        case = exp.case().when(self.has_no_score, exp.null())
        if "model" in self.program.inputs:
            is_own = exp.case().when(self.is_among("model", self.program.model), "1").else_("0")
            case = case.when(is_own.eq(0), exp.null())
        for keys, stairs in groups:
            case = case.when(self.is_among("group", keys), self.climb(exp.case(), stairs))
        return self.climb(case, rest)  # type: ignore[return-value]

    def climb(self, case: exp.Case, stairs: Stairs[Value]) -> Node:
        for edge, result in stairs.from_top:
            case = case.when(_at_least(self.compared, self.number(edge)), self.literal(result))
        lowest = self.literal(stairs.values[0])
        return case.else_(lowest) if case.args["ifs"] else lowest

    @cached_property
    def is_simple(self) -> bool:
        """One cutoff in standard SQL, which keeps the form that people have already deployed."""
        rule = self.program.rule
        return self.dialect == STANDARD and not (rule.groups or rule.has_band)

    @cached_property
    def has_no_score(self) -> Node:
        """NaN, and text in SQLite, sort above every number, so they are ruled out by range."""
        program = self.program
        most, low, high = program.rule.scale.most, "-1e38", "1e38"
        if most and (program.storage.has_missing_codes or not self.is_simple):
            low, high = "0", str(most)
        is_bare = program.inputs.keys().isdisjoint({"predicted", "other"}) and not self.is_text
        value = self.column("score") if is_bare else self.compared
        within = exp.Between(this=value.copy(), low=_number(low), high=_number(high))
        is_null = exp.Is(this=value.copy(), expression=exp.null())
        return exp.Or(this=is_null, expression=exp.Not(this=within))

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
        cells = self.program.storage.cells
        return cells == "percent" or (cells == "text" and not self.is_simple)

    @cached_property
    def score(self) -> Node:
        """The column's number as it is written, so that a `real` 0.7 meets the cutoff 0.7."""
        if self.is_text:
            return self.parsed()
        column = self.column("score")
        if not self.would_widen_a_real:
            return column
        written = self.cast(self.as_text("score"), "DOUBLE")
        if self.dialect != "mysql":
            return written
        # MySQL writes only six digits of a FLOAT, which will do only if they name the same one.
        is_whole = self.cast(self.as_text("score"), "FLOAT").eq(column)
        return exp.paren(exp.case().when(is_whole, written).else_(column))

    @property
    def would_widen_a_real(self) -> bool:
        """Whether a `real` column's error could put a score on the wrong side."""
        if "predicted" in self.program.inputs:  # 1 − s has that error, whoever compares it
            return self.dialect == "duckdb" or self.dialect not in dialects.KEEP_REALS
        outputs = self.program.outputs.values()
        edges = [edge for each in outputs for stairs in each for edge in stairs.boundaries]
        falls_short = in_precision(edges, np.float32) < np.array(edges)
        return self.dialect not in dialects.KEEP_REALS and bool(falls_short.any())

    def parsed(self) -> Node:
        """From text such as "17%". A cast of anything else would fail, or silently give 0."""
        program = self.program
        text = self.replaced(self.as_text("score"), " ", "")
        if program.storage.decimal_comma:
            text = self.replaced(text, ",", ".")
        if program.storage.cells == "percent":
            # Moving the exponent, rather than dividing by 100, keeps 7% exactly 0.07.
            text = self.replaced(text, "%", "" if program.rule.scale.in_hundredths else "e-2")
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
        space = exp.Literal.string(" ") if self.dialect in dialects.TRIM_MORE else None
        text: Node = exp.Trim(this=self.as_text(role), expression=space)
        if (letters := letters_to_lower(keys)) is None:
            text = exp.Lower(this=text)
        for letter in letters or ():
            text = self.replaced(text, letter.upper(), letter)
        return self.exactly(text).isin(*map(self.literal, keys))

    def exactly(self, text: Node) -> Node:
        """The usual collations of these two take é for e."""
        if self.dialect in dialects.MICROSOFT:
            return exp.Collate(this=text, expression=exp.var("Latin1_General_BIN2"))
        return self.cast(text, "BINARY") if self.dialect == "mysql" else text

    def column(self, role: Input) -> exp.Column:
        name = self.program.inputs[role]
        if self.dialect == "mysql":  # which allows no space at the end of a name
            name = name.rstrip(" ")
        # Where a quoted name can be taken for text, the table's name makes that an error.
        is_risky = self.dialect == "sqlite" or (self.dialect == STANDARD and not self.is_simple)
        table = exp.to_identifier(TABLE) if is_risky else None
        return exp.Column(this=exp.to_identifier(name, quoted=True), table=table)

    def as_text(self, role: Input) -> Node:
        kind = "NVARCHAR(255)" if self.dialect == "tsql" else "VARCHAR(255)"
        return self.cast(self.column(role), "TEXT" if self.dialect in dialects.UNSIZED else kind)

    def cast(self, value: Node, kind: str) -> Node:
        to = exp.DataType.build(kind)
        if kind == "DOUBLE" and self.dialect == STANDARD:
            to = exp.DataType(this=exp.DataType.Type.USERDEFINED, kind="DOUBLE PRECISION")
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


def _at_least(value: Node, edge: Node) -> Node:
    return exp.GTE(this=value.copy(), expression=edge)


def _stripped(text: Node, characters: str) -> Node:
    return exp.Trim(this=text.copy(), expression=exp.Literal.string(characters), position="LEADING")
