"""What a program outside Cutoff can see of it, as plain values.

The files in `recorded/` hold what these functions returned at release 1d40bf0. They are a promise,
so they are never recorded again from later code. To check them against that commit:

    git worktree add ../released 1d40bf0
    PYTHONPATH=../released python tests/released/observe.py && git diff tests/released
"""

import contextlib
import csv
import dataclasses
import inspect
import io
import json
import runpy
import sqlite3
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import typer

import metrics_core
from cutoff_app.cli.app import app
from cutoff_app.cli.main import main

HERE = Path(__file__).parent
RECORDED = HERE / "recorded"
SCORES = HERE / "scores.csv"
CREDIT = HERE.parent.parent / "sample_data" / "credit_default.csv"
DECISIONS = {
    "plain": HERE.parent / "decisions" / "version-1-plain.json",
    "points": HERE.parent / "decisions" / "version-1-points.json",
    "full": HERE.parent / "decisions" / "version-1.json",
}


def recorded(name):
    return json.loads((RECORDED / f"{name}.json").read_text(encoding="utf-8"))


def run(*arguments):
    """What a command that must succeed prints."""
    with contextlib.redirect_stdout(io.StringIO()) as out:
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            assert not stop.code, arguments
    return out.getvalue()


def parameters(function):
    """As in a definition, with "*" before those that go by keyword only."""
    words = []
    for one in inspect.signature(function).parameters.values():
        if one.kind is one.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        word = {one.VAR_POSITIONAL: "*", one.VAR_KEYWORD: "**"}.get(one.kind, "") + one.name
        if one.default is not one.empty:
            is_literal = isinstance(one.default, str | float | int | tuple | None)
            word += f"={_rounded(one.default)!r}" if is_literal else "=..."
        words.append(word)
    return words


def python_names():
    """Each public name and member, with its parameters, or "value" if it is not called."""
    found = {}
    for name in metrics_core.__all__:
        thing = getattr(metrics_core, name)
        found[name] = parameters(thing) if callable(thing) else "value"
        if not inspect.isclass(thing):
            continue
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        members = {*dir(thing), *(field.name for field in fields)} - set(dir(Exception))
        for member in sorted(member for member in members if not member.startswith("_")):
            value = getattr(thing, member, None)
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            found[f"{name}.{member}"] = parameters(value) if is_method else "value"
    return found


def table_columns():
    """The columns of each table that a public function returns, and the keys of the metrics."""
    sweep = metrics_core.Sweep.from_predictions([1, 0, 1, 0], [0.9, 0.6, 0.4, 0.1])
    names = ("threshold_table", "roc_curve", "pr_curve", "gains_curve", "lift_curve")
    tables = {name: getattr(metrics_core, name)(sweep) for name in names}
    payoff = metrics_core.Payoff(metrics_core.Cells(9, -1, 0, 0))
    tables["threshold_table with a payoff"] = metrics_core.threshold_table(sweep, payoff=payoff)
    frame = pd.DataFrame({"y": [1, 0], "p": [0.9, 0.1], "g": ["a", "b"]})
    tables["count_by_score"] = metrics_core.count_by_score(frame, "y", "p", segments=["g"])
    return {
        name: list(table) for name, table in (tables | {"METRICS": metrics_core.METRICS}).items()
    }


def command_line():
    """Each command's arguments in order, and what each of its flags takes."""
    found = {}
    for name, command in typer.main.get_command(app).commands.items():
        arguments = [one for one in command.params if one.param_type_name == "argument"]
        found[name] = ["required" if one.required else "optional" for one in arguments]
        for one in (one for one in command.params if one not in arguments):
            takes = "switch" if one.is_flag else "values" if one.multiple else "value"
            for flag in (*one.opts, *one.secondary_opts):
                found[f"{name} {flag}"] = f"required {takes}" if one.required else takes
    return found


