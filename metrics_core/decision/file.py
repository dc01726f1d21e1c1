"""The decision file, as docs/decision-file.md describes it, and its migrations.

The engine's own dataclasses are stored as they are, so a new field of one is saved with no change
here. Only a plan's rules have a stored form of their own, which is flatter. A snapshot of the
schema in the tests says when a change needs a new `FORMAT_VERSION`.
"""

import json
from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from metrics_core.analysis import TierPlan
from metrics_core.base import InputError, msg, quoted
from metrics_core.choice import Cutoffs, Pin, Policy
from metrics_core.decision.plan import ModelPlan, Plan
from metrics_core.decision.promise import Fingerprint, Promise
from metrics_core.decision.record import Record
from metrics_core.decision.storage import Storage
from metrics_core.intake import Reading, Roles

FORMAT_VERSION = 3
MAX_DECISION_BYTES = 2_000_000

Json = dict[str, Any]
_INFINITIES = {"Infinity": float("inf"), "-Infinity": float("-inf")}
_Cutoff = Annotated[
    float, BeforeValidator(lambda x: _INFINITIES.get(x, x) if isinstance(x, str) else x)
]
"""JSON has no infinity, so a cutoff beyond every score is stored as a word."""


class Stored(BaseModel):
    """A model of something on disk. Its settings reach the dataclasses inside it."""

    model_config = ConfigDict(
        extra="forbid", ser_json_inf_nan="strings", serialize_by_alias=True, defer_build=True
    )


class _GroupRule(Stored):
    value: str
    threshold: _Cutoff
    review_threshold: _Cutoff | None = None


class _Rule(Stored):
    model: str
    threshold: _Cutoff
    review_threshold: _Cutoff | None = None
    by: str | None = None
    groups: tuple[_GroupRule, ...] = ()

    @property
    def policy(self) -> Policy:
        groups = ((g.value, Cutoffs(g.threshold, g.review_threshold)) for g in self.groups)
        return Policy(Cutoffs(self.threshold, self.review_threshold), self.by, tuple(groups))


class _Pin(_Rule):
    name: str


class _ModelRule(_Rule):
    tiers: TierPlan | None = None
    follows: bool = False


class _Rules(_ModelRule):
    """The current model's rule, and the others beside it."""

    other_models: tuple[_ModelRule, ...] = ()
    today: _Pin | None = None
    pinned: tuple[_Pin, ...] = ()


_KEYS = {"trade": "wording"}
_CHOICES: dict[str, Any] = {
    one.name: (one.type, Field(one.default, alias=_KEYS.get(one.name)))
    for one in fields(Plan)
    if one.default is not MISSING and one.name not in _Rules.model_fields
}
"""The fields of a plan that are stored as they are."""

_RulesAndChoices: Any = create_model("_RulesAndChoices", __base__=_Rules, **_CHOICES)


class StoredPlan(_RulesAndChoices):
    """A plan as decisions and projects keep it."""


def stored_plan(plan: Plan) -> StoredPlan:
    """A plan in its stored form. `loaded_plan` turns it back."""
    models = {
        one.model: _flat(one) | {"tiers": one.tiers, "follows": one.follows} for one in plan.models
    }
    rules = models.pop(plan.model) | {
        "other_models": list(models.values()),
        "today": plan.today and _flat(plan.today) | {"name": plan.today.name},
        "pinned": [_flat(pin) | {"name": pin.name} for pin in plan.pinned],
    }
    choices = {_KEYS.get(name, name): getattr(plan, name) for name in _CHOICES}
    return StoredPlan.model_validate(rules | choices)


def _flat(rule: ModelPlan | Pin) -> Json:
    policy = rule.policy
    groups = [{"value": value, **vars(cutoffs)} for value, cutoffs in policy.groups]
    return {"model": rule.model, **vars(policy.cutoffs), "by": policy.by, "groups": groups}


def loaded_plan(stored: StoredPlan) -> Plan:
    """The plan that `stored_plan` was given."""
    rules = sorted((stored, *stored.other_models), key=lambda one: one.model)
    today = stored.today
    return Plan(
        stored.model,
        tuple(ModelPlan(one.model, one.policy, one.tiers, one.follows) for one in rules),
        today=Pin(today.name, today.model, today.policy) if today else None,
        pinned=tuple(Pin(one.name, one.model, one.policy) for one in stored.pinned),
        **{name: getattr(stored, name) for name in _CHOICES},
    )


class StoredRecord(Stored):
    format_version: int
    plan: StoredPlan
    roles: Roles
    reading: Reading
    promise: Promise
    data: Fingerprint
    storage: Storage = Storage()


def record_bytes(record: Record) -> bytes:
    """The file's contents."""
    parts = vars(record) | {"format_version": FORMAT_VERSION, "plan": stored_plan(record.plan)}
    return StoredRecord.model_validate(parts).model_dump_json(indent=2).encode() + b"\n"


def read_record(data: bytes, file: str) -> Record:
    """From a file of any version. Raises `InputError`, which names `file`, if it is damaged."""
    content = _up_to_date(data, quoted(file))
    try:
        stored = StoredRecord.model_validate_json(json.dumps(content), strict=True)
        plan = loaded_plan(stored.plan)
        return Record(
            plan, stored.roles, stored.reading, stored.promise, stored.data, stored.storage
        )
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


def is_decision(data: bytes) -> bool:
    """Whether a file means to be a decision, sound or not."""
    start = data[:MAX_DECISION_BYTES]
    return b'"format_version"' in start and start.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] == b"{"


def _up_to_date(data: bytes, file: str) -> Json:
    try:
        content: Json = json.loads(data[:MAX_DECISION_BYTES])
        version = content["format_version"]
        if type(version) is not int:
            raise TypeError(version)
        for step in range(version, FORMAT_VERSION):
            _MIGRATIONS[step](content)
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


def _from_version_1(old: Json) -> None:
    plan = old["plan"]
    moved = {"rival": "challenger"} | {k: k for k in ("dismissed", "basis", "segment", "reference")}
    plan["view"] = {new: plan.pop(key) for key, new in moved.items() if key in plan}
    # Version 1 read every row as one case, whatever a split or a model column said.
    old["roles"].update(where=[], prove_on=[], model_column="", split="", training=[])
    # A tier's action decided nothing that was exported, so it lives on as a note.
    for place, offer in enumerate((plan.get("tiers") or {}).get("offers", ())):
        offer.update(note=offer.pop("action"), id=place)


def _from_version_2(old: Json) -> None:
    # It counted codes such as −999 as scores, and so took probabilities among them for points.
    if old.get("storage", {}).pop("has_missing_codes", False):
        old["data"]["is_probability"] = True
    old["roles"] = keep_overlap(old["roles"])


def keep_overlap(roles: Json) -> Json:
    """Stored roles that lack the key `overlap` held rows out whoever's they were."""
    return {"overlap": "keep"} | roles if roles.get("prove_on") else roles


_MIGRATIONS: dict[int, Callable[[Json], None]] = {1: _from_version_1, 2: _from_version_2}


"""From each version to the next, in place. A damaged file raises whatever indexing it raises."""
