"""The rule in words."""

import math
from collections.abc import Iterator

from cutoff_app.render.rules.program import Program
from metrics_core.base import listed, msg, quoted, together
from metrics_core.choice import Action
from metrics_core.decision import Plan, StepFunction
from metrics_core.intake import describe_conditions, describe_grades
from metrics_core.wording import bracketed, score, sentence, span

_LONGEST = 200


def summary(program: Program, plan: Plan, *, each_group: bool = True) -> list[str]:
    """The comparison first, then whatever else it takes to code it."""
    missing = msg("A missing score gets no decision: the row is left blank for a person to handle.")
    return [
        *_comparisons(program, each_group),
        *_conversions(program),
        *_restated(program, plan),
        *_rows(program),
        missing,
        *_no_scores(program),
    ]


def ends(program: Program) -> Iterator[str]:
    """What becomes of limits and infinities, where the rule reads them."""
    if any(spelling.signs for spelling, _ in program.spelled):
        yield msg(
            "A cell such as <5 or -inf is the lowest score, and one such as >5 or inf the highest. "
            "Where a spreadsheet has made an error of it, the row is left blank."
        )


def columns(program: Program, plan: Plan) -> Iterator[str]:
    """What the added columns hold."""
    rule, wording = program.rule, program.wording
    if rule.has_band:
        yield msg(
            "The column flagged is 1 for “{flagged}”, 0 for “{passed}”, and empty for “{review}”.",
            flagged=wording.action(Action.FLAGGED),
            passed=wording.action(Action.PASSED),
            review=wording.action(Action.REVIEWED),
        )
    else:
        yield msg(
            "The column flagged is 1 for “{action}”, and 0 otherwise.",
            action=wording.action(Action.FLAGGED),
        )
    if rule.tier and plan.tiers:
        notes = {offer.name: offer.note for offer in plan.tiers.offers}
        for low, high, name in rule.tier.spans:
            named = bracketed(name, notes[name]) if notes[name] else name
            yield msg("Tier {name}: {scores}.", name=named, scores=span(low, high))


def _compared_name(program: Program) -> str:
    inputs = program.inputs
    own = quoted(inputs.get("score") or inputs["predicted"], _LONGEST)
    if "other" not in inputs:
        return own
    return msg("{own} minus {other}", own=own, other=quoted(inputs["other"], _LONGEST))


def _comparisons(program: Program, each_group: bool) -> Iterator[str]:
    rule = program.rule
    *own, rest = (_comparison(program, steps) for steps in rule.actions)
    if not own:
        yield rest
        return
    column = quoted(program.inputs["group"], _LONGEST)
    if each_group:
        yield msg("The cutoffs differ by {column}.", column=column)
        for group, text in zip(rule.groups, own, strict=True):
            yield msg("For {group}: {rule}", group=quoted(group, _LONGEST), rule=text)
        yield msg("For everyone else, blank and new groups too: {rule}", rule=rest)
    else:
        yield msg("Blank and new groups get the rule for everyone else.")
    yield msg(
        "In {column}, spaces around a value and the capitals A to Z make no difference.",
        column=column,
    )


def _comparison(program: Program, steps: StepFunction[Action]) -> str:
    name, wording, source = _compared_name(program), program.wording, program.rule.score
    if source.form == "class" and (yes := steps.at(1)) != (no := steps.at(0)):
        return sentence(
            msg(
                "{verb} when {column} is {value}; otherwise {other}.",
                verb=wording.verb_of(yes),
                column=name,
                value=quoted(source.about),
                other=wording.verb_of(no),
            )
        )
    if source.form == "class" or not steps.boundaries:
        always = wording.verb_of(steps.at(0))
        return sentence(msg("{verb} every case, whatever its {column}.", verb=always, column=name))
    return together(
        sentence(_zone(wording.verb_of(action), name, low, high))
        for low, high, action in steps.spans[::-1]
    )


def _zone(does: str, name: str, low: float, high: float) -> str:
    if math.isinf(high):
        return msg(
            "{verb} when {column} is {edge} or more (>=).", verb=does, column=name, edge=score(low)
        )
    if math.isinf(low):
        return msg("{verb} when it is under {edge} (<).", verb=does, edge=score(high))
    return msg(
        "{verb} when it is {low} to under {high}.", verb=does, low=score(low), high=score(high)
    )


def _conversions(program: Program) -> Iterator[str]:
    source, inputs = program.rule.score, program.inputs
    if source.form == "confidence":
        yield msg(
            "First convert {column}: where {predicted} is not {value}, use 1 minus it.",
            column=_compared_name(program),
            predicted=quoted(inputs["predicted"]),
            value=quoted(source.about),
        )
    if source.form == "grade":
        yield describe_grades(source)
    for cells, value in zip(("<x, -inf", ">x, inf"), source.ends, strict=True):
        if value is not None:
            yield msg(
                "A limit or an infinity ({cells}) counts as {value}.",
                cells=cells,
                value=score(value),
            )
    if program.is_packed:
        element = source.element or 0
        places = {inputs["score"]: element + 1, inputs.get("other", ""): 2 - element}
        for name in filter(None, places):
            yield msg(
                "First unpack {column}: it is number {place} of {vector}.",
                column=quoted(name, _LONGEST),
                place=places[name],
                vector=quoted(source.columns[0]),
            )
    if program.storage.cells == "percent" and not program.rule.scale.in_hundredths:
        yield msg("A score written as 17% counts as 0.17.")


def _restated(program: Program, plan: Plan) -> Iterator[str]:
    rule = program.rule
    chosen = {x for _, one in plan.policy.rules for x in (one.threshold, one.review_threshold)}
    if {edge for steps in rule.actions for edge in steps.boundaries} <= chosen:
        return
    why = msg("the column has single precision")
    if plan.recalibration:
        why = msg("the column holds the score before recalibration")
    elif rule.score.form == "percent":
        why = msg("the column holds percentages")
    elif rule.score.form == "logits":
        why = msg("the columns hold logits")
    if plan.policy.is_one_cutoff:
        cutoff = score(plan.threshold)
        yield msg("This is the cutoff {cutoff}, restated because {why}.", cutoff=cutoff, why=why)
    else:
        yield msg("These are the policy’s cutoffs, restated because {why}.", why=why)


def _rows(program: Program) -> Iterator[str]:
    rule = program.rule
    if column := program.inputs.get("model"):
        yield msg(
            "Only rows where {column} is {model} get a decision.",
            column=quoted(column),
            model=quoted(rule.score.model),
        )
    elif rule.score.model is not None:
        yield msg("The scores must be those of the model {model}.", model=quoted(rule.score.model))
    if rule.filters:
        yield msg(
            "Only rows where {conditions} get a decision, since it was chosen on those.",
            conditions=describe_conditions(rule.filters),
        )


def _no_scores(program: Program) -> Iterator[str]:
    scale = program.rule.scale
    if scale.least:
        yield msg("A score under {least:g} counts as missing.", least=scale.least)
    if codes := program.rule.score.codes:
        yield msg(
            "A code for no score counts as missing: {codes}.", codes=listed(map(score, codes))
        )
