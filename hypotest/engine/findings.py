"""Test claims, each once for all hypotheses, and spend simulation where it could matter."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from hypotest.core.progress import Progress
from hypotest.core.workers import start_workers, thread_count
from hypotest.engine import claim_rows
from hypotest.methods.base import AnyMethod, Claim, Finding
from hypotest.methods.sample import Sample

# Cells simulated for one method on one graph; fewer once a claim has failed.
_MOST_WORK, _MOST_WORK_ONCE_FAILED = 200_000_000, 5_000_000
# An approximate p-value within this factor of a claim's level might turn out to pass it.
MARGIN = 20
# A rejection under this p-value needs no sharper one.
_SMALL_ENOUGH = 1e-6
# Only work on long arrays releases the interpreter lock for long enough to share.
_THREADS_FROM_ROWS, _MOST_TASKS = 5000, 64


def first_finding(method: AnyMethod, claim: Claim, sample: Sample) -> Finding[Any]:
    return sample.cached((method, claim), lambda: claim_rows.test(method, claim, sample))


def refined_finding(method: AnyMethod, claim: Claim, share: float, sample: Sample) -> Finding[Any]:
    level = sample.settings.alpha * share
    first = first_finding(method, claim, sample)
    return sample.cached((method, claim, level), lambda: method.refine(claim, first, sample, level))


def findings_of(
    method: AnyMethod,
    shares: Mapping[Claim, float],
    sample: Sample,
    progress: Progress,
) -> dict[Claim, Finding[Any]]:
    """Work counts even where it was cached, so no verdict depends on the other graphs."""
    alpha = sample.settings.alpha

    def test(claim: Claim) -> Finding[Any]:
        return first_finding(method, claim, sample)

    def test_each(claims: Iterable[Claim]) -> dict[Claim, Finding[Any]]:
        return {claim: test(claim) for claim in claims}

    def refine(claim: Claim) -> Finding[Any] | None:
        return refined_finding(method, claim, shares[claim], sample) if can_afford(claim) else None

    def can_afford(claim: Claim) -> bool:
        """Once false it stays so, which lets a thread look ahead without changing any result."""
        return work + test(claim).work <= most

    def limit_after(claims: Iterable[Claim]) -> int:
        failed = [claim for claim in claims if findings[claim].p <= alpha * shares[claim]]
        return _MOST_WORK_ONCE_FAILED if failed else _MOST_WORK

    work = 0
    is_long = len(sample.dataset.frequencies) >= _THREADS_FROM_ROWS
    claims = [claim for claim in shares if not sample.has((method, claim))]
    method.prepare(claims, sample, progress)
    step = 1 + len(claims) // _MOST_TASKS
    with start_workers(thread_count() if is_long else 1) as workers:
        tasks = [claims[start : start + step] for start in range(0, len(claims), step)]
        for done, _ in enumerate(workers.map(test_each, tasks)):
            progress(f"{method.name}: testing claims", done / len(tasks))
        findings = test_each(shares)
        most = limit_after(shares)
        queue = _worth_refining(findings, shares, alpha)
        for done, (claim, refined) in enumerate(
            zip(queue, workers.map(refine, queue), strict=True)
        ):
            progress(f"{method.name}: confirming", done / len(queue))
            level = alpha * shares[claim]
            if refined and can_afford(claim):
                findings[claim] = refined
                work += refined.work
                most = min(most, limit_after([claim]))
            elif findings[claim].p > level:
                findings[claim] = replace(findings[claim], cause="simulation-limit")
    return findings


def _worth_refining(
    findings: Mapping[Claim, Finding[Any]], shares: Mapping[Claim, float], alpha: float
) -> list[Claim]:
    """Those that might fail, likeliest first.

    Where no p-value is yet small, those that already fail follow, as theirs are cautious ones.
    """
    adjusted = {claim: found.p / shares[claim] for claim, found in findings.items()}
    is_modest = min(adjusted.values(), default=1.0) > _SMALL_ENOUGH
    ranks = {
        claim: (adjusted[claim] <= alpha, found.approximate_p / shares[claim])
        for claim, found in findings.items()
        if found.approximate_p is not None and (is_modest or adjusted[claim] > alpha)
    }
    promising = (claim for claim, (_, p) in ranks.items() if p <= max(1.0, MARGIN * alpha))

    def strength(claim: Claim) -> float:
        dependence = findings[claim].dependence
        return dependence.upper_limit(alpha) if dependence else 0.0

    return sorted(promising, key=lambda claim: (ranks[claim], -strength(claim)))
