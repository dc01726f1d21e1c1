"""Capitals and lists that leave a message a message."""

from collections.abc import Iterable
from functools import partial
from typing import Literal

from metrics_core.base import Language, Text, listed, msg, say


def sentence(text: str) -> Text:
    """With a capital, and the rest left alone."""
    return Text(partial(_raised, text))


def lowered(text: str) -> Text:
    """Without its capital, unless the first word is an abbreviation.

    >>> lowered("Default rate"), lowered("VIP customers")
    ('default rate', 'VIP customers')
    """
    return Text(partial(_lowered, text))


def joined(parts: Iterable[str], last: Literal["and", "or"] = "and") -> str:
    *first, final = parts
    if not first:
        return final
    if last == "or":
        return msg("{items} or {last}", items=listed(first), last=final)
    return msg("{items} and {last}", items=listed(first), last=final)


def _raised(text: str, to: Language) -> str:
    said = say(text, to)
    return said[:1].upper() + said[1:]


def _lowered(text: str, to: Language) -> str:
    said = say(text, to)
    return said if said[1:2].isupper() else said[:1].lower() + said[1:]
