"""The result of `Study.compare`: the current model, the champion, against each challenger."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from metrics_core.analysis import (
    AtVolume,
    Comparison,
    Crossing,
    Matchup,
    SharedRows,
    Standings,
    TopCases,
    Verdict,
    Volume,
    at_volume,
    brier_score,
    check_comparable,
    crossing,
    match_up,
    paired_aucs,
    standings,
    volume_of,
)
from metrics_core.base import Finding, InputError, cached_property, msg, quoted, together
from metrics_core.choice import Action, Members, Policy, recommend
from metrics_core.money import drawing_table, estimate, measure
from metrics_core.numeric import Estimate
from metrics_core.study.result import Json, Result, data_json, findings_summary, ranking_json
from metrics_core.study.scenario import Scenario
from metrics_core.study.tiers import cross_validated_sweep
from metrics_core.sweep import Cells, Dataset, Points, Sweep
from metrics_core.wording import DECIMAL, FINE, WHOLE, count, delong_note

_NAME_OTHER_SCORES = ("score_left_out", "roles_unsure")
_NEARLY_ALL = 0.9
"""The share of the rows that may be left, when a model that lacks a few is drawn with the rest."""

Conclusion = Literal[
    "unshared", "backwards", "rescaled", "alike", "best", "beats", "champion", "too few", "unclear"
]
"""How the comparison at equal volume comes out."""
Standing = Verdict | Literal["champion", "unshared", "backwards", "withheld", "too few"]
"""A model's verdict against the champion, or why it has none."""


