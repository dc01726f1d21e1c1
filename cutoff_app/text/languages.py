"""The languages on offer, one catalogue each in `locale`."""

import io
from functools import cache
from gettext import GNUTranslations
from pathlib import Path

from babel import Locale
from babel.core import get_global, parse_locale
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from metrics_core.base import ENGLISH, Language

CATALOGUES = Path(__file__).parent / "locale"


def available() -> dict[str, str]:
    """Each language's code, and its name in that language."""
    codes = ["en", *sorted(path.stem for path in CATALOGUES.glob("*.po"))]
    return {code: Locale.parse(code).get_display_name() or code for code in codes}


def language(code: str | None) -> Language:
    """The language of a tag such as "ja" or "ja-JP". Without a catalogue it is English."""
    tag = (code or "").replace("-", "_").lower()
    codes = {known.lower(): known for known in available()}
    found = codes.get(tag) or codes.get(tag.partition("_")[0], "en")
    return ENGLISH if found == "en" else _loaded(CATALOGUES / f"{found}.po")


def tag(spoken: Language) -> str:
    """With its usual country, as Office wants it: "ja-JP"."""
    parts = parse_locale(get_global("likely_subtags").get(spoken.code, spoken.code))
    return "-".join(filter(None, parts[:2]))


@cache
def _loaded(path: Path) -> Language:
    compiled = io.BytesIO()
    with path.open("rb") as stream:
        write_mo(compiled, read_po(stream, locale=path.stem))
    compiled.seek(0)
    return Language(path.stem, GNUTranslations(compiled))
