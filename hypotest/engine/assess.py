"""Test a plan's claims, correct their p-values and judge them. Findings are cached by claim."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from hypotest.core.results import SMALLEST_P, Cause, ClaimVerdict
from hypotest.engine.plan import Plan
from hypotest.methods.base import AnyMethod, Claim, Finding, Judgement, Wording
from hypotest.methods.sample import Sample

# Cells simulated for one method on one graph; fewer once its verdict cannot change.
_MOST_WORK, _MOST_WORK_ONCE_REJECTED = 200_000_000, 10_000_000
# An approximate p-value within this factor of a claim's level might turn out to pass it.
_MARGIN = 20


@dataclass(frozen=True)
class Assessment:
    method: AnyMethod
    claim: Claim
    finding: Finding[Any]
    judgement: Judgement
    wording: Wording

    @property
    def could_reject(self) -> bool:
        return self.finding.least_p <= self.judgement.level


def assess(plan: Plan, sample: Sample) -> Iterator[list[Assessment]]:
    """Method by method, so that a caller who needs only one rejection can stop early."""
    shares = plan.shares()
    for method, implied in plan.implied.items():
        own = {made.claim: shares[method, made.claim] for made in implied.implications}
        assessed = []
        for claim, finding in _findings(method, own, sample).items():
            judgement = judge_claim(finding, own[claim], sample.settings.alpha)
            wording = method.describe(claim, finding, judgement, sample)
            assessed.append(Assessment(method, claim, finding, judgement, wording))
        yield assessed


def judge_claim(finding: Finding[Any], share: float, alpha: float) -> Judgement:
    level = share * alpha
    p = 1.0 if math.isnan(finding.p) else min(1.0, max(SMALLEST_P, finding.p / share))
    fails = p <= alpha and finding.is_confirmed
    verdict: ClaimVerdict = "undecided"
    cause: Cause | None = None
    if fails:
        verdict = "rejected"
    elif p <= alpha or finding.is_within_tolerance is False or finding.cause == "simulation-limit":
        cause = finding.cause
    elif finding.is_within_tolerance is None and finding.least_p > level:
        cause = "too-few-rows"
    else:
        verdict = "plausible"
    return Judgement(verdict, fails, cause, p, level)


def _findings(
    method: AnyMethod, shares: Mapping[Claim, float], sample: Sample
) -> dict[Claim, Finding[Any]]:
    """Work counts even where it was cached, so no hypothesis depends on the others."""
    alpha = sample.settings.alpha

    def test(claim: Claim) -> Finding[Any]:
        return sample.cached((method, claim), lambda: method.test(claim, sample))

    def refine(claim: Claim, level: float) -> Finding[Any]:
        key = (method, claim, level)
        return sample.cached(key, lambda: method.refine(claim, test(claim), sample, level))

    findings = {claim: test(claim) for claim in shares}
    is_rejected = any(findings[claim].p <= alpha * share for claim, share in shares.items())
    open_claims = {
        claim: found.approximate_p / shares[claim]
        for claim, found in findings.items()
        if found.approximate_p is not None and found.p > alpha * shares[claim]
    }
    work = 0
    for claim, approximate_p in sorted(open_claims.items(), key=lambda item: item[1]):
        if approximate_p > max(1.0, _MARGIN * alpha):
            break
        if work > (_MOST_WORK_ONCE_REJECTED if is_rejected else _MOST_WORK):
            findings[claim] = replace(findings[claim], cause="simulation-limit")
            continue
        findings[claim] = refine(claim, alpha * shares[claim])
        work += findings[claim].work
        is_rejected |= findings[claim].p <= alpha * shares[claim]
    return findings
