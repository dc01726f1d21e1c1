"""A project: files, how they are read, and every choice made on them. It holds no bytes."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import field_validator

from metrics_core.base import msg
from metrics_core.decision import Plan, Stored, StoredPlan, keep_overlap, loaded_plan, stored_plan
from metrics_core.intake import Reading, Roles, Source
from metrics_core.monitor import Answer


@dataclass(frozen=True)
class File:
    """An uploaded or served file, without its bytes."""

    name: str
    digest: str
    """SHA-256 of the bytes, by which they are stored and shared."""

    @classmethod
    def of(cls, source: Source) -> "File":
        return cls(source.name, hashlib.sha256(source.data).hexdigest())


@dataclass(frozen=True)
class Inputs:
    """Files, and what the user has said about how to read them."""

    files: tuple[File, ...]
    reading: Reading = Reading()
    roles: Roles = Roles()
    proof: tuple[File, ...] = ()
    """A later file whose rows are held out of every choice. The name is a key of the store."""
    proof_reading: Reading = Reading()
    """That file's own encoding and decimal mark. Its sheet is among those of `reading`."""


@dataclass(frozen=True)
class Batch:
    """Files to be run through a decision, which need no outcomes."""

    files: tuple[File, ...] = ()
    reading: Reading = Reading()
    roles: Roles = Roles()
    """Only where a column has another name than in the decision."""
    top: int | None = None
    """Flag no more than this many of the best."""
    answers: tuple[Answer, ...] = ()
    """What the user has said about how a later file goes with the others."""

    @property
    def name(self) -> str:
        return " + ".join(file.name for file in self.files)


@dataclass(frozen=True)
class Parent:
    """The project whose recent rows another was started on."""

    id: str
    when: str
    """The periods that those rows are of, in words."""


@dataclass(frozen=True)
class Branding:
    """The sender's logo, colour and slide template. `Session.brand` reads them."""

    logo: File | None = None
    colour: str = ""
    template: File | None = None


@dataclass(frozen=True)
class Project:
    """One state of a piece of work. Each edit makes another."""

    inputs: Inputs
    roles: Roles
    """As they were worked out, so that a release that guesses otherwise opens the same rows."""
    plan: Plan
    sample: str | None = None
    loaded: File | None = None
    """A saved decision whose own data is not here. It can still be applied and checked."""
    new_scores: Batch = Batch()
    later: tuple[Batch, ...] = ()
    """In the order added. Each holds further cases, or outcomes that came late."""
    parent: Parent | None = None
    brand: Branding = Branding()

    @property
    def files(self) -> set[File]:
        """All whose bytes the store must keep."""
        batches = (file for batch in (self.new_scores, *self.later) for file in batch.files)
        singles = filter(None, [self.loaded, self.brand.logo, self.brand.template])
        return {*self.inputs.files, *self.inputs.proof, *batches, *singles}


class StoredProject(Stored):
    """As docs/store.md describes it."""

    inputs: Inputs
    roles: Roles
    plan: StoredPlan
    sample: str | None
    loaded: File | None
    new_scores: Batch
    later: tuple[Batch, ...]
    parent: Parent | None = None
    brand: Branding = Branding()

    @field_validator("roles", mode="before")
    @classmethod
    def _from_store_1(cls, roles: Any) -> Any:
        return keep_overlap(roles) if isinstance(roles, dict) else roles


def project_json(project: Project) -> str:
    """The text that the store keeps. `read_project` turns it back."""
    stored = StoredProject.model_validate(vars(project) | {"plan": stored_plan(project.plan)})
    return json.dumps(stored.model_dump(mode="json"))


def read_project(text: str) -> Project:
    """Raises `ValueError` if it is damaged."""
    stored = StoredProject.model_validate(json.loads(text))
    parts: dict[str, Any] = dict(stored) | {"plan": loaded_plan(stored.plan)}
    return Project(**parts)


def names_in(text: str) -> tuple[str | None, tuple[str, ...]]:
    """Its sample and its files' names. A damaged one has none, and can still be listed."""
    try:
        stored = json.loads(text)
        return stored["sample"], tuple(file["name"] for file in stored["inputs"]["files"])
    except (ValueError, KeyError, TypeError):
        return None, ()


# The first part that differs names the change, so a cause comes before what follows from it.
_PARTS: tuple[tuple[Callable[[Project], object], str], ...] = (
    (lambda p: p.inputs.files[0], msg("opening other data")),
    (lambda p: p.inputs.files, msg("adding a file")),
    (lambda p: (p.inputs, p.roles), msg("how the data is read")),
    (lambda p: p.loaded, msg("loading a decision")),
    (lambda p: p.new_scores, msg("the new scores")),
    (lambda p: p.later, msg("the later files")),
    (lambda p: p.plan.recalibrations, msg("the recalibration")),
    (lambda p: p.plan.model, msg("the model")),
    (lambda p: (p.plan.money, p.plan.currency, p.plan.view.first_term), msg("the money")),
    (lambda p: (p.plan.trade, p.plan.event, p.plan.nouns), msg("the wording")),
    (lambda p: p.plan.goal, msg("the aim or a limit")),
    (lambda p: p.plan.volume, msg("the volume")),
    (lambda p: p.plan.review, msg("the reviews")),
    (lambda p: [one.tiers for one in p.plan.models], msg("the tiers")),
    (lambda p: p.plan.models, msg("the cutoff")),
    (lambda p: (p.plan.today, p.plan.view.today_model), msg("today’s rule")),
    (lambda p: p.plan.stress, msg("the stress")),
    (lambda p: (p.plan.pinned, p.plan.view.dismissed), msg("the options")),
    (lambda p: p.plan.notes, msg("the notes")),
    (lambda p: p.plan.view, msg("what a page shows")),
    (lambda p: p.plan.sections, msg("what is handed over")),
    (lambda p: p.brand.logo, msg("the logo")),
    (lambda p: p.brand.colour, msg("the colour")),
    (lambda p: p.brand.template, msg("the slide template")),
)


def change_between(one: Project, other: Project) -> str:
    """What differs between two states, in words, for Undo and Redo."""
    differing = (name for part, name in _PARTS if part(one) != part(other))
    return next(differing, msg("the last change"))
