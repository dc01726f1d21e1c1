"""The engine's own dataclasses are the format, so a change to one must not pass unnoticed."""

import json
from dataclasses import fields

import pytest

from cutoff_app.projects.project import StoredProject
from metrics_core import Decision, InputError, Study
from metrics_core.decision import Plan, View
from metrics_core.decision.file import FORMAT_VERSION, StoredRecord
from tests.support import ROOT, calibrated

SNAPSHOT = ROOT / "tests" / "metrics_core" / "decision" / "format.txt"


def keys(schema, models, path, seen):
    """A line for each key that can be stored: its path, what it holds, and any default."""
    default = f" = {json.dumps(schema['default'])}" if "default" in schema else ""
    name = schema.get("$ref", "").rpartition("/")[2]
    schema = models.get(name, schema)
    if name and seen.setdefault(name, path) != path:
        yield f"{path}: as {seen[name]}"
    elif "properties" in schema:
        for key, part in sorted(schema["properties"].items()):
            yield from keys(part, models, f"{path}.{key}", seen)
    elif choices := schema.get("anyOf") or schema.get("oneOf"):
        for one in choices:
            yield from keys(one, models, path, seen)
    elif isinstance(inner := schema.get("items") or schema.get("additionalProperties"), dict):
        yield from keys(inner, models, f"{path}[]", seen)
    else:
        yield f"{path}: {schema.get('enum') or schema.get('const') or schema['type']}"
    if default and "properties" not in schema:
        yield path + default


def stored_keys():
    lines, seen = {f"version {FORMAT_VERSION}"}, {}
    for name, model in (("decision", StoredRecord), ("project", StoredProject)):
        schema = model.model_json_schema()
        lines |= set(keys(schema, schema["$defs"], name, seen))
    return sorted(lines)


def test_the_format_is_the_one_on_record():
    """If this fails, see "A stored choice" in docs/architecture.md."""
    assert stored_keys() == SNAPSHOT.read_text("utf-8").splitlines()


def test_every_field_of_a_plan_is_stored():
    stored = json.loads(Study.from_predictions(*calibrated(0, 300)).evaluate().decision.to_bytes())
    assert {one.name for one in fields(Plan)} - set(stored["plan"]) == {"models", "trade"}
    assert {one.name for one in fields(View)} == set(stored["plan"]["view"])


@pytest.mark.parametrize(
    "place", ["plan", "plan.view", "plan.goal", "roles", "promise.drift", "data"]
)
def test_an_unknown_key_is_damage_wherever_it_stands(place):
    decision = Study.from_predictions(*calibrated(0, 300)).evaluate().decision
    content = part = json.loads(decision.to_bytes())
    for key in place.split("."):
        part = part[key]
    part["stray"] = 1
    with pytest.raises(InputError, match=f"damaged at “{place}.stray”"):
        Decision.from_bytes(json.dumps(content).encode())


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in stored_keys()), "utf-8")
