"""Long tables from random sparse networks, for timing."""

import duckdb
import numpy as np


def sparse_edges(rng, width):
    """Each variable has up to two earlier ones as parents."""
    counts = rng.choice(3, width, p=[0.1, 0.5, 0.4])
    return [
        (f"v{parent}", f"v{child}")
        for child in range(width)
        for parent in sorted(rng.permutation(child)[: counts[child]])
    ]


def sampled(rng, width, levels, rows, edges):
    columns = {}
    for name in (f"v{i}" for i in range(width)):
        stratum, strata = np.zeros(rows, np.int64), 1
        for parent in (tail for tail, head in edges if head == name):
            stratum, strata = stratum * levels + columns[parent], strata * levels
        ends = rng.dirichlet([1.0] * levels, strata).ravel().cumsum()
        cell = ends.searchsorted(stratum + rng.random(rows)) - stratum * levels
        columns[name] = cell.clip(0, levels - 1).astype(np.int8)
    return columns


def dag_of(width, edges):
    return "\n".join([*(f"v{i}" for i in range(width)), *(f"{a} -> {b}" for a, b in edges)])


def one_edge_variants(rng, width, edges, count):
    """Each edge deleted in turn, and then random ones added."""
    absent = [(f"v{a}", f"v{b}") for b in range(width) for a in range(b)]
    absent = [absent[i] for i in rng.permutation(len(absent)) if absent[i] not in edges]
    deleted = [[other for other in edges if other != edge] for edge in edges]
    return [*deleted, *([*edges, edge] for edge in absent)][:count]


def write_table(path, columns, *, as_words):
    """Words keep a variable of many levels from being read as a measurement."""
    cells = ", ".join(f"'k' || {name} AS {name}" if as_words else name for name in columns)
    with duckdb.connect() as connection:
        connection.register("columns", columns)
        connection.execute(f"COPY (SELECT {cells} FROM columns) TO '{path}'")
