"""Conditional independence of each pair that observed variables can d-separate.

A binned variable never serves in a separator, because a bin does not block a path.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import gammaln, ndtr
from typing_extensions import TypedDict

from hypotest.core.results import Cause
from hypotest.core.text import listing, p_value
from hypotest.methods.base import Claim, Finding, Implication, Implied, Judgement, Method, Wording
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure
from hypotest.methods.wording import held_fixed, link_advice, too_few_rows
from hypotest.stats.conditional import ConditionalTest
from hypotest.stats.random import stream
from hypotest.stats.strata import Strata

_MOST_PAIRS = 5000


@dataclass(frozen=True)
class Independency(Claim):
    """The two `variables` are independent, once `given` is held fixed."""


class IndependenceEvidence(TypedDict):
    """`bits` is the plug-in conditional mutual information, over this many `strata`."""

    pair: tuple[str, ...]
    given: tuple[str, ...]
    bits: float
    strata: int


class Independence(Method[Independency, IndependenceEvidence]):
    evidence = IndependenceEvidence
    priority = 4

    def implied(self, structure: Structure) -> Implied[Independency]:
        claims = []
        for first, second in combinations(range(len(structure.variables)), 2):
            given = structure.projection.separator(first, second, ~structure.binned)
            if given is not None:
                pair = structure.names(1 << first | 1 << second)
                claims.append(Independency(pair, structure.names(given)))
        return _smallest_first(claims)

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[Independency]:
        pairs = combinations(sample.counts.variables, 2) if most == 1 else ()
        return _smallest_first([Independency(pair, ()) for pair in pairs])

    def state(self, claim: Independency) -> str:
        return f"{listing(claim.variables)} are independent{held_fixed(claim.given)}"

    def test(self, claim: Independency, sample: Sample) -> Finding[IndependenceEvidence]:
        test = _first_draws(claim, sample, useful=0.0)
        strata = test.strata
        bits = strata.statistic / sample.counts.rows / math.log(2)
        return Finding(
            {
                "pair": claim.variables,
                "given": claim.given,
                "bits": bits,
                "strata": len(strata.sizes),
            },
            p=test.p,
            least_p=math.exp(-_log_arrangements(strata.sizes)),
            approximate_p=float(ndtr(-test.surprise)) if strata.can_shuffle else None,
        )

    def refine(
        self,
        claim: Independency,
        finding: Finding[IndependenceEvidence],
        sample: Sample,
        level: float,
    ) -> Finding[IndependenceEvidence]:
        test = _first_draws(claim, sample, useful=level / sample.settings.alpha)
        test.simulate(level)
        cause: Cause | None = "simulation-limit" if test.ran_out else None
        work = test.draws * test.strata.cells_per_draw
        return replace(finding, p=test.p, cause=cause, approximate_p=None, work=work)

    def describe(
        self,
        claim: Independency,
        finding: Finding[IndependenceEvidence],
        judgement: Judgement,
        sample: Sample,
    ) -> Wording:
        pair, held, evidence = listing(claim.variables), held_fixed(claim.given), finding.detail
        if judgement.fails:
            return Wording(
                f"{pair} are related{held}, but this graph makes them independent "
                f"(they share {evidence['bits']:#.2g} bits, {p_value(judgement.p)}).",
                link_advice(claim.variables, claim.given),
                claim.variables + claim.given,
                evidence,
            )
        if judgement.cause == "simulation-limit":
            reason = (
                f"{pair} look related{held}, but their table is too large to simulate "
                "often enough to be sure; merge some levels, or add rows."
            )
            return Wording(reason, evidence=evidence)
        if judgement.verdict == "undecided":
            return too_few_rows(sample)
        return Wording(f"No dependence was found between {pair}{held}.", evidence=evidence)


def _smallest_first(claims: list[Independency]) -> Implied[Independency]:
    claims.sort(key=lambda claim: len(claim.given))
    return Implied(list(map(Implication, claims[:_MOST_PAIRS])), len(claims) <= _MOST_PAIRS)


def _first_draws(claim: Independency, sample: Sample, useful: float) -> ConditionalTest:
    first, second = sample.positions(claim.variables)
    strata = Strata(sample.counts, first, second, sample.positions(claim.given))
    rng = stream(sample.seed, *claim.variables, *claim.given)
    cells = sample.counts.sizes[first] * sample.counts.sizes[second]
    test = ConditionalTest(strata, cells, rng, useful)
    test.glance()
    return test


def _log_arrangements(sizes: np.typing.ArrayLike) -> float:
    """Minus the log of the smallest p-value that two balanced binary variables could give."""
    rows = np.minimum(np.asarray(sizes, np.float64), 10_000)
    half = rows // 2
    ways = gammaln(rows + 1) - gammaln(half + 1) - gammaln(rows - half + 1)
    return float((ways - math.log(2) * (rows == 2 * half)).sum())
