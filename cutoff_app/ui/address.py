"""The URL: what a visit opens on, and what a reload or a copied link brings back."""

import math
import os
from pathlib import Path

import streamlit as st

from cutoff_app.projects.edits import apply
from cutoff_app.projects.plan_edits import set_cutoff, use_model
from cutoff_app.projects.project import Inputs
from cutoff_app.projects.starting import CREDIT, SAMPLES, Opening, from_files, from_sample
from cutoff_app.projects.store import Head, unstored
from cutoff_app.projects.workspace import TOKEN_VARIABLE
from cutoff_app.ui.presence import OLD_TOKEN
from cutoff_app.ui.visit import Visit
from cutoff_app.views.section import Notice
from metrics_core.base import InputError, msg, quoted, spoken, together
from metrics_core.sweep import rule_name
from metrics_core.wording import score, typed_number

_OF_A_SAMPLE = ("sample", "model", "threshold")
_USE_THE_TOKEN = msg("To reach every project, open the address that “cutoff serve” prints.")


def start(visit: Visit, asked: dict[str, str]) -> None:
    """Open what the URL asks for: a project, a share link or a sample, or else any served file."""
    problems: list[str] = []
    visit.language = visit.language or (spoken().code if "language" in asked else "")
    if OLD_TOKEN in asked and not visit.session.browser.owns_store:
        problems += [msg("This address is from an earlier run of Cutoff."), _USE_THE_TOKEN]
    for way in (_project, _shared, _sample, _served, _default):
        try:
            if head := way(visit, asked):
                visit.session.show(head)
                break
        except InputError as error:
            problems.append(error.message)
    if visit.link and visit.link["sample"] == visit.project.sample:
        try:
            _follow_link(visit, asked)
        except InputError as error:
            problems.append(error.message)
    if "waiting" in asked:
        try:
            visit.session.resume(asked["waiting"])
        except InputError as error:
            problems.append(error.message)
    if problems:
        showing = msg("What you see is {title}.", title=quoted(visit.title))
        visit.notices.append(Notice("warning", together([*problems, showing])))
    visit.is_open, visit.opened_on = True, visit.project
    visit.shelve()


def stored(visit: Visit, project_id: str) -> Head:
    """A project, or a copy of another browser's. Raises `InputError` if it is gone."""
    workspace = visit.session.workspace
    if head := visit.session.browser.open(project_id):
        if head.copy_of:
            copy = msg(
                "This project belongs to another browser, so you see a copy. What you change here "
                "becomes a project of your own."
            )
            way_in = _USE_THE_TOKEN if os.environ.get(TOKEN_VARIABLE) else ""
            visit.notices.append(Notice("info", together([copy, way_in])))
        return head
    if workspace.fault and not workspace.disk:
        raise InputError(together([msg("That project cannot be opened."), workspace.fault]))
    visit.forgotten.append(project_id)
    if workspace.disk:
        raise InputError(msg("That project has been deleted, or was not opened for too long."))
    raise InputError(
        msg(
            "That project is gone: this server keeps projects in memory only, and has restarted "
            "or needed the room. Upload the file again."
        )
    )


def _project(visit: Visit, asked: dict[str, str]) -> Head | None:
    if "project" not in asked:
        return None
    head, opening = stored(visit, asked["project"]), Opening.from_environment()
    served = _served_inputs(visit, opening) if opening else None
    old = {file.name: file for file in head.project.inputs.files}
    for file in served.files if served else ():
        if old.get(file.name, file) != file:
            changed = msg(
                "{file} has changed on the server. This project keeps the copy that it was made "
                "on; open the server’s address without a project to see the new one.",
                file=quoted(file.name),
            )
            visit.notices.append(Notice("info", changed))
    return head


def _shared(visit: Visit, asked: dict[str, str]) -> Head | None:
    if "share" not in asked:
        return None
    head = visit.session.browser.follow(asked["share"])
    copy = msg("This is a shared copy. What you change here becomes a project of your own.")
    visit.notices.append(Notice("info", copy))
    return head


