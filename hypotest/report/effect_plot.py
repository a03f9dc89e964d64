"""Rival graphs' estimates on one axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from hypotest.core.question import Answer


@dataclass(frozen=True)
class EffectAxis:
    low: float
    high: float

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> "EffectAxis":
        """It holds 0 and every end that is bounded."""
        found = [each.estimate for each in answers if each.estimate]
        ends = [0.0, *(x for e in found for x in (e.low, e.value, e.high) if x is not None)]
        return cls(min(ends), max(ends) if min(ends) < max(ends) else 1.0)

    @property
    def ticks(self) -> list[float]:
        return round_ticks(self.low, self.high, 4)

    def at(self, value: float | None, unbounded: float = 0) -> float:
        """In percent of the width."""
        return (
            unbounded
            if value is None
            else round(8 + 84 * (value - self.low) / (self.high - self.low), 1)
        )


def round_ticks(low: float, high: float, most: int) -> list[float]:
    decade = 10 ** math.floor(math.log10((high - low) / most))
    step = next(decade * m for m in (1, 2, 5, 10) if (high - low) / (decade * m) <= most)
    return [i * step for i in range(math.ceil(low / step), math.floor(high / step) + 1)]
