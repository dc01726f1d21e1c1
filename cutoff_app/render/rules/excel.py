"""The rule as a spreadsheet formula for each added column, as English Excel writes them."""

from collections.abc import Sequence

from xlsxwriter.utility import xl_rowcol_to_cell

from cutoff_app.render.rules.program import Branches, Input, Program, Value, letters_to_lower
from metrics_core.base import InputError, msg
from metrics_core.decision import Filter, StepFunction
from metrics_core.intake import CLOSERS, Spelling
from metrics_core.wording import score

_MOST_CHARACTERS, _MOST_LEVELS = 8192, 64
_BLANK = '""'


def _places(program: Program) -> dict[Input, str]:
    return {role: xl_rowcol_to_cell(1, place) for place, role in enumerate(program.inputs)}


def cells(program: Program) -> dict[str, str]:
    """The header of the column that each cell of row 2 stands for."""
    return {cell: program.inputs[role] for role, cell in _places(program).items()}


def formulas(program: Program) -> dict[str, str]:
    """One for each added column. Raises `InputError` if Excel could not hold them."""
    at = _places(program)
    tests, value = _compared(program, at)
    inside = [_is_among(at["model"], program.model)] if "model" in at else []
    inside += [_meets(program, at[name], test) for name, test in program.filters]

    def by_group(branches: Branches) -> str:
        *groups, (_, rest) = branches
        choices = [(_is_among(at["group"], keys), _by_steps(value, own)) for keys, own in groups]
        return _first_of(choices, _by_steps(value, rest))

    def formula(output: str) -> str:
        spelled = [
            (_is_spelled(at["score"], spelling), by_group(program.branches_at(output, number)))
            for spelling, number in program.spelled
        ]
        # A cell may hold an error, as -inf does once Excel has taken it for a formula.
        result = f"IFERROR({_first_of(spelled, _BLANK)},{_BLANK})" if spelled else _BLANK
        if program.rule.score.form != "grade":
            result = _first_of([(_all(tests), by_group(program.branches(output)))], result)
        return "=" + (_first_of([(_all(inside), result)], _BLANK) if inside else result)

    written = {output: formula(output) for output in program.outputs}
    if any(len(one) > _MOST_CHARACTERS or _levels(one) > _MOST_LEVELS for one in written.values()):
        raise InputError(
            msg(
                "This rule has too many groups for an Excel formula. Apply it to the workbook "
                "here, or use the SQL or the Python."
            )
        )
    return written


def _compared(program: Program, at: dict[Input, str]) -> tuple[list[str], str]:
    """What a row needs to be decided, and the number that is then compared."""
    tests, value = [], "1"
    if cell := at.get("score"):
        tests, value = [f"ISNUMBER({cell})"], cell
        scale = program.rule.scale
        if program.storage.cells == "percent":  # whether as text, or as a number shown in percent
            read = f"ROUND(VALUE({cell}){'*100,13' if scale.in_hundredths else ',15'})"
            value = f'IFERROR({read},"")'
            tests = [f'{cell}<>""', f"ISNUMBER({value})"]
        tests += [f"{value}>={scale.least}"] * (scale.least is not None)
        tests += [f"{value}<={scale.most}"] * bool(scale.most)
        coded = filter(None, (value, at.get("other"))) if scale.codes else ()
        tests += [f"{one}<>{code:.15g}" for one in coded for code in scale.codes]
    if other := at.get("other"):
        return [*tests, f"ISNUMBER({other})"], f"{value}-{other}"
    if predicted := at.get("predicted"):
        answer = f"LOWER(TRIM({predicted}))"
        tests += [f"NOT({_is_any(answer, ('', *program.no_answers))})"]
        otherwise = f"ROUND(1-{value},15)" if cell else "0"
        value = f"IF({_is_any(answer, program.answers)},{value},{otherwise})"
    return tests, value


def _meets(program: Program, cell: str, test: Filter) -> str:
    comparison = test.condition.comparison
    if test.condition.is_ordering:
        return f"AND(ISNUMBER({cell}),{cell}{comparison}{test.numbers[0]:.15g})"
    tests = [f"AND(ISNUMBER({cell}),{cell}={value:.15g})" for value in test.numbers]
    tests += [_is_among(cell, [key]) for key in program.keys(test)]
    return _any(tests) if comparison == "=" else f"NOT({_any(tests)})"


def _all(tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"AND({','.join(tests)})"


def _any(tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"OR({','.join(tests)})"


def _is_spelled(cell: str, spelling: Spelling) -> str:
    is_word = _is_among(cell, spelling.words)
    if not spelling.signs:
        return is_word
    has_sign = _is_any(f"LEFT(TRIM({cell}))", spelling.signs)
    return f"OR({is_word},AND({has_sign},NOT({_is_any(f'RIGHT(TRIM({cell}))', CLOSERS)})))"


def _is_any(text: str, keys: Sequence[str]) -> str:
    return _any([f"EXACT({text},{_literal(key)})" for key in keys])


def _is_among(cell: str, keys: Sequence[str]) -> str:
    """Trimmed of spaces, with A to Z in lower case, and otherwise exactly."""
    text = f"TRIM({cell})"
    if any(" " in key for key in keys):  # TRIM would close up the spaces between words too
        if len(set(map(len, keys))) > 1:
            return _any([_is_among(cell, [key]) for key in keys])
        start = f"FIND(LEFT({text}),{cell})"
        rest = f"TRIM(MID({cell},{start}+{len(keys[0])},LEN({cell})))"
        text = f"MID({cell},{start},{len(keys[0])})&{rest}"
        text = f'IFERROR({text},"")'
    if (letters := letters_to_lower(keys)) is None:
        text = f"LOWER({text})"
    for letter in letters or ():
        text = f'SUBSTITUTE({text},"{letter.upper()}","{letter}")'
    return _is_any(text, keys)


def _by_steps(value: str, steps: StepFunction[Value]) -> str:
    choices = [(f"{value}>={score(edge)}", _literal(result)) for edge, result in steps.from_top]
    return _first_of(choices, _literal(steps.values[0]))


def _first_of(choices: Sequence[tuple[str, str]], otherwise: str) -> str:
    opened = "".join(f"IF({test},{result}," for test, result in choices)
    return opened + otherwise + ")" * len(choices)


def _literal(value: Value) -> str:
    return str(value) if isinstance(value, int) else '"' + (value or "").replace('"', '""') + '"'


def _levels(formula: str) -> int:
    depth = deepest = 0
    for character in "".join(formula.split('"')[::2]):
        depth += (character == "(") - (character == ")")
        deepest = max(deepest, depth)
    return deepest
