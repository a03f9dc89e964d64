"""Random binary networks and their samples, shared by the ancestor benchmarks and tests."""

from dataclasses import dataclass

import numpy as np

from hypotest.core.counts import Counts


@dataclass(frozen=True)
class Network:
    """`tables[v]` holds the chance that v is 1, for each value of its `parents[v]`."""

    order: list[int]
    parents: dict[int, np.ndarray]
    tables: dict[int, np.ndarray]

    def sample(self, rows, rng):
        data = np.zeros((rows, len(self.order)), np.uint8)
        for v in self.order:
            setting = data[:, self.parents[v]] @ (1 << np.arange(len(self.parents[v])))
            data[:, v] = rng.random(rows) < self.tables[v][setting]
        return data

    def ancestors(self):
        """Entry [s, t] says whether a directed path leads from s to t."""
        reaches = np.zeros((len(self.order),) * 2, bool)
        for v in self.order:
            reaches[:, v] = reaches[:, self.parents[v]].any(axis=1)
            reaches[self.parents[v], v] = True
        return reaches


def random_network(n, rng, max_parents=4):
    """A random order, in-degrees uniform up to `max_parents`, and uniform table rows."""
    order = rng.permutation(n)
    parents = {
        int(v): rng.choice(order[:i], rng.integers(min(i, max_parents) + 1), replace=False)
        for i, v in enumerate(order)
    }
    tables = {v: rng.random(1 << len(chosen)) for v, chosen in parents.items()}
    return Network(order.tolist(), parents, tables)


def binary_rows(kind, n, rows, seed=0):
    """Rows from a random `network`, or of `independent` fair coins."""
    rng = np.random.default_rng(seed)
    if kind == "independent":
        return rng.integers(0, 2, (rows, n), np.uint8)
    return random_network(n, rng).sample(rows, rng)


def names(n):
    return tuple(f"X{i:02}" for i in range(n))


def binary_counts(data):
    return Counts.of(names(data.shape[1]), [("0", "1")] * data.shape[1], data)
