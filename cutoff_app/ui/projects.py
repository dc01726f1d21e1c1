"""Where work is kept: this browser's projects, and the links that share this one."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import Any

import streamlit as st
from streamlit.components.v2 import component

from cutoff_app.projects.starting import SAMPLES
from cutoff_app.projects.store import Entry, Store
from cutoff_app.theme.markup import asset
from cutoff_app.ui import address, fields, show
from cutoff_app.ui.components import copy_button
from cutoff_app.ui.visit import Control, Visit, title_from
from metrics_core.base import msg, plural, say, spoken, together

_WORDS = {
    "rename": msg("Rename"),
    "delete": msg("Delete"),
    "name": msg("Project name"),
    "sure": msg("Delete it with its files and links? This cannot be undone."),
    "keep": msg("Keep it"),
    "erase": msg("Delete it"),
    "find": msg("Find a project"),
    "unfound": msg("No project has that in its name."),
    "none": msg("None yet. A project starts when you upload a file or change a sample."),
}


def turn_to(visit: Visit, place: str) -> None:
    """Open a sample or a project, as this tab last left it."""
    known = visit.shelf.get(place)
    if known and not known.id:
        del visit.shelf[place]  # which is all that is left to do if its link has been withdrawn
        visit.session.show(known)
    elif place in SAMPLES and not (known and visit.session.workspace.store_of(known.id)):
        visit.session.show(address.sample_head(visit, place))
    else:
        visit.shelf.pop(place, None)
        visit.session.show(address.stored(visit, known.id if known else place))


def _open(visit: Visit, project_id: Any) -> None:
    visit.session.show(address.stored(visit, str(project_id)))


def _rename(visit: Visit, asked: Any) -> None:
    session, project_id = visit.session, str(asked["id"])
    name = " ".join(asked["name"].split())[:80]
    session.browser.rename(project_id, name)
    visit.shelf |= {k: replace(h, name=name) for k, h in visit.shelf.items() if h.id == project_id}
    if project_id == session.head.id:
        session.head = replace(session.head, name=name)


def _delete(visit: Visit, project_id: Any) -> None:
    session = visit.session
    session.browser.delete(str(project_id))
    visit.shelf = {place: head for place, head in visit.shelf.items() if head.id != project_id}
    session.forget(str(project_id))
    if project_id == session.head.id:
        address.leave(visit)


def _share(visit: Visit) -> None:
    visit.session.share()


def draw(visit: Visit) -> None:
    """The list of projects, the share links, and a line on where work is kept."""
    browser, project_id = visit.session.browser, visit.session.head.id
    with st.expander(say(msg("Projects and links")), key="projects"):
        _recent(visit)
        fields.button("share", msg("Make a share link"), partial(_share, visit), width="stretch")
        show.small(
            msg(
                "It opens a copy of the project as it is now. Whoever has the link can see every "
                "row. This page’s own address opens a copy too, until the project is deleted."
            )
        )
        for share_id, made in browser.shares(project_id):
            st.code(link := f"{st.context.url or ''}?share={share_id}", None, wrap_lines=True)
            copy_button(f"copy {share_id}", msg("Copy the link"), link)
            fields.button(
                f"withdraw {share_id}",
                msg(
                    "Withdraw the link of {time:%Y-%m-%d %H:%M}", time=datetime.fromtimestamp(made)
                ),
                partial(browser.withdraw, project_id, share_id),
                type="tertiary",
            )
    _keeping(visit)


def _keeping(visit: Visit) -> None:
    workspace, project_id = visit.session.workspace, visit.session.head.id
    held = workspace.store_of(project_id) if project_id else None
    store = held or workspace.disk or workspace.memory
    where = _where_kept(store, held.days_kept(project_id) if held else store.limits.days)
    if store is workspace.memory and workspace.fault:
        show.alert("warning", together([workspace.fault, where]))
    else:
        show.small(where)
    if project_id and not visit.session.browser.has_key:
        no_cookie = msg(
            "This browser sent no cookie, so a reload empties its list of projects. Keep this "
            "page’s address, which opens a copy of your work, or allow cookies and reload."
        )
        show.alert("warning", no_cookie)


def _listed(entry: Entry) -> dict[str, object]:
    title = title_from(entry.name, entry.sample, entry.files)
    return {"id": entry.id, "title": say(title) or entry.id[:8], "at": entry.used * 1000}


def _recent(visit: Visit) -> None:
    acts = {"open": _open, "rename": _rename, "delete": _delete}
    data = {
        "controls": {
            name: fields.register("p", f"{name} project", Control(partial(act, visit)))
            for name, act in acts.items()
        },
        "words": {name: say(word) for name, word in _WORDS.items()},
        "entries": list(map(_listed, visit.session.browser.entries())),
        "turn": visit.turn,  # so that a refused rename or deletion is drawn as it stands
        "project": visit.session.head.id,
        "language": spoken().code,
    }
    mount = component(
        "cutoff_recent",
        html='<div class="co-recent">\n<input type="search" hidden><ul></ul></div>',
        js=asset("ui/window.js") + asset("ui/recent.js"),
        isolate_styles=False,
    )
    mount(key="recent", data=data)


def _where_kept(store: Store, days: float | None) -> str:
    """Where the project on the screen is kept, and for how long."""
    size = store.limits.size
    if not store.folder:
        return msg(
            "Your work is kept in this server’s memory only: until it restarts or needs the room, "
            "and for a day at most."
        )
    if not (size or days):
        return msg("Your work is saved on this computer as you go.")
    age = plural(
        "This project is deleted after {n:g} day unused.",
        "This project is deleted after {n:g} days unused.",
        days or 0,
    )
    for_good = msg("This project is kept until you delete it.")
    room = msg("All visitors share {size:g} GB.", size=(size or 0) / 1e9)
    saved = msg("Your work is saved on this server as you go.")
    return together([saved, age if days else for_good, room if size else ""])
