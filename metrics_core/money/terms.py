"""What is at stake, as each trade states it. Terms hold what was typed; `payoff` checks it."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

from metrics_core.base import InputError, msg
from metrics_core.money.payoff import NOTHING, Payoff
from metrics_core.sweep import CELLS, Cells

_RISING, _FALLING = (1.25, 1.5, 2.0), (0.8, 0.65, 0.5)


@dataclass(frozen=True)
class Lever:
    """One figure that a trade asks for. `key` is its field in the terms."""

    key: str
    name: str
    unit: Literal["money", "share", "count"] = "money"

    def check(self, value: float) -> None:
        """Raise `InputError` if the figure is out of range."""
        if self.unit == "share" and not 0 <= value <= 1:
            said = msg(
                "{name} must be from 0% to 100%, not {found:,.10g}%.",
                name=self.name,
                found=value * 100,
            )
        elif self.unit == "count" and not value > 0:
            said = msg("{name} must be over 0, not {value:,.10g}.", name=self.name, value=value)
        elif not value >= 0:
            said = msg(
                "{name} cannot be negative, but it is {value:,.10g}.", name=self.name, value=value
            )
        else:
            return
        raise InputError(said)


@dataclass(frozen=True)
class Product:
    """One term of a profit: `value`, which is worked out from levers, times what `unit` pays.

    `key` says how: "value*kept" is a product of two levers, "/worth" is one over a lever, and
    "cost-share" is a lever's share of the amount. Any other key stands for 1.
    """

    key: str
    value: float
    unit: Payoff


class _Terms:
    """What every kind of terms can do, given its `asks` and its `_payoff`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    is_money: ClassVar[bool] = True
    bad_times: ClassVar[tuple[float, ...]] = _FALLING
    """The usual stresses. Where acting on an event is what earns, bad times bring fewer."""

    @property
    def asks(self) -> tuple[Lever, ...]:
        raise NotImplementedError

    def _payoff(self) -> Payoff:
        """With the event as the positive class."""
        raise NotImplementedError

    def payoff(self, event_is_positive: bool = True) -> Payoff:
        """What each cell pays, or `InputError` if a figure is out of range."""
        for lever in self.asks:
            lever.check(self.value_of(lever.key))
        if not (least := min(self.shares().values(), default=0)) >= 0:
            raise InputError(
                msg(
                    "A share of the amount cannot be negative, but it is {value:,.10g}%.",
                    value=least * 100,
                )
            )
        return self._payoff() if event_is_positive else self._payoff().swapped()

    def lever(self, key: str) -> Lever:
        return next(one for one in self.asks if one.key == key)

    def value_of(self, key: str) -> float:
        return getattr(self, key)

    def levers(self) -> dict[str, float]:
        """The figures that a what-if can change, by key."""
        return {one.key: self.value_of(one.key) for one in self.asks}

    def with_lever(self, key: str, value: float) -> Self:
        return replace(self, **{key: value})

    def shares(self) -> dict[str, float]:
        """What some levers add to their fixed sum, as a share of the row's amount."""
        fields = {one.key: f"{one.key}_share" for one in self.asks}
        return {key: getattr(self, name) for key, name in fields.items() if hasattr(self, name)}

    def with_share(self, key: str, value: float) -> Self:
        return replace(self, **{f"{key}_share": value})

    def products(self) -> list[Product]:
        """The payoff taken apart, so that it can be summed again at other figures."""
        zero = self
        for one in self.asks:
            zero = zero.with_lever(one.key, 0)
        for key in self.shares():
            zero = zero.with_share(key, 0)
        sizes = [(x.key, x.key, self.value_of(x.key), zero.with_lever) for x in self.asks]
        sizes += [(f"{k}-share", k, x, zero.with_share) for k, x in self.shares().items() if x]
        return [
            Product(name, abs(value), only(key, -1 if is_cost(key, value) else 1)._payoff())
            for name, key, value, only in sizes
        ]


def is_cost(key: str, value: float) -> bool:
    """Whether a lever's figure is a cost that is typed as negative, as a wrong cell's is."""
    return value < 0 or (not value and key in ("fp", "fn"))


@dataclass(frozen=True)
class CampaignTerms(_Terms):
    """Every contact costs, and a sale earns. A budget counts only the fixed cost."""

    cost: float
    margin: float
    kind: Literal["campaign"] = "campaign"
    cost_share: float = 0.0
    margin_share: float = 0.0

    @property
    def asks(self) -> tuple[Lever, ...]:
        return Lever("cost", msg("Cost of a contact")), Lever("margin", msg("Margin on a sale"))

    def _payoff(self) -> Payoff:
        return Payoff(
            Cells(self.margin - self.cost, -self.cost, 0.0, 0.0),
            Cells(self.margin_share - self.cost_share, 0 - self.cost_share, 0.0, 0.0),
            Cells(self.cost, self.cost, 0.0, 0.0),
        )


@dataclass(frozen=True)
class CreditTerms(_Terms):
    """An approved loan earns `margin` or loses `loss`, as shares of its amount."""

    margin: float
    loss: float
    amount: float | None = None
    """A typical amount, or None to use each row's own."""
    kind: Literal["credit"] = "credit"
    bad_times = _RISING

    @property
    def asks(self) -> tuple[Lever, ...]:
        return (
            Lever("margin", msg("Margin on a repaid loan"), "share"),
            Lever("loss", msg("Loss on a default"), "share"),
        )

    def _payoff(self) -> Payoff:
        # A declined loan pays nothing: charging the margin forgone too would count it twice.
        if self.amount is None:
            return Payoff(per_amount=Cells(0.0, 0.0, -self.loss, self.margin))
        Lever("amount", msg("Typical loan")).check(self.amount)
        return Payoff(Cells(0.0, 0.0, -self.loss * self.amount, self.margin * self.amount))


