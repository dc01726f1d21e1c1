"""Errors, messages and findings. It loads no numeric library, so that `cutoff --help` is quick."""

from metrics_core.base.errors import InputError, NoCutoffError, Question, listing, quoted
from metrics_core.base.findings import FINDINGS, Finding
from metrics_core.base.lazy import cached_property
from metrics_core.base.messages import (
    ENGLISH,
    Language,
    Text,
    listed,
    msg,
    msg_in,
    plural,
    say,
    speaking,
    spoken,
    together,
)
from metrics_core.base.trades import Trade

__all__ = [
    "ENGLISH",
    "FINDINGS",
    "Finding",
    "InputError",
    "Language",
    "NoCutoffError",
    "Question",
    "Text",
    "Trade",
    "cached_property",
    "listed",
    "listing",
    "msg",
    "msg_in",
    "plural",
    "quoted",
    "say",
    "speaking",
    "spoken",
    "together",
]
