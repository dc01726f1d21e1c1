"""Bring a decision file of any earlier version up to the present one, a step at a time."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
FORMAT_VERSION = 3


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


_STEPS: dict[int, Callable[[Json], None]] = {1: _from_version_1, 2: _from_version_2}


def migrate(content: Json) -> None:
    """In place. A damaged file may raise whatever indexing it raises."""
    while content["format_version"] < FORMAT_VERSION:
        _STEPS[content["format_version"]](content)
        content["format_version"] += 1
