"""A vocabulary applied to one study: the names and number styles that every output shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from cutoff_app.words import figures
from cutoff_app.words.figures import Figure, Style
from cutoff_app.words.grammar import lowered
from cutoff_app.words.grammar import sentence as sentence
from cutoff_app.words.nouns import vocabulary
from cutoff_app.words.vocabulary import SHARED_NAMES, Vocabulary
from metrics_core.analysis import best_first
from metrics_core.base import Trade, cached_property, msg
from metrics_core.choice import Limit
from metrics_core.numeric import Direction, Estimate, Period
from metrics_core.study.plan import Nouns, Plan
from metrics_core.study.study import Study
from metrics_core.sweep import CELLS, METRICS, Event, rule_name

_MOST_PLACES = 12
_OF_REVIEWS = {"reviewed": msg("Sent to review"), "reviewed_share": msg("Share sent to review")}
_EACH: dict[Period, Callable[[str], str]] = {
    "day": lambda amount: msg("{amount} a day", amount=amount),
    "week": lambda amount: msg("{amount} a week", amount=amount),
    "month": lambda amount: msg("{amount} a month", amount=amount),
    "quarter": lambda amount: msg("{amount} a quarter", amount=amount),
}


@dataclass(frozen=True)
class Wording:
    trade: Trade
    event: Event
    risk: Direction
    """The way that scores go as the event gets likelier."""
    currency: str = ""
    nouns: Nouns = Nouns()

    @classmethod
    def of(cls, study: Study, model: str | None = None) -> "Wording":
        direction = study.data.models[model or study.plan.model].direction
        return cls.for_plan(study.plan, study.predictions.roles.positive, direction)

    @classmethod
    def for_plan(cls, plan: Plan, positive: str | None, direction: Direction) -> "Wording":
        event = plan.spoken_event(positive)
        speech, currency = plan.speech, plan.assumptions.currency
        return cls(speech.trade, event, event.direction(direction), currency, speech.nouns)

    @cached_property
    def words(self) -> Vocabulary:
        return vocabulary(self.trade, self.nouns)

    def key(self, key: str) -> str:
        """From a key that takes the event as positive to the engine's key, or back."""
        return self.event.key(key)

    def name(self, key: str) -> str:
        """The plain name of one of the engine's cells or measures."""
        if key == "event_rate":
            others = msg("Share of {what}", what=self.words.others)
            return self.event.first(self.words.names[key], others)[0]
        if key in _OF_REVIEWS:
            return _OF_REVIEWS[key]
        return self.words.names.get(self.key(key)) or SHARED_NAMES.get(key) or METRICS[key].name

    def technical(self, key: str) -> str:
        """The name that goes beside the plain one, if it adds anything."""
        name = key.upper() if key in CELLS else METRICS[key].name if key in METRICS else ""
        return "" if name == self.name(key) else name

    def in_sentence(self, key: str) -> str:
        name = METRICS[key].name if key in ("f1", "accuracy") else self.name(key)
        return name if key in ("f1", "mcc", "youden", "kappa") else lowered(name)

    def style(self, key: str) -> Style:
        if key in ("profit", "budget"):
            return figures.money_style(self.currency)
        if key in (*CELLS, "flagged", "reviewed", "passed"):
            return figures.COUNT
        if key in ("f1", "mcc", "kappa", "youden", "roc_auc"):
            return figures.DECIMAL
        return figures.TIMES if key == "lift" else figures.PERCENT

    def figure(self, key: str, value: float | Estimate) -> Figure:
        return self.style(key)(value)

    def money(self, value: float) -> str:
        return figures.money(value, self.currency)

    def limit(self, limit: Limit, reached: float | None = None) -> str:
        """With `reached`, the bound has as many digits as `missing` gives that value."""
        name, bound = self.in_sentence(limit.key), self._apart(limit, reached)[0]
        if limit.per:
            bound = _EACH[limit.per](bound)
        match limit.comparison:
            case ">=":
                return msg("{name} at least {bound}", name=name, bound=bound)
            case "<=":
                return msg("{name} at most {bound}", name=name, bound=bound)
            case ">":
                return msg("{name} over {bound}", name=name, bound=bound)
        return msg("{name} under {bound}", name=name, bound=bound)

    def missing(self, limit: Limit, reached: float) -> str:
        """A value, with enough digits to tell it from the limit's bound."""
        return self._apart(limit, reached)[1]

    def _apart(self, limit: Limit, reached: float | None) -> tuple[str, str]:
        style = self.style(limit.key)
        pair = (limit.bound, limit.bound if reached is None else reached)
        bound, value = map(style.write, pair)
        if bound != value or pair[0] == pair[1]:
            return bound, value
        for places in range(2, _MOST_PLACES):
            if limit.key in ("profit", "budget"):
                finer, value = (figures.money(one, self.currency, places) for one in pair)
            else:
                write = figures.percent if style is figures.PERCENT else figures.decimal
                finer, value = (write(one, places) for one in pair)
            if finer != value:
                break
        # A round bound, which is the usual kind, needs no more digits than it had.
        is_round = float(f"{limit.bound:.2g}") == limit.bound
        return bound if is_round else finer, value

    def breach(self, limit: Limit, value: float) -> str:
        """A limit and the value that breaks it, with enough digits to see that it does."""
        wanted, reached = self.limit(limit, value), self.missing(limit, value)
        return msg("the limit “{limit}”, at {value}", limit=wanted, value=reached)

    @property
    def flagging(self) -> str:
        return self.event.first(self.words.acting, self.words.leaving)[0]

    def verb(self, flagged: bool) -> str:
        """What happens to the cases that the engine flags, or passes."""
        return self.event.first(self.words.act, self.words.leave)[0 if flagged else 1]

    def action(self, flagged: bool) -> str:
        """The verb as lists and exported rules hold it, which is the same in every language."""
        return str(self.verb(flagged))

    @property
    def review_action(self) -> str:
        return str(self.words.review)

    def tier_order(self, tiers: int) -> range:
        return best_first(tiers, self.risk, self.trade)

    def cutoff(self, threshold: float) -> str:
        """A number, or for the two ends what they do."""
        if math.isfinite(threshold):
            return figures.score(threshold)
        words, is_all = self.words, rule_name(threshold, self.risk) == "everyone"
        if is_all or self.trade == "credit":
            verb = words.act if is_all else words.leave
            if self.nouns.cases:
                return msg("{verb} all {cases}", verb=verb, cases=words.cases)
            return msg("{verb} everyone", verb=verb)
        if self.nouns.cases:
            return msg("{verb} no {cases}", verb=words.act, cases=words.cases)
        return msg("{verb} nobody", verb=words.act)

    def scores(self, threshold: float, *, acted: bool = True) -> str:
        """The scores on one side of a cutoff."""
        if acted == (self.risk == "higher"):
            return msg("{score} or more", score=figures.score(threshold))
        return msg("under {score}", score=figures.score(threshold))

    def rule(self, threshold: float) -> str:
        """Such as "decline at 0.20 or more", or "approve at 620 or more"."""
        is_end = math.isinf(threshold)
        return self.cutoff(threshold) if is_end else self.rule_at(figures.score(threshold))

    def rule_at(self, score: str) -> str:
        if self.risk == "lower" and self.trade != "credit":
            return msg("{verb} under {score}", verb=self.words.act, score=score)
        verb = self.words.act if self.risk == "higher" else self.words.leave
        return msg("{verb} at {score} or more", verb=verb, score=score)
