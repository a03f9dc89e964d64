"""How often the rank test rejects true factor models and latent classes.

python -m tests.benchmarks.factors [--tables continuous likert ...]
"""

import sys

import hypotest
from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import factors
from tests.support.worlds import most_false_rejections

TABLES = {
    "continuous": (factors.TRUE, (75, 300, 3000, 100_000)),
    "likert": (factors.LIKERT, (75, 300, 3000, 100_000)),
    "later": (factors.LATER_LIKERT, (75, 300, 3000, 100_000)),
    "wide": (factors.WIDE, (75, 300, 3000)),
}


def checked(world, frame, **settings):
    """With all of alpha for the rank test, which is the most that it can get."""
    names = [name for name in frame if name not in world.data.values()]
    spec = {"observed": {name: {"missing_codes": []} for name in names}, "data": world.data}
    spec |= {"hypotheses": {"h": {"dag": world.model}}, "tests": "rank", "c": 50, "resamples": 10}
    return hypotest.check(spec | settings, frame)["h"]


def rejections(table, name, rows, seeds):
    world = TABLES[table][0][name]
    frames = (world.draw(generator("factors", table, name, rows, s), rows) for s in range(seeds))
    return sum(checked(world, frame).verdict == "rejected" for frame in frames)


def main():
    reader = parser(__doc__, seeds=200)
    reader.add_argument("--tables", nargs="+", default=list(TABLES), choices=TABLES)
    reader.add_argument("--most-rows", type=int, default=10**6)
    options, worst = reader.parse_args(), 0
    for table in options.tables:
        worlds, sizes = TABLES[table]
        sizes = [rows for rows in sizes if rows <= options.most_rows]
        cells = [(table, name, rows, options.seeds) for name in worlds for rows in sizes]
        found = in_parallel(rejections, cells)
        worst = max(worst, *found.values())
        print_table(
            [f"Of {options.seeds}", *(f"{rows:,}" for rows in sizes)],
            ([name, *(found[table, name, n, options.seeds] for n in sizes)] for name in worlds),
        )
    return worst > most_false_rejections(options.seeds)


if __name__ == "__main__":
    sys.exit(main())
