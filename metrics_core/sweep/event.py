"""Which of the two classes is the event: the default, the fraud or the sale."""

from dataclasses import dataclass
from typing import Protocol, Self, TypeVar

from metrics_core.numeric import Direction, opposite
from metrics_core.sweep.metrics import mirrored


class Swappable(Protocol):
    def swapped(self) -> Self: ...


T = TypeVar("T")
S = TypeVar("S", bound=Swappable)


@dataclass(frozen=True)
class Event:
    """The engine counts by the positive class, and people speak of the event. This goes between.

    Lenders often call the repaid loan positive. Each method works the same in both directions.

    >>> Event(is_positive=False).key("recall"), Event(is_positive=False).rate(0.75)
    ('specificity', 0.25)
    """

    is_positive: bool = True

    def key(self, key: str) -> str:
        """The cell or measure that means `key` with the event taken as positive."""
        return key if self.is_positive else mirrored(key)

    def rate(self, rate: float) -> float:
        return rate if self.is_positive else 1 - rate

    def as_positive(self, value: S) -> S:
        """Cells, a matrix, a policy or a payoff, with the event as the positive class."""
        return value if self.is_positive else value.swapped()

    def direction(self, direction: Direction) -> Direction:
        return direction if self.is_positive else opposite(direction)

    def first(self, of_positives: T, of_negatives: T) -> tuple[T, T]:
        """The event's, then the other outcome's."""
        return (of_positives, of_negatives) if self.is_positive else (of_negatives, of_positives)
