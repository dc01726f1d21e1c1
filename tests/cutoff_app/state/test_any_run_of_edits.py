"""Any run of edits leaves alone what it did not name, is undone exactly, and is stored whole."""

import tempfile
from dataclasses import fields, is_dataclass
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from cutoff_app.state import edits as files
from cutoff_app.state.keeper import Workspace
from cutoff_app.state.project import File
from metrics_core import InputError
from metrics_core.study.edits import assumptions as money
from metrics_core.study.edits import rules, tiers, view, words
from tests.desks import MORE_SCORES, session_on

MODELS = st.sampled_from(["score_a", "score_b"])
CUTOFFS = st.sampled_from([0.05, 0.185, 0.3, float("inf")])
SHARES = st.sampled_from([0.0, 0.1, 0.45, 3.0])
TEXTS = st.sampled_from(["", "Prime", "<b>=1", "閾値"])
KINDS = st.sampled_from(["credit", "campaign", "general"])
TIERS = ["plan.models.{model}.tiers*", "plan.sections", "+plan.models.{model}.*"]
READING = ["inputs.roles*"]


def named(edit, *arguments, touches):
    return st.tuples(st.builds(edit, *arguments), st.just(touches))


# Each edit, with the only parts of a project that it may change. A + allows a part to be added.
EDITS = st.one_of(
    named(rules.SetCutoff, MODELS, CUTOFFS, touches=["plan.models.{model}.policy*"]),
    named(rules.UseModel, MODELS, touches=["plan.model", "+plan.models.{model}.*"]),
    named(rules.SetToday, MODELS, st.none() | CUTOFFS, touches=["plan.today*"]),
    named(rules.PinPolicy, MODELS, TEXTS, touches=["plan.pinned"]),
    named(
        rules.Recalibrate,
        MODELS,
        st.just("isotonic"),
        touches=["plan.model", "plan.recalibrations", "+plan.models.{column} (*"],
    ),
    named(
        money.SetMoneyKind,
        st.none() | KINDS,
        touches=["plan.assumptions.*money*", "plan.speech.trade", "plan.speech.event"],
    ),
    named(
        money.SetTerm,
        st.sampled_from(["credit", "campaign"]),
        st.just("margin"),
        SHARES,
        touches=["plan.assumptions.money.margin", "plan.assumptions.money_is_assumed"],
    ),
    named(money.SetVolume, st.sampled_from([None, -5, 900]), touches=["plan.assumptions.volume"]),
    named(money.SetAim, st.sampled_from(["f1", "profit"]), touches=["plan.assumptions.goal.aim"]),
    named(
        money.SetLimit,
        st.sampled_from(["recall", "budget"]),
        st.just("<="),
        st.none() | SHARES,
        touches=["plan.assumptions.goal.limits"],
    ),
    named(
        tiers.SetTierEdges,
        MODELS,
        st.sampled_from([(0.1, 0.3), (0.15, 0.3), (0.2,), (0.3, 0.1)]),
        touches=[*TIERS, "plan.view.tier_*"],
    ),
    named(tiers.NameTier, MODELS, st.integers(0, 3), TEXTS, touches=TIERS),
    named(tiers.PriceTier, MODELS, st.integers(0, 3), SHARES, touches=TIERS),
    named(
        words.SetTrade,
        st.sampled_from(["general", "campaign"]),
        touches=["plan.speech.trade", "plan.speech.event"],
    ),
    named(words.SetNoun, st.just("cases"), TEXTS, touches=["plan.speech.nouns.cases"]),
    named(words.SetNote, st.sampled_from(["title", "reasons"]), TEXTS, touches=["*.notes.{field}"]),
    named(words.SetReviewDate, st.just(date(2027, 6, 30)), touches=["plan.notes.review_date"]),
    named(view.GroupBy, st.just("region"), touches=["plan.view.segment", "plan.sections"]),
    named(view.SetSegmentFigure, st.just("recall"), touches=["plan.view.segment_figure"]),
    named(
        files.AddFiles,
        st.just((File.of(MORE_SCORES),)),
        touches=["inputs.files", *READING, "roles.scores"],
    ),
    named(
        files.SetColumn,
        st.just("amount"),
        st.sampled_from(["", "balance"]),
        touches=[*READING, "roles.amount", "roles.segments", "plan.assumptions.money.amount"],
    ),
    named(
        files.SetSegments,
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
        for edit, touches in drawn:
            before = self.session.project
            self.session.take([MORE_SCORES])
            try:
                self.session.apply(edit)
            except InputError:
                assert self.session.project == before
            old, new = parts(before), parts(self.session.project)
            for path in old.keys() | new.keys():
                if old.get(path, "absent") != new.get(path, "absent"):
                    allowed = [one.format(**vars(edit)) for one in touches]
                    allowed += [one[1:] for one in allowed if one[0] == "+" and path not in old]
                    assert any(fnmatchcase(path, one) for one in allowed), (edit, path)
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