def write_loans(folder):
    """The files that decisions are checked on, by name: a fifth of the credit sample, altered."""
    loans = pd.read_csv(CREDIT).iloc[::5].reset_index(drop=True)
    loans["points"] = (500 - 40 * np.log(loans.boosted / (1 - loans.boosted))).round().astype(int)
    outcome = loans.default.astype("Int64")
    files = {
        "alike": loans,
        "riskier mix": loans[(loans.boosted > 0.2) | (loans.index % 3 == 0)],
        "a little riskier": loans[(loans.boosted > 0.1) | (loans.index % 4 > 0)],
        "more defaults": loans.assign(default=outcome.mask(loans.index % 7 == 0, 1)),
        "a third unknown": loans.assign(default=outcome.mask(loans.index % 3 == 0)),
        "declined unknown": loans.assign(default=outcome.mask(loans.boosted > 0.16)),
        "no outcomes": loans.drop(columns="default"),
    }
    for name, frame in files.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return {name: folder / f"{name}.csv" for name in files}


def _kinds(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _kinds(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from _kinds(item, f"{path}[]")
    elif value is not None:
        yield path, "text" if isinstance(value, str) else "number"


def json_keys(loans):
    """The path of every value that --json prints, and whether it is text or a number."""
    file, money = loans["alike"], ["--payoff", "fn=-5,tn=1"]
    models = ["--score", "logistic", "--score", "boosted"]
    commands = [
        ["evaluate", file, *money, "--segment", "education"],
        ["compare", file, *models],
        ["tiers", file, "--edges", "0.1,0.2"],
        ["recheck", DECISIONS["full"], file],
        ["recheck", DECISIONS["full"], loans["no outcomes"]],
        ["compare", loans["a third unknown"], *models],
        ["tiers", loans["a third unknown"]],
    ]
    return {
        path: kind
        for command in commands
        for path, kind in _kinds(json.loads(run(*command, "--json")), command[0])
    }


def applied(decision, folder, *flags):
    run("apply", DECISIONS[decision], SCORES, "-o", folder / "decided.csv", *flags)
    with (folder / "decided.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def exported(decision, folder, name):
    run("report", DECISIONS[decision], SCORES, "-o", folder / name)
    return folder / name


def _as_written(names, rows):
    return [list(names), *[["" if cell is None else str(cell) for cell in row] for row in rows]]


def _scores():
    return pd.read_csv(SCORES, dtype={"points": "Int64"})


def selected(decision, folder, database):
    """What rule.sql returns, written as in a CSV file."""
    sql = exported(decision, folder, "rule.sql").read_text(encoding="utf-8")
    connect = {"sqlite": sqlite3.connect, "duckdb": duckdb.connect}[database]
    with contextlib.closing(connect(":memory:")) as connection:
        if database == "sqlite":
            _scores().to_sql("predictions", connection, index=False)
        else:
            connection.register("predictions", _scores())
        cursor = connection.execute(sql)
        return _as_written([column[0] for column in cursor.description], cursor.fetchall())


def decided_in_python(decision, folder, column):
    """What `decide` in rule.py returns for each score, written as in a CSV file."""
    decide = runpy.run_path(str(exported(decision, folder, "rule.py")))["decide"]
    answers = [decide(score=score) for score in _scores()[column].astype(float)]
    return _as_written(answers[0], [answer.values() for answer in answers])


def rechecked(decision, file):
    """The re-check's figures. The width of a weighted or a skewed interval is no promise."""
    result = json.loads(run("recheck", DECISIONS[decision], file, "--json"))
    figures = {key: result[key] for key in ("status", "psi", "counts")}
    for key, check in result["checks"].items():
        is_plain = "unknown" not in file.name and key != "profit"
        ends = check["actual_ci"] if is_plain else []
        figures[key] = [check["promised"], *check["promised_ci"], check["actual"], *ends]
    return figures


def _record(name, content):
    """One entry to a line, so that a change shows in a diff."""
    lines = [f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()]
    (RECORDED / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def _rounded(value):
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.10g}") if isinstance(value, float) else value


def record(folder):
    loans = write_loans(folder)
    _record("python", python_names())
    _record("columns", table_columns())
    _record("commands", command_line())
    _record("json", json_keys(loans))
    for name in DECISIONS:
        for suffix, flags in (("", []), ("-ranked", ["--ranked"])):
            rows = applied(name, folder, *flags)
            (RECORDED / f"{name}{suffix}.csv").write_text("".join(",".join(r) + "\n" for r in rows))
        figures = {
            f"{later}: {key}": _rounded(value)
            for later, file in loans.items()
            for key, value in rechecked(name, file).items()
        }
        _record(f"{name}-recheck", figures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(temporary))
