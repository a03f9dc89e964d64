"""The one place where p-values are corrected and claims get their verdicts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from hypotest.core.problem import Settings
from hypotest.core.progress import Progress, no_progress
from hypotest.core.results import SMALLEST_P, Cause, ClaimVerdict, tolerated_r
from hypotest.core.text import title_of
from hypotest.engine import claim_rows
from hypotest.engine.assumptions import excused, open_assumptions, with_dropping_as_suspect
from hypotest.engine.findings import findings_of
from hypotest.engine.plan import Plan
from hypotest.methods.base import AnyMethod, Claim, Finding, Implication, Judgement, Wording
from hypotest.methods.sample import Sample

# Evidence past this point is equally overwhelming, so the plainest and strongest leads.
_OVERWHELMING = 1e-12
_PAST_THE_LIMIT: Finding[Any] = Finding(None, p=1.0, least_p=1.0, cause="claim-limit")


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that is known of one claim of one graph."""

    method: AnyMethod
    claim: Claim
    finding: Finding[Any]
    judgement: Judgement
    wording: Wording
    decides: bool

    @property
    def could_reject(self) -> bool:
        return self.judgement.fails or self.finding.least_p <= self.judgement.level

    @cached_property
    def rank(self) -> tuple[Any, ...]:
        """Sorts the worst claims first, and among equals a pair before an inequality."""
        found, effect = self.judgement, self.judgement.effect
        is_open = found.verdict != "plausible"
        return (
            found.verdict != "rejected",
            not found.fails,
            not is_open,
            not self.method.measures_effects,
            max(found.p, _OVERWHELMING),
            -self.method.priority,
            -(abs(effect.r) if found.fails else effect.reach) if effect else 0.0,
            found.p,
        )


def assess(
    plan: Plan, sample: Sample, progress: Progress = no_progress
) -> Iterator[list[Assessment]]:
    """Method by method, so that a caller who needs only one rejection can stop early."""
    shares, settings = plan.shares(), replace(sample.settings, negligible=plan.negligible)
    for method, implied in plan.implied.items():
        own = {m.claim: shares[method, m.claim] for m in implied.implications if m.weight}
        findings = findings_of(method, own, sample, progress)
        decides = plan.decides(method)
        assessed = [
            assess_claim(
                method,
                made,
                findings.get(made.claim, _PAST_THE_LIMIT),
                own.get(made.claim, 0.0),
                settings,
                sample,
                decides=decides,
            )
            for made in implied.implications
        ]
        yield assessed


def assess_claim(
    method: AnyMethod,
    made: Implication[Any],
    finding: Finding[Any],
    share: float,
    settings: Settings,
    sample: Sample,
    *,
    decides: bool = True,
) -> Assessment:
    judgement, wording = _explained(
        method, made, finding, judge_claim(finding, share, settings), sample
    )
    return Assessment(method, made.claim, finding, judgement, wording, decides)


def judge_claim(finding: Finding[Any], share: float, settings: Settings) -> Judgement:
    alpha, level = settings.alpha, share * settings.alpha
    if finding.cause in ("claim-limit", "no-variation", "no-complete-rows"):
        return Judgement("untested", False, finding.cause, 1.0, level)
    p, open_cause = _adjusted(finding.p, share), None
    if p > alpha and (doubt := finding.doubt) and _adjusted(doubt.p, share) <= alpha:
        p, open_cause = _adjusted(doubt.p, share), doubt.cause
    fails, is_within, effect = (
        p <= alpha and finding.is_confirmed,
        finding.is_within_tolerance,
        None,
    )
    if dependence := finding.dependence:
        tolerated = tolerated_r(settings)
        measure = dependence.measure(alpha, tolerated, is_found=p <= alpha)
        effect, is_within = measure.interval(alpha), dependence.upper_limit(alpha) <= tolerated
        if fails and settings.negligible:
            corrected = measure.interval(level)
            fails = max(corrected.low, -corrected.high) > settings.negligible
    verdict: ClaimVerdict = "undecided"
    cause: Cause | None = None
    # A narrow interval from a few clusters is no stand-in for a test that could fail.
    needs_power = is_within is None or finding.cause == "too-few-clusters"
    if fails and open_cause:
        cause = open_cause
    elif fails:
        verdict = "rejected"
    elif finding.cause == "simulation-limit" or (p <= alpha and not finding.is_confirmed):
        cause = finding.cause
    elif is_within is False or (needs_power and finding.least_p > level):
        cause = finding.cause or "too-few-rows"
    else:
        verdict = "plausible"
    return Judgement(verdict, fails, cause, p, level, effect)


def _adjusted(p: float, share: float) -> float:
    return 1.0 if math.isnan(p) else min(1.0, max(SMALLEST_P, p / share))


def _explained(
    method: AnyMethod,
    made: Implication[Any],
    finding: Finding[Any],
    judgement: Judgement,
    sample: Sample,
) -> tuple[Judgement, Wording]:
    """A failure that an open assumption could explain becomes undecided."""
    if judgement.cause == "claim-limit":
        return judgement, Wording(
            f"This claim is past the limits of {title_of(method.name)}, so it went untested: "
            f"{method.state(made.claim)}."
        )
    # Settling an assumption would not decide a failure that is in doubt anyway.
    is_asked = judgement.verdict == "rejected" or (judgement.fails and made.binned)
    assumptions = list(open_assumptions(method, made, sample)) if is_asked else []
    if assumptions:
        judgement = replace(judgement, verdict="undecided", cause=assumptions[0].cause)
    wording = claim_rows.describe(method, made.claim, finding, judgement, sample)
    if assumptions:
        wording = excused(wording, assumptions)
    elif judgement.verdict == "rejected" and (gaps := sample.gaps_in(made.claim.names)):
        wording = with_dropping_as_suspect(wording, gaps)
    return judgement, wording
