"""Conditional independence of each pair that observed variables can d-separate.

A pair is tested on a minimal separator, which leaves the thickest strata, and again with the
parents of both added, which shows an effect that those parents modify.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations

from typing_extensions import TypedDict

from hypotest.core.results import Effect
from hypotest.core.scales import has_natural_order
from hypotest.core.text import counted, effect_size, listing, p_value
from hypotest.methods.base import Claim, Finding, Implication, Implied, Judgement, Method, Wording
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure
from hypotest.methods.wording import held_fixed, link_advice, never_varies
from hypotest.stats.correlation import PartialCorrelation
from hypotest.stats.dependence import Dependence
from hypotest.stats.information import ConditionalInformation, correlation_of
from hypotest.stats.permutation import PermutationTest, least_p
from hypotest.stats.random import stream
from hypotest.stats.strata import Strata

_MOST_TESTED = 10_000
# Of a pair's part of alpha, where it has a second claim.
_MINIMAL_SHARE = 0.75
# Against 1 for each inequality test. With no hidden cause, independence says everything.
_WEIGHT, _WEIGHT_BESIDE_HIDDEN = 297.0, 7.0


@dataclass(frozen=True)
class Independency(Claim):
    """The two `variables` are independent, once `given` is held fixed.

    `separator` is the part of `given` that blocks the paths between them, in the graph at hand.
    """

    separator: tuple[str, ...] = field(default=(), compare=False)


class IndependenceEvidence(TypedDict):
    """`bits` is the plug-in conditional mutual information, over this many `strata`."""

    pair: tuple[str, ...]
    given: tuple[str, ...]
    bits: float
    strata: int


@dataclass(frozen=True)
class _Summary:
    bits: float
    strata: int


class Independence(Method[Independency, _Summary]):
    evidence = IndependenceEvidence
    priority = 4
    measures_effects = True

    def weight(self, structure: Structure) -> float:
        has_hidden = any(structure.projection.siblings) or structure.binned
        return _WEIGHT_BESIDE_HIDDEN if has_hidden else _WEIGHT

    def implied(self, structure: Structure) -> Implied[Independency]:
        by_pair = [
            list(_pair_implications(structure, first, second))
            for first, second in combinations(range(len(structure.variables)), 2)
        ]
        minimal, extended = ([made[i] for made in by_pair if len(made) > i] for i in (0, 1))
        # The minimal separators fix all other separations, whatever each graph's parents are.
        identity = frozenset(made.claim for made in minimal)
        return Implied(_capped(minimal, extended), identity=identity)

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[Independency]:
        pairs = combinations(sample.counts.variables, 2) if most == 1 else ()
        return Implied(_capped([Implication(Independency(pair, ())) for pair in pairs]))

    def follows_from(self, claim: Independency, structure: Structure) -> bool:
        first, second = map(structure.variables.index, claim.variables)
        given = structure.mask(claim.given)
        return structure.projection.separates(first, second, given, given & ~structure.binned)

    def state(self, claim: Independency) -> str:
        return f"{listing(claim.variables)} are independent{held_fixed(claim.given, in_full=True)}"

    def test(self, claim: Independency, sample: Sample) -> Finding[_Summary]:
        if sample.constant.intersection(claim.variables):
            return Finding(_Summary(0.0, 0), p=1.0, least_p=1.0, cause="no-variation")
        strata = _strata(claim, sample)
        pilot = PermutationTest(strata).pilot(stream(sample.seed, "pilot", *_names(claim)))
        nats = max(0.0, float(strata.information.sum()))
        return Finding(
            _Summary(nats / strata.rows / math.log(2), len(strata.sizes)),
            p=pilot.p,
            least_p=least_p(strata),
            approximate_p=pilot.approximate_p,
            dependence=Dependence(
                ConditionalInformation.of(strata, pilot.null_mean, pilot.null_variance),
                PartialCorrelation.of(strata),
                is_all_trend=bool(strata.degrees_of_freedom.sum() <= 1),
            ),
        )

    def refine(
        self, claim: Independency, finding: Finding[_Summary], sample: Sample, level: float
    ) -> Finding[_Summary]:
        rng = stream(sample.seed, "permutations", *_names(claim))
        found = PermutationTest(_strata(claim, sample)).simulate(level, rng)
        return replace(
            finding,
            p=min(finding.p, found.p),
            cause="simulation-limit" if found.is_cut_short and finding.p > level else None,
            work=found.work,
        )

    def describe(
        self, claim: Independency, finding: Finding[_Summary], judgement: Judgement, sample: Sample
    ) -> Wording:
        if judgement.effect is None:
            return Wording(never_varies(sorted(sample.constant.intersection(claim.variables))))
        found = finding.detail
        evidence = IndependenceEvidence(
            pair=claim.variables, given=claim.given, bits=found.bits, strata=found.strata
        )
        reason = _reason(claim, judgement, judgement.effect, found, sample)
        if not judgement.fails:
            return Wording(reason, evidence=evidence)
        return Wording(
            reason, link_advice(claim.variables, claim.separator), _names(claim), evidence
        )


def _pair_implications(
    structure: Structure, first: int, second: int
) -> Iterator[Implication[Independency]]:
    graph, ends = structure.projection, 1 << first | 1 << second
    minimal = graph.separator(first, second, ~structure.binned)
    if minimal is None and structure.binned:
        minimal = graph.separator(first, second, -1)
    if minimal is None:
        return
    # More of the pair's ancestors never open a path, and nor do their bins. So only a bin in the
    # minimal separator can explain a failure.
    extended = minimal | (graph.parents[first] | graph.parents[second]) & ~ends
    binned = structure.names(minimal & structure.binned)
    weights = {extended: 1 - _MINIMAL_SHARE, minimal: _MINIMAL_SHARE if extended != minimal else 1}
    for given in sorted(weights):
        claim = Independency(
            structure.names(ends), structure.names(given), structure.names(minimal)
        )
        yield Implication(claim, weights[given], binned)


def _capped(*tiers: list[Implication[Independency]]) -> list[Implication[Independency]]:
    """Past the limit, claims are listed but not tested: later tiers and larger separators first."""
    ranked = [made for tier in tiers for made in sorted(tier, key=lambda m: len(m.claim.given))]
    kept = [made if i < _MOST_TESTED else replace(made, weight=0) for i, made in enumerate(ranked)]
    return sorted(kept, key=lambda made: (made.claim.variables, len(made.claim.given)))


def _names(claim: Independency) -> tuple[str, ...]:
    return claim.variables + claim.given


def _strata(claim: Independency, sample: Sample) -> Strata:
    scores = [sample.scores[name] for name in claim.variables if name in sample.scores]
    pair, given = sample.positions(claim.variables), sample.positions(claim.given)
    return Strata(sample.counts, pair, given, scores if len(scores) == 2 else None)


def _reason(
    claim: Independency, judgement: Judgement, effect: Effect, found: _Summary, sample: Sample
) -> str:
    pair, held = listing(claim.variables), held_fixed(claim.given)
    size = effect_size(effect.r, effect.low, effect.high, sample.settings.alpha)
    if judgement.fails:
        return (
            f"{pair} are related{held}, but this graph makes them independent "
            f"({size}; {p_value(judgement.p)}).{_direction(claim, effect, sample)}"
        )
    if judgement.cause == "simulation-limit":
        return (
            f"{pair} may be related{held} ({size}), but the limit on simulation was reached "
            "before the test could say."
        )
    if judgement.p <= sample.settings.alpha:
        return (
            f"{pair} are related{held} ({size}), but not clearly by more than the "
            f"r = {sample.settings.negligible:g} that the spec calls negligible."
        )
    if judgement.verdict == "plausible":
        return f"{pair} pass the test of independence{held} ({size})."
    rows = counted(sample.counts.rows, "row")
    if found.strata > 1:
        rows += f" spread over {found.strata:,} combinations of the values held fixed"
    tolerated = correlation_of(sample.settings.tolerance)
    return (
        f"Whether {pair} are independent{held} cannot be told from {rows}: a dependence over the "
        f"tolerance of r = {tolerated:.2g} is still possible ({size})."
    )


def _direction(claim: Independency, effect: Effect, sample: Sample) -> str:
    """Spell out a sign that rests on the order of two plain names, such as case and control."""
    ends = {name: sample.ascending_levels.get(name, ()) for name in claim.variables}
    if effect.measure != "correlation" or all(map(has_natural_order, ends.values())):
        return ""
    (first, first_levels), (second, second_levels) = ends.items()
    partner = second_levels[-1 if effect.r > 0 else 0]
    return f" {first} = {first_levels[-1]} goes with {second} = {partner}."
