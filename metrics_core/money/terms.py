"""Money as a business states it. Terms hold what was typed; `payoff` checks it."""

from dataclasses import dataclass, replace
from typing import Literal

from metrics_core.base import InputError, msg
from metrics_core.money.payoff import NOTHING, Payoff
from metrics_core.sweep import CELLS, Cells


@dataclass(frozen=True)
class CampaignTerms:
    """Every contact costs, and a sale earns."""

    cost: float
    margin: float
    kind: Literal["campaign"] = "campaign"
    cost_share: float = 0.0
    margin_share: float = 0.0
    """On top of those, as shares of the row's amount. A budget counts only the fixed cost."""

    def payoff(self, event_is_positive: bool = True) -> Payoff:
        """What each cell pays, or `InputError` if a figure is out of range."""
        if not self.cost >= 0:
            raise InputError(
                msg(
                    "The cost of a contact cannot be negative, but it is {value:,.10g}.",
                    value=self.cost,
                )
            )
        if not self.margin >= 0:
            raise InputError(
                msg(
                    "The margin on a sale cannot be negative, but it is {value:,.10g}.",
                    value=self.margin,
                )
            )
        if not (least := min(self.shares().values())) >= 0:
            raise InputError(
                msg(
                    "A share of the amount cannot be negative, but it is {value:,.10g}%.",
                    value=least * 100,
                )
            )
        payoff = Payoff(
            Cells(self.margin - self.cost, -self.cost, 0.0, 0.0),
            Cells(self.margin_share - self.cost_share, 0 - self.cost_share, 0.0, 0.0),
            Cells(self.cost, self.cost, 0.0, 0.0),
        )
        return payoff if event_is_positive else payoff.swapped()

    def levers(self) -> dict[str, float]:
        """The figures that a what-if can change, by name."""
        return {"cost": self.cost, "margin": self.margin}

    def shares(self) -> dict[str, float]:
        """What each lever adds as a share of the amount."""
        return {"cost": self.cost_share, "margin": self.margin_share}

    def with_lever(self, name: str, value: float) -> "CampaignTerms":
        """With one of the `levers` changed."""
        return replace(self, cost=value) if name == "cost" else replace(self, margin=value)

    def with_share(self, name: str, value: float) -> "CampaignTerms":
        """With one of the `shares` changed."""
        if name == "cost":
            return replace(self, cost_share=value)
        return replace(self, margin_share=value)


@dataclass(frozen=True)
class CreditTerms:
    """An approved loan earns `margin` or loses `loss`, as shares of its amount."""

    margin: float
    loss: float
    amount: float | None = None
    """A typical amount, or None to use each row's own."""
    kind: Literal["credit"] = "credit"

    def payoff(self, event_is_positive: bool = True) -> Payoff:
        """What each cell pays, or `InputError` if a figure is out of range."""
        if not 0 <= self.margin <= 1:
            raise InputError(
                msg(
                    "The margin on a repaid loan must be from 0% to 100%, not {value:,.10g}%.",
                    value=self.margin * 100,
                )
            )
        if not 0 <= self.loss <= 1:
            raise InputError(
                msg(
                    "The share lost on a default must be from 0% to 100%, not {value:,.10g}%.",
                    value=self.loss * 100,
                )
            )
        # A declined loan pays nothing: charging the margin forgone too would count it twice.
        if self.amount is None:
            payoff = Payoff(per_amount=Cells(0.0, 0.0, -self.loss, self.margin))
        else:
            if not self.amount >= 0:
                raise InputError(
                    msg(
                        "The typical amount cannot be negative, but it is {value:,.10g}.",
                        value=self.amount,
                    )
                )
            payoff = Payoff(Cells(0.0, 0.0, -self.loss * self.amount, self.margin * self.amount))
        return payoff if event_is_positive else payoff.swapped()

    def levers(self) -> dict[str, float]:
        """The figures that a what-if can change, by name."""
        return {"margin": self.margin, "loss": self.loss}

    def with_lever(self, name: str, value: float) -> "CreditTerms":
        """With one of the `levers` changed."""
        return replace(self, loss=value) if name == "loss" else replace(self, margin=value)


@dataclass(frozen=True)
class CellTerms:
    """What each cell of the matrix pays. A false alarm's cost is taken as the cost of a flag."""

    fixed: Cells[float] = NOTHING
    per_amount: Cells[float] = NOTHING
    kind: Literal["general"] = "general"

    def payoff(self, event_is_positive: bool = True) -> Payoff:
        """What each cell pays. The cells already follow the positive class."""
        cost = max(-self.fixed.fp, 0.0)
        return Payoff(self.fixed, self.per_amount, Cells(cost, cost, 0.0, 0.0))

    def levers(self) -> dict[str, float]:
        """The fixed sums that are not zero, by cell."""
        return {cell: self.fixed[cell] for cell in CELLS if self.fixed[cell]}

    def with_lever(self, name: str, value: float) -> "CellTerms":
        """With one cell's fixed sum changed."""
        return replace(self, fixed=replace(self.fixed, **{name: value}))

    def shares(self) -> dict[str, float]:
        """What each cell adds as a share of the amount."""
        return {cell: self.per_amount[cell] for cell in CELLS}

    def with_share(self, name: str, value: float) -> "CellTerms":
        """With one cell's share of the amount changed."""
        return replace(self, per_amount=replace(self.per_amount, **{name: value}))

    @classmethod
    def like(cls, payoff: Payoff, amount: float) -> "CellTerms":
        """What another payoff comes to for a case of this amount."""
        pairs = zip(payoff.fixed, payoff.per_amount, strict=True)
        return cls(Cells(*(round(fixed + rate * amount, 2) for fixed, rate in pairs)))

    def swapped(self) -> "CellTerms":
        """The same terms when the other class is positive and the other side is flagged."""
        return CellTerms(self.fixed.swapped(), self.per_amount.swapped())


Terms = CampaignTerms | CreditTerms | CellTerms
