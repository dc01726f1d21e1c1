"""Errors, messages and findings. It loads no numeric library, so that `cutoff --help` is quick."""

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
