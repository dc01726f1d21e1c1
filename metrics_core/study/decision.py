"""`Decision`: a rule with the choices behind it, to save, apply to new scores and check later."""

import math
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metrics_core.base import (
    InputError,
    check_choice,
    check_settled,
    check_target,
    listing,
    msg,
    plural,
    quoted,
    together,
    write_file,
)
from metrics_core.choice import Action, Policy
from metrics_core.decision import (
    Applied,
    DriftBins,
    Fingerprint,
    Promise,
    Record,
    Rule,
    Steps,
    Storage,
    fit_steps,
    freeze_bins,
    model_cutoff,
    read_record,
    record_bytes,
    shares,
)
from metrics_core.intake import Predictions, Roles, Source, Table, class_key
from metrics_core.money import VOLUMES, estimate
from metrics_core.monitor import (
    Answer,
    Days,
    Decided,
    Gathered,
    LaterFile,
    PeriodLoads,
    Span,
    allowing_for_clusters,
    checked_answers,
    gather_files,
    later_roles,
    load_of_a_case,
)
from metrics_core.numeric import PERIODS, Array, Period
from metrics_core.study.disclosure import Disclosure, disclosure_of
from metrics_core.study.holdout import expected
from metrics_core.study.inputs import Data, ReadOptions, naming_keywords, several
from metrics_core.study.later import later_files
from metrics_core.study.recheck import RecheckResult
from metrics_core.study.result import rule_summary, summary_text
from metrics_core.study.scenario import S, Scenario
from metrics_core.study.segments import segment_column
from metrics_core.study.shortlist import exceeded
from metrics_core.study.tiers import tier_plan

_RATES = ("flagged_share", "passed_share", "precision", "recall", "specificity", "npv")


_PROMISED = (*_RATES, "false_omission_rate", "false_discovery_rate")


