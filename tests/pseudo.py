"""A language that puts ⟦ ⟧ round every message, to show text that bypassed the catalogue."""

import re
from gettext import NullTranslations

from metrics_core.base import Language


class _Bracketing(NullTranslations):
    def gettext(self, message):
        return f"⟦{message}⟧"

    def pgettext(self, _context, message):
        return self.gettext(message)

    def ngettext(self, one, other, n):
        return self.gettext(one if n == 1 else other)


PSEUDO = Language("en", _Bracketing())


def bypassing(text):
    """The words of three letters or more that stand outside every message."""
    while (shorter := re.sub(r"⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = shorter
    return set(re.findall(r"[A-Za-z][A-Za-z_]{2,}", text))
