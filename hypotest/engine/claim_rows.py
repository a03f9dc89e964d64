"""Give a method the rows that it can take: complete for its claim, and thinned where need be.

Twice the median of valid p-values is valid, however they depend on one another (Rüger, 1978).
"""

from dataclasses import replace
from typing import Any

from hypotest.core.text import listing
from hypotest.methods.base import AnyMethod, Claim, Finding, Judgement, Wording
from hypotest.methods.sample import Sample

_THINNINGS = 11
_MEDIAN = _THINNINGS // 2


def test(method: AnyMethod, claim: Claim, sample: Sample) -> Finding[Any]:
    if not sample.rows_with(claim.names):
        return Finding(None, p=1.0, least_p=1.0, cause="no-complete-rows")
    own = _own(method, claim, sample)
    if method.takes_any_rows or own.dataset.design.is_simple:
        return method.test(claim, own)
    findings: list[Finding[Any]] = []
    for number in range(_THINNINGS):
        findings.append(replace(method.test(claim, own.thinned(number)), thinning=number))
        if sum(finding.p == 1 for finding in findings) > _MEDIAN:
            break
    ranked = sorted(findings, key=lambda finding: finding.p)
    median, least = ranked[_MEDIAN], sorted(f.least_p for f in findings)[len(findings) // 2]
    return replace(median, p=min(1.0, 2 * median.p), least_p=2 * least, is_exact=False)


def describe(
    method: AnyMethod, claim: Claim, finding: Finding[Any], judgement: Judgement, sample: Sample
) -> Wording:
    if finding.cause == "no-complete-rows":
        gaps = listing(sample.gaps_in(claim.names))
        return Wording(f"No row has all of {gaps}, so this went untested: {method.state(claim)}.")
    own = _own(method, claim, sample)
    if finding.thinning is None:
        return method.describe(claim, finding, judgement, own)
    thinned = own.thinned(finding.thinning)
    wording = method.describe(claim, finding, judgement, thinned)
    if judgement.verdict == "plausible":
        return wording
    ways = {
        "by weight": own.dataset.design.weights,
        "one at most for each cluster": own.dataset.design.clusters,
    }
    how = " and ".join(way for way, column in ways.items() if column is not None)
    return replace(
        wording,
        reason=f"{wording.reason} As the test takes independent rows of equal weight, it drew "
        f"{thinned.counts.rows:,} of the {own.counts.rows:,}, {how}.",
    )


def _own(method: AnyMethod, claim: Claim, sample: Sample) -> Sample:
    is_whole = method.takes_any_rows or len(claim.names) == len(sample.dataset.columns)
    return sample if is_whole else sample.about(claim.names)
