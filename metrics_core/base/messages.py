"""Sentences that become text in the reader's language only when they are shown.

Write each as one whole message with named blanks, as the literal first argument of `msg`, `plural`
or `msg_in`, which is where Babel finds it. Joining, slicing or formatting the result gives plain
English, so combine messages with `together` or as blanks, and call `say` where text leaves the app.

>>> plural("{n:,} row of {file}", "{n:,} rows of {file}", 1200, file="a.csv")
'1,200 rows of a.csv'
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from gettext import NullTranslations
from typing import Any, Literal, TypeVar

Trade = Literal["general", "credit", "campaign", "retention", "fraud", "screening"]
"""The lines of business that have their own words for the cells and rates."""


T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Language:
    """A language's code, such as "ja", and its translations."""

    code: str
    catalogue: NullTranslations


ENGLISH = Language("en", NullTranslations())
_SPOKEN = ContextVar("language", default=ENGLISH)


class Text(str):
    """A message. It is a string in English, and `say` gives it in another language."""

    write: Callable[[Language], str]

    def __new__(cls, write: Callable[[Language], str]) -> "Text":
        text = super().__new__(cls, write(ENGLISH))
        text.write = write
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.write,)

    def __deepcopy__(self, _memo: object) -> "Text":
        return self


class Noun(Text):
    """A plural noun. An English message puts `one` in its place after a blank that holds 1.

    >>> [msg("{n} more {what}", n=n, what=Noun(msg("sales"), "sale")) for n in (1, 2)]
    ['1 more sale', '2 more sales']
    """

    one: str

    def __new__(cls, several: str, one: str) -> "Noun":
        noun = str.__new__(cls, several)
        noun.write, noun.one = partial(say, several), one
        return noun

    def __reduce__(self) -> tuple[Any, ...]:
        return Noun, (Text(self.write), self.one)


_COUNTED = re.compile(r"\{(\w+)(?::,)?\} (?:(?:more|fewer|later|other|held-out) )?\{(\w+)\}")


def spoken() -> Language:
    """The current language, which `speaking` sets for each thread."""
    return _SPOKEN.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Make this the current language within a `with` block."""
    token = _SPOKEN.set(language)
    try:
        yield
    finally:
        _SPOKEN.reset(token)


def say(value: T, language: Language | None = None) -> T | str:
    """A message as plain text, by default in the current language. Other values pass through."""
    if not isinstance(value, Text):
        return value
    language = language or _SPOKEN.get()
    return str(value) if language is ENGLISH else value.write(language)


def msg(template: str, /, **blanks: object) -> Text:
    """A message. Its blanks are filled as by `str.format`, and may be messages themselves."""
    return Text(partial(_single, None, template, blanks))


def msg_in(context: str, template: str, /, **blanks: object) -> Text:
    """A message whose English has other meanings elsewhere, which `context` tells apart."""
    return Text(partial(_single, context, template, blanks))


def plural(one: str, other: str, n: float, /, **blanks: object) -> Text:
    """A message whose form depends on `n`, which is also a blank unless one is given that name."""
    return Text(partial(_counted, one, other, n, {"n": n} | blanks))


def together(sentences: Iterable[str]) -> Text:
    """Whole sentences, one after another. Empty ones are left out."""
    return Text(partial(_together, tuple(filter(None, sentences))))


def listed(items: Iterable[str]) -> Text:
    """Items with a comma between them."""
    return Text(
        partial(_joined, msg_in("between items of a list", ", "), tuple(filter(None, items)))
    )


def _together(parts: tuple[str, ...], to: Language) -> str:
    # A language may put nothing between them, and a catalogue cannot hold an empty translation.
    return _joined(msg_in("two sentences", "{first} {second}", first="", second=""), parts, to)


def _joined(joint: str, parts: tuple[str, ...], to: Language) -> str:
    return say(joint, to).join(say(part, to) for part in parts)


def _single(context: str | None, template: str, blanks: Mapping[str, object], to: Language) -> str:
    catalogue = to.catalogue
    return _filled(
        catalogue.pgettext(context, template) if context else catalogue.gettext(template),
        blanks,
        to,
    )


def _counted(one: str, other: str, n: float, blanks: Mapping[str, object], to: Language) -> str:
    # Catalogues count in whole numbers, and a fraction reads as the plural.
    whole = int(n) if float(n).is_integer() else 2
    return _filled(to.catalogue.ngettext(one, other, whole), blanks, to)


def _filled(template: str, blanks: Mapping[str, object], to: Language) -> str:
    said = {name: say(value, to) for name, value in blanks.items()}
    for number, name in _COUNTED.findall(template) if to is ENGLISH else ():
        if isinstance(noun := blanks[name], Noun) and str(said[number]) == "1":
            said[name] = noun.one
    return template.format_map(said)
