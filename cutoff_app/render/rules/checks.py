"""What any implementation of a rule must return, and must count."""

from collections.abc import Iterator
from dataclasses import dataclass

from cutoff_app.render.rules.program import Input, Program, Value
from cutoff_app.views.section import Cell, Grid, Row, headings
from metrics_core.base import msg, msg_in
from metrics_core.choice import Action, group_key
from metrics_core.decision import Applied
from metrics_core.wording import COUNT, SCORE, Wording, sentence

_BLANK = msg("(blank)")


Given = float | str | None


@dataclass(frozen=True)
class Check:
    """A made-up row, and what each added column must hold for it."""

    given: dict[Input, Given]
    """The number that is compared as the `score`, the `group`, and what the population reads."""
    results: tuple[Value, ...]


def checks(program: Program) -> list[Check]:
    """Just below, at and above each boundary. Then a row outside the population, and no score."""
    rule = program.rule
    grades = {rank: word for word, rank in rule.score.grades}
    inside = {name: _sample(program, name, meets=True) for name, _ in program.filters}
    rows: list[tuple[int, dict[Input, Given]]] = [
        (place, {"group": None} | inside | {"score": value} | ({"group": group} if group else {}))
        for place, group in enumerate([*rule.groups, None])
        for value in (grades.get(number, number) for number in rule.check_scores(place))
    ]
    last, usual = rows[-1] if rows else (len(rule.groups), {"group": None, **inside, "score": 1.0})
    for name in (name for name in inside if name != "score"):
        rows.append((last, usual | {name: _sample(program, name, meets=False)}))
    rows += [(last, usual | {"score": value}) for value in (*rule.score.codes, None)]
    return [Check(given, _results(program, place, given)) for place, given in rows]


def _sample(program: Program, name: Input, *, meets: bool) -> Given:
    """A cell that meets the filters on an input, or does not. It is in no group of its own."""
    tests = [test for own, test in program.filters if own == name]
    numbers = [value for test in tests for value in test.numbers]
    near = [(one + other) / 2 + step for step in (0, 1, -1) for one in numbers for other in numbers]
    words = [word for test in tests for word in test.spellings]
    groups = set(map(group_key, program.rule.groups)) if name == "group" else set()
    cells: list[Given] = [*near, *words] if numbers else [*words, "other"]
    for cell in cells:
        if group_key(str(cell)) not in groups and all(one.admits(cell) for one in tests) == meets:
            return cell
    return None


def _results(program: Program, place: int, given: dict[Input, Given]) -> tuple[Value, ...]:
    value, outputs = given["score"], program.outputs.values()
    value = dict[Given, Given](program.rule.score.grades).get(value, value)
    is_inside = all(test.admits(given[name]) for name, test in program.filters)
    if is_inside and isinstance(value, float | int) and program.rule.scale.has(value):
        return tuple(each[min(place, len(each) - 1)].at(value) for each in outputs)
    return (None,) * len(outputs)


def check_cases(program: Program) -> Grid:
    """The `checks`, as a table."""
    rule = program.rule
    filtered = [name for name, _ in program.filters if name not in ("group", "score")]
    others = {name: program.inputs[name] for name in filtered}

    def cells(check: Check) -> Iterator[Cell]:
        group, value = check.given["group"], check.given["score"]
        if rule.groups:
            yield msg("any other") if group is None else _cell(group)
        yield from (_cell(check.given[name]) for name in others)
        yield msg("missing") if value is None else _cell(value)
        yield from map(_cell, check.results)

    return Grid(
        msg("Check cases"),
        headings(*filter(None, [rule.by]), *others.values(), msg("Score"), *program.outputs),
        [Row(list(cells(check))) for check in checks(program)],
    )


def control_totals(wording: Wording, applied: Applied) -> Grid:
    """The rows that it must count when it runs on the same table."""
    by_action, by_tier = applied.totals
    actions = [Action.FLAGGED, *[Action.REVIEWED] * applied.rule.has_band, Action.PASSED]
    lines = [(sentence(wording.verb_of(action)), by_action[action]) for action in actions]
    lines += [(msg("No score"), by_action[Action.NO_SCORE] - applied.outside)]
    lines += [(msg("Outside the population"), applied.outside)] * bool(applied.rule.filters)
    lines += [(msg("All rows"), len(applied.scores))]
    names = applied.rule.tier.values if applied.rule.tier else ()
    lines += [
        (msg("Tier {name}", name=name), rows) for name, rows in zip(names, by_tier, strict=True)
    ]
    return Grid(
        msg("Control totals"),
        headings(msg("Result"), msg_in("how many", "Rows")),
        [Row([name, COUNT(rows)]) for name, rows in lines],
    )


def _cell(value: Given) -> Cell:
    if value is None or value == "":
        return _BLANK
    return value if isinstance(value, str) else (COUNT if isinstance(value, int) else SCORE)(value)
