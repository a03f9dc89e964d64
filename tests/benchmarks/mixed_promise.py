"""The verdicts on true graphs of measurements and categories, with default settings."""

import sys
from collections import Counter

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import mixed, worlds

ROWS = (300, 3000, 100_000)
GROUPS = {"tuned on": mixed.TUNED_ON, "held out": mixed.HELD_OUT, "NHEFS": mixed.FITTED}
LEAST_PLAUSIBLE = 0.8


def verdicts(name, rows, seeds, **shape):
    rng, found = generator("mixed promise", name, rows), Counter()
    for _ in range(seeds):
        if name in mixed.FITTED:
            study = mixed.redrawn_nhefs(mixed.FITTED[name], rows, rng)
        else:
            study = mixed.random_study(mixed.MECHANISMS[name], rows, rng, **shape)
        found[study.check().verdict] += 1
    return found


def main():
    seeds = parser(__doc__, seeds=50).parse_args().seeds
    runs = {rows: seeds if rows < 10**5 else seeds // 5 for rows in ROWS}
    names = [name for group in GROUPS.values() for name in group]
    cells = in_parallel(verdicts, [(name, n, runs[n]) for n in ROWS for name in names])
    lines = {}
    for title, group in GROUPS.items():
        lines |= {name: [cells[name, n, runs[n]] for n in ROWS] for name in group}
        lines[f"**all {title}**"] = [
            sum((cells[name, n, runs[n]] for name in group), Counter()) for n in ROWS
        ]
    print_table(
        ["Mechanism", *(f"Rejected, {n:,}" for n in ROWS), "Plausible, 3,000"],
        [
            [
                name,
                *(f"{cell['rejected']} of {cell.total()}" for cell in row),
                f"{row[1]['plausible'] / row[1].total():.0%}",
            ]
            for name, row in lines.items()
        ],
    )
    every = [cell for row in lines.values() for cell in row]
    is_sound = all(c["rejected"] <= worlds.most_false_rejections(c.total()) for c in every)
    totals = [lines[f"**all {title}**"][1] for title in GROUPS]
    return int(not is_sound or any(t["plausible"] < LEAST_PLAUSIBLE * t.total() for t in totals))


if __name__ == "__main__":
    sys.exit(main())
