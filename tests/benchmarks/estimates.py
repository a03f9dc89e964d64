"""How often the interval of a constant effect covers it, beside DoWhy's linear estimator."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.common import generator, in_parallel, parser, print_table
from tests.support import effects

# Rows, and the share of the runs that each gets.
SIZES = {300: 1, 3000: 1, 100_000: 0.1}
LEAST_COVERED, MOST_WIDTH = 0.92, 1.2


def cell(name, rows, seeds, python=None):
    """Runs, those covered, the width over that of least squares, and those that DoWhy covers."""
    rng, covered, widths, paths = generator("estimates", name, rows), 0, [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            study = effects.STUDIES[name](rng, rows)
            covered += effects.covers(found := study.answer().estimate)
            if name == "linear":
                widths.append((found.high - found.low) / effects.least_squares_width(study.frame))
            if python and study.dag == effects.CONFOUNDED and not study.data:
                paths.append(f"{folder}/{seed}.csv")
                study.frame.to_csv(paths[-1], index=False, float_format="%.6g")
        side = [python, Path(__file__).with_name("dowhy_side.py"), *paths]
        theirs = (
            json.loads(subprocess.run(side, capture_output=True, check=True).stdout)
            if paths
            else []
        )
    peer = sum(low <= effects.EFFECT <= high for low, high in theirs) if paths else None
    return seeds, covered, float(np.mean(widths or [0])), peer


def main():
    made = parser(__doc__, seeds=300)
    made.add_argument("--python", required=True, help="an interpreter that has DoWhy")
    seeds, python = vars(made.parse_args()).values()
    runs = {rows: round(seeds * share) for rows, share in SIZES.items()}
    peer = {rows: python if rows == 3000 else None for rows in SIZES}
    found = in_parallel(
        cell, [(name, n, runs[n], peer[n]) for name in effects.STUDIES for n in SIZES]
    )
    table = {name: [found[name, n, runs[n], peer[n]] for n in SIZES] for name in effects.STUDIES}
    totals = [
        np.sum([each[:2] for each in column], axis=0)
        for column in zip(*table.values(), strict=True)
    ]
    print_table(
        [
            "Study",
            *(f"{rows:,} rows, {count} runs" for rows, count in runs.items()),
            "DoWhy, 3,000 rows",
        ],
        [
            *(
                [
                    name,
                    *(f"{each[1] / each[0]:.1%}" for each in row),
                    "" if row[1][3] is None else f"{row[1][3] / row[1][0]:.1%}",
                ]
                for name, row in table.items()
            ),
            ["all", *(f"{covered / count:.1%}" for count, covered in totals), ""],
        ],
    )
    widths = [each[2] for each in table["linear"]]
    print("Width over least squares', on linear data:", ", ".join(f"{w:.2f}" for w in widths))
    # The longest tables have too few runs for a rate of their own.
    judged = [*(each[:2] for row in table.values() for each in row[:2]), totals[2]]
    return int(
        max(widths) > MOST_WIDTH or any(covered < LEAST_COVERED * n for n, covered in judged)
    )


if __name__ == "__main__":
    sys.exit(main())
