"""Controls that show a value from the project, and turn what is done to them into an edit.

A `key` is stable, never shown, and names all that the control acts on, as in f"cutoff {model}".
What it does may run after later edits, so it must return an edit and hold no copy of the plan.
"""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from cutoff_app.projects.store import new_id
from cutoff_app.render.csv import csv_bytes
from cutoff_app.ui import show
from cutoff_app.ui.visit import Control, Download, Outcome, Refusal, Widget, current
from metrics_core.base import InputError, msg, say
from metrics_core.intake import Source
from metrics_core.study import Study
from metrics_core.wording import typed_number

T = TypeVar("T")
Action = Outcome | Callable[[], Outcome]
"""An edit, or a function that is called when the click is applied."""


def register(kind: str, key: str, control: Control) -> str:
    """The token that the browser knows a control by.

    `kind` is t for text, b for a button, br for one that repeats, p for a picker and u for files.
    """
    token = f"co_{kind}_{hashlib.sha256(key.encode()).hexdigest()[:12]}"
    current().controls[token] = control
    return token


def _shown(label: str, options: dict[str, Any]) -> dict[str, Any]:
    """Labels and help are Markdown to Streamlit, and placeholders are not."""
    said = {name: say(value) for name, value in options.items()}
    return said | {
        "label": show.literal(label),
        "help": show.literal(options.get("help") or "") or None,
    }


def refused(token: str, value: str) -> tuple[str, str]:
    """What a text box should hold, and why that was refused if it was."""
    refusals = current().refusals
    if (refusal := refusals.get(token)) and refusal.over == value:
        refusal.told = "in this run"
        return refusal.typed, refusal.message
    refusals.pop(token, None)
    return value, ""


def refusals_shown() -> list[Refusal]:
    """Those that have been drawn under their boxes so far in this run."""
    return [one for one in current().refusals.values() if one.told == "in this run"]


def text(
    key: str,
    label: str,
    value: str,
    act: Callable[[str], Outcome],
    *,
    area: bool = False,
    **options: Any,
) -> None:
    """A text box. If `act` or its edit is refused, it keeps what was typed and says why."""
    value = say(value)
    token = register("t", key, Control(lambda typed: act(str(typed)), value))
    shown, message = refused(token, value)
    if st.session_state.get(token) != shown:
        st.session_state[token] = shown
    current().widgets[token] = Widget(token, shown)
    box = st.text_area if area else st.text_input
    # The session state's value is sent only once. A box whose script loads late takes the default.
    box(key=token, value=shown, on_change="ignore", **_shown(label, options))
    if message:
        show.alert("error", message)


def number(
    key: str,
    label: str,
    value: float | None,
    act: Callable[[Any], Outcome],
    *,
    percent: bool = False,
    blank: str | None = None,
    **options: Any,
) -> None:
    """A text box, since a browser's number box silently drops a decimal comma.

    With `blank`, it may be left empty, which gives None and shows those words.
    """

    def typed(written: str) -> Outcome:
        if not (written := written.strip()) and blank is not None:
            return act(None)
        if not written:
            raise InputError(msg("This box needs a number."))
        if not percent and re.fullmatch(r"[1-9]\d{0,2}\.\d00", written):
            raise InputError(
                msg(
                    "Does that mean {thousands} or {units:g}? Type one of those.",
                    thousands=written.replace(".", ","),
                    units=float(written),
                )
            )
        return act(_typed_share(written) if percent else typed_number(written))

    exact = None if value is None else Decimal(str(value)) * (100 if percent else 1)
    label = msg("{label} (%)", label=label) if percent else label
    shown = "" if exact is None else f"{exact.normalize():,f}"
    shown += "%" * bool(percent and exact and 0 < exact < 1)
    text(key, label, shown, typed, placeholder=blank, **options)


def _typed_share(written: str) -> float:
    """A percentage, with or without its sign."""
    value = typed_number(written)
    if "%" in written or "％" in written:
        return value
    if 0 < value < 1:
        raise InputError(
            msg(
                "Does that mean {large:g}% or {small:g}%? Type one of those, with its sign.",
                large=value * 100,
                small=value,
            )
        )
    return float(Decimal(str(value)) / 100)


