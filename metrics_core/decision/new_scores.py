"""The number that a rule compares, read from a new table and held to the decision's scale."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from metrics_core.base import Finding, InputError, listing, msg, plural, quoted
from metrics_core.choice import Members
from metrics_core.decision.storage import has_percent_signs, is_stacked, score_column
from metrics_core.intake import Column, Score, Table, code_findings, own_numbers, score_values
from metrics_core.numeric import Array, from_percent

if TYPE_CHECKING:
    from metrics_core.decision.rule import Rule


def read_new_scores(
    rule: "Rule", table: Table, renamed: str | None, percent: bool, inside: Array
) -> tuple[Array, list[Finding]]:
    """NaN where a row has none, or is not `inside`. Raises `InputError` for another scale."""
    score, scale = rule.score, rule.scale
    if renamed == score.column:
        renamed = None
    column = table.column(renamed or score_column(table, score, rule.model_column), "score")
    has_signs = has_percent_signs(column)
    to_divide = percent and scale.most == 1 and score.form == "plain" and not has_signs
    findings: list[Finding] = []
    if is_stacked(table, score, rule.model_column):
        inside = inside & ~_other_models(table.column(str(rule.model_column)), score, findings)
    as_stored = replace(scale, most=100) if to_divide else scale
    codes = as_stored.codes_in(own_numbers(score, column)[inside])
    score = replace(score, codes=(*score.codes, *codes))
    scores = _compared(replace(score, form="plain") if scale.most == 100 else score, column, table)
    if to_divide:
        scores = from_percent(scores)
    elif has_signs and scale.in_hundredths:
        scores = (scores * 100).round(13)
    scores = np.where(inside, scores, np.nan)
    findings += code_findings(score, column, inside, later=True)
    findings += scale.check(scores, column.name, is_told=percent or has_signs)
    if scale.least:
        scores[scores < scale.least] = np.nan
    if missing := int(np.isnan(scores[inside]).sum()):
        message = msg("Rows without a readable score, left undecided: {n:,}.", n=missing)
        findings.append(Finding("rows_left_out", message))
    return scores, findings


def _compared(score: Score, column: Column, table: Table) -> Array:
    if score.form == "logits":
        element = score.element or 0
        pair = (column.element(element), column.element(1 - element))
        if score.against:
            pair = (column, table.column(score.against))
        own, other = (
            score_values(Score(one.name, codes=score.codes), {one.name: one}).values for one in pair
        )
        return own.astype(np.float64) - other
    columns = {score.predicted: table.column(score.predicted)} if score.predicted else {}
    return score_values(replace(score, column=column.name), columns | {column.name: column}).values


def _other_models(column: Column, score: Score, findings: list[Finding]) -> Array:
    is_other = Members.of(column.data).places([str(score.model)]) > 0
    names = {"column": quoted(column.name), "model": quoted(score.model)}
    if is_other.all():
        raise InputError(
            msg(
                "The decision is about the model {model}, but {column} holds {values}.",
                values=listing(column.examples),
                **names,
            )
        )
    if is_other.any():
        message = plural(
            "On {n:,} row {column} is not {model}, so it is left undecided.",
            "On {n:,} rows {column} is not {model}, so they are left undecided.",
            int(is_other.sum()),
            **names,
        )
        findings.append(Finding("models_in_rows", message, column.name))
    return is_other
