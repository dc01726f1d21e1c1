"""Something to tell a visitor once, and what is said about keeping their work."""

from dataclasses import dataclass
from typing import Literal

from metrics_core.base import msg, plural, together

Tone = Literal["info", "good", "warning", "error"]


@dataclass(frozen=True)
class Notice:
    tone: Tone
    message: str


def keeping(*, on_disk: bool, size: float | None, days: float | None) -> str:
    """Where the project on the screen is kept, and for how long."""
    if not on_disk:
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
