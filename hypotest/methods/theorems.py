"""Theorems 3.1 and 4.3: I_c against the graph's bound.

One event, that n KL(empirical || true) is large, covers both theorems at every c. So they share
one part of alpha and need no correction among themselves. Each group of the variables has its own.
"""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import NotRequired

from typing_extensions import TypedDict

from hypotest.bounds.graph_bounds import ceiling
from hypotest.bounds.packing import AnyOfSize, Packings
from hypotest.core.claim_results import Cause, ClaimResult, Wording
from hypotest.core.claims import Claim, Implied, Reference
from hypotest.core.problem import Settings
from hypotest.core.results import Bound, Estimate
from hypotest.core.text import counted, decimals_apart, listing, number, p_value
from hypotest.methods.base import Finding
from hypotest.methods.information import Information
from hypotest.methods.rows import CountTable, Sample
from hypotest.methods.structure import Structure
from hypotest.methods.table_method import TableMethod
from hypotest.methods.wording import wider_cause_advice
from hypotest.stats.divergence import log_tail

# Rounding in the entropies must not count as evidence, even at 10^15 rows.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class InformationBound(Claim):
    """I_c is at most `bound.proven`. Only `key` tells claims apart, not how a graph proves them."""

    _: KW_ONLY
    key: tuple[float, ...]
    halved: tuple[str, ...]
    bound: Bound = field(compare=False)
    packings: Packings = field(compare=False)

    @property
    def c(self) -> float:
        return self.bound.c

    @property
    def statement(self) -> str:
        bits = f"{number(self.bound.proven)} {'bit' if self.bound.proven == 1 else 'bits'}"
        return f"The shared information {self.measure} is at most {bits} ({self.method.title})"

    @property
    def measure(self) -> str:
        return f"I_{self.c:g}" + f" of {listing(self.variables, 8)}" * self.is_sought


class TheoremEvidence(TypedDict):
    """`excess` is the plug-in value of I_c less `proven`, and `weights` the packing behind that."""

    limit: float
    proven: float
    excess: float
    weights: NotRequired[dict[str, float]]
    rows_needed: NotRequired[int | None]


