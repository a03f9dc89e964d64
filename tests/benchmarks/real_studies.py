"""Whole processes on measurements, gaps, designs and wrong graphs.

python -m tests.benchmarks.real_studies --rscript RSCRIPT [--tables peers costs wide]
"""

import json
import tempfile
from itertools import product
from pathlib import Path

from tests.benchmarks.common import (
    FIGURE_8,
    HYPOTEST,
    generator,
    measure,
    parser,
    print_header,
    print_row,
    side_by_side,
)
from tests.support.networks import dag_of
from tests.support.real_studies import KINDS, Study

DAGITTY = Path(__file__).with_name("dagitty_linear.R")
VARIANTS = {
    "Plain, s": {},
    "Gaps": {"gaps": True},
    "Design": {"design": True},
    "Wrong graph": {"wrong": True},
    "All three": {"gaps": True, "design": True, "wrong": True},
}


def written(folder, study):
    """Variants of a study share its network and its values."""
    spec, edges = study.written(folder, generator("real studies", *study[:3]))
    return [*HYPOTEST, "check", spec], edges


def peers(folder, options):
    print_header("Continuous variables", "Rows", "hypotest, s", "dagitty, s", "Ratio", "Target")
    for width, rows, target in (50, 10_000, 0.5), (25, 100_000, 2):
        ours, edges = written(folder, Study("continuous", width, rows))
        graph = dag_of(width, edges).replace("\n", ";")
        theirs = [options.rscript, DAGITTY, ours[-1].with_suffix(".csv"), graph]
        seconds = side_by_side({"ours": ours, "theirs": theirs}, 3)[0].values()
        first, second = seconds
        print_row(
            width, f"{rows:,}", f"{first:.2f}", f"{second:.2f}", f"{first / second:.2f}", target
        )


def costs(folder, options):
    print_header("Variables", "Rows", *VARIANTS)
    for kind, width, rows in product(KINDS, (20, 50), (5000, 100_000)):
        studies = (Study(kind, width, rows, **each) for each in VARIANTS.values())
        plain, *rest = (measure(written(folder, each)[0]).seconds for each in studies)
        print_row(
            f"{width} {kind}", f"{rows:,}", f"{plain:.1f}", *(f"{s / plain:.1f}" for s in rest)
        )


def wide(folder, options):
    ours, edges = written(folder, Study("continuous", 200, 5000))
    seconds, memory = side_by_side({"ours": ours, "Figure 8": FIGURE_8}, 1)
    (found,) = json.loads(measure([*ours, "--format", "json"]).output)["specs"][0]["hypotheses"]
    pairs = {tuple(c["variables"]) for c in found["claims"] if c["effect"] and c["p"] is not None}
    print_header("Seconds", "Times Figure 8", "Peak memory, MB", "Pairs tested")
    print_row(
        *(f"{seconds['ours']:.1f}", f"{seconds['ours'] / seconds['Figure 8']:.0f}"),
        *(f"{memory['ours']:.0f}", f"{len(pairs):,} of {200 * 199 // 2 - len(edges):,}"),
    )


def main():
    tables, reader = {each.__name__: each for each in (peers, costs, wide)}, parser(__doc__)
    reader.add_argument("--rscript", help="of an R that has dagitty")
    reader.add_argument("--tables", nargs="+", default=list(tables), choices=tables)
    options = reader.parse_args()
    for name in options.tables:
        with tempfile.TemporaryDirectory() as folder:
            tables[name](Path(folder), options)
        print()


if __name__ == "__main__":
    main()
