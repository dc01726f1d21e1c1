"""A vocabulary applied to one model: the names and number styles that every output shares."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from metrics_core.analysis import best_first
from metrics_core.base import Trade, cached_property, msg, together
from metrics_core.choice import Action, Choice, Limit, Refinement
from metrics_core.money import Lever
from metrics_core.numeric import Direction, Estimate, Period, decimal_places
from metrics_core.sweep import CELLS, METRICS, Event, rule_name
from metrics_core.wording import figures
from metrics_core.wording.figures import Figure, Style, joined, lowered
from metrics_core.wording.trades import TRADES, TradeRecord
from metrics_core.wording.vocabulary import SHARED_NAMES, Nouns, Vocabulary, with_nouns

_MOST_PLACES = 12
_OF_REVIEWS = {"reviewed": msg("Sent to review"), "reviewed_share": msg("Share sent to review")}
_EACH: dict[Period, Callable[[str], str]] = {
    "day": lambda amount: msg("{amount} a day", amount=amount),
    "week": lambda amount: msg("{amount} a week", amount=amount),
    "month": lambda amount: msg("{amount} a month", amount=amount),
    "quarter": lambda amount: msg("{amount} a quarter", amount=amount),
}


def each_period(amount: str, period: Period) -> str:
    """Such as "120 a day"."""
    return _EACH[period](amount)


@dataclass(frozen=True)
class Wording:
    """Names cells, measures, rules and limits in a trade's words.

    Keys are the engine's, which count by the positive class. The words are about the event, and
    this class goes between the two.
    """

    trade: Trade
    event: Event
    risk: Direction
    """The way that scores go as the event gets likelier."""
    currency: str = ""
    nouns: Nouns = Nouns()
    is_money: bool = True
    """False where the profit is a net benefit, which is counted in true cases."""

    @property
    def record(self) -> TradeRecord:
        return TRADES[self.trade]

    @cached_property
    def words(self) -> Vocabulary:
        return with_nouns(self.record.words, self.nouns)

    def key(self, key: str) -> str:
        """From a key that takes the event as positive to the engine's key, or back."""
        return self.event.key(key)

    def name(self, key: str) -> str:
        """The plain name of one of the engine's cells or measures."""
        if key == "event_rate":
            others = msg("Share of {what}", what=self.words.others)
            return self.event.first(self.words.names[key], others)[0]
        if key == "profit":
            return msg("Profit") if self.is_money else msg("Net benefit")
        if key in _OF_REVIEWS:
            return _OF_REVIEWS[key]
        return self.words.names.get(self.key(key)) or SHARED_NAMES.get(key) or METRICS[key].name

    def technical(self, key: str) -> str:
        """The name that goes beside the plain one, if it adds anything."""
        if key not in METRICS or (self.words.is_technical and self.key(key) in self.words.names):
            return key.upper() if key in CELLS else ""
        name = METRICS[key].name
        return "" if name.lower() == self.name(key).lower().replace("-", " ") else name

    def in_sentence(self, key: str) -> str:
        """A measure's name, fit for the middle of a sentence."""
        name = METRICS[key].name if key in ("f1", "accuracy") else self.name(key)
        return name if key in METRICS and METRICS[key].scale == "decimal" else lowered(name)

    def style(self, key: str) -> Style:
        """How a measure's numbers are written."""
        if key in ("profit", "budget", "value_caught"):
            return self._money_style("short")
        if key in (*CELLS, "flagged", "reviewed", "passed", "flagged_per_period"):
            return figures.COUNT
        if key == "kept":
            return figures.WHOLE
        scale = METRICS[key].scale if key in METRICS else "decimal" if key == "roc_auc" else "rate"
        return {"rate": figures.PERCENT, "decimal": figures.DECIMAL, "times": figures.TIMES}[scale]

    def figure(self, key: str, value: float | Estimate) -> Figure:
        """A value of a measure, in its style."""
        return self.style(key)(value)

    def money(self, value: float) -> str:
        """A sum in the plan's currency."""
        return self.style("profit").write(value)

    def about(self, value: float) -> str:
        """A sum to two digits, for a sentence. A net benefit comes with its unit."""
        size = self.rough_money.write(figures.roughly(value))
        return size if self.is_money else msg("{n} true cases", n=size)

    def price(self, value: float) -> str:
        """A figure of the money, with every digit that it was given."""
        places = decimal_places(np.array([value]), _MOST_PLACES)
        return figures.money(value, self.currency, places and max(places, 2))

    def lever_name(self, lever: Lever) -> str:
        """The name of one of the figures that the terms ask for."""
        return lever.name or msg("{cell}, each", cell=self.name(lever.key))

    def lever_value(self, lever: Lever, value: float) -> str:
        """Such a figure as it was given."""
        return figures.given_percent(value) if lever.unit == "share" else self.price(value)

    @property
    def rough_money(self) -> Style:
        """For a sum that has been rounded, with no digit that it lacks."""
        return self._money_style("rough")

    @property
    def exact_money(self) -> Style:
        """Every digit, for a table that a calculator may check."""
        return self._money_style("exact")

    def _money_style(self, digits: figures.Digits) -> Style:
        return figures.money_style(self.currency, digits) if self.is_money else figures.COUNT

    def limit(self, limit: Limit, reached: float | None = None) -> str:
        """With `reached`, the bound has as many digits as `missing` gives that value."""
        name, bound = self.in_sentence(limit.key), self._apart(limit, reached)[0]
        if limit.per:
            bound = each_period(bound, limit.per)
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
        """What flagging is called, such as "declining"."""
        return self.event.first(self.words.acting, self.words.leaving)[0]

    def verb(self, flagged: bool) -> str:
        """What happens to the cases that the engine flags, or passes."""
        return self.event.first(self.words.act, self.words.leave)[0 if flagged else 1]

    def verb_of(self, action: Action) -> str:
        """What is done to a case, such as "decline"."""
        is_review = action == Action.REVIEWED
        return self.words.review if is_review else self.verb(action == Action.FLAGGED)

    def action(self, action: Action) -> str:
        """That verb as lists and exported rules hold it, which is the same in every language."""
        return str(self.verb_of(action))

    @property
    def aims_at(self) -> Action:
        """The side that the trade looks for: those to contact, or those to approve."""
        return Action.FLAGGED if self.key(self.words.bold) == "flagged" else Action.PASSED

    def tier_order(self, tiers: int) -> range:
        """The places of that many tiers, the best first."""
        return best_first(tiers, self.risk, self.trade)

    def cutoff(self, threshold: float) -> str:
        """A number, or for the two ends what they do."""
        if math.isfinite(threshold):
            return figures.score(threshold)
        words, is_all = self.words, rule_name(threshold, self.risk) == "everyone"
        if is_all or words.bold == "passed":
            verb = words.act if is_all else words.leave
            if self.nouns.cases:
                return msg("{verb} all {cases}", verb=verb, cases=words.cases)
            return msg("{verb} everyone", verb=verb)
        if self.nouns.cases:
            return msg("{verb} no {cases}", verb=words.act, cases=words.cases)
        return msg("{verb} nobody", verb=words.act)

    def cutoff_cell(self, threshold: float) -> Figure | str:
        """The same for a table, where a number stays one."""
        return figures.SCORE(threshold) if math.isfinite(threshold) else self.cutoff(threshold)

    def rule(self, threshold: float) -> str:
        """Such as "decline at 0.20 or more", or "approve at 620 or more"."""
        is_end = math.isinf(threshold)
        return self.cutoff(threshold) if is_end else self.rule_at(figures.score(threshold))

    def rule_at(self, score: str) -> str:
        """As `rule`, for a cutoff that is already written."""
        if self.risk == "lower" and self.words.bold == "flagged":
            return msg("{verb} under {score}", verb=self.words.act, score=score)
        verb = self.words.act if self.risk == "higher" else self.words.leave
        return msg("{verb} at {score} or more", verb=verb, score=score)


