"""The instrumental inequality, for pairs that no observed set separates (Evans 2012).

If nothing in A or C descends from D, and C d-separates A from B once the edges out of D are cut,
then Σ_b max_a P(b, d | a, c) <= 1 for every c and d. Binned variables never serve in C or D.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice, permutations
from typing import Self

import numpy as np

from hypotest.constraints.base import Budget, Constraint, Sample, Structure, link_advice
from hypotest.constraints.separation import Projection
from hypotest.core.bits import mask_of, members
from hypotest.core.counts import Counts, Floats, Ints
from hypotest.core.results import Check
from hypotest.core.text import counted, decimals_apart, listing, p_value
from hypotest.stats.binomial import lower_limit, smallest_level

_MOST_TRIED_PER_PAIR = 64
_MOST_TRIED = 20_000
_MOST_INEQUALITIES = 500


@dataclass(frozen=True, order=True)
class Inequality:
    """A, B, D and C, as positions."""

    instrument: int
    outcome: int
    through: tuple[int, ...]
    given: tuple[int, ...]


class Instrument(Constraint):
    test = "instrument"
    claims: tuple[Inequality, ...]

    def __init__(self, implied: list[Inequality], complete: bool) -> None:
        smallest_first = sorted(implied, key=lambda i: (len(i.through) + len(i.given), i))
        self.claims = tuple(smallest_first[:_MOST_INEQUALITIES])
        self._complete = complete and len(implied) <= _MOST_INEQUALITIES

    @classmethod
    def of(cls, structure: Structure) -> Self:
        graph, usable = structure.projection, ~structure.binned
        implied: list[Inequality] = []
        complete, tried = True, 0
        for instrument, outcome in permutations(range(len(structure.variables)), 2):
            between = graph.ancestors[outcome] & ~graph.ancestors[instrument] & ~(1 << outcome)
            between &= usable
            if not between or graph.adjacent(instrument, outcome):
                continue
            if graph.separator(instrument, outcome, usable) is not None:
                continue
            complete &= 2 ** between.bit_count() <= _MOST_TRIED_PER_PAIR
            if tried > _MOST_TRIED:
                return cls(implied, complete=False)
            tried += min(2 ** between.bit_count(), _MOST_TRIED_PER_PAIR)
            implied += _inequalities(graph, instrument, outcome, between, usable)
        return cls(implied, complete)

    def check(self, sample: Sample, budget: Budget) -> list[Check]:
        each = budget.split(len(self.claims))
        tables = (_Table(sample.counts, claim) for claim in self.claims)
        p, table = min(((t.p_value(), t) for t in tables), key=lambda pair: pair[0])
        p = each.adjust(p)
        if p > budget.alpha and not _could_reject(sample.counts.rows, table, each):
            return self.underpowered(sample)
        covered = counted(len(self.claims), "inequality", "inequalities")
        check = Check(
            self.test,
            "plausible",
            "No instrumental inequality is broken.",
            p=p,
            covered=covered if self._complete else f"{covered}, those on the fewest variables",
            complete=self._complete,
            could_reject=True,
        )
        return [_rejection(check, table, sample, each) if p <= budget.alpha else check]


def _inequalities(
    graph: Projection, instrument: int, outcome: int, between: int, usable: int
) -> Iterator[Inequality]:
    """One for each minimal D. The outcome's parents are always among the sets tried."""
    positions = list(members(between))
    by_size = (mask_of(d) for n in range(len(positions)) for d in combinations(positions, n + 1))
    found: list[int] = []
    for through in chain(islice(by_size, _MOST_TRIED_PER_PAIR), [graph.parents[outcome] & between]):
        if through and all(smaller & ~through for smaller in found):
            allowed = usable & ~graph.descendants(through)
            given = graph.without_edges_from(through).separator(instrument, outcome, allowed)
            if given is not None:
                found.append(through)
                yield Inequality(
                    instrument, outcome, tuple(members(through)), tuple(members(given))
                )


class _Table:
    """The seen cells of (C, D, B, A), in that order, each with its count and that of its (C, A)."""

    def __init__(self, counts: Counts, claim: Inequality) -> None:
        self.claim = claim
        fixed = [*claim.given, *claim.through]
        cell, self.example = counts.group([*fixed, claim.outcome, claim.instrument])
        arm, arms = counts.group([*claim.given, claim.instrument])
        self.hits = np.bincount(cell, counts.counts)
        self.trials = np.bincount(arm, counts.counts)[arm[self.example]]
        self.term = counts.group([*fixed, claim.outcome])[0][self.example]
        self._term_starts = np.flatnonzero(np.diff(self.term, prepend=-1))
        self.sum_of_term = counts.group(fixed)[0][self.example][self._term_starts]
        # Each arm that occurs needs a limit for every outcome that it could have had.
        outcomes = math.prod(counts.sizes[i] for i in (*claim.through, claim.outcome))
        self.log_limits = math.log(len(arms) * outcomes)

    def sums(self, shares: Floats) -> Floats:
        terms = np.maximum.reduceat(shares, self._term_starts)
        return np.bincount(self.sum_of_term, terms).astype(np.float64)

    def lower_limits(self, log_level: float) -> Floats:
        return lower_limit(self.hits, self.trials, log_level - self.log_limits)

    def p_value(self) -> float:
        if self.sums(self.hits / self.trials).max() <= 1:
            return 1.0
        return smallest_level(lambda level: bool(self.sums(self.lower_limits(level)).max() > 1))

    def worst_cells(self, log_level: float) -> Ints:
        """The cell behind each term of the largest sum."""
        limits = self.lower_limits(log_level)
        terms = np.flatnonzero(self.sum_of_term == self.sums(limits).argmax())
        return np.array([np.where(self.term == term, limits, -1).argmax() for term in terms])


def _could_reject(rows: int, table: _Table, budget: Budget) -> bool:
    """As if two equal arms each had one outcome of their own."""
    return rows // 2 * math.log(2) > table.log_limits - math.log(budget.level)


def _rejection(check: Check, table: _Table, sample: Sample, budget: Budget) -> Check:
    counts, claim = sample.counts, table.claim
    cells = table.worst_cells(math.log(budget.level))
    limits = table.lower_limits(math.log(budget.level))

    def values(cell: int, positions: tuple[int, ...]) -> dict[str, str]:
        row = counts.codes[table.example[cell]]
        return {counts.variables[i]: counts.levels[i][row[i]] for i in positions}

    instrument, outcome = sample.names([claim.instrument, claim.outcome])
    through, given = sample.names(claim.through), sample.names(claim.given)
    fixed = values(cells[0], claim.through + claim.given)
    total = float((table.hits[cells] / table.trials[cells]).sum())
    where = listing([f"{name} = {value}" for name, value in fixed.items()])
    return replace(
        check,
        verdict="rejected",
        reason=(
            f"{outcome} changes with {instrument} more than it could through {listing(through)} "
            f"alone: at {where}, shares that this graph limits to a sum of 1 add up to "
            f"{decimals_apart(total, 1.0)[0]} ({p_value(check.p or 1.0)})."
        ),
        variables=(instrument, outcome, *through, *given),
        advice=link_advice((instrument, outcome), through + given),
        evidence={
            "instrument": instrument,
            "outcome": outcome,
            "through": values(cells[0], claim.through),
            "given": values(cells[0], claim.given),
            "sum": total,
            "terms": [
                {
                    "values": values(cell, (claim.instrument, claim.outcome)),
                    "rows": int(table.hits[cell]),
                    "of": int(table.trials[cell]),
                    "lower_limit": float(limits[cell]),
                }
                for cell in cells
            ],
        },
    )
