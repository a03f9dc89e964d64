"""Measures of how strongly a pair is related, and which of them to show."""

from dataclasses import dataclass
from typing import Protocol

from hypotest.core.results import Effect
from hypotest.stats.correlation import PartialCorrelation
from hypotest.stats.information import ConditionalInformation


class Measure(Protocol):
    def interval(self, error: float) -> Effect: ...


class Dependence(Protocol):
    def upper_limit(self, error: float) -> float:
        """The most that r could be, by any measure."""

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> Measure:
        """The one to show."""


@dataclass(frozen=True)
class TableDependence:
    """`is_all_trend` says that the table has one degree of freedom."""

    information: ConditionalInformation
    correlation: PartialCorrelation | None
    is_all_trend: bool

    def upper_limit(self, error: float) -> float:
        trend = self.correlation.interval(error).reach if self.correlation else 0.0
        return max(trend, self.information.interval(error).high)

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> Measure:
        """The correlation, unless it would hide what was found or what might remain."""
        if self.correlation is None:
            return self.information
        trend, overall = self.correlation.interval(error), self.information.interval(error)
        if is_found or self.information.interval(error / 10).low > 0:
            is_trend = self.is_all_trend or _explains_half(trend, overall)
            if is_found or not is_trend:
                return self.correlation if is_trend else self.information
        return self.information if overall.reach > tolerance >= trend.reach else self.correlation


def _explains_half(trend: Effect, overall: Effect) -> bool:
    return 2 * trend.r**2 >= overall.r**2
