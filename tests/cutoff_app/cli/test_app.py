"""What every command shares: start-up, options, hints, languages and progress."""

import subprocess
import sys
import time
import tomllib
from dataclasses import fields
from typing import get_args

import pytest
import typer

from cutoff_app.cli import console
from cutoff_app.cli.app import app
from cutoff_app.cli.options import FileOptions
from cutoff_app.text import languages
from metrics_core import Study
from metrics_core.base import InputError, Question, msg
from metrics_core.intake import Source
from tests.support import INPUTS, ROOT

CLEAN = INPUTS / "clean.csv"
COMMANDS = typer.main.get_command(app).commands


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT)


def test_help_and_a_wrong_option_load_no_numeric_library():
    wrong = ["--wrong", "evalute", "evaluate", "evaluate f --threshold 1 --threshold 2"]
    lines = ["--help", "-h", *(f"{name} --help" for name in COMMANDS)]
    lines += [*wrong, *(f"{name} f --wrong" for name in COMMANDS), "serve --port 0"]
    result = python(f"""
import sys
from cutoff_app.cli.main import main
for line in {lines}:
    try:
        main(line.split())
    except SystemExit as stop:
        assert stop.code == (0 if line.endswith(("-h", "--help")) else 2), line
print("Loaded:", {{"numpy", "pandas", "pyarrow", "scipy", "sklearn"}} & set(sys.modules))
""")
    assert result.stdout.endswith("Loaded: set()\n"), result.stderr[-500:]


