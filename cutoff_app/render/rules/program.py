"""What every language must say: the columns that a rule reads, and those that it adds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from keyword import kwlist
from string import ascii_lowercase
from unicodedata import normalize

from metrics_core.base import cached_property, say
from metrics_core.choice import Action, group_key, spellings
from metrics_core.decision import Filter, Rule, StepFunction, Storage, free_name
from metrics_core.intake import Spelling, truth
from metrics_core.wording import Wording

Value = int | str | None
Branches = list[tuple[tuple[str, ...], StepFunction[Value]]]
Input = str
"""One of `_ROLES`, or a name made from the header of a column that only the population reads."""

_ROLES = ("score", "predicted", "other", "group", "model")
FLAGS: dict[Action, int | None] = {Action.FLAGGED: 1, Action.REVIEWED: None, Action.PASSED: 0}
_AS_NUMBER = {"true": "1", "false": "0"}


def remarks(lines: Iterable[str], mark: str) -> str:
    """As comments, which no character of a user's can end early."""
    shown = ("".join(c if c.isprintable() else " " for c in say(line)) for line in lines)
    return "".join(f"{mark} {' '.join(line.split())}\n" for line in shown)


def letters_to_lower(keys: Iterable[str]) -> list[str] | None:
    """The letters of A to Z in these keys, or None if a plain LOWER will find them.

    Most programs lower É too, which would make "Île" miss its own group and "ÎLE" find "île".
    """
    text = "".join(keys)
    if all(c.isascii() or c.lower() == c.upper() for c in text):
        return None
    return [letter for letter in ascii_lowercase if letter in text]


@dataclass(frozen=True)
class Program:
    """A rule, how its columns are stored, and the words that it writes."""

    rule: Rule
    storage: Storage
    wording: Wording

    @property
    def is_packed(self) -> bool:
        """A vector cannot be compared, so the rule reads columns that hold its elements."""
        score = self.rule.score
        return score.form == "vector" or (score.form == "logits" and not score.against)

    @property
    def spelled(self) -> list[tuple[Spelling, float]]:
        """The rule's words for scores. Code for a table without limits is spared reading text."""
        score = self.rule.score
        is_needed = score.grades or self.storage.has_ends or score.ends != (None, None)
        return self.rule.spelled if is_needed else []

    @cached_property
    def inputs(self) -> dict[Input, str]:
        """The header of each column that is read."""
        score, header = self.rule.score, self.storage.header
        own = score.columns[0]
        named: dict[Input, str | None] = {
            "score": None if score.form == "class" else own,
            "predicted": own if score.form == "class" else score.predicted,
            "other": score.against,
            "group": self.rule.by,
            "model": self.storage.model_column,
        }
        if self.is_packed:
            named["score"] = f"{own}_{score.about}"
            named["other"] = f"{own}_other" if score.form == "logits" else None
        inputs = {role: header(name) for role, name in named.items() if name}
        for condition in self.rule.filters:
            if (written := header(condition.column)) not in inputs.values():
                taken = {*inputs, *_ROLES, *kwlist, "round"}
                inputs[free_name(_identifier(written), taken)] = written
        return inputs

    @cached_property
    def filters(self) -> list[tuple[Input, Filter]]:
        """Each condition of the population, with the input that it tests."""
        inputs = {header: role for role, header in self.inputs.items()}
        stored = {one.condition: one for one in self.storage.filters}
        return [
            (inputs[self.storage.header(one.column)], stored.get(one) or Filter.of(one))
            for one in self.rule.filters
        ]

    def keys(self, test: Filter) -> tuple[str, ...]:
        """How a filter's values may be stored, once they are trimmed and in lower case."""
        is_boolean = test.condition.column in self.storage.booleans
        each = (_spelled(value, is_boolean=is_boolean) for value in test.spellings)
        return tuple(dict.fromkeys(key for keys in each for key in keys))

    @property
    def replacements(self) -> tuple[tuple[str, str], ...]:
        """What turns a score that is stored as text into a plain number."""
        comma = ((",", "."),) if self.storage.decimal_comma else ()
        # Moving the exponent, rather than dividing by 100, keeps 7% exactly 0.07.
        return (*comma, ("%", "" if self.rule.scale.in_hundredths else "e-2"))

    @cached_property
    def outputs(self) -> dict[str, tuple[StepFunction[Value], ...]]:
        """Each added column, for each of `groups` and then everyone else, or once for all."""
        rule = self.rule
        outputs: dict[str, tuple[StepFunction[Value], ...]] = {
            "flagged": tuple(one.mapped(FLAGS.__getitem__) for one in rule.actions),
            "action": tuple(one.mapped(self.wording.action) for one in rule.actions),
        }
        return outputs | ({"tier": (rule.tier.mapped(str),)} if rule.tier else {})

    def branches(self, output: str) -> Branches:
        """The spellings of each group with its steps, and last, with none, everyone else's."""
        *own, rest = self.outputs[output]
        is_boolean = self.rule.by in self.storage.booleans
        keys = (_spelled(group, is_boolean=is_boolean) for group in self.rule.groups)
        return [*zip(keys, own, strict=False), ((), rest)]

    def branches_at(self, output: str, score: float) -> Branches:
        """The `branches` for one score, less the groups that fare as everyone else does."""
        fixed = [(keys, StepFunction((), (own.at(score),))) for keys, own in self.branches(output)]
        return [(keys, own) for keys, own in fixed if not keys or own != fixed[-1][1]]

    @property
    def model(self) -> tuple[str, ...]:
        """The spellings of the model, where several are stacked in rows."""
        is_boolean = self.storage.model_column in self.storage.booleans
        return _spelled(str(self.rule.score.model), is_boolean=is_boolean)

    @property
    def answers(self) -> tuple[str, ...]:
        """How the predicted class may be stored, once it is trimmed and in lower case."""
        score, storage = self.rule.score, self.storage
        about = str(score.about)
        known = [about.lower(), about, *[f"{about}.0"] * about.lstrip("-").isdigit()]
        if (score.predicted or score.columns[0]) in storage.booleans:
            known += ["true", "1"] if truth(about) else ["false", "0"]
        return tuple(dict.fromkeys([*known, *_lowered(storage.answers)]))

    @property
    def no_answers(self) -> tuple[str, ...]:
        score = self.rule.score
        is_coded = score.form == "class" and str(score.about).lstrip("-").isdigit()
        codes = (key for code in self.rule.scale.codes for key in spellings(f"{code:.0f}"))
        return tuple(
            dict.fromkeys([*_lowered(self.storage.no_answers), *(codes if is_coded else ())])
        )


def _identifier(header: str) -> str:
    name = re.sub(r"\W+", "_", normalize("NFKC", header).lower()).strip("_")
    return name if name.isidentifier() else "column"


def _spelled(group: str, *, is_boolean: bool) -> tuple[str, ...]:
    keys = spellings(group)
    return (*keys, _AS_NUMBER[keys[0]]) if is_boolean and keys[0] in _AS_NUMBER else keys


def _lowered(cells: Iterable[str]) -> list[str]:
    """By either kind of LOWER: that of every letter, and that of A to Z alone."""
    return [one for cell in cells for one in (cell.lower(), group_key(cell))]
