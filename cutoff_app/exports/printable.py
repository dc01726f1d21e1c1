"""Users' text, without the characters that a document cannot hold or would not show."""

import re

_BREAKS = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    r"""Every kind of line break is a newline, and any other control but a tab is a space.

    >>> printable("soft\vbreak\x00end")
    'soft\nbreak end'
    """
    return _CONTROLS.sub(" ", _BREAKS.sub("\n", text))


def on_one_line(text: str) -> str:
    return re.sub("[\t\n]", " ", printable(text))
