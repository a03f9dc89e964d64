"""Which values of c are worth a plot, and what each plot holds."""

import math
from dataclasses import dataclass

from hypotest.core.checks import CheckVerdict
from hypotest.core.results import Bound, Estimate, SpecResult
from hypotest.report.effect_plot import round_ticks

_NEAR = 0.05


@dataclass(frozen=True)
class Bar:
    """The hypotheses that share a bound, and the leading test's verdict on it if one ran."""

    names: tuple[str, ...]
    bound: Bound
    verdict: CheckVerdict | None


@dataclass(frozen=True)
class Plot:
    estimate: Estimate
    bars: tuple[Bar, ...]

    @property
    def room(self) -> float:
        """The bits from the data's interval up to the nearest bound that some data could pass."""
        limits = (bar.bound.limit for bar in self.bars if not bar.bound.silent)
        return min(limits, default=math.inf) - self.estimate.high_on_seen_levels

    @property
    def span(self) -> tuple[float, float]:
        low = min(0.0, self.estimate.low)
        high = max(0.0, self.estimate.high, *(bar.bound.proven for bar in self.bars))
        return low, max(high, low + 0.1)

    @property
    def ticks(self) -> list[float]:
        return round_ticks(*self.span, 5)

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        low, high = self.span
        return (value - low) / (high - low)


def plots(spec: SpecResult, most: int | None) -> list[Plot]:
    """Up to `most`, in order of c: where the data is near a bound, or else the nearest."""
    every = [_plot(spec, position) for position in range(len(spec.estimates))]
    if most is None or not every:
        return every
    decisive = {h.lead.claim.c for h in spec.hypotheses if h.lead}
    ranked = sorted(every, key=lambda plot: (plot.estimate.c not in decisive, plot.room))
    near = [plot for plot in ranked if plot.room <= _NEAR] or ranked[:1]
    return sorted(near[:most], key=lambda plot: plot.estimate.c)


def _plot(spec: SpecResult, position: int) -> Plot:
    bars: dict[object, Bar] = {}
    for hypothesis in spec.hypotheses:
        bound = hypothesis.bounds[position]
        checks = [check for check in hypothesis.checks if check.c == bound.c]
        verdict = max(checks, key=lambda check: check.method.priority).verdict if checks else None
        key = (round(bound.proven, 9), bound.attained, bound.printed, verdict)
        earlier = bars[key].names if key in bars else ()
        bars[key] = Bar((*earlier, hypothesis.name), bound, verdict)
    ordered = sorted(bars.values(), key=lambda bar: -bar.bound.proven)
    return Plot(spec.estimates[position], tuple(ordered))
