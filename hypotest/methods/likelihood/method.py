"""The likelihood test of hidden-node constraints and of joint independence."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from typing_extensions import TypedDict

from hypotest.core.fit import Fit
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.methods.base import Finding, Implied, Judgement, Method, Wording
from hypotest.methods.likelihood.claims import Constraint, constraints
from hypotest.methods.likelihood.merging import merged_table
from hypotest.methods.likelihood.statistic import Statistic
from hypotest.methods.sample import Sample
from hypotest.methods.structure import Structure
from hypotest.methods.wording import held_fixed, link_advice, too_few_rows, wider_cause_advice
from hypotest.stats.likelihood.district import UpperBound

# A semidefinite program takes about as long as simulating this many cells.
_WORK_OF_PROGRAM = 25_000_000


class LikelihoodEvidence(TypedDict):
    """The `outcome` that most exceeds the closest fit, and the `statistic` in nats.

    The `certificate` proves the statistic, given the data. docs/likelihood.md says how to check it.
    """

    outcome: dict[str, list[str]]
    share: float
    closest_fit: float
    statistic: float
    degrees_of_freedom: int
    certificate: dict[str, Any]


@dataclass(frozen=True)
class _Solved:
    """`levels` has, for each axis of the table, the data's levels behind each of its own."""

    statistic: Statistic
    bound: UpperBound
    levels: list[list[list[str]]]


class Likelihood(Method[Constraint, _Solved]):
    evidence = LikelihoodEvidence
    priority = -3
    claims_stand_alone = True

    def implied(self, structure: Structure) -> Implied[Constraint]:
        return constraints(structure, self.name)

    def entry(self, claim: Constraint) -> Hashable:
        """Joint independences are many and overlap, so they stand as one."""
        return claim.variables if claim.causes else None

    def state(self, claim: Constraint) -> str:
        if claim.causes:
            names = listing(claim.variables)
            return f"The table of {names} keeps to the graph's limits (likelihood test)"
        own, *others = claim.variables
        fixed = held_fixed(claim.given, in_full=True)
        return f"{own} is independent of {_together(others)}{fixed} (likelihood test)"

    def test(self, claim: Constraint, sample: Sample) -> Finding[_Solved]:
        counts, merged = sample.counts, list(map(claim.order.index, claim.merged))
        table, sets = merged_table(counts, sample.positions(claim.order), merged)
        named = zip(map(counts.levels_by_name.__getitem__, claim.order), table.shape, strict=True)
        levels = [[list(own[i : i + 1]) for i in range(size)] for own, size in named]
        for place, is_second in sets.items():
            own = list(zip(counts.levels_by_name[claim.order[place]], is_second, strict=False))
            levels[place] = [[level for level, at in own if at == side] for side in (False, True)]
        district = claim.district(dict(zip(claim.order, table.shape, strict=True)))
        log_merges = math.log(2) * sum(len(own) - 1 for own in sets.values())
        statistic = Statistic(table, district, log_merges, sample.settings.alpha)
        bound, guess = statistic.quick_bound(sample.settings.seed)
        found = Finding(
            _Solved(statistic, bound, levels),
            statistic.p(bound.value),
            statistic.least_p,
            approximate_p=guess,
            work=0 if guess is None else _WORK_OF_PROGRAM,
        )
        # The findings on thinned samples are combined as they are.
        return self.refine(claim, found, sample, sample.settings.alpha) if sample.whole else found

    def refine(
        self, claim: Constraint, finding: Finding[_Solved], sample: Sample, level: float
    ) -> Finding[_Solved]:
        solved, guess = finding.detail, finding.approximate_p
        if guess is not None and guess <= level:
            bound = solved.statistic.sharper_bound(solved.bound)
            p = solved.statistic.p(bound.value)
            return replace(finding, detail=replace(solved, bound=bound), p=p, approximate_p=None)
        return replace(finding, approximate_p=None, work=0)

    def describe(
        self, claim: Constraint, finding: Finding[_Solved], judgement: Judgement, sample: Sample
    ) -> Wording:
        names = tuple(sorted(claim.names))
        if judgement.verdict == "plausible":
            return Wording(f"This test found no conflict in the table of {listing(names)}.")
        if judgement.cause == "simulation-limit":
            return Wording(
                f"No model that was found fits the table of {listing(names)}, but the limit on "
                "computing was reached before the test could say whether any does."
            )
        if not judgement.fails:
            return too_few_rows(sample)
        evidence = _evidence(claim, finding.detail)
        seen, fitted = decimals_apart(100 * evidence["share"], 100 * evidence["closest_fit"], 1)
        outcome = [f"{n} = {listing(evidence['outcome'][n], last='or')}" for n in names]
        return Wording(
            f"{_failure(claim)} ({p_value(judgement.p)}). The clearest excess is "
            f"{listing(outcome)}: {seen}% of rows, against {fitted}% in the closest fit within the "
            "graph's limits.",
            _advice(claim, finding.detail),
            names,
            evidence,
        )

    def fit(self, structure: Structure, sample: Sample) -> Fit | None:
        if not structure.projection.causes:
            return None
        from hypotest.methods.likelihood.model import best_fit

        return best_fit(structure, sample)


def _together(names: list[str]) -> str:
    return listing(names) + " taken together" * (len(names) > 1)


def _failure(claim: Constraint) -> str:
    if claim.causes:
        return f"No version of this graph produces the table of {listing(claim.variables)}"
    own, *others = claim.variables
    return f"{own} is related to {_together(others)}{held_fixed(claim.given)}, against this graph"


def _advice(claim: Constraint, solved: _Solved) -> str:
    unlinked = solved.statistic.district.unlinked
    if not unlinked:
        return wider_cause_advice(claim.variables, max(map(len, claim.causes)))
    pairs = [sorted(claim.order[place] for place in pair) for pair in unlinked]
    parents = sorted({claim.order[place] for own in claim.parents for place in own})
    return link_advice(*pairs, given=parents)


def _evidence(claim: Constraint, solved: _Solved) -> LikelihoodEvidence:
    statistic, bound = solved.statistic, solved.bound
    cell, fitted = statistic.clearest_excess(bound)
    return LikelihoodEvidence(
        outcome={n: own[i] for n, own, i in zip(claim.order, solved.levels, cell, strict=True)},
        share=float(statistic.shares[cell]),
        closest_fit=fitted,
        statistic=statistic.nats(bound.value),
        degrees_of_freedom=statistic.district.freedom,
        certificate={
            "variables": list(claim.order),
            "levels": solved.levels,
            "members": list(claim.members),
            "parents": list(map(list, claim.parents)),
            "causes": list(map(list, claim.causes)),
            "rows": statistic.rows,
            "free": statistic.free,
            "bound": bound.value,
            "log_merges": statistic.log_merges,
            **bound.certificate(),
        },
    )
