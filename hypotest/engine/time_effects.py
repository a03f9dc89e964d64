"""What data over time may hold that its graph does not draw: trends, seasons and lasting units."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from hypotest.core.claim_results import Assumption
from hypotest.core.claims import Claim
from hypotest.core.lags import at_lag, split_lag
from hypotest.methods.base import Finding
from hypotest.methods.rows import Sample
from hypotest.stats.dependence import Biased

# With the lag that a graph is assumed to have, these make a week of days.
_MORE_LAGS = 6
# The most that fitting a level to each unit of T steps can bias a correlation, times T.
_WITHIN_BIAS = 3.0


def stricter(
    claim: Claim, sample: Sample, follows_time: Callable[[Claim], bool]
) -> tuple[Claim, Assumption] | None:
    """The claim with the time and the unit held fixed, and more lags if the graph draws none.

    Holding the time fixed costs power, so it is left out unless the pair `follows_time`.
    """
    timing, settings, timeline = claim.timing, sample.settings, sample.dataset.timeline
    if timing is None or timeline is None:
        return None
    lags = [(name, lag) for name, lag in map(split_lag, claim.names) if lag]
    indexes = [settings.step_name] * (
        not timing.on_trait and (timing.assumed or follows_time(claim))
    )
    if settings.unit and settings.unit_effects and (lags or not timing.on_trait):
        indexes.append(settings.unit)
    indexes = [name for name in indexes if name not in claim.given]
    depth = min(_MORE_LAGS, sample.dataset.rows // timeline.unit_count // 3) * timing.assumed
    earlier = {at_lag(name, lag + more) for name, lag in lags for more in range(1, depth + 1)}
    if not (added := {*indexes, *earlier} - set(claim.names)):
        return None
    given = tuple(sorted({*claim.given, *added}))
    return replace(claim, given=given), Assumption("undrawn-time", tuple(indexes))


def within_bias(names: Sequence[str], sample: Sample) -> float:
    """A unit's own level is fitted to its future too, which biases a lag (Nickell, 1981)."""
    timeline = sample.dataset.timeline
    if (
        timeline is None
        or sample.settings.unit not in names
        or not any(split_lag(n)[1] for n in names)
    ):
        return 0.0
    return _WITHIN_BIAS * timeline.unit_count / max(1, sample.rows_with(names))


def with_bias_within_units(
    claim: Claim, finding: Finding[Any], level: float, sample: Sample
) -> Finding[Any]:
    if not claim.timing or not finding.dependence or sample.settings.unit not in claim.given:
        return finding
    if not (bias := finding.level_terms * within_bias(claim.names, sample.of(claim))):
        return finding
    dependence = Biased(finding.dependence, bias)
    is_mostly_bias = 2 * bias > dependence.upper_limit(sample.settings.alpha)
    finding = replace(
        finding, dependence=dependence, cause="short-panel" if is_mostly_bias else finding.cause
    )
    if dependence.measure(level, 0, is_found=True).interval(level).least > 0:
        return finding
    return replace(finding, p=1.0, approximate_p=None, doubt=None)
