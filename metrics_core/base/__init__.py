"""Errors, messages, findings and doubts. It loads no numeric library, to keep `--help` quick."""

from metrics_core.base.doubts import (
    Candidate,
    Clue,
    Doubt,
    Evidence,
    Objection,
    Subject,
    UnsureError,
    check_settled,
    doubts_in,
    no_guess,
    weigh,
)
from metrics_core.base.errors import (
    InputError,
    NoCutoffError,
    Question,
    check_choice,
    given_twice,
    listing,
    quoted,
)
from metrics_core.base.findings import Finding
from metrics_core.base.lazy import cached_property
from metrics_core.base.messages import (
    ENGLISH,
    Language,
    Noun,
    Text,
    Trade,
    listed,
    msg,
    msg_in,
    plural,
    say,
    speaking,
    spoken,
    together,
)
from metrics_core.base.saving import check_target, write_file
