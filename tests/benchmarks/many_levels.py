"""Verdicts with a nominal variable of many levels held fixed, with default settings."""

import sys
from collections import Counter

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import levels, worlds

# Levels, rows, and the partial correlation.
CELLS = [(1000, 20_000, 0), (1000, 20_000, 0.1), (500, 2500, 0), (500, 2500, 0.2)]


def verdicts(name, cell, seeds):
    rng, recipe = generator("many levels", name, cell), levels.RECIPES[name]
    frames = (levels.drawn(recipe, *cell, rng) for _ in range(seeds))
    return Counter(levels.checked(frame)["h"].verdict for frame in frames)


def main():
    seeds = parser(__doc__, seeds=100).parse_args().seeds
    found = in_parallel(verdicts, [(name, c, seeds) for name in levels.RECIPES for c in CELLS])
    print_table(
        ["x and y have", *(f"{k:,} levels, {n:,} rows, r = {r}" for k, n, r in CELLS)],
        [
            [name, *("{rejected} / {plausible}".format_map(found[name, c, seeds]) for c in CELLS)]
            for name in levels.RECIPES
        ],
    )
    most = worlds.most_false_rejections(seeds)
    is_sound = all(each["rejected"] <= most for (_, c, _), each in found.items() if not c[2])
    return int(
        not is_sound or found[next(iter(levels.RECIPES)), CELLS[1], seeds]["rejected"] < 0.9 * seeds
    )


if __name__ == "__main__":
    sys.exit(main())
