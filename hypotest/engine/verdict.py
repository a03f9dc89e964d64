"""The step that judges: p-values are corrected here, and every verdict is decided here.

A claim holds only if its test would have caught a large violation.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from hypotest.core.claim_results import (
    SMALLEST_P,
    Assumption,
    Cause,
    ClaimResult,
    ClaimVerdict,
    Verdict,
    tolerated_r,
)
from hypotest.core.claims import Claim, EffectClaim, ModelClaim
from hypotest.core.fit import Fit
from hypotest.core.problem import Expectation
from hypotest.core.progress import Progress, no_progress, reported
from hypotest.core.text import OVERWHELMING_P
from hypotest.engine.assumptions import open_assumptions
from hypotest.engine.findings import Found
from hypotest.engine.plan import Plan, decides
from hypotest.methods.base import Finding
from hypotest.methods.dependent_rows import has_independent_clusters
from hypotest.methods.rows import Sample

_UNTESTED: tuple[Cause, ...] = (
    "claim-limit",
    "unsupported",
    "no-variation",
    "no-complete-rows",
    "too-many-levels",
)
# A true graph on its limit passes it by a few percent. A large excess is never said to hold.
_MOST_OF_LIMIT = 1.1

Ground = Literal[
    "lead",
    "no-claims",
    "no-table",
    "none-decides",
    "constant",
    "one-bin",
    "pooled",
    "alike-when-complete",
    "no-power",
    "no-conflict",
]


@dataclass(frozen=True)
class Ruling:
    """A graph's verdict and its `ground`, which may be one `lead` claim, or the variables `names`.

    `results` are those of all its claims, worst first.
    """

    verdict: Verdict
    ground: Ground
    results: Sequence[ClaimResult]
    lead: ClaimResult | None = None
    names: Sequence[str] = ()
    fit: Fit | None = None


def judge_claims(
    plan: Plan, found: Found, sample: Sample, progress: Progress = no_progress
) -> list[ClaimResult]:
    """The worst first."""
    claims = reported(plan.shares, "Judging claims", progress)
    results = [_judge_claim(claim, found[claim], plan, sample) for claim in claims]
    failed = [result.claim for result in results if result.fails]
    return sorted((_beside_failures(result, failed) for result in results), key=_rank)


def _beside_failures(result: ClaimResult, failed: Sequence[Claim]) -> ClaimResult:
    """A claim cannot hold where a sharper test finds a part of it false."""
    is_broad = result.verdict == "plausible" and not isinstance(result.claim, EffectClaim)
    if is_broad and any(
        result.claim.includes(c) for c in failed if c.method is not result.claim.method
    ):
        return replace(result, verdict="undecided", cause="part-fails")
    return result


def _judge_claim(claim: Claim, finding: Finding[Any], plan: Plan, sample: Sample) -> ClaimResult:
    sample = sample.of(claim)
    settings, share, level = plan.settings, plan.shares[claim], plan.level(claim)
    rows, has_say = finding.rows or sample.rows_with(claim.names), decides(claim, settings)
    has_power = finding.least_p <= level or finding.p <= level
    if finding.cause in _UNTESTED or (finding.cause == "no-power" and not has_power):
        return ClaimResult(claim, "untested", finding.cause, rows=rows, decides=has_say)

    alpha, p, doubt = settings.alpha, _adjusted(finding.p, share), None
    if p > alpha and finding.doubt and _adjusted(finding.doubt.p, share) <= alpha:
        p, doubt = _adjusted(finding.doubt.p, share), finding.doubt.cause
    is_significant = p <= alpha
    fails, is_small = is_significant and finding.is_confirmed, finding.is_within_tolerance
    effect = largest_effect = None
    if dependence := finding.dependence:
        tolerated, largest_effect = tolerated_r(settings), dependence.upper_limit(alpha)
        measure = dependence.measure(alpha, tolerated, is_found=is_significant)
        effect, is_small = measure.interval(alpha), largest_effect <= tolerated
        if fails and settings.negligible:
            fails = measure.interval(level).least > settings.negligible
    # A narrow interval from a few clusters is no stand-in for a test that could fail.
    needs_power = is_small is None or finding.cause == "too-few-clusters"

    verdict: ClaimVerdict = "undecided"
    cause: Cause | None = None
    assumptions: list[Assumption] = []
    withstood: list[Assumption] = []
    if fails:
        # Settling an assumption would not decide a failure that is in doubt anyway.
        raised = (*open_assumptions(claim, sample), *finding.assumptions)
        for each in raised if claim.binned or not doubt else ():
            despite = _adjusted(finding.p_despite.get(each.cause, 1.0), share)
            (withstood if despite <= alpha else assumptions).append(each)
            p = max(p, despite) if despite <= alpha else p
        cause = assumptions[0].cause if assumptions else doubt
        verdict = "undecided" if cause else "rejected"
    elif finding.cause == "simulation-limit" or (is_significant and not finding.is_confirmed):
        cause = finding.cause
    elif is_small is False or (needs_power and not has_power):
        cause = finding.cause or "too-few-rows"
    elif (finding.of_limit or 0) > _MOST_OF_LIMIT:
        cause = "over-limit"
    else:
        verdict = "plausible"
    return ClaimResult(
        claim,
        verdict,
        cause,
        p=p,
        p_unadjusted=_unadjusted(finding, p * share if is_significant else None),
        level=level,
        is_significant=is_significant,
        fails=fails,
        could_reject=fails or has_power,
        assumptions=tuple(assumptions),
        withstood=tuple(withstood),
        exact=finding.is_exact and not settings.time and cause != "approximate-only",
        rows=rows,
        is_sampled=rows < sample.rows_with(claim.names),
        effect=effect,
        largest_effect=largest_effect,
        of_limit=finding.of_limit if cause in (None, "over-limit") and not fails else None,
        decides=has_say,
    )


def _adjusted(p: float, share: float) -> float:
    return 1.0 if math.isnan(p) else min(1.0, max(SMALLEST_P, p / share))


def _unadjusted(finding: Finding[Any], if_significant: float | None) -> float:
    """A claim far from failing was not refined, and its valid p-value is mostly just 1."""
    guess = 1.0 if finding.approximate_p is None else finding.approximate_p
    return _adjusted(if_significant or min(finding.p, guess), 1.0)


def _rank(result: ClaimResult) -> tuple[Any, ...]:
    """Among equals an effect comes before an inequality, as it says more plainly what to mend."""
    p, effect = result.p or 1.0, result.effect
    return (
        not result.decides,
        result.verdict != "rejected",
        not result.fails,
        result.cause == "no-power" and not result.claim.essential,
        result.verdict == "plausible",
        not isinstance(result.claim, EffectClaim),
        max(p, OVERWHELMING_P),
        -result.claim.method.priority,
        -(abs(effect.r) if result.fails else effect.reach) if effect else 0.0,
        p,
    )


def judge_graph(
    plan: Plan,
    results: Sequence[ClaimResult],
    sample: Sample,
    seek_model: Callable[[ModelClaim], Fit | None],
) -> Ruling:
    """A model takes long to find, so one is sought only for a graph that is otherwise plausible."""
    ruling = _by_claims(results, sample)
    if ruling.ground != "no-conflict" or not plan.model or not decides(plan.model, plan.settings):
        return ruling
    fit = seek_model(plan.model)
    if fit is None or fit.found:
        return replace(ruling, fit=fit)
    # The search can miss a model, so failing to find one never rejects.
    missed = ClaimResult(plan.model, "undecided", "no-fit")
    return Ruling("undecided", "lead", [missed, *results], missed, fit=fit)


def _by_claims(results: Sequence[ClaimResult], sample: Sample) -> Ruling:
    if not results:
        if not sample.view(has_independent_clusters):
            return Ruling("undecided", "no-table", results)
        return Ruling("plausible", "no-claims", results)
    if not (deciding := [result for result in results if result.decides]):
        is_overruled = any(result.verdict == "rejected" for result in results)
        return Ruling("undecided" if is_overruled else "plausible", "none-decides", results)
    deciding = list(filter(_counts, deciding)) or deciding
    worst = deciding[0]
    if worst.fails:
        return Ruling("rejected" if worst.rejects else "undecided", "lead", results, worst)
    if unseen := _never_seen_to_vary(deciding, sample):
        return Ruling("undecided", unseen[0], results, names=unseen[1])
    still_open = [result for result in deciding if result.verdict != "plausible"]
    is_untried = all(result.verdict == "untested" for result in deciding)
    if is_untried or (still_open and isinstance(still_open[0].claim, EffectClaim)):
        return Ruling("undecided", "lead", results, worst)
    upheld = {None, *(each.claim.essential for each in deciding if each.verdict == "plausible")}
    if lead := next((each for each in still_open if each.claim.essential not in upheld), None):
        return Ruling("undecided", "lead", results, lead)
    if not (powered := {each.claim.method.family for each in deciding if each.could_reject}):
        return Ruling("undecided", "no-power", results)
    # A test that could not have rejected does not hold back what the others found.
    for result in still_open:
        is_relied_on = result.could_reject or not (
            result.claim.stands_alone or result.cause == "no-power"
        )
        if is_relied_on and result.claim.method.family in powered:
            return Ruling("undecided", "lead", results, result)
    return Ruling("plausible", "no-conflict", results)


def _counts(result: ClaimResult) -> bool:
    return not result.claim.is_sought or result.fails or result.cause == "over-limit"


def _never_seen_to_vary(
    deciding: Sequence[ClaimResult], sample: Sample
) -> tuple[Ground, list[str]] | None:
    if constant := sample.constant(sample.levels):
        return "constant", constant
    alike = sample.table.in_one_level
    if in_one_bin := [name for name in alike if sample.table_for([name]).in_one_level]:
        return "one-bin", in_one_bin
    if any(isinstance(result.claim, EffectClaim) for result in deciding):
        return None
    if sample.pooled:
        return "pooled", list(sample.pooled)
    return ("alike-when-complete", alike) if alike else None


def is_met(expect: Expectation | None, verdict: Verdict | None, fail_on_rejected: bool) -> bool:
    if expect == "not-rejected" or (expect is None and fail_on_rejected):
        return verdict != "rejected"
    return expect in (None, verdict)
