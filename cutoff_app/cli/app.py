"""From the words typed to a command's work, and the exit status for each kind of ending."""

import copy
import inspect
import shlex
import sys
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, fields
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from cutoff_app.cli.console import doing, showing_progress, use_plain_signs_where_needed, warn
from cutoff_app.cli.options import COMMANDS, Command
from metrics_core.base import (
    ENGLISH,
    InputError,
    Language,
    NoCutoffError,
    UnsureError,
    given_twice,
    listing,
    msg,
    quoted,
    speaking,
    spoken,
)

_OF_NO_COMMAND = ("--help", "--version")


def run(arguments: list[str]) -> None:
    """Run the command that these words name, by default `serve`. It ends in `SystemExit`."""
    if not arguments or (arguments[0].startswith("--") and arguments[0] not in _OF_NO_COMMAND):
        arguments = ["serve", *arguments]
    use_plain_signs_where_needed()
    with _refusing():
        app(arguments, prog_name="cutoff")


def _perform(command: type[Command], values: dict[str, Any]) -> None:
    with speaking(_language(values["language"])), _refusing(values), showing_progress():
        options = command(**values)
        with doing(msg("Starting…")):
            work = resolve_name(f"cutoff_app.cli.commands:{command.name}")
        with speaking(ENGLISH if values.get("as_json") else spoken()), doing(command.step):
            work(options)


def _language(code: str) -> Language:
    if code.replace("_", "-").lower().partition("-")[0] == ENGLISH.code:
        return ENGLISH
    from cutoff_app.text import languages

    if (found := languages.language(code)) is ENGLISH:
        raise InputError(
            msg(
                "There is no language {code}. Give --language one of {codes}.",
                code=quoted(code),
                codes=listing(languages.available()),
            )
        )
    return found


@contextmanager
def _refusing(options: Container[str] = ()) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        warn(_with_hint(error, options))
        sys.exit(3 if isinstance(error, NoCutoffError) else 2)


def _with_hint(error: InputError, options: Container[str]) -> str:
    """The message, and the flag that would settle it if that is among the command's options."""
    if isinstance(error, UnsureError):
        return error.in_terms_of(_as_flags)
    if not error.asks or error.asks not in options:
        return error.message
    if error.asks == "label" and "outcomes" in options:
        return msg(
            "{problem} (Use --label, or --outcomes for a second file.)", problem=error.message
        )
    return msg("{problem} (Use {flag}.)", problem=error.message, flag=_as_flags({error.asks: True}))


def _as_flags(options: Mapping[str, Any]) -> str:
    """Keywords as they would be typed in a shell."""
    words = []
    for name, value in options.items():
        flag = "--" + ("segment" if name == "segments" else name.replace("_", "-"))
        for one in value if isinstance(value, tuple) else [value]:
            words += [flag] if one is True else [flag, str(one)]
    return shlex.join(words)


class _OneValueEach(TyperCommand):
    """Refuses two values for an option that takes one, of which Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        params = [copy.copy(one) for one in self.get_params(ctx)]
        single = [p for p in params if isinstance(p, TyperOption) and not (p.multiple or p.is_flag)]
        for option in single:
            option.multiple = True
        collecting = TyperCommand(self.name, params=params, add_help_option=False)
        typed = list(args)
        rest = super().parse_args(ctx, args)
        given = collecting.make_parser(ctx).parse_args(typed)[0]
        for option in single:
            values = list(dict.fromkeys(given.get(option.name or "", ())))
            if len(values) > 1:
                raise given_twice(option.opts[0], *values[:2])
        return rest


def _as_function(command: type[Command]) -> Callable[..., None]:
    """Typer reads options from a function's signature. The command's own come first in the help."""

    def function(**values: Any) -> None:
        _perform(command, values)

    own = inspect.get_annotations(command)
    parameters = [
        inspect.Parameter(
            field.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if field.default is MISSING else field.default,
            annotation=field.type,
        )
        for field in sorted(fields(command), key=lambda field: field.name not in own)
    ]
    function.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    function.__annotations__ = {one.name: one.annotation for one in parameters}
    return function


app = typer.Typer(
    help="Choose where to cut a classifier’s score. With no command, open the dashboard.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"cutoff {version('cutoff-dashboard')}")
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


for one in COMMANDS:
    app.command(one.name, cls=_OneValueEach, help=one.__doc__)(_as_function(one))