def no_cutoff(wording: Wording, choice: Choice) -> str:
    """Says that no cutoff meets the limits, and how near one comes."""
    wanted, reached = _nearest(wording, choice)
    return msg(
        "No cutoff gives {wanted}. The nearest is to {rule}, with {reached}.",
        wanted=wanted,
        rule=wording.rule(choice.point.threshold),
        reached=reached,
    )


def no_policy(wording: Wording, found: Refinement) -> str:
    """Says that no policy meets the limits, or none was found, and how near one cutoff comes."""
    wanted, reached = _nearest(wording, found.single)
    nearest = msg(
        "The nearest single cutoff is to {rule}, with {reached}.",
        rule=wording.rule(found.single.point.threshold),
        reached=reached,
    )
    if found.is_impossible:
        said = msg("No such policy gives {limits}. Ease one of the limits.", limits=wanted)
        return together((said, nearest))
    said = msg(
        "The search found no such policy that meets all the limits, though there may be one. Ease "
        "one of them."
    )
    return together(
        (msg("The search stopped early.") if found.stopped_early else "", said, nearest)
    )


def _nearest(wording: Wording, choice: Choice) -> tuple[str, str]:
    """The limits, and what a cutoff reaches, with the digits to see which it misses."""
    wanted, reached = [], []
    for report in choice.limits:
        limit, value = report.limit, report.reached.value
        name, shown = wording.in_sentence(limit.key), wording.missing(limit, value)
        if limit.met(value) and not report.met:  # a safe goal, which its interval misses
            value = report.reached.interval[not limit.is_floor]
            shown = msg(
                "{value} (but {end} at the end of its 95% interval)",
                value=shown,
                end=wording.missing(limit, value),
            )
        wanted.append(wording.limit(limit, value))
        reached.append(msg("{name} {value}", name=name, value=shown))
    safely = msg("{limits} across the whole 95% interval", limits=joined(wanted))
    return safely if choice.safe else joined(wanted), joined(reached)
