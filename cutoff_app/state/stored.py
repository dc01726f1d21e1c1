"""The stored form of a project, as docs/store.md describes it."""

import json

from cutoff_app.state import project as values
from metrics_core.decision import schema
from metrics_core.decision.storing import loaded, loaded_plan, stored_plan
from metrics_core.intake import Roles


class File(schema.Stored):
    name: str
    digest: str


class Files(schema.Stored):
    files: tuple[File, ...]
    reading: schema.Reading
    roles: schema.Roles


class Batch(Files):
    top: int | None = None


class Inputs(Files):
    proof: tuple[File, ...]


class Project(schema.Stored):
    inputs: Inputs
    roles: schema.Roles
    plan: schema.Plan
    sample: str | None
    loaded: File | None
    new_scores: Batch
    later: tuple[Batch, ...]


def project_json(project: values.Project) -> str:
    stored = Project.model_validate(vars(project) | {"plan": stored_plan(project.plan)})
    return json.dumps(stored.model_dump(mode="json"))


def read_project(text: str) -> values.Project:
    """Raises `ValueError` if it is damaged."""
    stored = Project.model_validate(json.loads(text))
    return values.Project(
        loaded(values.Inputs, stored.inputs),
        loaded(Roles, stored.roles),
        loaded_plan(stored.plan),
        stored.sample,
        loaded(values.File, stored.loaded) if stored.loaded else None,
        loaded(values.Batch, stored.new_scores),
        tuple(loaded(values.Batch, one) for one in stored.later),
    )


def names_in(text: str) -> tuple[str | None, tuple[str, ...]]:
    """Its sample and its files' names. A damaged one has none, and can still be listed."""
    try:
        stored = json.loads(text)
        return stored["sample"], tuple(file["name"] for file in stored["inputs"]["files"])
    except (ValueError, KeyError, TypeError):
        return None, ()