def sample_head(visit: Visit, key: str) -> Head:
    """A sample as it first opens, with nothing stored."""
    return unstored(from_sample(SAMPLES[key], visit.session.workspace, visit.session.reader))


def _sample(visit: Visit, asked: dict[str, str]) -> Head | None:
    if not (key := asked.get("sample")):
        return None
    if key not in SAMPLES:
        raise InputError(msg("There is no sample {name}.", name=quoted(key)))
    visit.link = {name: asked[name] for name in _OF_A_SAMPLE if name in asked}
    return sample_head(visit, key)


def _served_inputs(visit: Visit, opening: Opening) -> Inputs | None:
    """None if a file is gone."""
    try:
        files = tuple(visit.session.workspace.local_file(Path(path)) for path in opening.paths)
    except InputError:
        return None
    return Inputs(files, opening.reading, opening.roles)


def _served(visit: Visit, _asked: dict[str, str]) -> Head | None:
    if not (opening := Opening.from_environment()):
        return None
    if not (inputs := _served_inputs(visit, opening)):
        raise InputError(msg("The file that this server was started with is gone."))
    session = visit.session
    if _held := session.reader.readable(inputs):  # or the cache would let it go, and read it again
        return unstored(from_files(inputs, session.reader, opening.plan))
    session.show(sample_head(visit, CREDIT.key))
    session.ask_about(inputs)
    return None


def _default(visit: Visit, _asked: dict[str, str]) -> Head | None:
    return None if visit.session.question else sample_head(visit, CREDIT.key)


def _follow_link(visit: Visit, asked: dict[str, str]) -> None:
    """A link's model and cutoff are part of what is being looked at, and store nothing."""
    session = visit.session
    if model := asked.get("model"):
        session.head = unstored(apply(session.project, use_model(model), session.reader))
    if text := asked.get("threshold"):
        ends = {"nobody": session.study.sweep.nobody, "everyone": session.study.sweep.everyone}
        cutoff = set_cutoff(
            session.study.plan.model, ends[text] if text in ends else typed_number(text)
        )
        session.head = unstored(apply(session.project, cutoff, session.reader))


def catch_up(visit: Visit) -> bool:
    """Whether the project on the screen is out of date. If it is gone, the visit starts afresh."""
    try:
        is_stale = visit.session.refresh()
        visit.study  # noqa: B018  (data that was let go is read again here, where a failure can be told)
    except InputError as error:
        leave(visit)
        visit.notices.append(Notice("warning", error.message))
        return False
    if visit.session.waiting_id and not visit.session.question:
        try:
            visit.session.resume(visit.session.waiting_id)
        except InputError as error:
            visit.notices.append(Notice("warning", error.message))
    return is_stale


def leave(visit: Visit) -> None:
    """Turn from a project that is gone to what a first visit sees."""
    visit.shelf.pop(visit.place, None)
    visit.controls, visit.link, visit.ids = {}, {}, set()
    visit.downloads, waiting = [], _waiting(visit)
    visit.session.clear()
    start(visit, waiting)


def _waiting(visit: Visit) -> dict[str, str]:
    return {"waiting": visit.session.waiting_id} if visit.session.waiting_id else {}


def keep_current(visit: Visit) -> None:
    """Make the address name what is on the screen."""
    head = visit.session.head
    is_as_opened = head.project == visit.opened_on and not (head.id or head.copy_of)
    wanted = (visit.link if is_as_opened else _naming(head)) | _waiting(visit)
    wanted = wanted | ({"language": visit.language} if visit.language else {})
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)


def _naming(head: Head) -> dict[str, str]:
    """A sample's model and cutoff stand beside the project, and open anywhere if that is gone."""
    if head.copy_of:
        return dict([head.copy_of])
    project, plan = head.project, head.project.plan
    names = {"project": head.id} if head.id else {}
    if project.sample:
        names["sample"] = project.sample
    if project.sample and not plan.recalibration:
        is_number = math.isfinite(plan.threshold)
        cutoff = score(plan.threshold) if is_number else rule_name(plan.threshold, "higher")
        names |= {"model": plan.model, "threshold": str(cutoff)}
    return names
