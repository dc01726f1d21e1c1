"""The result of `Study.policy`: the best review band or cutoffs by group, and what they gain."""

from dataclasses import dataclass

import pandas as pd

from metrics_core.base import Finding, cached_property
from metrics_core.choice import Grouping, Outcome, Policy, Refinement
from metrics_core.money import measure, payoff_findings
from metrics_core.numeric import Estimate
from metrics_core.study.decision import Decision
from metrics_core.study.evaluation import Evaluation
from metrics_core.study.holdout import holdout_findings
from metrics_core.study.result import (
    Json,
    Result,
    data_json,
    findings_summary,
    gain_summary,
    holdout_json,
    rule_summary,
    today_json,
)
from metrics_core.study.scenario import Scenario
from metrics_core.study.search import grouping_of
from metrics_core.study.today import against_today


@dataclass(frozen=True, eq=False, repr=False)
class PolicyResult(Result):
    """The most profitable policy of the shape that was asked for, whether or not it is worth it."""

    study: Scenario
    """With the review and the limits of the search, and the policy from before it."""
    found: Refinement
    """The search's outcome, with its held-out gain."""
    by: str | None = None

    @property
    def policy(self) -> Policy:
        return self.found.policy

    @property
    def recommended(self) -> bool:
        """Whether its gain on held-out cases lies beyond noise."""
        return self.found.recommended

    @property
    def is_worth_taking(self) -> bool:
        """Whether it is recommended, or the limits cannot be met without it."""
        return self.recommended or self.found.step_is_needed

    @property
    def is_in_force(self) -> bool:
        """Whether the study already has this policy."""
        return self.policy == self.study.plan.policy

    @property
    def reviewed_share(self) -> float:
        return float(measure(self.found.outcome.points, "reviewed_share").item())

    @cached_property
    def adopted(self) -> Scenario:
        """The study with this policy in force."""
        return self.study.with_policy(self.policy)

    @cached_property
    def evaluation(self) -> Evaluation:
        """What this policy does, and what it gains over today's rule."""
        return Evaluation(self.adopted)

    @property
    def gain(self) -> Estimate:
        """How much more this policy earns than today's rule, or than flagging nobody."""
        return self.evaluation.gain

    @property
    def decision(self) -> Decision:
        """The policy, the choices behind it and its promise, to save, apply and check."""
        return self.evaluation.decision

    @property
    def outcomes(self) -> list[Outcome]:
        """Within each of the policy's `rules`, at the planned volume."""
        return self.adopted.rule_outcomes

    @property
    def grouping(self) -> Grouping | None:
        """Which groups were large enough for cutoffs of their own."""
        return grouping_of(self.study, self.by) if self.by else None

    @cached_property
    def findings(self) -> list[Finding]:
        study = self.adopted
        about_money = payoff_findings(study.sweep, study.payoff) if study.payoff else []
        return [*study.data_findings, *about_money, *holdout_findings(study)]

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule, with the cases that it sends each way. Everyone else comes last."""
        return pd.DataFrame(self._rules())

    def _rules(self) -> list[Json]:
        return [
            {
                "segment": group,
                "threshold": cutoffs.threshold,
                "review_threshold": cutoffs.review_threshold,
                "flagged": outcome.flagged,
                "reviewed": outcome.reviewed,
                "passed": outcome.passed,
            }
            for (group, cutoffs), outcome in zip(self.policy.rules, self.outcomes, strict=True)
        ]

    def _content(self) -> Json:
        study, found = self.adopted, self.found
        # As everywhere in the JSON, a figure of the held-out rows is their own total.
        scale = 1 if found.holdout_cases is None else found.holdout_cases / study.sweep.total
        money = {
            "profit": found.profit,
            "profit_one_cutoff": found.profit_one_cutoff,
            "gain_held_out": found.gain_held_out.value * scale,
            "gain_held_out_ci": tuple(end * scale for end in found.gain_held_out.interval),
        }
        search = {"stopped_early": found.stopped_early, "may_earn_more": found.may_earn_more}
        own: Json = {"rules": self._rules(), "search": search}
        own |= today_json(against_today(study, held_out=False), money)
        return data_json(study, self.findings) | own | holdout_json(study)

    def _summary(self) -> dict[str, str]:
        wording, found = self.study.wording, self.found
        lines = {"Model": self.study.plan.model} | rule_summary(wording, self.policy)
        lines["Profit"] = wording.money(found.profit)
        lines |= gain_summary(self.evaluation.versus)
        if found.takes_step:
            gain = wording.figure("profit", found.gain_held_out).full
            lines["Refining"] = f"{gain} over one cutoff, on held-out cases"
            lines["Recommended"] = "yes" if self.is_worth_taking else "no"
        return lines | findings_summary(self.findings)