@dataclass(frozen=True, repr=False)
class Decision(Record):
    """A rule, the choices behind it and what it promised. It holds no row.

    >>> import pandas as pd
    >>> from metrics_core import Study
    >>> study = Study.from_predictions([1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50)
    >>> decision = study.evaluate(threshold=0.5).decision
    >>> decision.apply(pd.DataFrame({"y_score": [0.7, 0.2]}))["flagged"].tolist()
    [1, 0]
    """

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Decision":
        """Read a file that any release saved. Raises `InputError` if it is damaged."""
        source = Source.from_path(Path(path).expanduser())
        return cls.from_bytes(source.data, source.name)

    @classmethod
    def from_bytes(cls, data: bytes, name: str = "decision.json") -> "Decision":
        """As `load`, from the contents of a file. An error calls it by `name`."""
        return cls(**vars(read_record(data, name)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, whole or not at all."""
        target = Path(path).expanduser()
        check_target(target, [])
        write_file(target, self.to_bytes())

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return record_bytes(self)

    @property
    def threshold(self) -> float:
        """The cutoff for everyone, or with groups for everyone else."""
        return self.plan.threshold

    def apply(
        self, data: Data, /, *, top: int | None = None, ranked: bool = False, **options: Any
    ) -> pd.DataFrame:
        """Decide new scores, which need no outcomes.

        Args:
            data: A frame or a path.
            top: Flag no more than this many, those with the best scores.
            ranked: Put the clearest cases first, such as the likeliest buyers or the safest loans.
            **options: As for `Study.read`. `score` names a column that has been renamed, and
                `all_rows` decides rows outside the decision's population too.

        Returns:
            A pandas frame of the same rows, with `flagged` (1, 0, or missing for a review),
            `action` and, if there are tiers, `tier`. A row that is left undecided has none of them,
            and each reason for that is a warning. So is a list that is over one of the limits.
        """
        with naming_keywords():
            asked = _options(options, refused=("direction", "where", "prove_on"))
            table = asked.table(data, keep_rows=True)
            applied = self.applied_to(table, asked).top(top)
        for said in (*(one.message for one in applied.findings), *self.over_limits(table, applied)):
            warnings.warn(str(said), stacklevel=2)
        is_own = isinstance(data, pd.DataFrame) and not asked.join and asked.outcomes is None
        frame = data if is_own else table.frame().reset_index(drop=True)
        added = applied.columns(self.wording, table.columns)
        cells = (
            pd.Series(one.to_pandas(), dtype="string").replace("", None) for one in added.values()
        )
        flagged, *words = cells
        columns = [flagged.astype("Int8").array, *(one.array for one in words)]
        frame = frame.assign(**dict(zip(added, columns, strict=True)))
        return frame.iloc[self.best_first(applied)] if ranked else frame

    def applied_to(self, table: Table, asked: ReadOptions) -> Applied:
        """What the rule does to each row of a table, with the totals and any findings."""
        self.check_bands(table)
        rule, renamed = Rule.of(self, all_rows=asked.all_rows), next(iter(asked.score), None)
        applied = Applied.of(rule, table, renamed, percent=asked.percent)
        check_settled(applied.findings, yes=asked.yes)
        return applied

    def over_limits(self, table: Table, applied: Applied) -> Iterator[str]:
        """A sentence for each limit that the list is over, in all or in any of its periods."""
        totals = applied.totals[0]
        for limit, action in exceeded(self.plan.goal.limits, totals, self.payoff):
            yield plural(
                "With {n:,} row, this list is over the decision’s limit “{limit}”.",
                "With {n:,} rows, this list is over the decision’s limit “{limit}”.",
                totals[action],
                limit=self.wording.limit(limit),
            )
        for limit in self.plan.goal.limits:
            if not limit.per or limit.is_floor:
                continue
            scored, undated = applied.actions != Action.NO_SCORE, ""
            days = Days.of(self._dates_in(table), scored)
            if limit.per in days.offered:
                spans, places = days.calendar(limit.per)
            else:
                spans, places = [Span(None, table.name)], scored - 1
                undated = msg("With no dates to go by, the list is taken as one period.")
            each, rows = load_of_a_case(limit, self.plan.review, self.payoff), places >= 0
            loads = np.bincount(places[rows], each.max(axis=1)[applied.actions[rows]])
            if (found := PeriodLoads(limit, spans, loads)).broken.any():
                yield together([undated, found.note(self.wording)])

    def _dates_in(self, table: Table) -> Array:
        """NaT throughout if it has none, or if day and month cannot be told apart."""
        try:
            column = table.column(later_roles(self, table, Roles()).date or "")
            return replace(column, date_order=column.date_order or self.reading.date_order).dates
        except InputError:
            return np.full(len(table), "NaT", "datetime64[D]")

    def best_first(self, applied: Applied) -> Array:
        """The order of the rows that puts the likeliest buyers, or the safest loans, first."""
        return applied.order(flagged_first=self.wording.aims_at == Action.FLAGGED)

    def recheck(
        self,
        data: Data,
        /,
        *,
        period: Period | None = None,
        assume: Answer | Sequence[Answer] = (),
        **options: Any,
    ) -> RecheckResult:
        """Check the promise against later cases. Their outcomes may be missing.

        Args:
            data: A frame or a path.
            period: "day", "week", "month" or "quarter", to list each period too.
            assume: Answers to questions on how `outcomes` or `join` go with the data.
            **options: As for `Study.read`, to name columns that have been renamed.
        """
        check_choice("period", period, PERIODS)
        with naming_keywords():
            asked = _options(options, refused=("direction", "prove_on"))
            files = later_files(self, data, asked, checked_answers(several(assume)))
            return RecheckResult.of(self, files, period, yes=asked.yes)

    def over_time(
        self,
        own: Predictions | None,
        later: Sequence[LaterFile | tuple[Table, Roles]] = (),
        *,
        yes: bool = False,
    ) -> Gathered:
        """The dated rows that it is open on, and any later files, to be judged by period."""
        return gather_files(self, own, [LaterFile(*file) for file in later], yes=yes)

    def classifier(self, model: Any, *, all_rows: bool = False) -> Any:
        """A scikit-learn classifier that predicts at this cutoff, and leaves `model` as it is.

        Args:
            model: The fitted classifier whose `predict_proba`, or `decision_function`, gave the
                scores that the decision was made on.
            all_rows: Accept that it also decides rows outside the decision's population.

        Raises:
            InputError: For a rule that one cutoff on the model's own output cannot express.
        """
        # scikit-learn is slow to import
        from sklearn.frozen import FrozenEstimator
        from sklearn.model_selection import FixedThresholdClassifier

        self._check_one_cutoff(all_rows)
        positive, negative = _classes(model, self.roles)
        threshold, flags_high = model_cutoff(self)
        # Low scores are flagged where the score is about the other class, which the rest then get.
        return FixedThresholdClassifier(
            FrozenEstimator(model),
            threshold=threshold,
            pos_label=positive if flags_high else negative,
            response_method=self._response_method(model),
        )

    def _check_one_cutoff(self, all_rows: bool) -> None:
        policy = self.plan.policy
        if policy.groups:
            why = msg("its cutoffs differ by {column}", column=quoted(policy.by))
        elif policy.has_band:
            why = msg("it sends some cases to review")
        elif self.score.form == "class":
            why = msg("it was made on predicted classes")
        elif self.roles.population_filters and not all_rows:
            why = msg("it decides only some rows, unless you give all_rows=True")
        else:
            return
        raise InputError(
            msg(
                "A classifier has one cutoff for every row, and this decision is more than that: "
                "{why}. Use decision.apply on the scores.",
                why=why,
            )
        )

    def _response_method(self, model: Any) -> str:
        """A margin is told from points by lying on both sides of zero."""
        low, high = self.data.range or (0, 0)
        method = "predict_proba" if self.data.is_probability else "decision_function"
        if not (hasattr(model, method) and (self.data.is_probability or low < 0 < high)):
            raise InputError(
                msg(
                    "The decision’s scores cannot have come from this model’s {method}. Use "
                    "decision.apply on the scores.",
                    method=method,
                )
            )
        return method

    def __repr__(self) -> str:
        lines = {"Model": self.plan.model}
        lines |= rule_summary(self.wording, self.plan.policy) if self.score.form != "class" else {}
        lines["Made on"] = f"{self.data.file}, {self.data.rows:,} rows"
        if limits := self.plan.goal.limits:
            lines["Limits"] = ", ".join(map(str, limits))
        return summary_text("Decision", lines)


def _options(keywords: dict[str, Any], refused: Sequence[str]) -> ReadOptions:
    """`refused` are those that a decision has settled, and that would have no effect."""
    for name in refused:
        if keywords.get(name) is not None:
            raise InputError(
                msg(
                    "A decision takes no {name}=. It reads rows and scores as it was made to.",
                    name=name,
                )
            )
    return ReadOptions.of(keywords)


def _classes(model: Any, roles: Roles) -> tuple[Any, Any]:
    """The model's own labels for the positive class and the other."""
    classes = list(getattr(model, "classes_", ()))
    keys = [class_key(str(one)) for one in classes]
    if len(classes) != 2 or class_key(str(roles.positive)) not in keys:
        raise InputError(
            msg(
                "The model must be fitted to two classes, one of them {positive}. Its classes are "
                "{classes}.",
                positive=quoted(roles.positive),
                classes=listing(classes) if classes else msg("not known"),
            )
        )
    place = keys.index(class_key(str(roles.positive)))
    return classes[place], classes[1 - place]


def decide(study: Scenario) -> Decision:
    """Freeze the choices that are in force, with the figures that they promise."""
    study, predictions = completed(study), study.predictions
    plan = study.plan.narrowed_to(predictions.data.models, predictions.table.columns).frozen()
    # As they were typed: a scenario's limits per period hold on to its rows.
    limits = tuple(x for x in plan.goal.limits if x in study.goal.limits or x.is_on_ranking)
    plan = replace(
        plan, money=plan.money if study.payoff else None, goal=replace(study.goal, limits=limits)
    )
    fingerprint = study.cached(Fingerprint.of, predictions, plan.column)
    roles = predictions.roles
    read = roles.score(plan.column), plan.policy.by, roles.model_column, roles.population_filters
    storage = study.cached(Storage.of, predictions.table, *read)
    return Decision(plan, roles, study.reading, _promise(study), fingerprint, storage)


def completed(study: S) -> S:
    """With the suggested tiers and the likeliest column, where a topic was included untouched."""
    plan = study.plan
    if "tiers" in plan.sections and study.has_scores and not plan.tiers:
        plan = plan.with_tiers(plan.model, tier_plan(study))
    if "segments" in plan.sections and not plan.view.segment:
        plan = replace(plan, view=replace(plan.view, segment=segment_column(study), reference=None))
    return study if plan == study.plan else study.under(plan)


def _promise(study: Scenario) -> Promise:
    """The figures that the policy should reach, from the held-out rows if there are any."""
    plan, payoff, holdout = study.plan, study.payoff, study.holdout_data
    sweep, aim = (holdout or study.data).sweep(plan.model), study.goal.aim_given(payoff)
    keys = [aim, *(["profit"] if payoff else []), *VOLUMES, *_PROMISED]
    keys += [limit.key for limit in study.goal.limits]
    keys += ["reviewed", "reviewed_share"] if plan.policy.has_band else []
    figures = {
        key: expected(study, key) for key in keys if plan.policy.has_band or key != "reviewed"
    }
    figures["event_rate"] = estimate(sweep.at(sweep.everyone).points, "precision")
    if study.has_scores:
        figures["roc_auc"] = sweep.ranking.auc
    drift, steps = study.cached(_along_the_score, disclosure_of(study, holdout), plan.policy)
    promise = Promise(
        study.planned().total,
        aim,
        {key: e for key, e in figures.items() if all(map(math.isfinite, (e.value, *e.interval)))},
        drift,
        shares(sweep, plan.tiers.edges) if plan.tiers else (),
        proof_rows=int(holdout.used(plan.model).sum()) if holdout else 0,
        steps=steps,
    )
    rows = holdout or study.data, plan.model, plan.policy, None, study.members(plan.policy.by)
    return allowing_for_clusters(promise, Decided(*rows))


def _along_the_score(disclosure: Disclosure, policy: Policy) -> tuple[DriftBins, tuple[Steps, ...]]:
    """Each group has steps of its own, since a score may mean more in one group than in another."""
    whole, steps = disclosure.whole, []
    for own, (group, cutoffs) in zip(disclosure.parts.sweeps, policy.rules, strict=True):
        sweep, stops = whole, disclosure.edges
        if group in disclosure.stops:
            sweep, stops = own, disclosure.stops[group]
        steps.append(fit_steps(sweep, [cutoffs.threshold, cutoffs.reach(whole.direction)], stops))
    everyone = disclosure.edges if policy.groups else disclosure.stops[None]
    return freeze_bins(whole, everyone), tuple(steps)
