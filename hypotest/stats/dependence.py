"""Measures of how strongly a pair is related, and which of them to show."""

from dataclasses import dataclass, field, replace
from typing import Protocol

from hypotest.core.claim_results import Effect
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
    _intervals: dict[float, tuple[Effect | None, Effect]] = field(default_factory=dict)

    def intervals(self, error: float) -> tuple[Effect | None, Effect]:
        """Kept, as every graph that makes the claim asks for the same ones."""
        if error not in self._intervals:
            trend = self.correlation.interval(error) if self.correlation else None
            self._intervals[error] = trend, self.information.interval(error)
        return self._intervals[error]

    def upper_limit(self, error: float) -> float:
        trend, overall = self.intervals(error)
        return max(trend.reach if trend else 0.0, overall.high)

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> Measure:
        """The correlation, unless it would hide what was found or what might remain."""
        trend, overall = self.intervals(error)
        if self.correlation is None or trend is None:
            return self.information
        if is_found or (overall.low > 0 and self.information.interval(error / 10).low > 0):
            is_trend = self.is_all_trend or _explains_half(trend, overall)
            if is_found or not is_trend:
                return self.correlation if is_trend else self.information
        return self.information if overall.reach > tolerance >= trend.reach else self.correlation


@dataclass(frozen=True)
class Biased:
    """A dependence whose estimate may be off by `bias`."""

    dependence: Dependence
    bias: float

    def upper_limit(self, error: float) -> float:
        return min(1.0, self.dependence.upper_limit(error) + self.bias)

    def measure(self, error: float, tolerance: float, *, is_found: bool) -> Measure:
        found = self.dependence.measure(error, tolerance - self.bias, is_found=is_found)
        return _Widened(found, self.bias)


@dataclass(frozen=True)
class _Widened:
    measure: Measure
    bias: float

    def interval(self, error: float) -> Effect:
        found = self.measure.interval(error)
        lowest = -1.0 if found.measure == "correlation" else 0.0
        low, high = max(lowest, found.low - self.bias), min(1.0, found.high + self.bias)
        return replace(found, low=low, high=high)


def _explains_half(trend: Effect, overall: Effect) -> bool:
    return 2 * trend.r**2 >= overall.r**2
