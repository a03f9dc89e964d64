"""The experiments in the slides of Parviainen and Koivisto (ECML PKDD 2011).

    python -m tests.benchmarks.ancestors_slides

The slides give no protocol, so this one is inferred: random binary networks of 14 nodes, of
which 0 or 4 are hidden at random, scored by K2 under the order-modular prior with at most 4
parents. A true relation is a directed path in the whole network, hidden nodes included.
"""

import argparse
from collections import defaultdict

import numpy as np

from hypotest.ancestors.posterior import exact_posterior
from hypotest.ancestors.relations import full_averaging, partial_averaging
from hypotest.core.ancestry import AncestorSettings
from hypotest.core.progress import no_progress
from tests.benchmarks.ancestors_networks import binary_counts, random_network
from tests.benchmarks.ancestors_process import MAX_PARENTS
from tests.benchmarks.common import print_header, print_row

NODES = 14
# By rows and hidden nodes: pairs found by both methods, partial alone, full alone, and neither.
PUBLISHED = {
    (100, 0): (13.6, 1.1, 1.8, 165.5),
    (100, 4): (5.3, 0.3, 0.5, 84.0),
    (500, 0): (30.5, 0.5, 1.3, 149.7),
    (500, 4): (12.7, 0.5, 0.6, 76.3),
    (2000, 0): (39.7, 0.2, 0.4, 141.8),
    (2000, 4): (18.6, 0.2, 0.4, 70.8),
    (10000, 0): (40.9, 0.1, 0.4, 140.7),
    (10000, 4): (21.6, 0.1, 0.2, 68.0),
}


def trial(rng):
    """For each setting, whether each ordered pair is true, and is found by each method."""
    network = random_network(NODES, rng, MAX_PARENTS)
    data = network.sample(max(rows for rows, _ in PUBLISHED), rng)
    shuffled = rng.permutation(NODES)
    for rows, hidden in PUBLISHED:
        seen = shuffled[hidden:]
        counts = binary_counts(data[:rows, seen])
        settings = AncestorSettings(counts.variables, "order-modular", "k2", 1.0, MAX_PARENTS)
        posterior = exact_posterior(counts, settings, no_progress)
        truth = network.ancestors()[np.ix_(seen, seen)]
        found = np.array([truth, full_averaging(posterior), partial_averaging(posterior)])
        yield (rows, hidden), found[:, ~np.eye(len(seen), dtype=bool)]


def print_averaging(results):
    print("Mean number of ordered pairs, with the published figure in brackets.\n")
    print_header("Rows", "Hidden", "Both", "Partial only", "Full only", "Neither")
    for setting, (_, full, partial) in results.items():
        kinds = full & partial, partial & ~full, full & ~partial, ~full & ~partial
        pairs = [kind.sum(axis=1) for kind in kinds]
        means = [f"{count.mean():.1f}" for count in pairs]
        means[0] += f" ± {pairs[0].std(ddof=1) / np.sqrt(len(full)):.1f}"
        cells = [
            f"{ours} ({theirs})" for ours, theirs in zip(means, PUBLISHED[setting], strict=True)
        ]
        print_row(*setting, *cells)


def print_power(results):
    print("\nShare of the true relations that are found, and of the false ones.\n")
    print_header("Rows", "Hidden", "True, full", "False, full", "True, partial", "False, partial")
    for setting, (truth, *methods) in results.items():
        rates = [found[among].mean() for found in methods for among in (truth, ~truth)]
        print_row(*setting, *(f"{rate:.1%}" for rate in rates))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=100, help="random networks")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)
    trials = defaultdict(list)
    for _ in range(options.repeats):
        for setting, found in trial(rng):
            trials[setting].append(found)
    results = {setting: np.stack(found, axis=1) for setting, found in trials.items()}
    print_averaging(results)
    print_power(results)


if __name__ == "__main__":
    main()
