"""The likelihood test of hidden-node constraints and of joint independence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from typing_extensions import TypedDict

from hypotest.core.claim_results import Cause, ClaimResult, Wording
from hypotest.core.claims import Implied, Reference
from hypotest.core.fit import Fit
from hypotest.core.problem import Settings
from hypotest.core.text import decimals_apart, listing, p_value
from hypotest.methods.base import Finding
from hypotest.methods.likelihood.claims import Constraint, constraints, together
from hypotest.methods.likelihood.merging import reduced_table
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
    It is withheld where it would show a combination of values that very few rows have.
    """

    outcome: dict[str, list[str]]
    share: float
    closest_fit: float
    statistic: float
    degrees_of_freedom: int
    certificate: dict[str, Any] | None


@dataclass(frozen=True)
class _Solved:
    """`levels` has, for each axis of the table, the variable's codes behind each of its own."""

    statistic: Statistic
    bound: UpperBound
    levels: list[list[list[int]]]
    added_rows: int | None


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
        columns = table.counts.columns(claim.order)
        merged, paired = (list(map(claim.order.index, n)) for n in (claim.merged, claim.paired))
        cells, levels, log_choices = reduced_table(table.counts, columns, merged, paired)
        district = claim.district(dict(zip(claim.order, cells.shape, strict=True)))
        statistic = Statistic(cells, district, log_choices, table.settings.alpha)
        bound, guess = statistic.quick_bound(table.settings.seed)
        found = Finding(
            _Solved(statistic, bound, levels, table.added_rows),
            statistic.p(bound.value),
            statistic.least_p,
            approximate_p=guess,
            work=0 if guess is None else _WORK_OF_PROGRAM,
            p_despite={"missing": statistic.p_if_filled(bound.value, table.added_rows)},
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
            despite: dict[Cause, float] = {
                "missing": solved.statistic.p_if_filled(bound.value, solved.added_rows)
            }
            finding = replace(finding, detail=replace(solved, bound=bound), p_despite=despite)
            return replace(finding, p=p, approximate_p=None)
        return replace(finding, approximate_p=None, work=0)

    def word(
        self, claim: Constraint, finding: Finding[_Solved], result: ClaimResult, table: CountTable
    ) -> Wording:
        names = tuple(sorted(claim.names))
        if result.verdict == "plausible":
            part = f", at the two levels of {listing(claim.paired)} that differ most"
            where = f"the table of {listing(names)}{part if claim.paired else ''}"
            return Wording(f"This test found no conflict in {where}.")
        if result.cause == "simulation-limit":
            return Wording(
                f"No model that was found fits the table of {listing(names)}, but the limit on "
                "computing was reached before the test could say whether any does."
            )
        if not result.fails:
            return too_few_rows(finding, result, table)
        reason, advice = f"{_failure(claim)} ({p_value(result.p)}).", _advice(claim, finding.detail)
        if not (evidence := _evidence(claim, finding.detail, table)):
            return Wording(reason, advice, names)
        seen, fitted = decimals_apart(100 * evidence["share"], 100 * evidence["closest_fit"], 1)
        outcome = [f"{n} = {listing(evidence['outcome'][n], last='or')}" for n in names]
        rows = f"the rows at two levels of {listing(claim.paired)}" if claim.paired else "rows"
        reason += (
            f" The clearest excess is {listing(outcome)}: {seen}% of {rows}, against {fitted}% in "
            "the closest fit within the graph's limits."
        )
        return Wording(reason, advice, names, evidence)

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


def _evidence(claim: Constraint, solved: _Solved, table: CountTable) -> LikelihoodEvidence | None:
    """None if no combination of values has rows enough to be named."""
    statistic, bound, counts = solved.statistic, solved.bound, table.counts
    can_name = np.vectorize(table.sample.can_name)(statistic.table) & (statistic.table > 0)
    if not can_name.any():
        return None
    cell, fitted = statistic.clearest_excess(bound, can_name)
    columns = counts.columns(claim.order)
    levels = [
        [[name for code, name in enumerate(table.shown(i)) if code in codes] for codes in axis]
        for i, axis in zip(columns, solved.levels, strict=True)
    ]
    by_cell = bound.certificate()
    hides_level = any(table.shown(i) != counts.levels[i] for i in columns)
    shows_rare_cell = by_cell and not can_name[statistic.table > 0].all()
    certificate = {
        "variables": list(claim.order),
        "levels": levels,
        "members": list(claim.members),
        "parents": list(map(list, claim.parents)),
        "causes": list(map(list, claim.causes)),
        "rows": statistic.rows,
        "free": statistic.free,
        "bound": bound.value,
        "log_merges": statistic.log_merges,
        **by_cell,
    }
    return LikelihoodEvidence(
        outcome={n: axis[i] for n, axis, i in zip(claim.order, levels, cell, strict=True)},
        share=float(statistic.shares[cell]),
        closest_fit=fitted,
        statistic=statistic.nats(bound.value),
        degrees_of_freedom=statistic.district.freedom,
        certificate=None if hides_level or shows_rare_cell else certificate,
    )
