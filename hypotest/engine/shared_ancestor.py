"""The conclusion that needs no hypothesis: how many variables must share an ancestor.

"No more than c share one" is tested at c = 1, 2, ... until it stands. The claims are nested and
tested in a fixed order, so one alpha covers them all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hypotest.core.arrays import Floats
from hypotest.core.claim_results import DEPENDENT_ROWS, ClaimResult
from hypotest.core.claims import Claim, EffectClaim
from hypotest.core.counts import Counts
from hypotest.core.progress import Progress
from hypotest.core.results import HypothesisResult, SharedAncestor
from hypotest.engine.explain.claims import explain_claim
from hypotest.engine.explain.notes import shared_ancestor_reason
from hypotest.engine.findings import Findings
from hypotest.engine.plan import Plan, chosen_methods
from hypotest.engine.verdict import judge_claims
from hypotest.methods.rows import Sample

# If none of the few most correlated pairs is related, the others are unlikely to be.
_LIKELIEST_PAIRS = 3
# Enough rows to rank the pairs by.
_GUIDING_ROWS = 20_000


def shared_ancestor(
    findings: Findings, hypotheses: Sequence[HypothesisResult], progress: Progress
) -> SharedAncestor | None:
    """None if no chosen test bears on it.

    Some pair is nearly always related, so that alone sends no search for dependent rows.
    """
    sample, has_selection = findings.sample, any(each.graph.selected for each in hypotheses)
    evident_only = not any(each.has_failure for each in hypotheses)
    width, at_least, evidence, excused = len(sample.counts.variables), 1, None, None

    def report(label: str, done: float) -> None:
        progress("Looking for a shared ancestor", (at_least - 1) / width)

    while at_least < width:
        plan = _plan(sample, at_least)
        if at_least == 1 and not plan.shares:
            return None
        failure = _failure(plan, findings, report, evident_only)
        if failure is None or failure.cause:
            excused = failure
            break
        at_least, evidence = at_least + 1, failure
    reason = shared_ancestor_reason(at_least, evidence, excused, has_selection=has_selection)
    return SharedAncestor(at_least, width, reason, evidence)


def _plan(sample: Sample, most: int) -> Plan:
    """For every graph in which no cause reaches more than `most` of the variables."""
    implied = {
        each: each.implied_by_reach(sample, most) for each in chosen_methods(sample.settings)
    }
    return Plan.of(
        dict(implied.items()), replace(sample.settings, negligible=0.0), sample.dataset.rows
    )


def _failure(
    plan: Plan, findings: Findings, progress: Progress, evident_only: bool
) -> ClaimResult | None:
    """The first rejection that is found, or else a failure that is excused.

    Each claim has its share of alpha, so they may be tried in any order.
    """

    def worst_failure(claims: list[Claim]) -> ClaimResult | None:
        part = plan.only(claims)
        found = findings.of(part, progress, evident_only=evident_only)
        failures = (each for each in judge_claims(part, found, findings.sample) if each.fails)
        worst = next(failures, None)
        return worst and explain_claim(worst, found[worst.claim], findings.sample)

    for pair in _likeliest_pairs(plan, findings.sample.counts):
        if (failure := worst_failure([pair])) and not failure.cause:
            return failure
    excused = None
    for method in sorted(chosen_methods(plan.settings), key=lambda method: method.cost):
        failure = worst_failure([claim for claim in plan.shares if claim.method is method])
        # Dependent rows would excuse most other failures too.
        if failure and failure.cause in (None, *DEPENDENT_ROWS):
            return failure
        excused = excused or failure
    return excused


def _likeliest_pairs(plan: Plan, counts: Counts) -> Iterator[Claim]:
    """A related pair is the plainest evidence, and the quickest to find."""
    pairs = [claim for claim in plan.shares if isinstance(claim, EffectClaim)]
    if pairs and counts.rows:
        sizes, column = _correlations(counts), {n: i for i, n in enumerate(counts.variables)}
        pairs.sort(key=lambda claim: -sizes[tuple(column[name] for name in claim.variables)])
        yield from pairs[:_LIKELIEST_PAIRS]


def _correlations(counts: Counts) -> Floats:
    """Of the codes, without their signs. It is only a guide to where to look."""
    step = -(-len(counts.counts) // _GUIDING_ROWS)
    covariance = np.cov(counts.codes[::step].T, aweights=counts.counts[::step], ddof=0)
    spreads = np.sqrt(covariance.diagonal()) + 1e-9
    return np.asarray(np.abs(covariance) / np.outer(spreads, spreads))