@dataclass(frozen=True, eq=False)
class Switch:
    """What would change under the challenger, at real cutoffs. The event is the positive class."""

    matchup: Matchup
    """The same by the data's own positive class."""
    volumes: tuple[float, float]
    """On the side that the trade looks for: the champion's cases, then the challenger's."""
    is_uneven: bool
    """The volumes were to be equal, and tied scores keep them apart."""
    caught: Estimate
    """How many more events the challenger acts on."""
    swaps: Cells[float]
    """The cases that change sides, by the cell that the challenger puts them in."""
    event_rates: tuple[float, float]
    """Among those newly acted on, then among those newly left alone."""


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(Result):
    """Which model ranks better over all cutoffs, and which wins at one volume."""

    study: Scenario
    volume: Volume | None = None
    """By default, what the policy flags outright on each pair's rows."""

    def check(self) -> None:
        """Raises `InputError` if there is nothing to compare, or not at this volume."""
        study, volume = self.study, self.volume
        try:
            check_comparable([self.shared_rows(name) for name in study.challengers])
        except InputError as error:
            leads = (f.message for f in study.predictions.findings if f.code in _NAME_OTHER_SCORES)
            raise InputError(together([error.message, *leads])) from None
        if volume and volume.among(cases := study.sweep.total) > cases * (1 + 1e-9):
            raise InputError(
                msg(
                    "--flagged {wanted} is more than the {n} cases that {champion} scored and that "
                    "have an outcome.",
                    wanted=count(volume.size),
                    n=count(cases),
                    champion=quoted(self.champion),
                )
            )

    @property
    def champion(self) -> str:
        return self.study.plan.model

    @cached_property
    def challenger(self) -> str:
        """The one that the user chose, or else the strongest at the operating point."""
        others, chosen = self.study.challengers, self.study.plan.view.challenger
        if chosen and chosen in others:
            return chosen
        if len(others) == 1:
            return others[0]
        return self.standings.strongest or next(iter(self.standings.pairs), others[0])

    def shared_rows(self, challenger: str, data: Dataset | None = None) -> SharedRows:
        """The rows that it and the champion both scored. By default of those that choose."""
        return self.study.cached(SharedRows.of, data or self.study.data, self.champion, challenger)

    @cached_property
    def has_like_rows(self) -> bool:
        """Whether every challenger that can be compared at all is compared on the same rows."""
        shared = [one for one in map(self.shared_rows, self.study.challengers) if one.rarer]
        return all(map(shared[0].is_like, shared))

    def is_partial(self, shared: SharedRows) -> bool:
        """Whether the challenger lacks a score on some of the champion's rows."""
        return shared.rows < self.rows_scored(self.champion)

    def rows_scored(self, model: str) -> int:
        """Of those that choose and have an outcome."""
        return int(self.study.data.used(model).sum())

    @property
    def fuller_model(self) -> str | None:
        """One that would let the challengers be compared on many more rows, as the champion."""
        rows = sorted(self.study.challengers, key=self.rows_scored, reverse=True)[:2]
        most = self.rows_scored(rows[-1]) * _NEARLY_ALL
        return rows[0] if len(rows) > 1 and self.rows_scored(self.champion) < most else None

    def is_flattered(self, model: str) -> bool:
        """An isotonic fit ranks the rows that it was fitted on better than it will new ones."""
        fits = self.study.plan.recalibrations
        return any(one.name == model and one.mapping.method == "isotonic" for one in fits)

    def first_backwards(self, models: Iterable[str]) -> str | None:
        """The first of these whose scores seem to run against its direction."""
        return next(filter(self.study.is_backwards, models), None)

    def standing(self, model: str, verdict: Verdict) -> Standing:
        """A test's verdict on a model, unless something keeps it from counting."""
        if model == self.champion:
            return "champion"
        if not (shared := self.shared_rows(model)).rarer:
            return "unshared"
        if self.study.is_backwards(model):
            return "backwards"
        if self.study.is_backwards(self.champion) or self.is_flattered(model):
            return "withheld"
        return verdict if shared.has_enough else "too few"

    @property
    def best(self) -> str | None:
        """The first of those that beat the champion: at the volume if given, and else by AUC."""
        if self.volume:
            return None if self.backwards else self.standings.winner
        verdicts = ((n, self.aucs.pair(n).verdict) for n in self.aucs.order if n != self.champion)
        return next((n for n, verdict in verdicts if self.standing(n, verdict) == "better"), None)

    @cached_property
    def findings(self) -> list[Finding]:
        study, found = self.study, self.study.data_findings
        for name in study.challengers:
            if name in study.predictions.data.models:
                own = study.predictions.findings_for(name) + study.score_findings(name)
                found += [finding for finding in own if finding not in found]
        return found

    # Over all cutoffs

    @cached_property
    def aucs(self) -> Comparison:
        """Each model's ranking, and a paired test of each challenger's AUC."""
        pairs = tuple(map(self.shared_rows, self.study.challengers))
        return self.study.cached(paired_aucs, self.study.data, pairs)

    def rows_ranked(self, model: str) -> int:
        """How many rows a model's ranking is on."""
        return int(self.aucs.judged_on[model].used(model).sum())

    def champions_auc(self, challenger: str) -> float:
        """On the rows that it shares with this challenger."""
        shared = self.shared_rows(challenger)
        return shared.data.sweep(self.champion).roc_auc if shared.rarer else math.nan

    @cached_property
    def drawn(self) -> tuple[list[str], Dataset]:
        """The models that can be shown side by side, and the rows that all of them scored.

        Those are nearly all the rows of the challenger that the user chose, or else of the one with
        most. So a model that scored few is left out, and takes no rows from the rest.
        """
        study = self.study
        shared = [one for one in map(self.shared_rows, study.challengers) if one.rarer]
        first, *others = sorted(
            shared, key=lambda one: (one.challenger != study.plan.view.challenger, -one.rows)
        )
        models, data = [self.champion, first.challenger], first.data
        for name in (one.challenger for one in others):
            both = SharedRows.of(data, self.champion, name)
            if both.rarer and both.rows >= _NEARLY_ALL * first.rows:
                models.append(name)
                data = data if both.rows == data.used(self.champion).sum() else both.data
        return models, data

    @property
    def rows_drawn(self) -> int:
        return int(self.drawn[1].used(self.champion).sum())

    def sweep(self, model: str) -> Sweep:
        """That of a model that is `drawn`, scaled as the champion's cases are to those planned."""
        sweep = self.drawn[1].sweep(model)
        total = sweep.total * self._scale
        return sweep if total == sweep.total else self.study.cached(Sweep.scaled_to, sweep, total)

    def curve(self, model: str) -> pd.DataFrame:
        """A thinned threshold table of that sweep, to draw from."""
        return self.study.cached(drawing_table, self.sweep(model), self.study.payoff)

    def best_profit(self, model: str) -> float:
        """At its recommended cutoff. NaN without money, if not `drawn`, or if limits forbid."""
        study, payoff = self.study, self.study.payoff
        if payoff is None or model not in self.drawn[0]:
            return math.nan
        best = study.cached(recommend, self.sweep(model), replace(study.goal, aim="profit"), payoff)
        return estimate(best.point.points, "profit", payoff).value if best.feasible else math.nan

    def brier(self, model: str) -> float:
        """On the rows that it is ranked on, and cross-validated for a recalibration."""
        data = self.aucs.judged_on[model]
        if data.models[model].is_class:
            return math.nan
        return self.study.cached(brier_score, cross_validated_sweep(self.study, data, model))

    # At equal volume

    @cached_property
    def standings(self) -> Standings:
        """Each challenger that shares rows of both outcomes, and which model wins."""
        study = self.study
        shared = [one for name in study.challengers if (one := self.shared_rows(name)).rarer]
        pairs = tuple(self._at_volume(one, self.volume, self._scale) for one in shared)
        excluded = (n for n in study.challengers if study.is_backwards(n) or self.is_flattered(n))
        return study.cached(standings, study.data, pairs, study.payoff, tuple(excluded))

    @property
    def backwards(self) -> str | None:
        """A model that is read backwards, and so stands in the way of any conclusion."""
        found = self.standings
        return self.first_backwards([self.champion, *([] if found.strongest else found.pairs)])

    @property
    def conclusion(self) -> Conclusion:
        """Who wins, or why that cannot be said. "best" is ahead of all, "beats" of the champion."""
        found, challengers = self.standings, len(self.study.challengers)
        if not found.pairs:
            return "unshared"
        if self.backwards:
            return "backwards"
        if found.strongest is None:
            return "rescaled"
        pair, is_complete = found.pairs[found.strongest], len(found.pairs) == challengers
        if pair.treats_all_alike:
            return "alike"
        if found.winner:
            is_alone = not (found.tied_with or found.excluded)
            return "best" if is_complete and is_alone and challengers > 1 else "beats"
        if found.champion_wins and is_complete:
            return "champion"
        return "unclear" if pair.shared.has_enough else "too few"

    @property
    def margin(self) -> AtVolume | None:
        """The strongest challenger against the champion, where that tells anything."""
        found = self.standings
        if found.strongest is None or self.conclusion in ("backwards", "alike"):
            return None
        return found.pairs[found.strongest]

    @property
    def treats_all_alike(self) -> bool:
        """Whether every pair flags nobody or everyone at this volume."""
        return all(pair.treats_all_alike for pair in self.standings.pairs.values())

    @property
    def by_gain(self) -> list[str]:
        """Every model, the best first on like rows. Those that share no rows come last."""
        return [*dict.fromkeys([*self.standings.order, self.champion, *self.study.data.models])]

    def events_caught(self, pair: AtVolume) -> list[float]:
        """The events that the champion acts on, and those that the challenger does."""
        return [self.study.event.as_positive(top.cells).tp.item() for top in pair.tops]

    def on_holdout(self, challenger: str) -> AtVolume | None:
        """The same pair on the held-out rows, at the share or under the policy that chose it."""
        data, volume = self.study.holdout_data, self.volume
        if data is None or not (shared := self.shared_rows(challenger, data)).rarer:
            return None
        if volume:
            chosen = self.standings.pairs[challenger]
            volume = Volume(chosen.flagged / chosen.cases, is_share=True)
        return self._at_volume(shared, volume, 1)

    @property
    def crossing(self) -> Crossing | None:
        """Where the lead changes hands with the challenger, if that is near this volume."""
        if not (pair := self.standings.pairs.get(self.challenger)):
            return None
        return self.study.cached(crossing, pair.shared, pair.flagged / pair.cases)

    def _at_volume(self, shared: SharedRows, volume: Volume | None, scale: float) -> AtVolume:
        cases = shared.data.sweep(shared.champion).total
        flagged = volume.among(cases) if volume else self._policy_volume(shared.data)
        return self.study.cached(at_volume, shared, flagged, self.study.payoff, scale)

    def _policy_volume(self, data: Dataset) -> float:
        study, policy = self.study, self.study.plan.policy
        return study.cached(_flagged, data, self.champion, policy, study.members(policy.by))

    @property
    def _scale(self) -> float:
        """From the cases in the data to those that are planned for."""
        return self.study.planned().total / self.study.sweep.total

    # At real cutoffs

    @cached_property
    def matchup(self) -> Matchup | None:
        """With the challenger, at single cutoffs. None if they share no rows of both outcomes."""
        study, shared = self.study, self.shared_rows(self.challenger)
        if not shared.rarer:
            return None
        threshold = study.plan.threshold
        if study.plan.policy.groups:  # the one cutoff that flags as many as the groups' cutoffs do
            sweep = shared.data.sweep(self.champion)
            threshold = sweep.cutoff(TopCases.of(sweep, self._policy_volume(shared.data)).split)
        return study.cached(
            match_up,
            shared,
            threshold,
            study.plan.view.basis,
            goal=study.goal,
            payoff=study.payoff,
            scale=self._scale,
            event=study.event,
        )

    @cached_property
    def switch(self) -> Switch | None:
        """The `matchup` in terms of the event."""
        if (found := self.matchup) is None:
            return None
        study, event = self.study, self.study.event
        side = event.key(study.wording.words.bold)
        is_apart = abs(found.more(side)) > max(1, found.champion.flagged / 200)
        acted, left = (found.swap_rate(event.key(k)) for k in ("precision", "false_omission_rate"))
        return Switch(
            found,
            volumes=(getattr(found.champion, side), getattr(found.challenger, side)),
            is_uneven=study.plan.view.basis == "volume" and is_apart,
            caught=event.first(found.positives_gained, found.negatives_spared)[0],
            swaps=event.as_positive(found.swaps),
            event_rates=(acted, left),
        )

    def changing_sides(self, *, acted: bool) -> pd.DataFrame:
        """The rows that only the challenger acts on, or that only it leaves alone."""
        if (found := self.matchup) is None:
            return pd.DataFrame()
        sides = self.study.event.first(found.newly_flagged, found.newly_passed)
        return self.study.predictions.frame(self.study.plan.column, sides[not acted])

    def operating_point(self, model: str, keys: Iterable[str]) -> list[float]:
        """Measures at a model's cutoff if it is in the matchup, and else at the policy's volume."""
        points = self._operating_point(model)
        return [measure(points, key, self.study.payoff).item() for key in keys]

    def _operating_point(self, model: str) -> Points:
        champion, sweep = self.champion, self.sweep(model)
        if self.study.plan.view.basis != "volume" and (matchup := self.matchup):
            for name, at in ((champion, matchup.champion), (self.challenger, matchup.challenger)):
                if name == model:
                    return sweep.at(at.threshold).points
        rows = self.drawn[1]
        share = self._policy_volume(rows) / rows.sweep(champion).total
        return TopCases.of(sweep, share * sweep.total).points

    def to_frame(self) -> pd.DataFrame:
        """A row for each model: its ranking and, for a challenger, the test of its AUC."""
        pairs = {pair.challenger: pair for pair in self.aucs.pairs}
        rows = {
            name: {
                "roc_auc": ranking.roc_auc,
                "low": ranking.auc.low,
                "high": ranking.auc.high,
                "average_precision": ranking.average_precision,
                "ks": ranking.ks,
                "auc_difference": pairs[name].difference.value if name in pairs else math.nan,
                "p_adjusted": pairs[name].p_adjusted if name in pairs else math.nan,
                "rows": self.rows_ranked(name),
            }
            for name, ranking in self.aucs.rankings.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("score")

    def _content(self) -> Json:
        aucs = self.aucs
        models = [
            {"score": name, "rows": self.rows_ranked(name), "ranking": ranking_json(one)}
            for name, one in aucs.rankings.items()
        ]
        pairs = [
            {
                "champion": pair.champion,
                "challenger": pair.challenger,
                "rows": pair.rows,
                "auc_difference": pair.difference.value,
                "ci": pair.difference.interval,
                "z": pair.z,
                "p": pair.p,
                "p_adjusted": pair.p_adjusted,
            }
            | ({"at_volume": self._volume_json(pair.challenger)} if self.volume else {})
            for pair in aucs.pairs
        ]
        own = {"models": models, "pairs": pairs, "method": aucs.method}
        rows = {"rows_compared": aucs.rows, "rows_lost": aucs.rows_lost}
        return data_json(self.study, self.findings) | own | rows

    def _volume_json(self, challenger: str) -> Json | None:
        if not (pair := self.standings.pairs.get(challenger)):
            return None
        return {
            "flagged": pair.flagged,
            "caught": [top.cells.tp.item() for top in pair.tops],
            "difference": pair.caught.value,
            "ci": pair.caught.interval,
        }

    def _summary(self) -> dict[str, str]:
        ranking = self.aucs.rankings[self.champion]
        auc, name = DECIMAL(ranking.auc).full, quoted(self.champion, len(self.champion))
        lines = {"Best": "No model clearly beats the current one."}
        if best := self.best:
            lines["Best"] = f"{quoted(best, len(best))}. To use it, give score={best!r}."
        lines["Current model"] = f"{name}, with an AUC of {auc}. {delong_note(ranking)}".strip()
        for pair in self.aucs.pairs:
            line = f"AUC {FINE.with_sign()(pair.difference).full}"
            if self.volume and (level := self.standings.pairs.get(pair.challenger)):
                line += f"; positives caught {WHOLE.with_sign()(level.caught).full}"
            line += "" if self.has_like_rows else f", on {pair.rows:,} rows"
            lines[quoted(pair.challenger, len(pair.challenger))] = line
        return lines | findings_summary(self.findings)


def _flagged(data: Dataset, model: str, policy: Policy, members: Members | None) -> float:
    if not policy.groups:
        return data.sweep(model).at(policy.cutoffs.threshold).flagged
    actions = policy.actions(data.models[model].scores, data.models[model].direction, members)
    return volume_of(data, model, actions == Action.FLAGGED)
