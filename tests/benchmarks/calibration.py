"""The two theorems on true graphs: false rejections, and how often the interval covers I_c."""

import math
import sys
from dataclasses import dataclass
from functools import cache

import numpy as np

from hypotest.core.dataset import Dataset
from hypotest.methods.rows import Sample
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import worlds
from tests.support.engine import judged, plan_of

ROWS = (5, 20, 100, 300, 1000, 10**4, 10**6)
WORLDS = {
    "2 coins": lambda: worlds.independent(2, [1, 1]),
    "5 coins": lambda: worlds.independent(5, [1, 1]),
    "10 coins": lambda: worlds.independent(10, [1, 1]),
    "20 coins": lambda: worlds.independent(20, [1, 1]),
    "2 copied pairs": lambda: worlds.side_by_side(worlds.noisy_copies(2), 2),
    "4 copied groups of 5": lambda: worlds.side_by_side(worlds.noisy_copies(5), 4),
    "3 pairs with 2% noise": lambda: worlds.side_by_side(worlds.noisy_copies(2, 0.02), 3),
    "four-level triangle": worlds.four_level_triangle,
    "AND of each pair of 5 roots": lambda: worlds.pair_children(5, min, 0.75),
    "6 events at 0.5%": lambda: worlds.independent(6, [199, 1]),
    "20 events at 0.5%": lambda: worlds.independent(20, [199, 1]),
    "2 groups of 5 copied 0.2% events": lambda: worlds.side_by_side(
        worlds.noisy_copies(5, share=0.002), 2
    ),
    "3 copies, a third level at 0.5%": lambda: worlds.rare_third_level(3, 0.005),
    "3 variables, 10 levels": lambda: worlds.independent(3, [1] * 10),
    "2 variables, 100 levels": lambda: worlds.independent(2, [1] * 100),
    "3 variables, 30 Zipf levels": lambda: worlds.independent(3, 1 / np.arange(1, 31) ** 2),
    "2 variables, 99 levels at 0.05%": lambda: worlds.independent(2, [1901] + [1] * 99),
}
FEWEST_FOR_A_RATE = 50


@dataclass
class Cell:
    runs: int
    rejected: int
    reliable: int
    covered: int
    marked_though_dense: int


@cache
def _world(name):
    return WORLDS[name]()


def measure(name, rows, seeds):
    """`covered` is for the value of c at which the interval does worst."""
    world, rng = _world(name), generator("calibration", name, rows)
    width = len(world.names)
    c_values = sorted({0.5, 1, 2, width - 1})
    problem = world.problem(c=c_values, tests=["theorem-3.1", "theorem-4.3"])
    cell, covered = Cell(seeds, 0, 0, 0, 0), np.zeros(len(c_values), int)
    for _ in range(seeds):
        counts = world.sample(rows, rng)
        sample = Sample(Dataset.of(counts, is_declared=False), problem.settings)
        results = judged(plan_of(problem, counts.levels_by_name), sample)
        cell.rejected += any(result.fails for result in results)
        if sample.bootstrap.reliable:
            cell.reliable += 1
            found = [sample.estimate(c) for c in c_values]
            covered += [e.low - 1e-9 <= world.information(e.c) <= e.high + 1e-9 for e in found]
        else:
            cell.marked_though_dense += rows >= 20 * math.prod(world.joint.shape)
    cell.covered = int(covered.min())
    return cell


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    # A run on 20 coins and a million rows resamples 640,000 distinct rows.
    cells = [
        (name, rows, seeds // 4 if (name, rows) == ("20 coins", 10**6) else seeds)
        for name in WORLDS
        for rows in ROWS
    ]
    found = {cell[:2]: result for cell, result in in_parallel(measure, cells).items()}

    def entry(cell):
        coverage = f"{cell.covered / cell.reliable:.0%}" if cell.reliable else "–"
        if 0 < cell.reliable < FEWEST_FOR_A_RATE:
            coverage = f"{cell.covered} of {cell.reliable}"
        return f"{cell.rejected} / {coverage}"

    print_table(
        ["True graph", *(f"{rows:,}" for rows in ROWS)],
        [[name, *(entry(found[name, rows]) for rows in ROWS)] for name in WORLDS],
    )
    marked = sum(cell.marked_though_dense for cell in found.values())
    print(f"Marked unreliable with 20 or more rows per cell: {marked}")
    is_sound = all(cell.rejected <= 0.05 * cell.runs for cell in found.values())
    covers = all(cell.covered >= 0.9 * cell.reliable for cell in found.values())
    return int(bool(marked) or not is_sound or not covers)


if __name__ == "__main__":
    sys.exit(main())
