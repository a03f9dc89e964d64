"""Look for a version of the whole graph that reproduces the table, one district at a time."""

import math
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
from scipy.special import chdtri

from hypotest.core.arrays import Floats
from hypotest.core.counts import Counts
from hypotest.core.fit import Fit, Node
from hypotest.core.mdag import MDag
from hypotest.core.tables import WELL_FILLED_ROWS
from hypotest.core.text import listing
from hypotest.methods.likelihood.claims import shape_of
from hypotest.methods.rows import CountTable
from hypotest.methods.structure import Structure
from hypotest.stats.likelihood import fitting
from hypotest.stats.likelihood.district import District, log_likelihood
from hypotest.stats.random import stream

# Each step of a fit solves a system with an equation for each cell.
_MOST_CELLS = 256
# Random starts for each number of states, as a fit can stop at a local best.
_STARTS = 3
# In nats over all the rows: a district this near to its free table needs no better fit.
_CLOSE = 0.05


@dataclass
class _Part:
    """A district with its `best` model so far. `order` has the variable of each axis."""

    order: list[int]
    district: District
    shares: Floats
    goal: float
    best: fitting.Mixture

    @classmethod
    def of(cls, graph: MDag, members: int, shares: Floats, rows: int) -> "_Part":
        order, *shape = shape_of(graph, members)
        first = np.moveaxis(shares, order, range(len(order)))
        margin = first.sum(tuple(range(len(order), shares.ndim)))
        district = District(margin.shape, *shape)
        goal = log_likelihood(margin, district.free_kernel(margin)) - _CLOSE / rows
        return cls(order, district, margin, goal, fitting.Mixture(-math.inf, []))

    def improve(self, states: tuple[int, ...], rng: np.random.Generator) -> None:
        if self.best.log_likelihood < self.goal:
            found = fitting.fit(self.shares, self.district, states, self.goal, rng)
            self.best = max(self.best, found, key=lambda each: each.log_likelihood)


def best_fit(structure: Structure, table: CountTable) -> Fit | None:
    """None where the table is too large or too sparse to tell."""
    # A level with no rows would widen what counts as sampling error.
    cells = math.prod(max(2, int(np.count_nonzero(rows))) for rows in table.counts.marginals)
    is_dense = cells <= _MOST_CELLS and table.counts.rows >= WELL_FILLED_ROWS * cells
    if not is_dense:
        return None
    counts = table.counts.on_seen_levels()
    projection = structure.with_outcomes(structure.binned)
    graph = MDag.of(projection, projection.variables)
    shares = counts.table(range(len(counts.variables))) / counts.rows
    parts = [_Part.of(graph, district, shares, counts.rows) for district in graph.districts]
    ladders = [list(fitting.state_counts(part.district)) for part in parts]
    if not all(ladders):
        return None
    allowed = float(chdtri(cells - 1, table.settings.alpha)) / (2 * counts.rows)
    free, rng = log_likelihood(shares, shares), stream(table.seed, "fit")
    for rung in (rung for rung in zip_longest(*ladders) for _ in range(_STARTS)):
        for part, states in zip(parts, rung, strict=True):
            if states is not None:
                part.improve(states, rng)
        nats = max(0.0, free - sum(part.best.log_likelihood for part in parts))
        if nats <= allowed:
            break
    model = {name: node for part in parts for name, node in _nodes(part, structure, counts).items()}
    hidden = {name: len(n.levels) for name, n in model.items() if name not in structure.variables}
    return Fit(nats <= allowed, nats / math.log(2), allowed / math.log(2), hidden, model)


def _nodes(part: _Part, structure: Structure, counts: Counts) -> dict[str, Node]:
    district, tables = part.district, iter(part.best.tables)
    names = [structure.variables[v] for v in part.order]
    causes = {_name_of([names[v] for v in group], structure): group for group in district.causes}
    nodes = {
        name: Node(tuple(map(str, range(len(table)))), (), table)
        for name, table in zip(causes, tables, strict=False)
    }
    for v, parents, table in zip(district.members, district.parents, tables, strict=True):
        hidden = [name for name, children in causes.items() if v in children]
        levels = counts.levels_by_name[names[v]]
        nodes[names[v]] = Node(levels, (*hidden, *(names[p] for p in parents)), table)
    return nodes


def _name_of(children: list[str], structure: Structure) -> str:
    """The graph's own for a cause of just these variables, or else one made of theirs."""
    graph, mask = structure.graph, structure.mask(children)
    first_met = graph.reach(structure.variables, through=False)
    drawn = (node for node in graph.order if node in graph.hidden and first_met[node] == mask)
    return next(drawn, f"cause of {listing(sorted(children))}")
