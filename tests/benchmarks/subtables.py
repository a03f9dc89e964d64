"""The theorems on sparse tables, where they search for a group of the variables.

python -m tests.benchmarks.subtables
"""

from itertools import product

import numpy as np
import pandas as pd

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table

THEOREMS = ["theorem-3.1", "theorem-4.3"]


def _apart(columns):
    return {f"v{i:02}": column for i, column in enumerate(columns)}, [], {}


def coins(rng, width, rows):
    return _apart(rng.integers(2, size=(width, rows)))


def uneven_levels(rng, width, rows):
    chances = (rng.dirichlet(np.ones(2 + i % 4)) for i in range(width))
    return _apart(rng.choice(len(each), rows, p=each) for each in chances)


def measurements(rng, width, rows):
    values = rng.lognormal(3, 0.3, (width, rows))
    return _apart(each.round() if i % 2 else each for i, each in enumerate(values))


def copied_pairs(rng, width, rows):
    columns = _apart(rng.integers(2, size=(width, rows))[np.arange(width) // 2])[0]
    names = list(columns)
    return columns, list(map(" <-> ".join, zip(names[::2], names[1::2], strict=False))), {}


def triangles(rng, width, rows):
    """Each variable shows its two hidden coins, so each three reach their bound at every c."""
    bits, places = rng.integers(2, size=(width + 2, rows)), np.arange(width)
    following = places - places % 3 + (places + 1) % 3
    edges = [f"v{u:02} <-> v{v:02}" for u, v in enumerate(following) if v < width]
    return _apart(2 * bits[places] + bits[following])[0], edges, {}


def gaps(rng, width, rows):
    values = np.where(rng.random((width, rows)) < 0.1, np.nan, rng.integers(2, size=(width, rows)))
    return _apart(values)[0], [], {"missing": "drop"}


def survey(rng, width, rows):
    """Rows in one cluster mostly agree, and those with two heads are seldom drawn."""
    cluster = np.arange(2 * rows) // 6
    values = rng.integers(2, size=(width, rows))[:, cluster] ^ (rng.random((width, 2 * rows)) < 0.1)
    chance = np.where(values[0] & values[1], 0.2, 0.6)
    columns = _apart(values)[0] | {"w": 1 / chance, "site": cluster}
    is_drawn = rng.random(2 * rows) < chance
    return (
        {name: each[is_drawn] for name, each in columns.items()},
        [],
        {"weight": "w", "cluster": "site"},
    )


def a_missed_cause(rng, width, rows):
    """Four of the variables follow one coin, each four times in five."""
    values = rng.integers(2, size=(width, rows))
    values[rng.permutation(width)[:4]] = rng.integers(2, size=rows) ^ (rng.random((4, rows)) < 0.2)
    return _apart(values)


TRUE = [coins, uneven_levels, measurements, copied_pairs, triangles, gaps, survey]


def checked(world, width, rows, seed, **settings):
    columns, edges, data = world(
        generator("subtables", world.__name__, width, rows, seed), width, rows
    )
    names = [name for name in columns if name.startswith("v")]
    spec = {"observed": {name: {"missing_codes": []} for name in names}, "data": data}
    spec |= {"hypotheses": {"h": {"dag": [*names, *edges]}}, "tests": THEOREMS, "c": [1, 2, 3]}
    return hypotest.check(spec | {"resamples": 100} | settings, pd.DataFrame(columns))["h"]


def failures(world, width, rows, seeds, **settings):
    """Counted by p-value alone, so that no second condition hides a wrong one."""
    found = (checked(world, width, rows, seed, **settings) for seed in range(seeds))
    return sum(any(each.is_significant for each in graph.results) for graph in found)


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    sizes = list(product((12, 50), (300, 5000)))
    worlds = [*TRUE, a_missed_cause]
    found = in_parallel(failures, [(world, *size, seeds) for world in worlds for size in sizes])
    print_table(
        [f"Of {seeds}", *(f"{width} variables, {rows:,} rows" for width, rows in sizes)],
        (
            [w.__name__.replace("_", " ").capitalize(), *(found[w, *size, seeds] for size in sizes)]
            for w in worlds
        ),
    )


if __name__ == "__main__":
    main()