@pytest.mark.parametrize(
    ("module", "interrupt"),
    [
        ("typer", "stop()"),
        ("numpy", "stop()"),
        ("numpy", "Finalised()"),
        ("numpy", "stop_as_a_library_may()"),
    ],
)
def test_ctrl_c_during_start_up_prints_nothing(module, interrupt):
    result = python(f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
def stop(*_):
    signal.raise_signal(signal.SIGINT)
def stop_as_a_library_may():
    try:
        stop()
    except BaseException:
        raise RuntimeError("The extension failed to load.")
class Finalised:
    __del__ = stop
class Finder:
    def find_spec(name, *_):
        if name == {module!r}:
            {interrupt}
sys.meta_path.insert(0, Finder)
sys.argv[1:] = ["evaluate", {str(CLEAN)!r}]
runpy.run_module("cutoff_app", run_name="__main__")
""")
    assert (result.returncode, result.stdout, result.stderr) == (130, "", "")


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_for_one_value_takes_two(name, cutoff):
    params = COMMANDS[name].params
    options = [one for one in params if one.param_type_name == "option"]
    needed = ["f" for one in params if one.required and one not in options]
    needed += [word for one in options if one.required for word in (one.opts[0], "1")]
    single = [one for one in options if not (one.multiple or one.is_flag)]
    assert single
    for option in single:
        flag, alias = option.opts[0], option.opts[-1]
        first, second = option.metavar.split("|")[:2] if "|" in (option.metavar or "") else "12"
        result = cutoff(name, *needed, f"{flag}={first}", alias, second)
        assert (result.status, result.out) == (2, "")
        assert result.err.startswith(f"{flag} is given twice, as “{first}” and as “{second}”.")


@pytest.mark.parametrize("sheets", [("May", "June"), ("a.xlsx=May", "a.xlsx=June")])
def test_a_workbook_has_one_sheet(sheets, cutoff):
    result = cutoff("evaluate", CLEAN, "--sheet", sheets[0], "--sheet", sheets[1])
    assert result.err.startswith("--sheet is given twice, as “May” and as “June”.")


def test_the_same_value_twice_is_taken(cutoff):
    once = cutoff("evaluate", CLEAN, "--threshold", 0.3, "--json").json
    assert cutoff("evaluate", CLEAN, "--threshold", 0.3, "--threshold=0.3", "--json").json == once


@pytest.mark.parametrize("asks", get_args(Question))
def test_a_hint_names_a_flag_that_exists(asks, cutoff, monkeypatch):
    def refuse(*_, **__):
        raise InputError(msg("Which one?"), asks=asks)

    monkeypatch.setattr(Study, "read", refuse)
    problem, flag = cutoff("evaluate", CLEAN).err.replace(",", ".").split(".")[0].split(" (Use ")
    assert problem == "Which one?"
    assert [one.name for one in COMMANDS["evaluate"].params if flag in one.opts] == [asks]


def test_every_command_that_reads_a_file_takes_every_reading_option():
    for name in COMMANDS.keys() - {"aggregate"}:
        assert {f.name for f in fields(FileOptions)} <= {p.name for p in COMMANDS[name].params}


@pytest.fixture
def bracketed(tmp_path, monkeypatch):
    """Offer "fr", as the language of tests/pseudo.py."""
    from tests.pseudo import PSEUDO

    (tmp_path / "fr.po").touch()
    monkeypatch.setattr(languages, "CATALOGUES", tmp_path)
    monkeypatch.setattr(languages, "_loaded", lambda _: PSEUDO)
    return "--language", "fr"


def test_text_and_errors_are_in_the_language_asked_for(cutoff, bracketed):
    assert cutoff("evaluate", CLEAN, *bracketed).out.startswith("⟦")
    error = cutoff("evaluate", CLEAN, "--positive", "maybe", "--json", *bracketed).err
    assert error.startswith("⟦⟦")
    assert error.endswith("(Use --positive.)⟧\n")
    assert "⟦" not in cutoff("evaluate", CLEAN, "--language", "en-GB").out


def test_the_memo_is_in_the_language_and_what_programs_read_is_not(cutoff, bracketed, tmp_path):
    results = []
    for name, language in (("en", ()), ("fr", bracketed)):
        saved, rows = tmp_path / f"{name}.json", tmp_path / f"{name}.csv"
        cutoff("evaluate", CLEAN, "--save", saved, *language)
        cutoff("apply", saved, CLEAN, "-o", rows, *language)
        results.append((cutoff("evaluate", CLEAN, "--json", *language).json, rows.read_bytes()))
        assert "⟦" not in saved.read_text(encoding="utf-8")
    assert results[0] == results[1]
    cutoff("report", saved, CLEAN, "-o", tmp_path / "memo.html", *bracketed)
    assert "⟦" in (tmp_path / "memo.html").read_text(encoding="utf-8")


def test_an_unknown_language_is_refused_with_those_there_are(cutoff, bracketed):
    result = cutoff("evaluate", CLEAN, "--language", "tlh")
    assert result.status == 2
    assert result.err == "There is no language “tlh”. Give --language one of “en”, “fr”.\n"


@pytest.mark.parametrize(
    ("is_terminal", "quiet_seconds", "is_shown"),
    [(True, 0, True), (False, 0, False), (True, 60, False)],
)
@pytest.mark.parametrize("command", ["evaluate", "recheck"])
def test_slow_work_says_what_it_is_doing_in_a_terminal_only(
    is_terminal, quiet_seconds, is_shown, command, cutoff, monkeypatch, tmp_path
):
    Study.read(CLEAN).evaluate().decision.save(saved := tmp_path / "decision.json")

    def slowly(path, read=Source.from_path):
        time.sleep(0.5 if path == CLEAN else 0)
        return read(path)

    monkeypatch.setattr(Source, "from_path", slowly)
    monkeypatch.setattr(console, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    result = cutoff(command, *[saved] * (command == "recheck"), CLEAN, "--json")
    assert result.json["counts"]
    if is_shown:
        *lines, rubbed_out, last = result.err.split("\r")
        assert any(line.startswith("Reading “clean.csv”… ") for line in lines)
        assert (rubbed_out, last) == (" " * len(lines[-1]), "")
    else:
        assert result.err == ""


def test_the_version_is_the_packages(cutoff):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    result = cutoff("--version")
    assert (result.status, result.out) == (0, f"cutoff {project['version']}\n")
