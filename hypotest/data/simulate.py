"""Rows drawn from the network that reaches a graph's attained bound."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hypotest.bounds.graph_bounds import GraphBounds
from hypotest.bounds.network import copied_from
from hypotest.core.counts import Counts
from hypotest.core.problem import SimulatedSource, Variable
from hypotest.stats.random import stream

_BATCH_CELLS = 20_000_000


def simulate(source: SimulatedSource, variables: Sequence[Variable], seed: int) -> Counts:
    """An observed node flips before its children read it, so the rows do come from the graph."""
    graph = source.hypothesis.graph
    by_name = sorted(variables, key=lambda variable: variable.name)
    names = [variable.name for variable in by_name]
    levels = [_two_or_more(variable.declared_levels) for variable in by_name]
    coins = set(GraphBounds(graph, names).at([2] * len(names), source.c).roots or ())
    sources = copied_from(graph, coins)
    rng = stream(seed, "simulate")
    batch = _BATCH_CELLS // (len(names) + len(coins))
    tables = []
    for start in range(0, source.rows, batch):
        rows = min(batch, source.rows - start)
        constant = np.zeros(rows, np.bool_)
        values: dict[str, NDArray[np.bool_]] = {}
        for node in graph.order:
            value = values[sources[node]] if node in sources else constant
            value = rng.random(rows) < 0.5 if node in coins else value
            is_noisy = node not in graph.hidden
            values[node] = value ^ (rng.random(rows) < source.noise) if is_noisy else value
        drawn = np.array([values[name] for name in names], np.uint8).T
        tables.append(Counts.of(names, levels, drawn))
    return Counts.merged(tables)


def _two_or_more(declared: tuple[str, ...] | None) -> tuple[str, ...]:
    return declared if declared and len(declared) > 1 else ("0", "1")
