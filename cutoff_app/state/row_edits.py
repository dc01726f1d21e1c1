"""Edits to which rows choose, which prove, and to what the reader was unsure of."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from cutoff_app.state.edits import InputsEdit, Reader, RolesEdit
from cutoff_app.state.project import File, Inputs
from metrics_core.intake import IN_HOLDOUT_FILE, Candidate, Condition, Roles

Purpose = Literal["where", "prove_on"]


@dataclass(frozen=True)
class SetCondition(RolesEdit):
    """Put `new` in the place of `old`. Without one of them, a condition is added or taken away."""

    purpose: Purpose
    old: Condition | None
    new: Condition | None

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        def is_old(one: Condition) -> bool:
            old = self.old
            return old is not None and (one.column, one.comparison) == (old.column, old.comparison)

        before = getattr(settled, self.purpose) or ()
        after = [self.new if is_old(one) else one for one in before]
        after += [] if any(map(is_old, before)) else [self.new]
        change: dict[str, Any] = {self.purpose: tuple(dict.fromkeys(filter(None, after)))}
        return replace(asked, **change)


@dataclass(frozen=True)
class UseAllRows(RolesEdit):
    wanted: bool

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        return replace(asked, all_rows=self.wanted, training=None, split=asked.split or None)


@dataclass(frozen=True)
class SetHoldoutFiles(InputsEdit):
    """A later file whose rows prove the choice. With none, the earlier one is taken away."""

    files: tuple[File, ...]

    def revised(self, old: Inputs, settled: Roles, reader: Reader) -> Inputs:
        prove_on = (IN_HOLDOUT_FILE,) if self.files else None
        return replace(old, proof=self.files, roles=replace(old.roles, prove_on=prove_on))


@dataclass(frozen=True)
class Pick(RolesEdit):
    """Settle a doubt."""

    candidate: Candidate

    def roles(self, asked: Roles, settled: Roles) -> Roles:
        return self.candidate.applied_to(asked)
