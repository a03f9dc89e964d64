"""The instrumental inequality, for pairs that no observed set separates (Evans 2012).

If nothing in A or C descends from D, and C d-separates A from B once the edges out of D are cut,
then Σ_b max_a P(b, d | a, c) <= 1 for every c and d.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import chain, combinations, islice, permutations

import numpy as np
from typing_extensions import TypedDict

from hypotest.core.arrays import Floats, Ints
from hypotest.core.bits import mask_of, members
from hypotest.core.claim_results import ClaimResult, Wording
from hypotest.core.claims import Claim, Implied, Reference
from hypotest.core.counts import Counts
from hypotest.core.dataset import MISSING, Column
from hypotest.core.separation import Projection
from hypotest.core.tables import Crosstab
from hypotest.core.text import counted, decimals_apart, listing, p_value
from hypotest.methods.base import Finding
from hypotest.methods.rows import KEPT_FOR_GAPS, CountTable, Sample
from hypotest.methods.structure import Structure
from hypotest.methods.table_method import TableMethod
from hypotest.methods.wording import held_fixed, link_advice, not_broken
from hypotest.stats.binomial import lower_limit, smallest_level

# Sets of mediators tried: all those of six variables for a pair, and a few seconds' worth in all.
_MOST_TRIED_PER_PAIR = 64
_MOST_TRIED = 20_000
# Those on more variables have thin strata, and would only dilute the test's share of alpha.
_MOST_INEQUALITIES = 500
# Enough to show a change in a continuous outcome's spread or shape, which its halves hide.
_QUANTILES = 8


@dataclass(frozen=True)
class Inequality(Claim):
    """`variables` are A, B and then D, and `given` is C. A continuous B may be `in_quantiles`."""

    in_quantiles: bool = False

    stands_alone = True

    @property
    def statement(self) -> str:
        instrument, outcome, *through = self.variables
        return (
            f"{outcome} changes with {instrument} no more than it could through {listing(through)} "
            f"alone{held_fixed(self.given, in_full=True)} (instrumental inequality)"
        )


class InstrumentTerm(TypedDict):
    """`rows` have these `values`, out `of` those with that value of the instrument."""

    values: dict[str, str]
    rows: int
    of: int
    lower_limit: float


class InstrumentEvidence(TypedDict):
    """The `terms` of a `sum` that the graph limits to 1, less any of very few rows."""

    instrument: str
    outcome: str
    through: dict[str, str]
    given: dict[str, str]
    sum: float
    terms: list[InstrumentTerm]


class Instrument(TableMethod[Inequality, None]):
    title, label = "the instrumental inequality", "Instrumental inequality"
    references = (
        Reference(
            "Evans, 2012",
            "Evans RJ (2012). Graphical methods for inequality constraints in marginalized DAGs. "
            "IEEE International Workshop on Machine Learning for Signal Processing.",
        ),
    )
    claim_type, evidence = Inequality, InstrumentEvidence
    priority = 3

    def implied(self, structure: Structure) -> Implied[Inequality]:
        graph = structure.unselected_projection
        if not graph.causes and not structure.binned:
            # Every pair without an edge is then separable.
            return Implied()
        found: dict[Inequality, None] = {}
        complete, tried = True, 0
        # A bin does not block a path, so inequalities that hold none fixed are sought first.
        for usable in dict.fromkeys((~structure.binned, -1)):
            for instrument, outcome, between in _inseparable_pairs(structure, usable):
                sets = 2 ** between.bit_count()
                complete &= sets <= _MOST_TRIED_PER_PAIR and tried <= _MOST_TRIED
                if tried > _MOST_TRIED:
                    break
                tried += min(sets, _MOST_TRIED_PER_PAIR)
                pair = (structure.variables[instrument], structure.variables[outcome])
                for through, given in _mediators(graph, instrument, outcome, between, usable):
                    binned = structure.names((through | given) & structure.binned)
                    variables, held = pair + structure.names(through), structure.names(given)
                    # The exclusion of an instrument is what such a graph is drawn for.
                    essential = pair if _is_instrument(graph, instrument, outcome) else None
                    claim = Inequality(self, variables, held, binned=binned, essential=essential)
                    found[claim] = None
                    if structure.measured >> outcome & 1:
                        found[replace(claim, in_quantiles=True)] = None
        ranked = sorted(found, key=lambda claim: (bool(claim.binned), len(claim.names)))
        complete &= len(found) <= _MOST_INEQUALITIES
        return Implied(ranked[:_MOST_INEQUALITIES], complete=complete)

    def table_for(self, claim: Inequality, sample: Sample) -> CountTable:
        if not claim.in_quantiles:
            return super().table_for(claim, sample)
        return sample.view(_quantile_tables)(claim.variables[1], frozenset(claim.names))

    def test(self, claim: Inequality, table: CountTable) -> Finding[None]:
        cells = _Cells(table, claim)
        return Finding(
            None,
            p=cells.p_value(),
            least_p=cells.least_p(),
            cause="no-power",
            p_despite={"missing": cells.p_value(added) if (added := table.added_rows) else 1.0},
            of_limit=cells.of_limit(),
            is_exact=not claim.in_quantiles,
        )

    def word(
        self, claim: Inequality, finding: Finding[None], result: ClaimResult, table: CountTable
    ) -> Wording:
        instrument, outcome, *through = claim.variables
        if result.cause == "no-power":
            return _no_power(claim, table)
        if not result.fails:
            what = f"the change in {outcome} with {instrument}"
            return not_broken(self.title, what, finding, result, table)
        route = f"{outcome} changes with {instrument} more than it could through {listing(through)}"
        evidence = _evidence(claim, table, math.log(result.level))
        fixed = evidence["through"] | evidence["given"]
        where = listing([f"{name} = {value}" for name, value in fixed.items()])
        return Wording(
            f"{route} alone: at {where}, shares that this graph limits to a sum of 1 add up to "
            f"{decimals_apart(evidence['sum'], 1.0)[0]} ({p_value(result.p)}).",
            link_advice((instrument, outcome), given=(*through, *claim.given)),
            claim.names,
            evidence,
        )


def _no_power(claim: Inequality, table: CountTable) -> Wording:
    instrument, outcome, *through = claim.variables
    mediators = listing(through)
    return Wording(
        f"Whether {instrument} acts on {outcome} only through {mediators} went untested: no values "
        f"of {outcome} could have failed the instrumental inequality on these "
        f"{counted(table.counts.rows, 'row')}.",
        f"That test needs one value of {mediators} that many independent rows have at each value "
        f"of {instrument}. Without it, this part of the graph rests on your own knowledge.",
    )


def _inseparable_pairs(structure: Structure, usable: int) -> Iterator[tuple[int, int, int]]:
    """Each A and B, with the variables that could serve in D."""
    graph, holdable = structure.unselected_projection, usable | ~structure.coarsened
    # Where the parents can all be held fixed, they separate every pair with no edge.
    if not graph.causes and not graph.variables & ~holdable:
        return
    for instrument, outcome in permutations(range(len(graph.parents)), 2):
        between = graph.ancestors[outcome] & ~graph.ancestors[instrument] & ~(1 << outcome) & usable
        is_open = between and not graph.adjacent(instrument, outcome)
        if is_open and graph.separator(instrument, outcome, holdable) is None:
            yield instrument, outcome, between


def _is_instrument(graph: Projection, variable: int, outcome: int) -> bool:
    """It shares no hidden cause, and its one child is a confounded cause of the outcome."""
    children = graph.children(variable)
    is_treatment = bool(children & graph.parents[outcome] & graph.siblings[outcome])
    return not graph.siblings[variable] and children.bit_count() == 1 and is_treatment


def _quantile_tables(sample: Sample) -> Callable[[str, frozenset[str]], CountTable]:
    return lru_cache(KEPT_FOR_GAPS)(partial(_quantile_table, sample))


def _quantile_table(sample: Sample, outcome: str, names: frozenset[str]) -> CountTable:
    data = sample.dataset.select(names)
    values, is_missing = data.columns[outcome].exact, data.columns[outcome].missing
    shares, rows = np.arange(1, _QUANTILES) / _QUANTILES, data.frequencies[~is_missing]
    edges = np.unique(np.quantile(values[~is_missing], shares, method="inverted_cdf", weights=rows))
    levels = tuple(f"bin {i + 1} of {len(edges) + 1}" for i in range(len(edges) + 1))
    codes = np.where(is_missing, MISSING, edges.searchsorted(values)).astype(np.int8)
    columns = {**data.columns, outcome: Column(levels, codes, is_declared=True)}
    return CountTable.of(replace(data, columns=columns), sample)


def _mediators(
    graph: Projection, instrument: int, outcome: int, between: int, usable: int
) -> Iterator[tuple[int, int]]:
    """Each minimal D, with its C. The outcome's parents are always among the sets tried."""
    positions = list(members(between))
    by_size = (mask_of(d) for n in range(len(positions)) for d in combinations(positions, n + 1))
    found: list[int] = []
    for through in chain(islice(by_size, _MOST_TRIED_PER_PAIR), [graph.parents[outcome] & between]):
        if through and all(smaller & ~through for smaller in found):
            allowed = usable & ~graph.descendants(through)
            given = graph.without_edges_from(through).separator(instrument, outcome, allowed)
            if given is not None:
                found.append(through)
                yield through, given