class Theorem43(TableMethod[InformationBound, Estimate]):
    title, label = "Theorem 4.3", "Shared information, Theorem 4.3"
    references = (
        Reference(
            "Guo and Richardson, 2021",
            "Guo FR, Richardson TS (2021). Chernoff-type concentration of empirical probabilities "
            "in relative entropy. IEEE Transactions on Information Theory 67(1), 549–558.",
        ),
    )
    claim_type, evidence = InformationBound, TheoremEvidence
    priority, cost = -1, 1
    joint_event = "divergence"

    def procedure(self, tested: Sequence[ClaimResult], settings: Settings) -> str:
        titles = sorted({result.claim.method.title for result in tested})
        if Theorem43.title in titles:
            titles[-1] += " (with its bound corrected as in hypotest's documentation)"
        text = (
            f"I_c was compared with each graph's bound under their {listing(titles)}, using a "
            "finite-sample tail bound (Guo and Richardson, 2021)."
        )
        if any(result.claim.is_sought for result in tested):
            text += (
                " As the table of all variables was sparse, that was also done on the well-filled "
                "group of variables that told most against each graph, with a Bonferroni "
                "correction for all possible groups."
            )
        return text

    def implied(self, structure: Structure) -> Implied[InformationBound]:
        cover, information = structure.graph_bounds.cover, structure.information
        claims, silent = [], dict[float | None, str]()
        for bound in structure.bounds:
            if reason := self._why_silent(bound, cover.widest):
                silent[bound.c] = reason
            else:
                claim = self._claim(structure.variables, bound, cover, information)
                claims.append(replace(claim, weight=information.whole_weight if information else 1))
        groups = (g for g in structure.groups if not self._why_silent(g.bound, g.cover.widest))
        if group := next(groups, None):
            claim = self._claim(group.variables, group.bound, group.cover, information)
            claims.append(replace(claim, weight=group.weight, is_sought=True))
        # Solvers reach one bound by different sums, which differ in their last digits.
        identity = frozenset((c.variables, *(round(x, 9) for x in c.key)) for c in claims)
        return Implied(claims, silent=silent, identity=identity)

    def _claim(
        self, names: tuple[str, ...], bound: Bound, packings: Packings, on: Information | None
    ) -> InformationBound:
        key, halved = (bound.c, bound.limit, bound.proven), on.halved if on else ()
        return InformationBound(self, names, key=key, halved=halved, bound=bound, packings=packings)

    def table_for(self, claim: InformationBound, sample: Sample) -> CountTable:
        return sample.in_halves(claim.halved).only(claim.variables).table

    def _why_silent(self, bound: Bound, widest: int) -> str | None:
        return "No data with these levels could exceed the bound." if bound.silent else None

    def implied_by_reach(self, sample: Sample, most: int) -> Implied[InformationBound]:
        """At c = `most` both theorems give the bound 0, from the weights 1 / c."""
        information = sample.view(Information)
        variables, c = sample.counts.variables, float(most)
        weights, top = (1 / c,) * len(variables), ceiling(information.sample.counts.sizes, c)
        bound = Bound(c, None, None, None, None, 0.0, top, None, None, weights)
        packings = AnyOfSize(len(variables), most)
        return Implied([self._claim(variables, bound, packings, information)])

    def test(self, claim: InformationBound, table: CountTable) -> Finding[Estimate]:
        bound, found, rows = claim.bound, table.sample.estimate(claim.c), table.counts.rows
        most = ceiling([min(size, rows) for size in table.counts.sizes], bound.c)
        tolerated = bound.limit + table.settings.tolerance
        cause: Cause = "interval-spans-bound"
        if found.reliable and tolerated < found.estimate <= bound.proven:
            cause = "between-bounds"
        elif claim.is_sought and found.low > bound.proven + table.settings.tolerance:
            cause = "over-limit"
        elif not found.reliable or found.low > bound.proven:
            cause = "too-few-rows"
        is_within = found.high_on_seen_levels <= tolerated
        # An unreliable interval is no stand-in for a test that could fail.
        if is_within and not found.reliable and found.low <= bound.proven:
            cause = "no-power"
        is_measurable = bound.proven and found.reliable and found.estimate <= bound.proven
        return Finding(
            found,
            p=_p_value(table.plugin(bound.c) - bound.proven, table, rows),
            least_p=_p_value(most - bound.proven, table, rows),
            is_confirmed=found.low > bound.proven,
            is_within_tolerance=is_within,
            cause=cause,
            p_despite={"missing": _p_if_filled(bound, table)},
            of_limit=max(0.0, found.estimate) / bound.proven if is_measurable else None,
        )

    def word(
        self,
        claim: InformationBound,
        finding: Finding[Estimate],
        result: ClaimResult,
        table: CountTable,
    ) -> Wording:
        bound, found = claim.bound, finding.detail
        evidence = TheoremEvidence(
            limit=bound.limit, proven=bound.proven, excess=found.plugin - bound.proven
        )
        if result.fails:
            evidence["weights"] = dict(zip(claim.variables, bound.weights, strict=True))
            weighted = [i for i, weight in enumerate(bound.weights) if weight > 0]
            names = table.counts.names(weighted)
            seen, allowed = decimals_apart(found.estimate, bound.proven)
            rough = "" if found.reliable else "roughly "
            which = listing(claim.variables, 8) if claim.is_sought else "The variables"
            search = ", allowing for the search for this group" * claim.is_sought
            return Wording(
                f"{which} share more information than this graph can produce: "
                f"I_{bound.c:g} is {rough}{seen} bits where it allows at most {allowed} "
                f"({p_value(result.p)}{search}).",
                wider_cause_advice(names, claim.packings.reach_within(weighted)),
                names,
                evidence,
            )
        if result.verdict == "plausible":
            return Wording(
                f"{claim.measure} is about {found.estimate:z.2f} bits, and on the levels seen at "
                f"most {found.high_on_seen_levels:z.2f}. That is under the bound of "
                f"{number(bound.limit)}, or within the tolerance of it.",
                evidence=evidence,
            )
        can_settle = found.reliable and result.cause != "between-bounds" and not table.is_thinned
        needed = _rows_to_settle(bound, found, table, result.level) if can_settle else None
        evidence["rows_needed"] = needed
        reason = _why_undecided(result.cause, claim, found, table, needed)
        return Wording(reason, evidence=evidence, rows_needed=needed)


