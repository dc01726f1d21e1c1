"""One pick from each group's menu, under shared limits: a multiple-choice knapsack.

Pricing the limits lets each group choose alone, and bounds the profit. Rounding that answer is
usually close enough to the bound. If not, only picks that lose less than the remaining gap can
belong to a better answer. A beam search combines those, and if it had to leave any out, an integer
program settles the matter.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from metrics_core.base.arrays import Array
from metrics_core.base.lazy import cached_property
from metrics_core.choice.policy.menu import Menu, Pick

EXACT_STOPS = 51
"""With no more stops than this on any menu, the best answer is found and not just a close one."""
TOLERANCE = 9e-4
_CLOSE = 1e-5
"""So near the bound, in proportion, that more rounds are not worth their time."""
_PENALTY = 1e5
"""For missing a limit by its whole range, in ranges of profit."""
_ROUNDS = 60
_BEAM, _STEERING = 4000, 0.3
_BEAM_PICKS, _PICKS = 150, 1500
_STOPS_LISTED = 150
_NODES, _SECONDS = 5000, 10
"""Past these limits, the best answer so far is taken."""


@dataclass(frozen=True)
class Relaxation:
    """The answer if a group could mix several picks."""

    prices: Array
    """Of each row, in profit. The first is 1."""
    bound: float
    """No answer earns more."""
    mixes: list[list[Pick]]
    """Each group's picks, largest share first."""
    feasible: bool


