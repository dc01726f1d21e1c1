"""Money and limits as they are typed, and the study that a command starts from."""

import re
from dataclasses import replace

from cutoff_app.words.figures import typed_number
from metrics_core.base import InputError, msg, quoted
from metrics_core.choice import Goal, Limit
from metrics_core.intake import Predictions
from metrics_core.money import CellTerms
from metrics_core.study.pace import check_period
from metrics_core.study.plan import Assumptions, Plan
from metrics_core.study.study import HARD_CUTOFF, Study, likely_speech
from metrics_core.sweep import CELLS, Cells


def first_study(predictions: Predictions, assumptions: Assumptions | None = None) -> Study:
    """The first model, in the wording that the file suggests. The cutoff is set later."""
    plan = Plan.at(next(iter(predictions.data.models)), HARD_CUTOFF)
    plan = replace(
        plan, speech=likely_speech(predictions), assumptions=assumptions or Assumptions()
    )
    study = Study(predictions, plan)
    if problem := study.problem:
        raise problem
    plan.assumptions.goal.check(study.payoff)
    for limit in plan.assumptions.goal.limits:
        check_period(study, limit)
    return study


def assumptions_of(
    fixed: str | None,
    per_amount: str | None,
    limits: list[str] | None,
    aim: str | None = None,
    *,
    safe: bool = False,
) -> Assumptions:
    goal = Goal(aim and aim.lower(), tuple(map(Limit.parse, limits or [])), safe)
    cells = _cells(fixed, "--payoff"), _cells(per_amount, "--payoff-per-amount")
    return Assumptions(CellTerms(*cells) if fixed or per_amount else None, goal=goal)


def _cells(text: str | None, flag: str) -> Cells[float]:
    values: dict[str, float] = {}
    for part in re.split(r"[,;]\s*(?=[A-Za-z])", text) if text else []:
        cell, _, value = (side.strip().lower() for side in part.partition("="))
        if cell not in CELLS or cell in values or not value:
            raise InputError(
                msg(
                    "{flag} cannot use {part}. Name each of tp, fp, fn and tn at most once, as in "
                    "tp=90,fp=-10.",
                    flag=flag,
                    part=quoted(part),
                )
            )
        values[cell] = typed_number(value)
    return Cells(*(values.get(cell, 0.0) for cell in CELLS))
