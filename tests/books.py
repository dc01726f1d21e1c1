"""Seeded books of loans, and what any rule earns on them, worked out row by row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from metrics_core import Study
from metrics_core.choice import Cutoffs, Policy
from metrics_core.money import CellTerms, CreditTerms, Review
from metrics_core.sweep import Cells

REVIEW = Review(cost=12, catch=0.8, false_alarm=0.15)
FIXED = {"decline": (20, -5), "approve": (-300, 100)}
PER_AMOUNT = {"decline": (0.01, 0), "approve": (-0.5, 0.15)}
"""What a default pays, and what a repaid loan does."""
LENDER = CreditTerms(margin=0.25, loss=0.7)
ZONES = ("decline", "review", "approve")


def loans(seed, n=600):
    """The model "old" is "new" with noise. A score understates the risk on the web."""
    random = np.random.default_rng(seed)
    risk, channel = random.beta(2, 6, n), random.choice(["web", "shop"], n)
    return pd.DataFrame(
        {
            "id": np.arange(n),
            "default": (random.random(n) < risk * np.where(channel == "web", 1.4, 0.7)).astype(int),
            "new": risk.round(3),
            "old": (risk + random.normal(0, 0.1, n)).clip(0.001, 0.999).round(3),
            "amount": random.lognormal(6, 0.7, n).round(),
            "channel": channel,
            "weight": random.choice([0.5, 1, 3], n),
            "count": random.integers(1, 4, n),
            "part": random.choice(["choose", "prove"], n, p=[0.6, 0.4]),
        }
    )


@dataclass(frozen=True)
class Book:
    """One way to read the loans, and a rule to propose. Cutoffs are given as risks."""

    band: bool = False
    groups: bool = False
    weight: bool = False
    count: bool = False
    prevalence: float | None = None
    points: bool = False
    """The scores are points, of which fewer are riskier."""
    repaid_is_positive: bool = False
    today_model: str = "new"
    held_out: bool = False
    volume: float | None = None
    lender: bool = False
    """A lender's terms, in place of money in every cell."""

    def __str__(self):
        given = (name for name, value in vars(self).items() if value not in (False, None, "new"))
        return "-".join(given) or "plain"

    @property
    def frame(self):
        frame = loans(1)
        return frame.assign(old=frame["old"].where(frame["id"] % 5 > 0))

    def cutoff(self, risk):
        return 1000 - 1000 * risk if self.points else risk

    def study(self):
        """With the money, and the proposed rule in force."""
        frame, is_lower = self.frame, self.points != self.repaid_is_positive
        study = Study.read(
            frame.assign(new=self.cutoff(frame["new"]), old=self.cutoff(frame["old"])),
            label="default",
            positive=int(not self.repaid_is_positive),
            score=["new", "old"],
            direction="lower" if is_lower else "higher",
            amount="amount",
            weight="weight" if self.weight else "",
            count="count" if self.count else "",
            prevalence=self.prevalence and abs(self.repaid_is_positive - self.prevalence),
            prove_on="part=prove" if self.held_out else "",
            yes=True,
        )
        cells = (Cells(*pay["decline"], *pay["approve"]) for pay in (FIXED, PER_AMOUNT))
        shop, web = (
            Cutoffs(self.cutoff(decline), self.cutoff(review) if self.band else None)
            for review, decline in map(self.edges, ("shop", "web"))
        )
        policy = Policy(shop, "channel", (("web", web),)) if self.groups else Policy(shop)
        terms, review = CellTerms(*cells), REVIEW
        if self.repaid_is_positive:
            terms, review, policy = terms.swapped(), review.swapped(), policy.swapped()
        money = LENDER if self.lender else terms
        choices = {"trade": "credit", "event": "1", "review": review, "volume": self.volume}
        return study.with_choices(money=money, **choices).with_policy(policy)

    def edges(self, channel):
        """The risks from which the proposed rule reviews, and declines."""
        decline = 0.2205 if self.groups and channel == "web" else 0.3305
        return decline - 0.1 * self.band, decline

    def rows(self, part=None, *, shared=True):
        """Those that the headline is for, or one part. Each stands for `mass` cases."""
        rows = self.frame
        if self.held_out:
            rows = rows[rows["part"] == (part or "prove")]
        rows = rows.dropna() if shared and self.today_model == "old" else rows
        cases, weight = (rows[c] if getattr(self, c) else 1.0 for c in ("count", "weight"))
        rows = rows.assign(cases=cases, mass=cases * weight)
        if self.prevalence:
            seen = np.average(rows["default"], weights=rows["mass"])
            scale = self.prevalence / seen, (1 - self.prevalence) / (1 - seen)
            rows["mass"] *= np.where(rows["default"], *scale)
        rows["mass"] *= self.volume / rows["mass"].sum() if self.volume else 1
        return rows

    @property
    def unscaled(self):
        return replace(self, volume=None)

    def proposed(self, rows):
        pairs = zip(rows["new"], map(self.edges, rows["channel"]), strict=True)
        return np.array([ZONES[sum(risk < edge for edge in edges)] for risk, edges in pairs])

    def today(self, rows, risk):
        return np.where(rows[self.today_model] >= risk, "decline", "approve")

    def rates(self, zone):
        """The fixed pay of a default and of a repaid loan, then the same for each unit lent."""
        if zone == "review":
            declined = np.array([REVIEW.catch, REVIEW.false_alarm])
            pay = declined * self.rates("decline") + (1 - declined) * self.rates("approve")
            return pay - [[REVIEW.cost], [0]]
        if self.lender:
            return np.array([[0, 0], [-LENDER.loss, LENDER.margin]]) * (zone == "approve")
        return np.array([FIXED[zone], PER_AMOUNT[zone]])

    def pay(self, rows, zones):
        """What one case of each row pays."""
        each = zip(zones, rows["default"], rows["amount"], strict=True)
        return np.array([self.rates(zone)[:, 1 - bad] @ [1, size] for zone, bad, size in each])

    def profit(self, rows, zones, factor=1):
        """In each zone the defaults grow at the expense of the others, in cases and in amounts."""
        mass, is_bad, total = rows["mass"].to_numpy(), rows["default"].to_numpy() == 1, 0
        sizes = mass, mass * rows["amount"].to_numpy()
        for zone in ZONES:
            for size, (if_bad, if_good) in zip(sizes, self.rates(zone), strict=True):
                everyone = size[zones == zone].sum()
                bad = min(factor * size[(zones == zone) & is_bad].sum(), everyone)
                total += bad * if_bad + (everyone - bad) * if_good
        return total


BOOKS = [
    Book(),
    Book(lender=True, band=True),
    Book(groups=True, weight=True),
    Book(band=True, groups=True, count=True, volume=5000),
    Book(prevalence=0.1, weight=True, count=True, lender=True),
    Book(points=True, band=True),
    Book(repaid_is_positive=True, lender=True, volume=90),
    Book(repaid_is_positive=True, points=True, band=True, groups=True, prevalence=0.3),
    Book(today_model="old", weight=True),
    Book(today_model="old", prevalence=0.15, held_out=True, volume=20_000, band=True),
    Book(held_out=True, lender=True, groups=True),
]