class Theorem31(Theorem43):
    """The case of Theorem 4.3 in which no cause reaches more than c variables."""

    title, label = "Theorem 3.1", "Shared information, Theorem 3.1"
    priority, cost = -2, 0

    def _why_silent(self, bound: Bound, widest: int) -> str | None:
        if bound.c < widest:
            return f"It applies from c = {widest} on, as one cause reaches that many variables."
        return super()._why_silent(bound, widest)


def _p_value(excess: float, table: CountTable, rows: int) -> float:
    cells = math.prod(table.counts.sizes)
    largest_term = math.log2(cells) / min(1.0, *table.settings.c)
    statistic = rows * (excess - _ROUNDING * largest_term) * math.log(2)
    return math.exp(log_tail(statistic, rows, cells))


def _p_if_filled(bound: Bound, table: CountTable) -> float:
    """n times an entropy never falls as a row is added, and rises by log2(e n) at most."""
    if (added := table.added_rows) is None:
        return 1.0
    rows = table.counts.rows + added
    least = (table.counts.rows * table.plugin(bound.c) - added * math.log2(math.e * rows)) / rows
    return _p_value(least - bound.proven, table, rows)


def _why_undecided(
    cause: Cause | None,
    claim: InformationBound,
    found: Estimate,
    table: CountTable,
    needed: int | None,
) -> str:
    bound, high = claim.bound, found.high_on_seen_levels
    measure = f"shared information {claim.measure}"
    if cause == "between-bounds":
        is_firm = bound.limit + table.settings.tolerance < found.low and high <= bound.proven
        return (
            f"The {measure}, {found.estimate:.2f} bits, lies between what this graph is known to "
            f"reach ({number(bound.limit)}) and what it is proven not to exceed "
            f"({number(bound.proven)}), so this bound {'cannot' if is_firm else 'may not'} settle "
            "it on more rows. Another test might."
        )
    if cause == "no-power":
        return (
            f"The {measure} is roughly {found.estimate:z.2f} bits, against a bound of "
            f"{number(bound.limit)}. No value could have failed it, as there are too many "
            f"combinations of values for {counted(table.counts.rows, 'row')}."
        )
    more_rows = f"about {needed:,} rows should settle that" if needed else "it needs more rows"
    if cause == "over-limit" or (cause == "too-few-rows" and claim.is_sought):
        return (
            f"The {measure} is about {found.estimate:z.2f} bits, against this graph's bound of "
            f"{number(bound.proven)}. This group is the worst of many, so chance could explain "
            f"that; {more_rows}."
        )
    if cause == "too-few-rows":
        return (
            f"With {counted(table.counts.rows, 'row')} for so many combinations of values, chance "
            f"alone could put the {measure} over this graph's bound of "
            f"{number(bound.proven)} bits; {more_rows}."
        )
    crossed = bound.proven if high > bound.proven else bound.limit
    return (
        f"The {measure}, between {found.low:z.2f} and {high:z.2f} bits, may lie on either "
        f"side of this graph's bound of {number(crossed)}; {more_rows}."
    )


def _rows_to_settle(bound: Bound, found: Estimate, table: CountTable, level: float) -> int | None:
    """The rows at which the claim would be decided, if the estimate stayed as it is."""
    rows, excess = table.counts.rows, found.estimate - bound.proven
    room = bound.limit + table.settings.tolerance - found.estimate
    half_width = max(found.high_on_seen_levels - found.estimate, found.estimate - found.low)
    for step in range(1, 41):
        more = math.ceil(float(f"{rows * 1.4**step:.2g}"))
        narrower = half_width * math.sqrt(rows / more)
        if narrower <= room or (narrower < excess and _p_value(excess, table, more) <= level):
            return more
    return None
