"""The rule as a Python function that needs no library."""

from collections.abc import Iterator, Sequence

from cutoff_app.render.rules.program import Program, Value, remarks
from metrics_core.decision import Filter, StepFunction
from metrics_core.intake import CLOSERS
from metrics_core.wording import score

_HEAD = '"""Call decide() once for each case."""\n\n'
_TEXT = '''\
def _text(cell):
    """Without the spaces around it. None, NaN and pandas' NA are blank."""
    try:
        return "" if cell is None or cell != cell else str(cell).strip(" ")
    except TypeError:
        return ""
'''
_KEY = '''\
def _key(cell):
    """With A to Z in lower case."""
    return "".join(c.lower() if c.isascii() else c for c in _text(cell))
'''
_NUMBER = '''\
def _number(cell, replacements={replacements!r}):
    """As it is written, so that a float32 0.7 is 0.7. NaN if it is no finite number."""
    text = str(cell).replace(" ", "")
    for old, new in replacements:
        text = text.replace(old, new)
    try:
        return float("nan" if "inf" in text.lower() else text)
    except ValueError:
        return float("nan")
'''
_ELEMENT = '''\
def _element(cell, place):
    """One number of a list, or of text such as "[0.8, 0.2]". A lone number is left as it is."""
    if isinstance(cell, str) and "[" in cell:
        cell = cell.split("[")[-1].split("]")[0].replace(",", " ").replace(";", " ").split()
    try:
        return cell if isinstance(cell, str) else cell[place]
    except (IndexError, TypeError):
        return cell
'''


def module(program: Program, words: Sequence[str]) -> str:
    """The source of `decide` and its helpers, with `words` as a comment."""
    parts = ["\n    ".join([_signature(program), *_body(program)]) + "\n", *_helpers(program)]
    # Only the first two lines can declare an encoding, so no word of a user's stands there.
    return _HEAD + remarks(words, "#") + "\n\n".join(parts)


def _signature(program: Program) -> str:
    names = [role for role in program.inputs if not (role == "other" and program.is_packed)]
    if "model" in names:
        if names[-1] != "model":  # what follows a default can only be given by name
            names.insert(names.index("model") + 1, "*")
        names[names.index("model")] = f"model={program.rule.score.model!r}"
    return f"def decide({', '.join(names)}):"


def _body(program: Program) -> Iterator[str]:
    inputs, scale = program.inputs, program.rule.scale
    blank = f"    return {dict.fromkeys(program.outputs)!r}"
    if program.filters:
        tests = (_meets(program, *pair) for pair in program.filters)
        yield from (f"if not ({' and '.join(tests)}):", blank)
    if "model" in inputs:
        yield from (f"if _key(model) not in {program.model!r}:", blank)
    if spelled := program.spelled:
        yield "cell = _key(score)"
    undecided = []
    if "score" in inputs and program.rule.score.form != "grade":
        numbers = _numbers(program)
        yield f"{', '.join(numbers)} = {', '.join(numbers.values())}"
        if scale.codes:
            undecided += [f"{name} in {_tuple(scale.codes)}" for name in numbers]
        least = "-1e38" if scale.least is None else scale.least
        undecided.append(f"not {least} <= {' - '.join(numbers)} <= {scale.most or '1e38'}")
    if "predicted" in inputs:
        yield "predicted = _text(predicted).lower()"
        undecided.append(f"predicted in {('', *program.no_answers)!r}")
    word = "if"
    for spelling, value in spelled:
        limit = f" or cell.startswith({spelling.signs!r}) and not cell.endswith({CLOSERS!r})"
        yield f"{word} cell in {spelling.words!r}{limit * bool(spelling.signs)}:"
        yield f"    score = {value!r}"
        word = "elif"
    yield from (f"{word} {' or '.join(undecided)}:" if undecided else "else:", blank)
    if "other" in inputs:
        yield "score -= other"
    if "predicted" in inputs:
        yes, no = ("score", "round(1 - score, 15)") if "score" in inputs else ("1", "0")
        yield f"score = {yes} if predicted in {program.answers!r} else {no}"
    if "group" in inputs:
        yield "group = _key(group)"
    yield from _results(program)


def _meets(program: Program, name: str, test: Filter) -> str:
    comparison = test.condition.comparison
    among = "in" if comparison == "=" else "not in"
    if not test.numbers:
        return f"_key({name}) {among} {program.keys(test)!r}"
    value = f"_number({name}, {test.replacements or ()!r})"
    if test.condition.is_ordering:
        return f"{value} {comparison} {test.numbers[0]!r}"
    return f"{value} {among} {_tuple(test.numbers)}"


def _tuple(numbers: Sequence[float]) -> str:
    return repr(tuple(int(one) if one % 1 == 0 else one for one in numbers))


def _numbers(program: Program) -> dict[str, str]:
    """How the score is read, and for logits the other one."""
    place = program.rule.score.element or 0
    cells = {"score": "score", "other": "other"}
    if program.is_packed:
        cells = {"score": f"_element(score, {place})", "other": f"_element(score, {1 - place})"}
    return {name: f"_number({cell})" for name, cell in cells.items() if name in program.inputs}


def _results(program: Program) -> Iterator[str]:
    branches = {output: program.branches(output) for output in program.outputs}
    for place, (keys, _) in enumerate(branches["action"]):
        indent = "    " if keys else ""
        if keys:
            yield f"if group in {keys!r}:"
        yield f"{indent}return {{"
        for output, each in branches.items():
            yield f"{indent}    {output!r}: {_by_steps(each[min(place, len(each) - 1)][1])},"
        yield f"{indent}}}"


def _by_steps(steps: StepFunction[Value]) -> str:
    tests = (f"{result!r} if score >= {score(edge)} else " for edge, result in steps.from_top)
    return f"{''.join(tests)}{steps.values[0]!r}"


def _helpers(program: Program) -> Iterator[str]:
    roles, tests = program.inputs.keys(), [test for _, test in program.filters]
    rule = program.rule
    has_keys = (
        program.spelled or roles & {"group", "model"} or any(test.spellings for test in tests)
    )
    if ("score" in roles and rule.score.form != "grade") or any(test.numbers for test in tests):
        yield _NUMBER.format(replacements=program.replacements)
    if program.is_packed:
        yield _ELEMENT
    if has_keys:
        yield _KEY
    if has_keys or "predicted" in roles:
        yield _TEXT
