"""Which values of c are worth a plot, and what each plot holds."""

import math
from dataclasses import dataclass

from hypotest.core.checks import Check, CheckVerdict
from hypotest.core.results import Bound, Estimate, HypothesisResult, SpecResult
from hypotest.core.text import counted, listing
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
    """Of all the variables, or of a `group`."""

    estimate: Estimate
    bars: tuple[Bar, ...]
    group: tuple[str, ...] = ()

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
    """Up to `most` of the reliable ones: where the data is near a bound, or else the nearest."""
    every = [
        _plot(found, [(h, h.bounds[position]) for h in spec.hypotheses])
        for position, found in enumerate(spec.estimates)
        if found.reliable
    ]
    groups = _of_groups(spec)
    if most is None:
        return every + groups
    leads = (h.lead.claim for h in spec.hypotheses if h.lead)
    decisive = {claim.c for claim in leads if not claim.is_sought}
    ranked = sorted(every, key=lambda plot: (plot.estimate.c not in decisive, plot.room))
    near = [plot for plot in ranked if plot.room <= _NEAR] or ranked[:1]
    near = near[: max(1, most - len(groups))]
    return [*sorted(near, key=lambda plot: plot.estimate.c), *groups][:most]


def more_plots(hidden: list[Plot]) -> str:
    groups = sum(bool(plot.group) for plot in hidden)
    parts = [f"{counted(len(hidden) - groups, 'more value')} of c"] * (groups < len(hidden))
    return f"I_c for {listing(parts + [counted(groups, 'more group')] * bool(groups))}"


def _of_groups(spec: SpecResult) -> list[Plot]:
    alike: dict[tuple[tuple[str, ...], Estimate], list[tuple[HypothesisResult, Bound]]] = {}
    for hypothesis in spec.hypotheses:
        if found := hypothesis.subtable:
            key = found.variables, found.information
            alike.setdefault(key, []).append((hypothesis, found.bound))
    each = (_plot(found, bounds, group) for (group, found), bounds in alike.items())
    return sorted(each, key=lambda plot: plot.room)


def _plot(
    found: Estimate, bounds: list[tuple[HypothesisResult, Bound]], group: tuple[str, ...] = ()
) -> Plot:
    bars: dict[object, Bar] = {}
    for hypothesis, bound in bounds:
        verdict = _verdict(hypothesis, bound, group)
        key = (round(bound.proven, 9), bound.attained, bound.printed, verdict)
        earlier = bars[key].names if key in bars else ()
        bars[key] = Bar((*earlier, hypothesis.name), bound, verdict)
    return Plot(found, tuple(sorted(bars.values(), key=lambda bar: -bar.bound.proven)), group)


def _verdict(
    hypothesis: HypothesisResult, bound: Bound, group: tuple[str, ...]
) -> CheckVerdict | None:
    """That of the leading theorem. None if neither ran."""
    results = [
        result
        for result in hypothesis.results
        if result.claim.c == bound.c and group == result.variables * result.claim.is_sought
    ]
    if results:
        return Check.of(max(results, key=lambda result: result.claim.method.priority)).verdict
    return "silent" if any(check.c for check in hypothesis.checks) else None
