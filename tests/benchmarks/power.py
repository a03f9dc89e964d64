"""How often a false graph is rejected, with every test on and default settings."""

import sys
from collections import Counter

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import worlds

# The data, the false graph (None for the world's own), the rows, and the least power that passes.
CASES = {
    "triangle; three copies, 12% flips": (worlds.noisy_copies(3, 0.12), worlds.TRIANGLE, 5000, 0.9),
    "triangle; three copies, 14% flips": (
        worlds.noisy_copies(3, 0.14),
        worlds.TRIANGLE,
        200_000,
        0.9,
    ),
    "triangle; a shared 0.4% event": (
        worlds.shared_event(0.004, 0.008),
        worlds.TRIANGLE,
        20_000,
        0.9,
    ),
    "instrument; sum of 1.1": (worlds.broken_instrument(), None, 5000, 0.9),
    "Asia without smoke -> bronc": (
        worlds.without_edge(worlds.asia(), ("smoke", "bronc")),
        None,
        5000,
        0.99,
    ),
}


def measure(name, seeds):
    """Rejections in all, under 'any', and by each test."""
    world, dag, rows, _ = CASES[name]
    problem, rng = world.problem(dag), generator("power", name)
    rejections = Counter()
    for seed in range(seeds):
        tests = worlds.run(problem, world.sample(rows, rng), seed).hypotheses[0].rejected_by
        rejections.update([*tests, "any"] if tests else [])
    return rejections


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    found = in_parallel(measure, [(name, seeds) for name in CASES])
    table = []
    for (name, _), rejections in found.items():
        by = ", ".join(f"{t} {n / seeds:.0%}" for t, n in rejections.most_common() if t != "any")
        table.append([name, f"{CASES[name][2]:,}", f"{rejections['any'] / seeds:.1%}", by])
    print_table(["False graph; data", "Rows", "Rejected", "By"], table)
    return int(any(n["any"] < CASES[name][3] * seeds for (name, _), n in found.items()))


if __name__ == "__main__":
    sys.exit(main())
