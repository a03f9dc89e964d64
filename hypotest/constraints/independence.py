"""Conditional independence of each pair that observed variables can d-separate.

A binned variable never serves in a separator, because a bin does not block a path.
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from scipy.special import gammaln

from hypotest.constraints.base import Budget, Constraint, Sample, Structure, link_advice
from hypotest.core.bits import members
from hypotest.core.results import Check
from hypotest.core.text import counted, listing, p_value
from hypotest.stats.conditional import ConditionalTest
from hypotest.stats.random import stream
from hypotest.stats.strata import Strata

_MOST_PAIRS = 5000
_MOST_SIMULATED = 12
_MOST_REPORTED = 20


@dataclass(frozen=True, order=True)
class Independency:
    first: int
    second: int
    given: tuple[int, ...]


@dataclass(frozen=True)
class _Outcome:
    claim: Independency
    p: float
    bits: float
    strata: int
    could_reject: bool
    surprise: float
    ran_out: bool


class Independence(Constraint):
    test = "independence"
    claims: tuple[Independency, ...]

    def __init__(self, implied: list[Independency]) -> None:
        self._implied = len(implied)
        self.claims = tuple(sorted(implied, key=lambda c: (len(c.given), c))[:_MOST_PAIRS])

    @classmethod
    def of(cls, structure: Structure) -> Self:
        implied = []
        for first, second in combinations(range(len(structure.variables)), 2):
            given = structure.projection.separator(first, second, ~structure.binned)
            if given is not None:
                implied.append(Independency(first, second, tuple(members(given))))
        return cls(implied)

    @classmethod
    def of_all_pairs(cls, width: int) -> Self:
        return cls([Independency(*pair, ()) for pair in combinations(range(width), 2)])

    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        each = budget.split(len(self.claims))
        outcomes = {claim: _examine(claim, sample, each, thorough=False) for claim in self.claims}
        # Long simulations go to the most surprising pairs, and only until one rejects.
        for glanced in sorted(outcomes.values(), key=lambda o: -o.surprise)[:_MOST_SIMULATED]:
            is_settled = any(o.p <= budget.alpha or o.ran_out for o in outcomes.values())
            if is_settled or glanced.surprise == -math.inf:
                break
            outcomes[glanced.claim] = _examine(glanced.claim, sample, each, thorough=True)
        ranked = sorted(outcomes.values(), key=lambda outcome: (outcome.p, -outcome.bits))
        if rejected := [outcome for outcome in ranked if outcome.p <= budget.alpha]:
            return [self._report(outcome, sample, budget) for outcome in rejected[:_MOST_REPORTED]]
        if not any(outcome.could_reject for outcome in ranked):
            is_spread = any(outcome.strata > 1 for outcome in ranked)
            return self.underpowered(sample, ", spread over the values held fixed" * is_spread)
        return [self._report(next((o for o in ranked if o.ran_out), ranked[0]), sample, budget)]

    def _report(self, outcome: _Outcome, sample: Sample, budget: Budget) -> Check:
        pair = sample.names([outcome.claim.first, outcome.claim.second])
        given = sample.names(outcome.claim.given)
        complete = len(self.claims) == self._implied
        covered = (
            counted(self._implied, "separable pair")
            if complete
            else f"the {len(self.claims):,} of {self._implied:,} pairs with the smallest separators"
        )
        evidence = {"pair": pair, "given": given, "bits": outcome.bits, "strata": outcome.strata}
        common = Check(
            self.test,
            "plausible",
            "No pair that the graph separates shows dependence.",
            p=outcome.p,
            covered=covered,
            complete=complete,
            could_reject=True,
            evidence=evidence,
        )
        held = f" with {listing(given)} held fixed" if given else ""
        if outcome.p <= budget.alpha:
            return replace(
                common,
                verdict="rejected",
                reason=(
                    f"{listing(pair)} are related{held}, but this graph makes them independent "
                    f"(they share {outcome.bits:#.2g} bits, {p_value(outcome.p)})."
                ),
                variables=pair + given,
                advice=link_advice(pair, given),
            )
        if outcome.ran_out:
            reason = (
                f"{listing(pair)} look related{held}, but their table is too large to simulate "
                "often enough to be sure; merge some levels, or add rows."
            )
            return replace(common, verdict="undecided", reason=reason, cause="simulation-limit")
        return common


def _examine(claim: Independency, sample: Sample, budget: Budget, *, thorough: bool) -> _Outcome:
    counts = sample.counts
    strata = Strata(counts, claim.first, claim.second, claim.given)
    rng = stream(sample.settings.seed, *sample.names([claim.first, claim.second, *claim.given]))
    cells = counts.sizes[claim.first] * counts.sizes[claim.second]
    test = ConditionalTest(strata, cells, rng, useful=1 / budget.shares)
    if test.p > budget.level:
        test.glance()
    if thorough:
        test.simulate(budget.level)
    return _Outcome(
        claim=claim,
        p=budget.adjust(test.p),
        bits=strata.statistic / counts.rows / math.log(2),
        strata=len(strata.sizes),
        could_reject=_log_arrangements(strata.sizes) >= -math.log(budget.level),
        surprise=test.surprise,
        ran_out=test.ran_out,
    )


def _log_arrangements(sizes: np.typing.ArrayLike) -> float:
    """Minus the log of the smallest p-value that two balanced binary variables could give."""
    rows = np.minimum(np.asarray(sizes, np.float64), 10_000)
    half = rows // 2
    ways = gammaln(rows + 1) - gammaln(half + 1) - gammaln(rows - half + 1)
    return float((ways - math.log(2) * (rows == 2 * half)).sum())
