"""One browser tab: its session, the controls that it has been shown, and what it is to be told."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st

from cutoff_app.projects.edits import Edit
from cutoff_app.projects.project import Project
from cutoff_app.projects.session import Session
from cutoff_app.projects.starting import SAMPLES
from cutoff_app.projects.store import Head, new_id
from cutoff_app.views.section import Notice
from metrics_core.base import InputError, msg, quoted, together
from metrics_core.study import Study

VISIT_KEY = "cutoff_visit"


@dataclass(frozen=True)
class Download:
    """A file for the browser to save."""

    name: str
    data: bytes = field(repr=False)
    id: str = field(default_factory=new_id)


Outcome = Edit | Download | Notice | None


@dataclass(frozen=True)
class Control:
    """What a field or a button does with its value. Its key alone says what it acts on."""

    act: Callable[[Any], Outcome]
    text: str | None = None
    """For a text box, what it showed."""
    hands_over: bool = False
    """It makes a download, which is refused if the screen was out of date."""


@dataclass
class Widget:
    """A Streamlit widget that reports by itself, and the value that was last taken from it."""

    key: str
    held: object
    options: object = None


@dataclass
class Refusal:
    """Text that a box refused, and where the visitor was told so."""

    typed: str
    message: str
    over: str
    """The text that still stands."""
    told: Literal["not yet", "at the top", "in this run", "in the last run", "earlier"] = "not yet"
    """At the top of the page if its box had gone. Otherwise, when it last stood beside its box."""

    @property
    def in_full(self) -> str:
        """For a place away from its box."""
        return together([msg("{typed} was not used.", typed=quoted(self.typed)), self.message])

    def end_run(self) -> None:
        """Move `told` on, once a page has been drawn."""
        match self.told:
            case "not yet":
                self.told = "at the top"
            case "in this run":
                self.told = "in the last run"
            case "in the last run":
                self.told = "earlier"


@dataclass(eq=False)
class Visit:
    """What the server remembers of one tab between runs."""

    session: Session
    lock: threading.Lock = field(default_factory=threading.Lock)
    """A run that has been overtaken goes on for a while beside the next."""
    controls: dict[str, Control] = field(default_factory=dict)
    widgets: dict[str, Widget] = field(default_factory=dict)
    refusals: dict[str, Refusal] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    downloads: list[Download] = field(default_factory=list)
    """Until the browser says that it has them."""
    done: deque[str] = field(default_factory=lambda: deque(maxlen=500))
    """The ids of the outbox's edits that have been dealt with."""
    turn: int = 0
    """Rises with everything that is performed."""
    has_outbox: bool = False
    is_open: bool = False
    page: str = ""
    next_page: str = ""
    """Where a button leads, by the name of the page's file."""
    link: dict[str, str] = field(default_factory=dict)
    opened_on: Project | None = None
    """The URL says `link` for as long as this is only being looked at."""
    ids: set[str] = field(default_factory=set)
    """Of the projects that this tab has shown. An edit made on any other is dropped."""
    shelf: dict[str, Head] = field(default_factory=dict)
    """What this tab has had open, by the sample's key or the project's id."""
    forgotten: list[str] = field(default_factory=list)
    """Projects that are gone, for the browser to take off its own list (see window.js)."""
    added_stops: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By model, the cutoffs that the slider stops at besides its round ones."""
    adding: dict[str, tuple[str, int]] = field(default_factory=dict)
    """By form, the column that a condition is being written for, and how many there were."""
    changing: str = ""
    """The line of the card whose pickers are open."""
    pin_name: str = ""
    cell: str = ""
    """The cell of the matrix whose rows are shown."""
    nearest_first: bool = True
    language: str = ""
    """As chosen in this tab. Until it is, the browser decides."""
    export_language: str = ""
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def project(self) -> Project:
        return self.session.project

    @property
    def study(self) -> Study:
        return self.session.study

    @property
    def loaded_elsewhere(self) -> str:
        """With a decision loaded, what a page that shows the project's own data says of that."""
        if not (loaded := self.project.loaded):
            return ""
        return msg(
            "This page shows {title}, and not the saved decision {name}. That is on Hand over "
            "and Over time.",
            title=quoted(self.title),
            name=quoted(loaded.name),
        )

    @property
    def title(self) -> str:
        return title_of(self.session.head)

    @property
    def refused(self) -> str | None:
        """The control whose text was the last to be refused, of those on the screen."""
        showing = [token for token, one in self.refusals.items() if one.told != "earlier"]
        return showing[-1] if showing else None

    def perform(self, token: str, value: object, *, is_stale: bool = False) -> None:
        """Do what a control does with a value. If `is_stale`, its screen was out of date."""
        control, earlier = self.controls[token], self.project.inputs.files[0]
        self.refusals.pop(token, None)
        self.turn += 1
        try:
            if control.hands_over and is_stale:
                raise InputError(msg("Nothing was downloaded. Check the figures, and ask again."))
            self._take(control.act(value))
        except InputError as error:
            if control.text is None:
                self.notices.append(Notice("error", error.message))
            else:
                self.refusals[token] = Refusal(str(value), error.message, control.text)
        self.session.drop_uploads()
        if self.project.inputs.files[0] != earlier:
            self.controls, self.refusals, self.added_stops, self.adding = {}, {}, {}, {}
            self.changing = ""
        self.shelve()

    def _take(self, outcome: Outcome) -> None:
        if isinstance(outcome, Download):
            self.downloads.append(outcome)
        elif isinstance(outcome, Notice):
            self.notices.append(outcome)
        elif outcome is not None:
            self.session.apply(outcome)

    @property
    def place(self) -> str:
        """The key on the `shelf` of the project on the screen."""
        return self.project.sample or self.session.head.id

    @property
    def shown_id(self) -> str:
        """Of the project on the screen, or of the project or link that it is a copy of."""
        head = self.session.head
        return head.copy_of[1] if head.copy_of else head.id

    def shelve(self) -> None:
        """Remember the project on the screen, for the sidebar's list of data."""
        self.shelf[self.place] = self.session.head
        self.ids.add(self.shown_id)

    def release(self) -> None:
        """Let go of the data, and of the controls that hold it. The next run draws them again."""
        self.session.release()
        self.controls = {}


def title_of(head: Head) -> str:
    """A project's name, or else its sample's or its files'."""
    return title_from(head.name, head.project.sample, [f.name for f in head.project.inputs.files])


def title_from(name: str, sample: str | None, files: Iterable[str]) -> str:
    """As `title_of`, from the parts."""
    return name or (SAMPLES[sample].title if sample in SAMPLES else " + ".join(files))


def current() -> Visit:
    """The visit of the run that is under way."""
    visit: Visit = st.session_state[VISIT_KEY]
    return visit
