"""False rejections and power on tables with missing cells."""

import sys

import numpy as np
import pandas as pd

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import studies, worlds

ROWS = 2000
_TABLE = {
    "nothing": studies.at_random,
    "what is held fixed": studies.by_what_is_held_fixed,
    "a collider's own value": studies.by_own_value,
    "a skip that two variables share": studies.by_shared_skip,
    "both variables of a claim": studies.by_both,
}
CASES = {
    f"{cause}; {kind}": (studies.POPULATIONS[kind], lose)
    for cause, lose in _TABLE.items()
    for kind in ("binary", "measurements")
} | {
    "a collider's own value; parity": (studies.PARITY, studies.by_own_value),
    "a variable's own value; triangle": (studies.TRIANGLE, studies.by_own_value),
    "its two middle values; triangle": (studies.TRIANGLE, studies.by_middle_values),
}
MODES = ("unknown", "drop", "complete rows")


def is_rejected(dag, frame, mode):
    if mode == "complete rows":
        return studies.check(dag, frame.dropna())["h"].verdict == "rejected"
    return studies.check(dag, frame, missing=mode)["h"].verdict == "rejected"


def is_promised(name, mode):
    return mode == "unknown" or (mode == "drop" and CASES[name][1] is not studies.by_both)


def false_rejections(name, mode, seeds):
    (population, lose), rng = CASES[name], generator("gaps", name)
    frames = (lose(studies.independent_rows(population, ROWS, rng), rng) for _ in range(seeds))
    return sum(is_rejected(population.dag, frame, mode) for frame in frames)


def found_edges(mode, seeds, rows=1000, width=20):
    """A chain of binary variables, with a tenth of the cells missing, and one edge left out."""
    rng, names, found = generator("gaps", "power"), [f"v{i:02}" for i in range(width)], 0
    for _ in range(seeds):
        values = (rng.random((rows, width)) < [0.5, *[0.38] * (width - 1)]).cumsum(axis=1) % 2
        frame, cut = (
            studies.at_random(pd.DataFrame(values, columns=names), rng),
            rng.integers(1, width),
        )
        found += is_rejected("\n".join(map(" -> ".join, np.split(names, [cut]))), frame, mode)
    return found


def main():
    seeds = parser(__doc__, seeds=200).parse_args().seeds
    cells = in_parallel(false_rejections, [(name, mode, seeds) for name in CASES for mode in MODES])
    print_table(
        ["Gaps depend on; data", *MODES],
        [[name, *(f"{cells[name, mode, seeds] / seeds:.1%}" for mode in MODES)] for name in CASES],
    )
    own, complete = in_parallel(found_edges, [(mode, seeds) for mode in MODES[1:]]).values()
    print(f"Omitted edge found: {own / seeds:.1%}, and {complete / seeds:.1%} on complete rows")
    most = worlds.most_false_rejections(seeds)
    is_sound = all(n <= most for (name, mode, _), n in cells.items() if is_promised(name, mode))
    return int(not is_sound or own < 2 * complete)


if __name__ == "__main__":
    sys.exit(main())
