"""A decision's rule in words, SQL, Excel and Python. Each language has a writer of its own."""

from dataclasses import dataclass

from cutoff_app.render.rules import checks, excel, python, sentences
from cutoff_app.render.rules.checks import control_totals
from cutoff_app.render.rules.program import Program
from cutoff_app.views.section import Grid
from metrics_core.base import cached_property
from metrics_core.decision import Rule, Storage
from metrics_core.intake import Table
from metrics_core.study import Decision
from metrics_core.wording import Wording

__all__ = ["RuleText", "control_totals"]


@dataclass(frozen=True)
class RuleText:
    """One decision's rule, ready to be written in any of the languages."""

    decision: Decision
    table: Table | None = None
    """The code is written for a table like this one, or else like the decision's own data."""
    all_rows: bool = False
    """Whether it decides rows outside the decision's population too."""

    @cached_property
    def rule(self) -> Rule:
        return Rule.of(self.decision, all_rows=self.all_rows)

    @cached_property
    def wording(self) -> Wording:
        return self.decision.wording

    @cached_property
    def program(self) -> Program:
        rule, storage = self.rule, self.decision.storage
        if self.table is not None:
            storage = Storage.of(self.table, rule.score, rule.by, rule.model_column, rule.filters)
        return Program(rule, storage, self.wording)

    def summary(self, *, each_group: bool = True) -> list[str]:
        """The comparison first, then whatever else it takes to code it."""
        return sentences.summary(self.program, self.decision.plan, each_group=each_group)

    def words(self) -> list[str]:
        """The summary, and what the added columns hold."""
        columns = sentences.columns(self.program, self.decision.plan)
        return [*self.summary(), *sentences.ends(self.program), *columns]

    def sql(self, dialect: str | None = None) -> str:
        """One SELECT from a table named `predictions`. A dialect goes by SQLGlot's name."""
        from cutoff_app.render.rules import sql  # applying a rule need not load SQLGlot

        return sql.statement(self.program, self.words(), dialect)

    def check_query(self, dialect: str | None = None) -> str:
        """A SELECT that runs the rule on the check cases, and returns those that fail."""
        from cutoff_app.render.rules import sql

        return sql.check_query(self.program, dialect)

    def excel(self) -> dict[str, str]:
        """A formula for each added column, which reads the cells of `excel_cells`."""
        return excel.formulas(self.program)

    def excel_cells(self) -> dict[str, str]:
        """The column of the user's data that each cell stands for."""
        return excel.cells(self.program)

    def python(self) -> str:
        """A module with one function, `decide`."""
        return python.module(self.program, self.words())

    def check_cases(self) -> Grid:
        """Made-up rows, and what the rule must give for each."""
        return checks.check_cases(self.program)
