"""How often a true graph is rejected, with every test on and default settings."""

import sys

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import worlds

ROWS = (10, 50, 500, 10**4, 10**6)
WORLDS = {
    "random DAG with hidden nodes": lambda rng: worlds.random_world(rng, 8, 5),
    "random DAG, all observed": lambda rng: worlds.random_world(rng, 6, 6),
    "random DAG, deterministic": lambda rng: worlds.random_world(rng, 8, 5, sharpness=0),
    "random DAG, binned variables": lambda rng: worlds.with_bins(
        worlds.random_world(rng, 6, 5, 4), rng
    ),
    "5 coins": lambda _: worlds.independent(5, [1, 1]),
    "2 copied triples": lambda _: worlds.side_by_side(worlds.noisy_copies(3), 2),
    "four-level triangle": lambda _: worlds.four_level_triangle(),
    "AND triangle": lambda _: worlds.pair_children(3, min, 0.3),
    "6 events at 0.5%": lambda _: worlds.independent(6, [199, 1]),
    "3 variables, 10 levels": lambda _: worlds.independent(3, [1] * 10),
    "60 thin strata": lambda rng: worlds.thin_strata(60, rng),
    "binned common cause": lambda _: worlds.binned_middle(mediator=False),
    "binned mediator": lambda _: worlds.binned_middle(mediator=True),
    "one-sided instrument": lambda _: worlds.one_sided_instrument(),
    "40-level instrument": lambda _: worlds.inert_instrument(40),
    "chain of three": lambda _: worlds.chain(),
    "Asia": lambda _: worlds.asia(),
}


def measure(name, rows, seeds):
    """False rejections, and runs that claim more sharing of an ancestor than the graph has.

    The spec's seed stays at 0, as it does for most users.
    """
    rng = generator("promise", name, rows)
    rejected = overclaimed = 0
    for _ in range(seeds):
        world = WORLDS[name](rng)
        result = worlds.run(world.problem(), world.sample(rows, rng))
        rejected += result.hypotheses[0].verdict == "rejected"
        overclaimed += result.shared_ancestor.at_least > result.hypotheses[0].widest_reach
    return rejected, overclaimed


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    found = in_parallel(measure, [(name, rows, seeds) for name in WORLDS for rows in ROWS])
    print_table(
        ["True graph", *(f"{rows:,}" for rows in ROWS)],
        [[name, *(f"{found[name, n, seeds][0] / seeds:.1%}" for n in ROWS)] for name in WORLDS],
    )
    print(f"Worst rate of a false shared ancestor: {max(o for _, o in found.values()) / seeds:.1%}")
    return int(max(map(max, found.values())) > worlds.most_false_rejections(seeds))


if __name__ == "__main__":
    sys.exit(main())
