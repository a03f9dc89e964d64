"""Table 1 of Moritz, Reichardt and Ay: how many of 10,000 random pairs each theorem separates.

The paper gives no protocol. This one is inferred: nodes 0 to 9, an edge u -> v for u < v with
probability p, and nodes 1 to 4 observed.
"""

import sys
from itertools import combinations, compress

import numpy as np

from hypotest.bounds.greedy import greedy_order
from hypotest.bounds.packing import root_sets
from hypotest.core.graph import Dag
from tests.benchmarks.common import generator, in_parallel, parser, print_table

PAIRS = 10_000
# For each p: Theorem 4.3's count and standard deviation, then Theorem 3.1's.
PUBLISHED = {
    0.05: ((4143, 47), (4110, 52)),
    0.10: ((5787, 51), (5645, 54)),
    0.15: ((6445, 51), (6207, 50)),
    0.20: ((6671, 41), (6421, 33)),
    0.25: ((6713, 42), (6567, 61)),
    0.30: ((6673, 35), (6713, 61)),
}
NODES = tuple("0123456789")
OBSERVED = NODES[1:5]
POSSIBLE_EDGES = list(combinations(NODES, 2))


def signature(present):
    """The printed bound at c = 1, and the most variables under one root."""
    graph = Dag(NODES, tuple(compress(POSSIBLE_EDGES, present)), frozenset(NODES) - {*OBSERVED})
    sets = list(root_sets(graph, OBSERVED).values())
    return sum(gain - 1 for _, gain in greedy_order(sets)), max(s.bit_count() for s in sets)


def separated(p, runs):
    """The mean count under each theorem."""
    drawn = generator("table 1", p).random((2 * runs * PAIRS, len(POSSIBLE_EDGES))) < p
    first, second = np.array(list(map(signature, drawn))).reshape(2, -1, 2)
    return (first != second).sum(axis=0) / runs


def main():
    runs = parser(__doc__, seeds=10).parse_args().seeds
    table, worst = [], 0.0
    for (p, _), counts in in_parallel(separated, [(p, runs) for p in PUBLISHED]).items():
        table.append([f"{p:.2f}"])
        for ours, (theirs, deviation) in zip(counts, PUBLISHED[p], strict=True):
            table[-1] += [f"{theirs} ± {deviation}", round(ours)]
            worst = max(worst, abs(ours - theirs) / deviation)
    print_table(["p", "Theorem 4.3, paper", "here", "Theorem 3.1, paper", "here"], table)
    print(f"Largest difference: {worst:.1f} standard deviations")
    return int(worst > 3)


if __name__ == "__main__":
    sys.exit(main())