class _Cells:
    """The seen cells of (C, D, B, A), in that order, each with its count and that of its (C, A)."""

    def __init__(self, table: CountTable, claim: Inequality) -> None:
        counts, given = table.counts, table.counts.columns(claim.given)
        instrument, outcome, *through = table.counts.columns(claim.variables)
        cells = counts.crosstab([*given, *through, outcome, instrument])
        arms, self.example = counts.crosstab([*given, instrument]), cells.example
        self.hits = cells.totals(counts.weights)
        self.trials = arms.totals(counts.weights)[arms.cell[self.example]]
        self.term = counts.crosstab([*given, *through, outcome]).cell[self.example]
        self._term_starts = np.flatnonzero(np.diff(self.term, prepend=-1))
        self.sum_of_term = counts.crosstab([*given, *through]).cell[self.example][self._term_starts]
        outcomes = math.prod(counts.sizes[i] for i in (*through, outcome))
        self.log_limits = _log_limits(len(arms.example), outcomes)
        self._possible_arms = math.prod(counts.sizes[i] for i in (*given, instrument))
        self._instrument_levels = counts.sizes[instrument]
        self._arms, self._outcomes = len(arms.example), outcomes
        self._best_case = _best_case(counts, arms, [*given, *through], instrument, outcome)

    def sums(self, shares: Floats) -> Floats:
        terms = np.maximum.reduceat(shares, self._term_starts)
        return np.bincount(self.sum_of_term, terms).astype(np.float64)

    def lower_limits(self, log_level: float) -> Floats:
        return lower_limit(self.hits, self.trials, log_level - self.log_limits)

    def of_limit(self) -> float:
        """The largest sum, less what the best of so many would gain by chance."""
        rivals = max(2, (int(self.sum_of_term.max()) + 1) * self._instrument_levels / 2)
        return float(self.sums(lower_limit(self.hits, self.trials, -math.log(rivals))).max())

    def p_value(self, added: int = 0) -> float:
        """Rows that are `added` may be in any arm, and in none of the cells that count."""
        if self.sums(self.hits / (self.trials + added)).max() <= 1:
            return 1.0
        log_limits = _log_limits(min(self._possible_arms, self._arms + added), self._outcomes)

        def is_broken(log_level: float) -> bool:
            limits = lower_limit(self.hits, self.trials + added, log_level - log_limits)
            return bool(self.sums(limits).max() > 1)

        return smallest_level(is_broken)

    def least_p(self) -> float:
        group, hits, trials = self._best_case
        if np.bincount(group, hits / trials).max() <= 1:
            return 1.0

        def is_broken(log_level: float) -> bool:
            limits = lower_limit(hits, trials, log_level - self.log_limits)
            return bool(np.bincount(group, limits).max() > 1)

        return smallest_level(is_broken)

    def worst(self, log_level: float) -> Ints:
        """The cell behind each term of the largest sum."""
        limits = self.lower_limits(log_level)
        terms = np.flatnonzero(self.sum_of_term == self.sums(limits).argmax())
        return np.array([np.where(self.term == term, limits, -1).argmax() for term in terms])