@dataclass(frozen=True)
class RetentionTerms(_Terms):
    """Every offer costs, and keeps the share `kept` of the leavers who get it."""

    value: float
    cost: float
    kept: float
    kind: Literal["retention"] = "retention"
    value_share: float = 0.0

    @property
    def asks(self) -> tuple[Lever, ...]:
        return (
            Lever("value", msg("A customer’s value")),
            Lever("cost", msg("Cost of an offer")),
            Lever("kept", msg("Leavers an offer keeps"), "share"),
        )

    def _payoff(self) -> Payoff:
        return Payoff(
            Cells(self.kept * self.value - self.cost, -self.cost, 0.0, 0.0),
            Cells(self.kept * self.value_share, 0.0, 0.0, 0.0),
            Cells(self.cost, self.cost, 0.0, 0.0),
        )

    def products(self) -> list[Product]:
        """A customer's value counts only for those who are kept."""
        units = (
            RetentionTerms(1, 0, 1),
            RetentionTerms(0, 1, 1),
            RetentionTerms(0, 0, 1, value_share=1),
        )
        keys = "value*kept", "cost", "value-share*kept"
        values = self.value * self.kept, self.cost, self.value_share * self.kept
        found = list(map(Product, keys, values, (unit.payoff() for unit in units)))
        return found if self.value_share else found[:2]


@dataclass(frozen=True)
class FraudTerms(_Terms):
    """Stopping a fraud saves its `loss`, and stopping a genuine case costs."""

    loss: float
    cost: float
    by_amount: bool = False
    """Whether the loss is a share of each row's amount, and not a sum."""
    kind: Literal["fraud"] = "fraud"

    @property
    def asks(self) -> tuple[Lever, ...]:
        loss = Lever("loss", msg("Loss on a fraud"))
        if self.by_amount:
            loss = Lever("loss", msg("Share of a fraud that is lost"), "share")
        return loss, Lever("cost", msg("Cost of a false alarm"))

    def _payoff(self) -> Payoff:
        fixed, share = (0.0, self.loss) if self.by_amount else (self.loss, 0.0)
        return Payoff(Cells(fixed, -self.cost, 0.0, 0.0), Cells(share, 0.0, 0.0, 0.0))


@dataclass(frozen=True)
class ScreeningTerms(_Terms):
    """One found case is worth `worth` needless work-ups.

    Its profit is counted in true cases, and so is the net benefit times the number of patients.
    """

    worth: float
    kind: Literal["screening"] = "screening"
    is_money = False

    @property
    def asks(self) -> tuple[Lever, ...]:
        return (Lever("worth", msg("Needless work-ups worth one found case"), "count"),)

    @property
    def risk_threshold(self) -> float:
        """The risk at which a work-up is just worth it."""
        return 1 / (self.worth + 1)

    def _payoff(self) -> Payoff:
        return Payoff(tp=1, fp=-1 / self.worth)

    def products(self) -> list[Product]:
        return [Product("found", 1, Payoff(tp=1)), Product("/worth", 1 / self.worth, Payoff(fp=-1))]


@dataclass(frozen=True)
class CellTerms(_Terms):
    """What each cell of the matrix pays. A false alarm's cost is taken as the cost of a flag."""

    fixed: Cells[float] = NOTHING
    per_amount: Cells[float] = NOTHING
    kind: Literal["general"] = "general"
    bad_times = _RISING

    @property
    def asks(self) -> tuple[Lever, ...]:
        """They take their names from the trade's words for the cells."""
        return tuple(Lever(cell, "") for cell in CELLS)

    def payoff(self, event_is_positive: bool = True) -> Payoff:
        """What each cell pays. The cells already follow the positive class, and have any sign."""
        return self._payoff()

    def _payoff(self) -> Payoff:
        cost = max(-self.fixed.fp, 0.0)
        return Payoff(self.fixed, self.per_amount, Cells(cost, cost, 0.0, 0.0))

    def value_of(self, key: str) -> float:
        return self.fixed[key]

    def levers(self) -> dict[str, float]:
        """The fixed sums that are not zero, by cell."""
        return {cell: self.fixed[cell] for cell in CELLS if self.fixed[cell]}

    def with_lever(self, key: str, value: float) -> Self:
        return replace(self, fixed=replace(self.fixed, **{key: value}))

    def shares(self) -> dict[str, float]:
        return {cell: self.per_amount[cell] for cell in CELLS}

    def with_share(self, key: str, value: float) -> Self:
        return replace(self, per_amount=replace(self.per_amount, **{key: value}))

    @classmethod
    def like(cls, payoff: Payoff, amount: float) -> "CellTerms":
        """What another payoff comes to for a case of this amount."""
        pairs = zip(payoff.fixed, payoff.per_amount, strict=True)
        return cls(Cells(*(round(fixed + rate * amount, 2) for fixed, rate in pairs)))

    def swapped(self) -> "CellTerms":
        """The same terms when the other class is positive and the other side is flagged."""
        return CellTerms(self.fixed.swapped(), self.per_amount.swapped())


Terms = CampaignTerms | CreditTerms | RetentionTerms | FraudTerms | ScreeningTerms | CellTerms
