"""False rejections and power on tables with missing cells."""

import sys

import numpy as np
import pandas as pd

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import ordinary, studies, worlds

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
KINDS = ("measurements", "categories")
HARMFUL = [
    (kind, column, share)
    for kind, column in (("measurements", "x"), ("measurements", "z"), ("categories", "x"))
    for share in (0.003, 0.02, 0.1)
]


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


def _pair(kind, r, rng):
    """x and y with a confounder z, or as three categories each with none."""
    if kind == "categories":
        x, y = np.digitize(ordinary.noises(rng, 300, r), [-0.43, 0.43]) * 1.0
        return "x; y", pd.DataFrame({"x": x, "y": y}), (x - 1) * (y - 1)
    z, noises = rng.normal(size=1000), ordinary.noises(rng, 1000, r)
    x, y = z + noises
    return "x <- z -> y", pd.DataFrame({"x": x, "y": y, "z": z}), noises.prod(axis=0)


def few_gaps(kind, seeds):
    """Runs that reject a false graph by default, with 1% of x missing, or four categories."""
    rng, found = generator("few gaps", kind), 0
    for _ in range(seeds):
        # Normal variables with r = 0.585 give r = 0.5 once cut into thirds.
        dag, frame, _ = _pair(kind, 0.585 if kind == "categories" else 0.4, rng)
        frame.loc[: 3 if kind == "categories" else 9, "x"] = np.nan
        found += is_rejected(dag, frame, "unknown")
    return found


def harmful_gaps(kind, column, share, mode, seeds):
    """Runs that reject a true graph, where the rows that most oppose a link lack `column`."""
    rng, found = generator("harmful gaps", kind, column, share), 0
    for _ in range(seeds):
        dag, frame, products = _pair(kind, 0, rng)
        frame.loc[np.argsort(products)[: round(share * len(frame))], column] = np.nan
        found += is_rejected(dag, frame, mode)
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
    harmed = in_parallel(harmful_gaps, [(*h, mode, seeds) for h in HARMFUL for mode in MODES[:2]])
    print_table(
        ["Data", "Gaps in", "Share of rows", *MODES[:2]],
        [
            [*h[:2], f"{h[2]:.1%}", *(f"{harmed[*h, m, seeds] / seeds:.1%}" for m in MODES[:2])]
            for h in HARMFUL
        ],
    )
    found = list(in_parallel(few_gaps, [(kind, seeds) for kind in KINDS]).values())
    print(f"Rejected despite a few gaps, of {seeds}:", dict(zip(KINDS, found, strict=True)))
    most = worlds.most_false_rejections(seeds)
    is_sound = all(n <= most for (name, mode, _), n in cells.items() if is_promised(name, mode))
    is_sound &= all(harmed[*each, "unknown", seeds] <= most for each in HARMFUL)
    return int(not is_sound or own < 2 * complete or min(found) < 0.9 * seeds)


if __name__ == "__main__":
    sys.exit(main())