@dataclass(frozen=True, eq=False)
class Knapsack:
    menus: Sequence[Menu]
    needs: Array
    """The least that each row after the first must add up to."""

    def totals(self, picks: Sequence[Pick]) -> Array:
        pairs = zip(self.menus, picks, strict=True)
        return np.sum([menu.figures(*pick) for menu, pick in pairs], axis=0)

    def profit(self, picks: Sequence[Pick] | None) -> float:
        """−infinity if a limit is broken."""
        if picks is None:
            return -np.inf
        totals = self.totals(picks)
        return float(totals[0]) if (totals[1:] >= self.needs).all() else -np.inf

    @cached_property
    def _spans(self) -> Array:
        spans = np.sum([menu.spans for menu in self.menus], axis=0)
        return np.where(spans > 0, spans, 1)

    @cached_property
    def _free(self) -> list[Pick]:
        return [menu.best(np.eye(len(self.needs) + 1)[0]) for menu in self.menus]

    def solve(
        self, start: list[Pick] | None = None, *, quick: bool = False, exact: bool = True
    ) -> list[Pick] | None:
        """The best picks, or None if none meet the limits. `start` wins any tie.

        `quick` settles for the rounded answer whenever there is one. Unless `exact`, the beam
        search has the last word.
        """
        best = self._better(None, start)
        if self.profit(self._free) > -np.inf:
            return self._better(best, self._free)
        if len(self.menus) == 1:
            pick = self.menus[0].best_within(self.needs)
            if pick is None or self.profit([pick]) > -np.inf:
                return self._better(best, pick and [pick])
        if not self.relaxation.feasible:
            return best
        best = self._better(best, self._rounded())
        if quick and best:
            return best
        is_small = max(menu.stops for menu in self.menus) <= EXACT_STOPS
        tolerance, bound = 0 if is_small else TOLERANCE, self.relaxation.bound
        gap = bound - self.profit(best)
        if gap <= tolerance * abs(bound):
            return best
        found, searched = self._beam(self._shortlists(gap, _BEAM_PICKS), gap)
        best = self._better(best, found and self._polished(found, range(len(found))))
        gap = bound - self.profit(best)
        if gap <= max(searched, tolerance * abs(bound)) or not exact:
            return best
        return self._better(best, self._integer_program(self._shortlists(gap, _PICKS), tolerance))

    def _better(self, old: list[Pick] | None, new: list[Pick] | None) -> list[Pick] | None:
        return new if self.profit(new) > self.profit(old) + 1e-12 * self._spans[0] else old

    @cached_property
    def relaxation(self) -> Relaxation:
        """By column generation: each round adds every group's best pick at the latest prices."""
        from scipy.optimize import linprog  # slow to import, and needed only when limits bind

        groups, rows, spans = len(self.menus), len(self.needs), self._spans
        columns = {(g, pick): self.menus[g].figures(*pick) for g, pick in enumerate(self._free)}
        prices, bound = np.eye(rows + 1)[0], float(self.totals(self._free)[0])
        for _ in range(_ROUNDS):
            offered, figures = list(columns), np.array(list(columns.values())).T / spans[:, None]
            owners = np.equal.outer(np.arange(groups), [g for g, _ in offered])
            mix = linprog(
                np.append(-figures[0], np.full(rows, _PENALTY)),
                -np.hstack((figures[1:], np.eye(rows))),
                -self.needs / spans[1:],
                np.hstack((owners, np.zeros((groups, rows)))),
                np.ones(groups),
            )
            assert mix.x is not None, "with the penalties, there is always an answer"
            shares, missed = np.split(mix.x, [len(offered)])
            asked = np.append(1, np.maximum(-mix.ineqlin.marginals, 0) * spans[0] / spans[1:])
            picks = [menu.best(asked) for menu in self.menus]
            worth = float(asked @ self.totals(picks) - asked[1:] @ self.needs)
            if worth < bound:
                prices, bound = asked, worth
            columns |= {(g, pick): self.menus[g].figures(*pick) for g, pick in enumerate(picks)}
            if len(columns) == len(offered) or bound + mix.fun * spans[0] <= _CLOSE * abs(bound):
                break
        used = [offered[i] for i in np.argsort(-shares, kind="stable") if shares[i] > 1e-9]
        mixes = [[pick for owner, pick in used if owner == g] for g in range(groups)]
        return Relaxation(prices, bound, mixes, missed.sum() < 1e-7)

    def _rounded(self) -> list[Pick]:
        mixes = self.relaxation.mixes
        mixed_first = sorted(range(len(mixes)), key=lambda g: -len(mixes[g]))
        return self._polished([mix[0] for mix in mixes], mixed_first)

    def _polished(self, picks: list[Pick], order: Sequence[int]) -> list[Pick]:
        """Each group in turn takes the best of what the others leave."""
        bound = self.relaxation.bound
        for g in order:
            if bound - self.profit(picks) <= _CLOSE * abs(bound):
                break
            menu = self.menus[g]
            others = self.totals(picks) - menu.figures(*picks[g])
            if pick := menu.best_near(picks[g], self.needs - others[1:]):
                picks = self._better(picks, [*picks[:g], pick, *picks[g + 1 :]]) or picks
        return picks

    def _shortlists(self, gap: float, most: int) -> list[tuple[Array, Array]]:
        prices, gap = self.relaxation.prices, gap + 1e-9 * self._spans[0]
        lists = (menu.shortlist(prices, gap, _STOPS_LISTED) for menu in self.menus)
        return [(flagged[:most], reach[:most]) for flagged, reach in lists]

    def _beam(
        self, lists: list[tuple[Array, Array]], gap: float
    ) -> tuple[list[Pick] | None, float]:
        """The best of the combinations that lose least at the prices, built group by group.

        Also the loss under which none was left out.
        """
        totals, losses = np.zeros((len(self.needs) + 1, 1)), np.zeros(1)
        trail: list[tuple[Array, Array]] = []
        prices, firsts = self.relaxation.prices, [(a[0], b[0]) for a, b in lists]
        to_use = self.needs - self.totals(firsts)[1:]
        searched = gap if max(menu.stops for menu in self.menus) <= _STOPS_LISTED else 0.0
        for menu, picks in zip(self.menus, lists, strict=True):
            figures = menu.figures(*picks)
            worth, to_use = prices @ figures, to_use + figures[1:, 0]
            if len(worth) == _BEAM_PICKS:
                searched = min(searched, worth[0] - worth[-1])
            both = np.add.outer(losses, worth[0] - worth).ravel()
            kept = np.flatnonzero(both <= gap)
            if len(kept) > _BEAM and len(trail) + 1 < len(lists):
                # What is left over, or short, of each limit must be made up later at some loss.
                earlier, own = np.divmod(kept, len(worth))
                spare = totals[1:, earlier] + figures[1:, own] - to_use[:, None]
                strain = prices[1:] @ np.abs(spare) * _STEERING / (len(lists) - len(trail) - 1)
                order = np.argpartition(both[kept] + strain, _BEAM)
                searched = min(searched, both[kept[order[_BEAM:]]].min())
                kept = kept[order[:_BEAM]]
            trail.append(np.divmod(kept, len(worth)))
            totals, losses = totals[:, trail[-1][0]] + figures[:, trail[-1][1]], both[kept]
        if not len(allowed := np.flatnonzero((totals[1:] >= self.needs[:, None]).all(axis=0))):
            return None, searched
        at, found = allowed[totals[0, allowed].argmax()], []
        for (flagged, reach), (earlier, own) in zip(lists[::-1], trail[::-1], strict=True):
            found.append((int(flagged[own[at]]), int(reach[own[at]])))
            at = earlier[at]
        return found[::-1], searched

    def _integer_program(
        self, lists: list[tuple[Array, Array]], tolerance: float
    ) -> list[Pick] | None:
        from scipy.optimize import Bounds, LinearConstraint, milp

        # In units of one step, since the solver's tolerances are absolute.
        steps = self._spans / sum(menu.stops for menu in self.menus)
        each = [menu.figures(*picks) for menu, picks in zip(self.menus, lists, strict=True)]
        figures = np.hstack(each) / steps[:, None]
        owners = np.repeat(np.eye(len(lists)), [len(flagged) for flagged, _ in lists], axis=1)
        answer = milp(
            -figures[0],
            integrality=np.ones(figures.shape[1]),
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(figures[1:], lb=self.needs / steps[1:]),
                LinearConstraint(owners, 1, 1),
            ],
            options={
                "mip_rel_gap": tolerance,
                "node_limit": _NODES,
                "time_limit": _SECONDS,
                "presolve": False,
            },
        )
        if answer.x is None:
            return None
        flagged, reach = (side[answer.x > 0.5].tolist() for side in np.hstack(lists))
        return list(zip(flagged, reach, strict=True))
