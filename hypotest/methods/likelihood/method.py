"""The likelihood test of hidden-node constraints and of joint independence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from typing_extensions import TypedDict

from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.claims import Implied, Reference
from hypotest.core.fit import Fit
from hypotest.core.problem import Settings
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.methods.base import Finding
from hypotest.methods.likelihood.claims import Constraint, constraints, together
from hypotest.methods.likelihood.merging import merged_table
from hypotest.methods.likelihood.model import best_fit
from hypotest.methods.likelihood.statistic import Statistic
from hypotest.methods.rows import CountTable, Sample
from hypotest.methods.structure import Structure
from hypotest.methods.table_method import TableMethod
from hypotest.methods.wording import held_fixed, link_advice, too_few_rows, wider_cause_advice
from hypotest.stats.likelihood.district import UpperBound

# A semidefinite program takes about as long as simulating this many cells.
_WORK_OF_PROGRAM = 25_000_000


class LikelihoodEvidence(TypedDict):
    """The `outcome` that most exceeds the closest fit, and the `statistic` in nats.

    The `certificate` proves the statistic, given the data, as docs/methods/likelihood.md says.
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


class Likelihood(TableMethod[Constraint, _Solved]):
    title, label = "the likelihood test", "Whole tables (likelihood)"
    references = (
        Reference(
            "Evans, 2016",
            "Evans RJ (2016). Graphs for margins of Bayesian networks. Scandinavian Journal of "
            "Statistics 43(3), 625–648.",
        ),
    )
    claim_type, evidence = Constraint, LikelihoodEvidence
    priority = -3

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        return (
            "On groups of three to five variables, we compared the likelihood of a free table with "
            "an upper bound on that of any model of the graph's projection onto them "
            "(Evans, 2016), using a finite-sample tail bound."
        )

    def implied(self, structure: Structure) -> Implied[Constraint]:
        return constraints(self, structure)

    def test(self, claim: Constraint, table: CountTable) -> Finding[_Solved]:
        counts, merged = table.counts, list(map(claim.order.index, claim.merged))
        cells, sets = merged_table(counts, counts.columns(claim.order), merged)
        names = [counts.levels_by_name[name] for name in claim.order]
        axes = zip(names, cells.shape, strict=True)
        levels = [[list(named[i : i + 1]) for i in range(size)] for named, size in axes]
        for place, is_second in sets.items():
            sides = list(zip(names[place], is_second, strict=False))
            levels[place] = [[level for level, at in sides if at == side] for side in (False, True)]
        district = claim.district(dict(zip(claim.order, cells.shape, strict=True)))
        log_merges = math.log(2) * sum(len(is_second) - 1 for is_second in sets.values())
        statistic = Statistic(cells, district, log_merges, table.settings.alpha)
        bound, guess = statistic.quick_bound(table.settings.seed)
        found = Finding(
            _Solved(statistic, bound, levels),
            statistic.p(bound.value),
            statistic.least_p,
            approximate_p=guess,
            work=0 if guess is None else _WORK_OF_PROGRAM,
        )
        # The findings on thinned samples are combined as they are.
        if table.is_thinned:
            return self.refine(claim, found, table.sample, table.settings.alpha)
        return found

    def refine(
        self, claim: Constraint, finding: Finding[_Solved], sample: Sample, level: float
    ) -> Finding[_Solved]:
        solved, guess = finding.detail, finding.approximate_p
        if guess is not None and guess <= level:
            bound = solved.statistic.sharper_bound(solved.bound)
            p = solved.statistic.p(bound.value)
            return replace(finding, detail=replace(solved, bound=bound), p=p, approximate_p=None)
        return replace(finding, approximate_p=None, work=0)

    def word(
        self, claim: Constraint, finding: Finding[_Solved], result: ClaimResult, table: CountTable
    ) -> Wording:
        names = tuple(sorted(claim.names))
        if result.verdict == "plausible":
            return Wording(f"This test found no conflict in the table of {listing(names)}.")
        if result.cause == "simulation-limit":
            return Wording(
                f"No model that was found fits the table of {listing(names)}, but the limit on "
                "computing was reached before the test could say whether any does."
            )
        if not result.fails:
            return too_few_rows(table)
        evidence = _evidence(claim, finding.detail)
        seen, fitted = decimals_apart(100 * evidence["share"], 100 * evidence["closest_fit"], 1)
        outcome = [f"{n} = {listing(evidence['outcome'][n], last='or')}" for n in names]
        return Wording(
            f"{_failure(claim)} ({p_value(result.p)}). The clearest excess is "
            f"{listing(outcome)}: {seen}% of rows, against {fitted}% in the closest fit within the "
            "graph's limits.",
            _advice(claim, finding.detail),
            names,
            evidence,
        )

    def fit(self, structure: Structure, sample: Sample) -> Fit | None:
        return best_fit(structure, sample.table) if sample.design.is_simple else None


def _failure(claim: Constraint) -> str:
    if claim.causes:
        return f"No version of this graph produces the table of {listing(claim.variables)}"
    first, *others = claim.variables
    return f"{first} is related to {together(others)}{held_fixed(claim.given)}, against this graph"


def _advice(claim: Constraint, solved: _Solved) -> str:
    unlinked = solved.statistic.district.unlinked
    if not unlinked:
        return wider_cause_advice(claim.variables, max(map(len, claim.causes)))
    pairs = [sorted(claim.order[place] for place in pair) for pair in unlinked]
    parents = sorted({claim.order[place] for places in claim.parents for place in places})
    return link_advice(*pairs, given=parents)


def _evidence(claim: Constraint, solved: _Solved) -> LikelihoodEvidence:
    statistic, bound = solved.statistic, solved.bound
    cell, fitted = statistic.clearest_excess(bound)
    return LikelihoodEvidence(
        outcome={n: axis[i] for n, axis, i in zip(claim.order, solved.levels, cell, strict=True)},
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
