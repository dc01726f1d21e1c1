"""The result of `Study.evaluate`: what a policy does, and how it stands against the best one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
import pandas as pd

from metrics_core.base import Finding, cached_property, listing, msg, quoted
from metrics_core.choice import (
    Action,
    Advice,
    Extension,
    Goal,
    Limit,
    Option,
    Outcome,
    Policy,
    Sensitivity,
    extend,
    margin_for,
    recommend,
    sensitivity,
)
from metrics_core.money import (
    VOLUMES,
    Zone,
    drawing_table,
    estimate,
    payoff_findings,
    threshold_table,
)
from metrics_core.monitor import History, dated_history, gather
from metrics_core.numeric import Array, Estimate, Period, multiples, round_step
from metrics_core.study.calculator import Calculator
from metrics_core.study.cases import Cases, Move, cases_in, moves_of
from metrics_core.study.decision import Decision, decide
from metrics_core.study.disclosure import (
    Disclosure,
    disclosed_options,
    disclosure_of,
    may_show_stress,
)
from metrics_core.study.holdout import Holdout, holdout_findings, holdout_of, less_optimism
from metrics_core.study.options import options_of
from metrics_core.study.recheck import periods_json, status_json
from metrics_core.study.result import (
    Json,
    Result,
    data_json,
    findings_summary,
    gain_summary,
    holdout_json,
    matrix_json,
    profit_json,
    ranking_json,
    rule_summary,
    today_json,
)
from metrics_core.study.scenario import Scenario
from metrics_core.study.screening import Screening
from metrics_core.study.segments import SegmentResult
from metrics_core.study.shortlist import Shortlist, shortlist
from metrics_core.study.slider import Dots, Slider, table_along
from metrics_core.study.tiers import TierResult, tier_plan
from metrics_core.study.today import Versus, against_today, better_model
from metrics_core.sweep import METRICS, Point, Ranking, cutoff_findings, slider_stops
from metrics_core.wording import PERCENT, count, percent


@dataclass(frozen=True)
class Margin:
    """A limit that a policy meets on the rows that choose, and the figure that meets it."""

    limit: Limit
    value: float
    is_enough: bool
    """Whether it has the usual margin."""
    chance: float
    """About how often the limit would hold on new cases. Unknown where groups differ."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result):
    """What a cutoff does on the rows that choose, and what to expect of it on new ones.

    >>> from metrics_core import Study
    >>> study = Study.from_predictions([1, 0, 1, 0] * 50, [0.9, 0.6, 0.4, 0.1] * 50)
    >>> result = study.evaluate(threshold=0.5)
    >>> result.threshold, result.point.tp, result.to_dict()["metrics"]["precision"]
    (0.5, 50, 0.5)
    """

    study: Scenario
    """With the policy in force."""
    is_tuned: bool = False
    """Whether this evaluation chose the cutoff."""
    segment: str | None = None
    period: Period | None = None

    @property
    def threshold(self) -> float:
        """The cutoff for everyone. ±infinity flags nobody or everyone."""
        return self.study.plan.threshold

    @property
    def policy(self) -> Policy:
        return self.study.plan.policy

    @property
    def point(self) -> Outcome:
        """The confusion matrix on the rows that choose, with every metric."""
        return self.study.point

    @cached_property
    def planned(self) -> Outcome:
        """The same at the planned volume."""
        return self.study.outcome(planned=True)

    @cached_property
    def event_point(self) -> Outcome:
        """As `point`, with the event as the positive class."""
        return self.study.event.as_positive(self.point)

    @cached_property
    def event_planned(self) -> Outcome:
        """As `planned`, with the event as the positive class."""
        return self.study.event.as_positive(self.planned)

    @property
    def ranking(self) -> Ranking:
        return self.study.sweep.ranking

    @property
    def profit(self) -> Estimate:
        """On the rows themselves, unscaled."""
        return estimate(self.point.points, "profit", self.study.payoff)

    @property
    def planned_profit(self) -> Estimate:
        """The same at the planned volume."""
        return estimate(self.planned.points, "profit", self.study.payoff)

    @property
    def gain_over_no_model(self) -> float:
        """The planned profit, less that of taking every case for the commoner class."""
        study, sweep = self.study, self.study.planned()
        is_rare = study.event_sweep.event_rate <= 0.5
        alike = sweep.at(study.event_sweep.nobody if is_rare else study.event_sweep.everyone)
        return self.planned_profit.value - estimate(alike.points, "profit", study.payoff).value

    @cached_property
    def decision(self) -> Decision:
        """The policy, the choices behind it and its promise, to save, apply and check."""
        return decide(self.study)

    # Against today, and against the recommendation

    @cached_property
    def versus(self) -> Versus:
        """Beside today's rule, or acting on nobody. It is on any rows that are held out."""
        return against_today(self.study)

    @property
    def gain(self) -> Estimate:
        """How much more the policy earns than that rule, with its paired interval."""
        return self.versus.gain

    @cached_property
    def better_model(self) -> Versus | None:
        """Another model at its recommended cutoff, if it earns more than this beyond noise."""
        return better_model(self.study)

    @property
    def screening(self) -> Screening | None:
        """Predictive values and the decision curve, in a trade that asks for the prevalence."""
        return Screening(self.versus) if self.study.wording.record.asks_prevalence else None

    @property
    def offers_stress(self) -> bool:
        """False in screening, which has its prevalence instead."""
        return self.study.wording.is_money and not self.screening

    @property
    def advice(self) -> Advice:
        return self.study.advice

    @property
    def is_advised(self) -> bool:
        """Whether there are scores to cut, stakes to go by, and a cutoff that meets the limits."""
        study = self.study
        return study.has_scores and study.has_stakes and study.recommendation.feasible

    @property
    def is_at_best(self) -> bool:
        """Whether the policy is the recommended cutoff, or treats the same cases alike."""
        split = int(self.study.sweep.split_of(self.threshold))
        return self.policy.is_one_cutoff and split == self.study.recommendation.split

    @cached_property
    def recommended(self) -> Versus | None:
        """The recommended cutoff beside the policy. None unless it is one to offer instead.

        A band or groups are left alone while they earn more within the limits.
        """
        study = self.study
        if not self.is_advised or self.is_at_best:
            return None
        best = study.following()
        is_better = Evaluation(best).planned_profit.value > self.planned_profit.value
        if self.policy.is_one_cutoff or self.breaches or is_better:
            return Versus.of(best, study.plan.proposed)
        return None

    @property
    def is_near_best(self) -> bool:
        """Whether profit is the aim, no limit binds, and the cutoff is in the near-best range."""
        choice, near = self.advice.choice, self.advice.near_best
        is_free = choice.aim == "profit" and not choice.is_bound
        return bool(near and is_free and self.policy.is_one_cutoff and near.holds(self.threshold))

    @property
    def near_best_cutoffs(self) -> tuple[float, float] | None:
        """That range, rounded inwards. None unless it holds the cutoff and has two real ends."""
        if not (self.is_near_best and (near := self.advice.near_best)):
            return None
        low, high = near.cutoffs
        if not -math.inf < low < high < math.inf:
            return None
        if not self.study.sweep.edges:
            marks = multiples(
                Decimal(1).scaleb(math.floor(math.log10((high - low) / 3))), low, high
            )
            low, high = marks[(marks >= low) & (marks <= high)][[0, -1]].tolist()
        return min(low, self.threshold), max(high, self.threshold)

    @property
    def is_today_near_best(self) -> bool:
        """Whether today's cutoff is another than this, and lies in the same near-best range."""
        versus, near = self.versus, self.advice.near_best
        is_alike = versus.is_today and versus.other.model == self.study.plan.model
        is_near = bool(near and self.is_near_best and near.holds(versus.other.threshold))
        return is_alike and is_near and not versus.is_same

    @property
    def break_even_agrees(self) -> bool | None:
        """Whether the cutoff that the costs imply is near-best. None with limits or other aims."""
        advice, sweep = self.advice, self.study.sweep
        if not (near := advice.near_best) or advice.choice.limits or advice.choice.aim != "profit":
            return None
        fewest, own, most = sweep.split_of([near.fewest, advice.break_even, near.most])
        return bool(fewest <= own <= most)

    @property
    def near_best_points(self) -> list[Point]:
        """The matrix at each end of the near-best range, if there is one."""
        near = self.advice.near_best
        return [self.study.sweep.at(cutoff) for cutoff in near.cutoffs] if near else []

    @property
    def unbeaten_ends(self) -> list[float]:
        """Of flagging everyone and nobody, those that the best cutoff is not shown to beat."""
        choice, near, sweep = self.advice.choice, self.advice.near_best, self.study.sweep
        is_free = math.isfinite(choice.point.threshold) and not choice.is_bound
        if near and self.study.has_scores and is_free:
            return [end for end in (sweep.everyone, sweep.nobody) if near.holds(end)]
        return []

    @property
    def most_lenient(self) -> Point | None:
        """Under a cap on the bad rate, the cutoff that approves the most within all the limits.

        The event is its positive class. It is None without such a cap, or if that is the aim.
        """
        study, goal = self.study, self.study.goal
        side, capped = map(study.event.key, ("passed", "false_omission_rate"))
        if self.advice.choice.aim == side or all(limit.key != capped for limit in goal.limits):
            return None
        most = study.cached(recommend, study.planned(), replace(goal, aim=side), study.payoff)
        return study.event.as_positive(most.point)

    # Other rules, and other assumptions

    @cached_property
    def options(self) -> list[Option]:
        """Proposed, today's rule and the others on offer, at the planned volume."""
        return options_of(self.study)

    @property
    def step(self) -> float:
        """How many cases `extension` adds: by default 1,000, or a round tenth of a small volume."""
        usual = min(1000, max(1, float(round_step(self.study.volume / 10))))
        return self.study.plan.view.step or usual

    @cached_property
    def extension(self) -> Extension:
        """What going a `step` past the cutoff takes in. Its positives are the events."""
        study, start = self.study, self.threshold
        side = study.event.key(study.wording.words.bold)
        more = study.cached(extend, study.planned(), start, side, self.step, study.payoff)
        events, others = study.event.first(more.positives, more.negatives)
        return replace(more, positives=events, negatives=others)

    @cached_property
    def extended(self) -> "Evaluation":
        """Of the cutoff that `extension` reaches."""
        return Evaluation(self.study.with_policy(Policy.at(self.extension.threshold)))

    @cached_property
    def sensitivity(self) -> list[Sensitivity]:
        """How wrong the money could be while the cutoff stays near-best."""
        study, terms = self.study, self.study.plan.money
        if terms is None or study.payoff is None or not self.policy.is_one_cutoff:
            return []
        return study.cached(
            sensitivity, study.planned(), self.threshold, terms, study.goal, study.money_faces_event
        )

    # On new cases

    @cached_property
    def holdout(self) -> Holdout | None:
        """None if no rows are held out."""
        return holdout_of(self.study)

    def optimism(self, key: str) -> tuple[float, float]:
        """A measure of a rule that was tuned on these rows: as planned, and on new cases.

        The two are the same for a cutoff that was given, and where held-out rows can speak.
        """
        study = self.study
        seen = estimate(self.planned.points, key, study.payoff).value
        is_tuned = study.has_scores and (self.is_at_best or not self.policy.is_one_cutoff)
        is_corrected = is_tuned and not self.versus.is_held_out
        return seen, less_optimism(study, key).value if is_corrected else seen

    @property
    def profit_optimism(self) -> float:
        """How much less the policy is expected to earn on as many new cases as the gain is for."""
        seen, expected = self.optimism("profit")
        return (seen - expected) * self.versus.total / self.study.volume

    # Limits and findings

    @cached_property
    def breaches(self) -> dict[Limit, float]:
        """The limits that the policy does not meet, with what it reaches."""
        return self.study.broken_limits(self.planned)

    @property
    def margins(self) -> list[Margin]:
        """How safely the policy meets each limit on outcomes that it does meet."""
        points, payoff = self.planned.points, self.study.payoff
        rules = len({cutoffs for _, cutoffs in self.policy.groups}) or 1
        return [
            Margin(
                limit,
                estimate(points, limit.key, payoff).value,
                not Goal(limits=(limit,)).lack(points, payoff, margin_for(rules)).item(),
                limit.chance(points, payoff) if rules == 1 else math.nan,
            )
            for limit in self.study.goal.limits
            if limit.is_uncertain and limit not in self.breaches
        ]

    @cached_property
    def broken_limits(self) -> list[str]:
        """A sentence for each limit that the policy does not meet."""
        said: list[str] = []
        for limit, value in self.breaches.items():
            breach = self.study.wording.breach(limit, value)
            if self.study.goal.safe and not limit.per:
                breach = msg("{breach} at the end of its 95% interval", breach=breach)
            said.append(msg("This rule breaks {limit}.", limit=breach))
        return said

    @property
    def money_findings(self) -> list[Finding]:
        """Doubts about the costs and their signs, in the trade's words."""
        study = self.study
        if study.payoff is None:
            return []
        return study.cached(payoff_findings, study.sweep, study.payoff, study.wording.flagging)

    @property
    def rule_findings(self) -> list[Finding]:
        """Those about the data and the policy, which go wherever its figures do."""
        study = self.study
        return (
            study.data_findings + cutoff_findings(study.sweep, self.point) + holdout_findings(study)
        )

    @cached_property
    def findings(self) -> list[Finding]:
        """All that a careful analyst would point out."""
        study, found = self.study, self.rule_findings
        found += payoff_findings(study.sweep, study.payoff) if study.payoff else []
        found += [Finding("limit_not_met", message) for message in self.broken_limits]
        if study.challengers and study.model_is_guessed:
            message = msg(
                "Used {model}. Choose {others} with --score.",
                model=quoted(study.plan.model),
                others=listing(study.challengers),
            )
            found.append(Finding("other_scores", message))
        return found + (self.history.findings if self.history else [])

    # By tier, by group and by period

    @cached_property
    def tiers(self) -> TierResult | None:
        """The plan's tiers, or suggested ones if the scores rank better than chance."""
        study = self.study
        if study.has_scores and (study.plan.tiers or self.ranking.auc.low > 0.5):
            return TierResult(study, tier_plan(study, None))
        return None

    @cached_property
    def segments(self) -> SegmentResult | None:
        """None unless a `segment` was asked for."""
        return SegmentResult(self.study, self.segment) if self.segment else None

    @cached_property
    def history(self) -> History | None:
        """Each `period` of all the rows, against the policy's promise. None unless asked for."""
        if not self.period:
            return None
        return dated_history(gather(self.decision, [], own=self.study.predictions), self.period)

    # Along the cutoff, and the rows behind it

    def curve(self, *, planned: bool = False) -> pd.DataFrame:
        """A thinned threshold table to draw from. If `planned`, it is scaled and has the profit."""
        study = self.study
        if planned:
            return study.cached(drawing_table, study.planned(), study.payoff)
        return study.cached(drawing_table, study.sweep)

    @property
    def stops(self) -> Array:
        """The round cutoffs at which the slider stops."""
        return self.study.cached(slider_stops, self.study.sweep)

    @property
    def movable_groups(self) -> list[str | None]:
        """Those with cases here, as no other's cutoff moves anything. None is everyone else."""
        pairs = zip(self.policy.rules, self.study.parts().sweeps, strict=True)
        return [group for (group, _), sweep in pairs if sweep.total]

    @property
    def shown_group(self) -> str | None:
        """The group whose cutoff the slider moves."""
        groups, chosen = self.movable_groups, self.study.plan.view.group
        return chosen if chosen in groups else groups[0]

    def slider(self, group: str | None) -> Slider:
        """The policy with this group's cutoff left free."""
        return Slider.of(self.study, group)

    @property
    def dots(self) -> Dots:
        """The cases as a thousand dots, with the event as the positive class."""
        return self.study.cached(Dots.of, self.study.event_sweep)

    def slider_table(self) -> pd.DataFrame:
        """The whole policy's counts and metrics at each stop of each group's slider."""
        stops = self.stops if self.study.has_scores else np.empty(0)
        tables = (table_along(self.study, self.slider(one), stops) for one in self.movable_groups)
        return pd.concat(tables, ignore_index=True)

    def cases_in(self, zone: Zone, *, positive: bool) -> Cases:
        """The rows of one class that the policy sends one way."""
        return cases_in(self.study, zone, positive=positive)

    @cached_property
    def moves(self) -> dict[tuple[Zone, Zone], Move]:
        """The rows that the policy treats otherwise than today's rule, by old zone and new."""
        return moves_of(self.versus)

    def shortlist(self, action: Action | None = None) -> Shortlist:
        """Whom the policy sends one way, within its limits. By default the trade's own side."""
        return shortlist(self.study, self.study.wording.aims_at if action is None else action)

    # For files that hold no rows

    @property
    def may_show_stress(self) -> bool:
        """False if the stressed profits would give a handful of cases' amounts away."""
        return may_show_stress(self.versus)

    @cached_property
    def disclosure(self) -> Disclosure:
        """The bins that stand for the cases."""
        return disclosure_of(self.study)

    @cached_property
    def disclosed_dots(self) -> Dots:
        """As `dots`, each at the mean score of its bin."""
        return Dots.of(self.study.facing(self.disclosure.whole))

    @cached_property
    def calculator(self) -> Calculator:
        """The answer as prices times quantities."""
        return Calculator(self.versus, self.disclosure)

    @cached_property
    def disclosed_options(self) -> list[Option]:
        """The options, less any that would single out a few cases."""
        return disclosed_options(self.study)

    def disclosed_curve(self, keys: Sequence[str] = (*METRICS, *VOLUMES)) -> pd.DataFrame:
        """As `curve` at the planned volume, at cutoffs that lie ten cases apart or more."""
        whole = self.disclosure.whole.scaled_to(self.study.planned().total)
        return threshold_table(whole, self.disclosure.edges, keys, self.study.payoff)

    def disclosed_slider_table(self, most: int = 5000) -> pd.DataFrame:
        """As `slider_table`, at cutoffs that lie ten cases apart or more.

        The groups share about `most` rows, so where there are many, each keeps fewer stops.
        """
        study, disclosure = self.study, self.disclosure
        stops = disclosure.few_stops(study, most) or {self.shown_group: np.empty(0)}
        tables = (table_along(study, disclosure.slider(study, x), stops[x]) for x in stops)
        return pd.concat(tables, ignore_index=True)

    def to_frame(self) -> pd.DataFrame:
        """A row for each metric, and for profit, with its value and its 95% interval."""
        figures = {key: self.point.estimate(key) for key in METRICS}
        figures |= {"profit": self.profit} if self.study.payoff else {}
        rows = [(one.value, one.low, one.high) for one in figures.values()]
        return pd.DataFrame(rows, pd.Index(list(figures), name="metric"), ["value", "low", "high"])

    def _content(self) -> Json:
        study, point = self.study, self.point
        content = data_json(study, self.findings)
        content |= {"rule": point.rule, "threshold": point.threshold, **matrix_json(point)}
        content["ranking"] = ranking_json(self.ranking, has_scores=study.has_scores)
        if money := profit_json(study, point):
            near, corrected = self.advice.near_best, self.profit
            if self.is_tuned:
                corrected = self.advice.expected(point, "profit", study.payoff)
            money["profit_corrected"] = corrected.value
            money["near_best"] = near.cutoffs if near and study.has_scores else None
        content |= today_json(replace(against_today(study, held_out=False), volume=None), money)
        if self.segments:
            content |= self.segments.to_dict()
        if self.history:
            content["over_time"] = status_json(self.history)
            content["periods"] = periods_json(self.history)
        return content | holdout_json(study)

    def _summary(self) -> dict[str, str]:
        study, point, wording = self.study, self.point, self.study.wording
        lines = {"Model": study.plan.model}
        lines |= rule_summary(wording, self.policy) if study.has_scores else {}
        share, total = percent(point.flagged_share), count(study.sweep.total)
        lines["Flagged"] = f"{count(point.flagged)} of {total} cases ({share})"
        for key in ("precision", "recall"):
            lines[METRICS[key].name] = point.why_undefined(key) or PERCENT(point.estimate(key)).full
        if study.payoff:
            lines[wording.name("profit")] = wording.figure("profit", self.profit).full
        lines |= gain_summary(self.versus)
        if held := self.holdout:
            own = estimate(held.outcome.points, held.aim, study.payoff)
            figure = wording.figure(held.aim, own).full
            lines["Held out"] = f"{wording.in_sentence(held.aim)} {figure}"
        return lines | findings_summary(self.findings)