def _best_case(
    counts: Counts, arms: Crosstab, fixed: list[int], instrument: int, outcome: int
) -> tuple[Ints, Floats, Floats]:
    """The terms, by their sum, if each arm had an outcome of its own and all else stayed."""
    cells = counts.crosstab([*fixed, instrument])
    hits, group = cells.totals(counts.weights), counts.crosstab(fixed).cell[cells.example]
    trials = arms.totals(counts.weights)[arms.cell[cells.example]]
    order = np.lexsort((-hits / (trials + np.sqrt(trials)), group))
    place = np.arange(len(order)) - group.searchsorted(group[order])
    kept = order[place < counts.sizes[outcome]]
    return group[kept], hits[kept], trials[kept]


def _log_limits(arms: int, outcomes: int) -> float:
    """Bonferroni's correction: each arm needs a limit for every outcome that it could have had."""
    return math.log(arms * outcomes)


def _evidence(claim: Inequality, table: CountTable, log_level: float) -> InstrumentEvidence:
    counts, cells = table.counts, _Cells(table, claim)
    worst, limits = cells.worst(log_level), cells.lower_limits(log_level)

    def values(cell: int, names: tuple[str, ...]) -> dict[str, str]:
        row = counts.codes[cells.example[cell]]
        return {counts.variables[i]: table.shown(i)[row[i]] for i in counts.columns(names)}

    return InstrumentEvidence(
        instrument=claim.variables[0],
        outcome=claim.variables[1],
        through=values(worst[0], claim.variables[2:]),
        given=values(worst[0], claim.given),
        sum=float((cells.hits[worst] / cells.trials[worst]).sum()),
        terms=[
            InstrumentTerm(
                values=values(cell, claim.variables[:2]),
                rows=int(cells.hits[cell]),
                of=int(cells.trials[cell]),
                lower_limit=float(limits[cell]),
            )
            for cell in worst
            if table.sample.can_name(cells.hits[cell])
        ],
    )
