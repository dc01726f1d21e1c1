"""`Study`, the front door. Each method answers one question with one result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import reduce
from numbers import Integral, Real
from typing import Any

from metrics_core.analysis import (
    Method,
    Volume,
    checked_edges,
    equal_edges,
    fit_mapping,
    suggested_edges,
)
from metrics_core.base import (
    InputError,
    NoCutoffError,
    UnsureError,
    check_choice,
    check_settled,
    listing,
    msg,
    quoted,
    together,
)
from metrics_core.choice import Goal, Limit, Pin, Policy, Step, as_limits, checked_factors
from metrics_core.decision import Plan, Recalibration
from metrics_core.intake import (
    Predictions,
    Reading,
    Table,
    likely_currency,
    likely_event,
    likely_trade,
)
from metrics_core.money import CellTerms, Payoff, Review
from metrics_core.numeric import PERIODS, Period
from metrics_core.study.comparison import ComparisonResult
from metrics_core.study.decision import Decision, completed
from metrics_core.study.evaluation import Evaluation
from metrics_core.study.inputs import (
    Data,
    ReadOptions,
    from_arrays,
    naming_keywords,
    one_name,
    several,
)
from metrics_core.study.policy import PolicyResult
from metrics_core.study.rereading import reopen
from metrics_core.study.result import summary_text
from metrics_core.study.scenario import HARD_CUTOFF, Scenario, starting_policy
from metrics_core.study.search import group_columns, review_of, searched
from metrics_core.study.segments import SegmentResult, segment_column, segment_columns
from metrics_core.study.tiers import TierResult, tier_plan
from metrics_core.study.today import NO_STRESS, against_today, unshared_today
from metrics_core.sweep import CELLS, Cells, check_at_edges
from metrics_core.wording import no_cutoff, no_policy, percent, typed_number

Money = Mapping[str, float] | Cells[float]
"""A figure for each of the cells tp, fp, fn and tn. One that is left out is 0."""
Today = float | Mapping[str, float]
Limits = str | Limit | Sequence[str | Limit]


@dataclass(frozen=True, eq=False, repr=False)
class Study(Scenario):
    """Outcomes and the scores of one or more models, ready to be asked questions.

    A method has its command's name, and a keyword its option's. None of them changes the study.

    >>> study = Study.from_predictions([1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50)
    >>> result = study.evaluate(payoff={"tp": 90, "fp": -10})
    >>> result.threshold, result.profit.value
    (0.3, 8500.0)
    """

    @classmethod
    def read(cls, data: Data, /, **options: Any) -> "Study":
        """Read a file or a frame, and guess what each column is for.

        Args:
            data: A path, or a pandas, Polars or Arrow frame.
            **options: The command line's options for reading, such as `label`, `score`, `amount`
                and `where`. One that repeats takes a list.

        Raises:
            InputError: If the data cannot be read, or a doubt about it would change the figures.
                The message gives the keywords that settle each, and `yes=True` takes the guesses.
        """
        with naming_keywords():
            asked = ReadOptions.of(options)
            predictions = asked.predictions(data)
        plan = _first_plan(predictions, HARD_CUTOFF)
        doubts = () if asked.yes else predictions.doubts
        if any(doubt.subject != "direction" or doubt.column == plan.model for doubt in doubts):
            raise UnsureError.of(doubts)
        guesses = (doubt.guess for doubt in predictions.doubts)
        return cls(
            predictions,
            plan,
            reading=reduce(Reading.with_answer, guesses, asked.reading),
            has_policy=False,
            model_is_guessed=not asked.score,
            open_doubts=doubts,
        )

    @classmethod
    def from_predictions(cls, y_true: Any, y_score: Any, **options: Any) -> "Study":
        """From arrays, which are paired by position.

        Args:
            y_true: The outcomes.
            y_score: The scores, the columns of `predict_proba`, or a dict of either by model name.
            **options: As for `read`, but `weight`, `count`, `amount`, `date` and `cluster` are
                arrays.
        """
        with naming_keywords():
            frame, options = from_arrays(y_true, y_score, options)
        return cls.read(frame, **options)

    @classmethod
    def open(cls, predictions: Predictions) -> "Study":
        """As a project begins: the first model, at the cutoff with the best Youden's J."""
        start = starting_policy(predictions.data, next(iter(predictions.data.models)))
        first = cls(predictions, _first_plan(predictions, start.cutoffs.threshold))
        return first.following()

    @classmethod
    def of_decision(cls, decision: Decision, table: Table) -> tuple["Study", list[str]]:
        """A saved decision's choices on a table, and how that differs from its original data."""
        predictions, differences = reopen(decision, table)
        plan = decision.plan.narrowed_to(predictions.data.models, predictions.table.columns)
        promise = decision.promise
        profit = None if differences or promise.proof_rows else promise.figures.get("profit")
        study = cls(predictions, plan, reading=decision.reading, is_decided=True)
        return replace(study, promised_profit=profit.value if profit else None), differences

    def __repr__(self) -> str:
        roles, rate = self.predictions.roles, percent(self.sweep.event_rate)
        lines = {
            "Data": f"{self.predictions.table.name}, {self.row_counts.used:,} rows used",
            "Positive": f"{quoted(roles.label)} = {roles.positive} ({rate})",
            "Models": listing(self.data.models, 6),
        }
        lines |= {"Held out": f"{self.holdout_rows:,} rows"} if self.holdout_rows else {}
        return summary_text("Study", lines)

    def evaluate(
        self,
        *,
        threshold: float | None = None,
        maximize: str | None = None,
        require: Limits = (),
        safe: bool = False,
        exact: bool = False,
        payoff: Money | Payoff | None = None,
        payoff_per_amount: Money | None = None,
        today: Today | None = None,
        stress: float | Sequence[float] = (),
        segment: str | None = None,
        period: Period | None = None,
    ) -> Evaluation:
        """Find the best cutoff, or show what a given one does.

        A study that already has a policy, as a project's does, keeps it unless you give a
        threshold, an aim, a limit or money.

        Args:
            threshold: The cutoff. A case is flagged when `score >= threshold`, or for a score
                whose direction is "lower" when `score < threshold`.
            maximize: "profit" or a metric. By default profit if there is money, else "youden".
            require: Limits such as "recall>=80%", "flagged<=120/day" or "roc_auc>=0.75".
            safe: Every limit must hold across its whole interval.
            exact: Take the file's own best cutoff, and meet limits on the file alone. By default
                the cutoff for profit is the steady one, and a limit on outcomes has a margin, so
                that it holds on new cases about nine times in ten.
            payoff: What each case pays, as in `{"tp": 90, "fp": -10}`.
            payoff_per_amount: The same as shares of each case's amount.
            today: The cutoff in force, or for one on another model `{"name": cutoff}`. The gain
                is over that rule, or without one over flagging nobody.
            stress: Also work the profit out with events this many times as common.
            segment: A column to break the figures down by.
            period: "day", "week", "month" or "quarter", to show each period too.

        Raises:
            InputError: If no cutoff meets the limits, or an option cannot be used.
        """
        maximize, segment = one_name("maximize", maximize), one_name("segment", segment)
        if threshold is not None and maximize:
            raise InputError(msg("Give --threshold or --maximize, not both."))
        check_choice("period", period, PERIODS)
        with naming_keywords():
            study = self._with_stakes(payoff, payoff_per_amount, require, maximize, safe, exact)
            chooses = study is not self or not self.has_policy
            study = study._beside(today, stress)
            if chooses or threshold is not None:
                study = study._at_cutoff(threshold)
            if segment:
                segment = study.predictions.table.column(segment).name
                study = study.grouped_by(segment)
            result = Evaluation(
                study, chooses and threshold is None and study.has_scores, segment, period
            )
            # A column that cannot be grouped, or a lack of dates, is raised here.
            _ = result.segments and result.segments.segments, result.history
        return result

    def policy(
        self,
        *,
        by: str | None = None,
        review: Mapping[str, float] | Review | None = None,
        require: Limits = (),
        safe: bool = False,
        exact: bool = False,
        payoff: Money | Payoff | None = None,
        payoff_per_amount: Money | None = None,
        today: Today | None = None,
        stress: float | Sequence[float] = (),
    ) -> PolicyResult:
        """Find the most profitable review band or cutoffs by group, and test what they gain.

        Args:
            by: A column whose groups get cutoffs of their own.
            review: Allows a band. What a review costs, and the shares of positives and of negatives
                that it flags, as in `{"cost": 25, "catch": 0.9, "false_alarm": 0.1}`.
            require: As for `evaluate`, and also on "reviewed".
            safe: As for `evaluate`.
            exact: As for `evaluate`.
            payoff: As for `evaluate`. There must be money.
            payoff_per_amount: As for `evaluate`.
            today: As for `evaluate`.
            stress: As for `evaluate`.

        Raises:
            InputError: If no such policy is found that meets the limits.
        """
        with naming_keywords():
            study = self._with_stakes(payoff, payoff_per_amount, require, None, safe, exact)
            study = study._beside(today, stress)
            study = study if review is None else study.with_choices(review=_review(review))
            study._check_ranking()
            result = study.best_policy(band=review is not None, by=one_name("by", by))
        if not result.found.feasible:
            raise NoCutoffError(no_policy(study.wording, result.found))
        return result

    def compare(self, *, flagged: float | str | None = None) -> ComparisonResult:
        """Test each other model against the champion, which is the first score.

        Args:
            flagged: Also compare at this volume: cases, such as 500, or a share, such as "5%".

        Raises:
            InputError: If no other model scored the same cases, or one's direction is in doubt.
        """
        check_settled(self.open_doubts)
        result = ComparisonResult(self, None if flagged is None else _volume(str(flagged)))
        result.check()
        return result

    def tiers(
        self, *, edges: Sequence[float] | None = None, tiers: int | None = None
    ) -> TierResult:
        """Check the probabilities, and show how each band of scores turned out.

        With neither option, the edges are the study's own, or else suggested.

        Args:
            edges: Where one tier ends and the next begins.
            tiers: That many tiers of equal size.
        """
        if edges is not None and tiers is not None:
            raise InputError(msg("Give --edges or --tiers, not both."))
        if not self.has_scores:
            model = quoted(self.plan.model)
            raise InputError(
                msg("{model} holds predicted classes. Tiers need scores.", model=model)
            )
        # Unless a project says otherwise, rates are of the positive class, as the JSON has them.
        is_plain = self.has_policy or self.event.is_positive
        study = self if is_plain else self.with_choices(trade="general")
        chosen = None
        if edges is not None:
            if not all(isinstance(edge, Real) for edge in several(edges)):
                raise InputError(msg("edges takes a list of numbers, as in [0.05, 0.1, 0.2]."))
            chosen = checked_edges(several(edges))
        elif tiers is not None:
            if not isinstance(tiers, Integral):
                raise InputError(
                    msg("tiers takes a whole number, not {value}.", value=quoted(tiers))
                )
            chosen = equal_edges(study.event_sweep, tiers)
        elif not self.has_policy:
            chosen = suggested_edges(study.sweep)
        return TierResult(study, tier_plan(study, chosen), tiers)

    # Further questions, which a project asks of the policy that it has

    @property
    def can_compare(self) -> bool:
        """Whether another model scored rows of both outcomes that the current one scored too."""
        return any(ComparisonResult(self).shared_rows(name).rarer for name in self.challengers)

    def best_policy(self, *, band: bool, by: str | None, step: Step | None = None) -> PolicyResult:
        """As `policy`, on the study's own terms. It is a result even if no policy meets the limits.

        With both a band and groups, `step` says whose gain is judged: by default the groups'.
        """
        found = searched(self, band=band, by=by, step=step, holdout=self.holdout_data)
        return PolicyResult(self, found, by)

    def best_band(self) -> PolicyResult:
        """For each group, if the policy has groups. A review is guessed until one is described."""
        return self.with_choices(review=self.review).best_policy(
            band=True, by=self.plan.policy.by, step="band"
        )

    def best_groups(self, by: str) -> PolicyResult:
        """With bands, if the policy has a band."""
        return self.best_policy(band=self.plan.policy.has_band, by=by)

    @property
    def review(self) -> Review:
        """The plan's, or a guess to start from."""
        return review_of(self)

    @property
    def today_model(self) -> str:
        """The model that today's rule is on, or that a cutoff typed for it would be on."""
        plan = self.plan
        named = (plan.today and plan.today.model, plan.view.today_model)
        return next((name for name in named if name and name in self.data.models), plan.model)

    def with_today(self, model: str, threshold: float) -> "Study":
        """With this cutoff as the rule in force. Raises `InputError` if it cannot be one."""
        sweep = self.data.sweep(model)
        check_at_edges(sweep.edges, threshold)
        low, high = (0, 1) if sweep.is_probability else sweep.score_range
        # A book of approved loans may hold no score as bad as the cutoff, so points get some room.
        room = 0 if sweep.is_probability else 2 * (high - low)
        is_share = 0 < threshold < 1 and low >= 10
        if math.isfinite(threshold) and (is_share or not low - room <= threshold <= high + room):
            raise InputError(
                msg(
                    "{model} runs from {low:,.10g} to {high:,.10g}, so today’s cutoff cannot be "
                    "{found:,.10g}. Give it on that scale, or say which model it is on.",
                    model=quoted(model),
                    low=low,
                    high=high,
                    found=threshold,
                )
            )
        return self.with_choices(today=Pin("", model, Policy.at(float(threshold))))

    @property
    def group_columns(self) -> list[str]:
        """The columns that might have cutoffs by group, likeliest first."""
        return group_columns(self)

    def recalibration(self, column: str, method: Method) -> Recalibration:
        """A score column fitted to the probability of the event, to be added to the plan."""
        roles, sweep = self.predictions.roles, self.data.sweep(self.check_model(column))
        about, _ = self.event.first(roles.positive, roles.negative)
        return Recalibration(
            column, str(about), self.cached(fit_mapping, self.facing(sweep), method)
        )

    def segments(self, by: str | None = None) -> SegmentResult | None:
        """By the column that the user chose, or else the clearest. None if there is no column."""
        column = by or segment_column(self)
        return SegmentResult(self, column) if column else None

    @property
    def segment_columns(self) -> list[str]:
        """The columns to break the figures down by. Those that show a gap come first."""
        return segment_columns(self)

    def grouped_by(self, column: str, reference: str | None = None) -> "Study":
        """With segments by this column in the hand-over."""
        view = replace(self.plan.view, segment=column, reference=reference)
        return self.under(replace(self.plan, view=view).including("segments"))

    def completed(self) -> "Study":
        """As it is handed over: a topic that was included untouched has its suggestion."""
        return completed(self)

    def _with_stakes(
        self,
        fixed: Money | Payoff | None,
        per_amount: Money | None,
        require: Limits,
        aim: str | None,
        safe: bool,
        exact: bool,
    ) -> "Study":
        """With what was given in place of the plan's own. It is `self` if nothing was."""
        limits = as_limits(require)
        has_money = fixed is not None or per_amount is not None
        if not (has_money or limits or aim or safe or exact):
            return self
        if safe and exact:
            raise InputError(msg("Give --safe or --exact, not both."))
        old = self.plan.goal
        margin = (bool(safe), bool(exact)) if safe or exact else (old.safe, old.exact)
        goal = Goal(aim.lower() if aim else old.aim, limits or old.limits, *margin)
        study = self.with_choices(goal=goal)
        if has_money:
            study = study.with_choices(money=_terms(fixed, per_amount), money_is_assumed=False)
        if problem := study.problem:
            raise problem
        goal.check(study.payoff)
        for limit in goal.limits:
            study.check_limit(limit)
        return study

    def _beside(self, today: Today | None, stress: float | Sequence[float]) -> "Study":
        """With today's rule and the stresses, where they were given."""
        study, factors = self, [] if stress is None else several(stress)
        if today is not None:
            by_model = today if isinstance(today, Mapping) else {self.plan.model: today}
            if len(by_model) != 1 or not _are_numbers(by_model):
                raise InputError(
                    msg("today takes a cutoff, or a dict of one model and its cutoff.")
                )
            ((model, threshold),) = by_model.items()
            study = self.with_today(model, threshold)
            check_settled([one for one in self.open_doubts if one.column == model])
            if not against_today(study).is_today:
                raise InputError(unshared_today(study))
        if not all(isinstance(factor, Real) for factor in factors):
            raise InputError(msg("stress takes a list of numbers, as in [1.25, 1.5]."))
        if factors and not study.payoff:
            raise InputError(NO_STRESS)
        return study.with_choices(stress=checked_factors(tuple(factors))) if factors else study

    def _check_ranking(self) -> None:
        for limit, value in self.plan.goal.broken_by_ranking(self.sweep).items():
            raise NoCutoffError(
                msg(
                    "{model} breaks {limit}. No cutoff can change how a model ranks.",
                    model=quoted(self.plan.model),
                    limit=self.wording.breach(limit, value),
                )
            )

    def _at_cutoff(self, threshold: float | None) -> "Study":
        """At the cutoff given, or else at the best one."""
        if threshold is not None and not isinstance(threshold, Real):
            raise InputError(
                msg("threshold must be a number, not {value}.", value=quoted(threshold))
            )
        if not self.has_scores:
            if broken := Evaluation(self).broken_limits:
                raise NoCutoffError(
                    together([*broken, msg("Predicted classes have no other cutoff.")])
                )
            threshold = HARD_CUTOFF
        elif threshold is None:
            self._check_ranking()
            choice = self.recommendation
            if not choice.feasible:
                raise NoCutoffError(no_cutoff(self.wording, choice))
            threshold = choice.point.threshold
        check_at_edges(self.sweep.edges, threshold)
        return self.with_policy(Policy.at(float(threshold)))


def _first_plan(predictions: Predictions, threshold: float) -> Plan:
    """The first model, in the words and the currency that the file suggests."""
    model, trade = next(iter(predictions.data.models)), likely_trade(predictions)
    return Plan.at(
        model,
        threshold,
        trade=trade,
        event=likely_event(predictions, trade),
        currency=likely_currency(predictions),
    )


def _terms(fixed: Money | Payoff | None, per_amount: Money | None) -> CellTerms:
    if isinstance(fixed, Payoff):
        return _terms(fixed.fixed, per_amount or fixed.per_amount)
    return CellTerms(_cells(fixed, "payoff"), _cells(per_amount, "payoff_per_amount"))


def _cells(money: Money | None, name: str) -> Cells[float]:
    given = vars(money) if isinstance(money, Cells) else {} if money is None else money
    if not (_are_numbers(given) and set(given) <= set(CELLS)):
        raise InputError(
            msg(
                "{name} takes a number for any of tp, fp, fn and tn, as in {example}.",
                name=name,
                example='{"tp": 90, "fp": -10}',
            )
        )
    return Cells(*(float(given.get(cell, 0)) for cell in CELLS))


def _review(terms: Mapping[str, float] | Review) -> Review:
    given = vars(terms) if isinstance(terms, Review) else terms
    if not (_are_numbers(given) and set(given) == {one.name for one in fields(Review)}):
        raise InputError(
            msg(
                "review takes a number for each of cost, catch and false_alarm, as in {example}.",
                example='{"cost": 25, "catch": 0.9, "false_alarm": 0.1}',
            )
        )
    return Review(**{name: float(value) for name, value in given.items()})


def _are_numbers(given: object) -> bool:
    return isinstance(given, Mapping) and all(isinstance(x, Real) for x in given.values())


def _volume(text: str) -> Volume:
    """A number under 1, or one with a percent sign, is a share."""
    size = typed_number(text)
    return Volume(size, is_share=size < 1 or text.strip().endswith(("%", "％")))
