"""Writing and reading a decision file. Pydantic is slow to import, so it waits until then."""

import json

from metrics_core.base import InputError, msg, quoted
from metrics_core.decision.decision import Decision
from metrics_core.decision.migrations import FORMAT_VERSION, Json, migrate

MAX_DECISION_BYTES = 2_000_000


def is_decision(data: bytes) -> bool:
    """Whether a file means to be a decision, sound or not."""
    start = data[:MAX_DECISION_BYTES]
    return b'"format_version"' in start and start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"


def decision_bytes(decision: Decision) -> bytes:
    from metrics_core.decision.storing import stored_decision

    return stored_decision(decision, FORMAT_VERSION).model_dump_json(indent=2).encode() + b"\n"


def read_decision(data: bytes, file: str = "decision.json") -> Decision:
    from pydantic import ValidationError

    from metrics_core.decision import schema
    from metrics_core.decision.storing import loaded_decision

    content = _up_to_date(data, quoted(file))
    try:
        stored = schema.Decision.model_validate_json(json.dumps(content), strict=True)
        return loaded_decision(stored)
    except ValidationError as error:
        first = error.errors()[0]
        place, cause = ".".join(map(str, first["loc"])), first.get("ctx", {}).get("error")
        problem = cause.message if isinstance(cause, InputError) else first["msg"]
    except InputError as error:
        place, problem = "", error.message
    blanks = {"file": quoted(file), "problem": problem, "place": quoted(place)}
    if place:
        damage = msg("{file} is damaged at {place} ({problem}).", **blanks)
    else:
        damage = msg("{file} is damaged ({problem}).", **blanks)
    raise InputError(msg("{damage} Save the decision again, or undo the edit.", damage=damage))


def _up_to_date(data: bytes, file: str) -> Json:
    try:
        content: Json = json.loads(data[:MAX_DECISION_BYTES])
        version = content["format_version"]
        if type(version) is not int:
            raise TypeError(version)
        migrate(content)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            msg(
                "{file} is not a Cutoff decision, or it is damaged or cut short. Use the .json "
                "file that Hand over or --save wrote.",
                file=file,
            )
        ) from None
    if version > FORMAT_VERSION:
        raise InputError(
            msg(
                "{file} has format version {version}, and this Cutoff reads up to version "
                "{newest}. Upgrade Cutoff to open it.",
                file=file,
                version=version,
                newest=FORMAT_VERSION,
            )
        )
    return content
