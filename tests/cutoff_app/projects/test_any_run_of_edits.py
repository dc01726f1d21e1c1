"""Any run of edits leaves alone what it did not name, is undone exactly, and is stored whole."""

import tempfile
from dataclasses import fields, is_dataclass
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from cutoff_app.projects.edits import add_files, set_column, set_field
from cutoff_app.projects.plan_edits import (
    group_by,
    name_tier,
    pin_policy,
    price_tier,
    recalibrate,
    set_cutoff,
    set_limit,
    set_money_kind,
    set_noun,
    set_term,
    set_tier_edges,
    set_today,
    set_trade,
    set_volume,
    set_wording,
    use_model,
)
from cutoff_app.projects.project import File
from cutoff_app.projects.workspace import Workspace
from metrics_core import InputError
from metrics_core.wording import TRADES
from tests.sessions import MORE_SCORES, session_on

MODELS = st.sampled_from(["score_a", "score_b"])
CUTOFFS = st.sampled_from([0.05, 0.185, 0.3, float("inf")])
SHARES = st.sampled_from([0.0, 0.1, 0.45, 3.0])
TEXTS = st.sampled_from(["", "Prime", "<b>=1", "閾値"])
KINDS = st.sampled_from(list(TRADES))
TIERS = ["plan.models.{0}.tiers*", "plan.sections", "+plan.models.{0}.*"]
FOLLOWING = "plan.models.*.policy.cutoffs.threshold"
"""Moves with the stakes, as long as the user has not moved it."""
READING = ["inputs.roles*"]


def named(edit, *arguments, touches):
    """In `touches`, {0} stands for the edit's first argument."""
    return st.tuples(st.just(edit), st.tuples(*arguments), st.just(touches))


def set_note(name, text):
    return set_field(f"plan.notes.{name}")(text)


# Each edit, with the only parts of a project that it may change. A + allows a part to be added.
EDITS = st.one_of(
    named(
        set_cutoff, MODELS, CUTOFFS, touches=["plan.models.{0}.policy*", "plan.models.{0}.follows"]
    ),
    named(use_model, MODELS, touches=["plan.model", "+plan.models.{0}.*"]),
    named(set_today, MODELS, st.none() | CUTOFFS, touches=["plan.today*", "plan.view.today_model"]),
    named(pin_policy, MODELS, TEXTS, touches=["plan.pinned"]),
    named(
        recalibrate,
        MODELS,
        st.just("isotonic"),
        touches=["plan.model", "plan.recalibrations", "+plan.models.{0} (*"],
    ),
    named(
        set_money_kind,
        st.none() | KINDS,
        touches=["plan.*money*", "plan.trade", "plan.event", "plan.view.first_term"],
    ),
    named(
        set_term,
        st.sampled_from(["credit", "campaign"]),
        st.just("margin"),
        SHARES,
        touches=["plan.money.margin", "plan.money_is_assumed", "plan.view.first_term"],
    ),
    named(set_volume, st.sampled_from([None, -5, 900]), touches=["plan.volume"]),
    named(set_field("plan.goal.aim"), st.sampled_from(["f1", "profit"]), touches=["plan.goal.aim"]),
    named(
        set_limit,
        st.sampled_from(["recall", "budget"]),
        st.just("<="),
        st.none() | SHARES,
        touches=["plan.goal.limits"],
    ),
    named(
        set_tier_edges,
        MODELS,
        st.sampled_from([(0.1, 0.3), (0.15, 0.3), (0.2,), (0.3, 0.1)]),
        touches=[*TIERS, "plan.view.tier_*"],
    ),
    named(name_tier, MODELS, st.integers(0, 3), TEXTS, touches=TIERS),
    named(price_tier, MODELS, st.integers(0, 3), SHARES, touches=TIERS),
    named(
        set_trade,
        KINDS,
        touches=["plan.*money*", "plan.trade", "plan.event", "plan.view.first_term"],
    ),
    named(
        set_wording,
        st.sampled_from(["general", "campaign"]),
        touches=["plan.trade", "plan.event", "plan.view.first_term"],
    ),
    named(set_noun, st.just("cases"), TEXTS, touches=["plan.nouns.cases"]),
    named(set_note, st.sampled_from(["title", "reasons"]), TEXTS, touches=["*.notes.{0}"]),
    named(
        set_field("plan.notes.review_date"),
        st.just(date(2027, 6, 30)),
        touches=["plan.notes.review_date"],
    ),
    named(group_by, st.just("region"), touches=["plan.view.segment", "plan.sections"]),
    named(
        set_field("plan.view.segment_figure"),
        st.just("recall"),
        touches=["plan.view.segment_figure"],
    ),
    named(
        add_files,
        st.just((File.of(MORE_SCORES),)),
        touches=["inputs.files", *READING, "roles.scores"],
    ),
    named(
        set_column,
        st.just("amount"),
        st.sampled_from(["", "balance"]),
        touches=[*READING, "roles.amount", "roles.segments", "plan.money.amount"],
    ),
    named(
        set_field("inputs.roles.segments"),
        st.just(("region",)),
        touches=[*READING, "roles.segments"],
    ),
)


def parts(value, path=""):
    """Every part of a project by its path, with each model's plan under the model's name."""
    if path == "plan.models":
        return {k: v for one in value for k, v in parts(one, f"{path}.{one.model}").items()}
    if not is_dataclass(value):
        return {path: value}
    inner = (parts(getattr(value, f.name), f"{path}.{f.name}".lstrip(".")) for f in fields(value))
    return {key: part for found in inner for key, part in found.items()}


class Editing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.session = session_on(Workspace(Path(self.folder.name)))
        self.other_server = Workspace(Path(self.folder.name))
        self.past, self.future = [self.session.project], []

    def teardown(self):
        self.folder.cleanup()

    @rule(drawn=st.lists(EDITS, min_size=1, max_size=3))
    def edit(self, drawn):
        for edit, arguments, touches in drawn:
            before = self.session.project
            self.session.take([MORE_SCORES])
            try:
                self.session.apply(edit(*arguments))
            except InputError:
                assert self.session.project == before
            old, new = parts(before), parts(self.session.project)
            for path in old.keys() | new.keys():
                if old.get(path, "absent") != new.get(path, "absent"):
                    allowed = [one.format(*arguments) for one in touches]
                    allowed += [one[1:] for one in allowed if one[0] == "+" and path not in old]
                    if old.get(path.replace("policy.cutoffs.threshold", "follows")) is True:
                        allowed += [FOLLOWING] * (edit not in (set_note, set_today, pin_policy))
                    assert any(fnmatchcase(path, one) for one in allowed), (arguments, path)
            if self.session.project != before:
                self.past, self.future = [*self.past, self.session.project], []

    @rule()
    def undo(self):
        self.session.step(-1)
        if len(self.past) > 1:
            self.future.append(self.past.pop())

    @rule()
    def redo(self):
        self.session.step(1)
        if self.future:
            self.past.append(self.future.pop())

    @invariant()
    def stands_where_its_history_says_and_is_stored_whole(self):
        assert self.session.question is None
        assert self.session.project == self.past[-1]
        assert self.other_server.head(self.session.head.id).project == self.past[-1]
        assert self.session.study.point.flagged >= 0


TestEditing = Editing.TestCase
TestEditing.settings = settings(max_examples=30, stateful_step_count=25)
