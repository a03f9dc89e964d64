"""A forest plot of a hypothesis' claims: where each effect and its interval go on one axis."""

import math
from dataclasses import dataclass

from hypotest.core.claim_results import tolerated_r
from hypotest.core.problem import Settings
from hypotest.core.results import HypothesisResult


@dataclass(frozen=True)
class Axis:
    """From `-reach` to `reach`. A claim can hold only if its interval lies within `tolerated`."""

    reach: float
    tolerated: float

    @classmethod
    def of(cls, hypothesis: HypothesisResult, settings: Settings) -> "Axis":
        tolerated = tolerated_r(settings)
        widest = max((claim.effect.reach for claim in hypothesis.claims if claim.effect), default=0)
        return cls(min(1.0, math.ceil(5 * max(widest, tolerated, 0.01) + 0.1) / 5), tolerated)

    @property
    def ticks(self) -> list[float]:
        return [-self.reach, -self.reach / 2, 0.0, self.reach / 2, self.reach]

    def at(self, r: float) -> float:
        """In percent of the width, leaving room at the ends for the ticks' labels."""
        return round(50 + 44 * r / self.reach, 1)