def _picker(key: str, value: object, options: object, act: Callable[[Any], Outcome]) -> str:
    """Register a picker, and give the key for its widget.

    The key is new whenever the project has changed the value, since the browser goes on sending
    the old value for a moment, which would change it back.

    The value must be the widget's own default. One put in the session state is sent only once, so
    a widget whose script loads after a second run would show its first option, and report that.
    """
    token, widgets = register("p", key, Control(act)), current().widgets
    known = widgets.get(token)
    if known is None or (known.held, known.options) != (value, options):
        known = widgets[token] = Widget(f"pick_{new_id()}", value, options)
    return known.key


def choice(
    key: str,
    label: str,
    options: Mapping[T, str] | Sequence[T],
    value: T | None,
    act: Callable[[T], Outcome],
    **more: Any,
) -> None:
    """A select box. `options` are the values, or the name of each, which is not Markdown."""
    named = options.items() if isinstance(options, Mapping) else ((o, str(o)) for o in options)
    names = {option: say(name) for option, name in named}
    own = _picker(
        key, value if value in names else None, names, lambda o: o if o is None else act(o)
    )
    more.setdefault("placeholder", msg("Choose one"))
    index = list(names).index(value) if value in names else None
    st.selectbox(
        options=list(names),
        index=index,
        format_func=names.__getitem__,
        key=own,
        **_shown(label, more),
    )


def radio(
    key: str, label: str, options: Mapping[T, str], value: T, act: Callable[[T], Outcome]
) -> None:
    """A few options side by side, with no label in sight."""
    names = {option: show.literal(name) for option, name in options.items()}
    st.radio(
        show.literal(label),
        list(names),
        list(names).index(value),
        names.__getitem__,
        _picker(key, value, names, act),
        horizontal=True,
        label_visibility="collapsed",
    )


def choices(
    key: str,
    label: str,
    options: Sequence[str],
    values: Sequence[str],
    act: Callable[[tuple[str, ...]], Outcome],
    **more: Any,
) -> None:
    """Any number of the options."""
    chosen = [value for value in values if value in options]
    own = _picker(key, chosen, list(options), lambda picked: act(tuple(picked)))
    more.setdefault("placeholder", msg("Choose any"))
    st.multiselect(
        options=options, default=chosen, key=own, select_all=False, **_shown(label, more)
    )


def checkbox(
    key: str, label: str, value: bool, act: Callable[[bool], Outcome], **more: Any
) -> None:
    """A tick box. `act` is given whether it is ticked."""
    st.checkbox(value=value, key=_picker(key, value, None, act), **_shown(label, more))


def clicked(action: Action) -> Control:
    """The control of a button."""
    return Control(lambda _: action() if callable(action) else action)


def button(key: str, label: str, action: Action, *, repeats: bool = False, **more: Any) -> None:
    """A double-click counts once, unless the button `repeats`."""
    _button(register("br" if repeats else "b", key, clicked(action)), label, more)


def _button(token: str, label: str, options: dict[str, Any]) -> None:
    current().widgets[token] = Widget(token, False)
    st.button(key=token, **_shown(label, options))


def download(key: str, label: str, build: Callable[[Study], Download], **more: Any) -> None:
    """A button for a file, which is built from the study as every earlier edit left it."""
    visit = current()
    control = Control(lambda _: build(visit.study), hands_over=True)
    _button(register("b", key, control), label, more)


def csv_download(key: str, label: str, name: str, frame: Callable[[Study], pd.DataFrame]) -> None:
    """As `download`, of a frame."""
    download(key, label, lambda study: Download(say(name), csv_bytes(frame(study))))


def uploader(
    key: str, label: str, act: Callable[[tuple[Source, ...]], Outcome], **more: Any
) -> None:
    """`act` is given the files, and the uploader is then emptied."""
    token = register("u", key, Control(act))
    own = current().widgets.setdefault(token, Widget(f"pick_{new_id()}", []))
    st.file_uploader(accept_multiple_files=True, key=own.key, **_shown(label, more))
